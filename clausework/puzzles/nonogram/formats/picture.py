"""A picture in text, which becomes the puzzle that describes it.

A board of bulbs looks the same, so this format is tried only when a nonogram is asked for.
"""

import re
from collections.abc import Iterator
from itertools import islice

from clausework.errors import InputError
from clausework.puzzles.files.known_formats import Format, register
from clausework.puzzles.files.limits import limit_row, oversized
from clausework.puzzles.files.source import KEYWORD_REACH, Source
from clausework.puzzles.nonogram import Nonogram
from clausework.puzzles.nonogram.formats import sized
from clausework.puzzles.nonogram.model import Grid, parse_grid
from clausework.puzzles.validation import MAX_SIDE

_CELLS = dict.fromkeys(".0_-□", 0) | dict.fromkeys("#1xX*■█", 1)
_SPACING = re.compile(r'[\s,;"]+')
#: Two different letters: a run of one letter is more likely to be cells.
_WORD = re.compile(r"([^\W\d_xX])(?!\1)[^\W\d_xX]")
_KEY = re.compile(r"^[^\w\n]*(rows|columns)\b", re.IGNORECASE | re.MULTILINE)


def _rows(source: Source) -> Iterator[tuple[int, str]]:
    """Blank lines are left out, and so are titles and comments: the lines that have a word."""
    for number, text in source.each_line():
        limit_row(source, text, number)
        is_text = number <= source.banner_lines or _WORD.search(text)
        if not is_text and (cells := _SPACING.sub("", text)):
            yield number, cells


def _read(source: Source) -> list[Nonogram]:
    grid = picture_grid(source)
    if source.banner_lines:
        source.note(f"took lines 1 to {source.banner_lines} for a banner")
    return [Nonogram.from_picture(grid)] if grid else []


def picture_grid(source: Source, *, colours: bool = False) -> Grid:
    """The rows of cells, if any. With `colours`, a digit is the colour of its cell."""
    values = _CELLS | ({str(colour): colour for colour in range(10)} if colours else {})
    rows: list[tuple[int, str]] = []
    for number, cells in _rows(source):
        for stray in set(cells) - values.keys():
            raise source.error(f"a picture is made of # and ., or 1 and 0, not {stray!r}", number)
        if len(rows) == MAX_SIDE or len(cells) > MAX_SIDE:
            raise oversized(source, "the picture is too large", number)
        rows.append((number, cells))
    if not rows:
        return []
    _reject_blanks_as_cells(source, rows)
    try:
        return parse_grid([[values[cell] for cell in cells] for _, cells in rows], "picture")
    except InputError as error:
        line = rows[int(error.field[1])][0] if len(error.field) > 1 else None
        raise source.error(error.cause, line) from None


def _reject_blanks_as_cells(source: Source, rows: list[tuple[int, str]]) -> None:
    """Blanks only separate cells. If every cell is painted, uneven ones must have meant more."""
    if all(_CELLS.get(cell) for _, cells in rows for cell in cells):
        lines = source.text.split("\n")
        for number, _ in rows:
            if lines[number - 1].rstrip() != lines[rows[0][0] - 1].rstrip():
                raise source.error("the rows differ; write . or 0 for the background", number)


def _recognises(source: Source) -> bool:
    """A tiny `.nin` file can consist of 0 and 1 too."""
    rows = [cells for _, cells in islice(_rows(source.head), MAX_SIDE)]
    strays = sum(cell not in _CELLS for cells in rows for cell in cells)
    is_sized = source.extension in sized.EXTENSIONS
    has_keys = _KEY.search(source.text, 0, KEYWORD_REACH)
    return bool(rows) and 50 * strays <= len("".join(rows)) and not (is_sized or has_keys)


register(Format("picture", "nonogram", (), _recognises, _read, on_request=True, guesses=True))
