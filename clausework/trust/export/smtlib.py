"""SMT-LIB that cvc5 and Bitwuzla accept. Variable n is the Boolean `vn`.

Neither can minimise, so an objective becomes a constant, `objective`, for the user to bound.
As a bit-vector it is unsigned, unless a weight is negative.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import z3

from clausework.encodings.builder import Builder
from clausework.encodings.registry import Encoded
from clausework.encodings.smt import SmtBuilder, is_symbol, subterms
from clausework.solvers.engines.portable import disjunction
from clausework.trust.export.dimacs import projected_variables
from clausework.trust.export.standard_terms import as_bit_vectors, standardised

_OBJECTIVE = "objective"


def smtlib_lines(encoded: Encoded, comments: Iterable[str], keep_integers: bool) -> Iterator[str]:
    formula = encoded.formula
    terms = standardised(_constraints(formula))
    if not keep_integers:
        terms = as_bit_vectors(terms) or terms
    nodes = list(subterms(terms))
    symbols = {node.decl().name(): node.decl() for node in nodes if is_symbol(node)}
    shown = [f"v{variable}" for variable in projected_variables(encoded)]
    yield from (f"; {comment}" for comment in comments)
    yield "(set-option :produce-models true)"
    yield f"(set-logic {_logic(nodes)})"
    for variable in range(1, formula.variable_count + 1):
        symbols.pop(f"v{variable}", None)
        yield f"(declare-fun v{variable} () Bool)"
    yield from (symbol.sexpr() for symbol in symbols.values())
    yield from (f"(assert {disjunction(clause)})" for clause in formula.clauses())
    yield from (f"(assert {term.sexpr()})" for term in terms)
    yield "(check-sat)"
    if shown:
        yield f"(get-value ({' '.join(shown)}))"


def _constraints(formula: Builder) -> list[Any]:
    """All that is not a clause."""
    smt = formula if isinstance(formula, SmtBuilder) else SmtBuilder()
    constraints = smt.all_constraints()
    cost = smt.objective_term
    if cost is None and formula.weighted_objective.literals:
        objective = formula.weighted_objective
        width = sum(objective.weights).bit_length() + (objective.least < 0)
        number = partial(z3.BitVecVal, bv=width)
        parts = [z3.If(smt.term(x), number(weight), number(0)) for x, weight in objective.terms]
        cost = z3.Sum([number(objective.least), *parts] if objective.least else parts)
    if cost is None:
        return constraints
    taken = {node.decl().name() for node in subterms([cost, *constraints]) if is_symbol(node)}
    name = _OBJECTIVE
    while name in taken:
        name += "_"
    return [*constraints, z3.Const(name, cost.sort()) == cost]


def _logic(nodes: Sequence[Any]) -> str:
    """Bitwuzla knows no logic of Booleans alone."""
    sorts = {node.sort().kind() for node in nodes} - {z3.Z3_BOOL_SORT}
    has_functions = any(is_symbol(node) and node.num_args() for node in nodes)
    return "QF_BV" if sorts <= {z3.Z3_BV_SORT} and not has_functions else "ALL"
