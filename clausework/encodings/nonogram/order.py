"""Order: a block's start as a ladder of "at or before" variables.

Variables:
    black[r, c]      the cell is black; with colours, colour[r, c][k] for each colour k
    started[b, p]    in a line, block b starts at or before cell p
    covers[b, p]     block b covers cell p; only with `cover=true`

ended[b, p], "block b lies wholly before cell p", is another name for started[b, p - length].

Clause groups:
    a started block stays started        started[b, p] -> started[b, p + 1]
    blocks keep their order              started[b + 1, p] -> ended[b, p - gap]
    inside a block is its colour         started[b, p] and not ended[b, p] -> black[p]
    between blocks is background         ended[b, p] and not started[b + 1, p] -> not black[p]
With `cover=true`, the last two give way to:
    covering is starting and not ending  covers[b, p] <-> started[b, p] and not ended[b, p]
    a cell has the colour of its cover   black[p] <-> some covers[b, p]

A line of n cells with k blocks that can each move by s cells has ks variables and about 4ks + n
clauses, none longer than 3; cover variables about double both. The solution determines them all.

Source: the order encoding of integers is that of Tamura, Taga, Kitagawa and Banbara, "Compiling
finite linear CSP into SAT" (2009).
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from clausework.encodings.builder import Builder
from clausework.encodings.known_encodings import encoding
from clausework.encodings.nonogram.canvas import FALSE, TRUE, Canvas, Cells, OpenLine
from clausework.puzzles.nonogram import Nonogram
from clausework.puzzles.nonogram.placements import Block

Clauses = Iterator[Sequence[int]]


class Ladder(NamedTuple):
    """One block's variables, and its literals `started` and `ended` by cell."""

    block: Block
    starts: Sequence[int]
    variables: Sequence[int]
    started: Sequence[int]
    ended: Sequence[int]

    @property
    def span(self) -> range:
        """The cells that the block may cover."""
        return range(self.starts[0], self.starts[-1] + self.block.length)


@encoding("nonogram", "order", handles=["colours"])
def order(puzzle: Nonogram, cnf: Builder, cover: bool = False) -> Cells:
    canvas = Canvas(puzzle, cnf, by_cover=cover)
    steps = sum(length + 4 * starts for length, starts in canvas.freedoms) * (2 if cover else 1)
    cnf.expect(steps, 3 * steps, variables=steps // 4)
    for line in canvas.lines:
        ladders = [_ladder(cnf, line, b, starts) for b, starts in enumerate(line.starts)]
        with cnf.group("a started block stays started"):
            cnf.extend([(-a, b) for ladder in ladders for a, b in pairwise(ladder.variables)])
        with cnf.group("blocks keep their order"):
            cnf.add_folded(_keep_order(ladders))
        if cover:
            _paint_by_cover(cnf, line, ladders)
            continue
        with cnf.group("inside a block is its colour"):
            cnf.add_folded(_paint_inside(line, ladders))
        with cnf.group("between blocks is background"):
            cnf.add_folded(_clear_between(line, ladders))
    return canvas.cells


def _ladder(cnf: Builder, line: OpenLine, b: int, starts: Sequence[int]) -> Ladder:
    """The last start needs no variable, and an impossible one shares that of the one before."""
    variables = cnf.block(f"started[{line.name},{b}]", starts[:-1])
    started = [FALSE] * starts[0]
    for variable, (start, following) in zip(variables, pairwise(starts), strict=True):
        started += [variable] * (following - start)
    started += [TRUE] * (line.size - starts[-1])
    block = line.blocks[b]
    return Ladder(block, starts, variables, started, [FALSE] * block.length + started)


def _keep_order(ladders: Sequence[Ladder]) -> Clauses:
    for (block, _, _, _, ended), following in pairwise(ladders):
        for p, started in zip(following.starts, following.variables, strict=False):
            yield -started, ended[p - block.gap]


def _paint_inside(line: OpenLine, ladders: Sequence[Ladder]) -> Clauses:
    for ladder in ladders:
        started, ended, painted = ladder.started, ladder.ended, line.shows[ladder.block.colour]
        for p in ladder.span:
            if started[p] != ended[p]:
                yield -started[p], ended[p], painted[p]


def _clear_between(line: OpenLine, ladders: Sequence[Ladder]) -> Clauses:
    """The line's two ends act as a block that has always ended and one that never starts."""
    background = line.shows[0]
    before = [([TRUE] * line.size, 0)] + [(x.ended, x.starts[0] + x.block.length) for x in ladders]
    after = [(x.started, x.starts[-1]) for x in ladders] + [([FALSE] * line.size, line.size)]
    for (ended, first), (started, stop) in zip(before, after, strict=True):
        for p in range(first, stop):
            yield -ended[p], started[p], background[p]


def _paint_by_cover(cnf: Builder, line: OpenLine, ladders: Sequence[Ladder]) -> None:
    covering = line.no_causes()
    definitions: list[Sequence[int]] = []
    for b, ladder in enumerate(ladders):
        for p, covers in cnf.variables(f"covers[{line.name},{b}]", ladder.span).items():
            started, ended = ladder.started[p], ladder.ended[p]
            definitions += (-covers, started), (-covers, -ended), (-started, ended, covers)
            covering[ladder.block.colour][p].append(covers)
    with cnf.group("covering is starting and not ending"):
        cnf.add_folded(definitions)
    with cnf.group("a cell has the colour of its cover"):
        cnf.add_folded(line.painted_by(covering))
