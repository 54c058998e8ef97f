"""Recording what a user's code reads, as it reads it.

An input is a kind and a name, and has a state:

| Kind | Name | State |
|---|---|---|
| `source` | The path of a Python file of the user's that was imported | Its content |
| `file` | The path of any other file that was opened, measured or started | A digest |
| `listing` | The path of a folder that was listed | A digest |
| `presence` | A path that was asked about | What is there |
| `folder` | Empty: a relative path was used | The working folder |
| `variable` | That of an environment variable, or `*` for all | Its value |
| `package` | That of an installed package that was imported | A digest of its modules |
| `entry` | The title of a registered function that was called | None |
"""

import builtins
import importlib
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import cache, partial, wraps
from importlib.machinery import ExtensionFileLoader, SourceFileLoader, all_suffixes
from importlib.util import cache_from_source, find_spec
from typing import Any
from weakref import WeakKeyDictionary

from clausework.user_code import (
    SourceLoader,
    content_of,
    is_installed_path,
    is_users_path,
    place_in,
)
from clausework.worker.run import load
from clausework.worker.system import THREAD_VARIABLES

Inputs = dict[tuple[str, str], Any]

ABSENT = "absent"
#: A fingerprint has their versions, so what they read is not recorded.
LIBRARIES = ("networkx", "numba", "numpy", "pindakaas", "pysat", "z3")
_KNOWN = {
    "clausework",
    "cloudpickle",
    "llvmlite",
    "pysolvers",
    "pycard",
    *LIBRARIES,
    *sys.stdlib_module_names,
}
#: What these open on behalf of a user's code is none of its input.
_OWN_READING = re.compile(
    r"(_frozen_)?importlib(_external|\._bootstrap|\.metadata|$)|linecache|numba|tempfile"
    r"|clausework\.(?!puzzles\.files)"
)
#: They differ from one terminal or job to the next.
_OF_THE_SESSION = re.compile(
    r"(SSH|TERM|TMUX|XDG_SESSION|DBUS|SLURM|VSCODE|JPY|PYTEST)(_|$)"
    rf"|(_|(OLD)?PWD|SHLVL|STY|WINDOW(ID)?|DISPLAY|LINES|COLUMNS|{'|'.join(THREAD_VARIABLES)})$"
)
#: The functions that hand on more of a file's status than whether it is there.
_MEASURING = {"stat", "lstat", "getsize", "getmtime", "getctime", "redirected"}
#: A larger file is known by its size and times, since every run would have to read it again.
LARGEST_HASHED_BYTES = 20 * 2**20


def state(kind: str, name: str) -> Any:
    """That of an input at present."""
    if kind == "source":
        return content_of(name)
    if kind == "variable" and name == "*":
        return repr(sorted(v for v in os.environ.items() if not _OF_THE_SESSION.match(v[0])))
    if kind == "variable":
        return os.environ.get(name)
    if kind == "package":
        return _package_state(name)
    if kind in ("entry", "names"):  # the caller has their digests
        return None
    try:
        if kind == "folder":
            return os.getcwd()
        if kind == "listing":
            return digest(repr(sorted(set(os.listdir(name)) - {"__pycache__"})).encode())
        if os.path.isdir(name):
            return "folder"
        if (status := os.stat(name)) and kind == "presence":
            return "file"
        if status.st_size > LARGEST_HASHED_BYTES or (content := content_of(name)) is None:
            return digest(f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode())
        return digest(content)
    except (OSError, ValueError):
        return ABSENT


def digest(content: bytes) -> str:
    from hashlib import blake2b

    return blake2b(content, digest_size=8).hexdigest()


def _place_of_package(name: str) -> str:
    with suppress(ImportError, ValueError):
        if spec := find_spec(name):
            return place_in(spec)
    return ""


def _package_state(name: str) -> str | None:
    """None for a module of the user's, whose files are inputs by themselves."""
    if not (place := _place_of_package(name)) or is_users_path(place):
        return None if place or name in sys.modules else ABSENT
    top = os.path.dirname(place) if os.path.basename(place).startswith("__init__.") else place
    paths = [os.path.join(folder, file) for folder, _, files in os.walk(top) for file in files]
    modules = (p for p in paths or [place] if p.endswith(tuple(all_suffixes())))
    states = (state("file", path) for path in sorted(modules) if "__pycache__" not in path)
    return digest(" ".join(states).encode())


class Observer:
    """While it is `active`, it reports each input once, before the code has it."""

    def __init__(
        self,
        report: Callable[[Inputs], None],
        off_the_clock: Callable[[], AbstractContextManager[Any]] = nullcontext,
        known: Sequence[tuple[str, str]] = (),
        *,
        only_imports: bool = False,
        with_packages: bool = True,
    ) -> None:
        self._only_imports, self._with_packages = only_imports, with_packages
        self._report, self._off_the_clock = report, off_the_clock
        self._seen = set(known)
        #: The files and folders that the code has made itself, which are no inputs.
        self._made: set[str] = set()
        self._is_busy = False

    def note(self, kind: str, name: str, given: Any = None) -> None:
        if self._is_busy or self not in _ACTIVE or (kind, name) in self._seen:
            return
        self._seen.add((kind, name))
        self._is_busy = True
        try:
            with self._off_the_clock():
                found = given if kind == "source" else state(kind, name)
                if kind != "package" or found is not None:
                    self._report({(kind, name): found})
        finally:
            self._is_busy = False

    @contextmanager
    def active(self) -> Iterator[None]:
        environ = type(os.environ)
        with ExitStack() as stack:
            stack.enter_context(replaced(SourceFileLoader, "get_code", self._compiling))
            stack.enter_context(replaced(SourceLoader, "get_code", self._compiling))
            for owner, name, before in (
                (builtins, "__import__", self._on_import),
                (importlib, "import_module", self._on_import),
                (ExtensionFileLoader, "create_module", self._on_extension),
                (environ, "__getitem__", lambda _, key: self._on_variable(key)),
                (environ, "__iter__", lambda _: self._on_variable("*")),
                (os, "stat", self._on_status),
                (os, "lstat", partial(self._on_status, otherwise=None)),
                (os, "getcwd", lambda: self._on_folder()),
            ):
                if not self._only_imports:
                    stack.enter_context(replaced(owner, name, _preceded_by(before)))
            if not self._only_imports:
                _hear_audit_events()
                _ACTIVE.append(self)
                stack.callback(_ACTIVE.remove, self)
            yield

    def on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & (os.O_TRUNC | os.O_EXCL | os.O_WRONLY):
            if not isinstance(arguments[0], int) and not arguments[2] & os.O_APPEND:
                self._made.add(os.path.abspath(os.fsdecode(arguments[0])))
        elif event == "tempfile.mkdtemp":
            self._made.add(os.fsdecode(arguments[0]))
        elif event in ("os.listdir", "os.scandir"):
            self._on_path("listing", arguments[0] or ".")
        elif event in ("subprocess.Popen", "os.system"):
            self._on_program(arguments)
        else:
            self._on_path("file", arguments[0])

    def _on_path(self, kind: str, given: Any) -> None:
        if self._is_busy or not isinstance(given, str | bytes | os.PathLike):
            return
        if not is_on_users_behalf():
            return
        path = os.path.abspath(name := os.fsdecode(given))
        if path.startswith(("/proc/", "/sys/", "/dev/")) or self._has_made(path):
            return
        if is_users_path(path) or is_installed_path(path):
            if not os.path.isabs(name):
                self.note("folder", "")
            self.note(kind, path)

    def _on_status(self, path: Any, *, otherwise: str | None = "presence", **_: Any) -> None:
        """A file's size and times stand for its content. Python's own helpers only look for it."""
        frame: Any = sys._getframe(2)
        while frame.f_back and _is_known(frame) and frame.f_code.co_name in _MEASURING:
            frame = frame.f_back
        if kind := otherwise if _is_known(frame) else "file":
            self._on_path(kind, path)

    def _has_made(self, path: str) -> bool:
        parent = os.path.dirname(path)
        return path in self._made or (parent != path and self._has_made(parent))

    def _on_folder(self) -> None:
        if is_on_users_behalf():
            self.note("folder", "")

    def _on_program(self, arguments: tuple[Any, ...]) -> None:
        """What it reads cannot be seen, so its environment and each file that it is given count."""
        if self._is_busy or not is_on_users_behalf():
            return
        import shutil

        command, folder = (arguments[1], arguments[2]) if arguments[1:] else (arguments, None)
        self.note("variable", "*")
        for argument in map(os.fsdecode, command):
            for word in (argument, *re.split(r"[\s\"'<>|;=]+", argument)):
                self._is_busy, path = True, os.path.join(os.fsdecode(folder or ""), word)
                found = path if os.path.isfile(path) else shutil.which(word)
                self._is_busy = False
                self._on_path("file", found)

    def _on_variable(self, key: Any) -> None:
        if self._is_busy or ("variable", "*") in self._seen or not isinstance(key, str | bytes):
            return
        if ("variable", name := os.fsdecode(key)) in self._seen or name in THREAD_VARIABLES:
            return
        if is_on_users_behalf():
            self.note("variable", name)

    def _on_import(self, name: str, given: Any = None, *more: Any, **named: Any) -> None:
        top = name.partition(".")[0]
        if top in _KNOWN or not top or any(more[2:]) or named.get("level"):
            return
        if not self._with_packages:
            return
        importer = given if isinstance(given, dict) else sys._getframe(2).f_globals
        if str(importer.get("__name__")).partition(".")[0] not in _KNOWN:
            self.note("package", top)

    def _on_extension(self, loader: ExtensionFileLoader, spec: Any) -> None:
        if is_users_path(loader.path):
            self.note("file", os.path.abspath(loader.path))

    def _compiling(self, usual: Callable[..., Any]) -> Callable[..., Any]:
        def get_code(loader: SourceFileLoader, name: str) -> Any:
            is_users = is_users_path(path := os.path.abspath(loader.path))
            if not is_users and (name.partition(".")[0] in _KNOWN or _has_newer_cache(path)):
                return usual(loader, name)
            with self._off_the_clock():
                source = loader.get_data(path)
                self.note("source" if is_users else "file", path, source)
                return compile(source, path, "exec", dont_inherit=True)

        return get_code


def _has_newer_cache(path: str) -> bool:
    with suppress(OSError):
        return os.stat(cache_from_source(path)).st_mtime_ns > os.stat(path).st_mtime_ns
    return True  # there is none that could be stale


def _is_known(frame: Any) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] in _KNOWN


def is_on_users_behalf() -> bool:
    """Whether the present call comes from a user's code, or a helper's, through mere libraries."""
    frame: Any = sys._getframe(1)
    while frame and frame.f_globals.get("__name__") in _HOOKING:
        frame = frame.f_back
    while frame:
        module = str(frame.f_globals.get("__name__"))
        if module in _HOOKING:  # one of the hooks is at work, unless it only passes a call on
            if frame.f_code.co_name not in ("preceded", "redirected"):
                return False
        elif _OWN_READING.match(module):
            if frame.f_code.co_name != "get_data":
                return False
        elif module.partition(".")[0] not in _KNOWN:
            return True
        frame = frame.f_back
    return False


_HOOKING = (__name__, "clausework.worker.copies")
_ACTIVE: list[Observer] = []
#: What each function of ours stands in for. Code that is loaded meanwhile may hold on to one.
HOOKS: WeakKeyDictionary[Any, tuple[Any, str]] = WeakKeyDictionary()
_EVENTS = {
    *("open", "os.listdir", "os.scandir", "os.system", "subprocess.Popen", "tempfile.mkdtemp"),
    *("ctypes.dlopen", "sqlite3.connect"),
}


def is_observed() -> bool:
    return bool(_ACTIVE)


def inherit(inputs: Inputs) -> None:
    """What a run read is an input of the user's code that asked for that run."""
    if _ACTIVE:
        _ACTIVE[-1]._report(inputs)


@cache
def _hear_audit_events() -> None:
    """Once, since a hook cannot be removed."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS and _ACTIVE and not _ACTIVE[-1]._is_busy:
            _ACTIVE[-1].on_event(event, arguments)

    sys.addaudithook(hook)


@contextmanager
def replaced(owner: Any, name: str, wrap: Callable[[Any], Any]) -> Iterator[None]:
    setattr(owner, name, hook := wrap(usual := getattr(owner, name)))
    HOOKS[hook] = owner, name
    try:
        yield
    finally:
        setattr(owner, name, usual)


def _preceded_by(before: Callable[..., None]) -> Callable[[Any], Any]:
    def wrap(usual: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(usual)
        def preceded(*arguments: Any, **named: Any) -> Any:
            if arguments or not named:
                before(*arguments, **named)
            return usual(*arguments, **named)

        return preceded

    return wrap


#: What the installed packages read that a worker imported for users' code. Its runs inherit them.
PRELOADED: Inputs = {}


def preload(module: str, *, how: Callable[[str], Any] = load, recorded: bool = False) -> None:
    """Load a module in the worker, for all later runs. Each run imports a user's module anew."""
    if (top := module.partition(".")[0]) in _KNOWN:
        how(module)
    elif (place := _place_of_package(top)) and not is_users_path(place):
        if not recorded:
            how(module)
        elif module not in sys.modules or ("package", top) not in PRELOADED:
            with (observer := Observer(PRELOADED.update, known=[*PRELOADED])).active():
                observer.note("package", top)
                how(module)
