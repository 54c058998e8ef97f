"""Line solving over a whole grid, compiled.

Lines are numbered rows first. The one kind of change is a *removal*: a cell loses a colour. The
trail lists the removals in order, so that any number of them can be taken back.
"""

from typing import Any, NamedTuple

import numpy as np

from clausework.solvers.kernels import borrowing, helper, inlined, popcount, trailing_zeros
from clausework.solvers.nonogram.native.line_kernel import narrow

#: The places in `State.counters`.
TRAIL_SIZE, QUEUE_HEAD, QUEUE_TAIL, LINES_SOLVED = range(4)
#: A power of two, and more than the lines of any puzzle.
QUEUE_SIZE = 2048


class State(NamedTuple):
    height: int
    width: int
    #: By line, colour and word: the cells that may have the colour.
    masks: Any
    #: A row for each block of each line; those of a line start at `first_block[line]`.
    blocks: Any
    first_block: Any
    trail: Any
    #: The lines to solve, as a ring, and whether each line is among them.
    queue: Any
    queued: Any
    counters: Any
    scratch: Any
    narrowed: Any
    #: The `line_solver` for the width of the masks.
    solver: int


@inlined
def _removal(row: int, column: int, colour: int) -> int:
    return row << 16 | column << 6 | colour


@inlined
def unpacked(removal: int) -> tuple[int, int, int]:
    return removal >> 16, removal >> 6 & 1023, removal & 63


@inlined
def bit(position: int) -> Any:
    return np.uint64(1) << np.uint64(position & 63)


@inlined
def allows(masks: Any, row: int, column: int, colour: int) -> Any:
    return masks[row, colour, column >> 6] & bit(column) != 0


@helper
def _toggle(masks: Any, height: int, removal: int) -> None:
    """Make a removal, or take it back."""
    row, column, colour = unpacked(removal)
    masks[row, colour, column >> 6] ^= bit(column)
    masks[height + column, colour, row >> 6] ^= bit(row)


@helper
def remove(masks: Any, height: int, trail: Any, counters: Any, removal: int) -> None:
    _toggle(masks, height, removal)
    trail[counters[TRAIL_SIZE]] = removal
    counters[TRAIL_SIZE] += 1


@helper
def _enqueue(queue: Any, queued: Any, counters: Any, line: int) -> None:
    queue[counters[QUEUE_TAIL] & QUEUE_SIZE - 1] = line
    counters[QUEUE_TAIL] += 1 - queued[line]
    queued[line] = 1


@inlined
def open_cells(masks: Any, row: int, word: int) -> Any:
    """The bits of the cells that may have several colours."""
    once = twice = np.uint64(0)
    for colour in range(masks.shape[1]):
        once, twice = once | masks[row, colour, word], twice | once & masks[row, colour, word]
    return twice


@borrowing
def count_open(masks: Any, height: int) -> int:
    total = 0
    for row in range(height):
        for word in range(masks.shape[2]):
            total += popcount(open_cells(masks, row, word))
    return total


@helper
def _propagate(state: State, by_rules: Any) -> bool:
    """Solve the queued lines, and those that they change. Leaves the queue empty."""
    height, width, masks, blocks, first, trail, queue, queued, counters = state[:9]
    scratch, narrowed = state.scratch, state.narrowed
    consistent = True
    while counters[QUEUE_HEAD] < counters[QUEUE_TAIL]:
        line = queue[counters[QUEUE_HEAD] & QUEUE_SIZE - 1]
        counters[QUEUE_HEAD] += 1
        queued[line] = 0
        if not consistent:
            continue
        counters[LINES_SOLVED] += 1
        is_row, clue = line < height, blocks[first[line] : first[line + 1]]
        size = width if is_row else height
        arguments = masks, line * len(narrowed), clue, size, by_rules, scratch, narrowed
        consistent = narrow(state.solver, arguments)
        for colour in range(len(narrowed) if consistent else 0):
            for word in range(narrowed.shape[1]):
                lost = masks[line, colour, word] & ~narrowed[colour, word]
                if by_rules and lost:  # only the complete solver is done after one round
                    _enqueue(queue, queued, counters, line)
                while lost:
                    cell, lost = 64 * word + trailing_zeros(lost), lost & lost - np.uint64(1)
                    row, column = (line, cell) if is_row else (cell, line - height)
                    remove(masks, height, trail, counters, _removal(row, column, colour))
                    _enqueue(queue, queued, counters, height + cell if is_row else cell)
    return consistent


@borrowing
def solve_all_lines(state: State, by_rules: bool) -> bool:
    for line in range(state.height + state.width):
        _enqueue(state.queue, state.queued, state.counters, line)
    return _propagate(state, by_rules)


@helper
def try_colour(state: State, row: int, column: int, colour: int) -> bool:
    """Leave the cell that colour alone, which it must have, and solve the lines."""
    for other in range(state.masks.shape[1]):
        if other != colour and allows(state.masks, row, column, other):
            removal = _removal(row, column, other)
            remove(state.masks, state.height, state.trail, state.counters, removal)
    _enqueue(state.queue, state.queued, state.counters, row)
    _enqueue(state.queue, state.queued, state.counters, state.height + column)
    return _propagate(state, np.bool_(False))  # a literal would be compiled apart


@helper
def take_back(masks: Any, height: int, trail: Any, counters: Any, mark: int) -> None:
    for index in range(mark, counters[TRAIL_SIZE]):
        _toggle(masks, height, trail[index])
    counters[TRAIL_SIZE] = mark
