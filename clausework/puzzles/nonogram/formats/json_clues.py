"""Other programs' JSON: the two lists under any of their names, beside keys that we do not know."""

import dataclasses
import difflib
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from clausework.errors import InputError, unknown_name
from clausework.puzzles.files.json_puzzle import (
    is_json,
    limit_json_lists,
    puzzle_from_json,
    read_objects,
)
from clausework.puzzles.files.known_formats import Claim, Format, register
from clausework.puzzles.files.source import Source
from clausework.puzzles.nonogram import Nonogram
from clausework.puzzles.nonogram.formats.clues import list_named
from clausework.puzzles.nonogram.model import UNDECIDED
from clausework.puzzles.validation import MAX_SIDE

_FIELDS = {field.name for field in dataclasses.fields(Nonogram)}
_SIZES = {"height": "rows", "rowcount": "rows", "width": "columns", "columncount": "columns"}
_KEY = re.compile(r'"([\w -]{1,40})"\s*:\s*(\[?)')
#: The cells of `content`, as Thomas Rosenau's nonogram-solver writes them.
_CELLS = {0: UNDECIDED, 1: 1, -1: 0}
#: How like one of our own keys another must be to be taken for a slip.
_SLIP = 0.8


def _keys(source: Source) -> dict[str, bool]:
    """Each key at any depth, and whether it has a list."""
    found: dict[str, bool] = {}
    for match in _KEY.finditer(source.text):
        found[match[1].lower()] = found.get(match[1].lower(), False) or bool(match[2])
    return found


def _recognises(source: Source) -> bool:
    """A file that names its family is ours, in which an unknown key is a mistake."""
    if not is_json(source):
        return False
    keys = _keys(source)
    lists = {list_named(key) for key, has_list in keys.items() if has_list}
    is_ours = keys.keys() <= {*_FIELDS, "version"} or ("family" in keys and "content" not in keys)
    return lists >= {"rows", "columns"} and not is_ours


def _read(source: Source) -> list[Nonogram]:
    if names := [key for key in _keys(source) if list_named(key)]:
        limit_json_lists(source, dict.fromkeys(names, MAX_SIDE))
    return read_objects(source, lambda data: _puzzle(source, data))


def _puzzle(source: Source, data: Any) -> Nonogram:
    if not isinstance(data, Mapping) or str(data.get("family", "nonogram")).lower() != "nonogram":
        raise InputError("expected a JSON object with the clues of a nonogram")
    key_of = {key: key for key in data if key in _FIELDS and not isinstance(data[key], int)}
    for key, value in data.items():
        name = list_named(key)
        if name and isinstance(value, list) and key_of.setdefault(name, key) != key:
            raise InputError(f"both {key_of[name]!r} and {key!r} give the {name}", field=(key,))
    sizes = {key: name for key in data if (name := _SIZES.get(key) or list_named(key))}
    sizes = {key: name for key, name in sizes.items() if isinstance(data[key], int)}
    _note_unused(source, data.keys() - {*key_of.values(), *sizes, "content", "family"})
    try:
        puzzle = Nonogram.from_json(
            {
                name: _clues(data[key]) if list_named(name) else data[key]
                for name, key in key_of.items()
            }
        )
    except InputError as error:
        field = tuple(key_of.get(str(step), step) for step in error.field)
        raise InputError(error.cause, field=field) from None
    for key, name in sizes.items():
        if data[key] != (count := len(getattr(puzzle, name))):
            raise InputError(f"{key} is {data[key]}, but there are {count} {name}", field=(key,))
    return _with_content(puzzle, data["content"]) if data.get("content") else puzzle


def _clues(value: Any) -> Any:
    """The lists with `2.0` and `"2"` as 2. Whatever else is wrong, the model says."""

    def length(block: Any) -> Any:
        is_whole = isinstance(block, float | str) and re.fullmatch(r"[0-9]{1,9}(\.0)?", str(block))
        return int(float(block)) if is_whole else block

    if not isinstance(value, list):
        return value
    return [list(map(length, clue)) if isinstance(clue, list) else clue for clue in value]


def _note_unused(source: Source, keys: set[str]) -> None:
    for key in sorted(keys):
        if difflib.get_close_matches(key, _FIELDS, cutoff=_SLIP):
            raise InputError(unknown_name("nonogram key", key, _FIELDS).cause, field=(key,))
    if keys:
        source.note(f"ignored the keys {', '.join(repr(key[:20]) for key in sorted(keys)[:8])}")


def _with_content(puzzle: Nonogram, content: Any) -> Nonogram:
    cells = puzzle.height * puzzle.width
    is_complete = isinstance(content, list) and len(content) == cells
    if not is_complete or any(type(cell) is not int or cell not in _CELLS for cell in content):
        cause = f"content must list {cells} cells, each 0 (open), 1 (painted) or -1 (background)"
        raise InputError(cause, field=("content",))
    if puzzle.givens is not None:
        raise InputError("both 'givens' and 'content' give cells", field=("content",))
    return puzzle.with_givens(puzzle.solution_of([_CELLS[cell] for cell in content]).grid)


def _claim(source: Source) -> Claim:
    """A user's own family may have rows and columns too."""
    if source.head is source:
        with suppress(InputError):
            read_objects(source, puzzle_from_json)
            return Claim.WEAK
    return Claim.SURE


register(Format("json-clues", "nonogram", (".json",), _recognises, _read, claim=_claim))
