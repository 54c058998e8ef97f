"""`native/*` for the jigsaw family."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from clausework.errors import Undecided
from clausework.puzzles.jigsaw import Jigsaw, JigsawSolution
from clausework.puzzles.validation import whole_number
from clausework.solvers.jigsaw.native import counting, streams
from clausework.solvers.jigsaw.native.orders import Order
from clausework.solvers.jigsaw.native.prospects import Prospects
from clausework.solvers.jigsaw.native.search import (
    BACKTRACKER,
    BATCHED,
    FRONTIER,
    LOCAL_SEARCH,
    Fullest,
    Searcher,
    Searchers,
)
from clausework.solvers.jigsaw.native.stock import Board, Stock
from clausework.solvers.known_solvers import solver
from clausework.worker.run import Run

Solutions = Iterator[JigsawSolution]


def listed(
    puzzle: Jigsaw, run: Run, search: Callable[[Stock], Iterable[Board]], anchors: bool = True
) -> Solutions:
    """The solutions that a search finds, unless the puzzle needs none.

    `anchors` tells an experiment's tables whether the search breaks the board's symmetry. A
    method's option `symmetry_breaking` overrules it.
    """
    run.breaks_symmetry(anchors)
    if reason := puzzle.why_unsolvable():
        run.explain(reason)
    elif len(puzzle.fixed) == len(puzzle.pieces):
        yield Stock.of(puzzle).solution([-1] * len(puzzle.pieces))
    else:
        stock = Stock.of(puzzle)
        yield from map(stock.solution, search(stock))


def counted(
    puzzle: Jigsaw, run: Run, boards: Callable[[Stock], Iterable[int]], anchors: bool = True
) -> int:
    """The count from a search's rising numbers of boards, unless the puzzle needs none."""
    run.breaks_symmetry(anchors)
    if puzzle.why_unsolvable():
        return 0
    if len(puzzle.fixed) == len(puzzle.pieces):
        return 1
    stock = Stock.of(puzzle)
    return counting.in_convention(stock, boards(stock), run)


def _one_search(
    puzzle: Jigsaw, run: Run, order: Order, searcher: Searcher, symmetry_breaking: bool = True
) -> Solutions:
    def search(stock: Stock) -> Iterator[Board]:
        cases = stock.anchored(symmetry_breaking).cases
        return streams.solutions_of(streams.exhaustive(cases, order, searcher, run, Fullest(run)))

    return listed(puzzle, run, search)


def count_backtrack(
    puzzle: Jigsaw,
    run: Run,
    order: Order = "planned",
    label_counts: bool = True,
    symmetry_breaking: bool = True,
) -> int:
    def boards(stock: Stock) -> Iterator[int]:
        cases = stock.anchored(symmetry_breaking)
        return counting.by_tree_search(cases, order, Searchers(run, label_counts).plain, run)

    return counted(puzzle, run, boards)


@solver("jigsaw", "backtrack", count=count_backtrack, needs=[BACKTRACKER])
def backtrack(
    puzzle: Jigsaw,
    run: Run,
    order: Order = "planned",
    label_counts: bool = True,
    restarts: bool = True,
    symmetry_breaking: bool = True,
) -> Solutions:
    plain = Searchers(run, label_counts).plain
    if not restarts:
        return _one_search(puzzle, run, order, plain, symmetry_breaking)

    def search(stock: Stock) -> Iterator[Board]:
        turns = Prospects(stock).backtracking(order, plain, plain, run, symmetry_breaking)
        return streams.take_turns(turns)

    return listed(puzzle, run, search)


def count_batched(puzzle: Jigsaw, run: Run) -> int:
    searcher = Searchers(run).batched
    return counted(
        puzzle, run, lambda s: counting.by_tree_search(s.anchored(), "planned", searcher, run)
    )


@solver("jigsaw", "batched", count=count_batched, needs=[BATCHED], uses=["native/backtrack"])
def batched(puzzle: Jigsaw, run: Run) -> Solutions:
    return _one_search(puzzle, run, "planned", Searchers(run).batched)


def count_frontier(puzzle: Jigsaw, run: Run) -> int:
    return counted(puzzle, run, lambda stock: counting.by_frontier(stock, run), anchors=False)


@solver(
    "jigsaw",
    "frontier",
    count=count_frontier,
    needs=[BACKTRACKER, FRONTIER],
    uses=["native/backtrack"],
)
def list_beside_frontier(puzzle: Jigsaw, run: Run) -> Solutions:
    """Merged states cannot be listed, so this is the tree that `native/frontier` compresses."""
    return _one_search(puzzle, run, "lines", Searchers(run).plain)


def _incomplete(rounds: Iterable[streams.Stream], failure: str) -> Iterator[Board]:
    yield from streams.solutions_of(chain.from_iterable(rounds))
    raise Undecided(f"{failure}, which proves nothing")


@solver("jigsaw", "local-search", tasks=["solve"], needs=[LOCAL_SEARCH])
def local_search(puzzle: Jigsaw, run: Run, rounds: int = 120) -> Solutions:
    def search(stock: Stock) -> Iterator[Board]:
        tried = islice(streams.local_rounds(stock, run), whole_number(rounds, "rounds", 1))
        return _incomplete(tried, f"local search gave up after {rounds} rounds")

    return listed(puzzle, run, search, anchors=False)


@solver("jigsaw", "periodic", tasks=["solve"])
def periodic(puzzle: Jigsaw, run: Run, rounds: int = 20) -> Solutions:
    def search(stock: Stock) -> Iterator[Board]:
        tried = islice(streams.periodic_rounds(stock, run), whole_number(rounds, "rounds", 1))
        return _incomplete(tried, "no further periodic board was found")

    return listed(puzzle, run, search, anchors=False)
