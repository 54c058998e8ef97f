"""Patterns: a variable for each way to paint a whole line.

Variables:
    black[r, c]    the cell is black; with colours, colour[r, c][k] for each colour k
    pattern[i]     a line is painted in its i-th way

Clause group:
    a cell has the colour of its pattern   cell p has colour k <-> some pattern[i] that gives it k

Every cell has a colour, so some pattern holds; two patterns differ in a cell, so only one does.

A line of n cells with k blocks that can move by s cells has C(s + k, k) patterns, and n clauses
for each. They are counted first, and a puzzle with more than `limit` is refused. The solution
determines every variable. Unit propagation decides every cell that a line forces.

Source: the encoding of table constraints by Bacchus, "GAC via unit propagation" (CP 2007).
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from clausework.encodings.builder import Builder
from clausework.encodings.known_encodings import encoding
from clausework.encodings.nonogram.canvas import FALSE, Canvas, Cells, OpenLine
from clausework.errors import Unsupported
from clausework.puzzles.nonogram import Nonogram


@encoding("nonogram", "patterns", handles=["colours"])
def patterns(puzzle: Nonogram, cnf: Builder, limit: int = 500_000) -> Cells:
    canvas = Canvas(puzzle, cnf)
    variables = clauses = 0
    for line in canvas.lines:
        count = _count(line)
        variables, clauses = variables + count, clauses + count * line.size
        if variables > limit:
            raise Unsupported(
                f"the formula would be too large: the lines have over {limit:,} patterns, "
                "which is the option `limit`"
            )
    cnf.expect(clauses, 3 * clauses, variables)
    for line in canvas.lines:
        found = list(_patterns(line))
        variables_of_line = cnf.block(f"pattern[{line.name}]", range(len(found)))
        giving = line.no_causes()
        for variable, pattern in zip(variables_of_line, found, strict=True):
            for p, colour in enumerate(pattern):
                giving[colour][p].append(variable)
        with cnf.group("a cell has the colour of its pattern"):
            cnf.add_folded(line.painted_by(giving, background=True))
    return canvas.cells


def _count(line: OpenLine) -> int:
    """`ways[p]` counts the patterns of the first p cells with the blocks so far."""
    ways = _with_background(line, [1] + [0] * line.size)
    for (length, _, gap), starts in zip(line.blocks, line.starts, strict=True):
        ends = [0] * (line.size + 1)
        for start in starts:
            ends[start + length + gap] = ways[start]
        ways = _with_background(line, ends)
    return ways[-1]


def _with_background(line: OpenLine, ways: Sequence[int]) -> list[int]:
    extended = [ways[0]]
    for p, background in enumerate(line.shows[0]):
        extended.append(ways[p + 1] + (extended[p] if background != FALSE else 0))
    return extended


def _patterns(line: OpenLine) -> Iterator[bytes]:
    """A byte a cell. Each pattern agrees with the given cells."""
    painted = [0, *accumulate(background == FALSE for background in line.shows[0])]
    prefixes = [b""]
    for (length, colour, gap), starts in zip(line.blocks, line.starts, strict=True):
        prefixes = [
            prefix.ljust(start, b"\0") + bytes([colour] * length + [0] * gap)
            for prefix in prefixes
            for start in starts
            if start >= len(prefix) and painted[start] == painted[len(prefix)]
        ]
    return (p.ljust(line.size, b"\0") for p in prefixes if painted[len(p)] == painted[-1])
