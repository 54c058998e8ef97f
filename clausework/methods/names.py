"""The methods of each family, and the names and patterns that stand for them.

A name is `kind/name[:option=value]...[/engine[:option=value]...]`.
"""

import inspect
import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from clausework.errors import InputError, unknown_name
from clausework.methods.method import Algorithm, Auto, Method
from clausework.options import parameter_for
from clausework.puzzles.families import family_named, family_names
from clausework.registry import load_entry_points
from clausework.solvers.known_solvers import solver, solvers

#: A method's name, or the function of an encoding or a solver.
MethodLike = str | Callable[..., Any]

#: The entries of functions that were given as methods, and that no decorator has registered.
#: Their names work, but `auto`, patterns and lists leave them out where there are other methods.
_unlisted: list[Any] = []


def _listed(entries: Iterable[Any], *also: str) -> list[Any]:
    hidden = {id(entry) for entry in _unlisted if _base_of(entry) not in also}
    return [entry for entry in entries if id(entry) not in hidden]


def _base_of(entry: Any) -> str:
    return str(entry.name if "/" in entry.name else f"{entry.kind}/{entry.name}")


def name_among(families: Sequence[str], method: Any) -> Any:
    """The name of a function as a method of one of these families. Anything else stays as it is.

    A new function is a solver if it yields or takes `run`, and a `z3` encoding if it takes `smt`.
    """
    if not callable(method):
        return method
    from clausework.encodings.known_encodings import encoding, encodings

    def entries() -> list[Any]:
        return [entry for family in families for entry in (*encodings(family), *solvers(family))]

    for entry in entries():
        if entry.function is method:
            return _base_of(entry)
    own_name = getattr(getattr(method, "func", method), "__name__", "function")
    second = list(inspect.signature(method).parameters)[1:2]
    if len(families) != 1 or not second:
        cause = "with puzzles of several families, it needs @encoding or @solver above it"
        cause = cause if second else "it must take (puzzle, cnf) or (puzzle, run)"
        raise InputError(f"{own_name} is no method: {cause}")
    word = re.sub(r"[\W_]+", "-", own_name).strip("-") or "function"
    taken = {_base_of(entry).partition("/")[2] for entry in entries()}
    numbered = (f"{word}-{number}" for number in itertools.count(2))
    name = next(name for name in itertools.chain([word], numbered) if name not in taken)
    if second == ["run"] or inspect.isgeneratorfunction(method):
        solver(families[0], name)(method)
    else:
        encoding(families[0], name, kind="z3" if second == ["smt"] else "sat")(method)
    _unlisted.extend(entry for entry in entries() if entry.function is method)
    return _base_of(_unlisted[-1])


def algorithms(family: str, *also: str) -> dict[str, Method]:
    """The methods that need no encoding to be loaded, by `kind/name`."""
    declared = family_named(family)
    methods: dict[str, Method] = {s.name: Algorithm.of(s) for s in _listed(solvers(family), *also)}
    if declared.has("choose") and (ours := _familys_own(methods.values())):
        methods["auto"] = Auto.among(ours, declared.choose)
    elif declared.auto in methods:
        methods["auto"] = Auto.among([methods[declared.auto]])
    return methods


def registered(family: str, *also: str) -> dict[str, Method]:
    """Every method with its default options and engine, by `kind/name`.

    `also` names those to include even if they are unlisted.
    """
    # Not at the top, since an easy puzzle should not wait for them.
    from clausework.encodings.known_encodings import encodings
    from clausework.methods.formula_method import FormulaMethod

    formulas = {m.base: m for m in map(FormulaMethod.of, _listed(encodings(family), *also))}
    methods: dict[str, Method] = {**formulas, **algorithms(family, *also)}
    if formulas and "auto" not in methods and (declared := family_named(family)).has("choose"):
        methods["auto"] = Auto.among(_familys_own(formulas.values()), declared.choose)
    unlisted = [_base_of(entry) for entry in _unlisted if entry.family == family]
    if unlisted and not methods and set(also) <= {"auto"}:  # the family has no others
        return registered(family, *unlisted)
    if methods and "auto" not in methods:  # by default the first encoding, or else the first solver
        chosen = family_named(family).auto or next(iter(methods))
        if chosen not in methods:
            raise unknown_name(f"{family} method for auto", chosen, methods)
        methods["auto"] = Auto.among([methods[chosen]])
    return dict(sorted(methods.items()))


def _familys_own(methods: Iterable[Method]) -> list[Method]:
    """`auto` takes a user's method only for a family of theirs."""
    return [m for m in methods if not (m.foreign_functions and family_named(m.family).is_shipped)]


class MethodInfo(NamedTuple):
    name: str
    family: str
    tasks: tuple[str, ...]


class _Name(NamedTuple):
    base: str
    options: dict[str, str]
    engine: str | None
    engine_options: dict[str, str]


def _parse(name: str) -> _Name:
    parts = name.strip().split("/")
    if len(parts) > 3 or not all(parts):
        raise InputError(f"a method is written kind/name[:option=value][/engine], not {name!r}")
    base, options = _split_options("/".join(parts[:2]))
    engine, engine_options = _split_options(parts[2]) if len(parts) == 3 else (None, {})
    return _Name(base, options, engine, engine_options)


def _split_options(part: str) -> tuple[str, dict[str, str]]:
    head, *pairs = part.split(":")
    options: dict[str, str] = {}
    for pair in pairs:
        option, equals, value = pair.partition("=")
        if not equals or option in options:
            raise InputError(f"{part}: give each option once, as :{option}=VALUE")
        options[option] = value
    return head, options


def _configured(method: Method, name: _Name, engine: str | None) -> Method:
    if engine is not None:
        method = method.with_engine(engine, name.engine_options)
    for option in name.options:
        is_twice = parameter_for(option, [o.replace("-", "_") for o in name.engine_options])
        if is_twice and not parameter_for(option, method.options):
            raise InputError(f"{name.base}: give the engine's option {option} once")
    return method.with_options(name.options)


def resolve(name: MethodLike, family: str) -> Method:
    """The one method of that name or function.

    >>> resolve("sat/block-position", "nonogram").name
    'sat/block-position/cadical195'
    """
    if not isinstance(name := name_among([family], name), str):
        raise InputError(f"a method is a name or a function, not {name!r:.60}")
    parsed = _parse(name)
    if "*" in name:
        raise InputError(f"{name} is a pattern; name one method, or use compare")
    # From cheap to dear: an easy puzzle should not wait for encodings and entry points to load.
    base = parsed.base
    method = algorithms(family, base).get(base) or registered(family, base).get(base)
    if method is None:
        load_entry_points()
        known = registered(family)
        if parsed.base not in known:
            raise unknown_name(f"{family} method", parsed.base, known)
        method = known[parsed.base]
    try:
        return _configured(method, parsed, parsed.engine)
    except InputError:
        load_entry_points()  # one may add a choice to an option
        return _configured(method, parsed, parsed.engine)


def matching(pattern: str, family: str, task: str) -> list[Method]:
    """The methods of a family that a name or a pattern stands for; none if it is another family's.

    `*` matches within one part, among the methods that offer the task and have the options given.
    `*` alone is every method, with its default engine.
    """
    load_entry_points()
    parsed = _parse(pattern)
    known = registered(family, parsed.base)
    if "*" not in pattern:
        exact = known.get(parsed.base)
        return [_configured(exact, parsed, parsed.engine)] if exact else []
    named = [method for base, method in known.items() if fnmatchcase(base, parsed.base)]
    # An option that none of them has is taken for one of their engines.
    own = [o for o in parsed.options if any(parameter_for(o, m.options) for m in named)]
    of_engines = [o for o in parsed.options if o not in own]
    if "*" in (parsed.engine or ""):
        of_engines += parsed.engine_options
    found = []
    for method in named:
        if not all(parameter_for(option, method.options) for option in own):
            continue
        for engine in _engines_matching(method, parsed):
            plain = method if engine is None else method.with_engine(engine, {})
            has_options = all(parameter_for(o, plain.engine_options) for o in of_engines)
            if has_options and task in plain.tasks:
                found.append(_configured(method, parsed, engine))
    return found


def _engines_matching(method: Method, name: _Name) -> list[str | None]:
    """An SMT engine takes the sat encodings only where the name spells out both."""
    if (pattern := name.engine) is None:
        return [None]
    if "*" in pattern:
        return [name for name in method.engine_names() if fnmatchcase(name, pattern)]
    return [pattern] if name.base.startswith("sat/") or method.takes_engine(pattern) else []


def list_methods(family: str | None = None) -> list[MethodInfo]:
    """What can run as installed, with each of its engines.

    >>> "sat/block-position/glucose4" in [method.name for method in list_methods("nonogram")]
    True
    """
    load_entry_points()
    return [
        MethodInfo(variant.name, variant.family, variant.tasks)
        for name in ([family] if family else family_names())
        for method in registered(name).values()
        for variant in [method.with_engine(e, {}) for e in method.engine_names()] or [method]
    ]
