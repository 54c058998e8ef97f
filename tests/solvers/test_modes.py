"""A single question spares its asker the kernels, and no answer depends on what went before."""

import json
import subprocess
import sys
from dataclasses import replace
from random import Random

import pytest

import clausework
from clausework import Nonogram, generate
from clausework.methods.execution import Question
from clausework.methods.names import resolve
from clausework.methods.recorder import Recorder
from clausework.solvers.berlekamp.native import arrays
from clausework.solvers.jigsaw.native import uncompiled as jigsaw_tries
from clausework.solvers.nonogram import hybrid
from clausework.solvers.nonogram.native import deduction, solver
from clausework.worker.job import execute
from clausework.worker.run import Request
from tests.support.oracles import jigsaw as jigsaw_oracle
from tests.support.running import run_here


def single(puzzle, task="solve", **request):
    """Like `run_here` with `auto`, but as a person asks."""
    request = Request(task, mode="single", **({"limit": 2} if task == "unique" else request))
    question = Question(puzzle, resolve("auto", puzzle.family), request)
    recorder = Recorder(question)
    execute(question.job, recorder.record)
    return recorder.outcome()


def test_only_a_measured_question_is_an_experiment():
    from clausework.methods.tasks import make_question

    question = make_question("solve", "example:nonogram", "auto", 1, {})
    assert question.job.request.mode == "single"
    assert replace(question, measured=True).job.request.mode == "experiment"


_ORDINARY = """
import json, sys
from clausework import generate
from tests.solvers import test_modes

def ask(puzzles, tasks):
    for puzzle in puzzles:
        for task in tasks:
            outcome = test_modes.single(puzzle, task, limit=1 if task == "solve" else None)
            yield {**outcome.to_json(), "seconds": None}

ordinary = [
    generate("nonogram", 15, kind="dom"),
    generate("nonogram", 14, 1, density=0.4),
    generate("nonogram", 14, 2, density=0.35, colours=2),
    generate("berlekamp", 18, 1),
    generate("jigsaw", 5, 1, colours=5).shuffled(1),
]
before = list(ask(ordinary, ["solve", "unique", "count"]))
had_numba = "numba" in sys.modules
for family in ("nonogram", "berlekamp", "jigsaw"):
    test_modes.run_here(generate(family, 6, 3), "auto", limit=1)
print(json.dumps([had_numba, before, list(ask(ordinary, ["solve", "unique", "count"]))]))
"""


def test_ordinary_puzzles_need_no_numba_and_answer_alike_once_it_is_loaded():
    done = subprocess.run([sys.executable, "-c", _ORDINARY], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    had_numba, before, after = json.loads(done.stdout)
    assert not had_numba
    assert before == after
    assert {outcome["way"] for outcome in before} == {"plain", "sat", "numpy"}
    assert "unknown" not in {outcome["status"] for outcome in before}


def _nonogram(seed):
    puzzle = generate("nonogram", "8x9", seed, density=0.37, colours=1 + (seed % 3 == 0))
    return (
        Nonogram(Random(seed).sample(puzzle.rows, 8), puzzle.columns) if seed % 6 == 1 else puzzle
    )


@pytest.mark.parametrize(("conflicts", "lines"), [(10_000, 10_000), (10_000, 1), (2, 10_000)])
def test_a_nonogram_has_the_same_answers_and_level_whichever_budget_runs_out(
    conflicts, lines, monkeypatch
):
    monkeypatch.setattr(solver, "_PLAIN_FEW_SOLUTIONS", 0)
    monkeypatch.setattr(solver, "_PLAIN_ALL_SOLUTIONS", 0)
    monkeypatch.setattr(hybrid, "_LINES_PER_CELL_FOR_A_LEVEL", 0)
    monkeypatch.setattr(hybrid, "_CONFLICTS", conflicts)
    monkeypatch.setattr(deduction, "_PLAIN_PROBING_LINES", lines)
    ways = set()
    for puzzle in [*map(_nonogram, range(18)), generate("nonogram", 11, kind="dom")]:
        truth, expected = run_here(puzzle, "sat/automaton"), run_here(puzzle, "auto", "unique")
        outcome = single(puzzle, "unique")
        assert outcome.status == expected.status
        assert outcome.learnt.get("level") == expected.learnt.get("level")
        assert set(single(puzzle).solutions) == set(truth.solutions)
        assert single(puzzle, "count").count == len(truth.solutions)
        ways.add(outcome.learnt["way"])
    assert ("compiled" in ways) == (min(conflicts, lines) < 10_000)


@pytest.mark.parametrize("numpy_nodes", [10**7, 5])
def test_a_jigsaw_has_the_same_answers_with_numpy_and_after_it(numpy_nodes, monkeypatch):
    monkeypatch.setattr(jigsaw_tries, "_NODES_BEFORE_NUMPY", 0)
    monkeypatch.setattr(jigsaw_tries, "_NODES_BEFORE_KERNELS", 0)
    monkeypatch.setattr(jigsaw_tries, "_NUMPY_NODES", numpy_nodes)
    monkeypatch.setattr(jigsaw_tries, "_FAR_BEYOND", 10**9)
    ways = set()
    for puzzle in [*jigsaw_oracle.SMALL.values(), generate("jigsaw", 4, 1, colours=4)]:
        expected = run_here(puzzle, "native/backtrack", "count").count
        outcome = single(puzzle, "count")
        assert outcome.count == expected
        assert len(single(puzzle, limit=50).solutions) == min(expected, 50)
        ways.add(outcome.learnt.get("way"))
    assert "numpy" in ways
    assert ("compiled" in ways) == (numpy_nodes == 5)


@pytest.mark.parametrize("presses", [None, 0, 1, 4, 7, 30])
@pytest.mark.parametrize("size", ["9x10", "12x7", "8x8"])
def test_numpy_finds_every_optimal_board_beyond_its_table(size, presses, monkeypatch):
    monkeypatch.setattr(arrays, "_TABLE_BYTES", 100)
    puzzle = clausework.generate("berlekamp", size, 1).with_settings(presses=presses)
    found, expected = (run_here(puzzle, m).solutions for m in ("native/numpy", "textbook/row-sets"))
    assert sorted(s.board for s in found) == sorted(s.board for s in expected) != []
