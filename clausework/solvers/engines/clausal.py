"""What all CNF engines share: seeded shuffling, fresh variables and minimising by descent."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from math import gcd
from random import Random
from typing import Literal

from clausework.encodings.builder import Builder, Cardinality
from clausework.encodings.formula import Model
from clausework.encodings.whole import Whole
from clausework.errors import Unsupported
from clausework.solvers.engines.parameters import Settings, in_declared_order
from clausework.solvers.engines.session import Session
from clausework.solvers.engines.shuffling import Shuffle
from clausework.worker import messages
from clausework.worker.run import Run

#: A cardinality encoding counts a literal once for each unit of its weight, up to so many repeats.
_MAX_REPEATS = 2000


class ClausalSession(Session):
    """Subclasses see only the shuffled formula, through `all_clauses`, `_add` and `_solve`.

    One that `takes` some kinds of constraint must also load `whole.constraints`, `renamed`.
    """

    def __init__(
        self,
        engine: str,
        formula: Builder,
        run: Run,
        settings: Settings | None = None,
        takes: frozenset[str] = frozenset(),
    ) -> None:
        super().__init__(engine, formula, run, settings)
        order = formula.decision_order if in_declared_order(self.settings) else None
        self.whole = Whole(formula, takes, order or ())
        self.variable_count = formula.variable_count
        self._added: list[list[int]] = []
        #: Holds the cost at its optimum. It is built only if another model is asked for.
        self._last_bound: Callable[[], int] | None = None
        self._limit: Callable[[int], int] | None = None
        self._shuffle = None
        first = formula.decision_order if in_declared_order(self.settings) else []
        if first is None:
            raise Unsupported("the encoding declares no order of decisions; cnf.branch does that")
        if run.request.seed or first:
            with run.suspended():
                self._shuffle = Shuffle(formula, run.request.seed, first, self.whole.groups)
                if run.request.seed:
                    Random(run.request.seed).shuffle(self.whole.constraints)

    def renamed(self, literals: Iterable[int]) -> list[int]:
        """The formula's literals, as the engine knows them."""
        return self._shuffle.literals(literals) if self._shuffle else list(literals)

    def original(self, model: Model) -> Model:
        """The engine's model, in the formula's own variables."""
        return self._shuffle.model(model) if self._shuffle else model

    def all_clauses(self) -> Iterator[list[int]]:
        """The formula and the clauses that were kept since, as the engine knows them."""
        yield from self._shuffle.clauses if self._shuffle else self.whole.clauses()
        yield from self._added

    def add(self, clause: Sequence[int]) -> None:
        self._add(self.renamed(clause))

    def solve(self, assumptions: Sequence[int] = ()) -> Model | None:
        if self._last_bound is not None:
            self.add([self._last_bound()])
            self._last_bound = None
        model = self._solve(self.renamed(assumptions))
        return model and self.original(model)

    def _add(self, clause: list[int]) -> None:
        """Keep the clause for `all_clauses`. An incremental engine takes it at once instead."""
        self._added.append(clause)

    @abstractmethod
    def _solve(self, assumptions: list[int]) -> Model | None: ...

    def optimise(
        self,
        improved: Callable[[Model], None],
        card: Cardinality = "totalizer",
        strategy: Literal["linear", "bisection"] = "linear",
    ) -> Model | None:
        """Descent, with the cardinality encoding `card` to bound the cost.

        Weights too large for it get the counter of `totalizer`, which adapts to them.
        """
        if (first := self.solve()) is None:
            return None
        improved(first)
        objective = self.formula.weighted_objective
        if not objective.literals:
            return first
        at_most, one_counter = self._counter(card, objective.cost(first))

        def within(bound: int) -> Model | None:
            model = self.solve([bounded := at_most(bound)])
            # The one counter's bound stays true from now on. A fresh counter has done its work.
            self.add([bounded if model and one_counter else -bounded])
            return model

        best = self.descend(first, within, improved, strategy)
        if (optimum := objective.cost(best)) < objective.greatest:
            self._last_bound = partial(at_most, optimum)
        return best

    @classmethod
    def descends(cls, optimising: Settings) -> bool:
        return cls.optimise is ClausalSession.optimise

    def add_bound_clauses(self, bound: int) -> None:
        with self.extension() as cnf:
            self.formula.write_bound_clauses(cnf, bound)

    def limit_cost(self, bound: int, card: Cardinality = "totalizer") -> None:
        objective = self.formula.weighted_objective
        if bound < objective.least:
            self.add([])
        elif bound < objective.greatest:
            self._limit = self._limit or self._counter(card, bound)[0]
            self.add([self._limit(bound)])

    def _counter(self, card: Cardinality, highest: int) -> tuple[Callable[[int], int], bool]:
        """What gives the literal that enforces a bound, and whether one counter serves for all."""
        objective = self.formula.weighted_objective
        unit = gcd(*objective.weights)
        if card != "totalizer":
            if sum(objective.weights) // unit - len(objective.literals) <= _MAX_REPEATS:
                return partial(self._fresh_counter, card, unit), False
            self.run.send(messages.IDLE, "card")
        return self._one_counter(highest), True

    @contextmanager
    def extension(self, unless: Sequence[int] = ()) -> Iterator[Builder]:
        """A builder whose variables are new to the session, and whose clauses are added to it.

        Each clause also gets the literals `unless`.
        """
        cnf = self.formula.continued(self.variable_count)
        yield cnf
        self.variable_count = cnf.variable_count
        for clause in cnf.clauses():
            self.add([*unless, *clause])

    def _one_counter(self, highest: int) -> Callable[[int], int]:
        """One counter for all bounds up to `highest`: the literal that enforces each."""
        with self.extension() as cnf:
            limit = cnf.cost_counter(self.formula.weighted_objective, highest)

        def at_most(bound: int) -> int:
            with self.extension() as cnf:
                return limit(cnf, bound)

        return at_most

    def _fresh_counter(self, card: Cardinality, unit: int, bound: int) -> int:
        """A counter for this bound alone, and the literal that switches it on."""
        objective = self.formula.weighted_objective
        literals = [x for x, weight in objective.terms for _ in range(weight // unit)]
        most = (bound - objective.least) // unit
        per_literal = 2 * most if card == "seqcounter" else len(literals).bit_length() ** 2
        clauses = len(literals) * per_literal
        # PySAT first builds them as Python lists, which take about as much again.
        self.formula.expect(2 * clauses, literals=6 * clauses)
        self.variable_count = switch = self.variable_count + 1
        with self.extension(unless=[-switch]) as cnf:
            cnf.at_most(literals, most, card)
        return switch
