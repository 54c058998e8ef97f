"""The example families, one with a cost, through every question that can be asked."""

import json
from itertools import combinations
from pathlib import Path

import pytest
from pysat.examples.rc2 import RC2
from pysat.formula import CNF, WCNF
from pysat.solvers import Solver

import clausework
from clausework.experiments import tables
from clausework.puzzles.families import family_of
from clausework.registry import register_only
from tests.support.data import ROOT
from tests.support.running import cli, cli_json

#: A square whose two diagonals' ends weigh the same, and far more than there are atoms.
SQUARE = {"family": "cover", "weight": [70, 50, 30, 50], "edges": [[0, 1], [1, 2], [2, 3], [3, 0]]}
#: The puzzle, its methods, its status, its number of solutions and their cost.
CASES = {
    "queens": ({"family": "queens", "n": 6}, ["sat/lines", "native/backtrack"], "solved", 4, None),
    "cover": (SQUARE, ["sat/edges", "native/branch"], "optimal", 2, 100),
}


@pytest.fixture(params=CASES)
def case(request, plug):
    plug(request.param)
    data, *rest = CASES[request.param]
    Path("p.json").write_text(json.dumps(data))
    return rest


def test_answers_and_their_verification(case):
    methods, status, count, cost = case
    for method in ["auto", *methods]:
        found = clausework.solve("p.json", method)
        assert (found.status, found.to_json()["solutions"][0].get("cost")) == (status, cost)
        assert clausework.unique("p.json", method).status == "multiple"
        assert clausework.count("p.json", method).count == count
    answer = json.loads(json.dumps(found.to_json()))
    assert clausework.verify("p.json", answer)
    assert not clausework.verify("p.json", {"status": "counted", "count": str(count + 1)})
    answer["solutions"][0]["chosen"].append("stranger")
    assert "not one of the puzzle's atoms" in clausework.verify("p.json", answer).reason
    assert clausework.solve("p.json", proof="certificate").status == status
    assert clausework.verify("p.json", "certificate")


def test_ganak(case):
    pytest.importorskip("pyganak")
    assert clausework.count("p.json", f"{case[0][0]}/ganak").count == case[2]


def test_encode_and_decode(case):
    (encoding, _), status, _, cost = case
    text = clausework.encode("p.json", encoding).text
    if cost is None:
        with Solver(bootstrap_with=CNF(from_string=text)) as engine:
            said, model = engine.solve() and "SATISFIABLE", engine.get_model()
    else:
        with RC2(WCNF(from_string=text)) as engine:
            said, model = "OPTIMUM FOUND", engine.compute()
    Path("said").write_text(f"s {said}\nv {' '.join(map(str, model))} 0\n")
    decoded = clausework.decode("p.json", encoding, "said")
    assert (decoded.status, decoded.solutions[0].cost) == (status, cost)


def test_a_table_can_be_read_without_the_plug_in(case):
    methods, _, count, cost = case
    runs = clausework.compare("p.json", methods, task="count", out="out")
    assert list(runs["count"]) == [count] * 2
    assert clausework.replay("out", runs["run"][0]).count == count
    register_only(())
    assert clausework.load_results("out").equals(runs)
    assert tables.answers(runs).iloc[0].get("cost") == cost
    with pytest.raises(clausework.InputError, match=r"p\.json:1: unknown family .*--plugin"):
        clausework.read("p.json")


@pytest.mark.full
def test_the_counts_of_queens_are_the_published_ones(plug):
    Path("s.toml").write_text(
        f'plugins = ["{plug("queens")}"]\ntask = "count"\n'
        'methods = ["sat/direct", "native/*"]\n[[instances]]\ngenerate = "queens"\nn = [3, 5, 7]'
    )
    runs = clausework.run("s.toml")
    assert set(zip(runs["n"], runs["count"], strict=True)) == {(3, 0), (5, 10), (7, 40)}  # A000170


def test_generated_covers_against_brute_force(plug):
    plug("cover")
    for seed in range(3):
        puzzle = clausework.generate("cover", seed=seed, vertices=7, density=0.4)
        subsets = [set(s) for size in range(8) for s in combinations(range(7), size)]
        covers = [s for s in subsets if all(s & set(edge) for edge in puzzle.edges)]
        least = min(map(puzzle.cost, covers))
        best = {frozenset(s) for s in covers if puzzle.cost(s) == least}
        for method in ("sat/edges", "native/branch"):
            assert set(clausework.solve(puzzle, method, all=True).solutions) == best


def test_audits_pass(case):
    assert clausework.audit(family_of(clausework.read("p.json")).name, case[0][0], quick=True)


@pytest.mark.parametrize(
    ("example", "encoding", "edit", "refuted"),
    [
        ("queens", "lines", ("(0, 1, -1)", "(0, 1)"), "sound"),
        ("cover", "edges", (", puzzle.weight)", ", [w - 1 for w in puzzle.weight])"), "sound"),
        ("cover", "edges", (", puzzle.weight)", ", [w + 1 for w in puzzle.weight])"), "complete"),
        # Only beyond the samples, where another method's solution has to show it.
        ("queens", "direct", ("if attack(a, b))", "if attack(a, b) or puzzle.n > 4)"), "complete"),
    ],
)
def test_audits_fail(plug, example, encoding, edit, refuted):
    plug(example, "", *edit)
    found = clausework.audit(example, encoding, quick=True)
    assert found.counterexample.refutes == refuted
    assert "chosen" in found.to_json()["counterexample"]["solution"]


def test_commands_with_a_cost(plug):
    plugin = ["--plugin", plug("cover")]
    assert cli("generate", "cover", "--vertices", 5, "--out", "p.json", *plugin).returncode == 0
    assert len(json.loads(cli("convert", "p.json", "-", *plugin).stdout)["weight"]) == 5
    assert cli_json("solve", "p.json", "--image", "p.svg", *plugin)["status"] == "optimal"
    assert Path("p.svg").stat().st_size


def test_the_manual_shows_the_example_as_it_is():
    example = (ROOT / "examples/queens.py").read_text(encoding="utf-8")
    assert example in (ROOT / "docs/your-own-problem.md").read_text(encoding="utf-8")
