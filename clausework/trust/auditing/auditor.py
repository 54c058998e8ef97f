"""Running an audit."""

import json
import logging
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from clausework.encodings.sizes import shape_of
from clausework.errors import InputError, Interrupted, Unsupported
from clausework.methods.formula_method import FormulaMethod
from clausework.methods.method import Method
from clausework.methods.names import MethodLike, name_among
from clausework.methods.tasks import make_job
from clausework.puzzles.display import extent
from clausework.puzzles.families import family_named, family_of, is_family_name, setting_names
from clausework.puzzles.fields import as_puzzle, fields_of, with_settings
from clausework.puzzles.files.reading import PuzzleLike, files_named, read, read_all
from clausework.puzzles.sampling import typical
from clausework.puzzles.validation import whole_number
from clausework.registry import words
from clausework.trust.auditing.correctness import Subject
from clausework.trust.auditing.report import (
    COMPLETE,
    PARSIMONIOUS,
    PROPERTIES,
    REDUNDANT,
    SOUND,
    Audit,
)
from clausework.trust.auditing.strength import measure_propagation
from clausework.trust.auditing.trials import Case, Trials, rivals_of
from clausework.trust.naming import encoding_named, full_name
from clausework.worker.client import run_stoppably
from clausework.worker.run import Run

_SECONDS_PER_REPORT = 0.1
#: Stands for the reason why an audit stopped, until that is known.
_RUNNING = "still running"


def audit(
    family: PuzzleLike | Iterable[PuzzleLike],
    encoding: MethodLike,
    *,
    quick: bool = False,
    drop: str | Iterable[str] = (),
    seed: int = 0,
    timeout: float | None = None,
    **options: Any,
) -> Audit:
    """Test an encoding on every tiny puzzle or, if `quick`, a sample; then on seeded larger ones.

    In place of a family's name it takes your own puzzles or files, and tests on just those.
    `options` are their settings and reading options.
    `drop` names clause groups to leave out, which shows whether they are needed.

    >>> found = audit("nonogram", "block-position", quick=True)
    >>> found.sound, found.complete
    (True, True)
    """
    name, puzzles = subjects(family, options)
    method = encoding_named(name_among([name], encoding), name)
    dropped = list(words(drop))
    rivals = rivals_of(method)
    work = partial(
        _audit,
        method,
        rivals,
        puzzles,
        dropped,
        quick or bool(puzzles),
        whole_number(seed, "seed", 0),
    )
    result = run_stoppably(make_job(work, method, *rivals, timeout=timeout))
    found = Audit(name, full_name(method), stopped=_RUNNING)
    found = found if result.value is None else result.value
    if found.stopped:
        found = replace(found, stopped=result.stopped)
    if result.stopped == "interrupted":
        raise Interrupted(found)
    return found


def subjects(given: Any, options: Mapping[str, Any]) -> tuple[str, list[object]]:
    """A family's name, and the puzzles to audit on if those were given in its place."""
    if is_family_name(given):
        for name in (name for name, value in options.items() if value is not None):
            raise InputError(f"{name} applies only to an audit on puzzles of your own")
        return given, []
    is_one = isinstance(given, str | os.PathLike) or as_puzzle(given) is not None
    reading = {key: value for key, value in options.items() if key not in setting_names()}
    settings = {key: value for key, value in options.items() if key in setting_names()}
    puzzles: list[object] = []
    for each in [given] if is_one or not isinstance(given, Iterable) else given:
        if isinstance(each, str | os.PathLike):
            for name in files_named(os.fspath(each), family=reading.get("family")):
                puzzles += read_all(name, **reading).values()
        else:
            puzzles.append(read(each))
    if len(families := sorted({family_of(puzzle).name for puzzle in puzzles})) != 1:
        raise InputError(
            f"an audit needs puzzles of one family, not {', '.join(families) or 'none'}"
        )
    return families[0], [with_settings(puzzle, **settings) for puzzle in puzzles]


def _audit(
    method: FormulaMethod,
    rivals: list[Method],
    puzzles: list[object],
    drop: list[str],
    quick: bool,
    seed: int,
    run: Run,
) -> Audit:
    subject = Subject(method, drop)
    trials = Trials(family_named(method.family), method, rivals, puzzles)
    prepare = method.preprocessor and method.preprocessor.function
    method.report_no_effect(run, prepare, method.encoding.function)
    for found in check_cases(subject, trials.cases("quick", Random(seed))):
        run.progress(found if quick else replace(found, stopped=_RUNNING))
    if not found.checked:
        raise Unsupported(f"{found.encoding} handles none of the audit's puzzles")
    subject.dropped.require_among(subject.groups)
    if not quick:
        found = _check_all(subject, trials.cases("full", Random(seed)), found, run)
    if method.encoding.kind == "sat":
        found = replace(found, propagation=measure_propagation(subject, trials, seed))
        run.progress(found)
    puzzle = trials.puzzles[-1] if puzzles else typical(trials.family, Random(seed))
    with suppress(Unsupported):
        if encoded := subject.encode(puzzle):
            shape = method.sizes(puzzle, encoded.formula) | shape_of(encoded.formula)
            found = replace(found, shape={"on_a_puzzle_of": extent(puzzle), **shape})
    return found


def _check_all(subject: Subject, cases: Iterable[Case], sample: Audit, run: Run) -> Audit:
    """The sample's counterexamples stand until one on a smaller puzzle turns up."""
    verdict = "passes" if sample else "fails" if sample.counterexample else "is undecided"
    logging.getLogger("clausework").warning(
        "%s %s on a sample; now for every tiny puzzle", sample.encoding, verdict
    )
    for found in check_cases(subject, cases):
        refuted = {fault.refutes for fault in found.counterexamples}
        earlier = tuple(fault for fault in sample.counterexamples if fault.refutes not in refuted)
        merged = replace(found, counterexamples=found.counterexamples + earlier)
        run.progress(merged)
    return merged


def check_cases(
    subject: Subject, cases: Iterable[Case], properties: Iterable[str] = PROPERTIES
) -> Iterator[Audit]:
    """The audit so far, now and then and at each failure. Only the last is not `stopped`."""
    found = Audit(subject.method.family, full_name(subject.method), stopped=_RUNNING)
    unrefuted, checked, skipped, next_report = set(properties), 0, 0, 0.0
    brute_forced, untested = 0, {COMPLETE, PARSIMONIOUS}
    for case in cases:
        if not unrefuted:
            break
        if not case.solutions and unrefuted.isdisjoint((SOUND, REDUNDANT)):
            continue
        try:
            faults = tuple(subject.faults(case, unrefuted))
        except Unsupported:
            skipped += 1
            continue
        except InputError as error:
            cause = f"{error.cause} (on the puzzle {json.dumps(fields_of(case.puzzle))})"
            raise InputError(cause, error.file, error.line) from None
        checked += 1
        brute_forced += case.exhaustive
        if case.solutions and case.is_independent:
            untested.discard(COMPLETE)
        if faults or time.monotonic() >= next_report:
            unrefuted -= {fault.refutes for fault in faults}
            if any(fault.refutes == SOUND for fault in faults):  # then it is so without any group
                unrefuted.discard(REDUNDANT)
            faults = found.counterexamples + faults
            found = replace(found, checked=checked, skipped=skipped, counterexamples=faults)
            found = replace(found, brute_forced=brute_forced)
            next_report = time.monotonic() + _SECONDS_PER_REPORT
            yield found
    if subject.has_modelled_a_solution:
        untested.discard(PARSIMONIOUS)
    yield replace(
        found,
        checked=checked,
        skipped=skipped,
        brute_forced=brute_forced,
        untested=tuple(sorted(untested)),
        broken_symmetry=subject.broken_symmetry,
        stopped=None,
    )
