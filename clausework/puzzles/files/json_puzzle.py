"""Our own format: a JSON object a puzzle, or a list of them."""

import dataclasses
import io
import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from clausework.errors import InputError
from clausework.puzzles import fields
from clausework.puzzles.families import families, family_named, family_names, shipped_family
from clausework.puzzles.fields import from_json
from clausework.puzzles.files.known_formats import Format, register
from clausework.puzzles.files.limits import limit_lists
from clausework.puzzles.files.source import Source
from clausework.puzzles.validation import Field, keyword_arguments

P = TypeVar("P", bound=object)

#: A file without a `version` has this one.
VERSION = 1
_FAMILY = re.compile(r'"family"\s*:\s*"([^"]*)"', re.I)
_FILLER = re.compile(r"[\s,:]*")
# Strings come first in both, so that nothing inside one is touched.
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(?P<junk>(?://|#)[^\n]*|/\*[\s\S]*?(?:\*/|\Z))")
_LAST_COMMA = re.compile(rf"{_STRING}|(?P<junk>,(?=\s*+[\]}}]))")


def _strict_text(text: str) -> str:
    """The text without the comments and last commas that people add, and with all its lines."""
    return _LAST_COMMA.sub(_kept, _without_comments(text))


def _without_comments(text: str) -> str:
    """Piece by piece, since `re.sub` would hold an object for every string and comment."""
    kept, start = io.StringIO(), 0
    for match in _COMMENT.finditer(text):
        if match["junk"]:
            kept.write(text[start : match.start()] + _kept(match))
            start = match.end()
    return kept.getvalue() + text[start:]


def _kept(match: re.Match[str]) -> str:
    return " " + "\n" * match[0].count("\n") if match["junk"] else match[0]


def parse_json(source: Source, *, keep_case: bool = False) -> Any:
    """The file's JSON value. A repeated key is an error, since one of the two would be lost."""

    def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        data: dict[str, Any] = {}
        for key, value in pairs:
            if (name := key if keep_case else key.lower()) in data:
                raise source.error(f"the key {key!r} stands twice in one object")
            data[name] = value
        return data

    try:
        with suppress(json.JSONDecodeError):  # clean files are spared the slow pass below
            return json.loads(source.text, object_pairs_hook=unique_keys)
        return json.loads(_strict_text(source.text), object_pairs_hook=unique_keys)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise source.error(f"invalid JSON: {error.msg}", error.lineno) from None
    except (RecursionError, ValueError):
        raise source.error("invalid JSON: nested too deeply, or a number is too long") from None


def puzzle_from_json(data: Any) -> object:
    """A puzzle of any family. Without the key `family`, the other keys tell which."""
    if not isinstance(data, Mapping):
        raise InputError("a puzzle is a JSON object")
    name = next((str(value) for key, value in data.items() if key.lower() == "family"), None)
    if name is not None and name not in family_names() and name.lower() in family_names():
        name = name.lower()
    is_users = name is not None and not family_named(name).is_shipped
    data = {
        key if is_users and key.lower() not in ("family", "version") else key.lower(): value
        for key, value in data.items()
    }
    if (version := data.pop("version", VERSION)) != VERSION:
        cause = f"this release reads version {VERSION} of the format, not {version!r}"
        raise InputError(cause, field=("version",))
    return from_json(family_named(_family_with_keys(data) if name is None else name), data)


def _family_with_keys(data: Mapping[str, Any]) -> str:
    """The family that has these keys, or else the one with most of them, to say what is wrong."""
    shared = {}
    for known in families():
        if dataclasses.is_dataclass(model := known.puzzle):  # a user's need not be
            with suppress(InputError):
                keyword_arguments(model, data, known.name)
                return known.name
            shared[known.name] = sum(field.name in data for field in dataclasses.fields(model))
    likeliest = [name for name in shared if shared[name] == max(shared.values())]
    if len(likeliest) == 1:
        return likeliest[0]
    keys = ", ".join(repr(key[:20]) for key in list(data)[:5]) or "none"
    raise InputError(f"the key 'family' is missing, and no family has these keys: {keys}")


def _line_of(text: str, field: Field) -> int:
    """The line on which the value at that path starts, or else its nearest container."""
    decode = json.JSONDecoder().raw_decode

    def next_token(position: int) -> int:
        filler = _FILLER.match(text, position)
        return filler.end() if filler else position

    start = next_token(0)
    for step in field:
        position, index = next_token(start + 1), 0
        while text[start] in "[{" and text[position] not in "]}":
            key: str | int = index
            if text[start] == "{":
                name, position = decode(text, position)
                key, position = name.lower(), next_token(position)
            if key == (step.lower() if isinstance(step, str) else step):
                start = position
                break
            position, index = next_token(decode(text, position)[1]), index + 1
    return text.count("\n", 0, start) + 1


def is_json(source: Source) -> bool:
    return re.match(r"\s*(\[\s*)?\{", _strict_text(source.text[:10_000])) is not None


def _read(source: Source) -> list[object]:
    # A user's fields keep their case, and may have the name of a list of ours but not its limit.
    is_users = any(not shipped_family(name.lower()) for name in _FAMILY.findall(source.text))
    if source.head is not source and not is_users:  # a small file need not wait for every family
        longest = {key: most for known in families() for key, most in known.longest.items()}
        limit_json_lists(source, longest)
    return read_objects(source, puzzle_from_json, keep_case=is_users)


def limit_json_lists(source: Source, longest: Mapping[str, int]) -> None:
    """Refuse lists that are longer than `longest` allows, before the file is parsed."""
    opening = r'"NAME"\s*:\s*\['
    limit_lists(source, opening, longest)
    if any(mark in source.text for mark in ("//", "/*", "#")):  # comments would hide the items
        limit_lists(source.with_text(_without_comments(source.text)), opening, longest)


def read_objects(source: Source, build: Callable[[Any], P], *, keep_case: bool = False) -> list[P]:
    """What `build` makes of the file's object, or of each in its list. Its errors get a line."""
    data = parse_json(source, keep_case=keep_case)
    puzzles = []
    for path, entry in _entries(data, build):
        try:
            puzzles.append(build(entry))
        except InputError as error:
            field = (*path, *error.field)
            raise source.error(error.cause, _line_of(_strict_text(source.text), field)) from None
    return puzzles


def _entries(data: Any, build: Callable[[Any], P]) -> list[tuple[Field, Any]]:
    """Each puzzle's object with its path. An object that is no puzzle may hold them under a key."""
    if isinstance(data, list):
        return [((index,), entry) for index, entry in enumerate(data)]
    is_unnamed = isinstance(data, dict) and "family" not in map(str.lower, data)
    keys = [key for key in data if isinstance(data[key], list | dict)] if is_unnamed else []
    if len(keys) == 1:
        inner = [((*keys, *path), entry) for path, entry in _entries(data[keys[0]], build)]
        if inner and all(isinstance(entry, dict) for _, entry in inner):
            with suppress(InputError):
                build(data)
                return [((), data)]
            return inner
    return [((), data)]


def _write(puzzles: Sequence[object]) -> str:
    objects = [json.dumps({**fields.to_json(puzzle), "version": VERSION}) for puzzle in puzzles]
    return (objects[0] if len(objects) == 1 else "[\n" + ",\n".join(objects) + "\n]") + "\n"


register(Format("json", None, (".json",), is_json, _read, _write))
