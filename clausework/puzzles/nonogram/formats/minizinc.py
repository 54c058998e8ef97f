"""MiniZinc data. The clue 3 1 is `1,1,1,0,1,-1` in its own benchmark, and `0,3,1` in CSPLib."""

import re
from itertools import groupby, islice

from clausework.puzzles.files.known_formats import Format, register, sure_if_readable
from clausework.puzzles.files.limits import oversized
from clausework.puzzles.files.source import KEYWORD_REACH, Source
from clausework.puzzles.nonogram import Nonogram
from clausework.puzzles.nonogram.formats.clues import Clue, assemble, parse_clue, parse_side
from clausework.puzzles.validation import MAX_SIDE

_COMMENT = re.compile(r"[%#].*|/\*(?s:.*?)(\*/|\Z)")
_MATRIX = r"\b{}\s*=\s*\[\s*\|"
_EITHER_MATRIX = re.compile(_MATRIX.format("(rows|cols)"), re.IGNORECASE)
_RULES = re.compile(r"_(?<=row_|col_)rules\s*=\s*(array2d|\[\s*\|)", re.IGNORECASE)


def _read(source: Source) -> list[Nonogram]:
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), source.text)
    if _RULES.search(text):
        return [assemble(source, _rules(source, text, "row"), _rules(source, text, "col"))]
    rows, columns = (_matrix(source, text, name) for name in ("rows", "cols"))
    declared = list(re.finditer(r"\b[XY]\s*=\s*(\d{1,9})", text, re.IGNORECASE))
    sizes = sorted(int(match[1]) for match in declared)
    if len(sizes) == 2 and sizes != sorted([len(rows), len(columns)]):
        cause = f"X and Y do not match the {len(rows)} rows and {len(columns)} columns"
        raise source.error(cause, text.count("\n", 0, declared[0].start()) + 1)
    return [assemble(source, rows, columns)]


def _matrix(source: Source, text: str, name: str) -> list[Clue]:
    match = re.search(_MATRIX.format(name) + r"([^\[\]]*)\|\s*\]", text, re.IGNORECASE)
    if match is None:
        raise source.error(f"expected a matrix {name} = [| ... |]", len(source.lines))
    clues, line = [], text.count("\n", 0, match.start(1)) + 1
    if (count := match[1].count("|") + 1) > MAX_SIDE:
        raise oversized(source, f"{name} has {count:,} clues", line)
    for row in match[1].split("|"):
        if row.count(",") > 2 * MAX_SIDE:
            raise oversized(source, f"a clue has {row.count(',') + 1:,} entries", line)
        cells = source.integers(row, line, "the entries")
        while cells and cells[-1] == -1:
            cells.pop()
        if not set(cells) <= {0, 1}:
            raise source.error("a clue is written in 1 and 0, with -1 only as padding", line)
        clues.append(Clue(line, [len(list(run)) for cell, run in groupby(cells) if cell]))
        line += row.count("\n")
    return clues


def _rules(source: Source, text: str, kind: str) -> list[Clue]:
    """A table of lengths, filled up with zeros, whose size stands in two other variables."""
    count, length = (_size(source, text, name) for name in (f"{kind}s", f"{kind}_rule_len"))
    match = re.search(rf"\b{kind}_rules\s*=[^\[\];]*+\[([^\[\]]*+)\]", text, re.IGNORECASE)
    if match is None:
        raise source.error(f"expected {kind}_rules = array2d(..., [...])", len(source.lines))
    line = text.count("\n", 0, match.start()) + 1
    entries = list(islice(re.finditer(r"[^\s,|]+", match[1]), count * length + 1))
    if len(entries) != count * length:
        cause = f"{kind}_rules must have {count} clues of {length} entries, {count * length} in all"
        raise source.error(cause, line)
    tables = (entries[start : start + length] for start in range(0, len(entries), length))
    clues = (" ".join(entry[0] for entry in table if entry[0] != "0") for table in tables)
    return [parse_clue(source, (line, clue)) for clue in clues]


def _size(source: Source, text: str, name: str) -> int:
    if (match := re.search(rf"\b{name}\s*=\s*([^;\n]*)", text, re.IGNORECASE)) is None:
        raise source.error(f"expected an assignment {name} = ...", len(source.lines))
    return parse_side(
        source, f"value of {name}", (text.count("\n", 0, match.start()) + 1, match[1])
    )


def _recognises(source: Source) -> bool:
    return any(mark.search(source.text, 0, KEYWORD_REACH) for mark in (_EITHER_MATRIX, _RULES))


register(Format("dzn", "nonogram", (".dzn",), _recognises, _read, claim=sure_if_readable(_read)))
