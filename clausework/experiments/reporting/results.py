"""One row a run: the journal's results, under the labels of its current plan."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clausework.encodings.sizes import (
    COUNTER_COLUMNS,
    SHARED_COLUMNS,
    SIMPLIFIED_COLUMNS,
    WHOLE_COLUMNS,
)
from clausework.errors import InputError
from clausework.experiments.journal import FILE_NAME, Contents, read_journal
from clausework.experiments.planning.fingerprint import YOUR_CODE, YOUR_FAMILY
from clausework.experiments.planning.plan import Row, planned_rows
from clausework.experiments.planning.presentation import DEFAULT_MEASURE, aliases
from clausework.experiments.reporting.agreement import ANSWERED, Evidence, evidence_in, judged
from clausework.experiments.reporting.remarks import remarks
from clausework.methods.outcome import parse_count
from clausework.puzzles.families import cost_columns, setting_names
from clausework.worker.run import SETTINGS

if TYPE_CHECKING:
    import pandas as pd

#: Every table of runs has these. What methods report besides stands between the two groups.
_FIRST = (
    *("instance", "family", "method", "encoding", "engine", "options", "task", "repeat", "seed"),
    *("status", "count", *cost_columns()),
    *("encode_seconds", "solve_seconds", "total_seconds", "cpu_seconds"),
    *("peak_memory_mb", "variables", "clauses", "reason", "ran", "height", "width"),
)
_LAST = (
    *("convention", "limit", "threads", "timeout", "memory_mb", "checked", "solution", "host"),
    *("cpu", "digest", "fingerprint", "engine_version", "run", "disputed"),
)
#: As in the instance name `board.txt k=2`.
_SETTING = re.compile(r" \w+=.*")
COUNTS = ("count", "at_least")
_WHOLE = (*cost_columns(), "variables", "clauses", "limit", "checked")
_REAL = (*(name for name in _FIRST if name.endswith(("seconds", "mb"))), "timeout", "memory_mb")


def load_results(folder: str | os.PathLike[str], *, history: bool = False) -> "pd.DataFrame":
    """The runs of a result folder, finished or not, one a row.

    With `history`, also those that no longer count, such as an edited encoding's; the column
    `current` tells them apart.
    """
    contents = read_folder(Path(folder))
    return to_frame(_every_row(contents) if history else current_rows(contents), contents.plans[-1])


def read_folder(folder: Path) -> Contents:
    contents = read_journal(folder)
    if not contents.plans:
        raise InputError(f"not a result folder: it has no {FILE_NAME} with a plan", str(folder))
    return contents


def standing_result(labels: Row, contents: Contents) -> Row | None:
    """The latest result of a run that its present limits would not change."""
    results = contents.runs.get(labels["run"], ())
    return next((result for result in reversed(results) if _stands(result, labels)), None)


def _stands(result: Row, labels: Row) -> bool:
    # An encoding refuses, as unsupported, a formula that is too large for the memory limit.
    for limit, used, stopped in (
        ("timeout", "total_seconds", ("timeout",)),
        ("memory_mb", "peak_memory_mb", ("memout", "unsupported")),
    ):
        then, now = result.get(limit) or math.inf, labels[limit] or math.inf
        if result["status"] in stopped:
            if now > then:
                return False
        elif now < then and result.get(used, 0) > now:
            return False
    return True


def current_rows(contents: Contents) -> Iterator[Row]:
    """Judged against every checked solution in the journal, and against each other's claims."""
    evidence = _evidence(contents)
    rows = (
        {**result, **labels}
        for labels in planned_rows(contents.plans[-1])
        if (result := standing_result(labels, contents)) is not None
    )
    for digest, on_one_puzzle in groupby(rows, itemgetter("digest")):
        yield from judged(on_one_puzzle, evidence[digest])


def _evidence(contents: Contents) -> dict[str, Evidence]:
    """A checked solution stays one when its method is edited or leaves the plan.

    It does not when a user edits the family, whose checker may have been wrong.
    """
    latest = {family: _checker(plan, family) for plan in contents.plans for family in plan["code"]}
    return evidence_in(
        {**result, **labels}
        for plan in reversed(contents.plans)
        for current in [{name for name in plan["code"] if _checker(plan, name) == latest[name]}]
        for labels in planned_rows(plan)
        if labels["family"] in current
        for result in contents.runs.get(labels["run"], ())
        if "checked" in result
    )


def _checker(plan: Mapping[str, Any], family: str) -> set[str]:
    """What tells the versions of a user's family apart; empty for one of ours."""
    versions = {
        parts[YOUR_FAMILY] for parts in plan["code"][family].values() if YOUR_FAMILY in parts
    }
    edited = plan.get("edited", {}).get(family, {}).values()
    return versions and versions | {digest for files in edited for digest in files.values()}


def shown_costs(runs: "pd.DataFrame") -> list[str]:
    """The families' own columns for the cost, and `cost` if some run has it in none of those."""
    own = [name for name in cost_columns() if name in runs and runs[name].notna().any()]
    is_unnamed = "cost" in runs and (runs["cost"].notna() & runs[own].isna().all(axis=1)).any()
    return [*own, "cost"] if is_unnamed else own


def _every_row(contents: Contents) -> list[Row]:
    labels = {row["run"]: row for plan in contents.plans for row in planned_rows(plan)}
    current = {id(standing_result(row, contents)) for row in planned_rows(contents.plans[-1])}
    rows = [
        {**labels.get(run, {}), **result, "current": id(result) in current}
        for run, results in contents.runs.items()
        for result in results
    ]
    puzzles: dict[str, list[Row]] = {}
    for row in rows:
        if "digest" in row:  # not so if its plan's line is damaged
            puzzles.setdefault(row["digest"], []).append(row)
    evidence = _evidence(contents)
    for digest, every in puzzles.items():
        # What an outdated run claimed puts no current one in dispute.
        for rivals in (every, [row for row in every if row["current"]]):
            for row, verdict in zip(rivals, judged(rivals, evidence[digest]), strict=True):
                row.update(verdict)
    return rows


def counted_once(runs: "pd.DataFrame", apart: Sequence[str] = ()) -> "pd.DataFrame":
    """Instances of equal content share their runs; only the first name keeps them.

    Rows that differ in a column of `apart` all stay, since they go into different cells.
    """
    measurement = ["digest", "run", "method", "task", *SETTINGS, "status", "total_seconds", *apart]
    if "digest" not in runs:
        return runs
    is_copy = runs.duplicated([name for name in runs if name in measurement])
    return runs[~(is_copy & runs["digest"].notna()).to_numpy()]


def cautions(runs: "pd.DataFrame", plan: Mapping[str, Any]) -> list[str]:
    """What a reader of these runs' tables should know."""
    found = []
    planned = sum(len(plan["treatments"][instance["family"]]) for instance in plan["instances"])
    if len(runs) < planned:
        found.append(
            f"only {len(runs):,} of {planned:,} runs have been made, so methods have not met the "
            "same instances yet"
        )
    if len(cpus := runs["cpu"].dropna().unique()) > 1:
        found.append(f"the runs mix CPUs, so their times do not compare: {'; '.join(cpus)}")
    if columns := plan["published"].values():
        names = {name for instance in plan["instances"] for name in aliases(instance["instance"])}
        if names.isdisjoint(_SETTING.sub("", key) for known in columns for key in known):
            found.append("none of the published figures names an instance of this experiment")
    return found + remarks(runs)


def drop_unknown_measure(runs: "pd.DataFrame") -> InputError | None:
    """Have tables compare time if the runs lack their measure, and say if that is a mistake.

    It need not be while no run has finished, since a method may report its counters at the end.
    """
    from clausework.experiments.reporting.measures import Measure

    try:
        Measure.of(runs, runs.attrs.get("measure", DEFAULT_MEASURE))
    except InputError as error:
        del runs.attrs["measure"]
        if runs["status"].isin(ANSWERED).any():
            return InputError(f"{error.cause} (the runs are kept)", field=("measure",))
    return None


def size_parts(runs: "pd.DataFrame") -> list[str]:
    """The columns of the whole constraints, shared part, counter and simplified formula, if any."""
    parts = map(runs.filter, (WHOLE_COLUMNS, SHARED_COLUMNS, COUNTER_COLUMNS, SIMPLIFIED_COLUMNS))
    return [name for part in parts if part.fillna(0).to_numpy().any() for name in part.columns]


def brief(runs: "pd.DataFrame") -> "pd.DataFrame":
    """The columns worth a reader's glance: the answer, the cost, and whatever was swept."""
    swept = [
        name
        for name in ("task", "convention", "threads", "timeout", "seed")
        if (runs.groupby("family")[name].nunique() > 1).any()
    ]
    names = ["instance", *setting_names(), "method", *swept, "status", "count", *shown_costs(runs)]
    if runs["disputed"].any():
        names.insert(names.index("status") + 1, "disputed")
    if "propagate" in runs["task"].array:
        names.append("decided")
    names += ["variables", "clauses", *size_parts(runs)]
    names += ["encode_seconds", "total_seconds", "peak_memory_mb"]
    names += [runs.attrs.get("measure", DEFAULT_MEASURE), "reason"]
    shown = runs.filter(list(dict.fromkeys(names)))
    return shown.dropna(axis="columns", how="all") if len(shown) else shown


def to_frame(rows: Iterable[Row], plan: Mapping[str, Any] | None = None) -> "pd.DataFrame":
    """With a plan, `attrs` has its measure, baseline and labels, and the user's `own` methods."""
    import pandas as pd

    columns: dict[str, list[Any]] = {name: [] for name in (*_FIRST, *_LAST)}
    for length, row in enumerate(rows):
        for name in row.keys() - columns.keys():
            columns[name] = [None] * length
        for name, values in columns.items():
            values.append(row.get(name))
    order = [*_FIRST, *sorted(columns.keys() - {*_FIRST, *_LAST}), *_LAST]
    runs = pd.DataFrame({name: _series(name, columns.pop(name)) for name in order})
    if plan is not None:
        runs.attrs = dict(plan.get("presentation", {}))
        code = (item for methods in plan["code"].values() for item in methods.items())
        if own := [method for method, parts in code if YOUR_CODE in parts]:
            runs.attrs["own"] = own
    return runs


def _series(name: str, values: Sequence[Any]) -> "pd.Series[Any]":
    """Whole numbers stay whole beside gaps, and counts are Python's own integers."""
    import pandas as pd

    if name in COUNTS:
        return pd.Series([v if v is None else parse_count(v) for v in values], dtype=object)
    if name == "disputed":
        return pd.Series(list(map(bool, values)), dtype=bool)
    if name in _REAL:
        return pd.Series(values, dtype=float)
    kinds = set(map(type, values))
    if kinds - {type(None)} == {int} or (name in _WHOLE and kinds <= {type(None)}):
        if any(abs(value) >= 2**63 for value in values if value):
            return pd.Series(values, dtype=object)
        return pd.Series(values, dtype="int64" if kinds == {int} else "Int64")
    return pd.Series(values)
