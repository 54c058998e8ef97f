"""Runs that stop after a given amount of work, so that no test depends on the machine's speed."""

from contextlib import suppress

from clausework.methods.execution import Question
from clausework.methods.names import resolve
from clausework.methods.recorder import Recorder
from clausework.worker.job import execute
from clausework.worker.messages import Ending
from clausework.worker.run import Request, Run


class _Stopped(BaseException):
    pass


def stopped_when(is_enough, puzzle, method):
    """The outcome of `solve` if its time limit came as soon as `is_enough(outcome)`."""
    question = Question(puzzle, resolve(method, puzzle.family), Request(limit=1, timeout=1))
    reports = []

    def outcome():
        recorder = Recorder(question)
        for report in [*reports, ("ended", Ending("timeout", 1.0))]:
            recorder.record(*report)
        return recorder.outcome()

    def send(*report):
        reports.append(report)
        if is_enough(outcome()):
            raise _Stopped

    with suppress(_Stopped):
        execute(question.job, send)
    return outcome()


def progress_until(is_enough, work):
    """The first report of `work(run)` to `run.progress` that `is_enough`."""

    def send(kind, payload):
        if kind == "progress" and is_enough(payload):
            raise _Stopped(payload)

    try:
        work(Run(send=send))
    except _Stopped as stop:
        return stop.args[0]
    raise AssertionError("it ended without such a report")


def timed_out_once(has_begun, attempt):
    """`attempt(seconds)` under a real time limit, which grows until the search `has_begun`."""
    for seconds in (0.5, 2, 8, 32):
        if has_begun(result := attempt(seconds)):
            return result
    raise AssertionError("the search never began")
