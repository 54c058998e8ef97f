"""CSV with a row for each piece, and columns named after the four sides, in any order."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import partial
from string import ascii_lowercase
from typing import Literal, NamedTuple

from clausework.errors import InputError
from clausework.puzzles.files.known_formats import Claim, Format, register
from clausework.puzzles.files.limits import limit_pieces
from clausework.puzzles.files.source import Source
from clausework.puzzles.jigsaw import Jigsaw
from clausework.puzzles.jigsaw.formats.assembly import (
    SIDE_OF,
    Choices,
    Row,
    assemble,
    without_loss,
    without_totals,
)
from clausework.puzzles.jigsaw.pieces import SIDE_NAMES

_NAME_COLUMNS = ("name", "id", "piece")
_FILLER_WORDS = {"edge", "side", "colour", "color", "label"}
_HEADER_CHARACTERS = 5000
_THREE_LETTERS = re.compile(r"(?:[^A-Za-z]*+[A-Za-z]){3}")
_ROW = r"\n[^\w\n#]*+(\w).*"


class Header(NamedTuple):
    line: int
    delimiter: str
    #: The words of each column's title.
    titles: list[list[str]]

    def columns(self, side: int) -> list[int]:
        return [
            column
            for column, words in enumerate(self.titles)
            if len(words) == 1 and SIDE_OF.get(words[0]) == side
        ]


def find_header(source: Source) -> Header | None:
    """The first line that names at least three sides, other than column letters A, B, C, ..."""
    for number, line in enumerate(source.text[:_HEADER_CHARACTERS].split("\n"), 1):
        if line.lstrip().startswith(("#", "c ", "//", "%")) or not _THREE_LETTERS.match(line):
            continue
        for delimiter in ",;\t| ":
            cells = next(_records([line], delimiter, number))[1]
            header = Header(number, delimiter, list(map(_title_words, cells)))
            is_lettered = "".join(map("".join, header.titles)).startswith(ascii_lowercase[:12])
            if not is_lettered and sum(bool(header.columns(side)) for side in range(4)) >= 3:
                return header
    return None


def _title_words(title: str) -> list[str]:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", title)
    return [word for word in map(str.lower, words) if word not in _FILLER_WORDS]


def _records(lines: Sequence[str], delimiter: str, first: int) -> Iterator[tuple[int, list[str]]]:
    if delimiter == " ":
        lines = [line.strip() for line in lines]
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            yield first + reader.line_num - 1, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"invalid CSV: {error}", line=first + reader.line_num - 1) from None


def _edge_columns(header: Header) -> list[int]:
    for side, name in enumerate(SIDE_NAMES):
        if (found := len(header.columns(side))) != 1:
            raise InputError(f"{found} columns name the {name} edge, not 1", line=header.line)
    return [header.columns(side)[0] for side in range(4)]


def _read(
    source: Source,
    size: str | None = None,
    fit: Literal["opposite", "equal"] | None = None,
    rim: Literal["flat", "free", "uniform"] | None = None,
    rim_label: int | None = None,
    rotate: bool | None = None,
) -> list[Jigsaw]:
    if (header := find_header(source)) is None:
        raise InputError(f"no line names the columns {', '.join(SIDE_NAMES)}")
    limit_pieces(source, _ROW)
    columns, width = _edge_columns(header), len(header.titles)
    named = [c for name in _NAME_COLUMNS for c, words in enumerate(header.titles) if name in words]
    labelling = named or [c for c in range(width) if c not in columns]
    rows = []
    body = source.text.split("\n")[header.line :]
    for line, cells in _records(body, header.delimiter, header.line + 1):
        if not any(cells) or (cells[0].startswith("#") and sum(map(bool, cells)) < 4):
            continue
        if len(cells) <= max(columns) or any(cells[width:]):
            raise InputError(f"the row has {len(cells)} cells, and the header {width}", line=line)
        name = "".join(cells[labelling[0] : labelling[0] + 1]) if labelling else ""
        rows.append(Row(line, [cells[column] for column in columns], name))
    choices = Choices(size, fit, rim, rotate, rim_label)
    return [assemble(source, without_totals(source, rows), choices, has_names=bool(named))]


def _write(puzzles: Sequence[Jigsaw]) -> str:
    puzzle, text = puzzles[0], io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    if puzzle.names is None:
        writer.writerows([SIDE_NAMES, *puzzle.pieces])
    elif any(name.startswith(("=", "+", "-", "@")) for name in puzzle.names):
        raise InputError("a spreadsheet would run a piece's name as a formula; use JSON")
    else:
        writer.writerow(["name", *SIDE_NAMES])
        writer.writerows([n, *piece] for n, piece in zip(puzzle.names, puzzle.pieces, strict=True))
    return without_loss(
        puzzles, text.getvalue(), partial(_read, rim="flat", rim_label=0), "a table of edges"
    )


def _recognises(source: Source) -> bool:
    return find_header(source) is not None and not source.text.lstrip("[ \n\t").startswith("{")


def _claim(source: Source) -> Claim:
    header = find_header(source)
    return Claim.SURE if header and all(map(header.columns, range(4))) else Claim.FAIR


register(Format("edge-table", "jigsaw", (".csv", ".tsv"), _recognises, _read, _write, claim=_claim))
