"""Block position: a variable for each block and each cell where it can start.

Variables:
    black[r, c]    the cell is black; with colours, colour[r, c][k] for each colour k
    start[b, p]    in a line, block b starts at cell p

Clause groups:
    each block starts once               exactly one start[b, p], in the encoding `amo`
    blocks keep their order              start[b, p] -> some start[b + 1, q], q >= p + length + gap
    a cell has the colour of its cover   black[p] <-> some start[b, q] with q <= p < q + length

A line of n cells with k blocks that can each move by s cells has k(s + 1) start variables and
O(ns) clauses, and O(k s^2) more with `amo=pairwise`. The solution determines every start variable,
but not the auxiliary variables of the other at-most-one encodings.

Source: this is the direct encoding of the block starts of Bosch's integer program, "Painting by
numbers" (Optima 65, 2001).
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from clausework.encodings.builder import AtMostOne, Builder
from clausework.encodings.known_encodings import encoding
from clausework.encodings.nonogram.canvas import Canvas, Cells, OpenLine
from clausework.puzzles.nonogram import Nonogram

Starts = Sequence[dict[int, int]]


@encoding("nonogram", "block-position", handles=["colours"])
def block_position(puzzle: Nonogram, cnf: Builder, amo: AtMostOne = "pairwise") -> Cells:
    canvas = Canvas(puzzle, cnf, by_cover=True)
    _expect(cnf, canvas.freedoms, amo)
    for line in canvas.lines:
        starts = [cnf.variables(f"start[{line.name},{b}]", s) for b, s in enumerate(line.starts)]
        with cnf.group("each block starts once"):
            for start in starts:
                cnf.exactly_one(start.values(), amo)
        with cnf.group("blocks keep their order"):
            cnf.extend(_keep_order(line, starts))
        with cnf.group("a cell has the colour of its cover"):
            cnf.add_folded(line.painted_by(_covering(line, starts)))
    return canvas.cells


def _expect(cnf: Builder, freedoms: Sequence[tuple[int, int]], amo: AtMostOne) -> None:
    pairs = sum(starts * starts for _, starts in freedoms) // 2
    variables = sum(starts for _, starts in freedoms)
    clauses = sum(length * starts for length, starts in freedoms)
    clauses += pairs if amo == "pairwise" else 4 * variables
    cnf.expect(clauses, 3 * clauses + pairs, variables)


def _keep_order(line: OpenLine, starts: Starts) -> Iterator[Sequence[int]]:
    for (length, _, gap), (start, following) in zip(line.blocks, pairwise(starts), strict=False):
        positions, variables = list(following), list(following.values())
        for p, here in start.items():
            yield -here, *variables[bisect_left(positions, p + length + gap) :]


def _covering(line: OpenLine, starts: Starts) -> list[list[list[int]]]:
    """By colour and cell, the start variables that put a block there."""
    covering = line.no_causes()
    for (length, colour, _), start in zip(line.blocks, starts, strict=True):
        for p, here in start.items():
            for causes in covering[colour][p : p + length]:
                causes.append(here)
    return covering
