"""Checking a certificate. The folder gives a claim, a recipe and a proof, and each is tested."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from clausework.errors import CheckFailed, InputError, Undecided
from clausework.methods.method import Method
from clausework.methods.names import MethodLike, resolve
from clausework.methods.outcome import Status, format_count
from clausework.methods.plugins import users_code
from clausework.methods.tasks import make_job
from clausework.methods.verification import Claim, Verification, parse_claim
from clausework.puzzles import fields
from clausework.puzzles.conventions import convention_name
from clausework.puzzles.families import FAMILIES, ask, family_of
from clausework.puzzles.files.json_puzzle import parse_json, puzzle_from_json
from clausework.puzzles.files.source import Source
from clausework.puzzles.files.writing import serialise
from clausework.puzzles.rules import optimises
from clausework.solvers.engines.proofs import (
    CAKE_LPR,
    Checker,
    check_refutation,
    installed_checkers,
)
from clausework.trust.certificates import folder as files
from clausework.trust.certificates.recipe import Recipe, installed_libraries
from clausework.trust.certificates.statement import (
    ANSWER_KEYS,
    COUNT_KEYS,
    COUNTS,
    STATUSES,
    check_listed,
    counterexample_formula,
    has_frozen_formula,
    needs_proof,
    rules,
)
from clausework.worker.client import run_stoppably
from clausework.worker.job import Job
from clausework.worker.run import Request, Run

T = TypeVar("T")


def verify_certificate(
    puzzle: object, folder: Path, checker: str | None, request: Request, method: MethodLike = "auto"
) -> Verification:
    """If `method` names an encoding, a certificate that rests on one must rest on that."""
    checkers = installed_checkers(checker)
    named = None if method == "auto" else resolve(method, family_of(puzzle).name)
    try:
        _, contents = files.load(folder, [files.PUZZLE, files.RECIPE])
        _check_same_puzzle(puzzle, contents)
        recipe = read_recipe(puzzle, contents, named)
        check = partial(_check, folder.absolute(), checkers, puzzle, recipe, request.convention)
        encoding = recipe.method if recipe else None
        checked = run_stoppably(job_on(puzzle, encoding, check, request.timeout))
    except CheckFailed as error:
        return Verification(False, str(error))
    if checked.stopped not in (None, "interrupted"):
        return Verification(None, f"the proof was not checked to its end: {checked.stopped}")
    return checked.finished()


def job_on(
    puzzle: object, method: Method | None, work: Callable[[Run], T], timeout: float | None
) -> Job[T]:
    """It carries the user's family, and the method's code."""
    family = [own.code for own in FAMILIES.of_users() if own.entry.name == family_of(puzzle).name]
    code = users_code(method) if method else family
    return replace(make_job(work, timeout=timeout), code=tuple(code))


def read_recipe(
    puzzle: object, contents: Mapping[str, bytes], named: Method | None
) -> Recipe | None:
    if files.RECIPE not in contents:
        return None
    if has_frozen_formula(puzzle):
        raise CheckFailed(f"a {family_of(puzzle).name} has a frozen formula, and no {files.RECIPE}")
    return Recipe.from_json(_json(contents, files.RECIPE, keep_case=True), family_of(puzzle), named)


def _check(
    folder: Path,
    checkers: list[Checker],
    puzzle: object,
    recipe: Recipe | None,
    convention: str | None,
    run: Run,
) -> Verification:
    """Raises `CheckFailed` unless it is valid."""
    version, contents = files.load(folder)
    claim = read_claim(puzzle, contents)
    if convention_name(puzzle, convention or claim.convention) != claim.convention:
        raise InputError(f"the certificate counts by the convention {claim.convention}")
    check_listed(claim)
    if not needs_proof(claim):
        return Verification(True, f"{_in_words(claim)}, as the checker accepts its solutions")
    formula = _content(contents, files.FORMULA)
    trusts = check_formula(claim, recipe, formula)
    if (checker := next((c for c in checkers if version > 1 or c.name != CAKE_LPR), None)) is None:
        raise InputError("cake_lpr reads LRAT, which a version 1 certificate lacks", str(folder))
    proof = _content(contents, files.LRAT if checker.name == CAKE_LPR else files.DRAT)
    check_refutation(formula, proof, checker)
    trusting = f"; it trusts {', '.join(trusts)}" if trusts else ""
    reason = f"{_in_words(claim)}, by a proof that {checker.name} accepts{trusting}"
    return Verification(True, reason, trusts)


def _in_words(claim: Claim) -> str:
    if claim.status in COUNTS:
        shown = ask(claim.puzzle, "projection_in_words")
        projected = f", projected on {shown}" if shown else ""
        return f"{claim.status}: {format_count(claim.count or 0)} ({claim.convention}{projected})"
    is_usual = claim.convention == convention_name(claim.puzzle)
    return str(claim.status) if is_usual else f"{claim.status} ({claim.convention})"


def check_formula(claim: Claim, recipe: Recipe | None, stored: bytes) -> list[str]:
    """Rebuild it, and require the stored one to be the same. Gives what it trusts."""
    if recipe is None and not has_frozen_formula(claim.puzzle):
        raise CheckFailed(f"{files.MANIFEST} does not list {files.RECIPE}")
    rebuilt = counterexample_formula(claim, recipe)
    # An encoding that loops over a set of strings has another order in each process.
    if stored == (text := rebuilt.dimacs()) or (recipe and _sorted(stored) == _sorted(text)):
        return list(rebuilt.trusts)
    cause = f"{files.FORMULA} is not the formula of this puzzle and this answer"
    if recipe is None:
        raise CheckFailed(cause)
    cause += f", as {recipe.encoding.base} builds it"
    for name, version in installed_libraries().items():
        if (then := recipe.libraries.get(name, version)) != version:
            raise Undecided(f"{cause} with {name} {version}; it was written with {then!r}")
    if family_of(claim.puzzle).verbatim is None:
        cause += (
            "; the encoding must be unchanged, and depend neither on chance nor on a set's order"
        )
    raise CheckFailed(cause)


def _sorted(formula: bytes) -> tuple[bytes, list[Any]]:
    header, *lines = formula.split(b"\n")
    clauses = (line.split(b" ") for line in lines)
    return header, sorted((sorted(words[:-1]), words[-1]) for words in clauses)


def _content(contents: Mapping[str, bytes], name: str) -> bytes:
    if name not in contents:
        raise CheckFailed(f"{files.MANIFEST} does not list {name}")
    return contents[name]


def _json(contents: Mapping[str, bytes], name: str, *, keep_case: bool = False) -> Any:
    try:
        return parse_json(Source(name, _content(contents, name)), keep_case=keep_case)
    except InputError as error:
        raise CheckFailed(f"the certificate is damaged: {error}") from None


def _check_same_puzzle(puzzle: object, contents: Mapping[str, bytes]) -> None:
    """A user's class is given nothing from the folder, so only the JSON is compared."""
    family, theirs = family_of(puzzle), _json(contents, files.PUZZLE, keep_case=True)
    if (name := theirs.get("family") if isinstance(theirs, dict) else None) != family.name:
        raise CheckFailed(f"the certificate is for a {name}, not a {family.name}")
    if family.is_shipped:
        try:
            ours, theirs = rules(puzzle), rules(puzzle_from_json(theirs))
        except InputError as error:
            raise CheckFailed(f"the certificate is damaged: {error}") from None
    else:
        ours = json.loads(serialise([puzzle], "json"))
        theirs["version"] = ours["version"]
    for key in sorted(ours.keys() | theirs.keys()):
        if ours.get(key) != theirs.get(key):
            values = f" ({theirs.get(key, 'not set')}, but here {ours.get(key, 'not set')})"
            detail = values if key in fields.settings_of(puzzle) else ""
            raise CheckFailed(f"the certificate is for a puzzle that differs in {key}{detail}")


def read_claim(puzzle: object, contents: Mapping[str, bytes]) -> Claim:
    """Any further key could change the question, as a setting does."""
    answer = _json(contents, files.SOLUTION, keep_case=not family_of(puzzle).is_shipped)
    status = answer.get("status") if isinstance(answer, Mapping) else None
    keys = [*ANSWER_KEYS, *COUNT_KEYS] if status in COUNTS else [*ANSWER_KEYS]
    if status in (Status.UNIQUE, Status.MULTIPLE) and "convention" in answer:
        keys.append("convention")
    try:
        if status is None or answer.keys() != set(keys):
            raise InputError(f"its keys must be {', '.join(keys)}", files.SOLUTION)
        claim = parse_claim(puzzle, answer)
        has_no_cost = claim.status == Status.OPTIMAL and not optimises(puzzle)
        if claim.status not in (*STATUSES, *COUNTS) or has_no_cost:
            raise InputError(f"no certificate shows {claim.status}", files.SOLUTION)
    except InputError as error:
        raise CheckFailed(f"the certificate is damaged: {error}") from None
    return claim
