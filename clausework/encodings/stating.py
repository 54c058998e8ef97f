"""From stated constraints to clauses.

A constraint on integers waits until someone reads the formula. By then all are known, so values
that they rule out get no variables, and a linear constraint knows every at-most-one. It is then
written into the group and the part where it was stated, or kept whole for an engine that takes it.
"""

import sys
from collections.abc import Collection
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, Self

from clausework.encodings.constraints.kinds import (
    AUTO,
    Constraint,
    as_at_most_one,
)
from clausework.encodings.constraints.narrowing import narrow
from clausework.encodings.formula import Group
from clausework.encodings.integers import Linear
from clausework.encodings.literal_constraints import LiteralFormula
from clausework.encodings.parts import Part
from clausework.encodings.representations import Representations
from clausework.errors import Unsupported
from clausework.registry import is_shipped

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


class StatedFormula(LiteralFormula):
    """Integers, and the constraints that wait. `Builder` says how each becomes clauses."""

    #: Where the integer with the most values was made.
    _largest: tuple[int, Line] = (0, ("", 0))
    _is_unfinished = False
    #: A constraint could not be written, so the formula must never be read.
    _failure: Exception | None = None

    def __init__(self, *, strict: bool = False, memory_bytes: int | None = None) -> None:
        super().__init__(strict=strict, memory_bytes=memory_bytes)
        self._waiting: list[_Waiting] = []

    @cached_property
    def representations(self) -> Representations:
        return Representations(self)

    def without(self, groups: Collection[str]) -> Self:
        reduced = super().without(groups)
        reduced._waiting = []
        return self._handing_integers_to(reduced)

    def continued(self, variable_count: int) -> Self:
        return self._handing_integers_to(super().continued(variable_count))

    def _handing_integers_to(self, other: Self) -> Self:
        if "representations" in vars(self):
            other.representations = self.representations.copy_for(other)
        return other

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
            if literals := constraint.literals and as_at_most_one(constraint):
                self._know_at_most_one(literals)
        line = callers_line()
        self._waiting.append(
            _Waiting(constraint, named, group.name, self._open_part, is_certain, line)
        )
        self._is_unfinished = True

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

    def _write(self, constraint: Constraint, name: str) -> str | None:
        """Add its clauses. Gives the encoding that it took, if it needed one."""
        raise NotImplementedError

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


def callers_line() -> Line:
    """The innermost line that is not the builder's own. A shipped encoding has none to show."""
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    if is_shipped(frame.f_globals.get("__name__")):
        return "", 0
    return frame.f_code.co_filename, frame.f_lineno
