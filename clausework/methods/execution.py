"""Answering a task with a method. This is what runs in the killable process."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Any

from clausework.errors import CheckFailed, Unsupported
from clausework.methods.auto import Auto
from clausework.methods.method import Algorithm, Method
from clausework.methods.outcome import Status, Verdict
from clausework.methods.plugins import users_code
from clausework.puzzles.base import Puzzle, Solution
from clausework.worker.aside import briefly
from clausework.worker.job import Job
from clausework.worker.run import Request, Run

#: A count reports its total after each of its first solutions, and from then on at intervals.
_FIRST_SOLUTIONS, _SECONDS_PER_REPORT = 100, 0.02


@dataclass(frozen=True)
class Question:
    puzzle: Puzzle[Any]
    method: Method
    request: Request
    #: For a table: the method runs alone, not spared a plainly unsolvable puzzle, and all that it
    #: `needs` is loaded beforehand.
    measured: bool = False

    def __call__(self, run: Run) -> Verdict:
        return _answer(self, run)

    @property
    def job(self) -> Job[Verdict]:
        request = replace(self.request, convention=self.puzzle.convention(self.request.convention))
        if self.measured:
            request = replace(request, mode="experiment")
        method = self.method
        return Job(self, request, method.name, users_code(method), self.measured, method.needs)


class Inspector:
    """Checks the solutions of one run, all of which must cost the same."""

    def __init__(self, puzzle: Puzzle[Any]) -> None:
        self.puzzle = puzzle
        self.cost: int | None = None

    def inspect(self, solution: Solution) -> None:
        if fault := self.puzzle.fault(solution):
            raise CheckFailed(f"the checker rejected a solution: {fault}")
        cost = self.puzzle.cost(solution)
        if self.cost not in (None, cost):
            raise CheckFailed(f"solutions of cost {self.cost} and {cost} were both called optimal")
        self.cost = cost


def _answer(question: Question, run: Run) -> Verdict:
    puzzle, method, task = question.puzzle, question.method, run.request.task
    if cause := puzzle.refusal(task):
        raise Unsupported(cause)
    method.admit(puzzle, task)
    if (verdict := method.verdict(puzzle, run)) is not None:
        return verdict
    if task == "encode":
        run.held.append(encoded := method.encode(puzzle, run))
        return Verdict(Status.UNSOLVABLE if encoded is None else Status.ENCODED)
    if task == "propagate":
        if (decided := method.propagate(puzzle, run)) is None:
            return Verdict(Status.UNSOLVABLE)
        run.learn(decided=decided)
        return Verdict(Status.PROPAGATED)
    may_shortcut = isinstance(method, Auto) or not question.measured
    if isinstance(method, Auto):
        method = method.delegate(puzzle, run)
    if may_shortcut and (reason := puzzle.obstacle()):
        method.report_no_effect(run)
        if task == "count":
            return Verdict(Status.COUNTED, reason, 0)
        return Verdict(Status.UNSOLVABLE, reason)
    if task == "count" and (count := method.count(puzzle, run)) is not None:
        if count and question.measured and isinstance(method, Algorithm) and not puzzle.optimises:
            _show_a_solution(puzzle, method, run)
        return Verdict.of_count(count, run.request.limit)
    run.held.append(solutions := _distinct(puzzle, method.solutions(puzzle, run)))
    if task == "count":
        return _count(puzzle, solutions, run)
    if question.measured and puzzle.as_given is not puzzle:
        solutions = _past_the_checker(puzzle, solutions, run)
    return _list(puzzle, solutions, run)


def _past_the_checker(
    puzzle: Puzzle[Any], solutions: Iterable[Solution], run: Run
) -> Iterator[Solution]:
    """The receiver's check counts. This one is for the run to report the checker's files."""
    for solution in solutions:
        with run.suspended():
            puzzle.fault(solution)
        yield solution


def _show_a_solution(puzzle: Puzzle[Any], method: Method, run: Run) -> None:
    """A count proves nothing, but one solution refutes every run that says there is none."""
    unheard = Run(replace(run.request, task="solve", limit=1, threads=1))
    if (solution := briefly(run, lambda: next(method.solutions(puzzle, unheard)))) is not None:
        with run.untimed():
            run.send("witness", solution)


def _distinct(puzzle: Puzzle[Any], solutions: Iterable[Solution]) -> Iterator[Solution]:
    """One solution of each identity. Until a second turns up, nothing needs comparing."""
    solutions = iter(solutions)
    if (first := next(solutions, None)) is None:
        return
    yield first
    seen: set[bytes] = set()
    for solution in solutions:
        seen = seen or {_digest(puzzle.identity(first))}
        if (key := _digest(puzzle.identity(solution))) not in seen:
            seen.add(key)
            yield solution


def _digest(identity: Hashable) -> bytes:
    """Small enough to keep for millions of solutions."""
    return blake2b(repr(identity).encode(), digest_size=16).digest()


def _list(puzzle: Puzzle[Any], solutions: Iterator[Solution], run: Run) -> Verdict:
    """The receiver checks what is sent."""
    request, found = run.request, 0
    convention = puzzle.convention(request.convention)
    for solution in (v for s in solutions for v in puzzle.variants(s, convention)):
        with run.untimed():
            run.send("solution", solution)
        found += 1
        if found == request.limit:
            break
    else:
        if request.task == "solve" and found:
            run.learn(exhaustive=True)
    if found == 0:
        return Verdict(Status.UNSOLVABLE)
    if request.task == "unique":
        return Verdict(Status.UNIQUE if found == 1 else Status.MULTIPLE)
    return Verdict(Status.OPTIMAL if puzzle.optimises else Status.SOLVED)


def _count(puzzle: Puzzle[Any], solutions: Iterator[Solution], run: Run) -> Verdict:
    inspector, total, next_report = Inspector(puzzle), 0, 0.0
    convention = puzzle.convention(run.request.convention)
    for index, solution in enumerate(solutions):
        with run.untimed():
            inspector.inspect(solution)
        total += puzzle.weight(solution, convention)
        if index == 0:
            with run.untimed():  # a cost is part of the answer
                run.send("solution" if puzzle.optimises else "witness", solution)
        if index < _FIRST_SOLUTIONS or run.seconds >= next_report:
            run.send("checked", total)
            next_report = run.seconds + _SECONDS_PER_REPORT
        if run.request.limit is not None and total >= run.request.limit:
            break
    run.send("checked", total)
    return Verdict.of_count(total, run.request.limit)
