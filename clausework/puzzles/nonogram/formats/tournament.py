"""The format of the TAAI, TCGA and ICGA tournaments: `$n`, the column clues, the row clues.

It gives no size. Its puzzles are 25x25; other squares are read when their clues fit them.
"""

import re
from collections.abc import Sequence

from clausework.errors import InputError
from clausework.puzzles.files.known_formats import Format, register, sure_if_readable
from clausework.puzzles.files.limits import limit_lines, oversized
from clausework.puzzles.files.source import Source
from clausework.puzzles.nonogram import Nonogram
from clausework.puzzles.nonogram.formats.clues import (
    Text,
    assemble,
    counted_lines,
    format_clues,
    parse_clue,
    require_plain,
    uncommented,
)
from clausework.puzzles.validation import MAX_SIDE

_SIDE = 25
_HEADING = re.compile(r'^[ \t"]*\$[ \t]*\d+[ \t",;]*(#.*)?$', re.MULTILINE)


def _read(source: Source) -> list[Nonogram]:
    limit_lines(source, "$")
    sections: list[tuple[int, list[Text]]] = []
    for number, text in uncommented(source.lines):
        if text.startswith("$"):
            sections.append((number, []))
        elif sections:
            sections[-1][1].append((number, text))
        elif text[:1].isdigit() and not re.search(r"[^\W\d]", text):
            raise source.error("a puzzle must start with a line such as $1", number)
    return [_puzzle(source, heading, lines) for heading, lines in sections]


def _puzzle(source: Source, heading: int, lines: Sequence[Text]) -> Nonogram:
    written = sum(bool(text) for _, text in lines)
    if written > 2 * MAX_SIDE:
        raise oversized(source, f"a puzzle has {written:,} clues", heading)
    sides = [_SIDE] if written == 2 * _SIDE else []
    if len(lines) > 1 and not (lines[-1][1] and len(lines) % 2):
        sides.append(len(lines) // 2)
    if written and not lines[-1][1]:  # blank lines at the end may be no clues at all
        sides.append(max(index for index, (_, text) in enumerate(lines) if text) // 2 + 1)
    if set(sides) != {_SIDE}:
        for side in sides:
            if not (puzzle := _square(source, heading, lines, side)).why_unsolvable():
                return puzzle
    return _square(source, heading, lines, _SIDE)


def _square(source: Source, heading: int, lines: Sequence[Text], side: int) -> Nonogram:
    what = f"clues ({side} columns, then {side} rows)"
    clues = [parse_clue(source, x) for x in counted_lines(source, lines, 2 * side, what, heading)]
    return assemble(source, rows=clues[side:], columns=clues[:side])


def _write(puzzles: Sequence[Nonogram]) -> str:
    require_plain(puzzles, "tournament")
    lines = []
    for number, puzzle in enumerate(puzzles, 1):
        if puzzle.height != puzzle.width:
            size = f"{puzzle.height}x{puzzle.width}"
            raise InputError(f"the tournament format holds only square puzzles, not {size}")
        if puzzle.height != _SIDE and (obstacle := puzzle.why_unsolvable()):
            raise InputError(f"the tournament format would lose the size, since {obstacle}")
        # In a larger square, blank lines could leave just the clues of a 25x25 puzzle.
        empty = "0" if puzzle.height > _SIDE else ""
        lines += [f"${number}", *format_clues([*puzzle.columns, *puzzle.rows], "\t", empty)]
    return "\n".join([*lines, ""])


def _recognises(source: Source) -> bool:
    return _HEADING.search(source.text, 0, 10_000) is not None


register(
    Format(
        "tournament",
        "nonogram",
        (".taai", ".txt"),
        _recognises,
        _read,
        _write,
        claim=sure_if_readable(_read),
    )
)
