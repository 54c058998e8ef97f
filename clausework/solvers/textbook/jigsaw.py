"""The two textbook backtrackers. They differ only in the cells' order and the pieces tried there.

Both yield every placement, so they walk through all permutations of identical pieces.
"""

from collections.abc import Iterator, Sequence

from clausework.errors import Unsupported
from clausework.puzzles.jigsaw import FLAT, Edges, Jigsaw, JigsawSolution, turned
from clausework.puzzles.jigsaw.pieces import Cell, neighbour
from clausework.solvers.known_solvers import solver
from clausework.worker.run import Run

#: The cells in the order in which they are filled, each with the pieces to try there.
Agenda = Sequence[tuple[Cell, Sequence[int]]]


def row_major(puzzle: Jigsaw, run: Run | None = None) -> Iterator[JigsawSolution]:
    """Fill the cells in reading order, trying every free piece in every rotation.

    >>> len(list(row_major(Jigsaw(2, 2, [("FLAT", "OUTER", "INNER", "FLAT")] * 4))))
    24
    """
    every_piece = range(len(puzzle.pieces))
    return _backtrack(puzzle, [(cell, every_piece) for cell in puzzle.cells], run or Run())


def grouped(puzzle: Jigsaw, run: Run | None = None) -> Iterator[JigsawSolution]:
    """Place the corners, then the borders, then the interior, each from its own group of pieces."""
    if puzzle.rim != "flat" or min(puzzle.shape) == 1 < max(puzzle.shape):
        raise Unsupported("grouping needs a flat rim, and at least two rows and two columns")
    groups = group_by_flat_sides(puzzle.pieces)
    rim_sides = {cell: sum(puzzle.on_rim(*cell)) for cell in puzzle.cells}
    cells = sorted(puzzle.cells, key=lambda cell: -rim_sides[cell])
    return _backtrack(puzzle, [(cell, groups[rim_sides[cell]]) for cell in cells], run or Run())


def group_by_flat_sides(pieces: Sequence[Edges]) -> list[list[int]]:
    """At index k, the pieces with k flat sides: interior 0, borders 1, corners 2."""
    return [[p for p, edges in enumerate(pieces) if edges.count(FLAT) == k] for k in range(5)]


def fits(puzzle: Jigsaw, shown: dict[Cell, Edges], cell: Cell, edges: Edges) -> bool:
    """Whether the cell can show these edges, given the rim and the cells that are filled."""
    for side, label in enumerate(edges):
        beside = shown.get(neighbour(cell, side))
        if beside and label != puzzle.mate(beside[(side + 2) % 4]):
            return False
    return puzzle.suits(*cell, edges)


def _backtrack(puzzle: Jigsaw, agenda: Agenda, run: Run) -> Iterator[JigsawSolution]:
    fixed = {entry[:2]: entry[2:] for entry in puzzle.fixed}
    placed: dict[Cell, tuple[int, int]] = {}
    shown: dict[Cell, Edges] = {}
    used: set[int] = set()

    def fill(cell: Cell, pieces: Sequence[int]) -> Iterator[bool]:
        """Put each fitting piece into the cell in turn; the cell is empty again at the end."""
        moves = ((piece, turns) for piece in pieces if piece not in used for turns in puzzle.turns)
        for piece, turns in moves:
            edges = turned(puzzle.pieces[piece], turns)
            if fixed.get(cell, (piece, turns)) == (piece, turns) and fits(
                puzzle, shown, cell, edges
            ):
                run.node()
                placed[cell], shown[cell] = (piece, turns), edges
                used.add(piece)
                yield True
                used.remove(piece)
                del placed[cell], shown[cell]

    # A stack instead of recursion, which Python limits to a thousand cells.
    stack = [fill(*agenda[0])]
    while stack:
        if not next(stack[-1], False):
            stack.pop()
        elif len(stack) < len(agenda):
            stack.append(fill(*agenda[len(stack)]))
        else:
            rows, columns = range(puzzle.height), range(puzzle.width)
            yield JigsawSolution(tuple(tuple(placed[r, c] for c in columns) for r in rows))


solver("jigsaw", "row-major", kind="textbook")(row_major)
solver("jigsaw", "grouped", kind="textbook", uses=["textbook/row-major"])(grouped)
