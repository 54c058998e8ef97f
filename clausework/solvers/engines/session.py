"""What every engine provides, and the registry of engines."""

import importlib.util
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Self

from clausework.encodings.builder import Builder
from clausework.encodings.constraints.kinds import WHOLE_KINDS
from clausework.encodings.formula import Model
from clausework.errors import Unsupported
from clausework.options import Option, options_of
from clausework.registry import import_all
from clausework.solvers.engines.parameters import (
    BRANCHING,
    Parameters,
    Settings,
    by_name,
    in_declared_order,
)
from clausework.worker import messages
from clausework.worker.run import Run


@contextmanager
def loading(run: Run) -> Iterator[None]:
    """Book the time of the block as that of handing a formula to an engine."""
    run.send(messages.LOADING, run.seconds)
    try:
        yield
    finally:
        run.send(messages.LOADED, run.seconds)


class Session(ABC):
    """A formula loaded into an engine. It grows by `add`; the formula itself stays unchanged.

    `settings` are checked values of the engine's parameters: just those that were given.
    """

    def __init__(
        self, engine: str, formula: Builder, run: Run, settings: Settings | None = None
    ) -> None:
        self.engine, self.formula, self.run = engine, formula, run
        self.settings = settings or {}
        self._reported_bound = formula.weighted_objective.least

    @classmethod
    def unheeded(cls, settings: Settings, optimising: Settings | None, task: str) -> set[str]:
        """The settings that do nothing in such a run.

        `optimising` is what `optimise` gets, or None if it is not called.
        """
        return set()

    @abstractmethod
    def add(self, clause: Sequence[int]) -> None: ...

    @abstractmethod
    def solve(self, assumptions: Sequence[int] = ()) -> Model | None:
        """A model, or None if there is none. An engine that gives up raises `Undecided`."""

    @abstractmethod
    def optimise(self, improved: Callable[[Model], None]) -> Model | None:
        """A model of least cost, after which only models of that cost remain.

        Calls `improved` with each better model on the way. Keyword parameters of a subclass are
        the engine's options for families that optimise.
        """

    @classmethod
    def descends(cls, optimising: Settings) -> bool:
        """Whether `optimise`, given that, only asks `solve` for ever cheaper models.

        Then it can be replaced by a descent over parts, for which the next two methods serve.
        """
        return False

    def add_bound_clauses(self, bound: int) -> None:
        """Add the formula's bound clauses for good."""
        raise NotImplementedError

    def limit_cost(self, bound: int) -> None:
        """Keep the cost within the bound for good. A later bound is never greater.

        A subclass takes the options of its `optimise` too, except `strategy`.
        """
        raise NotImplementedError

    def exclude(self, model: Model, variable_count: int) -> None:
        """Remove the models that agree with this one on all of the encoding's own variables."""
        self.add([-v if model[v] else v for v in range(1, variable_count + 1)])

    def count(self, projection: Sequence[int]) -> int:
        """How many assignments to these literals extend to a model."""
        raise Unsupported(f"{self.engine} is no model counter")

    def proved(self, bound: int) -> None:
        """Report that no model costs less, unless more has been reported already."""
        if bound > self._reported_bound:
            self._reported_bound = bound
            self.run.learn(lower_bound=bound)

    def descend(
        self,
        best: Model,
        within: Callable[[int], Model | None],
        improved: Callable[[Model], None],
        strategy: str,
    ) -> Model:
        """From a first model to an optimal one; `within(b)` seeks one that costs b at most.

        Linear descent asks for one less each time, so its only refutation is its last call.
        """
        cost = self.formula.cost_of
        if (low := self.formula.least_cost) is None:
            low = min(0, cost(best))
            while (better := within(low - 1)) is not None:
                improved(best := better)
                low = 2 * cost(best)
        high = cost(best)
        while low < high:
            bound = (low + high - 1) // 2 if strategy == "bisection" else high - 1
            if (better := within(bound)) is None:
                low = bound + 1
                self.proved(low)
            else:
                best, high = better, cost(better)
                improved(best)
        return best

    def close(self) -> None:  # noqa: B027
        """Free the engine's memory."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _no_version() -> None:
    return None


@dataclass(frozen=True)
class Engine:
    name: str
    #: The kind of encoding that it is for: `sat` or `z3`. An engine for `z3` reads both.
    kind: str
    session: type[Session]
    #: Modules that it imports, which are loaded before the clock starts.
    needs: tuple[str, ...]
    #: For an optional engine, the package that it needs.
    package: str | None = None
    #: A MaxSAT solver is offered only to families that optimise.
    only_optimises: bool = False
    #: A model counter offers only the task `count`.
    only_counts: bool = False
    #: Whether it reports its conflicts, so that a budget of them can end a search.
    counts_conflicts: bool = False
    #: The path of an outside solver.
    program: str | None = None
    #: Gives its own options. It is called only if one of them is named or listed.
    own_parameters: Callable[[], Parameters] = dict
    #: Gives the solver's version, if that can be known.
    version: Callable[[], str | None] = _no_version
    #: The settings by which it follows a declared order; None if it cannot.
    declared_order: Settings | None = None
    #: The kinds of constraint that its session reads from a formula's `kept`; see `WHOLE_KINDS`.
    whole: frozenset[str] = frozenset()
    #: The values that a method gives to its parameters.
    settings: Settings = field(default_factory=dict)

    def open(self, formula: Builder, run: Run) -> Session:
        with loading(run):
            return self.session(self.program or self.name, formula, run, self.settings)

    def admit(self) -> None:
        """Raise `Unsupported` if it cannot search as its settings ask."""
        if not in_declared_order(self.settings):
            return
        if self.declared_order is None:
            able = [e.name for e in engines(self.kind).values() if e.declared_order is not None]
            hint = f"; these can: {', '.join(able)}" if able else ""
            raise Unsupported(f"{self.name} cannot follow a declared order{hint}")
        for name, value in self.declared_order.items():
            if self.settings.get(name, value) != value:
                raise Unsupported(f"{self.name} follows a declared order only with {name}={value}")

    @property
    def missing(self) -> str | None:
        """How to install the engine, if it is not installed."""
        if self.package is None or importlib.util.find_spec(self.package):
            return None
        return f"the engine {self.name} needs a package: pip install {self.package}"

    @property
    def parameters(self) -> Parameters:
        return {**by_name(BRANCHING), **self.own_parameters()}

    def options(self, optimises: bool) -> dict[str, Option]:
        """Our options for the way in which it minimises."""
        return options_of(self.session.optimise) if optimises else {}


def library_version(package: str, solver: str | None = None) -> str:
    """For `Engine.version`: the package's, after that of the solver inside it, if it has one."""
    from importlib import metadata

    library = f"{package} {metadata.version(package)}"
    return f"{solver} ({library})" if solver else library


#: The engine that a method of each kind has when neither its name nor its encoding gives one.
DEFAULT_ENGINES = {"sat": "cadical195", "z3": "z3"}
#: What every SMT engine takes whole. The encoding of lex comes to it as linear constraints.
WHOLE_IN_SMT = WHOLE_KINDS - {"lex"}
#: The module that gives them their terms. It imports Z3.
SMT_TERMS = "clausework.solvers.engines.smt_terms"
#: The modules that register engines.
_ADAPTERS = (
    "bitwuzla_solver",
    "cpsat",
    "cvc5_solver",
    "ganak",
    "pysat_solvers",
    "rc2",
    "z3_solver",
)
_engines: dict[str, Engine] = {}


def register(engine: Engine) -> None:
    _engines[engine.name] = engine


def engines(kind: str) -> dict[str, Engine]:
    """The engines for a kind of encoding, installed or not."""
    for module in _ADAPTERS:
        import_all(f"clausework.solvers.engines.{module}")
    return {name: engine for name, engine in sorted(_engines.items()) if engine.kind == kind}
