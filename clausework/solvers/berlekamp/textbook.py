"""The switching game in plain Python.

Brute force tries every set of switches that the presses allow: up to 2^(m+n) boards. The search
over row sets tries the switches of the shorter side only, since the best of the others follow.

The board is turned so that its m rows are the shorter side. After the row switches, a column with
w lit bulbs has the *weight* w, and its switch changes the number of lit bulbs by m - 2w. So the
best c columns are the c heaviest. A set of switches and its complement give the same board; hence
one row stays unpressed, and a set stands for both.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, combinations
from math import comb
from typing import NamedTuple

from clausework.puzzles.berlekamp import Berlekamp, BerlekampSolution
from clausework.solvers.known_solvers import solver
from clausework.worker.run import Run

#: The pressed rows, and the weight of each column after them.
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


class Landscape:
    """A puzzle turned so that it has no more rows than columns."""

    def __init__(self, puzzle: Berlekamp) -> None:
        self.puzzle = puzzle
        self.turned = puzzle.height > puzzle.width
        self.m, self.n = sorted(puzzle.shape)
        switches = self.m + self.n
        #: For each size of a set: how many of it and its complement the presses can give.
        self.sets_of_size = [
            puzzle.allows(size) + puzzle.allows(switches - size) for size in range(switches + 1)
        ]

    def worth(self, convention: str | None) -> list[int]:
        """What a set of each size adds to a count."""
        return [sets if convention == "switch-sets" else min(sets, 1) for sets in self.sets_of_size]

    def row_sets(self) -> Iterator[RowSet]:
        """The 2^(m-1) sets that leave the last row alone."""
        board = self.puzzle.board
        columns = board if self.turned else zip(*board, strict=True)
        words = [sum(bulb << row for row, bulb in enumerate(column)) for column in columns]
        for pressed in range(1 << (self.m - 1)):
            rows = [row for row in range(self.m) if pressed >> row & 1]
            yield rows, [(word ^ pressed).bit_count() for word in words]

    def lit_by_columns(self, weights: Sequence[int]) -> list[int]:
        """The fewest lit bulbs with exactly 0, 1, ... n columns pressed."""
        changes = [self.m - 2 * weight for weight in sorted(weights, reverse=True)]
        return list(accumulate(changes, initial=sum(weights)))

    def least_lit(self, row_set: RowSet) -> int | None:
        """None if the presses cannot give these rows."""
        rows, weights = row_set
        choices = zip(self.lit_by_columns(weights), self.sets_of_size[len(rows) :], strict=False)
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
        rows, weights = row_set
        least, heaviest = self.least_lit(row_set), sorted(weights, reverse=True)
        for size, lit in enumerate(self.lit_by_columns(weights)):
            if lit == least and self.sets_of_size[len(rows) + size]:
                cut = heaviest[max(size - 1, 0)]
                sure = [column for column, weight in enumerate(weights) if weight > cut]
                tied = [column for column, weight in enumerate(weights) if weight == cut]
                yield sure, tied, size - len(sure)

    def _press(self, rows: Sequence[int], columns: Sequence[int]) -> BerlekampSolution:
        """The set or its complement: the smaller one that the presses can give."""
        size, allows = len(rows) + len(columns), self.puzzle.allows
        others = self.m + self.n - size
        if not allows(size) or (others < size and allows(others)):
            rows = list(set(range(self.m)).difference(rows))
            columns = list(set(range(self.n)).difference(columns))
        return self.puzzle.press(columns, rows) if self.turned else self.puzzle.press(rows, columns)


def landscape_to_search(puzzle: Berlekamp, run: Run) -> Landscape:
    """Tables must know that the search meets only one of a set and its complement."""
    run.breaks_symmetry()
    return Landscape(puzzle)


def best_row_sets(landscape: Landscape, run: Run) -> list[RowSet]:
    best: list[RowSet] = []
    record = landscape.m * landscape.n + 1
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


def count(puzzle: Berlekamp, run: Run) -> int:
    return count_among(best_row_sets, puzzle, run)


def solutions_among(find: Finder, puzzle: Berlekamp, run: Run) -> Iterator[BerlekampSolution]:
    landscape = landscape_to_search(puzzle, run)
    for row_set in find(landscape, run):
        yield from landscape.completions(row_set)


def count_among(find: Finder, puzzle: Berlekamp, run: Run) -> int:
    landscape = landscape_to_search(puzzle, run)
    worth = landscape.worth(run.request.convention)
    return sum(landscape.count_completions(best, worth) for best in find(landscape, run))


def lit_by_size(puzzle: Berlekamp) -> list[int]:
    """The fewest lit bulbs with exactly 0, 1, ... m + n different switches on."""
    landscape = Landscape(puzzle)
    least = [landscape.m * landscape.n] * (landscape.m + landscape.n + 1)
    for rows, weights in landscape.row_sets():
        sizes = slice(len(rows), len(rows) + landscape.n + 1)
        least[sizes] = map(min, least[sizes], landscape.lit_by_columns(weights))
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


solver("berlekamp", "brute-force", kind="textbook")(brute_force)
solver("berlekamp", "row-sets", kind="textbook", count=count)(solutions)
