"""What an outside solver printed: a SAT, MaxSAT or PB competition's lines, MiniSat's, SMT-LIB."""

import re
from collections.abc import Sequence, Set
from decimal import Decimal
from enum import Enum, auto
from typing import NamedTuple

from clausework.encodings.formula import Model
from clausework.errors import InputError


class Said(Enum):
    """Of several verdicts in one output, the first in this list counts."""

    OPTIMUM = auto()
    SATISFIABLE = auto()
    UNSATISFIABLE = auto()
    UNKNOWN = auto()


class SolverOutput(NamedTuple):
    #: None if it states no verdict.
    said: Said | None
    variable_count: int
    #: The literals of each model that it printed.
    models: Sequence[Set[int]] = ()
    #: The least that an `o` line states.
    cost: Decimal | None = None
    #: Whether its variables are spelt `x1`, as in an answer to an OPB file.
    is_opb: bool = False

    @property
    def model(self) -> Model | None:
        """The last one."""
        return self.model_of(self.models[-1]) if self.models else None

    def model_of(self, held: Set[int]) -> Model:
        """Variables beyond the count are ignored, and those that are left out are false."""
        return Model([v if v in held else -v for v in range(1, self.variable_count + 1)])


_VERDICTS = {
    **dict.fromkeys(["sat", "satisfiable"], Said.SATISFIABLE),
    **dict.fromkeys(["unsat", "unsatisfiable"], Said.UNSATISFIABLE),
    **dict.fromkeys(["unknown", "indet", "indeterminate", "timeout", "unsupported"], Said.UNKNOWN),
    "optimum found": Said.OPTIMUM,
}
_SMT_VALUE = re.compile(r"\bv([0-9]{1,18})\|?\s+(?:\(\)\s+Bool\s+)?(true|false|#b[01])\s*\)", re.I)
_SMT_INTEGER = re.compile(
    r"\bint!([0-9]{1,18})\|?\s+(?:\(\)\s+(?:Int|\(_ BitVec [0-9]+\))\s+)?"
    r"(?:(?P<minus>\(-\s*|-)?(?P<digits>[0-9]{1,30})|#b(?P<bits>[01]+)|#x(?P<hex>[0-9a-f]+)"
    r"|\(_ bv(?P<code>[0-9]{1,30}) (?P<width>[0-9]{1,3}))\s*\)",
    re.IGNORECASE,
)
_LITERAL = re.compile(r"[+-]?[0-9]{1,18}")
_OPB_LITERAL = re.compile(r"([-~]?)x([0-9]{1,18})")
_COST = re.compile(r"^[ \t]*o[ \t]+([+-]?[0-9]{1,400}(?:\.[0-9]*)?)[ \t\r]*$", re.MULTILINE)
#: A comment counts only if it starts with the error, since it may name a file or a counter.
_COMPLAINT = re.compile(
    r"^(?:(?!c\s).*?|c\s+\W*(?:\w+\s+)?)(?:\berror|\bfatal|exception)\b(?![-.]\w).*"
    r"|^s UNSUPPORTED",
    re.IGNORECASE | re.MULTILINE,
)

Lines = Sequence[tuple[int, list[str]]]


def complaint(text: str) -> str | None:
    """The first line in which a program reports an error.

    >>> complaint("c errors: 0\\nFATAL Parsing Error\\ns UNKNOWN")
    'FATAL Parsing Error'
    """
    found = _COMPLAINT.search(text)
    return found[0].strip()[:200] if found else None


def format_answered(text: str) -> str | None:
    """`opb` or `smt2`, if a model in the output is spelt as for such a file."""
    if _SMT_VALUE.search(text) or _SMT_INTEGER.search(text):
        return "smt2"
    return "opb" if re.search(r"^\s*v\s.*x[0-9]", text, re.I | re.M) else None


def integers_in(text: str) -> dict[int, int]:
    """The value of each whole integer in an SMT solver's output. Bit-vectors are signed.

    >>> integers_in("((int!0 (- 3)) (int!1 #b110) (int!2 #x0f) (int!3 (_ bv7 3)))")
    {0: -3, 1: -2, 2: 15, 3: -1}
    """
    values = {}
    for found in _SMT_INTEGER.finditer(text):
        if found["digits"]:
            values[int(found[1])] = int(found["digits"]) * (-1 if found["minus"] else 1)
            continue
        if digits := found["bits"] or found["hex"]:
            each = 1 if found["bits"] else 4
            code, width = int(digits, 2**each), each * len(digits)
        else:
            code, width = int(found["code"]), int(found["width"])
        values[int(found[1])] = code - (2 * code >> width << width)
    return values


def parse_solver_output(text: str, variable_count: int) -> SolverOutput:
    lines = [
        (number, words)
        for number, line in enumerate(text.lower().split("\n"), 1)
        if (words := re.sub(r'[\[\],;"]', " ", line).split())
    ]
    spoken = ((number, " ".join(words[words[0] == "s" :])) for number, words in lines)
    verdicts = [(number, _VERDICTS[phrase]) for number, phrase in spoken if phrase in _VERDICTS]
    said = next((best for best in Said if any(best == found for _, found in verdicts)), None)
    if said == Said.UNSATISFIABLE:
        return SolverOutput(said, variable_count)
    marked = [(number, words[1:]) for number, words in lines if words[0] == "v"]
    is_opb = any(_OPB_LITERAL.fullmatch(word) for _, words in marked for word in words)
    models = _opb_models(marked) if is_opb else _models(text, lines, marked)
    # A solver that lists models ends by saying that there is no further one.
    for number, verdict in verdicts[: -1 if models else None]:
        if verdict == Said.UNSATISFIABLE:
            cause = "it says both satisfiable and unsatisfiable; give the output of one call"
            raise InputError(cause, line=number)
    return SolverOutput(
        said, variable_count, models, min(map(Decimal, _COST.findall(text)), default=None), is_opb
    )


def _models(text: str, lines: Lines, marked: Lines) -> list[set[int]]:
    if values := _SMT_VALUE.findall(text):
        return [{int(v) if value.lower() in ("true", "#b1") else -int(v) for v, value in values}]
    if marked and all(re.fullmatch("[01]{2,}", " ".join(words)) for _, words in marked):
        each = (enumerate(words[0], 1) for _, words in marked)
        return [{v if bit == "1" else -v for v, bit in bits} for bits in each]
    bare = [(number, words) for number, words in lines if all(map(_LITERAL.fullmatch, words))]
    return _numbered_models(marked or bare) if marked or bare else []


def _opb_models(lines: Lines) -> list[set[int]]:
    """Nothing ends a model, so a line that starts with a variable given before starts the next."""
    models: list[set[int]] = [set()]
    for number, words in lines:
        for place, word in enumerate(words):
            if (found := _OPB_LITERAL.fullmatch(word)) is None:
                raise InputError(f"a model holds literals, not {word[:40]!r}", line=number)
            literal = -int(found[2]) if found[1] else int(found[2])
            if place == 0 and not models[-1].isdisjoint((literal, -literal)):
                models.append(set())
            if -literal in models[-1]:
                raise InputError(f"the model gives x{abs(literal)} both values", line=number)
            models[-1].add(literal)
    return models


def _numbered_models(lines: Lines) -> list[set[int]]:
    """A 0 ends a model. So does a line that starts again at variable 1, as in MaxSAT output."""
    models: list[set[int]] = [set()]
    ended = False
    for number, words in lines:
        for word in words:
            if not _LITERAL.fullmatch(word):
                raise InputError(f"a model holds literals, not {word[:40]!r}", line=number)
        ended |= words[:1] in (["1"], ["-1"]) and not models[-1].isdisjoint((1, -1))
        for literal in map(int, words):
            if ended and literal:
                models.append(set())
            if -literal in models[-1]:
                raise InputError(f"the model holds both {literal} and {-literal}", line=number)
            if literal:
                models[-1].add(literal)
            ended = literal == 0
    return models
