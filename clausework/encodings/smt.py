"""The builder of `z3/*` encodings.

It is a `Builder` whose variables also stand as Z3 Booleans, and which takes Z3 constraints beside
clauses. An encoding returns numbered variables as any other does, so all shared code applies.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, Self

import z3

from clausework.encodings.builder import LIMITS, Builder
from clausework.encodings.integers import Expression, Integer, Linear
from clausework.encodings.literal_constraints import DEFINITIONS
from clausework.encodings.parts import Part
from clausework.errors import Unsupported

#: Z3's pseudo-Boolean constraints take 32-bit integers, and wrap larger ones silently.
PSEUDO_BOOLEAN_RANGE = 2**31


class SmtBuilder(Builder):
    kind = "z3"
    #: An integer or unsigned bit-vector term to minimise, in place of `weighted_objective`.
    objective_term: Any = None
    #: An SMT-LIB logic, such as `QF_BV`, for which Z3 then chooses its solver.
    logic: str | None = None

    def __init__(self, *, strict: bool = False, memory_bytes: int | None = None) -> None:
        super().__init__(strict=strict, memory_bytes=memory_bytes)
        #: Z3 constraints, by the name of their group.
        self.constraints: dict[str, list[Any]] = defaultdict(list)
        self._terms: dict[int, Any] = {}
        #: By the id of a part's constraint as it stands above: the selector, and what it implies.
        self._of_parts: dict[int, tuple[int, Any]] = {}

    def term(self, literal: int | Expression) -> Any:
        """The Z3 Boolean of a literal, or the Z3 integer of an expression."""
        if isinstance(literal, Expression):
            return self._sum_term(literal)
        if literal not in self._terms:
            self._terms[literal] = (
                z3.Bool(f"v{literal}") if literal > 0 else z3.Not(self.term(-literal))
            )
        return self._terms[literal]

    def _sum_term(self, expression: Expression) -> Any:
        condition = self._condition(expression == 0)
        constant, terms = -condition.bound, list(condition.literals)
        if "integer" in self.choices.whole:
            return self.sum_of(condition.integers, terms, constant)
        for weight, x in condition.integers:
            form = self.representations.choice(x, "log")
            least, literals, weights = self.representations.weighted(x, form, weight)
            constant += least
            terms += zip(weights, literals, strict=True)
        parts = [z3.If(self.term(literal), weight, 0) for weight, literal in terms]
        return z3.Sum([z3.IntVal(constant), *parts]) if parts else z3.IntVal(constant)

    def sum_of(
        self,
        integers: Iterable[tuple[int, Integer]],
        literals: Iterable[tuple[int, int]],
        constant: int = 0,
    ) -> Any:
        """As a Z3 integer, in which integers stand whole."""
        parts = [integer_term(x) if w == 1 else w * integer_term(x) for w, x in integers]
        parts += [z3.If(self.term(literal), weight, 0) for weight, literal in literals]
        parts += [z3.IntVal(constant)] if constant or not parts else []
        return z3.Sum(parts) if len(parts) > 1 else parts[0]

    def require(self, *constraints: Any, when: Any = None, encoding: str | None = None) -> None:
        """Add conditions, or Z3 constraints, to the current group."""
        if len(constraints) > 1 and type(constraints[-1]) is int:
            constraints, when = constraints[:-1], constraints[-1]
        if when is not None:
            when = self.define(when) if isinstance(when, Linear) else self.checked_literal(when)
        for constraint in constraints:
            if isinstance(constraint, Linear):
                super().require(constraint, when, encoding)
            else:
                term = constraint if when is None else z3.Implies(self.term(when), constraint)
                self._require_if(self._open_part.selector if self._open_part else None, [term])

    def _require_if(self, selector: int | None, constraints: Iterable[Any]) -> None:
        for constraint in map(z3.BoolSort().cast, constraints):
            stored = constraint if selector is None else z3.Implies(self.term(selector), constraint)
            if self._open_part:
                self._of_parts[stored.get_id()] = (self._open_part.selector, constraint)
            self.constraints[self._group.name].append(stored)

    def _absorb(self, other: Self, selector: int | None) -> None:
        super()._absorb(other, selector)
        self._require_if(selector, other.all_constraints())

    def only(self, part: Part) -> Self:
        alone = super().only(part)
        for name, stored in self.constraints.items():
            owned = (self._of_parts.get(c.get_id(), (part.selector, c)) for c in stored)
            alone.constraints[name] = [c for selector, c in owned if selector == part.selector]
        return alone

    def define(self, condition: Any, name: str | None = None, encoding: str | None = None) -> int:  # type: ignore[override]
        """For a Z3 condition, a new variable of that name."""
        if isinstance(condition, Linear):
            return super().define(condition, encoding)
        variable = self.variable(name)
        self.require(self.term(variable) == condition)
        return variable

    def minimise_term(self, term: Any) -> None:
        self._refuse_objective_in_part()
        self.objective_term = term

    def cost_of(self, model: Any) -> int:
        if (term := self.objective_term) is not None:
            return int(model.value(term).as_long())
        return super().cost_of(model)

    @property
    def least_cost(self) -> int | None:
        return None if z3.is_int(self.objective_term) else super().least_cost

    def costs_at_most(self, bound: int) -> Any:
        if (term := self.objective_term) is None:
            return self._sum_at_most(bound)
        if z3.is_bv(term):  # a constant beyond its range would wrap
            return (
                z3.ULE(term, min(bound, 2 ** term.size() - 1)) if bound >= 0 else z3.BoolVal(False)
            )
        return term <= bound

    def _sum_at_most(self, bound: int) -> Any:
        objective = self.weighted_objective
        if not objective.least <= bound < objective.greatest:
            return z3.BoolVal(bound >= objective.least)
        terms = [(self.term(literal), weight) for literal, weight in objective.terms]
        if not objective.is_weighted:
            return z3.AtMost(*(holds for holds, _ in terms), bound)
        if sum(objective.weights) < PSEUDO_BOOLEAN_RANGE:
            return z3.PbLe(terms, bound - objective.least)
        return z3.Sum([z3.If(holds, w, 0) for holds, w in terms]) <= bound - objective.least

    def cost_limits(self, bounds: Sequence[int]) -> list[int]:
        with self.group(LIMITS):
            return [self.define(self.costs_at_most(bound)) for bound in bounds]

    @property
    def redundancy(self) -> dict[str, bool]:
        self.finish()
        named = [name for name, terms in self.constraints.items() if terms and name != DEFINITIONS]
        owners = [self._groups, *(part.groups for part in self.parts)]
        redundant = {name for own in owners for name, group in own.items() if group.redundant}
        return super().redundancy | {name: name in redundant for name in named}

    def without(self, groups: Collection[str]) -> Self:
        reduced = super().without(groups)
        kept = {name: terms[:] for name, terms in self.constraints.items() if name not in groups}
        reduced.constraints = defaultdict(list, kept)
        return reduced

    def variables_of(self, groups: Collection[str]) -> set[int]:
        terms = [term for name in groups for term in self.constraints.get(name, ())]
        if self.objective_term is not None:
            terms.append(self.objective_term)
        numbers = re.findall(r"(?<![^\s(])v([0-9]+)(?![^\s)])", " ".join(t.sexpr() for t in terms))
        return super().variables_of(groups) | set(map(int, numbers))

    def all_constraints(self) -> list[Any]:
        self.finish()
        return [constraint for group in self.constraints.values() for constraint in group]

    def constants(self) -> list[Any]:
        """The Z3 constants that the encoding made itself."""
        terms = subterms(self.all_constraints())
        symbols = (term for term in terms if z3.is_const(term) and is_symbol(term))
        return [term for term in symbols if not re.fullmatch("v[0-9]+", term.decl().name())]

    def clause_term(self, clause: Iterable[int]) -> Any:
        return either(map(self.term, clause))

    def assertions(self) -> list[Any]:
        """The whole formula as Z3 terms."""
        return self.all_constraints() + [self.clause_term(clause) for clause in self.clauses()]

    @property
    def clause_count(self) -> int:
        """Clauses and Z3 constraints together."""
        return super().clause_count + sum(map(len, self.constraints.values()))

    def _clauses_by_group(self) -> Counter[str]:
        clauses = super()._clauses_by_group()
        return clauses + Counter({name: len(terms) for name, terms in self.constraints.items()})

    def _count_at_most(self, literals: list[int], bound: int, encoding: str) -> None:
        self.require(z3.AtMost(*map(self.term, literals), bound))


def either(alternatives: Iterable[Any]) -> Any:
    """`z3.Or` without its slow checks. Other SMT solvers reject one of fewer than two terms."""
    if len(terms := list(alternatives)) < 2:
        return terms[0] if terms else z3.BoolVal(False)
    arguments = (z3.Ast * len(terms))(*(term.ast for term in terms))
    return z3.BoolRef(z3.Z3_mk_or(z3.main_ctx().ref(), len(terms), arguments))


def integer_term(x: Integer) -> Any:
    """The Z3 integer of one that is kept whole."""
    term = _whole_integer(x.index)
    return term if x.base is x else x.factor * term + x.offset


@cache
def _whole_integer(index: int) -> Any:
    return z3.Int(f"int!{index}")


def warm_up() -> None:
    """Z3 sets up its context and its tactics on first use, which is no method's work."""
    solver = z3.Solver()
    solver.add(z3.Bool("warm"))
    solver.check()


def is_symbol(term: Any) -> bool:
    """Whether it is a declared constant or function, and not one of a theory."""
    return bool(z3.is_app_of(term, z3.Z3_OP_UNINTERPRETED))


def subterms(terms: Iterable[Any]) -> Iterator[Any]:
    """Each once, after its arguments. Without recursion, since sums nest deeply."""
    seen = set()
    stack = [(term, False) for term in reversed(list(terms))]
    while stack:
        term, expanded = stack.pop()
        if expanded:
            yield term
        elif term.get_id() not in seen:
            if not z3.is_app(term):
                raise Unsupported("a formula with quantifiers can be solved, but not taken apart")
            seen.add(term.get_id())
            stack += [(term, True), *((child, False) for child in term.children())]
