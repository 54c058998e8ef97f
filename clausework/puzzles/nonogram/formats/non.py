"""Steve Simpson's `.non`, with the colours and bundles of nonogram-db, and Nonny's colours."""

import re
import string
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby

from clausework.errors import InputError
from clausework.puzzles.files.known_formats import Format, register, sure_if_readable
from clausework.puzzles.files.limits import limit_lines
from clausework.puzzles.files.source import KEYWORD_REACH, Source
from clausework.puzzles.nonogram import Nonogram
from clausework.puzzles.nonogram.formats.clues import (
    Clue,
    Text,
    assemble,
    counted_lines,
    hex_palette,
    parse_clue,
    parse_side,
    reject_truncation,
    require_plain,
    uncommented,
)

_SIZE_OF = {"rows": "height", "columns": "width"}
_KEY = re.compile(r"([^\W\d]\w*)[\s\",;:=]*(.*)")
_COLOUR = re.compile(r'"?colou?r[\s",;]+(\w+)[\s",;]+(#?\w+)', re.IGNORECASE)
_CLUE_START = re.compile(r"[+-]?\d")
_NAME_AND_LENGTH = re.compile(r"\b([^\W\d]\w*)[\s,;]+(\d+)")
#: Anything that does not go on with the number.
_SUFFIX = r"(?:(?![.+-]?\d)\S+)?"
_HEADING = re.compile(r'^[ \t"]*(rows|columns)[ \t",;:\d]*(#.*)?$', re.IGNORECASE | re.MULTILINE)


@dataclass
class _Keys:
    """What one puzzle's lines say, and the line of each key."""

    line: dict[str, int] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)
    sections: dict[str, list[Text]] = field(default_factory=dict)
    #: Lines among the clues that are neither a clue nor a key of ours.
    skipped: list[Text] = field(default_factory=list)

    def lacks_clues(self, name: str) -> bool:
        written = sum(bool(text) for _, text in self.sections[name])
        return written < self.sizes.get(_SIZE_OF[name], 0)


def _read(source: Source) -> list[Nonogram]:
    limit_lines(source, "====")
    parts = groupby(source.lines, key=lambda line: line[1].startswith("===="))
    bundle = [list(lines) for is_divider, lines in parts if not is_divider]
    return [_puzzle(source, lines) for lines in bundle if any(t for _, t in uncommented(lines))]


def _puzzle(source: Source, lines: Sequence[Text]) -> Nonogram:
    palette = _palette(lines)
    keys = _keys(source, [(number, _with_suffixes(text, palette)) for number, text in lines])
    try:
        puzzle = _from_keys(source, keys, palette, lines[-1][0])
        if not keys.skipped or not (
            puzzle.why_unsolvable() or any(map(keys.lacks_clues, _SIZE_OF))
        ):
            return puzzle
    except InputError:
        if not keys.skipped:
            raise
    number, text = keys.skipped[0]  # the format says to ignore it, but a clue seems to be lost
    raise source.error(f"expected a clue, not {text[:40]!r}", number)


def _palette(lines: Sequence[Text]) -> dict[str, str]:
    declared = filter(None, (_COLOUR.match(text) for _, text in lines))
    return {
        name: f"#{colour}" if len(name) > 1 and re.fullmatch("[0-9a-fA-F]{6}", colour) else colour
        for name, colour in (match.groups() for match in declared)
    }


def _with_suffixes(text: str, palette: Mapping[str, str]) -> str:
    """Nonny writes `red 2` for `2red`."""
    if not palette or _COLOUR.match(text):
        return text
    return _NAME_AND_LENGTH.sub(lambda m: m[2] + m[1] if m[1] in palette else m[0], text)


def _from_keys(source: Source, keys: _Keys, palette: Mapping[str, str], end: int) -> Nonogram:
    clues = []
    for name, size in _SIZE_OF.items():
        if name not in keys.sections:
            raise source.error(f"the section {name!r} is missing", end)
        section = keys.sections[name]
        if size not in keys.sizes:
            raise source.error(f"the key {size!r} is missing", keys.line[name])
        chosen = counted_lines(source, section, keys.sizes[size], name, keys.line[name])
        clues.append([parse_clue(source, line, suffix=_SUFFIX) for line in chosen])
    puzzle = _coloured(source, clues, palette)
    for name, size in _SIZE_OF.items():
        reject_truncation(source, puzzle, keys.sections[name], keys.sizes[size])
    return puzzle


def _coloured(source: Source, clues: list[list[Clue]], palette: Mapping[str, str]) -> Nonogram:
    """A suffix that is no colour is ignored, as the format says, if the totals then agree."""
    inks = {ink for lines in clues for clue in lines for ink in clue.inks}
    default = "black" if "black" in palette else ""
    meaning = {ink: ink or default for ink in inks}

    def with_meaning(meaning: Mapping[str, str]) -> Nonogram:
        rows, columns = (
            [clue._replace(inks=[meaning[ink] for ink in clue.inks]) for clue in lines]
            for lines in clues
        )
        return assemble(source, rows, columns, palette)

    in_rows, in_columns = ({ink for clue in lines for ink in clue.inks} for lines in clues)
    colours = {ink for ink in in_rows & in_columns if ink.isalpha()}
    if unknown := sorted(inks - {"", *palette, *colours}):
        with suppress(InputError):
            if not (
                puzzle := with_meaning(meaning | dict.fromkeys(unknown, default))
            ).why_unsolvable():
                source.note(f"ignored what follows some lengths, such as {unknown[0][:20]!r}")
                return puzzle
    return with_meaning(meaning)


def _keys(source: Source, lines: Sequence[Text]) -> _Keys:
    keys, current = _Keys(), None
    pending: list[Text] = []
    for number, text in uncommented(lines):
        if not text or _CLUE_START.match(text):
            if current is not None and (not pending or (text and keys.lacks_clues(current))):
                keys.sections[current].append((number, text))
                keys.skipped += pending
                pending = []
            continue
        match = _KEY.match(text)
        key, value = (match[1].lower(), match[2]) if match else ("", "")
        if key not in (*_SIZE_OF, *_SIZE_OF.values(), "goal"):
            pending.append((number, text))
            continue
        is_heading_after_size = key in _SIZE_OF and not value and not _has_clues(keys, key)
        if key in keys.line and not is_heading_after_size:
            raise source.error(f"{key!r} stands twice; put ==== between two puzzles", number)
        if (name := _SIZE_OF.get(key, key)) in _SIZE_OF.values():
            keys.line[key] = number
            if value or key == name:
                size = parse_side(source, name, (number, value))
                if keys.sizes.setdefault(name, size) != size:
                    raise source.error(f"the {name} is both {keys.sizes[name]} and {size}", number)
        current, pending = key if key in _SIZE_OF else None, []
        if current is not None:
            keys.sections[current] = []
    return keys


def _has_clues(keys: _Keys, name: str) -> bool:
    """Without any, `rows 5` only gave the height, and the heading `rows` may follow."""
    return any(text for _, text in keys.sections.get(name, ()))


def _write(puzzles: Sequence[Nonogram]) -> str:
    require_plain(puzzles, "non", colours=True)
    return "====\n".join(map(_format_puzzle, puzzles))


def _format_puzzle(puzzle: Nonogram) -> str:
    lines = [f"width {puzzle.width}", f"height {puzzle.height}"]
    letters = [""]
    if puzzle.colours > 1:
        letters = list(string.ascii_letters)
        lines += [f"color {letters[c]} {ink}" for c, ink in enumerate(hex_palette(puzzle))]
    for name, clues, colours in zip(
        _SIZE_OF, (puzzle.rows, puzzle.columns), puzzle.block_colours, strict=True
    ):
        lines += ["", name]
        for clue, inks in zip(clues, colours, strict=True):
            blocks = (f"{n}{letters[ink - 1]}" for n, ink in zip(clue, inks, strict=True))
            lines.append(",".join(blocks) or "0")
    return "\n".join(lines) + "\n"


def _recognises(source: Source) -> bool:
    return _HEADING.search(source.text, 0, KEYWORD_REACH) is not None


register(
    Format(
        "non",
        "nonogram",
        (".non", ".nonpack"),
        _recognises,
        _read,
        _write,
        claim=sure_if_readable(_read),
    )
)
