"""What all decorators share, and importing the modules that use them.

We and our users register things in the same way.
"""

import importlib
import os
import pkgutil
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, Generic, TypeVar

from clausework.blame import blame_a_plugin
from clausework.errors import InputError
from clausework.user_code import SCOPES, present_scope

T = TypeVar("T")


def is_shipped(code: Any) -> bool:
    """Whether a function, a class or a reference to one is our own."""
    module = code if isinstance(code, str) else getattr(code, "__module__", None)
    return (module or "").startswith("clausework.")


def checked_name(name: object, whose: str) -> str:
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.+-]*", name):
        raise InputError(f"{whose} name is made of letters, digits and hyphens, not {name!r}")
    return name


def words(given: Iterable[str]) -> tuple[str, ...]:
    """One word may stand for a list of it."""
    return (given,) if isinstance(given, str) else tuple(given)


@dataclass(frozen=True, eq=False)
class Registration:
    """An entry of a user's."""

    registry: "Registry[Any]"
    title: str
    entry: Any
    #: The function or class that was decorated.
    code: Any
    #: The file whose top level registered it.
    file: str = ""
    #: The decorator that did, and what it still knew of its arguments.
    decorator: Any = None
    arguments: Mapping[str, Any] = field(default_factory=dict)

    @property
    def fields(self) -> dict[str, Any]:
        return dict(self.entry._asdict() if hasattr(self.entry, "_asdict") else vars(self.entry))

    @property
    def callables(self) -> dict[str, Any]:
        """The user's functions in the entry, by field."""
        return {name: v for name, v in self.fields.items() if callable(v) and not is_shipped(v)}


#: By the module that has it and its number there.
_REGISTRIES: dict[tuple[str, int], "Registry[Any]"] = {}


class Registry(Generic[T]):
    """Entries by what a message calls them, such as `the family queens`.

    An entry is a dataclass or a named tuple, with a `name` and the decorated function as fields.
    """

    def __init__(self) -> None:
        self._entries: dict[str, T] = {}
        self._ours: set[str] = set()
        self._users: dict[str, Registration] = {}
        module = sys._getframe(1).f_globals["__name__"]
        self._key = module, sum(other == module for other, _ in _REGISTRIES)
        _REGISTRIES[self._key] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return _registry_at, self._key

    def add(self, title: str, entry: T, code: Any, load_ours: Callable[[], object]) -> None:
        """A user's entry replaces their earlier one, as a notebook cell would, but never ours.

        The inner function of a decorator calls this.
        """
        if isinstance(code, partial):  # it would pass for a part of `functools`
            code.__module__ = code.func.__module__
        if is_shipped(code):
            self._ours.add(title)
        else:
            load_ours()
            if title in self._ours:
                raise InputError(f"{title} is built-in; choose another name")
            self._users[title] = new = Registration(self, title, entry, code, *_origin())
            if scope := present_scope():
                for own in (code, *new.callables.values()):
                    with suppress(TypeError):  # it has no hash, or is a name to be imported
                        SCOPES[own] = scope
        self._entries[title] = entry

    def of_users(self) -> list[Registration]:
        return list(self._users.values())

    def forget_users(self) -> None:
        self._entries = {title: e for title, e in self._entries.items() if title in self._ours}
        self._users = {}

    def __iter__(self) -> Iterator[T]:
        return iter(list(self._entries.values()))


def _origin() -> tuple[str, Any, dict[str, Any]]:
    """The last three fields of the `Registration` that is being added."""
    frame = inner = sys._getframe(2)
    while frame.f_back and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    decorator = inner.f_globals.get(inner.f_code.co_qualname.partition(".")[0])
    return os.path.realpath(frame.f_code.co_filename), decorator, dict(inner.f_locals)


def _registry_at(module: str, number: int) -> Registry[Any]:
    importlib.import_module(module)
    return _REGISTRIES[module, number]


def registrations() -> list[Registration]:
    """All that users have registered, in any registry."""
    return [found for registry in list(_REGISTRIES.values()) for found in registry.of_users()]


def register_only(chosen: Iterable[Registration]) -> None:
    """Make these the only entries of users."""
    for registry in _REGISTRIES.values():
        registry.forget_users()
    for found in chosen:
        found.registry._entries[found.title] = found.entry
        found.registry._users[found.title] = found


ENTRY_POINT_GROUP = "clausework.encodings"


@cache
def import_all(package: str) -> None:
    """Import a module and, if it is a package, those directly in it. They register themselves."""
    for found in pkgutil.iter_modules(getattr(importlib.import_module(package), "__path__", [])):
        importlib.import_module(f"{package}.{found.name}")


@cache
def load_entry_points() -> None:
    import logging
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry.load()
        except Exception as error:
            # One broken package must not take every other method with it.
            placed = blame_a_plugin(error, entry.module.partition(".")[0]) or error
            logging.getLogger("clausework").warning(
                "the installed plug-in %s is left out: %s", entry.name, placed
            )
