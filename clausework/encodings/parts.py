"""A formula in parts, and clauses that depend on the bound on the cost.

The formula is the disjunction of its parts. Whoever reads its groups or clauses gets just that: a
part's clauses hold unless its selector is false, and one clause asks for a selector. So code that
knows nothing of parts is right, and code that does can take them one at a time, with `only`.

Bound clauses only prune. They are no part of the formula until a bound is given, as to `flat`.
"""

import copy
from array import array
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from clausework.blame import blame, origin
from clausework.encodings.formula import Formula, Group
from clausework.errors import InputError, Unsupported

#: The group of the clause that asks for a selector. It is not the encoding's, and is never dropped.
CHOICE_OF_PART = "one of the parts holds"


@dataclass
class Part:
    name: str
    selector: int
    #: Its own clauses, without the selector.
    groups: dict[str, Group]
    #: The places of its own literals in the order of decisions.
    decisions: range = range(0)


@dataclass(frozen=True)
class _BoundRule:
    write: Callable[[Any, int], object]
    group: str
    #: That of its part; None if it holds in all.
    selector: int | None
    #: The builder that the encoding wrote into, which the rule must leave alone.
    owner: Formula


class _Joined(Group):
    """The groups of one name. A search part by part never needs their literals joined."""

    def __init__(self, pieces: Sequence[tuple[Group, list[int]]]) -> None:
        """Each piece comes with the literals that its clauses get in addition."""
        self._pieces = pieces
        self.name = pieces[0][0].name
        self.redundant = all(group.redundant for group, _ in pieces)
        self.clauses = sum(group.clauses for group, _ in pieces)

    @cached_property
    def literals(self) -> "array[int]":  # type: ignore[override]
        joined = array("i")
        for group, unless in self._pieces:
            for clause in group:
                joined.fromlist([*unless, *clause, 0])
        return joined


class PartedFormula(Formula):
    """
    >>> cnf = PartedFormula()
    >>> x = cnf.variable()
    >>> for literal in (x, -x):
    ...     with cnf.part(f"x is {literal > 0}"):
    ...         cnf.add([literal])
    >>> list(cnf.clauses())
    [[-2, 1], [-3, -1], [2, 3]]
    >>> list(cnf.only(cnf.parts[1]).clauses())
    [[-1], [-2], [3]]
    """

    #: The literals given to `branch`; None if the encoding declares no order.
    decision_order: list[int] | None = None
    #: Empty for a formula in one piece.
    parts: tuple[Part, ...] = ()
    _bound_rules: tuple[_BoundRule, ...] = ()
    _open_part: Part | None = None

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        """Make the clauses of the block an alternative: a model satisfies those of some part.

        Clauses outside any part hold in all. Parts may overlap.
        """
        if self._open_part:
            raise InputError("a part cannot lie within another")
        first_decision = len(self.decision_order or ())
        part = Part(name := str(name), self.block("part", [name])[0], {})
        with self._in_part(part):
            yield
        part.decisions = range(first_decision, len(self.decision_order or ()))
        self.parts = (*self.parts, part)

    @contextmanager
    def _in_part(self, part: Part | None) -> Iterator[None]:
        """Write into a part, or outside all, wherever the formula is being written."""
        self._store_batch()
        was_open, groups, group = self._open_part, self._groups, self._group
        # The clause of the constant `true` holds only in the part in which it was written.
        true = vars(self).pop("true", None) if was_open else vars(self).get("true")
        if was_open is None:
            self._common_groups = groups
        self._open_part, self._groups = part, part.groups if part else self._common_groups
        self._group = Group(group.name, group.redundant)
        yield
        self._store_batch()
        self._open_part, self._groups, self._group = was_open, groups, group
        vars(self).pop("true", None)
        if true:
            vars(self)["true"] = true

    @contextmanager
    def _within(self, part: Part | None, group: str, redundant: bool) -> Iterator[None]:
        in_part = nullcontext() if part is self._open_part else self._in_part(part)
        with in_part, self.group(group, redundant=redundant):
            yield

    def on_bound(self, write: Callable[[Self, int], object]) -> None:
        """Have `write(cnf, bound)` add clauses whenever a cost of at most `bound` is sought.

        They belong to the current group and part, and may only prune: the formula must be sound
        without them, and each optimal solution needs one model, in one part, that satisfies them
        for all bounds from its cost upwards.
        """
        if not callable(write):
            raise InputError("on_bound takes a function of a builder and a bound")
        selector = self._open_part.selector if self._open_part else None
        rule = _BoundRule(write, self._group.name, selector, self)
        self._bound_rules = (*self._bound_rules, rule)

    @property
    def bound_groups(self) -> list[str]:
        """The names of the groups that have bound clauses."""
        return list(dict.fromkeys(rule.group for rule in self._bound_rules))

    @property
    def groups(self) -> list[Group]:
        common = super().groups
        if not self.parts:
            return common
        pieces: dict[str, list[tuple[Group, list[int]]]] = {g.name: [(g, [])] for g in common}
        for part in self.parts:
            for group in part.groups.values():
                if group.clauses:
                    pieces.setdefault(group.name, []).append((group, [-part.selector]))
        selectors = array("i", [*(part.selector for part in self.parts), 0])
        return [*map(_Joined, pieces.values()), Group(CHOICE_OF_PART, False, 1, selectors)]

    def without(self, groups: Collection[str]) -> Self:
        """A formula that shares this one's other groups."""

        def kept(own: dict[str, Group]) -> dict[str, Group]:
            return {name: group for name, group in own.items() if name not in groups}

        self.finish()
        self._store_batch()
        reduced = copy.copy(self)
        reduced._groups = kept(self._groups)
        reduced.decision_order = copy.copy(self.decision_order)
        reduced.parts = tuple(replace(part, groups=kept(part.groups)) for part in self.parts)
        reduced._bound_rules = tuple(r for r in self._bound_rules if r.group not in groups)
        return reduced

    def variables_of(self, groups: Collection[str]) -> set[int]:
        """Those that the groups mention."""
        own = (group.literals for group in self._unjoined() if group.name in groups)
        return set(map(abs, set().union(*own))) - {0}

    def _unjoined(self) -> list[Group]:
        self.finish()
        self._store_batch()
        return [g for own in (self._groups, *(p.groups for p in self.parts)) for g in own.values()]

    def copy(self) -> Self:
        """A formula that can grow without changing this one."""
        twin = self.without(())
        twin._groups = {
            n: replace(g, literals=g.literals[:], made=g.made[:], derived=g.derived[:])
            for n, g in self._groups.items()
        }
        twin._group = twin._groups.get(self._group.name, Group(self._group.name))
        twin._batch, twin._names = [], list(self._names)
        return twin

    def pieces(self) -> list[list[list[int]]]:
        """The common clauses, and then each part's own."""
        owners = [super().groups, *(part.groups.values() for part in self.parts)]
        return [[clause for group in own for clause in group] for own in owners]

    def with_pieces(self, pieces: Sequence[Sequence[Sequence[int]]], variable_count: int) -> Self:
        """A copy with other clauses for its `pieces`, in one group each."""

        def grouped(clauses: Sequence[Sequence[int]]) -> dict[str, Group]:
            flat = array("i", (literal for clause in clauses for literal in (*clause, 0)))
            return {"simplified": Group("simplified", False, len(clauses), flat)}

        twin = self.copy()
        twin.variable_count, twin._group = variable_count, Group(self._group.name)
        twin._groups, *own = map(grouped, pieces)
        twin.parts = tuple(replace(p, groups=g) for p, g in zip(self.parts, own, strict=True))
        return twin

    def only(self, part: Part) -> Self:
        """One part and the common clauses, in one piece. Its models are models of the whole."""
        alone, others = self.copy(), [other for other in self.parts if other is not part]
        alone.parts = ()
        for name, group in part.groups.items():
            whole = alone._groups.setdefault(name, Group(name, group.redundant))
            start = whole.clauses
            whole.derived += [range(start + r.start, start + r.stop) for r in group.derived]
            whole.literals += group.literals
            whole.clauses += group.clauses
        with alone.group(CHOICE_OF_PART):
            alone.extend([*([-other.selector] for other in others), [part.selector]])
        rules = (rule for rule in self._bound_rules if rule.selector in (None, part.selector))
        alone._bound_rules = tuple(replace(rule, selector=None) for rule in rules)
        if self.decision_order is not None:
            theirs = {place for other in others for place in other.decisions}
            alone.decision_order = [x for i, x in enumerate(self.decision_order) if i not in theirs]
        return alone

    def write_bound_clauses(self, target: Self, bound: int) -> None:
        """Add those for one bound to `target`: a copy of this formula, or its continuation."""
        for rule in self._bound_rules:
            written = self._written_by(rule, bound, target.variable_count)
            target.variable_count = written.variable_count
            with target.group(rule.group, redundant=True):
                target._absorb(written, rule.selector)

    def _written_by(self, rule: _BoundRule, bound: int, variable_count: int) -> Self:
        written = self.continued(variable_count)
        written._names, written._batch_literals = list(self._names), 0
        before = rule.owner.variable_count, rule.owner.clause_count
        try:
            rule.write(written, bound)
            written.finish()
            if (rule.owner.variable_count, rule.owner.clause_count) != before:
                raise InputError("a function for on_bound must write into the builder that it gets")
            if written.parts or written._bound_rules or getattr(written, "minimises", False):
                raise InputError("a function for on_bound can add only variables and clauses")
        except (Unsupported, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            raise blame(error, *origin(rule.write)) from error
        return written

    def _absorb(self, other: Self, selector: int | None) -> None:
        unless = [] if selector is None else [-selector]
        self.extend([*unless, *clause] for clause in other.clauses())
