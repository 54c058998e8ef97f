"""The reference boards: optimum, number of optimal boards and every k, by each method in reach."""

import pytest

import clausework
from clausework.solvers.berlekamp.native import profile
from clausework.worker.run import Run
from tests.support.data import DATA, expected, needs_data
from tests.support.running import run_here

pytestmark = needs_data

#: The most bulbs of a board that a method gets in the default run, and in the full one.
REACH = {
    "auto": (784, 1600),
    "native/enumerate": (144, 1280),
    "native/branch-and-bound": (144, 1600),
    "native/branch-and-bound:bound=suffix-optima": (64, 784),
    "native/branch-and-bound:bound=blocks": (64, 784),
    "textbook/row-sets": (36, 256),
    "textbook/brute-force": (9, 36),
    "sat/per-bulb": (9, 64),
    "sat/per-bulb/rc2": (9, 49),
    "sat/row-switches": (36, 100),
    "sat/row-switches/rc2": (16, 81),
    "sat/prefix-bounds": (25, 121),
    "z3/bitvector-prefix": (9, 64),
    "z3/bitvector": (4, 25),
    "z3/bitvector:strategy=linear": (0, 25),
    "z3/bitvector:strategy=bisection": (0, 25),
    "z3/bitvector-rows": (9, 49),
    "z3/pseudo-boolean": (4, 36),
}
#: Beyond this, only the enumeration, which `auto` picks, counts in good time.
MOST_BOARDS = 10**6


def _boards(fewest, most):
    rows = [r for r in expected("berlekamp") if fewest < int(r["rows"]) * int(r["cols"]) <= most]
    assert rows
    for row in rows:
        by_presses = [int(lit) for lit in row["optimum_by_k"].split()]
        yield clausework.read(DATA / "berlekamp" / row["file"]), row, by_presses


def _cases():
    for method, (quick, full) in REACH.items():
        if quick:
            yield pytest.param(method, 0, quick, id=method)
        yield pytest.param(method, quick, full, id=f"{method}-larger", marks=pytest.mark.full)


@pytest.mark.parametrize(("method", "fewest", "most"), list(_cases()))
def test_reference_values(method, fewest, most):
    for puzzle, row, by_presses in _boards(fewest, most):
        boards = int(row["distinct_optimal_boards"])
        assert run_here(puzzle, method, limit=1).solutions[0].lit == int(row["optimum"]), row
        if boards <= MOST_BOARDS or method == "auto":
            assert run_here(puzzle, method, "count").count == boards, row
        for k, lit in enumerate(by_presses):
            outcome = run_here(puzzle.with_settings(presses=k), method, limit=1)
            assert (outcome.status, outcome.solutions[0].lit) == ("optimal", lit), (row, k)


def test_profiles():
    for puzzle, row, by_presses in _boards(0, 1600):
        if by_presses:
            assert profile.profile(puzzle, Run()) == by_presses, row
