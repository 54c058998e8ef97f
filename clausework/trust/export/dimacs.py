"""DIMACS CNF, and WCNF in the format of the MaxSAT Evaluations since 2022."""

from collections.abc import Iterable, Iterator

from clausework.encodings.builder import Builder
from clausework.encodings.registry import Encoded
from clausework.solvers.engines.programs import dimacs_clause


def cnf_lines(encoded: Encoded, comments: Iterable[str]) -> Iterator[str]:
    formula = encoded.formula
    yield "c t pmc"
    yield from _header(formula, comments)
    if formula.minimises:
        yield f"c minimise {dimacs_clause(formula.weighted_objective.literals)}"
    if (objective := formula.weighted_objective).is_weighted:
        yield f"c weights {' '.join(map(str, objective.weights))}"
        yield from _offset(formula)
    yield f"p cnf {formula.variable_count} {formula.clause_count}"
    yield _projection(encoded)
    yield from map(dimacs_clause, formula.clauses())


def wcnf_lines(encoded: Encoded, comments: Iterable[str]) -> Iterator[str]:
    formula = encoded.formula
    yield from _header(formula, comments)
    yield from _offset(formula)
    yield _projection(encoded)
    yield from (f"h {dimacs_clause(clause)}" for clause in formula.clauses())
    for literal, weight in formula.weighted_objective.merged().items():
        yield f"{weight} {-literal} 0"


def _offset(formula: Builder) -> Iterator[str]:
    """The formats have no negative weights, and no constant."""
    if least := formula.weighted_objective.least:
        yield f"c offset {least}: add it to a sum of weights to get the puzzle's cost"


def _header(formula: Builder, comments: Iterable[str]) -> Iterator[str]:
    yield from (f"c {comment}" for comment in comments)
    last = 0
    for group in formula.groups:
        yield f"c clauses {last + 1} to {last + group.clauses}: {one_line(group.name)}"
        last += group.clauses


def _projection(encoded: Encoded) -> str:
    """The line by which the model counting competition names the variables to count."""
    return f"c p show {dimacs_clause(projected_variables(encoded))}"


def projected_variables(encoded: Encoded) -> list[int]:
    return sorted(set(map(abs, encoded.decoder.projection)))


def one_line(text: str) -> str:
    """A user's name for something must not end the comment that holds it."""
    return "".join(character if character.isprintable() else " " for character in text)
