"""Placement and rotation: which piece lies in a cell, and how each piece is turned.

Variables:
    at[r, c, p]       piece p lies in that cell; only where the rim rule allows it
    turn[p, t]        piece p is turned t times
    shows[r, c, e]    the cell shows the edges e; defined by the two above

Each function below is one clause group. With N pieces there are O(N^2) variables, and O(N^3)
clauses with pairwise at-most-one, otherwise O(N^2); the clauses between neighbours hold O(N^3 / q)
literals for q labels. Identical pieces give one board several models.

Source: the direct model of the puzzle's rules, with the support clauses of Gent, "Arc consistency
in SAT" (ECAI 2002), between neighbours.
"""

from collections import defaultdict

from clausework.encodings.builder import AtMostOne, Builder
from clausework.encodings.jigsaw.layout import Layout, Shows, break_symmetry, tiles_in_order
from clausework.encodings.known_encodings import encoding
from clausework.puzzles.jigsaw import Edges, Jigsaw, turned
from clausework.puzzles.jigsaw.pieces import neighbour

At = dict[tuple[int, int, int], int]
Turn = dict[tuple[int, int], int]


@encoding("jigsaw", "placement-rotation")
def placement_rotation(
    puzzle: Jigsaw, cnf: Builder, amo: AtMostOne = "pairwise", symmetry_breaking: bool = False
) -> Shows:
    layout = Layout(puzzle)
    _expect(layout, cnf, amo)
    at = cnf.variables("at", ((*cell, p) for cell in puzzle.cells for p in layout.pieces(cell)))
    turn = cnf.variables("turn", ((p, t) for p in range(len(puzzle.pieces)) for t in puzzle.turns))
    shows = layout.show_variables(cnf)
    _pieces_and_cells_pair_up(puzzle, cnf, at, amo)
    _each_piece_has_one_turn(puzzle, cnf, turn)
    _cells_show_their_pieces(layout, cnf, at, turn, shows)
    _neighbours_fit(puzzle, cnf, shows)
    cnf.branch(shows[key] for key in tiles_in_order(layout, symmetry_breaking))
    if symmetry_breaking:
        break_symmetry(puzzle, cnf, shows)
    return shows


def _expect(layout: Layout, cnf: Builder, amo: AtMostOne) -> None:
    places = layout.total(lambda cell: len(layout.pieces(cell)))
    pairs = layout.total(lambda cell: len(layout.pieces(cell)) ** 2) if amo == "pairwise" else 0
    labels = layout.label_count
    supports = layout.total(lambda cell: 4 * len(layout.tiles(cell)) ** 2 // labels)
    clauses = pairs + 30 * places
    cnf.expect(clauses, 2 * clauses + supports, 5 * places)


def _pieces_and_cells_pair_up(puzzle: Jigsaw, cnf: Builder, at: At, amo: AtMostOne) -> None:
    """Either half implies the other, but only by the pigeonhole principle."""
    in_cell, of_piece = defaultdict(list), defaultdict(list)
    for (row, column, piece), variable in at.items():
        in_cell[row, column].append(variable)
        of_piece[piece].append(variable)
    with cnf.group("pieces and cells pair up"):
        for cell in puzzle.cells:
            cnf.exactly_one(in_cell[cell], amo)
        for piece in range(len(puzzle.pieces)):
            cnf.exactly_one(of_piece[piece], amo)


def _each_piece_has_one_turn(puzzle: Jigsaw, cnf: Builder, turn: Turn) -> None:
    with cnf.group("each piece has one turn"):
        for piece in range(len(puzzle.pieces)):
            cnf.exactly_one(turn[piece, t] for t in puzzle.turns)


def _cells_show_their_pieces(
    layout: Layout, cnf: Builder, at: At, turn: Turn, shows: Shows
) -> None:
    puzzle = layout.puzzle
    with cnf.group("a cell shows its piece as it is turned"):
        for cell in puzzle.cells:
            for kind, tiles in layout.candidates(cell).items():
                copies = layout.classes[kind]
                cnf.extend([-shows[*cell, e], *(at[*cell, p] for p in copies)] for e in tiles)
                for piece in copies:
                    here = at[*cell, piece]
                    ways = {e: _turns_to(puzzle, piece, e, turn) for e in tiles}
                    cnf.add([-here, *(t for turns in ways.values() for t in turns)])
                    for edges, turns in ways.items():
                        cnf.extend([-here, -t, shows[*cell, edges]] for t in turns)
                        cnf.add([-here, -shows[*cell, edges], *turns])


def _turns_to(puzzle: Jigsaw, piece: int, edges: Edges, turn: Turn) -> list[int]:
    return [turn[piece, t] for t in puzzle.turns if turned(puzzle.pieces[piece], t) == edges]


def _neighbours_fit(puzzle: Jigsaw, cnf: Builder, shows: Shows) -> None:
    showing = defaultdict(list)
    for (row, column, edges), variable in shows.items():
        for side, label in enumerate(edges):
            showing[(row, column), side, label].append(variable)
    with cnf.group("neighbours fit"):
        for (cell, side, label), variables in showing.items():
            if not puzzle.on_rim(*cell)[side]:
                mates = showing.get((neighbour(cell, side), (side + 2) % 4, puzzle.mate(label)), [])
                cnf.extend([-variable, *mates] for variable in variables)
