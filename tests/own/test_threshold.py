"""Thresholds, against the Schur numbers and the chromatic number of an odd ring."""

import json
import time
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clausework
from clausework import InputError, Interrupted, Status
from clausework.encodings.known_encodings import encodings
from clausework.puzzles.families import family_named
from clausework.trust import thresholds
from clausework.worker.run import Request
from tests.own.test_own_files import PLUGIN, graphs  # noqa: F401
from tests.support.running import cli


@pytest.mark.parametrize(("start", "to"), [(1, None), (20, None), (15, 2), (13, 14)])
def test_a_generators_option(start, to):
    found = clausework.threshold("sum-free", "n", start, to, colours=3)
    assert (found.solvable, found.unsolvable, found.stopped) == (13, 14, None)


def test_a_readers_option_on_the_command_line():
    flags = ("--vary", "k", "--from", "1", "--plugin", PLUGIN)
    done = cli("threshold", "graphs/ring.col", *flags, "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["vary"], found["solvable"], found["unsolvable"]) == (
        0,
        "k",
        3,
        2,
    )
    done = cli("threshold", "graphs/ring.col", *flags, "--to", "2")
    assert done.returncode == 3
    assert "unsolvable at k = 2" in done.stdout
    assert "turns only once" in done.stdout


def test_a_setting():
    kind = type("Shading", (family_named("tinting").puzzle,), {})
    clausework.family("shading", settings=[("k", int, "The colours.")])(kind)
    clausework.encoding("shading", "differ")(encodings("tinting")[0].function)
    found = clausework.threshold(kind(3, ((0, 1), (1, 2)), 9), "k", 5)
    assert (found.solvable, found.unsolvable) == (2, 1)


def test_a_field_of_a_puzzle_or_of_its_json():
    found = clausework.threshold(family_named("sum-free").puzzle(1, 3), "n", 1)
    assert (found.solvable, found.unsolvable) == (13, 14)
    clausework.convert("graphs/ring.col", "ring.json", k=2)
    found = clausework.threshold("ring.json", "k", 1, 5)
    assert (found.solvable, found.unsolvable) == (3, 2)
    with pytest.raises(InputError, match="unknown tinting option 'first_only'"):
        clausework.threshold("ring.json", "first_only", 0)


def test_both_halves_are_certificates():
    found = clausework.threshold("graphs/ring.col", "k", 2, proof="proofs")
    assert (found.solvable, found.unsolvable) == (3, 2)
    assert clausework.verify("graphs/ring.col", "proofs/solvable", k=3)
    assert clausework.verify("proofs/unsolvable/puzzle.json", "proofs/unsolvable")
    assert not clausework.verify("graphs/ring.col", "proofs/unsolvable", k=3)


def test_ctrl_c_keeps_what_is_proved():
    def stop(value, outcome):
        if value > 2:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stopped:
        clausework.threshold("sum-free", "n", 1, progress=stop)
    found = stopped.value.outcome
    assert (found.solvable, found.unsolvable, found.stopped) == (2, None, "interrupted")
    assert clausework.threshold("sum-free", "n", 1, timeout=1e-9).stopped == "timeout"


def test_the_time_may_run_out_on_the_last_value():
    def stalls(puzzle, run):
        time.sleep(600 * (puzzle.k == 2))
        yield from [{0: 0, 1: 1, 2: 0, 3: 1, 4: 2}] * (puzzle.k > 2)

    found = clausework.threshold("graphs/ring.col", "k", 1, 3, stalls, timeout=3)
    assert found.stopped == "timeout"
    assert 2 not in (found.solvable, found.unsolvable)


def test_a_value_that_the_method_refuses_costs_no_other():
    def picky(puzzle, run):
        if puzzle.k > 1:
            raise clausework.Unsupported("too many colours")
        yield from ()

    found = clausework.threshold("graphs/ring.col", "k", 1, 2, picky)
    assert (found.unsolvable, found.stopped) == (1, "at 2: too many colours")


def test_an_option_is_said_to_have_no_effect_only_if_it_has_none_at_the_turn(plug, caplog):
    plug("ramsey")
    assert clausework.threshold("ramsey", "n", 2, method="sat/direct:symmetry-breaking=true")
    assert "no effect" not in caplog.text
    assert clausework.threshold("ramsey", "n", 2, method="sat/direct:linear=adder")
    assert caplog.text.count("linear had no effect") == 1


def test_mistakes():
    with pytest.raises(InputError, match="did you mean colours"):
        clausework.threshold("sum-free", "colour", 1)
    with pytest.raises(InputError, match="unknown tinting option 'n'"):
        clausework.threshold("graphs/ring.col", "n", 1)


@given(st.integers(1, 300), st.integers(1, 300), st.booleans(), st.booleans(), st.booleans())
def test_the_search_finds_any_turn_and_spends_little_on_hard_values(
    turn, start, rises, ends, grows
):
    """Runs near the turn are slow. If it `grows`, those beyond it are endless."""
    spent = []

    class Simulated(thresholds._Search):
        def _perform(self, question, value):
            needs = 100 * 3 ** -abs(value - turn - 0.5)
            needs = 1e12 if grows and value > turn + 1 else needs
            spent.append(min(needs, question.seconds or needs))
            status = Status.UNKNOWN if spent[-1] < needs else Status.SOLVED
            is_solvable = status.answered and (value > turn) == rises
            reason = None if status.answered else "timeout"
            return SimpleNamespace(status=status, reason=reason, solutions=[0] * is_solvable)

    start = min(start, turn) if grows or ends else start
    first = SimpleNamespace(request=Request(), method=None)
    search = Simulated(first, lambda value: None, start, 400 if ends else None, None)
    assert search.run() is None
    assert sorted(search.nearest().values()) == [turn, turn + 1]
    assert sum(spent) < 8 * 2 * 100 / 3**0.5
