"""Graph colouring: one of k colours for each vertex, so that the ends of every edge differ."""

from dataclasses import dataclass
from itertools import combinations

from clausework import encoding, family


@family("colouring", suffixes=[".col"])
@dataclass(frozen=True)
class Colouring:
    n: int
    edges: tuple[tuple[int, int], ...]
    k: int

    def __post_init__(self):
        if self.k < 1:
            raise ValueError("k must be at least 1")
        for u, v in self.edges:
            if not (1 <= u <= self.n and 1 <= v <= self.n):
                raise ValueError(f"the edge {u} {v} has an end outside 1 to {self.n}")

    def domains(self):
        return {v: range(self.k) for v in range(1, self.n + 1)}

    def fault(self, colour):
        clashes = (f"{u} and {v} have one colour" for u, v in self.edges if colour[u] == colour[v])
        return next(clashes, None)

    def symmetries(self):
        for c in range(self.k - 1):
            yield {(v, a): (v, b) for v in self.domains() for a, b in [(c, c + 1), (c + 1, c)]}

    @classmethod
    def read(cls, text, k=3):
        """The DIMACS format: a line `p edge VERTICES EDGES`, and a line `e U V` for each edge."""
        n, edges = None, []
        for number, line in enumerate(text.splitlines(), 1):
            match line.split():
                case ["p", _, vertices, count] if n is None:
                    n, declared = int(vertices), int(count)
                case ["e", u, v]:
                    edges.append((int(u), int(v)))
                case [first, *_] if not first.startswith("c"):
                    raise ValueError(f"line {number} is neither an edge nor a comment")
        if n is None:
            raise ValueError("there is no line `p edge VERTICES EDGES`")
        # Some files list both directions of an edge, and some count both.
        distinct = {(min(edge), max(edge)) for edge in edges}
        if declared not in (len(edges), len(distinct), 2 * len(distinct)):
            raise ValueError(f"{declared} edges are declared, but {len(edges)} are listed")
        return cls(n, tuple(sorted(distinct)), k)

    @classmethod
    def samples(cls):
        paw = ((1, 2), (1, 3), (2, 3), (3, 4))
        return [cls(2, (), 2), cls(4, paw, 2), cls(4, paw, 3), cls(4, paw, 4)]

    @classmethod
    def generate(cls, rng, n=6, density=0.5, k=3):
        pairs = combinations(range(1, n + 1), 2)
        return cls(n, tuple(pair for pair in pairs if rng.random() < density), k)


@encoding("colouring", "differ")
def differ(puzzle, cnf):
    colour = cnf.integers("colour", puzzle.domains())
    for u, v in puzzle.edges:
        cnf.require(colour[u] != colour[v])
    return colour
