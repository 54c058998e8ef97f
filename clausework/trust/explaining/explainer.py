"""Running methods with a trace, and reading what they left."""

import tempfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from clausework.errors import ClauseworkError, InputError, Interrupted
from clausework.methods import tasks
from clausework.methods.execution import Question
from clausework.methods.method import Method
from clausework.methods.names import resolve
from clausework.methods.outcome import Outcome, Status, Verdict
from clausework.methods.recorder import Recorder
from clausework.puzzles.families import family_of
from clausework.puzzles.files.reading import PuzzleLike
from clausework.puzzles.rules import optimises
from clausework.puzzles.validation import one_of
from clausework.registry import words
from clausework.solvers.engines.lrat import read_trace
from clausework.trust.explaining import attribution
from clausework.trust.explaining.advice import Evidence, advice_from
from clausework.trust.explaining.explanation import Explanation, Explanations, GroupUse
from clausework.trust.explaining.searching import Record, TracedMethod, records_in, traced
from clausework.worker.client import POOL
from clausework.worker.run import Run

#: Another encoding is advised only if it is built in that time, and its formula stays small or
#: grows by no more than that factor.
_BUILDING_SECONDS, _FEW_CLAUSES, _GROWTH = 30, 300_000, 10


class _Unabridged(Question):
    """A single question, but with a search even if the puzzle plainly has no solution."""

    def __call__(self, run: Run) -> Verdict:
        return Question(self.puzzle, self.method, self.request, measured=True)(run)


def explain(
    puzzle: PuzzleLike, methods: str | Iterable[str], *, task: str | None = None, **settings: Any
) -> Explanations:
    """For each method, what its search learns, and which methods to try next.

    The `task` is `solve` or `unique`: by default `solve` for a puzzle with a cost, where a better
    solution is refuted, and otherwise `unique`, where a second one is. A run that is stopped by
    `timeout` or `max_conflicts` gives what it has learnt. So does Ctrl-C, in `Interrupted`.

    >>> [found] = explain("example:berlekamp", "sat/per-bulb").values()
    >>> found.goal
    'a solution of cost at most 0'
    """
    names = list(dict.fromkeys(words(methods)))
    if not names:
        raise InputError("name a method to explain")
    posed = tasks.posed(puzzle, settings)
    task = task or ("solve" if optimises(posed) else "unique")
    one_of(task, "the task of explain", list(tasks.SOLUTIONS_WANTED))
    request = tasks.make_request(task, tasks.SOLUTIONS_WANTED[task], settings)
    found, is_interrupted = Explanations(), False

    def fits(clauses: int, other: Method) -> bool:
        nonlocal is_interrupted
        try:
            return not is_interrupted and _fits(posed, other, clauses)
        except Interrupted:
            is_interrupted = True
            return False

    with tempfile.TemporaryDirectory(prefix="clausework-") as scratch:
        # A method that is refused should not wait for those before it.
        chosen = {
            name: traced(resolve(name, family_of(posed).name), Path(scratch)) for name in names
        }
        for method in chosen.values():
            method.admit(posed, task)
        for name, method in chosen.items():
            question = _Unabridged(posed, method, request)
            if is_interrupted:
                outcome = Recorder(question).outcome(Verdict(Status.UNKNOWN, "interrupted"))
            else:
                try:
                    outcome = tasks.perform(question)
                except Interrupted as interruption:
                    outcome, is_interrupted = interruption.outcome, True
            if outcome.status in (Status.UNSUPPORTED, Status.WRONG, Status.ERROR):
                tasks.require_answer(outcome)
            found[name] = _explained(method, outcome, records := records_in(method.folder), fits)
            for record in records:
                record.delete()
    if is_interrupted:
        raise Interrupted(found)
    return found


def _fits(puzzle: Any, method: Method, clauses: int) -> bool:
    """Whether it builds a formula that is not far larger than one of so many clauses."""
    request = tasks.make_request("encode", None, {"timeout": _BUILDING_SECONDS})
    with POOL.worker() as worker:  # with one of our own, idle options bring no warning
        question = Question(puzzle, resolve(method.name, method.family), request)
        outcome = tasks.perform(question, worker)
    most = max(_GROWTH * clauses, _FEW_CLAUSES)
    return outcome.status == Status.ENCODED and outcome.stats["clauses"] <= most


def _explained(
    method: TracedMethod,
    outcome: Outcome,
    records: list[Record],
    fits: Callable[[int, Method], bool],
) -> Explanation:
    learnt = dict(outcome.learnt)
    refuted, conflicts = learnt.pop("refuted", None), learnt.pop("conflicts_by_search", [])
    outcome = replace(outcome, learnt=learnt)
    if not records:
        return Explanation(outcome)
    record = next((r for r in records if r.number == refuted), records[-1])
    search = record.read()
    with record.trace.open("rb") as trace:
        reading = read_trace(trace, attribution.unit_flags(search))
    core = None
    if record.number == refuted:
        # CaDiCaL derives nothing from an empty clause that it is given.
        given = (i for i, clause in enumerate(chain.from_iterable(search.groups)) if not clause)
        needed = reading.needed or [search.order.index(i) + 1 for i in islice(given, 1)]
        if not needed:
            raise ClauseworkError(f"the trace is cut short; is {record.folder.parent} full?")
        core = attribution.core_of(search, needed)
    occurrences = attribution.own_variables(search, reading.occurrences)
    # Only the last search can have been stopped, and any other that is explained found a model.
    is_stopped = not outcome.status.answered and record.number >= len(conflicts) - 1
    is_satisfiable = core is None and not is_stopped
    uses = attribution.uses_by_group(search, reading.uses)
    evidence = Evidence(search, outcome, is_satisfiable, reading.learnt_clauses, occurrences, uses)
    return Explanation(
        outcome,
        search.goal,
        {g.name: GroupUse(g.clauses, len(core[g.name]) if core else None) for g in search.groups},
        attribution.shares(search, occurrences),
        attribution.heat_of(search, occurrences),
        conflicts[record.number] if record.number < len(conflicts) else None,
        reading.learnt_clauses,
        sum(occurrences.values()),
        core,
        attribution.lemmas_of(search, reading.lemmas),
        advice_from(method, evidence, partial(fits, sum(g.clauses for g in search.groups))),
    )
