"""Edge labels: where each piece lies, and which label each seam has. Nothing says how it is turned.

Variables:
    at[r, c, p]           piece p lies in that cell; only where the rim rule allows it
    label[r, c, s, a]     the seam on side s of that cell has label a
    shows[r, c, e]        the cell shows the edges e; defined by the labels

Each function below is one clause group. With N pieces and q labels there are O(N^2 + Nq) variables
and O(N^2 + Nq^2) clauses; `one_to_one` adds O(N^3) if pairwise, and `forbidden_colours` O(N^2 q).
Identical pieces give one board several models.

Source: Heule, "Solving edge-matching problems with satisfiability solvers" (2008). There a label
belongs to the border or to the interior. Here a seam can have any label that its cells can show,
so the two may share labels.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from clausework.encodings.builder import AtMostOne, Builder
from clausework.encodings.jigsaw.layout import (
    Labels,
    Layout,
    Shows,
    break_symmetry,
    each_seam_has_one_label,
    tiles_in_order,
)
from clausework.encodings.known_encodings import encoding
from clausework.puzzles.jigsaw import FLAT, Edges, Jigsaw, turned
from clausework.puzzles.jigsaw.pieces import Cell

At = dict[tuple[int, int, int], int]
#: Each literal is (whether it is positive, side, label).
SideClause = tuple[tuple[bool, int, int], ...]

#: For each pattern of labels around a piece, the clauses that hold just when the four seams show
#: some turn of it. `-a0 b1` reads: if a side has label a, the next side has label b. Each clause
#: stands for its four turns.
_PATTERNS = {
    "aaaa": ["a0"],
    "aaab": ["b0 b1 b2 b3", "a0 a1", "a0 a2"],
    "aabb": ["a0 a2", "b0 b2"],
    "abab": ["a0 a1", "b0 b1"],
    "aabc": ["b0 b1 b2 b3", "c0 c1 c2 c3", "a0 a2", "-b0 c1", "-c1 b0", "-a0 -a1 b2"],
    "abac": ["b0 b1 b2 b3", "c0 c1 c2 c3", "a0 a1", "-b0 c2", "-c0 b2"],
    "abcd": [f"{x}0 {x}1 {x}2 {x}3" for x in "abcd"] + ["-a0 b1", "-b0 c1", "-c0 d1", "-d0 a1"],
}
_LITERAL = re.compile("(-?)([a-d])([0-3])")


@encoding("jigsaw", "edge-labels")
def edge_labels(
    puzzle: Jigsaw,
    cnf: Builder,
    one_to_one: bool = True,
    forbidden_colours: bool = True,
    amo: AtMostOne = "pairwise",
    symmetry_breaking: bool = False,
) -> Shows:
    layout = Layout(puzzle)
    _expect(layout, cnf, one_to_one and amo == "pairwise", forbidden_colours)
    at = cnf.variables("at", ((*cell, p) for cell in puzzle.cells for p in layout.pieces(cell)))
    label = layout.label_variables(cnf)
    with cnf.shared():
        shows = layout.show_variables(cnf)
    _pieces_fill_the_cells(layout, cnf, at, amo)
    each_seam_has_one_label(cnf, label, amo)
    _pieces_label_their_seams(layout, cnf, at, label)
    if one_to_one:
        _no_piece_lies_twice(cnf, at, amo)
    if forbidden_colours:
        _pieces_forbid_other_labels(layout, cnf, at, label)
    cells_show_their_labels(layout, cnf, label, shows)
    cnf.branch(shows[key] for key in tiles_in_order(layout, symmetry_breaking))
    if symmetry_breaking:
        break_symmetry(puzzle, cnf, shows)
    return shows


def _expect(layout: Layout, cnf: Builder, pairwise: bool, forbidden_colours: bool) -> None:
    places = layout.total(lambda cell: len(layout.pieces(cell)))
    pairs = layout.total(lambda cell: len(layout.pieces(cell)) ** 2 // 2)
    twins = len(layout.puzzle.pieces) * sum(len(p) ** 2 // 2 for p in layout.classes.values())
    labels = layout.label_count
    each = 40 + 4 * labels * forbidden_colours
    clauses = each * places + (pairs + twins) * pairwise + len(layout.puzzle.pieces) * labels**2
    cnf.expect(clauses, 3 * clauses, 5 * places)


def _cells_of_each_piece(at: At) -> dict[int, list[int]]:
    places = defaultdict(list)
    for (_, _, piece), variable in at.items():
        places[piece].append(variable)
    return places


def _pieces_fill_the_cells(layout: Layout, cnf: Builder, at: At, amo: AtMostOne) -> None:
    """Unlike pieces cannot share a cell, since they would label its seams differently."""
    places = _cells_of_each_piece(at)
    with cnf.group("pieces fill the cells"):
        cnf.extend(places[piece] for piece in range(len(layout.puzzle.pieces)))
        for cell in layout.puzzle.cells:
            cnf.add(at[*cell, piece] for piece in layout.pieces(cell))
            for kind in layout.candidates(cell):
                cnf.at_most_one((at[*cell, piece] for piece in layout.classes[kind]), amo)


def _pieces_label_their_seams(layout: Layout, cnf: Builder, at: At, label: Labels) -> None:
    with cnf.group("a piece labels the seams around it"):
        for cell in layout.puzzle.cells:
            for kind, tiles in layout.candidates(cell).items():
                forced = [((True, side, a),) for side, a in enumerate(tiles[0])]
                for sides in forced if len(tiles) == 1 else _any_turn_of(kind):
                    if (clause := _literals(layout, label, cell, sides)) is not None:
                        cnf.extend([-at[*cell, p], *clause] for p in layout.classes[kind])


@cache
def _any_turn_of(edges: Edges) -> list[SideClause]:
    for tile in (turned(edges, turns) for turns in range(4)):
        letters = dict(zip(dict.fromkeys(tile), "abcd", strict=False))
        if (pattern := "".join(letters[a] for a in tile)) in _PATTERNS:
            break
    label = {letter: a for a, letter in letters.items()}
    clauses = (
        tuple(sorted((not minus, (int(side) + turns) % 4, label[x]) for minus, x, side in literals))
        for literals in map(_LITERAL.findall, _PATTERNS[pattern])
        for turns in range(4)
    )
    return list(dict.fromkeys(clauses))


def _literals(layout: Layout, label: Labels, cell: Cell, sides: SideClause) -> list[int] | None:
    """The clause without what the rim rule has settled; None if that already satisfies it."""
    literals = []
    for positive, side, a in sides:
        seam = layout.seam(cell, side, a)
        if seam and (variable := label[seam[0]].get(seam[1])):
            literals.append(variable if positive else -variable)
        elif positive == (seam is None and a == FLAT):
            return None
    return literals


def _no_piece_lies_twice(cnf: Builder, at: At, amo: AtMostOne) -> None:
    with cnf.group("explicit one-to-one", redundant=True):
        for variables in _cells_of_each_piece(at).values():
            cnf.at_most_one(variables, amo)


def _pieces_forbid_other_labels(layout: Layout, cnf: Builder, at: At, label: Labels) -> None:
    with cnf.group("forbidden colours", redundant=True):
        for cell in layout.puzzle.cells:
            for kind, tiles in layout.candidates(cell).items():
                for variable in _foreign_labels(layout, label, cell, tiles):
                    cnf.extend([-at[*cell, piece], -variable] for piece in layout.classes[kind])


def _foreign_labels(layout: Layout, label: Labels, cell: Cell, tiles: list[Edges]) -> Iterator[int]:
    """A piece that lies only one way round forces its labels, and needs none forbidden."""
    if len(tiles) > 1:
        own = {seam for tile in tiles for seam in layout.seams(cell, tile)}
        for seam, _ in layout.seams(cell, tiles[0]):
            yield from (variable for a, variable in label[seam].items() if (seam, a) not in own)


def cells_show_their_labels(layout: Layout, cnf: Builder, label: Labels, shows: Shows) -> None:
    """Not in the paper: it lets a board be read, blocked and counted whatever its pieces."""
    with cnf.shared(), cnf.group("a cell shows the labels around it"):
        for (row, column, edges), variable in shows.items():
            around = [label[seam][a] for seam, a in layout.seams((row, column), edges)]
            cnf.extend([-variable, literal] for literal in around)
            cnf.add([variable, *(-literal for literal in around)])
