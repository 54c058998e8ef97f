"""The value of an option at which puzzles turn solvable or unsolvable.

Puzzles near and beyond that value can be very hard, so no run is waited for until it is the only
one left. Each round walks from the known values towards the turn, and gives every run the same
slice of time. The next round has a longer slice.
"""

import logging
import math
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from clausework.errors import InputError, Interrupted, unknown_name
from clausework.methods import tasks
from clausework.methods.execution import Question
from clausework.methods.generation import generate
from clausework.methods.names import MethodLike
from clausework.methods.outcome import Outcome, Status, Verdict
from clausework.options import options_of, parameter_for
from clausework.puzzles import fields
from clausework.puzzles.families import family_named, family_of, is_family_name
from clausework.puzzles.files.known_formats import (
    format_named,
    has_suffix,
    own_formats,
    reading_options,
)
from clausework.puzzles.files.reading import READING_LOG, PuzzleLike
from clausework.puzzles.sampling import takes_sides
from clausework.puzzles.validation import whole_number
from clausework.worker.job import Job
from clausework.worker.run import SETTINGS

SOLVABLE, UNSOLVABLE = "solvable", "unsolvable"
ASSUMPTION = "This assumes that the answer turns only once."
_FIRST_SLICE_SECONDS, _GROWTH = 0.5, 4
#: Without an end, the search looks so far above its start at first, and gives up at the second.
_FIRST_REACH, _LAST_REACH = 16, 2**20


@dataclass(frozen=True)
class Threshold:
    """The values nearest to the turn at which each answer is proved; None if there is no such."""

    vary: str
    solvable: int | None
    unsolvable: int | None
    #: Why they are not neighbours, such as `timeout`.
    stopped: str | None
    #: What the runs at those two values gave, under `solvable` and `unsolvable`.
    outcomes: Mapping[str, Outcome]
    #: The folders of their certificates, likewise.
    proofs: Mapping[str, str]

    def __bool__(self) -> bool:
        return self.stopped is None

    def to_json(self) -> dict[str, Any]:
        found = {"vary": self.vary, SOLVABLE: self.solvable, UNSOLVABLE: self.unsolvable}
        more = {"stopped": self.stopped, "proofs": dict(self.proofs), "assumes": ASSUMPTION}
        return found | {key: value for key, value in more.items() if value}

    def __repr__(self) -> str:
        sides = sorted((getattr(self, side), side) for side in self.outcomes)
        known = ", ".join(f"{side} at {self.vary} = {value}" for value, side in sides)
        stopped = f"; undecided: {self.stopped}" if self.stopped else ""
        return f"{known or 'nothing is proved'}{stopped}\n{ASSUMPTION}"


def threshold(
    source: PuzzleLike,
    vary: str,
    start: int,
    to: int | None = None,
    method: MethodLike = "auto",
    *,
    proof: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
    progress: Callable[[int, Outcome], None] | None = None,
    **options: Any,
) -> Threshold:
    """The neighbouring values of `vary` at which the answer turns, if it turns only once.

    `source` is a family's name, whose generator has that option; a file, whose reader has it; a
    puzzle or its JSON file, which has it as a field; or any puzzle that has it as a setting. The
    search begins at `start`, best on the easy side, and stays between that and `to`. `options` are
    the other options and settings. `timeout` is for the whole search. `proof` is a folder for the
    certificates `solvable` and `unsolvable`. `progress` is called after each run with its value and
    outcome.
    """
    start = whole_number(start, "the first value")
    if to is not None and (to := whole_number(to, "the last value")) == start:
        raise InputError("the first and the last value must differ")
    settings = {name: options.pop(name) for name in SETTINGS if name in options}
    options = {name.replace("-", "_"): v for name, v in options.items() if v is not None}
    if vary.replace("-", "_") in options:
        raise InputError(f"{vary} is what varies, so it cannot be given too")
    puzzle_at = _puzzles(source, vary.replace("-", "_"), options, settings.get("seed", 0), start)
    first = tasks.make_question(
        "solve", puzzle_at(start), method, 1, {**settings, "timeout": timeout}
    )
    with tempfile.TemporaryDirectory(prefix="clausework-") as drafts:
        search = _Search(first, puzzle_at, start, to, progress)
        if proof is not None:
            from clausework.trust.certificates import folder as files

            search.drafts = Path(drafts)
            for side in (SOLVABLE, UNSOLVABLE):
                files.prepare(Path(proof, side))
        try:
            with _silenced(tasks.NO_EFFECT_LOG):
                stopped = search.run()
        except KeyboardInterrupt:
            stopped = "interrupted"
        except _OutOfTime:
            stopped = "timeout"
        values, proofs = search.nearest(), {}
        for side, value in values.items() if proof is not None else ():
            files.store(folder := Path(proof or "", side), files.load(Path(drafts, str(value)))[1])
            proofs[side] = str(folder)
    outcomes = {side: _kept(search.outcomes[v], proofs.get(side)) for side, v in values.items()}
    found = Threshold(vary, values.get(SOLVABLE), values.get(UNSOLVABLE), stopped, outcomes, proofs)
    # An option often has no effect on the smallest puzzles alone.
    warnings = {tasks.no_effect_warning(outcome) for outcome in outcomes.values()}
    if len(warnings) == 1 and None not in warnings:
        tasks.NO_EFFECT_LOG.warning("%s", *warnings)
    if stopped == "interrupted":
        raise Interrupted(found)
    return found


@contextmanager
def _silenced(log: logging.Logger) -> Iterator[None]:
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled


def _kept(outcome: Outcome, proof: str | None) -> Outcome:
    return replace(outcome, learnt={**outcome.learnt, "proof": proof}) if proof else outcome


def _puzzles(
    source: PuzzleLike, vary: str, options: dict[str, Any], seed: int, start: int
) -> Callable[[int], object]:
    """What makes the puzzle for a value."""
    if source == "-":
        raise InputError("a threshold reads its file many times, so it cannot be standard input")
    if is_family_name(source):
        family = family_named(source)
        known = [*options_of(family.generate), *["size"] * takes_sides(family.generate)]

        def puzzle_at(value: int) -> object:
            given: dict[str, Any] = {**options, vary: value}
            return generate(family.name, seed=seed, **given)
    elif _is_whole(source):
        family = family_of(puzzle := tasks.posed(source, options))
        known = [name for name, value in fields.fields_of(puzzle).items() if type(value) is int]

        def puzzle_at(value: int) -> object:
            if vary in family.setting_names:
                return fields.with_settings(puzzle, **{vary: value})
            return fields.from_json(family, fields.to_json(puzzle) | {vary: value})
    else:
        is_read = vary in reading_options()
        family = family_of(tasks.posed(source, options | ({vary: start} if is_read else {})))
        known = list(reading_options(family.name))

        def puzzle_at(value: int) -> object:
            with _silenced(READING_LOG):  # it has said its line
                return tasks.posed(source, {**options, vary: value})

    if not parameter_for(vary, known := list(dict.fromkeys([*known, *family.setting_names]))):
        raise unknown_name(f"{family.name} option", vary, known)
    return puzzle_at


def _is_whole(source: PuzzleLike) -> bool:
    """Whether it is a puzzle as it stands, which no option of a reader changes."""
    if not isinstance(source, str | os.PathLike):
        return True
    is_own = any(has_suffix(source, own) for own in own_formats())
    return not is_own and has_suffix(source, format_named("json"))


class _OutOfTime(Exception):
    pass


@dataclass(frozen=True)
class _Sliced(Question):
    """The slice limits the search alone. Writing its proof has the request's own time limit."""

    seconds: float | None = None

    @property
    def job(self) -> Job[Verdict]:
        job = super().job
        return replace(job, request=replace(job.request, timeout=self.seconds))


class _Search:
    def __init__(
        self,
        first: Question,
        puzzle_at: Callable[[int], object],
        start: int,
        to: int | None,
        progress: Callable[[int, Outcome], None] | None,
    ) -> None:
        self._first, self._puzzle_at, self._progress = first, puzzle_at, progress
        self._start, self._to = start, to
        self._deadline = time.monotonic() + (first.request.timeout or math.inf)
        #: Where each value's certificate goes, if they are wanted.
        self.drafts: Path | None = None
        #: Those of the values that are decided.
        self.outcomes: dict[int, Outcome] = {}
        #: The longest slice that did not suffice for a value; infinite if time would not help.
        self._too_short: dict[int, float] = {}
        self._slice, self._reach = _FIRST_SLICE_SECONDS, _FIRST_REACH
        self._has_timed_out, self._obstacle = False, ""

    def run(self) -> str | None:
        """None once the turn is found, and otherwise why it was not."""
        while True:
            self._has_timed_out, known = False, len(self.outcomes)
            self._round()
            if (turn := self._turn()) and turn[1] - turn[0] == 1:
                return None
            may_go_on = self._to is None and not turn and self._reach < _LAST_REACH
            if self._has_timed_out:
                self._seconds_left()
                self._slice *= _GROWTH
            elif len(self.outcomes) == known or not (turn or may_go_on):
                return self._obstacle or "the answer does not turn among the values tried"
            self._reach = min(2 * self._reach, _LAST_REACH)

    def _round(self) -> None:
        # Without an end, the turn is looked for above the start first, and then down to 1.
        top = self._start + self._reach if self._to is None else self._to
        bottom = min(self._start, 1) if self._to is None else self._start
        if not self.outcomes:
            self._side(self._start)
        for end, step in ((top, 1), (bottom, -1)):
            step = step if top > bottom else -step
            if self.outcomes and not self._turn():
                self._walk(step * max(step * value for value in self.outcomes), end + step)
        for end in (top, bottom):  # beyond the hard values there may be easy ones
            if not self._turn():
                self._side(end, self._slice / _GROWTH)
        for near in (0, 1) if top > self._start else (1, 0):
            if turn := self._turn():
                self._walk(turn[near], turn[1 - near])

    def _walk(self, known: int, end: int) -> None:
        """Towards the end and short of it, in steps that double while the answer stays."""
        step, side = 1, self._side(known)
        while (gap := abs(end - known)) > 1:
            value = known + min(step, gap // 2) * (1 if end > known else -1)
            is_last = self._turn() == (value - 1, value + 1)
            if self._side(value, math.inf if is_last else None) == side:
                known, step = value, 2 * step
            else:
                end = value

    def _turn(self) -> tuple[int, int] | None:
        """The two closest values that have different answers."""
        pairs = pairwise(sorted(self.outcomes))
        return next(((a, b) for a, b in pairs if self._side(a) != self._side(b)), None)

    def nearest(self) -> dict[str, int]:
        """For each answer, the value at the turn, or else the furthest that the search got to."""
        furthest = min if self._to is not None and self._to < self._start else max
        values = self._turn() or ([furthest(self.outcomes)] if self.outcomes else [])
        return {str(self._side(value)): value for value in values}

    def _side(self, value: int, seconds: float | None = None) -> str | None:
        """Its answer, if that is known or found within so many seconds: by default, a slice."""
        if value not in self.outcomes and self._too_short.get(value, 0) < (seconds or self._slice):
            self._try(value, seconds or self._slice)
        if value not in self.outcomes:
            return None
        return SOLVABLE if self.outcomes[value].solutions else UNSOLVABLE

    def _seconds_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise _OutOfTime
        return left

    def _try(self, value: int, seconds: float) -> None:
        left = self._seconds_left()
        self._too_short[value] = math.inf
        try:
            puzzle = self._puzzle_at(value)
        except InputError as error:  # the option's range ends before this value
            self._obstacle = f"at {value}: {error}"
            return
        request = replace(self._first.request, timeout=tasks.checked_setting("timeout", left))
        limit = tasks.checked_setting("timeout", min(seconds, left))
        outcome = self._perform(_Sliced(puzzle, self._first.method, request, seconds=limit), value)
        if self._progress:
            self._progress(value, outcome)
        is_refused = outcome.status in (Status.UNSUPPORTED, Status.ERROR) and value != self._start
        if outcome.status != Status.UNKNOWN and not is_refused:
            self.outcomes[value] = tasks.require_answer(outcome)
        elif outcome.solutions and self.drafts is None:  # its cost need not be the least
            self.outcomes[value] = outcome
        elif outcome.reason == "timeout":
            self._too_short[value], self._has_timed_out = min(seconds, left), True
        else:
            self._obstacle = f"at {value}: {outcome.reason}"

    def _perform(self, question: Question, value: int) -> Outcome:
        if self.drafts is None:
            return tasks.perform(question)
        from clausework.trust.certificates.proving import perform_with_proof

        return perform_with_proof(question, self.drafts / str(value))
