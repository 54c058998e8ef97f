"""Tiles: a variable for each cell, piece and turn, made to be decided in a backtracker's order.

Variables:
    shows[r, c, e]        the cell shows the tile e: a piece in one of its turns
    label[r, c, s, a]     the seam on side s of that cell has label a

With N pieces and q labels there are O(N^2) variables, and O(N^2 + Nq^2) clauses unless the
at-most-one is pairwise. Identical pieces share their tiles and are counted. Both kinds of variable
are determined by the board; the auxiliaries of the at-most-ones and counters are not.

Source: the seam variables of Heule, "Solving edge-matching problems with satisfiability solvers"
(2008), with support clauses between tiles and seams.
"""

from collections import Counter, defaultdict

from clausework.encodings.builder import AtMostOne, Builder
from clausework.encodings.jigsaw.layout import (
    Layout,
    Shows,
    TileOrder,
    break_symmetry,
    tiles_in_order,
)
from clausework.encodings.jigsaw.piece_classes import label_the_seams
from clausework.encodings.known_encodings import encoding
from clausework.puzzles.jigsaw import Edges, Jigsaw
from clausework.puzzles.jigsaw.fill_orders import FillOrder


@encoding("jigsaw", "tiles")
def tiles(
    puzzle: Jigsaw,
    cnf: Builder,
    amo: AtMostOne = "product",  # type: ignore[assignment]  # registered ones are choices too
    symmetry_breaking: bool = False,
    fill_order: FillOrder = "lines",
    tile_order: TileOrder = "rare-first",
) -> Shows:
    layout = Layout(puzzle)
    _expect(layout, cnf, amo)
    keys = tiles_in_order(layout, symmetry_breaking, fill_order, tile_order)
    shows = cnf.variables("shows", keys)
    cnf.branch(shows.values())
    label_the_seams(layout, cnf, shows)
    _pieces_are_used_once(layout, cnf, shows, amo)
    if symmetry_breaking:
        break_symmetry(puzzle, cnf, shows)
    return shows


def _expect(layout: Layout, cnf: Builder, amo: str) -> None:
    cells, shown = len(layout.puzzle.pieces), layout.total(lambda cell: len(layout.tiles(cell)))
    labels = layout.label_count
    sizes = Counter(map(len, layout.classes.values()))
    counters = cells * (cells - sizes[1])
    pairs = sizes[1] * (shown // len(layout.classes)) ** 2 // 2 if amo == "pairwise" else 0
    clauses = 8 * shown + cells * labels**2 + 2 * counters + pairs
    cnf.expect(clauses, 3 * clauses, 2 * shown + counters)


def _pieces_are_used_once(layout: Layout, cnf: Builder, shows: Shows, amo: str) -> None:
    """No cell shows two tiles, so a class of several pieces counts cells and not tiles."""
    uses: dict[Edges, list[int]] = defaultdict(list)
    with cnf.group("no piece is used twice"):
        for cell in layout.puzzle.cells:
            for kind, turns in layout.candidates(cell).items():
                here = [shows[*cell, tile] for tile in turns]
                uses[kind] += here if len(layout.classes[kind]) == 1 else [cnf.any_of(here)]
        for kind, pieces in layout.classes.items():
            cnf.at_most(uses[kind], len(pieces), amo)
    with cnf.group("every piece is used", redundant=True):
        cnf.extend(uses[kind] for kind in layout.classes)
