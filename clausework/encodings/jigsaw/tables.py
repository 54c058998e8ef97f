"""Tables: the constraint model, whose encodings the options `integer`, `table` and `all-different`
choose.

Variables:
    piece[r, c]       an integer: the piece in that cell
    label[r, c, s]    an integer: the label of the seam on side s of that cell
    shows[r, c, e]    the cell shows the edges e; defined by the labels

Clause groups:
    no piece lies twice                   all-different(piece)
    a piece labels the seams around it    table(piece[r, c], its four labels), a row for each turn

With N pieces there are O(N) integers, and N tables of up to 4N rows. Identical pieces give one
board several models.

Source: Schaus and Deville, "Hybridization of CP and VLNS for Eternity II" (2008).
"""

from clausework.encodings.builder import Builder
from clausework.encodings.jigsaw.edge_labels import cells_show_their_labels
from clausework.encodings.jigsaw.layout import Layout, Shows, break_symmetry, tiles_in_order
from clausework.encodings.known_encodings import encoding
from clausework.puzzles.jigsaw import Jigsaw


@encoding("jigsaw", "tables")
def tables(puzzle: Jigsaw, cnf: Builder, symmetry_breaking: bool = False) -> Shows:
    layout = Layout(puzzle)
    row_count = layout.total(lambda cell: len(puzzle.turns) * len(layout.pieces(cell)))
    cnf.expect(12 * row_count, 36 * row_count, 3 * row_count)
    piece = cnf.integers("piece", dict.fromkeys(puzzle.cells, range(len(puzzle.pieces))))
    label = cnf.integers("label", layout.domains)
    with cnf.shared():
        shows = layout.show_variables(cnf)
    with cnf.group("no piece lies twice"):
        cnf.all_different(piece.values())
    with cnf.group("a piece labels the seams around it"):
        for cell in puzzle.cells:
            seams, rows = {}, []
            for kind, tiles in layout.candidates(cell).items():
                for tile in tiles:
                    seams = dict(layout.seams(cell, tile))
                    rows += [(p, *seams.values()) for p in layout.classes[kind]]
            cnf.table([piece[cell], *(label[seam] for seam in seams)], rows)
    has = {
        seam: {a: cnf.define(label[seam] == a) for a in labels}
        for seam, labels in layout.domains.items()
    }
    cells_show_their_labels(layout, cnf, has, shows)
    cnf.branch(shows[key] for key in tiles_in_order(layout, symmetry_breaking))
    if symmetry_breaking:
        break_symmetry(puzzle, cnf, shows)
    return shows
