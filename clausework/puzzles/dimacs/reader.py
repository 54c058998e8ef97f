"""Reading DIMACS CNF with XOR, KNF and CNF+ lines, and WCNF in both its forms.

A file is a stream of numbers in which 0 ends a clause, so lines matter only to what is no clause.
"""

import re
from array import array
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, count, islice
from typing import Any, NamedTuple

from clausework.errors import InputError
from clausework.puzzles.dimacs.annotations import Annotations
from clausework.puzzles.dimacs.clauses import MAX_VARIABLES, Clauses, PseudoBoolean, words_in_chunks
from clausework.puzzles.dimacs.model import Dimacs
from clausework.puzzles.dimacs.recognition import CNF_EXTENSIONS, HEADER, KINDS, declared_kind
from clausework.puzzles.files.source import Source

_COMMENT = re.compile(r"[cC](?<!\S.)[^\n]*")
#: Exports have a comment for each variable, so these are dropped without a closer look.
_PLAIN_COMMENT = re.compile(r"c(?<!\S.)(?!\s*(?:p\s|ind|w|must)|r|nf)[^\n]*", re.I)
_OTHER_LINE = re.compile(r"^[ \t]*(?:[a-gi-z](?![a-z])|vp\b|[^\n<>=]*+[<>=]).*", re.M | re.I)
_LITERALS = r"(?P<literals>(?:[+-]?[1-9][0-9]{0,8}\s++)*+)"
_BOUND = r"(?P<bound>[+-]?[0-9]{1,400})"
#: CryptoMiniSat's XOR; Cardinality-CDCL's KNF; MiniCard's CNF+, with PySAT's weights.
_XOR = re.compile(rf"x\s*{_LITERALS}0")
_AT_LEAST = re.compile(rf"k\s+{_BOUND}\s+{_LITERALS}0")
_COMPARISON = re.compile(
    r"(?:w\s+)?(?P<terms>(?:(?:[+-]?[0-9]{1,400}\*)?[+-]?[1-9][0-9]{0,8}(?:\s++|(?=[<>=])))*+)"
    rf"(?P<relation>[<>=]=?)\s*{_BOUND}(?:\s+0)?"
)
_NOT_INTEGERS = re.compile(r"[^-+0-9h\s]")
_IN_INTEGERS = dict.fromkeys(map(ord, "-+0123456789h \t\n"))
_NUMBER = r"[+-]?(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:[eE][+-]?[0-9]{1,2})?"
_BAD_WORD = re.compile(rf"(?<!\S)(?!(?:{_NUMBER}|h)(?!\S))\S+")
#: What `h` is read as: a number that is neither a weight nor a literal.
_HARD = -(10**30)
WAY_ON = "--ignore-header reads the clauses that are there"


class _Header(NamedTuple):
    line: int
    words: list[str]
    #: None for a header without sizes.
    variables: int | None = None
    clauses: int | None = None
    #: The least weight of a hard clause.
    top: int | Fraction | None = None


class Reader:
    def __init__(self, source: Source, kind: str, ignore_header: bool) -> None:
        self.source, self.header, self._ignores_header = source, None, ignore_header
        text = source.text
        if found := HEADER.match(text):
            self.header = self._header(found, kind)
            text = text[: found.start("line")] + " " * len(found["line"]) + text[found.end() :]
        self._declared = self.header.variables if self.header else None
        self._highest = MAX_VARIABLES if self._declared is None or ignore_header else self._declared
        self.annotations = Annotations(self._highest)
        self._kind, self._end_of_constraint = kind, 0
        self._xors: list[list[int]] = []
        self._linear: list[PseudoBoolean] = []
        if "c" in (text := _PLAIN_COMMENT.sub("", text)) or "C" in text:
            text = _COMMENT.sub(self._comment, text)
        #: The numbers alone, each on the line that it has in the file.
        self.body, _, rest = text.partition("%")
        if rest.split() not in ([], ["0"]):
            line = self.body.count("\n") + 1
            raise source.error("% ends the formula, but more than a 0 follows it", line)
        self._are_integers = _are_integers(self.body)
        if not self._are_integers:
            self.body = _OTHER_LINE.sub(self._other_line, self.body)
            self._are_integers = _are_integers(self.body)

    def _header(self, found: re.Match[str], kind: str) -> _Header:
        line, words = self.source.line_at(found.start("line")), found["line"].lower().split()
        name, sizes = found["word"].lower(), words[2:]
        if name not in KINDS:
            raise self.source.error(f"the header p {name} is of a format that is not read", line)
        if declared_kind(self.source) != kind:
            raise self.source.error(f"its header says {name}, not {kind}", line)
        if name == "inccnf" and not sizes:
            return _Header(line, words)
        form = "[0-9]{1,30} [0-9]{1,30}" + ("" if name == "cnf" else f"( {_NUMBER})?")
        if not re.fullmatch(form, " ".join(sizes)):
            form = f"p {name} VARIABLES CLAUSES{' [TOP]' if kind == 'wcnf' else ''}"
            raise self.source.error(f"the header must be `{form}`, in whole numbers", line)
        if int(sizes[0]) > MAX_VARIABLES:
            raise self.source.error(f"the limit is {MAX_VARIABLES:,} variables", line)
        return _Header(
            line, words, int(sizes[0]), int(sizes[1]), *map(_integer_or_fraction, sizes[2:])
        )

    def _comment(self, found: re.Match[str]) -> str:
        before = found.string[max(0, found.start() - 20) : found.start()]
        is_header = found[0].lower().startswith("cnf") and before.lower().split()[-1:] == ["p"]
        return found[0] if is_header else self._annotation(found)

    def _annotation(self, found: re.Match[str]) -> str:
        try:
            self.annotations.take(found[0].strip(), is_ended=found.end() < len(found.string))
        except InputError as error:
            raise self._error_at(error.cause, found) from None
        return ""

    def _other_line(self, found: re.Match[str]) -> str:
        text = found[0].strip().lower()
        if re.match(r"x|k\s|.*[<>=]", text):
            self._take_constraint(text, found)
            return ""
        if re.match(r"[aedr]\s", text):
            raise self._error_at("quantifiers, and the cubes of p inccnf, are not supported", found)
        if (words := text.split())[0] in ("w", "vp"):
            return self._annotation(found)
        if words[0] != "p":
            return found[0]
        if self.header is None or re.search(r"(?m)^[ \t]*[-\dh]", found.string[: found.start()]):
            raise self._error_at(
                "only comments (c) may stand above a p line; keep one formula a file", found
            )
        if words != self.header.words:
            raise self._error_at(f"this header differs from that on line {self.header.line}", found)
        return ""

    def _take_constraint(self, text: str, found: re.Match[str]) -> None:
        if self._kind != "cnf":
            cause = "XOR, KNF and CNF+ lines are not supported among weighted clauses"
            raise self._error_at(cause, found)
        before = found.string[self._end_of_constraint : found.start()].rstrip()
        if re.fullmatch(r"[-+0-9\s]*[1-9]0*", before.rpartition("\n")[2]):
            raise self._error_at("the line above this constraint does not end with 0", found)
        self._end_of_constraint = found.end()
        if (said := _XOR.fullmatch(text)) and said["literals"]:
            self._xors.append(literals := list(map(int, said["literals"].split())))
        elif said := _AT_LEAST.fullmatch(text):
            literals = list(map(int, said["literals"].split()))
            terms = tuple((1, literal) for literal in literals)
            self._linear.append(PseudoBoolean(terms, ">=", int(said["bound"])))
        elif said := _COMPARISON.fullmatch(text):
            words = (word.rpartition("*") for word in said["terms"].split())
            terms = tuple((int(weight or 1), int(literal)) for weight, _, literal in words)
            literals = [literal for _, literal in terms]
            self._linear.append(
                PseudoBoolean.comparing(terms, said["relation"], int(said["bound"]))
            )
        else:
            forms = {"x": "XOR line is `x LITERALS 0`", "k": "KNF line is `k BOUND LITERALS 0`"}
            form = forms.get(text[0], "CNF+ line is `LITERALS <= BOUND`, or the same with >=")
            raise self._error_at(f"a whole {form}, not {text[:40]!r}", found)
        if (highest := max(map(abs, literals), default=0)) > self._highest:
            raise self._error_at(self._undeclared(highest), found)

    def _numbers(self, *, with_decimals: bool) -> Iterator[list[Any]]:
        """In chunks."""
        are_integers, has_hard = self._are_integers, "h" in self.body
        try:
            if not are_integers and (not with_decimals or _BAD_WORD.search(self.body)):
                raise ValueError
            number = int if are_integers else _integer_or_fraction
            for words in words_in_chunks(self.body):
                if has_hard:
                    yield [_HARD if word == "h" else number(word) for word in words]
                else:
                    yield list(map(number, words))
        except ValueError:
            odd = re.compile(r"(?<!\S)(?![+-]?[0-9]{1,30}(?!\S))\S+")
            bad = (_BAD_WORD if with_decimals else odd).search(self.body)
            assert bad is not None
            cause = f"clauses are made of whole numbers, not {bad[0][:40]!r}"
            raise self._error_at(cause, bad) from None

    def _error_at(self, cause: str, found: re.Match[str]) -> InputError:
        return self.source.error(cause, found.string.count("\n", 0, found.start()) + 1)

    def _error(self, cause: str, word: int) -> InputError:
        """At the line of the body's word of that index."""
        return self._error_at(cause, next(islice(re.finditer(r"\S+", self.body), word, None)))

    def _check_literals(self, literals: list[int], first_word: int) -> int:
        """Gives their highest variable."""
        if (highest := max(max(literals), -min(literals)) if literals else 0) <= self._highest:
            return highest
        index, literal = next((i, x) for i, x in enumerate(literals) if abs(x) > self._highest)
        cause = "h may only start a clause of a WCNF file; is a 0 missing before it?"
        cause = cause if literal == _HARD else self._undeclared(abs(literal))
        raise self._error(cause, first_word + index)

    def _undeclared(self, variable: int) -> str:
        if variable > MAX_VARIABLES:
            return f"variable {variable} occurs, but the limit is {MAX_VARIABLES}"
        return f"variable {variable} occurs, but the header declares {self._highest}; {WAY_ON}"

    def _check_end(self, clauses: int, is_closed: bool) -> None:
        """A file that was cut short is another formula."""
        if not is_closed:
            # A line end closes the last clause only where it closes all the others.
            *others, _ = lines = self.body.rstrip().split("\n")
            is_ended = self.body.count("\n") >= len(lines)
            if not is_ended or any(line.split()[-1:] not in ([], ["0"]) for line in others):
                cause = "the last clause does not end with 0; is the file cut short?"
                raise self.source.error(cause, len(lines))
        if self.header is None or self._ignores_header:
            return
        line, words, _, declared, projected = self.header
        # Some writers count only the clauses.
        if declared not in (
            None,
            clauses,
            clauses := clauses + len(self._xors) + len(self._linear),
        ):
            advice = "is it cut short? If not," if clauses < (declared or 0) else "correct it, or"
            cause = f"the header declares {declared} clauses, but there are {clauses}"
            raise self.source.error(f"{cause}; {advice} {WAY_ON}", line)
        if words[1] == "pcnf" and projected not in (
            None,
            shown := len({*(self.annotations.show or ())}),
        ):
            cause = f"the header projects on {projected} variables, but vp lists {shown}"
            raise self.source.error(f"{cause}; {WAY_ON}", line)

    def cnf(self) -> Dimacs:
        flat, clauses, highest = array("i"), 0, 0
        for numbers in self._numbers(with_decimals=False):
            highest = max(highest, self._check_literals(numbers, len(flat)))
            flat.fromlist(numbers)
            clauses += numbers.count(0)
        if not (is_closed := not flat or flat[-1] == 0):
            flat.append(0)
        self._check_end(clauses := clauses + (not is_closed), is_closed)
        if self.header is None:
            self._check_without_header()
        return self._puzzle(Clauses.measured(flat, clauses, highest))

    def _check_without_header(self) -> None:
        """Sizes that lack their `p cnf` would pass for literals."""
        if not (self.body.strip() or self._xors or self._linear):
            raise self.source.error("it holds neither a line `p cnf` nor a clause")
        if unclosed := re.search(r"[1-9]0*+[ \t]*+\n", self.body):
            raise self._error_at("without a line `p cnf`, each line must end with 0", unclosed)
        if self.source.extension not in CNF_EXTENSIONS:
            self.source.doubt("its lines look like clauses, but it has no line `p cnf`")

    def wcnf(self) -> Dimacs:
        hard, soft, weights = array("i"), array("i"), []
        top, clauses, word, is_closed = self.header and self.header.top, 0, 0, True
        for weight, literals in self._weighted_clauses():
            self._check_literals(literals, word + 1)
            if not (is_closed := literals[-1:] == [0]):
                literals.append(0)
            is_hard = weight == _HARD or (top is not None and weight >= top)
            if not is_hard and weight < 0:
                raise self._error(f"a clause starts with its weight or h, not {weight}", word)
            try:
                (hard if is_hard else soft).fromlist(literals)
            except TypeError:
                raise self._error("only a clause's weight may have decimals", word) from None
            if not is_hard:
                weights.append(weight)
            clauses, word = clauses + 1, word + 1 + len(literals)
        self._check_end(clauses, is_closed)
        denominators = {weight.denominator for weight in weights}
        decimals = next(n for n in count() if not any(10**n % d for d in denominators))
        scaled = [int(weight * 10**decimals) for weight in weights]
        both = Clauses(hard.tobytes()), Clauses(soft.tobytes())
        return self._puzzle(*both, weights=scaled, decimals=decimals)

    def _weighted_clauses(self) -> Iterator[tuple[Any, list[int]]]:
        """Each weight, which may be 0 itself, and the literals with their closing 0, if any."""
        pending: list[Any] = []
        for numbers in self._numbers(with_decimals=True):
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
        if pending:
            yield pending[0], pending[1:]

    def _puzzle(self, clauses: Clauses, soft: Clauses | None = None, **weights: Any) -> Dimacs:
        said = self.annotations
        if said.factor == 0:
            clauses = Clauses(clauses.data + Clauses.of([[]], "clauses").data)
        variables = self._declared or 0
        if self._highest == MAX_VARIABLES:
            mentioned = clauses.highest_variable, soft.highest_variable if soft else 0
            others = chain(*self._xors, (x for c in self._linear for _, x in c.terms))
            variables = max(variables, *mentioned, *(said.show or ()), *map(abs, others))
        return Dimacs(
            variables,
            clauses,
            soft,
            show=said.show,
            factor=said.factor or 1,
            literal_weights=said.literal_weights if said.is_weighted else (),
            linear=self._linear,
            xors=self._xors,
            **weights,
        )


def _are_integers(text: str) -> bool:
    """`int` takes more than digits. Deleting the usual characters is quicker than a search."""
    return not _NOT_INTEGERS.search(text.translate(_IN_INTEGERS))


def _integer_or_fraction(word: str) -> int | Fraction:
    return int(word) if word.lstrip("+-").isdigit() else Fraction(word)
