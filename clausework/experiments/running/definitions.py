"""The code of a script or a notebook as a plug-in that can be read.

Running the script again would start its experiment again, and its text may hold anything. So the
plug-in has just the definitions that the registered functions lead to, with the present values of
their globals. Each helper module of the script becomes such a file too. Text in a value may have
come from anywhere, so it is kept only if the source, or what the folder shows anyway, explains it.
"""

import ast
import builtins
import inspect
import math
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from functools import cache, partial
from pathlib import PurePath
from textwrap import indent
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from clausework.experiments.privacy import SECRET_NAME, holds, is_telling, personal_names
from clausework.experiments.running.introspection import (
    Unwritable,
    closure_of,
    globals_in,
    scripts_text,
    source_of,
)
from clausework.registry import Registration
from clausework.user_code import HIDDEN, is_users_module
from clausework.worker.shipping import CACHED_FUNCTION

MAIN = "definitions"
_HEADING = "# The definitions that the study used, with the values that their globals had."
_REBUILT = """def _rebuilt(made, state=None, items=(), pairs=()):
    if state is not None and hasattr(made, "__setstate__"):
        made.__setstate__(state)
    elif state is not None:
        for part in state if isinstance(state, tuple) else [state]:
            for name, value in (part or {}).items():
                object.__setattr__(made, name, value)
    for item in items:
        made.append(item)
    for key, value in pairs:
        made[key] = value
    return made"""
_READING = re.compile(r"(?:environ|getenv)[^\"'\n]*[\"'](\w+)")
_SETTING = re.compile(rf"(?m)^\s*(\w+)[^=\n]*=.*{_READING.pattern}")
_WORD = re.compile(r"[^\W_]+")
#: So few different ones make a number, a label or a pattern, but no key.
_MOST_UNEXPLAINED_CHARACTERS = 4


def decorator_arguments(decorator: Any, known: Mapping[str, Any]) -> dict[str, Any]:
    """Those that register an entry again. `known` has its fields and what the decorator kept."""
    known = dict(known)
    if "/" in known["name"]:
        known["kind"], known["name"] = known["name"].split("/")
    if "tasks" in known:  # that one follows from its function
        known["tasks"] = tuple(task for task in known["tasks"] if task != "propagate")
    arguments: dict[str, Any] = {}
    for name, parameter in inspect.signature(decorator).parameters.items():
        value = known.get(name, parameter.default)
        if parameter.kind is parameter.VAR_KEYWORD:
            arguments |= known.get(name, {})
        elif value != parameter.default and (value or parameter.default != ()):
            arguments[name] = value
    return arguments


def as_plugin(
    defined: Sequence[Registration], base: str, public: str
) -> tuple[dict[str, bytes], set[str], list[str]]:
    """The files by their paths from `base`, the variables that they read in place of values, and
    the globals that lack some text. `public` is the text that the folder has besides.
    """
    writer = _Writer({found.code.__module__ for found in defined}, base, public)
    calls = []
    for found in defined:
        given = decorator_arguments(found.decorator, {**found.fields, **found.arguments})
        spelt = {k: repr(v) if type(v) is str else writer.main.of(v) for k, v in given.items()}
        arguments = ", ".join(f"{name}={value}" for name, value in spelt.items())
        code = writer.main.of(found.code)
        calls.append(f"{writer.main.imported('clausework')}.{found.decorator.__name__}")
        calls[-1] += f"({arguments})({code})"
    writer.finish()
    writer.main.statements += calls
    files = {file.path: file.text() for file in writer.files.values()}
    return files, writer.variables, sorted(writer.lacking)


class _Writer:
    def __init__(self, registering: set[str], base: str, public: str) -> None:
        self.base, self._registering = base, registering
        self.files: dict[str, _File] = {}
        self.main = self.file_of("__main__")
        self.variables: set[str] = set()
        #: Every identifier and string of the definitions so far.
        self.words: set[str] = set()
        #: The helpers that are used as modules, and so may be asked for any of those words.
        self.modules: dict[str, ModuleType] = {}
        self.waiting: list[Callable[[], None]] = []
        #: The statements that set a name from a variable: the name, and the variable's.
        self.settings = set(_SETTING.findall(text := scripts_text()))
        read = set(_READING.findall(text))
        self.withheld = {k: v for k, v in os.environ.items() if is_telling(k, v, k in read)}
        self._script, self._personal = text, personal_names()
        self._vocabulary = set(_WORD.findall(f"{text} {public}".lower()))
        self._stand_ins: dict[str, str] = {}
        #: The globals that are being written, and those that got a stand-in.
        self.binding = ["a definition"]
        self.lacking: set[str] = set()

    def shown(self, text: str) -> str:
        """The text if it is explained, or else a stand-in that is equal where the text is."""
        if self._explains(text):
            return text
        self.lacking.add(self.binding[-1])
        return self._stand_ins.setdefault(text, f"withheld-{len(self._stand_ins) + 1}")

    def _explains(self, text: str) -> bool:
        if self._personal.search(text):
            return any(f"{quote}{text}{quote}" in self._script for quote in "'\"")
        if sys.intern(f"{text} "[:-1]) is text:  # a name in some code, such as a library's
            return True
        words = (w for w in _WORD.findall(text.lower()) if w not in self._vocabulary)
        rest = (w for w in words if re.sub(r"(?<=\D)\d{1,3}$", "", w) not in self._vocabulary)
        return len(set("".join(rest))) <= _MOST_UNEXPLAINED_CHARACTERS

    def file_of(self, module: str) -> "_File":
        name = MAIN if module == "__main__" or module in self._registering else module
        if name not in self.files:
            self.files[name] = _File(name, self)
        return self.files[name]

    def finish(self) -> None:
        """Bodies need their globals only when they run, so those come after the definitions."""
        known = None
        while self.waiting or known != (known := (len(self.words), len(self.modules))):
            while self.waiting:
                self.waiting.pop(0)()
            for name, module in list(self.modules.items()):
                for word, value in list(vars(module).items()):
                    is_secret = re.search(f"(?i){SECRET_NAME}", word)
                    is_computed = "getattr" in self.words and not is_secret
                    if (word in self.words or is_computed) and not word.startswith("__"):
                        self.file_of(name).bind(word, value)


class _File:
    """One module that is being written."""

    def __init__(self, name: str, writer: _Writer) -> None:
        self.name, self._writer = name, writer
        is_package = hasattr(sys.modules.get(name), "__path__")
        self.path = name.replace(".", "/") + ("/__init__.py" if is_package else ".py")
        self.statements: list[str] = []
        self._imports: dict[str, None] = {}
        self._bound: dict[str, Any] = {}
        #: By `id`, the name of each value that has one.
        self._names: dict[int, tuple[str, Any]] = {}
        self._unfinished: set[int] = set()

    def text(self) -> bytes:
        imports = sorted(self._imports, key=lambda line: "__future__" not in line)
        text = "\n\n".join(filter(None, [_HEADING, "\n".join(imports), *self.statements])) + "\n"
        return text.encode(errors="backslashreplace")

    def imported(self, module: str) -> str:
        alias = module if module == "clausework" else "_" + module.replace(".", "_")
        self._import_as(module, alias)
        return alias

    def _import_as(self, module: str, alias: str) -> None:
        line = f"import {module}" if alias == module else f"import {module} as {alias}"
        self._imports[line] = None

    def bind(self, name: str, value: Any) -> None:
        if name in self._bound:
            if self._bound[name] is not value:
                raise Unwritable(f"{name} has two meanings")
            return
        self._bound[name] = value
        if isinstance(value, ModuleType) and not is_users_module(value.__name__):
            self._import_as(value.__name__, name)
            for inner in self._writer.words:  # such as `xml.dom`, which `import xml` leaves out
                if f"{value.__name__}.{inner}" in sys.modules:
                    self.imported(f"{value.__name__}.{inner}")
            return
        self._writer.binding.append(name)
        expression = self.of(value, name)
        self._writer.binding.pop()
        if expression != name:
            self.statements.append(f"{name} = {expression}")
            if _has_identity(value):
                self._names.setdefault(id(value), (name, value))

    def of(self, value: Any, name: str = "") -> str:
        """An expression for the value, which may get that name."""
        if id(value) in self._names:
            return self._names[id(value)][0]
        if id(value) in self._unfinished:
            raise Unwritable(f"a {type(value).__name__} holds itself")
        self._unfinished.add(id(value))
        try:
            return self._plain(value, name) or self._code(value, name) or self._object(value)
        finally:
            self._unfinished.remove(id(value))

    def _plain(self, value: Any, name: str) -> str | None:
        kind = type(value)
        if kind in (int, float, str) and (variable := self._variable_behind(name, str(value))):
            return f"{kind.__name__}({self._variable(variable)})"
        if kind is dict and _copies_the_environment(value):
            rest = {k: v for k, v in value.items() if k not in os.environ}
            return f"{{**{self.of(os.environ)}, **{self.of(rest)}}}"
        if kind is str:
            return self._text(value)
        if isinstance(value, PurePath):
            return f"{self.imported('pathlib')}.Path({self._text(str(value))})"
        if kind is float:
            return repr(value) if math.isfinite(value) else f"float('{value}')"
        if kind is bytes:
            shown = self._writer.shown(spelt := repr(value)[2:-1])
            return repr(value if shown == spelt else shown.encode())
        if value is None or value is ... or kind in (int, bool, complex, range):
            return repr(value)
        if kind is dict:
            return "{" + ", ".join(f"{self.of(k)}: {self.of(v)}" for k, v in value.items()) + "}"
        if kind in (set, frozenset):
            return f"{kind.__name__}([{', '.join(sorted(map(self.of, value)))}])"
        if kind in (list, tuple):
            items = ", ".join(map(self.of, value))
            return f"[{items}]" if kind is list else f"({items}{',' * (len(value) == 1)})"
        return None

    def _text(self, text: str) -> str:
        """A path starts from this file, and a value from the environment is read there again."""
        if os.path.isabs(text) and text.count("/") > 1:
            if not holds(self._writer.base, path := os.path.normpath(text)):
                # A replay finds its copy by name.
                return repr(f"{HIDDEN}/{self._writer.shown(os.path.basename(text))}")
            folder = os.path.dirname(os.path.join(self._writer.base, self.path))
            way = os.path.join("/", os.path.relpath(path, folder), *[""] * text.endswith("/"))
            return f"{self.imported('os.path')}.dirname(__file__) + {way!r}"
        for variable, value in self._writer.withheld.items():
            if value in text:
                parts = map(self._text, text.split(value))
                return f" + {self._variable(variable)} + ".join(parts)
        self._writer.words.add(text := self._writer.shown(text))
        return repr(text)

    def _variable_behind(self, name: str, text: str) -> str | None:
        own = (v for n, v in self._writer.settings if n == name and os.environ.get(v) == text)
        return next(own, None) or next(
            (k for k, v in self._writer.withheld.items() if v == text), None
        )

    def _variable(self, name: str) -> str:
        self._writer.variables.add(name)
        return f"{self.imported('os')}.environ[{name!r}]"

    def _code(self, value: Any, name: str) -> str | None:
        if isinstance(value, ModuleType):
            if is_users_module(value.__name__):
                self._writer.modules[value.__name__] = value
                return self.imported(self._writer.file_of(value.__name__).name)
            return self.imported(value.__name__)
        if isinstance(value, MethodType):
            return f"{self.of(value.__self__)}.{value.__name__}"
        if isinstance(value, CACHED_FUNCTION) and is_users_module(value.__module__):
            return f"{self.of(cache)}({self.of(value.__wrapped__)})"
        if _is_numbas(value):
            options = self.of(value.targetoptions)
            return f"{self.imported('numba')}.jit(**{options})({self.of(value.py_func)})"
        if not isinstance(value, FunctionType | type):
            return None
        module = value.__module__ if isinstance(value, type) else value.__globals__.get("__name__")
        if not is_users_module(module or ""):
            return self._reference(value, value.__qualname__)
        if (home := self._writer.file_of(module or "__main__")) is not self:
            return f"{self.imported(home.name)}.{home.of(value)}"
        return self._definition(value, name)

    def _reference(self, value: Any, name: str) -> str:
        if getattr(builtins, name, None) is value:
            return name
        modules = ("clausework", getattr(value, "__module__", None), type(value).__module__)
        for module in filter(None, modules):
            found: Any = sys.modules.get(module)
            for part in name.split("."):
                found = getattr(found, part, None)
            if found is value:
                return f"{self.imported(module)}.{name}"
        raise Unwritable(f"{name} cannot be imported")

    def _object(self, value: Any) -> str:
        if value is os.environ:
            return f"{self.imported('os')}.environ"
        if isinstance(value, Enum):
            return f"{self.of(type(value))}[{value.name!r}]"
        if isinstance(value, re.Pattern):
            return f"{self.imported('re')}.compile({self.of(value.pattern)}, {value.flags})"
        if isinstance(value, BuiltinFunctionType) and isinstance(value.__self__, ModuleType | None):
            return self._reference(value, value.__qualname__)
        if type(value) is partial:
            parts = (self.of(value.func), self.of(value.args), self.of(value.keywords))
            return "{}({}, *{}, **{})".format(self.of(partial), *parts)
        if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
            array = f"{self.imported('numpy')}.array({self.of(value.tolist())}, '{value.dtype}')"
            return array if value.ndim else f"{array}[()]"
        if (name := getattr(value, "_name", None)) and type(value).__module__ == "typing":
            with suppress(Unwritable):
                return self._reference(value, name)
        try:
            reduced = value.__reduce_ex__(2)
        except Exception:
            if hasattr(value, "acquire"):  # a lock has no state that a run needs
                return f"{self.imported('threading')}.RLock()"
            raise Unwritable(f"no expression makes a {type(value).__name__}") from None
        if isinstance(reduced, str):
            return self._reference(value, reduced)
        made = f"{self.of(reduced[0])}({', '.join(map(self.of, reduced[1]))})"
        state, items, pairs = (*reduced[2:], None, None, None)[:3]
        if state is None and not items and not pairs:
            return made
        if _REBUILT not in self.statements:
            self.statements.insert(0, _REBUILT)
        return f"_rebuilt({made}, *{self.of((state, list(items or ()), list(pairs or ())))})"

    def _definition(self, value: Any, name: str) -> str:
        """Decorators of a function are left out: what they made is a value, and written as one."""
        node, namespace, imports = source_of(value)
        own = getattr(node, "name", "_function")
        is_free = own not in self._bound and namespace.get(own, value) is value
        name = name or (own if is_free else f"_{own.lstrip('_')}_{len(self._names)}")
        self._names[id(value)], self._bound[name] = (name, value), value
        cells = closure_of(value)
        if isinstance(value, FunctionType):
            node.decorator_list = []
            given = value.__kwdefaults__ or {}
            node.args.defaults = [ast.Name(self.of(each)) for each in value.__defaults__ or ()]
            node.args.kw_defaults = [
                ast.Name(self.of(given[each.arg])) if each.arg in given else None
                for each in node.args.kwonlyargs
            ]
        else:
            decorators = node.decorator_list
            node.decorator_list = [d for d in decorators if not _is_ours(d, namespace)]
        text = ast.unparse(node)
        self._writer.words.update(re.findall(r"\w+", text))
        at_once, later = globals_in(text)
        for word in ("annotations", *at_once):  # a class does not hold on to its globals
            if word in imports and (word not in namespace or word == "annotations"):
                self._imports[imports[word]] = None
        for word in (word for word in at_once if word in namespace and word not in cells):
            self.bind(word, namespace[word])
        for word in (w for w in later if w in namespace and w not in cells and w != "__file__"):
            self._writer.waiting.append(partial(self.bind, word, namespace[word]))
        if isinstance(node, ast.Lambda):
            text = f"{own} = {text}"
        if cells or name != own:
            outer = ", ".join(f"{k}={self.of(v)}" for k, v in cells.items() if v is not value)
            body = indent(f"{text}\nreturn {own}", "    ", lambda line: True)
            text = f"def _made({outer}):\n{body}\n{name} = _made()"
        self.statements.append(text)
        if isinstance(value, FunctionType):
            self.statements += (f"{name}.{k} = {self.of(v)}" for k, v in vars(value).items())
        return name


def _is_numbas(value: Any) -> bool:
    own = getattr(value, "__dict__", ())
    return hasattr(type(value), "targetoptions") or "targetoptions" in own


def _copies_the_environment(value: Mapping[Any, Any]) -> bool:
    return sum(type(v) is str and os.environ.get(str(k)) == v for k, v in value.items()) > 2


def _has_identity(value: Any) -> bool:
    return not isinstance(value, int | float | str | bytes | tuple | None)


def _is_ours(decorator: ast.expr, namespace: Mapping[str, Any]) -> bool:
    found = namespace.get(re.split(r"\W", ast.unparse(decorator))[0])
    name = found.__name__ if isinstance(found, ModuleType) else getattr(found, "__module__", "")
    return str(name).partition(".")[0] == "clausework"
