"""What an encoding writes into: a formula, with the constraints that papers take for granted."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import combinations
from typing import Any, Self, get_args

from clausework.encodings.at_most_one import BUILT_IN, AtMostOneEncoding, at_most_ones
from clausework.encodings.at_most_one import AtMostOne as AtMostOne
from clausework.encodings.at_most_one import Cardinality as Cardinality
from clausework.encodings.counters import CostCounter
from clausework.encodings.formula import BadLiteral, Model
from clausework.encodings.objective import Objective
from clausework.encodings.parts import CHOICE_OF_PART, PartedFormula
from clausework.errors import InputError, unknown_name
from clausework.puzzles.validation import whole_number


class Builder(PartedFormula):
    """Named variables, clause groups, cardinality constraints and an objective.

    >>> cnf = Builder()
    >>> seat = cnf.variables("seat", "abc")
    >>> with cnf.group("one seat"):
    ...     cnf.exactly_one(seat.values())
    >>> cnf.name_of(seat["b"]), [(group.name, group.clauses) for group in cnf.groups]
    ('seat[b]', [('one seat', 4)])
    """

    #: The symmetry that the encoding breaks, if any.
    broken_symmetry: str | None = None
    #: The variables that only dropped groups needed. They keep their numbers, but are in no size.
    dropped_variables: frozenset[int] = frozenset()
    #: The `kind` of the encodings that write into it.
    kind = "sat"
    #: What it may use by name, beside what is shipped; None for all that is registered.
    companions: Sequence[Any] | None = None
    #: Whether `minimise` has been called, if only with no literals.
    minimises = False

    def include(self, name: str, puzzle: Any, /, **options: Any) -> Any:
        """Add the formula of another encoding of the puzzle's family, and give what it returns."""
        from clausework.encodings.registry import include

        return include(self, name, puzzle, options)

    @cached_property
    def weighted_objective(self) -> Objective:
        """Empty if there is nothing to minimise."""
        return Objective()

    def minimise(self, literals: Iterable[int], weights: Iterable[int] | None = None) -> None:
        """Add to the objective: each literal costs its weight, or else 1, when it holds.

        A weight is any whole number, so a cost may be negative.
        """
        self._refuse_objective_in_part()
        literals = list(map(self.checked_literal, self._listed(literals)))
        if isinstance(weights, Mapping):
            raise InputError("a mapping is no list of weights; pass its .values()")
        given = [1] * len(literals) if weights is None else list(weights)
        if len(given) != len(literals):
            raise InputError(f"there are {len(literals)} literals, but {len(given)} weights")
        self.weighted_objective.plus(literals, [whole_number(w, "a weight") for w in given])
        self.minimises = True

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
        return Counter({group.name: group.clauses for group in self.groups})

    @property
    def shared_clause_count(self) -> int:
        """Of the groups that have not been dropped."""
        return (self._shared_clauses & self._clauses_by_group()).total()

    @property
    def redundancy(self) -> dict[str, bool]:
        """By name, each group that is not empty, and whether it is declared redundant."""
        written = {g.name: g.redundant for g in self.groups if g.name != CHOICE_OF_PART}
        return written | {name: True for name in self.bound_groups if name not in written}

    def dropping(self, groups: Collection[str], projection: Iterable[int]) -> Self:
        """The formula `without` those groups, and with the size that it has without them."""
        reduced = self.without(groups)
        made = (own for group in self._unjoined() if group.name in groups for own in group.made)
        needed = reduced.variables_of(reduced.redundancy).union(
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
            with flat.group("limits on the cost"):
                flat.add(flat.cost_limits([bound]))
            self.write_bound_clauses(flat, bound)
        return flat

    def cost_limits(self, bounds: Sequence[int]) -> list[int]:
        """For each bound, a literal that keeps the objective within it, by a counter alone."""
        with self.group("limits on the cost"):
            counter = CostCounter(self, self.weighted_objective, max(bounds, default=0))
            return [counter.at_most(self, bound) for bound in bounds]

    @cached_property
    def true(self) -> int:
        """A literal that always holds. Its negative never does."""
        variable = self.variable("true")
        with self.group("the constant true"):
            self.add([variable])
        return variable

    def any_of(self, literals: Iterable[int]) -> int:
        """A literal that holds exactly when one of these does."""
        literals = self._listed(literals)
        if len(literals) == 1:
            return literals[0]
        result = self.variable()
        self.add([-result, *literals])
        self.extend([-literal, result] for literal in literals)
        return result

    def all_of(self, literals: Iterable[int]) -> int:
        """A literal that holds exactly when all of these do."""
        return -self.any_of([-literal for literal in self._listed(literals)])

    def xor(self, a: int, b: int) -> int:
        """A literal that holds exactly when the two differ."""
        a, b = self._listed((a, b))
        result = self.variable()
        self.extend([[-a, -b, -result], [a, b, -result], [a, -b, result], [-a, b, result]])
        return result

    def parity(self, literals: Iterable[int], odd: bool) -> None:
        """An odd, or else an even, number of the literals hold."""
        first, *rest = self._listed(literals) or [-self.true]
        for literal in rest:
            first = self.xor(first, literal)
        self.add([first if odd else -first])

    def at_most_one(self, literals: Iterable[int], encoding: str = "pairwise") -> None:
        self.at_most(literals, 1, encoding)

    def exactly_one(self, literals: Iterable[int], encoding: str = "pairwise") -> None:
        literals = self._listed(literals)
        self.add(literals)
        self.at_most_one(literals, encoding)

    def at_least(self, literals: Iterable[int], bound: int, encoding: str = "seqcounter") -> None:
        negated = [-literal for literal in self._listed(literals)]
        self.at_most(negated, len(negated) - whole_number(bound, "a bound"), encoding)

    def exactly(self, literals: Iterable[int], bound: int, encoding: str = "seqcounter") -> None:
        literals = self._listed(literals)
        self.at_most(literals, bound, encoding)
        self.at_least(literals, bound, encoding)

    def at_most(self, literals: Iterable[int], bound: int, encoding: str = "seqcounter") -> None:
        """Safe at every bound. Above 1, an at-most-one encoding gives way to `seqcounter`.

        Auxiliary variables are not determined by the literals.
        """
        if encoding not in BUILT_IN and encoding not in self._at_most_ones:
            raise unknown_name("cardinality encoding", encoding, [*BUILT_IN, *self._at_most_ones])
        literals, bound = self._listed(literals), whole_number(bound, "a bound")
        negated = [-literal for literal in literals]
        if bound >= len(literals):
            return
        if bound < 0:
            self.add([])
        elif bound == 0:
            self.extend([literal] for literal in negated)
        elif bound == len(literals) - 1:
            self.add(negated)
        elif bound == 1 and encoding == "pairwise":
            self.extend(combinations(negated, 2))
        elif bound == 1 and encoding not in BUILT_IN:
            self._at_most_ones[encoding].add(self, literals)
        else:
            general = bound == 1 or encoding in get_args(Cardinality)
            self._count_at_most(literals, bound, encoding if general else "seqcounter")

    @cached_property
    def _at_most_ones(self) -> dict[str, AtMostOneEncoding]:
        return at_most_ones(self.companions)

    def _listed(self, literals: Iterable[int]) -> list[int]:
        """Unchecked, a minus would make a literal of `True`, and a mapping would give its keys."""
        if isinstance(literals, Mapping):
            raise BadLiteral("a mapping is no list of literals; pass its .values()")
        return [x if type(x) is int else self.checked_literal(x) for x in literals]

    def _count_at_most(self, literals: list[int], bound: int, encoding: str) -> None:
        from pysat.card import CardEnc, EncType

        # Without `top_id`, PySAT's auxiliaries would collide with our other variables.
        constraint = CardEnc.atmost(
            list(map(self.checked_literal, literals)),
            bound,
            top_id=self.variable_count,
            encoding=getattr(EncType, encoding),
        )
        self.variable_count = max(self.variable_count, constraint.nv)
        self.extend(constraint.clauses)
