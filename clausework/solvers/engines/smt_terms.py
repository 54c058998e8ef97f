"""Any formula as Z3 terms, for the SMT engines and for SMT-LIB files.

Whole integer n is the Z3 integer `int!n`. An automaton gets one more for its state after each step,
and a circuit one for each node's position (Miller, Tucker and Zemlin, 1960).
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import Any

import z3

from clausework.encodings.builder import Builder
from clausework.encodings.constraints import kinds
from clausework.encodings.integers import Integer, Linear
from clausework.encodings.smt import PSEUDO_BOOLEAN_RANGE, SmtBuilder, either, integer_term
from clausework.encodings.whole import Whole, as_linear, intervals
from clausework.errors import Unsupported
from clausework.solvers.engines.session import WHOLE_IN_SMT


class SmtTerms:
    """The formula is `constraints` and `whole.clauses()` together."""

    def __init__(self, formula: Builder) -> None:
        own = formula if isinstance(formula, SmtBuilder) else SmtBuilder()
        self.constraints = own.all_constraints()
        has_integers = "integer" in formula.choices.whole
        mentioned = own.variables_of(own.constraints) if has_integers else ()
        self.whole = Whole(formula, WHOLE_IN_SMT, mentioned)
        self._formula, self.logic = formula, None if self.whole.domains else own.logic
        #: Has the variables' terms and the objective, and nothing else.
        self._smt = SmtBuilder()
        self._smt.weighted_objective = formula.weighted_objective
        self._smt.objective_term = own.objective_term
        self.term, self.clause_term = self._smt.term, self._smt.clause_term
        self.costs_at_most, self.integer = self._smt.costs_at_most, integer_term
        self._auxiliaries = 0
        self._variable_count = formula.variable_count
        for x, values in self.whole.domains.items():
            self._restrict(integer_term(x), values)
        for constraint in self.whole.constraints:
            self.constraints.extend(list(self._terms_of(constraint)))
        if own.objective_term is None and (objective := self.whole.objective())[0]:
            self._smt.objective_term = self._smt.sum_of(*objective)
        #: None if the objective is a sum of weighted literals.
        self.objective_term = self._smt.objective_term

    def assertions(self) -> list[Any]:
        return [*self.constraints, *map(self.clause_term, self.whole.clauses())]

    def links(self, literals: Iterable[int]) -> list[Any]:
        """What must be asserted before these literals are used."""
        return list(map(self._condition, self.whole.links(literals)))

    def of_clause(self, clause: Sequence[int]) -> list[Any]:
        """What adds it to the formula."""
        literals, conditions = self.whole.split(clause)
        term = either([*map(self.term, literals), *map(self._condition, conditions)])
        return [*self.links(literals), term]

    def bound_clauses(self, bound: int) -> tuple[Builder, list[Any]]:
        """A formula with their clauses, and the terms that go with it."""
        more = self._formula.continued(self._variable_count)
        self._formula.write_bound_clauses(more, bound)
        self._variable_count = more.variable_count
        own = more if isinstance(more, SmtBuilder) else SmtBuilder()
        groups = [*own.constraints, *(group.name for group in more.groups)]
        links = self.links(more.variables_of(groups)) if self.whole.unlinked else []
        return more, [*links, *own.all_constraints()]

    def _restrict(self, x: Any, values: Sequence[int]) -> None:
        """The bounds stand apart, since an engine without integers takes its widths from them."""
        self.constraints += [x >= values[0], x <= values[-1]]
        if isinstance(values, range) and values.step > 1:
            self.constraints.append(x == values[0] + values.step * self._new_integer(len(values)))
        elif len(ends := intervals(values)) > 1:
            within = (
                x == low if low == high else z3.And(x >= low, x <= high) for low, high in ends
            )
            self.constraints.append(either(within))

    def _new_integer(self, size: int) -> Any:
        self._auxiliaries += 1
        self._restrict(x := z3.Int(f"aux!{self._auxiliaries}"), range(size))
        return x

    def _terms_of(self, constraint: kinds.Constraint) -> Iterator[Any]:
        match constraint:
            case Linear():
                yield self._condition(constraint)
            case kinds.AtMost():
                yield self._condition(as_linear(constraint))
            case kinds.Xor(literals, odd):
                is_odd = reduce(z3.Xor, map(self.term, literals))
                yield is_odd if odd else z3.Not(is_odd)
            case kinds.AllDifferent(xs):
                yield z3.Distinct(*map(integer_term, xs))
            case kinds.Table(xs, rows):
                yield _among(list(map(integer_term, xs)), rows)
            case kinds.Regular():
                yield from self._regular(constraint)
            case kinds.Circuit():
                yield from self._circuit(constraint)
            case _:
                raise Unsupported(f"SMT has no constraint {constraint.kind}")

    def _condition(self, condition: Linear) -> Any:
        integers, literals, bound = condition.integers, condition.literals, condition.bound
        reach = abs(bound) + sum(abs(weight) for weight, _ in literals)
        if literals and not integers and reach < PSEUDO_BOOLEAN_RANGE:
            terms = [(self.term(x if weight > 0 else -x), abs(weight)) for weight, x in literals]
            bound -= sum(weight for weight, _ in literals if weight < 0)
            compared = z3.PbLe if condition.relation == "<=" else z3.PbEq
            holds = compared(terms, bound) if bound >= 0 else z3.BoolVal(False)
        else:
            total = self._sum(integers, literals)
            holds = total <= bound if condition.relation == "<=" else total == bound
        if condition.relation == "!=":
            holds = z3.Not(holds)
        return either([*(self.term(-literal) for literal in condition.when), holds])

    def _sum(
        self, integers: Sequence[tuple[int, Integer]], literals: Sequence[tuple[int, int]]
    ) -> Any:
        match sorted(integers, key=lambda term: term[0]), literals:
            case [(-1, y), (1, x)], []:  # so Z3 sees difference logic
                return integer_term(x) - integer_term(y)
        return self._smt.sum_of(integers, literals)

    def _regular(self, automaton: kinds.Regular) -> Iterator[Any]:
        steps = automaton.transitions
        states = dict.fromkeys([automaton.start, *(s for s, _ in steps), *steps.values()])
        number = {state: place for place, state in enumerate(states)}
        rows = [(number[before], value, number[to]) for (before, value), to in steps.items()]
        state = z3.IntVal(0)
        for x in automaton.xs:
            before, state = state, self._new_integer(len(number))
            yield _among([before, integer_term(x), state], rows)
        yield either(state == n for name, n in number.items() if name in automaton.accepting)

    def _circuit(self, circuit: kinds.Circuit) -> Iterator[Any]:
        first, *others = dict.fromkeys(u for u, _ in circuit.arcs)
        position = {node: self._new_integer(len(others)) for node in others}
        ends = defaultdict(list)
        for (u, v), literal in circuit.arcs.items():
            for end in (("out", u), ("in", v)):
                ends[end].append((self.term(literal), 1))
            if first not in (u, v):
                yield z3.Implies(self.term(literal), position[v] - position[u] >= 1)
        yield from (z3.PbEq(terms, 1) for terms in ends.values())


def _among(xs: Sequence[Any], rows: Sequence[Sequence[int]]) -> Any:
    has = [{v: x == v for v in dict.fromkeys(row[i] for row in rows)} for i, x in enumerate(xs)]
    return either(z3.And([own[v] for own, v in zip(has, row, strict=True)]) for row in rows)
