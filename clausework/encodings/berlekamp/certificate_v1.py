"""The switching game with a bound on the lit bulbs. Frozen; see `frozen_v1`.

Variables:
    rows[r], columns[c]    the switch is on
    lit[r, c]              the bulb ends up lit

With weights, adders (Warners, 1998) give the weight of the lit bulbs in binary.
"""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from typing import Any

from clausework.encodings.frozen_v1 import FALSE, Clauses

KEYS = {"board", "presses", "weights"}
LABELS: set[str] = set()


def write(
    cnf: Clauses, puzzle: Mapping[str, Any], excluded: Sequence[Mapping[str, Any]], max_cost: int
) -> None:
    if "weights" in puzzle:
        _write_weighted(cnf, puzzle, excluded, max_cost)
        return
    board = puzzle["board"]
    rows, columns = cnf.variables(len(board)), cnf.variables(len(board[0]))
    lit = [
        _xor(cnf, row, -column if bulb == "1" else column)
        for row, bulbs in zip(rows, board, strict=True)
        for column, bulb in zip(columns, bulbs, strict=True)
    ]
    cnf.at_most(lit, max_cost)
    if "presses" in puzzle:
        _press_exactly(cnf, rows + columns, puzzle["presses"])
    # A set of switches and its complement give the same board, and no other set does.
    for solution in excluded:
        held = [row if r in solution["rows"] else -row for r, row in enumerate(rows)]
        held += [
            column if c in solution["columns"] else -column for c, column in enumerate(columns)
        ]
        cnf.add(*(-literal for literal in held))
        cnf.add(*held)


def _write_weighted(
    cnf: Clauses, puzzle: Mapping[str, Any], excluded: Sequence[Mapping[str, Any]], max_cost: int
) -> None:
    weights = puzzle["weights"]
    rows, columns = cnf.variables(len(weights)), cnf.variables(len(weights[0]))
    lit = {
        (r, c): _xor(cnf, row, -column if weights[r][c] < 0 else column)
        for c, column in enumerate(columns)
        for r, row in enumerate(rows)
        if weights[r][c]
    }
    digits = _binary_sum(cnf, [(bulb, abs(weights[r][c])) for (r, c), bulb in lit.items()])
    if max_cost < 0:
        cnf.add()
    elif max_cost < 1 << len(digits):
        # A greater number has a 1 where the bound has a 0, and all the bound's higher ones.
        ones: list[int] = []
        for place in reversed(range(len(digits))):
            if max_cost >> place & 1:
                ones.append(-digits[place])
            else:
                cnf.add(*ones, -digits[place])
    if "presses" in puzzle:
        _press_exactly(cnf, rows + columns, puzzle["presses"])
    # With zeros, many sets of switches may give one board, so it is excluded by its bulbs.
    for solution in excluded:
        cnf.add(*(-x if solution["board"][r][c] == "1" else x for (r, c), x in lit.items()))


def _binary_sum(cnf: Clauses, terms: Sequence[tuple[int, int]]) -> list[int]:
    """The digits of the sum of the weights whose literals hold, lowest first."""
    bits: dict[int, deque[int]] = defaultdict(deque)
    for literal, weight in terms:
        for place in range(weight.bit_length()):
            if weight >> place & 1:
                bits[place].append(literal)
    digits = []
    for place in range(sum(weight for _, weight in terms).bit_length()):
        own = bits[place]
        while len(own) > 1:
            a, b, c = (own.popleft() if own else FALSE for _ in range(3))
            own.append(_xor(cnf, _xor(cnf, a, b), c))
            [carry] = cnf.variables(1)
            for x, y in ((a, b), (a, c), (b, c)):
                cnf.add(-x, -y, carry)
                cnf.add(x, y, -carry)
            bits[place + 1].append(carry)
        digits.append(own[0] if own else FALSE)
    return digits


def _xor(cnf: Clauses, a: int, b: int) -> int:
    [differ] = cnf.variables(1)
    cnf.add(-a, -b, -differ)
    cnf.add(a, b, -differ)
    cnf.add(a, -b, differ)
    cnf.add(-a, b, differ)
    return differ


def _press_exactly(cnf: Clauses, switches: Sequence[int], presses: int) -> None:
    """Two presses of a switch cancel: at most that many are on, with the same parity."""
    cnf.at_most(switches, presses)
    odd = FALSE
    for switch in switches:
        odd = _xor(cnf, odd, switch)
    cnf.add(odd if presses % 2 else -odd)
