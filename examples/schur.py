"""Schur's problem: colour 1 to n so that no a, b and a + b have one colour.

The Schur number S(k) is the largest n for which k colours suffice.
"""

from dataclasses import dataclass

from clausework import encoding, family


@family("schur")
@dataclass(frozen=True)
class Schur:
    n: int
    k: int

    def domains(self):
        return {a: range(self.k) for a in range(1, self.n + 1)}

    def fault(self, colour):
        for a in colour:
            for b in colour:
                if colour[a] == colour[b] == colour.get(a + b):
                    return f"{a} + {b} = {a + b} has one colour"
        return None

    def symmetries(self):
        for c in range(self.k - 1):
            yield {(a, x): (a, y) for a in self.domains() for x, y in [(c, c + 1), (c + 1, c)]}

    @classmethod
    def samples(cls):
        return [cls(1, 1), cls(2, 1), cls(4, 2), cls(5, 2), cls(4, 3)]

    @classmethod
    def generate(cls, rng, n=6, k=3):
        return cls(n, k)


@encoding("schur", "direct")
def direct(puzzle, cnf):
    colour = cnf.integers("colour", puzzle.domains())
    for total in colour:
        for a in range(1, total // 2 + 1):
            for c in range(puzzle.k):
                cnf.add([-cnf.define(colour[x] == c) for x in {a, total - a, total}])
    return colour
