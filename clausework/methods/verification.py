"""Checking an answer: its solutions by the checker, and what else it claims by another method."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from clausework.errors import CheckFailed, InputError, Unsupported
from clausework.methods import tasks
from clausework.methods.assumptions import Assumed, RulesWith, checked_assumptions
from clausework.methods.execution import Question
from clausework.methods.method import Method
from clausework.methods.names import resolve
from clausework.methods.outcome import Outcome, Status, format_count, parse_count
from clausework.puzzles.conventions import Convention, convention_name
from clausework.puzzles.families import family_of
from clausework.puzzles.fields import settings_of, with_settings
from clausework.puzzles.files.json_puzzle import parse_json
from clausework.puzzles.files.reading import PuzzleLike
from clausework.puzzles.files.source import Source
from clausework.puzzles.rules import Inspector, cost, optimises, why_unsolvable
from clausework.puzzles.solutions import Solution, plain_key
from clausework.puzzles.validation import items, one_of

AnswerLike = Outcome | Mapping[str, Any] | str | os.PathLike[str]

#: The fewest solutions that an answer of each status shows.
_WITNESSES = {Status.SOLVED: 1, Status.OPTIMAL: 1, Status.UNIQUE: 1, Status.MULTIPLE: 2}


@dataclass(frozen=True)
class Verification:
    """`valid` is None when all that was checked holds, but a claim stayed undecided."""

    valid: bool | None
    reason: str
    #: What a certificate's proof rests on, beyond the manual's list. The reason names it too.
    trusts: list[str] = field(default_factory=list, hash=False)
    #: The method that derived the answer again, if one confirmed it.
    method: str | None = None

    def __bool__(self) -> bool:
        return self.valid is True


@dataclass(frozen=True)
class Claim:
    puzzle: object
    status: Status
    solutions: list[Solution]
    convention: str
    #: The number of solutions that the answer states or implies.
    count: int | None
    #: The name of the method that gave it, if it says so.
    method: str | None = None
    #: It is about only the solutions that have these values.
    assumed: Assumed = ()


def verify_answer(
    puzzle: PuzzleLike, answer: AnswerLike, method: str = "auto", **settings: Any
) -> Verification:
    """Check an outcome, or what `--json` printed for it.

    No checker can confirm "optimal", "unique", "unsolvable" or a count, so those are derived again,
    by a method that shares nothing with the answer's; `auto` chooses one. A family's own settings
    are the answer's, unless the puzzle or the caller has them.
    """
    puzzle = tasks.make_question("solve", puzzle, method, None, settings).puzzle
    try:
        claim = _read_claim(puzzle, answer, settings.get("convention"))
        check_solutions(claim)
    except CheckFailed as error:
        return Verification(False, str(error))
    result = _verify_rest(claim, method, settings)
    # The answer may have chosen the question, so the verdict says which one it settles.
    adopted = [
        f", for {name} {value} as the answer has it"
        for name, value in settings_of(claim.puzzle).items()
        if value != settings_of(puzzle)[name]
    ]
    adopted += [", under the answer's assumptions"] * bool(claim.assumed)
    return Verification(result.valid, result.reason + "".join(adopted))


def _verify_rest(claim: Claim, method: str, settings: Mapping[str, Any]) -> Verification:
    """What the claim says beyond its solutions."""
    checked = f"the checker accepts {len(claim.solutions)} of {len(claim.solutions)} solutions"
    if not claim.status.answered:
        if not claim.solutions:
            return Verification(None, f"the answer is {claim.status}, and holds nothing to check")
        return Verification(True, f"{checked}; the answer claims no more")
    if claim.count is None and not optimises(claim.puzzle):
        return Verification(True, checked)
    if claim.count == 0 and (reason := why_unsolvable(claim.puzzle)):
        return Verification(True, f"{claim.status}, since {reason}")
    return _confirm(claim, method, {**settings, "convention": claim.convention})


def _confirm(claim: Claim, named: str, settings: Mapping[str, Any]) -> Verification:
    """Any method can refute the claim, but only an independent one can confirm it."""
    from clausework.methods.independence import basis, basis_of_name, independent_methods

    puzzle = claim.puzzle
    if not isinstance(claim.method, str):  # of two independent methods, one is not its source
        if not (once := _confirm(replace(claim, method=""), named, settings)):
            return once
        return _confirm(replace(claim, method=once.method), "auto", settings)
    first, method = basis_of_name(claim.method, puzzle), resolve(named, family_of(puzzle).name)
    if named != "auto" and first.isdisjoint(basis(method, puzzle)):
        return _derive_again(claim, method, settings)
    others = independent_methods(first, puzzle)
    for other in others if named == "auto" else ():
        with suppress(Unsupported):
            return _derive_again(claim, other, settings)
    if not (again := _derive_again(claim, method, settings)):
        return again
    remedy = "no method of the family is independent of it"
    if (unused := next(others, None)) is not None:
        remedy = f"--method {unused.name} is independent of it"
    cause = f"{method.name} shares its encoding or algorithm with {claim.method}"
    return Verification(None, f"nothing is refuted, but {cause}; {remedy}")


def _read_claim(puzzle: object, answer: AnswerLike, convention: str | None) -> Claim:
    if isinstance(answer, Outcome):
        answer = answer.to_json()
    if isinstance(answer, Mapping):
        return parse_claim(puzzle, answer, convention)
    source = Source.open(answer)
    try:
        return parse_claim(puzzle, parse_json(source), convention)
    except InputError as error:
        raise source.error(error.cause, error.line) from None


def parse_claim(puzzle: object, data: Any, convention: str | None = None) -> Claim:
    if not isinstance(data, Mapping) or not data.keys() & {"status", "solutions"}:
        raise InputError("an answer is what --json printed: an object with a status and solutions")
    family = family_of(puzzle)
    if data.get("family", family.name) != family.name:
        raise CheckFailed(f"the answer is for a {data['family']}, not a {family.name}")
    unset = [name for name, value in settings_of(puzzle).items() if value is None]
    puzzle = with_settings(puzzle, **{name: data.get(name) for name in unset})
    status = Status(one_of(data.get("status", "solved"), "status", list(Status)))
    entries = items(data.get("solutions", ()), "solutions")
    if not all(isinstance(entry, Mapping) for entry in entries):
        raise InputError("each solution is a JSON object")
    solutions = [family.solution.from_json(entry) for entry in entries]
    count = {Status.UNSOLVABLE: 0, Status.UNIQUE: 1}.get(status)
    if status in (Status.COUNTED, Status.AT_LEAST):
        if not re.fullmatch("[0-9]+", str(data.get("count"))):
            raise InputError(f"count must be a string of digits, not {data.get('count')!r}")
        count = parse_count(str(data["count"]))
    elif count is None and data.get("exhaustive") is True:
        count = len(solutions)
    if not isinstance(convention := data.get("convention", convention), str | None):
        raise InputError(f"convention must be a name, not {convention!r}")
    convention = convention_name(puzzle, convention)
    pairs = [items(pair, "assumed") for pair in items(data.get("assumed", ()), "assumed")]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError("assumed is a list of pairs [key, value]")
    assumed = checked_assumptions(puzzle, {plain_key(k): v for k, v in pairs}) if pairs else ()
    return Claim(puzzle, status, solutions, convention, count, data.get("method"), assumed)


def check_solutions(claim: Claim) -> None:
    puzzle, shown = claim.puzzle, len(claim.solutions)
    inspector, convention = Inspector(puzzle), Convention(puzzle, claim.convention)
    inspector.rules = RulesWith(puzzle, claim.assumed)
    alike: dict[Any, list[Solution]] = {}
    for solution in claim.solutions:
        inspector.inspect(solution)
        alike.setdefault(convention.identity(solution), []).append(solution)
    for group in alike.values():
        if len(set(group)) < len(group) or len(group) > convention.weight(group[0]):
            raise CheckFailed("it gives one solution twice")
    too_many = claim.status != Status.AT_LEAST and claim.count is not None and shown > claim.count
    if too_many or shown < _WITNESSES.get(claim.status, 0):
        raise CheckFailed(f"it says {claim.status}, but shows {shown} solutions")


def _derive_again(claim: Claim, method: Method, settings: Mapping[str, Any]) -> Verification:
    puzzle, at_least = claim.puzzle, claim.status == Status.AT_LEAST
    task, limit = "solve", 1
    if claim.count is not None:
        task, limit = ("unique", 2) if claim.count <= 1 else ("count", claim.count + (not at_least))
    if claim.assumed:  # only a list takes them
        task = "solve"
    elif task not in method.tasks:  # a model counter
        task = "count"
    question = Question(puzzle, method, tasks.make_request(task, limit, settings))
    again = tasks.perform(tasks.assuming(question, dict(claim.assumed) or None))
    if claim.solutions and again.solutions:
        given, found = (cost(puzzle, side.solutions[0]) for side in (claim, again))
        if found < given:
            return Verification(False, f"not optimal: {again.method} found {found}, not {given}")
    if again.status == Status.UNKNOWN:
        cause = f"{again.method} did not confirm {claim.status}: {again.reason}"
        return Verification(None, f"nothing is refuted, but {cause}")
    count = tasks.require_answer(again).count
    count = len(again.solutions) if count is None else count
    if claim.count is not None and (count < claim.count if at_least else count != claim.count):
        more = "at least " if again.status in (Status.AT_LEAST, Status.MULTIPLE) else ""
        cause = f"{again.method} finds {more}{format_count(count)} solutions"
        return Verification(False, f"{cause}, not {format_count(claim.count)}")
    return Verification(True, f"{claim.status}, as {again.method} confirms", method=again.method)
