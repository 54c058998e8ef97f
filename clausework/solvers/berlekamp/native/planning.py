"""Which complete search suits a board, by estimates of their running times."""

import math
from typing import NamedTuple

from clausework.solvers.berlekamp.native import blocks, branching, enumeration
from clausework.solvers.berlekamp.native.annealing import first_guess
from clausework.solvers.berlekamp.native.exact import optimum
from clausework.solvers.berlekamp.native.problem import Problem, Search
from clausework.worker.run import Run, load

SEARCHES: dict[str, Search] = {
    "enumeration": enumeration.parts,
    "rotations": branching.by_rotations,
    "suffix-optima": branching.by_suffix_optima,
    "blocks": blocks.parts,
}
#: Below this, estimating the alternatives would take longer than the search.
_NEGLIGIBLE_SECONDS = 0.02
_A_YEAR = 3e7


class Plan(NamedTuple):
    seconds: float
    search: str


def loaded_search(name: str, run: Run) -> Search:
    """Most boards take the tree, and need not wait for the enumeration's kernels."""
    if name in ("enumeration", "blocks"):
        run.load(enumeration.__name__)
    return SEARCHES[name]


def plan(problem: Problem, seed: int, patience: float, all_ties: bool = False) -> Plan:
    """The quickest search. No estimate is pursued beyond `patience` seconds.

    Rotations are poor where all row sets are about as good, as on a Hadamard board. A sample of
    their tree shows that, whatever the cause. Such a board can have millions of optimal row sets,
    which only the enumeration finds cheaply.
    """
    best = Plan(enumeration.estimated_seconds(problem), "enumeration")
    if best.seconds < _NEGLIGIBLE_SECONDS / 10:
        return best
    excess = first_guess(problem, seed)[1] + (0 if all_ties else problem.step)
    seconds = branching.estimated_seconds(problem, excess, min(patience, best.seconds))
    best = min(best, Plan(seconds if seconds <= patience else math.inf, "rotations"))
    if best.seconds > 10 * _NEGLIGIBLE_SECONDS and _has_heavy_rows(problem):
        seconds = branching.estimated_suffix_seconds(problem, excess, min(patience, best.seconds))
        best = min(best, Plan(seconds if seconds <= patience else math.inf, "suffix-optima"))
    if best.seconds < _NEGLIGIBLE_SECONDS or all_ties or problem.budget_binds:
        return best
    return min(best, Plan(blocks.estimated_seconds(problem, excess), "blocks"))


def _has_heavy_rows(problem: Problem) -> bool:
    """One of those alone exceeds its portion by so much that the next rows all meet theirs."""
    return bool(problem.portions.max() > 2 * problem.portions.min())


def least_lit(problem: Problem, run: Run, patience: float = _A_YEAR) -> int | None:
    """The optimum by the quickest search; None if that would take more than `patience` seconds."""
    seconds, search = plan(problem, run.request.seed, patience)
    if seconds > patience:
        return None
    return problem.lit(optimum(problem, loaded_search(search, run), run))


def warm_up() -> None:
    load(branching.__name__)
