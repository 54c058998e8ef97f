"""What a version 3 certificate adds to an encoding's formula. Frozen: stored proofs refute it.

A change to what it writes belongs in a new version, so it uses no builder and no library.

    cheaper    the model undercuts the cost that the answer calls least

Without a cost, the clauses exclude solutions. With one, they keep the cost within the answer's,
and exclude those solutions unless `cheaper` holds. Clauses are only ever added, so one incremental
search can find the answer and leave the proof.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise, product

#: Adders propagate less, so they take over only from a totalizer of more clauses than this.
_MOST_FOR_TOTALIZER = 1_000_000


class Additions:
    """A model costs `least`, plus the positive weights of the literals that hold in it."""

    def __init__(self, variable_count: int, terms: Iterable[tuple[int, int]], least: int) -> None:
        self.variable_count = variable_count
        self.clauses: list[list[int]] = []
        #: 0 until `count_up_to` makes it.
        self.cheaper = 0
        weights: Counter[int] = Counter()
        for literal, weight in terms:
            weights[literal] += weight
        self._terms, self._least = sorted((w, x) for x, w in weights.items()), least
        #: One of the two is filled: by sum, a literal that it implies; by place, a binary digit.
        self._sums: dict[int, int] = {}
        self._digits: dict[int, int] = {}

    def exclude(self, literals: Iterable[int]) -> None:
        """The models in which all of these hold, unless they are cheaper."""
        escape = [self.cheaper] if self.cheaper else []
        self.clauses.append(
            [*sorted({-literal for literal in literals}, key=_by_variable), *escape]
        )

    def count_up_to(self, cost: int) -> None:
        """Add up the weights, once, for limits up to that cost."""
        self.cheaper = self._variable()
        too_much = max(cost - self._least, 0) + 1
        terms = [(min(weight, too_much), literal) for weight, literal in self._terms]
        start = self.variable_count, len(self.clauses)
        if terms and (sums := self._totalizer(terms, too_much)) is not None:
            self._sums = sums
            self.clauses += ([-more, less] for less, more in pairwise(sums.values()))
        else:
            self.variable_count = start[0]
            del self.clauses[start[1] :]
            self._add_in_binary(terms)

    def limit(self, cost: int, unless: Sequence[int]) -> None:
        """A model costs at most that, unless one of those literals holds."""
        if (bound := cost - self._least) < 0:
            self.clauses.append([*unless])
        elif self._sums:
            beyond = [literal for total, literal in self._sums.items() if total > bound]
            self.clauses += ([*unless, -literal] for literal in beyond[:1])
        else:  # a greater sum has a 1 where the bound has a 0, and all of the bound's higher 1s
            for place, digit in self._digits.items():
                ones = [p for p in range(place, bound.bit_length()) if bound >> p & 1]
                if place not in ones and all(p in self._digits for p in ones):
                    self.clauses.append([*unless, -digit, *(-self._digits[p] for p in ones)])

    def _variable(self) -> int:
        self.variable_count += 1
        return self.variable_count

    def _totalizer(self, terms: Sequence[tuple[int, int]], too_much: int) -> dict[int, int] | None:
        """The generalised one of Joshi, Martins and Manquinho (2015); None if it is too large."""
        if len(terms) == 1:
            return dict(terms)
        half = len(terms) // 2
        left = self._totalizer(terms[:half], too_much)
        right = left and self._totalizer(terms[half:], too_much)
        if (
            not left
            or not right
            or len(self.clauses) + len(left) * len(right) > _MOST_FOR_TOTALIZER
        ):
            return None
        causes = [(total, [-literal]) for side in (left, right) for total, literal in side.items()]
        causes += (
            (min(a + b, too_much), [-x, -y])
            for (a, x), (b, y) in product(left.items(), right.items())
        )
        sums = {total: self._variable() for total in sorted({total for total, _ in causes})}
        self.clauses += ([*cause, sums[total]] for total, cause in causes)
        return sums

    def _add_in_binary(self, terms: Sequence[tuple[int, int]]) -> None:
        """Full and half adders (Warners, 1998), each by its truth table."""
        columns = defaultdict(list)
        for weight, literal in terms:
            for place in (p for p in range(weight.bit_length()) if weight >> p & 1):
                columns[place].append(literal)
        while columns:
            column, done = columns.pop(place := min(columns)), 0
            while len(bits := column[done : done + 3]) > 1:
                digit, carry = self._variable(), self._variable()
                for values in product((0, 1), repeat=len(bits)):
                    other = [
                        -bit if value else bit for bit, value in zip(bits, values, strict=True)
                    ]
                    self.clauses.append([*other, digit if sum(values) % 2 else -digit])
                    self.clauses.append([*other, carry if sum(values) > 1 else -carry])
                done += len(bits)
                column.append(digit)
                columns[place + 1].append(carry)
            self._digits[place] = column[-1]


def _by_variable(literal: int) -> tuple[int, int]:
    return abs(literal), literal
