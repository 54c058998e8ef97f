"""Quick looks at a file's text, which refuse it before anything is built from it.

Some files lie beside puzzles and have lines of numbers that could pass for one, so they are refused
by name. Others are oversized.

A Python object for each line or cell takes a hundred times the room of its text. A file may hold
any number of puzzles, so its size alone says nothing. The exact limits are the models' to keep.
"""

import re
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from clausework.errors import InputError
from clausework.puzzles.files.source import Source
from clausework.puzzles.validation import MAX_SIDE, SIDE_LIMIT

#: Of one nonogram, with its comments and blank lines.
MAX_LINES = 20 * MAX_SIDE
#: Of one row of cells. NumPy writes 26 for a cell.
MAX_ROW_CHARACTERS = 100 * MAX_SIDE

_ENTRY = r"[^][(),]*+"
_ITEM = (
    rf"""\s*+(?:[\[(](?:{_ENTRY},){{0,{MAX_SIDE}}}{_ENTRY}[])]"""
    rf"""|"[^"]{{0,{MAX_SIDE}}}+"|[-\w]++)\s*+,(?!\s*+[])])"""
)
_LONG_ITEM = rf'\s*+(?:[\[(](?:{_ENTRY},){{{MAX_SIDE + 1}}}|"[^"]{{{MAX_SIDE + 1}}})'


def oversized(source: Source, what: str, line: int | None) -> InputError:
    return source.error(f"{what}; {SIDE_LIMIT}", line)


def limit_lines(source: Source, divider: str | None = None) -> None:
    """Refuse a puzzle of too many lines. `divider` stands between those of a collection."""
    text, start = source.text, 0
    while start < len(text):
        found = text.find(divider, start) if divider else -1
        end = len(text) if found < 0 else found
        if text.count("\n", start, end) > MAX_LINES:
            what = f"a puzzle runs over more than {MAX_LINES:,} lines"
            raise oversized(source, what, source.line_at(start) + MAX_LINES)
        start = end + 1


def limit_row(source: Source, text: str, line: int) -> None:
    if len(text) > MAX_ROW_CHARACTERS:
        raise oversized(source, f"a row has {len(text):,} characters", line)


def limit_pieces(source: Source, pattern: str) -> None:
    """Refuse more pieces than any board has cells. Each is a match that sets a group."""
    most = MAX_SIDE**2 + MAX_SIDE // 2  # a heading can look like a piece
    if len(source.text) >= len("0 0 0 0\n") * most:
        pieces = filter(lambda match: match.lastindex, re.finditer(pattern, source.text))
        if excess := next(islice(pieces, most, None), None):
            what = f"there are more than {MAX_SIDE**2:,} pieces"
            raise oversized(source, what, source.line_at(excess.end()))


def limit_lists(source: Source, opening: str, longest: Mapping[str, int]) -> None:
    """Refuse a list in JSON or Python that has too many items, or an item of too many cells.

    `opening` is a pattern for the text before the first item, with `NAME` for the list's name.
    `longest` has the most items for each name, as a multiple of `MAX_SIDE`.
    """
    text = source.text
    batch = re.compile(f"(?:{_ITEM}){{{MAX_SIDE}}}")
    up_to_long_item = re.compile(f"(?>(?:{_ITEM}){{0,{MAX_SIDE}}}){_LONG_ITEM}")
    for match in re.finditer(opening.replace("NAME", f"({'|'.join(longest)})"), text, re.I | re.A):
        name, position = match[1].lower(), match.end()
        for _ in range(longest[name] // MAX_SIDE):
            if (items := batch.match(text, position)) is None:
                break
            position = items.end()
        else:
            what = f"{name} has more than {longest[name]:,} entries"
            raise oversized(source, what, source.line_at(match.start(1)))
        if wide := up_to_long_item.match(text, position):
            raise oversized(source, f"an entry of {name} is too long", source.line_at(wide.end()))


class _Kind(NamedTuple):
    name: str
    extensions: tuple[str, ...]
    #: How one of its lines starts.
    mark: str


_KINDS = (
    _Kind("a linear program", (".mps",), r"(?i:subject to)$|ENDATA$"),
    _Kind("Prolog or ASP facts", (".pl", ".pro", ".lp", ".asp"), r"[a-z]\w*\([^=]{0,9999}?\)\.$"),
    _Kind("an SMT-LIB script", (".smt2", ".smt"), r"\((set-logic|declare-fun|declare-const) "),
    _Kind("an AIGER circuit", (".aag", ".aig"), r"a[ai]g( \d+){5}"),
    _Kind("a DIMACS graph", (".col", ".clq", ".gr"), r"p +(edges?|col|sp|tw|td|ds) +\d+ +\d+"),
    _Kind("a formula with quantifiers", (".qdimacs", ".qcir"), r"#QCIR"),
    _Kind("a line `p cnf` below lines that are no comments (c)", (), r"p +w?cnf +\d"),
    _Kind("a proof", (".drat", ".drup", ".lrat", ".frat"), r"(\d+ )?d( -?\d+)+ 0$"),
    _Kind(
        "a solver's output, for `decode`",
        (),
        r"s ((UN)?SATISFIABLE|OPTIMUM FOUND|UNKNOWN)$|(UN)?SAT$",
    ),
)


def other_kind(source: Source) -> str | None:
    """What the file holds, by its content or else its extension, if it is one of these."""
    text = source.head.text
    marked = (kind for kind in _KINDS if re.search(f"^(?:{kind.mark})", text, re.MULTILINE))
    named = (kind for kind in _KINDS if source.extension in kind.extensions)
    found = next(marked, None) or next(named, None)
    return found.name if found else None
