"""Sending a job to a worker, which needs neither the user's files nor their notebook.

A job with a user's code becomes a `Parcel`. Only the child that makes the run opens it, so nothing
of a user's stays in a worker from one run to the next.
"""

import functools
import importlib
import io
import marshal
import operator
import os
import pickle
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from importlib.machinery import EXTENSION_SUFFIXES
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple, Self
from weakref import WeakValueDictionary

from clausework.errors import InputError
from clausework.registry import Registration, register_only, registrations
from clausework.user_code import (
    LOCK,
    PLUGIN_PREFIX,
    Scope,
    entered_scopes,
    folders_of,
    is_users_module,
    is_users_path,
    place_of,
    scope_of,
)
from clausework.worker import messages, system
from clausework.worker.copies import using_copies
from clausework.worker.inputs import HOOKS, PRELOADED, Observer, is_observed, preload
from clausework.worker.job import Job
from clausework.worker.run import Run

CACHED_FUNCTION = type(functools.cache(len))
#: In the caller, each class that was sent by value, by its `id`; in a child, that `id` by class.
_SENT: WeakValueDictionary[int, type] = WeakValueDictionary()
_RECEIVED: dict[type, int] = {}
#: What a child never frees, since that would be on the clock.
_KEPT: list[object] = []
#: In a child, its parcel, and the user's function inside each of ours that notes its calls.
_OPENED: list["Parcel"] = []
_NOTED: dict[Any, Any] = {}


class Surroundings(NamedTuple):
    """What a run has of its caller, as it is when the job is sent."""

    search_path: list[str]
    folder: str
    variables: dict[str, str]

    @classmethod
    def here(cls) -> Self:
        try:
            folder = os.getcwd()
        except OSError:  # it has been deleted
            folder = os.sep
        path = [os.path.join(folder, entry) for entry in sys.path if isinstance(entry, str)]
        return cls(list(map(os.path.normpath, path)), folder, dict(os.environ))


@dataclass(frozen=True)
class Parcel:
    """The function of a job with all that the user has registered, pickled by value."""

    pickled: bytes
    scope: Scope
    #: By title, where each entry imports from.
    folders: dict[str, list[str]]
    #: The modules that it refers to by name.
    libraries: tuple[str, ...]
    needs: tuple[str, ...]
    measured: bool

    def import_libraries(self) -> None:
        for module in self.libraries:
            with suppress(Exception):  # the run will say so
                preload(module, how=importlib.import_module, recorded=self.measured)

    def __call__(self, run: Run) -> Any:
        """Only a measured run records its inputs. The hooks end with the child."""
        with run.suspended():
            report = functools.partial(run.send, messages.INPUTS)
            observer = Observer(report, run.suspended, [*PRELOADED], only_imports=not self.measured)
            self.scope.install()
            _OPENED.append(self)
            if self.scope.working_folder:
                os.chdir(self.scope.working_folder)
            _KEPT.append(hooks := ExitStack())
            hooks.enter_context(observer.active())
            hooks.enter_context(using_copies(self.scope))
            report(PRELOADED)
            _KEPT.append(function := self._opened(observer, run))
            run.send(messages.MEMORY, system.resident_bytes(os.getpid()))
        run.restart_clock()
        return function(run)

    def _opened(self, observer: Observer, run: Run) -> Callable[[Run], Any]:
        unpickler = pickle.Unpickler(io.BytesIO(self.pickled))
        function, entries = unpickler.load()
        _RECEIVED.update(unpickler.load())
        register_only([self._noting_calls(Registration(*e), observer, run) for e in entries])
        for module in self.needs:
            run.load(module)
        return function  # type: ignore[no-any-return]

    def _noting_calls(self, found: Registration, observer: Observer, run: Run) -> Registration:
        """The same entry, which becomes an input of the run when one of its functions is called."""

        @functools.cache
        def on_first_call() -> None:
            observer.note("entry", found.title)
            self.scope.folders += self.folders[found.title]
            with run.suspended():
                for module in getattr(found.entry, "needs", ()):
                    importlib.import_module(module)

        def noting(function: Callable[..., Any]) -> Callable[..., Any]:
            @functools.wraps(function)
            def noted(*arguments: Any, **options: Any) -> Any:
                on_first_call()
                return function(*arguments, **options)

            _NOTED[noted] = function
            return noted

        if isinstance(found.code, type):
            return found
        fields = {name: noting(function) for name, function in found.callables.items()}
        is_tuple = isinstance(entry := found.entry, tuple)
        return replace(
            found, entry=entry._replace(**fields) if is_tuple else replace(entry, **fields)
        )


def pickled_job(job: Job[Any]) -> bytes:
    if job.code:
        job = replace(job, function=_parcel(job), code=())
    return pickle.dumps(job, pickle.HIGHEST_PROTOCOL)


def _parcel(job: Job[Any]) -> Parcel:
    given = [_NOTED.get(code, code) if type(code) is FunctionType else code for code in job.code]
    own = [found for found in registrations() if any(found.code is code for code in given)]
    # Whether a run calls a class cannot be recorded, so it gets no family but its own.
    sent = [found for found in registrations() if found in own or not isinstance(found.code, type)]
    code = [*job.code, *(found.code for found in sent)]
    folders = {found.title: scope_of(found.code).folders for found in sent}
    first, searched = scope_of(job.code[0]), folders_of(job.code)
    for outer in _OPENED:  # a user's code asks a question within its own run
        first, searched, folders = outer.scope, outer.scope.folders, folders | outer.folders
    scope = replace(first, folders=searched, file="", modules={}, inputs={})

    def attempt(required: list[Registration], copied: list[str]) -> tuple[bytes, set[str]]:
        """What is not required stays behind if it cannot be pickled."""
        pickler = pickler_for(code, copied)
        able = [found for found in sent if found in required or _can_pickle(found, pickler)]
        return _pickled(job.function, able, pickler)

    try:
        try:
            pickled, libraries = attempt(sent, folders_of(code))
        except Exception:
            beside = [found for found in sent if folders[found.title][0] in scope.folders]
            pickled, libraries = attempt(beside, folders_of(code))
    except Exception:  # a helper holds, say, a lock; so the run imports its helpers
        try:
            with entered_scopes(job.code):
                pickled, libraries = attempt(own, [])
        except Exception as error:
            raise InputError(f"{job.name} cannot be sent to a worker: {error}") from error
    needs = tuple(m for found in own for m in getattr(found.entry, "needs", ()) if job.measured)
    measured = job.measured or is_observed()
    return Parcel(pickled, scope, folders, (*sorted(libraries), *needs), needs, measured)


def _can_pickle(found: Registration, pickler: Callable[[Any], Any]) -> bool:
    with suppress(Exception):
        return bool(_pickled(None, [found], pickler))
    return False


def _pickled(
    function: Any, sent: Sequence[Registration], make: Callable[[Any], Any]
) -> tuple[bytes, set[str]]:
    pickler = make(file := io.BytesIO())
    pickler.dump((function, [(f.registry, f.title, f.entry, f.code) for f in sent]))
    pickler.dump(dict(pickler.classes))
    return file.getvalue(), pickler.libraries


def pickler_for(code: Sequence[Any], folders: Sequence[str]) -> Callable[[Any], Any]:
    """It copies the modules of that code, and the user's modules in or below those folders."""
    names = {each.__module__ for each in code if is_users_module(each.__module__)}
    starts = tuple(os.path.join(folder, "") for folder in folders)

    def is_copied(module: ModuleType) -> bool:
        name, place = module.__name__, place_of(module)
        if name in names or name.startswith(PLUGIN_PREFIX):
            return True
        is_ours_to_copy = place.startswith(starts) or sys.modules.get(name) is not module
        return is_ours_to_copy and is_users_path(place) and not place.endswith(_COMPILED)

    return functools.partial(_pickler_class(), is_copied)


_COMPILED = tuple(EXTENSION_SUFFIXES)


@functools.cache
def _pickler_class() -> Any:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def __init__(self, is_copied: Callable[[ModuleType], bool], file: Any) -> None:
            super().__init__(file)
            self._is_copied = functools.cache(is_copied)
            self.classes: dict[type, int] = {}
            self.libraries = {"cloudpickle"}

        def reducer_override(self, value: Any) -> Any:
            if value is os.environ:  # the run's own, in which it can be observed
                return getattr, (os, "environ")
            if isinstance(value, FunctionType) and value in HOOKS:
                return getattr, HOOKS[value]
            if isinstance(value, FunctionType) and value in _NOTED:
                return operator.getitem, ([_NOTED[value]], 0)
            # cloudpickle drops the file name, without which no mistake can be placed.
            if isinstance(value, CodeType):
                return marshal.loads, (marshal.dumps(value),)
            # A cached function would go by name, which the worker cannot import.
            if isinstance(value, CACHED_FUNCTION) and is_users_module(value.__module__):
                return _cached, (value.__wrapped__, value.cache_parameters())
            if type(value) is functools.cached_property:  # it holds a lock in Python 3.11
                return functools.cached_property, (value.func,), {"attrname": value.attrname}
            if isinstance(value, ModuleType):
                return self._module(value)
            if isinstance(value, FunctionType | BuiltinFunctionType | type):
                return self._definition(value)
            return NotImplemented

        def _module(self, module: ModuleType) -> Any:
            if self._is_copied(module):
                state = {k: v for k, v in vars(module).items() if k not in _OF_THE_IMPORT}
                return _empty_module, (module.__name__,), state
            if module.__name__ not in sys.modules and not place_of(module):
                return NotImplemented  # made by a call
            self.libraries.add(module.__name__)
            return importlib.import_module, (module.__name__,)

        def _definition(self, value: Any) -> Any:
            module = sys.modules.get(value.__module__)
            with LOCK, ExitStack() as stack:
                is_copied = isinstance(module, ModuleType) and self._is_copied(module)
                if (
                    is_copied
                    and value.__module__ not in cloudpickle.list_registry_pickle_by_value()
                ):
                    cloudpickle.register_pickle_by_value(module)
                    stack.callback(cloudpickle.unregister_pickle_by_value, module)
                reduced = super().reducer_override(value)
            if reduced is NotImplemented and module is not None:
                self.libraries.add(value.__module__)
            elif isinstance(value, type) and reduced is not NotImplemented:
                _SENT[id(value)], self.classes[value] = value, id(value)
            return reduced

    return Pickler


_OF_THE_IMPORT = ("__builtins__", "__spec__", "__loader__")


def _empty_module(name: str) -> ModuleType:
    return ModuleType(name)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


class _ReportPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type) and value in _RECEIVED:
            return _sent, (_RECEIVED[value],)
        return NotImplemented


def _sent(key: int) -> type:
    return _SENT[key]


def pickled_report(payload: Any) -> bytes:
    """A user's class goes back as its key: a copy would replace the caller's own checker."""
    _ReportPickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(payload)
    return file.getvalue()
