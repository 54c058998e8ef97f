"""Whether a permutation maps a formula to itself. It shares no code with the search for one.

The formula is read as a set of *statements*: its plain clauses, its objective, and its constraints
as they were before they became clauses, whose auxiliary variables would hide symmetry. For that it
must have been built with `records`; otherwise all its clauses count as plain.

An integer stands there as a literal for each value, whatever its representation. Where the formula
has no such literal, it gets a number beyond the formula's own.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from clausework.encodings.builder import Builder
from clausework.encodings.constraints import kinds
from clausework.encodings.constraints.kinds import REPRESENTATIONS
from clausework.encodings.formula import ALWAYS
from clausework.encodings.integers import Integer, Linear
from clausework.encodings.literal_constraints import DEFINITIONS
from clausework.encodings.representations import DIRECT, WholeInteger
from clausework.encodings.symmetry.lex_leader import Permutation, SymmetryBreaking

#: An integer with more values is moved as a whole or not at all.
_MOST_VALUES = 256
CLAUSE = "clause"


class Statement(NamedTuple):
    """Its meaning follows from its label and the roles of its members, whatever their numbers."""

    label: Hashable
    #: Literals or statements, or pairs of a role and one of those.
    members: frozenset[Any]


def with_roles(statement: Statement) -> Iterator[tuple[Hashable, int | Statement]]:
    return ((None, m) if isinstance(m, int | Statement) else m for m in statement.members)


def literals_in(member: int | Statement) -> Iterable[int]:
    if isinstance(member, int):
        return (member,)
    if member.label == CLAUSE:
        return member.members
    return chain.from_iterable(literals_in(inner) for _, inner in with_roles(member))


def _of(label: Hashable, members: Iterable[Any]) -> Statement:
    return Statement(label, frozenset(members))


def _renamed(member: Any, image: Callable[[int], int]) -> Any:
    if isinstance(member, int):
        return image(member)
    if isinstance(member, Statement):
        return _of(member.label, (_renamed(inner, image) for inner in member.members))
    return member[0], _renamed(member[1], image)


class Statements:
    """Those of a formula that has no added symmetry breaking yet."""

    def __init__(self, formula: Builder) -> None:
        self.formula, self.variable_count = formula, formula.variable_count
        #: Those of the new numbers that could be variables, with the literals that define them.
        self.definitions: dict[int, list[int] | None] = {}
        #: By an integer's index: the literal of each value, or else one number for all of it.
        self.indicators: dict[int, dict[int, int]] = {}
        self._handles: dict[int, int] = {}
        #: By variable: what it says of an integer. That matters only if something else has it.
        self._meanings: dict[int, list[Statement]] = defaultdict(list)
        objective = formula.weighted_objective.merged().items()
        fixed = [_of("objective", ((weight, literal) for literal, weight in objective))]
        fixed += (_of(("part", n), [part.selector]) for n, part in enumerate(formula.parts))
        found = self._stated(fixed) if formula.choices.records else None
        if found is None:
            self.variable_count = formula.variable_count
            self.definitions, self.indicators = {}, {}
            clauses = (_of(CLAUSE, clause) for clause in formula.clauses())
            found = [] if formula.is_partly_whole else [*fixed, *clauses]
        #: Empty if some of the formula cannot be read, so that nothing can move.
        self.all = dict.fromkeys(() if _has_z3_terms(formula) else found)

    def _stated(self, fixed: list[Statement]) -> list[Statement] | None:
        """None if something else uses an auxiliary variable of a constraint."""
        formula = self.formula
        found = [*fixed, *map(self._integer, formula.representations.whole())]
        for constraint, _, selector in formula.record:
            unless = [] if selector is None else [-selector]
            unless += (-literal for literal in getattr(constraint, "when", ()))
            found += (_unless(unless, each) for each in self._constraint(constraint))
        known = _variables(found) | self._meanings.keys()
        found += (_of(CLAUSE, clause) for clause in formula.plain_clauses())
        used, auxiliary = _variables(found), set(_written_for_constraints(formula)) - known
        if any(formula.name_of(variable) != "true" for variable in auxiliary & used):
            return None
        return found + [each for v in sorted(used) for each in self._meanings.get(v, ())]

    def _new(self) -> int:
        self.variable_count += 1
        return self.variable_count

    def _integer(self, whole: WholeInteger) -> Statement:
        x, values, own = whole.integer, whole.values, self.formula.representations
        made = {form: own.literals(x, form) for form in REPRESENTATIONS if own.has(x, form)}
        if len(values) > _MOST_VALUES:
            self._handles[x.index] = self._new()
            roles = [((form, i), bit) for form in made for i, bit in enumerate(made[form])]
            return _of(("integer", values), [self._handles[x.index], *roles, *whole.asked.items()])
        given = dict(zip(values, made.get(DIRECT, ()), strict=False))
        indicators = self.indicators[x.index] = {}
        for value in values:
            literal = given.get(value) or whole.asked.get(("==", value))
            if literal in (None, ALWAYS):
                literal = self._new()
                if made:
                    self.definitions[literal] = own.holding(x, value)
            indicators[value] = literal
        holds: dict[int, set[int]] = defaultdict(set)  # by literal, the values at which it does
        for (relation, bound), literal in whole.asked.items():
            holds[literal] = {v for v in values if v == bound or (relation == "<=" and v < bound)}
        for place, literal in enumerate(made.get("order", ())):
            holds[literal] = set(values[: place + 1])
        for value in values if "log" in made else ():
            for bit, literal in zip(made["log"], own.holding(x, value, "log") or (), strict=True):
                holds[bit] |= {value} if literal == bit else set()
        for literal, at in holds.items():
            if abs(literal) not in map(abs, indicators.values()):
                equals = _of("any of", [("equals", literal), *map(indicators.__getitem__, at)])
                self._meanings[abs(literal)].append(equals)
        return _of("exactly one", indicators.values())

    def _values(self, x: Integer) -> dict[int, int]:
        own = self.indicators[x.index].items()
        return {x.factor * value + x.offset: literal for value, literal in own}

    def _whole(self, x: Integer) -> Statement:
        """An integer whose values keep their meaning."""
        if x.index in self._handles:
            return _of(("scaled", x.factor, x.offset), [self._handles[x.index]])
        return _of("values", self._values(x).items())

    def _constraint(self, c: kinds.Constraint) -> Iterator[Statement]:
        is_small = all(x.index in self.indicators for x in getattr(c, "xs", ()))
        if isinstance(c, Linear):
            yield from self._linear(c)
        elif isinstance(c, kinds.AtMost):
            yield _sum("<=", c.bound, [(1, literal) for literal in c.literals])
        elif isinstance(c, kinds.Xor):
            odd = [v for v, times in Counter(map(abs, c.literals)).items() if times % 2]
            yield _of(("xor", (c.odd + sum(x < 0 for x in c.literals)) % 2), odd)
        elif isinstance(c, kinds.AllDifferent) and is_small:
            by_value = defaultdict(list)
            for value, literal in chain.from_iterable(self._values(x).items() for x in c.xs):
                by_value[value].append((1, literal))
            yield from (_sum("<=", 1, terms) for terms in by_value.values())
        elif isinstance(c, kinds.AllDifferent):
            counted = Counter(map(self._whole, c.xs))
            yield _of(c.kind, ((times, x) for x, times in counted.items()))
        elif isinstance(c, kinds.Table) and is_small:
            columns = list(map(self._values, c.xs))
            rows = ([own.get(v) for own, v in zip(columns, row, strict=True)] for row in c.rows)
            yield _of("one of", (_of("all of", row) for row in rows if None not in row))
        elif isinstance(c, kinds.Circuit):
            yield _circuit(c.arcs)
        else:
            xs = [*c.xs, *getattr(c, "ys", ())]
            rule: Hashable = tuple(c.rows) if isinstance(c, kinds.Table) else None
            if isinstance(c, kinds.Regular):
                rule = frozenset(c.transitions.items()), c.start, c.accepting
            yield _of((c.kind, rule), enumerate(map(self._whole, xs)))

    def _linear(self, c: Linear) -> Iterator[Statement]:
        small = [(weight, x) for weight, x in c.integers if x.index in self.indicators]
        if c.relation != "<=" and not c.literals and 0 < len(small) == len(c.integers) <= 2:
            # As clauses, since in `x != y` the sizes of the values mean nothing.
            sides = [{w * v: literal for v, literal in self._values(x).items()} for w, x in small]
            for one, other in zip(sides, sides[::-1] if sides[1:] else [{0: ALWAYS}], strict=True):
                for value, literal in one.items():
                    partner = other.get(c.bound - value, -ALWAYS)
                    if (partner := partner if c.relation == "==" else -partner) != ALWAYS:
                        yield _of(CLAUSE, {-literal, partner} - {-ALWAYS})
            return
        terms = [*c.literals, *((w * v, y) for w, x in small for v, y in self._values(x).items())]
        large = [(w, self._whole(x)) for w, x in c.integers if x.index in self._handles]
        for sign in (1,) if c.relation == "<=" else (1, -1):  # an equation has two spellings
            part = _sum(c.relation, sign * c.bound, [(sign * w, literal) for w, literal in terms])
            yield _of(part.label, [*part.members, *((sign * w, x) for w, x in large)])

    @cached_property
    def by_variable(self) -> Mapping[int, list[Statement]]:
        """Only these variables can move: the others are auxiliary, or free."""
        found = defaultdict(list)
        for statement in self.all:
            for variable in set(map(abs, literals_in(statement))):
                found[variable].append(statement)
        return dict(found)

    def has_symmetry(self, permutation: Permutation) -> bool:
        moved = permutation.keys()
        if moved != set(map(abs, permutation.values())) or not moved <= self.by_variable.keys():
            return False

        def image(literal: int) -> int:
            return permutation.get(abs(literal), abs(literal)) * (1 if literal > 0 else -1)

        touched = {statement for variable in moved for statement in self.by_variable[variable]}
        return all(_renamed(statement, image) in self.all for statement in touched)

    def justify(self, record: SymmetryBreaking) -> bool:
        """Whether its clauses keep, for each model of the formula, one of the same cost."""
        own = self.formula.variable_count
        return (
            record.variable_count >= own
            and all(abs(x) <= own or abs(x) in record.definitions for x in record.order)
            and all(v in self.definitions for v in record.definitions)
            and all(self.definitions[v] == held for v, held in record.definitions.items())
            and all(map(self.has_symmetry, record.permutations))
        )


def _has_z3_terms(formula: Any) -> bool:
    if formula.kind == "sat":
        return False
    return bool(formula.all_constraints()) or formula.objective_term is not None


def _variables(statements: Iterable[Statement]) -> set[int]:
    return set(map(abs, chain.from_iterable(map(literals_in, statements))))


def _written_for_constraints(formula: Builder) -> Iterator[int]:
    for group in formula._unjoined():
        if group.name == DEFINITIONS:
            yield from map(abs, group.literals)
        elif derived := set[int]().union(*group.derived):
            yield from (abs(x) for n, clause in enumerate(group) if n in derived for x in clause)


def _unless(literals: list[int], statement: Statement) -> Statement:
    if statement.label == CLAUSE:
        return _of(CLAUSE, [*literals, *statement.members])
    return _of("one of", [*literals, statement]) if literals else statement


def _sum(relation: str, bound: int, terms: Iterable[tuple[int, int]]) -> Statement:
    """With each variable once, and positive weights."""
    weights: Counter[int] = Counter()
    for weight, literal in terms:
        weights[abs(literal)] += weight if literal > 0 else -weight
        bound -= 0 if literal > 0 else weight
    bound -= sum(weight for weight in weights.values() if weight < 0)
    members = ((abs(w), v if w > 0 else -v) for v, w in weights.items() if w)
    return _of((relation, bound), members)


def _circuit(arcs: Mapping[tuple[Hashable, Hashable], int]) -> Statement:
    """Nodes need no names if each arc has a literal of its own."""
    if len(set(arcs.values())) < len(arcs):
        return _of("circuit on named nodes", arcs.items())
    nodes = defaultdict(list)
    for (start, end), literal in arcs.items():
        nodes[start].append(("out", literal))
        nodes[end].append(("in", literal))
    return _of("circuit", (_of("node", members) for members in nodes.values()))
