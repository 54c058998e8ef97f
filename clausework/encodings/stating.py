"""From stated constraints to clauses.

A constraint on integers waits until someone reads the formula. By then all are known, so values
that they rule out get no variables, and a linear constraint knows every at-most-one. It is then
written into the group and the part where it was stated, or kept whole for an engine that takes it.
"""

import sys
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple, Self, cast

from clausework.encodings.constraints import all_different, circuit, lex, linear, regular, table
from clausework.encodings.constraints.kinds import (
    AUTO,
    Choices,
    Constraint,
    Stated,
    encoder,
    encoders,
    shipped_encoders,
)
from clausework.encodings.constraints.narrowing import narrow
from clausework.encodings.formula import Group
from clausework.encodings.integers import Linear
from clausework.encodings.parts import Part, PartedFormula
from clausework.encodings.pinning import by_default
from clausework.encodings.representations import Representations
from clausework.errors import Unsupported
from clausework.options import slug
from clausework.registry import is_shipped

if TYPE_CHECKING:
    from clausework.encodings.builder import Builder

#: The group of the clauses that give the integers' variables their meaning. It is never dropped.
DEFINITIONS = "the integers' variables"
_AUTO: dict[str, Any] = {
    "all-different": all_different.auto,
    "table": table.auto,
    "regular": regular.auto,
    "lex": lex.auto,
    "circuit": circuit.auto,
}
#: A constraint of fewer clauses is not worth a look at the memory.
_SMALL = 5000

#: A file and a line.
Line = tuple[str, int]


class _Waiting(NamedTuple):
    constraint: Constraint
    #: The encoding that its call named.
    named: str | None
    group: str
    part: Part | None
    #: Whether it is sure to hold in every formula that is made from this one.
    is_certain: bool
    line: Line


class Auxiliaries(NamedTuple):
    """The variables that one constraint made."""

    variables: range
    kind: str
    group: str
    encoding: str
    #: False if its call named the encoding.
    follows_option: bool


class StatedFormula(PartedFormula):
    """The public methods here serve the encodings of constraints, and engines."""

    #: What the method asks for.
    choices = Choices()
    #: Where the integer with the most values was made.
    _largest: tuple[int, Line] = (0, ("", 0))
    _is_unfinished = False
    #: Within one constraint's encoding, others are written at once, and follow no option.
    _is_encoding = False
    #: A constraint could not be written, so the formula must never be read.
    _failure: Exception | None = None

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
        self._forget_work()

    def _forget_work(self) -> None:
        self._waiting: list[_Waiting] = []
        #: The at-most-ones that are not yet in the index, each with its part's selector.
        self._at_most_ones: list[tuple[Sequence[int], int | None]] = []
        #: By literal: a key for each at-most-one that has it, and that one's selector.
        self._exclusive: dict[int, list[tuple[int, int | None]]] = defaultdict(list)
        self._indexed = 0

    @cached_property
    def representations(self) -> Representations:
        return Representations(cast("Builder", self))

    def without(self, groups: Collection[str]) -> Self:
        reduced = super().without(groups)
        reduced._forget_work()
        reduced.kept = [stated for stated in self.kept if stated.group not in groups]
        reduced.record = [stated for stated in self.record if stated.group not in groups]
        reduced.auxiliaries = [made for made in self.auxiliaries if made.group not in groups]
        reduced.chosen, reduced.heeded = self.chosen.copy(), self.heeded.copy()
        reduced._stating_groups = {n: r for n, r in self._stating_groups.items() if n not in groups}
        self._hand_integers_to(reduced)
        return reduced

    def only(self, part: Part) -> Self:
        alone = super().only(part)
        own = (stated for stated in self.record if stated.selector in (None, part.selector))
        alone.record = [stated._replace(selector=None) for stated in own]
        return alone

    def continued(self, variable_count: int) -> Self:
        rest = super().continued(variable_count)
        if self.choices.given:
            rest.choices = replace(self.choices, whole=frozenset(), records=False)
        self._hand_integers_to(rest)
        return rest

    def _hand_integers_to(self, other: Self) -> None:
        if "representations" in vars(self):
            other.representations = self.representations.copy_for(cast("Builder", other))

    def state(self, constraint: Constraint, named: str | None = None) -> None:
        """Add a constraint whose arguments have been checked."""
        if self._is_encoding:
            if not self.keep(constraint):
                self._write(constraint, named or AUTO)
            return
        group, is_reliable = self._group, self._is_reliable
        self._stating_groups[group.name] = group.redundant
        is_certain = is_reliable and self._open_part is None
        if isinstance(constraint, Linear):
            is_certain = is_certain and not constraint.when
            if literals := constraint.literals and linear.as_at_most_one(constraint):
                self._know_at_most_one(literals)
        line = callers_line()
        self._waiting.append(
            _Waiting(constraint, named, group.name, self._open_part, is_certain, line)
        )
        self._is_unfinished = True

    @property
    def _is_reliable(self) -> bool:
        """Whether other groups may build on the current one."""
        return not (self._group.redundant or self._is_dropped(self._group.name))

    def _is_dropped(self, group: str) -> bool:
        return bool(self.choices.dropped) and slug(group) in self.choices.dropped

    def finish(self) -> None:
        if self._is_encoding or not self._is_unfinished:
            return
        if self._failure:
            raise self._failure
        waiting, self._waiting, self._is_encoding = self._waiting, [], True
        line, has_whole_integers = self._largest[1], "integer" in self.choices.whole
        write = self._write_recorded if self.choices.records else self._write_stated
        try:
            narrow(self.representations, [each.constraint for each in waiting if each.is_certain])
            if not has_whole_integers:
                self.representations.expect_prescribed()
            for _, (first, *rest) in groupby(waiting, lambda each: (each.group, id(each.part))):
                if not self._is_dropped(first.group):
                    with self._within(first.part, first.group, self._stating_groups[first.group]):
                        for each in (first, *rest):
                            line = each.line
                            write(each)
            line = self._largest[1]
            self._finish_objective()
            self.representations.define_asked(has_whole_integers)
        except Exception as error:
            is_placed = isinstance(error, Unsupported) and line[0]
            self._failure = Unsupported(f"{line[0]}:{line[1]}: {error}") if is_placed else error
            raise self._failure from error.__cause__
        finally:
            self._is_encoding = False
        self._is_unfinished = False

    def _finish_objective(self) -> None:
        """Give the integers of the objective their variables."""

    def _write_recorded(self, waiting: _Waiting) -> None:
        with self._recording(waiting.constraint):
            self._write_stated(waiting)

    def _write_stated(self, waiting: _Waiting) -> None:
        constraint, named, group, _, _, _ = waiting
        if self.choices.whole and self.keep(constraint):
            return
        before = self._variables
        if taken := self._write(constraint, named or self.choices.of(constraint.kind, group)):
            self.note(constraint.kind, group, taken, not named)
            self._note_auxiliaries(before, constraint.kind, taken, not named)

    def _note_auxiliaries(self, before: int, kind: str, name: str, follows_option: bool) -> None:
        if made := range(before + 1, self._variables + 1):
            self.auxiliaries.append(Auxiliaries(made, kind, self._group.name, name, follows_option))

    def _write(self, constraint: Constraint, name: str) -> str | None:
        """Gives the encoding that it took, if it needed one."""
        cnf = cast("Builder", self)
        if isinstance(constraint, Linear):
            return linear.write(cnf, constraint, name)
        arguments = [getattr(constraint, field.name) for field in fields(constraint)]
        if name == AUTO:
            kind, own = constraint.kind, self.representations
            xs = getattr(constraint, "xs", ())
            shape = [len(given) for given in arguments if isinstance(given, Collection)]
            forms = {f"{own.prescribed(x)}:{len(own.domain(x))}" for x in xs}
            choice = _AUTO[kind](cnf, *arguments)
            name = by_default(kind, [*shape, *sorted(forms)], choice, shipped_encoders(kind))
        encoder(constraint.kind, name).add(cnf, *arguments)
        return name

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

    @property
    def is_partly_whole(self) -> bool:
        """Whether its clauses alone are not all of it."""
        self.finish()
        return bool(self.kept or ("integer" in self.choices.whole and len(self.representations)))

    @property
    def groups(self) -> list[Group]:
        """All that reads clauses comes here, so nothing can take a part for the whole formula."""
        self._require_clauses()
        return self.written_groups

    def pieces(self) -> list[list[list[int]]]:
        self._require_clauses()
        return super().pieces()

    def _require_clauses(self) -> None:
        if self.choices.whole and self.is_partly_whole:
            raise Unsupported("this needs clauses alone, but some constraints are kept whole")

    @property
    def written_groups(self) -> list[Group]:
        """The same as `groups`, for a size, or for a reader that takes `kept` too."""
        return super().groups

    @property
    def clause_count(self) -> int:
        return sum(group.clauses for group in self.written_groups)

    def note(self, kind: str, scope: str, name: str, follows_option: bool) -> None:
        """An encoding was used in a group or a block."""
        if kind == Linear.kind and name not in encoders(kind):
            name = f"{AUTO} ({name})"  # a cardinality encoding, which the option cannot name
        self.chosen[kind, scope, name] += 1
        if follows_option:
            self.heeded.add(self.choices.option_for(kind, scope))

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


def callers_line() -> Line:
    """The innermost line that is not the builder's own. A shipped encoding has none to show."""
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    if is_shipped(frame.f_globals.get("__name__")):
        return "", 0
    return frame.f_code.co_filename, frame.f_lineno
