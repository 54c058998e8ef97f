import json
import signal

import pytest

import clausework
from clausework import Berlekamp, InputError, Unsupported
from clausework.solvers.berlekamp import textbook
from clausework.solvers.berlekamp.native import profile, radius
from clausework.worker.run import Request, Run
from tests.support.oracles import berlekamp as oracle
from tests.support.processes import started, wait_for, working_in
from tests.support.running import cli, cli_json, run_here
from tests.support.stopping import progress_until, stopped_when


def _random(size, **options):
    return clausework.generate("berlekamp", size, 1, **options)


@pytest.mark.parametrize("size", ["1x1", "1x4", "3x3", "4x2", "3x5"])
def test_plain_profile_is_that_of_brute_force(size):
    puzzle = _random(size)
    optima = [oracle.optimum(Berlekamp(puzzle.board, k)) for k in range(sum(puzzle.shape) + 2)]
    assert clausework.berlekamp.profile(puzzle).lit_by_presses == optima


@pytest.mark.parametrize("rows_in_one_pass", [0, 26])
@pytest.mark.parametrize("size", ["1x1", "2x9", "13x12", "12x30"])
def test_native_profile_is_the_plain_one(size, rows_in_one_pass, monkeypatch):
    monkeypatch.setattr(profile, "MAX_ROWS_IN_ONE_PASS", rows_in_one_pass)
    monkeypatch.setattr(profile, "_ANNEALED_BUDGETS", 1)
    expected = textbook.lit_by_presses(textbook.lit_by_size(_random(size)))
    assert profile.profile(_random(size), Run(Request(threads=2))) == expected


def test_stopped_profile_claims_only_what_it_proved():
    puzzle = _random(90)
    found = clausework.berlekamp.profile(puzzle, timeout=0.2)
    assert (found.reason, found.lit_by_presses[-1]) == ("timeout", None)
    assert found.to_json()["status"] == "unknown"
    early = progress_until(
        lambda optima: optima.proven[0], lambda run: profile.profile(puzzle, run)
    )
    assert early.proven[0] == early.found[0] == puzzle.press([], []).lit
    assert early.proven[-1] is None


def test_profile_command_prints_and_plots(tmp_path):
    plot = tmp_path / "profile.svg"
    printed = cli_json("berlekamp", "profile", "-", "--image", plot, stdin="11\n00\n")
    assert printed["lit_by_presses"] == [2, 0, 2, 0, 2, 0]
    assert plot.read_text().startswith("<?xml")


def test_radius_command():
    printed = cli_json("berlekamp", "radius", "3x4")
    assert printed["lower"] == printed["upper"] == oracle.optimum(Berlekamp(printed["board"])) == 3
    assert cli("berlekamp", "radius", "0x4").returncode == 2


def test_stopped_radius_keeps_its_interval():
    found = clausework.berlekamp.radius(14, timeout=0.2)
    assert (found.reason, found.lower < found.upper) == ("timeout", True)
    found = progress_until(lambda so_far: so_far.lower > 60, lambda run: radius.narrow(14, 14, run))
    assert run_here(Berlekamp(found.board), "auto", limit=1).solutions[0].lit == found.lower
    assert 60 < found.lower < found.upper <= 77


def test_radius_beyond_its_limits():
    found = clausework.berlekamp.radius("17x18")
    assert "16x64" in found.reason
    assert 0 < found.lower < found.upper
    with pytest.raises(Unsupported, match="2\\^36 syndromes"):
        clausework.berlekamp.radius(7, "syndrome-table")
    with pytest.raises(InputError, match="did you mean row-by-row"):
        clausework.berlekamp.radius(7, "rowbyrow")


def test_ctrl_c_prints_the_interval(tmp_path):
    with started(tmp_path, "berlekamp", "radius", "15x15", "--json") as process:
        wait_for(lambda: len(working_in(tmp_path)) == 3)  # the command, its worker and the run
        process.send_signal(signal.SIGINT)
        printed = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, printed["reason"]) == (3, "interrupted")
    assert printed["lower"] < printed["upper"]


@pytest.mark.parametrize("presses", [None, 0, 1, 4, 9])
def test_sequence_has_exactly_k_presses_and_gives_the_board(presses):
    puzzle = _random("3x4", presses=presses)
    outcome = clausework.berlekamp.presses(puzzle)
    sequence, board = outcome.learnt["sequence"], puzzle.board
    for line, index in sequence:
        board = Berlekamp(board).press(*(([index], []) if line == "row" else ([], [index]))).board
    assert presses in (None, len(sequence))
    assert board == outcome.solutions[0].board
    assert outcome.solutions[0].lit == oracle.optimum(puzzle)


def test_presses_command():
    done = cli("berlekamp", "presses", "-", "--presses", 3, stdin="10\n10\n")
    assert done.stdout.splitlines() == ["column 0", "row 0", "row 0", "optimal: 0 lit"]


@pytest.mark.parametrize(
    ("puzzle", "task", "method"),
    [
        (_random("12x1000"), "solve", "native/enumerate"),
        (_random(36), "solve", "native/branch-and-bound"),
        (_random(28, kind="paley"), "count", "native/enumerate"),
        (_random(200, density=0.1), "unique", "native/branch-and-bound"),
    ],
)
def test_auto_proves_what_is_in_reach(puzzle, task, method):
    outcome = run_here(puzzle, "auto", task, limit=1 if task == "solve" else None)
    assert (outcome.method, outcome.status.answered) == (method, True)


def test_auto_gives_a_large_board_a_good_answer_and_its_gap():
    def is_good(outcome):  # one greedy pass gets an excess of 0.8 n^1.5
        return any(300**2 - 2 * best.lit > 1.4 * 300**1.5 for best in outcome.solutions)

    outcome = stopped_when(
        lambda so_far: is_good(so_far) and "gap" in so_far.learnt, _random(300), "auto"
    )
    assert (outcome.method, outcome.reason) == ("native/local-search", "timeout")
    lit = outcome.solutions[0].lit
    assert outcome.learnt["lower_bound"] + outcome.learnt["gap"] == lit
    assert is_good(outcome)


def test_the_shortest_limit_still_leaves_a_large_board_an_answer():
    outcome = clausework.solve(_random(400), timeout=0.02)
    assert 0 < outcome.learnt["lower_bound"] < outcome.solutions[0].lit
