"""OPB, KNF, CNF+ and XOR lines: reading, checking, writing and solving."""

import os
from itertools import combinations
from random import Random

import pytest

import clausework
from clausework import InputError
from clausework.puzzles.dimacs import Assignment, Dimacs
from tests.support.oracles import dimacs as oracle

SEEDS = range(int(os.environ.get("SEEDS", 25)))
BIG = 10**25


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("p cnf 3 2\nx-1 2 0\nx 3 0 c one\n", {"xors": [[-1, 2], [3]]}),
        ("p knf 3 1\nk 2 1 -3 0\n", {"linear": [[[(1, 1), (1, -3)], ">=", 2]]}),
        ("p cnf+ 3 1\n1 -3 < 2", {"linear": [[[(1, 1), (1, -3)], "<=", 1]]}),
        ("p cnf+ 3 1\nw 2*1 3*-2 <= 4\n", {"linear": [[[(2, 1), (3, -2)], "<=", 4]]}),
        (
            f"* #variable= 3 #constraint= 1 #equal= 1 intsize= 84\nmin: -2 x1 3 ~x2;\n"
            f"* a; b\n+{BIG} x1\n - 2 ~x2 = -2;",
            {"linear": [[[(BIG, 1), (-2, -2)], "=", -2]], "objective": [(-2, 1), (3, -2)]},
        ),
        ("max: +1*x3 ;\n", {"objective": [(-1, 3)]}),
        ("* #variable= 3 #constraint= 0\nmin: ;\n", {"objective": []}),
        ("+1 x7 +2 b -1 a[1] > 0 ;", {"linear": [[[(1, 1), (2, 2), (-1, 3)], ">=", 1]]}),
    ],
)
def test_reading(tmp_path, text, expected):
    (path := tmp_path / "formula").write_text(text)
    assert clausework.read(path) == Dimacs(3, [], **expected)


def random_formula(seed):
    random = Random(seed)
    weights = random.choice([[1], [1], [-3, -1, 0, 1, 2, 5], [1, 2, BIG]])

    def literals(least=0):
        return random.choices([1, 2, 3, 4, -1, -2, -3, -4], k=random.randint(least, 4))

    def terms():
        return [(random.choice(weights), literal) for literal in literals()]

    relations = random.choices([">=", "<=", "<=", "="], k=random.randrange(3))
    return Dimacs(
        5,
        [literals(1) for _ in range(random.randrange(2))],
        linear=[[terms(), relation, random.randint(0, 2)] for relation in relations],
        xors=[literals(1) for _ in range(random.random() < 0.3)],
        objective=terms() if random.random() < 0.4 else None,
    )


def test_the_checker():
    for puzzle in map(random_formula, SEEDS):
        every = (Assignment(c) for n in range(6) for c in combinations(range(1, 6), n))
        found = {frozenset(s.chosen): puzzle.cost(s) for s in every if puzzle.check(s)}
        costs = oracle.costs(puzzle).items()
        assert found == {frozenset(x for x in held if x > 0): cost for held, cost in costs}


@pytest.mark.parametrize("extension", ["json", "opb", "knf", "cnfp", "cnf", "wcnf"])
def test_a_format_keeps_the_solutions_or_refuses(tmp_path, extension):
    written = 0
    for puzzle in [*map(random_formula, SEEDS), *oracle.SMALL.values()]:
        try:
            clausework.write(puzzle, path := tmp_path / f"formula.{extension}")
        except InputError as error:
            assert "write it as" in error.cause  # noqa: PT017
            continue
        again, written = clausework.read(path), written + 1
        assert oracle.costs(again) == oracle.costs(puzzle)
        assert (again.optimises, again.show) == (puzzle.optimises, puzzle.show)
        assert again == puzzle or extension != "json"
    assert written > 3


@pytest.mark.parametrize("method", ["auto", "sat/as-is", "sat/as-is/z3:constraints=native"])
def test_counts(method):
    for puzzle in map(random_formula, SEEDS[:12]):
        assert clausework.count(puzzle, method).count == len(oracle.solutions(puzzle)), puzzle


def test_constraints_are_part_of_the_digest():
    more = [{}, {"xors": [[1]]}, {"linear": [[[(1, 1)], ">=", 1]]}, {"objective": [(1, 1)]}]
    assert len({Dimacs(1, [], **fields).content_digest() for fields in more}) == 4


@pytest.mark.parametrize(
    "linear", [[3], [[[], "!=", 1]], [[[(1, 0)], "=", 1]], [[[(1, 2)], "=", 1]]]
)
def test_bad_constraints(linear):
    with pytest.raises(InputError):
        Dimacs(1, [], linear=linear)


def test_two_engines_on_one_encoding_confirm_nothing():
    puzzle = oracle.SMALL["constraints"]
    answer = clausework.count(puzzle, "sat/as-is")
    assert clausework.verify(puzzle, answer)
    assert not clausework.verify(puzzle, answer, method="sat/as-is/glucose4")
