"""Runs as tables and plots see them: who competes, on what, and what it took."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from clausework.errors import unknown_name
from clausework.experiments.planning import keys
from clausework.experiments.planning.instances import natural_order
from clausework.experiments.planning.presentation import (
    DEFAULT_MEASURE,
    PRESENTATION_KEYS,
    Presentation,
    method_among,
    presentation_of,
    resolved,
)
from clausework.experiments.reporting.agreement import ANSWERED
from clausework.experiments.reporting.measures import Measure
from clausework.experiments.reporting.remarks import (
    delay_notes,
    delays,
    listing,
    remarks,
    unequal_help,
)
from clausework.experiments.reporting.results import counted_once
from clausework.puzzles.families import setting_names
from clausework.worker.run import SETTINGS

#: What makes an instance another question. Seeds are repeats, and threads belong to the method.
_ASKED = ("task", *(name for name in SETTINGS if name not in ("seed", "threads")))
_ENGINE_COUNTERS = ("conflicts", "decisions", "propagations")
_NAME = re.compile(r"([^:/]*(?:/[^:/]*)?)([^/]*)(?:/([^:]*)(.*))?", re.DOTALL)


class Name(NamedTuple):
    """The parts of a method's name.

    >>> Name.of("sat/order:amo=ladder/glucose4:phase=1")
    Name(base='sat/order', options=':amo=ladder', engine='glucose4', engine_options=':phase=1')
    """

    base: str
    options: str
    engine: str
    engine_options: str

    @classmethod
    def of(cls, method: str) -> "Name":
        match = _NAME.fullmatch(method)
        assert match is not None
        return cls(*match.groups(""))

    @property
    def formula(self) -> str:
        return self.base + self.options


@dataclass(frozen=True)
class Cases:
    #: Each run once. `method` is what a table shows and `full_name` what ran; `instance` and
    #: `method` spell out what a sweep varies, and `plain_instance` does not. `finished` says
    #: whether the run answered, and `exact`, `low` and `high` are those of `Measure.bounds`.
    #: `delay` (see `delays`) and `cpu` are 1 and "" for a measure that they do not affect.
    runs: pd.DataFrame
    measure: Measure
    baseline: str | None
    labels: Mapping[str, str]
    #: The full names of the methods that have code of the user's.
    own: Sequence[str]
    #: Every row, also of instances that are the same.
    given: pd.DataFrame

    def parts(self) -> Iterator["Cases"]:
        """Those of each family and task."""
        for _, part in self.runs.groupby(["family", "task"], sort=False):
            yield replace(self, runs=part)

    @property
    def varied(self) -> list[str]:
        return _varied(self.runs)

    @cached_property
    def full_names(self) -> dict[str, str]:
        """By the name that is shown."""
        methods = self.runs.drop_duplicates("method")
        return dict(zip(methods["method"], methods["full_name"], strict=True))

    def method(self, name: str) -> str:
        """What is shown for a label or a method's name."""
        if name in (names := self.full_names):
            return name
        spelt = {full + self.threads_of(shown): shown for shown, full in names.items()}
        return spelt[method_among(name, spelt)]

    def threads_of(self, method: str) -> str:
        """What a sweep of `threads` has added to the name that is shown."""
        full = self.full_names[method]
        return method.removeprefix(self.labels.get(full, full))

    def noted(self, table: pd.DataFrame, column: str | None = None) -> pd.DataFrame:
        """The table with what it must say in `attrs["notes"]`, which is written with it.

        `column` is what it shows, if that is not the measure.
        """
        shown = Measure(column or self.measure.column)
        delayed = delay_notes(self.runs) if shown.is_wall_time else []
        notes = [*delayed, *remarks(self.given), *unequal_help(self.given)]
        if shown.is_seconds and "cpu" in self.given and self.given["cpu"].nunique() > 1:
            notes.append("the runs were made on different CPUs; no winner is named across them")
        if column is None:
            notes = [*self._measure_notes(), *notes]
        table.attrs |= {"notes": notes, "delay_notes": delayed, "methods": list(self.full_names)}
        return table

    def _measure_notes(self) -> Iterator[str]:
        runs, noun = self.runs, self.measure.noun
        if not self.measure.is_time:
            yield f"the measure is {noun}"
            if not runs["exact"].all():
                yield f"an unfinished run gives a lower bound (≥), which is 0 if it kept no {noun}"
            if len(lacking := runs.loc[runs["low"].isna() & runs["finished"], "method"].unique()):
                yield f"runs of {listing(lacking)} report no {noun}, and are missing here"
        if noun in _ENGINE_COUNTERS and "engine" in runs and runs["engine"].nunique() > 1:
            yield f"each engine counts {noun} in its own way, so they are no measure of its speed"
        if count := runs.loc[lacks_a_method(runs), "instance"].nunique():
            yield f"not every method has run on {count:,} of the instances"
        refused = (runs["status"] == "unsupported").groupby(runs["method"], sort=False)
        for method, count, size in refused.agg(["sum", "size"]).itertuples():
            if 0 < count < size:
                yield (
                    f"{count:,} of the {size:,} runs of {method} are unsupported; they count as "
                    "unsolved, and ratios leave them out"
                )


def cases_of(runs: pd.DataFrame, shown: Presentation, apart: Sequence[str] = ()) -> Cases:
    """`shown` replaces what the runs carry from their experiment. See `counted_once` on `apart`."""
    require_columns(runs, apart)
    chosen, own = presented(runs.attrs, shown, list(runs["method"].unique())), runs.attrs.get("own")
    given = runs.copy(deep=False)
    given.attrs = {}  # pandas copies them at every step
    labels = chosen.get("labels") or {}
    measure = Measure.of(given, chosen.get("measure") or DEFAULT_MEASURE)
    runs = given = given.assign(
        full_name=given["method"], method=given["method"].replace(dict(labels))
    )
    runs = runs.assign(
        disputed=runs["disputed"].eq(True) if "disputed" in runs else False,
        instance=_spelt_out(runs, "instance", [*setting_names(), *_ASKED]),
        method=_spelt_out(runs, "method", ["threads"]),
        plain_instance=runs["instance"],
        finished=runs["status"].isin(ANSWERED),
        cpu=runs["cpu"].fillna("") if measure.is_seconds and "cpu" in runs else "",
    )
    runs = counted_once(runs.reset_index(drop=True), apart)
    runs = runs.assign(**measure.bounds(runs), delay=delays(runs) if measure.is_wall_time else 1.0)
    return Cases(runs, measure, chosen.get("baseline"), labels, own or (), given)


def lacks_a_method(runs: pd.DataFrame) -> "pd.Series[bool]":
    """Whether a method of the run's family and task has no run on its instance."""
    part = ["family", "task"]
    every, here = (
        runs.groupby(by)["method"].transform("nunique") for by in (part, [*part, "instance"])
    )
    return here < every


def require_columns(runs: pd.DataFrame, columns: Sequence[str]) -> None:
    for column in columns:
        if column not in runs:
            raise unknown_name("column", column, runs.columns)


def presented(stored: Mapping[Any, Any], shown: Presentation, methods: list[str]) -> Presentation:
    """What is stored may name methods that a selection of the runs lacks. What is new may not."""
    keys.only_keys(shown, PRESENTATION_KEYS, "keyword")
    kept = presentation_of(stored)
    if not (new := presentation_of(shown)):
        return kept
    labels = {m: label for m, label in (kept.get("labels") or {}).items() if m in methods}
    return kept | resolved(Presentation(labels=labels) | new, methods)


def _spelt_out(runs: pd.DataFrame, name: str, settings: Sequence[str]) -> "pd.Series[str]":
    labels = runs[name].astype(str)
    for setting in (s for s in settings if s in runs and runs[s].nunique(dropna=False) > 1):
        varies = runs.groupby(name)[setting].transform("nunique", dropna=False) > 1
        if varies.any():
            values = runs[setting].astype(object).map(format_value)
            labels = labels.where(~varies, labels + f" {setting}=" + values.astype(str))
    return labels


def format_value(value: Any) -> str:
    """A parameter as a spec would write it."""
    if pd.isna(value):
        return "none"
    return f"{value:g}" if isinstance(value, float) else str(value)


def parts(runs: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The runs of each family and task, with a name that says what sets them apart."""
    varied = _varied(runs)
    for _, part in runs.groupby(["family", "task"], sort=False):
        yield "-".join(str(part[key].iloc[0]) for key in varied), part


def _varied(runs: pd.DataFrame) -> list[str]:
    return [key for key in ("family", "task") if runs[key].nunique() > 1]


def in_order(runs: pd.DataFrame, parameters: Sequence[str]) -> pd.DataFrame:
    """The runs that have any of the parameters, sorted by them; `9x9` comes before `10x10`."""

    def key(column: "pd.Series[Any]") -> "pd.Series[Any]":
        if pd.api.types.is_numeric_dtype(column):
            return column
        return column.astype(object).map(natural_order)

    having = runs.dropna(subset=list(parameters), how="all")
    return having.sort_values(list(parameters), key=key, kind="stable")
