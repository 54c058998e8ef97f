"""Block start: the arithmetic model, for Z3, with an integer for each block.

Variables:
    black[r, c]    the cell is black; with colours, colour[r, c][k] for each colour k
    start[b]       in a line, the cell at which block b starts

Constraint groups:
    blocks lie within their range        earliest <= start[b] <= latest
    blocks keep their order              start[b] + length + gap <= start[b + 1]
    a cell has the colour of its cover   black[p] <-> some block has p - length < start[b] <= p

All atoms are bounds and differences. A line of n cells with k blocks that can each move by s cells
has k integers and O(ks + n) atoms. The solution determines every start.

Source: the usual constraint model of a nonogram, as in problem 12 of CSPLib.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from clausework.encodings.known_encodings import encoding
from clausework.encodings.nonogram.canvas import FALSE, TRUE, Canvas, Cells, OpenLine
from clausework.puzzles.nonogram import Nonogram

if TYPE_CHECKING:
    from clausework.encodings.smt import SmtBuilder

#: Z3 takes about as much memory for an atom as a SAT solver for this many clauses.
_CLAUSES_PER_ATOM = 30


@encoding("nonogram", "block-start", kind="z3", handles=["colours"])
def block_start(puzzle: Nonogram, smt: SmtBuilder) -> Cells:
    import z3

    canvas = Canvas(puzzle, smt, by_cover=True)
    smt.expect(_CLAUSES_PER_ATOM * sum(length + starts for length, starts in canvas.freedoms))
    for line in canvas.lines:
        starts = [z3.Int(f"start[{line.name},{b}]") for b in range(len(line.blocks))]
        with smt.group("blocks lie within their range"):
            for start, possible in zip(starts, line.starts, strict=True):
                smt.require(start >= possible[0], start <= possible[-1])
        with smt.group("blocks keep their order"):
            for block, (start, following) in zip(line.blocks, pairwise(starts), strict=False):
                smt.require(following - start >= block.length + block.gap)
        with smt.group("a cell has the colour of its cover"):
            _paint(smt, line, starts)
    return canvas.cells


def _paint(smt: SmtBuilder, line: OpenLine, starts: Sequence[Any]) -> None:
    import z3

    covering = line.no_causes()
    for (length, colour, _), start, possible in zip(line.blocks, starts, line.starts, strict=True):
        for p in range(possible[0], possible[-1] + length):
            covering[colour][p].append(z3.And(start > p - length, start <= p))
    for cells, causes in zip(line.shows[1:], covering[1:], strict=True):
        for painted, covers in zip(cells, causes, strict=True):
            # Other SMT solvers reject a disjunction of fewer than two terms.
            covered = z3.Or(covers) if len(covers) > 1 else (covers or [z3.BoolVal(False)])[0]
            cell = z3.BoolVal(painted == TRUE) if painted in (TRUE, FALSE) else smt.term(painted)
            smt.require(cell == covered)
