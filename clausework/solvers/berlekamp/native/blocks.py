"""A search for boards whose tree stays wide until its last levels, such as Hadamard boards.

Cut the rows into blocks of at most t. In a board of excess T, some block has no more than its share
of T, so the other rows have at least theirs. For each block in turn, enumerate the other rows, and
complete only the row sets that reach their share. That is about m / (t 2^t) of the enumeration.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from clausework.solvers.berlekamp.native import enumeration
from clausework.solvers.berlekamp.native.problem import Batch, Problem
from clausework.worker.run import Run

_SAMPLE = 4096
#: Rough costs in nanoseconds of completing a row set.
_NS_PER_SURVIVOR, _NS_PER_SURVIVOR_COLUMN = 100, 4


class _Block:
    def __init__(self, problem: Problem, rows: Any) -> None:
        self.problem, self.rows = problem, rows
        self.others = np.setdiff1d(np.arange(problem.m), rows)
        self.rest = problem.part(self.others.tolist())

    def share(self, excess: int) -> int:
        """What the other rows must reach."""
        return int(-(-excess * len(self.others) // self.problem.m))

    def completions(self, row_sets: Any) -> Any:
        """Each row set of the other rows, with each choice of switches for the block."""
        size = len(self.rows)
        whole = np.empty((len(row_sets), 1 << size, self.problem.m), np.uint8)
        whole[:, :, self.others] = row_sets[:, None]
        whole[:, :, self.rows] = np.arange(1 << size)[:, None] >> np.arange(size) & 1
        return whole.reshape(-1, self.problem.m)


def _cut(problem: Problem, size: int) -> list[Any]:
    return np.array_split(np.arange(problem.m), -(-problem.m // size))


def _best_size(problem: Problem, excess: int) -> tuple[float, int]:
    """The estimated seconds with the best size of block, from a sample, and that size."""
    sample = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), (_SAMPLE, problem.m))

    @cache
    def seconds(size: int) -> float:
        block = _Block(problem, np.arange(size))
        norms = np.abs(sample[:, size:] @ block.rest.signs.astype(np.float32)).sum(1)
        survivors = float(np.mean(norms >= block.share(excess))) * 2.0 ** (block.rest.m - 1)
        completing = survivors * (_NS_PER_SURVIVOR + _NS_PER_SURVIVOR_COLUMN * problem.n) * 1e-9
        return enumeration.estimated_seconds(block.rest) + completing

    sizes = range(1, min(enumeration.TABLE_ROWS, problem.m - 1) + 1)[-4:]
    return min((sum(seconds(len(rows)) for rows in _cut(problem, size)), size) for size in sizes)


def estimated_seconds(problem: Problem, excess: int) -> float:
    applies = 1 < problem.m <= enumeration.MAX_ROWS and not problem.is_weighted
    return _best_size(problem, excess)[0] if applies else np.inf


def _parts_without(index: int, cut: list[Any], problem: Problem, goal: Any, run: Run) -> Any:
    block, starts = _Block(problem, cut[index]), [rows[0] for rows in cut]
    completer = enumeration.Completer(problem.part([*block.rows, *block.others]), len(block.rows))
    share = block.rest.goal(block.share(goal[0]))

    def completed(part: Iterator[Batch]) -> Iterator[Batch]:
        for survivors, nodes in part:
            share[:] = block.rest.goal(block.share(goal[0]))
            promising = survivors[completer.best_excesses(survivors) >= goal[0]]
            row_sets = block.completions(promising)
            if len(row_sets):
                row_sets = row_sets[problem.evaluate(row_sets) >= goal[0]]
                # Several blocks may find a row set. It belongs to its weakest one.
                weakest = np.add.reduceat(problem.surpluses(row_sets), starts, axis=1).argmin(1)
                row_sets = row_sets[weakest == index]
            yield Batch(row_sets, nodes + (len(survivors) << len(block.rows)))

    return map(completed, enumeration.parts(block.rest, share, run))


def parts(problem: Problem, goal: Any, run: Run) -> Iterator[Iterator[Batch]]:
    """A `Search`, for plain boards."""
    if not 1 < problem.m <= enumeration.MAX_ROWS:
        yield from enumeration.parts(problem, goal, run)
        return
    cut = _cut(problem, _best_size(problem, goal[0])[1])
    for index in range(len(cut)):
        yield from _parts_without(index, cut, problem, goal, run)
