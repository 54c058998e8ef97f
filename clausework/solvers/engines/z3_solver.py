"""Z3, for the formulas of both kinds of encoding."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import TYPE_CHECKING, Any, Literal, cast

from clausework.encodings.builder import Builder
from clausework.encodings.formula import Model
from clausework.errors import Undecided
from clausework.solvers.engines.parameters import Settings
from clausework.solvers.engines.session import (
    SMT_TERMS,
    WHOLE_IN_SMT,
    Engine,
    Session,
    library_version,
    register,
)
from clausework.solvers.engines.z3_options import (
    global_ones,
    globally,
    new_solver,
    taken_by,
    z3_parameters,
)
from clausework.worker.run import Run

if TYPE_CHECKING:
    from clausework.encodings.smt import SmtBuilder
    from clausework.solvers.engines.smt_terms import SmtTerms

_COUNTERS = {
    "conflicts": ("conflicts", "sat conflicts"),
    "decisions": ("decisions", "sat decisions"),
    "propagations": ("propagations", "sat propagations 2ary", "sat propagations nary"),
}


def _report_unless_interrupted(unraisable: Any) -> None:
    """The time limit's SIGINT can come between two searches, in the destructor of a term."""
    if unraisable.exc_type is not KeyboardInterrupt:
        sys.__unraisablehook__(unraisable)


class _Z3Model(Model):
    def __init__(self, terms: SmtTerms, model: Any) -> None:
        self._terms, self._model = terms, model

    def value(self, term: Any) -> Any:
        # Without completion, a variable that no constraint mentions stays symbolic.
        return self._model.eval(term, model_completion=True)

    def __getitem__(self, literal: int) -> bool:
        return bool(self.value(self._terms.term(literal)))


class Z3Session(Session):
    def __init__(
        self, engine: str, formula: Builder, run: Run, settings: Settings | None = None
    ) -> None:
        super().__init__(engine, formula, run, settings)
        self._z3 = run.load("z3")
        if run.request.timeout:
            sys.unraisablehook = _report_unless_interrupted
        self._terms: SmtTerms = run.load(SMT_TERMS).SmtTerms(formula)
        self._solver = new_solver(self.settings, self._terms.logic)
        #: The latest counters of the solver (True) and of `Optimize` (False).
        self._statistics: dict[bool, dict[str, int]] = {}
        assertions = self._terms.assertions()
        self._configure(self._solver)
        if seed := run.request.seed:
            with run.untimed():
                Random(seed).shuffle(assertions)
        with globally(self.settings):
            self._solver.add(assertions)

    def _configure(self, solver: Any) -> None:
        """Some tactics take no seed, nor does `Optimize` before 5.1. There a seed only shuffles."""
        seed = {"random_seed": self.run.request.seed % 2**31} if self.run.request.seed else {}
        # Z3 counts each call by itself, so `Run.stats` holds the total to the budget.
        most = self.run.request.max_conflicts
        budget = {"max_conflicts": min(most, 2**32 - 1)} if most else {}
        for name, value in taken_by(solver, {**seed, **budget, **self.settings}).items():
            solver.set(name, value)

    @classmethod
    def unheeded(cls, settings: Settings, optimising: Settings | None, task: str) -> set[str]:
        import z3

        heeded = {"branching", *global_ones(settings)}
        by_optimize = (
            optimising is not None and optimising.get("strategy", "optimize") == "optimize"
        )
        if by_optimize:
            heeded.update(taken_by(z3.Optimize(), settings))
        if not (by_optimize and task == "solve"):
            heeded.update(["tactic"], taken_by(new_solver(settings), settings))
        return set(settings) - heeded

    def add(self, clause: Sequence[int]) -> None:
        self._solver.add(self._terms.of_clause(clause))

    def exclude(self, model: Any, variable_count: int) -> None:
        """An encoding's own Z3 constants are among its variables."""
        booleans = map(self._terms.term, range(1, variable_count + 1))
        unknowns = [*booleans, *cast("SmtBuilder", self.formula).constants()]
        self._solver.add(self._z3.Or([unknown != model.value(unknown) for unknown in unknowns]))

    def solve(self, assumptions: Sequence[int] = ()) -> Model | None:
        self._solver.add(self._terms.links(assumptions))
        return self._check(*map(self._terms.term, assumptions))

    def _check(self, *assumptions: Any) -> Model | None:
        if "tactic" not in self.settings:
            return self._answer(self._solver, *assumptions)
        self._solver.push()  # many tactics take no assumptions
        try:
            self._solver.add(*assumptions)
            return self._answer(self._solver)
        finally:
            self._solver.pop()

    def _answer(self, solver: Any, *assumptions: Any) -> Model | None:
        with self.run.interruptible():
            with globally(self.settings):
                verdict = solver.check(*assumptions)
            self._report_counters(solver)
        if verdict == self._z3.unknown:
            raise Undecided(f"Z3 gave up: {solver.reason_unknown()}")
        return self._read(solver.model()) if verdict == self._z3.sat else None

    def _read(self, found: Any) -> Any:
        model, integer = _Z3Model(self._terms, found), self._terms.integer
        return self._terms.whole.model(model, lambda x: model.value(integer(x)).as_long())

    def _report_counters(self, solver: Any) -> None:
        self._statistics[solver is self._solver] = dict(list(solver.statistics()))
        counts = self._statistics.values()
        self.run.stats(
            **{
                name: sum(count.get(key, 0) for count in counts for key in keys)
                for name, keys in _COUNTERS.items()
            }
        )

    @classmethod
    def descends(cls, optimising: Settings) -> bool:
        return bool(optimising.get("strategy", "optimize") != "optimize")

    def add_bound_clauses(self, bound: int) -> None:
        more, terms = self._terms.bound_clauses(bound)
        self._solver.add([*terms, *map(self._terms.clause_term, more.clauses())])

    def limit_cost(self, bound: int) -> None:
        self._solver.add(self._terms.costs_at_most(bound))

    def optimise(
        self,
        improved: Callable[[Model], None],
        strategy: Literal["optimize", "linear", "bisection"] = "optimize",
    ) -> Model | None:
        """By Z3's own `Optimize`, or by asking its solver for ever tighter bounds."""

        def within(bound: int) -> Model | None:
            return self._check(self._terms.costs_at_most(bound))

        best: Any = self._by_optimize(improved) if strategy == "optimize" else self._check()
        if best is None:
            return None
        improved(best)
        if strategy != "optimize":
            best = self.descend(best, within, improved, strategy)
        self.limit_cost(self.formula.cost_of(best))
        return cast(Model, best)

    def _by_optimize(self, improved: Callable[[Model], None]) -> Model | None:
        """Z3's own value of the objective is never read: before the end it is not a model's."""
        optimizer, hard = self._z3.Optimize(), self._solver.assertions()
        self._configure(optimizer)
        optimizer.add(hard)
        if self._terms.objective_term is not None:
            optimizer.minimize(self._terms.objective_term)
        else:
            for literal, weight in self.formula.weighted_objective.terms:
                optimizer.add_soft(self._terms.term(-literal), weight)

        failures: list[BaseException] = []
        with self.run.untimed():
            all_hard = self._z3.And(hard)

        def offer(found: Any) -> None:
            # A model from the middle of the search may break the hard constraints.
            try:
                with self.run.untimed():
                    model = self._read(found)
                    if not failures and self._z3.is_true(model.value(all_hard)):
                        improved(model)
            except BaseException as error:  # ctypes would print it, and go on
                failures.append(error)

        optimizer.set_on_model(offer)
        best = self._answer(optimizer)
        if failures:
            raise failures[0]
        return best


register(
    Engine(
        "z3",
        "z3",
        Z3Session,
        ("z3", SMT_TERMS),
        counts_conflicts=True,
        own_parameters=z3_parameters,
        version=partial(library_version, "z3-solver"),
        whole=WHOLE_IN_SMT,
    )
)
