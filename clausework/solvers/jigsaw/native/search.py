"""What the tree searches have in common, and the partial placement that a stopped one shows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from clausework.errors import CheckFailed, Unsupported
from clausework.puzzles.jigsaw.pieces import Cell, neighbour
from clausework.solvers.jigsaw.native.stock import Board, Stock
from clausework.worker.run import Run

BACKTRACKER, BATCHED, FRONTIER, LOCAL_SEARCH = (
    f"clausework.solvers.jigsaw.native.{module}"
    for module in ("backtracker", "batched", "frontier", "local_search")
)
#: Local search has a table over all four labels of a cell.
MAX_LOCAL_SEARCH_LABELS = 40

_MAX_COMPLETED_CELLS = 1024
# Per cell, the work after which a report costs little in comparison.
_WORK_PER_REPORT = 2000


class Share(NamedTuple):
    """One of several searches that divide the nodes at one depth among them."""

    number: int = 0
    out_of: int = 1
    depth: int = -1


class Search(ABC):
    """A walk through the tree of partial boards, which can be resumed."""

    #: How many of its nodes take as long as one of the plain backtracker's.
    speed = 1
    nodes = 0
    boards = 0
    finished = False

    @abstractmethod
    def advance(self, nodes: int, pause: bool) -> Sequence[Board]:
        """Visit about so many nodes. With `pause`, stop at solutions and return them."""

    @property
    def most_filled(self) -> int:
        """The cells of `fullest_board`; 0 for a search that keeps none."""
        return 0

    def fullest_board(self) -> Board:
        return ()


#: Makes the search of a stock in an order.
Searcher = Callable[[Stock, Sequence[Cell], Share], Search]


@dataclass(frozen=True)
class Searchers:
    """The searchers, each of which loads its kernels when it is first used."""

    run: Run
    label_counts: bool = True

    def plain(self, stock: Stock, order: Sequence[Cell], share: Share) -> Search:
        backtracker: Callable[..., Search] = self.run.load(BACKTRACKER).Backtracker
        return backtracker(stock, order, share, self.label_counts)

    def batched(self, stock: Stock, order: Sequence[Cell], share: Share) -> Search:
        batched: Searcher = self.run.load(BATCHED).Batched
        return batched(stock, order, share)

    def fastest(self, stock: Stock, order: Sequence[Cell], share: Share) -> Search:
        try:
            return self.batched(stock, order, share)
        except Unsupported:
            return self.plain(stock, order, share)


class Fullest:
    """Reports partial placements in which every two neighbours fit, each fuller than the last."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._depth = self._placed = self._next_report = 0

    def wants(self, stock: Stock, filled: int) -> bool:
        """Whether a dead end with so many cells filled is worth offering now."""
        is_due = self._run.nodes >= max(self._next_report, _WORK_PER_REPORT)
        return is_due and self._depth < filled < len(stock.puzzle.pieces)

    def offer(self, stock: Stock, board: Board) -> None:
        self._depth = sum(tile >= 0 for tile in board)
        self._next_report = self._run.nodes + _WORK_PER_REPORT * len(board)
        with self._run.untimed():
            if len(board) <= _MAX_COMPLETED_CELLS:
                board = _filled_greedily(stock, board)
            if (placed := sum(tile >= 0 for tile in board)) > self._placed:
                self._placed, rows = placed, stock.placement(board)
                if fault := stock.puzzle.partial_fault(rows):
                    raise CheckFailed(f"the checker rejected a partial placement: {fault}")
                partial = [[cell and list(cell) for cell in row] for row in rows]
                self._run.learn(partial=partial, decided=placed)


def _filled_greedily(stock: Stock, board: Board) -> Board:
    """Go on past the dead end, and leave empty only the cells that no piece fits."""
    cells, copies = stock.puzzle.cells, list(stock.copies)
    tiles = {cell: tile for cell, tile in zip(cells, board, strict=True) if tile >= 0}
    for cell in tiles.keys() - stock.pins.keys():
        copies[tiles[cell] >> 2] -= 1
    for cell in [cell for cell in cells if cell not in tiles]:
        fitting = [tile for tile in stock.suiting(cell) if copies[tile >> 2]]
        for side in range(4):
            if (other := tiles.get(neighbour(cell, side))) is not None:
                label = stock.mate[stock.shown(other)[side - 2]]
                fitting = [tile for tile in fitting if stock.tiles[tile][side] == label]
        if fitting:
            tiles[cell] = fitting[0]
            copies[fitting[0] >> 2] -= 1
    return [tiles.get(cell, -1) for cell in cells]
