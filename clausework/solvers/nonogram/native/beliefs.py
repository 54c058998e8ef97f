"""Belief propagation between rows and columns, for black and white, compiled.

A line tells each of its cells the odds of being black. It weighs all placements of its blocks by
what the crossing lines say, in one pass forwards and one backwards. A block's place is its *shift*
from the leftmost place that the clue allows.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from clausework.puzzles.nonogram import UNDECIDED, Nonogram
from clausework.solvers.kernels import borrowing, helper, inlined
from clausework.solvers.nonogram.native import guesses as guessing
from clausework.solvers.nonogram.native.compiled import CompiledBoard
from clausework.solvers.nonogram.native.line_kernel import LENGTH

#: Odds stay within this factor of even, so that the other value can always come back.
_MAX_ODDS = 1e4
#: Shares below this are rounding errors.
_LEAST_SHARE = 1e-13
_BITS_OF_ONE = 0x3FF << 52


class Network(NamedTuple):
    #: The length of each block; those of a line start at `first_block[line]`.
    lengths: Any
    first_block: Any
    #: For each block, the least and the greatest shift that still has any weight.
    shifts: Any
    #: The lines that have an undecided cell, and the grid.
    open_lines: Any
    known: Any
    #: By line and cell: the odds that the line tells the cell.
    told: Any
    #: By row and column: the odds that a cell adds on its own, and its likelier value.
    bias: Any
    guess: Any


class Workspace(NamedTuple):
    """For one line at a time."""

    #: By cell: the odds that it brings, or 1 if it is decided.
    odds: Any
    #: By cell, from index 1: 1 if it may be white. By position: the white cells before it.
    white: Any
    whites_before: Any
    #: By block and shift: its own weight, and that of all ways to place the blocks up to it.
    weight: Any
    forward: Any
    #: By shift: the weight that the neighbouring block hands on.
    carry: Any
    #: By cell: how much more likely it is to be black than the cell before it.
    change: Any


@borrowing
def anneal(net: Network, space: Workspace, field: Any, sweeps: int, rate: float) -> bool:
    """Sweep over the lines until the guess is a solution, or `sweeps` times.

    After sweep t, a cell's bias is its `field` times its belief to the power `rate * t`.
    """
    for sweep in range(1, sweeps + 1):
        for line in net.open_lines:
            _update_line(net, space, line)
        _reinforce(net, field, rate * sweep)
        if not wrong_lines(net, np.intp(1)):
            return True
    return False


@helper
def _update_line(net: Network, space: Workspace, line: int) -> None:
    height, width = net.known.shape
    size = width if line < height else height
    first, stop = net.first_block[line], net.first_block[line + 1]
    odds, white, whites_before = space.odds, space.white, space.whites_before
    for p in range(size):
        row, column = (line, p) if line < height else (p, line - height)
        heard = net.told[height + p, row] if line < height else net.told[p, column]
        known = net.known[row, column]
        odds[p] = _bounded(heard * net.bias[row, column]) if known == UNDECIDED else 1.0
        white[p + 1], whites_before[p + 1] = known != 1, whites_before[p] + (known == 0)
    white[size + 1] = 1.0
    lengths, shifts = net.lengths[first:stop], net.shifts[first:stop]
    total = _forwards(space, lengths, shifts, size)
    # On very long lines the weights can leave the range of a float. Such a line says nothing new.
    if 0 < total < np.inf:
        _backwards(space, lengths, shifts, size, total)
        share = 0.0
        for p in range(size):
            share += space.change[p]
            net.told[line, p] = max(share, _LEAST_SHARE) / (max(1 - share, _LEAST_SHARE) * odds[p])


@helper
def _forwards(space: Workspace, lengths: Any, shifts: Any, size: int) -> float:
    """The weight of all placements. Each block is scaled by the total of the one before."""
    odds, white, whites_before, weight, forward, carry, _ = space
    for shift in range(size + 1):
        carry[shift] = 0.0
    carry[0], total, least, leftmost = 1.0, 1.0, 0, 0
    for b in range(len(lengths)):
        length, window = lengths[b], 1 / total
        for p in range(leftmost + least, leftmost + least + length):
            window *= odds[p]
        before = total = 0.0
        for shift in range(least, shifts[b, 1] + 1):
            start = leftmost + shift
            before = (before + carry[shift]) * white[start]
            fits = whites_before[start + length] == whites_before[start]
            weight[b, shift] = window if fits else 0.0
            forward[b, shift] = carry[shift] = before * weight[b, shift]
            total += carry[shift]
            window *= odds[start + length] / odds[start]
        least, leftmost = shifts[b, 0], leftmost + length + 1
    total = 0.0
    for shift in range(least, size + 2 - leftmost):
        total = total * white[leftmost + shift - 1] + carry[shift]
    return total


@helper
def _backwards(space: Workspace, lengths: Any, shifts: Any, size: int, total: float) -> None:
    """Fill `change` from the chance of each start, and drop the outer shifts that have none."""
    _, white, _, weight, forward, carry, change = space
    for p in range(size + 1):
        carry[p] = change[p] = 0.0
    leftmost = len(lengths)
    for length in lengths:
        leftmost += length
    highest = size + 1 - leftmost
    carry[highest] = 1 / total
    for b in range(len(lengths) - 1, -1, -1):
        length, least, greatest, after = lengths[b], shifts[b, 0], shifts[b, 1], 0.0
        leftmost -= length + 1
        for shift in range(highest, least - 1, -1):
            after = (after + carry[shift]) * white[leftmost + shift + length + 1]
            if shift <= greatest:
                carry[shift] = after * weight[b, shift]
                forward[b, shift] *= after
                change[leftmost + shift] += forward[b, shift]
                change[leftmost + shift + length] -= forward[b, shift]
        highest = greatest
        while least < greatest and forward[b, least] == 0:
            least += 1
        while least < greatest and forward[b, greatest] == 0:
            greatest -= 1
        shifts[b, 0], shifts[b, 1] = least, greatest


@helper
def _reinforce(net: Network, field: Any, power: float) -> None:
    height, width = net.known.shape
    for row in range(height):
        for column in range(width):
            belief = net.told[row, column] * net.told[height + column, row] * net.bias[row, column]
            known = net.known[row, column]
            net.guess[row, column] = belief > 1 if known == UNDECIDED else known
            net.bias[row, column] = field[row, column] * _rough_power(_bounded(belief), power)


@inlined
def _bounded(odds: float) -> float:
    return min(max(odds, 1 / _MAX_ODDS), _MAX_ODDS)


@inlined
def _rough_power(base: float, power: float) -> Any:
    """Within a few per cent, and far quicker than `**`: a float's bits are nearly its logarithm."""
    logarithm = np.float64(base).view(np.int64) - _BITS_OF_ONE
    return np.int64(int(logarithm * power) + _BITS_OF_ONE).view(np.float64)


@borrowing
def wrong_lines(net: Network, enough: Any) -> int:
    """How many lines of the guess do not show their clue, counted up to `enough`."""
    height, width = net.known.shape
    wrong = 0
    for line in net.open_lines:
        block, stop, run = net.first_block[line], net.first_block[line + 1], 0
        size = width if line < height else height
        for p in range(size + 1):
            if p < size and (net.guess[line, p] if line < height else net.guess[p, line - height]):
                run += 1
            elif run:
                if block == stop or net.lengths[block] != run:
                    break
                block, run = block + 1, 0
        wrong += run > 0 or block != stop
        if wrong == enough:
            break
    return wrong


class CompiledBeliefs:
    def __init__(self, board: CompiledBoard) -> None:
        self._net, self._space = _network(board)
        self.known, self.guess = self._net.known, self._net.guess

    def forget(self) -> None:
        self._net.told.fill(1)
        self._net.bias.fill(1)

    def anneal(self, field: Any, sweeps: int, rate: float) -> None:
        anneal(self._net, self._space, field, sweeps, rate)

    def odds(self) -> Any:
        (height, width), told = self.known.shape, self._net.told
        return told[:height, :width] * told[height:, :height].T

    def wrong_lines(self) -> int:
        return wrong_lines(self._net, len(self._net.open_lines))


def guesses(board: CompiledBoard, seed: int) -> Iterator[guessing.Guess]:
    """On the board as it is now. Its lines must be solved."""
    return guessing.guesses(CompiledBeliefs(board), seed)


def _network(board: CompiledBoard) -> tuple[Network, Workspace]:
    known, first_block = board.cells(), board.state.first_block
    (height, width), longest = known.shape, max(known.shape)
    lengths, blocks = board.state.blocks[:, LENGTH].copy(), np.diff(first_block)
    packed = np.diff(np.append(0, np.cumsum(lengths + 1))[first_block]) - 1
    shifts = np.zeros((len(lengths), 2), np.int64)
    shifts[:, 1] = np.repeat(np.repeat([width, height], [height, width]) - packed, blocks)
    is_open = known == UNDECIDED
    net = Network(
        lengths,
        first_block,
        shifts,
        open_lines=np.flatnonzero(np.append(is_open.any(axis=1), is_open.any(axis=0))),
        known=known,
        told=np.ones((height + width, longest)),
        bias=np.ones(known.shape),
        guess=np.zeros_like(known),
    )
    odds, white, carry, change = np.ones((4, longest + 2))
    weight, forward = np.zeros((2, blocks.max(), longest + 1))
    return net, Workspace(
        odds, white, np.zeros(longest + 1, np.int64), weight, forward, carry, change
    )


def warm_up() -> None:
    board = CompiledBoard(Nonogram([[1], [1]], [[1], [1]]))
    next(guesses(board, 0))
