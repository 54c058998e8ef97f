"""What runs are told of the machine, and the systems that are refused."""

import os
import subprocess
import sys

import pytest

import clausework
from clausework.experiments.running.measuring import environment
from tests.support.running import ENVIRONMENT

AS_ON_WINDOWS = """import os, signal, sys
del os.fork, signal.SIGCHLD, signal.SIGKILL
sys.modules["fcntl"] = sys.modules["resource"] = None
"""


@pytest.mark.parametrize("threads", [2, 1])
def test_a_program_that_a_run_starts_is_told_its_threads(threads):
    @clausework.encoding("nonogram", "asks")
    def asks(puzzle, cnf):
        raise RuntimeError(subprocess.getoutput("echo $OMP_NUM_THREADS and $MKL_NUM_THREADS"))

    runs = clausework.compare("example:nonogram", ["sat/asks"], threads=threads)
    assert runs["reason"][0].endswith(f"{threads} and {threads}")


def test_cores_are_those_that_the_process_may_use(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: {5}, raising=False)
    assert environment()["cores"] == 1


@pytest.mark.parametrize("function", ["solve", "compare"])
def test_python_on_windows_is_pointed_to_wsl(function):
    script = f"{AS_ON_WINDOWS}import clausework\nclausework.{function}('example:jigsaw')"
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)
    assert "ClauseworkError: Linux or macOS is needed; on Windows" in done.stderr


def test_the_command_on_windows_is_pointed_to_wsl():
    script = f"{AS_ON_WINDOWS}from clausework.cli import main\nmain(['solve', 'example:nonogram'])"
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "WSL" in done.stderr
