"""What the encodings share: the cell variables, and each line as it is left by the given cells.

Given cells shrink a formula. They become constants, a block gets variables only for the starts
that its line's given cells allow, and a line that is given in full gets none.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from clausework.encodings.builder import Builder
from clausework.encodings.formula import ALWAYS
from clausework.puzzles.nonogram import UNDECIDED, Nonogram
from clausework.puzzles.nonogram.model import Line
from clausework.puzzles.nonogram.placements import Block, blocks_of, masks_of, members, placements

#: Constants that stand where a literal would. `add_folded` keeps them out of the formula.
TRUE, FALSE = ALWAYS, -ALWAYS

Cells = dict[tuple[int, int], int] | dict[tuple[int, int], list[int]]


def block_starts(puzzle: Nonogram, line: Line) -> list[list[int]]:
    """For each block of a line, the positions at which it can start, in ascending order.

    They leave room for the other blocks and agree with the given cells. If the clue does not fit,
    no block has a start.

    >>> puzzle = Nonogram.from_picture(["11010"])
    >>> block_starts(puzzle, puzzle.lines[0])
    [[0, 1], [3, 4]]
    """
    grid = puzzle.starting_grid
    masks = masks_of([grid[r][c] for r, c in line.cells], puzzle.colours)
    found = placements(blocks_of(line.clue, line.colours), masks, len(line.cells))
    return list(map(members, found[0])) if found else [[] for _ in line.clue]


class OpenLine(NamedTuple):
    name: str
    size: int
    blocks: Sequence[Block]
    #: For each block, the set of its possible starts as bits.
    start_sets: Sequence[int]
    #: `shows[colour][p]` holds when cell p has that colour; 0 is the background.
    shows: Sequence[Sequence[int]]

    @property
    def starts(self) -> list[list[int]]:
        """For each block, its possible starts in ascending order."""
        return list(map(members, self.start_sets))

    def no_causes(self) -> list[list[list[Any]]]:
        """An empty list for each colour and cell, to be filled for `painted_by`."""
        return [[[] for _ in cells] for cells in self.shows]

    def painted_by(
        self, causes: Sequence[Sequence[Sequence[int]]], *, background: bool = False
    ) -> Iterator[Sequence[int]]:
        """Clauses: cell p has a colour exactly when one of `causes[colour][p]` holds.

        They speak of the `background` too only if asked.
        """
        first = 0 if background else 1
        for cells, cell_causes in zip(self.shows[first:], causes[first:], strict=True):
            for painted, literals in zip(cells, cell_causes, strict=True):
                yield -painted, *literals
                for literal in literals:
                    yield -literal, painted


class Canvas:
    """`cells` is what an encoding returns, and `lines` what it has to constrain.

    An encoding that paints `by_cover` gives a cell one colour anyway, since blocks never overlap.
    """

    def __init__(self, puzzle: Nonogram, cnf: Builder, *, by_cover: bool = False) -> None:
        cnf.expect(0, variables=puzzle.height * puzzle.width * puzzle.colours)
        self.cells: Cells
        if puzzle.colours == 1:
            black = self.cells = cnf.variables("black", puzzle.cells)
            shows = {cell: [-variable, variable] for cell, variable in black.items()}
        else:
            shows = _colour_variables(puzzle, cnf, implied=by_cover)
            self.cells = {cell: variables[1:] for cell, variables in shows.items()}
        palette, grid = range(puzzle.colours + 1), puzzle.starting_grid
        constants = [
            [TRUE if colour == given else FALSE for colour in palette] for given in palette
        ]
        self.lines: list[OpenLine] = []
        for name, clue, colours, cells in puzzle.lines:
            givens, blocks = [grid[r][c] for r, c in cells], blocks_of(clue, colours)
            found = placements(blocks, masks_of(givens, puzzle.colours), len(cells))
            if found is None:
                with cnf.group("a clue has no placement"):
                    cnf.add([])
            elif UNDECIDED in givens:
                literals = (
                    shows[cell] if given == UNDECIDED else constants[given]
                    for cell, given in zip(cells, givens, strict=True)
                )
                by_colour = list(zip(*literals, strict=True))
                self.lines.append(OpenLine(name, len(cells), blocks, found[0], by_colour))

    @property
    def freedoms(self) -> list[tuple[int, int]]:
        """For size estimates: each block's length, and how many starts it has."""
        return [
            (block.length, starts.bit_count())
            for line in self.lines
            for block, starts in zip(line.blocks, line.start_sets, strict=True)
        ]


def _colour_variables(
    puzzle: Nonogram, cnf: Builder, implied: bool
) -> dict[tuple[int, int], list[int]]:
    shows = {
        (r, c): list(cnf.block(f"colour[{r},{c}]", range(puzzle.colours + 1)))
        for r, c in puzzle.cells
    }
    with cnf.group("a cell has one colour", redundant=implied):
        for variables in shows.values():
            cnf.exactly_one(variables)
    return shows
