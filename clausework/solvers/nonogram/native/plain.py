"""A board on Python integers, for puzzles too easy to be worth loading the kernels.

A line's *state* is its masks in one integer, colour after colour. A set of lines is an integer
too, with a bit for each row and then for each column.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

from clausework.puzzles.nonogram import Nonogram
from clausework.puzzles.nonogram.placements import (
    blocks_of,
    cells_of,
    masks_of,
    members,
    narrow,
    narrow_by_rules,
    undecided,
)
from clausework.solvers.nonogram.native.board import FRONTIER, Board, Cell

#: What solving a line does: its new state, the crossing lines that change, and for each colour
#: that is lost, what stays of a crossing line's state and which lines those are.
_Change = tuple[int, int, list[tuple[int, list[int]]]]

_members = lru_cache(maxsize=1 << 14)(members)


class PlainBoard(Board):
    def __init__(self, puzzle: Nonogram) -> None:
        super().__init__(puzzle)
        self._lines_solved = 0
        row_colours, column_colours = puzzle.block_colours
        clues, colours = (*puzzle.rows, *puzzle.columns), (*row_colours, *column_colours)
        self._blocks = list(map(blocks_of, clues, colours))
        self._height, stride = puzzle.height, max(puzzle.shape)
        #: Where each colour's mask starts in a state.
        self._offsets = range(0, (puzzle.colours + 1) * stride, stride)
        self._one_mask = (1 << stride) - 1
        grid = puzzle.starting_grid
        self._states = [
            sum(map(int.__lshift__, masks_of(line, puzzle.colours), self._offsets))
            for line in (*grid, *zip(*grid, strict=True))
        ]
        #: By line and state. Probes meet the same states again and again.
        self._known: list[dict[int, _Change | None]] = [{} for _ in clues]
        #: The lines that the present probe has solved.
        self._touched = 0
        #: For each cell whose probe yielded nothing, the lines on which that depends.
        self._barren: dict[Cell, int] = {}

    @property
    def lines_solved(self) -> int:
        return self._lines_solved

    def grid(self) -> list[list[int]]:
        return [cells_of(self._masks(row), self.puzzle.width) for row in range(self._height)]

    def undecided(self) -> int:
        return sum(map(int.bit_count, self._open_rows()))

    def solve_lines(self, *, by_rules: bool = False) -> bool:
        self._barren.clear()
        return self._propagate((1 << len(self._states)) - 1, by_rules)

    def probe(self, max_lines: float = math.inf, least_neighbours: int = 0) -> bool:
        """Cells next to decided ones go first, and the others only when those yield nothing."""
        stop, neighbours = self.lines_solved + max_lines, FRONTIER
        while neighbours >= least_neighbours:
            before = self.mark()
            for cell in self._open_cells(neighbours):
                if self.lines_solved >= stop:
                    return True
                if cell not in self._barren and not self._probe_cell(cell):
                    return False
            neighbours = neighbours - 1 if self._states == before else FRONTIER
        return True

    def look_ahead(self) -> bool:
        return True

    def best_cell(self, among: Sequence[Cell] | None = None) -> Cell | None:
        return next((cell for cell in self._open_cells() if among is None or cell in among), None)

    def colours(self, cell: Cell) -> list[int]:
        state = self._states[cell[0]] >> cell[1]
        return [colour for colour, offset in enumerate(self._offsets) if state >> offset & 1]

    def assume(self, cell: Cell, colour: int) -> bool:
        self._barren.clear()
        return self._assume(cell, colour)

    def mark(self) -> list[int]:
        return self._states.copy()

    def undo(self, mark: list[int]) -> None:
        self._barren.clear()
        self._states = mark.copy()

    def _masks(self, line: int) -> list[int]:
        state, one_mask = self._states[line], self._one_mask
        return [state >> offset & one_mask for offset in self._offsets]

    def _open_rows(self) -> list[int]:
        return [undecided(self._masks(row)) for row in range(self._height)]

    def _open_cells(self, neighbours: int = 0) -> Iterator[Cell]:
        """The undecided cells with at least 0, 1 or 2 decided neighbours. The rim is decided."""
        rows = [0, *self._open_rows(), 0]
        for r, (up, row, down) in enumerate(zip(rows, rows[1:], rows[2:], strict=False)):
            left, right = row << 1, row >> 1
            four_open = up & down & left & right
            three_open = up & down & (left | right) | left & right & (up | down)
            yield from ((r, c) for c in members(row & ~(0, four_open, three_open)[neighbours]))

    def _assume(self, cell: Cell, colour: int) -> bool:
        row, column = cell
        others = sum([1 << offset for offset in self._offsets]) ^ 1 << self._offsets[colour]
        self._states[row] &= ~(others << column)
        self._states[self._height + column] &= ~(others << row)
        return self._propagate(1 << row | 1 << self._height + column)

    def _probe_cell(self, cell: Cell) -> bool:
        if len(colours := self.colours(cell)) == 1:
            return True
        before, agreed, self._touched = self._states, None, 0
        for colour in colours:
            self._states = before.copy()
            if self._assume(cell, colour):
                agreed = list(map(int.__or__, agreed, self._states)) if agreed else self._states
        self._states = agreed or before
        if agreed == before:
            self._barren[cell] = self._touched
        elif agreed:
            changed = sum(1 << n for n in members(self._touched) if agreed[n] != before[n])
            self._barren = {c: lines for c, lines in self._barren.items() if not lines & changed}
        return agreed is not None

    def _propagate(self, pending: int, by_rules: bool = False) -> bool:
        """Solve the pending lines, and those that they change, in sweeps over the board."""
        states, known, line = self._states, self._known, 0
        while pending:
            ahead = pending >> line << line or pending
            bit = ahead & -ahead
            line, pending = bit.bit_length() - 1, pending ^ bit
            self._touched |= bit
            self._lines_solved += 1
            if by_rules:
                change = self._change(line, by_rules)
            elif (state := states[line]) in known[line]:
                change = known[line][state]
            else:
                change = known[line][state] = self._change(line, by_rules)
            if change is None:
                return False
            states[line], crossing, losses = change
            for kept, lines in losses:
                for other in lines:
                    states[other] &= kept
            # Only the complete solver is done after one round.
            pending |= crossing | bit if by_rules and crossing else crossing
        return True

    def _change(self, line: int, by_rules: bool) -> _Change | None:
        """None if the line's blocks cannot be placed."""
        masks, height = self._masks(line), self._height
        if line < height:
            first_crossing, size, position = height, self.puzzle.width, line
        else:
            first_crossing, size, position = 0, height, line - height
        narrowed = (narrow_by_rules if by_rules else narrow)(self._blocks[line], masks, size)
        if narrowed is None:
            return None
        if narrowed == masks:
            return self._states[line], 0, []
        state, crossing, losses = 0, 0, []
        for offset, old, new in zip(self._offsets, masks, narrowed, strict=True):
            state |= new << offset
            if lost := (old ^ new) << first_crossing:
                crossing |= lost
                losses.append((~(1 << offset + position), _members(lost)))
        return state, crossing, losses
