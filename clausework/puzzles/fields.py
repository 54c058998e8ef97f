"""A puzzle as data: its JSON, its digest, and copies of it with other settings.

Unless its class has `to_fields` and `from_fields`, a puzzle's fields are the arguments of its
constructor, read back from the attributes of those names.
"""

import dataclasses
import inspect
import json
import reprlib
from collections.abc import Mapping, Set
from contextlib import suppress
from functools import cached_property
from itertools import starmap
from types import FunctionType, MethodType, ModuleType
from typing import Any, TypeVar

from clausework.blame import origin
from clausework.errors import ClauseworkError, InputError, unknown_name
from clausework.puzzles.families import (
    Family,
    ask,
    calling,
    family_of,
    family_of_class,
    has_method,
    setting_names,
)
from clausework.puzzles.rules import Rules
from clausework.puzzles.solutions import PlainSolution

P = TypeVar("P")

#: Keys of every puzzle file. A field of such a name is written with an underscore after it.
_FILE_KEYS = ("family", "version")
#: The key that says, by field, what its lists were in Python. Without it they arrive as tuples.
_TYPES = "python-types"
_CONTAINERS = {"tuple": tuple, "list": list, "set": set, "frozenset": frozenset}


def as_puzzle(given: Any) -> Any | None:
    """The object, validated; None if it is of no family.

    An object outlives its class when a cell or a plug-in runs again. It is then made anew, so that
    the checker of a run is the one that is registered.
    """
    if (family := family_of_class(type(given))) is None:
        return None
    if not isinstance(given, family.puzzle):
        return from_json(family, to_json(given))
    return validated(family, given)


def validated(family: Family, given: Any) -> Any:
    """An object of the family's class, once its keys have proved valid."""
    if not isinstance(given, family.puzzle):
        raise InputError(f"expected a {family.puzzle.__name__}, not {reprlib.repr(given)}")
    if issubclass(family.solution, PlainSolution):
        _ = Rules(given).domains
    return given


def to_json(puzzle: object) -> dict[str, Any]:
    """What a file holds. Raises if reading that would give another puzzle."""
    data = fields_of(puzzle)
    if not has_method(type(puzzle), "to_fields"):
        given = {key: getattr(puzzle, p.name) for key, p in _parameters(type(puzzle)).items()}
        if types := {key: found for key, value in given.items() if (found := _types_of(value))}:
            data[_TYPES] = types
        _require_whole(puzzle, data)
    return data


def fields_of(puzzle: object) -> dict[str, Any]:
    """As `to_json`, but only to be looked at: it may leave something out."""
    data = {"family": family_of(puzzle).name}
    if (own := ask(puzzle, "to_fields")) is not None:
        return data | dict(own)
    for key, parameter in _parameters(type(puzzle)).items():  # all, since a default may be edited
        try:
            data[key] = _written(getattr(puzzle, parameter.name))
        except (AttributeError, TypeError) as error:
            cause = f"the field {parameter.name} of {type(puzzle).__name__}: {error}"
            raise InputError(cause, *origin(type(puzzle))) from None
    return data


def from_json(family: Family, data: Mapping[str, Any]) -> Any:
    fields, kind = {key: value for key, value in data.items() if key != "family"}, family.puzzle
    try:
        if has_method(kind, "from_fields"):
            return validated(family, calling(kind, kind.from_fields, fields))
        return validated(family, calling(kind, kind, **_arguments(family.name, kind, fields)))
    except InputError as error:  # the reader puts the puzzle's file and line in front
        if error.file is None:
            raise
        refusal = error.__cause__
        raise InputError(str(refusal if type(refusal) is ValueError else error)) from error


def _parameters(kind: type) -> dict[str, inspect.Parameter]:
    """By their keys in a file."""
    parameters = inspect.signature(kind).parameters.items()
    return {f"{name}_" if name in _FILE_KEYS else name: field for name, field in parameters}


def _arguments(family: str, kind: type, fields: Mapping[str, Any]) -> dict[str, Any]:
    parameters, values, fields = _parameters(kind), {}, dict(fields)
    types = fields.pop(_TYPES, {})
    for key, value in fields.items():
        alike = [name for name in parameters if name.lower() == key.lower()]
        if key not in parameters and len(alike) != 1:
            unknown = unknown_name(f"{family} puzzle key", key, parameters)
            raise InputError(unknown.cause, field=(key,))
        if (name := parameters[key if key in parameters else alike[0]].name) in values:
            raise InputError(f"the key {key!r} stands twice in one object", field=(key,))
        try:
            values[name] = value if has_method(kind, "to_fields") else _read(value, types.get(key))
        except (AttributeError, LookupError, TypeError, ValueError):
            raise InputError(f"{_TYPES} does not fit {key}", field=(_TYPES,)) from None
    for key, parameter in parameters.items():
        if parameter.name not in values and parameter.default is parameter.empty:
            raise InputError(f"a {family} puzzle needs the key {key!r}")
    return values


def _written(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Set):
        return sorted(map(_written, value), key=json.dumps)
    if isinstance(value, tuple | list | range):
        return list(map(_written, value))
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {key: _written(item) for key, item in value.items()}
    if value is None or isinstance(value, int | float | str):
        return value
    raise TypeError(
        f"a puzzle file cannot hold {reprlib.repr(value)}; "
        "use numbers, strings, tuples, and dictionaries whose keys are strings"
    )


def _types_of(value: Any) -> dict[str, Any] | None:
    """What `_written` loses; None if `_read` gives the same without being told.

    It has the container's type under `as`, and its items' under `each` or, one by one, `items`.
    """
    if getattr(value, "ndim", 0):
        return {"as": "array", "dtype": value.dtype.str, "shape": list(value.shape)}
    if isinstance(value, Mapping):
        inner = {key: _types_of(item) for key, item in value.items()}
        is_plain = list(inner) == sorted(inner) and not any(inner.values())
        return None if is_plain else {"as": "dict", "items": list(map(list, inner.items()))}
    kind = next((name for name, each in _CONTAINERS.items() if isinstance(value, each)), None)
    if kind is None:
        return None
    if isinstance(value, Set):
        value = sorted(value, key=lambda item: json.dumps(_written(item)))
    if not any(items := list(map(_types_of, value))):
        return None if kind == "tuple" else {"as": kind}
    is_uniform = items.count(items[0]) == len(items)
    return {"as": kind, "each": items[0]} if is_uniform else {"as": kind, "items": items}


def _read(value: Any, types: Mapping[str, Any] | None) -> Any:
    types = types or {}
    if isinstance(value, Mapping):
        inner = dict(types.get("items", ()))
        keys = [*(key for key in inner if key in value), *value]
        return {key: _read(value[key], inner.get(key)) for key in dict.fromkeys(keys)}
    if not isinstance(value, list):
        return value
    if types.get("as") == "array":
        import numpy

        array = numpy.array(value, dtype=types["dtype"])
        return array if array.size else array.reshape(types["shape"])
    items = types.get("items") or [types.get("each")] * len(value)
    return _CONTAINERS[types.get("as", "tuple")](starmap(_read, zip(value, items, strict=True)))


def _require_whole(puzzle: object, data: Mapping[str, Any]) -> None:
    """Make the puzzle again from its fields, and compare every attribute."""
    kind, family = type(puzzle), family_of(puzzle)

    def refusal(cause: str) -> InputError:
        return InputError(f"this {kind.__name__} cannot be saved whole: {cause}", *origin(kind))

    if kind.__qualname__ != family.puzzle.__qualname__:
        raise refusal(f"it would be read as a {family.puzzle.__name__}; put @family above it")
    try:
        again = calling(kind, kind, **_arguments(family.name, kind, _without_family(data)))
    except InputError as error:
        names = ", ".join(_parameters(kind))
        raise refusal(f"its constructor refuses its own {names} ({error.cause})") from None
    if _first_difference(puzzle, again) is not None:
        for each in (puzzle, again):
            _fill_caches(each)
    if (name := _first_difference(puzzle, again)) is None:
        return
    if name in inspect.signature(kind).parameters:
        raise refusal(
            f"the attribute {name} is not the argument {name}, so reading it would change it "
            "again; keep the argument as it was given, and convert it under another name"
        )
    raise refusal(
        f"the attribute {name} does not follow from the arguments of its constructor; "
        "make it one of them or, if it is a cache, a functools.cached_property"
    )


def _without_family(data: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if key != "family"}


def _fill_caches(puzzle: object) -> None:
    """What a class works out on first use is no difference between two of its objects."""
    with suppress(ClauseworkError, IndexError):
        rules = Rules(puzzle)
        rules.fault(rules.solution({key: values[0] for key, values in rules.domains.items()}))


def is_same(puzzle: object, other: object) -> bool:
    """By all attributes, since a class may have no `==`, or one that leaves some out."""
    return type(puzzle) is type(other) and _first_difference(puzzle, other) is None


def _first_difference(puzzle: object, again: object) -> str | None:
    ours, theirs = _attributes(puzzle), _attributes(again)
    for name in {**ours, **theirs}:
        if name not in ours or name not in theirs:
            return name
        if _state(ours[name], (id(puzzle),)) != _state(theirs[name], (id(again),)):
            return name
    return None


def _attributes(value: object) -> dict[str, Any]:
    state: Any = object.__getstate__(value) or {}
    in_dict, in_slots = state if isinstance(state, tuple) else (state, {})
    return {
        name: item
        for name, item in {**(in_dict or {}), **in_slots}.items()
        if not isinstance(getattr(type(value), name, None), cached_property)
    }


def _state(value: Any, within: tuple[int, ...]) -> Any:
    """Equal for two values that hold the same, be it in a list, a tuple, an array or a set."""
    if value is None or isinstance(value, int | str | bytes | type | ModuleType):
        return value
    if id(value) in within:
        return within.index(id(value))
    within = (*within, id(value))
    if isinstance(value, float):
        return repr(float(value))
    if hasattr(value, "tolist"):
        return _state(value.tolist(), within)
    if isinstance(value, Set):
        with suppress(TypeError):
            return _state(_written(value), within)
        return sorted((_state(item, within) for item in value), key=repr)
    if isinstance(value, tuple | list | range):
        return [_state(item, within) for item in value]
    if isinstance(value, Mapping):
        return {repr(_state(key, within)): _state(item, within) for key, item in value.items()}
    if isinstance(value, FunctionType):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return value.__code__, _state([cells, value.__defaults__], within)
    if isinstance(value, MethodType):
        return _state([value.__func__, value.__self__], within)
    if attributes := _attributes(value):
        return type(value), _state(attributes, within)
    with suppress(Exception):  # a deque, a fraction, a date: what pickle would keep of it
        return [_state(list(part or ()), within) for part in value.__reduce_ex__(4)[1:]]
    return type(value)


def digest(puzzle: object) -> str:
    """A SHA-256 of the content, the same whatever file the puzzle came from."""
    import hashlib

    if own := ask(puzzle, "content_digest"):
        return str(own)
    return hashlib.sha256(json.dumps(to_json(puzzle), sort_keys=True).encode()).hexdigest()


def settings_of(puzzle: object) -> dict[str, Any]:
    """The fields that are part of the question, and that a flag or a spec may override."""
    return {name: getattr(puzzle, name) for name in family_of(puzzle).setting_names}


def with_settings(puzzle: P, **settings: Any) -> P:
    """A copy with the settings that are not None."""
    for name in settings.keys() - setting_names():
        raise TypeError(f"unexpected keyword argument {name!r}")
    changes = {name: value for name, value in settings.items() if value is not None}
    for name in changes.keys() - settings_of(puzzle).keys():
        raise InputError(f"{name} does not apply to a {family_of(puzzle).name} puzzle")
    return dataclasses.replace(puzzle, **changes) if changes else puzzle  # type: ignore[type-var]


def shuffled(puzzle: P, seed: int) -> P:
    """The same puzzle, with whatever is arbitrary in its presentation drawn anew."""
    if not has_method(type(puzzle), "unshuffled"):  # without it, no solution could be taken back
        return puzzle
    again: P = ask(puzzle, "shuffled", seed)
    return again
