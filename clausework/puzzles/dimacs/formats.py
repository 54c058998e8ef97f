"""DIMACS CNF, and WCNF both with a `p` line and in the MaxSAT Evaluations' form since 2022.

A file is a stream of numbers in which 0 ends a clause, so lines matter only to comments.
"""

import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from clausework.errors import InputError
from clausework.puzzles.dimacs.clauses import MAX_VARIABLES, Clauses, words_in_chunks
from clausework.puzzles.dimacs.model import Dimacs
from clausework.puzzles.files.known_formats import Format, register
from clausework.puzzles.files.source import Source

_LEADING_COMMENTS = r"(?:\s*+c[^\n]*+)*+\s*+"
_HEADER = re.compile(rf"{_LEADING_COMMENTS}(?P<line>p[^\S\n]+(?P<kind>w?cnf)\b[^\nc]*)", re.I)
_HARD_CLAUSE = re.compile(r"^[ \t]*h(?:[ \t]+-?[0-9]+)*[ \t]+0\b", re.M)
_COMMENT = re.compile(r"[cC](?<!\S.)[^\n]*")
_SHOW = re.compile(r"c\s+(?:p\s+show\b(.*)|ind((?:\s+[-0-9]+)+)\s*$)", re.I)
_WEIGHT = re.compile(r"c\s+p\s+weight\s", re.I)
_STRAY_CHARACTER = re.compile(r"[^-+0-9h\s]")
_BAD_WORD = re.compile(r"(?<!\S)(?!(?:[+-]?[0-9]{1,30}|h)(?!\S))\S+")
#: What `h` is read as: a number that is neither a weight nor a literal.
_HARD = -(10**30)


class _Header(NamedTuple):
    line: int
    variables: int
    clauses: int
    #: The least weight of a hard clause.
    top: int | None = None


class _Reader:
    def __init__(self, source: Source, kind: str) -> None:
        self.source, self.header = source, None
        self.show: list[int] | None = None
        self._is_closed = True
        text = source.text
        if found := _HEADER.match(text):
            self.header = self._header(found, kind)
            text = text[: found.start("line")] + " " * len(found["line"]) + text[found.end() :]
        elif kind == "cnf":
            first = re.match(_LEADING_COMMENTS, text, re.I)
            line = source.line_at(first.end() if first else 0)
            raise source.error("the line `p cnf VARIABLES CLAUSES` must come first", line)
        self.variables = self.header.variables if self.header else MAX_VARIABLES
        #: The numbers alone, each on the line that it has in the file.
        self.body, _, rest = _COMMENT.sub(self._comment, text).partition("%")
        if rest.split() not in ([], ["0"]):
            line = self.body.count("\n") + 1
            raise source.error("% ends the formula, but more than a 0 follows it", line)

    def _header(self, found: re.Match[str], kind: str) -> _Header:
        line, words = self.source.line_at(found.start("line")), found["line"].split()[2:]
        if found["kind"].lower() != kind:
            raise self.source.error(f"its header says {found['kind']}, not {kind}", line)
        sizes = (2,) if kind == "cnf" else (2, 3)
        if len(words) not in sizes or not all(re.fullmatch("[0-9]{1,30}", w) for w in words):
            form = "p cnf VARIABLES CLAUSES" if kind == "cnf" else "p wcnf VARIABLES CLAUSES [TOP]"
            raise self.source.error(f"the header must be `{form}`, in whole numbers", line)
        if int(words[0]) > MAX_VARIABLES:
            raise self.source.error(f"the limit is {MAX_VARIABLES:,} variables", line)
        return _Header(line, *map(int, words))

    def _comment(self, comment: re.Match[str]) -> str:
        """Keep what it says about the variables to count, and remove it."""
        if _WEIGHT.match(comment[0]):
            self.source.note("the weights of literals are ignored: a count is plain", warn=True)
        elif listed := _SHOW.match(comment[0]):
            self.show = self.show or []
            for word in (listed[1] or listed[2] or "").split():
                if not re.fullmatch("[0-9]{1,9}", word) or int(word) > self.variables:
                    cause = f"{word[:40]!r} is not one of the variables, so it cannot be shown"
                    raise self.source.error(cause, self.source.line_at(comment.start()))
                if int(word):
                    self.show.append(int(word))
        return ""

    def _numbers(self) -> Iterator[list[int]]:
        """In chunks."""
        try:
            if _STRAY_CHARACTER.search(self.body):  # `int` takes more than digits
                raise ValueError
            for words in words_in_chunks(self.body):
                yield [_HARD if word == "h" else int(word) for word in words]
        except ValueError:
            bad = _BAD_WORD.search(self.body)
            assert bad is not None
            cause = f"clauses are made of whole numbers, not {bad[0][:40]!r}"
            raise self.source.error(cause, self.body.count("\n", 0, bad.start()) + 1) from None

    def _error(self, cause: str, word: int) -> InputError:
        """At the line of the body's word of that index."""
        found = next(islice(re.finditer(r"\S+", self.body), word, None))
        return self.source.error(cause, self.body.count("\n", 0, found.start()) + 1)

    def _check_literals(self, literals: list[int], first_word: int) -> None:
        if not literals or -self.variables <= min(literals) <= max(literals) <= self.variables:
            return
        index, literal = next((i, x) for i, x in enumerate(literals) if abs(x) > self.variables)
        if literal == _HARD:
            cause = "h may only start a clause of a WCNF file; is a 0 missing before it?"
        else:
            limit = "the header declares" if self.header else "the limit is"
            cause = f"variable {abs(literal)} occurs, but {limit} {self.variables}"
        raise self._error(cause, first_word + index)

    def _check_end(self, clauses: int, is_closed: bool) -> None:
        """A file that was cut short is another formula."""
        if self.header and clauses != self.header.clauses:
            advice = "is it cut short?" if clauses < self.header.clauses else "correct the header"
            cause = f"the header declares {self.header.clauses} clauses, but there are {clauses}"
            raise self.source.error(f"{cause}; {advice}", self.header.line)
        if not is_closed:
            cause = "the last clause does not end with 0; is the file cut short?"
            if self.header is None and not self.source.text.endswith("\n"):
                raise self.source.error(cause, self.body.rstrip().count("\n") + 1)
            self.source.note(cause, warn=True)

    def cnf(self) -> Dimacs:
        flat, count = array("i"), 0
        for numbers in self._numbers():
            self._check_literals(numbers, len(flat))
            flat.fromlist(numbers)
            count += numbers.count(0)
        if not (is_closed := not flat or flat[-1] == 0):
            flat.append(0)
        self._check_end(count + (not is_closed), is_closed)
        return Dimacs(self.variables, Clauses(flat.tobytes()), show=self.show)

    def wcnf(self) -> Dimacs:
        hard, soft, weights = array("i"), array("i"), []
        top, count, word = self.header and self.header.top, 0, 0
        for weight, literals in self._weighted_clauses():
            self._check_literals(literals, word + 1)
            if weight == _HARD or (top is not None and weight >= top):
                hard.fromlist(literals)
            elif weight < 0:
                raise self._error(f"a clause starts with its weight or h, not {weight}", word)
            else:
                soft.fromlist(literals)
                weights.append(weight)
            count, word = count + 1, word + 1 + len(literals)
        self._check_end(count, self._is_closed)
        both = Clauses(hard.tobytes()), Clauses(soft.tobytes())
        mentioned = max(*(part.highest_variable for part in both), *(self.show or ()))
        return Dimacs(self.variables if self.header else mentioned, *both, weights, self.show)

    def _weighted_clauses(self) -> Iterator[tuple[int, list[int]]]:
        """Each weight, which may be 0 itself, and the literals with their closing 0."""
        pending: list[int] = []
        for numbers in self._numbers():
            pending += numbers
            start = 0
            while True:
                try:
                    end = pending.index(0, start + 1) + 1
                except ValueError:
                    break
                yield pending[start], pending[start + 1 : end]
                start = end
            del pending[:start]
        self._is_closed = not pending
        if pending:
            yield pending[0], [*pending[1:], 0]


def _declared_kind(source: Source) -> str | None:
    """By the header or else, since WCNF needs none, by the extension or a hard clause."""
    if found := _HEADER.match(source.text):
        return found["kind"].lower()
    if source.extension == ".wcnf" or _HARD_CLAUSE.search(source.head.text):
        return "wcnf"
    return None


def _write(puzzles: Sequence[Dimacs], kind: str) -> str:
    if len(puzzles) > 1:
        raise InputError(f"a {kind} file holds one formula, not {len(puzzles)}")
    (puzzle,), hard = puzzles, "h"
    if puzzle.optimises != (kind == "wcnf"):
        problem, other = ("minimisation", "wcnf") if puzzle.optimises else ("decision", "cnf")
        raise InputError(f"the {kind} format cannot hold a {problem} problem; write it as {other}")
    lines = []
    if kind == "cnf":
        lines.append(f"p cnf {puzzle.variables} {puzzle.shape[0]}")
    elif puzzle.highest_variable < puzzle.variables or not puzzle.shape[0]:
        hard = str(sum(puzzle.weights) + 1)  # only the older form declares unused variables
        lines.append(f"p wcnf {puzzle.variables} {puzzle.shape[0]} {hard}")
    if puzzle.show is not None:
        lines.append(" ".join(map(str, ["c p show", *puzzle.show, 0])))
    return "\n".join([*lines, *puzzle.clause_lines(hard), ""])


def _register(kind: str, *extensions: str) -> None:
    def read(source: Source) -> list[Dimacs]:
        reader = _Reader(source, kind)
        return [reader.cnf() if kind == "cnf" else reader.wcnf()]

    register(
        Format(
            kind,
            "dimacs",
            extensions,
            recognises=lambda source: _declared_kind(source) == kind,
            read=read,
            write=lambda puzzles: _write(puzzles, kind),
            unmistakable=True,
        )
    )


_register("cnf", ".cnf", ".dimacs")
_register("wcnf", ".wcnf")
