"""Loading the code that a result folder keeps. Nothing else runs or unpickles a folder's files."""

import atexit
import importlib
import io
import linecache
import logging
import marshal
import os
import pickle
import pkgutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from clausework.encodings.constraints.kinds import at_most_one
from clausework.encodings.known_encodings import encoding
from clausework.errors import InputError
from clausework.experiments.journal import CODE_FOLDER
from clausework.experiments.planning.fingerprint import PYTHON
from clausework.experiments.planning.staleness import source_digest
from clausework.experiments.privacy import keyed, path_of
from clausework.experiments.running.definitions import decorator_arguments
from clausework.methods.plugins import load_into
from clausework.puzzles.families import family
from clausework.registry import load_entry_points, register_only, registrations
from clausework.solvers.known_solvers import solver
from clausework.user_code import Scope, content_of
from clausework.worker.inputs import ABSENT

_log = logging.getLogger("clausework")
_PICKLE = "definitions.pickle"
#: By the class of entry that each made in the release that pickled them.
_DECORATORS: dict[str, Any] = {
    "Family": family,
    "Encoding": encoding,
    "Solver": solver,
    "AtMostOneEncoding": at_most_one,
}
SUPPLY_IT = "supply the code with --plugin FILE"


class Restored(NamedTuple):
    plugins: list[str]
    #: The present digest of each file that is not as it was kept.
    edited: dict[str, str]


@contextmanager
def callers_code_kept() -> Iterator[None]:
    """Afterwards a name means what it did before, whichever version the block registers."""
    load_entry_points()
    registered = registrations()
    try:
        yield
    finally:
        register_only([*registrations(), *registered])


def restore(folder: Path, record: Mapping[str, Any]) -> Restored:
    """Register the version of the code that a `code` record describes."""
    tree = _within(os.path.realpath(folder), os.path.join(CODE_FOLDER, record["name"]))
    for link in filter(Path.is_symlink, Path(tree).rglob("*")):  # an import would follow it
        _within(tree, os.path.relpath(link, tree))
    edited = {}
    for name, digest in record["files"].items():
        if (now := source_digest(_read(_within(tree, name)))) != digest:
            edited[name] = now
    plugins = {
        _within(tree, plugin["file"]): [_within(tree, name) for name in plugin["folders"]]
        for plugin in record["plugins"]
    }
    data = [_within(tree, name) for name in record.get("data", ())]
    originals = filter(os.path.isabs, (path_of(name, "") for name in record.get("left_out", ())))
    copies = (*data, *dict.fromkeys(map(os.path.dirname, data)), *originals)
    working = _within(tree, record["folder"]) if record.get("folder") else None
    _say_what_is_lacking(record)
    script = record["script"]
    pickled = _PickledScript(tree, script) if script else None
    if pickled:  # a plug-in may write for a script's family, and a script for a plug-in's
        pickled.register(families=True)
    for path, folders in plugins.items():
        load_into(
            Scope(folders, copies=copies, working_folder=working, scratch=_scratch().name), path
        )
    if pickled:
        pickled.register(families=False)
    return Restored(list(plugins), edited)


@cache
def _scratch() -> TemporaryDirectory[str]:
    """It lasts as long as this process."""
    atexit.register((folder := TemporaryDirectory(prefix="clausework-")).cleanup)
    return folder


def _say_what_is_lacking(record: Mapping[str, Any]) -> None:
    for name in record.get("withheld", ()):
        _log.warning("the folder withholds text in %s; if it matters, %s", name, SUPPLY_IT)
    for name in record.get("left_out", ()):
        if not os.path.isabs(path_of(name, "")):  # its author's machine has the original
            _log.warning("the folder has no copy of the file %s", os.path.basename(name))
    for name, then in record.get("variables", {}).items():
        if then == ABSENT and name in os.environ:
            _log.warning("the code read the variable %s, which was not set then", name)
        elif then not in (ABSENT, keyed(os.environ.get(name, "\0"))):
            _log.warning("the code read the variable %s; set it as it was, which is not kept", name)


def _within(tree: str, name: str) -> str:
    if not Path(path := os.path.realpath(os.path.join(tree, name))).is_relative_to(tree):
        raise InputError(f"{name} leads out of this folder, so it is not loaded", tree)
    return path


def _read(path: str) -> bytes:
    if not os.path.isfile(path) or (content := content_of(path)) is None:
        cause = f"this file of the experiment's plug-ins is missing; put it back, or {SUPPLY_IT}"
        raise InputError(cause, path)
    return content


class _Stored:
    """Stands for one of our own classes or functions in a pickle. Those have changed since."""

    fields: tuple[Any, ...]
    original = ""

    def __new__(cls, *fields: Any) -> "_Stored":
        made = super().__new__(cls)
        made.fields = fields
        return made


class _Unpickler(pickle.Unpickler):
    _REPLACED = (
        *("clausework.registry", "clausework.puzzles.families", "clausework.puzzles.atoms"),
        *("clausework.encodings.registry", "clausework.encodings.at_most_one"),
        *("clausework.solvers.registry", "clausework.puzzles.atom_trials"),
    )
    #: Where a function that its manual showed was defined, and where the manual imports it from.
    _MOVED = (
        ("clausework.berlekamp", "clausework.berlekamp"),
        ("clausework.experiments.reporting.plots", "clausework.experiments.plots"),
        ("clausework.experiments.reporting.tables", "clausework.experiments.tables"),
        ("clausework.puzzles.nonogram.lines", "clausework.nonogram"),
        ("clausework.solvers.jigsaw.textbook", "clausework.solvers.textbook.jigsaw"),
        ("clausework.solvers.nonogram.textbook", "clausework.nonogram.textbook"),
    )

    def __init__(self, file: io.BytesIO, tree: str) -> None:
        super().__init__(file)
        self._sources = {path.name: path for path in Path(tree).rglob("*.py")}

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("marshal", "loads"):
            return self._code
        if module.startswith("cloudpickle") and name == "subimport":
            return lambda old: importlib.import_module(self._moved(old) or old)
        if new := self._moved(module):
            return super().find_class(new, name)
        if module.startswith("clausework."):
            with suppress(AttributeError):  # a public name stays, wherever it has moved
                return pkgutil.resolve_name(f"clausework:{name}")
        if module in self._REPLACED:
            return type(name, (_Stored,), {"original": name})
        return super().find_class(module, name)

    def _moved(self, module: str) -> str | None:
        return next((new for old, new in self._MOVED if f"{module}.".startswith(f"{old}.")), None)

    def _code(self, marshalled: bytes) -> Any:
        """With its source at hand, from which a repeat of the study keeps it."""
        name = (code := marshal.loads(marshalled)).co_filename
        if copy := self._sources.get(os.path.basename(name)):
            linecache.cache[name] = 0, None, linecache.getlines(str(copy)), name
        return code


class _PickledScript:
    """What a script or a notebook had registered, in a folder of the release that pickled it."""

    def __init__(self, tree: str, script: Mapping[str, Any]) -> None:
        path, python = _within(tree, _PICKLE), script["python"]
        advice = f"copy its definitions from the source beside it into a file, and {SUPPLY_IT}"
        if python != PYTHON:  # another version's bytecode may crash the interpreter
            cause = f"a script or notebook defined this code, so it needs Python {python}"
            raise InputError(f"{cause}, not {PYTHON}; or {advice}", path)
        self._scope = Scope([*(_within(tree, name) for name in script["folders"]), tree])
        file = io.BytesIO(_read(path))
        try:
            with self._scope.entered():
                self._entries = [found.fields[2:] for found in _Unpickler(file, tree).load()]
        except Exception as error:
            cause = f"cannot load it ({type(error).__name__}: {error})"
            raise InputError(f"{cause}; {advice}", path) from error

    def register(self, *, families: bool) -> None:
        for entry, code in self._entries:
            if (entry.original == "Family") == families:
                decorator = _DECORATORS[entry.original]
                known = dict(vars(entry))
                if families:  # only a subclass of `Puzzle` named parts of its own
                    parts = known.pop("parts")
                    known["parts"] = parts if parts.pop("puzzle") is code else {}
                with self._scope.entered():
                    decorator(**decorator_arguments(decorator, known))(code)
