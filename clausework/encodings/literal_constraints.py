"""Constraints on literals, which are written at once, and the record of how each was encoded."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property, partial, reduce
from itertools import combinations
from typing import Any, NamedTuple, Self, get_args

from clausework.encodings.constraints import kinds
from clausework.encodings.constraints.kinds import (
    AUTO,
    BUILT_IN,
    Cardinality,
    Choices,
    Constraint,
    Stated,
    encoder,
    encoders,
    shipped_encoders,
)
from clausework.encodings.formula import BadLiteral
from clausework.encodings.integers import Linear
from clausework.encodings.parts import Part, PartedFormula
from clausework.encodings.pinning import by_default
from clausework.errors import Unsupported
from clausework.options import slug

#: The group of the clauses that give the integers' variables their meaning. It is never dropped.
DEFINITIONS = "the integers' variables"
#: A constraint of fewer clauses is not worth a look at the memory.
_SMALL = 5000
#: Up to so many literals, the pairwise at-most-one is solved as quickly as any.
_PAIRWISE_BY_DEFAULT = 20
#: Asking `Mapping` about a type is slow the first time, and each run is a new process.
_PLAIN_LISTS: tuple[type, ...] = (list, tuple, range, type({}.values()))


class Auxiliaries(NamedTuple):
    """The variables that one constraint made."""

    variables: range
    kind: str
    group: str
    encoding: str
    #: False if its call named the encoding.
    follows_option: bool


class LiteralFormula(PartedFormula):
    """Beside the gates, the public methods here serve the encodings of constraints, and engines."""

    #: What the method asks for.
    choices = Choices()
    #: Within one constraint's encoding, others are written at once, and follow no option.
    _is_encoding = False

    def __init__(self, *, strict: bool = False, memory_bytes: int | None = None) -> None:
        super().__init__(strict=strict, memory_bytes=memory_bytes)
        #: The constraints that have no clauses, since the engine takes them whole. With them go
        #: `representations.whole()`, if it takes integers.
        self.kept: list[Stated] = []
        #: Every constraint, if `choices.records`. With `plain_clauses` they are the whole formula.
        self.record: list[Stated] = []
        #: How often each encoding was used, by kind, group or block, and name.
        self.chosen: Counter[tuple[str, str, str]] = Counter()
        self.auxiliaries: list[Auxiliaries] = []
        #: The options that decided something, given or not: those that are worth a sweep.
        self.heeded: set[str] = set()
        #: The groups that have constraints, and whether each is redundant.
        self._stating_groups: dict[str, bool] = {}
        self._forget_at_most_ones()

    def _forget_at_most_ones(self) -> None:
        #: Those that are not yet in the index, each with its part's selector.
        self._at_most_ones: list[tuple[Sequence[int], int | None]] = []
        #: By literal: a key for each at-most-one that has it, and that one's selector.
        self._exclusive: dict[int, list[tuple[int, int | None]]] = defaultdict(list)
        self._indexed = 0

    def without(self, groups: Collection[str]) -> Self:
        reduced = super().without(groups)
        reduced._forget_at_most_ones()
        reduced.kept = [stated for stated in self.kept if stated.group not in groups]
        reduced.record = [stated for stated in self.record if stated.group not in groups]
        reduced.auxiliaries = [made for made in self.auxiliaries if made.group not in groups]
        reduced.chosen, reduced.heeded = self.chosen.copy(), self.heeded.copy()
        reduced._stating_groups = {n: r for n, r in self._stating_groups.items() if n not in groups}
        return reduced

    def continued(self, variable_count: int) -> Self:
        rest = super().continued(variable_count)
        if self.choices.given:
            rest.choices = replace(self.choices, whole=frozenset(), records=False)
        return rest

    def only(self, part: Part) -> Self:
        alone = super().only(part)
        own = (stated for stated in self.record if stated.selector in (None, part.selector))
        alone.record = [stated._replace(selector=None) for stated in own]
        return alone

    @property
    def _is_reliable(self) -> bool:
        """Whether other groups may build on the current one."""
        return not (self._group.redundant or self._is_dropped(self._group.name))

    def _is_dropped(self, group: str) -> bool:
        return bool(self.choices.dropped) and slug(group) in self.choices.dropped

    def keep(self, constraint: Constraint) -> bool:
        """Leave it to the engine, if that takes it whole. Within a part, none does."""
        whole = self.choices.whole
        if constraint.kind not in whole or self._open_part:
            return False
        if isinstance(constraint, Linear) and "integer" not in whole:  # noqa: SIM102
            if constraint.integers or constraint.relation == "!=":
                return False
        self._stating_groups.setdefault(self._group.name, self._group.redundant)
        self.kept.append(Stated(constraint, self._group.name, None))
        return True

    def note(self, kind: str, scope: str, name: str, follows_option: bool) -> None:
        """An encoding was used in a group or a block."""
        if kind == Linear.kind and name not in encoders(kind):
            name = f"{AUTO} ({name})"  # a cardinality encoding, which the option cannot name
        self.chosen[kind, scope, name] += 1
        if follows_option:
            self.heeded.add(self.choices.option_for(kind, scope))

    def _note_auxiliaries(self, before: int, kind: str, name: str, follows_option: bool) -> None:
        if made := range(before + 1, self._variables + 1):
            self.auxiliaries.append(Auxiliaries(made, kind, self._group.name, name, follows_option))

    @contextmanager
    def _recording(self, constraint: Constraint) -> Iterator[None]:
        self._store_batch()
        group = self._stored_group
        selector = self._open_part.selector if self._open_part else None
        self.record.append(Stated(constraint, group.name, selector))
        first = group.clauses
        with self.as_one_constraint():
            yield
        self._store_batch()
        group.derived.append(range(first, group.clauses))

    def plain_clauses(self) -> Iterator[list[int]]:
        """The clauses that neither define an integer nor come from a constraint of `record`."""
        self.finish()
        self._store_batch()
        owners = [([], self._groups), *(([-part.selector], part.groups) for part in self.parts)]
        for unless, groups in owners:
            for group in (group for group in groups.values() if group.name != DEFINITIONS):
                derived = set().union(*group.derived)
                yield from ([*unless, *c] for place, c in enumerate(group) if place not in derived)
        if self.parts:
            yield [part.selector for part in self.parts]

    @contextmanager
    def as_one_constraint(self) -> Iterator[None]:
        """The constraints of the block are written at once, and follow no option."""
        was_encoding, self._is_encoding = self._is_encoding, True
        try:
            yield
        finally:
            self._is_encoding = was_encoding

    @contextmanager
    def definitions(self) -> Iterator[None]:
        """The block's clauses hold everywhere, whatever group and part are open."""
        with self.as_one_constraint(), self._within(None, DEFINITIONS, redundant=False):
            yield

    def expect_more(self, clauses: int, instead: str, width: int = 2, variables: int = 0) -> None:
        """Like `expect`, for clauses beside those that are there. `instead` has fewer."""
        if clauses > _SMALL:
            written = sum(group.clauses for group in self._groups.values())
            try:
                self.expect(written + clauses, 2 * written + width * clauses, variables)
            except Unsupported as error:
                raise Unsupported(f"{error}; {instead} would fit") from None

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
        clauses = [[-a, -b, -result], [a, b, -result], [a, -b, result], [-a, b, result]]
        self._at_once(kinds.Xor, [a, b, result], False, lambda: self.extend(clauses))
        return result

    def parity(self, literals: Iterable[int], odd: bool) -> None:
        """An odd, or else an even, number of the literals hold."""
        listed = self._listed(literals) or [-self.true]

        def write() -> None:
            self.add([reduce(self.xor, listed) * (1 if odd else -1)])

        self._at_once(kinds.Xor, listed, bool(odd), write)

    def _at_once(
        self, kind: Any, literals: list[int], more: int, write: Callable[[], None]
    ) -> None:
        """A constraint on literals need not wait."""
        if not (self.choices.whole or self.choices.records):
            write()
            return
        constraint = kind(list(map(self.checked_literal, literals)), more)
        with (
            self._recording(constraint)
            if self.choices.records and not self._is_encoding
            else nullcontext()
        ):
            if not self.keep(constraint):
                write()

    def at_most_one_by_size(self, literals: list[int]) -> None:
        """For the at-most-ones within other constraints."""
        name = "pairwise" if len(literals) <= _PAIRWISE_BY_DEFAULT else "commander"
        name = by_default("inner amo", [len(literals)], name, shipped_encoders("amo"))
        if name == "pairwise" and not self.choices.whole:
            self.forbid_pairs(literals)  # the same clauses, and there are thousands of such calls
        else:
            self._cardinality(list(literals), 1, name)

    def _cardinality(self, literals: list[int], bound: int, encoding: str) -> None:
        if bound == 1:
            self._know_at_most_one(literals)
        write = partial(self._write_cardinality, literals, bound, encoding)
        if 0 < bound < len(literals) - 1:
            self._at_once(kinds.AtMost, literals, bound, write)
        else:
            write()

    def _write_cardinality(self, literals: list[int], bound: int, encoding: str) -> None:
        """Above a bound of 1, an at-most-one encoding gives way to `seqcounter`."""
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
        elif bound == 1 and encoding not in BUILT_IN["amo"]:
            encoder("amo", encoding).add(self, literals)
        else:
            general = bound == 1 or encoding in get_args(Cardinality)
            self._count_at_most(literals, bound, encoding if general else "seqcounter")

    def _count_at_most(self, literals: list[int], bound: int, encoding: str) -> None:
        from pysat.card import CardEnc, EncType

        # Without `top_id`, PySAT's auxiliaries would collide with our other variables.
        constraint = CardEnc.atmost(
            list(map(self.checked_literal, literals)),
            bound,
            top_id=self._variables,
            encoding=getattr(EncType, encoding),
        )
        self._variables = max(self._variables, constraint.nv)
        self.extend(constraint.clauses)

    def _listed(self, literals: Iterable[int]) -> list[int]:
        """Unchecked, a minus would make a literal of `True`, and a mapping would give its keys."""
        if type(literals) not in _PLAIN_LISTS and isinstance(literals, Mapping):
            raise BadLiteral("a mapping is no list of literals; pass its .values()")
        return [x if type(x) is int else self.checked_literal(x) for x in literals]

    def _know_at_most_one(self, literals: Sequence[int]) -> None:
        if len(literals) > 1 and not self._is_encoding and self._is_reliable:
            selector = self._open_part.selector if self._open_part else None
            self._at_most_ones.append((array("i", literals), selector))

    def exclusive_groups(
        self, terms: Sequence[tuple[int, int]]
    ) -> tuple[list[dict[int, list[int]]], list[tuple[int, int]], int]:
        """Weighted literals as a sum of groups, single terms and a constant.

        A group has literals by weight, of which at most one holds. The largest are taken first.
        """
        for literals, selector in self._at_most_ones:
            self._indexed += 1
            for literal in literals:
                self._exclusive[literal].append((self._indexed, selector))
        self._at_most_ones.clear()
        valid = (None, self._open_part.selector if self._open_part else None)
        members: dict[int, dict[int, tuple[int, int]]] = defaultdict(dict)
        for place, (_, literal) in enumerate(terms):
            for sign in (1, -1):
                for key, selector in self._exclusive.get(sign * literal, ()):
                    if selector in valid:
                        members[key][abs(literal)] = place, sign
        groups, single, constant = [], dict(enumerate(terms)), 0
        for found in sorted(members.values(), key=len, reverse=True):
            if len(free := [(p, sign) for p, sign in found.values() if p in single]) > 1:
                group = defaultdict(list)
                for place, sign in free:
                    weight, literal = single.pop(place)
                    group[sign * weight].append(sign * literal)
                    constant += weight if sign < 0 else 0
                groups.append(dict(group))
        return groups, list(single.values()), constant
