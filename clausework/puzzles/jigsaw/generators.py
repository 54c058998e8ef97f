"""Made-up jigsaws: seeded ones for users, and the samples of an audit.

Seeded pieces are always shuffled and, if they may turn, turned. The samples are every tiny set of
three-type pieces, then seeded ones under every rule.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations_with_replacement, islice, product
from random import Random
from typing import Any, Literal

from clausework.errors import InputError
from clausework.puzzles.jigsaw import (
    FLAT,
    INNER,
    OUTER,
    Edges,
    FixedPiece,
    Jigsaw,
    turned,
)
from clausework.puzzles.sampling import Sample, some_of
from clausework.puzzles.validation import whole_number

#: Draws so many labels: for seams between two pieces on the rim (True), or for any others.
Draw = Callable[[bool, int], list[int]]

MAX_LABELS = 10**9


def generate(
    height: int,
    width: int,
    rng: Random,
    *,
    shapes: int | None = None,
    colours: int | None = None,
    border_colours: int | None = None,
    planted: bool = True,
    period: int | None = None,
    rim: Literal["flat", "free"] = "flat",
    rotate: bool = True,
) -> Jigsaw:
    """A board cut along random tabs of `shapes` kinds (by default one), or along `colours`.

    With `border_colours`, the seams between pieces on the rim have that many colours of their own.
    With a `period`, the cut repeats after that many rows and columns. Unless `planted`, the edges
    are then dealt out again among the pieces: they still pair up, but need not make a board.
    """
    counts = {"shapes": shapes, "colours": colours, "border-colours": border_colours}
    for name, value in {**counts, "period": period}.items():
        if value is not None and whole_number(value, name, 1) > MAX_LABELS:
            raise InputError(f"{name} is {value}; the limit is {MAX_LABELS:,}")
    if shapes and colours:
        raise InputError("give shapes (tabs and blanks) or colours, not both")
    if border_colours and not (colours and rim == "flat"):
        raise InputError("border-colours needs colours for the interior, and a flat rim")

    def draw(along_the_rim: bool, count: int) -> list[int]:
        if colours is None:
            drawn = rng.choices(range(-(shapes or 1), shapes or 1), k=count)
            return [label + (label >= 0) for label in drawn]
        if along_the_rim and border_colours:
            return rng.choices(range(colours + 1, colours + border_colours + 1), k=count)
        return rng.choices(range(1, colours + 1), k=count)

    sign = 1 if colours else -1
    lefts = _seams(height, width, draw, period, rim == "flat")
    tops = list(zip(*_seams(width, height, draw, period, rim == "flat"), strict=True))
    pieces = [
        (tops[r][c], sign * lefts[r][c + 1], sign * tops[r + 1][c], lefts[r][c])
        for r in range(height)
        for c in range(width)
    ]
    if not planted:
        pieces = _dealt_again(pieces, rng)
    puzzle = Jigsaw(height, width, pieces, "equal" if colours else "opposite", rim, rotate)
    return puzzle.shuffled(rng.getrandbits(64))


def _seams(lines: int, length: int, draw: Draw, period: int | None, flat: bool) -> list[list[int]]:
    """For each line of cells, the label before each cell, and the one after the last."""
    drawn: dict[tuple[bool, int], list[int]] = {}
    seams = []
    for line in range(lines):
        key = flat and line in (0, lines - 1), line % (period or lines)
        if key not in drawn:
            unit = draw(key[0], min(period or length + 1, length + 1))
            drawn[key] = [unit[position % len(unit)] for position in range(length + 1)]
        seams.append([FLAT, *drawn[key][1:-1], FLAT] if flat else drawn[key])
    return seams


def _dealt_again(pieces: list[Edges], rng: Random) -> list[Edges]:
    """Labels move only among sides that face the same way and have the same flat sides by them."""

    def roles(edges: Edges) -> list[tuple[int, bool, bool, bool]]:
        return [(s, edges[s] == FLAT, edges[s - 1] == FLAT, edges[s - 3] == FLAT) for s in range(4)]

    decks: dict[tuple[int, bool, bool, bool], list[int]] = {}
    for edges in pieces:
        for role, label in zip(roles(edges), edges, strict=True):
            decks.setdefault(role, []).append(label)
    for deck in decks.values():
        rng.shuffle(deck)
    dealt = ([decks[role].pop() for role in roles(edges)] for edges in pieces)
    return [(top, right, bottom, left) for top, right, bottom, left in dealt]


_TINY_SHAPES = [(1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 2), (2, 3), (3, 2)]
_VARIANT_SHAPES = [(1, 1), (1, 2), (3, 1), (2, 2), (2, 3), (3, 3)]
_LARGER_SHAPES = [(4, 2), (3, 3), (3, 4), (4, 4)]
_PROPAGATION_SHAPES = [(1, 3), (2, 2), (2, 3), (2, 4), (3, 3), (3, 4)]
_RULES = [
    {"fit": fit, "rim": rim, "rotate": rotate}
    for rim in ("flat", "uniform", "free")
    for fit in ("opposite", "equal")
    for rotate in (True, False)
]
_THREE_TYPE_PIECES = sorted(
    {
        min(turned((top, right, bottom, left), turns) for turns in range(4))
        for top, right, bottom, left in product((FLAT, OUTER, INNER), repeat=4)
    }
)
_MAX_BOARDS = 64
_SAMPLE = 10


def samples(rng: Random, purpose: str) -> Iterator[Jigsaw | Sample]:
    if purpose == "shape":
        yield _cut(rng, 4, 4, 2).shuffled(rng.getrandbits(32))
    elif purpose == "propagation":
        yield from _for_propagation(rng)
    else:
        yield from _tiny(rng, quick=purpose == "quick")
        yield from _seeded(rng, repeats=1 if purpose == "quick" else 6)


def _tiny(rng: Random, quick: bool) -> Iterator[Sample]:
    for height, width in _TINY_SHAPES:
        piece_sets = list(_piece_sets(height, width))
        for pieces in some_of(rng, piece_sets, _SAMPLE) if quick else piece_sets:
            yield _solved(Jigsaw(height, width, pieces))


def _seeded(rng: Random, repeats: int) -> Iterator[Sample]:
    for height, width in _VARIANT_SHAPES:
        for rules in _RULES * repeats:
            # Without a rim to start from, few labels would leave brute force too much to do.
            labels = rng.randint(1, 2) + (rules["rim"] != "flat") * (height * width // 3)
            in_order = _cut(rng, height, width, labels, **rules)
            variants = in_order, _damaged(rng, in_order), _pinned(rng, in_order)
            for puzzle in variants if repeats > 1 else [rng.choice(variants)]:
                yield _solved(puzzle.shuffled(rng.getrandbits(32)))
    for height, width in _LARGER_SHAPES:
        for labels in [1, 3] * repeats:
            in_order = _cut(rng, height, width, labels)
            puzzle = in_order.shuffled(rng.getrandbits(32))
            rows = [in_order.pieces[r * width : (r + 1) * width] for r in range(height)]
            yield Sample(puzzle, [puzzle.place(rows)], exhaustive=False)


def _for_propagation(rng: Random) -> Iterator[Sample]:
    for height, width in _PROPAGATION_SHAPES:
        cases = (_solved(_cut(rng, height, width, 2).shuffled(seed)) for seed in range(6))
        yield from (case for case in cases if case.exhaustive)


def _piece_sets(height: int, width: int) -> Iterator[list[Edges]]:
    """Any pieces for up to two cells; beyond that, those with the flat sides that cells need."""
    if height * width <= 2:
        yield from map(list, combinations_with_replacement(_THREE_TYPE_PIECES, height * width))
        return
    needed = Counter(
        (r == 0) + (r == height - 1) + (c == 0) + (c == width - 1)
        for r, c in product(range(height), range(width))
    )
    kinds = [
        combinations_with_replacement([p for p in _THREE_TYPE_PIECES if p.count(FLAT) == flats], n)
        for flats, n in needed.items()
    ]
    # Where the board has two rows and columns, a piece with opposite flat sides fits nowhere.
    for chosen in product(*kinds):
        pieces = [piece for kind in chosen for piece in kind]
        if height * width <= 4 or not any(p[0] == p[2] == 0 or p[1] == p[3] == 0 for p in pieces):
            yield pieces


def _cut(rng: Random, height: int, width: int, labels: int, **rules: Any) -> Jigsaw:
    """A puzzle whose pieces, in order and unturned, are a solution."""
    blank = Jigsaw(height, width, [(FLAT,) * 4] * (height * width), **rules)
    inner = [*range(1, labels + 1), *map(blank.mate, range(1, labels + 1))]
    if blank.rim != "flat":
        inner.append(FLAT)

    def seam(on_rim: bool) -> int:
        return FLAT if on_rim and blank.rim != "free" else rng.choice(inner)

    above = [[seam(r in (0, height)) for _ in range(width)] for r in range(height + 1)]
    beside = [[seam(c in (0, width)) for c in range(width + 1)] for _ in range(height)]
    pieces = [
        (above[r][c], blank.mate(beside[r][c + 1]), blank.mate(above[r + 1][c]), beside[r][c])
        for r, c in blank.cells
    ]
    return replace(blank, pieces=pieces)


def _damaged(rng: Random, puzzle: Jigsaw) -> Jigsaw:
    """With one piece replaced by a copy of another, or with one edge changed."""
    pieces, victim = list(puzzle.pieces), rng.randrange(len(puzzle.pieces))
    edited = (rng.choice((FLAT, OUTER, INNER)), *turned(pieces[victim], rng.randrange(4))[1:])
    pieces[victim] = rng.choice([rng.choice(pieces), edited])
    return replace(puzzle, pieces=pieces)


def _pinned(rng: Random, puzzle: Jigsaw) -> Jigsaw:
    """With one piece fixed, mostly where it belongs."""
    cell = rng.randrange(len(puzzle.pieces))
    piece = cell if rng.random() < 0.75 else rng.randrange(len(puzzle.pieces))
    return replace(puzzle, fixed=[FixedPiece(*divmod(cell, puzzle.width), piece, 0)])


def _solved(puzzle: Jigsaw) -> Sample:
    boards = list(islice(_boards(puzzle, [], Counter(puzzle.pieces)), _MAX_BOARDS))
    width = puzzle.width
    rows = ([board[i : i + width] for i in range(0, len(board), width)] for board in boards)
    return Sample(puzzle, list(map(puzzle.place, rows)), len(boards) < _MAX_BOARDS)


def _boards(puzzle: Jigsaw, shown: list[Edges], left: Counter[Edges]) -> Iterator[list[Edges]]:
    """Every way to go on from the edges that the first cells show, each board once."""
    if len(shown) == len(puzzle.pieces):
        yield shown
        return
    r, c = divmod(len(shown), puzzle.width)
    pinned = [turned(puzzle.pieces[f.piece], f.turns) for f in puzzle.fixed if f[:2] == (r, c)]
    offers = {turned(piece, turns): piece for piece in left for turns in puzzle.turns}
    for edges, piece in offers.items():
        if (
            pinned in ([], [edges])
            and (r == 0 or edges[0] == puzzle.mate(shown[-puzzle.width][2]))
            and (c == 0 or edges[3] == puzzle.mate(shown[-1][1]))
            and puzzle.suits(r, c, edges)
        ):
            yield from _boards(puzzle, [*shown, edges], left - Counter([piece]))
