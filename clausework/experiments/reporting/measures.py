"""The column that tables and plots compare: its words, and what a stopped run tells of it."""

import math
import sys
from dataclasses import dataclass
from numbers import Real
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from clausework.encodings.sizes import COUNTER_COLUMNS, SHARED_COLUMNS, WHOLE_COLUMNS
from clausework.errors import unknown_name
from clausework.experiments.planning.presentation import DEFAULT_MEASURE, USUAL_MEASURES
from clausework.experiments.reporting.rendering import format_number
from clausework.puzzles.families import cost_columns

#: A formula's size is final even if its run is not.
_SIZES = ("variables", "clauses", *WHOLE_COLUMNS, *SHARED_COLUMNS, *COUNTER_COLUMNS)
_NOUNS = {
    DEFAULT_MEASURE: "seconds",
    "cpu_seconds": "CPU seconds",
    "peak_memory_mb": "MiB of peak memory",
    "decided": "decided cells",
    "count": "solutions",
}
#: Stands for 0 under a logarithm.
SMALLEST = 1e-6


@dataclass(frozen=True)
class Measure:
    column: str = DEFAULT_MEASURE
    #: Whole numbers, of which 0 is an ordinary one.
    is_counter: bool = False

    @classmethod
    def of(cls, runs: pd.DataFrame, column: str) -> "Measure":
        if not is_measure(runs, column):
            known = [
                str(name) for name in runs if is_measure(runs, name) and runs[name].notna().any()
            ]
            raise unknown_name("measure", column, known)
        has_unit = column.endswith(("_seconds", "_mb"))
        return cls(column, not has_unit and bool((_numbers(runs, column).dropna() % 1 == 0).all()))

    @property
    def is_time(self) -> bool:
        """Whether it is what the time limit limits."""
        return self.column == DEFAULT_MEASURE

    @property
    def is_seconds(self) -> bool:
        return self.column.endswith("_seconds")

    @property
    def is_wall_time(self) -> bool:
        return self.is_seconds and self.column != "cpu_seconds"

    @property
    def noun(self) -> str:
        return _NOUNS.get(self.column, self.column.replace("_", " "))

    @property
    def axis(self) -> str:
        """The noun for what `on_log_scale` gives."""
        return f"{self.noun} + 1" if self.is_counter else self.noun

    def comparative(self, is_less: bool = True) -> str:
        """As in "A is faster" and "A has fewer conflicts"."""
        if self.is_time:
            return "is faster" if is_less else "is slower"
        if self.column == "peak_memory_mb":
            return "needs less memory" if is_less else "needs more memory"
        if self.noun.endswith("s") or self.column in _NOUNS:
            return f"has {'fewer' if is_less else 'more'} {self.noun}"
        return f"has {'lower' if is_less else 'higher'} {self.noun}"

    def format(self, value: float) -> str:
        return f"{value:.0f}" if self.is_counter and value % 1 == 0 else format_number(value)

    def on_log_scale(self, values: Any) -> NDArray[Any]:
        """Positive numbers, for ratios and logarithmic axes."""
        shifted: NDArray[Any] = values.to_numpy(dtype=float) + self.is_counter
        return shifted.clip(min=SMALLEST)

    def bounds(self, runs: pd.DataFrame) -> dict[str, "pd.Series[Any]"]:
        """Each run's figure lies between `low` and `high`, which are equal if it is `exact`.

        Both are missing where the method has no such figure.
        """
        values, exact = _numbers(runs, self.column), runs["finished"]
        if self.is_time:
            limit = runs["timeout"].fillna(values.max())
            reached = values.where(runs["status"] == "exhausted", limit)
        else:
            # The cost of a stopped run is its best so far, which bounds the optimum from above.
            is_cost = self.column in ("cost", *cost_columns())
            source = "lower_bound" if is_cost else {"count": "at_least"}.get(self.column)
            reached = _numbers(runs, source) if source else values
            has_figure = (values.notna() | reached.notna()).groupby(runs["method"]).transform("any")
            reached = reached.fillna(0).where(has_figure)
            if self.column in _SIZES:
                exact = exact | (values.notna() & (runs["status"] != "wrong"))
        low = values.where(exact, reached)
        return {"exact": exact, "low": low, "high": low.where(exact | low.isna(), math.inf)}


def is_measure(runs: pd.DataFrame, column: Any) -> bool:
    if column not in runs:
        return column in USUAL_MEASURES
    if runs[column].dtype == object:  # counts beyond 64 bits, or nothing at all
        return all(isinstance(v, Real) and not isinstance(v, bool) for v in runs[column].dropna())
    return runs[column].dtype.kind in "iuf"


def _numbers(runs: pd.DataFrame, column: str) -> "pd.Series[float]":
    if column not in runs:
        return pd.Series(math.nan, runs.index)
    values = runs[column]
    if values.dtype == object:
        values = values.map(lambda v: math.nan if pd.isna(v) else float(min(v, sys.float_info.max)))
    return values.astype(float)
