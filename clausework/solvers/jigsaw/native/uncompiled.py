"""What is tried before the kernels: plain Python and then, for a single question, NumPy.

Each try raises `OutOfNodes` once its budget is spent.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from clausework.puzzles.jigsaw.pieces import Cell
from clausework.solvers.jigsaw.native.orders import fill_order
from clausework.solvers.jigsaw.native.plain import OutOfNodes, count_fillings, fillings
from clausework.solvers.jigsaw.native.prospects import Prospects
from clausework.solvers.jigsaw.native.search import Fullest
from clausework.solvers.jigsaw.native.steps import board_of, plain_steps
from clausework.solvers.jigsaw.native.stock import Board, Stock
from clausework.worker.run import Run

ARRAYS = "clausework.solvers.jigsaw.native.arrays"

# All from benchmarks/waiting.py budgets.
#: Where the kernels cost no wait, tiny boards get the nodes that it takes to set one up.
_TINY_CELLS, _TINY_NODES = 25, 500
#: The nodes of plain Python: as long as NumPy takes to import, or else the kernels to load.
_NODES_BEFORE_NUMPY, _NODES_BEFORE_KERNELS = 30_000, 150_000
#: The nodes of NumPy, about a second's worth. It is not tried if the estimate is beyond them, or,
#: since a first solution often comes early, this many times beyond them.
_NUMPY_NODES, _FAR_BEYOND = 6_000_000, 20
#: On larger boards, the steps alone take too long to lay out.
_MAX_NUMPY_CELLS, _MAX_PLAIN_CELLS = 100, 1024


def boards(stock: Stock, run: Run) -> Iterator[Board]:
    """Some turn of every board, perhaps twice."""
    with suppress(OutOfNodes):
        stop, fullest = run.nodes + _plain_nodes(stock, run), Fullest(run)
        for case in stock.anchored().cases:
            order = fill_order(case, "lines")
            glimpse = partial(_offer, fullest, case, order)
            for tiles in fillings(case, plain_steps(case, order), run, stop - run.nodes, glimpse):
                yield board_of(order, tiles)
        return
    for order, found in _by_numpy(stock, run):
        yield from (board_of(order, tiles) for tiles in found.tolist())


def _offer(fullest: Fullest, stock: Stock, order: Sequence[Cell], tiles: list[int]) -> None:
    """So that even a short time limit leaves a partial placement. Fixed pieces are always in it."""
    placed = dict(zip(order, tiles, strict=False)) | stock.pins
    fullest.offer(stock, [placed.get(cell, -1) for cell in stock.puzzle.cells])


def boards_so_far(stock: Stock, run: Run) -> Iterator[int]:
    """Lower bounds on the number of boards, of which the last is exact."""
    with suppress(OutOfNodes):
        nodes = _plain_nodes(stock, run)
        if run.request.mode == "single" and Prospects(stock).favours_memoising(run.request.limit):
            nodes = _NODES_BEFORE_KERNELS
        yield count_fillings(stock, plain_steps(stock, fill_order(stock, "lines")), run, nodes)
        return
    anchored, total = stock.anchored(), 0
    for _, found in _by_numpy(stock, run):
        total += len(found)
        yield anchored.all_boards(total)


def _plain_nodes(stock: Stock, run: Run) -> int:
    cells, is_single = len(stock.puzzle.pieces), run.request.mode == "single"
    if cells > (_MAX_PLAIN_CELLS if is_single else _TINY_CELLS):
        raise OutOfNodes
    run.learn(way="plain")
    if not is_single:
        return _TINY_NODES
    return _NODES_BEFORE_NUMPY if cells <= _MAX_NUMPY_CELLS else _NODES_BEFORE_KERNELS


def _by_numpy(stock: Stock, run: Run) -> Iterator[tuple[Any, Any]]:
    """Arrays of filled boards, each with the order of its cells."""
    if run.request.mode != "single" or len(stock.puzzle.pieces) > _MAX_NUMPY_CELLS:
        raise OutOfNodes
    cases, limit = stock.anchored().cases, run.request.limit
    hopeless = _NUMPY_NODES * (1 if limit is None else _FAR_BEYOND)
    if any(Prospects(case).needs_more_nodes(hopeless, limit) for case in cases):
        raise OutOfNodes
    run.learn(way="numpy")
    stop = run.nodes + _NUMPY_NODES
    for case in cases:
        order = fill_order(case, "lines")
        for found in run.load(ARRAYS).fillings(
            case, plain_steps(case, order), run, stop - run.nodes
        ):
            yield order, found
