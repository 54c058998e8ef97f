"""The file formats. A format is one file in its family's folder that calls `register`.

A family with `suffixes` has one without that, which its class method `read` reads.
"""

import functools
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from clausework.errors import InputError, unknown_name
from clausework.options import Option, options_of
from clausework.puzzles.families import Family, calling, families
from clausework.puzzles.fields import validated
from clausework.puzzles.files.source import Source, unpacked_name
from clausework.registry import import_all


class Claim(IntEnum):
    """How strongly content that several formats recognise speaks for one of them."""

    WEAK = 0
    FAIR = 1
    SURE = 2


def sure_if_readable(read: Callable[[Source], object]) -> Callable[[Source], Claim]:
    """The claim of a format with marks of its own, which outweigh a wrong extension."""

    def claim(source: Source) -> Claim:
        try:
            return Claim.SURE if read(source) else Claim.FAIR
        except InputError:
            return Claim.FAIR

    return claim


@dataclass(frozen=True)
class Format:
    name: str
    #: None for a format that holds any family.
    family: str | None
    extensions: tuple[str, ...]
    #: A cheap look at the start of the content: could it be meant as this format, even with
    #: mistakes? If several formats say so, the strongest `claim` decides, then the extension.
    recognises: Callable[[Source], bool]
    #: `read(source, **options)` gives the file's puzzles; see `clausework.options`.
    read: Callable[..., Sequence[object]]
    #: Raises `InputError` for puzzles that the format cannot hold without loss.
    write: Callable[[Sequence[Any]], str | bytes] | None = None
    #: Its files look like another family's, so it is tried only when its own family is named.
    on_request: bool = False
    #: What it recognises is nothing else, so no other format spends time on the file.
    unmistakable: bool = False
    #: It has no mark of its own, so it never takes a file of `other_kinds`.
    guesses: bool = False
    claim: Callable[[Source], Claim] = lambda source: Claim.FAIR
    #: The share of the content, from 0 to 1, that looks like this format. Where no format
    #: recognises a file, the likeliest one says what is wrong with it.
    likeness: Callable[[Source], float] = lambda source: 0.0


_formats: dict[str, Format] = {}


def register(file_format: Format) -> None:
    _formats[file_format.name] = file_format


def formats(family: str | None = None) -> list[Format]:
    """The formats that can hold that family, or all of them."""
    import_all("clausework.puzzles.files.json_puzzle")
    for declared in families():
        if family in (None, declared.name):
            for module in declared.formats:
                import_all(module)
    known = (*_formats.values(), *own_formats())
    return [f for f in known if family is None or f.family in (None, family)]


def own_formats() -> list[Format]:
    """Those of the families with `suffixes`. Only a file's name or the user chooses one."""
    return [
        Format(known.name, known.name, known.suffixes, lambda source: False, _reader_of(known))
        for known in families()
        if known.suffixes
    ]


def _reader_of(family: Family) -> Callable[..., Sequence[object]]:
    """`read(source, **options)`, with the options of the family's own."""

    @functools.wraps(family.read)
    def read(source: Source, /, **options: Any) -> Sequence[object]:
        if source.is_binary:
            raise InputError("it is not text")
        try:
            found = calling(family.puzzle, family.read, source.text, **options)
            is_many = isinstance(found, list) and not isinstance(found, family.puzzle)
            return [validated(family, each) for each in (found if is_many else [found])]
        except InputError as error:
            if error.file is None:
                raise
            # The caller puts the puzzle's file in front. Any other error is the plug-in's.
            refusal = error.__cause__
            raise InputError(str(refusal if isinstance(refusal, ValueError) else error)) from error

    return read


def has_suffix(name: str | os.PathLike[str], file_format: Format) -> bool:
    return unpacked_name(os.fspath(name)).lower().endswith(file_format.extensions)


def reading_options(family: str | None = None) -> dict[str, Option]:
    """Those of that family's formats, or of all."""
    return {name: o for known in formats(family) for name, o in options_of(known.read).items()}


def own_options() -> dict[str, Option]:
    """Those of `own_formats`. They change the puzzle that a file stands for, so they sweep."""
    return {name: o for known in own_formats() for name, o in options_of(known.read).items()}


def format_named(name: str, family: str | None = None) -> Format:
    known = {file_format.name: file_format for file_format in formats(family)}
    wanted = name.lower().lstrip(".")
    if wanted not in known:
        raise unknown_name(f"{family} format" if family else "format", name, known)
    return known[wanted]
