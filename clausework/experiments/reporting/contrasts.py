"""One method against another: the geometric mean of their paired figures, with its uncertainty.

Runs pair up by instance and seed. Each instance is one observation, the mean over its seeds, since
repeats say nothing of other instances. An unfinished run counts as its lower bound, and `bound`
says which way that errs. Counters get 1 added, since 0 has no ratio.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clausework.experiments.reporting import intervals
from clausework.experiments.reporting.cases import Cases
from clausework.experiments.reporting.measures import Measure
from clausework.experiments.reporting.rendering import format_number

_COLUMNS = ("ratio", "low", "high", "bound", "noise", "pairs", "unfinished")
_PAIR = ["instance", "seed", "nth"]
_OPEN = "unfinished runs leave it open"
_DELAYED = "left open: wall time was well above CPU time"
_MIXED = "left open: the runs were made on different CPUs"


@dataclass(frozen=True)
class Contrast:
    """A's figure over B's."""

    pairs: int
    unfinished: str
    ratio: float = math.nan
    low: float = math.nan
    high: float = math.nan
    noise: float = math.nan
    bound: str | None = None
    #: Whether A's figure is the smaller one; None unless the interval shows a difference.
    is_less: bool | None = None
    #: What limits that finding, or why there is none.
    remark: str = ""

    @property
    def summary(self) -> str:
        """As in a sentence."""
        ratio, low, high = map(format_number, (self.ratio, self.low, self.high))
        bound = {"exact": "", "none": "about "}.get(str(self.bound), f"{self.bound} ")
        return f"ratio {bound}{ratio}, interval {low} to {high}{self.remark}"


class Pairing:
    """Pairs the runs of any two methods. The intervals of so many `comparisons` hold together."""

    def __init__(self, cases: Cases, comparisons: int = 1) -> None:
        self._measure, self._comparisons = cases.measure, comparisons
        columns = ["instance", "plain_instance", "seed", "status", "exact", "low"]
        columns += ["disputed", "delay", "cpu"]
        taken = cases.runs.loc[cases.runs["status"] != "unsupported", ["method", *columns]]
        # Joined tables may hold a seed several times, and no run may be in two pairs.
        taken = taken.assign(nth=taken.groupby(["method", "instance", "seed"]).cumcount())
        self._none, self._sides = taken[:0], dict(iter(taken.groupby("method")))

    def pairs(self, a: str, b: str) -> pd.DataFrame:
        """A row for each instance and seed that both took on, with columns `_a` and `_b`."""
        left, right = (self._sides.get(method, self._none) for method in (a, b))
        return left.merge(right, on=_PAIR, suffixes=("_a", "_b"))

    def contrast(self, methods: Sequence[tuple[str, str]], sides: Sequence[str] = "AB") -> Contrast:
        """Over one or more pairs of methods. `sides` are what a remark calls the two."""
        for side, names in zip(sides, zip(*methods, strict=True), strict=True):
            if not any(name in self._sides for name in names):
                return Contrast(0, "0 / 0", remark=f"{side} supports none of the runs")
        pairs = pd.concat([self.pairs(a, b) for a, b in methods], ignore_index=True)
        named = dict(zip("ab", sides, strict=True))
        return _contrast(pairs, self._measure, named, self._comparisons)


def contrast_table(
    cases: Cases,
    index: Sequence[str],
    rows: Sequence[tuple[Sequence[str], Contrast, str]],
    comparisons: int,
) -> pd.DataFrame:
    """A row is its keys, its contrast, and the verdict in case that shows a difference."""
    cells = []
    for keys, found, said in rows:
        verdict = found.remark if found.is_less is None else said + found.remark
        cells.append([*keys, *(getattr(found, name) for name in _COLUMNS), verdict])
    table = pd.DataFrame(cells, columns=[*index, *_COLUMNS, "verdict"]).set_index(list(index))
    notes = cases.noted(table).attrs["notes"]
    if comparisons > 1:
        notes.append(f"the 95% intervals allow for {comparisons:,} comparisons (Bonferroni)")
    return table


def _contrast(
    every: pd.DataFrame, measure: Measure, sides: dict[str, str], comparisons: int
) -> Contrast:
    pairs = every.dropna(subset=["low_a", "low_b"])
    open_a, open_b = (int((~pairs[f"exact_{side}"]).sum()) for side in sides)
    found = Contrast(len(pairs.drop_duplicates(_PAIR)), f"{open_a} / {open_b}")
    if obstacle := _obstacle(every, pairs, measure, sides):
        return replace(found, remark=obstacle)
    figures = measure.on_log_scale(pairs[["low_a", "low_b"]])
    logs = np.log(figures[:, 0]) - np.log(figures[:, 1])
    observed, noise = _observations(logs, pairs), _noise(logs, pairs)
    bound = ["exact", "at least", "at most", "none"][bool(open_a) + 2 * bool(open_b)]
    found = replace(found, ratio=math.exp(observed.mean()), noise=math.exp(noise), bound=bound)
    if len(observed) < (fewest := intervals.fewest_values(comparisons)):
        too_few = "runs to tell" if _is_one_instance(pairs) else f"instances: it takes {fewest}"
        return replace(found, remark=f"too few {too_few}")
    low, high = intervals.interval(observed, comparisons)
    found = replace(found, low=math.exp(low), high=math.exp(high))
    if not logs.any() and bound == "exact":
        return replace(found, remark=f"no effect: the same {measure.noun} in every pair")
    if low <= 0 <= high:
        # A run that was stopped early has a small figure, which must not pass for a tie.
        exact_a, exact_b = (pairs[f"exact_{side}"].to_numpy(dtype=bool) for side in sides)
        if np.where(logs < 0, exact_b & ~exact_a, exact_a & ~exact_b).any():
            return replace(found, remark=_OPEN)
        is_noise = abs(observed.mean()) <= noise
        tie = "within the noise of shuffling" if is_noise else "no clear difference"
        return replace(found, remark=tie)
    winner, loser = "ab" if high < 0 else "ba"
    if doubt := _doubt(-logs if high < 0 else logs, pairs, winner, loser, comparisons):
        return replace(found, remark=doubt)
    remark = "" if pairs[f"exact_{winner}"].all() else ", up to the limit"
    remark += ", on this one instance" if _is_one_instance(pairs) else ""
    return replace(found, is_less=high < 0, remark=remark)


def _doubt(
    leads: NDArray[Any], pairs: pd.DataFrame, winner: str, loser: str, comparisons: int
) -> str | None:
    """Why a lead is no win: it must remain without whatever may have favoured the winner."""
    if pairs["disputed_a"].any() or pairs["disputed_b"].any():
        return "left open: answers are disputed"
    is_open = ~pairs[f"exact_{winner}"].to_numpy(dtype=bool)
    finished = np.where(is_open, leads.clip(max=0), leads)
    undelayed = finished - np.log(pairs[f"delay_{loser}"].to_numpy())
    is_mixed = (pairs["cpu_a"] != pairs["cpu_b"]).to_numpy()
    alike = np.where(is_mixed, undelayed.clip(max=0), undelayed)
    for doubt, fair in ((_OPEN, finished), (_DELAYED, undelayed), (_MIXED, alike)):
        is_smaller, leads = (fair < leads).any(), fair
        if is_smaller and intervals.interval(_observations(fair, pairs), comparisons)[0] <= 0:
            return doubt
    return None


def _obstacle(
    every: pd.DataFrame, pairs: pd.DataFrame, measure: Measure, sides: dict[str, str]
) -> str | None:
    """Why there is no ratio."""
    if wrong := [name for s, name in sides.items() if (every[f"status_{s}"] == "wrong").any()]:
        return f"{' and '.join(wrong)} gave wrong answers"
    lacking = [name for side, name in sides.items() if every[f"low_{side}"].isna().all()]
    if lacking and len(every):
        return f"{' and '.join(lacking)} reported no {measure.noun}"
    if not (pairs["exact_a"] | pairs["exact_b"]).any():
        return "no finished run to compare"
    return "negative figures have no ratio" if pairs[["low_a", "low_b"]].min().min() < 0 else None


def _is_one_instance(pairs: pd.DataFrame) -> bool:
    return pairs["plain_instance_a"].nunique() == 1


def _observations(logs: NDArray[Any], pairs: pd.DataFrame) -> NDArray[Any]:
    """Independent values: one for each instance or, if there is just one, for each seed.

    One puzzle under several settings is one instance.
    """
    keys = ["seed", "nth"] if _is_one_instance(pairs) else ["plain_instance_a"]
    return pairs[keys].assign(log=logs).groupby(keys)["log"].mean().to_numpy()


def _noise(logs: NDArray[Any], pairs: pd.DataFrame) -> float:
    """How far the mean strays, 19 times in 20, when only the seeds change."""
    groups = pairs[_PAIR].assign(log=logs).groupby(_PAIR)["log"].mean().groupby(level=0)
    variances, sizes = groups.var().to_numpy(), groups.size().to_numpy()
    if (freedom := int((sizes - 1).sum())) == 0:
        return math.nan
    pooled = np.nansum(variances * (sizes - 1)) / freedom
    student = intervals.student_quantile(freedom, intervals.ERROR_RATE / 2)
    return float(student * math.sqrt(pooled * (1 / sizes).sum()) / len(sizes))
