"""From the reports of a run, however it ended, to its checked outcome."""

import time
from collections.abc import Generator
from contextlib import closing
from typing import Any

from clausework.errors import CheckFailed
from clausework.methods.assumptions import RulesWith
from clausework.methods.execution import Question
from clausework.methods.outcome import ERRORS, Outcome, Seconds, Status, Verdict
from clausework.puzzles import rules
from clausework.puzzles.conventions import Convention, convention_name
from clausework.puzzles.rules import Inspector, why_unsolvable
from clausework.puzzles.solutions import Solution
from clausework.worker import messages
from clausework.worker.messages import WORKER_DIED, Ending

#: Like `WORKER_DIED`, no fault of the method's.
DASK_WORKERS_DIED = "every Dask worker that took this run died"
_KEPT_LAST = {
    messages.REASON,
    messages.RAN,
    messages.NO_EFFECT,
    messages.ENCODING,
    messages.LOADING,
    messages.DONE,
    messages.ENDED,
}
#: A larger number would not fit a numeric column.
_MOST_CHECKED = 10**15


class Recorder:
    """It lives in the caller's process, where no method or plug-in can touch the checker."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self.solutions: list[Solution] = []
        #: What the user's code read; see `worker/inputs.py`. It holds values of the environment.
        self.inputs: dict[tuple[str, str], Any] = {}
        self._inspector = Inspector(question.puzzle)
        if assumed := question.request.assumed:
            self._inspector.rules = RulesWith(question.puzzle, assumed)
        self._stats: dict[str, int] = {}
        self._learnt: dict[str, Any] = {"assumed": assumed} if assumed else {}
        self._last: dict[str, Any] = {}
        #: What turned out to have no effect, beside what the method foresaw in `no_effect`.
        self._idle: set[str] = set()
        self._encode_seconds = 0.0
        self._load_seconds: list[float] = []
        self._started = time.perf_counter()

    def outcome_after(self, reports: Generator[tuple[str, Any], None, None]) -> Outcome:
        """Take a run's reports, up to the first wrong solution."""
        try:
            with closing(reports):
                for kind, payload in reports:
                    self.record(kind, payload)
        except CheckFailed as error:
            return self.outcome(Verdict(Status.WRONG, str(error)))
        return self.outcome()

    def record(self, kind: str, payload: Any) -> None:
        """Take one report. Raises `CheckFailed` on a wrong solution."""
        if kind == messages.SOLUTION:
            self._inspector.inspect(payload)
            self.solutions.append(payload)
        elif kind == messages.STATS:
            self._stats.update(payload)
        elif kind == messages.LEARNT:
            self._learnt.update(payload)
        elif kind == messages.WITNESS and self.question.measured:  # of a count, which prints none
            self.record(messages.SOLUTION, payload)
        elif kind in (messages.AT_LEAST, messages.CHECKED):
            self._learnt["at_least"] = payload
            if kind == messages.CHECKED and self.question.measured:
                self._last[kind] = min(payload, _MOST_CHECKED)
        elif kind == messages.ENCODED:
            self._encode_seconds += payload
            del self._last[messages.ENCODING]
        elif kind == messages.LOADED:
            self._load_seconds.append(payload - self._last.pop(messages.LOADING))
        elif kind == messages.COLUMNS and self.question.measured:
            self._learnt.update(payload)
        elif kind == messages.BEST:
            self._keep_if_cheapest(payload)
        elif kind == messages.INPUTS:
            self.inputs.update(payload)
        elif kind == messages.IDLE:
            self._idle.add(payload)
        elif kind == messages.STARTED:
            self._started = time.perf_counter()
        elif kind in _KEPT_LAST:
            self._last[kind] = payload

    def _keep_if_cheapest(self, solution: Solution) -> None:
        """It is checked at the end: a search may report thousands."""
        cost = self._inspector.rules.cost
        if messages.BEST not in self._last or cost(solution) <= cost(self._last[messages.BEST]):
            self._last[messages.BEST] = solution

    def outcome(self, cut_short: Verdict | None = None) -> Outcome:
        """`cut_short` is the verdict when the caller ended the run."""
        question, puzzle = self.question, self.question.puzzle
        ending: Ending | None = self._last.get(messages.ENDED)
        if messages.DONE in self._last:
            verdict, error, total, cpu_seconds = self._last[messages.DONE]
            verdict = verdict or _failure(error)
            if ending is not None and ending.cause == "memout":  # between two looks at it
                verdict = _verdict_of(ending)
        elif ending is not None:
            verdict, total, cpu_seconds = _verdict_of(ending), ending.seconds, ending.cpu_seconds
        else:
            verdict = Verdict(Status.ERROR, WORKER_DIED)
            total, cpu_seconds = time.perf_counter() - self._started, None
        verdict = cut_short or verdict
        try:
            solutions = self._checked_solutions(verdict)
        except CheckFailed as fault:
            verdict, solutions = Verdict(Status.WRONG, str(fault)), []
        reason, learnt = verdict.reason, dict(self._learnt)
        if verdict.status == Status.UNSOLVABLE or verdict.count == 0:
            reason = reason or self._last.get(messages.REASON) or why_unsolvable(puzzle)
        if no_effect := self._without_effect(verdict):
            learnt["no_effect"] = no_effect
        if solutions and messages.CHECKED in self._last:
            learnt["checked"] = self._last[messages.CHECKED]
        if verdict.status.answered:
            for stale in ("at_least", "lower_bound", "partial"):
                learnt.pop(stale, None)
        elif solutions and "lower_bound" in learnt:
            learnt["gap"] = rules.cost(puzzle, solutions[0]) - learnt["lower_bound"]
        encode = self._encode_seconds + max(0.0, total - self._last.get(messages.ENCODING, total))
        if question.measured and (self._load_seconds or messages.LOADING in self._last):
            cut_off = max(0.0, total - self._last.get(messages.LOADING, total))
            learnt["load_seconds"] = round(sum(self._load_seconds) + cut_off, 7)
        convention = question.request.convention
        if question.request.task == "count":
            convention = convention_name(puzzle, convention)
        return Outcome(
            puzzle=puzzle,
            method=self._last.get(messages.RAN, question.method.name),
            task=question.request.task,
            status=verdict.status,
            reason=reason,
            solutions=tuple(solutions),
            count=verdict.count,
            convention=convention,
            seconds=Seconds(encode, max(0.0, total - encode), total),
            stats=self._stats,
            learnt=learnt,
            cpu_seconds=cpu_seconds,
            peak_memory_mb=ending and ending.peak_memory_mb,
        )

    def _without_effect(self, verdict: Verdict) -> str:
        """The options that the method ignored, and a budget of conflicts if it counts none."""
        ignored = sorted({*self._last.get(messages.NO_EFFECT, "").split(","), *self._idle})
        # A run that timed out may just not have reported its conflicts yet.
        never_would = verdict.reason == "timeout" and not self.question.method.may_count_conflicts
        counts_none = "conflicts" not in self._stats and (verdict.status.answered or never_would)
        if self.question.request.max_conflicts and counts_none:
            ignored.append("max-conflicts")
        return ",".join(filter(None, ignored))

    def _checked_solutions(self, verdict: Verdict) -> list[Solution]:
        """The solutions or else the best one so far, which must agree with the bounds."""
        puzzle, best = self.question.puzzle, self._last.get(messages.BEST)
        if verdict.status == Status.WRONG or (best is None and not self.solutions):
            return []
        if best is not None:
            self._inspector.rules.require(best)
        solutions = self.solutions or [self._last[messages.BEST]]
        cost = rules.cost(puzzle, solutions[0])
        if verdict.status == Status.UNSOLVABLE or verdict.count == 0:
            raise CheckFailed("it found a solution, and then said that there is none")
        if best is not None and rules.cost(puzzle, best) < cost:
            raise CheckFailed(
                f"it called cost {cost} optimal after finding {rules.cost(puzzle, best)}"
            )
        if (bound := self._learnt.get("lower_bound", cost)) > cost:
            raise CheckFailed(f"it claimed the lower bound {bound}, but found cost {cost}")
        if verdict.status.answered and (said := self._learnt.get("cost", cost)) != cost:
            raise CheckFailed(f"it called cost {said} optimal, but its solution costs {cost}")
        if verdict.status == Status.UNIQUE and self._are_several(solutions):
            raise CheckFailed("it found two solutions, and then said that there is one")
        return solutions

    def _are_several(self, solutions: list[Solution]) -> bool:
        convention = Convention(self.question.puzzle, self.question.request.convention)
        return len(solutions) > 1 and len(set(map(convention.identity, solutions))) > 1


def _failure(error: Exception) -> Verdict:
    if isinstance(error, MemoryError):
        return Verdict(Status.UNKNOWN, "memout")
    status = next((s for s, kind in ERRORS.items() if isinstance(error, kind)), Status.ERROR)
    return Verdict(status, str(error))


def _verdict_of(ending: Ending) -> Verdict:
    if ending.cause in ("timeout", "memout"):
        return Verdict(Status.UNKNOWN, ending.cause)
    return Verdict(Status.ERROR, f"the method's process {ending.cause}")
