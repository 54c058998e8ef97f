"""Probing, compiled: FP1 of Wu et al., "An efficient approach to solving nonograms" (2013).

Probes mostly succeed next to decided cells, as pbnsolve's author found. Those cells go first, and
the others are tried only when they yield nothing.
"""

from typing import Any, NamedTuple

import numpy as np

from clausework.solvers.kernels import borrowing, helper, inlined, trailing_zeros
from clausework.solvers.nonogram.native.board import FRONTIER
from clausework.solvers.nonogram.native.grid_kernel import (
    LINES_SOLVED,
    TRAIL_SIZE,
    State,
    allows,
    bit,
    open_cells,
    remove,
    take_back,
    try_colour,
    unpacked,
)

#: The places in `Probes.progress`. `NEIGHBOURS` is how many decided ones a cell needs for now.
CLOCK, NEXT_CELL, QUIET_CELLS, NEIGHBOURS = range(4)
CONTRADICTION, FINISHED, PAUSED = range(3)
NEVER = -1
#: Only a decided cell has the score 0.
_UNPROBED_SCORE = 1e-3


class Probes(NamedTuple):
    """What each cell's last probe found. It stands until a line that it touched changes."""

    #: How much the cell decides, whichever colour it has.
    score: Any
    probed_at: Any
    #: By cell, the touched rows and the touched columns as bits, modulo 64.
    touched: Any
    #: When a row, or a column, of each number modulo 64 last changed.
    changed_at: Any
    progress: Any
    agreed: Any


@helper
def _outdate(probes: Probes, removals: Any) -> None:
    """The probes that touched a line of these removals no longer stand."""
    progress, changed_at = probes.progress, probes.changed_at
    progress[CLOCK] += 1
    progress[QUIET_CELLS], progress[NEIGHBOURS] = 0, FRONTIER
    for removal in removals:
        row, column, _ = unpacked(removal)
        changed_at[0, row & 63] = changed_at[1, column & 63] = progress[CLOCK]


@borrowing
def assume(state: State, probes: Probes, row: int, column: int, colour: int) -> bool:
    if not _is_open(state.masks, row, column) or not allows(state.masks, row, column, colour):
        return bool(allows(state.masks, row, column, colour))
    mark = state.counters[TRAIL_SIZE]
    consistent = try_colour(state, row, column, colour)
    _outdate(probes, state.trail[mark : state.counters[TRAIL_SIZE]])
    return consistent


@borrowing
def undo(state: State, probes: Probes, mark: int) -> None:
    _outdate(probes, state.trail[mark : state.counters[TRAIL_SIZE]])
    take_back(state.masks, state.height, state.trail, state.counters, mark)


@borrowing
def probe(state: State, probes: Probes, least_neighbours: int, max_lines: int) -> int:
    """Probe cells in a circle until none yields anything, pausing after about `max_lines`.

    It leaves out the cells with fewer decided neighbours than `least_neighbours`.
    """
    counters, progress, cells = state.counters, probes.progress, state.height * state.width
    stop = counters[LINES_SOLVED] + max_lines
    while counters[LINES_SOLVED] < stop:
        if progress[QUIET_CELLS] >= cells:
            if progress[NEIGHBOURS] <= least_neighbours:
                return FINISHED
            progress[NEIGHBOURS], progress[QUIET_CELLS] = progress[NEIGHBOURS] - 1, 0
        cell = progress[NEXT_CELL]
        progress[NEXT_CELL] = cell + 1 if cell + 1 < cells else 0
        progress[QUIET_CELLS] += 1
        row, column = divmod(cell, state.width)
        if not _is_open(state.masks, row, column):
            probes.score[cell], probes.probed_at[cell] = 0, NEVER
        elif not _is_outdated(probes, cell):
            continue
        elif _decided_neighbours(state, row, column) < progress[NEIGHBOURS]:
            probes.score[cell], probes.probed_at[cell] = _UNPROBED_SCORE, NEVER
        elif not _probe_cell(state, probes, cell):
            return CONTRADICTION
    return PAUSED


@helper
def _is_open(masks: Any, row: int, column: int) -> Any:
    return open_cells(masks, row, column >> 6) & bit(column) != 0


@inlined
def _decided_neighbours(state: State, row: int, column: int) -> int:
    """The rim counts as decided."""
    decided = 0
    for r, c in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
        decided += not (
            0 <= r < state.height and 0 <= c < state.width and _is_open(state.masks, r, c)
        )
    return decided


@inlined
def _is_outdated(probes: Probes, cell: int) -> Any:
    outdated = probes.probed_at[cell] == NEVER
    for side in range(2):
        lines = probes.touched[cell, side]
        while lines and not outdated:
            outdated = probes.changed_at[side, trailing_zeros(lines)] > probes.probed_at[cell]
            lines &= lines - np.uint64(1)
    return outdated


@helper
def _probe_cell(state: State, probes: Probes, cell: int) -> bool:
    """Make the removals that all consistent colours of the cell agree on; False if it has none.

    What is left is a union of states in which every line is solved, so every line still is.
    """
    masks, trail, counters, agreed = state.masks, state.trail, state.counters, probes.agreed
    row, column = divmod(cell, state.width)
    mark, weakness = counters[TRAIL_SIZE], 0.0
    agreeing: Any = np.intp(-1)  # for a literal, `_agree` would be compiled once more
    rows = columns = np.uint64(0)
    for colour in range(masks.shape[1]):
        if not allows(masks, row, column, colour):
            continue
        if try_colour(state, row, column, colour):
            weakness += 1 / (counters[TRAIL_SIZE] - mark)
            agreeing = _agree(masks, trail[mark : counters[TRAIL_SIZE]], agreed, agreeing)
        for index in range(mark, counters[TRAIL_SIZE]):
            r, c, _ = unpacked(trail[index])
            rows, columns = rows | bit(r), columns | bit(c)
        take_back(masks, state.height, trail, counters, mark)
    if agreeing < 0:
        probes.probed_at[cell] = NEVER
        return False
    probes.score[cell], probes.probed_at[cell] = 1 / weakness, probes.progress[CLOCK]
    probes.touched[cell, 0], probes.touched[cell, 1] = rows, columns
    for index in range(agreeing):
        remove(masks, state.height, trail, counters, agreed[index])
    if agreeing:
        _outdate(probes, trail[mark : counters[TRAIL_SIZE]])
    return True


@helper
def _agree(masks: Any, removals: Any, agreed: Any, count: int) -> int:
    """Keep those of the first `count` agreed removals that hold now. With -1, start from all."""
    kept = 0
    for removal in removals if count < 0 else agreed[:count]:
        row, column, colour = unpacked(removal)
        agreed[kept] = removal
        kept += not allows(masks, row, column, colour)
    return kept
