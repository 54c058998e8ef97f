"""Seams as bit-vectors, for Z3.

Variables:
    seam[r, c, s]     a bit-vector: the number, among its possible labels, of that seam's label
    shows[r, c, e]    the cell shows the edges e; defined by the seams around it

Each cell shows some tile, and each class of identical pieces is bounded by a pseudo-Boolean
constraint. With N cells and K classes there are O(NK) constraints. A board has one model.

Source: `piece-classes`, with the labels and the counting left to the solver's theories.
"""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from clausework.encodings.jigsaw.layout import Layout, Seam, Shows, break_symmetry
from clausework.encodings.known_encodings import encoding
from clausework.puzzles.jigsaw import Edges, Jigsaw

if TYPE_CHECKING:
    from clausework.encodings.smt import SmtBuilder

# A Z3 term takes about as much memory as this many clauses.
_CLAUSES_PER_TILE = 50


@encoding("jigsaw", "seams", kind="z3")
def seams(puzzle: Jigsaw, smt: "SmtBuilder", symmetry_breaking: bool = False) -> Shows:
    layout = Layout(puzzle)
    smt.expect(_CLAUSES_PER_TILE * layout.total(lambda cell: len(layout.tiles(cell))))
    shows = layout.show_variables(smt)
    _cells_show_their_seams(layout, smt, shows)
    _pieces_fill_the_cells(layout, smt, shows)
    if symmetry_breaking:
        break_symmetry(puzzle, smt, shows)
    return shows


def _cells_show_their_seams(layout: Layout, smt: "SmtBuilder", shows: Shows) -> None:
    import z3

    has_label: dict[tuple[Seam, int], Any] = {}
    for seam, labels in layout.domains.items():
        bits = max(1, (len(labels) - 1).bit_length())
        value = z3.BitVec("seam_{}_{}_{}".format(*seam), bits)
        has_label |= {(seam, label): value == number for number, label in enumerate(labels)}
    with smt.group("a cell shows the seams around it"):
        for (row, column, edges), variable in shows.items():
            around = [has_label[seam] for seam in layout.seams((row, column), edges)]
            # Other SMT solvers reject a conjunction of fewer than two terms.
            smt.require(smt.term(variable) == z3.And(*around, *[True] * (2 - len(around))))


def _pieces_fill_the_cells(layout: Layout, smt: "SmtBuilder", shows: Shows) -> None:
    showing: dict[Edges, list[int]] = defaultdict(list)
    with smt.group("each cell shows a piece"):
        for cell in layout.puzzle.cells:
            smt.add(shows[*cell, tile] for tile in layout.tiles(cell))
            for kind, tiles in layout.candidates(cell).items():
                showing[kind] += (shows[*cell, tile] for tile in tiles)
    with smt.group("no class fills more cells than it has pieces"):
        for kind, pieces in layout.classes.items():
            smt.at_most(showing[kind], len(pieces), "seqcounter")
