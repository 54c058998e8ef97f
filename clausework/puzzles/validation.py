"""Checks that the models apply to their fields. Each names the offending value."""

import dataclasses
import operator
import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from clausework.errors import InputError, unknown_name

MAX_SIDE = 1000
SIDE_LIMIT = f"the limit is {MAX_SIDE:,} cells a side"

Field = tuple[str | int, ...]


def whole_number(value: Any, what: str, least: int | None = None, field: Field = ()) -> int:
    """An `int` from any integer type, NumPy's included. Booleans and floats are refused."""
    try:
        if not isinstance(value, bool):
            number = operator.index(value)
            if least is None or number >= least:
                return number
    except TypeError:
        pass
    bound = "" if least is None else f" of at least {least}"
    raise InputError(
        f"{what} must be a whole number{bound}, not {reprlib.repr(value)}", field=field
    )


def items(value: Any, what: str, field: Field = ()) -> tuple[Any, ...]:
    """The elements of a list, tuple or array."""
    if isinstance(value, str | bytes | Mapping | Set) or not isinstance(value, Iterable):
        raise InputError(f"{what} must be a list, not {reprlib.repr(value)}", field=field)
    return tuple(value)


def side(value: Any, what: str, field: Field = ()) -> int:
    """A height or a width within the limit."""
    cells = whole_number(value, what, 1, field)
    if cells > MAX_SIDE:
        raise InputError(f"{what} is {cells}; {SIDE_LIMIT}", field=field)
    return cells


def parse_size(size: str | int | Sequence[int]) -> tuple[int, int]:
    """Height and width from `"HxW"`, one number for a square, or a pair.

    >>> parse_size("3x5"), parse_size(4)
    ((3, 5), (4, 4))
    """
    sides: Sequence[Any] = ()
    if isinstance(size, tuple | list):
        sides = size
    elif match := re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX×]\s*(\d{1,9})\s*)?", str(size)):
        sides = int(match[1]), int(match[2] or match[1])
    if len(sides) != 2:
        raise InputError(f"a size is written HEIGHTxWIDTH, such as 20x30, not {size!r}")
    return side(sides[0], "the height"), side(sides[1], "the width")


def cell_grid(value: Any, name: str, symbols: Mapping[str, int]) -> tuple[tuple[int, ...], ...]:
    """A rectangle of cells from rows that are strings of `symbols`, or lists of their values."""
    meaning: dict[Any, int] = {**symbols, **{cell: cell for cell in symbols.values()}}
    grid: list[tuple[int, ...]] = []
    for index, row in enumerate(items(value, name, (name,))):
        what, field = f"row {index + 1} of {name}", (name, index)
        cells = row if isinstance(row, str) else items(row, what, field)
        try:
            grid.append(tuple(map(meaning.__getitem__, cells)))
        except (KeyError, TypeError):
            stray = next(c for c in cells if not isinstance(c, str | int) or c not in meaning)
            allowed = ", ".join(symbols) if len(symbols) < 9 else "digits and small letters"
            cause = f"{what} holds {reprlib.repr(stray)}; cells are {allowed}"
            raise InputError(cause, field=field) from None
        if len(cells) != len(grid[0]):
            cause = f"{what} has {len(cells)} cells, but the first has {len(grid[0])}"
            raise InputError(cause, field=field)
    side(len(grid), f"the height of {name}", (name,))
    side(len(grid[0]), f"the width of {name}", (name,))
    return tuple(grid)


def one_of(value: Any, name: str, choices: Sequence[str]) -> str:
    """One of the words, in any letter case."""
    if isinstance(value, str) and value.lower() in choices:
        return value.lower()
    raise InputError(unknown_name(name, value, choices).cause, field=(name,))


def keyword_arguments(model: Any, data: Mapping[str, Any], what: str) -> dict[str, Any]:
    """A JSON object as the arguments of a dataclass: no key unknown, none missing."""
    fields = {field.name: field for field in dataclasses.fields(model)}
    for key in data:
        if key not in fields:
            raise InputError(unknown_name(f"{what} key", key, fields).cause, field=(key,))
    for name, field in fields.items():
        if name not in data and field.default is dataclasses.MISSING:
            raise InputError(f"a {what} needs the key {name!r}")
    return dict(data)


def sized(value: Any, length: int, expected: str) -> list[Any]:
    """The elements, or a mapping's values, of what an encoding returned: that many of them."""
    elements = value.values() if isinstance(value, Mapping) else value
    if isinstance(elements, Iterable) and len(listed := list(elements)) == length:
        return listed
    raise InputError(f"it must return {expected}")
