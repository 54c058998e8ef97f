"""Try every row set with NumPy alone, for boards too small to wait for numba.

The first rows have a table of their sums, for each column and each choice of their switches. Each
choice for the other rows adds its own sums to the whole table. With free presses, the excess is
the total of the magnitudes; otherwise that is a bound, and the sets that reach it are looked at.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from clausework.errors import Unsupported
from clausework.solvers.berlekamp.native.bounds import lower_bound, signs_of
from clausework.solvers.berlekamp.textbook import Landscape, RowSet
from clausework.worker.run import Run

#: Without weights a sum is then an int8, and a total of up to 1000 of them a uint16.
MAX_ROWS = 62
#: The table stays in the CPU's cache (benchmarks/waiting.py budgets).
_TABLE_BYTES = 1 << 18
_ROW_SETS_PER_REPORT = 1 << 22


def best_row_sets(landscape: Landscape, run: Run) -> Iterator[RowSet]:
    """The optimal ones among those that leave the last row alone."""
    m, n, puzzle = landscape.m, landscape.n, landscape.puzzle
    if m > MAX_ROWS:
        raise Unsupported(f"enumeration takes a shorter side of at most {MAX_ROWS}, not {m}")
    signs = signs_of(landscape.core)
    # The types of a sum, of a total of magnitudes, and of an excess.
    wide = np.int32 if puzzle.total < 1 << 29 else np.int64
    narrow, unsigned = (np.int8, np.uint16) if puzzle.weights is None else (wide, wide)
    signs = signs.astype(narrow)
    run.learn(lower_bound=lower_bound(puzzle))

    def with_sums(word: int) -> RowSet:
        rows = [row for row in range(m) if word >> row & 1]
        return rows, (signs.sum(0) - 2 * signs[rows].sum(0)).tolist()

    table_rows = min(m - 1, (_TABLE_BYTES // (n * signs.itemsize)).bit_length() - 1)
    table, table_sizes = _table_of(signs[:table_rows])
    admissible, magnitudes = np.array(landscape.sets_of_size, bool), np.empty_like(table)
    summands = magnitudes.view(np.uint8) if puzzle.weights is None else magnitudes
    is_possible = np.array([admissible[size : size + n + 1].any() for size in range(m)])
    record, best = -puzzle.total - 1, list[int]()
    for word, sums in _gray_code(signs, table_rows):
        run.nodes += len(table_sizes)
        if run.nodes % _ROW_SETS_PER_REPORT == 0:
            run.stats(nodes=run.nodes)
        np.abs(np.add(table, sums[:, None], out=magnitudes), out=magnitudes)
        lanes = np.flatnonzero(summands.sum(0, unsigned) >= max(record, 0))
        if not len(lanes := lanes[is_possible[table_sizes[lanes] + word.bit_count()]]):
            continue
        sizes = table_sizes[lanes] + word.bit_count()
        excesses = _excesses((table.T[lanes] + sums).astype(wide), sizes, admissible)
        if (excess := int(excesses.max())) > record:
            record, best = excess, []
            run.best(next(landscape.completions(with_sums(word | int(lanes[excesses.argmax()])))))
        best += (word | lanes[excesses == record]).tolist()
    return map(with_sums, best)


def _table_of(signs: Any) -> tuple[Any, Any]:
    """For each choice of switches for these rows: its sums, by column, and its size."""
    table, sizes = np.zeros((signs.shape[1], 1), signs.dtype), np.zeros(1, np.intp)
    for row in signs[:, :, None]:
        table, sizes = np.hstack([table + row, table - row]), np.append(sizes, sizes + 1)
    return table, sizes


def _gray_code(signs: Any, first_row: int) -> Iterator[tuple[int, Any]]:
    """Each choice for the rows from `first_row` on, but the last: as bits, and those rows' sums."""
    word, sums = 0, signs[first_row:].sum(0, signs.dtype)
    yield word, sums
    for step in range(1, 1 << len(signs) - 1 - first_row):
        row = first_row + (step & -step).bit_length() - 1
        word ^= 1 << row
        sums = sums + (-2 if word >> row & 1 else 2) * signs[row]
        yield word, sums


def _excesses(sums: Any, sizes: Any, admissible: Any) -> Any:
    """The best that the presses allow each row set. The best c columns have the lowest sums."""
    pressed = np.zeros((len(sums), sums.shape[1] + 1), sums.dtype)
    np.sort(sums).cumsum(1, out=pressed[:, 1:])
    allowed = np.lib.stride_tricks.sliding_window_view(admissible, pressed.shape[1])[sizes]
    return np.where(allowed, pressed[:, -1:] - 2 * pressed, np.iinfo(sums.dtype).min).max(1)
