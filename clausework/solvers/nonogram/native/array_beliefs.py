"""Belief propagation with NumPy alone, for a single question. `beliefs` has the method.

All rows speak at once, and then all columns. A decided cell is one with overwhelming odds.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from clausework.puzzles.nonogram import UNDECIDED
from clausework.solvers.nonogram.native import guesses as guessing
from clausework.solvers.nonogram.native.board import Board

#: Log-odds: the bound on those of an undecided cell, and those of a decided one.
_MAX_LOG_ODDS, _CERTAIN = 9.0, 25.0
#: Shares below this are rounding errors.
_LEAST_SHARE = 1e-13


class _Lines:
    """The rows, or the columns. A block's place is its shift from the leftmost one."""

    def __init__(self, clues: Sequence[Sequence[int]], size: int) -> None:
        self.lengths = np.zeros((max(1, *map(len, clues)), len(clues), 1), np.intp)
        for line, clue in enumerate(clues):
            self.lengths[: len(clue), line, 0] = clue
        spans = np.where(self.lengths, self.lengths + 1, 0)
        slack = size + 1 - spans.sum(0)
        shifts, first = np.arange(min(slack.max(), size) + 1), np.arange(len(clues)) * (size + 1)
        #: By block, line and shift. Lines are padded with blocks of length 0, which go anywhere.
        self.fits = np.broadcast_to(shifts <= slack, (len(spans), len(clues), len(shifts)))
        starts = np.minimum(spans.cumsum(0) - spans + shifts, size - self.lengths)
        self.starts = starts + first[:, None]
        self.ends = self.starts + self.lengths
        self._clues = list(map(list, clues))

    def told(self, heard: Any) -> Any:
        """The log-odds that each line tells its cells, given those that it hears from them."""
        sums = np.pad(heard.cumsum(1), ((0, 0), (1, 0))).ravel()
        weights = np.where(self.fits, sums[self.ends] - sums[self.starts], -np.inf)
        weights = np.exp(weights - weights.max(2, keepdims=True))
        shares, carry = weights.copy(), np.ones(weights.shape[1:])
        for b, is_real in enumerate(self.lengths > 0):
            shares[b] *= carry
            carry = np.where(is_real, _scaled(shares[b]).cumsum(1), carry)
        carry = np.ones(weights.shape[1:])
        for b, is_real in reversed(list(enumerate(self.lengths > 0))):
            shares[b] = _scaled(shares[b] * carry)
            onward = _scaled(weights[b] * carry)[:, ::-1].cumsum(1)[:, ::-1]
            carry = np.where(is_real, onward, carry)
        begun = np.bincount(self.starts.ravel(), shares.ravel(), len(sums))
        ended = np.bincount(self.ends.ravel(), shares.ravel(), len(sums))
        black = (begun - ended).reshape(len(heard), -1).cumsum(1)[:, :-1]
        black = black.clip(_LEAST_SHARE, 1 - _LEAST_SHARE)
        return np.log(black / (1 - black)) - heard

    def wrong(self, grid: Any) -> int:
        """How many lines do not show their clue."""
        runs = [[len(run) for run in bytes(line).split(b"\0") if run] for line in grid.tolist()]
        return sum(shown != clue for shown, clue in zip(runs, self._clues, strict=True))


def _scaled(weights: Any) -> Any:
    return weights / np.maximum(weights.sum(1, keepdims=True), np.finfo(float).tiny)


class ArrayBeliefs:
    def __init__(self, board: Board) -> None:
        puzzle = board.puzzle
        self._rows = _Lines(puzzle.rows, puzzle.width)
        self._columns = _Lines(puzzle.columns, puzzle.height)
        self.known = np.array(board.grid(), np.int8)
        self.guess = np.zeros_like(self.known)
        self.forget()

    def forget(self) -> None:
        self._across, self._down, self._bias = np.zeros((3, *self.known.shape))

    def anneal(self, field: Any, sweeps: int, rate: float) -> None:
        for sweep in range(1, sweeps + 1):
            self._across = self._rows.told(self._heard(self._down))
            self._down = self._columns.told(self._heard(self._across).T).T
            belief = self._heard(self._across + self._down)
            self.guess = (belief > 0).astype(np.int8)
            self._bias = np.log(field) + rate * sweep * belief
            if not self._rows.wrong(self.guess) and not self._columns.wrong(self.guess.T):
                return

    def odds(self) -> Any:
        return np.exp(self._across + self._down)

    def wrong_lines(self) -> int:
        return self._rows.wrong(self.guess) + self._columns.wrong(self.guess.T)

    def _heard(self, told: Any) -> Any:
        bounded = (told + self._bias).clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS)
        return np.where(self.known == UNDECIDED, bounded, _CERTAIN * (2 * self.known - 1))


def guesses(board: Board, seed: int) -> Iterator[guessing.Guess]:
    return guessing.guesses(ArrayBeliefs(board), seed)
