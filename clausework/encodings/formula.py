"""Variables and clauses, and how they are stored.

A literal is a variable's number, or its negative. Clauses lie in flat 32-bit arrays, one a group,
each clause ended by 0 as in DIMACS.
"""

import operator
import os
from array import array
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from itertools import chain, combinations, islice
from typing import Any, Self, TypeVar

from clausework.errors import ClauseworkError, Unsupported, unknown_name

K = TypeVar("K", bound=Hashable)

#: For `add_folded`: a literal that always holds. Its negative never does.
ALWAYS = 1 << 40
_BATCH_LITERALS = 1 << 15
# Our copy and CaDiCaL's together, with its watch lists.
_BYTES_PER_CLAUSE, _BYTES_PER_LITERAL, _BYTES_PER_VARIABLE = 80, 8, 250


class BadLiteral(ClauseworkError):
    """A clause holds something that is not a literal of this formula."""


@dataclass
class Group:
    """The clauses of one constraint of a paper. Dropping a `redundant` group changes no answer."""

    name: str
    redundant: bool = False
    clauses: int = 0
    literals: "array[int]" = field(default_factory=lambda: array("i"))
    #: The variables that were made within its blocks.
    made: list[range] = field(default_factory=list, compare=False)
    #: The places of the clauses that recorded constraints wrote.
    derived: list[range] = field(default_factory=list, compare=False)

    def __iter__(self) -> Iterator[list[int]]:
        clause: list[int] = []
        for literal in islice(self.literals, len(self.literals)):  # it may grow meanwhile
            if literal:
                clause.append(literal)
            else:
                yield clause
                clause = []


class Model:
    """An assignment: `model[literal]` is its truth value.

    Solvers stop at the highest variable that they saw; those beyond it are false.
    """

    def __init__(self, literals: Sequence[int]) -> None:
        """`literals[v - 1]` is v or -v."""
        self._literals = literals

    def __getitem__(self, literal: int) -> bool:
        variable = abs(literal)
        is_true = variable <= len(self._literals) and self._literals[variable - 1] > 0
        return is_true == (literal > 0)


class Formula:
    """The one allocator of variable numbers, and the store of clauses.

    Clauses are checked in batches, for speed. A `strict` formula checks each as it is added, so
    that the error points at the line that added it.
    """

    #: Gives, for a group's name, a context within which its clauses are written.
    around_group: Callable[[str], AbstractContextManager[None]] | None = None

    #: Imports a module that only some formulas need. A run has it do so off the clock.
    load: Callable[[str], Any] = staticmethod(import_module)

    def __init__(self, *, strict: bool = False, memory_bytes: int | None = None) -> None:
        self._variables = 0
        self._memory_bytes = memory_bytes
        self._batch_literals = 0 if strict else _BATCH_LITERALS
        self._groups: dict[str, Group] = {}
        self._group = Group("other clauses")
        self._batch: list[int] = []
        self._batch_clauses = 0
        self._names: list[tuple[int, str, Sequence[Any]]] = []

    def finish(self) -> None:
        """Write the constraints that still wait. Whatever reads the formula does this first."""

    @property
    def variable_count(self) -> int:
        self.finish()
        return self._variables

    @variable_count.setter
    def variable_count(self, count: int) -> None:
        self._variables = count

    def variable(self, name: str | None = None) -> int:
        """A new variable."""
        self._variables += 1
        if name is not None:
            self._names.append((self._variables, name, [()]))
        return self._variables

    def variables(self, name: str, keys: Iterable[K]) -> dict[K, int]:
        """A new variable for each key, named `name[key]`."""
        if not isinstance(keys, range):
            keys = list(dict.fromkeys(keys))
        return dict(zip(keys, self.block(name, keys), strict=True))

    def block(self, name: str, keys: Sequence[Any]) -> range:
        """Like `variables`, as a range of consecutive numbers that follow the keys."""
        first = self._variables + 1
        self._variables += len(keys)
        if len(keys):
            self._names.append((first, name, keys))
        return range(first, self._variables + 1)

    def named(self, name: str, default: dict[Any, int] | None = None) -> dict[Any, int]:
        """The variables that were last made under that name, by key.

        >>> cnf = Formula()
        >>> cnf.block("row", "ab"), cnf.named("row")
        (range(1, 3), {'a': 1, 'b': 2})
        """
        for first, known, keys in reversed(self._names):
            if known == name:
                return {key: first + offset for offset, key in enumerate(keys)}
        if default is not None:
            return default
        raise unknown_name("name of variables", name, {known for _, known, _ in self._names})

    def name_of(self, variable: int) -> str | None:
        """None for an anonymous variable."""
        position = bisect_right(self._names, variable, key=operator.itemgetter(0))
        if position == 0:
            return None
        first, name, keys = self._names[position - 1]
        if variable - first >= len(keys):
            return None
        key = keys[variable - first]
        if name.endswith("="):  # an integer's, as in `x<=3`
            return f"{name}{key}"
        return indexed(name, key)

    def add(self, clause: Iterable[int]) -> None:
        """At least one of these literals holds."""
        if type(clause) is dict:
            raise BadLiteral("a mapping is no list of literals; pass its .values()")
        literals = [*clause, 0]  # first, since a generator may itself add clauses
        self._batch += literals
        self._batch_clauses += 1
        if len(self._batch) > self._batch_literals:
            self._store_batch()

    def extend(self, clauses: Iterable[Sequence[int]]) -> None:
        """Add each clause; quicker than a loop over `add`."""
        batch = self._batch
        for clause in clauses:
            batch.extend(clause)
            batch.append(0)
            self._batch_clauses += 1
            if len(batch) > self._batch_literals:
                self._store_batch()

    def extend_flat(self, data: bytes) -> None:
        """Add clauses that lie as a group's do; many times quicker than `extend`."""
        self._store_batch()
        literals = array("i", data)
        if highest := max(max(literals, default=0), -min(literals, default=0)):
            self.checked_literal(highest)
        if literals and literals[-1]:
            raise BadLiteral("the last clause does not end with 0")
        group = self._stored_group
        group.literals += literals
        group.clauses += literals.count(0)

    def add_folded(self, clauses: Iterable[Sequence[int]]) -> None:
        """Add clauses that may have `ALWAYS` or its negative."""
        self.extend(
            [literal for literal in clause if literal != -ALWAYS] if -ALWAYS in clause else clause
            for clause in clauses
            if ALWAYS not in clause
        )

    def add_columns(self, shared: Sequence[int], *columns: Sequence[int]) -> None:
        """A clause for each row of the columns, with the shared literals. None is checked."""
        self._store_batch()
        width, group = len(shared) + len(columns) + 1, self._stored_group
        flat = [*shared, *[0] * (len(columns) + 1)] * len(columns[0])
        for place, column in enumerate(columns, len(shared)):
            flat[place::width] = column
        group.literals.fromlist(flat)
        group.clauses += len(columns[0])

    def forbid_pairs(self, literals: Sequence[int]) -> None:
        """A clause against each two of the literals. None is checked."""
        self._store_batch()
        negated, group, flat = [-literal for literal in literals], self._stored_group, list[int]()
        for first, second in combinations(negated, 2):
            flat += first, second, 0
        group.literals.fromlist(flat)
        group.clauses += len(flat) // 3

    def add_dimacs(self, text: str, first: Sequence[int]) -> None:
        """A library's formula, whose first variables are these literals. The others are new."""
        self._store_batch()
        start, group = text.index("\n"), self._stored_group
        *_, variables, clauses = text[:start].split()
        new = range(self._variables + 1, self._variables + 1 + int(variables) - len(first))
        self._variables += len(new)
        ours = {"0": 0}
        for number, literal in enumerate([*first, *new], 1):
            ours[str(number)], ours[str(-number)] = literal, -literal
        while start < len(text):
            end = text.find("\n", start + _BATCH_LITERALS) + 1 or len(text)
            group.literals.fromlist(list(map(ours.__getitem__, text[start:end].split())))
            start = end
        group.clauses += int(clauses)

    @property
    def _stored_group(self) -> Group:
        return self._groups.setdefault(self._group.name, self._group)

    @contextmanager
    def group(self, name: str, *, redundant: bool = False) -> Iterator[None]:
        """Put the clauses of the block into the group of that name."""
        self._store_batch()
        outer, first = self._group, self._variables + 1
        self._group = self._groups.setdefault(name, Group(name, redundant))
        if self.around_group is None:
            yield
        else:
            with self.around_group(name):
                yield
                self._store_batch()
        self._store_batch()
        if first <= self._variables:
            self._group.made.append(range(first, self._variables + 1))
        self._group = outer

    @property
    def groups(self) -> list[Group]:
        """The groups that hold a clause."""
        self.finish()
        self._store_batch()
        return [group for group in self._groups.values() if group.clauses]

    @property
    def clause_count(self) -> int:
        return sum(group.clauses for group in self.groups)

    def clauses(self) -> Iterator[list[int]]:
        return chain.from_iterable(self.groups)

    def expect(self, clauses: int, literals: int | None = None, variables: int = 0) -> None:
        """Refuse, before building it, a formula of about that size if it cannot fit in memory."""
        needed = (
            clauses * _BYTES_PER_CLAUSE
            + (2 * clauses if literals is None else literals) * _BYTES_PER_LITERAL
            + variables * _BYTES_PER_VARIABLE
        )
        available = self._memory_bytes or _physical_memory_bytes()
        if needed > available:
            size = f"about {clauses:,}" if clauses < 10**15 else "over 10^15"
            raise Unsupported(
                f"the formula would have {size} clauses, too many for "
                f"{available / 2**30:.1f} GiB of memory"
            )

    def continued(self, variable_count: int) -> Self:
        """An empty formula with the same memory limit, whose new variables follow that many."""
        rest = type(self)(memory_bytes=self._memory_bytes)
        rest.variable_count, rest.load = variable_count, self.load
        return rest

    def checked_literal(self, value: Any) -> int:
        if isinstance(value, bool) or not hasattr(value, "__index__"):
            raise BadLiteral(f"{value!r} is not a literal")
        literal = operator.index(value)
        if literal == 0:
            raise BadLiteral("0 is not a literal; variables count from 1")
        if abs(literal) > self._variables:
            raise BadLiteral(f"variable {abs(literal)} was never made")
        return literal

    def _store_batch(self) -> None:
        batch = self._batch
        if not batch:
            return
        distinct = set(batch)
        if set(map(type, distinct)) != {int} or (1 in distinct and bool in set(map(type, batch))):
            for value in batch:
                if type(value) is not int:
                    self.checked_literal(value)
        if batch.count(0) != self._batch_clauses:
            self.checked_literal(next((value for value in batch if value is False), 0))
        if highest := max(max(distinct), -min(distinct)):
            self.checked_literal(highest)
        group = self._stored_group
        group.literals.fromlist(batch)
        group.clauses += self._batch_clauses
        batch.clear()
        self._batch_clauses = 0


def indexed(name: str, key: object) -> str:
    indices = ",".join(map(str, key)) if isinstance(key, tuple) else str(key)
    return f"{name}[{indices}]" if indices else name


def _physical_memory_bytes() -> int:
    if not hasattr(os, "sysconf"):
        return 16 * 2**30
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
