"""Unsolvable problems with and without symmetry breaking, declared and found.

    python benchmarks/symmetry.py [--seed N] [--limit SECONDS] [--plain SECONDS]

Times cover building, finding and solving. A bare CNF has its variables renumbered and negated at
random, and its clauses shuffled. The target is that each takes seconds with breaking. Without, a
run is stopped after `--plain` seconds. All of it takes about half a minute.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from random import Random
from typing import Any

import clausework
from clausework import Builder
from clausework.puzzles.dimacs import Dimacs

Pair = tuple[int, int]


def swap_and_cycle(n: int) -> list[list[int]]:
    return [[1, 0, *range(2, n)], [*range(1, n), 0]]


@clausework.family("ramsey")
@dataclass(frozen=True)
class Ramsey:
    """A graph on n vertices with no clique of s, and no independent set of t."""

    n: int
    s: int
    t: int

    def atoms(self) -> list[Pair]:
        return list(combinations(range(self.n), 2))

    def forbidden(self) -> Iterator[tuple[list[Pair], bool]]:
        for size, is_edge in ((self.s, True), (self.t, False)):
            for vertices in combinations(range(self.n), size):
                yield list(combinations(vertices, 2)), is_edge

    def fault(self, edges: frozenset[Pair]) -> str | None:
        alike = (own for own, x in self.forbidden() if all((pair in edges) == x for pair in own))
        return next((f"{pairs} are all alike" for pairs in alike), None)

    def symmetries(self) -> Iterator[Any]:
        for to in swap_and_cycle(self.n):
            yield {(u, v): tuple(sorted((to[u], to[v]))) for u, v in self.atoms()}


@clausework.encoding("ramsey", "plain")
def ramsey(puzzle: Ramsey, cnf: Builder) -> Any:
    edge = cnf.variables("edge", puzzle.atoms())
    for pairs, is_edge in puzzle.forbidden():
        cnf.add(-edge[pair] if is_edge else edge[pair] for pair in pairs)
    return edge


@clausework.family("schur")
@dataclass(frozen=True)
class Schur:
    """The numbers up to n in k colours, with no a + b = c in one colour."""

    n: int
    k: int

    def domains(self) -> dict[int, range]:
        return dict.fromkeys(range(1, self.n + 1), range(self.k))

    def sums(self) -> list[tuple[int, int, int]]:
        return [(a, b, a + b) for a in range(1, self.n) for b in range(a, self.n - a + 1)]

    def fault(self, colour: dict[int, int]) -> str | None:
        alike = (own for own in self.sums() if len({colour[x] for x in own}) == 1)
        return next((f"{numbers} have one colour" for numbers in alike), None)

    def symmetries(self) -> Iterator[Any]:
        for to in swap_and_cycle(self.k):
            yield {(x, c): (x, to[c]) for x, c in product(self.domains(), range(self.k))}


@clausework.encoding("schur", "plain")
def schur(puzzle: Schur, cnf: Builder) -> Any:
    colour = cnf.integers("colour", puzzle.domains())
    for numbers, c in product(puzzle.sums(), range(puzzle.k)):
        cnf.add(-cnf.define(colour[x] == c) for x in dict.fromkeys(numbers))
    return colour


@clausework.family("pigeonhole")
@dataclass(frozen=True)
class Pigeonhole:
    pigeons: int
    holes: int

    def atoms(self) -> list[Pair]:
        return list(product(range(self.pigeons), range(self.holes)))

    def fault(self, sits: frozenset[Pair]) -> str | None:
        if len({pigeon for pigeon, _ in sits}) < self.pigeons:
            return "a pigeon has no hole"
        return "a hole is shared" if len({hole for _, hole in sits}) < len(sits) else None


@clausework.encoding("pigeonhole", "plain")
def pigeonhole(puzzle: Pigeonhole, cnf: Builder) -> Any:
    sits = cnf.variables("sits", puzzle.atoms())
    for pigeon in range(puzzle.pigeons):
        cnf.add(sits[pigeon, hole] for hole in range(puzzle.holes))
    for hole in range(puzzle.holes):
        cnf.at_most_one((sits[pigeon, hole] for pigeon in range(puzzle.pigeons)), "seqcounter")
    return sits


def bare_cnf(encoding: Any, puzzle: object, rng: Random) -> Dimacs:
    encoding(puzzle, cnf := Builder())
    n = cnf.variable_count
    new = [0, *(v * rng.choice((1, -1)) for v in rng.sample(range(1, n + 1), n))]
    clauses = [
        [new[x] if x > 0 else -new[-x] for x in rng.sample(c, len(c))] for c in cnf.clauses()
    ]
    return Dimacs(n, rng.sample(clauses, len(clauses)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--limit", type=float, default=10)
    parser.add_argument("--plain", type=float, default=2)
    given = parser.parse_args()
    rng = Random(given.seed)
    cases = {
        "R(4,4) <= 18": (Ramsey(18, 4, 4), "true", "found"),
        "R(3,5) <= 14, bare CNF": (bare_cnf(ramsey, Ramsey(14, 3, 5), rng), "found"),
        "S(4) < 45": (Schur(45, 4), "true", "found"),
        "S(4) < 45, bare CNF": (bare_cnf(schur, Schur(45, 4), rng), "found"),
        "21 pigeons, counters": (Pigeonhole(21, 20), "found"),
    }
    for name, (puzzle, *values) in cases.items():
        base = "sat/as-is" if isinstance(puzzle, Dimacs) else "sat/plain"
        for value in ["false"] * bool(given.plain) + values:
            limit = given.plain if value == "false" else given.limit
            outcome = clausework.solve(puzzle, f"{base}:symmetry-breaking={value}", timeout=limit)
            seconds, conflicts = outcome.seconds, outcome.stats.get("conflicts", "?")
            print(
                f"{name:23} {value:5} {outcome.status:10} {seconds.total:5.2f} s, "
                f"{seconds.encode:4.2f} of them building {conflicts:>7} conflicts  "
                f"{outcome.learnt.get('symmetry', '')}".rstrip()
            )


if __name__ == "__main__":
    main()
