"""A user's solver: what it may yield, how it is timed, and what is caught."""

import time
from itertools import product

import numpy as np
import pytest

import clausework
from clausework import Berlekamp, Nonogram
from clausework.methods.names import registered
from clausework.methods.plugins import users_code
from clausework.puzzles.families import family_names
from tests.support.running import run_here

DIAGONALS = Nonogram([[1], [1]], [[1], [1]])


def outcome_of(function, puzzle, task="count", **request):
    clausework.solver(puzzle.family, "mine")(function)
    return run_here(puzzle, "native/mine", task, **request)


@pytest.mark.parametrize(
    "grid", [np.zeros((2, 2), np.int8), np.zeros((2, 2), bool), [[0, 0], [0, 0]]]
)
def test_a_buffer_may_be_reused_and_a_duplicate_counts_once(grid):
    def mine(puzzle, run):
        for a in (0, 1, 0):
            grid[0][:], grid[1][:] = (a, 1 - a), (1 - a, a)
            yield grid

    assert outcome_of(mine, DIAGONALS).count == 2


def test_a_placement_as_an_array():
    puzzle = clausework.read("example:jigsaw")
    placement = np.array(run_here(puzzle, "textbook/grouped", limit=1).solutions[0].placement)
    assert outcome_of(lambda puzzle, run: [placement], puzzle).count == 1


def test_switches_the_seed_and_counters():
    def mine(puzzle, run):
        run.stats(seen=run.seed)
        yield np.array([0]), set()

    outcome = outcome_of(mine, Berlekamp(["11", "00"]), "solve", limit=1, seed=7)
    assert (outcome.status, outcome.solutions[0].lit, outcome.stats) == ("optimal", 0, {"seen": 7})


@pytest.mark.parametrize("task", [clausework.solve, clausework.unique, clausework.count])
def test_a_dearer_solution_first_is_wrong(task):
    clausework.solver("berlekamp", "mine")(lambda puzzle, run: iter([([], []), ([0], [])]))
    assert task(Berlekamp(["11", "00"]), "native/mine").status == "wrong"


def test_a_solver_that_never_ends_after_its_optimum_is_stopped():
    @clausework.solver("berlekamp", "mine")
    def mine(puzzle, run):
        yield [0], []
        while True:
            pass

    assert clausework.solve(Berlekamp(["11", "00"]), "native/mine").status == "optimal"


def raises(puzzle, run):
    yield 1 / 0


def yields_a_number(puzzle, run):
    yield 5


def returns_nothing(puzzle, run):
    pass


@pytest.mark.parametrize(
    ("function", "offset", "cause"),
    [
        (raises, 1, "ZeroDivisionError"),
        (yields_a_number, 1, "it yields 5, but grid must be a list"),
        (returns_nothing, 0, "it must yield"),
    ],
)
def test_a_mistake_is_placed(function, offset, cause):
    outcome = outcome_of(function, DIAGONALS)
    line = function.__code__.co_firstlineno + offset
    assert outcome.status == "error"
    assert outcome.reason.startswith(f"{__file__}:{line}: {cause}")


def test_compiling_is_off_the_clock(monkeypatch):
    import numba
    from numba.core import event

    class Clock(event.Listener):
        """It moves only while numba compiles."""

        now = 1.0

        def on_start(self, compilation):
            self.now += 1

        def on_end(self, compilation):
            pass

    @numba.njit
    def fits(grid):
        return grid[0, 0] == grid[1, 1] != grid[0, 1] == grid[1, 0]

    def mine(puzzle, run):
        grids = (np.array(cells).reshape(2, 2) for cells in product((0, 1), repeat=4))
        return filter(fits, grids)

    clock = Clock()
    monkeypatch.setattr(time, "perf_counter", lambda: clock.now)
    with event.install_listener("numba:compile", clock):
        outcome = outcome_of(mine, DIAGONALS)
    assert (outcome.count, outcome.seconds.total) == (2, 0)
    assert clock.now > 1


@pytest.mark.parametrize("family", family_names())
def test_no_method_of_ours_passes_for_a_users(family):
    assert [name for name, method in registered(family).items() if users_code(method)] == []
