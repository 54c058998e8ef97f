"""Files that lie beside puzzles, and that no format reads.

Their lines of numbers can pass for a board or a list of pieces, so they are refused by name.
"""

import re
from typing import NamedTuple

from clausework.puzzles.files.source import Source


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
