"""What a DIMACS file says about counting: the projection, weights of literals, and a factor.

Each tool has its own spelling, mostly inside a comment, and a count that overlooked one would be
wrong.
"""

import re
from decimal import Decimal

from clausework.errors import InputError

#: The model counting competitions since 2021; ApproxMC; ApproxFlow; the competition of 2020.
_SHOW = re.compile(r"(?:(?P<sure>c\s*p\s+show|vp)|c\s*ind|cr)(?![a-z]):?(?P<list>.*)", re.I)
#: The competitions since 2021; that of 2020, and Cachet; miniC2D, with two weights a variable.
_WEIGHT = re.compile(
    r"(?:c\s*p\s+weight|w|c\s+w(?=\s+-?\d+\s+[-.\d]))\s+(\S+)\s*(.*?)(?:\s+0)?", re.I
)
_WEIGHTS = re.compile(r"c\s+weights((?:\s+[-+.\de]++)+)", re.I)
#: Arjun's.
_FACTOR = re.compile(r"c\s*MUST\s+MUL?TIPLY\s+BY\b\s*(.*)", re.I)
_WHOLE_FACTOR = re.compile(r"2\s*(?:\*\*|\^)\s*([0-9]{1,6})|([0-9]{1,400000})(?:/1)?")
_INTEGER = re.compile(r"-?[0-9]+")
_ONE = re.compile(r"1(\.0*)?")


class Annotations:
    def __init__(self, variables: int) -> None:
        self._variables = variables
        self.show: list[int] | None = None
        self.literal_weights: list[tuple[int, str]] = []
        self.factor = 1

    def take(self, line: str, is_ended: bool) -> None:
        """Keep what the line says, if anything. Without a line end, it needs its closing 0."""
        what = None
        if listed := _SHOW.fullmatch(line):
            what = "the projection" if self._take_show(listed) else None
        elif weight := _WEIGHT.fullmatch(line):
            self._take_weight(weight[1], weight[2])
        elif factor := _FACTOR.fullmatch(line):
            what = "MUST MULTIPLY BY"
            self._take_factor(factor[1])
        else:
            self._take_weights(line)
        if what and not is_ended and "0" not in line.split():
            raise InputError(f"{what} has neither a closing 0 nor a line end; is it cut short?")

    def _take_show(self, listed: re.Match[str]) -> bool:
        """Words may follow the 0. A comment that only starts like a list is none."""
        words, is_sure = listed["list"].replace(",", " ").split(), bool(listed["sure"])
        numbers = [bool(_INTEGER.fullmatch(word)) for word in words]
        if not (is_sure or numbers[:1] == [True]):
            return False
        if not all(numbers):
            if "0" in words:
                words = words[: words.index("0")]
            elif not is_sure:
                return False
        self.show = self.show or []
        for word in words:
            if not re.fullmatch("[0-9]{1,9}", word) or int(word) > self._variables:
                raise InputError(
                    f"{word[:40]!r} is no variable of the formula, so it cannot be shown"
                )
            if int(word):
                self.show.append(int(word))
        return True

    def _take_weight(self, literal: str, weight: str) -> None:
        if not re.fullmatch("-?[1-9][0-9]{0,8}", literal) or not weight:
            raise InputError("the weight of a literal is written `c p weight LITERAL WEIGHT 0`")
        self.literal_weights.append((int(literal), weight))

    def _take_weights(self, line: str) -> None:
        listed = _WEIGHTS.fullmatch(line)
        if listed and len(weights := listed[1].split()) == 2 * self._variables:
            literals = (sign * v for v in range(1, self._variables + 1) for sign in (1, -1))
            self.literal_weights += zip(literals, weights, strict=True)

    def _take_factor(self, text: str) -> None:
        if (factor := _WHOLE_FACTOR.fullmatch(re.sub(r"\s+0(\s.*)?$", "", text))) is None:
            cause = f"MUST MULTIPLY BY takes a whole number or 2**K, not {text[:40]!r}"
            raise InputError(f"{cause}; weighted counts are not supported")
        self.factor *= 2 ** int(factor[1]) if factor[1] else int(Decimal(factor[2]))

    @property
    def is_weighted(self) -> bool:
        """A literal whose negative alone has a weight gets the rest of 1."""
        units = {literal for literal, weight in self.literal_weights if _ONE.fullmatch(weight)}
        return any(
            not ({literal, -literal} <= units and _ONE.fullmatch(weight))
            for literal, weight in self.literal_weights
        )
