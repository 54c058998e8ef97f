"""What an encoding writes into: a formula, with the constraints that papers take for granted."""

import operator
from collections import Counter
from collections.abc import (
    Callable,
    Collection,
    Hashable,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
    Set,
)
from contextlib import contextmanager
from dataclasses import fields
from functools import cached_property, partial
from numbers import Integral
from typing import Any, Self, TypeVar

from clausework.encodings.constraints import kinds, linear
from clausework.encodings.constraints.kinds import AUTO, BUILT_IN, encoder, encoders
from clausework.encodings.constraints.kinds import AtMostOne as AtMostOne
from clausework.encodings.constraints.kinds import Cardinality as Cardinality
from clausework.encodings.counters import CostCounter, Objective, Share
from clausework.encodings.formula import ALWAYS, BadLiteral, Model, indexed
from clausework.encodings.integers import Expression, Integer, Linear, domain_of
from clausework.encodings.literal_constraints import DEFINITIONS
from clausework.encodings.parts import CHOICE_OF_PART
from clausework.encodings.pinning import by_default
from clausework.encodings.stating import StatedFormula, callers_line
from clausework.encodings.symmetry.lex_leader import SymmetryBreaking
from clausework.errors import InputError, unknown_name
from clausework.puzzles.validation import items, whole_number

K = TypeVar("K", bound=Hashable)

#: The group of the counter that bounds the objective.
LIMITS = "limits on the cost"
DEFAULT_AT_MOST_ONE, DEFAULT_CARDINALITY = "pairwise", "seqcounter"
#: `limit(cnf, bound)` gives a literal that keeps the cost within the bound, and may add to `cnf`.
Limit = Callable[["Builder", int], int]
#: Of `at_most` and its like. A name in their place is that of the encoding.
Weights = Iterable[int] | str | None


class Builder(StatedFormula):
    """Named variables and integers, clause groups, constraints and an objective.

    >>> cnf = Builder()
    >>> seat = cnf.variables("seat", "abc")
    >>> with cnf.group("one seat"):
    ...     cnf.exactly_one(seat.values())
    >>> cnf.name_of(seat["b"]), [(group.name, group.clauses) for group in cnf.groups]
    ('seat[b]', [('one seat', 4)])
    """

    #: The symmetry that the encoding breaks, if any.
    broken_symmetry: str | None = None
    #: The lex-leader clauses that the method added to the encoding's, if any.
    symmetry_breaking: SymmetryBreaking | None = None
    #: The variables that only dropped groups needed. They keep their numbers, but are in no size.
    dropped_variables: frozenset[int] = frozenset()
    #: The `kind` of the encodings that write into it.
    kind = "sat"
    #: `run_encoding(cnf, name, puzzle, options)`, from whoever runs an encoding on the builder.
    run_encoding: Callable[["Builder", str, Any, Mapping[str, Any]], Any] | None = None
    #: The names of the encodings that were included.
    included: tuple[str, ...] = ()
    #: Whether `minimise` has been called, if only with no literals.
    minimises = False
    #: What was given to `minimise`, and is not yet in the objective.
    _costs: tuple[Expression, ...] = ()

    def include(self, name: str, puzzle: Any, /, **options: Any) -> Any:
        """Add the formula of another encoding of the puzzle's family, and give what it returns."""
        if self.run_encoding is None:
            raise InputError("only the builder that an encoding gets can include another")
        return self.run_encoding(self, name, puzzle, options)

    def integer(self, name: str, values: Iterable[int], encoding: str | None = None) -> Integer:
        """One of these whole numbers. It gets variables only when a constraint needs them."""
        return self.integers(name, {(): values}, encoding)[()]

    def integers(
        self, name: str, domains: Mapping[K, Iterable[int]], encoding: str | None = None
    ) -> dict[K, Integer]:
        """A block of integers, named `name[key]`."""
        if not isinstance(domains, Mapping):
            raise InputError("integers takes a dictionary with the values for each key")
        named, block = self._known("integer", encoding), {}
        for key, given in domains.items():
            values = domain_of(given, own := indexed(name, key))
            block[key] = self.representations.new(own, name, values, named)
            if len(values) > self._largest[0]:
                self._largest = len(values), callers_line()
        self.representations.by_name[name] = block
        return dict(block)

    def named(self, name: str, default: dict[Any, Any] | None = None) -> dict[Any, Any]:
        """The variables, or the integers, that were last made under that name."""
        if "representations" in vars(self) and name in self.representations.by_name:
            return dict(self.representations.by_name[name])
        return super().named(name, default)

    def total(self, literals: Iterable[int], weights: Iterable[int] | None = None) -> Expression:
        """The sum of the weights, or else the number, of the literals that hold."""
        literals, weights = self._weighted(literals, weights)
        return Expression(list(zip(weights, literals, strict=True)), 0)

    def require(
        self,
        condition: Linear | bool,
        literal: int | None = None,
        encoding: str | None = None,
        *,
        when: int | Linear | None = None,
    ) -> None:
        """The condition holds, or holds if `when` does. A literal may also stand second."""
        c = self._condition(condition)
        if literal is not None:
            # In a `z3` encoding, two conditions in a row are both required.
            if isinstance(literal, Linear) or when is not None:
                raise InputError("require takes one condition, and what it depends on as when=")
            when = literal
        if when is not None:
            literal = self.define(when) if isinstance(when, Linear) else self.checked_literal(when)
            c = Linear(c.integers, c.literals, c.relation, c.bound, (literal,))
        self.state(c, encoding and self._known("linear", encoding))

    def define(self, condition: Linear | bool, encoding: str | None = None) -> int:
        """A literal that holds exactly when the condition does."""
        c, named = self._condition(condition), self._known("linear", encoding)
        if len(c.integers) == 1 and not c.literals:
            literal = self._integers_own(c)
            return literal if abs(literal) != ALWAYS else self.true * (literal // ALWAYS)
        if not c.integers and not c.literals:
            is_met = {"<=": c.bound >= 0, "==": c.bound == 0, "!=": c.bound != 0}[c.relation]
            return self.true if is_met else -self.true
        literal = self.variable()
        for side, holds in ((c, literal), (~c, -literal)):
            self.state(
                Linear(side.integers, side.literals, side.relation, side.bound, (holds,)), named
            )
        return literal

    def _integers_own(self, condition: Linear) -> int:
        ((weight, x),), bound = condition.integers, condition.bound
        self._is_unfinished, ask = True, partial(self.representations.ask, x)
        if condition.relation == "<=":
            return ask("<=", bound // weight) if weight > 0 else -ask("<=", (bound + 1) // weight)
        equals = -ALWAYS if bound % weight else ask("==", bound // weight)
        if abs(equals) != ALWAYS and (-1 - x.index, None) not in self._exclusive[equals]:
            self._exclusive[equals].append((-1 - x.index, None))
        return equals if condition.relation == "==" else -equals

    def _condition(self, given: Any) -> Linear:
        if not isinstance(given, Linear):
            if isinstance(given, bool) or _is_numpys_bool(given):  # as from an empty sum
                return Linear((), (), "<=", 0 if given else -1)
            hint = "; cnf.add takes literals" if isinstance(given, int) else ""
            raise InputError(f"{given!r} is not a condition, such as x + 1 <= y{hint}")
        for _, x in given.integers:
            self.representations.check_own(x)
        return given

    def _known(self, kind: str, encoding: str | None) -> str | None:
        if encoding is not None and encoding not in (AUTO, *BUILT_IN.get(kind, ())):
            if kind in kinds.MODULES:
                self.load(kinds.MODULES[kind])
            encoder(kind, encoding)
        return encoding

    def _write(self, constraint: kinds.Constraint, name: str) -> str | None:
        if isinstance(constraint, Linear):
            return linear.write(self, constraint, name)
        arguments = [getattr(constraint, field.name) for field in fields(constraint)]
        kind, own = constraint.kind, self.representations
        ours = self.load(kinds.MODULES[kind])
        if name == AUTO:
            xs = getattr(constraint, "xs", ())
            shape = [len(given) for given in arguments if isinstance(given, Collection)]
            forms = {f"{own.prescribed(x)}:{len(own.domain(x))}" for x in xs}
            choice = ours.auto(self, *arguments)
            name = by_default(kind, [*shape, *sorted(forms)], choice, kinds.shipped_encoders(kind))
        encoder(kind, name).add(self, *arguments)
        return name

    def all_different(self, xs: Iterable[Expression | int], encoding: str | None = None) -> None:
        equations: list[Linear] = []
        integers = tuple(self._as_integer(x, equations) for x in _in_order(xs))
        self.state(kinds.AllDifferent(integers), self._known("all-different", encoding))
        for equation in equations:  # afterwards, since the encoding may spare them
            self.state(equation)

    def table(
        self,
        xs: Iterable[Expression | int],
        rows: Iterable[Sequence[int]],
        encoding: str | None = None,
    ) -> None:
        """The values are one of the rows."""
        integers = self._items(xs, needs_integer=True)
        distinct = {tuple(whole_number(v, "a value") for v in items(row, "a row")) for row in rows}
        if others := sorted(row for row in distinct if len(row) != len(integers)):
            raise InputError(f"there are {len(integers)} integers, but a row is {others[0]}")
        self.state(kinds.Table(integers, sorted(distinct)), self._known("table", encoding))

    def regular(
        self,
        xs: Iterable[Expression | int],
        transitions: Mapping[tuple[Any, int], Hashable],
        start: Hashable,
        accepting: Iterable[Hashable],
        encoding: str | None = None,
    ) -> None:
        """The values lead from `start` to an accepting state, by `{(state, value): state}`."""
        pairs = _by_pairs(transitions, "transitions are {(state, value): state}")
        steps = {(state, whole_number(v, "a value")): to for (state, v), to in pairs.items()}
        if isinstance(accepting, str) or not isinstance(accepting, Iterable):
            raise InputError(f"the accepting states must be a list, not {accepting!r}")
        integers = self._items(xs, needs_integer=True)
        stated = kinds.Regular(integers, steps, start, frozenset(accepting))
        self.state(stated, self._known("regular", encoding))

    def lex(
        self,
        xs: Iterable[Expression | int],
        ys: Iterable[Expression | int],
        encoding: str | None = None,
    ) -> None:
        """`xs` comes no later than `ys`."""
        first, second = _in_order(xs), _in_order(ys)
        if len(first) != len(second):
            raise InputError(f"lex takes lists of one length, not {len(first)} and {len(second)}")
        both = self._items([*first, *second], needs_integer=True)
        self.state(kinds.Lex(both[: len(first)], both[len(first) :]), self._known("lex", encoding))

    def circuit(self, arcs: Mapping[tuple[Any, Any], int], encoding: str | None = None) -> None:
        """The arcs whose literals hold make one cycle through all nodes."""
        pairs = _by_pairs(arcs, "arcs are {(node, node): literal}")
        checked = {arc: self.checked_literal(literal) for arc, literal in pairs.items()}
        self.state(kinds.Circuit(checked), self._known("circuit", encoding))

    def _items(self, xs: Iterable[Any], *, needs_integer: bool = False) -> tuple[Integer, ...]:
        xs = _in_order(xs)
        if needs_integer and xs and not any(isinstance(x, Expression) for x in xs):
            raise InputError(
                "bare numbers are constants; a literal's value is cnf.total([literal])"
            )
        equations: list[Linear] = []
        integers = tuple(self._as_integer(x, equations) for x in xs)
        for equation in equations:
            self.state(equation)
        return integers

    def _as_integer(self, given: Any, equations: list[Linear]) -> Integer:
        """A sum of several terms becomes a new integer, which an equation must define."""
        if isinstance(given, Integer):
            self.representations.check_own(given)
            return given
        is_zero = self._condition(Expression([], 0) + given == 0)
        new, constant = self.representations.new, -is_zero.bound
        match is_zero.integers, is_zero.literals:
            case [], []:
                return new(str(constant), "", range(constant, constant + 1), None)
            case [(weight, x)], []:
                return x.scaled(weight, constant)
            case [], [(weight, literal)]:
                return self.representations.of_literal(literal).scaled(weight, constant)
        least, greatest = linear.extremes(self, is_zero)
        values = domain_of(range(least + constant, greatest + constant + 1), "a sum")
        total = new(f"sum{len(self.representations)}", "", values, None)
        equations.append(total == given)
        follows_option = self.choices.of("linear", self._group.name) != AUTO
        if len(is_zero.integers) == 2 and not is_zero.literals and not follows_option:
            (a, x), (b, y) = is_zero.integers
            self.representations.sums[total] = x.scaled(a, constant), y.scaled(b, 0)
        return total

    def embed(
        self, clauses: Iterable[Iterable[int]], literals: Mapping[int, int] | None = None
    ) -> dict[int, int]:
        """Add another library's clauses, whose numbers stand for those literals or new variables.

        Gives the literal of each number.
        """
        ours: dict[int, int] = {}

        def number_of(theirs: Any) -> int:
            if isinstance(theirs, bool) or not hasattr(theirs, "__index__") or theirs == 0:
                raise BadLiteral(f"{theirs!r} is not a literal")
            return operator.index(theirs)

        def renamed(theirs: Any) -> int:
            if abs(number := number_of(theirs)) not in ours:
                ours[abs(number)] = self.variable()
            return ours[number] if number > 0 else -ours[-number]

        for theirs, literal in dict(literals or {}).items():
            number = number_of(theirs)
            ours[abs(number)] = self.checked_literal(literal) * (1 if number > 0 else -1)
        self.extend(list(map(renamed, clause)) for clause in clauses)
        return ours

    @cached_property
    def _objective(self) -> Objective:
        return Objective()

    @property
    def weighted_objective(self) -> Objective:
        """Empty if there is nothing to minimise."""
        self.finish()
        return self._objective

    @weighted_objective.setter
    def weighted_objective(self, objective: Objective) -> None:
        self._objective = objective

    def minimise(
        self, literals: Iterable[int] | Expression | int, weights: Iterable[int] | None = None
    ) -> None:
        """Add to the objective an expression, or literals that each cost their weight, or else 1.

        A weight is any whole number, so a cost may be negative.
        """
        self._refuse_objective_in_part()
        if isinstance(literals, Integral | int):  # as from an empty sum
            literals = Expression([], int(literals))
        if not isinstance(literals, Expression):
            self._objective.plus(*self._weighted(literals, weights))
        elif weights is None:
            self._condition(literals == 0)
            self._costs, self._is_unfinished = (*self._costs, literals), True
        else:
            raise InputError("an expression has its weights already")
        self.minimises = True

    def _finish_objective(self) -> None:
        integers, literals, constant = sum(self._costs, Expression([], 0)).merged()
        objective, own, self._costs = self._objective, self.representations, ()
        objective.plus([x for _, x in literals], [weight for weight, _ in literals])
        objective.least += constant
        for weight, x in integers:
            is_binary = "integer" in self.choices.whole or own.has_only_bits(x)
            form = own.choice(x, "log" if is_binary else "order")
            least, variables, weights = own.weighted(x, form, weight)
            places = range(start := len(objective.literals), start + len(variables))
            objective.integers.append(Share(weight, x, places, form == "order"))
            objective.plus(variables, weights).least += least

    def _weighted(
        self, literals: Iterable[int], weights: Iterable[int] | None
    ) -> tuple[list[int], list[int]]:
        literals = list(map(self.checked_literal, self._listed(literals)))
        if weights is None:
            return literals, [1] * len(literals)
        if isinstance(weights, Mapping):
            raise InputError("a mapping is no list of weights; pass its .values()")
        if len(weights := list(weights)) != len(literals):
            raise InputError(f"there are {len(literals)} literals, but {len(weights)} weights")
        return literals, [whole_number(weight, "a weight") for weight in weights]

    def _refuse_objective_in_part(self) -> None:
        if self._open_part:
            raise InputError("all parts have one objective, so minimise outside of them")

    def cost_of(self, model: Model) -> int:
        return self.weighted_objective.cost(model)

    @property
    def least_cost(self) -> int | None:
        """No model costs less; None if nothing says how low the objective can go."""
        return self.weighted_objective.least

    def branch(self, literals: Iterable[int]) -> None:
        """Add to the order of decisions that `branching=declared` follows. It adds no clause.

        The engine makes the first of these literals true that has no value yet.
        """
        checked = list(map(self.checked_literal, self._listed(literals)))
        if self.decision_order is None:
            self.decision_order = []
        self.decision_order += checked

    def breaks_symmetry(self, name: str) -> None:
        """Declare that of the solutions that count as one, the formula may keep only some."""
        self.broken_symmetry = name

    @contextmanager
    def shared(self) -> Iterator[None]:
        """Report the size of what the block makes apart, as not particular to this encoding.

        Such are the clauses that a family adds to every encoding, and those that only serve to
        read a solution off a model.
        """
        first = self.variable_count + 1
        own_clauses = self._clauses_by_group() - self._shared_clauses
        yield
        self._shared_variables.update(range(first, self.variable_count + 1))
        self._shared_clauses = self._clauses_by_group() - own_clauses

    @cached_property
    def _shared_variables(self) -> set[int]:
        return set()

    @property
    def shared_variable_count(self) -> int:
        return len(self._shared_variables - self.dropped_variables)

    @cached_property
    def _shared_clauses(self) -> Counter[str]:
        return Counter()

    def _clauses_by_group(self) -> Counter[str]:
        return Counter({group.name: group.clauses for group in self.written_groups})

    @property
    def shared_clause_count(self) -> int:
        """Of the groups that have not been dropped."""
        return (self._shared_clauses & self._clauses_by_group()).total()

    @property
    def redundancy(self) -> dict[str, bool]:
        """By name, each group that is not empty, and whether it is declared redundant."""
        written = {group.name: group.redundant for group in self.written_groups}
        written |= {name: r for name, r in self._stating_groups.items() if name not in written}
        written |= {name: True for name in self.bound_groups if name not in written}
        return {name: r for name, r in written.items() if name not in (CHOICE_OF_PART, DEFINITIONS)}

    @property
    def scopes(self) -> dict[str, list[str]]:
        """By kind of constraint, what may follow the `@` of its option: groups, or blocks."""
        groups = [*self.redundancy, *(group.name for group in self._unjoined())]
        groups = [name for name in dict.fromkeys(groups) if name != DEFINITIONS]
        return dict.fromkeys(kinds.KINDS, groups) | {"integer": [*self.representations.by_name]}

    def dropping(self, groups: Collection[str], projection: Iterable[int]) -> Self:
        """The formula `without` those groups, and with the size that it has without them."""
        reduced = self.without(groups)
        made = (own for group in self._unjoined() if group.name in groups for own in group.made)
        needed = reduced.variables_of([*reduced.redundancy, DEFINITIONS]).union(
            map(abs, [*projection, *self.weighted_objective.literals]),
            (part.selector for part in self.parts),
        )
        reduced.dropped_variables = frozenset(self.variables_of(groups).union(*made) - needed)
        return reduced

    def flat(self, bound: int | None = None) -> Self:
        """A copy whose groups say all: that some part holds and, if given, the bound on the cost.

        That is the counter and the bound clauses, which need keep only the optimal solutions.
        """
        flat = self.copy()
        if bound is not None:
            with flat.group(LIMITS):
                flat.add(flat.cost_limits([bound]))
            self.write_bound_clauses(flat, bound)
        return flat

    def cost_limits(self, bounds: Sequence[int]) -> list[int]:
        """For each bound, a literal that keeps the objective within it, by a counter alone."""
        with self.group(LIMITS):
            limit = self.cost_counter(self.weighted_objective, max(bounds, default=0))
            return [limit(self, bound) for bound in bounds]

    def cost_counter(self, objective: Objective, highest: int) -> Limit:
        """One counter for all bounds up to `highest`, or the method's linear encoding for each."""
        if (name := self.choices.of("linear", LIMITS)) == AUTO:
            return CostCounter(self, objective, highest).at_most
        terms = [linear.Term([0, *s], [-x for x in s.values()]) for s in objective.summands()]

        def limit(cnf: Builder, bound: int) -> int:
            within = cnf.variable()
            with cnf.as_one_constraint():
                linear.sum_at_most(cnf, terms, bound - objective.least, [-within], name)
            return within

        return limit

    def at_most_one(self, literals: Iterable[int], encoding: str | None = None) -> None:
        encoding = encoding or by_default("amo", (), DEFAULT_AT_MOST_ONE, BUILT_IN["amo"])
        self.at_most(literals, 1, None, encoding)

    def exactly_one(self, literals: Iterable[int], encoding: str | None = None) -> None:
        literals = self._listed(literals)
        self.add(literals)
        self.at_most_one(literals, encoding)

    def at_most(
        self,
        literals: Iterable[int],
        bound: int,
        weights: Weights = None,
        encoding: str | None = None,
    ) -> None:
        """Safe at every bound. Auxiliary variables are not determined by the literals."""
        self._compare(literals, operator.le, bound, weights, encoding)

    def at_least(
        self,
        literals: Iterable[int],
        bound: int,
        weights: Weights = None,
        encoding: str | None = None,
    ) -> None:
        self._compare(literals, operator.ge, bound, weights, encoding)

    def exactly(
        self,
        literals: Iterable[int],
        bound: int,
        weights: Weights = None,
        encoding: str | None = None,
    ) -> None:
        self._compare(literals, operator.eq, bound, weights, encoding)

    def _compare(
        self, literals: Iterable[int], relation: Any, bound: int, weights: Weights, name: str | None
    ) -> None:
        """Without weights, a cardinality encoding serves, unless a linear one is asked for."""
        if isinstance(weights, str):
            weights, name = None, weights
        literals, bound = self._listed(literals), whole_number(bound, "a bound")
        if name is None:
            counts = self._is_encoding or self.choices.of("linear", self._group.name) == AUTO
        else:
            counts = name in BUILT_IN["amo"] or name in encoders("amo")
            if not counts and weights is None and name not in (AUTO, *encoders("linear")):
                known = {*kinds.encoding_names("amo"), *kinds.encoding_names("linear")}
                raise unknown_name("cardinality encoding", name, known)
        if weights is not None or not counts:
            Builder.require(self, relation(self.total(literals, weights), bound), None, name)
            return
        before, follows_option = self._variables, name is None
        if name is None:
            name = by_default("cardinality", (), DEFAULT_CARDINALITY, BUILT_IN["amo"])
            is_clause = bound == {operator.le: len(literals) - 1, operator.ge: 1}.get(relation)
            if not self._is_encoding and 0 < bound < len(literals) and not is_clause:
                self.note("linear", self._group.name, name, follows_option=True)
        if relation is not operator.ge:
            self._cardinality(literals, bound, name)
        if relation is not operator.le:
            self._cardinality([-x for x in literals], len(literals) - bound, name)
        if not self._is_encoding:
            self._note_auxiliaries(before, "linear", name, follows_option)


def _is_numpys_bool(given: Any) -> bool:
    return getattr(given, "shape", None) == () and given.dtype.kind == "b"


def _in_order(xs: Iterable[Any]) -> list[Any]:
    if isinstance(xs, Expression):
        raise InputError("it takes one list of integers, not an integer")
    if isinstance(xs, Mapping):
        raise InputError("a mapping is no list of integers; pass its .values()")
    if isinstance(xs, Set):
        raise InputError("a set has no order, which the formula would depend on; pass a list")
    return list(getattr(xs, "flat", xs))  # a NumPy matrix goes row by row


def _by_pairs(given: Mapping[Any, Any], expected: str) -> Mapping[tuple[Any, Any], Any]:
    if isinstance(given, Mapping) and all(isinstance(k, tuple) and len(k) == 2 for k in given):
        return given
    raise InputError(expected)
