"""Integer starts: an integer for each block, in the representation that the option `integer` names.

Variables:
    black[r, c]    the cell is black; with colours, colour[r, c][k] for each colour k
    start[l, b]    the cell at which block b of line l starts; end[l, b] is that plus its length

Clause groups:
    blocks keep their order         end[l, b] + gap <= start[l, b + 1]
    inside a block is its colour    start[l, b] <= p < end[l, b] -> black[p]
    between blocks is background    end[l, b] <= p < start[l, b + 1] -> not black[p]

A line of n cells with k blocks that can each move by s cells has k integers, O(ks) conditions
`start <= p`, and O(ks + n) clauses on those. The solution determines every start.

Source: the usual constraint model of a nonogram, as in problem 12 of CSPLib.
"""

from typing import Any

from clausework.encodings.builder import Builder
from clausework.encodings.known_encodings import encoding
from clausework.encodings.nonogram.canvas import TRUE, Canvas, Cells, OpenLine
from clausework.puzzles.nonogram import Nonogram


@encoding("nonogram", "integer-starts", handles=["colours"])
def integer_starts(puzzle: Nonogram, cnf: Builder) -> Cells:
    canvas = Canvas(puzzle, cnf)
    steps = sum(length + 4 * starts for length, starts in canvas.freedoms)
    cnf.expect(steps, 3 * steps, variables=steps // 4)
    domains = {(line.name, b): own for line in canvas.lines for b, own in enumerate(line.starts)}
    starts = cnf.integers("start", domains)
    for line in canvas.lines:
        end: Any = 0
        earliest_end = gap_before = 0
        for b, (length, colour, gap) in enumerate(line.blocks):
            start = starts[line.name, b]
            earliest, latest = start.values[0], start.values[-1]
            with cnf.group("blocks keep their order"):
                cnf.require(end + gap_before <= start)
            with cnf.group("between blocks is background"):
                _paint(cnf, line, 0, end, start, range(earliest_end, latest))
            end, earliest_end, gap_before = start + length, earliest + length, gap
            with cnf.group("inside a block is its colour"):
                _paint(cnf, line, colour, start, end, range(earliest, latest + length))
        with cnf.group("between blocks is background"):
            _paint(cnf, line, 0, end, line.size, range(earliest_end, line.size))
    return canvas.cells


def _paint(cnf: Builder, line: OpenLine, colour: int, first: Any, stop: Any, cells: range) -> None:
    """Those of the cells that lie from `first` up to `stop` have the colour."""
    painted = line.shows[colour]
    cnf.add_folded(
        [cnf.define(p < first), cnf.define(stop <= p), painted[p]]
        for p in cells
        if painted[p] != TRUE
    )
