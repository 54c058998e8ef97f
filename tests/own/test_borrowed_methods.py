"""A user's method that rests on another has that one's limits."""

import pytest

import clausework

PUZZLE = clausework.Nonogram([[1], [1]], [[1], [1]])
BOARD = clausework.Berlekamp(["1000", "0100", "0000"])


def test_a_solver_that_asks_an_encoding_is_not_independent_of_it():
    @clausework.encoding("nonogram", "inner")
    def inner(puzzle, cnf):
        return cnf.include("order", puzzle)

    @clausework.solver("nonogram", "via")
    def via(puzzle, run):
        yield from clausework.solutions(puzzle, "sat/inner")

    answer = clausework.count(PUZZLE, "native/via")
    assert answer.count == 2
    assert clausework.verify(PUZZLE, answer, method="sat/order").valid is None
    assert clausework.verify(PUZZLE, answer, method="textbook/dp").valid
    other = clausework.count(PUZZLE, "sat/inner")
    assert clausework.verify(PUZZLE, other, method="native/via").valid is None


@pytest.mark.parametrize("handles", [[], ["assumptions"]])
def test_an_encoding_that_may_include_one_of_optima_takes_no_assumptions_unless_it_says(handles):
    @clausework.encoding("berlekamp", "mine", handles=handles)
    def mine(puzzle, cnf):
        return cnf.include("per-bulb", puzzle, symmetry_breaking=False)

    found = clausework.solve(BOARD, "sat/mine", assume={("row", 0): 1})
    assert found.status == ("optimal" if handles else "unsupported")


@pytest.mark.parametrize("way", ["part", "bound"])
def test_parts_and_bound_clauses_take_no_assumptions(way):
    @clausework.encoding("berlekamp", "mine", handles=["assumptions"])
    def mine(puzzle, cnf):
        switches = cnf.include("per-bulb", puzzle, symmetry_breaking=False)
        if way == "bound":
            cnf.on_bound(lambda cnf, bound: cnf.add([-switches.rows[0]]))
        else:
            with cnf.part("unpressed"):
                cnf.add([-switches.rows[0]])
        return switches

    found = clausework.solve(BOARD, "sat/mine", assume={("row", 0): 1})
    assert (found.status, "parts or bound clauses" in found.reason) == ("unsupported", True)


def test_an_encoding_that_includes_one_of_optima_is_refused_whatever_it_says():
    @clausework.encoding("berlekamp", "mine", handles=["assumptions"])
    def mine(puzzle, cnf):
        return cnf.include("row-switches", puzzle, symmetry_breaking=False)

    found = clausework.solve(BOARD, "sat/mine", assume={("row", 0): 1})
    assert (found.status, "includes row-switches" in found.reason) == ("unsupported", True)
