"""Made-up nonograms: seeded ones for users, and the samples of an audit.

The samples are every set of clues on a tiny grid, then seeded pictures.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby, product
from random import Random
from typing import Literal

from clausework.errors import InputError
from clausework.puzzles.nonogram import UNDECIDED, Nonogram, NonogramSolution
from clausework.puzzles.nonogram.model import MAX_COLOURS, Cell
from clausework.puzzles.nonogram.placements import solve_line
from clausework.puzzles.sampling import Sample, some_of

#: Through a tournament set, the share of black cells falls evenly from the second to the first.
TOURNAMENT_DENSITIES = 0.35, 0.5


def generate(
    height: int,
    width: int,
    rng: Random,
    *,
    kind: Literal["random", "tournament", "dom"] = "random",
    density: float | None = None,
    colours: int = 1,
) -> Nonogram:
    """The clues of a picture.

    `random` paints each cell with probability `density`, by default one half. `tournament` paints
    exactly that share of the cells, by default one drawn from the tournaments' range. `dom` is the
    n-Dom puzzle, whose side is 2n + 1.
    """
    if density is not None and not 0 <= density <= 1:
        raise InputError(f"density must be between 0 and 1, not {density}")
    if not 1 <= colours <= MAX_COLOURS:
        raise InputError(f"colours must be between 1 and {MAX_COLOURS}, not {colours}")
    if kind == "dom":
        if density is not None or colours > 1:
            raise InputError("an n-Dom puzzle has no density or colours to choose")
        return dom(height, width)
    size = height * width
    if kind == "tournament":
        share = rng.uniform(*TOURNAMENT_DENSITIES) if density is None else density
        painted = set(rng.sample(range(size), round(share * size)))
        cells = [int(cell in painted) for cell in range(size)]
    else:
        cells = [int(rng.random() < (0.5 if density is None else density)) for _ in range(size)]
    if colours > 1:
        cells = [cell and rng.randint(1, colours) for cell in cells]
    return Nonogram.from_picture([cells[start : start + width] for start in range(0, size, width)])


def dom(height: int, width: int) -> Nonogram:
    """A chain of dominoes along the diagonal: unique, and no line gives anything away.

    >>> dom(5, 5).rows
    ((3,), (1,), (3, 1), (1,), (1,))
    """
    if height != width or height % 2 == 0 or height < 3:
        raise InputError(f"an n-Dom puzzle is a square of odd side from 3, not {height}x{width}")
    rows = [[3], [1], *[[3, 1], [1]] * (height // 2 - 1), [1]]
    return Nonogram(rows, [clue[::-1] for clue in reversed(rows)])


Picture = tuple[tuple[int, ...], ...]
#: The rows', then the columns' blocks, each as (length, colour).
Clues = tuple[tuple[tuple[int, int], ...], ...]

_TINY_SHAPES = [
    *((h, cells // h) for cells in range(1, 9) for h in range(1, cells + 1) if cells % h == 0),
    (3, 3),
]
_COLOURED_SHAPES = [(1, 2), (2, 1), (1, 3), (3, 1), (2, 2), (2, 3), (3, 2)]
_LARGER_SHAPES = [(2, 5), (4, 3), (4, 4), (3, 7), (5, 5), (7, 4), (3, 12), (6, 8), (10, 10)]
_PROPAGATION_SHAPES = [(2, 2), (2, 3), (2, 4), (2, 5), (3, 4), (4, 4), (4, 6), (6, 6), (8, 8)]
_SAMPLE = 24


def samples(rng: Random, purpose: str) -> Iterator[Nonogram | Sample]:
    if purpose == "shape":
        yield Nonogram.from_picture([rng.choices((0, 1), k=10) for _ in range(10)])
    elif purpose == "propagation":
        yield from _for_propagation(rng)
    else:
        yield from _tiny(rng, quick=purpose == "quick")
        yield from _seeded(rng, repeats=1 if purpose == "quick" else 6)


def _tiny(rng: Random, quick: bool) -> Iterator[Sample]:
    for height, width in _TINY_SHAPES:
        solved = _pictures_by_clues(height, width, 1)
        every = list(product(*[_line_clues(width)] * height, *[_line_clues(height)] * width))
        if quick and height * width > 4:
            every = list({*some_of(rng, solved, _SAMPLE), *some_of(rng, every, _SAMPLE)})
        for clues in sorted(every, key=lambda clues: (sum(map(len, clues)), clues)):
            yield _case(height, clues, solved.get(clues, []))


def _seeded(rng: Random, repeats: int) -> Iterator[Sample]:
    for height, width in _COLOURED_SHAPES:
        yield from _tiny_variants(rng, height, width, 4 * repeats)
    for height, width in _LARGER_SHAPES:
        # Random pictures of this size hardly ever have a blank or a full line.
        for value in (0, 1):
            plain = ((value,) * width,) * height
            yield Sample(Nonogram.from_picture(plain), [NonogramSolution(plain)])
        for colours in [1, 1, 3] * repeats:
            picture = _random_picture(rng, height, width, colours)
            puzzle, planted = Nonogram.from_picture(picture), [NonogramSolution(picture)]
            yield Sample(puzzle, planted, exhaustive=False)
            yield Sample(replace(puzzle, givens=_some_cells(rng, picture)), planted, False)
            # Reordered rows keep the totals, but seldom a solution.
            other = Nonogram.from_picture(rng.sample(picture, height))
            reordered = replace(puzzle, rows=other.rows, row_colours=other.row_colours)
            yield Sample(reordered, [], exhaustive=False)


def _for_propagation(rng: Random) -> Iterator[Sample]:
    for height, width in _PROPAGATION_SHAPES:
        for _ in range(8):
            picture = _random_picture(rng, height, width, 1)
            yield Sample(Nonogram.from_picture(picture), [NonogramSolution(picture)], False)


def _deduced(puzzle: Nonogram, known: Mapping[Cell, int]) -> set[Cell]:
    """The cells that the line solver decides, repeated to a fixed point."""
    cells, before = dict.fromkeys(puzzle.cells, UNDECIDED) | dict(known), None
    while cells != before:
        before = dict(cells)
        for line in puzzle.lines:
            deduced = solve_line([cells[cell] for cell in line.cells], line.clue)
            assert deduced is not None, "the solution completes every line"
            cells.update(zip(line.cells, deduced, strict=True))
    return {cell for cell, value in cells.items() if value != UNDECIDED}


YARDSTICK = ("the complete line solver", _deduced)


def _blocks(line: Sequence[int]) -> tuple[tuple[int, int], ...]:
    return tuple((len(list(run)), colour) for colour, run in groupby(line) if colour)


@cache
def _line_clues(length: int) -> list[tuple[tuple[int, int], ...]]:
    return sorted(set(map(_blocks, product((0, 1), repeat=length))))


@cache
def _pictures_by_clues(height: int, width: int, colours: int) -> dict[Clues, list[Picture]]:
    found = defaultdict(list)
    for picture in product(product(range(colours + 1), repeat=width), repeat=height):
        found[tuple(map(_blocks, (*picture, *zip(*picture, strict=True))))].append(picture)
    return dict(found)


def _case(height: int, clues: Clues, pictures: Sequence[Picture]) -> Sample:
    lengths = [[length for length, _ in clue] for clue in clues]
    colours = [[colour for _, colour in clue] for clue in clues]
    puzzle = Nonogram(lengths[:height], lengths[height:])
    if any(colour > 1 for clue in colours for colour in clue):
        puzzle = replace(puzzle, row_colours=colours[:height], column_colours=colours[height:])
    return Sample(puzzle, list(map(NonogramSolution, pictures)))


def _tiny_variants(rng: Random, height: int, width: int, repeats: int) -> Iterator[Sample]:
    """Two colours, given cells, and clues that do not fit."""
    for colours in (1, 2):
        solved = _pictures_by_clues(height, width, colours)
        for clues in rng.choices(list(solved), k=repeats):
            yield (case := _case(height, clues, solved[clues]))
            crossed = clues[:height] + rng.choice(list(solved))[height:]
            yield _case(height, crossed, solved.get(crossed, []))
            line = rng.randrange(len(clues))
            too_long = (*clues[line], (width if line < height else height, 1), (1, 1))
            yield _case(height, (*clues[:line], too_long, *clues[line + 1 :]), [])
            givens = _some_cells(rng, _random_picture(rng, height, width, 1))
            puzzle = replace(case.puzzle, givens=givens)
            yield Sample(puzzle, list(filter(puzzle.check, case.solutions)))


def _random_picture(rng: Random, height: int, width: int, colours: int) -> Picture:
    density = rng.uniform(0.25, 0.7)
    return tuple(
        tuple(rng.randint(1, colours) if rng.random() < density else 0 for _ in range(width))
        for _ in range(height)
    )


def _some_cells(rng: Random, picture: Picture) -> list[list[int]]:
    return [[cell if rng.random() < 0.3 else UNDECIDED for cell in row] for row in picture]
