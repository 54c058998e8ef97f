"""The variables that stand for integers. For the ascending values v(0) to v(d-1) of x:

    order   x<=v for all but the last; d - 2 clauses (Crawford and Baker, 1994)
    direct  x=v for each; exactly one holds (de Kleer, 1989)
    log     x.bit[i]: the bits of x - v(0), in units of the values' greatest common gap; up to
            2 log d clauses for each hole (Iwama and Miyazaki, 1994)

Each is made when it is first needed, and channelled to one that is there. With two values all are
one variable, and with one there is none. Their clauses lie in the group `DEFINITIONS`, outside all
parts. Unit propagation keeps order and direct variables domain consistent, but not bits.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import gcd
from typing import Any, NamedTuple, Self

from clausework.encodings.constraints.kinds import AUTO, REPRESENTATIONS, encoder
from clausework.encodings.formula import ALWAYS, Model
from clausework.encodings.integers import Integer, compact, scaled
from clausework.encodings.literal_constraints import LiteralFormula
from clausework.encodings.pinning import by_default
from clausework.errors import InputError

ORDER, DIRECT, LOG = REPRESENTATIONS
#: Beyond so many values, `auto` gives an integer bits.
MOST_VALUES = {ORDER: 20_000, DIRECT: 2_000, LOG: 0}


class Weighted(NamedTuple):
    """An integer as `least`, plus the weights of the literals that hold. Weights are positive."""

    least: int
    literals: Sequence[int]
    weights: Sequence[int]


class WholeInteger(NamedTuple):
    """What an engine that has integers must be told of one."""

    integer: Integer
    values: Sequence[int]
    #: By `("<=", v)` or `("==", v)`, the literal that must equal that condition.
    asked: dict[tuple[str, int], int]
    #: What it must equal, if clauses, the objective or a decoder need all of it in variables.
    spelt: Weighted | None


@dataclass(slots=True)
class _Variables:
    integer: Integer
    #: Those that are still possible. They can shrink until a representation is made.
    values: Sequence[int]
    #: The representation that its own call named.
    named: str | None
    #: The literals of each representation, in the order in which they were made.
    made: dict[str, list[int]] = field(default_factory=dict)
    asked: dict[tuple[str, int], int] = field(default_factory=dict)
    #: The order variables of its negative.
    mirrored: list[int] | None = None
    #: Its direct variables.
    by_value: dict[int, int] | None = None


class Representations:
    """Those of one builder's integers."""

    def __init__(self, cnf: LiteralFormula) -> None:
        self._cnf = cnf
        self._all: list[_Variables] = []
        #: The blocks of integers.
        self.by_name: dict[str, dict[Any, Integer]] = {}
        #: The integers that stand for a sum of two others in one constraint, with those two. An
        #: encoding that works on the two instead moves it to `bypassed`, and spares the equation.
        self.sums: dict[Integer, tuple[Integer, Integer]] = {}
        self.bypassed: set[Integer] = set()
        #: The literals that were asked for, and that no clause defines yet.
        self._loose: dict[tuple[int, str, int], int] = {}

    def copy_for(self, cnf: LiteralFormula) -> Self:
        twin = type(self)(cnf)
        twin._all = [replace(own, made={**own.made}, asked={**own.asked}) for own in self._all]
        twin.by_name = {**self.by_name}
        return twin

    def new(self, name: str, block: str, values: Sequence[int], named: str | None) -> Integer:
        x = Integer(self, len(self._all), name, block, values)
        self._all.append(_Variables(x, values, named))
        return x

    def of_literal(self, literal: int) -> Integer:
        """1 if it holds, and else 0."""
        x = self.new(f"literal {literal}", "", range(2), None)
        self._all[-1].asked["==", 1] = literal
        self._make_small(self._all[-1])
        return x

    def check_own(self, x: Integer) -> None:
        if x.index >= len(self._all) or self._all[x.index].integer is not x.base:
            raise InputError(f"the integer {x.name} belongs to another builder")

    def __len__(self) -> int:
        return len(self._all)

    def domain(self, x: Integer) -> Sequence[int]:
        """The values that are still possible."""
        values = self._all[x.index].values
        return values if x.base is x else scaled(values, x.factor, x.offset)

    def narrow(self, x: Integer, values: Sequence[int]) -> bool:
        """Leave it only these, if it has no variables yet. A contradiction is left to clauses."""
        own = self._all[x.index]
        if own.made or not 0 < len(values) < len(own.values):
            return False
        if x.base is not x:
            values = compact(sorted((value - x.offset) // x.factor for value in values))
        own.values = values
        return True

    def has(self, x: Integer, representation: str) -> bool:
        return representation in self._all[x.index].made

    def has_only_bits(self, x: Integer) -> bool:
        return self.has(x, LOG) and not self.has(x, ORDER)

    def prescribed(self, x: Integer) -> str:
        """The representation that its call or the method names, or else `auto`."""
        return self._all[x.index].named or self._cnf.choices.of("integer", x.block)

    def blocks_that_follow_options(self) -> set[str]:
        return {own.integer.block for own in self._all if own.integer.block and not own.named}

    def invented_names(self) -> set[str]:
        """Of the integers that the builder made for sums and constants."""
        return {own.integer.name for own in self._all if not own.integer.block} - {*self.by_name}

    def choice(self, x: Integer, wanted: str) -> str:
        """The representation on which a constraint works that is best on the `wanted` one."""
        if (named := self.prescribed(x)) != AUTO:
            return named if named in REPRESENTATIONS else DIRECT
        size = len(self._all[x.index].values)
        choice = wanted if size <= MOST_VALUES[wanted] else LOG
        return by_default("integer", (wanted, size), choice, (wanted, LOG))

    def for_equality(self, xs: Sequence[Integer]) -> list[str]:
        """The same for `==` and `!=`: direct variables, unless all have order ones only."""
        made = [self._all[x.index].made for x in xs]
        if all(next(iter(own), None) == DIRECT for own in made):  # what was made first was chosen
            return [DIRECT] * len(xs)
        wanted = ORDER if all(ORDER in own and DIRECT not in own for own in made) else DIRECT
        return [self.choice(x, wanted) for x in xs]

    def expect_prescribed(self) -> None:
        """Refuse at once what would only fail after filling the memory."""
        unary = (own for own in self._all if self.prescribed(own.integer) not in (AUTO, LOG))
        values = sum(len(own.values) for own in unary if not own.made)
        self._cnf.expect_more(values, "integer=log", variables=values)

    def literals(self, x: Integer, representation: str) -> list[int]:
        """Those of the integer's base. They are made if need be."""
        own = self._all[x.index]
        if not own.made and len(own.values) <= 2:
            self._make_small(own)
        if representation not in own.made:
            if (first := self.choice(x, representation)) != representation:
                self.literals(x, first)
            with self._cnf.definitions():
                self._make(own, representation)
        return own.made[representation]

    def at_most(self, x: Integer, sign: int) -> list[int]:
        """The order variables of x, or of -x."""
        order, own = self.literals(x, ORDER), self._all[x.index]
        if sign < 0 and own.mirrored is None:
            own.mirrored = [-literal for literal in reversed(order)]
        return order if sign > 0 else own.mirrored or []

    def indicators(self, x: Integer) -> dict[int, int]:
        """For each possible value the literal that says so, which is `ALWAYS` for an only one."""
        own = self._all[x.index]
        if own.by_value is None:
            own.by_value = dict(zip(own.values, self.literals(x, DIRECT), strict=True))
        if x.base is x:
            return own.by_value
        return {x.factor * value + x.offset: literal for value, literal in own.by_value.items()}

    def if_direct(self, x: Integer) -> dict[int, int] | None:
        """The `indicators` of a base, if they are in use and were its first variables."""
        own = self._all[x.index]
        return own.by_value if own.by_value and next(iter(own.made)) == DIRECT else None

    def weighted(self, x: Integer, representation: str, factor: int = 1) -> Weighted:
        """`factor` times an integer that is its own base."""
        literals, values = self.literals(x, representation), self.domain(x)
        if representation == LOG or len(values) == 1:
            bits = self.literals(x, LOG)
            weights = [abs(factor) * _unit(values) << place for place in range(len(bits))]
            if factor > 0:
                return Weighted(factor * values[0], bits, weights)
            return Weighted(factor * values[0] - sum(weights), [-bit for bit in bits], weights)
        least, *others = values = scaled(values, factor, 0)
        if representation == DIRECT:
            rest = literals[1:] if factor > 0 else literals[-2::-1]
            return Weighted(least, rest, [value - least for value in others])
        gaps = [value - before for before, value in zip(values, others, strict=False)]
        return Weighted(least, [-literal for literal in self.at_most(x, factor)], gaps)

    def holding(self, x: Integer, value: int, representation: str = "") -> list[int] | None:
        """The literals that all hold just at that value; by default of the first representation."""
        own = self._all[x.index]
        value, rest = divmod(value - x.offset, x.factor)
        place = bisect_left(own.values, value)
        if rest or place == len(own.values) or own.values[place] != value:
            return None
        representation = representation or next(iter(own.made))
        literals = self.literals(x, representation)
        if len(own.values) == 1:
            return []
        if representation == DIRECT:
            return [literals[place]]
        if representation == ORDER:
            return [*literals[place : place + 1], *([-literals[place - 1]] if place else ())]
        code = (value - own.values[0]) // _unit(own.values)
        return [bit if code >> i & 1 else -bit for i, bit in enumerate(literals)]

    def deciding(self, x: Integer) -> list[int]:
        self._cnf.finish()
        made = self._all[x.index].made
        return list(made[next(iter(made))] if made else self.literals(x, self.choice(x, LOG)))

    def value_in(self, x: Integer, model: Model) -> int:
        own = self._all[x.index]
        representation, literals = next(iter(own.made.items()), (LOG, []))
        if not own.made and "integer" in self._cnf.choices.whole:
            raise InputError(f"the model has no variables for {x.name}; ask for its literals first")
        if representation == LOG:
            code = sum(model[bit] << place for place, bit in enumerate(literals))
            value = own.values[0] + code * _unit(own.values)
        else:
            value = own.values[next((i for i, v in enumerate(literals) if model[v]), -1)]
        return x.factor * value + x.offset

    def ask(self, x: Integer, relation: str, value: int) -> int:
        """The variable for `x <= value` or `x == value`, or a constant. It makes no others."""
        own = self._all[x.index]
        values, place = own.values, bisect_right(own.values, value) - 1
        if place < 0 or (relation == "==" and values[place] != value):
            return -ALWAYS
        if len(values) == 1 or (relation == "<=" and place == len(values) - 1):
            return ALWAYS
        if len(values) == 2 and place == 0:
            return -self.ask(x, "==", values[1])
        key = relation, values[place]
        if key not in own.asked:
            if made := own.made.get(ORDER if relation == "<=" else DIRECT):
                own.asked[key] = made[place]
            else:
                literal = self._cnf.block(x.name + relation.replace("==", "="), [key[1]])[0]
                own.asked[key] = self._loose[x.index, *key] = literal
        return own.asked[key]

    def define_asked(self, by_the_engine: bool) -> None:
        """Give the literals that were asked for their meaning."""
        if by_the_engine:
            self._loose = {}
        while loose := self._loose:
            self._loose = {}
            with self._cnf.definitions():
                for (index, relation, value), literal in loose.items():
                    self._define(self._all[index], relation, value, literal)

    def whole(self) -> list[WholeInteger]:
        return [
            WholeInteger(x := own.integer, own.values, own.asked, self._spelt(x))
            for own in self._all
        ]

    def _spelt(self, x: Integer) -> Weighted | None:
        return next((self.weighted(x, first) for first in self._all[x.index].made), None)

    def _define(self, own: _Variables, relation: str, value: int, literal: int) -> None:
        x, values = own.integer, own.values
        if not own.made:
            wanted = DIRECT if any(asked == "==" for asked, _ in own.asked) else ORDER
            is_sparse = len(values) > 16 * max(4, len(own.asked))
            shape = wanted, len(values), len(own.asked)
            wanted = by_default("asked", shape, LOG if is_sparse else wanted, REPRESENTATIONS)
            self.literals(x, self.choice(x, wanted))
        if relation == "==":
            best = next(each for each in (DIRECT, ORDER, LOG) if each in own.made)
            self._equate(literal, self.holding(x, value, best))
        elif (place := bisect_right(values, value)) in (0, len(values)):
            self._equate(literal, [] if place else None)
        elif LOG in own.made and ORDER not in own.made:
            self._compare_bits(own, values[place - 1], literal)
        else:
            self._equate(literal, [self.literals(x, ORDER)[place - 1]])

    def _equate(self, literal: int, conjunction: list[int] | None) -> None:
        if conjunction is None:
            self._cnf.add([-literal])
        elif conjunction != [literal]:
            self._cnf.extend([-literal, each] for each in conjunction)
            self._cnf.add([literal, *(-each for each in conjunction)])

    def _make_small(self, own: _Variables) -> None:
        if len(own.values) == 1:
            own.made = {LOG: [], ORDER: [], DIRECT: [ALWAYS]}
            return
        low, high = own.values
        bit = own.asked.get(("==", high)) or -own.asked.get(("==", low), 0)
        bit = bit or self._cnf.block(f"{own.integer.name}=", [high])[0]
        own.made = {LOG: [bit], ORDER: [-bit], DIRECT: [-bit, bit]}

    def _make(self, own: _Variables, representation: str) -> None:
        cnf, x, values = self._cnf, own.integer, own.values
        other = next((each for each in (DIRECT, ORDER, LOG) if each in own.made), None)
        named = self.prescribed(x)
        is_users = representation == DIRECT and named not in (AUTO, *REPRESENTATIONS)
        cnf.note("integer", x.block, named if is_users else representation, not own.named)
        if representation == LOG:
            own.made[LOG] = self._bits(own)
        else:
            instead = "a smaller domain" if LOG in own.made else "integer=log"
            width = len(own.made.get(LOG, ())) + 1
            cnf.expect_more(len(values) * width, instead, variables=len(values))
            literals = own.made[representation] = self._unary(own, representation)
            if representation == ORDER:
                cnf.add_columns([], [-literal for literal in literals[:-1]], literals[1:])
            elif is_users:
                codes = encoder("integer", named).codes(cnf, values)
                for literal, code in zip(literals, codes, strict=True):
                    self._equate(literal, code)
            elif other != ORDER:
                cnf.add(literals)
                if other is None:
                    cnf.at_most_one_by_size(literals)
        if other and DIRECT in (other, representation):
            partner = other if representation == DIRECT else representation
            for value, literal in zip(values, own.made[DIRECT], strict=True):
                self._equate(literal, self.holding(x, value, partner))
        elif other:
            for value, literal in zip(values, own.made[ORDER], strict=False):
                self._compare_bits(own, value, literal)

    def _unary(self, own: _Variables, representation: str) -> list[int]:
        """Order or direct variables, among them those that were asked for."""
        relation, values = (
            ("<=", own.values[:-1]) if representation == ORDER else ("==", own.values)
        )
        name = own.integer.name + relation.replace("==", "=")
        if not own.asked:
            return list(self._cnf.block(name, values))
        new = iter(self._cnf.block(name, [v for v in values if (relation, v) not in own.asked]))
        return [own.asked.get((relation, value)) or next(new) for value in values]

    def _bits(self, own: _Variables) -> list[int]:
        values, unit = own.values, _unit(own.values)
        top = (values[-1] - values[0]) // unit
        bits = list(self._cnf.block(f"{own.integer.name}.bit", range(top.bit_length())))
        self._cnf.extend(_outside(bits, top + 1, 2 ** len(bits) - 1))
        if top >= len(values):
            codes = [(value - values[0]) // unit for value in values]
            for before, code in pairwise(codes):
                self._cnf.extend(_outside(bits, before + 1, code - 1))
        return bits

    def bits_beyond(self, x: Integer, value: int, sign: int) -> Iterator[list[int]]:
        """Clauses that keep x at most at one of its values or, with the sign -1, above it."""
        bits, values = self.literals(x, LOG), self.domain(x)
        code = (value - values[0]) // _unit(values)
        return _outside(bits, code + 1, 2 ** len(bits) - 1) if sign > 0 else _outside(bits, 0, code)

    def _compare_bits(self, own: _Variables, value: int, at_most: int) -> None:
        for sign in (1, -1):
            clauses = self.bits_beyond(own.integer, value, sign)
            self._cnf.extend([-sign * at_most, *clause] for clause in clauses)


def _unit(values: Sequence[int]) -> int:
    if isinstance(values, range):
        return values.step
    if values[-1] - values[0] < 2 * len(values) - 2:  # two of them are neighbours
        return 1
    return gcd(*(value - values[0] for value in values)) or 1


def _outside(bits: Sequence[int], low: int, high: int) -> Iterator[list[int]]:
    """Clauses that keep a binary number out of an interval, one for each aligned block of it.

    >>> list(_outside([1, 2, 3], 5, 7))
    [[-1, -3], [-2, -3]]
    """
    # Where the interval reaches an end, whatever lies beyond a block is out too.
    needless = 0 if high == 2 ** len(bits) - 1 else 1 if low == 0 else None
    while low <= high:
        free = min((low & -low or 2 ** len(bits)).bit_length(), (high - low + 1).bit_length()) - 1
        digits = ((bits[place], low >> place & 1) for place in range(free, len(bits)))
        yield [-bit if digit else bit for bit, digit in digits if digit != needless]
        low += 1 << free
