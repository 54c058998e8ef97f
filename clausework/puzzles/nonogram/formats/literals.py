"""Clues as Python source, such as `cle_l = [...]` and `cle_c = [...]`: parsed, and never run."""

import ast
import re
import textwrap
import warnings
from collections.abc import Mapping
from typing import Any

from clausework.errors import InputError
from clausework.puzzles.files.known_formats import Format, register, sure_if_readable
from clausework.puzzles.files.limits import limit_lists
from clausework.puzzles.files.source import KEYWORD_REACH, Source
from clausework.puzzles.nonogram import Nonogram
from clausework.puzzles.nonogram.formats.clues import list_named
from clausework.puzzles.validation import MAX_SIDE

#: Where a script has both of its lists under these names, other names are just variables.
_FIELD_OF = {"cle_l": "rows", "cle_c": "columns", "rows": "rows", "columns": "columns"}
_LIST_CHANGES = {"append", "clear", "extend", "insert", "pop", "remove", "reverse", "sort"}
_ASSIGNMENT = re.compile(
    rf"^[ \t]*({'|'.join(_FIELD_OF)})[ \t]*(:[^=\n]*)?=(?!\s*\[\s*\|)\s*[^\s\d\"'#;]",
    re.IGNORECASE | re.MULTILINE,
)
_LIST = re.compile(r"^[ \t]*+(\w++)[ \t]*+(?::[^=\n]*+)?=\s*+[\[(](?!\s*\|)", re.MULTILINE)


def _names(source: Source) -> dict[str, str]:
    """The variables that hold the clues, each with `rows` or `columns`."""
    lists = {match[1].lower() for match in _LIST.finditer(source.text, 0, KEYWORD_REACH)}
    found = {name: field for name in lists if (field := list_named(name))}
    usual = {_FIELD_OF[name] for name in lists & _FIELD_OF.keys()}
    others = {name: field for name, field in found.items() if field not in usual}
    return others | {name: f for name, f in _FIELD_OF.items() if f not in others.values()}


def _read(source: Source) -> list[Nonogram]:
    names = _names(source)
    limit_lists(source, r"\bNAME[ \t]*(?::[^=\n]*)?=\s*[\[(]", dict.fromkeys(names, MAX_SIDE))
    nodes = _assigned(source, names)
    clues = {}
    for field in ("rows", "columns"):
        name = next(name for name in names if names[name] == field)
        if (node := nodes.get(field)) is None:
            raise source.error(f"expected an assignment {name} = [...]", len(source.lines))
        try:
            clues[field] = _without_padding(ast.literal_eval(node))
        except (ValueError, TypeError, OverflowError, RecursionError):
            cause = f"{name} must be written out as lists of numbers; code is never run"
            raise source.error(cause, node.lineno) from None
    try:
        return [Nonogram(clues["rows"], clues["columns"])]
    except InputError as error:
        node = nodes[str(error.field[0])]
        if len(error.field) > 1 and isinstance(node, ast.List | ast.Tuple):
            node = node.elts[int(error.field[1])]
        raise source.error(error.cause, node.lineno) from None


def _without_padding(clues: Any) -> Any:
    """Constraint models fill the clues up to one length with zeros."""
    is_table = isinstance(clues, list) and all(isinstance(clue, list) for clue in clues)
    if not is_table or len(set(map(len, clues))) > 1:
        return clues
    return [[length for length in clue if length != 0] for clue in clues]


def _assigned(source: Source, names: Mapping[str, str]) -> dict[str, ast.expr]:
    """The expression that is assigned to each field at the top level."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(textwrap.dedent(source.text))
    except SyntaxError as error:
        raise source.error(f"invalid Python: {error.msg}", error.lineno) from None
    except (ValueError, RecursionError, MemoryError):
        raise source.error("invalid Python: it is nested too deeply, or is not text") from None
    nodes: dict[str, ast.expr] = {}
    for statement in module.body:
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ) if name.lower() in names:
                if nodes.setdefault(names[name.lower()], value) is not value:
                    raise source.error(f"{name} is assigned twice", statement.lineno)
            case ast.FunctionDef() | ast.ClassDef():
                pass
            case _:
                for name in filter(None, map(_changed_name, ast.walk(statement))):
                    if names.get(name.lower()) in nodes:
                        cause = f"{name} is changed by code, which is never run"
                        raise source.error(cause, statement.lineno)
    return nodes


def _changed_name(node: ast.AST) -> str | None:
    """The variable that the node assigns to, or whose list it alters."""
    match node:
        case ast.Name(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
            target: ast.AST = node
        case ast.Attribute(value=value, attr=method) if method in _LIST_CHANGES:
            target = value
        case _:
            return None
    while isinstance(target, ast.Subscript):
        target = target.value
    return target.id if isinstance(target, ast.Name) else None


def _recognises(source: Source) -> bool:
    has_usual_name = _ASSIGNMENT.search(source.text, 0, KEYWORD_REACH) is not None
    return has_usual_name or not _names(source).keys() <= _FIELD_OF.keys()


register(Format("python", "nonogram", (".py",), _recognises, _read, claim=sure_if_readable(_read)))
