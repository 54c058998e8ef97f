"""The puzzles that a family makes itself: by its generator, as samples, and as its example."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import prod
from random import Random
from typing import Any, NamedTuple, TypeVar

from clausework.blame import origin
from clausework.errors import InputError, Unsupported
from clausework.puzzles.families import Family, calling
from clausework.puzzles.fields import is_same, validated
from clausework.puzzles.rules import Rules

T = TypeVar("T")

#: What samples are for: a quick or a full audit, measuring propagation, and showing a formula's
#: shape. Each has so many puzzles from the generator.
_DRAWS = {"quick": 3, "full": 18, "propagation": 0, "shape": 1}


class Sample(NamedTuple):
    """A puzzle for the audit that comes with solutions; where there is a cost, optimal ones."""

    puzzle: Any
    solutions: Sequence[Any]
    #: Whether there is no other solution.
    exhaustive: bool = True


def _puzzle_of(given: Any) -> Any:
    return given.puzzle if isinstance(given, Sample) else given


def some_of(rng: Random, population: Iterable[T], size: int) -> list[T]:
    """At most so many, in their order."""
    listed = list(population)
    return [listed[i] for i in sorted(rng.sample(range(len(listed)), min(size, len(listed))))]


def takes_sides(generator: Callable[..., Any]) -> bool:
    """A generator is `(height, width, rng, **options)`, or else `(rng, **options)`."""
    return list(inspect.signature(generator).parameters)[:2] == ["height", "width"]


def generated(family: Family, *arguments: Any, **options: Any) -> Any:
    return _made_by(
        family, family.generate, calling(family.puzzle, family.generate, *arguments, **options)
    )


def _made_by(family: Family, function: Callable[..., Any], given: Any) -> Any:
    try:
        validated(family, _puzzle_of(given))
    except InputError as error:
        raise (error if error.file else InputError(error.cause, *origin(function))) from None
    return given


def samples_of(family: Family, purpose: str, rng: Random) -> Iterator[Any]:
    """Puzzles and `Sample`s, from small to large."""
    draws = family.has("generate") and not takes_sides(family.generate)
    if not (draws or family.has("samples")):
        raise Unsupported(
            f"the family {family.name} lacks puzzles to try; give its class the class method "
            "samples(cls), with tiny puzzles, or generate(cls, rng)"
        )
    if family.has("samples") and "purpose" in inspect.signature(family.samples).parameters:
        for each in calling(family.puzzle, family.samples, rng, purpose):
            yield _made_by(family, family.samples, each)
        return
    listed = calling(family.puzzle, family.samples) if family.has("samples") else []
    if not isinstance(listed, Iterable) or not ((listed := list(listed)) or draws):
        raise InputError("samples returned no puzzle", *origin(family.samples))
    yield from sorted((_made_by(family, family.samples, each) for each in listed), key=assignments)
    drawn: list[Any] = []
    if purpose == "propagation" and not listed:
        purpose = "quick"
    for _ in range(_DRAWS[purpose] if draws else 0):
        puzzle = generated(family, rng)
        if not any(is_same(puzzle, other) for other in drawn):
            drawn.append(puzzle)
    yield from sorted(drawn, key=assignments)


def assignments(given: Any) -> int:
    """How many ways there are to give values to the keys of a puzzle or a sample."""
    rules = Rules(_puzzle_of(given))
    return prod(map(len, rules.domains.values())) if rules.has_keys else 0


def typical(family: Family, rng: Random) -> Any:
    """A puzzle on which to show a formula's shape."""
    *_, last = samples_of(family, "shape", rng)
    return _puzzle_of(last)


def example_of(family: Family) -> Any:
    return family.example if family.has("example") else typical(family, Random(0))
