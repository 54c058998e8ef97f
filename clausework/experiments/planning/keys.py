"""The values of a spec's keys, checked so that a mistake names its line."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, get_args, get_origin

from msgspec import Meta, ValidationError, convert

from clausework.errors import InputError, unknown_name
from clausework.puzzles.files.source import Source

MAX_RUNS = 1_000_000
#: Python neither writes nor reads a longer number in a journal.
_MOST_DIGITS = 4300
_UNITS = {"k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}

# The types of values. Each has the words by which a message asks for it.
Text = Annotated[str, Meta(pattern=r"\A[^\0]+\Z", description="text in quotes")]
Flag = Annotated[bool, Meta(description="true or false")]
Positive = Annotated[int, Meta(ge=1, description="a whole number of at least 1")]
Section = Annotated[dict[str, Any], Meta(description="written as [[...]] sections")]


@contextmanager
def about(*path: str | int) -> Iterator[None]:
    """Blame that key for the block's mistakes, unless they are in a file of their own."""
    try:
        yield
    except InputError as error:
        if error.file is None:
            error.field = (*path, *error.field)
        raise


@contextmanager
def located(source: Source | None) -> Iterator[None]:
    """Turn the key that a mistake is `about` into a line of the spec."""
    try:
        yield
    except InputError as error:
        if error.file is not None or source is None:
            raise
        raise source.error(error.cause, _line_of(error.field, source)) from None


def _line_of(path: tuple[str | int, ...], source: Source) -> int | None:
    line, header = None, ""
    for step in path:
        if isinstance(step, str):
            header = rf"\[+\s*(\w+\.)?{re.escape(step)}\s*\]"
            pattern, skip = rf"\"?{re.escape(step)}\"?\s*=|{header}", 0
        else:
            pattern, skip = header, step
        found = [n for n, text in source.lines[(line or 1) - 1 :] if re.match(pattern, text)]
        if len(found) <= skip:
            break
        line = found[skip]
    return line


def only_keys(table: Mapping[str, Any], known: Collection[str], what: str) -> None:
    for key in table:
        if key not in known:
            with about(key):
                raise unknown_name(what, key, known)


def sweep(value: Any, key: str) -> list[Any]:
    """A list is a sweep, and anything else is a sweep of one value."""
    if not isinstance(value, list | tuple | range):
        return [value]
    if not value:
        raise InputError(f"{key} is an empty list", field=(key,))
    refuse_above_limit(len(value))
    return list(value)


def typed(value: Any, kind: Any, key: str) -> Any:
    """The value as one of the types above, as `Any`, or as a `list` of one, which is a sweep."""
    if get_origin(kind) is list:
        return [typed(one, get_args(kind)[0], key) for one in sweep(value, key)]
    if isinstance(value, int) and abs(value) >= 10**_MOST_DIGITS:
        raise InputError(f"{key} has more than {_MOST_DIGITS:,} digits", field=(key,))
    plain = os.fspath(value) if isinstance(value, os.PathLike) else value
    try:
        return convert(plain.tolist() if hasattr(plain, "tolist") else plain, kind)
    except ValidationError:
        wanted = kind.__metadata__[0].description.replace("...", key)
        raise InputError(f"{key} must be {wanted}, not {value!r}", field=(key,)) from None


def checked(table: Mapping[str, Any], types: Mapping[str, Any]) -> dict[str, Any]:
    """The table with each value as its key's type. A key whose value is None is not given."""
    only_keys(table, types, "key")
    return {k: typed(value, types[k], k) for k, value in table.items() if value is not None}


def text(value: Any, key: str) -> str:
    return str(typed(value, Text, key))


def texts(value: Any, key: str) -> list[str]:
    return list(typed(value, list[Text], key))


def memory_bytes(value: Any) -> int:
    """
    >>> memory_bytes("1.5G"), memory_bytes("512 MiB")
    (1610612736, 536870912)
    """
    match = re.fullmatch(r"(\d{1,12}(?:\.\d+)?) *([kmgt])(?:i?b)?", str(value).strip().lower())
    if match is None or (size := int(float(match[1]) * _UNITS[match[2]])) == 0:
        cause = f'memory is a size with its unit, such as "4G" or "500M", not {value!r}'
        raise InputError(cause, field=("memory",))
    return size


def refuse_above_limit(runs: int) -> None:
    if runs > MAX_RUNS:
        raise InputError(f"that makes at least {runs:,} runs; the limit is {MAX_RUNS:,} a spec")
