from functools import cache
from itertools import product

from clausework import Berlekamp

_BOARDS = {
    "1x1 dark": (["0"], [None, 0, 1]),
    "1x1 lit": (["1"], [None, 0, 1, 2]),
    "fixing a switch is wrong": (["11"], [None, 1, 2]),
    "one column": (["1", "0", "1"], [None, 3]),
    "2x2": (["10", "00"], [None, 0, 1, 2, 7]),
    "dark": (["000", "000"], [None, 1, 5]),
    "tall": (["10", "11", "01", "00"], [None, 2, 3]),
    "3x4": (["1001", "0111", "0010"], [None, 1, 4]),
}
SMALL = {f"{name}, k={k}": Berlekamp(board, k) for name, (board, ks) in _BOARDS.items() for k in ks}
_WEIGHTS = {
    "weights 2x2": ([[3, -2], [0, 5]], [None, 0, 1]),
    "weights, tall": ([[4, -1], [-7, -2], [3, 3], [-2, 6]], [None, 3]),
    "weights 3x4": ([[2, -5, 1, 1], [-3, 1, 1, -4], [1, 2, -2, 0]], [None, 2]),
    "only zeros": ([[0, 0]], [None, 1]),
    "empty lines": ([[-2, 0, 1], [0, 0, 0], [1, 0, 1]], [None, 1, 2]),
    "two components": ([[1, 1, 0], [1, -1, 0], [0, 0, -2]], [None, 2]),
}
SMALL |= {
    f"{name}, k={k}": Berlekamp(presses=k, weights=weights)
    for name, (weights, ks) in _WEIGHTS.items()
    for k in ks
}


def reachable(puzzle):
    """The sets of switches after that many real presses, as tuples of 0 and 1."""
    size = puzzle.height + puzzle.width
    if puzzle.presses is None:
        return set(product((0, 1), repeat=size))
    states = {(0,) * size}
    for _ in range(puzzle.presses):
        states = {(*s[:i], 1 - s[i], *s[i + 1 :]) for s in states for i in range(size)}
    return states


def _entries(puzzle, switches):
    given = puzzle.weights or [[(-1) ** bulb for bulb in row] for row in puzzle.board]
    return [
        [x * (-1) ** (switches[r] + switches[puzzle.height + c]) for c, x in enumerate(row)]
        for r, row in enumerate(given)
    ]


def after(puzzle, switches):
    return tuple(tuple(int(x < 0) for x in row) for row in _entries(puzzle, switches))


def lit(puzzle, switches):
    return -sum(min(x, 0) for row in _entries(puzzle, switches) for x in row)


@cache
def optimum(puzzle):
    return min(lit(puzzle, switches) for switches in reachable(puzzle))


@cache
def solutions(puzzle, convention="boards"):
    best = {s for s in reachable(puzzle) if lit(puzzle, s) == optimum(puzzle)}
    return {after(puzzle, s) for s in best} if convention == "boards" else best


def key(puzzle, solution, convention="boards"):
    if convention == "boards":
        return solution.board
    rows = [int(r in solution.rows) for r in range(puzzle.height)]
    return (*rows, *(int(c in solution.columns) for c in range(puzzle.width)))
