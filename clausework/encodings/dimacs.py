"""The file's own clauses, in its order and with its numbers for the variables.

    x[v]          variable v of the file
    relaxed[i]    soft clause i may be false, at the cost of its weight

A soft unit clause needs no `relaxed`: its negative is in the objective. In an optimal model, the
`x` determine all others. Linear constraints follow the option `linear`, and an XOR is a chain.
"""

import operator

from clausework.encodings.builder import Builder
from clausework.encodings.integers import Expression
from clausework.encodings.known_encodings import encoding
from clausework.puzzles.dimacs import Dimacs

_RELATIONS = {">=": operator.ge, "<=": operator.le, "=": operator.eq}


@encoding("dimacs", "as-is")
def as_is(puzzle: Dimacs, cnf: Builder) -> range:
    cnf.expect(
        len(puzzle.clauses) + len(puzzle.weights), len(puzzle.clauses.flat), puzzle.variables
    )
    x = cnf.block("x", range(1, puzzle.variables + 1))
    with cnf.group("hard clauses"):
        cnf.extend_flat(puzzle.clauses.data)
    if puzzle.linear:
        with cnf.group("linear constraints"):
            for terms, relation, bound in puzzle.linear:
                cnf.require(_RELATIONS[relation](Expression(list(terms), 0), bound))
    if puzzle.xors:
        with cnf.group("xors"):
            for literals in puzzle.xors:
                cnf.parity(literals, odd=True)
    if puzzle.objective is not None:
        cnf.minimise(Expression(list(puzzle.objective), 0))
    if puzzle.soft is not None:
        _soft_clauses(cnf, list(puzzle.soft), puzzle.weights)
    return x


def _soft_clauses(cnf: Builder, soft: list[list[int]], weights: tuple[int, ...]) -> None:
    costly = [i for i, weight in enumerate(weights) if weight]
    relaxed = cnf.variables("relaxed", (i for i in costly if len(soft[i]) != 1))
    with cnf.group("soft clauses"):
        cnf.extend([*soft[i], variable] for i, variable in relaxed.items())
    cnf.minimise([relaxed.get(i) or -soft[i][0] for i in costly], [weights[i] for i in costly])
