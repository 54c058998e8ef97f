"""A puzzle's symmetries, and which solutions a counting convention tells apart.

A symmetry permutes the pairs (key, value). The solutions that symmetries map to each other are an
*orbit*. Where a family counts orbits by default, its methods need list only one solution of each,
and the other conventions follow from that. Large orbits are not listed, but left to `groups`.
"""

import reprlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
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
from clausework.puzzles.groups import Group, Orbit
from clausework.puzzles.rules import Assignment, Rules
from clausework.puzzles.solutions import Key, Solution, plain_key

Pair = tuple[Key, Any]

#: An orbit of up to so many solutions is quicker to list than to reason about.
SMALL_ORBIT = 48
#: A group has a point for each pair of the keys that move. With more, its orbits are listed.
_MOST_PAIRS = 2_000_000


class Symmetry(NamedTuple):
    move: Callable[[Key, Any], Pair]
    #: If so, a solution counts as one with its image, but that image may break a rule.
    is_partial: bool = False
    #: No other key's pairs move. None if that is not known.
    keys: frozenset[Key] | None = None

    def image(self, values: Assignment) -> Assignment:
        moved = dict(map(self.move, values.keys(), values.values()))
        if moved.keys() != values.keys():
            raise CheckFailed("a declared symmetry maps a solution to two values of one key")
        return moved


def symmetries(rules: Rules) -> list[Symmetry]:
    """Those that the puzzle declares. They generate its group."""
    found = []
    for method in ("symmetries", "partial_symmetries"):
        if not isinstance(listed := ask(rules.puzzle, method) or (), Iterable):
            cause = f"{method} must return a list of symmetries, not {reprlib.repr(listed)}"
            raise mistake_in(rules.puzzle, method, cause)
        for given in listed:
            try:
                found.append(_symmetry(rules, given)._replace(is_partial=method != "symmetries"))
            except ValueError as error:
                raise mistake_in(rules.puzzle, method, error) from None
    return found


def _symmetry(rules: Rules, given: Any) -> Symmetry:
    if callable(given):
        return Symmetry(given)
    if not isinstance(given, Mapping):
        raise ValueError(f"a symmetry is a dictionary, not {reprlib.repr(given)}")
    moves: dict[Any, Any] = {plain_key(a): plain_key(b) for a, b in given.items()}
    for lost in moves.keys() - moves.values():
        raise ValueError(f"a symmetry must be a permutation, but nothing is mapped to {lost!r}")
    if rules.has_atoms and moves.keys() <= rules.domains.keys():
        return Symmetry(lambda atom, value: (moves.get(atom, atom), value), keys=frozenset(moves))
    for pair in moves:
        is_pair = isinstance(pair, tuple) and len(pair) == 2
        if not (is_pair and pair[1] in rules.domains.get(pair[0], ())):
            what = "one of the atoms" if rules.has_atoms else "a key with one of its values"
            raise ValueError(f"a symmetry moves {pair!r}, which is not {what}")
    return Symmetry(lambda *pair: moves.get(pair, pair), keys=frozenset(key for key, _ in moves))


class PairGroup(Group):
    """Its points are the indices of `pairs`: all those of the keys that some symmetry moves."""

    def __init__(self, rules: Rules, keys: list[Key], generators: list[Symmetry]) -> None:
        shown = set(keys)
        moved: list[dict[Pair, Pair]] = []
        for symmetry in generators:
            own = keys if symmetry.keys is None else shown & symmetry.keys
            pairs = ((key, value) for key in own for value in rules.domains[key])
            moved.append({pair: image for pair in pairs if (image := symmetry.move(*pair)) != pair})
            for lost in moved[-1].keys() - moved[-1].values():
                cause = f"a symmetry must be a permutation, but nothing is mapped to {lost!r}"
                raise mistake_in(rules.puzzle, "symmetries", cause)
        moving = {key for moves in moved for key, _ in moves}
        self.pairs = [(key, v) for key in keys if key in moving for v in rules.domains[key]]
        self.fixed_keys = [key for key in keys if key not in moving]
        self.index = index = {pair: point for point, pair in enumerate(self.pairs)}
        super().__init__([{index[a]: index[b] for a, b in moves.items()} for moves in moved])
        movable = {point for points in self.copies for point in points}
        self._fixed_points = set(range(len(self.pairs))) - movable

    def points(self, values: Assignment) -> list[int]:
        return [self.index[pair] for pair in values.items() if pair in self.index]

    def orbit_of(self, values: Assignment) -> Orbit:
        form, size = self.orbit(points := self.points(values))
        fixed = [*map(values.__getitem__, self.fixed_keys)]
        return Orbit((form, *sorted(self._fixed_points.intersection(points)), *fixed), size)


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

    def __init__(self, puzzle: object, name: str | None = None, *, by_orbits: bool = False) -> None:
        """`by_orbits` is for a method that lists orbits whatever the convention."""
        self.rules, self.name = Rules(puzzle), convention_name(puzzle, name)
        levels = family_of(puzzle).conventions
        self.level = levels[self.name]
        #: Whether an identity is that of a whole orbit.
        self.lists_orbits = by_orbits or UP_TO_SYMMETRY in (self.level, next(iter(levels.values())))
        self._puzzle = puzzle
        #: The last solution whose orbit was asked for, since its weight follows its identity.
        self._last: tuple[Solution, Orbit] | None = None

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

    def _group_of(self, generators: list[Symmetry]) -> PairGroup | None:
        keys, domains = self.shown_keys, self.rules.domains
        moved = {key for each in generators for key in (keys if each.keys is None else each.keys)}
        if sum(len(domains[key]) for key in moved) > _MOST_PAIRS:
            return None
        return PairGroup(self.rules, keys, generators)

    @cached_property
    def group(self) -> PairGroup | None:
        """None if the domains are too large for it."""
        return self._group_of(self.symmetries)

    @cached_property
    def breakable_group(self) -> PairGroup | None:
        """Without the partial symmetries, whose images need not be solutions."""
        whole = [symmetry for symmetry in self.symmetries if not symmetry.is_partial]
        return self._group_of(whole) if whole else None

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
            return self._orbit(solution).form
        if has_method(kind, "labellings") or ask(self._puzzle, "shown_keys") is not None:
            return self._shown(self.rules.values(solution))
        return solution

    def orbit_size(self, solution: Solution) -> int:
        return self._orbit(solution).size

    @cached_property
    def has_small_orbits(self) -> bool:
        """Those of a single symmetry count as small, which spares a look at every pair."""
        return len(self.symmetries) < 2 or not self.group or self.group.order <= SMALL_ORBIT

    def _orbit(self, solution: Solution) -> Orbit:
        """Its form depends on the orbit alone, and not on whether the group has been needed."""
        if self._last and self._last[0] is solution:
            return self._last[1]
        values, group = self.rules.values(solution), vars(self).get("group")
        orbit = group and group.orbit_of(values)
        if not orbit or orbit.size <= SMALL_ORBIT:
            images = map(self._shown, self.images(values))
            listed = list(islice(images, SMALL_ORBIT + 1))
            if len(listed) > SMALL_ORBIT and self.group:
                orbit = self.group.orbit_of(values)
            else:
                listed += images
                orbit = Orbit(min(listed), len(listed))
        self._last = solution, orbit
        return orbit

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

    def false_symmetry(self, solution: Solution) -> str | None:
        """How a symmetry maps this solution to something else than one of the same cost."""
        rules = self.rules
        if not rules.check(solution):  # no fault of a symmetry's
            return None
        for number, symmetry in enumerate(self.symmetries, 1):
            try:
                image = rules.solution(symmetry.image(rules.values(solution)))
            except CheckFailed as error:
                return f"symmetry {number} is none: {error}"
            if (broken := rules.fault(image)) and not symmetry.is_partial:
                return f"symmetry {number} is none: in the image of a solution, {broken}"
            if not broken and rules.cost(image) != rules.cost(solution):
                return f"symmetry {number} is none: it changes the cost of a solution"
        return None

    def check_images(self, solution: Solution) -> None:
        if fault := self.false_symmetry(solution):
            raise CheckFailed(fault)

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
        if self.lists_orbits and self.symmetries and not self.has_partial_symmetries:
            return self.orbit_size(solution) * self.labellings_per_solution
        return sum(1 for _ in self.alike(solution)) * self.labellings_per_solution

    @cached_property
    def labellings_per_solution(self) -> int:
        if self.level != LABELLED:
            return 1
        return int(ask(self._puzzle, "labellings_per_solution", default=1))
