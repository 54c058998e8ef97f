import operator
from functools import cache
from itertools import product

from clausework.puzzles.dimacs import Dimacs

_RELATIONS = {">=": operator.ge, "<=": operator.le, "=": operator.eq}
SMALL = {
    "nothing": Dimacs(0, []),
    "empty clause": Dimacs(1, [[1], []]),
    "contradiction": Dimacs(2, [[1, 2], [-1], [-2, 1]]),
    "unique": Dimacs(2, [[1, 1], [-1, -2]]),
    "tautology and unused": Dimacs(4, [[1, -1], [2, -3]]),
    "shown": Dimacs(4, [[1, 2], [-2, 3]], show=[1, 3, 4]),
    "none shown": Dimacs(2, [[1, 2]], show=[]),
    "no soft clause": Dimacs(2, [[1, 2]], []),
    "hard contradiction": Dimacs(1, [[1], [-1]], [[1]]),
    "weights": Dimacs(4, [[1, 2]], [[-1], [-2], [-2, 3], [], [-3], [1, 3]], [3, 2, 1, 4, 0, 1]),
    "large weights": Dimacs(3, [], [[1], [-1], [2, 3], [-2]], [2**63, 2**63 - 1, 7, 1], [1, 3]),
    "constraints": Dimacs(
        5, [[1, 2]], linear=[[[(2, 1), (-3, -3), (1, 1)], "<=", 2]], xors=[[2, -3, 4]]
    ),
    "objective": Dimacs(
        4, [], linear=[[[(1, 1), (2, 2), (1, -3)], "=", 2]], objective=[(3, 1), (-2, 2), (1, -4)]
    ),
}


def costs(puzzle):
    """Of each model, as its set of true literals."""
    soft = list(zip(puzzle.soft or [], puzzle.weights, strict=True))
    every = map(frozenset, product(*((v, -v) for v in range(1, puzzle.variables + 1))))
    return {
        held: _total(puzzle.objective or (), held)
        + sum(weight for clause, weight in soft if held.isdisjoint(clause))
        for held in every
        if not any(held.isdisjoint(clause) for clause in puzzle.clauses)
        and all(sum(x in held for x in xor) % 2 for xor in puzzle.xors)
        and all(_RELATIONS[r](_total(terms, held), bound) for terms, r, bound in puzzle.linear)
    }


def _total(terms, held):
    return sum(weight for weight, literal in terms if literal in held)


def _shown(puzzle, literals):
    return frozenset(x for x in literals if x > 0 and (puzzle.show is None or x in puzzle.show))


@cache
def optimum(puzzle):
    return min(costs(puzzle).values(), default=None)


@cache
def solutions(puzzle, convention=None):
    return {_shown(puzzle, held) for held, cost in costs(puzzle).items() if cost == optimum(puzzle)}


def key(puzzle, solution, convention=None):
    return _shown(puzzle, solution.chosen)
