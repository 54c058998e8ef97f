"""Puzzles spelt on a line or two: Tatham's game IDs, puzz.link addresses and Rosetta Code's words.

An address is parsed, and never opened.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from clausework.errors import InputError
from clausework.puzzles.files.known_formats import Format, register, sure_if_readable
from clausework.puzzles.files.limits import oversized
from clausework.puzzles.files.source import Source
from clausework.puzzles.nonogram import Nonogram
from clausework.puzzles.nonogram.formats.clues import (
    Clue,
    Text,
    assemble,
    clues_fit,
    parse_clue,
    parse_side,
    uncommented,
)
from clausework.puzzles.nonogram.model import UNDECIDED
from clausework.puzzles.validation import MAX_SIDE

_TATHAM = re.compile(r'^[ \t"]*+(?:\w+://[^\s#]*+#)?(\d+)x(\d+)(?::|%3A)([^\s"]+)', re.MULTILINE)
_PUZZLINK = re.compile(r'^(?![ \t]*#)[^?\n]*+\?nonogram/(?:v:/)?(\d+)/(\d+)/?([^\s",;]*)', re.M)
_SLOT = re.compile(r"(?P<number>[0-9a-f]|-[0-9a-f]{2}|\+[0-9a-f]{3})|(?P<gap>[g-z])|.")
_LETTERS = re.compile(r"[A-Z0 \t]+")

_Decoder = Callable[[Source, int, int, Text], Nonogram]


def _each_line(pattern: re.Pattern[str], decode: _Decoder, source: Source) -> list[Nonogram]:
    puzzles = []
    for number, text in source.each_line():
        if match := pattern.match(text):
            width = parse_side(source, "width", (number, match[1]))
            height = parse_side(source, "height", (number, match[2]))
            puzzles.append(decode(source, height, width, (number, match[3])))
    return puzzles


def _tatham(source: Source, height: int, width: int, line: Text) -> Nonogram:
    """The columns, then the rows, between slashes. Given cells may follow a comma."""
    number, text = line
    text, _, givens = re.sub("%2[fF]", "/", text).replace("%2C", ",").partition(",")
    if (count := text.count("/") + 1) != width + height:
        cause = f"expected {width} column clues and {height} row clues, but found {count} in all"
        raise source.error(cause, number)
    clues = [parse_clue(source, (number, clue.replace(".", " "))) for clue in text.split("/")]
    puzzle = assemble(source, clues[width:], clues[:width])
    if not (givens := givens.strip(",;")):
        return puzzle
    cells = list(_given_cells(givens[: height * width + 1]))
    if not re.fullmatch("[a-zA-Z]+", givens) or len(cells) > height * width + 1:
        raise source.error("the letters after the comma are no given cells of this grid", number)
    cells = (cells + [UNDECIDED] * (height * width))[: height * width]
    return puzzle.with_givens(puzzle.solution_of(cells).grid)


def _given_cells(letters: str) -> Iterator[int]:
    """A letter skips 0 to 25 cells. All but `z` then give one, which a capital paints."""
    for letter in letters:
        yield from [UNDECIDED] * min(25, ord(letter.lower()[0]) - ord("a"))
        if letter not in "zZ":
            yield int(letter.isupper())


def _puzzlink(source: Source, height: int, width: int, line: Text) -> Nonogram:
    """The slots beside the grid, from the grid outwards: first each column's, then each row's."""
    number, text = line
    rooms = [(height + 1) // 2] * width + [(width + 1) // 2] * height
    slots: list[int] = []
    needed = sum(rooms)
    for match in _SLOT.finditer(text[: 4 * needed + 1]):
        if match["number"]:
            slots.append(int(match[0].lstrip("+-"), 16))
        elif match["gap"]:
            slots += [0] * (ord(match[0]) - ord("f"))
        else:
            raise source.error(f"{match[0]!r} in the address is no block length", number)
        if len(slots) > needed:
            break
    if len(slots) != needed:
        amount = "cut short" if len(slots) < needed else "too long"
        raise source.error(f"the address is {amount} for {height} rows of {width}", number)
    clues, start = [], 0
    for room in rooms:
        clues.append(Clue(number, [n for n in reversed(slots[start : start + room]) if n]))
        start += room
    return assemble(source, clues[width:], clues[:width])


def _read_letters(source: Source) -> list[Nonogram]:
    """A line of rows and a line of columns. A word is a clue, and a letter a block: A is 1."""
    lines = [line for line in uncommented(list(source.each_line())) if line[1]]
    while lines and not _LETTERS.fullmatch(lines[0][1]):  # a title
        del lines[0]
    if len(lines) % 2:
        raise source.error("a line of rows needs a line of columns below it", lines[-1][0])
    lists = [_lettered_clues(source, line) for line in lines]
    return [assemble(source, *pair) for pair in zip(lists[::2], lists[1::2], strict=True)]


def _lettered_clues(source: Source, line: Text) -> list[Clue]:
    number, text = line
    if not _LETTERS.fullmatch(text):
        raise source.error("a clue is a word in capitals, with A for 1 and Z for 26", number)
    words = text.split(maxsplit=MAX_SIDE)
    if len(words) > MAX_SIDE or max(map(len, words)) > MAX_SIDE:
        raise oversized(source, "the line has too many clues or blocks", number)
    return [Clue(number, [ord(c) - ord("A") + 1 for c in word if c != "0"]) for word in words]


def _recognises_letters(source: Source) -> bool:
    """Bulbs and edge words are capitals too, but as clues they are far too long."""
    lines = (text for _, text in uncommented(source.head.lines[:20]))
    first = [text for text in lines if _LETTERS.fullmatch(text) and text.strip("0 \t")][:2]
    with suppress(InputError):
        puzzles = _read_letters(source.with_text("\n".join(first)))
        return any(map(clues_fit, puzzles))
    return False


def _is_found(pattern: re.Pattern[str], source: Source) -> bool:
    return pattern.search(source.head.text) is not None


for _name, _pattern, _decode in (("tatham", _TATHAM, _tatham), ("puzzlink", _PUZZLINK, _puzzlink)):
    _read = partial(_each_line, _pattern, _decode)
    _recognises = partial(_is_found, _pattern)
    register(Format(_name, "nonogram", (), _recognises, _read, claim=sure_if_readable(_read)))
register(
    Format(
        "letters",
        "nonogram",
        (),
        _recognises_letters,
        _read_letters,
        claim=sure_if_readable(_read_letters),
    )
)
