"""Optimising, listing and counting with any complete search over row sets."""

from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any

import numpy as np

from clausework.puzzles.berlekamp import Berlekamp, BerlekampSolution
from clausework.solvers.berlekamp.native.annealing import first_guess
from clausework.solvers.berlekamp.native.bounds import excess_bound
from clausework.solvers.berlekamp.native.problem import Batch, Problem, Search
from clausework.solvers.berlekamp.native.threads import merged
from clausework.solvers.berlekamp.textbook import landscape_to_search
from clausework.worker.run import Run, load

_SECONDS_PER_REPORT = 0.05
#: For a limit up to this, the optimal row sets are kept as they are found.
_MOST_KEPT = 10_000


def reaching(
    problem: Problem, search: Search, goal: Any, run: Run
) -> Generator[tuple[Any, int], None, None]:
    """The best row sets of each batch and their excess, whenever that reaches the goal."""

    def evaluated(part: Iterator[Batch]) -> Iterator[tuple[Batch, Any]]:
        for batch in part:
            yield batch, problem.evaluate(batch.row_sets) if len(batch.row_sets) else None

    next_report = 0.0
    with closing(
        merged(map(evaluated, search(problem, goal, run)), run.request.threads)
    ) as batches:
        for batch, excesses in batches:
            run.nodes += batch.nodes
            if run.seconds >= next_report:
                run.stats(nodes=run.nodes)
                next_report = run.seconds + _SECONDS_PER_REPORT
            if excesses is not None and (excess := int(excesses.max())) >= goal[0]:
                yield batch.row_sets[excesses == excess], excess


def optimum(problem: Problem, search: Search, run: Run) -> int:
    """The best excess alone."""
    _, best = first_guess(problem, run.request.seed)
    goal = problem.goal(best + problem.step)
    for _, best in reaching(problem, search, goal, run):
        goal[:] = problem.goal(best + problem.step)
    return best


class Solver:
    """One puzzle, with the best board so far and a proven bound, both of which it reports."""

    def __init__(self, puzzle: Berlekamp, run: Run) -> None:
        self.landscape = landscape_to_search(puzzle, run)
        self.problem, self.run = Problem.of(puzzle), run
        self.row_set, self.excess = first_guess(self.problem, run.request.seed)
        run.best(next(self.boards(self.row_set)))
        self.bound = excess_bound(self.problem.signs, self.problem.budget)
        run.learn(lower_bound=self.problem.lit(self.bound))

    def boards(self, row_set: Any) -> Iterator[BerlekampSolution]:
        return self.landscape.completions(self.problem.with_sums(row_set))

    def offer(self, row_set: Any, excess: int) -> bool:
        """Whether the row set is better than the best one, which it then becomes."""
        if better := excess > self.excess:
            self.row_set, self.excess = row_set, excess
            self.run.best(next(self.boards(row_set)))
        return better

    def solutions(self, search: Search) -> Iterator[BerlekampSolution]:
        """Every optimal board. Without a limit, a second pass lists those after the first."""
        limit = self.run.request.limit
        # Where the board has components, different row sets may give the same one.
        few = limit is not None and limit <= (_MOST_KEPT if self.landscape.is_connected else 1)
        for row_set in self._optimal_row_sets(search, limit if limit and few else 1):
            yield from self.boards(row_set)
        if not few:
            goal = self.problem.goal(self.excess)
            for row_sets, _ in reaching(self.problem, search, goal, self.run):
                for row_set in row_sets:
                    if np.ptp(row_set ^ self.row_set):
                        yield from self.boards(row_set)

    def _optimal_row_sets(self, search: Search, wanted: int) -> list[Any]:
        """That many, or all if there are fewer. Ties are sought only while some are missing."""
        kept = [self.row_set] if wanted == 1 else []
        goal = self.problem.goal(self.excess + self.problem.step * len(kept))
        if goal[0] <= self.bound:
            with closing(reaching(self.problem, search, goal, self.run)) as finds:
                for row_sets, excess in finds:
                    if self.offer(row_sets[0], excess):
                        kept = []
                    kept += list(row_sets[: wanted - len(kept)])
                    goal[:] = self.problem.goal(excess + self.problem.step * (len(kept) == wanted))
                    if goal[0] > self.bound:
                        break
        self.run.learn(lower_bound=self.problem.lit(self.excess))
        return kept

    def count(self, search: Search) -> int | None:
        """The optimal boards or switch sets, in one pass and without listing them."""
        request, total = self.run.request, 0
        worth, goal = self.landscape.worth(request.convention), self.problem.goal(self.excess)
        if worth is None:
            return None
        with closing(reaching(self.problem, search, goal, self.run)) as finds:
            for row_sets, excess in finds:
                if self.offer(row_sets[0], excess):
                    total = 0
                total += self.problem.count(row_sets, excess, worth)
                enough = request.limit is not None and total >= request.limit
                goal[:] = self.problem.goal(excess + self.problem.step * enough)
                if excess == self.bound:  # only then are those counted so far known to be optimal
                    self.run.counted(total)
                if goal[0] > self.bound:
                    break
        return total


def warm_up() -> None:
    load("clausework.solvers.berlekamp.native.annealing")
    Solver(Berlekamp([[1, 0], [0, 0]]), Run())
