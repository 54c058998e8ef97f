"""Permutation groups that are too large to list, and the orbits of sets of points under them.

A stabiliser chain (Sims, 1970; Knuth, 1991) has a level for each of a few *base* points: the
subgroup that fixes the earlier ones, with an element that takes this one to each of its images.
A set's canonical image comes from a search down the chain (Jefferson et al., 2019), which the
set's own symmetries prune as they turn up (McKay, 1981). SymPy has the chain, but not the search.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

#: The image of each point that moves.
Moves = Mapping[int, int]
#: The images of the points 0, 1, ...
Row = tuple[int, ...]


def _then(first: Sequence[int], second: Sequence[int]) -> Row:
    return itemgetter(*first)(second)  # type: ignore[no-any-return]


def _inverse(row: Row) -> Row:
    return tuple(sorted(range(len(row)), key=row.__getitem__))


def _orbits(degree: int, generators: Sequence[Row]) -> list[int]:
    """For each point, the least of its orbit."""
    least = [-1] * degree
    for start in (point for point in range(degree) if least[point] < 0):
        least[start], found = start, [start]
        for point in found:
            for generator in generators:
                if least[image := generator[point]] < 0:
                    least[image] = start
                    found.append(image)
    return least


class _Level:
    """A group, at first trivial. `below` is the stabiliser of `base`."""

    def __init__(self, identity: Row) -> None:
        self.identity, self.base = identity, 0
        self.generators: list[Row] = []
        #: By image of the base: an element that takes it there, and the inverse of that.
        self.to: dict[int, Row] = {}
        self._back: dict[int, Row] = {}
        self.below = self

    def has(self, element: Row) -> bool:
        level = self
        while level.generators:
            if (image := element[level.base]) != level.base:
                if image not in level.to:
                    return False
                element = _then(element, level._back[image])
            level = level.below
        return element == self.identity

    def add(self, element: Row) -> None:
        if self.has(element):
            return
        if not self.generators:
            self.base = next(point for point, image in enumerate(element) if point != image)
            self.to[self.base] = self._back[self.base] = self.identity
            self.below = _Level(self.identity)
        self.generators.append(element)
        products = [(known, element) for known in self.to.values()]
        for first, second in products:
            product = _then(first, second)
            if (image := product[self.base]) in self.to:
                self.below.add(_then(product, self._back[image]))
            else:
                self.to[image], self._back[image] = product, _inverse(product)
                products += ((product, generator) for generator in self.generators)

    @cached_property
    def order(self) -> int:
        return len(self.to) * self.below.order if self.generators else 1

    @cached_property
    def orbits(self) -> list[int]:
        return _orbits(len(self.identity), self.generators)

    def invariant(self, labels: Row) -> list[tuple[int, int]]:
        """What all images under this level have in common: the labels of each orbit."""
        return sorted(zip(self.orbits, labels, strict=True))


class Orbit(NamedTuple):
    #: The same for all sets of one orbit, and for no other.
    form: Hashable
    size: int


class Group:
    """That which some permutations of whole numbers generate.

    Orbits on which it acts alike, as on the colours of each vertex, are worked on as one. So its
    `generators` permute *places*, and the points of a place are its `copies`.

    >>> edges = [(a, b) for a in range(17) for b in range(a)]
    >>> def on_edges(vertex):
    ...     moved = [(max(pair), min(pair)) for pair in (list(map(vertex, e)) for e in edges)]
    ...     return dict(enumerate(map(edges.index, moved)))
    >>> swap, cycle = lambda v: 1 - v if v < 2 else v, lambda v: (v + 1) % 17
    >>> group = Group([on_edges(swap), on_edges(cycle)])
    >>> group.order, group.orbit([0, 1, 2]).size  # 17!, and the triangles
    (355687428096000, 680)
    """

    def __init__(self, permutations: Sequence[Moves]) -> None:
        alike: dict[Any, list[list[int]]] = defaultdict(list)
        moving = defaultdict(list)
        for number, moves in enumerate(permutations):
            for point in (point for point, image in moves.items() if point != image):
                moving[point].append(number)
        for start in sorted(moving):
            if start in moving:
                orbit, index, action = [start], {start: 0}, []
                for point in orbit:
                    for number in moving.pop(point):
                        if (image := permutations[number][point]) not in index:
                            index[image] = len(orbit)
                            orbit.append(image)
                        action.append((number, index[point], index[image]))
                alike[tuple(action)].append(orbit)
        self.copies = sorted(
            chain.from_iterable(zip(*same, strict=True) for same in alike.values())
        )
        self._places = {
            point: (place, copy)
            for place, points in enumerate(self.copies)
            for copy, point in enumerate(points)
        }
        self.generators = list(map(self._on_places, permutations))

    def _on_places(self, moves: Moves) -> Moves:
        places = self._places
        return {places[a][0]: places[b][0] for a, b in moves.items() if a != b}

    def on_points(self, moves: Moves) -> dict[int, int]:
        """A permutation of the places, as one of the points."""
        pairs = (zip(self.copies[a], self.copies[b], strict=True) for a, b in moves.items())
        return dict(chain.from_iterable(pairs))

    def _row(self, moves: Moves) -> Row:
        return tuple(moves.get(place, place) for place in range(len(self.copies)))

    @cached_property
    def _chain(self) -> _Level:
        top = _Level(self._row({}))
        for generator in self.generators:
            top.add(self._row(generator))
        return top

    @property
    def order(self) -> int:
        return self._chain.order

    def has(self, moves: Moves) -> bool:
        moves = {point: image for point, image in moves.items() if point != image}
        if moves.keys() != set(moves.values()) or not moves.keys() <= self._places.keys():
            return False
        own = self._on_places(moves)
        if any(len(self.copies[a]) != len(self.copies[b]) for a, b in own.items()):
            return False
        return self.on_points(own) == moves and self._chain.has(self._row(own))

    def _labels(self, points: Iterable[int]) -> Row:
        """For each place, a bit for each of its copies that is among the points."""
        labels = [0] * len(self.copies)
        for place, copy in filter(None, map(self._places.get, points)):
            labels[place] |= 1 << copy
        return tuple(labels)

    def orbit(self, points: Iterable[int]) -> Orbit:
        """Of a set. Points that never move are no part of its form."""
        search = _Search(self._labels(points))
        search.visit(self._chain, self._chain.identity, [])
        return Orbit(min(search.leaves), self.order // search.stabiliser_order())

    def images(
        self, points: Iterable[int], may_be: Callable[[dict[int, bool]], bool]
    ) -> Iterator[list[int]]:
        """Those of a set, lazily, without the points that never move.

        Each is decided a few points at a time, for as long as `may_be({point: is in it})` holds.
        """
        open_ones, seen = [(self._chain, self._labels(points))], set()
        while open_ones:
            level, labels = node = open_ones.pop()
            if node in seen:
                continue
            seen.add(node)
            mixed = {o for o, label in zip(level.orbits, labels, strict=True) if label != labels[o]}
            decided = {
                point: bool(label >> copy & 1)
                for orbit, label, own in zip(level.orbits, labels, self.copies, strict=True)
                if orbit not in mixed
                for copy, point in enumerate(own)
            }
            if not may_be(decided):
                continue
            if mixed:
                open_ones += ((level.below, _then(to, labels)) for to in level.to.values())
            else:
                yield [point for point, is_in in decided.items() if is_in]


class _Search:
    """A node is an image of the labels. Its path has the places that went to the base points."""

    def __init__(self, labels: Row) -> None:
        self._labels = labels
        #: By image: the element and the path that led there first, and the level that fixes it.
        self.leaves: dict[Row, tuple[Row, list[int], _Level]] = {}
        self._symmetries: list[Row] = []

    def visit(self, level: _Level, element: Row, path: list[int]) -> int:
        """Gives the depth from which the search goes on."""
        labels = _then(element, self._labels) if element else ()
        if not labels or _then(level.orbits, labels) == labels:
            return self._leaf(labels, element, path, level)
        alike = defaultdict(list)
        for image, to in level.to.items():
            alike[tuple(level.below.invariant(_then(to, labels)))].append(image)
        tried: list[int] = []
        for image in min(alike.items(), key=lambda item: (len(item[1]), item[0]))[1]:
            if tried and not self._orbit(element[image], path).isdisjoint(tried):
                continue
            tried.append(element[image])
            child = _then(level.to[image], element)
            if (depth := self.visit(level.below, child, [*path, element[image]])) < len(path):
                return depth
        return len(path)

    def _leaf(self, labels: Row, element: Row, path: list[int], level: _Level) -> int:
        earlier, its_path, _ = self.leaves.setdefault(labels, (element, path, level))
        if its_path is path:
            return len(path)
        self._symmetries.append(_then(_inverse(earlier), element))
        # From where the two paths part, this branch is an image of the earlier one.
        return next(depth for depth, place in enumerate(path) if place != its_path[depth])

    def _orbit(self, place: int, path: list[int]) -> set[int]:
        fixing = [row for row in self._symmetries if all(row[p] == p for p in path)]
        found, seen = [place], {place}
        for known in found:
            found += (new := {row[known] for row in fixing} - seen)
            seen |= new
        return seen

    def stabiliser_order(self) -> int:
        _, path, level = next(iter(self.leaves.values()))
        order = level.order
        for depth, place in enumerate(path if self._symmetries else ()):
            order *= len(self._orbit(place, path[:depth]))
        return order
