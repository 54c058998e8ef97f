import json
import os
import subprocess
import sys
from importlib.util import find_spec
from unittest import mock

import pytest

from clausework.errors import CheckFailed
from clausework.methods.execution import Question
from clausework.methods.names import resolve
from clausework.methods.outcome import Status, Verdict
from clausework.methods.recorder import Recorder
from clausework.puzzles.families import family_of
from clausework.worker.job import execute
from clausework.worker.run import Request
from tests.support.data import ROOT

COMMAND = [sys.executable, "-m", "clausework"]
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT)}

needs_ganak = pytest.mark.skipif(not find_spec("pyganak"), reason="no pyganak")


def _sees_nothing(run, look):
    return None


def run_here(puzzle, method, task="solve", **request):
    """The outcome of the method alone, in this process: quick, but without a time limit.

    `solve` lists every solution unless given a limit.
    """
    if isinstance(method, str):
        method = resolve(method, family_of(puzzle).name)
    if task == "unique":
        request["limit"] = 2
    question = Question(puzzle, method, Request(task, **request), measured=True)
    recorder, reports = Recorder(question), []
    # A count's look for a witness forks, which in a process this large outlasts most runs.
    with mock.patch("clausework.methods.execution.briefly", new=_sees_nothing):
        execute(question.job, lambda kind, payload: reports.append((kind, payload)))
    try:
        for report in reports:
            recorder.record(*report)
    except CheckFailed as error:
        return recorder.outcome(Verdict(Status.WRONG, str(error)))
    return recorder.outcome()


def cli(*arguments, stdin="", cwd=None):
    """Run the real command. It must never show a traceback."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        cwd=cwd,
        env=ENVIRONMENT,
        timeout=300,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def cli_json(*arguments, code=0, **options):
    done = cli(*arguments, "--json", **options)
    assert done.returncode == code, done.stderr
    return json.loads(done.stdout)
