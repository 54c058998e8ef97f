"""The Python files that a result folder keeps: which they are, and what is left out of them."""

import ast
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from clausework.experiments.privacy import (
    SECRET_NAME,
    is_personal,
    personal_names,
    without_paths,
)
from clausework.user_code import HIDDEN, content_of, is_users_path

_COMMENT_OR_STRING = re.compile(r"""#[^\n]*|("{3}|'{3}|["'])(?:\\.|[^\\])*?\1""", re.DOTALL)
_PATH = re.compile(r"(?<![\w./)}\]])(?:file://|\.\.\.)?(?:/[\w.@+-]+){2,}")
#: They are the same on any machine, and a replay may need them.
_COMMON_PATH = re.compile(r"/(usr|s?bin|lib\w*|etc|dev|proc|sys)/|/tmp/[^/]+$")


def with_imports(sources: Mapping[str, bytes], folders: Sequence[str]) -> dict[str, bytes]:
    """With the user's files that these import: no run may have loaded one that a script had."""
    found, waiting = dict(sources), list(sources)
    while waiting:
        for path in _imported_by(importer := waiting.pop(), found[importer], folders):
            if path not in found and is_users_path(path) and (text := content_of(path)) is not None:
                found[path] = text
                waiting.append(path)
    return found


def _imported_by(path: str, source: bytes, folders: Sequence[str]) -> Iterator[str]:
    for node in ast.walk(_parsed(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, start = getattr(node, "level", 0), getattr(node, "module", None) or ""
            package = os.path.normpath(os.path.join(path, *[os.pardir] * level))
            for alias in node.names:
                parts = f"{start}.{alias.name}".strip(".").split(".")
                yield from _files_of(parts, [package] if level else folders)


def _files_of(parts: Sequence[str], folders: Sequence[str]) -> list[str]:
    """A module's own and those of the packages above it, from the first folder that has any."""
    for folder in folders:
        stems = (os.path.join(folder, *parts[: depth + 1]) for depth in range(len(parts)))
        paths = (stem + ending for stem in stems for ending in (".py", f"{os.sep}__init__.py"))
        if files := list(filter(os.path.isfile, paths)):
            return files
    return []


def _parsed(source: bytes) -> ast.Module:
    with suppress(SyntaxError, ValueError, RecursionError):
        return ast.parse(source)
    return ast.Module([], [])


def without_unused_text(sources: Mapping[str, bytes]) -> dict[str, bytes]:
    """Without the globals that are set to a secret, a path or a variable which no code can reach.

    >>> print(without_unused_text({"a": b"TOKEN = 'x'\\nN = 3"})["a"].decode())
    # TOKEN is left out: nothing here uses it.
    N = 3
    """
    bodies = {path: _parsed(source).body for path, source in sources.items()}
    idle = {node: ast.unparse(node) for body in bodies.values() for node in body}
    words = {""}
    while live := [node for node in idle if _only_defines(node) in words]:
        words.update(word for node in live for word in re.findall(r"\w+", idle.pop(node)))
    is_computed = not words.isdisjoint({"getattr", "globals", "vars", "eval", "__dict__"})
    private = SECRET_NAME if is_computed else rf"{SECRET_NAME}|key\b|environ|getenv|['\"]~?/\w"
    cleaned = {}
    for path, body in bodies.items():
        lines = sources[path].splitlines(keepends=True)
        spans = {node: range(node.lineno - 1, node.end_lineno or 0) for node in body}
        uses = Counter(line for span in spans.values() for line in span)
        for node, span in spans.items():
            is_unused = node in idle and not isinstance(node, ast.FunctionDef)
            is_alone = all(uses[line] == 1 for line in span)
            if is_unused and is_alone and re.search(f"(?i){private}", idle[node]):
                note = f"# {_only_defines(node)} is left out: nothing here uses it.\n"
                lines[span.start : span.stop] = [note.encode(), *[b"\n"] * (len(span) - 1)]
        cleaned[path] = b"".join(lines)
    return cleaned


def _only_defines(node: ast.stmt) -> str:
    """The name that the statement sets, if it has no other effect and needs no other global."""
    match node:
        case ast.FunctionDef(name=name, decorator_list=[], args=arguments):
            defaults = filter(None, (*arguments.defaults, *arguments.kw_defaults))
            return name if all(isinstance(each, ast.Constant) for each in defaults) else ""
        case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value) if value:
            needs = {each.id for each in ast.walk(value) if isinstance(each, ast.Name)}
            return name if needs <= {"os", "environ", "getenv", "Path", "pathlib"} else ""
    return ""


def without_folders(source: bytes, folders: Iterable[str]) -> bytes:
    """Without the way to these folders or to any other. A replay finds its copies by name.

    >>> without_folders(b"open('/data/ann/sets/w.txt')", ["/data/ann/sets"])
    b"open('.../sets/w.txt')"
    >>> without_folders(b"f('/home/bo/w.txt', a /b/c, '/dev/null')  # /far/away/x", [])
    b"f('.../w.txt', a /b/c, '/dev/null')  # .../x"
    """
    short = {f: "" if is_personal(n := os.path.basename(f)) else f"/{n}" for f in folders}
    above = (str(parent) for folder in short for parent in Path(folder).parents)
    known = [f for f in (*short, *above) if f.count("/") > 1] + [os.path.expanduser("~")]
    for folder in sorted(set(known) - {"/"}, key=len, reverse=True):
        pattern = rb"(?<![\w./)}])%s(?![\w.-])" % re.escape(os.fsencode(folder))
        source = os.fsencode(HIDDEN + short.get(folder, "")).join(re.split(pattern, source))
    return os.fsencode(_COMMENT_OR_STRING.sub(_anonymous, os.fsdecode(source)))


def _anonymous(found: re.Match[str]) -> str:
    text = _PATH.sub(_shortened, found[0])
    if found[1] or text.startswith("#!"):
        return text
    return personal_names().sub(HIDDEN, without_paths(text))


def _shortened(found: re.Match[str]) -> str:
    """Text that only looks like a path stays, as does the end of one that is joined to a folder."""
    start, top, *rest = (path := found[0].removeprefix("file://")).split("/")
    is_home = top in ("home", "Users")
    is_here = not start and top.strip(".") and os.path.isdir(f"/{top}")
    if is_home or any(map(is_personal, (top, *rest))) or (is_here and not _COMMON_PATH.match(path)):
        is_name = is_personal(rest[-1]) or (is_home and len(rest) == 1)
        return HIDDEN if is_name else f"{HIDDEN}/{rest[-1]}"
    return found[0]
