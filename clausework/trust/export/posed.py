"""A formula as a run poses it to its engine: for the shuffled puzzle, and in the shuffled order."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random
from typing import Any

from clausework.encodings.builder import Builder
from clausework.encodings.formula import Model
from clausework.encodings.known_encodings import Encoded
from clausework.errors import CheckFailed, Unsupported
from clausework.methods.formula_method import FormulaMethod, factored
from clausework.methods.method import own_values
from clausework.puzzles import fields, rules
from clausework.puzzles.families import ask
from clausework.puzzles.files.dimacs_writer import factor_comments
from clausework.puzzles.rules import Inspector, optimises
from clausework.puzzles.solutions import Solution
from clausework.solvers.engines.parameters import in_declared_order
from clausework.solvers.engines.session import WHOLE_IN_SMT, Session
from clausework.solvers.engines.shuffling import Shuffle
from clausework.trust.export.clausal import WHOLE_IN_OPB
from clausework.trust.naming import EXCLUSION
from clausework.worker.run import Run

#: A file cannot be told of an orbit's members as they turn up, so each has a clause.
_MOST_EXCLUDED = 100_000


def _whole_in(format_name: str | None, method: FormulaMethod) -> frozenset[str]:
    """What the format can hold, except the kinds for which the method names an encoding."""
    if format_name not in ("opb", "smt2") or method.simplifier:
        return frozenset()
    named = {option.partition("@")[0].replace("_", "-") for option in method.values}
    if not named.isdisjoint({"linear", "amo"}):
        named.add("cardinality")
    if format_name == "opb":
        return WHOLE_IN_OPB - named
    return frozenset() if "integer" in named else WHOLE_IN_SMT - named


def build(
    method: FormulaMethod, puzzle: object, run: Run, format_name: str | None = None
) -> Encoded:
    """Where preprocessing alone finds that there is no solution, an empty clause says so."""
    if keeps := _whole_in(format_name, method):
        method = replace(method, keeps=keeps)
    if (encoded := method.encode(puzzle, run)) is None:
        values = own_values(method.encoding.function, method.values)
        encoded = method.encoding.build(puzzle, values, choices=method.choices)
        with encoded.formula.group("preprocessing found no solution"):
            encoded.formula.add([])
    return encoded


@dataclass(frozen=True, kw_only=True)
class _Built(FormulaMethod):
    """The same method, which searches as in a run but does not build its formula again."""

    built: Encoded = field(repr=False)

    def encode(self, puzzle: Any, run: Run) -> Encoded:
        return self.built

    def first_model(self, puzzle: Any, run: Run) -> tuple[Session, Model | None]:
        started = self._start(puzzle, run)
        assert started is not None
        return started.session, started.model


class Posed:
    """The formula of the run with the seed and the task of `run.request`."""

    def __init__(self, method: FormulaMethod, puzzle: object, run: Run) -> None:
        self.method, self._run = method, run
        self.puzzle = fields.shuffled(puzzle, run.seed)
        self._is_shuffled = bool(run.seed) or self.puzzle != puzzle
        self._factor = 1
        if cause := ask(puzzle, "why_refused", run.request.task):
            raise Unsupported(cause)
        if run.request.task == "count":
            self.puzzle, self._factor = factored(self.puzzle)
        method.admit(self.puzzle, run.request.task)
        self.built = build(method, self.puzzle, run)
        #: The solution that the formula excludes, if it does.
        self.excluded: Solution | None = None
        self._blocking: list[list[int]] = []

    @cached_property
    def _search(self) -> tuple[Session, Model | None]:
        method = _Built(**vars(self.method), built=self.built)
        return method.first_model(self.puzzle, self._run)

    def exclude_first_solution(self) -> None:
        """With all that count as the same. A formula without a model stays as it is."""
        session, model = self._search
        if model is not None:
            self.excluded = self._checked(model)
            convention = self.built.decoder.convention
            if convention.lists_orbits and convention.orbit_size(self.excluded) > _MOST_EXCLUDED:
                raise Unsupported("the first solution has too many symmetric ones to exclude all")
            self._blocking = self.built.decoder.blocking(self.excluded)
            for clause in self._blocking:
                session.add(clause)

    def least_cost(self) -> int | None:
        """That of the written formula; 0 without an objective, and None without a model."""
        session, model = self._search
        if self.excluded is not None:
            model = session.solve()
            if model is None and optimises(self.puzzle):
                model = self._next_best()
        if model is None:
            return None
        solution = self._checked(model)
        if self.excluded is not None and self.is_excluded(solution):
            raise CheckFailed("the formula still has the solution that it excludes")
        if not optimises(self.puzzle):
            return 0
        if (cost := self.built.formula.cost_of(model)) != (
            true := rules.cost(self.puzzle, solution)
        ):
            raise CheckFailed(f"the formula's optimum is {cost}, but its solution costs {true}")
        return cost

    def is_excluded(self, solution: Solution) -> bool:
        identity = self.built.decoder.convention.identity
        return self.excluded is not None and identity(solution) == identity(self.excluded)

    def _next_best(self) -> Model | None:
        """Afresh, and without the bound clauses: they may prune all but the optimal solutions."""
        session = self.method.engine.open(self.built.formula, self._run)
        for clause in self._blocking:
            session.add(clause)
        return session.optimise(lambda better: None, **self.method.minimising)

    def _checked(self, model: Model) -> Solution:
        solution: Solution = self.built.decoder.decode(model)
        Inspector(self.puzzle).inspect(solution)
        return solution

    @property
    def offset(self) -> int:
        """What a WCNF file, which has no constant, leaves out of the cost."""
        is_clausal = self.method.encoding.kind == "sat"
        return self.built.formula.weighted_objective.least if is_clausal else 0

    @property
    def remarks(self) -> list[str]:
        """How it differs from the formula as the encoding wrote it."""
        found = factor_comments(self._factor)
        if self._is_shuffled:
            found.append(f"shuffled as in a run with the seed {self._run.seed}")
        if self.excluded is not None:
            found.append(f"{EXCLUSION}, with all that count as the same")
        return found

    def encoded(self) -> Encoded:
        formula, decoder = self.built
        if formula.kind != "sat":
            return Encoded(self._assertions(formula), decoder)
        follows_order = in_declared_order(self.method.engine.settings)
        first = (formula.decision_order or []) if follows_order else []
        shuffle = Shuffle(formula, self._run.seed, first) if self._run.seed or first else None
        renamed = shuffle.literals if shuffle else list
        posed = _Renumbered(formula, renamed(range(1, formula.variable_count + 1)))
        for group in [shuffle.clauses] if shuffle else formula.groups:
            with posed.group(group.name, redundant=group.redundant):
                posed.extend_flat(group.literals.tobytes())
        with posed.group(EXCLUSION):
            posed.extend(map(renamed, self._blocking))
        if formula.minimises:
            objective = formula.weighted_objective
            posed.minimise(renamed(objective.literals), objective.weights)
            posed.weighted_objective.least = objective.least
        return Encoded(
            posed, decoder.renamed(shuffle.literals, shuffle.model) if shuffle else decoder
        )

    def _assertions(self, formula: Any) -> Builder:
        """An SMT solver keeps the names, and gets the assertions in another order."""
        posed, assertions = formula.continued(formula.variable_count), formula.assertions()
        for name in ("objective_term", "logic", "minimises", "weighted_objective", "name_of"):
            setattr(posed, name, getattr(formula, name))
        posed.broken_symmetry = formula.broken_symmetry
        if self._run.seed:
            Random(self._run.seed).shuffle(assertions)
        posed.require(*assertions, *map(formula.clause_term, self._blocking))
        assert isinstance(posed, Builder)
        return posed


class _Renumbered(Builder):
    """An empty formula with the variables of another, in which variable v is `numbers[v - 1]`."""

    def __init__(self, original: Builder, numbers: Sequence[int]) -> None:
        super().__init__()
        self.variable_count, self.broken_symmetry = len(numbers), original.broken_symmetry
        self._original = original
        self._meanings = {abs(x): v if x > 0 else -v for v, x in enumerate(numbers, 1)}

    def name_of(self, variable: int) -> str | None:
        name = self._original.name_of(abs(literal := self._meanings[variable]))
        return f"not {name}" if name and literal < 0 else name
