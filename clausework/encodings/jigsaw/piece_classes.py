"""Piece classes: identical pieces are never told apart, only counted.

Variables:
    shows[r, c, e]        the cell shows the edges e
    label[r, c, s, a]     the seam on side s of that cell has label a
    holds[r, c, k]        the cell holds a piece of class k; defined by `shows`

Each function below is one clause group. With N cells, K classes and q labels there are O(N(K + q))
of these variables and O(N(K + q^2)) clauses, and the counters: O(N^2) if sequential. The three
kinds above are determined by the board; the counters' auxiliaries are not.

Source: the seam variables of Heule, "Solving edge-matching problems with satisfiability solvers"
(2008), with PySAT's cardinality encodings in place of the pairing of pieces and cells.
"""

from collections import defaultdict

from clausework.encodings.builder import Builder, Cardinality
from clausework.encodings.jigsaw.layout import (
    Labels,
    Layout,
    Shows,
    break_symmetry,
    each_seam_has_one_label,
    tiles_in_order,
)
from clausework.encodings.known_encodings import encoding
from clausework.puzzles.jigsaw import Jigsaw


@encoding("jigsaw", "piece-classes")
def piece_classes(
    puzzle: Jigsaw,
    cnf: Builder,
    cardinality: Cardinality = "seqcounter",
    symmetry_breaking: bool = False,
) -> Shows:
    layout = Layout(puzzle)
    _expect(layout, cnf, cardinality)
    shows = layout.show_variables(cnf)
    label_the_seams(layout, cnf, shows)
    _classes_have_their_sizes(layout, cnf, shows, cardinality)
    cnf.branch(shows[key] for key in tiles_in_order(layout, symmetry_breaking))
    if symmetry_breaking:
        break_symmetry(puzzle, cnf, shows)
    return shows


def _expect(layout: Layout, cnf: Builder, cardinality: Cardinality) -> None:
    cells, tiles = len(layout.puzzle.pieces), layout.total(lambda cell: len(layout.tiles(cell)))
    labels = layout.label_count
    if cardinality in ("seqcounter", "totalizer"):
        counters = 2 * cells**2
    else:
        counters = tiles * cells.bit_length() ** 2 // 2
    clauses = 6 * tiles + cells * labels**2 + counters
    cnf.expect(clauses, 3 * clauses, tiles + counters // 2)


def label_the_seams(layout: Layout, cnf: Builder, shows: Shows) -> None:
    """Each cell shows one tile, and neighbours fit."""
    label = layout.label_variables(cnf)
    each_seam_has_one_label(cnf, label)
    _cells_show_their_labels(layout, cnf, label, shows)


def _cells_show_their_labels(layout: Layout, cnf: Builder, label: Labels, shows: Shows) -> None:
    """No cell shows two tiles, since they would differ in a seam."""
    with cnf.group("a cell shows the labels around it"):
        for cell in layout.puzzle.cells:
            tiles = {tile: shows[*cell, tile] for tile in layout.tiles(cell)}
            # Looked up once for each side and label, and not for each tile.
            seams = {
                (side, a): labelled
                for side, a in dict.fromkeys(edge for tile in tiles for edge in enumerate(tile))
                if (labelled := layout.seam(cell, side, a))
            }
            implied = {edge: label[seam][a] for edge, (seam, a) in seams.items()}
            supports, clauses = defaultdict(list), []
            for tile, shown in tiles.items():
                for variable in filter(None, map(implied.get, enumerate(tile))):
                    clauses.append([-shown, variable])
                    supports[variable].append(shown)
            cnf.extend([*clauses, list(tiles.values())])
            for seam in dict.fromkeys(seam for seam, _ in seams.values()):
                cnf.extend([-variable, *supports[variable]] for variable in label[seam].values())


def _classes_have_their_sizes(
    layout: Layout, cnf: Builder, shows: Shows, cardinality: Cardinality
) -> None:
    """No class can fill too few cells, since another would then fill too many."""
    with cnf.group("no class fills more cells than it has pieces"):
        holders = defaultdict(list)
        for cell in layout.puzzle.cells:
            for kind, tiles in layout.candidates(cell).items():
                holders[kind].append(cnf.any_of(shows[*cell, tile] for tile in tiles))
        for kind, pieces in layout.classes.items():
            cnf.at_most(holders[kind], len(pieces), cardinality)
