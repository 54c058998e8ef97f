"""The orders in which a backtracker can fill the cells, and how large each one's search will be.

If labels were drawn independently, the expected number of ways to fill a set of cells would be a
product: the tiles left for each cell, times the chance that each seam fits. Brendan Owen made such
estimates for Eternity II. They guide choices here, and no answer depends on them.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import exp, lgamma, log
from typing import Literal

from clausework.puzzles.jigsaw import FLAT
from clausework.puzzles.jigsaw.fill_orders import FillOrder, cells_in_order, corners
from clausework.puzzles.jigsaw.pieces import Cell, neighbour
from clausework.solvers.jigsaw.native.stock import Stock

_NEVER = 1e-9

Order = Literal["planned", FillOrder]

#: Larger boards are not estimated: their trees are either tiny or endless.
MAX_ESTIMATED_CELLS = 1024


class Estimate:
    """Figures are natural logarithms. Cells of one *pool* compete for the same pieces."""

    def __init__(self, stock: Stock) -> None:
        self.stock, puzzle = stock, stock.puzzle
        self._is_framed = puzzle.rim == "flat"
        self._pieces, self._classes = Counter[int](), Counter[int]()
        for labels, copies in zip(stock.labels, stock.copies, strict=True):
            pool = labels.count(FLAT) * self._is_framed
            self._pieces[pool] += copies
            self._classes[pool] += copies > 0
        supply = stock.label_supply()
        if self._is_framed:
            del supply[FLAT]
        self._fit = [self._chance_to_fit(supply, setting) for setting in range(4)]
        self._cells: dict[Cell, tuple[int, float, list[tuple[Cell, float]]]] = {}

    def _chance_to_fit(self, supply: Counter[int], setting: int) -> float:
        labels = [label for label in supply if self.stock.setting[label] == setting]
        pairs = sum(supply[label] * supply[self.stock.mate[label]] for label in labels)
        return log(pairs / sum(map(supply.__getitem__, labels)) ** 2) if pairs else 0.0

    def cell(self, cell: Cell) -> tuple[int, float, list[tuple[Cell, float]]]:
        """Its pool (-1 for a pin), its tiles, and its chance to fit each unpinned neighbour."""
        if cell not in self._cells:
            stock, rim = self.stock, self.stock.puzzle.on_rim(*cell)
            seams = [
                (other, self._fit[(2 * rim[side - 1] + rim[side - 3]) * self._is_framed])
                for side in range(4)
                if not rim[side] and stock.pins.keys().isdisjoint((cell, neighbour(cell, side)))
                for other in [neighbour(cell, side)]
            ]
            pool = -1 if cell in stock.pins else sum(rim) * self._is_framed
            self._cells[cell] = pool, log(len(stock.suiting(cell)) or _NEVER), seams
        return self._cells[cell]

    def left(self, pool: int, used: int) -> float:
        """The share of a pool's classes that still have a piece."""
        pieces = self._pieces[pool]
        if used >= pieces:
            return 0.0
        return log(1 - (used / pieces) ** (pieces / self._classes[pool]))

    def levels(self, order: Sequence[Cell]) -> list[float]:
        """The nodes at each depth. The last figure is the number of solutions."""
        used, filled, growth = Counter[int](), set(), []
        for cell in order:
            pool, tiles, seams = self.cell(cell)
            fit = sum(chance for other, chance in seams if other in filled)
            growth.append(tiles + self.left(pool, used[pool]) + fit)
            used[pool] += 1
            filled.add(cell)
        return list(accumulate(growth))

    def nodes(self, order: Sequence[Cell]) -> float:
        """The size of the whole tree."""
        return log_sum(self.levels(order))

    def states(self, order: Sequence[Cell]) -> list[float]:
        """The nodes at each depth once equal states are merged: piece sets times frontiers."""
        used, filled, frontiers, states = Counter[int](), set(), 0.0, []
        for cell, nodes in zip(order, self.levels(order), strict=True):
            pool, _, seams = self.cell(cell)
            frontiers += sum(chance if other in filled else -chance for other, chance in seams)
            used[pool] += 1
            filled.add(cell)
            piece_sets = sum(self._subsets(pool, size) for pool, size in used.items() if pool >= 0)
            states.append(min(nodes, piece_sets + frontiers))
        return states

    def _subsets(self, pool: int, size: int) -> float:
        """The ways to take so many pieces, if the pool's classes were equally large."""
        pieces, classes = self._pieces[pool], max(1, self._classes[pool])
        size = max(0, min(size, pieces - size))
        with_repeats = _binomial(size + classes - 1, size)
        return min(_binomial(pieces, size), with_repeats, (classes - 1) * log(pieces / classes + 1))


def _binomial(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def log_sum(logs: Iterable[float]) -> float:
    logs = list(logs)
    largest = max(logs)
    return largest + log(sum(exp(value - largest) for value in logs))


def fill_order(stock: Stock, name: Order) -> list[Cell]:
    """It starts at a pinned corner, if there is one."""
    if name == "planned":
        return _planned(stock)
    first = next((corner for corner in corners(stock.puzzle) if corner in stock.pins), (0, 0))
    return cells_in_order(stock.puzzle, name, first)


def _planned(stock: Stock) -> list[Cell]:
    """The order with the smallest estimated tree.

    Lines along the short side win inside a flat rim, and growing squares mostly without one.
    """
    lines = fill_order(stock, "lines")
    if len(lines) > MAX_ESTIMATED_CELLS:
        return lines
    others = [fill_order(stock, name) for name in ("rows", "columns", "squares")]
    return min(lines, *others, key=Estimate(stock).nodes)
