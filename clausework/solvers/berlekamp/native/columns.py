"""Kernels that complete row sets with their best columns, for any number of presses.

The *curve* of a row set has, for c = 0..n, the best excess with exactly c columns pressed: those
with the c lowest sums. It rises as long as those are negative, and falls from then on.
"""

from typing import Any, NamedTuple

import numpy as np

from clausework.solvers.berlekamp.native.vectors import load, store, subtract
from clausework.solvers.kernels import borrowing, helper, inlined

#: Rows of sums are padded with zeros to a multiple of this.
LANES = 16
#: Beyond every excess, in either direction.
UNREACHABLE = 1 << 61


class Matrix(NamedTuple):
    #: m rows, padded. Signs are int16, since a sum is at most 1000, and weights are int64.
    signs: Any
    #: The sums before any switch.
    sums: Any
    n: int
    #: For each size of a switch set: whether the presses can give it, or its complement.
    admissible: Any


class Scratch(NamedTuple):
    sums: Any
    histogram: Any
    curve: Any

    @classmethod
    def of(cls, matrix: Matrix) -> "Scratch":
        curve = np.zeros(matrix.n + 1, np.int64)
        return cls(np.zeros_like(matrix.sums), histogram_for(matrix.signs), curve)


def histogram_for(signs: Any) -> Any:
    """Room for a counting sort. Weights get None, and numba compiles the kernels anew for that."""
    return np.zeros(len(signs) + 1, np.int64) if signs.dtype == np.int16 else None


@inlined
def sum_columns(signs: Any, first_row: int, pressed: int, sums: Any) -> None:
    """Over the rows from that one on. Bit i of `pressed` says whether row i is."""
    m, padded = signs.shape
    for column in range(padded):
        sums[column] = 0
        for row in range(first_row, m):
            sums[column] += signs[row, column] * (1 - 2 * (pressed >> row & 1))


@helper
def _trace_by_comparing(sums: Any, curve: Any) -> None:
    """The sums are put in order by Shell's sort, in the curve's own place."""
    n, gap = len(curve) - 1, 1
    curve[0] = 0
    for column in range(n):
        curve[column + 1] = sums[column]
        curve[0] += sums[column]
    while 9 * gap < n:
        gap = 3 * gap + 1
    while gap:
        for last in range(gap + 1, n + 1):
            own, place = curve[last], last
            while place > gap and curve[place - gap] > own:
                curve[place] = curve[place - gap]
                place -= gap
            curve[place] = own
        gap //= 3
    for column in range(n):
        curve[column + 1] = curve[column] - 2 * curve[column + 1]


@helper
def trace_curve(sums: Any, rows: int, histogram: Any, curve: Any) -> None:
    """Fill `curve` from the sums of that many rows, which a counting sort puts in order."""
    if histogram is None:
        _trace_by_comparing(sums, curve)
        return
    n, excess = len(curve) - 1, 0
    for level in range(rows + 1):
        histogram[level] = 0
    for column in range(n):
        histogram[(sums[column] + rows) >> 1] += 1
        excess += sums[column]
    curve[0], pressed = excess, 0
    for level in range(rows + 1):
        for _ in range(histogram[level]):
            excess -= 2 * (2 * level - rows)
            pressed += 1
            curve[pressed] = excess


@helper
def _trace_row_set(matrix: Matrix, row_set: Any, scratch: Scratch) -> int:
    """Fill the scratch for a row set. Returns how many rows it presses."""
    signs, sums, pressed = matrix.signs, scratch.sums, 0
    m, padded = signs.shape
    for at in range(0, padded, LANES):
        store(sums, at, load(matrix.sums, at, LANES))
    for row in range(m):
        if row_set[row]:
            pressed += 1
            for at in range(0, padded, LANES):
                line = load(signs, row * padded + at, LANES)
                store(sums, at, subtract(subtract(load(sums, at, LANES), line), line))
    trace_curve(sums, m, scratch.histogram, scratch.curve)
    return pressed


@borrowing
def evaluate(matrix: Matrix, row_sets: Any, scratch: Scratch, excesses: Any) -> None:
    """The best excess of each row set; -UNREACHABLE if the presses cannot give it."""
    curve, admissible = scratch.curve, matrix.admissible
    for index in range(len(row_sets)):
        pressed, best = _trace_row_set(matrix, row_sets[index], scratch), -UNREACHABLE
        for columns in range(matrix.n + 1):
            if admissible[pressed + columns]:
                best = max(best, curve[columns])
        excesses[index] = best


@borrowing
def tally(
    matrix: Matrix, row_sets: Any, scratch: Scratch, excess: int, worth: Any, choices: Any
) -> None:
    """Count the ways to that excess: `choices[t, c]` of them press any c of t tied columns."""
    curve, n = scratch.curve, matrix.n
    for index in range(len(row_sets)):
        pressed = _trace_row_set(matrix, row_sets[index], scratch)
        sure = end = 0  # tied columns are a straight stretch of the curve
        for columns in range(n + 1):
            if curve[columns] == excess:
                while end < max(columns, 1):
                    sure, slope = end, curve[end + 1] - curve[end]
                    while end < n and curve[end + 1] - curve[end] == slope:
                        end += 1
                choices[end - sure, columns - sure] += worth[pressed + columns]


@borrowing
def raise_records(matrix: Matrix, row_sets: Any, scratch: Scratch, by_size: Any) -> None:
    """Keep in `by_size` the best excess for each number of switches."""
    curve = scratch.curve
    for index in range(len(row_sets)):
        pressed = _trace_row_set(matrix, row_sets[index], scratch)
        for columns in range(matrix.n + 1):
            by_size[pressed + columns] = max(by_size[pressed + columns], curve[columns])
