"""Random groups, and the symmetric problems of the literature."""

from dataclasses import dataclass
from itertools import combinations, product

import pytest

import clausework


def seeds(quick, full):
    """The first few always, and the others in `make test-full`."""
    return [*range(quick), *(pytest.param(n, marks=pytest.mark.full) for n in range(quick, full))]


def random_generators(rng, points):
    generators = []
    for _ in range(rng.randint(1, 3)):
        some = rng.sample(list(points), rng.randint(2, len(points)))
        generators.append(dict(zip(some, some[1:] + some[:1], strict=True)))
    return generators


def elements(generators, points):
    found = [tuple(points)]
    seen = set(found)
    for known in found:
        for generator in generators:
            if (image := tuple(generator.get(point, point) for point in known)) not in seen:
                seen.add(image)
                found.append(image)
    return [dict(zip(points, images, strict=True)) for images in found]


def on_edges(moves, n):
    index = {edge: i for i, edge in enumerate(combinations(range(n), 2))}
    return {i: index[tuple(sorted(moves.get(v, v) for v in edge))] for edge, i in index.items()}


def swap_and_cycle(n):
    return [{0: 1, 1: 0}, {v: (v + 1) % n for v in range(n)}]


def ramsey():
    @clausework.family("ramsey")
    @dataclass(frozen=True)
    class Ramsey:
        n: int
        s: int
        t: int

        def atoms(self):
            return list(combinations(range(self.n), 2))

        def cliques(self):
            for size, is_in in ((self.s, True), (self.t, False)):
                for vertices in combinations(range(self.n), size):
                    yield list(combinations(vertices, 2)), is_in

        def fault(self, chosen):
            alike = (edges for edges, x in self.cliques() if all((e in chosen) == x for e in edges))
            return next((f"{edges} are alike" for edges in alike), None)

        def symmetries(self):
            edges = self.atoms()
            for moves in swap_and_cycle(self.n):
                yield {edges[a]: edges[b] for a, b in on_edges(moves, self.n).items()}

    @clausework.encoding("ramsey", "cliques")
    def cliques(puzzle, cnf):
        edge = cnf.variables("edge", puzzle.atoms())
        for edges, is_in in puzzle.cliques():
            cnf.add(-edge[e] if is_in else edge[e] for e in edges)
        return edge

    return Ramsey


def colouring():
    @clausework.family("colouring")
    @dataclass(frozen=True)
    class Colouring:
        n: int
        edges: tuple
        k: int

        def domains(self):
            return dict.fromkeys(range(self.n), range(self.k))

        def fault(self, colour):
            return next((f"{u}, {v} clash" for u, v in self.edges if colour[u] == colour[v]), None)

        def symmetries(self):
            for moves in swap_and_cycle(self.k):
                yield {(v, a): (v, moves[a]) for v, a in product(range(self.n), moves)}

        @classmethod
        def samples(cls):
            return [cls(2, ((0, 1),), 2), cls(3, ((0, 1), (1, 2)), 3), cls(3, ((0, 1),), 5)]

    @clausework.encoding("colouring", "differ")
    def differ(puzzle, cnf, own="none"):
        colour = cnf.integers("colour", puzzle.domains())
        for u, v in puzzle.edges:
            cnf.require(colour[u] != colour[v])
        if own not in ("none", "silent"):
            cnf.breaks_symmetry("colours")
        with cnf.group("first colours"):
            if own == "wrong":
                cnf.require(colour[0] == colour[puzzle.n - 1])
            for v in range(puzzle.n if own != "none" else 0):  # the highest colours come first
                cnf.require(colour[v] >= puzzle.k - 1 - v)
        return colour

    return Colouring
