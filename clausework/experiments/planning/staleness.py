"""What a run used of a user's, in the form in which its row keeps it, and whether that has changed.

The column `loaded` has a digest for each input of `worker/inputs.py`, under `KIND:NAME`, or under
its bare name for a Python file. Code that travels by value has the digest of what is sent.
"""

import ast
import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any

from clausework.experiments.privacy import keyed, may_hold_a_secret, name_of, path_of
from clausework.registry import Registration, registrations
from clausework.user_code import (
    entered_scopes,
    folders_of,
    is_users_module,
    scope_of,
    scopes_of,
)
from clausework.worker.inputs import ABSENT, HOOKS, Inputs, digest, state
from clausework.worker.shipping import pickler_for

#: The kinds of input, each with what a message calls one.
_KINDS = {
    **dict.fromkeys(("source", "file", "presence"), "the file {}"),
    **{"listing": "the folder {}", "folder": "the working folder", "variable": "the variable {}"},
    **{"package": "the package {}", "entry": "{}", "names": "what you have registered"},
}
_PATHS = ("source", "file", "presence", "listing")
#: What says where code lies, or what Python derives from the rest.
_NOISE = {
    *("__dict__", "__weakref__", "__doc__", "__module__", "__firstlineno__", "_abc_impl"),
    *("__slotnames__", "__dataclass_fields__", "__dataclass_params__", "__builtins__"),
    *("__name__", "__file__", "__cached__", "__path__", "_cloudpickle_submodules", "__spec__"),
    "__loader__",
}


def as_column(inputs: Inputs, code: Sequence[Any]) -> str:
    base = scope_of(code[0]).folders[0]
    found = {}
    for (kind, name), given in inputs.items():
        key = name_of(name, base) if kind in _PATHS else name
        found[key if kind == "source" else f"{kind}:{key}"] = _digest(kind, name, given, base)
    return json.dumps(found, sort_keys=True)


def recorded(result: Mapping[str, Any]) -> dict[str, str]:
    return dict(json.loads(result.get("loaded", "{}")))


def compared(
    digests: Iterable[tuple[str, str]], code: Sequence[Any]
) -> Iterator[tuple[str, str, str, str | None]]:
    """Each recorded input's kind, name here and title, and its digest if that has changed."""
    base = scope_of(code[0]).folders[0]
    for key, then in digests:
        kind, _, shown = key.partition(":")
        kind, shown = (kind, shown) if kind in _KINDS else ("source", key)
        name = path_of(shown, base) if kind in _PATHS else shown
        if kind == "package":
            with entered_scopes(code):  # a helper of that name may have appeared
                now = state(kind, name) or "yours"
        else:
            now = _digest(kind, name, state(kind, name), base)
        yield kind, name, _KINDS[kind].format(shown), None if now == then else now


def changed(results: Iterable[Mapping[str, Any]], code: Sequence[Any]) -> dict[str, str]:
    """The present digest of each input of these runs that is not as it was, by title."""
    columns = {result.get("loaded", "{}") for result in results}
    digests = {item for column in columns for item in json.loads(column).items()}
    found = compared(sorted(digests), code) if code else ()
    return {title: now for _, _, title, now in found if now is not None}


def _digest(kind: str, name: str, given: Any, base: str) -> str:
    if kind == "entry":
        found = next((found for found in registrations() if found.title == name), None)
        return _digest_of_entry(found) if found else ABSENT
    if kind == "names":
        return digest(repr(sorted(found.title for found in registrations())).encode())
    if given is None or (given == ABSENT and kind != "variable"):
        return ABSENT
    if kind == "source":
        return keyed(source_digest(given)) if may_hold_a_secret(given) else source_digest(given)
    if kind == "folder":
        return name_of(given, base) if given == base else keyed(given)
    return str(given) if kind in ("presence", "package") else keyed(given)


@cache
def source_digest(source: bytes) -> str:
    """Comments and layout do not count."""
    with suppress(SyntaxError, ValueError, RecursionError):  # the run that imports it will say so
        source = ast.dump(ast.parse(source)).encode(errors="backslashreplace")
    return digest(source)


@cache
def _digest_of_entry(found: Registration) -> str:
    return digest_as_sent(found.entry, [found.code])


def forget_digests() -> None:
    """A notebook may have changed a value that a registered function uses."""
    _digest_of_entry.cache_clear()


def digest_as_sent(value: Any, code: Sequence[Any]) -> str:
    """That of all that a worker gets of a value with this code. It is the same in every process.

    It is keyed unless it is known to hold nothing from the environment or from a file.
    """
    plain = digest(_Speller(code).spell(value).encode(errors="backslashreplace"))
    is_public = all(
        scope.file and all(k == "source" and not may_hold_a_secret(v) for (k, _), v in inputs)
        for scope in scopes_of(code)
        for inputs in [scope.inputs.items()]
    )
    return plain if is_public else keyed(plain)


class _Speller:
    """It follows the pickler, but leaves out addresses, line numbers and the order of sets."""

    def __init__(self, code: Sequence[Any]) -> None:
        everything = [*code, *(found.code for found in registrations())]
        self._pickler = pickler_for(everything, folders_of(everything))(io.BytesIO())
        self._base = os.path.join(scope_of(code[0]).folders[0], "")
        self._entered: dict[int, tuple[int, object]] = {}

    def spell(self, value: Any) -> str:
        kind = type(value)  # a subclass can have code and state of its own
        if kind is str or (isinstance(value, PurePath) and kind.__module__.startswith("pathlib")):
            return kind.__name__ + repr(f"{value}/".replace(self._base, "\0"))  # it may be moved
        if value is None or kind in (bytes, bool, float, complex, range):
            return repr(value)
        if kind is int:
            return hex(value)
        if kind in (set, frozenset):
            return f"{{{','.join(sorted(map(self.spell, sorted(value, key=repr))))}}}"
        if kind is tuple:
            return f"({','.join(map(self.spell, value))})"
        if kind is CodeType:
            arguments = (value.co_argcount, value.co_kwonlyargcount, value.co_varnames)
            body = (value.co_code, value.co_consts, value.co_names, value.co_exceptiontable)
            return self.spell((arguments, value.co_flags, value.co_freevars, body))
        if id(value) in self._entered:
            return f"<again {self._entered[id(value)][0]}>"
        self._entered[id(value)] = len(self._entered), value
        return f"{kind.__name__}({self.spell(tuple(self._contents(value)))})"

    def _contents(self, value: Any) -> Iterable[Any]:
        if type(value) in (list, dict):
            return value.items() if type(value) is dict else value
        reduced = self._pickler.reducer_override(value)
        if isinstance(value, FunctionType | type) and reduced is NotImplemented:
            return value.__module__, value.__qualname__
        if isinstance(value, FunctionType) and value not in HOOKS:
            attributes, slots = reduced[2]
            # Functions of one module share their globals, so these two can reach another's.
            reaches_all = _uses(value.__code__, {"globals", "eval"})
            slots["__globals__"] = _quiet(
                value.__globals__ if reaches_all else slots["__globals__"]
            )
            return value.__code__, attributes, _quiet(slots)
        if isinstance(value, type):
            return type(value), value.__name__, value.__bases__, _quiet(vars(value))
        if isinstance(value, ModuleType) and reduced is not NotImplemented:
            return *reduced[1], *map(_quiet, reduced[2:])
        wrapped = getattr(value, "__dict__", {}).get("__wrapped__")
        if wrapped and not is_users_module(type(value).__module__):  # a cache or numba
            return type(value), wrapped, getattr(value, "targetoptions", None)
        try:
            if reduced is NotImplemented:
                reducer = self._pickler.dispatch_table.get(type(value))
                reduced = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:  # it cannot travel, so the run imports its file
            return [type(value)]
        if isinstance(reduced, str):
            return getattr(value, "__module__", None), reduced
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _uses(code: CodeType, names: set[str]) -> bool:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return not names.isdisjoint(code.co_names) or any(_uses(each, names) for each in inner)


def _quiet(namespace: Mapping[str, Any]) -> list[tuple[str, Any]]:
    return sorted(
        (item for item in namespace.items() if item[0] not in _NOISE), key=lambda item: item[0]
    )
