"""Options of encodings, methods, engines, readers and generators.

An option is a parameter with a default, so a function's signature is its only declaration. Its
type is the default's, and a `Literal` annotation lists its choices. Users write `fill-order` for
the parameter `fill_order`.
"""

import inspect
import math
import re
import typing
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Any, Literal

from clausework.errors import InputError, unknown_name

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}
_EXPECTED = {bool: "true or false", int: "a whole number", float: "a number", str: "a word"}


@dataclass(frozen=True)
class Option:
    name: str
    default: Any
    kind: type
    choices: tuple[Any, ...] = ()
    #: Whether a value beside the choices is accepted too.
    is_open: bool = False

    @property
    def every_value(self) -> tuple[Any, ...]:
        """What `*` sweeps; nothing if there is no such list."""
        return (False, True) if self.kind is bool else self.choices

    def parse(self, value: object) -> Any:
        """The value in this option's type, from text or from a Python value."""
        if value is None and self.default is None:
            return None
        text = spell(value)
        if self.choices and not self.is_open:
            for choice in self.choices:
                if spell(choice) == text:
                    return choice
            raise unknown_name(f"{self.name} value", text, map(spell, self.choices))
        try:
            parsed = _TRUTH[text.lower()] if self.kind is bool else self.kind(text)
            if self.kind is not float or math.isfinite(parsed):
                return parsed
        except (KeyError, ValueError):
            pass
        raise InputError(f"{self.name} must be {_EXPECTED[self.kind]}, not {value!r}")


def spell(value: object) -> str:
    """A value as it is written in a method's name."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def slug(group: str) -> str:
    """A group's name as it is written in a method's.

    >>> slug("Forbidden colours (Heule's)")
    'forbidden-colours-heule-s'
    """
    return re.sub(r"[\W_]+", "-", group.lower()).strip("-")


def options_of(function: Callable[..., Any], arguments: int = 0) -> dict[str, Option]:
    """The options that a function declares after its first `arguments`, by parameter name."""
    namespace = getattr(inspect.unwrap(function), "__globals__", {})
    return {
        name: _option(parameter, namespace)
        for name, parameter in list(inspect.signature(function).parameters.items())[arguments:]
        if isinstance(parameter.default, bool | int | float | str | NoneType)
    }


def parameter_for(name: str, parameters: Collection[str]) -> str | None:
    """The parameter that an option's name means, if it is among these.

    >>> parameter_for("symmetry-breaking", ["amo", "symmetry_breaking"])
    'symmetry_breaking'
    """
    name = name.replace("-", "_")
    return name if name in parameters else None


def settle(options: Mapping[str, Option], given: Mapping[str, Any], owner: str) -> dict[str, Any]:
    """The given values, parsed, under their parameter names. `owner` is for the message."""
    settled: dict[str, Any] = {}
    for name, value in given.items():
        if (parameter := parameter_for(name, options)) is None:
            raise unknown_name(f"{owner} option", name, (o.name for o in options.values()))
        settled[parameter] = options[parameter].parse(value)
    return settled


def _option(parameter: inspect.Parameter, namespace: dict[str, Any]) -> Option:
    hint = parameter.annotation
    if isinstance(hint, str):
        try:
            hint = eval(hint, namespace)
        except NameError:  # imported only for type checkers
            hint = None
    if typing.get_origin(hint) in (typing.Union, UnionType):
        hint = next(member for member in typing.get_args(hint) if member is not NoneType)
    choices = typing.get_args(hint) if typing.get_origin(hint) is Literal else ()
    kind = next((k for k in (hint, type(parameter.default)) if k in _EXPECTED), str)
    return Option(parameter.name.replace("_", "-"), parameter.default, kind, choices)
