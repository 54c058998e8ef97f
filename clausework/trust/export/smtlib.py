"""SMT-LIB that cvc5 and Bitwuzla accept. Variable n is the Boolean `vn`.

Neither can minimise, so an objective becomes a constant, `objective`, for the user to bound.
As a bit-vector it is unsigned, unless a weight is negative.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any

import z3

from clausework.encodings.builder import Builder
from clausework.encodings.known_encodings import Encoded
from clausework.encodings.smt import SmtBuilder, is_symbol, subterms
from clausework.solvers.engines.portable import NeedsIntegers, Translator, disjunction
from clausework.trust.export.clausal import projected_variables

_OBJECTIVE = "objective"


def smtlib_text(encoded: Encoded, comments: Iterable[str], keep_integers: bool) -> str:
    """Integers that no bit-vector can stand for are kept in any case."""
    formula, constraints = encoded.formula, _constraints(encoded.formula)
    try:
        terms = (translator := Translator(keep_integers=keep_integers)).asserted(constraints)
    except NeedsIntegers:
        terms = (translator := Translator(keep_integers=True)).asserted(constraints)
    lines = [
        *(f"; {comment}" for comment in comments),
        "(set-option :produce-models true)",
        f"(set-logic {translator.logic})",
        *translator.preamble(formula.variable_count),
        *(f"(assert {term})" for term in [*map(disjunction, formula.clauses()), *terms]),
        "(check-sat)",
    ]
    if shown := projected_variables(encoded):
        lines.append(f"(get-value ({' '.join(f'v{variable}' for variable in shown)}))")
    return "\n".join([*lines, ""])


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
