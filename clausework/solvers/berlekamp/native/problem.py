"""A board as the kernels see it, and what a search over its row sets provides."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from math import comb
from typing import Any, NamedTuple

import numpy as np

from clausework.puzzles.berlekamp import Berlekamp
from clausework.solvers.berlekamp.native import columns
from clausework.solvers.berlekamp.native.bounds import excess_step, signs_of
from clausework.solvers.berlekamp.native.columns import LANES, UNREACHABLE, Matrix, Scratch
from clausework.solvers.berlekamp.native.vectors import aligned
from clausework.solvers.berlekamp.textbook import Landscape, RowSet
from clausework.worker.run import Run

#: Few enough that twice all portions times an excess fit into 64 bits.
_PORTIONS = 2048


class Batch(NamedTuple):
    """What a few milliseconds of search found, and how many nodes that took."""

    row_sets: Any
    nodes: int


class Problem:
    def __init__(self, signs: Any, presses: int | None, admissible: Any) -> None:
        self.m, self.n = map(int, signs.shape)
        self.is_weighted = bool(signs.dtype == np.int64)
        #: No more switches than this may be on. Their parity is in `admissible`.
        self.budget = self.m + self.n if presses is None else min(presses, self.m + self.n)
        #: Any two excesses differ by a multiple of this.
        self.step = excess_step(signs)
        kind = np.int64 if self.is_weighted else np.int16
        padded = aligned((self.m, -(-self.n // LANES) * LANES), kind)
        padded[:, : self.n] = signs
        self.signs = padded[:, : self.n]
        self.matrix = Matrix(padded, padded.sum(0, kind), self.n, np.array(admissible, bool))
        self.total = int(np.abs(signs).sum())

    @staticmethod
    @lru_cache(maxsize=1)  # what `auto` has worked out for its choice then serves the search
    def of(puzzle: Berlekamp, keep_empty_lines: bool = False) -> "Problem":
        landscape = Landscape(puzzle, keep_empty_lines)
        return Problem(signs_of(landscape.core), puzzle.presses, landscape.sets_of_size)

    @cached_property
    def wide(self) -> Any:
        """The padded weights, in a type that holds any excess."""
        return self.matrix.signs.astype(np.int32 if self.total < 1 << 31 else np.int64)

    @cached_property
    def narrow(self) -> Any:
        """The padded rows for the tree, which adds up every 16th column's magnitude in one lane.

        That is at most 63 000 on a plain board. A budget has it sort the sums, and in 16 bits it
        can sort only those of signs.
        """
        if not self.is_weighted:
            return self.matrix.signs
        sizes = np.abs(self.matrix.signs).sum(0)
        fits = sizes.max() < 1 << 15 and sizes.reshape(-1, LANES).sum(0).max() < 1 << 16
        return self.wide if self.budget_binds or not fits else self.matrix.signs.astype(np.int16)

    @cached_property
    def portions(self) -> Any:
        """How an excess is shared out among the rows. Any positive numbers would be right."""
        if not self.is_weighted:
            return np.ones(self.m, np.int64)
        sizes = np.abs(self.signs).sum(1)
        return np.maximum(1, sizes * _PORTIONS // max(1, self.total))

    def with_presses(self, presses: int) -> "Problem":
        sizes = np.arange(self.m + self.n + 1)
        allowed = (sizes <= presses) & (sizes % 2 == presses % 2)
        return Problem(self.signs, presses, allowed | allowed[::-1])

    def part(self, rows: Sequence[int]) -> "Problem":
        """Those rows, within the same budget but of any parity."""
        sizes = np.arange(len(rows) + self.n + 1)
        admissible = np.minimum(sizes, sizes[::-1]) <= self.budget
        return Problem(self.signs[list(rows)], self.budget, admissible)

    @property
    def budget_binds(self) -> bool:
        """Whether some board needs more switches than the budget, by either of its two sets."""
        return self.budget < (self.m + self.n) // 2

    def lit(self, excess: int) -> int:
        return (self.total - excess) // 2

    def goal(self, excess: int) -> Any:
        """The excess that a row set must reach, by the number of rows that it presses."""
        rows = np.arange(self.m + 1)
        return np.where(np.minimum(rows, rows[::-1]) <= self.budget, excess, UNREACHABLE)

    def sums(self, row_set: Any) -> Any:
        return self.matrix.sums[: self.n] - 2 * self.signs[row_set != 0].sum(0)

    def with_sums(self, row_set: Any) -> RowSet:
        """A row set in the form that `Landscape` completes."""
        return np.flatnonzero(row_set).tolist(), self.sums(row_set).tolist()

    def evaluate(self, row_sets: Any) -> Any:
        excesses = np.empty(len(row_sets), np.int64)
        columns.evaluate(self.matrix, row_sets, Scratch.of(self.matrix), excesses)
        return excesses

    def surpluses(self, row_sets: Any) -> Any:
        """For each row set, with its best columns: each row's excess beyond its portion, scaled.

        Ties are always broken in the same way, and a set's complement gets the same answer.
        """
        row_sets = row_sets ^ row_sets[:, :1]
        exact = np.float64 if self.is_weighted else np.float32  # no sum reaches 2^53, or 2^24
        signs, rows = self.signs.astype(exact), 1 - 2 * row_sets.astype(exact)
        sums = rows @ signs
        order = sums.argsort(axis=1, kind="stable")
        costs = np.pad(np.take_along_axis(sums, order, 1).cumsum(1), ((0, 0), (1, 0)))
        sizes = row_sets.sum(1, np.int64)[:, None] + np.arange(self.n + 1)
        pressed = np.where(self.matrix.admissible[sizes], costs, np.inf).argmin(1)
        columns = np.where(order.argsort(axis=1) < pressed[:, None], -1, 1).astype(exact)
        shares = (rows * (columns @ signs.T)).astype(np.int64)
        return self.portions.sum() * shares - self.portions * shares.sum(1, keepdims=True)

    def count(self, row_sets: Any, excess: int, worth: Sequence[int]) -> int:
        """The ways to complete the row sets to that excess, each worth what its size is."""
        if max(worth) > 2:  # with empty lines, it may be too great for a kernel
            return sum(
                each * self.count(row_sets, excess, [int(own == each) for own in worth])
                for each in set(worth)
            )
        choices = np.zeros((self.n + 1, self.n + 1), np.int64)
        scratch = Scratch.of(self.matrix)
        columns.tally(self.matrix, row_sets, scratch, excess, np.array(worth, np.int64), choices)
        return sum(int(choices[t, c]) * comb(t, c) for t, c in np.argwhere(choices).tolist())


#: `search(problem, goal, run)` gives parts that can run side by side. They yield, just once, each
#: row set (or else its complement) that reaches the goal, and perhaps others. The caller may raise
#: the goal in place meanwhile.
Search = Callable[[Problem, Any, Run], Iterable[Iterator[Batch]]]


def warm_up() -> None:
    problem, row_sets = Problem.of(Berlekamp([[1, 0], [0, 0]])), np.zeros((1, 2), np.uint8)
    problem.count(row_sets, int(problem.evaluate(row_sets)[0]), [1] * 5)
