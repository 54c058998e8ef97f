"""Packing colouring of the grid: two cells of colour t must be more than t steps apart.

The puzzle is the diamond of a radius, with the colours 1 to k and a given colour at its centre.
The encodings and their symmetry breaking follow Subercaseaux and Heule, "The packing chromatic
number of the infinite square grid is 15", TACAS 2023.
"""

from dataclasses import dataclass
from itertools import combinations, product

from clausework import encoding, family


@family("packing")
@dataclass(frozen=True)
class Packing:
    radius: int
    k: int
    centre: int

    def __post_init__(self):
        if not 1 <= self.centre <= self.k:
            raise ValueError(f"the centre's colour must be from 1 to k, which is {self.k}")

    def domains(self):
        square = product(range(-self.radius, self.radius + 1), repeat=2)
        cells = [(x, y) for x, y in square if abs(x) + abs(y) <= self.radius]
        return dict.fromkeys(cells, range(1, self.k + 1)) | {(0, 0): [self.centre]}

    def fault(self, colour):
        for (x, y), (u, v) in combinations(colour, 2):
            if colour[x, y] == colour[u, v] >= abs(x - u) + abs(y - v):
                return f"{x, y} and {u, v} are too close for the colour {colour[x, y]}"
        return None

    def symmetries(self):
        """Two reflections, which generate the eight symmetries of the square."""
        yield lambda cell, t: ((-cell[0], cell[1]), t)
        yield lambda cell, t: ((cell[1], cell[0]), t)

    @classmethod
    def samples(cls):
        return [cls(1, 2, 2), cls(1, 4, 1), cls(1, 5, 1), cls(1, 5, 4)]

    @classmethod
    def generate(cls, rng, radius=3, k=7, centre=3):
        return cls(radius, k, centre)


def within(t, cells, others):
    return all(abs(x - u) + abs(y - v) <= t for x, y in cells for u, v in others)


def break_symmetry(puzzle, cnf, colour):
    """Colour t fits only once within t/2 of the centre. The highest such lies in one octant."""
    cnf.breaks_symmetry("reflections")
    higher = []
    for t in range(puzzle.k, 1, -1):
        near = [a for a in colour if a != (0, 0) and within(t // 2, [a], [(0, 0)])]
        octant = [(x, y) for x, y in near if 0 <= x <= y]
        cnf.extend([*higher, -cnf.define(colour[a] == t)] for a in near if a not in octant)
        higher += [cnf.define(colour[a] == t) for a in octant]


@encoding("packing", "direct")
def direct(puzzle, cnf, symmetry_breaking=False):
    colour = cnf.integers("colour", puzzle.domains())
    for t in range(1, puzzle.k + 1):
        for a, b in combinations(colour, 2):
            if within(t, [a], [b]):
                cnf.add([-cnf.define(colour[a] == t), -cnf.define(colour[b] == t)])
    if symmetry_breaking:
        break_symmetry(puzzle, cnf, colour)
    return colour


@encoding("packing", "plus")
def plus(puzzle, cnf, symmetry_breaking=False):
    """A variable says that a plus-shaped region has colour t, so one clause parts many pairs."""
    colour = cnf.integers("colour", puzzle.domains())
    middles = [(x, y) for x, y in colour if (x + 2 * y) % 5 == 0]  # their pluses tile the grid
    pluses = [tuple(a for a in colour if within(1, [a], [middle])) for middle in middles]
    for t in range(1, puzzle.k + 1):
        used = {(a,): cnf.define(colour[a] == t) for a in colour}
        if t >= 4:
            used |= {region: cnf.any_of([used[a,] for a in region]) for region in pluses}
        parted = set()
        for one, other in sorted(combinations(used, 2), key=lambda p: -len(p[0]) * len(p[1])):
            pairs = {frozenset(pair) for pair in product(one, other)}
            if set(one).isdisjoint(other) and within(t, one, other) and not pairs <= parted:
                cnf.add([-used[one], -used[other]])
                parted |= pairs
    if symmetry_breaking:
        break_symmetry(puzzle, cnf, colour)
    return colour
