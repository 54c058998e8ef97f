"""A puzzle's symmetries, and which solutions a counting convention tells apart.

A symmetry permutes the pairs (key, value). The solutions that symmetries map to each other are an
*orbit*. Where a family counts orbits by default, its methods need list only one solution of each,
and the other conventions follow from that.
"""

import reprlib
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from clausework.errors import CheckFailed, unknown_name
from clausework.puzzles.families import (
    LABELLED,
    UP_TO_SYMMETRY,
    ask,
    family_of,
    has_method,
    mistake_in,
)
from clausework.puzzles.rules import Assignment, Rules
from clausework.puzzles.solutions import Key, Solution, plain_key

Pair = tuple[Key, Any]


class Symmetry(NamedTuple):
    move: Callable[[Key, Any], Pair]
    #: If so, a solution counts as one with its image, but that image may break a rule.
    is_partial: bool = False

    def image(self, values: Assignment) -> Assignment:
        moved = dict(map(self.move, values.keys(), values.values()))
        if moved.keys() != values.keys():
            raise CheckFailed("a declared symmetry maps a solution to two values of one key")
        return moved


def symmetries(rules: Rules) -> list[Symmetry]:
    """Those that the puzzle declares. They generate its group."""
    found = []
    for method in ("symmetries", "partial_symmetries"):
        for given in ask(rules.puzzle, method, default=()) or ():
            try:
                found.append(Symmetry(_as_function(rules, given), method != "symmetries"))
            except ValueError as error:
                raise mistake_in(rules.puzzle, method, error) from None
    return found


def _as_function(rules: Rules, given: Any) -> Callable[[Key, Any], Pair]:
    if callable(given):
        return given  # type: ignore[no-any-return]
    if not isinstance(given, Mapping):
        raise ValueError(f"a symmetry is a dictionary, not {reprlib.repr(given)}")
    moves: dict[Any, Any] = {plain_key(a): plain_key(b) for a, b in given.items()}
    for lost in moves.keys() - moves.values():
        raise ValueError(f"a symmetry must be a permutation, but nothing is mapped to {lost!r}")
    if rules.has_atoms and moves.keys() <= rules.domains.keys():
        return lambda atom, value: (moves.get(atom, atom), value)
    for pair in moves:
        is_pair = isinstance(pair, tuple) and len(pair) == 2
        if not (is_pair and pair[1] in rules.domains.get(pair[0], ())):
            what = "one of the atoms" if rules.has_atoms else "a key with one of its values"
            raise ValueError(f"a symmetry moves {pair!r}, which is not {what}")
    return lambda *pair: moves.get(pair, pair)


def convention_name(puzzle: object, name: str | None = None) -> str:
    """The named convention, validated, or the default one."""
    family = family_of(puzzle)
    if name is not None and name not in family.conventions:
        raise unknown_name(f"{family.name} convention", name, family.conventions)
    return name or next(iter(family.conventions))


class Convention:
    """One way to count the solutions of one puzzle.

    Methods list solutions, shared code keeps one of each `identity`, and that one stands for its
    `variants`.
    """

    def __init__(self, puzzle: object, name: str | None = None) -> None:
        self.rules, self.name = Rules(puzzle), convention_name(puzzle, name)
        levels = family_of(puzzle).conventions
        self.level = levels[self.name]
        #: Whether an identity is that of a whole orbit.
        self.lists_orbits = UP_TO_SYMMETRY in (self.level, next(iter(levels.values())))
        self._puzzle = puzzle

    @cached_property
    def symmetries(self) -> list[Symmetry]:
        return symmetries(self.rules)

    @property
    def has_partial_symmetries(self) -> bool:
        return any(symmetry.is_partial for symmetry in self.symmetries)

    @cached_property
    def shown_keys(self) -> list[Key]:
        """Solutions that agree on these count as one."""
        shown = ask(self._puzzle, "shown_keys")
        return list(self.rules.domains if shown is None else shown)

    def _shown(self, values: Assignment) -> tuple[Any, ...]:
        return tuple(map(values.__getitem__, self.shown_keys))

    def identity(self, solution: Solution) -> Hashable:
        """It prints alike in every process."""
        kind = type(self._puzzle)
        groups = self.lists_orbits or has_method(kind, "shown_keys")
        if groups and has_method(kind, "canonical_form"):
            form: Hashable = ask(self._puzzle, "canonical_form", self.rules.as_argument(solution))
            return form
        if self.lists_orbits and self.symmetries:
            return min(map(self._shown, self.images(self.rules.values(solution))))
        if has_method(kind, "labellings") or ask(self._puzzle, "shown_keys") is not None:
            return self._shown(self.rules.values(solution))
        return solution

    def images(self, values: Assignment) -> Iterator[Assignment]:
        """The different ones under the whole group, lazily, and these values first."""
        yield values
        found, seen = [values], {self._shown(values)}
        for known in found:
            for image in (symmetry.image(known) for symmetry in self.symmetries):
                if (shown := self._shown(image)) not in seen:
                    seen.add(shown)
                    found.append(image)
                    yield image

    def check_images(self, solution: Solution) -> None:
        """Raise if a symmetry maps this solution to something else than one of the same cost."""
        rules = self.rules
        if not rules.check(solution):  # no fault of a symmetry's
            return
        for number, symmetry in enumerate(self.symmetries, 1):
            image = rules.solution(symmetry.image(rules.values(solution)))
            if (broken := rules.fault(image)) and not symmetry.is_partial:
                raise CheckFailed(
                    f"symmetry {number} is none: in the image of a solution, {broken}"
                )
            if not broken and rules.cost(image) != rules.cost(solution):
                raise CheckFailed(f"symmetry {number} is none: it changes the cost of a solution")

    def orbit(self, solution: Solution) -> Iterator[Solution]:
        """Lazily, and this solution first."""
        yield solution
        if not self.symmetries:
            return
        images = self.images(self.rules.values(solution))
        next(images)
        for image in map(self.rules.solution, images):
            if not self.has_partial_symmetries or self.rules.check(image):
                yield image

    def alike(self, solution: Solution) -> Iterator[Solution]:
        """The solutions of the same identity, but for their labellings."""
        return self.orbit(solution) if self.lists_orbits else iter([solution])

    def variants(self, solution: Solution) -> Iterator[Solution]:
        """The solutions of the same identity that this convention tells apart."""
        if self.level == UP_TO_SYMMETRY:
            yield solution
        elif self.level == LABELLED and has_method(type(self._puzzle), "labellings"):
            for each in self.alike(solution):  # lazily, since there can be very many
                yield from self._puzzle.labellings(each)  # type: ignore[attr-defined]
        else:
            yield from self.alike(solution)

    def weight(self, solution: Solution) -> int:
        """How many `variants` there are."""
        if self.level == UP_TO_SYMMETRY:
            return 1
        alike: Iterator[object] = self.alike(solution)
        if self.lists_orbits and not self.has_partial_symmetries:  # no solution need be made
            alike = self.images(self.rules.values(solution))
        return sum(1 for _ in alike) * self.labellings_per_solution

    @cached_property
    def labellings_per_solution(self) -> int:
        if self.level != LABELLED:
            return 1
        return int(ask(self._puzzle, "labellings_per_solution", default=1))
