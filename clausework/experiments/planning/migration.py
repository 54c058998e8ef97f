"""Reading the specs and plans that earlier releases stored.

A spec file and a journal's plan each say their `version`. One that does not is of version 1, since
no release asked for it. Version 2 dropped the key `plugin`, and the option `break-symmetry` as
another spelling of `symmetry-breaking`.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from clausework.errors import InputError
from clausework.experiments.planning import keys
from clausework.experiments.planning.selection import pattern_of
from clausework.methods.formula_method import FormulaMethod
from clausework.methods.names import registered
from clausework.puzzles.families import family_names

VERSION = 2
_OLD, _NEW = "break-symmetry", "symmetry-breaking"
_EITHER = re.compile(r"(?<=:)(break[-_]symmetry|symmetry[-_]breaking)(?==)")


def current_spec(table: Mapping[str, Any], load: Callable[[Any], object]) -> dict[str, Any]:
    """A spec file's keys in the current version. `load` gets its plug-ins, which names rest on."""
    table = dict(table)
    version = keys.typed(table.pop("version", 1), keys.Positive, "version")
    if version > VERSION:
        raise InputError("the spec needs a newer Clausework", field=("version",))
    if version == 1 and (more := table.pop("plugin", [])) != []:
        listed = keys.texts(table["plugins"], "plugins") if table.get("plugins") else []
        table["plugins"] = listed + keys.texts(more, "plugin")
    load(table.get("plugins", []))
    if version == 1:
        if "methods" in table:
            with keys.about("methods"):
                patterns = map(pattern_of, keys.sweep(table["methods"], "methods"))
                table["methods"] = [new for old in patterns for new in _respelt(old)]
        if isinstance(baseline := table.get("baseline"), str):
            table["baseline"] = _respelt(baseline)[0]
        if isinstance(labels := table.get("labels"), Mapping):
            table["labels"] = {_respelt(name)[0]: label for name, label in labels.items()}
    return table


def current_name(name: str, family: str, plan: Mapping[str, Any]) -> str:
    """What a method of that plan is called now. Its rows keep the name that they were given."""
    return _respelt(name, family)[0] if plan.get("version", 1) == 1 else name


def _respelt(pattern: str, *families: str) -> list[str]:
    """In each spelling that a matching method declares: a user's may well have the old one."""
    if not _EITHER.search(pattern):
        return [pattern]
    base, declared = pattern.partition(":")[0], set[str]()
    for family in families or family_names():
        with suppress(InputError):  # selecting the methods will say what is wrong
            for method in registered(family).values():
                if fnmatchcase(method.base, base):
                    own = method.encoding if isinstance(method, FormulaMethod) else method
                    found = {option.name for option in own.options.values()} & {_OLD, _NEW}
                    if len(found) == 2:  # then each has always meant itself
                        return [pattern]
                    declared |= found
    return [_EITHER.sub(spelling, pattern) for spelling in sorted(declared)] or [pattern]
