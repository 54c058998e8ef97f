"""An address of Jef Bucas's viewer of Eternity II boards. It is parsed, and never opened."""

import re
from typing import Literal

from clausework.puzzles.files.known_formats import Format, register, sure_if_readable
from clausework.puzzles.files.source import Source
from clausework.puzzles.jigsaw import Jigsaw
from clausework.puzzles.jigsaw.formats.assembly import Choices, Row, assemble
from clausework.puzzles.validation import parse_size

_PARAMETER = re.compile(r"\bboard_(w|h|edges)=(\w*)")


def _read(
    source: Source, rim: Literal["flat", "free", "uniform"] = "flat", rotate: bool = True
) -> list[Jigsaw]:
    choices = Choices(None, "equal", rim, rotate)
    lines = (line for line in source.each_line() if "board_edges=" in line[1])
    return [_puzzle(source, number, text, choices) for number, text in lines]


def _puzzle(source: Source, line: int, text: str, choices: Choices) -> Jigsaw:
    """Four letters a cell, clockwise from the top. `a` is the rim."""
    given = dict(_PARAMETER.findall(text))
    if not (given.get("h", "").isdecimal() and given.get("w", "").isdecimal()):
        raise source.error("the address needs the numbers board_w and board_h", line)
    height, width = parse_size(f"{given['h']}x{given['w']}")
    letters = given.get("edges", "")
    if len(letters) != 4 * height * width or not re.fullmatch("[a-z]*", letters):
        cause = f"board_edges must be {4 * height * width} small letters, four for each cell"
        raise source.error(cause, line)
    cells = [letters[start : start + 4] for start in range(0, len(letters), 4)]
    if "aaaa" in cells and len(cells) > 1:
        raise source.error("the board has empty cells, so some pieces are missing", line)
    rows = [Row(line, [str(ord(letter) - ord("a")) for letter in cell]) for cell in cells]
    return assemble(source, rows, choices, shape=(height, width))


def _recognises(source: Source) -> bool:
    return re.search(r"(?m)^(?![ \t]*(#\s|c\s|%|//)).*board_edges=", source.head.text) is not None


register(Format("bucas", "jigsaw", (), _recognises, _read, claim=sure_if_readable(_read)))
