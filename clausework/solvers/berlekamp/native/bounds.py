"""Upper bounds on the excess that need no search, and no numba."""

import math
from typing import Any

import numpy as np

from clausework.puzzles.berlekamp import Berlekamp
from clausework.solvers.berlekamp.textbook import is_turned

#: The Gram matrix's largest eigenvalue is off by some m n 2^-53 of itself at most.
_ROUNDING_MARGIN = 1e-9


def signs_of(puzzle: Berlekamp) -> Any:
    """The signs as int8, or the weights as int64, turned to have no more rows than columns."""
    if puzzle.weights is None:
        bulbs = np.frombuffer(b"".join(map(bytes, puzzle.board)), np.int8)
        signs = 1 - 2 * bulbs.reshape(puzzle.shape)
    else:
        signs = np.array(puzzle.weights, np.int64)
    return signs.T if is_turned(puzzle) else signs


def spectral_bound(signs: Any) -> int:
    """For vectors of signs, x A y is at most |x| |y| times the largest singular value of A."""
    matrix = signs.astype(np.float64)
    eigenvalue = float(np.linalg.eigvalsh(matrix @ matrix.T)[-1])
    return math.floor(math.sqrt(eigenvalue * matrix.size) * (1 + _ROUNDING_MARGIN))


def budget_bound(signs: Any, budget: int) -> int:
    """Each switch gains what it would gain alone, and each crossing of two at most 4 weights."""
    m, n = signs.shape
    row_gains, column_gains = (
        np.concatenate([[0], np.cumsum(-2 * np.sort(signs.sum(axis)))]) for axis in (1, 0)
    )
    rows = np.arange(min(m, budget) + 1)
    columns = np.minimum(n, min(budget, m + n) - rows)
    gains = row_gains[rows] + np.maximum.accumulate(column_gains)[columns]
    crossings = rows * columns
    if signs.dtype == np.int64:  # at worst the heaviest bulbs
        crossings = np.append(0, np.sort(np.abs(signs), axis=None)[::-1].cumsum())[crossings]
    return int(signs.sum() + (gains + 4 * crossings).max())


def excess_step(signs: Any) -> int:
    """A switch changes the excess by twice its line's sum, whose parity never changes."""
    unit = max(1, int(np.gcd.reduce(signs, axis=None))) if signs.dtype == np.int64 else 1
    return unit * (2 if any((signs.sum(axis) // unit % 2).any() for axis in (0, 1)) else 4)


def excess_bound(signs: Any, budget: int) -> int:
    """The better of the bounds, lowered to an excess that the board's parity permits."""
    bound = min(spectral_bound(signs), budget_bound(signs, budget), int(np.abs(signs).sum()))
    return bound - (bound - int(signs.sum())) % excess_step(signs)


def lower_bound(puzzle: Berlekamp) -> int:
    """No switches that the presses can give leave fewer bulbs lit.

    >>> lower_bound(Berlekamp(["0000", "0101", "0011", "0110"]))
    4
    """
    signs = signs_of(puzzle)
    budget = sum(puzzle.shape) if puzzle.presses is None else puzzle.presses
    return (puzzle.total - excess_bound(signs, budget)) // 2
