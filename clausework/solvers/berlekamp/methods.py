"""The `native/*` methods, what a run knows before its search, and the choice of `auto`."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from clausework.errors import Unsupported
from clausework.puzzles.berlekamp.model import WEIGHTS, Berlekamp, BerlekampSolution
from clausework.solvers.berlekamp import textbook
from clausework.solvers.known_solvers import Aid, solver
from clausework.worker.run import Run

#: Up to here a native method has a board and a bound of its own within milliseconds.
_SMALL_BULBS = 40_000
Bound = Literal["rotations", "suffix-optima", "blocks"]

#: The steps (row sets times columns) that a single question takes in plain Python, which is sooner
#: than NumPy is imported, and with NumPy, which is about as long as the kernels take to load
#: (benchmarks/waiting.py budgets).
_PLAIN_PYTHON_STEPS, _NUMPY_STEPS = 300_000, 2_000_000_000
#: Where the presses are few, NumPy must sort the columns of many row sets. A step then costs this
#: many others (the same benchmark).
_STEPS_PER_SORTED_STEP = 4
#: NumPy adds weights in four bytes or more, and plain bulbs in one.
_STEPS_PER_WEIGHTED_STEP = 4
#: A proof is tried unless its rough estimate is this many times the time limit; without a limit,
#: unless it would take over a day.
_OVERRUN, _PATIENCE_SECONDS, _LEAST_PATIENCE_SECONDS = 10, 24 * 3600.0, 1.0


@lru_cache(maxsize=1)
def baseline(puzzle: Berlekamp) -> tuple[BerlekampSolution, int]:
    """The board as it is (with one row pressed, for an odd k), and the spectral bound."""
    from clausework.solvers.berlekamp.native.bounds import lower_bound

    return puzzle.press([] if puzzle.allows(0) else [0], []), lower_bound(puzzle)


def report_if_large(puzzle: Berlekamp, run: Run) -> None:
    """Off the clock, so that even the shortest time limit leaves a board and a bound."""
    if puzzle.height * puzzle.width > _SMALL_BULBS:
        with run.suspended():
            solution, lower_bound = baseline(puzzle)
            run.best(solution)
            run.learn(lower_bound=lower_bound)


BASELINE = Aid(baseline, needs=("clausework.solvers.berlekamp.native.bounds",))


ARRAYS, ENUMERATION, EXACT, LOCAL_SEARCH, PLANNING, WEIGHTED = (
    f"clausework.solvers.berlekamp.native.{name}"
    for name in ("arrays", "enumeration", "exact", "local_search", "planning", "weighted")
)
_NEEDS = (EXACT, PLANNING, ENUMERATION)


def _prepare(puzzle: Berlekamp, run: Run, search: str | None = None) -> None:
    """Those for weights are compiled only when a board has some."""
    if puzzle.weights is not None and search == "blocks":
        raise Unsupported("bound=blocks cannot handle weights")
    report_if_large(puzzle, run)
    if puzzle.weights is not None:
        run.load(WEIGHTED)


def _solutions(puzzle: Berlekamp, run: Run, name: str) -> Iterator[BerlekampSolution]:
    _prepare(puzzle, run, name)
    search = run.load(PLANNING).loaded_search(name, run)
    yield from run.load(EXACT).Solver(puzzle, run).solutions(search)


def _count(puzzle: Berlekamp, run: Run, name: str) -> int | None:
    _prepare(puzzle, run, name)
    search = run.load(PLANNING).loaded_search(name, run)
    total: int | None = run.load(EXACT).Solver(puzzle, run).count(search)
    return total


def count_by_branching(puzzle: Berlekamp, run: Run, bound: Bound = "rotations") -> int | None:
    return _count(puzzle, run, bound)


@solver("berlekamp", "branch-and-bound", count=count_by_branching, handles=WEIGHTS, needs=_NEEDS)
def list_by_branching(
    puzzle: Berlekamp, run: Run, bound: Bound = "rotations"
) -> Iterator[BerlekampSolution]:
    return _solutions(puzzle, run, bound)


def count_by_enumeration(puzzle: Berlekamp, run: Run) -> int | None:
    return _count(puzzle, run, "enumeration")


@solver(
    "berlekamp",
    "enumerate",
    count=count_by_enumeration,
    handles=WEIGHTS,
    needs=_NEEDS,
    uses=["textbook/row-sets"],
)
def list_by_enumeration(puzzle: Berlekamp, run: Run) -> Iterator[BerlekampSolution]:
    return _solutions(puzzle, run, "enumeration")


def count_with_numpy(puzzle: Berlekamp, run: Run) -> int | None:
    return textbook.count_among(run.load(ARRAYS).best_row_sets, puzzle, run)


@solver(
    "berlekamp",
    "numpy",
    count=count_with_numpy,
    handles=WEIGHTS,
    needs=[ARRAYS],
    uses=["textbook/row-sets"],
)
def list_with_numpy(puzzle: Berlekamp, run: Run) -> Iterator[BerlekampSolution]:
    return textbook.solutions_among(run.load(ARRAYS).best_row_sets, puzzle, run)


@solver("berlekamp", "local-search", tasks=["solve"], handles=WEIGHTS, needs=[LOCAL_SEARCH])
def local_search(puzzle: Berlekamp, run: Run) -> Iterator[BerlekampSolution]:
    _prepare(puzzle, run)
    yield from run.load(LOCAL_SEARCH).solutions(puzzle, run)


def _steps(puzzle: Berlekamp) -> int:
    m, n = sorted(puzzle.shape)
    return n << (m - 1)


def suits_plain_python(puzzle: Berlekamp) -> bool:
    return _steps(puzzle) <= _PLAIN_PYTHON_STEPS


def _suits_numpy(puzzle: Berlekamp) -> bool:
    has_few_presses = puzzle.presses is not None and puzzle.presses < sum(puzzle.shape) // 2
    steps = _steps(puzzle) * (_STEPS_PER_SORTED_STEP if has_few_presses else 1)
    return steps * (1 if puzzle.weights is None else _STEPS_PER_WEIGHTED_STEP) <= _NUMPY_STEPS


def choose(puzzle: Berlekamp, run: Run) -> tuple[str, dict[str, str]]:
    if run.request.mode == "single" and suits_plain_python(puzzle):
        run.learn(way="plain")
        return "textbook/row-sets", {}
    if run.request.mode == "single" and _suits_numpy(puzzle):
        run.learn(way="numpy")
        return "native/numpy", {}
    _prepare(puzzle, run)
    run.learn(way="compiled")
    planning, request = run.load(PLANNING), run.request
    seconds = _OVERRUN * request.timeout if request.timeout else _PATIENCE_SECONDS
    patience = max(seconds, _LEAST_PATIENCE_SECONDS) * request.threads
    all_ties = request.task == "count" or request.limit is None
    plan = planning.plan(planning.Problem.of(puzzle), request.seed, patience, all_ties)
    if plan.seconds > patience:
        return "native/local-search", {}
    if plan.search == "enumeration":
        return "native/enumerate", {}
    return "native/branch-and-bound", {"bound": plan.search}
