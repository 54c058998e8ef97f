"""The nonogram and its solution.

A cell is 0 (the background), a colour from 1, or `UNDECIDED`. A clue lists the lengths of a line's
blocks. Neighbouring blocks need a gap only when they have the same colour.
"""

from __future__ import annotations

import string
import sys
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby, pairwise
from typing import Any, NamedTuple, Self

from clausework.errors import InputError, Unsupported
from clausework.puzzles.base import Puzzle
from clausework.puzzles.nonogram import checker
from clausework.puzzles.solutions import Solution
from clausework.puzzles.validation import (
    cell_grid,
    items,
    keyword_arguments,
    side,
    sized,
    whole_number,
)

UNDECIDED = -1
#: A cell's character, by its value. `UNDECIDED` indexes the last.
SYMBOLS = string.digits + string.ascii_lowercase + "?"
MAX_COLOURS = len(SYMBOLS) - 2

Cell = tuple[int, int]
Clues = Sequence[Sequence[int]]
Grid = Sequence[Sequence[int]]


def format_grid(grid: Grid) -> list[str]:
    """A character a cell: the form that grids have in JSON."""
    return ["".join([SYMBOLS[cell] for cell in row]) for row in grid]


def parse_grid(rows: Any, name: str) -> tuple[tuple[int, ...], ...]:
    """A grid, undecided cells allowed, from strings or lists of cells."""
    symbols = {"?": UNDECIDED} | {symbol: cell for cell, symbol in enumerate(SYMBOLS[:-1])}
    return cell_grid(rows, name, symbols)


@dataclass(frozen=True)
class NonogramSolution(Solution):
    grid: tuple[tuple[int, ...], ...]

    def to_json(self) -> dict[str, Any]:
        return {"grid": format_grid(self.grid)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(parse_grid(keyword_arguments(cls, data, "nonogram solution")["grid"], "grid"))


class Line(NamedTuple):
    """A row or a column: its blocks' lengths and colours, and its cells as (row, column)."""

    name: str
    clue: Sequence[int]
    colours: Sequence[int]
    cells: Sequence[tuple[int, int]]


@dataclass(frozen=True)
class Nonogram(Puzzle):
    """A clue for each row and column. An empty clue is `[]` or `[0]`.

    `row_colours` and `column_colours` give each block's colour, in the shape of the clues; they are
    None for black and white. `givens` is a grid of known cells, with `?` or -1 for the others.
    `palette` names the colours from 1, for pictures.

    >>> Nonogram(rows=[[2], [1]], columns=[[2], [1]]).check(NonogramSolution(((1, 1), (1, 0))))
    True
    """

    rows: Clues
    columns: Clues
    row_colours: Clues | None = None
    column_colours: Clues | None = None
    givens: Grid | None = None
    palette: Sequence[str] | None = None

    def __post_init__(self) -> None:
        self._normalise(rows=_clues(self.rows, "row"), columns=_clues(self.columns, "column"))
        if self.row_colours is not None or self.column_colours is not None:
            self._normalise(
                row_colours=_colours(self.row_colours, self.rows, "row"),
                column_colours=_colours(self.column_colours, self.columns, "column"),
            )
            if self.colours == 1:
                self._normalise(row_colours=None, column_colours=None)
        if self.givens is not None:
            self._normalise(givens=self._checked_givens())
        if self.palette is not None:
            self._normalise(palette=tuple(map(str, items(self.palette, "palette", ("palette",)))))

    def _checked_givens(self) -> Grid | None:
        givens = parse_grid(self.givens, "givens")
        if (len(givens), len(givens[0])) != self.shape:
            sizes = f"{len(givens)}x{len(givens[0])}, but the clues make {self.height}x{self.width}"
            raise InputError(f"givens are {sizes}", field=("givens",))
        highest = max(map(max, givens))
        if highest > self.colours:
            raise InputError(f"givens use colour {highest}, which no clue has", field=("givens",))
        return None if highest == UNDECIDED else givens

    @classmethod
    def from_picture(cls, picture: Iterable[Any]) -> Self:
        """The puzzle whose clues describe a grid of cells.

        >>> Nonogram.from_picture(["101", "011"]).rows
        ((1, 1), (2,))
        """
        grid = parse_grid(picture, "picture")
        blocks = [
            [[(c, len(list(run))) for c, run in groupby(line) if c] for line in lines]
            for lines in (grid, zip(*grid, strict=True))
        ]
        lengths = [[[length for _, length in line] for line in lines] for lines in blocks]
        colours = [[[colour for colour, _ in line] for line in lines] for lines in blocks]
        return cls(lengths[0], lengths[1], colours[0], colours[1])

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @cached_property
    def colours(self) -> int:
        """The highest colour: 1 for black and white."""
        clues = (*(self.row_colours or ()), *(self.column_colours or ()))
        return max((colour for clue in clues for colour in clue), default=1)

    def special_features(self) -> list[str]:
        return ["colours"] if self.colours > 1 else []

    @property
    def cells(self) -> list[tuple[int, int]]:
        """Every (row, column), in reading order."""
        return [(row, column) for row in range(self.height) for column in range(self.width)]

    @property
    def starting_grid(self) -> Grid:
        """The given cells, with `UNDECIDED` for the others."""
        return self.givens or ((UNDECIDED,) * self.width,) * self.height

    def with_givens(self, givens: Grid) -> Self:
        """The same clues, with these cells known."""
        puzzle = copy(self)
        puzzle._normalise(givens=givens)
        puzzle._normalise(givens=puzzle._checked_givens())
        return puzzle

    def solution_of(self, cells: Sequence[int]) -> NonogramSolution:
        """The candidate that has these cells, in reading order."""
        starts = range(0, len(cells), self.width)
        return NonogramSolution(tuple(tuple(cells[s : s + self.width]) for s in starts))

    def require_black_and_white(self) -> None:
        if self.colours > 1:
            raise Unsupported("the textbook algorithms cannot handle colours")

    @property
    def block_colours(self) -> tuple[Clues, Clues]:
        """The colours of the rows' and of the columns' blocks, for black and white too."""
        return (
            self.row_colours or [(1,) * len(clue) for clue in self.rows],
            self.column_colours or [(1,) * len(clue) for clue in self.columns],
        )

    @property
    def lines(self) -> list[Line]:
        """The rows, then the columns."""
        row_colours, column_colours = self.block_colours
        return [
            Line(f"row {r + 1}", clue, row_colours[r], [(r, c) for c in range(self.width)])
            for r, clue in enumerate(self.rows)
        ] + [
            Line(f"column {c + 1}", clue, column_colours[c], [(r, c) for r in range(self.height)])
            for c, clue in enumerate(self.columns)
        ]

    def fault(self, solution: NonogramSolution) -> str | None:
        return checker.fault(self, solution.grid)

    def domains(self) -> dict[Cell, range]:
        return dict.fromkeys(self.cells, range(self.colours + 1))

    def key_name(self, cell: Cell) -> str:
        return f"row {cell[0] + 1}, column {cell[1] + 1}"

    def solution_from(self, values: Mapping[Cell, int]) -> NonogramSolution:
        return self.solution_of([values[cell] for cell in self.cells])

    def values_of(self, solution: NonogramSolution) -> dict[Cell, int]:
        return dict(zip(self.cells, chain.from_iterable(solution.grid), strict=True))

    def as_solution(self, grid: Any) -> NonogramSolution:
        """A solver yields the grid, as rows of numbers or as strings."""
        rows = grid.tolist() if hasattr(grid, "tolist") else grid
        return NonogramSolution.from_json({"grid": rows})

    def variables_from(self, returned: Any) -> Mapping[Cell, Any]:
        """An encoding returns the grid of cell variables, as rows or by (row, column).

        With several colours, a cell has a list of variables, one for each colour from 1.
        """
        expected = f"the {self.height}x{self.width} grid of cell variables"
        if isinstance(returned, dict | Mapping) and (0, 0) in returned:
            if returned.keys() != set(self.cells):
                raise InputError(f"it must return {expected}")
            cells = [returned[cell] for cell in self.cells]
        else:
            rows = sized(returned, self.height, expected)
            cells = [cell for row in rows for cell in sized(row, self.width, expected)]
        if self.colours > 1 or (type(cells[0]) is not int and isinstance(cells[0], Sequence)):
            expected = f"{self.colours} variables for each cell, one a colour"
            lists = [sized(cell, self.colours, expected) for cell in cells]
            cells = [dict(enumerate(each, 1)) if self.colours > 1 else each[0] for each in lists]
        return dict(zip(self.cells, cells, strict=True))

    def shared_clauses(self, cnf: Any, variables: Mapping[Cell, Any]) -> None:
        if self.givens is None:
            return
        with cnf.group("given cells"):
            for (row, column), variable in variables.items():
                if (given := self.givens[row][column]) != UNDECIDED:
                    colours = variable.items() if self.colours > 1 else [(1, variable)]
                    cnf.extend([x if colour == given else -x] for colour, x in colours)

    def telling_keys(self, values: Mapping[Cell, int]) -> list[Cell]:
        """All solutions paint equally many cells, so another one differs in a painted one."""
        return [cell for cell, colour in values.items() if colour]

    def grid_shape(self) -> tuple[int, int]:
        return self.shape

    def why_unsolvable(self) -> str | None:
        totals = {"row": [0] * (self.colours + 1), "column": [0] * (self.colours + 1)}
        for (kind, total), clues, colours, room in zip(
            totals.items(), (self.rows, self.columns), self.block_colours, self.shape[::-1],
            strict=True,
        ):  # fmt: skip
            for number, (clue, hues) in enumerate(zip(clues, colours, strict=True), 1):
                needed = sum(clue) + sum(a == b for a, b in pairwise(hues))
                if needed > room:
                    return (
                        f"the clue {list(clue)} of {kind} {number} does not fit: "
                        f"it needs {needed} cells, and there are {room}"
                    )
                for length, colour in zip(clue, hues, strict=True):
                    total[colour] += length
        for colour, (in_rows, in_columns) in enumerate(zip(*totals.values(), strict=True)):
            if in_rows != in_columns:
                cells = "black cells" if self.colours == 1 else f"cells of colour {colour}"
                return f"row and column totals differ: {in_rows} and {in_columns} {cells}"
        return None

    def picture(self, solution: NonogramSolution | None = None) -> str:
        return self.partial_picture(format_grid(solution.grid if solution else self.starting_grid))

    def partial_picture(self, partial: Sequence[str]) -> str:
        return _as_text(self, partial)

    def to_fields(self) -> dict[str, Any]:
        data: dict[str, Any] = {}
        for name in ("rows", "columns", "row_colours", "column_colours"):
            if (clues := getattr(self, name)) is not None:
                data[name] = [list(clue) for clue in clues]
        if self.givens is not None:
            data["givens"] = format_grid(self.givens)
        if self.palette is not None:
            data["palette"] = list(self.palette)
        return data


def _clues(value: Any, kind: str) -> Clues:
    name = f"{kind}s"
    given = items(value, name, (name,))
    side(len(given), f"the number of {name}", (name,))
    clues = []
    for index, clue in enumerate(given):
        field, what = (name, index), f"a block of {kind} {index + 1}"
        blocks = items(clue, f"the clue of {kind} {index + 1}", field)
        least = 0 if len(blocks) == 1 else 1
        lengths = tuple(whole_number(length, what, least, field) for length in blocks)
        if max(lengths, default=0) > sys.maxsize:
            raise InputError(f"{what} is too long to be meant", field=field)
        clues.append(() if lengths == (0,) else lengths)
    return tuple(clues)


def _colours(value: Any, clues: Clues, kind: str) -> Clues:
    name = f"{kind}_colours"
    given = items(value, name, (name,))
    if len(given) != len(clues):
        raise InputError(f"{name} has {len(given)} entries for {len(clues)} {kind}s", field=(name,))
    lines = []
    for index, (line, clue) in enumerate(zip(given, clues, strict=True)):
        field, what = (name, index), f"a colour of {kind} {index + 1}"
        colours = tuple(whole_number(c, what, 1, field) for c in items(line, name, field))
        if len(colours) != len(clue):
            cause = f"{kind} {index + 1} has {len(colours)} colours for {len(clue)} blocks"
            raise InputError(cause, field=field)
        if max(colours, default=1) > MAX_COLOURS:
            raise InputError(f"{what} is {max(colours)}; the limit is {MAX_COLOURS}", field=field)
        lines.append(colours)
    return tuple(lines)


def _as_text(puzzle: Nonogram, grid: Sequence[str]) -> str:
    """Column clues on top, row clues on the right.

    `.` is the background and `?` undecided; a painted cell is `#`, or its colour.
    """
    rows = _format_blocks(puzzle.rows, puzzle.row_colours)
    columns = _format_blocks(puzzle.columns, puzzle.column_colours)
    depth = max(map(len, columns))
    room = max(len(block) for clue in columns for block in clue)
    padded = [[""] * (depth - len(clue)) + clue for clue in columns]
    marks = str.maketrans({"0": ".", "1": "#" if puzzle.colours == 1 else "1"})

    def spaced(cells: Sequence[str]) -> str:
        return " ".join(cell.rjust(room) for cell in cells)

    lines = [spaced(level).rstrip() for level in zip(*padded, strict=True)]
    for cells, clue in zip(grid, rows, strict=True):
        lines.append(f"{spaced(cells.translate(marks))}   {' '.join(clue)}")
    return "\n".join(lines)


def _format_blocks(clues: Clues, colours: Clues | None) -> list[list[str]]:
    return [
        [f"{n}:{colours[line][block]}" if colours else str(n) for block, n in enumerate(clue)]
        or ["0"]
        for line, clue in enumerate(clues)
    ]
