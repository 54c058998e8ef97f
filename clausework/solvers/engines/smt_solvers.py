"""What SMT solvers other than Z3 share: they get a formula as SMT-LIB.

Writing and parsing that text is on the clock. They cannot minimise, so they descend.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from clausework.encodings.builder import Builder
from clausework.encodings.formula import Model
from clausework.errors import Unsupported
from clausework.solvers.engines.parameters import Settings
from clausework.solvers.engines.session import SMT_TERMS, Session
from clausework.worker.run import Run

if TYPE_CHECKING:
    from clausework.solvers.engines.smt_terms import SmtTerms

#: The module that writes the text. It imports Z3.
TRANSLATION = "clausework.solvers.engines.portable"


class _Values(Model):
    """A copy, since the solver's own model lasts only until the next call."""

    def __init__(self, truths: Sequence[bool], objective: Any) -> None:
        super().__init__(truths)
        self._objective = objective

    def value(self, term: Any) -> Any:
        """Of the formula's terms, only the objective is ever asked for."""
        return self._objective


class SmtLibSession(Session):
    #: If so, it keeps the integers of a formula with integer unknowns. Else it gets bit-vectors.
    has_integers: ClassVar[bool]

    def __init__(
        self, engine: str, formula: Builder, run: Run, settings: Settings | None = None
    ) -> None:
        super().__init__(engine, formula, run, settings)
        self._z3, self._portable = run.load("z3"), run.load(TRANSLATION)
        self._terms: SmtTerms = run.load(SMT_TERMS).SmtTerms(formula)
        self._variable_count = formula.variable_count
        try:
            terms, cost = self._translate(narrow_unknowns=not self.has_integers)
        except self._portable.NeedsIntegers as error:
            if not self.has_integers:
                raise Unsupported(f"{engine} has no integers, and {error}") from None
            terms, cost = self._translate(keep_integers=True)
        self._start(self._translator.logic)
        self._assert(self._terms.whole.clauses(), terms)
        with self._expressing():
            self._variables = [self._term(f"v{v}") for v in range(1, formula.variable_count + 1)]
            self._objective = cost and self._term(cost)
            self._integers = {
                x: self._term(self._translator.text(self._terms.integer(x)))
                for x in self._terms.whole.unlinked
            }

    def _translate(
        self, keep_integers: bool = False, narrow_unknowns: bool = True
    ) -> tuple[list[str], str | None]:
        """The texts of the constraints and of the objective term, by a new translator."""
        self._translator = self._portable.Translator(
            keep_integers=keep_integers, narrow_unknowns=narrow_unknowns
        )
        terms, cost = self._translator.asserted(self._terms.constraints), None
        if self._terms.objective_term is not None:
            cost = self._translator.text(self._terms.objective_term)
        return terms, cost

    @abstractmethod
    def _start(self, logic: str) -> None:
        """Make the solver, with the run's seed and the settings."""

    @abstractmethod
    def _execute(self, commands: str) -> None: ...

    @abstractmethod
    def _term(self, text: str) -> Any: ...

    @abstractmethod
    def _is_satisfiable(self, assumptions: list[Any]) -> bool: ...

    @abstractmethod
    def _truths(self, terms: list[Any]) -> list[bool]: ...

    @abstractmethod
    def _number(self, term: Any) -> int | str:
        """The value of an integer, or the bits of a bit-vector."""

    @property
    @abstractmethod
    def _errors(self) -> type[Exception]:
        """What the solver raises."""

    @contextmanager
    def _expressing(self) -> Iterator[None]:
        try:
            yield
        except self._errors as error:
            cause = str(error).strip().partition("\n")[0][:200]
            raise Unsupported(f"{self.engine} cannot take this formula: {cause}") from None

    def _assert(self, clauses: Iterable[Sequence[int]], terms: list[str]) -> None:
        terms = [*terms, *map(self._portable.disjunction, clauses)]
        if seed := self.run.request.seed:
            with self.run.untimed():
                Random(seed).shuffle(terms)
        preamble = self._translator.preamble(self._variable_count)
        with self._expressing():
            self._execute("\n".join([*preamble, *(f"(assert {term})" for term in terms)]))

    def add(self, clause: Sequence[int]) -> None:
        if self._terms.whole.unlinked:
            self._assert([], self._translator.asserted(self._terms.of_clause(clause)))
        else:
            self._execute(f"(assert {self._portable.disjunction(clause)})")

    def solve(self, assumptions: Sequence[int] = ()) -> Model | None:
        if links := self._terms.links(assumptions):
            self._assert([], self._translator.asserted(links))
        return self._check([self._portable.disjunction([literal]) for literal in assumptions])

    def _check(self, assumptions: Sequence[str]) -> Model | None:
        with self._expressing():
            if not self._is_satisfiable(list(map(self._term, assumptions))):
                return None
            cost = None
            if self._objective is not None:
                is_signed = self._z3.is_int(self._terms.objective_term)
                cost = self._z3.IntVal(self._value(self._objective, is_signed))
            model = _Values(self._truths(self._variables), cost)
            return self._terms.whole.model(model, lambda x: self._value(self._integers[x], True))

    def _value(self, term: Any, is_signed: bool) -> int:
        if isinstance(number := self._number(term), int):
            return number
        return int(number, 2) - ((is_signed and number[0] == "1") << len(number))

    @classmethod
    def descends(cls, optimising: Settings) -> bool:
        return True

    def add_bound_clauses(self, bound: int) -> None:
        more, terms = self._terms.bound_clauses(bound)
        self._variable_count = more.variable_count
        self._assert(more.clauses(), self._translator.asserted(terms))

    def limit_cost(self, bound: int) -> None:
        self._execute(f"(assert {self._within(bound)})")

    def _within(self, bound: int) -> str:
        text: str = self._translator.text(self._terms.costs_at_most(bound))
        self._execute("\n".join(self._translator.preamble(self._variable_count)))
        return text

    def optimise(
        self,
        improved: Callable[[Model], None],
        strategy: Literal["linear", "bisection"] = "linear",
    ) -> Model | None:
        if (first := self.solve()) is None:
            return None
        improved(first)
        best = self.descend(first, lambda b: self._check([self._within(b)]), improved, strategy)
        self.limit_cost(self.formula.cost_of(best))
        return best
