"""The cells of a table of medians: what unfinished runs leave of each, and which one is bold."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from clausework.experiments.reporting.measures import Measure
from clausework.experiments.reporting.rendering import Figure, format_number

#: A median is taken to be unaffected if at most this share of its runs was delayed.
_MOST_DELAYED = 0.1


def medians(runs: pd.DataFrame, by: Sequence[str], measure: Measure) -> "pd.Series[Any]":
    """For each group of a `Cases`' runs the median, with the least and the greatest.

    The median is exact if it stays the same whatever the unfinished runs would have come to.
    Otherwise the cell is a lower bound such as `≥12.5`, the time limit as in `>20`, or the status
    that stopped the runs.
    """
    is_named = ~runs["exact"] & ((runs["status"] != "timeout") | (not measure.is_time))
    runs = runs.assign(stopped_by=runs["status"].where(is_named), wrong=runs["status"] == "wrong")
    facts = runs.groupby(list(by), sort=False, dropna=False).agg(
        median=("high", "median"),
        bound=("low", "median"),
        least=("high", "min"),
        greatest=("high", "max"),
        limit=("low", "max"),
        runs=("low", "count"),
        exact=("exact", "sum"),
        stopped_by=("stopped_by", "first"),
        wrong=("wrong", "any"),
    )
    cells = [_median(group, measure) for group in facts.itertuples(index=False)]
    return pd.Series(cells, index=facts.index, dtype=object)


def _median(group: Any, measure: Measure) -> Figure | None:
    why = "wrong" if group.wrong else group.stopped_by
    if group.runs == 0:
        # If some runs finished without the figure, it is not for want of time that it is missing.
        is_explained = isinstance(why, str) and (group.wrong or not group.exact)
        return Figure(math.nan, why) if is_explained else None

    def beyond(bound: float, sign: str = ">") -> str:
        if not measure.is_time:
            return f"≥{measure.format(bound)}" if bound and not group.wrong else str(why)
        return why if isinstance(why, str) else f"{sign}{float(format_number(bound)):g}"

    spread = ""
    if group.runs > 1 and math.isfinite(group.least):
        top = beyond(group.limit) if math.isinf(group.greatest) else measure.format(group.greatest)
        spread = f"{measure.format(group.least)}–{top}"
    if group.median == group.bound:
        return Figure(group.median, measure.format(group.median), spread)
    if math.isfinite(group.median):
        return Figure(math.inf, f"≥{measure.format(group.bound)}", spread)
    return Figure(
        math.inf, beyond(group.bound, "≥" if 2 * group.exact == group.runs else ">"), spread
    )


def wide(cells: "pd.Series[Any]") -> pd.DataFrame:
    """A column for each value of the last key, with rows and columns in the order they came in."""
    index: Any = cells.index
    rows, columns = index.droplevel(-1).unique(), index.unique(-1)
    return cells.unstack().reindex(index=rows, columns=columns).rename_axis(columns=None)


def with_best(cells: "pd.Series[Any]", runs: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    """The `medians` of those runs made `wide`, with each row's least marked if it won fairly."""
    by = [str(name) for name in cells.index.names]
    rows = runs.groupby(by[:-1], sort=False, dropna=False)
    runs = runs.assign(row=rows.ngroup(), cpus=rows["cpu"].transform("nunique"))
    runs = runs.assign(delayed=runs["delay"] > 1, wrong=runs["status"] == "wrong")
    facts = runs.groupby(by, sort=False, dropna=False).agg(
        row=("row", "first"),
        cpus=("cpus", "first"),
        delayed=("delayed", "mean"),
        disputed=("disputed", "any"),
        wrong=("wrong", "any"),
        instances=("instance", "nunique"),
        bound=("low", "median"),
    )
    facts["value"] = [cell.value if isinstance(cell, Figure) else math.nan for cell in cells]
    rivals = facts.groupby("row")
    least = rivals["value"].transform("min")
    is_bound = [isinstance(cell, Figure) and cell.text.startswith("≥") for cell in cells]
    is_unfair = (facts["cpus"] > 1) | (facts["delayed"] > _MOST_DELAYED) | facts["disputed"]
    is_unfair |= rivals["instances"].transform("nunique") > 1
    is_unfair |= facts["bound"].where(pd.Series(is_bound, facts.index, dtype=bool)) < least
    is_best = (facts["value"] == least) & (least < math.inf) & ~facts["wrong"]
    is_best &= rivals["value"].transform("count") > 1
    is_best &= ~is_unfair.groupby(facts["row"]).transform("any")
    marked = [replace(c, best=True) if best else c for c, best in zip(cells, is_best, strict=True)]
    table = wide(pd.Series(marked, cells.index, dtype=object))
    if measure.is_seconds:
        table.attrs["seconds"] = list(table.columns)
    return table
