"""An encoding run by an engine. Every encoding gets its tasks from here."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from clausework.encodings.builder import Builder
from clausework.encodings.decoder import Decoder
from clausework.encodings.formula import Model
from clausework.encodings.known_encodings import Encoded
from clausework.encodings.symmetry.lex_leader import DECLARED
from clausework.errors import CheckFailed
from clausework.methods import assumptions, formula_building, spot_checks
from clausework.methods.execution import count_listed, distinct, show_one
from clausework.methods.formula_setup import BREAKING, FormulaSetup
from clausework.methods.model_counting import can_count_models, count_solutions
from clausework.methods.outcome import format_count
from clausework.puzzles.conventions import Convention
from clausework.puzzles.families import ask
from clausework.puzzles.rules import optimises
from clausework.puzzles.solutions import Solution
from clausework.solvers.engines.in_parts import PartwiseSession
from clausework.solvers.engines.propagation import UnitPropagator
from clausework.solvers.engines.session import Session
from clausework.worker import messages
from clausework.worker.run import Run


class _Started(NamedTuple):
    encoded: Encoded
    session: Session
    #: A first model; where a family optimises, an optimal one.
    model: Model | None


def factored(puzzle: Any) -> tuple[Any, int]:
    """A puzzle with the same models, and how many solutions each of its own stands for."""
    core, factor = ask(puzzle, "without_free_keys", default=(puzzle, 1))
    return core, factor


def _restoring(encoded: Encoded) -> Convention | None:
    """The convention by orbits, if it wants every solution and the formula has only some."""
    convention = encoded.decoder.convention
    if not encoded.formula.broken_symmetry or convention.lists_orbits:
        return None
    return Convention(encoded.decoder.puzzle, convention.name, by_orbits=True)


def restored(encoded: Encoded, listed: Iterable[Solution], run: Run) -> Iterator[Solution]:
    """Those that have a model, with the others of their orbits where the convention wants them."""
    if (orbits := _restoring(encoded)) is None:
        return iter(listed)
    return chain.from_iterable(map(orbits.orbit, distinct(orbits, listed, run)))


def blocking(decoder: Decoder, solution: Solution) -> list[list[int]]:
    """Clauses against it, and against the others of its identity if those are few."""
    if not decoder.convention.lists_orbits or decoder.convention.has_small_orbits:
        return decoder.blocking(solution)
    return [[-literal for literal in decoder.literals(solution) or ()]]


def _listed(started: _Started) -> Iterator[Solution]:
    """Those that have a model, and at least one of each identity among them."""
    (_, decoder), session, model = started
    while model is not None:
        yield (solution := decoder.decode(model))
        for clause in blocking(decoder, solution):
            session.add(clause)
        model = session.solve()
    decoder.require_every_solution()


@dataclass(frozen=True, kw_only=True)
class FormulaMethod(FormulaSetup):
    sizes = formula_building.sizes

    def encode(self, puzzle: Any, run: Run) -> Encoded | None:
        encoded = formula_building.build(self, puzzle, run)
        if encoded is not None and run.request.assumed:
            assumptions.impose(encoded, run.request.assumed, self.name)
        return encoded

    def takes_assumptions(self, puzzle: object) -> bool:
        return self.simplifier is None and assumptions.keeps_every_solution(self.encoding, puzzle)

    def solutions(self, puzzle: Any, run: Run) -> Iterator[Solution]:
        if (started := self._start(puzzle, run)) is None or started.model is None:
            return
        yield from restored(started.encoded, _listed(started), run)

    def count(self, puzzle: Any, run: Run) -> int | None:
        core, factor = factored(puzzle)
        if not self.engine.only_counts and factor == 1:
            convention = Convention(core, run.request.convention)
            if convention.lists_orbits or not convention.symmetries:
                return None
        if (started := self._start(core, run)) is None or started.model is None:
            return 0
        if self.engine.only_counts:
            if can_count_models(*started.encoded):
                return self._count_models(started.encoded, started.model, run, factor)
            run.learn(counted_by="listing orbits")
        convention = _restoring(started.encoded) or started.encoded.decoder.convention
        listed = _listed(started)
        listed = distinct(convention, listed, run) if convention.lists_orbits else listed
        return count_listed(core, listed, run, factor, convention)

    def _count_models(self, encoded: Encoded, first: Model, run: Run, factor: int) -> int:
        formula, decoder = encoded
        solution, rules = decoder.decode(first), decoder.rules
        with run.untimed():
            rules.require(solution)
            decoder.convention.check_images(solution)
            show_one(rules, solution, run)
            run.send(messages.CHECKED, known := factor * decoder.convention.weight(solution))
        if run.request.limit is not None and known >= run.request.limit:
            return known
        if rules.optimises:
            formula = formula.flat(formula.cost_of(first))
        if self.foreign_functions:
            spot_checks.check_models(Encoded(formula, decoder), solution, run)

        def models(counted: Builder, projection: Sequence[int]) -> int:
            with self.engine.open(counted, run) as session:
                return session.count(projection)

        if (total := factor * count_solutions(formula, decoder, models)) < known:
            said, seen = format_count(total), format_count(known)
            cause = f"{self.engine.name} counts {said} solutions, but there are {seen} or more"
            raise CheckFailed(cause)
        return total

    def propagate(self, puzzle: Any, run: Run) -> int | None:
        if (encoded := self.encode(puzzle, run)) is None:
            return None
        forced = UnitPropagator(encoded.formula.clauses()).forced()
        return None if forced is None else encoded.decoder.decided(forced)

    def _start(self, puzzle: Any, run: Run) -> _Started | None:
        lower_bound = self._report_baseline(puzzle, run)
        method = replace(self, keeps=self.whole) if self.whole else self
        if (encoded := method.encode(puzzle, run)) is None:
            return None
        session, decoder = self._open(puzzle, encoded.formula, run), encoded.decoder
        if lower_bound is not None:
            session.proved(lower_bound)
        if decoder.rules.optimises:
            model = session.optimise(lambda good: run.best(decoder.decode(good)), **self.minimising)
        else:
            model = session.solve()
        breaking = encoded.formula.symmetry_breaking
        if model is None and breaking and breaking.source == DECLARED:
            unbroken = replace(self.with_options({BREAKING: False}), records=True)
            spot_checks.check_breaking(breaking, partial(unbroken.encode, puzzle), run)
        if model is not None and decoder.rules.optimises:
            with run.untimed():
                cost = self._checked_optimum(encoded, model, run)
            run.learn(lower_bound=cost)
        return _Started(encoded, session, model)

    def _checked_optimum(self, encoded: Encoded, model: Model, run: Run) -> int:
        rules, solution = encoded.decoder.rules, encoded.decoder.decode(model)
        if self.foreign_functions:
            rules.require(solution)
        cost, objective = rules.cost(solution), encoded.formula.cost_of(model)
        if objective != cost:
            raise CheckFailed(
                f"the least value of its objective is {objective}, but that solution costs "
                f"{cost}; the weights of the literals that hold must add up to the cost"
            )
        if self.foreign_functions:
            spot_checks.check_models(encoded, solution, run)
        if encoded.formula.symmetry_breaking and self.breaking == DECLARED:
            encoded.decoder.convention.check_images(solution)
        return cost

    def _open(self, puzzle: Any, formula: Builder, run: Run) -> Session:
        """An engine that optimises by itself gets the disjunction of the parts."""
        session, prunes = self.engine.session, optimises(puzzle) and formula.bound_groups
        if not optimises(puzzle) or session.descends(self.minimising):
            if formula.parts or prunes:
                return PartwiseSession(self.engine, formula, run)
        elif prunes:
            run.send(messages.IDLE, "bound-clauses")
        return self.engine.open(formula, run)

    def _report_baseline(self, puzzle: Any, run: Run) -> int | None:
        if self.baseline is None or run.request.assumed:
            return None
        for module in self.baseline.needs:
            run.load(module)
        with run.suspended():
            solution, lower_bound = self.baseline.function(puzzle)
            run.best(solution)
            run.learn(lower_bound=lower_bound)
        return int(lower_bound)
