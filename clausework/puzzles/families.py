"""The `family` decorator, and how shared code finds the optional methods of a family's class.

Shared code reads no attribute of a puzzle, whose fields may have any names. It calls the methods
that the manual lists, through `rules`, `conventions`, `fields` and `display`.
"""

import importlib
import inspect
import os
import pkgutil
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar

from clausework.blame import blame, origin
from clausework.errors import ClauseworkError, InputError, Unsupported, unknown_name
from clausework.options import options_of
from clausework.puzzles.solutions import Chosen, Solution, Values
from clausework.registry import (
    Registry,
    checked_name,
    import_all,
    is_shipped,
    load_entry_points,
    words,
)
from clausework.user_code import with_helpers_of
from clausework.worker.run import SETTINGS

T = TypeVar("T")

#: What a convention can count: orbits under the symmetries, solutions, or their labellings.
UP_TO_SYMMETRY, SOLUTIONS, LABELLED = LEVELS = ("up-to-symmetry", "solutions", "labelled")
#: What `generate` and a spec's section mean by these leaves no way to give an option of the name.
_GENERATION_KEYS = {"family", "generate", "seed", "seeds", "timeout", "unique"}
#: Likewise for `read`, whose options stand beside these in commands, calls and specs.
_READING_KEYS = {
    *("family", "format", "files", "corpus", "first", "generate", "plugin", "plugins", "json"),
    *("method", "methods", "task", "memory", "limit", "repeats", "proof", "assume", "all"),
    *("jobs", "out", "to", "help", *SETTINGS),
}


class Flag(NamedTuple):
    """A keyword in Python, a key in specs and a flag of commands."""

    name: str
    kind: type
    help: str


def _imported(reference: str) -> Any:
    """Unlike `pkgutil.resolve_name`, it compiles no pattern, which each run would do anew."""
    module, _, name = reference.partition(":")
    found = importlib.import_module(module)
    return attrgetter(name)(found) if name else found


class Part(Generic[T]):
    """A keyword of `family`: the thing itself, or `"module:name"` to import it on first use."""

    def __init__(self, meaning: str) -> None:
        self.meaning = meaning

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, family: "Family", owner: type) -> T:
        if self.name not in family.parts:
            raise Unsupported(f"the family {family.name} lacks {self.meaning}")
        part: T = family.parts[self.name]
        return _imported(part) if isinstance(part, str) else part


@dataclass(frozen=True, kw_only=True)
class Family:
    name: str
    #: The values of the `Part`s below, as far as it has them.
    parts: dict[str, Any]
    #: Modules or packages that register its file formats, encodings and solvers.
    formats: tuple[str, ...] = ()
    encodings: tuple[str, ...] = ()
    solvers: tuple[str, ...] = ()
    #: How the names of the files end that its class method `read` takes.
    suffixes: tuple[str, ...] = ()
    #: The method that `auto` runs, unless the family has `choose`.
    auto: str | None = None
    #: The methods that `verify` tries first, when `auto` may not confirm an answer.
    confirming: tuple[str, ...] = ()
    #: The encoding that only copies a puzzle which is a formula already.
    verbatim: str | None = None
    #: The ways to count, each with the one of `LEVELS` that it counts. The first is the default.
    conventions: Mapping[str, str]
    #: Whole-number fields that are part of the question, and so can be overridden and swept.
    settings: Sequence[Flag] = ()
    #: Options of its formats.
    reading: Sequence[Flag] = ()
    #: Its own name for the cost, as a further column of result tables.
    cost_column: str | None = None
    #: The most items of each list among the fields, so that a reader can refuse more unparsed.
    longest: Mapping[str, int] = field(default_factory=dict)

    puzzle = Part[type[Any]]("a class")
    generate = Part[Callable[..., Any]]("a generator: the class method generate(cls, rng)")
    read = Part[Callable[..., Any]]("a reader: the class method read(cls, text)")
    samples = Part[Callable[..., Iterable[Any]]]("tiny puzzles: the class method samples(cls)")
    example = Part[Any]("an example")
    yardstick = Part[Any]("a deduction to compare unit propagation with")
    draw = Part[Callable[..., None]]("a function that draws it on a matplotlib figure")
    corpora = Part[Sequence[Any]]("public puzzle sets")
    certificate_v1 = Part[Any]("a frozen formula")
    preprocess = Part[Any]("a preprocessor for its encodings")
    baseline = Part[Any]("a solution and a bound that need no search")
    choose = Part[Callable[..., Any]]("a function that names the solver for `auto`")
    commands = Part[Any]("commands of its own")
    solution = Part[type[Solution]]("a class of solutions")

    def import_parts(self) -> None:
        self.parts.update({name: getattr(self, name) for name in self.parts})

    def has(self, part: str) -> bool:
        return part in self.parts

    @property
    def is_shipped(self) -> bool:
        return is_shipped(self.parts["puzzle"])

    @property
    def optimises(self) -> bool:
        """Whether some of its puzzles do."""
        return callable(getattr(self.puzzle, "cost", None))

    @property
    def coarsest_convention(self) -> str:
        """No other counts fewer solutions."""
        return min(self.conventions, key=lambda name: LEVELS.index(self.conventions[name]))

    @property
    def setting_names(self) -> tuple[str, ...]:
        return tuple(flag.name for flag in self.settings)


_PARTS = [name for name, value in vars(Family).items() if isinstance(value, Part)]
FAMILIES: Registry[Family] = Registry()


def family(
    name: str,
    *,
    suffixes: Iterable[str] = (),
    formats: Iterable[str] = (),
    encodings: Iterable[str] = (),
    solvers: Iterable[str] = (),
    auto: str | None = None,
    confirming: Iterable[str] = (),
    verbatim: str | None = None,
    conventions: Mapping[str, str] | None = None,
    settings: Sequence[Flag] = (),
    reading: Sequence[Flag] = (),
    cost_column: str | None = None,
    longest: Mapping[str, int] | None = None,
    **parts: Any,
) -> Callable[[T], T]:
    """Register a class of puzzles as a family. The class is returned unchanged.

    It has the methods `atoms()` or `domains()`, and `fault(solution)`. The manual's page on
    plug-ins lists the optional ones, and the keywords.
    """
    checked_name(name, "a family's")
    for part in parts.keys() - _PARTS:
        raise unknown_name("part of a family", part, _PARTS)
    for level in set((conventions or {}).values()) - set(LEVELS):
        raise unknown_name("thing to count", level, LEVELS)

    def register(puzzle: T) -> T:
        kind: Any = puzzle
        own: dict[str, Any] = {}
        if not (isinstance(kind, str) and is_shipped(kind)):  # ours are imported on first use
            kind = pkgutil.resolve_name(kind) if isinstance(kind, str) else kind
            own = _parts_of_class(name, kind, parts, bool(suffixes))
        if suffixes and "read" not in {**own, **parts}:
            raise InputError("suffixes need the class method read(cls, text)")
        levels = [SOLUTIONS, UP_TO_SYMMETRY] if has_method(kind, "symmetries") else [SOLUTIONS]
        declared = Family(
            name=name,
            parts={**own, **parts, "puzzle": kind},
            suffixes=tuple("." + suffix.lower().lstrip(".") for suffix in words(suffixes)),
            formats=words(formats),
            encodings=words(encodings),
            solvers=words(solvers),
            auto=auto,
            confirming=words(confirming),
            verbatim=verbatim,
            conventions=dict(conventions or zip(levels, levels, strict=True)),
            settings=[Flag(*flag) for flag in settings],
            reading=[Flag(*flag) for flag in reading],
            cost_column=cost_column,
            longest=dict(longest or {}),
        )
        FAMILIES.add(f"the family {name}", declared, kind, families)
        return puzzle

    return register


def _parts_of_class(
    name: str, kind: Any, given: Mapping[str, Any], has_files: bool
) -> dict[str, Any]:
    """Those that its methods stand for. Raises if it cannot be a family."""
    if not isinstance(kind, type):
        raise InputError(f"@family goes above a class, not above {reprlib.repr(kind)}")
    if "certificate_v1" in given:
        raise InputError("only the families that we ship have a frozen formula")
    for other in families():
        if other.parts["puzzle"] is kind and other.name != name:
            raise InputError(f"the class {kind.__name__} is the family {other.name}; subclass it")
    if not (has_method(kind, "atoms") or has_method(kind, "domains") or "solution" in given):
        raise InputError(f"the class {kind.__name__} needs the method atoms(self) or domains(self)")
    if not has_method(kind, "fault"):
        raise InputError(f"the class {kind.__name__} needs the method fault(self, chosen)")
    parts: dict[str, Any] = {"solution": Chosen if has_method(kind, "atoms") else Values}
    for method in ("samples", "generate", *["read"] * has_files):
        if inspect.isfunction(inspect.getattr_static(kind, method, None)):
            raise InputError(f"{method} needs @classmethod above it")
        if has_method(kind, method):
            parts[method] = getattr(kind, method)
    for method, taken in {"generate": _GENERATION_KEYS, "read": _READING_KEYS}.items():
        for option in options_of(parts[method]).keys() & taken if method in parts else ():
            raise InputError(f"an option of {method} cannot be called {option}; rename it")
    return parts


def has_method(kind: object, name: str) -> bool:
    """A field of that name is not one, even if its default is an attribute of the class."""
    return callable(getattr(kind, name, None))


def ask(puzzle: object, method: str, *arguments: Any, default: Any = None) -> Any:
    """What an optional method of the puzzle's class gives, or else the default."""
    if not has_method(type(puzzle), method):
        return default
    return calling(type(puzzle), getattr(puzzle, method), *arguments)


def calling(kind: type, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """What a function of a family gives. A mistake in it becomes bad input, at its line."""
    try:
        with with_helpers_of(kind):
            result = function(*arguments, **options)
            return list(result) if inspect.isgenerator(result) else result
    except (ClauseworkError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise blame(error, *origin(function)) from error


def mistake_in(puzzle: object, method: str, cause: object) -> InputError:
    """The error for what a method of the puzzle's class returned."""
    return InputError(str(cause), *origin(getattr(puzzle, method)))


def families() -> list[Family]:
    """Ours, then those that have been registered so far."""
    import_all("clausework.puzzles.declarations")
    return list(FAMILIES)


def family_names() -> tuple[str, ...]:
    return tuple(known.name for known in families())


def family_named(name: object) -> Family:
    if name not in family_names():  # entry points are slow to find, so they are the last resort
        load_entry_points()
    for known in families():
        if known.name == name:
            return known
    unknown = unknown_name("family", name, family_names())
    raise InputError(f"{unknown} (load a family of your own with --plugin FILE)")


def is_family_name(given: object) -> bool:
    """Where a file may stand too. Any word that is no file's name is meant as a family's."""
    if not isinstance(given, str):
        return False
    return given in family_names() or not (os.path.exists(given) or set(given) & set("./:*?#"))


def family_of_class(kind: type) -> Family | None:
    """A cell or a plug-in that runs again replaces its class, so the name counts too."""
    known = families()
    for base in kind.__mro__:
        for found in known:
            if found.parts["puzzle"] is base:
                return found
        for found in reversed(known):
            if _reference(found.parts["puzzle"]) == _reference(base):
                return found
    return None


def _reference(kind: type | str) -> str:
    return kind if isinstance(kind, str) else f"{kind.__module__}:{kind.__qualname__}"


def family_of(puzzle: object) -> Family:
    if (found := family_of_class(type(puzzle))) is None:
        raise InputError(f"{reprlib.repr(puzzle)} is of no family; put @family above its class")
    return found


def shipped_family(name: object) -> Family | None:
    """For what must not depend on the plug-ins that happen to be loaded."""
    return next((known for known in families() if known.name == name and known.is_shipped), None)


def setting_names() -> list[str]:
    """Those of all families."""
    return list(dict.fromkeys(name for known in families() for name in known.setting_names))


def cost_columns() -> list[str]:
    return list(dict.fromkeys(known.cost_column for known in families() if known.cost_column))
