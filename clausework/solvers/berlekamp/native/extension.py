"""Adding a row to a partial board, in every way that can still end with an excess of at most E.

Take any switches for the rows so far, with sums v, and toss a coin for each of the r missing rows.
Whatever those rows are, column j then ends at |v_j + a sum of r signs| on average, and some toss
is as good as the average. So the total of those averages must not exceed E. For a new row a, that
is one condition |slope . a| <= slack for each of the 2^(d-1) choices of switches.

Equal columns form a *cell*; only the number of lit bulbs that the new row has in a cell matters.
All figures are scaled by 2^(r+1) to be integers, below 2^26.
"""

from math import comb
from typing import Any, NamedTuple

import numpy as np

from clausework.solvers.berlekamp.native import vectors as vec
from clausework.solvers.berlekamp.native.normal_form import (
    MAX_ROWS,
    Workspace,
    find_keys,
    normalise,
    overlap,
)
from clausework.solvers.kernels import inlined, kernel, popcount

_LANES = 32
#: A board's risk adds up exp(-slack) over its conditions, from a table with this many steps a unit.
_RISK_STEPS_LOG2, _RISK_ENTRIES = 4, 256


def scaled_mean(start: int, tosses: int) -> int:
    """2^tosses times the mean of |start + a sum of that many random signs|."""
    return sum(comb(tosses, k) * abs(start + tosses - 2 * k) for k in range(tosses + 1))


class Level(NamedTuple):
    """What is the same for all boards of d rows."""

    d: int
    limit: int
    scale_log2: int
    #: By a column's lit bulbs: its part of the slack, and of the slope.
    centre: Any
    slope: Any
    risks: Any


def level(m: int, d: int, excess: int) -> Level:
    up, down = (
        np.array([scaled_mean(d - 2 * lit + sign, m - d - 1) for lit in range(d + 1)], np.int32)
        for sign in (1, -1)
    )
    decay = np.exp(-np.arange(_RISK_ENTRIES) / (1 << _RISK_STEPS_LOG2))
    return Level(d, excess << m - d, m - d, up + down, up - down, (decay * 2**30).astype(np.int64))


class Parent(NamedTuple):
    """The board that is being extended."""

    rows: Any
    #: For each cell: its first column, its size, and the new row's lit bulbs and their trend there.
    starts: Any
    sizes: Any
    lit: Any
    trend: Any
    #: The conditions. Those in the first lanes are tight ones, and are tested first.
    slack: Any
    slopes: Any
    margins: Any
    #: Each row's sum of squared overlaps with the others.
    squares: Any


def parent_space(d: int, n: int) -> Parent:
    conditions = max(_LANES, 1 << d - 1)
    rows, squares = np.zeros((2, MAX_ROWS), np.int64)
    starts, sizes, lit, trend = np.zeros((4, n), np.int64)
    slack, margins = np.zeros((2, conditions), np.int32)
    slopes = np.zeros((n, conditions), np.int32)
    return Parent(rows, starts, sizes, lit, trend, slack, slopes, margins, squares)


@kernel
def _prepare(columns: Any, level: Level, parent: Parent) -> int:
    """Returns the number of cells."""
    rows, starts, sizes, lit, trend, slack, slopes, _, squares = parent
    d, n, cells = level.d, len(columns), 0
    for row in range(d):
        rows[row] = 0
        for column in range(n):
            rows[row] |= np.int64(columns[column] >> row & 1) << column
    for row in range(d):
        squares[row] = -n * n
        for other in range(d):
            squares[row] += overlap(rows[row] ^ rows[other], n) ** 2
    for column in range(n):
        if column == 0 or columns[column] != columns[column - 1]:
            starts[cells], sizes[cells], lit[cells], trend[cells] = column, 0, 0, 1
            cells += 1
        sizes[cells - 1] += 1
    for choice in range(len(slack)):
        switches, left, lane = 2 * choice & (1 << d) - 1, level.limit, choice % _LANES
        for cell in range(cells):
            bulbs = popcount(np.int64(columns[starts[cell]]) ^ switches)
            left -= sizes[cell] * level.centre[bulbs]
            slopes[cell, choice] = level.slope[bulbs]
        slack[choice] = left
        if left < slack[lane]:
            slack[choice], slack[lane] = slack[lane], left
            for cell in range(cells):
                slopes[cell, choice], slopes[cell, lane] = slopes[cell, lane], slopes[cell, choice]
    return cells


@inlined
def _products(parent: Parent, cells: int, at: int) -> Any:
    """slope . a for the conditions from `at` on."""
    products = vec.repeat(np.int32(0), _LANES)
    for cell in range(cells):
        total = vec.repeat(np.int32(parent.sizes[cell] - 2 * parent.lit[cell]), _LANES)
        slopes = vec.load(parent.slopes, cell * len(parent.slack) + at, _LANES)
        products = vec.add(products, vec.multiply(total, slopes))
    return products


@inlined
def _overshoot(products: Any, slack: Any, at: int) -> Any:
    return vec.subtract(vec.convert(vec.absolute(products), np.int32), vec.load(slack, at, _LANES))


@kernel
def _risk(parent: Parent, cells: int, level: Level) -> int:
    """How near the child is to failing; -1 if it does fail."""
    slack, margins, risk = parent.slack, parent.margins, 0
    for at in range(0, len(slack), _LANES):
        overshoot = _overshoot(_products(parent, cells, at), slack, at)
        if vec.largest(overshoot) > 0:
            return -1
        vec.store(margins, at, overshoot)
    for margin in margins:
        steps = -np.int64(margin) << _RISK_STEPS_LOG2 >> level.scale_log2
        risk += level.risks[min(steps, _RISK_ENTRIES - 1)]
    return risk


@inlined
def _overlaps_most(rows: Any, squares: Any, d: int, n: int) -> bool:
    """The cheap half of the test that the new row has the greatest key."""
    own = others = 0
    for row in range(d):
        square = overlap(rows[row] ^ rows[d], n) ** 2
        own, others = own + square, max(others, squares[row] + square)
    return own >= others


@kernel
def _extend(
    columns: Any,
    level: Level,
    parent: Parent,
    work: Workspace,
    orderly: bool,
    most_risk: int,
    children: Any,
    risks: Any,
    count: int,
) -> int:
    """Append a board's children, in normal form. Returns the new count, or -1 if there is no room.

    With `orderly`, the new row must have the greatest key. Every board has such a row, so no class
    is lost as long as every class of parents is extended.
    """
    cells, d, n = _prepare(columns, level, parent), level.d, len(columns)
    rows, starts, sizes, lit, trend, slack, slopes, _, squares = parent
    products, cell = _products(parent, cells, 0), 0
    rows[d] = 0
    # A row and its negative are equivalent, so the last cell stops half-way.
    while cell < cells and 2 * lit[cells - 1] <= sizes[cells - 1]:
        if vec.largest(_overshoot(products, slack, 0)) <= 0 and (
            not orderly or _overlaps_most(rows, squares, d, n)
        ):
            risk = _risk(parent, cells, level)
            if 0 <= risk <= most_risk:
                find_keys(rows, d + 1, n, work)
                greatest = True
                for row in range(d):
                    greatest &= work.keys[row] <= work.keys[d]
                if greatest or not orderly:
                    if count == len(children):
                        return -1
                    normalise(rows, d + 1, work, children[count])
                    risks[count] = risk
                    count += 1
        # The next row of a reflected Gray code, with a digit for each cell.
        cell = 0
        while cell < cells and not 0 <= lit[cell] + trend[cell] <= sizes[cell]:
            trend[cell] = -trend[cell]
            cell += 1
        if cell < cells:
            step = vec.load(slopes, cell * len(slack), _LANES)
            step = vec.add(step, step)
            products = vec.subtract(products, step) if trend[cell] > 0 else vec.add(products, step)
            rows[d] ^= 1 << starts[cell] + min(lit[cell], lit[cell] + trend[cell])
            lit[cell] += trend[cell]
    return count


@kernel
def extend_all(
    boards: Any,
    level: Level,
    parent: Parent,
    work: Workspace,
    orderly: bool,
    most_risk: int,
    children: Any,
    risks: Any,
) -> int:
    """The number of children that were written, or -1 if there is no room for them."""
    count: Any = np.int64(0)  # a literal 0 would have `_extend` compiled twice
    for index in range(len(boards)):
        if count >= 0:
            count = _extend(
                boards[index], level, parent, work, orderly, most_risk, children, risks, count
            )
    return int(count)
