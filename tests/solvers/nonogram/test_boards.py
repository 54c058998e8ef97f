"""The kernels against plain Python, and every way to list and count against a SAT encoding."""

import multiprocessing
import os
from itertools import islice
from random import Random

import numpy as np
import pytest

import clausework
from clausework import Nonogram
from clausework.errors import Undecided
from clausework.solvers.nonogram.hybrid import race
from clausework.solvers.nonogram.native import counting, solver
from clausework.solvers.nonogram.native.array_beliefs import ArrayBeliefs
from clausework.solvers.nonogram.native.beliefs import CompiledBeliefs
from clausework.solvers.nonogram.native.compiled import CompiledBoard
from clausework.solvers.nonogram.native.plain import PlainBoard
from clausework.solvers.nonogram.native.solver import Guesser, with_restarts
from clausework.solvers.nonogram.native.swaps import swapped
from clausework.solvers.nonogram.remainder import Remainder
from clausework.worker.run import Exhausted, Run
from tests.support.running import run_here


def _small(seed):
    """Ambiguous, coloured and, with its rows shuffled or a cell given, often unsolvable."""
    rng = Random(seed)
    puzzle = clausework.generate("nonogram", "6x7", seed, density=0.33, colours=1 + (seed % 3 == 0))
    if seed % 4 == 1:
        return Nonogram(rng.sample(puzzle.rows, 6), puzzle.columns)
    return puzzle.with_givens(["???0???", *["?" * 7] * 5]) if seed % 4 == 2 else puzzle


def _stages(board):
    steps = [board.solve_lines, board.probe]
    if board.puzzle.colours == 1:
        steps.insert(0, lambda: board.solve_lines(by_rules=True))
    for step in steps:
        if not step():
            return
        yield board.grid(), board.undecided()


@pytest.mark.parametrize("colours", [1, 3])
@pytest.mark.parametrize("size", ["9x9", "3x63", "64x3", "3x127", "3x128", "256x2", "2x300"])
def test_both_boards_deduce_the_same(size, colours):
    puzzle = clausework.generate("nonogram", size, 1, density=0.6, colours=colours)
    assert list(_stages(CompiledBoard(puzzle))) == list(_stages(PlainBoard(puzzle))) != []


@pytest.mark.parametrize("seed", range(36))
def test_every_route_gives_the_same_solutions(seed, monkeypatch):
    puzzle, run = _small(seed), Run()
    truth = set(run_here(puzzle, "sat/automaton").solutions)
    assert list(_stages(CompiledBoard(puzzle))) == list(_stages(PlainBoard(puzzle)))
    if not (board := CompiledBoard(puzzle)).solve_lines():
        assert not truth
        return
    assert set(with_restarts(Guesser(board, run, beliefs=True))) == truth
    assert set(Remainder(Guesser(board, run, beliefs=True), "glucose42").solutions()) == truth
    assert {swapped(puzzle, solution) for solution in truth} <= {None, *truth}
    backbone = Remainder(Guesser(board, run, beliefs=True), "cadical195").backbone()
    colours = {(r, c): {s.grid[r][c] for s in truth} for r, c in puzzle.cells}
    common = {c for c, seen in colours.items() if len(seen) == 1 and len(board.colours(c)) > 1}
    assert (backbone is None, set(backbone or ())) == (not truth, common)
    assert counting.count_by_search(board, run) == len(truth)
    monkeypatch.setattr(counting, "_MANY_STATES", 1)
    monkeypatch.setattr(counting, "_FEW_STATES", 1)
    assert counting.count_by_search(board, run) == len(truth)


@pytest.mark.parametrize("method", ["native/dp", "hybrid/order"])
def test_counts_without_listing(method):
    assert run_here(Nonogram([[1]] * 12, [[1]] * 12), method, "count").count == 479_001_600
    assert run_here(Nonogram([[1]] * 14, [[1]] * 14), method, "count").count == 87_178_291_200


@pytest.mark.parametrize("method", ["native/dp", "hybrid/order"])
def test_search_settles_what_probing_cannot(method):
    outcome = run_here(clausework.generate("nonogram", 15, kind="dom"), method, "unique")
    assert (outcome.status, outcome.learnt["level"]) == ("unique", "search")


def test_guessing_alone_solves_most_tournament_puzzles():
    solved = 0
    for seed in range(10):
        puzzle = clausework.generate("nonogram", 25, seed, kind="tournament")
        (board := CompiledBoard(puzzle)).solve_lines()
        solved += sum(map(puzzle.check, islice(Guesser(board, Run(), beliefs=True).attempt(), 1)))
    assert solved >= 6


def test_both_ways_to_propagate_beliefs_tell_the_same():
    puzzle = clausework.generate("nonogram", "12x15", 3, density=0.45)
    (board := CompiledBoard(puzzle)).solve_lines()
    arrays, kernels = ArrayBeliefs(board), CompiledBeliefs(board)
    for beliefs in (arrays, kernels):
        beliefs.anneal(np.ones(puzzle.shape), 1, 0.0)
    is_open = arrays.known == -1
    assert 0 < is_open.sum() < is_open.size
    assert np.allclose(arrays.odds()[is_open], kernels.odds()[is_open], rtol=1e-3)
    assert arrays.wrong_lines() == kernels.wrong_lines() > 0


@pytest.mark.parametrize("seed", range(6))
def test_searches_side_by_side_give_the_same_verdict(seed, monkeypatch):
    monkeypatch.setattr(solver, "LINES_PER_CELL", -1)  # so that no short search comes first
    puzzle = _small(seed) if seed else clausework.generate("nonogram", 13, kind="dom")
    outcome = run_here(puzzle, "hybrid/order:beliefs=false", "unique", threads=3)
    assert outcome.status == run_here(puzzle, "sat/automaton", "unique").status
    assert not multiprocessing.active_children()


def test_a_search_that_spends_its_conflicts_drops_out_in_silence(monkeypatch, capfd):
    def spent(self):
        raise Exhausted

    monkeypatch.setattr(solver, "LINES_PER_CELL", -1)
    monkeypatch.setattr(Remainder, "solutions", spent)
    puzzle = clausework.generate("nonogram", 13, kind="dom")
    outcome = run_here(puzzle, "hybrid/order:beliefs=false", "unique", threads=2)
    assert (outcome.status, capfd.readouterr().err) == ("unknown", "")


def test_a_search_that_dies_proves_nothing():
    def die():
        os._exit(1)

    assert list(race([die, lambda: ["a solution"]], Run())) == ["a solution"]
    with pytest.raises(Undecided):
        list(race([die, die], Run()))


def test_an_error_in_a_race_is_the_runs_error(capfd):
    def waits():
        yield from multiprocessing.Event().wait()

    with pytest.raises(clausework.ClauseworkError, match="failed: ZeroDivisionError"):
        list(race([waits, lambda: [1 / 0]], Run()))
    assert capfd.readouterr().err == ""
