"""A method's searches, with a trace of each. This is what runs in the killable process.

Each search has a solver of its own, which gets the whole formula at once. So a refutation owes
nothing to what was learnt before, and each of its clauses belongs to a group. CaDiCaL can
only be killed, so a search leaves files, which outlive it.
"""

import pickle
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from clausework.encodings.builder import Builder
from clausework.encodings.constraints.kinds import KINDS
from clausework.encodings.decoder import Board
from clausework.encodings.formula import Group, Model
from clausework.encodings.known_encodings import Encoded
from clausework.encodings.literal_constraints import Auxiliaries
from clausework.errors import Undecided, Unsupported
from clausework.methods.formula_building import symmetry_in_words
from clausework.methods.formula_method import FormulaMethod, blocking, restored
from clausework.methods.method import Method
from clausework.puzzles import rules
from clausework.puzzles.rules import Inspector, optimises
from clausework.puzzles.solutions import Solution
from clausework.solvers.engines import lrat
from clausework.solvers.engines.pysat_solvers import PySatSession
from clausework.solvers.engines.session import Engine
from clausework.trust.naming import EXCLUSION
from clausework.worker.run import Run

#: After so many better models in a row, the descent doubles its step.
_MODELS_PER_DOUBLING = 4


@dataclass(frozen=True)
class Search:
    """A formula, and how the solver got it."""

    #: What a model would be, such as `a second solution`.
    goal: str
    groups: list[Group]
    board: Board | None
    #: These two have an item for each variable, from 1: its name, or None for an auxiliary one,
    #: and the literal that the solver knows it as.
    names: list[str | None]
    known_as: list[int]
    #: The indices of the clauses, in the order in which the solver got them.
    order: Sequence[int]
    auxiliaries: Sequence[Auxiliaries] = ()
    #: By kind of constraint, the groups or blocks in which the method chose an encoding.
    scopes: Mapping[str, Collection[str]] = field(default_factory=dict)
    has_declared_order: bool = False
    has_declared_symmetry: bool = False
    is_symmetry_broken: bool = False
    #: A sentence for each kind that `symmetry-breaking=found` would break.
    symmetries: Sequence[str] = ()


@dataclass(frozen=True)
class Record:
    """The files of one search. Whenever it is stopped, a search's file has a trace beside it."""

    folder: Path
    number: int

    @property
    def trace(self) -> Path:
        return self.folder / f"{self.number}.lrat"

    @property
    def _search(self) -> Path:
        return self.trace.with_suffix(".search")

    def write(self, search: Search) -> None:
        self.trace.touch()
        unfinished = self.trace.with_suffix(".part")
        unfinished.write_bytes(pickle.dumps(search))
        unfinished.rename(self._search)

    def read(self) -> Search:
        search: Search = pickle.loads(self._search.read_bytes())
        return search

    def delete(self) -> None:
        self._search.unlink()
        self.trace.unlink()


def records_in(folder: Path) -> list[Record]:
    """From the shortest trace to the longest."""
    found = (Record(folder, int(path.stem)) for path in folder.glob("*.search"))
    return sorted(found, key=lambda record: (record.trace.stat().st_size, record.number))


@dataclass(frozen=True, kw_only=True)
class TracedMethod(FormulaMethod):
    """Its run learns `conflicts_by_search`, and the number of the search that was `refuted`."""

    folder: Path

    def solutions(self, puzzle: Any, run: Run) -> Iterator[Solution]:
        if (encoded := self.encode(puzzle, run)) is None:
            return
        with run.suspended():
            is_broken = encoded.formula.broken_symmetry or self.breaking
            symmetries = [] if is_broken else symmetry_in_words(self, puzzle, run)
        searches, decoder = _Searches(self, encoded, run, symmetries), encoded.decoder
        bound, model = None, searches.find("a solution")
        if model is not None and optimises(puzzle):
            model = searches.descend(model)
            bound = encoded.formula.cost_of(model)
            run.learn(lower_bound=rules.cost(puzzle, decoder.decode(model)))
        yield from restored(encoded, searches.listed(model, bound), run)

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
    symmetries: list[str]
    blocking: list[list[int]] = field(default_factory=list)
    _conflicts: list[int] = field(default_factory=list)
    _totals: Counter[str] = field(default_factory=Counter)

    def listed(self, model: Model | None, bound: int | None) -> Iterator[Solution]:
        decoder = self.encoded.decoder
        while model is not None:
            yield (solution := decoder.decode(model))
            self.blocking += blocking(decoder, solution)
            model = self.find("a second solution", bound)
        if self.blocking:
            decoder.require_every_solution()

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
        formula = self._formula(bound)
        search = partial(self._described, goal, formula)
        with _TracedSession(engine, formula, self.run, search, record) as session:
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

    def _described(
        self, goal: str, formula: Builder, known_as: list[int], order: Sequence[int]
    ) -> Search:
        ours = formula.representations.invented_names()
        scopes = {kind: {s for k, s, _ in formula.chosen if k == kind} for kind in KINDS}
        scopes["integer"] &= formula.representations.blocks_that_follow_options()
        declared = self.encoded.decoder.convention.breakable_group
        names = map(formula.name_of, range(1, formula.variable_count + 1))
        return Search(
            goal,
            [Group(g.name, g.redundant, g.clauses, g.literals) for g in formula.groups],
            self.encoded.decoder.board(),
            [None if name and block_of(name) in ours else name for name in names],
            known_as,
            order,
            formula.auxiliaries,
            scopes,
            bool(formula.decision_order),
            bool(declared and declared.copies),
            bool(formula.broken_symmetry),
            self.symmetries,
        )


def block_of(name: str) -> str:
    """The name without indices and value.

    >>> block_of("at[1,2]"), block_of("end<=7"), block_of("end.bit[0]")
    ('at', 'end', 'end')
    """
    return re.split(r"\[|<?=|\.bit\[", name, maxsplit=1)[0] or name


class _TracedSession(PySatSession):
    def __init__(
        self,
        engine: Engine,
        formula: Builder,
        run: Run,
        described: Callable[[list[int], Sequence[int]], Search],
        record: Record,
    ) -> None:
        if engine.settings.get("factor"):
            raise Unsupported("explain cannot follow the variables that factor adds; leave it out")
        self._described, self._record = described, record
        super().__init__(engine.name, formula, run, engine.settings)

    def _start(self, units: Sequence[int] = ()) -> Any:
        with self.run.suspended():
            known_as = self.renamed(range(1, self.formula.variable_count + 1))
            order = self._shuffle.order if self._shuffle else range(self.formula.clause_count)
            self._record.write(self._described(known_as, order))
        solver = lrat.tracing_solver(self.engine, self._record.trace.open("w+b"))
        options = self._configuration().items()
        solver.configure({n: value for n, value in options if n not in lrat.FORMAT_OPTIONS})
        for clause in self.all_clauses():
            solver.solver.add_clause(clause)
        spare = self.variable_count + 1  # as in an untraced run, so that both search alike
        solver.add_clause([spare, -spare])
        return solver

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
