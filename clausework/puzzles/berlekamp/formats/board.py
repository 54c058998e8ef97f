"""Boards as text: a row a line, with or without separators, CSV included.

Titles and comments may stand above the rows, and so may a line `HEIGHT WIDTH`, a spreadsheet's
column headings and a line `presses K`. Blank lines separate the boards of a collection,
unless only the heights differ and no heading says so. So does a size line after a complete board.
Prose may follow the rows. Matrices of weights are passed on to `weights`.
"""

import re
from collections.abc import Sequence
from itertools import islice

from clausework.errors import InputError
from clausework.puzzles.berlekamp.formats import weights
from clausework.puzzles.berlekamp.formats.blocks import (
    COMMENT,
    PRESSES,
    SYMBOLS,
    Block,
    alphabet_of,
    bare_rows,
    blocks_of,
    cells_of,
    is_row,
    is_title,
    lit_symbol,
)
from clausework.puzzles.berlekamp.model import SCALE_ADVICE, Berlekamp, format_board
from clausework.puzzles.files.known_formats import Claim, Format, register
from clausework.puzzles.files.source import Source, fields, is_integer
from clausework.puzzles.validation import MAX_SIDE, SIDE_LIMIT

_WRAPPED_ROW = re.compile(r"\[\s*+\[[^\[\]0-9]*+[0-9][^\[\]\n]*+\n[^\[\]0-9]*+[0-9]")
#: Recognition looks at so many lines, and so far into each.
_LINES_TO_RECOGNISE, _LINE_CHARACTERS = 60, 30 * MAX_SIDE
#: Under these headings, 0 and 1 are the labels of jigsaw pieces.
_EDGES = {"top", "right", "bottom", "left"}, {"north", "east", "south", "west"}
_CLUE_HEADING = re.compile(r"^[ \t]*+(rows|columns)[ \t:]*+\n\s*+(?=\d)", re.MULTILINE)
_CLUE_DIVIDER = re.compile(r"^[ \t]*+&[ \t]*+$", re.MULTILINE)


def _board(source: Source, block: Block, lit: str | None) -> Berlekamp:
    if not block.rows:
        raise source.error("it holds no row of bulbs, such as 0110")
    symbols: set[str] = set()
    for number, cells in block.rows:
        if stray := next((cell for cell in cells if cell not in SYMBOLS), None):
            known = "0 and 1, # and ., x and o, + and -, or 1 and -1"
            if is_integer(stray):
                known += "; --format weights reads the numbers as weights"
            elif weights.NUMBER.fullmatch(stray):
                known += f"; {SCALE_ADVICE}"
            raise source.error(f"{stray[:20]!r} is no bulb; a board is written in {known}", number)
        if alphabet_of(symbols := symbols | set(cells)) is None:
            mixed = " ".join(sorted(symbols))
            raise source.error(f"a board has one symbol for lit and one for dark: {mixed}", number)
    block.check_layout(source)
    on = lit_symbol(symbols, lit, source)
    return block.puzzle(source, board=[[int(cell == on) for cell in row] for _, row in block.rows])


def _recognises(source: Source) -> bool:
    """Rows of bulbs, at most one of them spoilt. Clues and pieces soon show other numbers."""
    if re.match(r"\s*<|[^{]{0,99}\{", source.text):
        return False
    text = source.head.text.lower()
    if len(set(_CLUE_HEADING.findall(text))) == 2 or _CLUE_DIVIDER.search(text):
        return False
    if weights.has_weights(source):
        return True
    head = list(islice(source.head.each_line(), _LINES_TO_RECOGNISE))
    if any(edges <= set(fields(text[:200].lower())) for _, text in head for edges in _EDGES):
        return False
    try:
        blocks = blocks_of(source, [(number, text[:_LINE_CHARACTERS]) for number, text in head])
    except InputError as error:
        if error.cause.endswith(SIDE_LIMIT):
            starts = (cells_of(text)[:MAX_SIDE] for _, text in bare_rows(source, head))
            return any(cells and set(cells) <= SYMBOLS for cells in starts)
        return all(is_row(text) or PRESSES.fullmatch(text) for _, text in head[1:] if text)
    rows = [cells for block in blocks for _, cells in block.rows]
    spoilt = [cells for cells in rows if alphabet_of(set(cells)) is None]
    if len(spoilt) > 1 or len(rows) == len(spoilt) or any(is_title(" ".join(c)) for c in spoilt):
        return False
    if spoilt and any(len({len(cells) for _, cells in block.rows}) > 1 for block in blocks):
        return False
    has_other_text = sum(bool(fields(COMMENT.sub("", text[:200]))) for _, text in head) > len(rows)
    if has_other_text and all(len(b.rows) < 2 and not (b.size or b.presses) for b in blocks):
        return False  # any text may have a rule of dashes, or a line with a number
    size = blocks[0].size
    return size is None or (bool(blocks[0].rows) and len(rows[0]) in size.shape)


def _recognises_csv(source: Source) -> bool:
    return source.extension == ".csv" and _recognises(source)


def _claim(source: Source) -> Claim:
    has_presses = any(PRESSES.fullmatch(text.lower()) for _, text in source.head.lines)
    return Claim.SURE if has_presses or weights.has_weights(source) else Claim.FAIR


def _likeness(source: Source) -> float:
    """The share of the first lines that are rows, or rows with a slip or weights in them."""
    lines = (text[:MAX_SIDE] for _, text in islice(source.head.each_line(), _LINES_TO_RECOGNISE))
    rows = [cells for _, text in bare_rows(source, enumerate(lines)) if (cells := cells_of(text))]
    like = sum(3 * sum(cell in SYMBOLS for cell in cells) >= 2 * len(cells) > 2 for cells in rows)
    return max(like / max(1, len(rows)), weights.likeness(source))


def _reject_wrapped_rows(source: Source) -> None:
    if wrapped := _WRAPPED_ROW.search(source.text):
        line = source.line_at(wrapped.end())
        raise source.error("a row runs over several lines; write a row a line, or use .npy", line)


def _read(source: Source, lit: str | None = None) -> list[Berlekamp]:
    if source.banner_lines:
        source.note(f"took lines 1 to {source.banner_lines} for a banner")
    _reject_wrapped_rows(source.head)  # before any fault that they would cause
    if weights.has_weights(source):
        _reject_wrapped_rows(source)
        return weights.read(source, lit)
    blocks = blocks_of(source, source.each_line())
    _reject_wrapped_rows(source)
    if (announced := blocks[0].announced) and announced.value != len(blocks):
        cause = f"it announces {announced.value} boards, but has {len(blocks)}"
        raise source.error(cause, announced.line)
    return [_board(source, block, lit) for block in blocks]


def _write(puzzles: Sequence[Berlekamp], separator: str = "") -> str:
    if len({puzzle.weights is None for puzzle in puzzles}) > 1:
        raise InputError("a text file holds boards with weights or without; JSON holds both")
    boards = []
    for puzzle in puzzles:
        lines = [] if puzzle.presses is None else [f"presses {puzzle.presses}"]
        if len(puzzles) > 1:
            lines.append(f"{puzzle.height}x{puzzle.width}")
        if puzzle.weights is None:
            lines += map(separator.join, format_board(puzzle.board))
        else:
            lines.append(weights.text_of(puzzle, separator or " ", titled=bool(lines)))
        boards.append("\n".join(lines) + "\n")
    return "\n".join(boards)


def _write_csv(puzzles: Sequence[Berlekamp]) -> str:
    return _write(puzzles, ",")


for _name, _extensions, _recogniser, _writer in (
    ("board", (".txt", ".board"), _recognises, _write),
    ("board-csv", (".csv",), _recognises_csv, _write_csv),
):
    register(
        Format(
            _name, "berlekamp", _extensions, _recogniser, _read, _writer,
            guesses=True, claim=_claim, likeness=_likeness,
        )
    )  # fmt: skip
