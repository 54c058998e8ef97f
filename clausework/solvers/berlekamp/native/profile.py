"""The optimum for every number of presses."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from clausework.errors import Undecided
from clausework.puzzles.berlekamp import Berlekamp
from clausework.solvers.berlekamp.native import columns, enumeration, planning
from clausework.solvers.berlekamp.native.annealing import Annealer
from clausework.solvers.berlekamp.native.columns import UNREACHABLE, Scratch
from clausework.solvers.berlekamp.native.problem import Batch, Problem
from clausework.solvers.berlekamp.native.threads import merged
from clausework.solvers.berlekamp.textbook import Optima, lit_by_presses
from clausework.worker.run import Run, load

#: With more rows than this, a search for each k is quicker than one pass over all row sets.
MAX_ROWS_IN_ONE_PASS = 26
_ANNEALED_BUDGETS, _SWEEPS = 32, 200


def _records(problem: Problem, row_sets: Any) -> Any:
    """The best excess of these row sets, or of their complements, for each number of switches."""
    by_size = np.full(problem.m + problem.n + 1, -problem.total)
    columns.raise_records(problem.matrix, row_sets, Scratch.of(problem.matrix), by_size)
    return np.maximum(by_size, by_size[::-1])


def _lit(problem: Problem, by_size: Any) -> list[int]:
    return lit_by_presses([problem.lit(excess) for excess in by_size.tolist()])


def _guessed_records(problem: Problem, seed: int) -> Any:
    budgets = np.unique(np.linspace(0, (problem.m + problem.n) // 2, _ANNEALED_BUDGETS, dtype=int))
    guesses = [Annealer(problem.with_presses(k), seed).row_set(_SWEEPS) for k in budgets.tolist()]
    return _records(problem, np.array(guesses))


def _in_one_pass(problem: Problem, by_size: Any, run: Run) -> list[int]:
    """A row set is completed only if, with presses free, it beats the record of a k it fits in."""
    rows, goal = np.arange(problem.m + 1), problem.goal(-UNREACHABLE)

    def raise_goal() -> None:
        excesses = problem.total - 2 * np.array(_lit(problem, by_size))
        goal[:] = np.minimum(excesses[:-1], excesses[1:])[np.minimum(rows, rows[::-1])] + 2

    def records(part: Iterator[Batch]) -> Iterator[Any]:
        return (_records(problem, batch.row_sets) for batch in part)

    raise_goal()
    for found in merged(map(records, enumeration.parts(problem, goal, run)), run.request.threads):
        if (found > by_size).any():
            np.maximum(by_size, found, out=by_size)
            raise_goal()
            _report(run, [], _lit(problem, by_size))
    return _lit(problem, by_size)


def _report(run: Run, proven: list[int], rest: list[int]) -> None:
    run.progress(Optima([*proven, *[None] * len(rest)], proven + rest))


def _optimum(problem: Problem, run: Run) -> int:
    if (lit := planning.least_lit(problem, run)) is None:
        raise Undecided(f"the optimum for {problem.budget} presses is out of reach")
    return lit


def _one_by_one(problem: Problem, found: list[int], run: Run) -> list[int]:
    switches = problem.m + problem.n
    proved: list[int] = []

    @cache
    def with_plenty(parity: int) -> int:
        return _optimum(problem.with_presses(2 * switches + parity), run)

    for k in range(switches + 2):
        # Two more presses never do worse, nor can they beat any number of presses of their parity.
        settled = k > switches // 2 + 1 and proved[k - 2] == with_plenty(k % 2)
        proved.append(proved[k - 2] if settled else _optimum(problem.with_presses(k), run))
        _report(run, proved, found[k + 1 :])
    return proved


def profile(puzzle: Berlekamp, run: Run) -> list[int]:
    """For k = 0, 1, ... m + n + 1; the puzzle's own presses must be free."""
    problem = Problem.of(puzzle, keep_empty_lines=True)
    by_size = _guessed_records(problem, run.request.seed)
    _report(run, [], _lit(problem, by_size))
    if problem.m <= MAX_ROWS_IN_ONE_PASS:
        return _in_one_pass(problem, by_size, run)
    return _one_by_one(problem, _lit(problem, by_size), run)


def warm_up() -> None:
    load(planning.__name__)
    load(enumeration.__name__)
    profile(Berlekamp([[1, 0], [0, 0]]), Run())
