"""Sums of literals, in unary and in binary. Their inputs determine all their variables.

In a unary number, literal t holds exactly when the number is greater than t. A binary number is a
list of terms whose weights are different powers of 2, in rising order.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

from clausework.encodings.builder import Builder

#: A literal, and what it adds when it holds.
Term = tuple[int, int]


def unary_sum(cnf: Builder, numbers: Sequence[list[int]]) -> list[int]:
    """A totalizer (Bailleux and Boufkhad) in both directions. PySAT's goes one way only."""
    if len(numbers) == 1:
        return numbers[0]
    half = len(numbers) // 2
    left, right = unary_sum(cnf, numbers[:half]), unary_sum(cnf, numbers[half:])
    total = [cnf.variable() for _ in left + right]
    left_below, right_below = ([[], *([-x] for x in side)] for side in (left, right))
    left_above, right_above = ([*([x] for x in side), []] for side in (left, right))
    clauses = []
    for i in range(len(left) + 1):
        for j in range(len(right) + 1):
            if i + j > 0:
                clauses.append([*left_below[i], *right_below[j], total[i + j - 1]])
            if i + j < len(total):
                clauses.append([*left_above[i], *right_above[j], -total[i + j]])
    cnf.extend(clauses)
    return total


def binary_sum(cnf: Builder, terms: Iterable[Term], most: int) -> list[Term]:
    """By adders (Warners). The sum must never exceed `most`, since no digit is made beyond that."""
    bits: dict[int, deque[int]] = defaultdict(deque)
    for literal, weight in terms:
        for place in range(weight.bit_length()):
            if weight >> place & 1:
                bits[place].append(literal)
    digits = []
    for place in range(most.bit_length()):
        own = bits[place]
        while len(own) > 1:
            digit, carry = cnf.variable(), cnf.variable()
            inputs = [own.popleft() for _ in range(min(3, len(own)))]
            cnf.extend((_full_adder if len(inputs) == 3 else _half_adder)(digit, carry, *inputs))
            own.append(digit)
            bits[place + 1].append(carry)
        digits += [(digit, 2**place) for digit in own]
    return digits


def _half_adder(digit: int, carry: int, a: int, b: int) -> list[list[int]]:
    return [
        *([-a, -b, carry], [a, -carry], [b, -carry]),
        *([-a, -b, -digit], [a, b, -digit], [a, -b, digit], [-a, b, digit]),
    ]


def _full_adder(digit: int, carry: int, a: int, b: int, c: int) -> list[list[int]]:
    """The digit is the opposite of the carry, unless all three inputs agree."""
    return [
        *([-a, -b, carry], [-a, -c, carry], [-b, -c, carry]),
        *([a, b, -carry], [a, c, -carry], [b, c, -carry]),
        *([-a, carry, digit], [-b, carry, digit], [-c, carry, digit], [-a, -b, -c, digit]),
        *([a, -carry, -digit], [b, -carry, -digit], [c, -carry, -digit], [a, b, c, -digit]),
    ]


def keep_within(
    cnf: Builder, digits: Sequence[Term], bound: int, unless: Sequence[int] = ()
) -> None:
    """A greater number has all the digits that fit into the bound down to one that does not."""
    if bound < 0:
        cnf.add(unless)
        return
    higher = list(unless)
    for digit, weight in reversed(digits):
        if weight > bound:
            cnf.add([*higher, -digit])
        else:
            higher.append(-digit)
            bound -= weight
