"""Clues under headings that name their lists: `ROWS:`, `[Row clues]`, or `rows =` in `[clues]`.

The last is the INI of pynogram and the TOML of nonogrid. Their values are plain lines of clues, so
reading by lines serves both, and keeps the line numbers for messages.
"""

import re
from collections.abc import Iterator, Sequence

from clausework.puzzles.files.limits import limit_lines
from clausework.puzzles.files.source import Source
from clausework.puzzles.nonogram import Nonogram
from clausework.puzzles.nonogram.formats.clues import (
    Text,
    assemble,
    counted_lines,
    list_named,
    parse_clue,
    parse_side,
    uncommented,
    uncounted_lines,
)
from clausework.puzzles.validation import MAX_SIDE

_HEADING = re.compile(r'\[?([A-Za-z][A-Za-z_ -]{1,20}?)[\]\s",;:]*+(\d{1,9})?[\s",;:]*+')
_SECTION = re.compile(r"\[([^\[\]]*)\]")
_KEY = re.compile(r"([A-Za-z_]+)\s*[=:](.*)")
_CLUES_SECTION = re.compile(r"^[ \t]*\[clues\]", re.IGNORECASE | re.MULTILINE)
_SIZE_KEY = re.compile(r'^[ \t"]*(width|height)\b', re.IGNORECASE | re.MULTILINE)
_FIRST_WORDS = re.compile(r'^[ \t"]*+(\[?[A-Za-z].{2,60})$', re.MULTILINE)
_COLOUR = re.compile(r"(\w+)\s*=\s*\(([^()]*)\)")
_LISTS = ("rows", "columns")

#: The lines of each list, the first of them being what follows the name in its heading.
_Lists = dict[str, list[Text]]


def has_headings(source: Source) -> bool:
    """Headings with a width or a height make a `.non` file, which has a reader of its own."""
    text = source.head.text
    if _CLUES_SECTION.search(text):
        return True
    lines = uncommented([(0, match[1]) for match in _FIRST_WORDS.finditer(text)])
    headings = [match for _, line in lines if (match := _HEADING.fullmatch(line))]
    named = {list_named(match[1]) for match in headings}
    if not named >= set(_LISTS) or _SIZE_KEY.search(text):
        return False
    return not any(match[2] and match[1].lower() in _LISTS for match in headings)


def read_under_headings(source: Source) -> Nonogram:
    limit_lines(source)
    has_keys = _CLUES_SECTION.search(source.head.text)
    lists = _under_keys(source) if has_keys else _under_titles(source)
    for name in _LISTS:
        if name not in lists:
            raise source.error(f"the list of {name} is missing", len(source.lines))
    if has_keys:
        texts = [list(_between_commas(lists[name])) for name in _LISTS]
    else:
        texts = _one_a_line(source, lists)
    rows, columns = ([parse_clue(source, x, suffix=r"[^\W\d_]*") for x in part] for part in texts)
    return assemble(source, rows, columns, _palette(source))


def _start(source: Source, lists: _Lists, name: str, heading: Text) -> list[Text]:
    if name in lists:
        raise source.error(f"there are two lists of {name}; keep one puzzle a file", heading[0])
    return lists.setdefault(name, [heading])


def _under_titles(source: Source) -> _Lists:
    lists: _Lists = {}
    current: list[Text] = []
    for number, text in uncommented(source.lines):
        heading = _HEADING.fullmatch(text)
        if heading and (name := list_named(heading[1])):
            current = _start(source, lists, name, (number, heading[2] or ""))
        elif text.lower() == "[dimensions]":
            current = _start(source, lists, "sizes", (number, ""))
        elif _SECTION.fullmatch(text) and not text[1:2].isdigit():
            current = []
        else:
            current.append((number, text))
    return lists


def _one_a_line(source: Source, lists: _Lists) -> list[list[Text]]:
    dimensions = [line for line in lists.get("sizes", ()) if line[1]]
    counted = {}
    for index, name in enumerate(_LISTS):
        heading, *lines = lists[name]
        if heading[1] or len(dimensions) == 2:
            size = parse_side(source, "size", heading if heading[1] else dimensions[index])
            counted[name] = counted_lines(source, lines, size, name, heading[0])
    others = iter(uncounted_lines(source, [lists[n][1:] for n in _LISTS if n not in counted]))
    return [counted.get(name) or next(others) for name in _LISTS]


def _under_keys(source: Source) -> _Lists:
    lists: _Lists = {}
    current: list[Text] = []
    section = ""
    for number, line in source.lines:
        text = re.sub(r"[#;].*", "", line).strip()
        if heading := _SECTION.fullmatch(text):
            section, current = heading[1].lower(), []
        elif not (key := _KEY.fullmatch(text)):
            current.append((number, text))
        elif section == "clues" and (name := list_named(key[1])):
            current = _start(source, lists, name, (number, key[2]))
        else:
            current = []
    return lists


def _between_commas(lines: Sequence[Text]) -> Iterator[Text]:
    for number, text in lines:
        for part in text.split(",", maxsplit=2 * MAX_SIDE):
            if clue := part.strip("\"' \t"):
                yield number, clue


def _palette(source: Source) -> dict[str, str]:
    """From lines such as `r = (red) %`. The colour is a name, six hex digits or three numbers."""
    palette = {}
    for _, text in source.lines:
        for name, colour in () if text.startswith(("#", ";")) else _COLOUR.findall(text):
            if len(parts := re.findall(r"\b\d{1,3}\b", colour)) == 3:
                colour = "".join(f"{int(part):02x}" for part in parts)
            palette[name] = re.sub(r"^(?=[0-9a-fA-F]{6}$)", "#", colour.strip())
    return palette
