"""A board as the kernels see it, and what a search over its row sets provides."""

from collections.abc import Callable, Iterable, Iterator, Sequence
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


class Batch(NamedTuple):
    """What a few milliseconds of search found, and how many nodes that took."""

    row_sets: Any
    nodes: int


class Problem:
    def __init__(self, signs: Any, presses: int | None, admissible: Any) -> None:
        self.m, self.n = map(int, signs.shape)
        #: No more switches than this may be on. Their parity is in `admissible`.
        self.budget = self.m + self.n if presses is None else min(presses, self.m + self.n)
        #: Any two excesses differ by a multiple of this.
        self.step = excess_step(signs)
        padded = aligned((self.m, -(-self.n // LANES) * LANES), np.int16)
        padded[:, : self.n] = signs
        self.signs = padded[:, : self.n]
        self.matrix = Matrix(padded, padded.sum(0, np.int16), self.n, np.array(admissible, bool))

    @classmethod
    def of(cls, puzzle: Berlekamp) -> "Problem":
        return cls(signs_of(puzzle), puzzle.presses, Landscape(puzzle).sets_of_size)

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
        return (self.m * self.n - excess) // 2

    def goal(self, excess: int) -> Any:
        """The excess that a row set must reach, by the number of rows that it presses."""
        rows = np.arange(self.m + 1)
        return np.where(np.minimum(rows, rows[::-1]) <= self.budget, excess, UNREACHABLE)

    def sums(self, row_set: Any) -> Any:
        return self.matrix.sums[: self.n] - 2 * self.signs[row_set != 0].sum(0)

    def with_weights(self, row_set: Any) -> RowSet:
        """A row set in the form that `Landscape` completes."""
        return np.flatnonzero(row_set).tolist(), ((self.m - self.sums(row_set)) // 2).tolist()

    def evaluate(self, row_sets: Any) -> Any:
        excesses = np.empty(len(row_sets), np.int64)
        columns.evaluate(self.matrix, row_sets, Scratch.of(self.matrix), excesses)
        return excesses

    def surpluses(self, row_sets: Any) -> Any:
        """For each row set, with its best columns: m times each row's excess, less the whole.

        Ties are always broken in the same way, and a set's complement gets the same answer.
        """
        row_sets = row_sets ^ row_sets[:, :1]
        signs, rows = self.signs.astype(np.float32), 1 - 2 * row_sets.astype(np.float32)
        sums = rows @ signs  # exact: no integer here comes near 2^24
        order = sums.argsort(axis=1, kind="stable")
        costs = np.pad(np.take_along_axis(sums, order, 1).cumsum(1), ((0, 0), (1, 0)))
        sizes = row_sets.sum(1, np.int64)[:, None] + np.arange(self.n + 1)
        pressed = np.where(self.matrix.admissible[sizes], costs, np.inf).argmin(1)
        columns = np.where(order.argsort(axis=1) < pressed[:, None], -1, 1).astype(np.float32)
        shares = (rows * (columns @ signs.T)).astype(np.int64)
        return self.m * shares - shares.sum(1, keepdims=True)

    def count(self, row_sets: Any, excess: int, worth: Iterable[int]) -> int:
        """The ways to complete the row sets to that excess, each worth what its size is."""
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
