"""`solve`, `unique` and `count` on many puzzles: one start, and a line a puzzle."""

import json
import logging
import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from typer import Exit

from clausework.cli.process import ctrl_c_postponed, is_output_lost
from clausework.console.parameters import Reading, Solving
from clausework.console.printing import EXIT_UNDECIDED, exit_code_of
from clausework.console.progress import progress_bar
from clausework.errors import ClauseworkError, InputError
from clausework.methods.execution import Question
from clausework.methods.names import resolve
from clausework.methods.outcome import ERRORS, Outcome, Status
from clausework.methods.tasks import assuming, make_request, no_effect_warning, perform, posed
from clausework.puzzles.conventions import convention_name
from clausework.puzzles.families import family_of
from clausework.puzzles.files.reading import files_named, read_all
from clausework.puzzles.validation import whole_number
from clausework.worker.client import Worker
from clausework.worker.messages import WORKER_DIED

#: So many are answered as if each were alone: that takes about as long as loading numba would.
_FEW_PUZZLES = 32
#: A child takes many puzzles, but each job gets several children, so that all end together.
_PUZZLES_PER_CHILD, _TASKS_PER_JOB = 50, 8

_Result = Outcome | ClauseworkError


class Named(NamedTuple):
    name: str
    #: Or why its file gave none.
    puzzle: object | ClauseworkError


def read_each(names: Sequence[str], reading: Reading) -> list[Named]:
    found: list[Named] = []
    listed = (files_named(n, family=reading.family) if os.path.isdir(n) else [n] for n in names)
    names = [name for files in listed for name in files]
    for name in names:
        try:
            found += map(Named._make, read_all(name, **reading.options).items())
        except ClauseworkError as error:
            if len(names) == 1:
                raise
            found.append(Named(name, error))
    return found


def answer_each(
    task: str,
    puzzles: list[Named],
    limit: int | None,
    how: Solving,
    jobs: int,
    as_json: bool,
    assume: Any = None,
) -> None:
    """Print in the order given, and exit with the lowest code of any puzzle that has one."""
    questions = _questions(task, puzzles, limit, how, assume)
    printer = _Printer([named.name for named in puzzles], as_json)
    answers = _answers(questions, jobs, printer.held)
    try:
        with progress_bar("puzzles") as advance, closing(answers):
            advance(0, len(puzzles))
            for made, _ in enumerate(answers, 1):
                printer.print_those_due()
                advance(made, len(puzzles))
                if is_output_lost():
                    break
    except KeyboardInterrupt:
        printer.exit_codes.add(EXIT_UNDECIDED)
        print("clausework: interrupted; a puzzle without a line was not started", file=sys.stderr)
    finally:
        if not is_output_lost():
            printer.print_the_rest()
    raise Exit(min(printer.exit_codes, default=0))


def _questions(
    task: str, puzzles: list[Named], limit: int | None, how: Solving, assume: Any
) -> list[Question | ClauseworkError]:
    request = make_request(task, limit, how.settings)
    if len(puzzles) > _FEW_PUZZLES:
        request = replace(request, mode="batch")
    method_for = cache(lambda family: resolve(how.method, family))
    questions: list[Question | ClauseworkError] = []
    refusals = []
    for name, puzzle in puzzles:
        if isinstance(puzzle, ClauseworkError):
            questions.append(puzzle)
            continue
        try:
            convention_name(puzzle, request.convention)
            method = method_for(family_of(puzzle).name)
            questions.append(
                assuming(Question(posed(puzzle, how.settings), method, request), assume)
            )
        except ClauseworkError as error:
            refusals.append(error)
            questions.append(InputError(str(error), name))
    if refusals and not any(isinstance(question, Question) for question in questions):
        raise refusals[0]  # a flag that suits no puzzle is one mistake
    return questions


def _answers(
    questions: list[Question | ClauseworkError], jobs: int, results: dict[int, _Result]
) -> Generator[int, None, None]:
    """Each place, once it is in `results`. Leaving early adds the runs that this cuts short."""
    from clausework.methods.tasks import may_share_a_child, perform_in_turn
    from clausework.worker.lanes import streamed_in_lanes

    def performed(series: list[Question], worker: Callable[[], Worker]) -> Iterable[_Result]:
        if len(series) > 1:
            return perform_in_turn(series, worker)
        try:
            return [perform(series[0], worker())]
        except ClauseworkError as error:
            return [error]

    def answer(places: list[int], worker: Callable[[], Worker]) -> Iterator[int]:
        series = [asked[place] for place in places]
        for place, result in zip(places, performed(series, worker), strict=True):
            results[place] = result
            yield place

    jobs = whole_number(jobs, "jobs", 1)
    asked = {place: q for place, q in enumerate(questions) if isinstance(q, Question)}
    refused = {p: error for p, error in enumerate(questions) if not isinstance(error, Question)}
    results.update(refused)
    yield from refused
    size = min(_PUZZLES_PER_CHILD, len(asked) // (_TASKS_PER_JOB * jobs) + 1)
    if not all(q.request.mode == "batch" and may_share_a_child(q) for q in asked.values()):
        size = 1
    order = list(asked)
    tasks = [order[start : start + size] for start in range(0, len(order), size)]
    yield from streamed_in_lanes(tasks, answer, jobs)


class _Printer:
    """Holds a line back until all before it are printed."""

    def __init__(self, names: list[str], as_json: bool) -> None:
        self.exit_codes: set[int] = set()
        self.held: dict[int, _Result] = {}
        self._names, self._as_json = names, as_json
        self._next = 0
        self._warnings: set[str] = set()

    def print_those_due(self) -> None:
        while self._next in self.held:
            self._print(self._next)
            self._next += 1

    def print_the_rest(self) -> None:
        """After Ctrl-C: those that waited for an earlier one, and those whose workers it ended."""
        for place, result in sorted(self.held.items()):
            if isinstance(result, Outcome) and result.reason == WORKER_DIED:
                self.held[place] = replace(result, status=Status.UNKNOWN, reason="interrupted")
            self._print(place)

    def _print(self, place: int) -> None:
        name, result = self._names[place], self.held[place]
        if isinstance(result, ClauseworkError):
            print(f"clausework: {result}", file=sys.stderr)
            status, text = Status.ERROR, "error"
            data = {"status": str(status), "reason": str(result)}
        else:
            self._warn_once(no_effect_warning(result))
            status, data = result.status, result.to_json() if self._as_json else {}
            text = "" if self._as_json else "; ".join(result.summary().splitlines())
        if not status.answered:
            self.exit_codes.add(exit_code_of(ERRORS.get(status, ClauseworkError)()))
        line = json.dumps({"instance": name, **data}) if self._as_json else f"{name}: {text}"
        with ctrl_c_postponed():
            print(line, flush=True)
            del self.held[place]

    def _warn_once(self, warning: str | None) -> None:
        if warning and warning not in self._warnings:
            self._warnings.add(warning)
            logging.getLogger("clausework").warning("%s", warning)
