"""report.html: one file that needs no network, and can be passed on."""

import base64
from collections.abc import Sequence
from importlib.resources import files
from numbers import Integral, Real
from typing import Any, NamedTuple

import jinja2
import pandas as pd
from markupsafe import Markup

from clausework.experiments.planning.presentation import DEFAULT_MEASURE
from clausework.experiments.privacy import LocalPaths
from clausework.experiments.reporting.agreement import ANSWERED
from clausework.experiments.reporting.measures import Measure
from clausework.experiments.reporting.remarks import delay_notes, mostly_building, unequal_help
from clausework.experiments.reporting.rendering import (
    Figure,
    cell_text,
    flat,
    is_missing,
    notes_of,
    right_aligned,
    rows_of,
)
from clausework.experiments.reporting.results import brief, cautions, counted_once
from clausework.experiments.reporting.sections import Plot, Table

#: A browser is slow with more. The files beside the page have every row.
_MOST_ROWS = 2000
_REPLAY = "clausework replay . "


class _Cell(NamedTuple):
    text: str
    #: What a number is sorted by.
    value: str | None = None
    spread: str = ""
    best: bool = False


class _ShownTable(NamedTuple):
    #: Each name, and whether it stands over numbers.
    heads: list[tuple[str, bool]]
    rows: list[list[_Cell]]
    #: How many rows the file of that name has.
    length: int
    file: str


class _Section(NamedTuple):
    title: str
    notes: Sequence[str] = ()
    table: _ShownTable | None = None
    #: In base 64, whose slashes are no path.
    svg: Markup | None = None
    code: str = ""


class Page:
    """It is given the tables and plots one by one, and keeps only what it shows of them."""

    def __init__(self, public: LocalPaths) -> None:
        self._public = public
        self._sections: list[_Section] = []
        self._findings: list[str] = []

    def add_table(self, section: Table) -> None:
        notes = list(filter(None, [section.note, *notes_of(section.table)]))
        table = _shown(section.table, f"tables/{section.name}.csv")
        self._sections.append(_Section(section.title, notes, table))
        place, colon, _ = section.title.rpartition(": ")
        self._findings += [place + colon + line for line in section.table.attrs.get("findings", ())]

    def add_plot(self, section: Plot, svg: bytes) -> None:
        self._sections.append(_Section(section.title, svg=Markup(base64.b64encode(svg).decode())))

    def document(
        self,
        plan: dict[str, Any],
        environments: Sequence[dict[str, Any]],
        runs: pd.DataFrame,
        failures: Sequence[str],
    ) -> str:
        distinct = counted_once(runs)
        machines = _shown(pd.DataFrame(environments), "environment.json")
        sections = [*self._sections, _runs(distinct), _Section("Environment", table=machines)]
        if plan["spec"]:
            sections.append(_Section("Spec", code=plan["spec"]))
        return self._template().render(
            title=plan["name"],
            made=len(distinct),
            finished=distinct["status"].isin(ANSWERED).sum(),
            unsupported=(distinct["status"] == "unsupported").sum(),
            findings=self._findings,
            failures=failures,
            errors=[
                f"{row.instance}: {row.method}: {row.reason} ({_REPLAY}{row.run})"
                for row in runs[runs["status"] == "error"].itertuples()
            ],
            warnings=[*cautions(runs, plan), *unequal_help(runs), *_on_times(distinct)],
            sections=sections,
        )

    def _template(self) -> jinja2.Template:
        """Whatever text it prints is escaped, and has lost its local paths."""

        def public(value: Any) -> Any:
            is_text = isinstance(value, str) and not isinstance(value, Markup)
            return self._public(value) if is_text else value

        jinja = jinja2.Environment(
            autoescape=True, finalize=public, trim_blocks=True, undefined=jinja2.StrictUndefined
        )
        jinja.filters["number"] = "{:,}".format
        return jinja.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))


def _on_times(runs: pd.DataFrame) -> list[str]:
    measure = Measure(runs.attrs.get("measure", DEFAULT_MEASURE))
    delayed = delay_notes(runs) if measure.is_wall_time else []
    return delayed + (mostly_building(runs) if measure.is_seconds else [])


def _runs(runs: pd.DataFrame) -> _Section:
    ordered = runs.iloc[runs["status"].isin(ANSWERED).argsort(kind="stable")]
    table = brief(ordered).assign(replay=_REPLAY + ordered["run"].astype(str))
    note = "Unfinished runs come first. In the result folder, the last column repeats a run."
    return _Section("Runs", [note], _shown(table, "runs.csv"))


def _shown(table: pd.DataFrame, file: str) -> _ShownTable:
    first = flat(table.head(_MOST_ROWS))
    heads = list(zip(map(cell_text, first.columns), right_aligned(first), strict=True))
    return _ShownTable(heads, [list(map(_cell, row)) for row in rows_of(first)], len(table), file)


def _cell(value: Any) -> _Cell:
    if not isinstance(value, Real | Figure) or is_missing(value):
        return _Cell(cell_text(value))
    if isinstance(value, Integral):
        return _Cell(cell_text(value), cell_text(value))
    number = str(float(value)).replace("inf", "Infinity")
    if isinstance(value, Figure):
        return _Cell(cell_text(value.text), number, value.spread, value.best)
    return _Cell(cell_text(value), number)
