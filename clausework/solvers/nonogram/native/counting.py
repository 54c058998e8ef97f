"""Counting solutions without listing them.

The undecided cells fall into parts that no line ties together, and the counts of the parts
multiply. A part is swept cell by cell, keeping a count for each combination of the states of its
lines. Where those are too many, it branches until the part falls apart or has shrunk. A
line's states are the nodes of a minimal decision diagram over its undecided cells.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from itertools import accumulate, pairwise
from typing import NamedTuple

from clausework.puzzles.nonogram import UNDECIDED, Line
from clausework.puzzles.nonogram.model import Grid
from clausework.puzzles.nonogram.placements import blocks_of
from clausework.solvers.nonogram.native.board import Board, Cell
from clausework.solvers.nonogram.native.deduction import compiled
from clausework.solvers.nonogram.native.search import DEAD_END, Branching, leaves
from clausework.worker.run import Run

#: By node and colour: the node of the next layer, or `NOWHERE`.
Layer = Sequence[Sequence[int]]
NOWHERE = -1

#: The states that a sweep may hold: first for a quick look or within a search, then in earnest.
_FEW_STATES, _MANY_STATES = 4_000, 400_000
#: A part that was too large is looked at again when this share of its cells is left.
_SHRUNK = 0.7
_SECONDS_PER_REPORT = 0.05


class Stretch(NamedTuple):
    """Undecided cells of a line that do not depend on its others. Paths lead from node 0 to 0."""

    cells: Sequence[Cell]
    layers: Sequence[Layer]


def stretches(line: Line, grid: Grid, colours: int) -> Iterator[Stretch]:
    """The line, cut wherever all its completions pass through one node. It must have some."""
    moves = _automaton(line, colours)
    values = [grid[r][c] for r, c in line.cells]
    reached = [{0}]
    for value in values:
        allowed = range(colours + 1) if value == UNDECIDED else [value]
        reached.append({moves[q][colour] for q in reached[-1] for colour in allowed} - {NOWHERE})
    # Backwards, states that have the same completions share a node.
    node_of = dict.fromkeys({len(moves) - 1, len(moves) - 1 - bool(line.clue)}, 0)
    cells: list[Cell] = []
    layers: list[Layer] = []
    for cell, value, states in reversed(list(zip(line.cells, values, reached, strict=False))):
        if value != UNDECIDED:
            node_of = {q: node_of[moves[q][value]] for q in states if moves[q][value] in node_of}
            continue
        exits = {q: tuple(node_of.get(target, NOWHERE) for target in moves[q]) for q in states}
        nodes = sorted({row for row in exits.values() if max(row) != NOWHERE})
        number = {row: node for node, row in enumerate(nodes)}
        node_of = {q: number[row] for q, row in exits.items() if row in number}
        cells.append(cell)
        layers.append(nodes)
        if len(nodes) == 1:
            yield Stretch(cells[::-1], layers[::-1])
            cells, layers = [], []


def _automaton(line: Line, colours: int) -> list[list[int]]:
    """By state and colour, the next state. A state is a gap, or a cell of a block just read."""
    moves: list[list[int]] = []

    def add_state(*exits: tuple[int, int]) -> None:
        """Each exit is a colour, and how many states further it leads."""
        steps = dict(exits)
        moves.append([len(moves) + steps[c] if c in steps else NOWHERE for c in range(colours + 1)])

    blocks = blocks_of(line.clue, line.colours)
    for b, (length, colour, gap) in enumerate(blocks):
        add_state((0, 0), (colour, 1))
        for _ in range(length - 1):
            add_state((colour, 1))
        touching = [] if gap else [(block.colour, 2) for block in blocks[b + 1 : b + 2]]
        add_state((0, 1), *touching)
    add_state((0, 0))
    return moves


Part = Sequence[Stretch]


def parts_of(board: Board, run: Run, among: Collection[Cell] | None = None) -> list[Part]:
    """The independent parts of the undecided cells, smallest first. Lines must be solved."""
    puzzle, grid = board.puzzle, board.grid()
    cells = {(r, c) for r, c in among or puzzle.cells if grid[r][c] == UNDECIDED}
    if not cells:
        return []
    lines = puzzle.lines
    found = [
        stretch
        for index in sorted({index for r, c in cells for index in (r, puzzle.height + c)})
        for stretch in stretches(lines[index], grid, puzzle.colours)
        if stretch.cells[0] in cells
    ]
    crossing = defaultdict(list)
    for index, stretch in enumerate(found):
        for cell in stretch.cells:
            crossing[cell].append(index)
    networkx = run.load("networkx")
    graph = networkx.Graph()
    graph.add_edges_from(crossing.values())
    groups = sorted(networkx.connected_components(graph), key=len)
    return [[found[index] for index in sorted(group)] for group in groups]


def swept(part: Part, max_states: int) -> int | None:
    """The part's solutions by dynamic programming; None if that needs more states."""
    by_rows, by_columns = (lambda cell: cell), (lambda cell: cell[::-1])
    key = min(by_rows, by_columns, key=lambda key: _sweep_width(part, key))
    # A state is one integer, with a field of bits for the node of each stretch.
    steps, offset = defaultdict(list), 0
    for stretch in part:
        bits = max(map(len, stretch.layers)).bit_length()
        for cell, layer in zip(stretch.cells, stretch.layers, strict=True):
            steps[cell].append((offset, (1 << bits) - 1, layer))
        offset += bits
    counts = {0: 1}
    for cell in sorted(steps, key=key):
        (shift, mask, layer), (other_shift, other_mask, other_layer) = steps[cell]
        changes = {
            node << shift | other << other_shift: [
                (to - node << shift) + (other_to - other << other_shift)
                for to, other_to in zip(exits, other_exits, strict=True)
                if NOWHERE not in (to, other_to)
            ]
            for node, exits in enumerate(layer)
            for other, other_exits in enumerate(other_layer)
        }
        fields = mask << shift | other_mask << other_shift
        following: dict[int, int] = defaultdict(int)
        for state, ways in counts.items():
            for change in changes[state & fields]:
                following[state + change] += ways
        if len(counts := following) > max_states:
            return None
    return sum(counts.values())


def _sweep_width(part: Part, key: Callable[[Cell], tuple[int, ...]]) -> float:
    """The logarithm of a bound on the states, when cells are taken in that order."""
    growth: dict[Cell, float] = defaultdict(float)
    for cells, layers in part:
        sizes = [*map(len, layers), 1]
        for cell, (size, next_size) in zip(cells, pairwise(sizes), strict=True):
            growth[cell] += math.log(next_size / size)
    return max(accumulate(growth[cell] for cell in sorted(growth, key=key)))


def count_by_sweeps(board: Board, run: Run) -> int | None:
    """The count, if every part is quick to sweep."""
    total = 1
    for part in parts_of(board, run):
        if (count := swept(part, _FEW_STATES)) is None:
            return None
        total *= count
    return total


def count_by_search(board: Board, run: Run, known: int = 0) -> int:
    """The count, or any number from the run's limit up to it. `known` is a lower bound."""
    next_report = 0.0

    def report(at_least: int) -> None:
        nonlocal known, next_report
        known = max(known, at_least)
        if run.seconds >= next_report:
            run.counted(known)
            next_report = run.seconds + _SECONDS_PER_REPORT

    report(known)
    return _product(board, run, None, _MANY_STATES, report)


def _product(
    board: Board,
    run: Run,
    among: Collection[Cell] | None,
    max_states: int,
    report: Callable[[int], None],
) -> int:
    total, parts = 1, parts_of(board, run, among)
    for part in parts:
        if (count := swept(part, max_states)) is None:
            # Only in the last part is it known that the others have solutions.
            scale = total if part is parts[-1] else 0
            board = compiled(board, run)
            count = _branched(board, run, part, scale, report)
        if (total := total * count) == 0:
            break
    return total


def _branched(board: Board, run: Run, part: Part, scale: int, report: Callable[[int], None]) -> int:
    cells, total = sorted({cell for stretch in part for cell in stretch.cells}), 0
    undecided = board.undecided()

    def branch() -> Branching:
        if not board.look_ahead():
            return DEAD_END
        has_shrunk = undecided - board.undecided() >= (1 - _SHRUNK) * len(cells)
        cell = None if has_shrunk else board.best_cell(cells)
        return cell and (cell, board.colours(cell))

    def report_more(more: int) -> None:
        report(scale * (total + more))

    with closing(leaves(board, run, branch)) as found:
        for _ in found:
            total += _product(board, run, cells, _FEW_STATES, report_more)
            report_more(0)
            if total >= (run.request.limit or math.inf):
                break
    return total
