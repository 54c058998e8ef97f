"""Local search: simulated annealing over all switches, then the best columns for its rows.

Each switch knows the sum of its line, so a move is judged in constant time and made in one pass
over the other side. Where a move would exceed the budget, it also releases a pressed switch.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from clausework.puzzles.berlekamp import Berlekamp
from clausework.solvers.berlekamp.native import vectors as vec
from clausework.solvers.berlekamp.native.columns import LANES
from clausework.solvers.berlekamp.native.problem import Problem
from clausework.solvers.kernels import borrowing, helper, inlined
from clausework.worker.run import load

#: Temperatures, in typical weights times (m n)^(1/4), from where a random board starts to freeze.
_HOT, _COLD = 0.36, 0.08
_GUESSES_PER_ROUND, _MOST_GUESSES = 24, 192
_POLISHING_STEPS = 1 << 28
_HEAVIEST_LINE, _OUTLIER = 30_000, 16


class _State(NamedTuple):
    """Switches 0..m-1 are the rows, and the columns follow."""

    #: `lines[s]` has the signs along switch s, padded.
    lines: Any
    #: +1, or -1 for a pressed switch.
    spins: Any
    #: The sum of each line, but for its own switch. A switch's padding lanes only ever get 0.
    fields: Any
    #: The pressed switches come first in `order`; `place` is its inverse.
    order: Any
    place: Any


def _rounded(problem: Problem) -> Any:
    """Weights are scaled down until any line's sum fits 16 bits. A guess need not be exact."""
    if not problem.is_weighted:
        return problem.signs
    # A few outliers are cut short, or they would round all the others away.
    sizes = np.abs(problem.signs[problem.signs != 0])
    most = _OUTLIER * np.sort(sizes)[len(sizes) * 49 // 50] if len(sizes) else 0
    signs = problem.signs.clip(-most, most)
    heaviest = max(np.abs(signs).sum(axis).max() for axis in (0, 1))
    return np.rint(signs / max(1, heaviest / _HEAVIEST_LINE)).astype(np.int16)


def _start(signs: Any) -> _State:
    m, n = signs.shape
    lines = np.zeros((m + n, -(-max(m, n) // LANES) * LANES), np.int16)
    lines[:m, :n], lines[m:, :m] = signs, signs.T
    fields = np.concatenate([signs.sum(1), signs.sum(0), np.zeros(LANES)]).astype(np.int16)
    return _State(lines, np.ones(m + n, np.int16), fields, np.arange(m + n), np.arange(m + n))


@inlined
def _random(seed: Any) -> Any:
    """One step of Knuth's MMIX generator, of which only the high bits are used."""
    return seed * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@inlined
def _below(seed: Any, limit: int) -> Any:
    return np.int64((seed >> np.uint64(33)) * np.uint64(limit) >> np.uint64(31))


@helper
def _toggle(state: _State, m: int, switch: int, pressed: int) -> int:
    """Returns the new number of pressed switches."""
    lines, spins, fields, order, place = state
    spins[switch] = -spins[switch]
    first, length = (m, len(spins) - m) if switch < m else (0, m)
    for at in range(0, length, LANES):
        line = vec.load(lines, switch * lines.shape[1] + at, LANES)
        line, old = vec.add(line, line), vec.load(fields, first + at, LANES)
        vec.store(
            fields, first + at, vec.add(old, line) if spins[switch] > 0 else vec.subtract(old, line)
        )
    edge = pressed if spins[switch] < 0 else pressed - 1
    other = order[edge]
    order[edge], order[place[switch]] = switch, other
    place[other], place[switch] = place[switch], edge
    return int(pressed - spins[switch])


@borrowing
def _anneal(
    state: _State, m: int, budget: int, temperatures: Any, noise: Any, seed: Any, best: Any
) -> None:
    """A sweep for each temperature. `best` gets the rows of the best state that ended a sweep."""
    lines, spins, fields, order, _ = state
    pressed: Any = np.intp(0)  # for a literal, `_toggle` would be compiled once more
    for switch in range(len(spins)):
        pressed += spins[switch] < 0
    gain, record = 0, -(1 << 40)
    for temperature in temperatures:
        for switch in range(len(spins)):
            seed = _random(seed)
            tolerated = temperature * noise[_below(seed, len(noise))]
            loss, released = spins[switch] * fields[switch], -1
            if pressed >= budget and spins[switch] > 0:
                if budget == 0:
                    continue
                seed = _random(seed)
                released = order[_below(seed, pressed)]
                loss -= fields[released]
                if (released < m) != (switch < m):
                    loss += 2 * lines[switch, released - m if switch < m else released]
            if loss <= tolerated:
                gain -= loss
                pressed = _toggle(state, m, switch, pressed)
                if released >= 0:
                    pressed = _toggle(state, m, released, pressed)
        if gain > record:
            record = gain
            for row in range(m):
                best[row] = spins[row] < 0


class Annealer:
    """Anneals again and again, each time from where it last ended."""

    def __init__(self, problem: Problem, seed: int) -> None:
        signs = _rounded(problem)
        self.problem, self._state = problem, _start(signs)
        typical = math.sqrt(np.square(signs, dtype=float).mean()) if problem.is_weighted else 1
        self._unit = typical * math.sqrt(math.sqrt(signs.size))
        self._rng = np.random.default_rng(seed)
        self._noise = self._rng.exponential(size=4096)

    def row_set(self, sweeps: int) -> Any:
        """The rows of a good board."""
        problem, best = self.problem, np.zeros(self.problem.m, np.uint8)
        # A slack budget is left out: it would only stand between a set and its complement.
        budget = problem.budget if problem.budget_binds else problem.m + problem.n
        cooling = np.linspace(_HOT, _COLD, sweeps) * self._unit
        seed = np.uint64(self._rng.integers(1 << 62))
        _anneal(
            self._state, problem.m, budget, np.append(cooling, [0] * 3), self._noise, seed, best
        )
        return best


def polished(problem: Problem, row_set: Any) -> tuple[Any, int]:
    """Change one row at a time while that helps, now with the parity of the presses too.

    Returns the row set and its excess.
    """
    changes = np.eye(problem.m + 1, problem.m, -1, np.uint8)
    for _ in range(1 + _POLISHING_STEPS // (problem.m**2 * problem.n)):
        excesses = problem.evaluate(changes ^ row_set)
        best = int(excesses.argmax())
        row_set = row_set ^ changes[best]
        if best == 0:
            break
    return row_set, int(excesses[best])


@lru_cache(maxsize=1)
def first_guess(problem: Problem, seed: int) -> tuple[Any, int]:
    """A row set and its excess, in a small part of the time that a proof will take.

    It stops early once a third of its anneals agree, as they soon do on a random board.
    """
    annealer, sweeps = Annealer(problem, seed), 4 * min(problem.m, 50)
    # With weights they seldom agree, so their number must grow no faster than the tree.
    doublings = (problem.m - 30) / 3 if problem.is_weighted else problem.m - 24
    most = min(_MOST_GUESSES, int(2 ** max(0, doublings))) if problem.m <= 100 else 1
    guesses: list[Any] = []
    while len(guesses) < most:
        guesses += [
            annealer.row_set(sweeps) for _ in range(min(most - len(guesses), _GUESSES_PER_ROUND))
        ]
        excesses = problem.evaluate(np.array(guesses))
        if 3 * np.sum(excesses == excesses.max()) >= len(guesses) > 1:
            break
    return polished(problem, guesses[excesses.argmax()])


def warm_up() -> None:
    load("clausework.solvers.berlekamp.native.problem")
    first_guess(Problem.of(Berlekamp([[1, 0], [0, 0]])), 0)
