"""A budget of conflicts, and the counters of a run that is stopped."""

import sys
from itertools import combinations

import pytest

import clausework
from clausework import InputError
from clausework.methods.execution import Question
from clausework.methods.names import resolve
from clausework.methods.recorder import Recorder
from clausework.worker.messages import Ending
from clausework.worker.run import Request, Run
from tests.support.running import run_here
from tests.support.stopping import timed_out_once

ONE_CELL = clausework.Nonogram([[1]], [[1]])


@pytest.fixture
def pigeons():
    def encode(puzzle, cnf, holes=11):
        sits = [cnf.block(f"pigeon {p}", range(holes)) for p in range(holes + 1)]
        cnf.extend(sits)
        cnf.extend([-a, -b] for hole in zip(*sits, strict=True) for a, b in combinations(hole, 2))
        return [[cnf.true]]

    for kind in ("sat", "z3"):
        clausework.encoding("nonogram", "pigeons", kind=kind)(encode)


@pytest.mark.parametrize(
    "method",
    ["sat/pigeons", "sat/pigeons/cadical300", "sat/pigeons/minisat22", "z3/pigeons"],
)
def test_a_budget_stops_the_search_at_the_same_point_each_time(pigeons, method):
    # In the worker, since Z3's search depends on the terms that its process has made before.
    first, second = (clausework.solve(ONE_CELL, method, max_conflicts=200) for _ in range(2))
    assert (first.status, first.reason) == ("unknown", "exhausted")
    assert 200 < first.stats["conflicts"] < 400
    assert first.stats == second.stats


@pytest.mark.parametrize(
    "method", ["sat/row-switches", "sat/per-bulb/rc2", "sat/per-bulb/lingeling"]
)
def test_a_budget_covers_all_calls_and_changes_no_search(method):
    board = clausework.generate("berlekamp", 7, seed=1)
    free = run_here(board, method, limit=1)
    needed = free.stats["conflicts"]
    enough = run_here(board, method, limit=1, max_conflicts=needed)
    assert (enough.status, enough.stats) == ("optimal", free.stats)
    short = run_here(board, method, limit=1, max_conflicts=needed - 1)
    assert (short.status, short.reason) == ("unknown", "exhausted")
    assert board.check(short.solutions[0])


@pytest.mark.parametrize("number", [2**31 - 1, 2**32 - 1, 2**32 + 5, 2**64])
@pytest.mark.parametrize("setting", ["max_conflicts", "seed", "timeout"])
def test_no_number_is_too_wide_for_an_engine(pigeons, setting, number):
    engines = ("cadical153", "cadical195", "cadical300", "glucose42", "minisat22", "lingeling")
    for method in ["z3/pigeons:holes=5", *(f"sat/pigeons:holes=5/{name}" for name in engines)]:
        assert run_here(ONE_CELL, method, **{setting: number}).status == "unsolvable", method


def test_explain_takes_a_wide_budget_too(pigeons):
    (found,) = clausework.explain(ONE_CELL, "sat/pigeons:holes=5", max_conflicts=2**32 - 1).values()
    assert found.outcome.status == "unsolvable"


def test_a_time_limit_that_comes_in_a_destructor_prints_nothing(monkeypatch, capsys):
    class Term:
        def __del__(self):
            raise KeyboardInterrupt

    monkeypatch.setattr(sys, "unraisablehook", sys.__unraisablehook__)
    with z3_session(Run(Request(timeout=60))):
        Term()
    assert capsys.readouterr().err == ""


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_an_error_inside_z3s_optimiser_is_raised_and_not_printed():
    calls = []

    def fails_once(model):
        calls.append(model)
        return 1 / (len(calls) - 1)

    with z3_session(Run()) as session, pytest.raises(ZeroDivisionError):
        session.optimise(fails_once)


def z3_session(run):
    method = resolve("z3/bitvector", "berlekamp")
    encoded = method.encode(clausework.generate("berlekamp", 4, seed=1), run)
    return method.engine.open(encoded.formula, run)


def test_rows_say_exhausted_or_that_the_budget_had_no_effect():
    board = clausework.generate("berlekamp", 9, seed=1)
    runs = clausework.compare(board, ["sat/per-bulb", "textbook/row-sets"], max_conflicts=20)
    formula, textbook = runs.to_dict("records")
    assert (formula["status"], formula["max_conflicts"]) == ("exhausted", 20)
    assert formula["conflicts"] > 20
    assert (textbook["status"], textbook["no_effect"]) == ("optimal", "max-conflicts")
    with pytest.raises(InputError, match="max_conflicts must be a whole number"):
        clausework.compare(board, max_conflicts=0)


@pytest.mark.parametrize("method", ["sat/pigeons/glucose42", "z3/pigeons"])
def test_a_run_that_times_out_keeps_its_counters(pigeons, method):
    stopped = timed_out_once(
        lambda outcome: outcome.stats.get("conflicts", 0) > 0,
        lambda seconds: clausework.solve(ONE_CELL, method, timeout=seconds),
    )
    assert (stopped.status, stopped.reason) == ("unknown", "timeout")


@pytest.mark.parametrize(
    ("method", "idle"),
    [
        ("sat/per-bulb", None),
        ("sat/per-bulb/rc2", None),
        ("z3/bitvector", None),
        ("sat/per-bulb/kissat404", "max-conflicts"),
        ("textbook/row-sets", "max-conflicts"),
    ],
)
def test_a_timeout_before_any_report_blames_the_budget_only_if_none_could_come(method, idle):
    request = Request("solve", max_conflicts=10)
    board = clausework.generate("berlekamp", 3, seed=1)
    recorder = Recorder(Question(board, resolve(method, "berlekamp"), request))
    recorder.record("ended", Ending("timeout", 1.0))
    assert recorder.outcome().learnt.get("no_effect") == idle
