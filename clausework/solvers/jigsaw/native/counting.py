"""Exact counts in the three conventions, from the number of boards.

Labelled solutions are boards times the placements of one. Boards up to rotation follow by
Burnside's lemma: the mean, over the turns of the board, of the boards that the turn leaves alone.
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from math import inf, log

from clausework.puzzles.jigsaw.pieces import Cell
from clausework.puzzles.jigsaw.symmetry import board_turns, placements_per_board
from clausework.solvers.jigsaw.native.orders import MAX_ESTIMATED_CELLS, Estimate, Order, fill_order
from clausework.solvers.jigsaw.native.plain import count_fillings
from clausework.solvers.jigsaw.native.search import FRONTIER, Search, Searcher, Share
from clausework.solvers.jigsaw.native.steps import symmetric_steps
from clausework.solvers.jigsaw.native.stock import Anchored, Stock
from clausework.solvers.jigsaw.native.streams import add_nodes
from clausework.worker.run import Run

_FIRST_SLICE, _LONGEST_SLICE = 20_000, 2_000_000
_SUBTREES_PER_THREAD = 1000


def in_convention(stock: Stock, boards_so_far: Iterable[int], run: Run) -> int:
    """The count that the run asks for, from rising lower bounds on the boards; the last is exact.

    It stops early, with a lower bound, once that reaches the run's limit.
    """
    puzzle, boards, reported = stock.puzzle, 0, 0
    convention = run.request.convention or puzzle.conventions[0]
    turns = len(board_turns(puzzle)) if convention == "up-to-rotation" else 1
    placements = cache(lambda: placements_per_board(puzzle) if convention == "labelled" else 1)
    for boards in boards_so_far:
        if boards > reported:
            reported, at_least = boards, -(-boards // turns) * placements()
            run.counted(at_least)
            if at_least >= (run.request.limit or inf):
                return at_least
    if boards and turns > 1:
        quarter_turned = 2 * _symmetric_boards(stock, 1, run) if turns == 4 else 0
        return (boards + _symmetric_boards(stock, 2, run) + quarter_turned) // turns
    return boards and boards * placements()


def _symmetric_boards(stock: Stock, turns: int, run: Run) -> int:
    """Such a board has its pieces in twos, or in fours, but for one in the centre."""
    if sum(copies % (4 // turns) for copies in stock.copies) > len(stock.puzzle.pieces) % 2:
        return 0
    return count_fillings(
        stock, symmetric_steps(stock, fill_order(stock, "lines"), turns), run, inf
    )


def by_tree_search(anchored: Anchored, order: Order, searcher: Searcher, run: Run) -> Iterator[int]:
    """Lower bounds on the boards, from a search that visits each."""
    found, threads = 0, run.request.threads
    with ThreadPoolExecutor(threads) as pool:
        for case in anchored.cases:
            cells = fill_order(case, order)
            depth = _depth_to_share(case, cells, threads) if threads > 1 else -1
            searches = [searcher(case, cells, Share(i, threads, depth)) for i in range(threads)]
            work = _FIRST_SLICE
            while searches := [search for search in searches if not search.finished]:
                slices = (pool.map if threads > 1 else map)(_advance, searches, [work] * threads)
                nodes, boards = map(sum, zip(*slices, strict=True))
                add_nodes(run, nodes)
                found, work = found + boards, min(_LONGEST_SLICE, 2 * work)
                yield anchored.all_boards(found)


def _advance(search: Search, work: int) -> tuple[int, int]:
    """The nodes and the boards of one more slice."""
    nodes, boards = search.nodes, search.boards
    search.advance(work * search.speed, False)
    return search.nodes - nodes, search.boards - boards


def _depth_to_share(stock: Stock, order: list[Cell], threads: int) -> int:
    """The first depth with enough nodes to even out the threads' work, or else the widest."""
    free = [cell for cell in order[:MAX_ESTIMATED_CELLS] if cell not in stock.pins]
    levels = Estimate(stock).levels(free) or [0.0]
    enough = min(max(levels), log(_SUBTREES_PER_THREAD * threads))
    return next(depth for depth, nodes in enumerate(levels) if nodes >= enough)


def by_frontier(stock: Stock, run: Run) -> Iterator[int]:
    """Lower bounds on the boards, from a search that merges equal states."""
    found = 0
    for boards in run.load(FRONTIER).Frontier(stock, fill_order(stock, "lines")).counts(run):
        found += boards
        yield found
