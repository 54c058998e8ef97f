"""An objective, and circuits that add it up so that one literal can keep it within a bound.

    equal weights     a totalizer (Bailleux and Boufkhad, 2003), as PySAT builds it
    few distinct sums a generalised totalizer (Joshi, Martins and Manquinho, 2015)
    any others        binary adders (Warners, 1998), whose size grows with the weights' digits

An integer on order variables is such a sum already. A counter excludes no model by itself, and
its variables are not determined by the objective's. Linear constraints use the same circuits.
"""

from bisect import bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, combinations, pairwise, product
from math import gcd
from typing import NamedTuple

from clausework.encodings.formula import Formula, Model
from clausework.encodings.integers import Integer

#: Adders propagate less, so they take over only from a generalised totalizer of more clauses.
MAX_GENERALISED_CLAUSES = 250_000

#: `limit(cnf, bound)`, for a bound between 0 and the sum of the weights, that sum excluded.
_Limit = Callable[[Formula, int], int]
#: A literal and its weight.
_Term = tuple[int, int]


class Share(NamedTuple):
    """The literals at those places of an objective add up to `weight * integer`, less its least."""

    weight: int
    integer: Integer
    places: range
    #: Whether each of them implies the one before.
    is_ordered: bool


@dataclass
class Objective:
    """A model costs `least`, plus the weights of the literals that hold in it.

    Weights are positive. A literal may be repeated, or stand beside its negative.

    >>> Objective().plus([1, 2, 3], [4, 0, -5])
    Objective(literals=[1, -3], weights=[4, 5], least=-5)
    """

    literals: list[int] = field(default_factory=list)
    weights: list[int] = field(default_factory=list)
    least: int = 0
    integers: list[Share] = field(default_factory=list, repr=False)

    def plus(self, literals: Iterable[int], weights: Iterable[int]) -> "Objective":
        """Add terms of any weight, in place."""
        for literal, weight in zip(literals, weights, strict=True):
            if weight:
                self.literals.append(literal if weight > 0 else -literal)
                self.weights.append(abs(weight))
                self.least += min(weight, 0)
        return self

    @property
    def terms(self) -> Iterator[tuple[int, int]]:
        """Each literal with its weight."""
        return zip(self.literals, self.weights, strict=True)

    @property
    def greatest(self) -> int:
        """No model costs more."""
        return self.least + sum(self.weights)

    @property
    def is_weighted(self) -> bool:
        """Whether the cost is other than the number of literals that hold."""
        return self.least != 0 or any(weight != 1 for weight in self.weights)

    def merged(self) -> Counter[int]:
        """The whole weight of each literal."""
        weights: Counter[int] = Counter()
        for literal, weight in self.terms:
            weights[literal] += weight
        return weights

    def cost(self, model: Model) -> int:
        return self.least + sum(weight for literal, weight in self.terms if model[literal])

    def summands(self) -> list[dict[int, int]]:
        """Each has, for its ascending values above 0, a literal that holds when it reaches that."""
        ordered = [share.places for share in self.integers if share.is_ordered and share.places]
        theirs = set().union(*ordered)
        single = [{w: x} for place, (x, w) in enumerate(self.terms) if place not in theirs]
        return single + [
            dict(
                zip(accumulate(self.weights[p] for p in own), self.literals[own[0] :], strict=False)
            )
            for own in ordered
        ]


class CostCounter:
    """Written into `cnf`, for bounds up to `highest`.

    >>> cnf = Formula()
    >>> objective = Objective().plus(cnf.block("x", "abc"), [2**62, 5, -3])
    >>> within_four = CostCounter(cnf, objective, 10).at_most(cnf, 4)
    >>> cnf.variable_count, cnf.clause_count
    (10, 13)
    """

    def __init__(self, cnf: Formula, objective: Objective, highest: int) -> None:
        self._objective = objective
        self._unit = gcd(*objective.weights) or 1
        most = max(0, self._in_units(min(highest, objective.greatest)))
        if len(set(objective.weights)) <= 1 and not any(s.is_ordered for s in objective.integers):
            self._limit = _totalizer(cnf, objective.literals, most)
            return
        # Any weight beyond the highest bound does as much as the least such weight.
        summands = [
            dict(sorted({min(w // self._unit, most + 1): own[w] for w in reversed(own)}.items()))
            for own in objective.summands()
        ]
        summands.sort(key=max)
        if summands and _has_few_sums(summands, most):
            self._limit = _generalised_totalizer(cnf, summands, most)
        else:
            terms = [(x, min(weight // self._unit, most + 1)) for x, weight in objective.terms]
            self._limit = adders(cnf, sorted(terms, key=lambda term: term[1]))

    def _in_units(self, cost: int) -> int:
        return (cost - self._objective.least) // self._unit

    def at_most(self, cnf: Formula, bound: int) -> int:
        """A literal that keeps the cost within the bound when it holds. It may add to `cnf`."""
        if bound >= self._objective.greatest:
            return cnf.variable()
        if bound < self._objective.least:
            cnf.add([-(never := cnf.variable())])
            return never
        return self._limit(cnf, self._in_units(bound))


def _totalizer(cnf: Formula, literals: Sequence[int], most: int) -> _Limit:
    from pysat.card import ITotalizer

    more_than = []
    if literals:
        # PySAT first builds the clauses as Python lists, which take about as much again.
        cnf.expect(2 * len(literals) * most, literals=6 * len(literals) * most)
        with ITotalizer(list(literals), most, cnf.variable_count) as counter:
            cnf.variable_count = max(cnf.variable_count, counter.top_id)
            cnf.extend(counter.cnf.clauses)
            more_than = list(counter.rhs)
    return lambda cnf, bound: -more_than[bound]


def _merged_sums(left: Iterable[int], right: Iterable[int], most: int) -> set[int]:
    """The positive sums of two parts. All beyond `most` are one."""
    return {min(a + b, most + 1) for a, b in product((0, *left), (0, *right))} - {0}


def _has_few_sums(summands: Iterable[Iterable[int]], most: int) -> bool:
    parts, clauses = deque(set(summand) for summand in summands), 0
    while len(parts) > 1:
        left, right = parts.popleft(), parts.popleft()
        clauses += (len(left) + 1) * (len(right) + 1) - 1
        if clauses > MAX_GENERALISED_CLAUSES:
            return False
        parts.append(_merged_sums(left, right, most))
    return True


def partial_sum(
    cnf: Formula, left: dict[int, int], right: dict[int, int], most: int
) -> dict[int, int]:
    """By ascending sum, a literal that holds if true literals of the two can make that sum."""
    both = {total: cnf.variable() for total in sorted(_merged_sums(left, right, most))}
    cnf.extend([-x, both[a]] for part in (left, right) for a, x in part.items())
    cnf.extend(
        [-x, -y, both[min(a + b, most + 1)]]
        for (a, x), (b, y) in product(left.items(), right.items())
    )
    return both


def _generalised_totalizer(cnf: Formula, summands: Iterable[dict[int, int]], most: int) -> _Limit:
    parts = deque(summands)
    while len(parts) > 1:
        parts.append(partial_sum(cnf, parts.popleft(), parts.popleft(), most))
    sums, reached = list(parts[0]), list(parts[0].values())
    cnf.extend([-higher, lower] for lower, higher in pairwise(reached))
    return lambda cnf, bound: -reached[bisect_right(sums, bound)]


def adders(cnf: Formula, terms: Sequence[_Term]) -> _Limit:
    """The terms' sum in binary. What it returns gives a literal that keeps that within a bound."""
    ones = sum(weight.bit_count() for _, weight in terms)
    cnf.expect(14 * ones, literals=50 * ones, variables=2 * ones)
    columns: dict[int, deque[int]] = defaultdict(deque)
    for literal, weight in terms:
        for place in range(weight.bit_length()):
            if weight >> place & 1:
                columns[place].append(literal)
    digits: dict[int, int] = {}
    while columns:
        column = columns.pop(place := min(columns))
        while len(column) > 1:
            digit, carry = _add_bits(cnf, [column.popleft() for _ in range(min(3, len(column)))])
            column.append(digit)
            columns[place + 1].append(carry)
        digits[place] = column[0]

    def limit(cnf: Formula, bound: int) -> int:
        """A greater sum has a 1 where the bound has a 0, and all of the bound's higher 1s."""
        unless = [-(within := cnf.variable())]
        for place in reversed(range(max(bound.bit_length(), max(digits) + 1))):
            if bound >> place & 1:
                if place not in digits:
                    break
                unless.append(-digits[place])
            elif place in digits:
                cnf.add([*unless, -digits[place]])
        return within

    return limit


def _add_bits(cnf: Formula, bits: Sequence[int]) -> tuple[int, int]:
    """The digit and the carry of the sum of two or three literals."""
    digit, carry = cnf.variable(), cnf.variable()
    for signs in product((1, -1), repeat=len(bits)):
        otherwise = [-sign * bit for sign, bit in zip(signs, bits, strict=True)]
        cnf.add([*otherwise, digit if signs.count(1) % 2 else -digit])
    cnf.extend([-a, -b, carry] for a, b in combinations(bits, 2))
    cnf.extend([*some, -carry] for some in combinations(bits, len(bits) - 1))
    return digit, carry
