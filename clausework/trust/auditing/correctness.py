"""Is an encoding sound, complete and parsimonious on one puzzle? Each is decided apart.

So is whether its groups are as redundant as it declares, and the family's symmetries true.

Where a family optimises, a model must never cost less than its solution does, and each optimal
solution needs a model that costs no more than it does.

Each part must be sound without the bound clauses, which an engine may ignore. The union of the
parts must be complete, also with the bound clauses of all bounds that a descent may pass.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import count, islice
from typing import Any

from clausework.encodings.builder import Builder
from clausework.encodings.decoder import Decoder, holding
from clausework.encodings.formula import Model
from clausework.encodings.known_encodings import Encoded
from clausework.encodings.symmetry.lex_leader import FOUND
from clausework.errors import CheckFailed, InputError
from clausework.methods.ablation import Dropped
from clausework.methods.formula_method import FormulaMethod
from clausework.methods.outcome import format_count
from clausework.options import slug
from clausework.puzzles.conventions import Convention
from clausework.puzzles.families import SOLUTIONS, family_of
from clausework.puzzles.rules import Rules
from clausework.puzzles.solutions import Solution
from clausework.solvers.engines.session import Session, engines
from clausework.trust.auditing.report import (
    COMPLETE,
    PARSIMONIOUS,
    REDUNDANT,
    SOUND,
    SYMMETRIC,
    Counterexample,
)
from clausework.trust.auditing.trials import Case
from clausework.worker.run import Request, Run

#: For formulas this small, the engine that starts fastest is the best.
_ENGINES = {"sat": "minisat22", "z3": "z3"}
#: So many bounds from the optimum upwards are all tried. Beyond them, the distance doubles.
_CONSECUTIVE_BOUNDS = 32
#: The partial images that are tried in search of a model for a large orbit.
_MOST_IMAGES = 1000
_DEARER_MODELS = 16


class Subject:
    """The encoding under audit, less the clause groups to `drop`."""

    def __init__(self, method: FormulaMethod, drop: Collection[str] = ()) -> None:
        if method.simplifier:
            raise InputError("the audit is of an encoding's own clauses; leave out the simplifier")
        if method.breaking == FOUND:
            raise InputError("the audit is of the family's symmetries; leave out the found ones")
        self.method, self.dropped = method, Dropped(method.dropped.slugs.union(map(slug, drop)))
        self._complete = method.with_options({"drop": None}) if method.dropped.slugs else method
        self._complete = replace(self._complete, to_be_dropped=self.dropped.slugs)
        #: Every group that it has written so far, and whether that is declared redundant.
        self.groups: dict[str, bool] = {}
        self.broken_symmetry: str | None = None
        #: Whether parsimony has been tested on anything.
        self.has_modelled_a_solution = False
        self._engine = engines(method.encoding.kind)[_ENGINES[method.encoding.kind]]
        self._run = Run(Request("encode"))

    @property
    def drop(self) -> list[str]:
        return self.dropped.among(self.groups)

    def encode(self, puzzle: Any) -> Encoded | None:
        whole = self._whole(puzzle)
        return whole and Encoded(whole.formula.without(self.drop), whole.decoder)

    def _whole(self, puzzle: Any) -> Encoded | None:
        if (encoded := self._complete.encode(puzzle, self._run)) is None:
            return None
        formula = encoded.formula
        self.groups |= formula.redundancy
        self.broken_symmetry = formula.broken_symmetry or self.broken_symmetry
        return encoded

    def session(self, formula: Builder) -> Session:
        return self._engine.open(formula, self._run)

    def faults(self, case: Case, properties: Collection[str]) -> Iterator[Counterexample]:
        """At most one counterexample to each of those properties."""
        if (whole := self._whole(case.puzzle)) is None:
            if case.solutions and COMPLETE in properties:
                reason = "preprocessing says that there is no solution"
                yield Counterexample(COMPLETE, case.puzzle, case.solutions[0], reason)
            return
        formula = whole.formula.without(self.drop)
        examination = _Examination(self, case, formula.flat(), whole.decoder)
        checks = {
            SOUND: lambda: self._wrong_model(case, examination),
            COMPLETE: lambda: (
                examination.missing_solution() or self._pruned(case, formula, whole.decoder)
            ),
            PARSIMONIOUS: examination.second_model,
            SYMMETRIC: examination.false_symmetry,
        }
        for name, check in checks.items():
            if name in properties and (case.solutions or name == SOUND) and (fault := check()):
                yield fault
        if REDUNDANT in properties and (fault := self._needed_after_all(case, whole)):
            yield fault

    def _wrong_model(self, case: Case, whole: "_Examination") -> Counterexample | None:
        if not whole.formula.parts:
            return whole.wrong_model()
        for part in whole.formula.parts:
            alone = _Examination(self, case, whole.formula.only(part), whole.decoder)
            if fault := alone.wrong_model():
                return replace(fault, reason=f"in the part {part.name!r}, {fault.reason}")
        return None

    def _pruned(self, case: Case, formula: Builder, decoder: Decoder) -> Counterexample | None:
        """An optimal solution that the bound clauses exclude, and by which bound they have."""
        if not (formula.bound_groups and decoder.rules.optimises):
            return None

        def missing_under(bounds: list[int]) -> Counterexample | None:
            pruned = formula.flat()
            for bound in bounds:
                formula.write_bound_clauses(pruned, bound)
            return _Examination(self, case, pruned, decoder).missing_solution()

        bounds = _bounds_from(decoder.rules.cost(case.solutions[0]), formula)
        if not (fault := missing_under(bounds)):
            return None
        for bound in bounds:
            if alone := missing_under([bound]):
                return replace(alone, reason=f"at the bound {bound}, {alone.reason}")
        return replace(fault, reason=f"with the clauses of several bounds together, {fault.reason}")

    def _needed_after_all(self, case: Case, whole: Encoded) -> Counterexample | None:
        """Fewer clauses only add models. So soundness without all such groups settles the rest."""

        def fault_without(groups: Collection[str]) -> Counterexample | None:
            formula = whole.formula.without(groups)
            return self._wrong_model(case, _Examination(self, case, formula, whole.decoder))

        needed = [name for name, redundant in whole.formula.redundancy.items() if redundant]
        if not needed or not (fault := fault_without(needed)) or fault_without(()):
            return None
        for name in list(needed):
            others = [other for other in needed if other != name]
            if others and (smaller := fault_without(others)):
                needed, fault = others, smaller
        reason = f"without {' and '.join(map(repr, needed))}, {fault.reason}"
        return replace(fault, refutes=REDUNDANT, reason=reason, groups=tuple(needed))


def _bounds_from(optimum: int, formula: Builder) -> list[int]:
    """Up to the greatest cost or, for a Z3 term, well beyond the optimum."""
    greatest = formula.weighted_objective.greatest
    span = max(0, greatest - optimum) if formula.minimises else abs(optimum) + _CONSECUTIVE_BOUNDS
    far = (2**power for power in range(span.bit_length()))
    return [optimum + step for step in sorted({*range(min(span, _CONSECUTIVE_BOUNDS)), *far, span})]


class _Examination:
    def __init__(self, subject: Subject, case: Case, formula: Builder, decoder: Decoder) -> None:
        self.subject, self.formula, self.decoder = subject, formula, decoder
        self.puzzle, self.solutions, self.rules = case.puzzle, case.solutions, Rules(case.puzzle)
        self.own_variables, self._is_exhaustive = decoder.own_variables, case.exhaustive
        self._most_models = len(case.solutions) + case.further_models
        #: By bound, a literal that keeps a model's cost within it.
        self._limits: dict[int, int] = {}
        self._prepare_limits(self.solutions[:1])

    def _prepare_limits(self, solutions: Iterable[Solution]) -> None:
        """At and just below the cost of these solutions. Sessions come after."""
        if self.rules.optimises:
            costs = set(map(self.rules.cost, solutions))
            if bounds := sorted({*costs, *(cost - 1 for cost in costs)} - self._limits.keys()):
                self._limits |= zip(bounds, self.formula.cost_limits(bounds), strict=True)

    def wrong_model(self) -> Counterexample | None:
        valid: list[tuple[Solution, list[int]]] = []
        with self.subject.session(self.formula) as session:
            for model in self._models(session):
                try:
                    solution = self.decoder.decode(model)
                except CheckFailed as error:
                    reason = f"a model stands for no solution: {error}"
                    return Counterexample(SOUND, self.puzzle, None, reason)
                if fault := self.rules.fault(solution):
                    reason = f"a model stands for this, but {fault}"
                    return Counterexample(SOUND, self.puzzle, solution, reason)
                valid.append((solution, held := self._projected(model)))
                session.add([-literal for literal in held])
        return self._underpriced(valid) if self.rules.optimises else None

    def _underpriced(self, valid: list[tuple[Solution, list[int]]]) -> Counterexample | None:
        self._prepare_limits(solution for solution, _ in valid)
        with self.subject.session(self.formula) as session:
            for solution, held in valid:
                if session.solve([*held, *self._within(solution, -1)]):
                    cost = self.rules.cost(solution)
                    reason = f"this costs {cost}, but a model of it costs less"
                    return Counterexample(SOUND, self.puzzle, solution, reason)
        return None

    def _models(self, session: Session) -> Iterator[Model]:
        """First one that beats the optimum, if there is one."""
        cheaper = self._within(self.solutions[0], -1) if self.solutions else []
        if cheaper and (model := session.solve(cheaper)):
            yield model
        for _ in range(self._most_models):
            if (model := session.solve()) is None:
                return
            yield model

    def _projected(self, model: Model) -> list[int]:
        return [literal if model[literal] else -literal for literal in self.decoder.projection]

    def _within(self, solution: Solution, offset: int = 0) -> list[int]:
        return [self._limits[self.rules.cost(solution) + offset]] if self.rules.optimises else []

    def _model_of(self, session: Session, solution: Solution) -> Model | None:
        if (held := self.decoder.literals(solution)) is None:
            return None
        return session.solve([*held, *self._within(solution)])

    def _represents(self, session: Session, solution: Solution) -> bool:
        if self._model_of(session, solution):
            return True
        return bool(self.formula.broken_symmetry) and self._has_image(session, solution)

    def _has_image(self, session: Session, solution: Solution) -> bool:
        """Whether one has a model. A search of a large orbit that finds no end refutes nothing."""
        convention, values = self._orbits, self.rules.values(solution)
        if self._is_exhaustive or convention.has_small_orbits or not convention.group:
            return any(self._model_of(session, image) for image in convention.orbit(solution))
        group, tried = convention.group, count()

        def may_be(decided: dict[int, bool]) -> bool:
            held = self._within(solution)
            for point, holds in decided.items():
                key, value = group.pairs[point]
                if (own := holding(self.decoder.variables[key], value)) is None:
                    if holds:
                        return False
                elif holds or len(own) == 1:
                    held += own if holds else [-own[0]]
            return next(tried) < _MOST_IMAGES and session.solve(held) is not None

        for points in group.images(group.points(values), may_be):
            image = self.rules.solution({**values, **dict(map(group.pairs.__getitem__, points))})
            if self._model_of(session, image):
                return True
        return next(tried) > _MOST_IMAGES

    def missing_solution(self) -> Counterexample | None:
        solutions = self.solutions
        if breaks := self.formula.broken_symmetry and self._orbits.symmetries:
            if any(map(self._orbits.false_symmetry, solutions)):  # then orbits mean nothing
                return None
            solutions = list({self._orbits.identity(s): s for s in reversed(solutions)}.values())
        with self.subject.session(self.formula) as session:
            missing = next((s for s in solutions if not self._represents(session, s)), None)
            if missing is None:
                return None
            is_undeclared = self._orbits.symmetries and not breaks
            is_undeclared = is_undeclared and not self._orbits.false_symmetry(missing)
            is_undeclared = is_undeclared and self._has_image(session, missing)
        if self.decoder.literals(missing) is None and not (breaks or is_undeclared):
            reason = "the encoding returns no variable for a part of this solution"
            return Counterexample(COMPLETE, self.puzzle, missing, reason)
        reason = "this solution has no model" + (" of its own cost" if self.rules.optimises else "")
        if breaks:
            size = format_count(self._orbits.weight(missing))
            reason += f", and neither has any other in its orbit of {size}"
        elif is_undeclared:
            reason += ", though an image has one; if that is meant, call cnf.breaks_symmetry"
        return Counterexample(COMPLETE, self.puzzle, missing, reason, self._culprits(missing))

    def _culprits(self, missing: Solution) -> tuple[str, ...]:
        """Groups that together exclude the solution, and of which none can be spared."""
        suspects = [name for name in self.formula.redundancy if name in self.subject.groups]
        innocent: list[str] = []
        for name in suspects:
            with self.subject.session(self.formula.without([*innocent, name])) as session:
                if not self._represents(session, missing):
                    innocent.append(name)
        return tuple(name for name in suspects if name not in innocent)

    @cached_property
    def _orbits(self) -> Convention:
        """One whose weight is the size of an orbit."""
        levels = family_of(self.puzzle).conventions
        name = next((name for name in levels if levels[name] == SOLUTIONS), None)
        return Convention(self.puzzle, name, by_orbits=True)

    def false_symmetry(self) -> Counterexample | None:
        """With a cost, the known solutions are only the cheapest, so some models are tried too."""
        if not self._orbits.symmetries:
            return None
        solutions = list(self.solutions)
        if self.rules.optimises:
            with self.subject.session(self.formula) as session, suppress(CheckFailed):
                for model in islice(self._models(session), _DEARER_MODELS):
                    solutions.append(self.decoder.decode(model))
                    session.add([-literal for literal in self._projected(model)])
        for solution in solutions:
            if reason := self._orbits.false_symmetry(solution):
                return Counterexample(SYMMETRIC, self.puzzle, solution, reason)
        return None

    def second_model(self) -> Counterexample | None:
        with self.subject.session(self.formula) as session:
            for solution in self.solutions:
                if model := self._model_of(session, solution):
                    self.subject.has_modelled_a_solution = True
                    session.exclude(model, self.own_variables)
                    if other := self._model_of(session, solution):
                        reason = f"this solution has two models{self._difference(model, other)}"
                        return Counterexample(PARSIMONIOUS, self.puzzle, solution, reason)
        return None

    def _difference(self, model: Model, other: Model) -> str:
        for variable in range(1, self.own_variables + 1):
            if model[variable] != other[variable]:
                name = self.formula.name_of(variable) or f"the unnamed variable {variable}"
                return f", which differ in {name}"
        return ""
