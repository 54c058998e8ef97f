"""A method's searches, with a trace of each. This is what runs in the killable process.

Each search has a solver of its own, which gets the whole formula at once. So a refutation owes
nothing to what was learnt before, and each of its clauses belongs to a group.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clausework.encodings.builder import Builder
from clausework.encodings.formula import Group, Model
from clausework.encodings.known_encodings import Encoded
from clausework.errors import Undecided, Unsupported
from clausework.methods.formula_method import FormulaMethod, blocking, restored
from clausework.methods.method import Method
from clausework.puzzles import rules
from clausework.puzzles.rules import Inspector, optimises
from clausework.puzzles.solutions import Solution
from clausework.solvers.engines import lrat
from clausework.solvers.engines.parameters import Settings
from clausework.solvers.engines.pysat_solvers import PySatSession
from clausework.trust.explaining.records import Record, Search, records_in
from clausework.trust.naming import EXCLUSION
from clausework.worker.run import Run

#: After so many better models in a row, the descent doubles its step.
_MODELS_PER_DOUBLING = 4


@dataclass(frozen=True, kw_only=True)
class TracedMethod(FormulaMethod):
    """Its run learns `conflicts_by_search`, and the number of the search that was `refuted`."""

    folder: Path

    def solutions(self, puzzle: Any, run: Run) -> Iterator[Solution]:
        if (encoded := self.encode(puzzle, run)) is None:
            return
        yield from restored(encoded, self._listed(encoded, puzzle, run), run)

    def _listed(self, encoded: Encoded, puzzle: Any, run: Run) -> Iterator[Solution]:
        searches = _Searches(self, encoded, run)
        bound, model = None, searches.find("a solution")
        if model is not None and optimises(puzzle):
            model = searches.descend(model)
            bound = encoded.formula.cost_of(model)
            run.learn(lower_bound=rules.cost(puzzle, encoded.decoder.decode(model)))
        while model is not None:
            yield (solution := encoded.decoder.decode(model))
            searches.blocking += blocking(encoded.decoder, solution)
            model = searches.find("a second solution", bound)
        if searches.blocking:
            encoded.decoder.require_every_solution()

    def unheeded(self, functions: Sequence[Callable[..., Any]], task: str) -> set[str]:
        """The last refutation is the same whichever way leads to the optimum."""
        ignored = {"strategy", *lrat.FORMAT_OPTIONS} & self.engine_choices.keys()
        return super().unheeded(functions, task) | ignored


def traced(method: Method, folder: Path) -> TracedMethod:
    if not isinstance(method, FormulaMethod) or method.encoding.kind != "sat":
        raise Unsupported(
            f"{method.name} is no encoding into clauses; explain takes the methods sat/NAME"
        )
    if method.engine.name not in lrat.TRACERS:
        raise Unsupported(
            f"{method.engine.name} does not say which clauses it used; name an engine that does, "
            f"as in {' or '.join(f'{method.base}/{engine}' for engine in lrat.TRACERS)}"
        )
    return TracedMethod(folder=folder, **vars(method))


@dataclass
class _Searches:
    method: TracedMethod
    encoded: Encoded
    run: Run
    blocking: list[list[int]] = field(default_factory=list)
    _conflicts: list[int] = field(default_factory=list)
    _totals: Counter[str] = field(default_factory=Counter)

    def descend(self, best: Model) -> Model:
        """An optimal model. The last search is the refutation of one that costs 1 less."""
        streak, decoder = 0, self.encoded.decoder
        while True:
            self.run.best(solution := decoder.decode(best))
            Inspector(decoder.puzzle).inspect(solution)
            step = 2 ** (streak // _MODELS_PER_DOUBLING)
            bound = self.encoded.formula.cost_of(best) - step
            if (better := self.find("a solution", bound, settles=step == 1)) is not None:
                best, streak = better, streak + 1
            elif step == 1:
                return best
            else:
                streak = 0

    def find(self, goal: str, bound: int | None = None, *, settles: bool = True) -> Model | None:
        """If the search `settles` the task by finding no model, that is the one to explain."""
        for shorter in records_in(self.method.folder)[:-1]:
            shorter.delete()
        record, engine = Record(self.method.folder, len(self._conflicts)), self.method.engine
        self.run.learn(refuted=None)
        goal += "" if bound is None else f" of cost at most {bound}"
        if len(parts := self.encoded.formula.parts) > 1:  # an untraced run takes them one by one
            goal += f", in all {len(parts)} parts at once"
        posed = self.encoded._replace(formula=self._formula(bound))
        with _TracedSession(engine.name, posed, self.run, engine.settings, goal, record) as session:
            is_satisfiable = session.search()
            counters = session.counters
            self._conflicts.append(counters["conflicts"])
            self._totals.update(counters)
            self.run.learn(conflicts_by_search=self._conflicts)
            self.run.stats(**self._totals)  # which ends a run that has spent its budget
            if is_satisfiable is False and settles:
                self.run.learn(refuted=record.number)
            return session.model(is_satisfiable)

    def _formula(self, bound: int | None) -> Builder:
        formula = self.encoded.formula
        card, objective = self.method.minimising.get("card"), formula.weighted_objective
        if bound is None or card in (None, "totalizer"):
            flat = formula.flat(bound)
        elif objective.is_weighted:
            raise Unsupported(f"explain counts a weighted cost only by totalizer, not by {card}")
        else:
            flat = formula.flat()
            with flat.group("limits on the cost"):
                flat.at_most(objective.literals, bound, str(card))
            formula.write_bound_clauses(flat, bound)
        with flat.group(EXCLUSION):
            flat.extend(self.blocking)
        return flat


class _TracedSession(PySatSession):
    def __init__(
        self, engine: str, posed: Encoded, run: Run, settings: Settings, goal: str, record: Record
    ) -> None:
        if settings.get("factor"):
            raise Unsupported("explain cannot follow the variables that factor adds; leave it out")
        self._decoder, self._goal, self._record = posed.decoder, goal, record
        super().__init__(engine, posed.formula, run, settings)

    def _start(self, units: Sequence[int] = ()) -> Any:
        with self.run.suspended():
            self._record.write(self._described())
        solver = lrat.tracing_solver(self.engine, self._record.trace.open("w+b"))
        options = self._configuration().items()
        solver.configure({n: value for n, value in options if n not in lrat.FORMAT_OPTIONS})
        for clause in self.all_clauses():
            solver.solver.add_clause(clause)
        spare = self.variable_count + 1  # as in an untraced run, so that both search alike
        solver.add_clause([spare, -spare])
        return solver

    def _described(self) -> Search:
        formula = self.formula
        variables = range(1, formula.variable_count + 1)
        names: dict[str, str] = {}  # one string for all the variables of a block
        stems = (name and name.partition("[")[0] for name in map(formula.name_of, variables))
        return Search(
            self._goal,
            [Group(g.name, g.redundant, g.clauses, g.literals) for g in formula.groups],
            self._decoder.board(),
            [stem and names.setdefault(stem, stem) for stem in stems],
            self.renamed(variables),
            self._shuffle.order if self._shuffle else range(formula.clause_count),
        )

    def search(self) -> bool | None:
        """Whether there is a model; None if the budget of conflicts ran out first."""
        left = self.run.conflicts_left
        is_satisfiable = self._solve_within(None if left is None else left + 1, [])
        lrat.flush(self._solver)
        return is_satisfiable

    @property
    def counters(self) -> dict[str, int]:
        counts = self._solver.accum_stats()
        return {name: counts[name] for name in self.abilities.counters}

    def model(self, is_satisfiable: bool | None) -> Model | None:
        if is_satisfiable is None:
            raise Undecided(f"{self.engine} gave no answer")
        return self.original(Model(self._solver.get_model())) if is_satisfiable else None
