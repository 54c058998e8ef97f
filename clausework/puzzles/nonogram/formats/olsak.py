"""The `.g` format of Mirek and Petr Olšák: text, a colour table, and clues between `:` lines."""

import re
from collections.abc import Iterable, Sequence

from clausework.puzzles.files.known_formats import Format, register, sure_if_readable
from clausework.puzzles.files.limits import limit_lines, oversized
from clausework.puzzles.files.source import Source
from clausework.puzzles.nonogram import Nonogram
from clausework.puzzles.nonogram.formats.clues import (
    LETTER,
    Text,
    assemble,
    parse_clue,
    uncommented,
)
from clausework.puzzles.validation import MAX_SIDE

_COLON_LINE = re.compile(r'^[ \t"]*:', re.MULTILINE)
#: The letter of a colour in clues, its letter in pictures, its name, and what follows.
_COLOUR = re.compile(r"(\S):.?\s+(\S+)(.*)")
_BACKGROUND, _DEFAULT = "0", "1"
#: Where a long run of letters starts that no file uses for its colours.
_SPARE_LETTERS = 0x4E00


def _read(source: Source) -> list[Nonogram]:
    limit_lines(source)
    colons = [number for number, text in source.lines if _COLON_LINE.match(text)]
    palette = _palette(source, source.lines[: colons[0] - 1 if colons else None])
    if len(colons) != 3:
        cause = "three lines that start with : must enclose the rows and the columns"
        raise source.error(f"{cause}, not {len(colons)}", colons[:4][-1] if colons else 1)
    lines = _with_letters_for_signs(source.lines, palette)
    palette = {_as_letter(ink): name for ink, name in palette.items()}
    sections = [uncommented(lines[a : b - 1]) for a, b in (colons[:2], colons[1:])]
    if len(longer := max(sections, key=len)) > MAX_SIDE:
        raise oversized(source, f"there are {len(longer):,} clues", longer[MAX_SIDE][0])
    rows, columns = ([parse_clue(source, x, suffix=LETTER) for x in part] for part in sections)
    return [assemble(source, rows, columns, palette)]


def _as_letter(ink: str) -> str:
    return ink if ink.isalpha() or not ink else chr(_SPARE_LETTERS + ord(ink) % 0x1000)


def _with_letters_for_signs(lines: list[Text], palette: Iterable[str]) -> list[Text]:
    """A colour may be called `%`, `#` or `;`, which elsewhere start a comment or separate."""
    if not (signs := "".join(ink for ink in palette if ink and not ink.isalnum())):
        return lines
    suffix = re.compile(rf"(?<=\d)[{re.escape(signs)}]")
    return [(number, suffix.sub(lambda s: _as_letter(s[0]), text)) for number, text in lines]


def _palette(source: Source, head: Sequence[Text]) -> dict[str, str]:
    palette, in_table = {}, False
    for number, text in head:
        if re.match(r"#t(\b|ri)", text, re.IGNORECASE):
            raise source.error("triangular grids (triddlers) are not supported", number)
        in_table = in_table or text.lower().startswith("#d")
        if in_table and (match := _COLOUR.match(text)):
            letter, name, rest = match.groups()
            if "/" in name or "\\" in name or re.match(r"\s*[<>]", rest):
                raise source.error("cells that are split into triangles are not supported", number)
            if letter != _BACKGROUND:
                palette["" if letter == _DEFAULT else letter] = name
    return palette


def _recognises(source: Source) -> bool:
    return re.search(r'^[ \t"]*:.*\n[\s"]*\d', source.text[:100_000], re.MULTILINE) is not None


register(Format("olsak", "nonogram", (".g",), _recognises, _read, claim=sure_if_readable(_read)))
