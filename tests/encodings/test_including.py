"""One encoding built on another."""

from dataclasses import dataclass

import pytest

import clausework
from clausework.methods.names import resolve
from tests.support.running import run_here

PUZZLE = clausework.Nonogram(rows=[[1]] * 3, columns=[[1]] * 3)


@pytest.mark.parametrize(
    ("family", "name", "options"),
    [
        ("nonogram", "block-position", {"amo": "ladder"}),
        ("jigsaw", "piece-classes", {"symmetry_breaking": True}),
        ("berlekamp", "sat/per-bulb", {"symmetry_breaking": False}),
    ],
)
def test_the_formula_is_that_of_the_included_encoding(family, name, options):
    clausework.encoding(family, "mine")(lambda puzzle, cnf: cnf.include(name, puzzle, **options))
    puzzle = clausework.read(f"example:{family}")
    theirs = resolve("sat/" + name.removeprefix("sat/"), family).encoding
    expected = theirs.build(puzzle, options).formula
    built = resolve("sat/mine", family).encoding.build(puzzle).formula
    assert built.groups == expected.groups
    assert built.weighted_objective == expected.weighted_objective


@pytest.mark.parametrize("kind", ["sat", "z3"])
def test_a_users_other_encoding_reaches_a_worker(kind):
    @clausework.encoding("nonogram", "pinned")
    def pinned(puzzle, cnf, at=0):
        cells = cnf.include("block-position", puzzle)
        cnf.add([cnf.named("start[row 1,0]")[at]])
        return cells

    @clausework.encoding("nonogram", "outer", kind=kind)
    def outer(puzzle, cnf):
        return cnf.include("pinned", puzzle, at=2)

    found = list(clausework.solutions(PUZZLE, f"{kind}/outer"))
    assert [solution.grid[0] for solution in found] == [(0, 0, 1)] * 2


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda cnf, p: cnf.include("block-positon", p), "block-position"),
        (lambda cnf, p: cnf.include("block-position", p, amo="lader"), "ladder"),
        (lambda cnf, p: cnf.include("block-position", p, gap=1), "option 'gap'"),
        (lambda cnf, p: [cnf.include("order", p), cnf.named("blak")], "black"),
    ],
)
def test_a_mistake_is_at_the_users_line(slip, message):
    clausework.encoding("nonogram", "mine")(lambda puzzle, cnf: slip(cnf, puzzle))
    reason = run_here(PUZZLE, "sat/mine").reason
    assert f"test_including.py:{slip.__code__.co_firstlineno}: " in reason
    assert message in reason


def test_in_a_family_of_the_users():
    @clausework.family("seats")
    @dataclass(frozen=True)
    class Seats:
        n: int

        def atoms(self):
            return list(range(self.n))

        def fault(self, chosen):
            return "two are taken" if len(chosen) > 1 else None

    @clausework.encoding("seats", "direct")
    def direct(puzzle, cnf, amo="pairwise"):
        taken = cnf.variables("taken", puzzle.atoms())
        cnf.at_most_one(taken.values(), amo)
        return taken

    clausework.encoding("seats", "square")(lambda p, cnf: cnf.include("direct", p, amo="product"))
    assert clausework.count(Seats(9), "sat/square").count == 10


def test_a_builder_that_no_encoding_got_includes_nothing():
    with pytest.raises(clausework.InputError, match="the builder that an encoding gets"):
        clausework.Builder().include("order", PUZZLE)
