"""A picture under repair, and what line solving makes of its clues.

Work is counted, not timed, so that a design ends soon and is the same on every machine.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from clausework.errors import CheckFailed
from clausework.puzzles.nonogram import UNDECIDED, Nonogram
from clausework.puzzles.nonogram.model import Grid
from clausework.solvers.nonogram.native.board import Cell
from clausework.solvers.nonogram.native.plain import PlainBoard

#: The unit of work is one solved line. These take about as long; see benchmarks/design.py.
PROPAGATIONS_PER_UNIT, CLAUSES_PER_UNIT, CELLS_PER_UNIT = 150, 10, 30

#: The cells in which a rival differs from the picture, with the rival's colours.
Rival = Mapping[Cell, int]


class OutOfWork(Exception):
    """A search has used up its share. It has proved nothing."""


class Effort:
    def __init__(self, units: float) -> None:
        self.units = self.left = units

    def spend(self, units: float) -> None:
        self.left -= units
        if self.left < 0:
            raise OutOfWork

    @contextmanager
    def share(self, fraction: float) -> Iterator[None]:
        """Leave the block once it has spent that fraction of the whole, or all that is left."""
        kept = max(0, self.left - fraction * self.units)
        self.left -= kept
        try:
            with suppress(OutOfWork):
                yield
        finally:
            self.left = max(0, self.left) + kept

    @contextmanager
    def unlimited(self) -> Iterator[None]:
        """For work that has to be done, and is sure to end."""
        left, self.left = self.left, math.inf
        yield
        self.left = left

    @contextmanager
    def solving(self, solver: Any) -> Iterator[None]:
        """Limit a PySAT solver's `solve_limited` to the work left, and charge what it does."""
        self.spend(1)
        before = solver.accum_stats()["propagations"]
        solver.prop_budget(int(min(self.left * PROPAGATIONS_PER_UNIT, 2**30)) + 1)
        try:
            yield
        finally:
            self.left -= (solver.accum_stats()["propagations"] - before) / PROPAGATIONS_PER_UNIT


def repainted(grid: Grid, colours: Mapping[Cell, int]) -> tuple[tuple[int, ...], ...]:
    rows = [list(row) for row in grid]
    for (row, column), colour in colours.items():
        rows[row][column] = colour
    return tuple(map(tuple, rows))


class Draft:
    """`board` starts with its lines solved. It is plain Python, so nobody waits for the kernels."""

    def __init__(self, grid: Grid, effort: Effort) -> None:
        self.grid, self.effort = grid, effort
        self.puzzle = Nonogram.from_picture(grid)
        self.board = PlainBoard(self.puzzle)
        if not self.board.solve_lines():
            raise CheckFailed("line solving refutes a picture's own clues")
        self.start = self.board.mark()
        #: The cells that line solving leaves undecided when none is given.
        self.open_cells = self.undecided()
        effort.spend(self.board.lines_solved + 4 * len(grid) * len(grid[0]) / CELLS_PER_UNIT)

    @cached_property
    def remainder(self) -> Nonogram:
        """The puzzle with all but the open cells given."""
        unknown = dict.fromkeys(self.open_cells, UNDECIDED)
        return self.puzzle.with_givens(repainted(self.grid, unknown))

    def colour(self, cell: Cell) -> int:
        return self.grid[cell[0]][cell[1]]

    def undecided(self) -> list[Cell]:
        rows = enumerate(self.board.grid())
        return [(r, c) for r, row in rows for c, colour in enumerate(row) if colour == UNDECIDED]

    def is_open(self, cell: Cell) -> bool:
        return len(self.board.colours(cell)) > 1

    def give(self, cells: Iterable[Cell]) -> None:
        """Reveal the cells on the board, and solve its lines."""
        for cell in filter(self.is_open, cells):
            before = self.board.lines_solved
            self.board.assume(cell, self.colour(cell))
            self.effort.spend(1 + self.board.lines_solved - before)

    def restart(self, cells: Iterable[Cell] = ()) -> None:
        """Let just these cells be given."""
        self.board.undo(self.start)
        self.give(cells)
