"""From what a user names to puzzles: files, `FILE#N`, `-` and `example:FAMILY`."""

import glob
import logging
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from clausework.errors import InputError, unknown_name
from clausework.options import options_of, settle
from clausework.puzzles import display
from clausework.puzzles.families import family_named, family_of
from clausework.puzzles.fields import as_puzzle
from clausework.puzzles.files.known_formats import (
    Claim,
    Format,
    format_named,
    formats,
    has_suffix,
    own_formats,
    reading_options,
)
from clausework.puzzles.files.limits import other_kind
from clausework.puzzles.files.source import DOUBT, Source
from clausework.puzzles.sampling import example_of
from clausework.puzzles.validation import SIDE_LIMIT
from clausework.registry import load_entry_points

#: An object of a family's class, or the name of a file.
PuzzleLike = object

#: Gets one line a file, which says what was read. Commands print it.
READING_LOG = logging.getLogger("clausework.reading")
#: The `likeness` from which a format may speak for a file that it does not recognise.
_LIKELY = 0.5
#: A code block, copied whole from Markdown.
_FENCED = re.compile(r"(\s*+)```\w*+[ \t]*+(\n[^`]*+)```\s*+")
_NAMES_ITS_FAMILY = re.compile(r'\s*+[\[{].*?"family"\s*:', re.DOTALL)
#: These say nothing of the family.
_COMMON_EXTENSIONS = (".txt", ".csv")


class _Reading(NamedTuple):
    puzzles: Sequence[object]
    notes: Mapping[str, int]


def read(
    source: PuzzleLike, *, family: str | None = None, format: str | None = None, **options: Any
) -> Any:
    """One puzzle. Family and format are detected from the content unless given.

    `options` settle what a format leaves open, such as a size that the file does not give.

    >>> read("example:nonogram").shape
    (5, 5)
    """
    if not isinstance(source, str | os.PathLike):
        if (puzzle := as_puzzle(source)) is None:
            raise InputError(f"expected a puzzle or a file's name, not {source!r:.60}")
        return puzzle
    puzzles = list(read_all(source, family=family, format=format, **options).values())
    if len(puzzles) > 1:
        name = os.fspath(source)
        raise InputError(f"it holds {len(puzzles)} puzzles; pick one, as in {name}#1", name)
    return puzzles[0]


def read_all(
    source: str | os.PathLike[str],
    *,
    family: str | None = None,
    format: str | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Every puzzle of a file, by a name that `read` accepts: `FILE`, or `FILE#N` from 1."""
    name = os.fspath(source)
    if family is not None:
        family_named(family)
    path, number = name, None
    if not os.path.exists(name) and (match := re.fullmatch(r"(.+)#(\d{1,9})", name)):
        path, number = match[1], int(match[2])
    if path.startswith("example:") and not os.path.exists(path):
        puzzles: Sequence[object] = [example_of(family_named(path.removeprefix("example:")))]
    else:
        given = {key: value for key, value in options.items() if value is not None}
        puzzles = parse(Source.open(path), family, format, given)
    for puzzle in puzzles:
        if family not in (None, family_of(puzzle).name):
            raise InputError(
                f"it holds a {family_of(puzzle).name} puzzle, not a {family} puzzle", path
            )
    if number is not None:
        if not 1 <= number <= len(puzzles):
            raise InputError(f"no puzzle #{number}: it holds #1 to #{len(puzzles)}", path)
        return {name: puzzles[number - 1]}
    if len(puzzles) == 1:
        return {name: puzzles[0]}
    return {f"{name}#{index}": puzzle for index, puzzle in enumerate(puzzles, 1)}


def files_named(name: str, base: Path = Path(), family: str | None = None) -> list[str]:
    """From `base`: those of a glob, those of a folder with a known suffix, or else that one."""
    pattern, number = name, ""
    if match := re.fullmatch(r"(.+)(#\d+)", name):
        pattern, number = match.groups()
    if is_folder := name != "" and os.path.isdir(base / name):
        pattern, number = os.path.join(glob.escape(name), "*"), ""
    elif any(os.path.exists(base / n) for n in (name, pattern)) or not re.search(r"[*?[]", pattern):
        return [name]
    files = [p for p in glob.glob(pattern, root_dir=base, recursive=True) if (base / p).is_file()]
    if is_folder:
        load_entry_points()
        known = formats(family)
        files = [path for path in files if any(has_suffix(path, f) for f in known)]
    if not files:
        cause = f"the folder {name} has no puzzle file" if is_folder else f"no file matches {name}"
        raise InputError(cause, field=("files",))
    return [path + number for path in sorted(files)]


def parse(
    source: Source, family: str | None, format_name: str | None, options: Mapping[str, Any]
) -> Sequence[object]:
    """The puzzles in a file's content. Never guesses between two readings that differ."""
    if not source.text.strip():
        raise source.error("the file is empty")
    if fenced := _FENCED.fullmatch(source.text):
        source = source.with_text(fenced[1] + fenced[2])
    format_name = format_name or _own_format_of(source, family)
    known = [f for f in formats(family) if family or not f.on_request]
    certain = [] if format_name else [f for f in known if f.unmistakable and f.recognises(source)]
    if format_name is not None:
        recognised = candidates = [format_named(format_name, family)]
    else:
        recognised = certain or _recognising(known, source)
        candidates = _candidates(source, recognised or _owners(known, source), options)
    try:
        name, reading = _only_reading(source, candidates, options)
    except InputError as error:
        if format_name is None and family is None:
            _suggest_family(source, options, if_readable=False)
        has_clear_extension = candidates and source.extension not in _COMMON_EXTENSIONS
        if recognised or has_clear_extension or error.cause.endswith(SIDE_LIMIT):
            raise
        raise _likeliest_fault(source, known, options) from None
    if format_name is None and (doubt := _doubt(reading.notes)):
        raise source.error(f"ambiguous: {doubt}; --format {name} reads it so")
    is_settled = family or format_name or certain or _NAMES_ITS_FAMILY.match(source.text)
    lookalikes = [] if is_settled else _lookalikes(source)
    _announce(source, name, reading, lookalikes)
    return reading.puzzles


def _own_format_of(source: Source, family: str | None) -> str | None:
    """That of the family which is named or has the file's suffix, unless the file is our JSON."""
    if source.extension and not any(has_suffix(source.name, f) for f in formats()):
        load_entry_points()  # an installed family may have it
    names = [
        own.name
        for own in own_formats()
        if own.family == family or (family is None and has_suffix(source.name, own))
    ]
    if not names or _NAMES_ITS_FAMILY.match(source.text):
        return None
    if len(names) > 1:
        choices = " or ".join(f"--family {name}" for name in names)
        raise source.error(f"ambiguous: several families have its suffix; say {choices}")
    return names[0]


def _recognising(known: list[Format], source: Source) -> list[Format]:
    """The formats that the content may have, where none is unmistakable."""
    if source.is_binary:
        raise source.error("it is not text, nor an image or array in a known format")
    recognised = [f for f in known if f.recognises(source)]
    if kind := other_kind(source):
        recognised = [f for f in recognised if not f.guesses and _can_read(f, source, {})]
        if not recognised:
            raise source.error(f"it holds {kind}, and no format reads that as a puzzle")
    return recognised


def _doubt(notes: Mapping[str, int]) -> str | None:
    return next((remark for remark, level in notes.items() if level == DOUBT), None)


def _only_reading(
    source: Source, candidates: list[Format], options: Mapping[str, Any]
) -> tuple[str, _Reading]:
    """A format's name, and what it and every other candidate that reads the file make of it."""
    readings, errors = {}, []
    # A mistake in a file that is what its extension says must not turn it into another.
    by_extension = _owners(candidates, source)
    for candidate in by_extension or candidates:
        try:
            readings[candidate.name] = _read_as(candidate, source, options)
        except InputError as error:
            errors.append((candidate.likeness(source), error.line or 0, error))
    if not candidates:
        raise source.error("no format recognises it")
    if not readings or (errors and by_extension):
        failure = max(errors, key=lambda ranked: ranked[:2])[-1]
        for other in (f for f in candidates if by_extension and f not in by_extension):
            if _can_read(other, source, options):
                advice = f"if its extension is wrong, --format {other.name} reads it"
                failure = source.error(f"{failure.cause}; {advice}", failure.line)
        raise failure
    (name, first), *others = readings.items()
    if any(list(other.puzzles) != list(first.puzzles) for _, other in others):
        choices = " or ".join(f"--format {name}" for name in sorted(readings))
        raise source.error(f"ambiguous: it can be read in more than one way; say {choices}")
    return name, first


def _likeliest_fault(source: Source, known: list[Format], options: Mapping[str, Any]) -> InputError:
    """Why a file that no format recognises is refused, in the words of the one it is most like."""
    likeliest = max(known, key=lambda f: f.likeness(source))
    if likeliest.likeness(source) < _LIKELY:
        _suggest_family(source, options, if_readable=True)
        return source.error("not a puzzle in a known format; --format names one to try")
    try:
        _read_as(likeliest, source, options)
    except InputError as error:
        return error
    return source.error(f"it may be a {likeliest.family}; say --format {likeliest.name}")


def _suggest_family(source: Source, options: Mapping[str, Any], if_readable: bool) -> None:
    """Refuse a file that has the marks of a family that must be named, or is readable as one."""
    for other in _lookalikes(source):
        is_sure = other.claim(source) == Claim.SURE
        if is_sure or (if_readable and _can_read(other, source, options)):
            raise source.error(f"it may be a {other.family}; say --family {other.family}") from None


def _lookalikes(source: Source) -> list[Format]:
    """The formats that would be tried if their family were named."""
    with suppress(InputError):
        return [f for f in formats() if f.on_request and f.recognises(source)]
    return []


def _announce(source: Source, name: str, reading: _Reading, lookalikes: list[Format]) -> None:
    puzzles, remarks = reading.puzzles, list(reading.notes)
    kinds = {f"{family_of(p).name}, {display.extent(p)}" for p in puzzles}
    if len(kinds) > 1:
        kinds = {f"{family_of(p).name}, several sizes" for p in puzzles}
    count = f"{len(puzzles):,} puzzles: " if len(puzzles) > 1 else ""
    for other in sorted({str(f.family) for f in lookalikes} - {family_of(puzzles[0]).name}):
        remarks.append(f"if a {other} is meant, say --family {other}")
    what = f"read {count}{'; '.join(sorted(kinds))}, format {name}"
    level = min(logging.WARNING, max(reading.notes.values(), default=logging.INFO))
    READING_LOG.log(level, "%s: %s", source.name, "; ".join([what, *remarks]))


def _owners(candidates: list[Format], source: Source) -> list[Format]:
    return [f for f in candidates if source.extension in f.extensions]


def _candidates(source: Source, found: list[Format], options: Mapping[str, Any]) -> list[Format]:
    """The formats that the content most likely has. An option that only some take favours those."""
    helped = [f for f in found if options.keys() & options_of(f.read).keys()]
    return _strongest(helped or found, source)


def _strongest(candidates: list[Format], source: Source) -> list[Format]:
    if len(candidates) <= 1:
        return candidates
    # An extension that only one of them has makes up for a weak claim.
    owners = _owners(candidates, source)
    claims = [max(f.claim(source), Claim.FAIR if owners == [f] else Claim.WEAK) for f in candidates]
    return [f for f, claim in zip(candidates, claims, strict=True) if claim == max(claims)]


def _read_as(file_format: Format, source: Source, options: Mapping[str, Any]) -> _Reading:
    # One command may name files of several formats, so each reader takes the options it knows.
    accepted = options_of(file_format.read)
    if strangers := options.keys() - accepted.keys():
        known = reading_options()
        for name in strangers - known.keys():
            raise unknown_name("reading option", name, known)
    source.notes.clear()
    try:
        mine = {name: value for name, value in options.items() if name in accepted}
        puzzles = file_format.read(source, **settle(accepted, mine, file_format.name))
    except InputError as error:
        cause = error.cause
        if (doubt := _doubt(source.notes)) and not cause.endswith(SIDE_LIMIT):
            cause += f"; {doubt}"
        raise source.error(cause, error.line) from None
    if not puzzles:
        raise source.error("it holds no puzzle")
    if strangers:
        _refuse_other_question({name: options[name] for name in strangers}, puzzles, source)
        _warn_of_unused(strangers, family_of(puzzles[0]).name, source)
    return _Reading(puzzles, dict(source.notes))


def _can_read(file_format: Format, source: Source, options: Mapping[str, Any]) -> bool:
    with suppress(InputError):
        return bool(_read_as(file_format, source, options))
    return False


def _refuse_other_question(
    unused: Mapping[str, Any], puzzles: Sequence[object], source: Source
) -> None:
    """The options of a family's own reader are part of the question, which a saved puzzle fixes."""
    for puzzle in puzzles:
        if not (family := family_of(puzzle)).suffixes:
            continue
        own = options_of(family.read)
        for name in sorted(unused.keys() & (own.keys() - set(family.setting_names))):
            if (value := own[name].parse(unused[name])) != getattr(puzzle, name, None):
                raise source.error(
                    f"it holds a whole puzzle, which cannot be read with {own[name].name} {value}; "
                    f"that option is for {' and '.join(family.suffixes)} files"
                )


def _warn_of_unused(options: set[str], family: str, source: Source) -> None:
    """An option of the puzzle's own family looks as if it had changed the puzzle."""
    for name in sorted(options & reading_options(family).keys()):
        flag = name.replace("_", "-")
        source.note(f"the reading option {flag} has no effect on a file in this format", warn=True)
