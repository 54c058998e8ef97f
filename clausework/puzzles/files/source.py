"""A file as people save it, turned into clean text. Every reader starts from here."""

import importlib
import io
import logging
import os
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from clausework.errors import InputError
from clausework.puzzles.validation import MAX_SIDE

MAX_FILE_BYTES = 256 * 2**20
#: How far into a file a format's keywords are looked for: past a picture of the largest puzzle.
KEYWORD_REACH = 2 * MAX_SIDE**2
_HEAD_CHARACTERS = 100_000
#: The level of a note that makes a file ambiguous.
DOUBT = logging.ERROR

#: The module that unpacks what starts with each mark.
_PACKERS = {rb"\x1f\x8b": "gzip", rb"\xfd7zXZ\x00|\x5d\x00\x00": "lzma", rb"BZh[1-9][1\x17]": "bz2"}
_PACKED_EXTENSION = re.compile(r"\.(?:gz|xz|lzma|bz2)\Z", re.I)
#: The marks of tar, zip, 7z and rar.
_ARCHIVE = re.compile(rb".{257}ustar[\0 ][0 ][0\0]|PK\x03\x04|7z\xbc\xaf|Rar!\x1a", re.DOTALL)
_CONTROL_CHARACTER = re.compile(r"[\x01-\x08\x0e-\x19]")
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "latin_1"]
_LOOKALIKES = {
    "\0": "",  # what is left of UTF-16 that was saved without a byte order mark
    "\r\n": "\n",
    "\r": "\n",
    "\xa0": " ",
    "\u202f": " ",
    "\u2212": "-",
    "\ufeff": "",
}
_RULE = r'[ \t"]*+#{3,}+[ \t",;]*+\n'
_TITLE = r"(?=.*[^\W\d_xXoO]{2}).*+\n"
_BANNER = re.compile(rf"\s*+{_RULE}(?:#?\n)*+(?:{_TITLE}(?:#?\n)*+)++{_RULE}")
_SEPARATORS = re.compile(r"[\s,;]+")
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes
    #: What the current reading has assumed or left out, each with a logging level.
    notes: dict[str, int] = field(default_factory=dict, compare=False)

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        """The content of a file, or of standard input for `-`; unpacked, if it is packed."""
        name = os.fspath(path)
        try:
            if name == "-":
                name, data = "<stdin>", sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
            else:
                with open(name, "rb") as file:
                    too_large = os.fstat(file.fileno()).st_size > MAX_FILE_BYTES
                    data = None if too_large else file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror}", name) from None
        if data is not None and len(data) <= MAX_FILE_BYTES:
            data = _unpacked(data, name, MAX_FILE_BYTES + 1)
        if data is None or len(data) > MAX_FILE_BYTES:
            raise InputError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB a file", name)
        if _ARCHIVE.match(data):
            raise InputError("it is an archive; unpack it, and name the files in it", name)
        return cls(name, data)

    def with_text(self, text: str) -> "Source":
        """The same file, as if it held that text."""
        source = Source(self.name, text.encode(errors="replace"), self.notes)
        vars(source)["text"] = text
        return source

    @property
    def extension(self) -> str:
        return os.path.splitext(unpacked_name(self.name))[1].lower()

    @cached_property
    def text(self) -> str:
        """Decoded from UTF-8, UTF-16, UTF-32 or Latin-1, with `\\n` between lines."""
        from charset_normalizer import from_bytes

        # With nothing sampled, no encoding looks better than another, so valid UTF-8 is UTF-8.
        matches = from_bytes(
            self.data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
        )
        if (best := matches.best()) is None:
            raise self.error("it is not text")
        text = str(best)
        for odd, plain in _LOOKALIKES.items():
            if odd[0] in text:  # many times quicker than a search for two characters
                text = text.replace(odd, plain)
        return text.rstrip("\x1a")

    @property
    def is_binary(self) -> bool:
        """Latin-1 makes text of any bytes, and a reader might find digits in it."""
        start = self.data[:_HEAD_CHARACTERS].rstrip(b"\0")
        return bytes(8) in start or _CONTROL_CHARACTER.search(self.head.text) is not None

    @cached_property
    def lines(self) -> list[tuple[int, str]]:
        """Each line's number, from 1, and its stripped text. Blank lines are kept."""
        return list(self.each_line())

    def each_line(self) -> Iterator[tuple[int, str]]:
        """The same as `lines`, for a reader that may stop early."""
        lines = re.finditer(r"(?s:(?=.)|\A)(.*)\n?", self.text)
        return ((number, line[1].strip()) for number, line in enumerate(lines, 1))

    @cached_property
    def head(self) -> "Source":
        """The first lines: enough to recognise a format by, and quick to read in any file."""
        if len(self.text) <= _HEAD_CHARACTERS:
            return self
        start = self.text[:_HEAD_CHARACTERS]
        return self.with_text(start.rpartition("\n")[0] or start)

    @cached_property
    def banner_lines(self) -> int:
        """How many of the first lines are a title between two rules of `#`, and so no cells."""
        banner = _BANNER.match(self.head.text)
        return banner[0].count("\n") if banner else 0

    def line_at(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(cause, self.name, line)

    def note(self, remark: str, *, warn: bool = False) -> None:
        """Say what was assumed. Commands print it; a program hears only of what may `warn`."""
        self.notes[remark] = logging.WARNING if warn else logging.INFO

    def doubt(self, remark: str) -> None:
        """Say what was assumed where another puzzle may be meant. Only `--format` accepts that."""
        self.notes[remark] = DOUBT

    def integers(self, text: str, line: int, what: str) -> list[int]:
        """The whole numbers on a line. `what` says in a message what was expected."""
        words = fields(text)
        for word in words:
            if not is_integer(word):
                raise self.error(f"{what} must be whole numbers, not {word[:40]!r}", line)
        return list(map(int, words))


def unpacked_name(name: str) -> str:
    return _PACKED_EXTENSION.sub("", name)


def _unpacked(data: bytes, name: str, most_bytes: int) -> bytes:
    """The content of gzip, xz or bzip2 data, of which no more than `most_bytes` is unpacked."""
    module = next((module for mark, module in _PACKERS.items() if re.match(mark, data)), None)
    if module is None:
        return data
    from lzma import LZMAError

    try:
        with importlib.import_module(module).open(io.BytesIO(data)) as file:
            return bytes(file.read(most_bytes))
    except (OSError, EOFError, zlib.error, LZMAError) as error:
        raise InputError(f"cannot unpack it: {error}", name) from None


def fields(line: str) -> list[str]:
    """The words between blanks, commas or semicolons, without a spreadsheet's quotes.

    Far beyond the length of any row or clue, the rest of the line is left as one word.

    >>> fields('"1"; 2,3\\t4,,')
    ['1', '2', '3', '4']
    """
    words = _SEPARATORS.split(line.replace('"', " "), maxsplit=10 * MAX_SIDE)
    return [word for word in words if word]


def is_integer(word: str) -> bool:
    return _INTEGER.fullmatch(word) is not None
