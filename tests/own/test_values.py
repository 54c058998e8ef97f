"""A family whose solutions are dictionaries of values, with integers in its encoding."""

import json
from dataclasses import dataclass
from itertools import product

import pytest

import clausework
from tests.support.running import needs_ganak, run_here

EDGES = ((0, 1), (1, 2), (0, 2), (2, 3))
VALUES = [-2, 0, 1, 5]


@pytest.fixture
def colouring():
    @clausework.family("colouring")
    @dataclass(frozen=True)
    class Colouring:
        n: int
        edges: tuple

        def domains(self):
            return dict.fromkeys(range(self.n), VALUES)

        def fault(self, colour):
            return next((f"{u}, {v} clash" for u, v in self.edges if colour[u] == colour[v]), None)

        def symmetries(self):
            for moves in ([(-2, 0), (0, -2)], zip(VALUES, [*VALUES[1:], -2], strict=True)):
                yield {(v, a): (v, b) for (a, b), v in product(moves, range(self.n))}

        @classmethod
        def samples(cls):
            return [cls(1, ()), cls(3, EDGES[:3]), cls(4, EDGES)]

    @clausework.encoding("colouring", "differ")
    def differ(puzzle, cnf, fix=False):
        colour = cnf.integers("colour", puzzle.domains())
        for u, v in puzzle.edges:
            cnf.require(colour[u] != colour[v])
        if fix:
            cnf.breaks_symmetry("colours")
            cnf.require(colour[0] == 1)
        return colour

    @clausework.solver("colouring", "try")
    def every(puzzle, run):
        candidates = (dict(enumerate(each)) for each in product(VALUES, repeat=puzzle.n))
        return (c for c in candidates if all(c[u] != c[v] for u, v in puzzle.edges))

    return Colouring(5, EDGES)  # the last vertex is in no constraint


METHODS = [f"sat/differ:integer={name}" for name in ("auto", "order", "direct", "log")]


@pytest.mark.parametrize(
    "method",
    [
        *METHODS,
        *(pytest.param(f"{method}/ganak", marks=needs_ganak) for method in METHODS[1::2]),
        pytest.param("sat/differ:fix=true/ganak", marks=needs_ganak),
        "sat/differ:fix=true",
        "native/try",
    ],
)
def test_both_conventions_count_rightly(colouring, method):
    total = 4 * 3 * 2 * 3 * 4
    assert run_here(colouring, method, "count").count == total
    # A triangle has three colours, so no permutation of the four leaves a solution unchanged.
    assert run_here(colouring, method, "count", convention="up-to-symmetry").count == total // 24


def test_a_solution_is_a_dictionary_that_survives_json(colouring):
    outcome = clausework.solve(colouring)
    (solution,) = outcome.solutions
    assert (solution == dict(solution), list(solution)) == (True, list(range(5)))
    answer = json.loads(json.dumps(outcome.to_json()))
    assert answer["solutions"] == [{"values": [list(pair) for pair in solution.items()]}]
    assert clausework.verify(colouring, answer)
    answer["solutions"][0]["values"][4][1] = 2
    assert "4 cannot be 2" in clausework.verify(colouring, answer).reason


@pytest.mark.parametrize("method", ["differ:integer=log", "differ:integer=order:fix=true"])
def test_the_audit_enumerates_assignments(colouring, method):
    found = clausework.audit("colouring", method, quick=True)
    assert (bool(found), found.brute_forced, found.checked) == (True, 3, 3), found


def test_an_outside_solvers_model_is_decoded(colouring, tmp_path):
    from pysat.formula import CNF
    from pysat.solvers import Solver

    clausework.encode(colouring, "differ:integer=order", out=tmp_path / "f.cnf")
    assert "colour[2]<=" in (tmp_path / "f.cnf").read_text()
    with Solver(bootstrap_with=CNF(from_file=str(tmp_path / "f.cnf"))) as solver:
        assert solver.solve()
        (tmp_path / "model").write_text(
            f"s SATISFIABLE\nv {' '.join(map(str, solver.get_model()))} 0"
        )
    decoded = clausework.decode(colouring, "differ:integer=order", tmp_path / "model")
    assert colouring.fault(decoded.solutions[0]) is None


def test_explaining_and_comparing(colouring):
    assert clausework.explain(colouring, METHODS[1]).to_json()
    runs = clausework.compare([colouring], ["sat/differ:integer=*"], task="count")
    assert set(runs["count"]) == {288}
    assert len(runs) >= 3
