"""Piece lists: four edges a line, as numbers or words, or as Python tuples.

A line above the pieces may give `width height`, `HxW`, the side of a square, the number of pieces,
or 0 (Heule's files count their hints there). Pieces may be numbered, or packed as four digits. Each
further size line starts another puzzle.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Literal

from clausework.errors import InputError
from clausework.puzzles.files.known_formats import Claim, Format, register
from clausework.puzzles.files.limits import limit_pieces, oversized
from clausework.puzzles.files.source import Source, fields, is_integer
from clausework.puzzles.jigsaw import Jigsaw
from clausework.puzzles.jigsaw.formats import frames
from clausework.puzzles.jigsaw.formats.assembly import (
    Choices,
    Row,
    assemble,
    label_of,
    without_loss,
    without_totals,
)
from clausework.puzzles.jigsaw.formats.edge_table import find_header
from clausework.puzzles.jigsaw.model import FixedPiece
from clausework.puzzles.validation import MAX_SIDE, parse_size

_COMMENT = re.compile(r"(?:#|//|%).*|^[ \t\"]*[cC](?:[ \t,;\"].*)?$", re.MULTILINE)
_TUPLE = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
# Assignments, constructor names and outer brackets.
_PYTHON_SYNTAX = re.compile(r"\b\w+[ \t]*=|\b[A-Za-z_][\w.]*(?=[(\[]|\Z)|[()\[\]]")
_SIZE = re.compile(r"([0-9]{1,9}) ?[xX×] ?([0-9]{1,9})")
_PACKED = re.compile(r"[0-9]{4} ?@?")
#: After a packed tile, it says that the tile stays in the cell of its line.
_FIXED = "@"
_SAMPLE_CHARACTERS = 20_000
#: From this size on, the flat sides are counted before the pieces are parsed.
_LARGE_CHARACTERS = 500_000
_NUMBERED_COLUMNS = [(0, 1, 2, 3)], [(1, 2, 3, 4)]
_WORD = r"[-+\w.]++"
_GAP_AND_WORD = rf"""[\s,;"']++{_WORD}"""
_COMMENT_OR_PIECE = rf"""(?:#|//|%|\n[cC]\b).*|[\s(\[]?({_WORD}{_GAP_AND_WORD * 3})[]),]*|{_WORD}"""


def _rows(text: str) -> list[Row]:
    """The words of each tuple, and of each line outside the tuples."""
    text = _COMMENT.sub("", text)
    if not any(_is_piece(fields(group)) for group in _TUPLE.findall(text[:_SAMPLE_CHARACTERS])):
        return _plain(list(_lines(text, 1)))
    rows: list[Row] = []
    line = 1
    for index, part in enumerate(_TUPLE.split(text)):
        if index % 2 == 0:
            rows += _lines(_PYTHON_SYNTAX.sub(" ", part), line)
        elif words := fields(part):
            rows.append(Row(line, words))
        line += part.count("\n")
    return rows


def _plain(rows: list[Row]) -> list[Row]:
    """The rows with four words a piece, if pieces are packed or have a number or name in front."""
    if not any(len(row.words) > 2 for row in rows if label_of(row.words[0]) is not None):
        packed = {row.line: text for row in rows if _PACKED.fullmatch(text := " ".join(row.words))}
        if re.search("[2-9]", "".join(packed.values())):  # or else they are bulbs
            tiles = {line: Row(line, list(t[:4]), t[4:].strip()) for line, t in packed.items()}
            return [tiles.get(row.line, row) for row in rows]
    heading, pieces = _split(rows)
    if len(pieces) > 1 and len(pieces[0].words) == 5:
        numbers = [label_of(row.words[0]) for row in pieces]
        steps = sum(a is not None and b == a + 1 for a, b in pairwise(numbers))
        if numbers[0] in (0, 1) and steps >= max(2, len(pieces) - 3):
            return heading + [Row(row.line, row.words[1:], row.words[0]) for row in pieces]
    if pieces and len(words := pieces[-1].words) == 5 and words[0].lower().startswith("total"):
        return [*rows[:-1], Row(pieces[-1].line, words[1:], words[0])]
    return rows


def _lines(text: str, first: int) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), first):
        if words := fields(line):
            yield Row(number, words)


def _is_piece(words: Sequence[str]) -> bool:
    """Whether it is meant as a piece, even with a mistake. Otherwise it may be a title."""
    labels = sum(label_of(word) is not None for word in words)
    return labels >= 3 and labels + 1 >= len(words)


def _split(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """The rows above the first piece, and the rest."""
    start = next((index for index, row in enumerate(rows) if _is_piece(row.words)), len(rows))
    return rows[:start], rows[start:]


def _whole(source: Source) -> tuple[list[Row], list[Row]]:
    """The heading and the pieces of the whole file, unless it is oversized."""
    for line, words, _ in _split(_rows(source.text[:_SAMPLE_CHARACTERS]))[0]:
        if len(words) == 2 and all(map(is_integer, words)) and max(map(int, words)) > MAX_SIDE:
            raise oversized(source, f"the board is {words[0]} wide and {words[1]} high", line)
    limit_pieces(source, _COMMENT_OR_PIECE)
    return _split(_rows(source.text))


def _cases(heading: list[Row], rows: list[Row]) -> list[tuple[list[Row], list[Row]]]:
    """The heading and pieces of each puzzle. Contest files end with a 0, or begin with a count."""
    sizes = [row for row in heading if _is_size(row)]
    cases: list[tuple[list[Row], list[Row]]] = [(sizes[-1:], [])]
    for row in rows[:-1] if sizes and rows and list(rows[-1].words) == ["0"] else rows:
        size, pieces = cases[-1]
        if _is_size(row) and size and len(pieces) == int(size[0].words[0]) * int(size[0].words[-1]):
            cases.append(([row], []))
        else:
            pieces.append(row)
    is_counted = len(sizes) == 2 and list(sizes[0].words) == [str(len(cases))]
    return cases if is_counted else [(heading, cases[0][1]), *cases[1:]]


def _is_size(row: Row) -> bool:
    return len(row.words) <= 2 and all(map(is_integer, row.words))


def _outlines_of_a_large_list(source: Source) -> Counter[frames.Outline] | None:
    """Those of a list of plain numbers without a heading, found without parsing each piece."""
    text = source.text
    if len(text) < _LARGE_CHARACTERS or re.search(r"[^-+0-9\s,;]", text):
        return None
    alike = text.translate(str.maketrans("23456789+", "11111111 "))
    pieces: Counter[tuple[int | None, ...]] = Counter()
    for line, copies in Counter(match[0] for match in re.finditer(r"\S.*", alike)).items():
        pieces[tuple(map(label_of, fields(line)))] += copies
    return frames.outlines(pieces) if set(map(len, pieces)) == {4} else None


def _stated_shape(heading: list[Row], pieces: int) -> tuple[int, int] | None:
    for line, words, _ in heading:
        if len(words) == 4 and sum(label_of(word) is not None for word in words) == 2:
            raise InputError(f"{' '.join(words)[:60]!r} is neither a title nor a piece", line=line)
    numeric = [row for row in heading if all(map(is_integer, row.words))] or [
        Row(line, (size[2], size[1]))
        for line, words, _ in heading
        if (size := _SIZE.fullmatch(" ".join(words)))
    ]
    if not numeric:
        return None
    (line, words, _), *others = numeric
    if others:
        raise InputError(f"a piece has 4 edges, not {len(others[0].words)}", line=others[0].line)
    width, height = int(words[0]), int(words[-1])
    if width * height == pieces:
        return parse_size((height, width))
    if len(words) == 1 and width in (0, pieces):
        return None
    cause = f"a board {width} wide and {height} high needs {width * height} pieces, not {pieces}"
    if len(words) == 1:
        cause += "; if the number counts hints, give those as fixed pieces in JSON"
    raise InputError(cause, line=line)


def _recognises(source: Source) -> bool:
    if source.text.lstrip("[ \n\t").startswith("{") or find_header(source):
        return False
    heading, rows = _split(_rows(source.text[:_SAMPLE_CHARACTERS]))
    rows = [row for _, pieces in _cases(heading, rows) for row in pieces]
    pieces = [row.words for row in rows if len(row.words) == 4 and _is_piece(row.words)]
    if len(heading) > 8 or 2 * len(pieces) < max(1, len(rows)):
        return False
    if len(pieces) > 1 and all(piece.count("0") == 1 and piece[3] == "0" for piece in pieces):
        return False  # clauses of three literals; no frame has one flat side on every piece
    words = {word for piece in pieces for word in piece}
    # Nonogram clues are positive numbers, and seldom four on every line.
    return len(pieces) == len(rows) or not all(w.isdigit() and w != "0" for w in words)


def _likeness(source: Source) -> float:
    """The share of the first lines that have four labels, not all of them bulbs."""
    rows = _rows(source.text[:_SAMPLE_CHARACTERS])
    pieces = [row.words for row in rows if len(row.words) == 4 and _is_piece(row.words)]
    has_labels = any(label_of(word) not in (0, 1, None) for piece in pieces for word in piece)
    return len(pieces) / len(rows) if has_labels else 0.0


def _claim(source: Source) -> Claim:
    """Four columns of bulbs look like pieces, so those need a size or a frame to speak for them."""
    large = _outlines_of_a_large_list(source)
    if large and not re.search(r"[2-9]|1[01]", source.text):
        shape = frames.shape_from_rim(large)
        if not (shape and max(shape) <= MAX_SIDE and frames.is_frame(large)):
            return Claim.WEAK
    if large and max(frames.shape_from_rim(large) or (0,)) > MAX_SIDE:
        return Claim.FAIR
    try:
        heading, rows = _cases(*_whole(source))[0]
    except InputError:
        return Claim.WEAK
    pieces = [tuple(map(label_of, row.words)) for row in rows if len(row.words) == 4]
    has_numbered_columns = source.extension == ".csv" and pieces[:1] in _NUMBERED_COLUMNS
    labels = [label for piece in pieces[has_numbered_columns:] for label in piece]
    strays = min(sum(label not in bulbs for label in labels) for bulbs in ({0, 1}, {1, -1}))
    with suppress(InputError):
        if _stated_shape(heading, len(rows)):
            return Claim.SURE
        if frames.is_frame(frames.outlines(Counter(pieces))):
            return Claim.SURE if strays else Claim.FAIR
    # One stray label may be a slip in a board.
    return Claim.FAIR if strays > 1 else Claim.WEAK


def _read(
    source: Source,
    size: str | None = None,
    edge_order: str | None = None,
    fit: Literal["opposite", "equal"] | None = None,
    rim: Literal["flat", "free", "uniform"] | None = None,
    rim_label: int | None = None,
    rotate: bool | None = None,
) -> list[Jigsaw]:
    if size is None and rim in (None, "flat") and (large := _outlines_of_a_large_list(source)):
        shape = frames.shape_from_rim(large)
        if shape and max(shape) > MAX_SIDE:
            raise oversized(source, f"the flat sides make a board {max(shape):,} long", None)
    choices = Choices(size, fit, rim, rotate, rim_label, edge_order)
    return [_puzzle(source, heading, rows, choices) for heading, rows in _cases(*_whole(source))]


def _puzzle(source: Source, heading: list[Row], rows: Sequence[Row], choices: Choices) -> Jigsaw:
    rows = without_totals(source, rows)
    is_regular = rows and all(len(row.words) == 4 for row in rows)
    shape = _stated_shape(heading, len(rows)) if is_regular else None
    if not rows and heading:
        raise InputError("no piece follows this line", line=heading[-1].line)
    puzzle = assemble(source, rows, choices, shape=shape)
    fixed = [index for index, row in enumerate(rows) if row.name == _FIXED]
    placed = [FixedPiece(*divmod(index, puzzle.width), index, 0) for index in fixed]
    return replace(puzzle, fixed=placed) if placed else puzzle


def _write(puzzles: Sequence[Jigsaw]) -> str:
    puzzle = puzzles[0]
    lines = [(puzzle.width, puzzle.height), *puzzle.pieces]
    text = "".join(" ".join(map(str, line)) + "\n" for line in lines)
    return without_loss(
        puzzles, text, partial(_read, edge_order="NESW", rim="flat", rim_label=0), "a piece list"
    )


register(
    Format(
        "pieces",
        "jigsaw",
        (".pieces", ".puz", ".txt", ".csv"),
        _recognises,
        _read,
        _write,
        guesses=True,
        claim=_claim,
        likeness=_likeness,
    )
)
