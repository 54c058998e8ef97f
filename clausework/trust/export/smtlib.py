"""SMT-LIB that cvc5 and Bitwuzla accept. Variable n is the Boolean `vn`, whole integer n `int!n`.

Neither can minimise, so an objective becomes a constant, `objective`, for the user to bound.
As a bit-vector it is unsigned, unless a weight is negative.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any

import z3

from clausework.encodings.builder import Builder
from clausework.encodings.known_encodings import Encoded
from clausework.encodings.smt import is_symbol, subterms
from clausework.solvers.engines.portable import NeedsIntegers, Translator, disjunction
from clausework.solvers.engines.smt_terms import SmtTerms
from clausework.trust.export.clausal import projected_variables

_OBJECTIVE = "objective"


def smtlib_text(encoded: Encoded, comments: Iterable[str], keep_integers: bool) -> str:
    """Integers that no bit-vector can stand for are kept in any case."""
    formula, smt = encoded.formula, SmtTerms(encoded.formula)
    constraints, whole = [*smt.constraints, *_objective(formula, smt)], smt.whole
    try:
        terms = (translator := Translator(keep_integers=keep_integers)).asserted(constraints)
    except NeedsIntegers:
        terms = (translator := Translator(keep_integers=True)).asserted(constraints)
    lines = [
        *(f"; {comment}" for comment in comments),
        "(set-option :produce-models true)",
        f"(set-logic {translator.logic})",
        *translator.preamble(formula.variable_count),
        *(f"(assert {term})" for term in [*map(disjunction, whole.clauses()), *terms]),
        "(check-sat)",
    ]
    projected = set(projected_variables(encoded))
    shown = [f"v{variable}" for variable in sorted(projected.difference(whole.unlinked_bits))]
    shown += (
        translator.text(smt.integer(x))
        for x, bits in whole.unlinked.items()
        if not projected.isdisjoint(bits.literals)
    )
    if shown:
        lines.append(f"(get-value ({' '.join(shown)}))")
    return "\n".join([*lines, ""])


def _objective(formula: Builder, smt: SmtTerms) -> list[Any]:
    """The constraints that give the cost its name."""
    cost, objective = smt.objective_term, formula.weighted_objective
    if cost is None and objective.literals:
        width = sum(objective.weights).bit_length() + (objective.least < 0)
        number = partial(z3.BitVecVal, bv=width)
        parts = [z3.If(smt.term(x), number(weight), number(0)) for x, weight in objective.terms]
        cost = z3.Sum([number(objective.least), *parts] if objective.least else parts)
    if cost is None:
        return []
    terms = subterms([cost, *smt.constraints])
    name, taken = _OBJECTIVE, {node.decl().name() for node in terms if is_symbol(node)}
    while name in taken:
        name += "_"
    named = z3.Const(name, cost.sort())
    if z3.is_bv(cost) or getattr(formula, "objective_term", None) is not None:
        return [named == cost]
    return [named == cost, named >= objective.least, named <= objective.greatest]
