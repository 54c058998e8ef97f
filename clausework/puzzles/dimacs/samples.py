"""Formulas to try: a public set, and those for an audit.

The audit's have empty clauses, repeated literals and unused variables among them.
"""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from random import Random

from clausework.puzzles.dimacs import Dimacs
from clausework.puzzles.files.corpora import Corpus
from clausework.puzzles.sampling import some_of

CORPORA = (
    Corpus(
        "miplib",
        "0-1 problems of MIPLIB, in OPB as RoundingSat's tests have them",
        "bernborgess/roundingsat",
        "67141166c964eb92bcd4466973ad700a54dcfb6c",
        "The repository is under MIT, copyright Jan Elffers and others.",
        "dimacs",
        Path(__file__).with_name("corpora.csv"),
    ),
)

_TINY_CLAUSES = [[], [1], [-1], [2], [1, 1], [1, -1], [1, 2], [-1, 2], [-1, -2]]
_SEEDED_VARIABLES = range(3, 8)
_SAMPLE = 24


def samples(rng: Random, purpose: str) -> Iterator[Dimacs]:
    if purpose == "shape":
        yield Dimacs(20, _drawn(rng, 20, 60))
    elif purpose == "propagation":
        yield from _seeded(rng, repeats=3)
    else:
        yield from _tiny(rng, quick=purpose == "quick")
        yield from _seeded(rng, repeats=1 if purpose == "quick" else 6)


def _tiny(rng: Random, quick: bool) -> Iterator[Dimacs]:
    every = [Dimacs(2, [])]
    for size in (1, 2, 3):
        for clauses in combinations(_TINY_CLAUSES, size):
            every += [Dimacs(2, clauses), Dimacs(2, clauses[2:], clauses[:2], [2, 1][:size])]
    return iter(some_of(rng, every, _SAMPLE) if quick else every)


def _seeded(rng: Random, repeats: int) -> Iterator[Dimacs]:
    for variables in _SEEDED_VARIABLES:
        for _ in range(repeats):
            yield Dimacs(variables, _drawn(rng, variables, 2 * variables))
            hard, soft = _drawn(rng, variables, variables), _drawn(rng, variables, variables)
            yield Dimacs(variables, hard, soft, rng.choices(range(6), k=variables))


def _drawn(rng: Random, variables: int, clauses: int) -> list[list[int]]:
    literals = [sign * variable for variable in range(1, variables + 1) for sign in (1, -1)]
    return [rng.choices(literals, k=rng.choice([1, 2, 2, 3, 3, 3])) for _ in range(clauses)]
