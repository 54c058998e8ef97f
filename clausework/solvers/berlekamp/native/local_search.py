"""A good board for any size, and how far from optimal it can be at most."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

from clausework.errors import Undecided
from clausework.puzzles.berlekamp import Berlekamp, BerlekampSolution
from clausework.solvers.berlekamp.native.annealing import Annealer, polished
from clausework.solvers.berlekamp.native.exact import Solver
from clausework.solvers.berlekamp.native.problem import Problem
from clausework.solvers.berlekamp.native.threads import merged
from clausework.worker.run import Run, load

_FIRST_SWEEPS = 200
#: For each switch: the sweeps of the slowest anneal, and of a whole run without a time limit.
_MOST_SWEEPS, _UNLIMITED_SWEEPS = 200, 100


def _anneals(problem: Problem, run: Run, seed: int) -> Iterator[tuple[Any, int]]:
    """Ever slower ones. They are counted, so a seed gives the same boards on every machine."""
    annealer, switches = Annealer(problem, seed), problem.m + problem.n
    # With a time limit it goes on, unless the board is so small that nothing can be left to find.
    left = _UNLIMITED_SWEEPS * switches * (1 << problem.m // 4 if run.request.timeout else 1)
    sweeps = _FIRST_SWEEPS
    while left > 0:
        yield polished(problem, annealer.row_set(sweeps))
        left -= sweeps
        sweeps = max(_FIRST_SWEEPS, min(2 * sweeps, _MOST_SWEEPS * switches, left))


def solutions(puzzle: Berlekamp, run: Run) -> Iterator[BerlekampSolution]:
    """Optimal boards if it meets the lower bound. It never knows that it has them all."""
    solver, threads = Solver(puzzle, run), run.request.threads
    seeds = range(run.request.seed * threads + 1, (run.request.seed + 1) * threads + 1)
    with closing(merged((_anneals(solver.problem, run, s) for s in seeds), threads)) as finds:
        while solver.excess < solver.bound and (found := next(finds, None)):
            solver.offer(*found)
    if solver.excess == solver.bound:
        yield from solver.boards(solver.row_set)
        raise Undecided("local search cannot tell whether there are more optimal boards")
    raise Undecided("local search did not meet the bound")


def warm_up() -> None:
    load("clausework.solvers.berlekamp.native.exact")
