"""Writing the certificate of an answer, whichever method found it."""

import json
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from clausework.errors import CheckFailed, ClauseworkError, InputError, Interrupted, Unsupported
from clausework.methods.execution import Question
from clausework.methods.formula_method import FormulaMethod, factored
from clausework.methods.formula_setup import BREAKING
from clausework.methods.names import resolve
from clausework.methods.outcome import Outcome, Status
from clausework.methods.tasks import perform
from clausework.methods.verification import Claim
from clausework.puzzles.conventions import Convention, convention_name
from clausework.puzzles.families import UP_TO_SYMMETRY, ask, family_of
from clausework.puzzles.files.writing import serialise
from clausework.puzzles.rules import features, optimises
from clausework.solvers.engines import lrat
from clausework.solvers.engines.proofs import refutation
from clausework.trust.certificates import folder as files
from clausework.trust.certificates.checking import check_formula, job_on, read_claim, read_recipe
from clausework.trust.certificates.recipe import Recipe, sat_encodings
from clausework.trust.certificates.searching import TRACE, is_certifiable, prove, traced
from clausework.trust.certificates.statement import (
    ANSWER_KEYS,
    COUNT_KEYS,
    check_listed,
    has_frozen_formula,
    needs_proof,
    rules,
)
from clausework.worker.client import POOL, run_stoppably
from clausework.worker.run import Request, Run

T = TypeVar("T")

#: The most solutions that a certified count lists. Each adds a long clause to the formula.
MAX_SOLUTIONS = 10_000
_LEAST_SECONDS = 1e-3


class _Stopped(Exception):
    """With the reason, such as `timeout`."""


def perform_with_proof(question: Question, folder: Path) -> Outcome:
    """Answer, and prove it. The time limit covers both, and an unproved answer is unknown."""
    puzzle, request = question.puzzle, question.request
    rules(puzzle)
    _proving_method(puzzle, "auto")  # fails before the work if there is none
    files.prepare(folder)
    with tempfile.TemporaryDirectory(prefix="clausework-") as draft:
        question, counts = traced(question, Path(draft)), request.task == "count"
        listed = _counted_by_listing(question) if counts else perform(question)
        if not listed.status.answered:
            return listed
        outcome = _without_the_list(listed) if counts else listed
        try:
            files.store(folder, _certificate(listed, request, Path(draft)))
        except CheckFailed:
            raise
        except (_Stopped, ClauseworkError, OSError) as cause:
            if str(cause) == "interrupted":
                raise Interrupted(_unproved(outcome, "interrupted")) from None
            return _unproved(outcome, str(cause))
        except KeyboardInterrupt:
            raise Interrupted(_unproved(outcome, "interrupted")) from None
    return replace(outcome, learnt={**outcome.learnt, "proof": str(folder)})


def _unproved(outcome: Outcome, reason: str) -> Outcome:
    learnt = {**outcome.learnt, "unproved": str(outcome.status)}
    if outcome.count:  # the checker has seen so many
        learnt["at_least"] = outcome.count
    return replace(outcome, status=Status.UNKNOWN, reason=reason, count=None, learnt=learnt)


def _proving_method(puzzle: object, answered_by: str) -> FormulaMethod | None:
    """The encoding that the proof rests on; None for a frozen formula.

    It is the answer's own. For a solver or a `z3` encoding, it is the `sat` one of the same name,
    that of `auto`, or the first.
    """
    family = family_of(puzzle)
    if has_frozen_formula(puzzle):
        return None
    known = {n: m for n, m in sat_encodings(family).items() if features(puzzle) <= m.handles}
    if not known:
        raise Unsupported(
            f"a certificate rests on a sat encoding, and there is none for this {family.name}; "
            "without --proof, `verify` checks the answer that --json prints"
        )
    method: Any = resolve(answered_by, family.name)
    if not is_certifiable(method):
        names = (f"sat/{method.base.partition('/')[2]}", family.auto, *known)
        method = next(known[name] for name in names if name in known)
    # Not `drop` or a simplifier.
    kept = {
        BREAKING,
        *method.encoding.options,
        *(name.replace("-", "_") for name in method.choices.given),
    }
    values = {name: value for name, value in method.values.items() if name in kept}
    plain: FormulaMethod = replace(method, values=values).with_engine(lrat.TRACERS[0], {})
    return plain


def _certificate(outcome: Outcome, request: Request, draft: Path) -> dict[str, bytes]:
    puzzle, started = outcome.puzzle, time.perf_counter() - outcome.seconds.total
    contents = {
        files.PUZZLE: serialise([puzzle], "json"),
        files.SOLUTION: f"{json.dumps(_stated(outcome, request))}\n".encode(),
    }
    claim, method = read_claim(puzzle, contents), _proving_method(puzzle, outcome.method)
    if not needs_proof(claim):
        return contents

    def in_time(work: Callable[[Run], T], *, in_another_process: bool = False) -> T:
        spent = time.perf_counter() - started
        left = request.timeout and max(request.timeout - spent, _LEAST_SECONDS)
        with ExitStack() as workers:
            if in_another_process:
                workers.enter_context(POOL.worker())
            worker = workers.enter_context(POOL.worker(fresh_interpreter=in_another_process))
            done = run_stoppably(job_on(puzzle, method, work, left), worker)
        if done.stopped:
            raise _Stopped(done.stopped)
        return done.finished()

    if not (draft / files.FORMULA).exists():
        in_time(partial(prove, claim, method, draft))
    if method is not None:
        contents[files.RECIPE] = (draft / files.RECIPE).read_bytes()
    # Strings hash differently there, as they will for whoever verifies a user's encoding.
    finish = partial(_finished, claim, read_recipe(puzzle, contents, method), draft)
    return contents | in_time(finish, in_another_process=not family_of(puzzle).is_shipped)


def _stated(outcome: Outcome, request: Request) -> dict[str, Any]:
    answer, puzzle = outcome.to_json(), outcome.puzzle
    keys = [*ANSWER_KEYS, *COUNT_KEYS] if request.task == "count" else ANSWER_KEYS
    stated = {key: answer[key] for key in keys}
    is_usual = convention_name(puzzle, request.convention) == convention_name(puzzle)
    if outcome.status in (Status.UNIQUE, Status.MULTIPLE) and not is_usual:
        stated["convention"] = request.convention
    return stated


def _finished(claim: Claim, recipe: Recipe | None, draft: Path, run: Run) -> dict[str, bytes]:
    """The formula and its proofs, once it is sure that `verify` will rebuild that formula."""
    formula = (draft / files.FORMULA).read_bytes()
    check_listed(claim)
    if recipe is not None:
        try:
            check_formula(claim, recipe, formula)
        except CheckFailed as fault:
            raise Unsupported(f"the proof would not verify: {fault}") from None
    with (draft / TRACE).open("rb") as trace:
        proof = refutation(formula, trace)
    return {files.FORMULA: formula, files.DRAT: proof.drat, files.LRAT: proof.lrat}


def _counted_by_listing(question: Question) -> Outcome:
    """A count whose `solutions` are one of each identity."""
    puzzle, method, request = question.puzzle, question.method, question.request
    if cause := ask(puzzle, "why_refused", "count"):
        raise Unsupported(cause)
    if "solve" not in method.tasks:
        raise InputError(f"{method.name} lists no solutions, which a certified count must show")
    most = min(request.limit or MAX_SOLUTIONS + 1, MAX_SOLUTIONS + 1)
    is_coarse = Convention(puzzle, request.convention).level == UP_TO_SYMMETRY
    convention = request.convention if is_coarse else None
    listing = replace(request, task="solve", limit=most, convention=convention)
    try:
        listed = perform(replace(question, puzzle=factored(puzzle)[0], request=listing))
    except Interrupted as interruption:
        raise Interrupted(_as_count(interruption.outcome, question)) from None
    counted = _as_count(listed, question)
    if len(counted.solutions) > MAX_SOLUTIONS or (
        counted.status == Status.COUNTED and len(listed.solutions) == most
    ):
        raise Unsupported(
            f"this {family_of(puzzle).name} has over {MAX_SOLUTIONS:,} solutions, the most that a "
            "certificate lists; with a --limit up to that, it shows that there are at least so many"
        )
    return counted


def _as_count(listed: Outcome, question: Question) -> Outcome:
    puzzle, limit = question.puzzle, question.request.limit
    core, factor = factored(puzzle)
    convention = Convention(core, question.request.convention)
    learnt = {name: fact for name, fact in listed.learnt.items() if name != "exhaustive"}
    outcome = replace(
        listed, puzzle=puzzle, task="count", convention=convention.name, learnt=learnt
    )
    distinct = list({convention.identity(each): each for each in listed.solutions}.values())
    if not listed.status.answered:
        # A lone solution with a cost may be only the best so far.
        if len(listed.solutions) > (1 if optimises(puzzle) else 0):
            learnt["at_least"] = factor * sum(map(convention.weight, distinct))
        return _without_the_list(replace(outcome, learnt=learnt))
    total = 0
    for needed, solution in enumerate(distinct, 1):
        total += factor * convention.weight(solution)
        if limit is not None and total >= limit:
            shown = tuple(distinct[:needed])
            return replace(outcome, status=Status.AT_LEAST, count=limit, solutions=shown)
    return replace(outcome, status=Status.COUNTED, count=total, solutions=tuple(distinct))


def _without_the_list(count: Outcome) -> Outcome:
    """As without a proof: only a cost needs a solution to show it."""
    return replace(count, solutions=count.solutions[:1] if optimises(count.puzzle) else ())
