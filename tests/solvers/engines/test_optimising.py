"""Each way to minimise, with each value of each option, against brute force."""

import pytest

import clausework
from clausework import Berlekamp
from clausework.methods.execution import Question
from clausework.methods.names import matching, resolve
from clausework.worker.job import execute
from clausework.worker.run import Request
from tests.support.oracles import berlekamp as oracle
from tests.support.running import run_here

BOARDS = [
    Berlekamp(["1"], presses=0),
    Berlekamp(["00", "00"]),
    Berlekamp(["10011", "01110", "00101", "11100"]),
    Berlekamp(["1001", "0111", "0010", "1110"], presses=3),
]


def _engine_variants():
    for engine in ("cadical195", "kissat404", "rc2"):
        method = resolve(f"sat/per-bulb/{engine}", "berlekamp")
        for name, option in method.engine.options(optimises=True).items():
            for value in option.choices or (True, False):
                if value != option.default:
                    yield method.with_engine(engine, {name: value}).name
    yield "sat/per-bulb/glucose4:card=seqcounter:strategy=bisection"


@pytest.mark.parametrize("method", list(_engine_variants()))
def test_engine_option_keeps_exactly_the_optimal_boards(method):
    for seed, puzzle in enumerate(BOARDS):
        outcome = run_here(puzzle, method, seed=seed % 2)
        assert outcome.method == method
        assert {s.board for s in outcome.solutions} == oracle.solutions(puzzle), outcome.reason


@pytest.mark.parametrize(
    "method",
    [
        "sat/per-bulb/rc2",
        "sat/row-switches/cadical195:strategy=bisection",
        "z3/pseudo-boolean:strategy=bisection",
        "z3/bitvector",
    ],
)
def test_every_report_on_the_way_is_true(method):
    puzzle, reports = BOARDS[2], []
    question = Question(puzzle, resolve(method, "berlekamp"), Request(limit=1))
    execute(question.job, lambda kind, payload: reports.append((kind, payload)))
    bounds = [facts["lower_bound"] for kind, facts in reports if kind == "learnt"]
    assert bounds == sorted(bounds)
    assert bounds[-1] == oracle.optimum(puzzle)
    assert {puzzle.check(solution) for kind, solution in reports if kind == "best"} == {True}


@pytest.mark.parametrize("method", ["z3/bitvector", "sat/per-bulb", "sat/per-bulb/rc2"])
def test_timeout_keeps_a_checked_board_and_a_proven_bound(method):
    puzzle = clausework.generate("berlekamp", 24, seed=3, presses=21)
    outcome = clausework.solve(puzzle, method, timeout=0.3)
    assert (outcome.status, outcome.reason) == ("unknown", "timeout")
    assert puzzle.check(outcome.solutions[0])
    exact = run_here(puzzle, "native/enumerate", limit=1).solutions[0].lit
    assert 0 < outcome.learnt["lower_bound"] <= exact <= outcome.solutions[0].lit


def test_rc2_is_offered_only_where_there_is_a_cost():
    offered = {m.family for m in clausework.list_methods() if m.name.endswith("/rc2")}
    assert offered == {"berlekamp", "dimacs"}
    assert not matching("sat/*/rc2", "nonogram", "solve")
    assert matching("sat/*/rc2", "berlekamp", "solve")
    outcome = run_here(clausework.read("example:nonogram"), "sat/block-position/rc2")
    assert outcome.status == "unsupported"


@pytest.mark.parametrize("method", ["sat/per-bulb", "sat/row-switches", "z3/bitvector"])
def test_formula_or_counter_too_large_for_memory_is_refused(method):
    puzzle = clausework.generate("berlekamp", 50)
    outcome = run_here(puzzle, method, limit=1, memory_bytes=8 << 20)
    assert outcome.status == "unsupported"
    assert "memory" in outcome.reason
