"""A formula's clauses and linear constraints, and which of them an assignment breaks.

Clauses lie in one flat array, so that millions are cheap to keep, hash, send and check.
"""

import operator
import re
import reprlib
from array import array
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, Self

from clausework.errors import InputError
from clausework.puzzles.validation import items, whole_number

#: Solvers keep a literal in 32 bits, with a few to spare.
MAX_VARIABLES = 2**28 - 1
_CHUNK = 1 << 18
_FALSE, _TRUE, _END = b"F", b"T", b"."
_RELATIONS = {">=": operator.ge, "<=": operator.le, "=": operator.eq}
_BLANK = re.compile(r"\s")


def words_in_chunks(text: str) -> Iterator[list[str]]:
    """All of `text.split()` at once would take ten times the room of the text."""
    start = 0
    while start < len(text):
        blank = _BLANK.search(text, start + _CHUNK)
        end = blank.end() if blank else len(text)
        yield text[start:end].split()
        start = end


@dataclass(frozen=True, repr=False)
class Clauses:
    """Iterating gives each clause as a list of literals."""

    #: 32-bit literals, each clause ended by 0.
    data: bytes = b""

    @classmethod
    def of(cls, value: Any, name: str) -> Self:
        """From lists of literals, or from their `text`."""
        if isinstance(value, cls):
            return value
        flat, field = array("i"), (name,)
        try:
            if isinstance(value, str):
                for words in words_in_chunks(value):
                    flat.extend(map(int, words))
            else:
                for clause in items(value, name, field):
                    listed = items(clause, "a clause", field)
                    literals = [whole_number(x, "a literal", None, field) for x in listed]
                    if 0 in literals:
                        raise InputError("0 is not a literal; variables count from 1", field=field)
                    flat.extend([*literals, 0])
        except InputError:
            raise
        except (ValueError, OverflowError):
            cause = f"{name} must hold whole numbers, none beyond {MAX_VARIABLES:,}"
            raise InputError(cause, field=field) from None
        if flat and flat[-1]:
            raise InputError(f"the last of the {name} does not end with 0", field=field)
        return cls(flat.tobytes())

    @classmethod
    def measured(cls, flat: "array[int]", count: int, highest_variable: int) -> Self:
        """For a reader that has taken these figures on its way."""
        clauses = cls(flat.tobytes())
        vars(clauses).update(_count=count, highest_variable=highest_variable)
        return clauses

    @property
    def flat(self) -> "memoryview[int]":
        return memoryview(self.data).cast("i")

    @cached_property
    def _count(self) -> int:
        return array("i", self.data).count(0)

    @cached_property
    def highest_variable(self) -> int:
        return max(max(self.flat, default=0), -min(self.flat, default=0))

    @property
    def text(self) -> str:
        """The literals with a 0 after each clause, on one line."""
        flat = self.flat
        starts = range(0, len(flat), _CHUNK)
        return " ".join(" ".join(map(str, flat[start : start + _CHUNK])) for start in starts)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[list[int]]:
        clause: list[int] = []
        for literal in self.flat:
            if literal:
                clause.append(literal)
            else:
                yield clause
                clause = []

    def __repr__(self) -> str:
        return reprlib.repr(list(islice(self, 7)))


def falsified(clauses: Clauses, chosen: Iterable[int]) -> Iterator[int]:
    """The positions of the clauses with no true literal, when just these variables are true."""
    highest = clauses.highest_variable
    # Negative indices count from the end, so this table holds literals of either sign.
    values = bytearray(_END + _FALSE * highest + _TRUE * highest)
    for variable in chosen:
        if variable <= highest:
            values[variable], values[-variable] = _TRUE[0], _FALSE[0]
    true_literals = bytes(map(values.__getitem__, clauses.flat)).replace(_FALSE, b"")
    each = true_literals.split(_END)[:-1]
    return (position for position, held in enumerate(each) if not held)


def weight_of(terms: Iterable[tuple[int, int]], chosen: Set[int]) -> int:
    """That of the literals which hold when just these variables are true."""
    return sum(weight for weight, literal in terms if (abs(literal) in chosen) == (literal > 0))


def weighted_literals(value: Any, name: str) -> tuple[tuple[int, int], ...]:
    """Checked pairs of a weight and a literal."""
    field = (name,)
    pairs = [items(pair, "a term", field) for pair in items(value, name, field)]
    if any(len(pair) != 2 or pair[1] == 0 for pair in pairs):
        raise InputError(f"each term of {name} is a weight and a literal", field=field)
    return tuple(
        (whole_number(weight, "a weight", None, field), whole_number(x, "a literal", None, field))
        for weight, x in pairs
    )


class PseudoBoolean(NamedTuple):
    """The weights of the literals that hold add up to `relation` the bound."""

    #: Each is a weight and a literal.
    terms: tuple[tuple[int, int], ...]
    #: `>=`, `<=` or `=`.
    relation: str
    bound: int

    @classmethod
    def of(cls, value: Any) -> Self:
        if isinstance(value, cls):
            return value
        field = ("linear",)
        parts = () if isinstance(value, Mapping) else items(value, "a linear constraint", field)
        if len(parts) != 3 or parts[1] not in tuple(_RELATIONS):
            cause = 'a linear constraint is [[[WEIGHT, LITERAL], ...], ">=", "<=" or "=", BOUND]'
            raise InputError(cause, field=field)
        bound = whole_number(parts[2], "a bound", None, field)
        return cls(weighted_literals(parts[0], "linear"), parts[1], bound)

    @classmethod
    def comparing(cls, terms: Iterable[tuple[int, int]], relation: str, bound: int) -> Self:
        """Also takes `>`, `<` and `==`."""
        strict = {">": (">=", 1), "<": ("<=", -1), "==": ("=", 0)}
        relation, step = strict.get(relation, (relation, 0))
        return cls(tuple(terms), relation, bound + step)

    def holds(self, chosen: Set[int]) -> bool:
        return bool(_RELATIONS[self.relation](weight_of(self.terms, chosen), self.bound))

    def __str__(self) -> str:
        return f"{opb_sum(self.terms)} {self.relation} {self.bound} ;"


def opb_sum(terms: Iterable[tuple[int, int]]) -> str:
    return " ".join(f"{weight:+} {'~' * (x < 0)}x{abs(x)}" for weight, x in terms)
