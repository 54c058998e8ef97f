"""Constraints as plain data, the registry of their encodings, and a method's choice among those."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar, get_args

from clausework.blame import origin
from clausework.encodings.formula import Formula
from clausework.encodings.integers import Integer, Linear
from clausework.errors import InputError, unknown_name
from clausework.options import Option, slug
from clausework.registry import Registry, checked_name, import_all, is_shipped

F = TypeVar("F", bound=Callable[..., Any])

AUTO = "auto"
#: Each is an option of every encoding.
KINDS = ("integer", "linear", "all-different", "table", "regular", "lex", "circuit")
#: What an engine may take whole. Without `integer`, only constraints on literals are kept.
WHOLE_KINDS = frozenset({*KINDS, "cardinality", "xor"})
#: By kind, the module of our encodings. All but `linear` and `amo` have `auto`, which chooses one.
MODULES = {
    kind: f"{__package__}.{kind.replace('-', '_')}" for kind in KINDS if kind != "integer"
} | {"amo": f"{__package__}.at_most_one"}
REPRESENTATIONS = ("order", "direct", "log")

Cardinality = Literal[
    "seqcounter", "sortnetwrk", "cardnetwrk", "totalizer", "mtotalizer", "kmtotalizer"
]
AtMostOne = Literal["pairwise", "ladder", "bitwise", Cardinality]
#: By kind, the encodings that the builder makes itself, or has PySAT make.
BUILT_IN: dict[str, tuple[str, ...]] = {"amo": get_args(AtMostOne), "integer": REPRESENTATIONS}


@dataclass(eq=False)
class AtMost:
    """A literal that is repeated counts each time."""

    kind: ClassVar[str] = "cardinality"
    literals: Sequence[int]
    bound: int


@dataclass(eq=False)
class Xor:
    kind: ClassVar[str] = "xor"
    literals: Sequence[int]
    odd: bool


@dataclass(eq=False)
class AllDifferent:
    kind: ClassVar[str] = "all-different"
    xs: Sequence[Integer]


@dataclass(eq=False)
class Table:
    kind: ClassVar[str] = "table"
    xs: Sequence[Integer]
    rows: Sequence[tuple[int, ...]]


@dataclass(eq=False)
class Regular:
    kind: ClassVar[str] = "regular"
    xs: Sequence[Integer]
    transitions: Mapping[tuple[Hashable, int], Hashable]
    start: Hashable
    #: Only for `in`: a set has no order that a formula may depend on.
    accepting: frozenset[Hashable]


@dataclass(eq=False)
class Lex:
    kind: ClassVar[str] = "lex"
    xs: Sequence[Integer]
    ys: Sequence[Integer]


@dataclass(eq=False)
class Circuit:
    kind: ClassVar[str] = "circuit"
    arcs: Mapping[tuple[Hashable, Hashable], int]


#: The fields of the last five are what their encodings get after `cnf`.
Constraint = Linear | AtMost | Xor | AllDifferent | Table | Regular | Lex | Circuit


def as_cardinality(literals: Sequence[tuple[int, int]], bound: int) -> AtMost | None:
    unit = abs(literals[0][0]) if literals else 1
    if any(abs(weight) != unit for weight, _ in literals):
        return None
    bound -= sum(weight for weight, _ in literals if weight < 0)
    return AtMost([x if weight > 0 else -x for weight, x in literals], bound // unit)


def as_at_most_one(condition: Linear) -> Sequence[int] | None:
    """The literals of which it always allows at most one, if that is all that its `<=` says."""
    if condition.integers or condition.when or condition.relation == "!=":
        return None
    found = as_cardinality(condition.literals, condition.bound)
    return found.literals if found and found.bound == 1 else None


class Stated(NamedTuple):
    constraint: Constraint
    group: str
    #: That of its part; None if it holds in all.
    selector: int | None


@dataclass(frozen=True)
class Choices:
    """What a method tells the builder."""

    #: Encodings by option: `linear`, `linear@GROUP`, `integer@BLOCK`.
    given: Mapping[str, str] = field(default_factory=dict)
    #: The groups that will be dropped, as `slug` spells them. Nothing may build on those.
    dropped: frozenset[str] = frozenset()
    #: Those of `WHOLE_KINDS` that stay plain data, in `Builder.kept`, and get no clauses.
    whole: frozenset[str] = frozenset()
    #: Whether `Builder.record` lists every constraint.
    records: bool = False

    def option_for(self, kind: str, scope: str) -> str:
        """The option that decides in a group or a block."""
        return scoped if self.given and (scoped := f"{kind}@{slug(scope)}") in self.given else kind

    def of(self, kind: str, scope: str) -> str:
        return self.given.get(self.option_for(kind, scope), AUTO) if self.given else AUTO


class ClausesNotAdded(InputError):
    """A constraint's encoding returned or yielded its clauses."""


class Encoder(NamedTuple):
    kind: str
    name: str
    function: Callable[..., Any]

    @property
    def title(self) -> str:
        what = "at-most-one" if self.kind == "amo" else f"{self.kind} encoding"
        return f"the {what} {self.name}"

    def add(self, cnf: Formula, *arguments: Any) -> None:
        if self.function(cnf, *arguments) is not None:
            cause = f"{self.title} must add its clauses to cnf, and return nothing"
            raise ClausesNotAdded(cause, *origin(self.function))

    def codes(self, cnf: Formula, values: Sequence[int]) -> list[list[int]]:
        """Of a representation of integers: for each value, the literals that all hold just then."""
        codes = self.function(cnf, values)
        if not isinstance(codes, Mapping) or any(value not in codes for value in values):
            cause = f"{self.title} must return a list of literals for each value, in a dictionary"
            raise ClausesNotAdded(cause, *origin(self.function))
        return [list(map(cnf.checked_literal, codes[value])) for value in values]


ENCODERS: Registry[Encoder] = Registry()


def constraint(kind: str, name: str) -> Callable[[F], F]:
    """Register an encoding of a kind of constraint, as the option `KIND=NAME` of every encoding.

    The function gets the builder and the constraint's arguments, and adds clauses. A linear one is
    `function(cnf, literals, weights, bound)`: the weights are positive, and those of the true
    literals add up to at most the bound. Registering a name again replaces it.
    """
    checked_kind(kind)
    checked_name(name, "an at-most-one's" if kind == "amo" else "an encoding's")

    def register(function: F) -> F:
        new = Encoder(kind, name, function)
        if name in (AUTO, *BUILT_IN.get(kind, ())):
            raise InputError(f"{new.title} is built-in; choose another name")
        ENCODERS.add(new.title, new, function, partial(encoders, kind))
        return function

    return register


def at_most_one(name: str) -> Callable[[F], F]:
    """Register `function(cnf, literals)` as `amo=NAME`, for every encoding that has `amo`.

    It gets a list of three or more literals, and adds clauses that let at most one of them hold.
    """
    return constraint("amo", name)


def checked_kind(kind: str) -> str:
    if kind not in (*KINDS, "amo"):
        raise unknown_name("kind of constraint", kind, (*KINDS, "amo"))
    return kind


def encoders(kind: str) -> dict[str, Encoder]:
    if kind in MODULES:
        import_all(MODULES[kind])
    return {found.name: found for found in ENCODERS if found.kind == kind}


@cache
def shipped_encoders(kind: str) -> tuple[str, ...]:
    """Those that a default may choose."""
    ours = (name for name, found in encoders(kind).items() if is_shipped(found.function))
    return (*BUILT_IN.get(kind, ()), *ours)


def encoder(kind: str, name: str) -> Encoder:
    if name not in (known := encoders(kind)):
        raise unknown_name(f"{kind} encoding", name, encoding_names(kind))
    return known[name]


def encoding_names(kind: str) -> tuple[str, ...]:
    """Ours come first."""
    registered = sorted(encoders(kind).values(), key=lambda e: not is_shipped(e.function))
    return (*BUILT_IN.get(kind, ()), *(found.name for found in registered))


def option_named(name: str) -> Option | None:
    """The option `KIND` or `KIND@SCOPE`. The second follows the first unless it is given.

    >>> option_named("integer@start").choices
    ('auto', 'order', 'direct', 'log')
    """
    kind, at, scope = name.replace("_", "-").partition("@")
    if kind not in KINDS or (at and not slug(scope)):
        return None
    choices = (AUTO, *encoding_names(kind))
    return Option(kind + at + slug(scope), None if at else AUTO, str, choices)
