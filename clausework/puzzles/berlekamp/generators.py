"""Made-up boards: seeded ones, Hadamard matrices lit for -1, and the samples of an audit.

A Hadamard matrix has orthogonal rows, which makes it hard. The samples are every tiny board with
every number of presses, then seeded ones. Those with weights come last, and only an encoding that
handles weights gets them.
"""

from collections.abc import Iterator, Sequence
from itertools import compress, product
from random import Random
from typing import Literal

from clausework.errors import InputError
from clausework.puzzles.berlekamp import Berlekamp, BerlekampSolution
from clausework.puzzles.sampling import Sample, some_of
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


_TINY_SHAPES = [(1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 2), (2, 3), (3, 2)]
_SEEDED_SHAPES = [(1, 6), (3, 3), (5, 2), (3, 4), (4, 4), (5, 4)]
_PLANTED_SHAPES = [(5, 7), (8, 6)]
_PROPAGATION_SHAPES = [(1, 2), (2, 2), (2, 3), (3, 3), (3, 4), (4, 4)]
_WEIGHTED_SHAPES = [(1, 1), (1, 2), (2, 1), (2, 2), (2, 3), (3, 2), (3, 4), (4, 4)]
#: The least leaves many zeros, and so boards that fall into components.
_GREATEST_WEIGHTS = [1, 3, 12]
_SAMPLE = 6


def samples(rng: Random, purpose: str) -> Iterator[Berlekamp | Sample]:
    if purpose == "shape":
        yield generate(6, 6, rng)
    elif purpose == "propagation":
        yield from _for_propagation(rng)
    else:
        yield from _tiny(rng, quick=purpose == "quick")
        yield from _seeded(rng, repeats=1 if purpose == "quick" else 6)
        yield from _weighted(rng, repeats=1 if purpose == "quick" else 6)


def _tiny(rng: Random, quick: bool) -> Iterator[Berlekamp]:
    for height, width in _TINY_SHAPES:
        boards = product(product((0, 1), repeat=width), repeat=height)
        every = list(product(boards, [None, *range(height + width + 2)]))
        for board, presses in some_of(rng, every, _SAMPLE) if quick else every:
            yield Berlekamp(board, presses)


def _seeded(rng: Random, repeats: int) -> Iterator[Berlekamp | Sample]:
    for height, width in _SEEDED_SHAPES:
        for _ in range(repeats):
            puzzle = generate(height, width, rng)
            yield puzzle
            yield puzzle.with_settings(presses=rng.randint(1, height + width))
    for height, width in _PLANTED_SHAPES:
        for _ in range(repeats):
            yield _planted(rng, height, width)


def _weighted(rng: Random, repeats: int) -> Iterator[Berlekamp]:
    for (height, width), _ in product(_WEIGHTED_SHAPES, range(repeats)):
        for presses in (None, rng.randint(0, height + width)):
            puzzle = generate(height, width, rng, weights=rng.choice(_GREATEST_WEIGHTS))
            yield puzzle.with_settings(presses=presses)


def _for_propagation(rng: Random) -> Iterator[Berlekamp]:
    for height, width in _PROPAGATION_SHAPES:
        for _ in range(6):
            yield generate(height, width, rng)


def _pressed(puzzle: Berlekamp, switches: Sequence[int]) -> BerlekampSolution:
    rows, columns = switches[: puzzle.height], switches[puzzle.height :]
    return puzzle.press(compress(range(len(rows)), rows), compress(range(len(columns)), columns))


def _planted(rng: Random, height: int, width: int) -> Sample:
    """Switches change at least a whole line, so fewer lit bulbs than half a line is optimal."""
    lit = rng.sample(range(height * width), (min(height, width) - 1) // 2)
    best = Berlekamp([[int(r * width + c in lit) for c in range(width)] for r in range(height)])
    switches = rng.choices((0, 1), k=height + width)
    puzzle = Berlekamp(_pressed(best, switches).board, rng.choice([None, sum(switches)]))
    return Sample(puzzle, [_pressed(puzzle, switches)], exhaustive=False)
