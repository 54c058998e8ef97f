"""The changes that can be made to a bare method, in the order in which they tend to pay.

Which of them apply shows only in a formula, so formulas are built on training instances.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from importlib.util import find_spec
from typing import Any, NamedTuple

from clausework.encodings.constraints.kinds import AUTO, KINDS, encoding_names
from clausework.encodings.symmetry.lex_leader import FOUND
from clausework.errors import InputError
from clausework.experiments.planning.plan import Trial
from clausework.methods.formula_method import FormulaMethod
from clausework.methods.formula_setup import BREAKING
from clausework.methods.method import Method
from clausework.methods.plugins import users_code
from clausework.options import parameter_for, slug, spell
from clausework.worker.client import Result
from clausework.worker.job import Job
from clausework.worker.run import Run

ENGINE, DROP = "engine", "drop"
#: Of an option with more values than this, only the usual ones are tried early.
_FEW_VALUES = 4
_USUAL_VALUES = ("pairwise", "commander", "seqcounter", "totalizer", "mdd", "adder")
#: Options of engines: first how they minimise, and then CaDiCaL's switches that matter most.
_EARLY_SWITCHES = ("strategy",)
_LATE_SWITCHES = ("phase", "stabilize", "stabilizeonly", "elim", "chrono", "restart", "walk")
#: So many groups or blocks of a kind get an encoding of their own, the largest first.
_MOST_SCOPES = 4


class Change(NamedTuple):
    #: An option, or `ENGINE`, whose value is an engine with its options.
    option: str
    value: Any
    after_engine: bool = False

    def __str__(self) -> str:
        return self.value if self.option == ENGINE else f"{self.option}={spell(self.value)}"

    def replaces(self, other: "Change") -> bool:
        """Several groups may be dropped, and an engine takes its switches with it."""
        if self.option == ENGINE and other.after_engine:
            return True
        is_same = (self.option, self.after_engine) == (other.option, other.after_engine)
        return is_same and (self.option != DROP or self.value == other.value)


@dataclass(frozen=True)
class Candidate:
    root: Method
    changes: tuple[Change, ...] = ()

    @cached_property
    def method(self) -> Method:
        method = self.root
        for change in sorted(self.changes, key=lambda change: change.option != ENGINE):
            if change.option == ENGINE:
                name, *pairs = change.value.split(":")
                given = dict(pair.split("=") for pair in pairs)
                if name != method.columns["engine"]:
                    method = method.with_engine(name, {})
                method = method.with_engine_options(given)
            elif change.after_engine:
                method = method.with_engine_options({change.option: change.value})
            elif change.option == DROP and (earlier := method.values.get(DROP)):
                method = method.with_options({DROP: f"{earlier}+{change.value}"})
            else:
                method = method.with_options({change.option: change.value})
        return method

    def with_change(self, change: Change) -> "Candidate":
        return Candidate(self.root, (*self.without(change).changes, change))

    def without(self, change: Change) -> "Candidate":
        return Candidate(self.root, tuple(c for c in self.changes if not change.replaces(c)))

    @property
    def takes_integers_whole(self) -> bool:
        return isinstance(self.method, FormulaMethod) and "integer" in self.method.whole


@dataclass(frozen=True)
class Facts:
    """What one formula says about the options that are worth trying."""

    #: Equal for formulas that an engine cannot tell apart; None if that is not known.
    digest: str | None = None
    heeded: Collection[str] = ()
    #: How often each encoding was used, by kind, group or block, and name.
    chosen: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    kinds: Collection[str] = ()
    redundant: Sequence[str] = ()
    has_order: bool = False
    has_cost: bool = False


def _facts(method: FormulaMethod, puzzle: object, run: Run) -> Facts:
    if (encoded := replace(method, records=True).encode(puzzle, run)) is None:
        return Facts()
    formula, digest = encoded.formula, None
    objective = formula.weighted_objective
    if formula.kind == "sat" and not formula.parts and not formula.bound_groups:
        order = formula.decision_order if method.minimising.get("branching") else None
        # `linear` also bounds the cost, in clauses that are added during the search.
        bounding = objective.literals and (objective, method.values.get("linear"))
        hashed = hashlib.sha256(repr((order, bounding, formula.broken_symmetry)).encode())
        for group in formula.groups:
            hashed.update(group.literals)
        digest = hashed.hexdigest()
    return Facts(
        digest,
        {option.partition("@")[0] for option in formula.heeded},
        formula.chosen,
        {stated.constraint.kind for stated in formula.record},
        [slug(name) for name, is_redundant in formula.redundancy.items() if is_redundant],
        bool(formula.decision_order),
        formula.minimises,
    )


class Formulas:
    """Builds each formula once. `perform` does a job in a worker, and gives None if it fails."""

    def __init__(self, perform: Callable[[Job[Facts]], Result[Facts] | None]) -> None:
        self._perform = perform
        self._known: dict[tuple[str, str], Facts] = {}
        self._too_slow: dict[tuple[str, str], float] = {}

    def facts(self, method: Method, trial: Trial, seconds: float) -> Facts | None:
        """On that trial's puzzle. None if building takes longer than `seconds`."""
        if not isinstance(method, FormulaMethod):
            return Facts()
        key = method.name, trial.labels["digest"]
        if key not in self._known and seconds > self._too_slow.get(key, 0):
            request = replace(trial.question.request, timeout=seconds)
            work = partial(_facts, method, trial.puzzle)
            found = self._perform(Job(work, request, method.name, users_code(method)))
            if found is None:  # its runs will say what is wrong
                return self._known.setdefault(key, Facts())
            if found.value is None:
                self._too_slow[key] = seconds
            else:
                self._known[key] = found.value
        return self._known.get(key)

    def are_same(self, a: Method, b: Method, trials: Sequence[Trial], seconds: float) -> bool:
        """Whether both give the same engine the same formulas on those trials."""
        if not isinstance(a, FormulaMethod) or not isinstance(b, FormulaMethod):
            return False
        if (a.engine.name, a.engine_choices) != (b.engine.name, b.engine_choices):
            return False
        for trial in trials:
            ours, theirs = (self.facts(method, trial, seconds) or Facts() for method in (a, b))
            if ours.digest is None or ours.digest != theirs.digest:
                return False
        return True


@dataclass(frozen=True)
class Changes:
    task: str
    #: What the user's name for the method sets, which stays: options, and perhaps `ENGINE`.
    fixed: Collection[str]
    #: Engines count conflicts and the like in their own ways, so only a time compares them.
    is_timed: bool

    def of(self, candidate: Candidate, facts: Facts, *, late: bool) -> Iterator[Change]:
        """The early ones, which can gain a factor of ten, and with `late` the others after them."""
        changes = [*self._early(candidate, facts), *(self._late(candidate, facts) if late else ())]
        for change in dict.fromkeys(changes):
            if change.option.replace("_", "-") not in self.fixed or change.option == ENGINE:
                with suppress(InputError):  # such as an engine that is not installed
                    if self.task in candidate.with_change(change).method.tasks:
                        yield change

    def _early(self, candidate: Candidate, facts: Facts) -> Iterator[Change]:
        method, values = candidate.method, list(_option_values(candidate, facts))
        yield from (change for change, _ in values if change.option == "symmetry-breaking")
        if isinstance(method, FormulaMethod):
            yield from self._engines(candidate, _first_engines(candidate, facts, self.task))
        yield from (change for change, is_usual in values if is_usual)
        if isinstance(method, FormulaMethod):
            others = ["glucose42", "kissat404"] if method.encoding.kind == "sat" else []
            yield from self._engines(candidate, others or ["bitwuzla", "cvc5", "z3:tactic=qffd"])
            yield from _switches(method, _EARLY_SWITCHES)
            if DROP not in method.encoding.options:
                yield from (Change(DROP, group) for group in facts.redundant)

    def _late(self, candidate: Candidate, facts: Facts) -> Iterator[Change]:
        if isinstance(method := candidate.method, FormulaMethod):
            yield from self._engines(candidate, _last_engines(facts))
        yield from (change for change, _ in _option_values(candidate, facts))
        if isinstance(method, FormulaMethod):
            yield from _by_scope(candidate, facts)
            if method.minimising.get("branching") != "declared":
                yield from _switches(method, _LATE_SWITCHES)

    def _engines(self, candidate: Candidate, engines: Sequence[str]) -> Iterator[Change]:
        own = candidate.root.columns["engine"] or ""
        for engine in engines:
            name, *pairs = engine.split(":")
            is_alike = self.is_timed or (name.startswith("cadical") and own.startswith("cadical"))
            is_allowed = name == own or (is_alike and ENGINE not in self.fixed)
            if is_allowed and not any(pair.partition("=")[0] in self.fixed for pair in pairs):
                yield Change(ENGINE, engine)


def _first_engines(candidate: Candidate, facts: Facts, task: str) -> list[str]:
    root = candidate.root
    assert isinstance(root, FormulaMethod)
    if root.encoding.kind != "sat":
        return ["z3:constraints=native"] if facts.kinds else []
    wanted = {
        f"{root.engine.name}:branching=declared": facts.has_order,
        "ganak": task == "count",
        "cpsat:constraints=native": bool(facts.kinds),
        "cpsat": not facts.kinds,
        "cryptominisat5:constraints=native": "xor" in facts.kinds,
        "cadical300:factor=1": True,
        "rc2": facts.has_cost,
    }
    return [engine for engine, applies in wanted.items() if applies]


def _last_engines(facts: Facts) -> list[str]:
    wanted = {
        "minicard:constraints=native": "cardinality" in facts.kinds,
        "z3:constraints=native": bool(facts.kinds),
        "cadical195": True,
    }
    return [engine for engine, applies in wanted.items() if applies]


def _option_values(candidate: Candidate, facts: Facts) -> Iterator[tuple[Change, bool]]:
    """The method's own options and the kinds of constraint, each with whether it is a usual one."""
    method = candidate.method
    values = {option.name: option.every_value for option in method.options.values()}
    if isinstance(method, FormulaMethod):
        values = {name: own for name, own in values.items() if name not in _of_the_engine(method)}
        if (breaking := method.options[BREAKING]).kind is bool:
            found = (FOUND,) if find_spec("igraph") else ()
            values[breaking.name] = (*breaking.every_value, *found)
        for kind in () if candidate.takes_integers_whole else KINDS:
            if kind == "linear" and facts.has_cost:
                values.setdefault(kind, encoding_names(kind))
            elif kind in facts.heeded:
                used = {name for of, _, name in facts.chosen if of == kind}
                values.setdefault(kind, _others(kind, used))
    for name, choices in values.items():
        for value in choices:
            yield Change(name, value), len(choices) <= _FEW_VALUES or value in _USUAL_VALUES


def _of_the_engine(method: FormulaMethod) -> set[str]:
    """Those that `z3/NAME` lists among its own."""
    own = method.encoding.options
    return {name for name in method.engine_options if not parameter_for(name, own)}


def _others(kind: str, used: Collection[str]) -> tuple[str, ...]:
    return tuple(name for name in encoding_names(kind) if name != AUTO and {name} != used)


def _by_scope(candidate: Candidate, facts: Facts) -> Iterator[Change]:
    """With one group or block, the option for the kind says it all."""
    for kind in () if candidate.takes_integers_whole else KINDS:
        used = defaultdict[str, set[str]](set)
        for (of, scope, name), _ in facts.chosen.most_common():
            if of == kind and kind in facts.heeded and slug(scope):
                used[slug(scope)].add(name)
        for scope in list(used)[:_MOST_SCOPES] if len(used) > 1 else ():
            yield from (Change(f"{kind}@{scope}", name) for name in _others(kind, used[scope]))


def _switches(method: FormulaMethod, names: Sequence[str]) -> Iterator[Change]:
    options = method.engine_options
    for option in (options[name] for name in names if name in options):
        others = (value for value in option.every_value if value != option.default)
        yield from (Change(option.name, value, after_engine=True) for value in others)
