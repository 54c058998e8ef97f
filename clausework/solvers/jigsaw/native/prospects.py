"""What to expect of a puzzle, and so how to divide the work among the searches."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from math import log

from clausework.solvers.jigsaw.native import streams
from clausework.solvers.jigsaw.native.orders import (
    MAX_ESTIMATED_CELLS,
    Estimate,
    Order,
    fill_order,
    log_sum,
)
from clausework.solvers.jigsaw.native.packing import WORD
from clausework.solvers.jigsaw.native.search import Fullest, Searcher
from clausework.solvers.jigsaw.native.stock import Stock
from clausework.solvers.jigsaw.native.streams import Stream
from clausework.worker.run import Run

_PLENTY_OF_SOLUTIONS = 1e4
_SETUP_WORK, _SETUP_WORK_PER_CELL = 100_000, 50
# What a memoised state costs, in nodes of the plain and of the batched backtracker.
_PLAIN_NODES_PER_STATE, _BATCHED_NODES_PER_STATE = 4, 20
_STATES_OUT_OF_REACH, _NODES_OUT_OF_REACH = 1e10, 1e15
_MAX_MEMOISED_CELLS = 10_000


class Prospects:
    def __init__(self, stock: Stock) -> None:
        self.stock, self.cells = stock, len(stock.puzzle.pieces)

    @property
    def is_repetitive(self) -> bool:
        """Whether the classes have several pieces each."""
        return self.cells >= 2 * len(self.stock.copies)

    @cached_property
    def _estimate(self) -> Estimate:
        return Estimate(self.stock)

    @cached_property
    def _levels(self) -> list[float]:
        return self._estimate.levels(fill_order(self.stock, "lines"))

    @property
    def has_many_solutions(self) -> bool:
        if self.is_repetitive or self.cells > MAX_ESTIMATED_CELLS:
            return self.is_repetitive
        return self._levels[-1] > log(_PLENTY_OF_SOLUTIONS)

    @property
    def is_beyond_tree_search(self) -> bool:
        return self.cells > _MAX_MEMOISED_CELLS or log_sum(self._levels) > log(_NODES_OUT_OF_REACH)

    def _nodes(self, limit: int | None) -> float:
        """The logarithm of the nodes that a tree search takes to find so many solutions."""
        spared = 0.0 if limit is None else max(0.0, self._levels[-1] - log(limit))
        return log_sum(self._levels) - spared

    def needs_more_nodes(self, nodes: int, limit: int | None) -> bool:
        return self._nodes(limit) > log(nodes)

    def favours_memoising(self, limit: int | None) -> bool:
        """Whether merging states counts faster than a tree search, which can stop at the limit."""
        if self.cells > _MAX_MEMOISED_CELLS:
            return False
        puzzle = self.stock.puzzle
        states = self._estimate.states(fill_order(self.stock, "lines"))
        if puzzle.rotate and not puzzle.fixed:
            states = states[: (len(states) + 1) // 2]
        nodes = self._nodes(limit)
        price = _BATCHED_NODES_PER_STATE if self.cells <= WORD else _PLAIN_NODES_PER_STATE
        return max(states) < log(_STATES_OUT_OF_REACH) and log_sum(states) + log(price) < nodes

    def backtracking(
        self,
        order: Order,
        prober: Searcher,
        finisher: Searcher,
        run: Run,
        symmetry_breaking: bool = True,
    ) -> Iterator[tuple[Stream, float]]:
        """Restarts, which pay where solutions abound, beside one search that is never restarted."""
        orders: Sequence[Order] = [order]
        if order == "planned" and self.stock.puzzle.rim != "free" and self.has_many_solutions:
            orders = [order, "frame"]
        cases, fullest = cache(lambda: self.stock.anchored(symmetry_breaking).cases), Fullest(run)

        def probing() -> Stream:
            return streams.probes(cases(), orders, prober, run, fullest)

        def finishing() -> Stream:
            return streams.exhaustive(cases(), order, finisher, run, fullest)

        set_up = _SETUP_WORK + _SETUP_WORK_PER_CELL * self.cells
        if self.has_many_solutions:
            yield streams.after(set_up, probing), 1
            yield streams.after(set_up, finishing), 1 / 4
        else:
            yield streams.after(0, probing), 1 / 16
            yield streams.after(set_up, finishing), 1
