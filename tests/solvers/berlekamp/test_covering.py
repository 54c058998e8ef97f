from itertools import combinations_with_replacement, permutations

import numpy as np
import pytest

from clausework import Berlekamp
from clausework.solvers.berlekamp.native import radius, syndromes
from clausework.solvers.berlekamp.native.radius import Quest
from clausework.worker.run import Request, Run
from tests.support.running import run_here

#: OEIS A005311.
SQUARE_RADII = [0, 1, 2, 4, 7, 11, 16, 22, 27, 35, 43, 54]


def _radius(module, height, width, threads=1):
    found = module.narrow(height, width, Run(Request(threads=threads)))
    worst = Berlekamp(found.board)
    assert worst.shape == (height, width)
    lit = run_here(worst, "textbook/row-sets", limit=1).solutions[0].lit
    assert found.lower == found.upper == lit
    return lit


def test_published_square_radii():
    assert [_radius(radius, n, n, threads=1 + n % 2) for n in range(1, 13)] == SQUARE_RADII


def test_published_rectangles():
    assert _radius(radius, 5, 15) == _radius(radius, 15, 5) == 23
    for m in (*range(1, 12), 99, 1000):
        assert (_radius(radius, m, 2), _radius(radius, 3, m)) == (m // 2, 3 * m // 4)


def test_boards_wider_than_the_number_of_different_columns():
    assert (_radius(radius, 4, 9), _radius(radius, 10, 4)) == (10, 12)


def test_no_hadamard_matrix_is_built_once_the_bounds_meet(monkeypatch):
    monkeypatch.setattr(radius, "sylvester", lambda order: pytest.fail("it was built"))
    assert _radius(radius, 3, 1000) == 750


def _sizes(fewest_bits, most_bits):
    sizes = [(m, n) for m in range(1, 7) for n in range(m, 12)]
    return [(m, n) for m, n in sizes if fewest_bits <= (m - 1) * (n - 1) <= most_bits]


@pytest.mark.parametrize(
    "sizes", [_sizes(0, 18), pytest.param(_sizes(19, 28), marks=pytest.mark.full)]
)
def test_the_two_methods_agree(sizes):
    for m, n in sizes:
        assert _radius(radius, m, n) == _radius(syndromes, n, m), (m, n)


def _class_of(columns, m):
    """The least of a board's images under all switches and orders of rows."""
    full = (1 << m) - 1
    return min(
        tuple(sorted(min(word ^ rows, word ^ rows ^ full) for word in words))
        for order in permutations(range(m))
        for words in [[sum((c >> r & 1) << i for i, r in enumerate(order)) for c in columns]]
        for rows in range(1 << m - 1)
    )


def _excess(columns, m):
    return max(sum(abs(m - 2 * (c ^ rows).bit_count()) for c in columns) for rows in range(1 << m))


def _leaves(quest, orderly):
    boards = np.zeros((1, quest.n), np.uint16)
    for d in range(1, quest.m):
        (children,) = quest.children(boards, d, orderly, 1 << 62)
        boards = np.unique(children.columns, axis=0)
    return boards.tolist()


@pytest.mark.parametrize("excess", [10, 12, 20])
def test_every_class_within_the_excess_is_reached_once(excess):
    boards = ((0, *rest) for rest in combinations_with_replacement(range(8), 4))
    expected = {_class_of(board, 4) for board in boards if _excess(board, 4) <= excess}
    leaves = _leaves(Quest(4, 5, excess), orderly=True)
    assert sorted(_class_of(leaf, 4) for leaf in leaves) == sorted(expected)
    assert expected


@pytest.mark.parametrize(("m", "n", "excess"), [(7, 7, 21), (8, 8, 24), (9, 9, 27), (6, 11, 26)])
def test_orderly_generation_loses_no_class(m, n, excess):
    quest = Quest(m, n, excess)
    leaves = _leaves(quest, orderly=True)
    assert leaves == _leaves(quest, orderly=False) != []
    assert all(_excess(leaf, m) <= excess for leaf in leaves[:50])
