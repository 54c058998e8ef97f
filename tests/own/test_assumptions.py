"""Answers under assumptions, against filtering the list of all solutions."""

import json
from itertools import product

import pytest

import clausework
from clausework import InputError
from clausework.methods.names import registered
from clausework.puzzles.rules import Rules
from tests.own.test_own_files import PLUGIN, graphs  # noqa: F401
from tests.support.running import cli


@pytest.mark.parametrize("method", ["auto", "sat/differ/glucose4", "native/every"])
def test_values(method):
    found = clausework.solve("graphs/ring.col", method, all=True, assume={0: 2, 2: 2})
    assert len(found.solutions) == 4
    assert all(colour[0] == colour[2] == 2 for colour in found.solutions)
    assert clausework.solve("graphs/ring.col", method, assume={0: 1, 1: 1}).status == "unsolvable"


def test_atoms_and_mistakes():
    puzzle = clausework.generate("sum-free")
    assert (4, 1) in clausework.solve(puzzle, assume=[(1, 1)]).solutions[0]
    assert (4, 0) in clausework.solve(puzzle, assume={(1, 1): False}).solutions[0]
    for assume, message in [([(9, 0)], "cannot assume"), ({(1, 0): 2}, "its values"), (3, "takes")]:
        with pytest.raises(InputError, match=message):
            clausework.solve(puzzle, assume=assume)
    with pytest.raises(InputError, match="does not cover"):
        clausework.solve(puzzle, assume=[(1, 1)], proof="proof")


def test_verify_takes_the_answers_assumptions():
    ring = "graphs/ring.col"
    none = clausework.solve(ring, assume={0: 1, 1: 1})
    assert clausework.verify(ring, none)
    assert clausework.verify(ring, clausework.solve(ring, all=True, assume={0: 1}))
    assert clausework.verify(ring, none.to_json() | {"assumed": [[0, 1]]}).valid is False


def test_the_command_line():
    done = cli("solve", "example:nonogram", "--assume", "0,0=1", "--json")
    answer = json.loads(done.stdout)
    assert (answer["status"], answer["assumed"]) == ("unsolvable", [[[0, 0], 1]])


@pytest.mark.parametrize("method", ["auto", "native/backtrack"])
def test_a_turned_solution_is_found_though_methods_list_one_of_each_orbit(method):
    puzzle = clausework.read("example:jigsaw")
    rules, every = Rules(puzzle), clausework.solve(puzzle, all=True, convention="labelled")
    for corner in {rules.values(solution)[0, 0] for solution in every.solutions}:
        fitting = {s for s in every.solutions if rules.values(s)[0, 0] == corner}
        asked = {"all": True, "convention": "labelled", "assume": {(0, 0): corner}}
        assert set(clausework.solve(puzzle, method, **asked).solutions) == fitting


@pytest.mark.parametrize("method", [m for m in registered("berlekamp") if "native" not in m])
def test_an_optimum_is_that_under_the_assumptions_or_is_refused(method):
    board = clausework.Berlekamp(["1000", "0100", "0000"])
    rules = Rules(board)
    every = [dict(zip(rules.domains, v, strict=True)) for v in product((0, 1), repeat=7)]
    for assume in (
        {("row", 0): 1, ("row", 1): 0, ("row", 2): 0},
        {("row", 0): 1, ("row", 1): 1, ("row", 2): 1, ("column", 3): 0},
    ):
        least = min(rules.cost(rules.solution(v)) for v in every if assume.items() <= v.items())
        found = clausework.solve(board, method, assume=assume)
        if method == "auto" or found.status != "unsupported":
            assert (found.status, found.solutions[0].lit) == ("optimal", least)
