"""What the jigsaw encodings share: what each cell can show, the seams, symmetry breaking, and the
order of decisions, which goes cell by cell as a backtracker does.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Literal

from clausework.encodings.builder import Builder
from clausework.puzzles.jigsaw import Edges, Jigsaw
from clausework.puzzles.jigsaw.fill_orders import FillOrder, cells_in_order, corners
from clausework.puzzles.jigsaw.pieces import BOTTOM, LEFT, RIGHT, TOP, Cell, neighbour
from clausework.puzzles.jigsaw.symmetry import anchor, board_turns, orientations, piece_class

Shows = dict[tuple[int, int, Edges], int]
#: Where two cells touch, named after the side of the upper or the left one. On a free rim, the
#: outer sides are seams too.
Seam = tuple[int, int, int]
#: For each seam, the variable of each label that it can have on the side that it is named after.
Labels = dict[Seam, dict[int, int]]


class Layout:
    """The possibilities that the rim rule leaves. A *class* is a set of identical pieces."""

    def __init__(self, puzzle: Jigsaw) -> None:
        self.puzzle = puzzle
        self.classes: dict[Edges, list[int]] = defaultdict(list)
        for piece, edges in enumerate(puzzle.pieces):
            self.classes[piece_class(puzzle, edges)].append(piece)
        self._by_rim: dict[tuple[bool, ...], dict[Edges, list[Edges]]] = {}

    def candidates(self, cell: Cell) -> dict[Edges, list[Edges]]:
        """The classes that can lie in the cell, each with the ways in which it can."""
        rim = self.puzzle.on_rim(*cell)
        if rim not in self._by_rim:
            ways = {
                kind: [e for e in orientations(self.puzzle, kind) if self.puzzle.suits(*cell, e)]
                for kind in self.classes
            }
            self._by_rim[rim] = {kind: tiles for kind, tiles in ways.items() if tiles}
        return self._by_rim[rim]

    def tiles(self, cell: Cell) -> list[Edges]:
        """All that the cell can show."""
        return [tile for tiles in self.candidates(cell).values() for tile in tiles]

    def pieces(self, cell: Cell) -> list[int]:
        return sorted(piece for kind in self.candidates(cell) for piece in self.classes[kind])

    @property
    def label_count(self) -> int:
        return len({label for kind in self.classes for label in kind})

    def total(self, size: Callable[[Cell], int]) -> int:
        """The sum over all cells of something that depends only on a cell's rim."""
        return sum(size(cell) * cells for cell, cells in self.puzzle.cell_kinds.items())

    def show_variables(self, cnf: Builder) -> Shows:
        cells = self.puzzle.cells
        return cnf.variables("shows", ((*cell, e) for cell in cells for e in self.tiles(cell)))

    def seams(self, cell: Cell, tile: Edges) -> Iterator[tuple[Seam, int]]:
        """The seams around a cell, with the labels that this tile gives them."""
        for side, label in enumerate(tile):
            if seam := self.seam(cell, side, label):
                yield seam

    def seam(self, cell: Cell, side: int, label: int) -> tuple[Seam, int] | None:
        """The seam and its label when the cell shows that label there; None on a flat rim."""
        if self.puzzle.on_rim(*cell)[side]:
            return ((*cell, side), label) if self.puzzle.rim == "free" else None
        if side in (RIGHT, BOTTOM):
            return (*cell, side), label
        return (*neighbour(cell, side), BOTTOM if side == TOP else RIGHT), self.puzzle.mate(label)

    @cached_property
    def domains(self) -> dict[Seam, list[int]]:
        """For each seam, the labels that one of its cells can give it."""
        found = defaultdict(set)
        for cell in self.puzzle.cells:
            tiles = self.tiles(cell)
            for side in (TOP, RIGHT, BOTTOM, LEFT):
                for label in {tile[side] for tile in tiles}:
                    if seam := self.seam(cell, side, label):
                        found[seam[0]].add(seam[1])
        return {seam: sorted(labels) for seam, labels in found.items()}

    def label_variables(self, cnf: Builder) -> Labels:
        keys = [(*seam, label) for seam, labels in self.domains.items() for label in labels]
        variable = cnf.variables("label", keys)
        return {s: {a: variable[*s, a] for a in labels} for s, labels in self.domains.items()}


def each_seam_has_one_label(cnf: Builder, label: Labels, amo: str = "pairwise") -> None:
    with cnf.group("each seam has one label"):
        for variables in label.values():
            cnf.exactly_one(variables.values(), amo)


def break_symmetry(puzzle: Jigsaw, cnf: Builder, shows: Shows) -> None:
    """Keep the turns of a board in which one class of pieces appears the right way up.

    If it is a single piece that no turn leaves unchanged, exactly one turn of each board remains.
    """
    if len(board_turns(puzzle)) == 1:
        return
    cnf.breaks_symmetry("rotation of the board")
    kind, copies, upright = anchor(puzzle)
    others = set(orientations(puzzle, kind)) - set(upright) if copies == 1 else set()
    with cnf.group("symmetry breaking", redundant=True):
        cnf.add(variable for key, variable in shows.items() if key[2] in upright)
        cnf.extend([-variable] for key, variable in shows.items() if key[2] in others)


TileOrder = Literal["rare-first", "as-given"]


def tiles_in_order(
    layout: Layout,
    symmetry_breaking: bool,
    fill_order: FillOrder = "lines",
    tile_order: TileOrder = "rare-first",
) -> list[tuple[int, int, Edges]]:
    """The keys of `shows`.

    Using up the rarer labels first leaves pieces with few different ones, which fit each other
    more often. That pays where a board has many solutions, and the last cells are the hard ones.
    """
    puzzle = layout.puzzle
    rare = _rarer_half(puzzle) if tile_order == "rare-first" else set()
    by_rim = {
        puzzle.on_rim(*cell): sorted(layout.tiles(cell), key=lambda e: -sum(a in rare for a in e))
        for cell in puzzle.cell_kinds
    }
    cells = cells_in_order(puzzle, fill_order, _first_corner(puzzle, symmetry_breaking))
    return [(*cell, tile) for cell in cells for tile in by_rim[puzzle.on_rim(*cell)]]


def _rarer_half(puzzle: Jigsaw) -> set[int]:
    """Of the labels on pieces that suit an inner cell, each with its mate."""
    inner = [edges for edges in puzzle.pieces if puzzle.rim != "flat" or all(edges)]
    supply = Counter(max(a, puzzle.mate(a)) for edges in puzzle.pieces for a in edges)
    labels = dict.fromkeys(max(a, puzzle.mate(a)) for edges in inner for a in edges)
    rarer = sorted(labels, key=supply.__getitem__)[: len(labels) // 2]
    return {*rarer, *map(puzzle.mate, rarer)}


def _first_corner(puzzle: Jigsaw, symmetry_breaking: bool) -> Cell:
    """One whose piece is given, by the puzzle or by breaking the symmetry."""
    given = [(row, column) for row, column, _, _ in puzzle.fixed]
    if symmetry_breaking and len(board_turns(puzzle)) > 1:
        _, _, upright = anchor(puzzle)
        given = [corner for corner in corners(puzzle) if puzzle.suits(*corner, upright[0])]
    return next((corner for corner in corners(puzzle) if corner in given), (0, 0))
