"""The XML of Jan Wolter's webpbn.com. A DOCTYPE is accepted, and never loaded."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from clausework.puzzles.files.known_formats import Format, register
from clausework.puzzles.files.limits import oversized
from clausework.puzzles.files.source import Source
from clausework.puzzles.nonogram import Nonogram
from clausework.puzzles.nonogram.formats.clues import (
    Clue,
    assemble,
    hex_palette,
    parse_clue,
    require_plain,
)
from clausework.puzzles.nonogram.model import SYMBOLS
from clausework.puzzles.validation import MAX_SIDE


@dataclass
class _Element:
    """ElementTree keeps no line numbers, which messages need."""

    tag: str
    attributes: dict[str, str]
    line: int
    pieces: list[str] = field(default_factory=list)
    children: list["_Element"] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def all(self, tag: str) -> list["_Element"]:
        return [child for child in self.children if child.tag == tag]


def _parse(source: Source) -> _Element:
    from xml.parsers import expat

    parser, path = expat.ParserCreate("utf-8"), [_Element("", {}, 1)]
    text = source.text.lstrip()
    skipped = source.text.count("\n", 0, len(source.text) - len(text))

    def start(tag: str, attributes: dict[str, str]) -> None:
        named = {name.lower(): value.strip().lower() for name, value in attributes.items()}
        if "char" in attributes:  # x and X may be two colours
            named["char"] = attributes["char"]
        path.append(_Element(tag.lower(), named, parser.CurrentLineNumber + skipped))
        path[-2].children.append(path[-1])
        if len(path[-2].children) > MAX_SIDE and path[-1].tag in ("line", "count"):
            what = f"there are more than {MAX_SIDE:,} <{path[-1].tag}> elements in a row"
            raise oversized(source, what, path[-1].line)

    def characters(data: str) -> None:
        path[-1].pieces.append(data)

    def refuse_entity(*declaration: object) -> None:
        raise source.error("XML entities are not supported", parser.CurrentLineNumber + skipped)

    # Defaults that a DOCTYPE declares would be copied into every element, like an entity.
    parser.buffer_text = parser.specified_attributes = True
    parser.StartElementHandler, parser.CharacterDataHandler = start, characters
    parser.EndElementHandler, parser.EntityDeclHandler = lambda tag: path.pop(), refuse_entity
    parser.UseForeignDTD(True)  # so that &copy; in a title is skipped, not an error
    try:
        parser.Parse(text.encode(errors="replace"), True)
    except expat.ExpatError as error:
        cause = f"invalid XML: {expat.ErrorString(error.code)}"
        raise source.error(cause, error.lineno + skipped) from None
    return path[0]


def _limit_clues(source: Source) -> None:
    """A thousand long clues take seconds to parse, so the usual spelling is counted first."""
    text = source.text
    for start in (match.start() for match in re.finditer("<clues", text)):
        if (end := text.find("</clues", start)) < 0:
            return
        if (lines := text.count("<line", start, end)) > 1.1 * MAX_SIDE:  # some may be comments
            raise oversized(source, f"there are {lines:,} clues", source.line_at(start))


def _read(source: Source) -> list[Nonogram]:
    _limit_clues(source)
    document = _parse(source)
    sets = [document, *document.all("puzzleset")]
    return [_puzzle(source, puzzle) for found in sets for puzzle in found.all("puzzle")]


def _puzzle(source: Source, puzzle: _Element) -> Nonogram:
    if (kind := puzzle.attributes.get("type", "grid")) != "grid":
        cause = f"only rectangular grids are supported, not a puzzle of type {kind[:40]!r}"
        raise source.error(cause, puzzle.line)
    default = puzzle.attributes.get("defaultcolor", "black")
    background = puzzle.attributes.get("backgroundcolor", "white")
    grids = {grid.attributes.get("type", "goal"): grid for grid in puzzle.all("solution")[::-1]}
    if "goal" in grids and not puzzle.all("clues"):
        clues = _clues_of_goal(source, puzzle, grids["goal"], background)
    else:
        clues = [_stated_clues(source, puzzle, name, default) for name in ("rows", "columns")]
    if "backgroundcolor" in puzzle.attributes:
        for clue in (clue for lines in clues for clue in lines if background in clue.inks):
            cause = f"a block has the colour {background[:40]!r}, which is the backgroundcolor"
            raise source.error(cause, clue.line)
    if background != "white":
        source.note(f"the backgroundcolor is {background[:40]!r}, and is shown as blank")
    if "saved" in grids:
        source.note("its saved grid is left out, so no cell is given", warn=True)
    palette = {
        c.attributes.get("name", ""): "#" + c.text.strip(" \n\t#") for c in puzzle.all("color")
    }
    return assemble(source, clues[0], clues[1], palette | {"black": palette.get("black", "black")})


def _stated_clues(source: Source, puzzle: _Element, name: str, default: str) -> list[Clue]:
    found = [clues for clues in puzzle.all("clues") if clues.attributes.get("type") == name]
    if len(found) != 1:
        raise source.error(f'expected one <clues type="{name}">, not {len(found)}', puzzle.line)
    return [_clue(source, line, default) for line in found[0].all("line")]


def _clues_of_goal(
    source: Source, puzzle: _Element, goal: _Element, background: str
) -> list[list[Clue]]:
    """The clues that describe a picture. Its rows stand between bars, a character a cell."""
    declared = {c.attributes.get("name", ""): c.attributes.get("char") for c in puzzle.all("color")}
    ink_of = {"X": "black", ".": "white"} | {char: ink for ink, char in declared.items() if char}
    text = "".join("".join(image.text.split()) for image in goal.all("image"))
    rows = [row for row in text.split("|", 2 * MAX_SIDE + 2) if row]
    if len(rows) > MAX_SIDE or max(map(len, rows), default=0) > MAX_SIDE:
        raise oversized(source, "the goal is too large", goal.line)
    for stray in sorted(set("".join(rows)) - ink_of.keys()):
        raise source.error(f"the goal holds {stray!r}, which is the char of no colour", goal.line)
    if len(set(map(len, rows))) != 1:
        raise source.error("the goal needs an <image> with rows of one length", goal.line)

    def described(line: Sequence[str]) -> Clue:
        runs = [(ink, len(list(run))) for ink, run in groupby(line, ink_of.__getitem__)]
        blocks = [(ink, length) for ink, length in runs if ink != background]
        return Clue(goal.line, [length for _, length in blocks], [ink for ink, _ in blocks])

    return [list(map(described, rows)), list(map(described, zip(*rows, strict=True)))]


def _clue(source: Source, line: _Element, default: str) -> Clue:
    counts = line.all("count")
    if line.text.strip() or len(counts) < len(line.children):
        raise source.error("a <line> may hold only <count> elements", line.line)
    for count in counts:
        if len(parse_clue(source, (count.line, count.text)).lengths) != 1:
            if len(counts) == 1 and count.text.strip() == "0":
                return Clue(line.line, [])
            raise source.error("a <count> holds one positive whole number", count.line)
    lengths = parse_clue(source, (line.line, " ".join(count.text for count in counts))).lengths
    return Clue(line.line, lengths, [count.attributes.get("color", default) for count in counts])


def _write(puzzles: Sequence[Nonogram]) -> str:
    require_plain(puzzles, "xml", colours=True)
    lines = [line for puzzle in puzzles for line in _format_puzzle(puzzle)]
    return "\n".join(['<?xml version="1.0"?>', "<puzzleset>", *lines, "</puzzleset>", ""])


def _format_puzzle(puzzle: Nonogram) -> list[str]:
    inks = [("black", "X", "#000000")]
    if puzzle.colours > 1:
        inks = [(f"colour{c}", SYMBOLS[c], ink) for c, ink in enumerate(hex_palette(puzzle), 1)]
    lines = [f'<puzzle type="grid" defaultcolor="{inks[0][0]}">']
    for name, letter, ink in [("white", ".", "#ffffff"), *inks]:
        lines.append(f'<color name="{name}" char="{letter}">{ink[1:]}</color>')
    tags = ["<count>", *(f'<count color="{name}">' for name, _, _ in inks[1:])]
    for name, clues, colours in zip(
        ("rows", "columns"), (puzzle.rows, puzzle.columns), puzzle.block_colours, strict=True
    ):
        lines.append(f'<clues type="{name}">')
        for clue, hues in zip(clues, colours, strict=True):
            counts = (f"{tags[hue - 1]}{n}</count>" for n, hue in zip(clue, hues, strict=True))
            lines.append(f"<line>{''.join(counts)}</line>")
        lines.append("</clues>")
    return [*lines, "</puzzle>"]


def _recognises(source: Source) -> bool:
    return re.match(r"\s*<", source.text) is not None


register(Format("xml", "nonogram", (".xml", ".pbn"), _recognises, _read, _write))
