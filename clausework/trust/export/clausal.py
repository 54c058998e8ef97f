"""A formula as DIMACS CNF, as WCNF in both its forms, or as OPB."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from clausework.encodings.builder import Builder
from clausework.encodings.constraints.kinds import AtMost
from clausework.encodings.integers import Linear
from clausework.encodings.known_encodings import Encoded
from clausework.encodings.whole import Whole, as_linear
from clausework.puzzles.files.dimacs_writer import dimacs_clause, dimacs_text

#: The kinds of constraint that an OPB file holds as they are.
WHOLE_IN_OPB = frozenset({Linear.kind, AtMost.kind})


def cnf_text(encoded: Encoded, comments: Iterable[str]) -> str:
    formula = encoded.formula
    remarks = ["t pmc", *comments, *_groups(formula)]
    if formula.minimises:
        remarks.append(f"minimise {dimacs_clause(formula.weighted_objective.literals)}")
    if (objective := formula.weighted_objective).is_weighted:
        remarks += [f"weights {' '.join(map(str, objective.weights))}", *_offset(formula)]
    show = projected_variables(encoded)
    return dimacs_text(formula.variable_count, formula.clauses(), comments=remarks, show=show)


def wcnf_text(encoded: Encoded, comments: Iterable[str], old: bool = False) -> str:
    formula = encoded.formula
    return dimacs_text(
        formula.variable_count,
        formula.clauses(),
        soft=[(weight, [-x]) for x, weight in formula.weighted_objective.merged().items()],
        old=old,
        comments=[*comments, *_groups(formula), *_offset(formula)],
        show=projected_variables(encoded),
    )


def _offset(formula: Builder) -> Iterator[str]:
    """The formats have no negative weights, and no constant."""
    if least := formula.weighted_objective.least:
        yield f"offset {least}: add it to a sum of weights to get the puzzle's cost"


def _groups(formula: Builder) -> Iterator[str]:
    last = 0
    for group in formula.groups:
        yield f"clauses {last + 1} to {last + group.clauses}: {one_line(group.name)}"
        last += group.clauses


def opb_text(encoded: Encoded, comments: Iterable[str]) -> str:
    """The linear format of the pseudo-Boolean competitions. Variable n is `xn`.

    It has neither negative literals nor constants. So "not x" is 1 - x, and where a constant is
    left over, one more variable is held at 1. The objective's value is then the puzzle's cost.
    """
    formula, one = encoded.formula, encoded.formula.variable_count + 1
    objective, constant = _linear(formula.weighted_objective.terms)
    if constant := constant + formula.weighted_objective.least:
        objective[one] = constant
    constraints, needs_one, unconstrained = [], one in objective, set(objective) - {one}
    for weighted, relation, bound in _rows(Whole(formula, WHOLE_IN_OPB)):
        terms, constant = _linear(weighted)
        if not terms:  # such as an empty clause or a tautology
            terms, constant, needs_one = {one: 1}, constant - 1, True
        constraints.append(f"{_sum(terms)} {relation} {bound - constant} ;")
        unconstrained.difference_update(terms)
    # Sat4j leaves a variable that is only in the objective out of its model.
    constraints += (f"+1 x{variable} >= 0 ;" for variable in sorted(unconstrained))
    if needs_one := needs_one or not constraints:
        constraints.append(f"+1 x{one} >= 1 ;")
    # clasp refuses the later competitions' `#equal=` and `intsize=`.
    lines = [f"* #variable= {formula.variable_count + needs_one} #constraint= {len(constraints)}"]
    lines += (f"* {comment}" for comment in comments)
    if formula.minimises:
        lines.append(f"min: {_sum(objective or {1: 0})} ;")
    return "\n".join([*lines, *constraints, ""])


def _rows(whole: Whole) -> Iterator[tuple[list[tuple[int, int]], str, int]]:
    """Literals with their weights, `>=` or `=`, and a bound."""
    for clause in whole.clauses():
        yield [(literal, 1) for literal in dict.fromkeys(clause)], ">=", 1
    for kept in whole.constraints:
        c = as_linear(kept) if isinstance(kept, AtMost) else kept
        assert isinstance(c, Linear)
        if c.relation == "==" and not c.when:
            yield [(literal, weight) for weight, literal in c.literals], "=", c.bound
            continue
        for side in [c] if c.relation == "<=" else [c, c.at_least(c.bound, c.when)]:
            # A condition that fails adds enough for any values of the others.
            excess = max(0, sum(max(weight, 0) for weight, _ in side.literals) - side.bound)
            terms = [(literal, -weight) for weight, literal in side.literals]
            yield [*terms, *((-literal, excess) for literal in c.when)], ">=", -side.bound


def _linear(terms: Iterable[tuple[int, int]]) -> tuple[dict[int, int], int]:
    """A weighted sum of literals as a coefficient for each variable, and a constant."""
    coefficients: Counter[int] = Counter()
    constant = 0
    for literal, weight in terms:
        coefficients[abs(literal)] += weight if literal > 0 else -weight
        constant += 0 if literal > 0 else weight
    return {variable: c for variable, c in coefficients.items() if c}, constant


def _sum(coefficients: Mapping[int, int]) -> str:
    return " ".join(f"{c:+} x{variable}" for variable, c in coefficients.items())


def projected_variables(encoded: Encoded) -> list[int]:
    return sorted(set(map(abs, encoded.decoder.projection)))


def one_line(text: str) -> str:
    """A user's name for something must not end the comment that holds it."""
    return "".join(character if character.isprintable() else " " for character in text)
