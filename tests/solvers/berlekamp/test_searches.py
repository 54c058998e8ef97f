"""Every complete search against plain Python, on boards past the reach of brute force."""

import threading
from itertools import count, product
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clausework
from clausework import Berlekamp
from clausework.solvers.berlekamp.native import bounds, local_search
from clausework.solvers.berlekamp.native.exact import optimum, reaching
from clausework.solvers.berlekamp.native.planning import SEARCHES
from clausework.solvers.berlekamp.native.problem import Problem
from clausework.solvers.berlekamp.native.threads import merged
from clausework.worker.run import Request, Run
from tests.support.running import run_here

NATIVE = [
    "native/enumerate",
    "native/branch-and-bound",
    "native/branch-and-bound:bound=suffix-optima",
    "native/branch-and-bound:bound=blocks",
]


@st.composite
def puzzles(draw, longest=20):
    m, n = draw(st.integers(1, 11)), draw(st.integers(1, longest))
    density, seed = draw(st.sampled_from([0.5, 0.5, 0.1, 0.0])), draw(st.integers(0, 10**6))
    presses = draw(st.none() | st.integers(0, 4) | st.integers(0, m + n + 2))
    size = draw(st.sampled_from([(m, n), (n, m)]))
    return clausework.generate("berlekamp", size, seed, density=density, presses=presses)


@pytest.mark.parametrize("method", NATIVE)
@given(puzzles(), st.sampled_from(Berlekamp.conventions), st.sampled_from([1, 1, 3]))
def test_optimum_count_and_uniqueness(method, puzzle, convention, threads):
    expected = run_here(puzzle, "textbook/row-sets", "count", convention=convention)
    counted = run_here(puzzle, method, "count", convention=convention, threads=threads)
    assert (counted.count, counted.solutions[0].lit) == (expected.count, expected.solutions[0].lit)
    unique = run_here(puzzle, method, "unique", convention=convention, threads=threads)
    assert unique.status == ("unique" if expected.count == 1 else "multiple")
    assert unique.solutions[0].lit == expected.solutions[0].lit


@pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)
@settings(max_examples=25)
@given(puzzles(longest=40), st.integers(0, 12))
def test_each_row_set_that_reaches_the_goal_comes_exactly_once(search, puzzle, below):
    """The goal is below the optimum, so no good first guess can hide a set that was missed."""
    problem = Problem.of(puzzle)
    every = np.array([(0, *rest) for rest in product((0, 1), repeat=problem.m - 1)], np.uint8)
    excesses = problem.evaluate(every)
    least = int(excesses.max()) - below
    parts = search(problem, problem.goal(least), Run(Request(threads=2)))
    found = np.concatenate([batch.row_sets for part in parts for batch in part])
    found = found[problem.evaluate(found) >= least]
    assert sorted((found ^ found[:, :1]).tolist()) == every[excesses >= least].tolist()


@pytest.mark.parametrize("method", NATIVE)
@pytest.mark.parametrize("presses", [None, 5])
def test_a_poor_first_guess_is_improved(method, presses, monkeypatch):
    def unpressed(problem, seed):
        row_set = np.zeros(problem.m, np.uint8)
        return row_set, int(problem.evaluate(row_set[None])[0])

    monkeypatch.setattr("clausework.solvers.berlekamp.native.exact.first_guess", unpressed)
    for seed in range(4):
        puzzle = clausework.generate("berlekamp", (11, 12), seed, presses=presses)
        expected = {s.board for s in run_here(puzzle, "textbook/row-sets").solutions}
        assert {s.board for s in run_here(puzzle, method, threads=2).solutions} == expected
        assert run_here(puzzle, method, "count").count == len(expected)
        assert run_here(puzzle, method, limit=1).solutions[0].board in expected


@pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)
@pytest.mark.parametrize("bulb", [0, 1])
def test_no_integer_overflows_on_the_widest_board(search, bulb):
    problem = Problem.of(Berlekamp([[bulb] * 1000] * 15))
    ((row_sets, excess),) = reaching(problem, search, problem.goal(15_000), Run())
    assert (len(row_sets), np.ptp(row_sets), excess) == (1, 0, 15_000)


def test_rotations_prove_a_large_board_that_is_nearly_solved():
    rng = Random(1)
    noise = clausework.generate("berlekamp", (150, 1000), 2, density=0.05)
    hidden = noise.press(rng.sample(range(150), 70), rng.sample(range(1000), 400))
    problem = Problem.of(Berlekamp(hidden.board))
    assert problem.lit(optimum(problem, SEARCHES["rotations"], Run())) == noise.press([], []).lit


def test_few_presses_are_enumerated_on_a_board_too_tall_for_a_word():
    puzzle = clausework.generate("berlekamp", 70, presses=1)
    singles = [puzzle.press(*switch) for s in range(70) for switch in (([s], []), ([], [s]))]
    assert run_here(puzzle, NATIVE[0], limit=1).solutions[0].lit == min(s.lit for s in singles)
    assert run_here(Berlekamp(puzzle.board), NATIVE[0], limit=1).status == "unsupported"


def test_count_outgrows_64_bits():
    assert run_here(Berlekamp(["01" * 100, "00" * 100]), NATIVE[1], "count").count == 2**101


@given(puzzles())
def test_bound_never_exceeds_the_optimum(puzzle):
    assert bounds.lower_bound(puzzle) <= run_here(puzzle, NATIVE[0], limit=1).solutions[0].lit


def test_local_search_is_optimal_only_when_it_meets_the_bound():
    met = run_here(
        clausework.generate("berlekamp", 16, kind="sylvester"), "native/local-search", limit=1
    )
    assert (met.status, met.solutions[0].lit) == ("optimal", 96)
    puzzle = clausework.generate("berlekamp", 20, presses=7)
    stopped = run_here(puzzle, "native/local-search", limit=1, threads=2)
    best = run_here(puzzle, NATIVE[0], limit=1).solutions[0].lit
    assert (stopped.status, stopped.solutions[0].lit) == ("unknown", best)
    assert stopped.learnt["gap"] == best - stopped.learnt["lower_bound"] > 0


def test_threads_end_when_the_reader_leaves_or_a_part_fails():
    def failing():
        yield 0
        raise ZeroDivisionError

    before = set(threading.enumerate())
    endless = merged((count() for _ in count()), 3)
    next(endless)
    endless.close()
    with pytest.raises(ZeroDivisionError):
        list(merged([count(), failing()], 2))
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()


def test_local_search_finds_the_same_boards_however_slow_the_machine(monkeypatch):
    def reported(seconds):
        monkeypatch.setattr(Run, "seconds", seconds)
        reports = []
        run = Run(Request(timeout=10), lambda *report: reports.append(report))
        with pytest.raises(clausework.Undecided, match="did not meet the bound"):
            next(local_search.solutions(clausework.generate("berlekamp", 11, seed=1), run))
        return reports

    assert reported(0.0) == reported(11.0)
