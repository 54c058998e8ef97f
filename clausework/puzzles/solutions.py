"""What a solution is: a value for each of a puzzle's keys.

Atoms are keys with two values, and a solution of theirs is the set of the chosen ones.
"""

import operator
import reprlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self, TypeAlias

from clausework.errors import InputError, unknown_name
from clausework.puzzles.validation import items, whole_number

Key: TypeAlias = "int | str | tuple[Key, ...]"


def plain_key(value: Any) -> Key:
    """In Python's own types, from lists, named tuples and NumPy's types too."""
    if type(value) in (int, str):
        return value  # type: ignore[no-any-return]
    if isinstance(value, tuple | list):
        return tuple(map(plain_key, value))
    if isinstance(value, str):
        return "".join(value)
    if hasattr(value, "tolist"):
        return plain_key(value.tolist())
    if isinstance(value, int):
        return operator.index(value + 0)
    raise InputError(
        f"an atom is an integer, a string or a tuple of them, not {reprlib.repr(value)}"
    )


def key_order(key: Key) -> tuple[int, Any]:
    """Keys of different types have no order of their own."""
    if isinstance(key, tuple):
        return 2, tuple(map(key_order, key))
    return isinstance(key, str), key


def _listed(key: Key) -> Any:
    return list(map(_listed, key)) if isinstance(key, tuple) else key


class Solution(ABC):
    """An immutable candidate answer. Only its puzzle can say whether it is right."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]: ...

    @classmethod
    @abstractmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self: ...

    def measures(self) -> dict[str, int]:
        """Figures of this solution that get a column in result tables."""
        return {}


class PlainSolution(Solution):
    """That of a family which has no class of its own for them."""

    #: As stated, which the checker confirms; None where there is no cost.
    cost: int | None = None

    def measures(self) -> dict[str, int]:
        return {} if self.cost is None else {"cost": self.cost}


def _content_and_cost(data: Mapping[str, Any], name: str) -> tuple[tuple[Any, ...], int | None]:
    for key in data.keys() - {name, "cost"}:
        raise unknown_name("solution key", key, (name, "cost"))
    if name not in data:
        raise InputError(f"a solution needs the key {name!r}")
    return items(data[name], name), whole_number(data["cost"], "cost") if "cost" in data else None


class Chosen(frozenset[Key], PlainSolution):
    """The atoms of a solution. It equals any set of them, and prints alike in every process."""

    def __new__(cls, atoms: Iterable[Key] = (), cost: int | None = None) -> Self:
        chosen = super().__new__(cls, atoms)
        chosen.cost = cost
        return chosen

    def in_order(self) -> list[Key]:
        return sorted(self, key=key_order)

    def __repr__(self) -> str:
        return f"{{{', '.join(map(repr, self.in_order()))}}}" if self else "frozenset()"

    def to_json(self) -> dict[str, Any]:
        return {"chosen": list(map(_listed, self.in_order())), **self.measures()}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        atoms, cost = _content_and_cost(data, "chosen")
        return cls(map(plain_key, atoms), cost)


class Values(dict[Key, int], PlainSolution):
    """The value of each key. It equals any dictionary of them, but cannot be changed."""

    def __init__(self, pairs: Iterable[tuple[Key, int]] = (), cost: int | None = None) -> None:
        super().__init__(pairs)
        self.cost = cost

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Values, (list(self.items()), self.cost)

    def _refuse(self, *arguments: Any, **keywords: Any) -> Any:
        raise TypeError("a solution cannot be changed; dict(solution) is a copy that can")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def to_json(self) -> dict[str, Any]:
        return {"values": [[_listed(k), value] for k, value in self.items()], **self.measures()}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        pairs, cost = _content_and_cost(data, "values")
        values = cls(_checked_pairs(pairs), cost)
        if len(values) < len(pairs):
            raise InputError("a solution gives a key two values")
        return values


def _checked_pairs(pairs: Iterable[Any]) -> Iterator[tuple[Key, int]]:
    for pair in pairs:
        if len(both := items(pair, "each of values")) != 2:
            raise InputError(f"each of values is [key, value], not {reprlib.repr(pair)}")
        yield plain_key(both[0]), whole_number(both[1], f"the value of {both[0]!r}")
