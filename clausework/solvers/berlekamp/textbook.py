"""The switching game in plain Python.

Brute force tries every set of switches that the presses allow: up to 2^(m+n) boards. The search
over row sets tries the switches of the shorter side only, since the best of the others follow.

The board is turned so that its m rows are the shorter side, and a bulb counts +1 if it is dark and
-1 if it is lit, times its weight. After the row switches each column has a *sum*, and its switch
changes what is lit by that. So the best c columns are those with the c lowest sums. A set of
switches and its complement give the same board; hence one row stays unpressed, and a set stands for
both.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, combinations
from math import comb
from operator import add
from typing import NamedTuple

from clausework.puzzles.berlekamp.model import WEIGHTS, Berlekamp, BerlekampSolution
from clausework.solvers.known_solvers import solver
from clausework.worker.run import Run

#: The pressed rows, and the sum of each column after them.
RowSet = tuple[Sequence[int], Sequence[int]]


def switch_sets(puzzle: Berlekamp) -> Iterator[tuple[list[int], list[int]]]:
    """The rows and the columns of each set that the presses can give, smallest sets first.

    >>> list(switch_sets(Berlekamp(["10"], presses=1)))
    [([0], []), ([], [0]), ([], [1])]
    """
    m, n = puzzle.shape
    for size in filter(puzzle.allows, range(m + n + 1)):
        for switches in combinations(range(m + n), size):
            yield [s for s in switches if s < m], [s - m for s in switches if s >= m]


def brute_force(puzzle: Berlekamp, run: Run | None = None) -> list[BerlekampSolution]:
    """Every optimal set of switches.

    >>> [(s.lit, s.rows, s.columns) for s in brute_force(Berlekamp(["10", "00"], presses=1))]
    [(1, (0,), ()), (1, (), (0,))]
    """
    run = run or Run()
    best: list[BerlekampSolution] = []
    for rows, columns in switch_sets(puzzle):
        run.node()
        solution = puzzle.press(rows, columns)
        if not best or solution.lit < best[0].lit:
            best = [solution]
            run.best(solution)
        elif solution.lit == best[0].lit:
            best.append(solution)
    return best


def is_turned(puzzle: Berlekamp) -> bool:
    """A square has its more uneven lines for columns, since heavy rows weaken the bounds."""
    if puzzle.weights is None or puzzle.height != puzzle.width:
        return puzzle.height > puzzle.width
    rows, columns = (
        sum(sum(map(abs, line)) ** 2 for line in lines)
        for lines in (puzzle.weights, zip(*puzzle.weights, strict=True))
    )
    return rows > columns


class Landscape:
    """A puzzle turned so that it has no more rows than columns.

    Lines whose weights are all 0 are left out, since each would double the search. Their switches
    only serve to use up presses.
    """

    def __init__(self, puzzle: Berlekamp, keep_empty_lines: bool = False) -> None:
        self.puzzle = self.core = puzzle
        self._rows, self._columns = list(range(puzzle.height)), list(range(puzzle.width))
        if puzzle.weights is not None and not keep_empty_lines:
            weights = puzzle.weights
            self._rows = [r for r in self._rows if any(weights[r])] or [0]
            self._columns = [c for c in self._columns if any(row[c] for row in weights)] or [0]
            kept = [[weights[r][c] for c in self._columns] for r in self._rows]
            self.core = replace(puzzle, board=(), weights=kept)
        self.turned = is_turned(self.core)
        self.m, self.n = sorted(self.core.shape)
        self._empty_lines = empty = sum(puzzle.shape) - self.m - self.n
        ways: list[int] = list(map(puzzle.allows, range(sum(puzzle.shape) + 1)))
        for _ in range(empty):  # each may be pressed or not
            ways = list(map(add, ways, ways[1:]))
        #: For each size of a set: how many that the presses can give are it or its complement,
        #: with any empty lines.
        self.sets_of_size = list(map(add, ways, reversed(ways)))

    @property
    def is_connected(self) -> bool:
        """Whether a set and its complement are the only ones that give their board."""
        return self.core.weights is None or len(self.core.components) == 1

    def worth(self, convention: str | None) -> list[int] | None:
        """What a set of each size adds to a count. None if only listing can tell."""
        if convention == "switch-sets":
            return self.sets_of_size
        return [min(sets, 1) for sets in self.sets_of_size] if self.is_connected else None

    def row_sets(self) -> Iterator[RowSet]:
        """The 2^(m-1) sets that leave the last row alone."""
        if self.core.weights is not None:
            yield from self._weighted_row_sets()
            return
        board, m = self.core.board, self.m
        columns = board if self.turned else zip(*board, strict=True)
        words = [sum(bulb << row for row, bulb in enumerate(column)) for column in columns]
        for pressed in range(1 << (m - 1)):
            rows = [row for row in range(m) if pressed >> row & 1]
            yield rows, [m - 2 * (word ^ pressed).bit_count() for word in words]

    def _weighted_row_sets(self) -> Iterator[RowSet]:
        """In the order of a Gray code, so that each differs from the last in one row."""
        entries = self.core.entries
        lines = list(zip(*entries, strict=True)) if self.turned else list(entries)
        sums, rows = list(map(sum, zip(*lines, strict=True))), set[int]()
        yield [], sums
        for step in range(1, 1 << (self.m - 1)):
            row = (step & -step).bit_length() - 1
            rows ^= {row}
            twice = -2 if row in rows else 2
            sums = [old + twice * weight for old, weight in zip(sums, lines[row], strict=True)]
            yield sorted(rows), sums

    def lit_by_columns(self, sums: Sequence[int]) -> list[int]:
        """The fewest lit bulbs with exactly 0, 1, ... n columns pressed."""
        return list(accumulate(sorted(sums), initial=(self.core.total - sum(sums)) // 2))

    def least_lit(self, row_set: RowSet) -> int | None:
        """None if the presses cannot give these rows."""
        rows, sums = row_set
        choices = zip(self.lit_by_columns(sums), self.sets_of_size[len(rows) :], strict=False)
        return min([lit for lit, sets in choices if sets], default=None)

    def completions(self, row_set: RowSet) -> Iterator[BerlekampSolution]:
        """Each best board that has these rows pressed."""
        for sure, tied, wanted in self._column_choices(row_set):
            for chosen in combinations(tied, wanted):
                yield self._press(row_set[0], [*sure, *chosen])

    def count_completions(self, row_set: RowSet, worth: Sequence[int]) -> int:
        return sum(
            worth[len(row_set[0]) + len(sure) + wanted] * comb(len(tied), wanted)
            for sure, tied, wanted in self._column_choices(row_set)
        )

    def _column_choices(self, row_set: RowSet) -> Iterator[tuple[list[int], list[int], int]]:
        """For each best number of columns: the sure ones, the tied ones, and how many of those."""
        rows, sums = row_set
        least, lowest = self.least_lit(row_set), sorted(sums)
        for size, lit in enumerate(self.lit_by_columns(sums)):
            if lit == least and self.sets_of_size[len(rows) + size]:
                cut = lowest[max(size - 1, 0)]
                sure = [column for column, own in enumerate(sums) if own < cut]
                tied = [column for column, own in enumerate(sums) if own == cut]
                yield sure, tied, size - len(sure)

    def _press(self, rows: Sequence[int], columns: Sequence[int]) -> BerlekampSolution:
        """The set or its complement: the smaller one that the presses can give."""
        puzzle = self.puzzle

        def allows(size: int) -> bool:
            return puzzle.allows(size) or (self._empty_lines > 0 and puzzle.allows(size + 1))

        size = len(rows) + len(columns)
        others = self.m + self.n - size
        if not allows(size) or (others < size and allows(others)):
            rows = list(set(range(self.m)).difference(rows))
            columns = list(set(range(self.n)).difference(columns))
        if self.turned:
            rows, columns = columns, rows
        rows, columns = [self._rows[r] for r in rows], [self._columns[c] for c in columns]
        if not puzzle.allows(len(rows) + len(columns)):  # an empty line takes the odd press
            if len(self._rows) < puzzle.height:
                rows.append(min(set(range(puzzle.height)).difference(self._rows)))
            else:
                columns.append(min(set(range(puzzle.width)).difference(self._columns)))
        return puzzle.press(rows, columns)


def landscape_to_search(puzzle: Berlekamp, run: Run) -> Landscape:
    """Tables must know that the search meets only one of a set and its complement."""
    run.breaks_symmetry()
    return Landscape(puzzle)


def best_row_sets(landscape: Landscape, run: Run) -> list[RowSet]:
    best: list[RowSet] = []
    record = landscape.core.total + 1
    for row_set in landscape.row_sets():
        run.node()
        lit = landscape.least_lit(row_set)
        if lit is not None and lit < record:
            best, record = [], lit
            run.best(next(landscape.completions(row_set)))
        if lit == record:
            best.append(row_set)
    return best


#: Gives every optimal row set, or else its complement.
Finder = Callable[[Landscape, Run], Iterable[RowSet]]


def solutions(puzzle: Berlekamp, run: Run) -> Iterator[BerlekampSolution]:
    """Every optimal board."""
    return solutions_among(best_row_sets, puzzle, run)


def count(puzzle: Berlekamp, run: Run) -> int | None:
    return count_among(best_row_sets, puzzle, run)


def solutions_among(find: Finder, puzzle: Berlekamp, run: Run) -> Iterator[BerlekampSolution]:
    landscape = landscape_to_search(puzzle, run)
    for row_set in find(landscape, run):
        yield from landscape.completions(row_set)


def count_among(find: Finder, puzzle: Berlekamp, run: Run) -> int | None:
    landscape = landscape_to_search(puzzle, run)
    if (worth := landscape.worth(run.request.convention)) is None:
        return None
    return sum(landscape.count_completions(best, worth) for best in find(landscape, run))


def lit_by_size(puzzle: Berlekamp) -> list[int]:
    """The fewest lit bulbs with exactly 0, 1, ... m + n different switches on."""
    landscape = Landscape(puzzle, keep_empty_lines=True)
    least = [puzzle.total] * (landscape.m + landscape.n + 1)
    for rows, sums in landscape.row_sets():
        sizes = slice(len(rows), len(rows) + landscape.n + 1)
        least[sizes] = map(min, least[sizes], landscape.lit_by_columns(sums))
    return list(map(min, least, reversed(least)))


def lit_by_presses(by_size: Sequence[int]) -> list[int]:
    """From the optimum for each size of set, that for k = 0, 1, ... m + n + 1 presses.

    >>> lit_by_presses(lit_by_size(Berlekamp(["11", "00"])))
    [2, 0, 2, 0, 2, 0]
    """
    least = list(by_size[:2])
    for k in range(2, len(by_size) + 1):
        least.append(min([least[k - 2], *by_size[k : k + 1]]))
    return least


class Optima(NamedTuple):
    """By the number of presses: the proven optimum, and the fewest lit bulbs that were found."""

    proven: Sequence[int | None]
    found: Sequence[int | None]


solver("berlekamp", "brute-force", kind="textbook", handles=WEIGHTS)(brute_force)
solver("berlekamp", "row-sets", kind="textbook", count=count, handles=WEIGHTS)(solutions)
