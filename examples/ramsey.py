"""Ramsey's problem: a graph on n vertices with no clique of s and no independent set of t vertices.

The Ramsey number R(s,t) is the least n for which there is none. An atom is an edge.
"""

from dataclasses import dataclass
from itertools import combinations

from clausework import encoding, family


@family("ramsey")
@dataclass(frozen=True)
class Ramsey:
    n: int
    s: int
    t: int

    def atoms(self):
        return list(combinations(range(self.n), 2))

    def fault(self, edges):
        for vertices in combinations(range(self.n), self.s):
            if edges.issuperset(combinations(vertices, 2)):
                return f"{vertices} is a clique"
        for vertices in combinations(range(self.n), self.t):
            if edges.isdisjoint(combinations(vertices, 2)):
                return f"{vertices} is an independent set"
        return None

    def symmetries(self):
        """A swap and a cycle, which generate all n! permutations of the vertices."""
        for image in ([1, 0, *range(2, self.n)], [*range(1, self.n), 0]):
            yield {(u, v): tuple(sorted((image[u], image[v]))) for u, v in self.atoms()}

    @classmethod
    def samples(cls):
        return [cls(3, 2, 3), cls(4, 3, 3), cls(4, 3, 4)]

    @classmethod
    def generate(cls, rng, n=5, s=3, t=3):
        return cls(n, s, t)


@encoding("ramsey", "direct")
def direct(puzzle, cnf):
    edge = cnf.variables("edge", puzzle.atoms())
    for size, sign in [(puzzle.s, -1), (puzzle.t, 1)]:
        for vertices in combinations(range(puzzle.n), size):
            cnf.add([sign * edge[pair] for pair in combinations(vertices, 2)])
    return edge
