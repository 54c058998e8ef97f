"""The search that leaves a proof: the answering run itself where it can, or else a second one."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from clausework.encodings.builder import LIMITS
from clausework.encodings.constraints.kinds import AUTO
from clausework.encodings.formula import Model
from clausework.encodings.pinning import pinned
from clausework.errors import CheckFailed, Unsupported
from clausework.methods.execution import Question
from clausework.methods.formula_method import FormulaMethod
from clausework.methods.method import Auto, Method
from clausework.methods.outcome import Verdict
from clausework.methods.verification import Claim
from clausework.puzzles.families import family_named
from clausework.puzzles.files.dimacs_writer import dimacs_text
from clausework.puzzles.rules import optimises
from clausework.puzzles.solutions import Solution
from clausework.solvers.engines import lrat
from clausework.solvers.engines.pysat_solvers import PySatSession
from clausework.solvers.engines.session import loading
from clausework.trust.certificates.folder import FORMULA, RECIPE
from clausework.trust.certificates.recipe import Recipe, Refutable
from clausework.trust.certificates.statement import (
    EXHAUSTIVE,
    counterexample_formula,
    least_cost,
    listed_for,
    shown_values,
)
from clausework.worker.run import Run

#: A draft is a folder with this file, the formula that it refutes, and any recipe.
TRACE = "trace.lrat"


def _tracing_solver(engine: str, clauses: Iterable[Sequence[int]], draft: Path) -> Any:
    solver = lrat.tracing_solver(engine, (draft / TRACE).open("w+b"))
    for clause in clauses:
        solver.add_clause(clause)
    return solver


class _TracingSession(PySatSession):
    def __init__(self, engine: str, formula: Any, run: Run, draft: Path) -> None:
        self._draft = draft
        super().__init__(engine, formula, run)

    def _start(self, units: Sequence[int] = ()) -> Any:
        return _tracing_solver(self.engine, self.all_clauses(), self._draft)

    @property
    def solver(self) -> Any:
        return self._solver


class Search:
    """One solver, which gets the clauses of a `Refutable` as they come."""

    def __init__(self, method: FormulaMethod, puzzle: object, run: Run, draft: Path) -> None:
        self.recipe, self._draft = Recipe.of(method, puzzle), draft
        with pinned(self.recipe.defaults):
            encoded = replace(method, records=True).encode(puzzle, run)
        assert encoded is not None  # it has no preprocessing
        breaking = self.recipe.symmetry_breaking = encoded.formula.symmetry_breaking
        self.recipe.breaks_symmetry = bool(encoded.formula.broken_symmetry) and breaking is None
        self.encoded, self.refutable = encoded, Refutable(encoded, self.recipe.defaults)
        self.recipe.costs = self.refutable.costs
        with loading(run):
            self._session = _TracingSession(method.engine.name, encoded.formula, run, draft)
        self._given, self._is_refuted = 0, False
        self._excluded: set[Any] = set()

    def solve(self, assumptions: Sequence[int] = ()) -> Model | None:
        for clause in self.refutable.added.clauses[self._given :]:
            self._session.add(clause)
            self._given += 1
        model = self._session.solve(assumptions)
        self._is_refuted = model is None and not assumptions
        if model is None and assumptions:
            given = self.encoded.formula.clause_count + self._given
            with suppress(OSError):  # a full disk cuts the proof short, but not the search
                lrat.note_failed_assumption(self._session.solver, given)
        return model

    def cheaper_than(self, model: Model) -> Model | None:
        self.refutable.undercut(self.encoded.formula.cost_of(model))
        return self.solve([self.refutable.added.cheaper])

    def exclude(self, found: Solution) -> Iterator[Solution]:
        """Exclude it, and the rest of its orbit where that is due. Yields those that count apart.

        A formula that breaks symmetry has few of an orbit, which may be too large to list.
        """
        convention = self.encoded.decoder.convention
        is_whole = convention.lists_orbits != bool(self.encoded.formula.broken_symmetry)
        for solution in convention.orbit(found) if is_whole else [found]:
            if (shown := shown_values(convention, solution)) not in self._excluded:
                if solution is found or not convention.lists_orbits:
                    yield solution
                self._excluded.add(shown)
                self.refutable.exclude(solution)
                self.recipe.excluded.append(solution)

    def require_cheaper(self) -> None:
        self.refutable.require_cheaper()
        self.recipe.only_cheaper = True

    def leave_draft(self) -> None:
        """If there is anything to refute. Where only the optimum is proved, that takes one step."""
        if self.recipe.costs and not self._is_refuted:
            self.require_cheaper()
            self.solve()
        if self._is_refuted:
            lrat.flush(self._session.solver)
            (self._draft / RECIPE).write_bytes(self.recipe.to_bytes())
            text = dimacs_text(self.refutable.variable_count, self.refutable.clauses())
            _save_formula(self._draft, text.encode())


def _save_formula(draft: Path, content: bytes) -> None:
    """Last, and whole or not at all, since it shows that the draft is finished."""
    (draft / "part").write_bytes(content)
    (draft / "part").replace(draft / FORMULA)


@dataclass(frozen=True, kw_only=True)
class _Tracing(FormulaMethod):
    """It searches as usual, unless that would be a search of the certificate's own formula."""

    draft: Path

    def solutions(self, puzzle: Any, run: Run) -> Iterator[Solution]:
        changes_formula = self.simplifier or self.dropped.slugs or self.preprocess or run.seed
        names_counter = optimises(puzzle) and self.choices.of("linear", LIMITS) != AUTO
        is_plain = not (changes_formula or names_counter or self.engine_choices or self.minimising)
        if not is_plain or self.engine.name not in lrat.TRACERS:
            yield from super().solutions(puzzle, run)
            return
        run.held.append(search := Search(self, puzzle, run, self.draft))
        decoder, model = search.encoded.decoder, search.solve()
        if model is not None and decoder.rules.optimises:
            better: Model | None = model
            while better is not None:
                run.best(decoder.decode(model := better))
                better = search.cheaper_than(model)
            with run.untimed():
                run.learn(lower_bound=self._checked_optimum(search.encoded, model, run))
            search.refutable.keep_within_least_cost()
        if model is None:
            return
        while model is not None:
            yield from search.exclude(decoder.decode(model))
            model = search.solve()
        decoder.require_every_solution()


@dataclass(frozen=True)
class _TracedQuestion(Question):
    def __call__(self, run: Run) -> Verdict:
        verdict = super().__call__(run)
        for search in (held for held in run.held if isinstance(held, Search)):
            with run.suspended(), suppress(OSError, MemoryError):  # the answer stands without it
                search.leave_draft()
        return verdict


def traced(question: Question, draft: Path) -> Question:
    """The same question. Where its run can write the proof too, it leaves a draft."""

    def tracing(method: Method) -> Method:
        if isinstance(method, Auto):
            return replace(method, candidates=list(map(tracing, method.candidates)))
        if not is_certifiable(method):
            return method
        return _Tracing(**{f.name: getattr(method, f.name) for f in fields(method)}, draft=draft)

    return _TracedQuestion(question.puzzle, tracing(question.method), question.request)


def is_certifiable(method: Method) -> bool:
    """Whether a certificate can rest on its encoding."""
    family = family_named(method.family)
    if not isinstance(method, FormulaMethod) or family.has("certificate_v1"):
        return False
    return method.encoding.kind == "sat" and family.verbatim in (None, method.base)


def prove(claim: Claim, method: FormulaMethod | None, draft: Path, run: Run) -> bool:
    """Leave the draft for an answer that is known, by that encoding or else the frozen formula."""
    refuted = CheckFailed(f"the answer was {claim.status}, but a SAT solver refutes that")
    if method is None:
        formula = counterexample_formula(claim)
        with _tracing_solver(lrat.TRACERS[0], formula.clauses, draft) as solver:
            if solver.solve():
                raise refuted
            lrat.flush(solver)
        _save_formula(draft, formula.dimacs())
        return True
    puzzle, least = listed_for(claim)[0], least_cost(claim)
    # Which symmetries the method breaks depends on whether one solution is wanted, or all.
    limit = None if claim.status in EXHAUSTIVE and claim.solutions else 1
    run.request = replace(run.request, task="solve", limit=limit, convention=claim.convention)
    search = Search(method, puzzle, run, draft)
    convention = search.encoded.decoder.convention
    if least is not None:
        search.refutable.undercut(least)
        search.refutable.keep_within_least_cost()
    if claim.status not in EXHAUSTIVE:
        search.require_cheaper()
    for solution in claim.solutions if claim.status in EXHAUSTIVE else ():
        list(search.exclude(solution))
    listed = None
    while (model := search.solve()) is not None:
        found = _checked_solution(search, model, method.base)
        listed = listed or set(map(convention.identity, claim.solutions))
        is_cheaper = least is not None and convention.rules.cost(found) < least
        if is_cheaper or convention.identity(found) not in listed:
            raise refuted
        list(search.exclude(found))
    search.leave_draft()
    return True


def _checked_solution(search: Search, model: Model, encoding: str) -> Solution:
    """A fault of the encoding says nothing against an answer that another method found."""
    formula, decoder = search.encoded
    try:
        found: Solution = decoder.decode(model)
        decoder.rules.require(found)
        if decoder.rules.optimises and formula.cost_of(model) < decoder.rules.cost(found):
            raise CheckFailed("its objective is less than the cost of a solution")
    except CheckFailed as fault:
        raise Unsupported(f"the encoding {encoding} is wrong: {fault}") from None
    return found
