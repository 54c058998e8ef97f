"""Try every row set, 128 at a time.

The first 7 rows have a table of their 128 sums w, a lane each. The other rows follow a Gray code
and have the sums v. As |v + w| = 2 max(w, -v) + v - w, and v and w add up separately, a column
costs one maximum and one addition, on bytes. Weights need the wider kernel in `weighted`.
"""

from collections.abc import Callable, Iterator
from itertools import combinations, islice
from math import comb
from typing import Any, NamedTuple

import numpy as np

from clausework.errors import Unsupported
from clausework.puzzles.berlekamp import Berlekamp
from clausework.solvers.berlekamp.native import vectors as vec
from clausework.solvers.berlekamp.native import weighted
from clausework.solvers.berlekamp.native.columns import LANES, UNREACHABLE, sum_columns
from clausework.solvers.berlekamp.native.problem import Batch, Problem
from clausework.solvers.kernels import borrowing, inlined, popcount, trailing_zeros
from clausework.worker.run import Run, load

#: A row set is one machine word.
MAX_ROWS = 62
TABLE_ROWS = 7
_SETS = 1 << TABLE_ROWS
#: A table entry is at most 14, so a byte can add up this many.
_COLUMNS_PER_BYTE = 16
_COLUMN_STEPS_PER_PART = 1 << 23
_ROUND, _BATCH = 32, 1 << 15
#: Rough costs in nanoseconds, for choosing a method.
_NS_PER_SET_AND_COLUMN, _NS_PER_LISTED_SET, _NS_PER_LISTED_COLUMN = 0.012, 300, 4
_COST_OF_WEIGHTS = 5


class _Table(NamedTuple):
    signs: Any
    #: How many rows it covers: 7, or fewer on a board that has no more than that.
    rows: int
    #: w + 7 for each column and lane.
    entries: Any
    #: For each lane, the sum of 7 - w over the columns.
    offsets: Any


class _Scratch(NamedTuple):
    sums: Any
    #: For each step of a round: its clamped sums, what they leave out, and its pressed rows.
    floors: Any
    rests: Any
    words: Any
    scores: Any


def _table_of(problem: Problem, rows: int) -> _Table:
    pressed = np.arange(_SETS) >> np.arange(rows)[:, None] & 1
    sums = problem.matrix.signs[:rows].T @ (1 - 2 * pressed)
    entries, offsets = vec.aligned(sums.shape, np.uint8), vec.aligned((_SETS,), np.uint16)
    entries[:], offsets[:] = sums + TABLE_ROWS, (TABLE_ROWS - sums).sum(0)
    return _Table(problem.matrix.signs, rows, entries, offsets)


@inlined
def _split(sums: Any, floors: Any, start: int) -> int:
    """Clamp 7 - v into a byte for each column. Returns what the lanes' scores then leave out."""
    seven, zero = vec.repeat(np.int16(TABLE_ROWS), LANES), vec.repeat(np.int16(0), LANES)
    rest = zero
    for at in range(0, len(sums), LANES):
        v = vec.load(sums, at, LANES)
        beyond = vec.maximum(vec.subtract(vec.subtract(zero, v), seven), zero)
        floor = vec.maximum(vec.subtract(vec.subtract(seven, v), beyond), zero)
        vec.store(floors, start + at, vec.convert(floor, np.uint8))
        rest = vec.add(rest, vec.add(v, vec.add(beyond, beyond)))
    return int(vec.total(vec.convert(rest, np.int32))) - 3 * TABLE_ROWS * len(sums)


@inlined
def _scores(entries: Any, offsets: Any, floors: Any, start: int, padded: int) -> Any:
    """Each lane's excess, but for a constant. At most 3 * 14 * 1008, so it fits 16 bits."""
    maxima = vec.repeat(np.uint16(0), _SETS)
    for first in range(0, padded, _COLUMNS_PER_BYTE):
        group = vec.repeat(np.uint8(0), _SETS)
        for column in range(first, first + _COLUMNS_PER_BYTE):
            floor = vec.repeat(floors[np.uint64(start + column)], _SETS)
            entry = vec.load(entries, column * _SETS, _SETS)
            group = vec.add(group, vec.maximum(entry, floor))
        maxima = vec.add(maxima, vec.convert(group, np.uint16))
    return vec.add(vec.add(maxima, maxima), vec.load(offsets, 0, _SETS))


@borrowing
def _scan(
    table: _Table, step: int, end: int, goal: Any, step_goal: Any, scratch: _Scratch, found: Any
) -> tuple[int, int]:
    """Take Gray steps until `found` is full. Returns the next step and how many were found.

    Steps are prepared in rounds and then scored, so that scoring never waits for a fresh store.
    """
    signs, entries, offsets = table.signs, table.entries, table.offsets
    sums, floors, rests, words, scores = scratch
    padded = signs.shape[1]
    pressed, count = (step ^ step >> 1) << table.rows, 0
    sum_columns(signs, table.rows, pressed, sums)
    while step < end and count + _ROUND * _SETS <= len(found):
        steps = min(_ROUND, end - step)
        for index in range(steps):
            words[index], rests[index] = pressed, _split(sums, floors, index * padded)
            step += 1
            row = table.rows + trailing_zeros(step)
            pressed ^= 1 << row
            twice = vec.repeat(np.int16(2 - 4 * (pressed >> row & 1)), LANES)
            for at in range(0, padded, LANES):
                change = vec.multiply(twice, vec.load(signs, row * padded + at, LANES))
                vec.store(sums, at, vec.add(vec.load(sums, at, LANES), change))
        for index in range(steps):
            word, rest = words[index], rests[index]
            least = step_goal[popcount(word)]
            if least < UNREACHABLE:
                lanes = _scores(entries, offsets, floors, index * padded, padded)
                if vec.largest(lanes) + rest >= least:
                    vec.store(scores, 0, lanes)
                    enough = vec.repeat(np.uint16(max(0, least - rest)), 64)
                    for half in range(0, _SETS, 64):
                        hits = vec.at_least(vec.load(scores, half, 64), enough)
                        while hits:
                            lane, hits = half + trailing_zeros(hits), hits & hits - 1
                            found[count] = word | lane
                            reaches = scores[lane] + rest >= goal[popcount(word | lane)]
                            count += reaches and lane >> table.rows == 0
    return step, count


@borrowing
def _complete(table: _Table, row_sets: Any, scratch: _Scratch, best: Any) -> None:
    signs, sums, floors = table.signs, scratch.sums, scratch.floors
    m, padded = signs.shape
    for index in range(len(row_sets)):
        for at in range(0, padded, LANES):
            v = vec.repeat(np.int16(0), LANES)
            for row in range(table.rows, m):
                sign = vec.repeat(np.int16(1 - 2 * row_sets[index, row - table.rows]), LANES)
                v = vec.add(v, vec.multiply(sign, vec.load(signs, row * padded + at, LANES)))
            vec.store(sums, at, v)
        rest = _split(sums, floors, 0)
        best[index] = rest + vec.largest(_scores(table.entries, table.offsets, floors, 0, padded))


class Completer:
    """Adds the first few rows of a board, up to 7, to row sets of the others."""

    def __init__(self, problem: Problem, rows: int) -> None:
        self._table = _table_of(problem, rows)

    def best_excesses(self, row_sets: Any) -> Any:
        """What the best of its completions reaches with presses free, for each row set."""
        best = np.empty(len(row_sets), np.int64)
        _complete(self._table, row_sets, _scratch_for(self._table), best)
        return best


def _scratch_for(table: _Table) -> _Scratch:
    padded = table.signs.shape[1]
    sums, floors = vec.aligned((padded,), np.int16), vec.aligned((_ROUND * padded,), np.uint8)
    rests, words = np.empty((2, _ROUND), np.int64)
    return _Scratch(sums, floors, rests, words, np.empty(_SETS, np.uint16))


def _scanner(table: _Table) -> Callable[..., tuple[int, int]]:
    scratch = _scratch_for(table)
    return lambda step, end, goal, least, found: _scan(
        table, step, end, goal, least, scratch, found
    )


def _gray_part(table: _Table | weighted.Table, step: int, end: int, goal: Any) -> Iterator[Batch]:
    m, found = len(table.signs), np.empty(_BATCH, "<i8")
    scan = _scanner(table) if isinstance(table, _Table) else weighted.scanner(table)
    # The lanes of a step press up to `table.rows` more rows than the step itself.
    reach = np.arange(m - table.rows + 1) + np.arange(table.rows + 1)[:, None]
    while (start := step) < end:
        now = goal.copy()
        step, count = scan(step, end, now, now[reach].min(0), found)
        flags = np.unpackbits(found[:count].view(np.uint8).reshape(-1, 8), 1, m, "little")
        yield Batch(flags, (step - start) << table.rows)


def _listed_part(m: int, chosen: list[tuple[int, ...]]) -> Iterator[Batch]:
    row_sets = np.zeros((len(chosen), m), np.uint8)
    np.put_along_axis(row_sets, np.array(chosen, np.intp), 1, axis=1)
    yield Batch(row_sets, len(chosen))


def _seconds_listing(m: int, n: int, budget: int) -> float:
    """With few presses it is quicker to list the small row sets. None is another's complement."""
    if 2 * budget >= m:
        return np.inf
    sets = min(sum(comb(m, size) for size in range(budget + 1)), 2**100)
    return sets * (_NS_PER_LISTED_SET + _NS_PER_LISTED_COLUMN * n) * 1e-9


def _seconds_scanning(problem: Problem) -> float:
    if problem.m > MAX_ROWS:
        return np.inf
    seconds = 2.0 ** (problem.m - 1) * max(problem.n, LANES) * _NS_PER_SET_AND_COLUMN * 1e-9
    return seconds * (_COST_OF_WEIGHTS if problem.is_weighted else 1)


def estimated_seconds(problem: Problem) -> float:
    m, n = problem.m, problem.n
    return min(_seconds_listing(m, n, problem.budget), _seconds_scanning(problem))


def parts(problem: Problem, goal: Any, run: Run) -> Iterator[Iterator[Batch]]:
    """The enumeration, as a `Search`."""
    m, n = problem.m, problem.n
    if _seconds_listing(m, n, problem.budget) < 10 * _seconds_scanning(problem):
        for size in range(problem.budget + 1):
            subsets = combinations(range(m), size)
            while chosen := list(islice(subsets, _BATCH)):
                yield _listed_part(m, chosen)
        return
    if m > MAX_ROWS:
        raise Unsupported(f"enumeration takes a shorter side of at most {MAX_ROWS}, not {m}")
    table = (
        weighted.table_of(problem)
        if problem.is_weighted
        else _table_of(problem, min(TABLE_ROWS, m - 1))
    )
    steps, length = 1 << (m - 1 - table.rows), _COLUMN_STEPS_PER_PART // max(n, LANES)
    for start in range(0, steps, length):
        yield _gray_part(table, start, min(steps, start + length), goal)


def warm_up() -> None:
    load("clausework.solvers.berlekamp.native.problem")
    problem = Problem.of(Berlekamp([[1, 0], [0, 0]]))
    next(next(parts(problem, problem.goal(0), Run())))
    Completer(problem, 1).best_excesses(np.zeros((1, 1), np.uint8))
