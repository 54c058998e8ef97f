"""Which kind of formula a file holds. Every file is asked, so this loads no reader."""

import re
from itertools import islice

from clausework.puzzles.files.source import Source

EXTENSIONS = {
    "cnf": (".cnf", ".dimacs", ".icnf", ".pcnf", ".xnf", ".xcnf"),
    "wcnf": (".wcnf",),
    "knf": (".knf",),
    "cnfp": (".cnfp", ".cnf+"),
}
OPB_EXTENSIONS = (".opb", ".pb", ".wbo")
CNF_EXTENSIONS = (*EXTENSIONS["cnf"], *EXTENSIONS["knf"], *EXTENSIONS["cnfp"])
#: The kind of file under each word of a `p` line. Other lines say if it holds more than clauses.
KINDS = {
    **dict.fromkeys(["cnf", "cnf+", "knf", "xnf", "pcnf", "inccnf"], "cnf"),
    **dict.fromkeys(["wcnf", "wcnf+", "wknf"], "wcnf"),
}
_LEADING_COMMENTS = r"(?:\s*+c[^\n]*+)*+\s*+"
HEADER = re.compile(
    rf"{_LEADING_COMMENTS}(?P<line>p[^\S\n]+(?P<word>[a-z]*[ckx]nf\b\+?|sat[ex]*\b)[^\nc]*)", re.I
)
_HARD_CLAUSE = re.compile(r"^[ \t]*h(?:[ \t]+-?[0-9]+)*[ \t]+0\b", re.M)
_PLAIN_CLAUSE = re.compile(r"(?:-?[1-9][0-9]*+\s++)++0")
_WEIGHT_LINE = re.compile(r"^[ \t]*w[ \t]+-?[0-9]+[ \t]+\S", re.M)
_OPB_START = re.compile(
    r"(?:\s*+\*(?! *#variable=)[^\n]*+)*+\s*+"
    r"(?:\* *#variable=|(?:(?:min|max):\s*+)?[-+]? ?[0-9]++[ \t*]++~?x[0-9]++[^;]*+;)"
)


def is_opb(source: Source) -> bool:
    return _OPB_START.match(source.text) is not None


def declared_kind(source: Source) -> str | None:
    """By the header or else by a hard clause, the extension, or lines that are all clauses."""
    if found := HEADER.match(source.text):
        # The model counting competition of 2020 gave this header to weights of literals.
        if found["word"].lower() == "wcnf" and len(found["line"].split()) == 4:
            return "cnf" if _WEIGHT_LINE.search(source.text) else "wcnf"
        return KINDS.get(found["word"].lower(), "cnf")
    if source.extension in EXTENSIONS["wcnf"] or _HARD_CLAUSE.search(source.head.text):
        return "wcnf"
    return "cnf" if source.extension in CNF_EXTENSIONS or _has_only_clauses(source) else None


def _has_only_clauses(source: Source) -> bool:
    """With a negative literal among them, which no clue has."""
    lines = (text for _, text in islice(source.head.each_line(), 200) if text[:1] not in "c%")
    clauses = [text for text in lines if text != "0"]
    return all(map(_PLAIN_CLAUSE.fullmatch, clauses)) and any("-" in text for text in clauses)
