"""The keys that say how runs are shown, and a paper's figures to stand beside them.

They are no part of any run, so a change repeats none.
"""

import csv
import io
import os
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Any, TypedDict, cast

from clausework.errors import InputError, unknown_name
from clausework.experiments.planning import keys
from clausework.methods.names import matching
from clausework.puzzles.files.source import Source

DEFAULT_MEASURE = "total_seconds"
VIRTUAL_BEST = "virtual best"
#: Measures that are no mistake even if no run has them, as when no engine counts conflicts.
USUAL_MEASURES = (
    *(f"{part}_seconds" for part in ("total", "encode", "load", "solve", "cpu")),
    *("peak_memory_mb", "variables", "clauses"),
    *("conflicts", "decisions", "propagations", "restarts", "nodes"),
)


class Presentation(TypedDict, total=False):
    """None leaves a key as the experiment set it."""

    #: The numeric column to compare.
    measure: str | None
    #: The method that ratios and scatter plots are against.
    baseline: str | None
    #: The short name to show for a method.
    labels: Mapping[str, str] | None


PRESENTATION_KEYS = tuple(Presentation.__annotations__)


def presentation_of(settings: Mapping[str, Any]) -> Presentation:
    """Those of the settings that are given, with their types checked."""
    found: Any = {key: settings[key] for key in PRESENTATION_KEYS if settings.get(key) is not None}
    for key in found.keys() - {"labels"}:
        keys.text(found[key], key)
    with keys.about("labels"):
        if not isinstance(labels := found.get("labels", {}), Mapping):
            raise InputError("labels are a table of method names and short names")
        for name, label in labels.items():
            with keys.about(keys.text(name, "a method")):
                if not isinstance(label, str) or not label.strip():
                    raise InputError(f"the label of {name} must be text in quotes, not {label!r}")
    if "labels" in found:
        found["labels"] = dict(labels)
    return cast(Presentation, found)


def refuse_misspelt_measure(given: Presentation) -> None:
    """Before any run is made. Which other columns there will be, only the runs can tell."""
    measure = given.get("measure") or DEFAULT_MEASURE
    if measure not in USUAL_MEASURES and get_close_matches(measure, USUAL_MEASURES, cutoff=0.85):
        with keys.about("measure"):
            raise unknown_name("measure", measure, USUAL_MEASURES)


def resolved(
    given: Presentation, methods: Collection[str], scopes: Iterable[tuple[str, str]] = ()
) -> Presentation:
    """The same with full method names.

    With the families and tasks as `scopes`, a name may be spelt in any way that `methods` takes.
    """
    scopes, result = list(scopes), given.copy()

    def full(name: str) -> str:
        for family, task in scopes if name not in methods and "*" not in name else ():
            with suppress(InputError):
                if found := [m.name for m in matching(name, family, task) if m.name in methods]:
                    return found[0]
        return method_among(name, methods)

    labels: dict[str, str] = {}
    for name, label in (given.get("labels") or {}).items():
        with keys.about("labels", name):
            if labels.setdefault(method := full(name), label) != label:
                raise InputError(f"{method} has two labels, {labels[method]} and {label}")
    owners = {VIRTUAL_BEST: "the virtual best", **{m: m for m in methods if m not in labels}}
    for name, label in (given.get("labels") or {}).items():
        with keys.about("labels", name):
            if (other := owners.setdefault(label.strip(), full(name))) != full(name):
                raise InputError(f"{other} and {full(name)} would both be shown as {label}")
    if labels:
        result["labels"] = labels
    if baseline := given.get("baseline"):
        with keys.about("baseline"):
            by_label = {label: method for method, label in labels.items()}
            result["baseline"] = by_label.get(baseline) or full(baseline)
    return result


def method_among(name: str, methods: Collection[str]) -> str:
    """A method's engine may be left out if there is only one."""
    found = [name] if name in methods else [m for m in methods if m.startswith(f"{name}/")]
    if len(found) > 1:
        raise InputError(f"{name} is several methods here; name one, such as {found[0]}")
    if not found:
        cause = unknown_name("method", name, methods).cause
        raise InputError(cause.replace(";", " in this experiment;", 1))
    return found[0]


_LONG_HEADER = {"instance", "method", "seconds"}


def read_published(path: str | os.PathLike[str]) -> dict[str, dict[str, str]]:
    """The figures as they were written, by column and instance.

    The file has the columns `instance`, `method` and `seconds`, or else `instance` and one column
    for each solver.
    """
    source = Source.open(path)
    (_, header), *rows = _rows(source)
    names = [name.lower() for name in header]
    figures: dict[str, dict[str, str]] = {}
    for line, row in rows:
        if len(row) > len(header):
            raise source.error(f"{len(row)} values under {len(header)} headings", line)
        cells = dict(zip(names, row + [""] * len(header), strict=False))
        if set(names) >= _LONG_HEADER:
            found = [(cells["method"], cells["seconds"])]
        else:
            found = [(h, cells[h.lower()]) for h in header if h and h.lower() != "instance"]
        for column, figure in found:
            if not (figure and cells["instance"]):
                continue
            if figures.setdefault(column, {}).setdefault(cells["instance"], figure) != figure:
                raise source.error(f"a second figure for {cells['instance']} and {column}", line)
    if not figures:
        raise source.error("it holds no figure")
    return figures


def aliases(instance: str) -> tuple[str, ...]:
    """What a paper may call an instance.

    >>> aliases("set/cat.non"), aliases("a.txt k=2")[-1]
    (('set/cat.non', 'cat.non', 'cat'), 'a k=2')
    """
    name = os.path.basename(instance)
    return instance, name, re.sub(r"\.[A-Za-z]\w*(?=$|[# ])", "", name)


def _rows(source: Source) -> list[tuple[int, list[str]]]:
    """From the header on, with line numbers, without comments and blank lines."""
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(source.text), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error as error:
            raise source.error(f"not valid CSV: {error}", reader.line_num) from None
        rows = [(line, row) for line, row in rows if any(row) and not row[0].startswith("#")]
        for index, (_, row) in enumerate(rows):
            if len(row) > 1 and "instance" in map(str.lower, row):
                return rows[index:]
    raise source.error("it needs a header line with a column named instance, and one of figures")
