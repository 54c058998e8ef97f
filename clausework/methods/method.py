"""A method is one way to answer, with its options. This is what each kind of method provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self, TypeVar

from clausework.errors import InputError, Unsupported
from clausework.methods import user_solvers
from clausework.methods.outcome import Verdict
from clausework.options import Option, options_of, parameter_for, settle, spell
from clausework.puzzles.rules import features
from clausework.puzzles.solutions import Solution
from clausework.registry import is_shipped
from clausework.solvers.known_solvers import ANSWERING_TASKS, Solver
from clausework.worker import messages
from clausework.worker.run import Run

T = TypeVar("T")

TASKS = (*ANSWERING_TASKS, "encode", "propagate")


@dataclass(frozen=True, kw_only=True)
class Method(ABC):
    family: str
    #: `kind/name`, without options or engine.
    base: str
    tasks: tuple[str, ...] = ANSWERING_TASKS
    #: The puzzle features that it can deal with; see `rules.features`.
    handles: frozenset[str] = frozenset()
    #: Heavy modules that it may `Run.load`. Comparisons load them all beforehand.
    needs: tuple[str, ...] = ()
    #: The options that differ from their defaults, spelt as they were given but with underscores.
    values: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The full name, which outcomes and tables use."""
        return self.base + format_options(self.values)

    @property
    def options(self) -> dict[str, Option]:
        return {}

    @property
    def engine_options(self) -> dict[str, Option]:
        return {}

    @property
    def engine_version(self) -> str | None:
        return None

    @property
    def may_count_conflicts(self) -> bool:
        """False only if it is known beforehand to report none."""
        return True

    @property
    def columns(self) -> dict[str, str | None]:
        """The parts of the name, for a table."""
        return {
            "encoding": None,
            "engine": None,
            "options": format_options(self.values)[1:] or None,
        }

    @property
    def foreign_functions(self) -> list[Callable[..., Any]]:
        """The user's functions behind it, which a worker cannot import."""
        return []

    def with_options(self, given: Mapping[str, Any]) -> Self:
        return replace(self, values=changed(self.options, {**self.values, **given}, self.base))

    def with_engine(self, engine: str, given: Mapping[str, Any]) -> "Method":
        raise InputError(f"{self.base} takes no engine, so {self.base}/{engine} does not exist")

    def with_engine_options(self, given: Mapping[str, Any]) -> Self:
        raise InputError(f"{self.base} has no engine")

    def engine_names(self) -> list[str]:
        """The installed engines that can follow its name."""
        return []

    def takes_engine(self, name: str) -> bool:
        """Whether a pattern that ends in this engine is meant for the method."""
        return False

    def admit(self, puzzle: object, task: str) -> None:
        """Raise `Unsupported` if the method declares that it cannot do this."""
        if task not in self.tasks:
            raise Unsupported(f"{self.name} does not offer the task {task}")
        if missing := features(puzzle) - self.handles:
            raise Unsupported(f"{self.name} cannot handle {', '.join(sorted(missing))}")

    def takes_assumptions(self, puzzle: object) -> bool:
        """Whether its `solutions` heed `Request.assumed`. Otherwise they are filtered."""
        return False

    def unheeded(self, functions: Sequence[Callable[..., Any]], task: str) -> set[str]:
        """The options in its name that none of these functions declares."""
        if not self.values:  # reading a signature is dear in a process that was just forked
            return set()
        declared = {parameter for function in functions for parameter in options_of(function)}
        return {name for name in self.values if parameter_for(name, declared) is None}

    def report_no_effect(self, run: Run, *running: Callable[..., Any] | None) -> None:
        """Say which of its options do nothing in a run of just these functions.

        Call it before they start, so that a stopped run has it too, and again if the plan changes.
        """
        names = sorted(self.unheeded(list(filter(None, running)), run.request.task))
        run.send(messages.NO_EFFECT, ",".join(name.replace("_", "-") for name in names))

    def verdict(self, puzzle: Any, run: Run) -> Verdict | None:
        """The whole answer, from a method that only states one, such as an outside program."""
        return None

    @abstractmethod
    def solutions(self, puzzle: Any, run: Run) -> Iterator[Solution]:
        """Lazily, at least one solution of each identity; where a family optimises, optimal ones.

        Ending claims that there is no other, so a method that gives up raises `Undecided`.
        """

    def count(self, puzzle: Any, run: Run) -> int | None:
        """The count in the requested convention, or None to have `solutions` counted.

        It may stop at `run.request.limit`. Where a family optimises, it also calls `run.best`.
        """
        return None

    def encode(self, puzzle: Any, run: Run) -> object:
        """Build the formula and report its size."""
        raise Unsupported(f"{self.name} builds no formula")

    def propagate(self, puzzle: Any, run: Run) -> int | None:
        """How many cells it decides without search; None if that shows a contradiction."""
        raise Unsupported(f"{self.name} does not propagate")


@dataclass(frozen=True, kw_only=True)
class Algorithm(Method):
    """A method made of functions `(puzzle, run, **options)`. Each gets the options it declares."""

    lister: Callable[..., Iterable[Solution]]
    counter: Callable[..., int | None] | None = None
    propagator: Callable[..., int | None] | None = None
    #: The methods whose algorithm or encoding it shares.
    uses: tuple[str, ...] = ()

    @classmethod
    def of(cls, solver: Solver) -> Self:
        return cls(
            family=solver.family,
            base=solver.name,
            tasks=solver.tasks,
            handles=solver.handles,
            needs=solver.needs,
            lister=solver.function,
            counter=solver.count,
            propagator=solver.propagate,
            uses=solver.uses,
        )

    @property
    def foreign_functions(self) -> list[Callable[..., Any]]:
        functions = filter(None, (self.lister, self.counter, self.propagator))
        return [function for function in functions if not is_shipped(function)]

    @property
    def may_count_conflicts(self) -> bool:
        return self.base.startswith("hybrid/") or bool(self.foreign_functions)

    @property
    def options(self) -> dict[str, Option]:
        functions = filter(None, (self.propagator, self.counter, self.lister))
        return {name: o for function in functions for name, o in options_of(function, 2).items()}

    def solutions(self, puzzle: Any, run: Run) -> Iterator[Solution]:
        # A count is listed only after the counter has had its turn.
        counter = self.counter if run.request.task == "count" else None
        self.report_no_effect(run, self.lister, counter)
        return iter(self._call(self.lister, user_solvers.solutions, puzzle, run))

    def count(self, puzzle: Any, run: Run) -> int | None:
        if self.counter is None:
            return None
        self.report_no_effect(run, self.counter)
        count = self._call(self.counter, user_solvers.number, puzzle, run)
        if count is not None and self.foreign_functions:
            user_solvers.check_count(count, partial(self.solutions, puzzle), puzzle, run)
        return count

    def propagate(self, puzzle: Any, run: Run) -> int | None:
        if self.propagator is None:
            return super().propagate(puzzle, run)
        self.report_no_effect(run, self.propagator)
        return self._call(self.propagator, user_solvers.number, puzzle, run)

    def _call(
        self, function: Callable[..., T], as_users: Callable[..., T], puzzle: Any, run: Run
    ) -> T:
        values = own_values(function, self.values)
        if is_shipped(function):
            return function(puzzle, run, **values)
        for module in self.needs:
            run.load(module)
        return as_users(function, puzzle, run, values)


def own_values(function: Callable[..., Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a method's option values that one of its functions declares."""
    declared = options_of(function) if values else {}
    return {p: value for name, value in values.items() if (p := parameter_for(name, declared))}


def changed(options: Mapping[str, Option], given: Mapping[str, Any], owner: str) -> dict[str, Any]:
    """The given values, parsed, without those that are the default."""
    settled = settle(options, given, owner)
    spelt = {parameter_for(name, options): name.replace("-", "_") for name in given}
    return {spelt[p]: value for p, value in settled.items() if value != options[p].default}


def format_options(values: Mapping[str, Any]) -> str:
    pairs = sorted((name.replace("_", "-"), spell(value)) for name, value in values.items())
    return "".join(f":{name}={value}" for name, value in pairs)


#: Gives the name of a method, and values for its options or, if it names one, its engine's.
Choose = Callable[[Any, Run], tuple[str, dict[str, Any]]]


@dataclass(frozen=True, kw_only=True)
class Auto(Method):
    candidates: Sequence[Method]
    #: None where there is one candidate.
    choose: Choose | None

    @classmethod
    def among(cls, candidates: Sequence[Method], choose: Choose | None = None) -> Self:
        return cls(
            family=candidates[0].family,
            base="auto",
            handles=frozenset().union(*(method.handles for method in candidates)),
            needs=tuple(dict.fromkeys(name for method in candidates for name in method.needs)),
            candidates=candidates,
            choose=choose,
        )

    @property
    def foreign_functions(self) -> list[Callable[..., Any]]:
        return [function for method in self.candidates for function in method.foreign_functions]

    def delegate(self, puzzle: object, run: Run) -> Method:
        name, values = self.choose(puzzle, run) if self.choose else (self.candidates[0].base, {})
        with run.untimed():
            kind, own_name, *engine = name.split("/")
            method = next(m for m in self.candidates if m.base == f"{kind}/{own_name}")
            method = (
                method.with_engine(engine[0], values) if engine else method.with_options(values)
            )
            run.send(messages.RAN, method.name)
        method.admit(puzzle, run.request.task)
        return method

    def solutions(self, puzzle: Any, run: Run) -> Iterator[Solution]:
        return self.delegate(puzzle, run).solutions(puzzle, run)
