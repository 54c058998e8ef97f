"""Answering a task with a method. This is what runs in the killable process."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, replace
from functools import partial
from hashlib import blake2b
from itertools import chain

from clausework.errors import Unsupported
from clausework.methods import assumptions
from clausework.methods.method import Algorithm, Auto, Method
from clausework.methods.outcome import Status, Verdict
from clausework.methods.plugins import users_code
from clausework.puzzles.conventions import Convention, convention_name
from clausework.puzzles.families import ask, family_of
from clausework.puzzles.rules import Inspector, Rules, optimises, why_unsolvable
from clausework.puzzles.solutions import Solution
from clausework.worker import messages
from clausework.worker.aside import briefly
from clausework.worker.job import Job
from clausework.worker.run import Request, Run

#: A count reports its total after each of its first solutions, and from then on at intervals.
_FIRST_SOLUTIONS, _SECONDS_PER_REPORT = 100, 0.02


@dataclass(frozen=True)
class Question:
    puzzle: object
    method: Method
    request: Request
    #: For a table: the method runs alone, not spared a plainly unsolvable puzzle, and all that it
    #: `needs` is loaded beforehand.
    measured: bool = False

    def __call__(self, run: Run) -> Verdict:
        return _answer(self, run)

    @property
    def job(self) -> Job[Verdict]:
        convention = convention_name(self.puzzle, self.request.convention)
        request = replace(self.request, convention=convention)
        if self.measured:
            request = replace(request, mode="experiment")
        method = self.method
        return Job(self, request, method.name, users_code(method), self.measured, method.needs)


def _answer(question: Question, run: Run) -> Verdict:
    puzzle, method, task = question.puzzle, question.method, run.request.task
    if cause := ask(puzzle, "why_refused", task):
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
    if may_shortcut and (reason := why_unsolvable(puzzle)):
        method.report_no_effect(run)
        if task == "count":
            return Verdict(Status.COUNTED, reason, 0)
        return Verdict(Status.UNSOLVABLE, reason)
    if task == "count" and (count := method.count(puzzle, run)) is not None:
        if count and question.measured and isinstance(method, Algorithm) and not optimises(puzzle):
            _show_a_solution(puzzle, method, run)
        return Verdict.of_count(count, run.request.limit)
    convention = Convention(puzzle, run.request.convention)
    if assumed := run.request.assumed:
        assumptions.admit(method, convention, assumed)
    found = method.solutions(puzzle, run)
    found = assumptions.fitting(method, convention, assumed, found) if assumed else found
    run.held.append(solutions := distinct(convention, found, run))
    if task == "count":
        return Verdict.of_count(count_listed(puzzle, solutions, run), run.request.limit)
    if question.measured and not family_of(puzzle).is_shipped:
        solutions = _past_the_checker(convention.rules, solutions, run)
    return _list(convention, solutions, run)


def _past_the_checker(rules: Rules, solutions: Iterable[Solution], run: Run) -> Iterator[Solution]:
    """The receiver's check counts. This one is for the run to report the checker's files."""
    for solution in solutions:
        with run.suspended():
            rules.fault(solution)
        yield solution


def _show_a_solution(puzzle: object, method: Method, run: Run) -> None:
    """A count proves nothing, but one solution refutes every run that says there is none."""
    unheard = Run(replace(run.request, task="solve", limit=1, threads=1))
    if (solution := briefly(run, lambda: next(method.solutions(puzzle, unheard)))) is not None:
        with run.untimed():
            run.send(messages.WITNESS, solution)


def distinct(convention: Convention, found: Iterable[Solution], run: Run) -> Iterator[Solution]:
    """One solution of each identity. Until a second turns up, nothing needs comparing."""
    solutions = iter(found)
    if (first := next(solutions, None)) is None:
        return
    yield first
    seen: set[bytes] = set()
    doubts_symmetries = (
        convention.lists_orbits and not family_of(convention.rules.puzzle).is_shipped
    )
    for solution in chain([first], solutions):
        if doubts_symmetries and len(seen) < _FIRST_SOLUTIONS:
            with run.untimed():
                convention.check_images(solution)
        if solution is first and not seen:
            continue
        seen = seen or {_digest(convention.identity(first))}
        if (key := _digest(convention.identity(solution))) not in seen:
            seen.add(key)
            yield solution


def _digest(identity: Hashable) -> bytes:
    """Small enough to keep for millions of solutions."""
    text = repr(identity)
    if "{" in text:  # equal sets can print in different orders
        text = repr(_in_order(identity))
    return blake2b(text.encode(), digest_size=16).digest()


def _in_order(value: object) -> object:
    if isinstance(value, Set | Mapping):
        items = value.items() if isinstance(value, Mapping) else value
        return sorted(map(repr, map(_in_order, items)))
    return list(map(_in_order, value)) if isinstance(value, tuple | list) else value


def _list(convention: Convention, solutions: Iterator[Solution], run: Run) -> Verdict:
    """The receiver checks what is sent."""
    request, found = run.request, 0
    variants: Callable[[Solution], Iterable[Solution]] = convention.variants
    if request.assumed:
        variants = partial(assumptions.variants, convention, request.assumed)
    for solution in chain.from_iterable(map(variants, solutions)):
        with run.untimed():
            run.send(messages.SOLUTION, solution)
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
    return Verdict(Status.OPTIMAL if convention.rules.optimises else Status.SOLVED)


def show_one(rules: Rules, solution: Solution, run: Run) -> None:
    """Of a count. A cost is part of the answer; otherwise only a table keeps the solution."""
    run.send(messages.SOLUTION if rules.optimises else messages.WITNESS, solution)


def count_listed(
    puzzle: object,
    solutions: Iterable[Solution],
    run: Run,
    factor: int = 1,
    convention: Convention | None = None,
) -> int:
    """Of solutions that differ in their identity. Each counts `factor` times its weight."""
    inspector, total, next_report = Inspector(puzzle), 0, 0.0
    convention = convention or Convention(puzzle, run.request.convention)
    try:
        for index, solution in enumerate(solutions):
            with run.untimed():
                inspector.inspect(solution)
                if index == 0:
                    show_one(inspector.rules, solution, run)
            total += factor * convention.weight(solution)
            if index < _FIRST_SOLUTIONS or run.seconds >= next_report:
                run.send(messages.CHECKED, total)
                next_report = run.seconds + _SECONDS_PER_REPORT
            if run.request.limit is not None and total >= run.request.limit:
                break
    finally:
        if total:
            run.send(messages.CHECKED, total)
    return total
