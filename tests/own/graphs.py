"""A plug-in with files of its own, a generator, and an encoding and a solver for each family."""

from dataclasses import dataclass
from itertools import product

from clausework import encoding, family, solver


@family("tinting", suffixes=[".col"])
@dataclass(frozen=True)
class Tinting:
    n: int
    edges: tuple
    k: int

    def domains(self):
        return {v: range(self.k) for v in range(self.n)}

    def fault(self, colour):
        return next((f"{u} and {v} clash" for u, v in self.edges if colour[u] == colour[v]), None)

    @classmethod
    def read(cls, text, k=3, first_only=False):
        lines = [line.split() for line in text.splitlines() if line.strip()]
        if lines[0][:2] != ["p", "edge"]:
            raise ValueError("the p line is missing")
        edges = tuple((int(line[1]) - 1, int(line[2]) - 1) for line in lines[1:])
        return cls(int(lines[0][2]), edges[:1] if first_only else edges, k)


@encoding("tinting", "differ")
def differ(puzzle, cnf):
    colour = cnf.integers("colour", puzzle.domains())
    for u, v in puzzle.edges:
        cnf.require(colour[u] != colour[v])
    return colour


@solver("tinting", "every")
def every(puzzle, run):
    for colours in product(range(puzzle.k), repeat=puzzle.n):
        if all(colours[u] != colours[v] for u, v in puzzle.edges):
            yield dict(enumerate(colours))


@family("sum-free")
@dataclass(frozen=True)
class SumFree:
    n: int
    colours: int = 2
    seed: int = 7

    def atoms(self):
        return list(product(range(1, self.n + 1), range(self.colours)))

    def sums(self):
        return [(a, b, a + b) for a in range(1, self.n) for b in range(a, self.n - a + 1)]

    def fault(self, chosen):
        if sorted(number for number, _ in chosen) != list(range(1, self.n + 1)):
            return "each number needs one colour"
        colour = dict(chosen)
        return next((f"{s}" for s in self.sums() if len({colour[x] for x in s}) == 1), None)

    @classmethod
    def generate(cls, rng, n=4, colours=2):
        return cls(n, colours)


@encoding("sum-free", "direct")
def direct(puzzle, cnf):
    has = cnf.variables("has", puzzle.atoms())
    for number in range(1, puzzle.n + 1):
        cnf.exactly_one([has[number, c] for c in range(puzzle.colours)])
    for numbers, c in product(puzzle.sums(), range(puzzle.colours)):
        cnf.add([-has[x, c] for x in set(numbers)])
    return has
