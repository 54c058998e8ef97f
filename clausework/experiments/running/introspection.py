"""From a live function or class of a script or a notebook back to its source."""

import ast
import copy
import inspect
import linecache
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from types import CodeType, FunctionType
from typing import Any

from clausework.user_code import is_users_module, place_of


class Unwritable(Exception):
    """Something has no source, and no expression makes it."""


def closure_of(value: Any) -> dict[str, Any]:
    """What a function, or the methods of a class, have from the function around them."""
    cells = {}
    for function in _functions_of(value):
        for name, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            with suppress(ValueError):  # not assigned yet
                cells[name] = cell.cell_contents
    return {name: content for name, content in cells.items() if name != "__class__"}


def _functions_of(value: Any) -> list[FunctionType]:
    """For a class, those that its body defines."""
    if isinstance(value, FunctionType):
        return [value]
    inner = (inspect.unwrap(getattr(own, "fget", own)) for own in vars(value).values())
    functions = (own for own in inner if isinstance(own, FunctionType))
    return [f for f in functions if f.__code__.co_qualname.startswith(f"{value.__qualname__}.")]


def source_of(value: Any) -> tuple[Any, Mapping[str, Any], dict[str, str]]:
    """Its syntax tree, its globals, and the import statement behind each name of its file."""
    module, functions = sys.modules.get(value.__module__), _functions_of(value)
    namespace = functions[0].__globals__ if functions else getattr(module, "__dict__", {})
    code = functions[0].__code__ if functions else None
    for file in [code.co_filename] if code else [place_of(module), *reversed(_notebook_cells())]:
        text = "".join(linecache.getlines(file))
        for node in _nodes(text):
            if _defines(node, value, code):
                return copy.deepcopy(node), namespace, _imports_in(text)
    raise Unwritable(f"the source of {value.__qualname__} is not available")


def _defines(node: Any, value: Any, code: CodeType | None) -> bool:
    """`code` is that of the function, or of a method of the class."""
    start = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    if isinstance(value, type) or code is None:
        is_namesake = isinstance(node, ast.ClassDef) and node.name == value.__name__
        return is_namesake and (code is None or start <= code.co_firstlineno <= node.end_lineno)
    if (getattr(node, "name", "<lambda>"), start) != (code.co_name, code.co_firstlineno):
        return False
    if not isinstance(node, ast.Lambda):
        return True
    # A line can have several.
    ends = {(line, end) for _, line, _, end in code.co_positions()}
    body = (each for each in ast.walk(node.body) if isinstance(each, ast.expr))
    return any((each.end_lineno, each.end_col_offset) in ends for each in body)


def _imports_in(text: str) -> dict[str, str]:
    found = {}
    for node in ast.parse(text).body:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            node.names = [alias]  # type: ignore[attr-defined]
            found[alias.asname or alias.name.partition(".")[0]] = ast.unparse(node)
    return found


def _notebook_cells() -> list[str]:
    """A notebook keeps them among the sources of tracebacks, without a time of change."""
    return [name for name, entry in linecache.cache.items() if entry[1:2] == (None,)]


@cache
def _nodes(text: str) -> list[Any]:
    with suppress(SyntaxError, ValueError):
        kinds = ast.FunctionDef | ast.ClassDef | ast.Lambda
        return [node for node in ast.walk(ast.parse(text)) if isinstance(node, kinds)]
    return []


def globals_in(text: str) -> tuple[list[str], list[str]]:
    """Those that running a definition needs, and those that the functions in it need."""
    import symtable

    def walk(table: symtable.SymbolTable, is_late: bool) -> Iterator[tuple[str, bool]]:
        used = (s for s in table.get_symbols() if s.is_referenced())
        yield from ((s.get_name(), is_late) for s in used if s.is_global() or not is_late)
        for inner in table.get_children():
            is_body = isinstance(inner, symtable.Function) and ".0" not in inner.get_parameters()
            yield from walk(inner, is_late or is_body)

    # As the body of a function, it may say `nonlocal`.
    found = list(
        walk(symtable.symtable(re.sub(r"\bnonlocal\b", "global", text), "", "exec"), False)
    )
    return [name for name, late in found if not late], [name for name, late in found if late]


def scripts_text() -> str:
    """That of all the user's modules and cells."""
    modules = (place_of(m) for n, m in list(sys.modules.items()) if is_users_module(n))
    return "".join(
        line for file in (*modules, *_notebook_cells()) for line in linecache.getlines(file)
    )
