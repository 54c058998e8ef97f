"""Many questions in one child, since a fork can cost more than an easy puzzle does."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

from clausework.errors import CheckFailed
from clausework.methods.auto import Auto
from clausework.methods.execution import Question
from clausework.methods.method import Algorithm
from clausework.methods.outcome import Outcome, Status, Verdict
from clausework.methods.plugins import users_code
from clausework.methods.recorder import Recorder
from clausework.worker.client import Worker
from clausework.worker.job import Job, execute_in_turn


def may_share_a_child(question: Question) -> bool:
    """Our own solvers, on one thread, leave nothing behind that could change the next answer."""
    is_ours = isinstance(question.method, Algorithm | Auto) and not users_code(question.method)
    return is_ours and question.request.threads == 1


def perform_in_turn(
    questions: Sequence[Question], worker: Callable[[], Worker]
) -> Iterator[Outcome]:
    """Questions with the same request. When one ends its child, the rest get another."""
    answered = 0
    while answered < len(questions):
        for outcome in _in_one_child(questions[answered:], worker()):
            answered += 1
            yield outcome


def _in_one_child(questions: Sequence[Question], worker: Worker) -> Iterator[Outcome]:
    job: Job[Any] = Job(partial(execute_in_turn, [q.job for q in questions]), questions[0].request)
    recorders = map(Recorder, questions)
    recorder, verdict = next(recorders, None), None
    try:
        with closing(worker.reports(job)) as reports:
            for kind, payload in reports:
                if recorder is not None and kind == "next":
                    recorder.record("done", payload)
                    yield recorder.outcome()
                    recorder = next(recorders, None)
                elif recorder is not None:
                    recorder.record(kind, payload)
    except CheckFailed as error:
        verdict = Verdict(Status.WRONG, str(error))
    if recorder is not None:
        yield recorder.outcome(verdict)
