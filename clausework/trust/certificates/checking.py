"""Checking a certificate. Of the folder, only the claim and the proof are used; both are tested."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from clausework.errors import CheckFailed, InputError
from clausework.methods.outcome import Status, format_count
from clausework.methods.tasks import make_job
from clausework.methods.verification import Claim, Verification, check_solutions, parse_claim
from clausework.puzzles import fields
from clausework.puzzles.conventions import convention_name
from clausework.puzzles.families import family_of
from clausework.puzzles.files.json_puzzle import parse_json, puzzle_from_json
from clausework.puzzles.files.source import Source
from clausework.puzzles.rules import optimises
from clausework.solvers.engines.proofs import (
    CAKE_LPR,
    Checker,
    check_refutation,
    installed_checkers,
)
from clausework.trust.certificates import folder as files
from clausework.trust.certificates.statement import (
    ANSWER_KEYS,
    COUNT_KEYS,
    COUNTS,
    STATUSES,
    check_count,
    counterexample_formula,
    rules,
)
from clausework.worker.client import run_stoppably
from clausework.worker.run import Request, Run


def verify_certificate(
    puzzle: object, folder: Path, checker: str | None, request: Request
) -> Verification:
    checkers = installed_checkers(checker)
    check = partial(_check, folder.absolute(), checkers, puzzle, request.convention)
    try:
        checked = run_stoppably(make_job(check, timeout=request.timeout))
    except CheckFailed as error:
        return Verification(False, str(error))
    if checked.stopped not in (None, "interrupted"):
        return Verification(None, f"the proof was not checked to its end: {checked.stopped}")
    return Verification(True, checked.finished())


def _check(
    folder: Path, checkers: list[Checker], puzzle: object, convention: str | None, run: Run
) -> str:
    """What was shown. Raises `CheckFailed` otherwise."""
    version, contents = files.load(folder)
    try:
        _check_same_puzzle(puzzle, puzzle_from_json(_json(contents, files.PUZZLE)))
        claim = _claim(puzzle, _json(contents, files.SOLUTION))
    except InputError as error:
        raise CheckFailed(f"the certificate is damaged: {error}") from None
    if convention_name(puzzle, convention or claim.convention) != claim.convention:
        raise InputError(f"the certificate counts by the convention {claim.convention}")
    check_solutions(claim)
    shown = str(claim.status)
    if claim.status in COUNTS:
        check_count(claim)
        shown += f": {format_count(claim.count or 0)} ({claim.convention})"
    cnf = counterexample_formula(claim)
    if cnf is None:
        return f"{shown}, as the checker accepts its solutions"
    formula = cnf.dimacs()
    if _content(contents, files.FORMULA) != formula:
        raise CheckFailed(f"{files.FORMULA} is not the formula of this puzzle and this answer")
    if (checker := next((c for c in checkers if version > 1 or c.name != CAKE_LPR), None)) is None:
        raise InputError("cake_lpr reads LRAT, which a version 1 certificate lacks", str(folder))
    proof = _content(contents, files.LRAT if checker.name == CAKE_LPR else files.DRAT)
    check_refutation(formula, proof, checker)
    return f"{shown}, by a proof that {checker.name} accepts"


def _content(contents: Mapping[str, bytes], name: str) -> bytes:
    if name not in contents:
        raise CheckFailed(f"{files.MANIFEST} does not list {name}")
    return contents[name]


def _json(contents: Mapping[str, bytes], name: str) -> Any:
    return parse_json(Source(name, _content(contents, name)))


def _check_same_puzzle(puzzle: object, stored: object) -> None:
    if family_of(stored).name != family_of(puzzle).name:
        raise CheckFailed(
            f"the certificate is for a {family_of(stored).name}, not a {family_of(puzzle).name}"
        )
    ours, theirs = rules(puzzle), rules(stored)
    for key in sorted(ours.keys() | theirs.keys()):
        if ours.get(key) != theirs.get(key):
            values = f" ({theirs.get(key, 'not set')}, but here {ours.get(key, 'not set')})"
            detail = values if key in fields.settings_of(puzzle) else ""
            raise CheckFailed(f"the certificate is for a puzzle that differs in {key}{detail}")


def _claim(puzzle: object, answer: Any) -> Claim:
    """Any further key could change the question, as settings and `convention` do."""
    is_count = isinstance(answer, Mapping) and answer.get("status") in COUNTS
    keys = [*ANSWER_KEYS, *COUNT_KEYS] if is_count else ANSWER_KEYS
    if not isinstance(answer, Mapping) or answer.keys() != set(keys):
        raise InputError(f"its keys must be {', '.join(keys)}", files.SOLUTION)
    claim = parse_claim(puzzle, answer)
    has_no_cost = claim.status == Status.OPTIMAL and not optimises(puzzle)
    if claim.status not in (*STATUSES, *COUNTS) or has_no_cost:
        raise InputError(f"no certificate shows {claim.status}", files.SOLUTION)
    return claim
