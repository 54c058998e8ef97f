"""Seeded Berlekamp boards, and Hadamard matrices as boards, lit for -1.

The rows of those are orthogonal, which makes them hard.
"""

from itertools import product
from random import Random
from typing import Literal

from clausework.errors import InputError
from clausework.puzzles.berlekamp.model import Berlekamp
from clausework.puzzles.validation import whole_number

_ORDERS = {
    "sylvester": "a power of 2",
    "paley": "q + 1 for a prime power q = 3 mod 4, or 2 (q + 1) for q = 1 mod 4 (12, 20, ...)",
}


def generate(
    height: int,
    width: int,
    rng: Random,
    *,
    density: float = 0.5,
    kind: Literal["random", "sylvester", "paley"] = "random",
    weights: int = 0,
) -> Berlekamp:
    """A `random` board has each bulb lit with probability `density`.

    With `weights`, its entries are drawn evenly from -weights to weights, and `density` is the
    share of negative signs. The others are the corner of a Hadamard matrix whose order is the
    longer side, for any seed.
    """
    if not 0 <= density <= 1:
        raise InputError(f"density must be between 0 and 1, not {density}")
    if whole_number(weights, "weights", 0):
        if kind != "random":
            raise InputError(f"a {kind} board has no weights to choose")

        def entry() -> int:
            return abs(rng.randint(-weights, weights)) * (-1 if rng.random() < density else 1)

        return Berlekamp(weights=[[entry() for _ in range(width)] for _ in range(height)])
    if kind == "random":
        return Berlekamp(
            [[int(rng.random() < density) for _ in range(width)] for _ in range(height)]
        )
    if density != 0.5:
        raise InputError(f"a {kind} board has no density to choose")
    order = max(height, width)
    if (matrix := (sylvester if kind == "sylvester" else paley)(order)) is None:
        raise InputError(f"the longer side of a {kind} board is {_ORDERS[kind]}, not {order}")
    return Berlekamp([row[:width] for row in matrix[:height]])


Rows = list[list[int]]


def sylvester(order: int) -> Rows | None:
    """None unless the order is a power of 2.

    >>> sylvester(2)
    [[0, 0], [0, 1]]
    """
    if order & (order - 1):
        return None
    return [[(r & c).bit_count() % 2 for c in range(order)] for r in range(order)]


def paley(order: int) -> Rows | None:
    """Of order q + 1 for a prime power q = 3 mod 4, or else 2 (q + 1) for q = 1 mod 4; or None."""
    if order % 4 == 0 and (skew := _conference_matrix(order - 1)):
        return [[int(sign < 0) for sign in row] for row in skew]
    if order % 8 == 4 and (symmetric := _conference_matrix(order // 2 - 1)):
        blocks = {1: ((0, 0), (0, 1)), -1: ((1, 1), (1, 0)), 0: ((0, 1), (1, 1))}
        return [[b for sign in row for b in blocks[sign][i]] for row in symmetric for i in (0, 1)]
    return None


def _conference_matrix(q: int) -> Rows | None:
    """The quadratic character of a - b over the field of q elements, with a border."""
    p = next((divisor for divisor in range(2, q + 1) if q % divisor == 0), 0)
    degree = next((k for k in range(1, q.bit_length()) if p**k == q), None)
    if degree is None:
        return None
    character = {power: (-1) ** exponent for exponent, power in enumerate(_powers(p, degree))}
    field, border = list(product(range(p), repeat=degree)), 1 if q % 4 == 1 else -1
    return [[0] + [1] * q] + [
        [border]
        + [character.get(tuple((x - y) % p for x, y in zip(a, b, strict=True)), 0) for b in field]
        for a in field
    ]


def _powers(p: int, degree: int) -> list[tuple[int, ...]]:
    """The nonzero elements of GF(p^degree), as the powers of x modulo a primitive polynomial."""
    for reduction in product(range(1, p), *[range(p)] * (degree - 1)):  # what x^degree equals
        powers: list[tuple[int, ...]] = []
        power = (1,) + (0,) * (degree - 1)
        while not powers or power != powers[0]:
            powers.append(power)
            shifted = zip((0, *power[:-1]), reduction, strict=True)
            power = tuple((low + power[-1] * carry) % p for low, carry in shifted)
        if len(powers) == p**degree - 1:
            return powers
    raise AssertionError("every finite field has a primitive polynomial")
