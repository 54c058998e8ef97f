"""Boards with weights, in every width of integer that the kernels have."""

from itertools import product
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clausework
from clausework import Berlekamp
from clausework.solvers.berlekamp import textbook
from clausework.solvers.berlekamp.native import bounds, branching, profile
from clausework.solvers.berlekamp.native.planning import SEARCHES, plan
from clausework.solvers.berlekamp.native.problem import Problem
from clausework.worker.run import Request, Run
from tests.support.oracles import berlekamp as oracle
from tests.support.running import run_here

NATIVE = [
    "native/numpy",
    "native/enumerate",
    "native/branch-and-bound",
    "native/branch-and-bound:bound=suffix-optima",
]
FORMULAS = ["sat/per-bulb", "sat/row-switches", "sat/prefix-bounds"]
BIT_VECTORS = ["z3/bitvector", "z3/bitvector-rows", "z3/bitvector-prefix"]


@st.composite
def puzzles(draw, m=10, n=36, greatest=(1, 3, 100, 5000, 10**7, 10**12)):
    m, n, most = draw(st.integers(1, m)), draw(st.integers(1, n)), draw(st.sampled_from(greatest))
    rng, filled = Random(draw(st.integers(0, 10**6))), draw(st.sampled_from([1, 1, 0.4]))
    rows = [
        [rng.randint(-most, most) * (rng.random() < filled) for _ in range(n)] for _ in range(m)
    ]
    presses = draw(st.none() | st.integers(0, 4) | st.integers(0, m + n + 2))
    turned = draw(st.booleans())
    return Berlekamp(weights=list(zip(*rows, strict=True)) if turned else rows, presses=presses)


@pytest.mark.parametrize("method", ["textbook/row-sets", *NATIVE, *FORMULAS, *BIT_VECTORS])
@settings(max_examples=12)
@given(puzzles(3, 4, greatest=(1, 2, 9)), st.sampled_from(Berlekamp.conventions))
def test_against_brute_force(method, puzzle, convention):
    expected = oracle.solutions(puzzle, convention)
    counted = run_here(puzzle, method, "count", convention=convention)
    assert (counted.count, counted.solutions[0].lit) == (len(expected), oracle.optimum(puzzle))
    unique = run_here(puzzle, method, "unique", convention=convention)
    assert unique.status == ("unique" if len(expected) == 1 else "multiple")


@pytest.mark.parametrize("method", NATIVE)
@settings(max_examples=40)
@given(puzzles())
def test_against_plain_python(method, puzzle):
    expected = run_here(puzzle, "textbook/row-sets", "count", convention="switch-sets")
    counted = run_here(puzzle, method, "count", convention="switch-sets")
    assert (counted.count, counted.solutions[0].lit) == (expected.count, expected.solutions[0].lit)
    assert bounds.lower_bound(puzzle) <= expected.solutions[0].lit


@pytest.mark.parametrize("search", ["enumeration", "rotations", "suffix-optima"])
@settings(max_examples=30)
@given(puzzles(), st.integers(0, 20))
def test_each_row_set_that_reaches_the_goal_comes_exactly_once(search, puzzle, rank):
    problem = Problem.of(puzzle)
    every = np.array([(0, *rest) for rest in product((0, 1), repeat=problem.m - 1)], np.uint8)
    excesses = problem.evaluate(every)
    least = int(np.sort(excesses[excesses >= -puzzle.total])[-1 - rank :][0])
    with pytest.MonkeyPatch.context() as patch:  # small boards too get their rows in another order
        patch.setattr(branching, "_ORDERED_WEIGHTED_ROWS", range(99))
        parts = SEARCHES[search](problem, problem.goal(least), Run(Request(threads=2)))
        found = np.concatenate([batch.row_sets for part in parts for batch in part])
    found = found[problem.evaluate(found) >= least]
    assert sorted((found ^ found[:, :1]).tolist()) == every[excesses >= least].tolist()


@pytest.mark.parametrize("method", [*NATIVE, "z3/bitvector"])
@pytest.mark.parametrize("total", [2**15, 2**16, 2**29, 2**31, 2**32, 10**15 - 1])
def test_sums_at_the_end_of_each_type(method, total):
    """All the weight lies in one column, or in two that share a lane."""
    for heavy, change in product([(0,), (0, 16)], (-1, 0)):
        each = total // (2 * len(heavy))
        top = [each if c in heavy else 1 for c in range(17 if "native" in method else 2)]
        low = [-each + 8 - change if c in heavy else 0 for c in range(len(top))]
        top[0] -= 8
        puzzle = Berlekamp(weights=[top, low])
        (solution,) = run_here(puzzle, method, limit=1).solutions
        assert (solution.lit, solution.excess) == (0, puzzle.total)
        problem = Problem.of(puzzle)
        for search in ("enumeration", "rotations"):  # with no first guess to hide a miss
            parts = SEARCHES[search](problem, problem.goal(puzzle.total), Run())
            assert sum(len(batch.row_sets) for part in parts for batch in part) == 1


@pytest.mark.parametrize("method", ["textbook/row-sets", *NATIVE])
def test_empty_lines_are_not_searched(method):
    puzzle = Berlekamp(weights=np.pad([[3, -2], [4, 5]], 30))
    assert run_here(puzzle, method, "unique").status == "unique"
    assert run_here(puzzle, method, "count", convention="switch-sets").count == 2**121


@settings(max_examples=15)
@given(puzzles(4, 4))
def test_profile(puzzle):
    free = Berlekamp(weights=puzzle.weights)
    expected = [oracle.optimum(free.with_settings(presses=k)) for k in range(sum(free.shape) + 2)]
    assert textbook.lit_by_presses(textbook.lit_by_size(free)) == expected
    assert profile.profile(free, Run()) == expected


@pytest.mark.parametrize(("order", "excess"), [(4, 120), (6, 540)])
def test_fishburn_and_reeds(order, excess):
    """Their value for the vectors with two entries of ±1 (SIAM J. Discrete Math. 7, 1994)."""
    unit = np.eye(order, dtype=int)
    vectors = np.array(
        [unit[a] + s * unit[b] for s in (1, -1) for b in range(order) for a in range(b)]
    )
    puzzle = Berlekamp(weights=3 * vectors @ vectors.T - 4 * np.eye(len(vectors), dtype=int))
    assert clausework.solve(puzzle).solutions[0].excess == excess


def test_one_very_heavy_bulb_leaves_a_board_within_reach():
    weights = np.array(clausework.generate("berlekamp", 38, seed=1, weights=100).weights)
    weights[3, 4] = 10**9
    seconds, search = plan(Problem.of(Berlekamp(weights=weights)), 0, 1e9)
    assert (search, seconds < 10) == ("suffix-optima", True)  # an estimate, from counted nodes
