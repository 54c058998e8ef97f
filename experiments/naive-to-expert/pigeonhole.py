"""Each pigeon needs a hole of its own. No symmetry is declared."""

from dataclasses import dataclass
from itertools import product

from clausework import encoding, family


@family("pigeonhole")
@dataclass(frozen=True)
class Pigeonhole:
    pigeons: int
    holes: int

    def atoms(self):
        return list(product(range(self.pigeons), range(self.holes)))

    def fault(self, sits):
        if sorted(pigeon for pigeon, _ in sits) != list(range(self.pigeons)):
            return "a pigeon has no hole, or several"
        return "a hole is shared" if len({hole for _, hole in sits}) < len(sits) else None

    @classmethod
    def samples(cls):
        return [cls(2, 3), cls(3, 3), cls(3, 2)]

    @classmethod
    def generate(cls, rng, holes=3):
        return cls(holes + 1, holes)


@encoding("pigeonhole", "direct")
def direct(puzzle, cnf):
    sits = cnf.variables("sits", puzzle.atoms())
    for pigeon in range(puzzle.pigeons):
        cnf.exactly_one(sits[pigeon, hole] for hole in range(puzzle.holes))
    for hole in range(puzzle.holes):
        cnf.at_most_one(sits[pigeon, hole] for pigeon in range(puzzle.pigeons))
    return sits


@encoding("pigeonhole", "in-order")
def in_order(puzzle, cnf):
    """Holes are interchangeable, so each pigeon may as well take the next one.

    This keeps one solution if there is any, and so serves only the task `solve`.
    """
    sits = direct(puzzle, cnf)
    cnf.breaks_symmetry("the order of the holes")
    cnf.extend([sits[i, i]] for i in range(min(puzzle.pigeons, puzzle.holes)))
    return sits
