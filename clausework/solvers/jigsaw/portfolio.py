"""`hybrid/portfolio`: the native searches and a SAT solver take turns until one of them is done.

Only a complete search can end it, so it is complete.
"""

from collections.abc import Iterator
from contextlib import suppress

from clausework.errors import Undecided, Unsupported
from clausework.puzzles.jigsaw import Jigsaw
from clausework.solvers.jigsaw.native import counting, streams, uncompiled
from clausework.solvers.jigsaw.native.matching import unmatched
from clausework.solvers.jigsaw.native.methods import Solutions, counted, listed
from clausework.solvers.jigsaw.native.plain import OutOfNodes
from clausework.solvers.jigsaw.native.prospects import Prospects
from clausework.solvers.jigsaw.native.search import (
    BACKTRACKER,
    BATCHED,
    FRONTIER,
    LOCAL_SEARCH,
    MAX_LOCAL_SEARCH_LABELS,
    Searchers,
)
from clausework.solvers.jigsaw.native.stock import Board, Stock
from clausework.solvers.jigsaw.native.streams import Stream, after, endless
from clausework.solvers.known_solvers import solver
from clausework.worker.run import Run

_SESSIONS = "clausework.solvers.engines.pysat_solvers"
NEEDS = (
    _SESSIONS,
    *(BACKTRACKER, BATCHED, FRONTIER, LOCAL_SEARCH, "networkx", "pysat.solvers", "pysat.card"),
    *(f"clausework.encodings.{name}" for name in ("builder", "decoder", "jigsaw.tiles")),
)

_MAX_SAT_CELLS = 400
_SAT_SHARE, _CONFLICTS_PER_TURN = 1 / 8, 2000
#: The work of encoding, by the square of the cells; of a turn, by the variables.
_ENCODING_WORK, _TURN_WORK = 3000, 1500
#: The work that the others get before a search that may well be needless, and before a matching.
_HEAD_START, _MATCHING_WORK, _MATCHING_WORK_PER_CELL = 10_000, 2_000_000, 200
#: Up to this many solutions are listed rather than counted.
_SMALL_LIMIT = 100


def _boards(stock: Stock, run: Run) -> Iterator[Board]:
    is_solvable = False
    for board in _easy_then_hard(stock, run):
        is_solvable = True
        yield board
    if not is_solvable:
        with run.untimed():
            run.explain(unmatched(stock, run) or "an exhaustive search found no placement")


def _easy_then_hard(stock: Stock, run: Run) -> Iterator[Board]:
    with suppress(OutOfNodes):
        yield from uncompiled.boards(stock, run)
        return
    run.learn(way="compiled")
    yield from streams.take_turns(_strategies(stock, run))


def _strategies(stock: Stock, run: Run) -> Iterator[tuple[Stream, float]]:
    """Each with its share of the work. The first in this list begins."""
    prospects, searchers = Prospects(stock), Searchers(run)
    cells, share = prospects.cells, 2 if prospects.has_many_solutions else 1 / 64
    if len(stock.mate) <= MAX_LOCAL_SEARCH_LABELS:
        local = endless(streams.local_rounds(stock, run))
        yield after(0 if prospects.has_many_solutions else _HEAD_START, lambda: local), share
    if prospects.is_repetitive:
        yield after(_HEAD_START, lambda: endless(streams.periodic_rounds(stock, run))), 1 / 2
    yield from prospects.backtracking("planned", searchers.plain, searchers.fastest, run)
    yield after(_MATCHING_WORK + _MATCHING_WORK_PER_CELL * cells, lambda: _matching(stock, run)), 1
    if cells <= _MAX_SAT_CELLS:
        yield after(_ENCODING_WORK * cells**2, lambda: _sat(stock, run)), _SAT_SHARE


def _matching(stock: Stock, run: Run) -> Stream:
    if unmatched(stock, run) is None:
        yield from endless(())


def _sat(stock: Stock, run: Run) -> Stream:
    """Clause learning refutes a flaw that lies far from where the backtrackers begin.

    So it does not follow the declared order, which is theirs.
    """
    sessions = run.load(_SESSIONS)
    encodings = run.load("clausework.encodings.known_encodings").encodings
    encoding = next(known for known in encodings("jigsaw") if known.name == "tiles")
    for module in encoding.modules:
        run.load(module)
    options = {"symmetry_breaking": True}
    with suppress(Unsupported):
        cnf, decoder = encoding.build(stock.puzzle, options, memory_bytes=run.request.memory_bytes)
        session = sessions.BudgetedSession("cadical195", cnf, run)
        while True:
            yield _TURN_WORK * cnf.variable_count
            session.allow(_CONFLICTS_PER_TURN)
            with suppress(sessions.OutOfConflicts):
                if (model := session.solve()) is None:
                    return
                solution = decoder.decode(model)
                yield stock.board(solution)
                for clause in decoder.blocking(solution):
                    session.add(clause)
    yield from endless(())


def count_portfolio(puzzle: Jigsaw, run: Run) -> int | None:
    """None where only a few solutions are wanted, or can be had: those are listed."""
    if (run.request.limit or _SMALL_LIMIT + 1) <= _SMALL_LIMIT:
        return None
    with suppress(Undecided):
        return counted(puzzle, run, lambda stock: _boards_so_far(stock, run))
    return None


@solver(
    "jigsaw",
    "portfolio",
    kind="hybrid",
    count=count_portfolio,
    needs=NEEDS,
    uses=["native/backtrack", "sat/tiles"],
)
def portfolio(puzzle: Jigsaw, run: Run) -> Solutions:
    return listed(puzzle, run, lambda stock: _boards(stock, run))


def _boards_so_far(stock: Stock, run: Run) -> Iterator[int]:
    with suppress(OutOfNodes):
        yield from uncompiled.boards_so_far(stock, run)
        return
    run.learn(way="compiled")
    prospects = Prospects(stock)
    if prospects.favours_memoising(run.request.limit):
        with suppress(Unsupported):
            yield from counting.by_frontier(stock, run)
            return
    if prospects.is_beyond_tree_search:
        raise Undecided("only the other strategies can find a board, or a flaw")
    yield from counting.by_tree_search(stock.anchored(), "planned", Searchers(run).fastest, run)
