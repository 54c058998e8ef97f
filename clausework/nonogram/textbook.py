"""The textbook algorithms for black-and-white nonograms, in plain Python.

A cell is `WHITE` (0), `BLACK` (1) or `UNDECIDED` (-1). A line is a sequence of cells, and a start
of -1 stands for "nowhere". In order: what clues imply at a glance, trying every grid, where the
blocks of a line can lie, the two rules of deduction, and backtracking for when they stall.

The rules are sound but incomplete: with the clue `[1, 1]` they learn nothing about `??#??`.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, product

from clausework.puzzles.nonogram import UNDECIDED, Nonogram, NonogramSolution
from clausework.puzzles.nonogram.model import Clues, Grid, format_grid
from clausework.solvers.known_solvers import solver
from clausework.worker.run import Run

WHITE, BLACK = 0, 1


def black_cells(clues: Clues) -> int:
    """How many black cells the clues of all rows, or of all columns, imply.

    >>> black_cells([[2], [3, 1], []])
    6
    """
    return sum(sum(clue) for clue in clues)


def compatible(rows: Clues, columns: Clues) -> bool:
    """Whether rows and columns imply equally many black cells."""
    return black_cells(rows) == black_cells(columns)


def minimal_length(clue: Sequence[int]) -> int:
    """The length of the shortest line that holds the clue.

    >>> minimal_length([3, 1]), minimal_length([])
    (5, 0)
    """
    return sum(clue) + max(len(clue) - 1, 0)


def line_matches(line: Sequence[int], clue: Sequence[int]) -> bool:
    """Whether the line is fully decided, and its blocks are exactly those of the clue.

    >>> line_matches([1, 0, 1], [1, 1]), line_matches([1, 0, 0], [1, 1])
    (True, False)
    """
    blocks, length = [], 0
    for cell in (*line, WHITE):
        if cell == BLACK:
            length += 1
        elif cell != WHITE:
            return False
        elif length:
            blocks.append(length)
            length = 0
    return blocks == list(clue)


def grid_matches(grid: Grid, rows: Clues, columns: Clues) -> bool:
    """Whether every row and column of the grid matches its clue."""
    if len(grid) != len(rows) or any(len(row) != len(columns) for row in grid):
        return False
    return all(map(line_matches, grid, rows)) and all(
        map(line_matches, zip(*grid, strict=True), columns)
    )


def brute_force(puzzle: Nonogram, run: Run | None = None) -> Iterator[NonogramSolution]:
    """Every solution, out of all 2^cells grids.

    >>> len(list(brute_force(Nonogram([[1], [1]], [[1], [1]]))))
    2
    """
    puzzle.require_black_and_white()
    run = run or Run()
    for cells in product(*_values_to_try(puzzle)):
        run.node()
        if grid_matches((found := puzzle.solution_of(cells)).grid, puzzle.rows, puzzle.columns):
            yield found


def pruned(puzzle: Nonogram, run: Run | None = None) -> Iterator[NonogramSolution]:
    """The same solutions, leaving a branch once a line has more black cells than its clue."""
    puzzle.require_black_and_white()
    run = run or Run()
    values = _values_to_try(puzzle)
    row_room, column_room = list(map(sum, puzzle.rows)), list(map(sum, puzzle.columns))
    cells: list[int] = []
    # An explicit stack, since a grid may have more cells than Python allows nested calls.
    untried = [iter(values[0])]

    def spend(index: int, blacks: int) -> bool:
        row, column = divmod(index, puzzle.width)
        row_room[row] -= blacks
        column_room[column] -= blacks
        return row_room[row] >= 0 and column_room[column] >= 0

    while untried:
        index = len(untried) - 1
        if len(cells) > index:
            spend(index, -cells.pop())
        if (value := next(untried[-1], None)) is None:
            untried.pop()
            continue
        run.node()
        cells.append(value)
        if not spend(index, value):
            continue
        if len(cells) < len(values):
            untried.append(iter(values[index + 1]))
        elif grid_matches((found := puzzle.solution_of(cells)).grid, puzzle.rows, puzzle.columns):
            yield found


def _values_to_try(puzzle: Nonogram) -> list[tuple[int, ...]]:
    cells = (cell for row in puzzle.starting_grid for cell in row)
    return [(WHITE, BLACK) if cell == UNDECIDED else (cell,) for cell in cells]


def conflict(line: Sequence[int], start: int, length: int) -> int:
    """The first cell that forbids a block there, or the line's length if none does.

    That is a black cell next to the block, or a white one under it.

    >>> line = [-1, -1, 0, -1, 1, -1, -1, -1, -1, -1]
    >>> conflict(line, 5, 3), conflict(line, 1, 3), conflict(line, 3, 3)
    (4, 2, 10)
    """
    end = start + length
    if start < 0 or end > len(line):
        raise ValueError(f"a block of {length} at {start} lies outside a line of {len(line)}")
    if start > 0 and line[start - 1] == BLACK:
        return start - 1
    for cell in range(start, end):
        if line[cell] == WHITE:
            return cell
    return end if end < len(line) and line[end] == BLACK else len(line)


def next_start(line: Sequence[int], start: int, length: int) -> int:
    """The first start from `start` on that has no conflict, found in one pass.

    >>> next_start([-1, -1, 0, -1, 1, -1, -1, -1, -1, -1], 0, 3)
    3
    """
    free = 0  # how many cells up to this one are not white
    for last in range(start, len(line)):
        free = 0 if line[last] == WHITE else free + 1
        if free >= length:
            first = last - length + 1
            black_before = first > 0 and line[first - 1] == BLACK
            black_after = last + 1 < len(line) and line[last + 1] == BLACK
            if not (black_before or black_after):
                return first
    return -1


def start_table(line: Sequence[int], clue: Sequence[int]) -> list[list[int]]:
    """The table M of the dynamic programme.

    `M[c][b]` is how early block b can start if blocks 0..b explain all black cells among 0..c and
    reach no further.

    >>> start_table([-1, -1, -1, 1], [1, 1])
    [[0, -1], [0, -1], [0, 2], [3, 3]]
    """
    table = [[-1] * len(clue) for _ in line]
    first_black = next((c for c, cell in enumerate(line) if cell == BLACK), len(line))

    def entry(c: int, b: int) -> int:
        return table[c][b] if c >= 0 else -1

    for c, cell in enumerate(line):
        for b, length in enumerate(clue):
            start = c - length + 1
            if entry(c - 1, b) >= 0 and cell != BLACK:
                table[c][b] = entry(c - 1, b)
            elif start >= 0 and conflict(line, start, length) > c:
                others_fit = entry(start - 2, b - 1) >= 0 if b > 0 else first_black >= start
                table[c][b] = start if others_fit else -1
    return table


def earliest_starts(line: Sequence[int], clue: Sequence[int]) -> list[int]:
    """Each block's earliest start; an empty list if the blocks cannot be placed.

    >>> earliest_starts([-1, -1, -1, 1], [1, 1])
    [0, 3]
    """
    table, starts, last = start_table(line, clue), [], len(line) - 1
    for b in reversed(range(len(clue))):
        if last < 0 or table[last][b] < 0:
            return []
        starts.append(table[last][b])
        last = starts[-1] - 2
    return starts[::-1]


def latest_starts(line: Sequence[int], clue: Sequence[int]) -> list[int]:
    """Each block's latest start, which is its earliest in the mirror image.

    >>> latest_starts([-1, -1, -1, 1], [1, 1])
    [1, 3]
    """
    mirrored = earliest_starts(line[::-1], clue[::-1])[::-1]
    return [len(line) - start - clue[b] for b, start in enumerate(mirrored)]


def fill_overlaps(
    line: Sequence[int], clue: Sequence[int], earliest: Sequence[int], latest: Sequence[int]
) -> list[int]:
    """The line, black wherever a block lies both at its earliest and at its latest.

    >>> fill_overlaps([-1] * 4, [3], [0], [1])
    [-1, 1, 1, -1]
    """
    filled = list(line)
    for length, first, last in zip(clue, earliest, latest, strict=True):
        for cell in range(last, first + length):
            filled[cell] = BLACK
    return filled


def whiten_unreachable(
    line: Sequence[int], clue: Sequence[int], earliest: Sequence[int], latest: Sequence[int]
) -> list[int]:
    """The line, white wherever no block in range is short enough for the room between whites.

    >>> whiten_unreachable([-1, -1, 0, -1, 0, -1, -1], [2], [0], [5])
    [-1, -1, 0, 0, 0, -1, -1]
    """
    room: list[int] = []
    for is_white, cells in groupby(line, key=lambda cell: cell == WHITE):
        stretch = len(list(cells))
        room += [0 if is_white else stretch] * stretch
    reachable = {
        cell
        for length, first, last in zip(clue, earliest, latest, strict=True)
        for cell in range(first, last + length)
        if length <= room[cell]
    }
    return [value if cell in reachable else WHITE for cell, value in enumerate(line)]


def deduce_line(line: Sequence[int], clue: Sequence[int]) -> list[int] | None:
    """The line once neither rule adds anything; None if it cannot show the clue."""
    if not clue:
        return None if BLACK in line else [WHITE] * len(line)
    line = list(line)
    while earliest := earliest_starts(line, clue):
        latest = latest_starts(line, clue)
        filled = fill_overlaps(line, clue, earliest, latest)
        deduced = whiten_unreachable(filled, clue, earliest, latest)
        if deduced == line:
            return line
        line = deduced
    return None


def apply_rules(puzzle: Nonogram, grid: Grid | None = None) -> list[list[int]] | None:
    """The grid once the rules add nothing to any line; None if a line cannot show its clue.

    >>> apply_rules(Nonogram([[2], [1]], [[2], [1]]))
    [[1, 1], [1, 0]]
    """
    puzzle.require_black_and_white()
    cells = [list(row) for row in grid or puzzle.starting_grid]
    lines = puzzle.lines
    pending = dict.fromkeys(range(len(lines)))
    while pending:
        index = next(iter(pending))
        line = lines[index]
        deduced = deduce_line([cells[r][c] for r, c in line.cells], line.clue)
        if deduced is None:
            return None
        for (r, c), value in zip(line.cells, deduced, strict=True):
            if cells[r][c] != value:
                cells[r][c] = value
                pending |= {r: None, puzzle.height + c: None}
        del pending[index]
    return cells


def backtrack(puzzle: Nonogram, run: Run | None = None) -> Iterator[NonogramSolution]:
    """Every solution: apply the rules, then try both values of the first undecided cell."""
    run = run or Run()
    branches: list[Grid] = [puzzle.starting_grid]
    while branches:
        run.node()
        if (grid := apply_rules(puzzle, branches.pop())) is None:
            continue
        undecided = next(((r, c) for r, c in puzzle.cells if grid[r][c] == UNDECIDED), None)
        if undecided is None:
            yield NonogramSolution(tuple(map(tuple, grid)))
            continue
        row, column = undecided
        for value in (WHITE, BLACK):
            branch = [list(cells) for cells in grid]
            branch[row][column] = value
            branches.append(branch)


def _decided_by_rules(puzzle: Nonogram, run: Run) -> int | None:
    grid = apply_rules(puzzle)
    return None if grid is None else sum(cell != UNDECIDED for row in grid for cell in row)


@solver("nonogram", "dp", kind="textbook", propagate=_decided_by_rules)
def _rules_then_backtracking(puzzle: Nonogram, run: Run) -> Iterator[NonogramSolution]:
    if (grid := apply_rules(puzzle)) is None:
        return
    undecided = sum(row.count(UNDECIDED) for row in grid)
    run.learn(
        decided=puzzle.height * puzzle.width - undecided,
        partial=format_grid(grid),
        level="search" if undecided else "textbook",
    )
    yield from backtrack(puzzle.with_givens(grid), run)


solver("nonogram", "brute-force", kind="textbook")(brute_force)
solver("nonogram", "pruned", kind="textbook")(pruned)
