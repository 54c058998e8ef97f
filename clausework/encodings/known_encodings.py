"""The `encoding` decorator, and running an encoding on a puzzle."""

import importlib
import traceback
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple, TypeVar

from clausework.blame import blame, origin
from clausework.encodings.builder import Builder
from clausework.encodings.constraints.kinds import (
    BUILT_IN,
    MODULES,
    Choices,
    ClausesNotAdded,
    encoders,
)
from clausework.encodings.decoder import Decoder
from clausework.encodings.formula import BadLiteral
from clausework.errors import InputError, Unsupported, unknown_name
from clausework.options import Option, options_of, settle
from clausework.puzzles.families import family_named
from clausework.puzzles.rules import features
from clausework.registry import Registry, checked_name, import_all, is_shipped, registrations, words

F = TypeVar("F", bound=Callable[..., Any])

#: The module and class of the builder that each kind of encoding writes into.
_BUILDERS = {
    "sat": ("clausework.encodings.builder", "Builder"),
    "z3": ("clausework.encodings.smt", "SmtBuilder"),
}


class Encoded(NamedTuple):
    formula: Builder
    decoder: Decoder


@dataclass(frozen=True)
class Encoding:
    family: str
    kind: str
    name: str
    function: Callable[..., Any]
    handles: frozenset[str] = frozenset()
    #: Modules that the function imports, which are loaded before the clock starts.
    needs: tuple[str, ...] = ()
    #: The engine of a method whose name gives none; None for the usual one. Its options may
    #: follow, as in `z3:strategy=linear`.
    engine: str | None = None

    @property
    def users_code(self) -> tuple[Callable[..., Any], ...]:
        return () if is_shipped(self.function) else (self.function,)

    @property
    def options(self) -> dict[str, Option]:
        options = options_of(self.function)
        if "amo" in options:
            options["amo"] = _with_at_most_ones(options["amo"])
        return options

    @property
    def modules(self) -> tuple[str, ...]:
        """What `build` may import, beside what it asks `load` for.

        A user's function may include any encoding of ours.
        """
        packages = family_named(self.family).encodings if self.users_code else ()
        ours = [f"{package}.*" for package in packages]
        return (_BUILDERS[self.kind][0], MODULES["amo"], "pysat.card", *self.needs, *ours)

    def admit(self, puzzle: object) -> None:
        if missing := features(puzzle) - self.handles:
            raise Unsupported(
                f"the encoding {self.name} cannot handle {', '.join(sorted(missing))}"
            )

    def build(
        self,
        puzzle: object,
        options: Mapping[str, Any] | None = None,
        *,
        memory_bytes: int | None = None,
        strict: bool = False,
        around_group: Callable[[str], AbstractContextManager[None]] | None = None,
        choices: Choices | None = None,
        load: Callable[[str], Any] = importlib.import_module,
    ) -> Encoded:
        """The formula and its decoder. A mistake is an `InputError` at the user's own line."""
        self.admit(puzzle)
        module, builder = _BUILDERS[self.kind]
        cnf = getattr(importlib.import_module(module), builder)(
            strict=strict, memory_bytes=memory_bytes
        )
        cnf.run_encoding, cnf.around_group = partial(_include, self.family), around_group
        cnf.choices, cnf.load = choices or Choices(), load
        try:
            encoded = Encoded(
                cnf, Decoder(puzzle, cnf, self.function(puzzle, cnf, **options or {}))
            )
            _ = cnf.clause_count  # writes the constraints, and checks the last batch of clauses
        except (Unsupported, MemoryError, ClausesNotAdded):
            raise
        except (Exception, SystemExit) as error:
            if isinstance(error, BadLiteral | TypeError) and not strict:
                self.build(puzzle, options, memory_bytes=memory_bytes, strict=True, choices=choices)
            raise blame(error, *self._origin_of(error)) from error
        return encoded

    def _origin_of(self, error: BaseException) -> tuple[str, int | None]:
        """That of the user's function whose file was the last to run."""
        functions = (*(found.code for found in registrations()), *self.users_code)
        origins = {origin(function)[0]: origin(function) for function in functions}
        files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
        return next((origins[f] for f in reversed(files) if f in origins), origin(self.function))


def _title(encoding: Encoding) -> str:
    return f"{encoding.kind}/{encoding.name}"


def _with_at_most_ones(amo: Option) -> Option:
    """The option with the registered choices, unless its values mean nothing to the builder."""
    built_in, registered = BUILT_IN["amo"], encoders("amo")
    if amo.choices and set(amo.choices) <= set(built_in):
        return replace(amo, choices=(*amo.choices, *registered))
    if not amo.choices and amo.default in (*built_in, *registered):
        return replace(amo, choices=(*built_in, *registered), is_open=True)
    return amo


def _include(family: str, cnf: Builder, name: str, puzzle: Any, options: Mapping[str, Any]) -> Any:
    """Run the encoding `NAME` or `kind/NAME` on a builder, without the family's shared clauses."""
    known = {_title(other): other for other in encodings(family)}
    tried = (name, f"{cnf.kind}/{name}", f"sat/{name}", f"z3/{name}")
    if (other := next((known[title] for title in tried if title in known), None)) is None:
        raise unknown_name(f"{family} encoding", name, {e.name for e in known.values()})
    if other.kind not in ("sat", cnf.kind):
        raise InputError(f'to include {_title(other)}, an encoding needs kind="{other.kind}"')
    other.admit(puzzle)
    cnf.included += (_title(other),)
    return other.function(puzzle, cnf, **settle(other.options, options, _title(other)))


ENCODINGS: Registry[Encoding] = Registry()


def encoding(
    family: str,
    name: str,
    *,
    kind: Literal["sat", "z3"] = "sat",
    handles: Iterable[str] = (),
    needs: Iterable[str] = (),
    engine: str | None = None,
) -> Callable[[F], F]:
    """Register `function(puzzle, cnf, **options)` as the method `sat/NAME` of a family.

    It returns the variables that are the solution; each parameter with a default is an option.
    `handles` admits puzzles with those features, such as `colours`. `needs` names modules that the
    function imports, to keep them off the clock. `engine` runs it where a method's name gives none.
    Registering a name again replaces it.
    """
    family_named(family)
    if kind not in _BUILDERS:
        raise unknown_name("kind of encoding", kind, _BUILDERS)
    checked_name(name, "an encoding's")

    def register(function: F) -> F:
        new = Encoding(
            family, kind, name, function, frozenset(words(handles)), words(needs), engine=engine
        )
        title = f"the {family} method {kind}/{name}"
        ENCODINGS.add(title, new, function, partial(encodings, family))
        return function

    return register


def encodings(family: str) -> list[Encoding]:
    for module in family_named(family).encodings:
        import_all(module)
    return [found for found in ENCODINGS if found.family == family]
