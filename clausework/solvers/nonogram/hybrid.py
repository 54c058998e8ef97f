"""`hybrid/order`: native reasoning first, then a SAT solver on the order encoding of what is left.

Deduction, guessing and a short search settle most puzzles before a formula could even be loaded.
After that, the solver and the guesser take turns: the guesser is good at finding solutions, and the
solver at repairing a guess and at showing that there is no further solution.

A single question puts off the kernels. Probing the frontier in plain Python settles most pictures.
Probing every cell is dear there, so the solver goes next, and the rest is probed only to learn the
level of a puzzle with one solution.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any, Literal

from clausework.errors import ClauseworkError, Undecided
from clausework.puzzles.nonogram import Nonogram, NonogramSolution
from clausework.solvers.known_solvers import solver
from clausework.solvers.nonogram.native import deduction
from clausework.solvers.nonogram.native import solver as searching
from clausework.solvers.nonogram.native.board import FRONTIER, Board
from clausework.solvers.nonogram.native.deduction import Deduced
from clausework.solvers.nonogram.native.methods import NEEDS as NATIVE_NEEDS
from clausework.solvers.nonogram.native.methods import count_in_parts
from clausework.solvers.nonogram.native.plain import PlainBoard
from clausework.solvers.nonogram.native.search import OutOfWork
from clausework.solvers.nonogram.native.solver import Guesser
from clausework.worker import messages
from clausework.worker.run import Exhausted, Run

REMAINDER = "clausework.solvers.nonogram.remainder"

# All from benchmarks/waiting.py budgets.
#: Lines of probing before the solver: as long as it takes to build a formula. Where the level is
#: wanted they are not wasted, and there are more of them, up to a limit for the whole board.
_LINES_PER_CELL, _LINES_PER_CELL_FOR_A_LEVEL, _MAX_LINES = 3, 15, 25_000
#: The solver's conflicts, a second or two. Beyond so many open cells each costs more, and
#: there are fewer in proportion.
_CONFLICTS, _CELLS_AT_FULL_SPEED = 25_000, 1250

RACING = "multiprocessing.connection"
NEEDS = (*NATIVE_NEEDS, REMAINDER, RACING, "pysat.solvers")

Engine = Literal["glucose42", "cadical195", "minisat22"]

_GUESSES_BEFORE_SAT = 2
#: In open cells (benchmarks/waiting.py seeds, and benchmarks/nonogram.py unique).
_LARGE_CELLS = 1000


def _limited_remainder(board: Board, run: Run, engine: str, beliefs: bool) -> Any:
    """A `Remainder` that gives up where the kernels are worth their wait."""
    run.learn(way="sat")
    patience = _CONFLICTS * _CELLS_AT_FULL_SPEED // max(board.undecided(), _CELLS_AT_FULL_SPEED)
    return run.load(REMAINDER).Remainder(Guesser(board, run, beliefs), engine, patience)


def _solutions_before_kernels(
    puzzle: Nonogram,
    run: Run,
    engine: str,
    beliefs: bool,
    search: Callable[..., Iterator[NonogramSolution]],
) -> Iterator[NonogramSolution]:
    """Every solution, some perhaps twice. `search(guesser, remainder=None)` is the last resort."""
    found = _deduced_cheaply(puzzle, run)
    if found and not found.sufficed:
        deduction.report(found, run)
        if searching.suits_plain_search(found.board, run):
            found = deduction.probed(found.board, run)
        else:
            remainder = _limited_remainder(found.board, run, engine, beliefs)
            try:
                yield from _with_level(remainder.solutions(), found.board, run)
                return
            except OutOfWork:
                search = partial(search, remainder=remainder)
                found = deduction.probed(deduction.compiled(found.board, run), run)
    yield from searching.after_deduction(found, run, beliefs, search)


def _deduced_cheaply(puzzle: Nonogram, run: Run) -> Deduced | None:
    found = deduction.deduced(puzzle, run, "lines")
    if found is None or found.sufficed:
        return found
    deduction.report(found, run)
    board = found.board
    lines_per_cell = _LINES_PER_CELL if run.request.limit == 1 else _LINES_PER_CELL_FOR_A_LEVEL
    if not board.probe(min(lines_per_cell * board.undecided(), _MAX_LINES), FRONTIER):
        return None
    return Deduced(board, None if board.undecided() else "probing")


def _with_level(
    solutions: Iterator[NonogramSolution], board: Board, run: Run
) -> Iterator[NonogramSolution]:
    """Deduction cannot choose between two solutions. Of one, it may have been capable."""
    count = 0
    for count, solution in enumerate(solutions, 1):
        if count == 2 or run.request.limit == 1:
            run.learn(level="search")
        yield solution
    if count < 2 and run.request.limit != 1 and (found := deduction.probed(board, run)):
        deduction.report(found, run)
        run.learn(level=found.sufficed or "search")


def _search(guesser: Guesser, engine: str, remainder: Any = None) -> Iterator[NonogramSolution]:
    """`remainder` is one that has been at work already."""
    if remainder is not None:
        guesser.found |= remainder.guesser.found
    # A guess is the quickest way to one solution, but a short search often settles uniqueness.
    # On a large board, guesses cost far less than that search, the formula or the solver's turn.
    is_large = guesser.board.undecided() >= _LARGE_CELLS
    guesses_first = 1 if guesser.run.request.limit == 1 or is_large else 0
    for _ in range(guesses_first):
        yield from guesser.attempt()
        if guesser.found:
            yield from guesser.attempt()
    try:
        yield from searching.search_once(
            guesser, searching.LINES_PER_CELL * guesser.board.undecided()
        )
        return
    except OutOfWork:
        for _ in range(_GUESSES_BEFORE_SAT - guesses_first):
            yield from guesser.attempt()
        if is_large:
            yield from guesser.until_agreed()
    if remainder is None:
        remainder = guesser.run.load(REMAINDER).Remainder(guesser, engine)
    else:
        remainder.resume(guesser)
    if guesser.run.request.threads > 1 and guesser.run.request.limit in (1, 2):
        yield from _side_by_side(remainder)
    else:
        yield from remainder.solutions()


def _side_by_side(remainder: Any) -> Iterator[NonogramSolution]:
    """One search as it would run alone, and others that are varied by their seeds."""
    guesser, run = remainder.guesser, remainder.guesser.run
    threads, first_seed = run.request.threads, run.request.seed * run.request.threads
    others = [partial(remainder.varied, first_seed + n) for n in range(1, threads)]
    with closing(race([remainder.solutions, *others], run)) as finds:
        for solution in finds:
            guesser.found[solution] = None
            if len(guesser.found) >= run.request.limit:
                break
            yield solution
        else:
            return
    # The searches have been ended, so that the run's CPU time has theirs.
    yield solution
    yield from remainder.solutions()


def _count(
    puzzle: Nonogram, run: Run, engine: Engine = "glucose42", beliefs: bool = True
) -> int | None:
    def prepare(board: Board) -> tuple[Board | None, int]:
        if isinstance(board, PlainBoard):
            with suppress(OutOfWork):
                return _kept_to_backbone(_limited_remainder(board, run, engine, beliefs))
        guesser = Guesser(deduction.compiled(board, run), run, beliefs)
        return _kept_to_backbone(run.load(REMAINDER).Remainder(guesser, engine))

    return count_in_parts(puzzle, run, prepare)


def _kept_to_backbone(remainder: Any) -> tuple[Board | None, int]:
    """The board with the cells on which all solutions agree, and how many of those were seen."""
    board, backbone = remainder.guesser.board, remainder.backbone()
    consistent = backbone is not None and all(board.assume(*x) for x in backbone.items())
    return board if consistent else None, len(remainder.guesser.found)


@solver(
    "nonogram",
    "order",
    kind="hybrid",
    count=_count,
    handles=["colours"],
    needs=NEEDS,
    uses=["native/dp", "sat/order"],
)
def _solutions(
    puzzle: Nonogram, run: Run, engine: Engine = "glucose42", beliefs: bool = True
) -> Iterator[NonogramSolution]:
    search = partial(_search, engine=engine)
    if deduction.starts_plain(puzzle, run):
        return _solutions_before_kernels(puzzle, run, engine, beliefs, search)
    return searching.solutions(puzzle, run, "probing", beliefs, search)


Racer = Callable[[], Iterable[NonogramSolution]]


def race(racers: Sequence[Racer], run: Run) -> Generator[NonogramSolution, None, None]:
    """What complete searches find, until one of them ends. The counters are the first one's.

    Each has a process, since a SAT solver holds Python's lock.
    """
    wait = run.load(RACING).wait
    import multiprocessing

    context = multiprocessing.get_context("fork")
    processes: dict[Any, Any] = {}
    try:
        for racer in racers:
            inbox, outbox = context.Pipe(duplex=False)
            process = context.Process(target=_race, args=(racer, run, outbox, not processes))
            process.start()
            processes[inbox] = process
            outbox.close()
        running: list[Any] = list(processes)
        while running:
            ready: Any = wait(running)[0]
            try:
                kind, payload = ready.recv()
            except (EOFError, OSError):
                running.remove(ready)
                continue
            if kind == "finished":
                return
            if kind == "failed":
                raise ClauseworkError(f"a search failed: {payload}")
            if kind == "solution":
                yield payload
            else:
                run.stats(**payload)
        raise Undecided("every search died before its end")
    finally:
        for inbox, process in processes.items():
            process.kill()
            process.join()
            inbox.close()


def _race(racer: Racer, run: Run, outbox: Any, reports_counters: bool) -> None:
    def send(kind: str, payload: Any) -> None:
        if kind == messages.STATS and reports_counters:
            outbox.send((kind, payload))

    run.send = send
    try:
        for solution in racer():
            outbox.send(("solution", solution))
        outbox.send(("finished", None))
    except Exhausted:
        pass  # it drops out, and the first one's counters end the run
    except MemoryError:
        pass  # it drops out too, as one that the system kills does
    except Exception as error:
        outbox.send(("failed", f"{type(error).__name__}: {error}"))
