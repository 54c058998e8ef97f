"""Boards for an audit: every tiny one with every number of presses, then seeded ones.

Those with weights come last, and only an encoding that handles weights gets them.
"""

from collections.abc import Iterator, Sequence
from itertools import compress, product
from random import Random

from clausework.puzzles.berlekamp import Berlekamp, BerlekampSolution
from clausework.puzzles.berlekamp.generators import generate
from clausework.puzzles.sampling import Sample, some_of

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
