"""Loading a user's families, encodings and solvers from a file, and finding those of a method."""

import os
import sys
import types
import zlib
from collections.abc import Iterable
from contextlib import ExitStack, chdir
from contextvars import ContextVar
from importlib.machinery import PathFinder
from typing import TYPE_CHECKING, Any

from clausework.blame import blame
from clausework.errors import InputError
from clausework.puzzles.families import FAMILIES
from clausework.puzzles.files.source import Source
from clausework.registry import registrations
from clausework.user_code import PLUGIN_PREFIX, Scope, content_of, is_users_path, scope_of
from clausework.worker.copies import using_copies
from clausework.worker.inputs import Observer

if TYPE_CHECKING:
    from clausework.methods.method import Method

#: For each plug-in by its real path: the names that it last registered, and in which file.
_registered: dict[str, dict[str, str]] = {}
#: The scope that each plug-in was last loaded into, by its absolute path.
LOADED: dict[str, Scope] = {}
#: The plug-ins whose top level this thread is running.
_LOADING: ContextVar[tuple[str, ...]] = ContextVar("loading", default=())


def load_plugin(path: str | os.PathLike[str]) -> None:
    """Run a Python file, so that what it decorates is registered.

    As for a script, modules beside the file can be imported from it. They are its own, and are
    read afresh each time.
    """
    load_plugins([path])


def load_plugins(paths: Iterable[str | os.PathLike[str]]) -> None:
    """Load the plug-ins of one command or spec. They must not register the same name."""
    before = {old.title: old.file for old in registrations() if scope_of(old.code).file}
    for path in (given := [os.fspath(path) for path in paths]):
        load_into(Scope([]), path)
    refuse_clashes(given)
    for new in registrations():
        if before.get(new.title, new.file) != new.file:
            import logging

            logging.getLogger("clausework").warning(
                "%s of %s replaces that of %s", new.title, new.file, before[new.title]
            )


def refuse_clashes(paths: Iterable[str]) -> None:
    """Raise if two of these loaded plug-ins have each their own code under one name."""
    owners: dict[str, tuple[str, str]] = {}
    for path in paths:
        for name, file in _registered.get(os.path.realpath(path), {}).items():
            first_path, first_file = owners.setdefault(name, (path, file))
            if first_file != file:
                raise InputError(f"{name} is also in {first_path}; rename one of the two", path)


def refuse_while_loading() -> None:
    if _LOADING.get():
        raise InputError(
            "a plug-in cannot run this experiment as it loads; "
            'put the call under `if __name__ == "__main__":`'
        )


def load_into(scope: Scope, path: str) -> None:
    """Load one plug-in, whose helpers lie beside it or in the scope's folders."""
    source = Source.open(path)
    scope.file = location = os.path.abspath(source.name)
    if location in _LOADING.get():  # a script that names itself as a plug-in
        refuse_while_loading()
    scope.folders.insert(0, os.path.dirname(location))
    scope.inputs["source", location] = content_of(location) or source.text.encode()
    module = types.ModuleType(f"{PLUGIN_PREFIX}{zlib.crc32(os.fsencode(location)):08x}")
    module.__file__ = location
    sys.modules[module.__name__], LOADED[location] = module, scope
    search_path, before = list(sys.path), registrations()
    PathFinder.invalidate_caches()
    observer = Observer(scope.inputs.update, with_packages=False)
    with scope.entered(), observer.active(), using_copies(scope), ExitStack() as stack:
        stack.callback(_LOADING.reset, _LOADING.set((*_LOADING.get(), location)))
        if scope.working_folder:
            stack.enter_context(chdir(scope.working_folder))
        try:
            _execute(source, module, scope)
        finally:  # what it adds to the search path is for itself alone
            added = [e for e in sys.path if e not in search_path and is_users_path(str(e) or ".")]
            scope.folders += [f for f in map(os.path.abspath, added) if f not in scope.folders]
            sys.path[:] = [entry for entry in sys.path if entry not in added]
    new = (found for found in registrations() if found not in before)
    _registered[os.path.realpath(path)] = {found.title: found.file for found in new}


def _execute(source: Source, module: types.ModuleType, scope: Scope) -> None:
    try:
        exec(compile(source.text, source.name, "exec", dont_inherit=True), module.__dict__)
        for found in FAMILIES.of_users():
            if scope_of(found.code) is scope:  # its helpers can be imported only now
                found.entry.import_parts()
    except SyntaxError as error:
        raise InputError(f"SyntaxError: {error.msg}", error.filename, error.lineno) from error
    except (Exception, SystemExit) as error:
        raise blame(error, source.name) from error


def users_code(method: "Method", *others: "Method") -> tuple[Any, ...]:
    """What these methods of one family start from: their functions, those that their options name,
    and the family. It is empty if all of that is ours.
    """
    methods = (method, *others)
    functions = [function for each in methods for function in each.foreign_functions]
    words = [value for each in methods for value in each.values.values() if isinstance(value, str)]
    family = [found for found in FAMILIES.of_users() if found.entry.name == method.family]
    choices = (
        found
        for found in registrations()
        if found.registry is not FAMILIES and not hasattr(found.entry, "family")
        if found.entry.name in words
    )
    return (*functions, *(found.code for found in (*choices, *family)))
