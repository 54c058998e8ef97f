"""Which code is a user's, and where it finds its helper modules.

Python has one `sys.modules`, but two plug-ins may each have a `sizes.py`. So the helpers of a
plug-in belong to its `Scope`, and can be imported only while that scope is entered.
"""

import os
import re
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

PLUGIN_PREFIX = "clausework_plugin_"
#: What stands in a result folder for the folders of a path outside it.
HIDDEN = "..."
PACKAGE_FOLDER = os.path.dirname(os.path.abspath(__file__))
_NOT_USERS = (PACKAGE_FOLDER + os.sep, os.path.dirname(os.__file__) + os.sep)
#: Held while a scope is entered, since that changes what every thread imports.
LOCK = threading.RLock()


def is_installed_path(path: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))


@cache
def is_users_path(path: str) -> bool:
    """Whether it belongs neither to us, nor to Python, nor to an installed library."""
    is_others = is_installed_path(path) or os.path.abspath(path).startswith(_NOT_USERS)
    return bool(path) and not is_others


def place_of(module: Any) -> str:
    """A module's file, or the folder of a package that has no `__init__.py`; empty if neither."""
    namespace = getattr(module, "__dict__", {})  # lazy modules act on any getattr
    if isinstance(path := namespace.get("__file__"), str):
        return path
    try:
        return str(next(iter(namespace.get("__path__", ())), ""))
    except (KeyError, TypeError):  # Python looks for the parent package, which may be hidden
        return ""


def place_in(spec: ModuleSpec) -> str:
    return spec.origin or next(iter(spec.submodule_search_locations or ()), "")


def is_users_module(name: str) -> bool:
    """A script, a notebook, a plug-in or a helper of one of them."""
    if name == "__main__" or name.startswith(PLUGIN_PREFIX) or name not in sys.modules:
        return True
    return is_users_path(place_of(sys.modules[name]))


def content_of(path: str) -> bytes | None:
    """None unless it is an ordinary file that can be read."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read()
    except OSError:
        pass
    return None


class SourceLoader(SourceFileLoader):
    """It runs the file as it is now. Python's own cache misses an edit within the same second."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


@dataclass(eq=False)
class Scope:
    """The folders and helper modules of one plug-in, script or notebook."""

    #: Its own folder, then those that it added to `sys.path`.
    folders: list[str]
    #: The plug-in's file.
    file: str = ""
    modules: dict[str, ModuleType] = field(default_factory=dict)
    #: What it read while it was loaded; see `worker/inputs.py`.
    inputs: dict[tuple[str, str], Any] = field(default_factory=dict)
    #: For code from a result folder: its data files there, and its working folder if that matters.
    copies: tuple[str, ...] = ()
    working_folder: str | None = None
    #: For such code too: where it writes what it would put into a folder that is not here.
    scratch: str = ""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """As an import finder: its helpers come before other modules of the user's."""
        if path is not None or (own := PathFinder.find_spec(name, self.folders)) is None:
            return None
        usual = PathFinder.find_spec(name)
        if usual and usual.origin and not (own.origin and is_users_path(usual.origin)):
            return None  # neither a library gives way, nor a module to a mere folder
        if own.submodule_search_locations is not None:  # or it would follow `sys.path`
            own.submodule_search_locations = list(own.submodule_search_locations)
        if isinstance(own.loader, SourceFileLoader):
            own.loader = SourceLoader(name, own.loader.path)
        return own

    def install(self) -> None:
        """From now on, imports ask this scope before any other and before `sys.path`."""
        rival: Any = present_scope() or PathFinder
        sys.meta_path.insert(sys.meta_path.index(rival), self)

    @contextmanager
    def entered(self) -> Iterator[None]:
        """Imports give this scope's helpers. Afterwards it keeps those that were imported."""
        with LOCK:
            hidden = _take_packages(self._namesakes())
            before = set(sys.modules)
            sys.modules.update(self.modules)
            self.install()
            try:
                yield
            finally:
                sys.meta_path.remove(self)
                new = {n: p for n, p in _users_top_modules().items() if n not in before}
                self.modules = _take_packages({n for n, p in new.items() if self._holds(n, p)})
                sys.modules.update(hidden)

    @cached_property
    def may_import_late(self) -> bool:
        """False only if no indented line of its files speaks of importing."""
        sources = [text for (kind, _), text in self.inputs.items() if kind == "source"]
        return not sources or any(re.search(rb"(?m)^[ \t].*import", text) for text in sources)

    def _holds(self, name: str, place: str) -> bool:
        spec = PathFinder.find_spec(name, self.folders)
        found = spec and os.path.realpath(place_in(spec))
        return found == os.path.realpath(place) or name in self.modules

    def _namesakes(self) -> set[str]:
        """The imported modules that have the name of one of its helpers, but are not it."""
        return {
            name
            for name, place in _users_top_modules().items()
            if name in self.modules or (self.find_spec(name) and not self._holds(name, place))
        }


def _take_packages(names: set[str]) -> dict[str, ModuleType]:
    """Remove those top-level modules, and all that are inside them, from `sys.modules`."""
    inside = [name for name in list(sys.modules) if name.partition(".")[0] in names]
    return {name: sys.modules.pop(name) for name in inside}


def _users_top_modules() -> dict[str, str]:
    places = {name: place_of(m) for name, m in list(sys.modules.items()) if "." not in name}
    return {n: p for n, p in places.items() if is_users_path(p) and n != "__main__"}


def present_scope() -> Scope | None:
    return next((finder for finder in sys.meta_path if isinstance(finder, Scope)), None)


#: For each function and class that a plug-in registered, the scope of that plug-in.
SCOPES: WeakKeyDictionary[Any, Scope] = WeakKeyDictionary()


def scope_of(code: Any) -> Scope:
    """That of its plug-in. Otherwise it is the folder of its file, or else the current one."""
    if scope := next((scope for known, scope in SCOPES.items() if known is code), None):
        return scope
    place = place_of(sys.modules.get(code.__module__))
    return Scope([os.path.abspath(os.path.dirname(place) if is_users_path(place) else "")])


def scopes_of(code: Iterable[Any]) -> list[Scope]:
    return list({tuple(scope.folders): scope for scope in map(scope_of, code)}.values())


def folders_of(code: Iterable[Any]) -> list[str]:
    """Where a run of all that code looks for what it imports as it goes, in this order."""
    return list(dict.fromkeys(folder for scope in scopes_of(code) for folder in scope.folders))


@contextmanager
def entered_scopes(code: Iterable[Any]) -> Iterator[None]:
    """Where two have a helper of the same name, that of the earlier code can be imported."""
    with ExitStack() as stack:
        for scope in reversed(scopes_of(code)):
            stack.enter_context(scope.entered())
        yield


@contextmanager
def _entered_unless_in_one(scope: Scope) -> Iterator[None]:
    with LOCK, nullcontext() if present_scope() else scope.entered():
        yield


def with_helpers_of(kind: type) -> AbstractContextManager[None]:
    """For calling a user's class outside a run, as the check of a solution does."""
    scope = SCOPES.get(kind)
    return _entered_unless_in_one(scope) if scope and scope.may_import_late else nullcontext()
