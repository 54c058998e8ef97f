"""The methods of each family, and the names and patterns that stand for them.

A name is `kind/name[:option=value]...[/engine[:option=value]...]`.
"""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from clausework.errors import InputError, unknown_name
from clausework.methods.method import Algorithm, Auto, Method
from clausework.options import parameter_for
from clausework.puzzles.families import family_named, family_names
from clausework.registry import load_entry_points
from clausework.solvers.known_solvers import solvers


def algorithms(family: str) -> dict[str, Method]:
    """The methods that need no encoding to be loaded, by `kind/name`."""
    declared = family_named(family)
    methods: dict[str, Method] = {found.name: Algorithm.of(found) for found in solvers(family)}
    if declared.has("choose") and (ours := _familys_own(methods.values())):
        methods["auto"] = Auto.among(ours, declared.choose)
    elif declared.auto in methods:
        methods["auto"] = Auto.among([methods[declared.auto]])
    return methods


def registered(family: str) -> dict[str, Method]:
    """Every method with its default options and engine, by `kind/name`."""
    # Not at the top, since an easy puzzle should not wait for them.
    from clausework.encodings.known_encodings import encodings
    from clausework.methods.formula_method import FormulaMethod

    formulas = {method.base: method for method in map(FormulaMethod.of, encodings(family))}
    methods: dict[str, Method] = {**formulas, **algorithms(family)}
    if formulas and "auto" not in methods and (declared := family_named(family)).has("choose"):
        methods["auto"] = Auto.among(_familys_own(formulas.values()), declared.choose)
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


def resolve(name: str, family: str) -> Method:
    """The one method of that name.

    >>> resolve("sat/block-position", "nonogram").name
    'sat/block-position/cadical195'
    """
    parsed = _parse(name)
    if "*" in name:
        raise InputError(f"{name} is a pattern; name one method, or use compare")
    # From cheap to dear: an easy puzzle should not wait for encodings and entry points to load.
    method = algorithms(family).get(parsed.base) or registered(family).get(parsed.base)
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
    parsed, known = _parse(pattern), registered(family)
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
        for engine in _engines_matching(method, parsed.engine):
            plain = method if engine is None else method.with_engine(engine, {})
            has_options = all(parameter_for(o, plain.engine_options) for o in of_engines)
            if has_options and task in plain.tasks:
                found.append(_configured(method, parsed, engine))
    return found


def _engines_matching(method: Method, pattern: str | None) -> list[str | None]:
    if pattern is None:
        return [None]
    if "*" in pattern:
        return [name for name in method.engine_names() if fnmatchcase(name, pattern)]
    return [pattern] if method.takes_engine(pattern) else []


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
