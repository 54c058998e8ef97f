"""Van der Waerden's problem: colour 1 to n so that no arithmetic progression has one colour.

Colour c must avoid progressions of `lengths[c]` terms. The least n for which that fails is W(3;3)
for the lengths (3, 3, 3), and the off-diagonal w(3,10) for (3, 10).
"""

from dataclasses import dataclass
from itertools import combinations

from clausework import encoding, family


@family("waerden")
@dataclass(frozen=True)
class Waerden:
    n: int
    lengths: tuple[int, ...]
    #: Whether a colouring and its reverse count as symmetric.
    reversal: bool = True

    def __post_init__(self):
        if min(self.lengths) < 2:
            raise ValueError("a progression has at least 2 terms")

    def domains(self):
        return {a: range(len(self.lengths)) for a in range(1, self.n + 1)}

    def fault(self, colour):
        for a, b in combinations(sorted(colour), 2):
            terms = [a + i * (b - a) for i in range(self.lengths[colour[a]])]
            if all(colour.get(term) == colour[a] for term in terms):
                return f"the progression {terms} has one colour"
        return None

    def symmetries(self):
        numbers, colours = range(1, self.n + 1), range(len(self.lengths))
        for c, d in combinations(colours, 2):
            if self.lengths[c] == self.lengths[d]:
                yield {(a, x): (a, y) for a in numbers for x, y in [(c, d), (d, c)]}
        if self.reversal:
            yield {(a, c): (self.n + 1 - a, c) for a in numbers for c in colours}

    @classmethod
    def samples(cls):
        return [cls(9, (3, 3)), cls(7, (2, 4)), cls(6, (2, 3, 3))]

    @classmethod
    def generate(cls, rng, n=8, lengths="3,3"):
        return cls(n, tuple(map(int, lengths.split(","))))


@encoding("waerden", "direct")
def direct(puzzle, cnf):
    colour = cnf.integers("colour", puzzle.domains())
    for c, length in enumerate(puzzle.lengths):
        has = {a: cnf.define(colour[a] == c) for a in colour}
        for step in range(1, puzzle.n):
            for first in range(1, puzzle.n - (length - 1) * step + 1):
                cnf.add([-has[first + i * step] for i in range(length)])
    return colour
