"""Branch and bound over the rows, with two bounds. T is the excess that is sought.

*Suffix optima* (Diviánszky, Bene and Vértesi): the first d rows must reach T minus the optimum of
the others. Those optima come from the same search, shortest suffix first. Heavy rows are
decided first.

*Rotations*: the rows' shares of an excess of T or more, put on a circle, have a start from which
the first d add up to d T / m or more, for every d (the cycle lemma). So m searches, one from each
row, may each demand that much. It is a far higher demand at the depths where the tree is widest.
With weights, a heavier row has a greater portion of T than T / m. Any order of the rows is right,
but few prefixes meet their demand if their rows are nearly orthogonal.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np

from clausework.puzzles.berlekamp import Berlekamp
from clausework.solvers.berlekamp.native import tree as trees
from clausework.solvers.berlekamp.native.annealing import first_guess
from clausework.solvers.berlekamp.native.columns import UNREACHABLE
from clausework.solvers.berlekamp.native.exact import optimum
from clausework.solvers.berlekamp.native.problem import Batch, Problem
from clausework.worker.run import Run, load

_SAMPLE = trees.MAX_BATCH
_MOST_SUMS = 1 << 22
_COLUMN_STEPS_PER_CALL = 1 << 27
_PARTS_PER_THREAD = 16
#: Rough costs in nanoseconds, for choosing a method.
_NS_PER_NODE, _NS_PER_COLUMN, _COST_OF_A_BUDGET = 4.0, 0.07, 15
#: With fewer rows, ordering them takes longer than it saves. With more, no tree ends.
_ORDERED_ROWS, _ORDERED_WEIGHTED_ROWS = range(40, 129), range(28, 129)


@lru_cache(maxsize=1)  # for the estimate, and then for the search
def _circle(problem: Problem) -> Any:
    """The rows in an order that keeps correlated ones apart: greedily, and then by swaps."""
    m = problem.m
    if m not in (_ORDERED_WEIGHTED_ROWS if problem.is_weighted else _ORDERED_ROWS):
        return np.arange(m)
    gram = problem.signs.astype(float) @ problem.signs.T
    squares = np.maximum(1, gram.diagonal())
    # Whole numbers, so that no rounding decides between two swaps.
    alike = np.rint(gram**2 / np.outer(squares, squares) * 2**16) * (1 - np.eye(m))
    gaps = np.abs(np.arange(m)[:, None] - np.arange(m))
    nearness = (m - 2 * np.minimum(gaps, m - gaps)) ** 2 * (1 - np.eye(m))
    order, unusual = np.zeros(m, np.intp), (m - 1) * alike - alike.sum(1, keepdims=True)
    for place in range(1, m):
        crowding = unusual[:, order[:place]] @ nearness[place, :place]
        crowding[order[:place]] = np.inf
        order[place] = crowding.argmin()
    for _ in range(2 * m):
        placed = alike[order][:, order]
        moved = placed @ nearness  # what each row would cost in each place
        moved -= moved.diagonal().copy()[:, None]
        changes = moved + moved.T + 2 * placed * nearness
        a, b = divmod(int(changes.argmin()), m)
        if changes[a, b] >= 0:
            break
        order[[a, b]] = order[[b, a]]
    return order


def _plant(problem: Problem, order: Any, batch: int, levels: int) -> trees.Tree:
    budget = problem.budget if problem.budget_binds else -1
    return trees.plant(problem.narrow[order], problem.n, budget, batch, levels)


def _needs(demands: Any, prefix: tuple[int, ...]) -> Any:
    """The demand on 1..m rows, for each switch of the last. The first switches are the prefix."""
    need = np.column_stack([demands, demands])
    for depth, switch in enumerate(prefix):
        need[depth, 1 - switch] = UNREACHABLE
    return need


def _prefixes(m: int, parts: int) -> list[tuple[int, ...]]:
    """At least that many parts, if there are rows enough. The first row is never pressed."""
    length = min(m - 1, (parts - 1).bit_length())
    return [(0, *(part >> bit & 1 for bit in range(length))) for part in range(1 << length)]


def _part(
    problem: Problem, order: Any, prefix: tuple[int, ...], demands: Callable[[], Any]
) -> Iterator[Batch]:
    m, padded = problem.matrix.signs.shape
    batch = max(1, min(trees.MAX_BATCH, _MOST_SUMS // (2 * m * padded)))
    tree, depth = _plant(problem, order, batch, m + 1), 0
    while depth >= 0:
        found, need = np.empty((32 * batch, m), np.uint8), _needs(demands(), prefix)
        depth, leaves, nodes = trees.grow(
            tree, depth, need, _COLUMN_STEPS_PER_CALL // padded, found
        )
        yield Batch(found[:leaves].take(order.argsort(), axis=1) if leaves else found[:0], nodes)


def _shares(problem: Problem, order: Any, excess: int) -> Any:
    portions = problem.portions[order].cumsum()
    return -(-portions * excess // portions[-1])


def by_rotations(problem: Problem, goal: Any, run: Run) -> Iterator[Iterator[Batch]]:
    """A `Search`."""

    def part(start: int, prefix: tuple[int, ...]) -> Iterator[Batch]:
        order = np.concatenate([circle[start:], circle[:start]])
        for found, nodes in _part(problem, order, prefix, lambda: _shares(problem, order, goal[0])):
            own = found[_starts(problem, circle, found) == start] if len(found) else found
            yield Batch(own, nodes)

    circle, threads = _circle(problem), run.request.threads
    prefixes = _prefixes(
        problem.m, 1 if threads == 1 else 1 + _PARTS_PER_THREAD * threads // problem.m
    )
    return (part(start, prefix) for start in range(problem.m) for prefix in prefixes)


def _starts(problem: Problem, circle: Any, row_sets: Any) -> Any:
    """One start for each row set from which it is sure to be found, since several may find it."""
    return (problem.surpluses(row_sets)[:, circle].cumsum(1).argmin(1) + 1) % problem.m


def _heavy_first(problem: Problem) -> Any:
    return np.argsort(-np.abs(problem.signs).sum(1), kind="stable")


def _suffixes(problem: Problem) -> list[Problem]:
    """Shortest first. The longest cost more than they prune, and are left out."""
    order = _heavy_first(problem).tolist()
    return [problem.part(order[first:]) for first in range(problem.m - 1, problem.m // 4, -1)]


def _rests(problem: Problem, optima: list[int]) -> Any:
    """The most that the rows after the first 1..m can add. `optima` are those of 0, 1, ... rows."""
    return np.array([UNREACHABLE] * (problem.m - len(optima)) + optima[::-1])


def by_suffix_optima(problem: Problem, goal: Any, run: Run) -> Iterator[Iterator[Batch]]:
    """A `Search`."""
    optima = [0]
    for suffix in _suffixes(problem):
        optima.append(optimum(suffix, partial(_given_optima, optima), run))
    return _given_optima(optima, problem, goal, run)


def _given_optima(
    optima: list[int], problem: Problem, goal: Any, run: Run
) -> Iterator[Iterator[Batch]]:
    rest, order, threads = _rests(problem, optima), _heavy_first(problem), run.request.threads
    for prefix in _prefixes(problem.m, 1 if threads == 1 else _PARTS_PER_THREAD * threads):
        yield _part(problem, order, prefix, lambda: goal[0] - rest)


def estimated_seconds(problem: Problem, excess: int, enough: float) -> float:
    """For `by_rotations`, from the tree of the heaviest row. It stops beyond `enough`."""
    circle, m = _circle(problem), problem.m
    circle = np.roll(circle, -problem.portions[circle].argmax())
    return m * _sampled_seconds(problem, circle, _shares(problem, circle, excess), enough / m)


def estimated_suffix_seconds(problem: Problem, excess: int, enough: float) -> float:
    """The same for `by_suffix_optima`, with guesses for the optima."""
    optima, seconds = [0], 0.0
    for part in [*_suffixes(problem), problem]:
        best = excess if part is problem else first_guess(part, 0)[1]
        demands = best - _rests(part, optima)
        seconds += _sampled_seconds(part, _heavy_first(part), demands, enough)
        if seconds > enough:
            break
        optima.append(best)
    return seconds


def _sampled_seconds(problem: Problem, order: Any, demands: Any, enough: float) -> float:
    """For one tree, from a sample of each level."""
    columns = problem.n * problem.narrow.itemsize // 2
    seconds_per_node = (_NS_PER_NODE + _NS_PER_COLUMN * columns) * 1e-9
    seconds_per_node *= _COST_OF_A_BUDGET if problem.budget_binds else 1
    tree, rng = _plant(problem, order, _SAMPLE, 2), np.random.default_rng(0)
    need = _needs(demands, (0,))
    seconds, width, sampled = 0.0, 1.0, 1
    for depth in range(problem.m):
        seconds += 2 * width * seconds_per_node
        children = trees.expand(tree, depth, 0, sampled, 2 * _SAMPLE, need)
        if children == 0 or seconds > enough:
            break
        width *= children / sampled
        chosen = 2 * _SAMPLE + rng.permutation(children)[:_SAMPLE]
        sampled = len(chosen)
        tree.sums[:sampled], tree.pressed[:sampled] = tree.sums[chosen], tree.pressed[chosen]
    return seconds


def warm_up() -> None:
    load("clausework.solvers.berlekamp.native.exact")
    problem = Problem.of(Berlekamp([[1, 0], [0, 0]]))
    next(next(by_rotations(problem, problem.goal(0), Run())))
    estimated_seconds(problem, 0, 1.0)
