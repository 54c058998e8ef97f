"""Groups against the list of their elements."""

from itertools import combinations
from math import comb, factorial
from random import Random

import pytest

from clausework.puzzles.groups import Group
from tests.support.symmetric import elements, on_edges, random_generators, seeds


@pytest.mark.parametrize("seed", seeds(20, 300))
def test_orders_orbits_and_members_are_those_of_the_listed_group(seed):
    rng = Random(seed)
    generators = random_generators(rng, range(n := rng.randint(2, 6)))
    points = range(n)
    if seed % 2:  # on the edges, which makes the search branch
        generators, points = [on_edges(each, n) for each in generators], range(comb(n, 2))
    else:  # twice alike
        generators = [{**g, **{a + n: b + n for a, b in g.items()}} for g in generators]
        points = range(2 * n)
    group, listed = Group(generators), elements(generators, points)
    assert group.order == len(listed)
    moved = {point for own in group.copies for point in own}
    forms = {}
    for _ in range(12):
        chosen = [point for point in moved if rng.random() < 0.4]
        orbit = frozenset(frozenset(map(element.get, chosen)) for element in listed)
        (found,) = {group.orbit(image) for image in rng.choices(list(orbit), k=4)}
        assert found.size == len(orbit)
        assert forms.setdefault(found.form, orbit) == orbit
        assert set(map(frozenset, group.images(chosen, lambda decided: True))) == orbit
        other = dict(zip(points, rng.sample(points, len(points)), strict=True))
        assert group.has(other) == (other in listed)
        assert group.has(rng.choice(listed))


@pytest.mark.parametrize(
    ("has_edge", "symmetries"),
    [
        (lambda a, b: (b - a) in (1, 2, 4, 8, 9, 13, 15, 16), 136),  # Paley's graph
        (lambda a, b: a // 2 == b // 2, factorial(8) * 2**8),
        (lambda a, b: a < 8 <= b, factorial(8) * factorial(9)),
        (lambda a, b: b - a == 1, 2),
    ],
)
def test_graphs_on_17_vertices_have_their_known_symmetries(has_edge, symmetries):
    cycle = {v: (v + 1) % 17 for v in range(17)}
    group = Group([on_edges({0: 1, 1: 0}, 17), on_edges(cycle, 17)])
    edges = [i for i, edge in enumerate(combinations(range(17), 2)) if has_edge(*edge)]
    assert group.orbit(edges).size == factorial(17) // symmetries
