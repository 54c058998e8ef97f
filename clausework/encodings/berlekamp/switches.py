"""The switch variables, which all encodings of the family start from."""

from collections.abc import Iterable
from typing import NamedTuple

from clausework.encodings.builder import Builder
from clausework.puzzles.berlekamp.model import Berlekamp, Board


class Switches(NamedTuple):
    rows: range
    columns: range


class Sides(NamedTuple):
    """A board as lines along its longer side, for encodings that decide only the shorter one."""

    #: The switches that the solver decides.
    deciding: range
    #: The others, and the entries of each, which cross the deciding ones in order.
    following: range
    lines: Board


def switch_variables(puzzle: Berlekamp, cnf: Builder, symmetry_breaking: bool) -> Switches:
    """A set and its complement give one board, but k presses may allow only one of the two."""
    rows, columns = cnf.block("row", range(puzzle.height)), cnf.block("column", range(puzzle.width))
    if symmetry_breaking and puzzle.presses is None:
        cnf.breaks_symmetry("complement")
        with cnf.group("one switch stays off", redundant=True):
            shorter = min(rows, columns, key=len)
            for component in puzzle.components:
                own = [(rows if side == "row" else columns)[index] for side, index in component]
                cnf.add([-next((switch for switch in own if switch in shorter), own[0])])
    return Switches(rows, columns)


def sides(puzzle: Berlekamp, switches: Switches) -> Sides:
    if puzzle.height > puzzle.width:
        return Sides(switches.columns, switches.rows, lines_of(puzzle))
    return Sides(switches.rows, switches.columns, lines_of(puzzle))


def lines_of(puzzle: Berlekamp) -> Board:
    is_tall = puzzle.height > puzzle.width
    return puzzle.entries if is_tall else list(zip(*puzzle.entries, strict=True))


def size_of(line: Iterable[int]) -> int:
    """The weight of its bulbs, lit or dark. On a plain board that is their number."""
    return sum(map(abs, line))
