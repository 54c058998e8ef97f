"""Writing the certificate of an answer, whichever method found it."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from clausework.errors import CheckFailed, InputError, Interrupted, Unsupported
from clausework.methods.execution import Question
from clausework.methods.outcome import Outcome, Status
from clausework.methods.tasks import make_job, perform
from clausework.methods.verification import parse_claim
from clausework.puzzles.conventions import Convention, convention_name
from clausework.puzzles.families import family_of
from clausework.puzzles.files.writing import serialise
from clausework.puzzles.rules import optimises
from clausework.solvers.engines.proofs import refutation
from clausework.trust.certificates import folder as files
from clausework.trust.certificates.statement import (
    ANSWER_KEYS,
    COUNT_KEYS,
    counterexample_formula,
    rules,
)
from clausework.worker.client import run_stoppably
from clausework.worker.run import Request, Run

#: The most solutions that a certified count lists. Each adds a long clause to the formula.
MAX_SOLUTIONS = 10_000
_LEAST_SECONDS = 1e-3


def perform_with_proof(question: Question, folder: Path) -> Outcome:
    """Answer, then prove it. The time limit covers both, and an unproved answer is unknown."""
    puzzle, request = question.puzzle, question.request
    counts = request.task == "count"
    if not counts and convention_name(puzzle, request.convention) != convention_name(puzzle):
        raise InputError(f"a certificate counts by the convention {convention_name(puzzle)}")
    rules(puzzle)
    files.prepare(folder)
    outcome = _counted_by_listing(question) if counts else perform(question)
    if not outcome.status.answered:
        return outcome
    keys = [*ANSWER_KEYS, *COUNT_KEYS] if counts else ANSWER_KEYS
    answer = outcome.to_json()
    work = partial(_certificate, {key: answer[key] for key in keys}, puzzle)
    if counts:
        outcome = _without_the_list(outcome)
    try:
        proved = run_stoppably(make_job(work, timeout=_time_left(request, outcome)))
    except Unsupported as refusal:
        verdict = outcome.summary().splitlines()[0]
        raise Unsupported(f"the answer, unproved, is '{verdict}': {refusal}") from None
    if proved.stopped:
        learnt = {**outcome.learnt, "unproved": str(outcome.status)}
        if outcome.count:  # the checker has seen so many
            learnt["at_least"] = outcome.count
        outcome = replace(
            outcome, status=Status.UNKNOWN, reason=proved.stopped, count=None, learnt=learnt
        )
        if proved.stopped == "interrupted":
            raise Interrupted(outcome)
        return outcome
    files.store(folder, proved.finished())
    return replace(outcome, learnt={**outcome.learnt, "proof": str(folder)})


def _time_left(request: Request, spent: Outcome) -> float | None:
    return request.timeout and max(request.timeout - spent.seconds.total, _LEAST_SECONDS)


def _counted_by_listing(question: Question) -> Outcome:
    """A count whose `solutions` are one of each identity."""
    puzzle, method, request = question.puzzle, question.method, question.request
    if "solve" not in method.tasks:
        raise InputError(f"{method.name} lists no solutions, which a certified count must show")
    most = min(request.limit or MAX_SOLUTIONS + 1, MAX_SOLUTIONS + 1)
    listing = replace(request, task="solve", limit=most, convention=None)
    try:
        listed = perform(replace(question, request=listing))
    except Interrupted as interruption:
        raise Interrupted(_as_count(interruption.outcome, request)) from None
    counted = _as_count(listed, request)
    if len(counted.solutions) > MAX_SOLUTIONS:
        raise Unsupported(
            f"this {family_of(puzzle).name} has over {MAX_SOLUTIONS:,} solutions, the most that a "
            "certificate lists; with a --limit up to that, it shows that there are at least so many"
        )
    return counted


def _as_count(listed: Outcome, request: Request) -> Outcome:
    puzzle, limit = listed.puzzle, request.limit
    convention = Convention(puzzle, request.convention)
    learnt = {name: fact for name, fact in listed.learnt.items() if name != "exhaustive"}
    outcome = replace(listed, task="count", convention=convention.name, learnt=learnt)
    if not listed.status.answered:
        # A lone solution with a cost may be only the best so far.
        if len(listed.solutions) > (1 if optimises(puzzle) else 0):
            learnt["at_least"] = sum(map(convention.weight, listed.solutions))
        return _without_the_list(replace(outcome, learnt=learnt))
    needed, total = [], 0
    for solution in listed.solutions:
        needed.append(solution)
        total += convention.weight(solution)
        if limit is not None and total >= limit:
            return replace(outcome, status=Status.AT_LEAST, count=limit, solutions=tuple(needed))
    return replace(outcome, status=Status.COUNTED, count=total)


def _without_the_list(count: Outcome) -> Outcome:
    """As without a proof: only a cost needs a solution to show it."""
    return replace(count, solutions=count.solutions[:1] if optimises(count.puzzle) else ())


def _certificate(answer: dict[str, Any], puzzle: object, run: Run) -> dict[str, bytes]:
    contents = {
        files.PUZZLE: serialise([puzzle], "json"),
        files.SOLUTION: f"{json.dumps(answer)}\n".encode(),
    }
    cnf = counterexample_formula(parse_claim(puzzle, answer))
    if cnf is None:
        return contents
    if (proof := refutation(cnf.clauses)) is None:
        raise CheckFailed(f"the answer was {answer['status']}, but a SAT solver refutes that")
    return contents | {files.FORMULA: cnf.dimacs(), files.DRAT: proof.drat, files.LRAT: proof.lrat}
