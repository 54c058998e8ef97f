"""A paper's tables. Each function takes runs, as `load_results` gives them, and gives a DataFrame.

Each also takes `measure`, `baseline` and `labels`, which by default are the experiment's. Times are
in seconds. A cell such as `>20` is a `Figure`, which `astype(float)` turns into a number.
"""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from clausework.encodings.sizes import SHARED_COLUMNS
from clausework.errors import InputError
from clausework.experiments.planning.presentation import (
    VIRTUAL_BEST,
    Presentation,
    aliases,
    read_published,
)
from clausework.experiments.reporting import rendering
from clausework.experiments.reporting.cases import (
    Cases,
    Name,
    cases_of,
    format_value,
    in_order,
    lacks_a_method,
    require_columns,
)
from clausework.experiments.reporting.factors import ablation, effects, grid
from clausework.experiments.reporting.latex import to_latex
from clausework.experiments.reporting.measures import Measure
from clausework.experiments.reporting.medians import medians, wide, with_best
from clausework.experiments.reporting.ratios import ratio, ratios
from clausework.experiments.reporting.rendering import Figure, format_number, without_spread
from clausework.experiments.reporting.results import shown_costs, size_parts
from clausework.puzzles.files.writing import save

__all__ = [
    "ablation",
    "answers",
    "beside",
    "effects",
    "figures",
    "grid",
    "phases",
    "ratio",
    "ratios",
    "sizes",
    "summary",
    "sweep",
    "times",
    "write",
]

WRITERS = {".md": rendering.to_markdown, ".csv": rendering.to_csv, ".tex": to_latex}
_UNFINISHED = ("timeout", "exhausted", "memout", "unknown", "unsupported", "error", "wrong")
_WRONG: Any = Figure(math.inf, "wrong")


def times(runs: pd.DataFrame, **shown: Unpack[Presentation]) -> pd.DataFrame:
    """Each method's median time, or other measure, on each instance, with its range.

    A method that was wrong on an instance, if only in one repeat, has no figure there.
    """
    cases, by = cases_of(runs, shown), ["instance", "method"]
    cells = medians(cases.runs, by, cases.measure).mask(_any_wrong(cases.runs, by), _WRONG)
    return cases.noted(with_best(cells, cases.runs, cases.measure))


def summary(runs: pd.DataFrame, **shown: Unpack[Presentation]) -> pd.DataFrame:
    """How many runs each method solved, what stopped the others, and its PAR-2 score.

    PAR-2 is the mean time, with twice the limit for each unfinished run. The virtual best takes the
    fastest method on each instance and seed. Other measures have neither, but a mean.
    """
    cases = cases_of(runs, shown)
    runs, measure, keys = cases.runs, cases.measure, [*cases.varied, "method"]
    if measure.is_time:
        rivalled = runs[runs.groupby(["family", "task"])["method"].transform("nunique") > 1]
        order = rivalled.assign(refused=rivalled["status"] == "unsupported")
        best = order.sort_values(["high", "refused"]).drop_duplicates(["instance", "seed"])
        runs = pd.concat([runs, best.assign(method=VIRTUAL_BEST)], ignore_index=True)
    runs = runs.iloc[runs.groupby(["family", "task"], sort=False).ngroup().argsort(kind="stable")]
    stops = {word: runs["status"] == word for word in _UNFINISHED if word in runs["status"].array}
    counted = pd.DataFrame({"runs": 1, "solved": runs["finished"], **stops})
    if runs["disputed"].any():
        counted["disputed"] = runs["disputed"]
    by = [runs[key] for key in keys]
    table = counted.groupby(by, sort=False).sum()
    scores = _par_2(runs, by) if measure.is_time else {"mean": _means(runs, by, measure)}
    table = table.assign(**scores)
    table["median"] = medians(runs, keys, measure).map(without_spread)
    if "no_effect" in runs and runs["no_effect"].notna().any():
        table["no effect"] = (
            runs["no_effect"].where(runs["method"] != VIRTUAL_BEST).groupby(by).first()
        )
    if measure.is_seconds:
        table.attrs["seconds"] = [*scores, "median"]
    return cases.noted(table)


def _par_2(runs: pd.DataFrame, by: list[Any]) -> dict[str, Any]:
    """A method that supports none of the runs has no score.

    If one supports or has run on only some instances, a second score is on those that all share.
    """
    seconds = runs["high"].where(runs["finished"], (2 * runs["timeout"]).fillna(math.inf))
    refused = runs["status"] == "unsupported"
    took_part = ~refused.groupby(by).transform("all")
    scores = {"PAR-2": seconds.where(took_part).groupby(by).mean()}
    is_missing = lacks_a_method(runs)
    is_partial = is_missing | (refused & took_part).groupby(runs["instance"]).transform("any")
    if is_partial.any():
        name = f"PAR-2 where all {'ran' if is_missing.any() else 'supported'}"
        scores[name] = seconds[took_part & ~is_partial].groupby(by).mean()
    return scores


def _means(runs: pd.DataFrame, by: list[Any], measure: Measure) -> "pd.Series[Any]":
    facts = runs.groupby(by).agg(low=("low", "mean"), high=("high", "max"))
    cells = [
        Figure(low, measure.format(low))
        if math.isfinite(high)
        else (Figure(math.inf, f"≥{measure.format(low)}") if low > 0 else None)
        for low, high in facts.itertuples(index=False)
    ]
    is_wrong = runs["status"].eq("wrong").groupby(by).any()
    return pd.Series(cells, facts.index, dtype=object).mask(is_wrong, _WRONG)


def answers(runs: pd.DataFrame, **shown: Unpack[Presentation]) -> pd.DataFrame:
    """What is known of each instance: one row, unless methods differ."""
    cases = cases_of(runs, shown)
    runs = cases.runs
    counts = ["count"] if runs["count"].notna().any() else []
    columns = ["status", *counts, *shown_costs(runs)]
    settled = runs.groupby("instance")["finished"].transform("any")
    known = runs[runs["finished"] | ~settled][["instance", *columns]]
    known = known.astype({name: "Int64" for name in columns if known[name].dtype == "int64"})
    known.loc[~settled, columns] = None
    known["status"] = known["status"].fillna("unknown")
    if runs["disputed"].any():
        known["disputed"] = runs.groupby("instance")["disputed"].transform("any")
    return cases.noted(known.drop_duplicates().set_index("instance"), "status")


def sizes(
    runs: pd.DataFrame, *, by_formula: bool = False, **shown: Unpack[Presentation]
) -> pd.DataFrame:
    """The variables and clauses of each formula, as the median over the repeats.

    The shared part of those, and the cost counter that comes on top, have columns of their own.
    With `by_formula`, one that several engines solved has one row, named without an engine.
    """
    cases = cases_of(runs, shown)
    built = cases.runs.dropna(subset=["clauses"])
    columns = ["variables", "clauses", *size_parts(built)]
    if by_formula:
        built = built.assign(method=_formulas(built, columns, cases))
    table = built.groupby(["instance", "method"], sort=False)[columns].median()
    table = table.round().astype("Int64")
    table = table.fillna(dict.fromkeys(SHARED_COLUMNS, 0))  # a run that solves omits an empty part
    if (wrong := _any_wrong(built, ["instance", "method"])).any():
        table["status"] = wrong.map({True: "wrong", False: ""})
    table.attrs["formulas"] = [m for m in built["method"].unique() if m not in cases.full_names]
    return cases.noted(table, "clauses")


def _formulas(built: pd.DataFrame, columns: list[str], cases: Cases) -> "pd.Series[str]":
    """Each run's method, or its formula if several methods have that one, at the same size."""
    formula = built["method"].map({m: Name.of(n).formula for m, n in cases.full_names.items()})
    variants = built.groupby([formula, "instance", "seed"])[columns].transform("nunique")
    stands_out = (variants > 1).any(axis="columns") | (built["status"] == "wrong")
    is_shared = built["method"].groupby(formula).transform("nunique") > 1
    return formula.where(is_shared & ~stands_out.groupby(formula).transform("any"), built["method"])


def figures(
    runs: pd.DataFrame, column: str | None = None, **shown: Unpack[Presentation]
) -> pd.DataFrame:
    """Each method's median of any column, by default the measure, on each instance.

    A stopped run has only part of its figure, so its status stands instead. One that spent its
    budget of conflicts stopped at a point that does not depend on the machine, and gives a bound.
    """
    cases = cases_of(runs, shown)
    runs, by = cases.runs, ["instance", "method"]
    if column is None:
        return cases.noted(wide(medians(runs, by, cases.measure)).map(without_spread))
    require_columns(runs, [column])
    is_spent = runs["status"] == "exhausted"
    groups = runs.assign(
        value=runs[column].astype(float), stop=runs["status"].where(~runs["finished"] & ~is_spent)
    ).groupby(by, sort=False)
    facts = groups.agg(value=("value", "median"), stop=("stop", "first"))
    cells = pd.Series(
        [
            Figure(math.nan, stop) if isinstance(stop, str) else _plain(value)
            for value, stop in facts.itertuples(index=False)
        ],
        index=facts.index,
        dtype=object,
    )
    if is_spent.any():
        measure = Measure.of(runs, column)
        bounds = medians(runs.assign(**measure.bounds(runs)), by, measure).map(without_spread)
        cells = cells.mask(is_spent.groupby([runs[key] for key in by], sort=False).any(), bounds)
    return cases.noted(wide(cells.mask(_any_wrong(runs, by), _WRONG)), column)


def phases(runs: pd.DataFrame, **shown: Unpack[Presentation]) -> pd.DataFrame:
    """The mean time that each method spends on encoding, and on all the rest.

    `load` is the part of the rest that goes into handing the formula to the engine. A run that was
    stopped counts with what it had spent, which makes the mean a lower bound.
    """
    cases = cases_of(runs, shown)
    runs, keys = cases.runs[cases.runs["status"] != "unsupported"], [*cases.varied, "method"]
    groups = runs.groupby(keys, sort=False)
    facts = groups.agg(
        encode=("encode_seconds", "mean"), solve=("solve_seconds", "mean"), all=("finished", "all")
    )
    solve = [
        Figure(seconds, ("" if complete else ">") + format_number(seconds))
        for seconds, complete in zip(facts["solve"], facts["all"], strict=True)
    ]
    share = facts["encode"] / (facts["encode"] + facts["solve"])
    table = pd.DataFrame({"encode": facts["encode"], "solve": solve, "share encoding": share})
    if "load_seconds" in runs:
        table["load"] = groups["load_seconds"].mean()
    if (wrong := _any_wrong(runs, keys)).any():
        table["status"] = wrong.map({True: "wrong", False: ""})
    table.attrs["seconds"] = ["encode", "solve", "load"]
    return cases.noted(table, "solve_seconds")


def sweep(runs: pd.DataFrame, *parameters: str, **shown: Unpack[Presentation]) -> pd.DataFrame:
    """Each method's median at each value of the parameters, such as `size` and `density`.

    For the task `unique`, also the share of puzzles with one solution: a range if some are open.
    """
    cases = cases_of(runs, shown, apart=parameters)
    runs = in_order(cases.runs, parameters)
    runs = runs.assign(**{name: runs[name].astype(object).map(format_value) for name in parameters})
    table = with_best(medians(runs, [*parameters, "method"], cases.measure), runs, cases.measure)
    if (asked := runs[runs["task"] == "unique"]).empty:
        return cases.noted(table)
    sure = asked["finished"] & ~asked["disputed"]
    puzzles = pd.DataFrame({"unique": sure & (asked["status"] == "unique"), "settled": sure})
    by = [asked[name] for name in (*parameters, "instance")]
    shares = puzzles.groupby(by).any().groupby(level=list(parameters)).mean()
    table["share unique"] = pd.Series(
        [
            Figure(low, f"{low:.2f}" + (f"–{low + 1 - settled:.2f}" if settled < 1 else ""))
            for low, settled in shares.itertuples(index=False)
        ],
        index=shares.index,
        dtype=object,
    )
    return cases.noted(table)


def beside(
    table: pd.DataFrame, published: str | os.PathLike[str] | Mapping[str, Mapping[str, str]]
) -> pd.DataFrame:
    """A table by instance, with the figures of a CSV file as further columns.

    They match by name, by file name, or by that without its extension. They come from another
    machine, so they are never marked best.
    """
    columns = published if isinstance(published, Mapping) else read_published(published)
    names = [aliases(instance) for instance in table.index]
    table = table.copy()
    for column, known in columns.items():
        found = [next((known[name] for name in three if name in known), "") for three in names]
        if any(found):
            cells = [_as_written(text) for text in found]
            table.attrs.pop("seconds", None)  # one unit for all, and theirs stay as written
            table[f"{column} (published)"] = pd.Series(cells, table.index, dtype=object)
    return table


def write(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Save a table as Markdown (.md), CSV (.csv) or booktabs LaTeX (.tex)."""
    if (writer := WRITERS.get(Path(path).suffix.lower())) is None:
        raise InputError(f"a table is written as {', '.join(WRITERS)}", os.fspath(path))
    save(path, writer(table).encode(errors="backslashreplace"))


def _any_wrong(runs: pd.DataFrame, by: Sequence[str]) -> "pd.Series[bool]":
    return (runs["status"] == "wrong").groupby([runs[key] for key in by], sort=False).any()


def _plain(value: float) -> Figure | None:
    if math.isnan(value):
        return None
    return Figure(value, f"{value:.0f}" if value.is_integer() else format_number(value))


def _as_written(text: str) -> Figure | None:
    """Like ours, `>N` is infinite. What else is no number, such as `<0.01`, has no value."""
    try:
        return Figure(float(text), text)
    except ValueError:
        return Figure(math.inf if text.startswith(">") else math.nan, text) if text else None
