"""An encoding with its engine, and the options of both: what the name of such a method says."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from typing import Any, Self

from clausework.encodings.constraints.kinds import KINDS, MODULES, Choices, option_named
from clausework.encodings.known_encodings import Encoding
from clausework.encodings.symmetry.lex_leader import DECLARED, FOUND
from clausework.errors import InputError, Unsupported, unknown_name
from clausework.methods.ablation import DROP, Dropped
from clausework.methods.method import TASKS, Method, changed, format_options, own_values
from clausework.options import Option, options_of, parameter_for, settle
from clausework.puzzles.families import family_named, has_method
from clausework.puzzles.rules import optimises
from clausework.solvers.engines import simplifiers
from clausework.solvers.engines.session import DEFAULT_ENGINES, Engine, engines
from clausework.solvers.known_solvers import ANSWERING_TASKS, Aid

#: An option of the engines that take some kinds of constraint whole.
CONSTRAINTS = Option("constraints", "clauses", str, ("clauses", "native"))
BREAKING = "symmetry_breaking"
#: The module behind `symmetry-breaking=found`.
FINDING = "clausework.encodings.symmetry.finding"


class _Breaking(Option):
    """A truth value, or `found`."""

    @property
    def every_value(self) -> tuple[Any, ...]:
        return self.choices or (False, True)

    def parse(self, value: object) -> bool | str:
        if value == FOUND:
            return FOUND
        try:
            return bool(super().parse(value))
        except InputError:
            raise InputError(f"{self.name} must be true, false or found, not {value!r}") from None


def _our_breaking(*choices: bool) -> Option:
    found = (FOUND,) if find_spec("igraph") else ()
    return _Breaking("symmetry-breaking", False, bool, (*choices, *found), is_open=True)


class _WithKinds(dict[str, Option]):
    """Options, and some that it has but does not list: symmetry breaking, and the constraints'.

    Which of those matter shows only in a formula, in its `heeded`.
    """

    def __missing__(self, name: str) -> Option:
        if name == BREAKING:
            return _our_breaking(False)
        if (option := option_named(name)) is None:
            raise KeyError(name)
        return option

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or name == BREAKING or option_named(str(name)) is not None


@dataclass(frozen=True, kw_only=True)
class FormulaSetup(Method):
    """`FormulaMethod` adds the running."""

    encoding: Encoding
    engine: Engine
    #: Values of `Engine.options`. Those of its own parameters are in the engine.
    engine_values: Mapping[str, Any] = field(default_factory=dict)
    preprocessor: Aid | None = None
    baseline: Aid | None = None
    #: False for one run on a puzzle without a cost, whatever the family's other puzzles have.
    has_cost: bool = True
    #: Groups that the caller will take out of the formula, so that no other may build on them.
    to_be_dropped: frozenset[str] = frozenset()
    #: Kinds of constraint that get no clauses, since the caller will read the formula's `kept`.
    keeps: frozenset[str] = frozenset()
    #: Whether the formula is to have a `record` of its constraints.
    records: bool = False

    @classmethod
    def of(cls, encoding: Encoding) -> Self:
        family = family_named(encoding.family)
        method = cls(
            family=encoding.family,
            base=f"{encoding.kind}/{encoding.name}",
            handles=encoding.handles,
            encoding=encoding,
            engine=default_engine(encoding),
            preprocessor=family.preprocess if family.has("preprocess") else None,
            baseline=family.baseline if family.has("baseline") else None,
        )
        method = method._on(method.engine)
        return method.with_engine_options(method._encodings_choices(of_ours=False))

    @property
    def name(self) -> str:
        if not self._names_engine:
            return self.base + format_options({**self.values, **self.engine_choices})
        return f"{super().name}/{self.engine.name}{format_options(self.engine_choices)}"

    @property
    def _names_engine(self) -> bool:
        """`z3/NAME` says its engine already, whose options therefore follow the encoding's name."""
        is_ambiguous = any(name in self._own_options for name in self.engine_choices)
        return self.engine.name != self.encoding.kind or is_ambiguous

    @property
    def columns(self) -> dict[str, str | None]:
        # An option of the engine that has the name of the encoding's is told apart by a prefix.
        of_the_engine = {
            f"{self.engine.name}.{name}" if name in self._own_options else name: value
            for name, value in self.engine_choices.items()
        }
        options = format_options({**self.values, **of_the_engine})[1:] or None
        return {"encoding": self.encoding.name, "engine": self.engine.name, "options": options}

    @property
    def options(self) -> dict[str, Option]:
        of_the_engine = {} if self._names_engine else self._minimising_options
        return _WithKinds(of_the_engine | self._own_options)

    @property
    def _own_options(self) -> dict[str, Option]:
        shared = options_of(self.preprocessor.function) if self.preprocessor else {}
        simplifying = simplifiers.OPTIONS if self.encoding.kind == "sat" else {}
        own = self.encoding.options
        if BREAKING not in own and has_method(family_named(self.family).puzzle, "symmetries"):
            own[BREAKING] = _our_breaking(False, True)
        elif BREAKING in own and own[BREAKING].kind is bool:
            own[BREAKING] = _Breaking(**vars(own[BREAKING]))
        return _WithKinds({"drop": DROP} | simplifying | shared | own)

    @property
    def breaking(self) -> str | None:
        """Which symmetries we are to break. An encoding's own option of that name comes first."""
        if not (value := self.values.get(BREAKING)):  # reading a signature is dear after a fork
            return None
        own = self.encoding.options.get(BREAKING)
        if value == FOUND and (own is None or own.kind is bool):
            return FOUND
        return DECLARED if own is None else None

    @property
    def encoding_values(self) -> dict[str, Any]:
        """What the encoding's function gets. With `found`, it is to break nothing itself."""
        values = own_values(self.encoding.function, self.values)
        return values | {BREAKING: False} if BREAKING in values and self.breaking else values

    @property
    def engine_options(self) -> dict[str, Option]:
        return {**self.engine.parameters, **self._minimising_options}

    @property
    def _ours_for_the_engine(self) -> dict[str, Option]:
        native = {CONSTRAINTS.name: CONSTRAINTS} if self.engine.whole else {}
        return self.engine.options(self._optimises) | native

    @property
    def _minimising_options(self) -> dict[str, Option]:
        """Ours for the engine, with the defaults that the encoding gives them."""
        options = self._ours_for_the_engine
        return options | {n: replace(options[n], default=v) for n, v in self._defaults.items()}

    @property
    def engine_choices(self) -> dict[str, Any]:
        return {**self.engine_values, **self.engine.settings}

    @property
    def minimising(self) -> dict[str, Any]:
        """What the session's `optimise` gets."""
        values = {**self._defaults, **self.engine_values}
        return {name: value for name, value in values.items() if name != CONSTRAINTS.name}

    @property
    def whole(self) -> frozenset[str]:
        """The kinds of constraint that its engine is to get whole. A simplifier needs clauses."""
        is_native = {**self._defaults, **self.engine_values}.get(CONSTRAINTS.name) == "native"
        return self.engine.whole if is_native and not self.simplifier else frozenset()

    @property
    def choices(self) -> Choices:
        """For the builder. An encoding's own option with the name of a kind comes first."""
        others = {*self._own_options, BREAKING} if self.values else set()
        given = {n.replace("_", "-"): v for n, v in self.values.items() if n not in others}
        records = self.records or self.breaking == FOUND
        return Choices(given, self.dropped.slugs | self.to_be_dropped, self.keeps, records)

    @property
    def _defaults(self) -> dict[str, Any]:
        given = self._encodings_choices(of_ours=True)
        return settle(self._ours_for_the_engine, given, self.engine.name)

    def _encodings_choices(self, *, of_ours: bool) -> dict[str, str]:
        """What follows its engine's name: our options, or else the engine's own parameters."""
        name, *pairs = (self.encoding.engine or "").split(":")
        given = dict(pair.partition("=")[::2] for pair in pairs if name == self.engine.name)
        ours = self._ours_for_the_engine if given else {}
        return {n: value for n, value in given.items() if bool(parameter_for(n, ours)) == of_ours}

    @property
    def simplifier(self) -> simplifiers.Simplifier | None:
        """An encoding's own options of those names come first."""
        given = simplifiers.OPTIONS.keys() & self.values.keys()
        ours = {name: self.values[name] for name in given if name not in self.encoding.options}
        return simplifiers.Simplifier.of(ours) if ours else None

    @property
    def dropped(self) -> Dropped:
        """An encoding's own option of that name comes first."""
        is_ours = "drop" in self.values and "drop" not in self.encoding.options
        return Dropped.of(self.values["drop"] if is_ours else None)

    @property
    def preprocess(self) -> Callable[..., Any] | None:
        """The family's preprocessing, if an option asks for it."""
        if self.preprocessor and own_values(self.preprocessor.function, self.values):
            return self.preprocessor.function
        return None

    @property
    def engine_version(self) -> str | None:
        return self.engine.version()

    @property
    def may_count_conflicts(self) -> bool:
        return self.engine.counts_conflicts

    @property
    def foreign_functions(self) -> list[Callable[..., Any]]:
        return list(self.encoding.users_code)

    def with_options(self, given: Mapping[str, Any]) -> Self:
        """An option that the encoding lacks is the engine's."""
        options = self._own_options
        others = {n: value for n, value in given.items() if not parameter_for(n, options)}
        # A group has one spelling, so that equal methods have equal names.
        own = {
            options[name.replace("-", "_")].name.replace("-", "_"): value
            for name, value in given.items()
            if name not in others
        }
        if len(own) + len(others) < len(given):
            raise InputError(f"{self.base}: give each option once")
        self._check_names(others, self.base, self._own_options)
        values = changed(options, {**self.values, **own}, self.base)
        return replace(self, values=values).with_engine_options(others)._with_needs()

    def with_engine(self, engine: str, given: Mapping[str, Any]) -> Method:
        return self._on(engine_named(engine, self.encoding.kind)).with_engine_options(given)

    def with_engine_options(self, given: Mapping[str, Any]) -> Self:
        self._check_names(given, self.engine.name, {})
        ours, owner = self._minimising_options, self.engine.name
        for_us = {name: value for name, value in given.items() if parameter_for(name, ours)}
        for_it = {name: value for name, value in given.items() if name not in for_us}
        settings = settle(self.engine.parameters, for_it, owner) if for_it else {}
        return replace(
            self,
            engine_values=changed(ours, {**self.engine_values, **for_us}, owner),
            engine=replace(self.engine, settings={**self.engine.settings, **settings}),
        )

    def _check_names(self, given: Iterable[str], owner: str, own: Mapping[str, Option]) -> None:
        """Refuse what is no option of the engine. Its list may be too long for the message."""
        few = {**self._minimising_options, **own}
        for name in given:
            if parameter_for(name, few) or parameter_for(name, self.engine.parameters):
                continue
            if not own and parameter_for(name, self._own_options):
                place = f"{self.base}:{name}=VALUE/{owner}"
                raise InputError(f"{name} is an option of the encoding, so write {place}")
            import difflib

            every = [option.name for option in {**self.engine.parameters, **few}.values()]
            every += KINDS if own else ()
            known = difflib.get_close_matches(name, every) or [o.name for o in few.values()]
            listing = f"`clausework methods --engine {self.engine.name}` lists the engine's options"
            if not known:
                raise InputError(f"unknown {owner} option {name!r}; {listing}")
            raise InputError(f"{unknown_name(f'{owner} option', name, known)} ({listing})")

    def _on(self, engine: Engine) -> Self:
        tasks: tuple[str, ...] = (
            TASKS if self.encoding.kind == "sat" else (*ANSWERING_TASKS, "encode")
        )
        if engine.only_counts:
            tasks = ("count",)
        if not self._suits(engine):
            tasks = ()
        return replace(self, engine=engine, engine_values={}, tasks=tasks)._with_needs()

    def _with_needs(self) -> Self:
        preprocessing = self.preprocessor.needs if self.preprocessor and self.preprocess else ()
        bounding = self.baseline.needs if self.baseline else ()
        needs = (*self.encoding.modules, *self.engine.needs, *preprocessing, *bounding)
        simplifying = self.simplifier.needs if self.simplifier else ()
        finding = (FINDING,) if self.breaking == FOUND and find_spec("igraph") else ()
        return replace(self, needs=(*needs, *MODULES.values(), *simplifying, *finding))

    def engine_names(self) -> list[str]:
        return sorted(e.name for e in installed_engines(self.encoding.kind) if self._suits(e))

    def takes_engine(self, name: str) -> bool:
        """Any name may be that of a program for CNF, unless an SMT engine has it."""
        return (name in engines("z3")) == (self.encoding.kind == "z3")

    def _suits(self, engine: Engine) -> bool:
        return self._optimises or not engine.only_optimises

    @property
    def _optimises(self) -> bool:
        """Whether some puzzles of the family do."""
        return family_named(self.family).optimises

    def admit(self, puzzle: object, task: str) -> None:
        if self.engine.only_optimises and not optimises(puzzle):
            which = f"this {self.family} puzzle" if self._optimises else f"a {self.family}"
            raise Unsupported(f"{self.engine.name} minimises, and {which} has no cost")
        if self.breaking == FOUND and not find_spec("igraph"):
            cause = "symmetry-breaking=found needs igraph"
            raise Unsupported(f"{cause}; install it with: pip install igraph")
        super().admit(puzzle, task)
        if task in ANSWERING_TASKS:
            self.engine.admit()

    def unheeded(self, functions: Sequence[Callable[..., Any]], task: str) -> set[str]:
        session, settings = self.engine.session, self.engine.settings
        of_the_engine = set(self.engine_choices)
        if session.optimise in functions:
            optimising = self.minimising if self._optimises and self.has_cost else None
            of_the_engine = session.unheeded(settings, optimising, task) if settings else set()
            if optimising is None:
                of_the_engine |= set(self.engine_values)
        if task not in ANSWERING_TASKS:  # nobody asked for these
            of_the_engine -= set(self._encodings_choices(of_ours=False))
        # The engine's options may have the names of the encoding's.
        ours = [function for function in functions if function is not session.optimise]
        unheeded = super().unheeded(ours, task)
        if self.dropped.slugs and self.encoding.function in functions:
            unheeded.remove("drop")
        if self.simplifier and self.encoding.function in functions:
            unheeded -= simplifiers.OPTIONS.keys()
        if self.encoding.function in functions:  # the formula will show what they did
            unheeded -= {name.replace("-", "_") for name in self.choices.given}
            unheeded.discard(BREAKING)
            of_the_engine.discard(CONSTRAINTS.name)
        return unheeded | of_the_engine


def engine_named(name: str, kind: str) -> Engine:
    """One of ours that is installed, or else a program on the PATH. SMT engines take any kind."""
    known = engines("z3") | engines(kind)
    if name in known and not known[name].missing:
        return known[name]
    from clausework.solvers.engines.dimacs_programs import program_engine, well_known_programs
    from clausework.solvers.engines.maxsat_programs import PREFIX, maxsat_engine

    # The program of the same name reads DIMACS too, but a counter's answer is no model.
    is_counter = name in known and known[name].only_counts
    find = maxsat_engine if name.startswith(PREFIX) else program_engine
    if kind == "sat" and not (is_counter or name in engines("z3")) and (program := find(name)):
        return program
    if name in known:
        raise InputError(str(known[name].missing))
    if kind != "sat":
        raise unknown_name("engine", name, known)
    error = unknown_name("engine", name, [*known, *(e.name for e in well_known_programs())])
    raise InputError(f"{error} (no program of that name is on the PATH either)")


def installed_engines(kind: str) -> list[Engine]:
    """Of the programs, only the well-known ones."""
    from clausework.solvers.engines.dimacs_programs import well_known_programs

    programs = well_known_programs() if kind == "sat" else []
    return [engine for engine in (*engines(kind).values(), *programs) if not engine.missing]


def default_engine(encoding: Encoding) -> Engine:
    try:
        name = (encoding.engine or DEFAULT_ENGINES[encoding.kind]).partition(":")[0]
        return engine_named(name, encoding.kind)
    except InputError as error:
        raise InputError(f"the engine of the encoding {encoding.name}: {error}") from None
