"""The questions that can be asked of a puzzle. Each runs in a process that can be stopped."""

import logging
import os
import sys
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from clausework.errors import CheckFailed, ClauseworkError, InputError, Interrupted
from clausework.methods.assumptions import checked_assumptions
from clausework.methods.execution import Question
from clausework.methods.method import Algorithm, Auto, Method
from clausework.methods.names import MethodLike, registered, resolve
from clausework.methods.outcome import ERRORS, Outcome, Status, Verdict
from clausework.methods.plugins import users_code
from clausework.methods.recorder import Recorder
from clausework.options import parameter_for
from clausework.puzzles import fields
from clausework.puzzles.conventions import convention_name
from clausework.puzzles.families import family_of
from clausework.puzzles.files.known_formats import reading_options
from clausework.puzzles.files.reading import PuzzleLike, read
from clausework.puzzles.rules import features
from clausework.puzzles.solutions import Solution
from clausework.puzzles.validation import whole_number
from clausework.worker import messages
from clausework.worker.client import POOL, Worker
from clausework.worker.job import Job, execute_in_turn
from clausework.worker.run import SETTINGS, Request, Run

T = TypeVar("T")

#: How many solutions settle a task.
SOLUTIONS_WANTED = {"solve": 1, "unique": 2}
#: Gets a warning for each run in which an option had no effect.
NO_EFFECT_LOG = logging.getLogger("clausework.options")


def ask(task: str, puzzle: PuzzleLike, method: MethodLike = "auto", **settings: Any) -> Outcome:
    """One solution, whether there is just one, or their number."""
    limit = settings.pop("limit", SOLUTIONS_WANTED.get(task))
    return perform(make_question(task, puzzle, method, limit, settings))


def stream(question: Question) -> Generator[Solution, None, None]:
    recorder = Recorder(question)
    with POOL.worker() as worker, closing(worker.reports(question.job)) as reports:
        for kind, payload in reports:
            recorder.record(kind, payload)
            if kind == messages.SOLUTION:
                del recorder.solutions[1:]
                yield payload
    require_answer(_with_warning(recorder.outcome()))


def no_effect_warning(outcome: Outcome) -> str | None:
    if options := outcome.learnt.get("no_effect"):
        names = options.replace(",", " and ")
        return f"{outcome.method}: {names} had no effect on the task {outcome.task}"
    return None


def _with_warning(outcome: Outcome) -> Outcome:
    if warning := no_effect_warning(outcome):
        NO_EFFECT_LOG.warning("%s", warning)
    return outcome


def require_answer(outcome: Outcome) -> Outcome:
    """The outcome if it is an answer; otherwise raises the error that its status stands for."""
    if outcome.status.answered:
        return outcome
    raise ERRORS.get(outcome.status, ClauseworkError)(outcome.reason)


def make_request(task: str, limit: int | None, settings: Mapping[str, Any]) -> Request:
    """A validated request. A family's own settings are not part of it, but of the puzzle."""
    given = {name: checked_setting(name, settings[name]) for name in SETTINGS if name in settings}
    limit = None if limit is None else whole_number(limit, "limit", 1)
    return Request(task=task, limit=limit, mode="single", **given)


def checked_setting(name: str, value: Any) -> Any:
    """The value as a request holds it. Which words are valid, only the puzzle's family knows."""
    setting = SETTINGS[name]
    if setting.kind is str or (value is None and setting.default is None):
        return value
    if setting.kind is float:
        if isinstance(value, bool) or not isinstance(value, int | float) or not value > 0:
            raise InputError(f"{name} must be a positive number of seconds, not {value!r}")
        return None if value > sys.float_info.max else value
    if (number := whole_number(value, name, setting.least)) > setting.most:
        raise InputError(f"{name} is {number}; the limit is {setting.most}")
    return number


def posed(source: PuzzleLike, settings: Mapping[str, Any]) -> object:
    """The puzzle, with those of the settings that are a family's own or say how to read a file."""
    own = {name: value for name, value in settings.items() if name not in (*SETTINGS, "assume")}
    reading = {}
    if own and isinstance(source, str | os.PathLike):
        known = {"family", "format", *reading_options()}
        reading = {name: own[name] for name in own if name in known}
    puzzle = read(source, **reading)
    kept = own.keys() - (reading.keys() - set(family_of(puzzle).setting_names))
    return fields.with_settings(puzzle, **{name: own[name] for name in kept})


def make_question(
    task: str,
    source: PuzzleLike,
    method: MethodLike,
    limit: int | None,
    settings: Mapping[str, Any],
) -> Question:
    request, puzzle = make_request(task, limit, settings), posed(source, settings)
    convention_name(puzzle, request.convention)
    question = Question(puzzle, resolve(method, family_of(puzzle).name), request)
    return assuming(question, settings.get("assume"))


def assuming(question: Question, assume: Any) -> Question:
    """The same question about just the solutions that have these atoms or values."""
    if assume is None or not (assumed := checked_assumptions(question.puzzle, assume)):
        return question
    if question.request.task == "count":
        raise InputError("count takes no assumptions; solve lists all solutions under them")
    method = _method_under_assumptions(question.method, question.puzzle)
    return replace(question, method=method, request=replace(question.request, assumed=assumed))


def _method_under_assumptions(method: Method, puzzle: object) -> Method:
    """For `auto` it is an encoding if there is one, since filtering may take very long."""
    family = family_of(puzzle)
    if isinstance(method, Auto):
        known = registered(family.name).values()
        ours = [m for m in known if not (family.is_shipped and m.foreign_functions)]
        able = (m for m in (*method.candidates, *ours) if m.takes_assumptions(puzzle))
        method = next((m for m in able if features(puzzle) <= m.handles), method)
    if parameter_for("symmetry-breaking", method.options) and method.takes_assumptions(puzzle):
        breaking = method.options["symmetry_breaking"]
        if breaking.default is True or method.values.get("symmetry_breaking"):
            return method.with_options({"symmetry_breaking": False})
    return method


def make_job(
    function: Callable[[Run], T], method: Method | None = None, *others: Method, **settings: Any
) -> Job[T]:
    """Other work for the worker. It carries those methods, which may be a user's."""
    request = make_request("encode", None, settings)
    if method is None:
        return Job(function, request)
    return Job(function, request, method.name, users_code(method, *others))


def perform(question: Question, worker: Worker | None = None) -> Outcome:
    """Answer on that worker, or on one of the pool's. Ctrl-C raises `Interrupted`.

    Whoever brings a worker makes many runs, and so warns of options without effect, once for all.
    """
    if worker is None:
        with POOL.worker(fresh_interpreter=question.measured) as borrowed:
            return _with_warning(perform(question, borrowed))
    recorder = Recorder(question)
    try:
        return recorder.outcome_after(worker.reports(question.job))
    except KeyboardInterrupt:
        raise Interrupted(recorder.outcome(Verdict(Status.UNKNOWN, "interrupted"))) from None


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
                if recorder is not None and kind == messages.NEXT:
                    recorder.record(messages.DONE, payload)
                    yield recorder.outcome()
                    recorder = next(recorders, None)
                elif recorder is not None:
                    recorder.record(kind, payload)
    except CheckFailed as error:
        verdict = Verdict(Status.WRONG, str(error))
    if recorder is not None:
        yield recorder.outcome(verdict)
