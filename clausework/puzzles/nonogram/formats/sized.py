"""Three formats that are a size followed by the row clues and the column clues.

`.nin` (Jakub Wilk) starts with width and height. `.mk` (Mirek and Petr Olšák) starts with height
and width, and has `#` between rows and columns. `.cwd` has height and width on a line each, and a
blank line between rows and columns.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import dropwhile, islice

from clausework.errors import InputError
from clausework.puzzles.files.known_formats import Format, register
from clausework.puzzles.files.limits import MAX_LINES, limit_lines
from clausework.puzzles.files.source import Source, fields
from clausework.puzzles.nonogram import Nonogram
from clausework.puzzles.nonogram.formats.clues import (
    Text,
    assemble,
    clues_fit,
    counted_lines,
    doubt_counted_clues,
    format_clues,
    in_order,
    parse_clue,
    parse_side,
    require_plain,
    uncommented,
)
from clausework.puzzles.validation import MAX_SIDE

EXTENSIONS = (".nin", ".mk", ".cwd")
_DIVIDER = re.compile(r'"?#[\s",;]*')
_NUMBER_FIRST = re.compile(r"[+-]?\d[\d\s.,;\"+-]*")


def _body(source: Source) -> list[Text]:
    """The lines from the size on, past any title."""
    limit_lines(source)
    lines = uncommented(source.lines)
    return list(dropwhile(lambda line: not _NUMBER_FIRST.fullmatch(line[1]), lines))


def _two_sizes(source: Source, first: str, second: str) -> tuple[int, int, list[Text]]:
    (number, text), *rest = _body(source) or [(1, "")]
    if len(words := fields(text)) != 2:
        raise source.error(f"the first line must give the {first} and the {second}", number)
    return (
        parse_side(source, first, (number, words[0])),
        parse_side(source, second, (number, words[1])),
        rest,
    )


def _divider(source: Source) -> int | None:
    """The number of the first line that is a lone `#` between clues."""
    clues = [number for number, text in _body(source)[1:] if text]
    dividers = (number for number, text in source.lines if _DIVIDER.fullmatch(text))
    return next((number for number in dividers if clues and clues[0] < number < clues[-1]), None)


def _split(source: Source, lines: Sequence[Text], height: int, width: int) -> Nonogram:
    """Nothing marks where the rows end, so only the totals can show that the sizes are swapped."""
    what = f"clues ({height} rows, then {width} columns)"
    clues = [parse_clue(source, x) for x in counted_lines(source, lines, height + width, what, 1)]
    puzzle = assemble(source, clues[:height], clues[height:])
    if (
        puzzle.why_unsolvable()
        and not assemble(source, clues[:width], clues[width:]).why_unsolvable()
    ):
        cause = f"the clues fit {width} rows, not {height}; are width and height swapped?"
        raise source.error(cause, _body(source)[0][0])
    return puzzle


def _sections(
    source: Source, lines: Sequence[Text], divider: int, height: int, width: int
) -> Nonogram:
    rows = counted_lines(source, [x for x in lines if x[0] < divider], height, "rows", divider)
    columns = counted_lines(source, [x for x in lines if x[0] > divider], width, "columns", divider)
    clues = [[parse_clue(source, line) for line in section] for section in (rows, columns)]
    return assemble(source, clues[0], clues[1])


def _read_nin(source: Source) -> list[Nonogram]:
    width, height, lines = _two_sizes(source, "width", "height")
    # A real file repeats its clues, the last one run into the next copy's size.
    count, texts = height + width, [text for _, text in lines]
    if texts[count : 2 * count - 1] == texts[: count - 1] and len(texts) >= 2 * count:
        last = texts[2 * count - 1]
        if last == f"{texts[count - 1]}{width} {height}":
            lines = lines[:count]
    return [_split(source, lines, height, width)]


def _read_mk(source: Source) -> list[Nonogram]:
    height, width, lines = _two_sizes(source, "height", "width")
    dividers = [number for number, text in source.lines if _DIVIDER.fullmatch(text)]
    if (divider := _divider(source) or max(dividers, default=None)) is None:
        raise source.error("a line with # must stand between rows and columns", len(source.lines))
    return [_sections(source, lines, divider, height, width)]


def _read_cwd(source: Source) -> list[Nonogram]:
    lines = _body(source)
    if len(sizes := [line for line in lines if line[1]][:2]) < 2:
        raise source.error("the first two lines must give the height and the width", 1)
    height, width = parse_side(source, "height", sizes[0]), parse_side(source, "width", sizes[1])
    lines = [line for line in lines if line[0] > sizes[1][0]]
    if sum(bool(text) for _, text in lines) == height + width:
        return [_split(source, lines, height, width)]
    if len(lines) <= height or lines[height][1]:
        cause = f"expected {height} rows, a blank line and {width} columns"
        raise source.error(cause, lines[: height + 1][-1][0] if lines else sizes[1][0])
    return [_sections(source, lines, lines[height][0], height, width)]


_READERS = {"nin": _read_nin, "mk": _read_mk, "cwd": _read_cwd}


def _read(name: str, source: Source, columns_first: bool | None = None) -> list[Nonogram]:
    """Only the extension shows that the file keeps to the format's order."""
    (puzzle,) = _READERS[name](source)
    doubt_counted_clues(source, puzzle, is_marked=source.extension == f".{name}")
    if source.extension == f".{name}":
        return [in_order(source, puzzle, bool(columns_first))]
    if name == "nin" and puzzle.height != puzzle.width:
        clues = (*puzzle.rows, *puzzle.columns)
        if not Nonogram(clues[: puzzle.width], clues[puzzle.width :]).why_unsolvable():
            doubt = "either list may own the empty clues between them"
            source.doubt(f"{doubt}; took the second size for the first list, unlike --format clues")
    return [in_order(source, puzzle, columns_first)]


def _is_too_large(source: Source) -> bool:
    return len(source.data) > 10 * MAX_SIDE**2 or source.text.count("\n") > MAX_LINES


def could_hold_clues(source: Source) -> bool:
    """Whether it is small enough for one puzzle, and not just 0 and 1."""
    return not _is_too_large(source) and not re.fullmatch(r"[01\s,;]*", source.text)


def gives_a_plausible_puzzle(source: Source) -> bool:
    """Whether one of the three reads it as a puzzle whose totals agree."""
    with suppress(InputError):
        kind = _kind(source)
        return kind is not None and not _READERS[kind](source)[0].why_unsolvable()
    return False


def _kind(source: Source) -> str | None:
    """Which of the three the layout suggests."""
    if _is_too_large(source):
        return None
    lines = list(islice((fields(text) for _, text in _body(source.head) if text), 2))
    if len(lines) > 1 and len(lines[0]) == len(lines[1]) == 1:
        return "cwd"
    if not lines or len(lines[0]) != 2:
        return None
    return "mk" if source.extension == ".mk" or _is_divided(source, lines[0][0]) else "nin"


def _is_divided(source: Source, height: str) -> bool:
    """In a `.nin` file, a lone `#` anywhere but after `height` clues is just a comment."""
    if (divider := _divider(source)) is None:
        return False
    above = sum(bool(text) and number < divider for number, text in _body(source)[1:])
    return source.extension != ".nin" or str(above) == height


def _recognises(name: str, source: Source) -> bool:
    """Other families' files are lines of numbers too, so without the extension all must fit."""
    if _kind(source) != name:
        return False
    if source.extension in EXTENSIONS:
        return True
    try:
        (puzzle,) = _READERS[name](source)
    except InputError:
        return False
    return clues_fit(puzzle) and could_hold_clues(source)


def _write_nin(puzzles: Sequence[Nonogram]) -> str:
    require_plain(puzzles, "nin")
    if len(puzzles) > 1:
        raise InputError(f"the nin format holds one puzzle, not {len(puzzles)}; pick one with #N")
    (puzzle,) = puzzles
    clues = format_clues([*puzzle.rows, *puzzle.columns], " ")
    return "\n".join([f"{puzzle.width} {puzzle.height}", *clues, ""])


for _name in _READERS:
    _recogniser, _reader = partial(_recognises, _name), partial(_read, _name)
    _writer = _write_nin if _name == "nin" else None
    register(Format(_name, "nonogram", (f".{_name}",), _recogniser, _reader, _writer, guesses=True))
