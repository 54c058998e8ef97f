"""A spreadsheet laid out like the puzzle: clues above and to the left of an empty grid.

A cell holds a whole clue, or one block of a clue that ends at the grid.
"""

import csv
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from clausework.errors import InputError
from clausework.puzzles.files.known_formats import Claim, Format, register
from clausework.puzzles.files.limits import limit_lines
from clausework.puzzles.files.source import Source
from clausework.puzzles.nonogram import Nonogram
from clausework.puzzles.nonogram.formats.clues import Text, assemble, parse_clue
from clausework.puzzles.validation import MAX_SIDE

_CLUE = re.compile(r"[0-9][0-9\s.,;]*")
#: The line on which each record ends, and its cells.
_Sheet = list[tuple[int, list[str]]]


def _sheet(source: Source, delimiter: str) -> _Sheet:
    reader = csv.reader(io.StringIO(source.text.rstrip("\n")), delimiter=delimiter)
    records = islice(reader, 2 * MAX_SIDE)
    return [
        (reader.line_num, [cell.strip() for cell in cells])
        for cells in records
        if len(cells) > 1 or "".join(cells).strip()
    ]


def _corner(sheet: _Sheet) -> tuple[int, int] | None:
    """The row and the column at which the grid starts, if the sheet has this layout."""
    filled = [
        (r, c, cell) for r, (_, row) in enumerate(sheet) for c, cell in enumerate(row) if cell
    ]
    if not (clues := {(r, c) for r, c, cell in filled if _CLUE.fullmatch(cell)}):
        return None
    last_column = max(c for _, c in clues)
    top = 1 + max(r for r, c in clues if c == last_column)
    left = 1 + max((c for r, c in clues if r >= top), default=last_column)
    # Words may stand in the corner. One among the clues is a slip, which reading will name.
    outside = {(r, c) for r, c, _ in filled if r >= top or c >= left}
    is_empty = not any(r >= top and c >= left for r, c in outside)
    is_laid_out = is_empty and clues <= outside and len(outside - clues) <= 1
    has_grid = left <= last_column and all(len(row) > left for _, row in sheet[top:])
    return (top, left) if is_laid_out and has_grid else None


def _layout(source: Source) -> tuple[_Sheet, int, int] | None:
    for delimiter in ";\t,":
        if re.search(rf"{delimiter}[ \t\"]*$", source.head.text, re.MULTILINE):
            with suppress(csv.Error):
                if _corner(_sheet(source.head, delimiter)):
                    limit_lines(source)
                    if corner := _corner(sheet := _sheet(source, delimiter)):
                        return sheet, *corner
    return None


def _without_padding(source: Source, lines: Sequence[Text], has_zeros: bool) -> Sequence[Text]:
    """Empty cells after the last clue are a spreadsheet's padding if 0 is the empty clue."""
    end = max(index for index, (_, text) in enumerate(lines, 1) if text)
    if end < len(lines) and not has_zeros:
        cause = "took the empty cells after the last clue for empty clues, not for padding"
        source.doubt(f"{cause}; write 0 for an empty clue")
        return lines
    return lines[:end]


def _read(source: Source) -> list[Nonogram]:
    if (layout := _layout(source)) is None:
        raise source.error("expected clues above and to the left of an empty grid")
    sheet, top, left = layout
    rows = [(line, " ".join(cells[:left]).strip()) for line, cells in sheet[top:]]
    columns = [
        (sheet[top - 1][0], " ".join("".join(cells[c : c + 1]) for _, cells in sheet[:top]).strip())
        for c in range(left, max(len(cells) for _, cells in sheet[:top]))
    ]
    has_zeros = any(text == "0" for _, text in rows + columns)
    lists = (_without_padding(source, lines, has_zeros) for lines in (rows, columns))
    row_clues, column_clues = ([parse_clue(source, line) for line in lines] for lines in lists)
    return [assemble(source, row_clues, column_clues)]


def _recognises(source: Source) -> bool:
    with suppress(InputError):
        return _layout(source) is not None
    return False


register(Format("laid-out", "nonogram", (), _recognises, _read, claim=lambda source: Claim.SURE))
