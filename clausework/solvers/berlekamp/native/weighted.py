"""The kernels for boards with weights, which a plain board never waits for.

Most are those of plain boards, compiled again for wider integers: the columns are completed in 64
bits, and the tree takes 16, 32 or 64, whichever the weights need. Only the enumeration has a kernel
of its own. The first 6 rows have a table of their 64 sums, a lane each, and the others follow a
Gray code.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from clausework.puzzles.berlekamp import Berlekamp
from clausework.solvers.berlekamp.native import branching, columns
from clausework.solvers.berlekamp.native import vectors as vec
from clausework.solvers.berlekamp.native.columns import LANES, UNREACHABLE, Scratch, sum_columns
from clausework.solvers.berlekamp.native.problem import Problem
from clausework.solvers.kernels import borrowing, popcount, trailing_zeros
from clausework.worker.run import Run, load

_TABLE_ROWS = 6
_SETS = 1 << _TABLE_ROWS


class Table(NamedTuple):
    signs: Any
    #: How many rows it covers.
    rows: int
    #: Their sum, for each column and lane.
    entries: Any


def table_of(problem: Problem) -> Table:
    rows = min(_TABLE_ROWS, problem.m - 1)
    pressed = np.arange(_SETS) >> np.arange(rows)[:, None] & 1
    entries = vec.aligned((problem.n, _SETS), problem.wide.dtype)
    entries[:] = problem.signs[:rows].T @ (1 - 2 * pressed)
    return Table(problem.wide, rows, entries)


@borrowing
def _scan(
    table: Table, step: int, end: int, goal: Any, step_goal: Any, scratch: Any, found: Any
) -> tuple[int, int]:
    """Take Gray steps until `found` is full. Returns the next step and how many were found."""
    signs, entries = table.signs, table.entries
    sums, scores = scratch
    padded = signs.shape[1]
    pressed, count = (step ^ step >> 1) << table.rows, 0
    sum_columns(signs, table.rows, pressed, sums)
    while step < end and count + _SETS <= len(found):
        least = step_goal[popcount(pressed)]
        if least < UNREACHABLE:
            lanes = vec.zeros(sums, _SETS)
            for column in range(len(entries)):
                rest = vec.repeat(sums[np.uint64(column)], _SETS)
                own = vec.load(entries, column * _SETS, _SETS)
                lanes = vec.add(lanes, vec.absolute(vec.add(own, rest)))
            if vec.largest(lanes) >= least:
                vec.store(scores, 0, lanes)
                for lane in range(1 << table.rows):
                    found[count] = pressed | lane
                    count += np.int64(scores[lane]) >= goal[popcount(pressed | lane)]
        step += 1
        row = table.rows + trailing_zeros(step)
        pressed ^= 1 << row
        for at in range(0, padded, LANES):
            line, old = vec.load(signs, row * padded + at, LANES), vec.load(sums, at, LANES)
            line = vec.add(line, line)
            vec.store(
                sums, at, vec.subtract(old, line) if pressed >> row & 1 else vec.add(old, line)
            )
    return step, count


def scanner(table: Table) -> Callable[..., tuple[int, int]]:
    scratch = np.empty_like(table.signs[0]), np.empty(_SETS, f"u{table.signs.itemsize}")
    return lambda step, end, goal, least, found: _scan(
        table, step, end, goal, least, scratch, found
    )


def warm_up() -> None:
    load(branching.__name__)
    row_sets = np.zeros((1, 2), np.uint8)
    for weight in (1 << 20, 1 << 40):
        problem = Problem.of(Berlekamp(weights=[[weight, 1], [1, -1]]))
        goal, scratch = problem.goal(0), Scratch.of(problem.matrix)
        problem.count(row_sets, int(problem.evaluate(row_sets)[0]), [1] * 5)
        columns.raise_records(problem.matrix, row_sets, scratch, np.zeros(5, np.int64))
        next(next(branching.by_rotations(problem, goal, Run())))
        branching.estimated_seconds(problem, 0, 1.0)
        scanner(table_of(problem))(0, 1, goal, goal, np.empty(_SETS, "<i8"))
