"""Many puzzles in one command, and signs of life on a terminal."""

import io
import json
import math
import os
import pty
import select
import signal
import subprocess
import threading
import time
from contextlib import closing

import pytest

import clausework
from clausework import Nonogram
from clausework.cli.batch import _Printer
from clausework.methods.execution import Question
from clausework.methods.names import resolve
from clausework.methods.tasks import may_share_a_child, perform_in_turn
from clausework.worker.client import Worker
from clausework.worker.lanes import streamed_in_lanes
from clausework.worker.run import Request
from tests.support.running import COMMAND, ENVIRONMENT, cli


def permutations(n):
    return Nonogram([[1]] * n, [[1]] * n)


def test_a_line_a_puzzle_in_order_and_a_bad_file_stops_nothing(tmp_path):
    clausework.write([permutations(n) for n in (4, 1, 3)], tmp_path / "set.json")
    (tmp_path / "bad.json").write_text('{"rows": [[1]],\n "columns": 7}')
    names = ["set.json", "bad.json", "set.json#3"]
    done = cli("count", *names, "--method", "sat/order", "--jobs", 2, "--json", cwd=tmp_path)
    lines = list(map(json.loads, done.stdout.splitlines()))
    assert [(line["instance"], line.get("count")) for line in lines] == [
        *(("set.json#1", "24"), ("set.json#2", "1"), ("set.json#3", "6")),
        *(("bad.json", None), ("set.json#3", "6")),
    ]
    assert (done.returncode, lines[3]["status"]) == (2, "error")
    assert done.stderr.count("clausework: bad.json:2: ") == 1


def test_a_method_that_one_family_lacks_is_that_puzzles_error():
    done = cli("unique", "example:jigsaw", "example:nonogram", "--method", "sat/order")
    first, second = done.stdout.splitlines()
    assert (done.returncode, first) == (2, "example:jigsaw: error")
    assert second.startswith("example:nonogram: unique; sat/order")


def test_a_flag_that_suits_no_puzzle_is_one_message():
    for flags in (["--method", "sat/ordre"], ["--image", "a.png"], ["--jobs", "0"]):
        done = cli("solve", "example:nonogram", "example:nonogram", *flags)
        assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)


def test_an_undecided_puzzle_gives_exit_code_3(tmp_path):
    clausework.write([permutations(12), permutations(2)], tmp_path / "set.json")
    done = cli("count", tmp_path / "set.json", "--method", "sat/order", "--max-conflicts", 50)
    slow, quick = done.stdout.splitlines()
    assert (done.returncode, "unknown: exhausted" in slow, "counted: 2" in quick) == (3, True, True)


def test_a_terminal_shows_what_is_known_and_ctrl_c_keeps_it(tmp_path):
    clausework.write(permutations(14), tmp_path / "endless.json")
    screen, terminal = pty.openpty()
    command = [*COMMAND, "count", tmp_path / "endless.json", "--method", "sat/order", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=ENVIRONMENT) as run:
        shown = b""
        try:
            while b"Ctrl-C" not in shown and select.select([screen], [], [], 60)[0]:
                shown += os.read(screen, 1000)
        finally:
            run.send_signal(signal.SIGINT)
        answer = json.loads(run.stdout.read())
    os.close(screen)
    os.close(terminal)
    assert b" s, " in shown
    assert b"at least " in shown
    assert (run.returncode, answer["reason"]) == (3, "interrupted")
    assert int(answer["at_least"]) > 0


def _counting(tmp_path, sizes, *flags):
    clausework.write(list(map(permutations, sizes)), tmp_path / "set.json")
    command = [*COMMAND, "count", tmp_path / "set.json", "--method", "sat/order", "--json"]
    return subprocess.Popen(
        [*command, "--timeout", "20", *flags], stdout=subprocess.PIPE, env=ENVIRONMENT
    )


def test_ctrl_c_gives_a_line_to_each_puzzle_that_was_under_way(tmp_path):
    with _counting(tmp_path, (6, 14, 14, 14, 2), "--jobs", "2") as run:
        first = json.loads(run.stdout.readline())
        run.send_signal(signal.SIGINT)
        rest = list(map(json.loads, run.stdout))
    assert (run.returncode, first["count"]) == (3, "720")
    assert {(line["status"], line["reason"]) for line in rest} == {("unknown", "interrupted")}
    assert [line["instance"][-2:] for line in rest] in (["#2"], ["#2", "#3"])


def test_a_ctrl_c_in_the_middle_of_printing_repeats_no_line(monkeypatch):
    written = []

    class Interrupted(io.RawIOBase):
        def writable(self):
            return True

        def write(self, data):
            written.append(bytes(data))
            if len(written) == 1:
                signal.raise_signal(signal.SIGINT)
            return len(data)

    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(io.BufferedWriter(Interrupted())))
    printer = _Printer(["a", "b"], as_json=False)
    printer.held |= {0: clausework.InputError("bad"), 1: clausework.InputError("bad")}
    with pytest.raises(KeyboardInterrupt):
        printer.print_those_due()
    printer.print_the_rest()
    assert b"".join(written) == b"a: error\nb: error\n"


def test_a_ctrl_c_that_wakes_no_wait_is_noticed():
    waited = []

    def work(task, worker):
        time.sleep(0.05)
        signal.pthread_kill(threading.get_ident(), signal.SIGINT)
        waited.append(noticed.wait(10))
        return []

    def notice(*_):
        noticed.set()
        raise KeyboardInterrupt

    noticed, before = threading.Event(), signal.signal(signal.SIGINT, notice)
    try:
        with pytest.raises(KeyboardInterrupt):
            list(streamed_in_lanes(["task"], work, 1))
    finally:
        signal.signal(signal.SIGINT, before)
    assert waited == [True]


def test_it_stops_when_nobody_reads_its_lines(tmp_path):
    with _counting(tmp_path, (2, 14)) as run:
        run.stdout.close()
    assert run.returncode == 0


def test_in_a_shared_child_each_puzzle_has_its_own_time_limit():
    request = Request("count", timeout=1, mode="batch")
    method = resolve("textbook/dp", "nonogram")
    questions = [Question(permutations(n), method, request) for n in (3, 14, 2, 4, 14, 14, 1)]
    assert all(map(may_share_a_child, questions))
    with closing(Worker()) as worker:
        outcomes = list(perform_in_turn(questions, lambda: worker))
    assert [outcome.count or outcome.reason for outcome in outcomes] == [
        *(6, "timeout", 2, 24, "timeout", "timeout", 1)
    ]
    assert all(outcome.seconds.total >= 1 for outcome in outcomes if outcome.reason)


def test_a_large_collection_keeps_its_order(tmp_path):
    sizes = [1 + n % 4 for n in range(40)]
    clausework.write(list(map(permutations, sizes)), tmp_path / "set.json")
    done = cli("count", tmp_path / "set.json", "--method", "textbook/dp", "--jobs", 2, "--json")
    counts = [int(json.loads(line)["count"]) for line in done.stdout.splitlines()]
    assert (done.returncode, counts) == (0, list(map(math.factorial, sizes)))
