"""Automaton: a line is a word of the regular language of its clue, unrolled over its cells.

The automaton has a state for each gap, which loops, and one for each cell of each block. Every
state reads one colour. A state has variables only at the cells where the starts can put it.

Variables:
    black[r, c]    the cell is black; with colours, colour[r, c][k] for each colour k
    at[q, p]       in a line, state q reads cell p

Clause groups:
    states follow the transitions        at[q, p] -> some successor at p + 1, and
                                         at[q, p] -> some predecessor at p - 1
    a cell has the colour of its state   cell p has colour k <-> some at[q, p] where q reads k

A line of n cells whose blocks can move by s cells has O(ns) variables and three times as many
clauses. The solution determines them all. Unit propagation decides every cell that a line forces.

Source: Pesant's regular constraint (CP 2004), with the support clauses of Bacchus, "GAC via unit
propagation" (CP 2007).
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clausework.encodings.builder import Builder
from clausework.encodings.known_encodings import encoding
from clausework.encodings.nonogram.canvas import FALSE, Canvas, Cells, OpenLine
from clausework.puzzles.nonogram import Nonogram


class State(NamedTuple):
    colour: int
    #: Its variable for each cell that it can read.
    at: dict[int, int]
    #: For a gap: whether it may be empty, so that the states on either side follow each other.
    optional: bool = False


@encoding("nonogram", "automaton", handles=["colours"])
def automaton(puzzle: Nonogram, cnf: Builder) -> Cells:
    canvas = Canvas(puzzle, cnf)
    variables = sum((length + 1) * starts for length, starts in canvas.freedoms)
    cnf.expect(3 * variables, 8 * variables, variables)
    for line in canvas.lines:
        states = _states(cnf, line)
        with cnf.group("states follow the transitions"):
            cnf.extend(_transitions(states, 1, end=line.size - 1))
            cnf.extend(_transitions(states[::-1], -1, end=0))
        with cnf.group("a cell has the colour of its state"):
            cnf.add_folded(line.painted_by(_readers(line, states), background=True))
    return canvas.cells


def _states(cnf: Builder, line: OpenLine) -> list[State]:
    states: list[State] = []

    def add(colour: int, cells: Sequence[int], optional: bool = False) -> None:
        at = cnf.variables(f"at[{line.name},{len(states)}]", cells)
        states.append(State(colour, at, optional))

    def add_gap(first: int, stop: int, optional: bool) -> None:
        add(0, [p for p in range(first, stop) if line.shows[0][p] != FALSE], optional)

    earliest_end, may_touch = 0, True
    for (length, colour, gap), starts in zip(line.blocks, line.starts, strict=True):
        add_gap(earliest_end, starts[-1], may_touch)
        for offset in range(length):
            add(colour, [start + offset for start in starts])
        earliest_end, may_touch = starts[0] + length, not gap
    add_gap(earliest_end, line.size, True)
    return states


def _transitions(states: Sequence[State], step: int, end: int) -> Iterator[Sequence[int]]:
    """Walking in one direction, each state leads on to another until the line's `end`."""
    for q, state in enumerate(states):
        skips = q + 1 < len(states) and states[q + 1].optional
        targets = [target.at for target in states[q + bool(state.colour) : q + 2 + skips]]
        for p, here in state.at.items():
            if p != end:
                yield [-here] + [at[p + step] for at in targets if p + step in at]


def _readers(line: OpenLine, states: Sequence[State]) -> list[list[list[int]]]:
    readers = line.no_causes()
    for colour, at, _ in states:
        for p, here in at.items():
            readers[colour][p].append(here)
    return readers
