"""Puzzles to files, and the two ways to write any file: by its name, or inside a folder."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from clausework.errors import InputError
from clausework.puzzles.families import family_of
from clausework.puzzles.fields import as_puzzle
from clausework.puzzles.files.known_formats import format_named, formats
from clausework.puzzles.files.reading import read, read_all


def serialise(puzzles: Sequence[object], format_name: str) -> bytes:
    """The content of a file of that format that holds the puzzles."""
    file_format = format_named(format_name)
    if file_format.write is None:
        raise InputError(f"the {file_format.name} format can be read, but not written")
    for puzzle in puzzles:
        if file_format.family not in (None, family_of(puzzle).name):
            raise InputError(
                f"the {file_format.name} format cannot hold a {family_of(puzzle).name} puzzle"
            )
    content = file_format.write(puzzles)
    return content.encode() if isinstance(content, str) else content


def write(
    puzzles: object | Sequence[object],
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
) -> None:
    """Save a puzzle or a collection, in the format of the extension unless one is given."""
    several: Any = [puzzles] if as_puzzle(puzzles) is not None else puzzles
    collection = list(map(read, several))
    if not collection:
        raise InputError("there is no puzzle to write", os.fspath(path))
    save(
        path,
        serialise(collection, format or format_of(os.fspath(path), family_of(collection[0]).name)),
    )


def convert(
    source: str | os.PathLike[str],
    target: str | os.PathLike[str],
    *,
    to: str | None = None,
    **reading: Any,
) -> None:
    """Rewrite a file's puzzles in the format `to`, by default that of the target's extension."""
    write(read_for(source, target, to, **reading), target, format=to)


def read_for(
    source: str | os.PathLike[str], target: str | os.PathLike[str], to: str | None, **reading: Any
) -> list[object]:
    """The puzzles to convert. A target of one family settles a doubt about the source."""
    extension = os.path.splitext(target)[1].lower()
    targets = [format_named(to)] if to else [f for f in formats() if extension in f.extensions]
    if len(targets) == 1 and any(f.on_request and f.family == targets[0].family for f in formats()):
        reading["family"] = reading.get("family") or targets[0].family
    return list(read_all(source, **reading).values())


def save(path: str | os.PathLike[str], content: bytes) -> None:
    """Write a file that the user named, whole or not at all. It may be a link."""
    with _writing(path):
        # A device or a pipe cannot be replaced, and holds nothing to lose.
        if os.path.exists(path) and not os.path.isfile(path):
            Path(path).write_bytes(content)
        else:
            _replace(Path(os.path.realpath(path)), content)


def save_inside(folder: Path, name: str, content: bytes) -> None:
    """Write a file of a folder that may be someone else's work, and touch nothing outside it.

    A symbolic or hard link of that name is replaced, not written through.
    """
    path = inside(folder, os.path.dirname(name)) / os.path.basename(name)
    with _writing(path):
        _replace(path, content)


def inside(folder: Path, name: str) -> Path:
    """`folder / name`, unless a link or `..` takes that out of the folder."""
    path = folder / name
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)):
        cause = f"it leads out of {folder}, and nothing is written there; remove it or make a copy"
        raise InputError(cause, str(path))
    return path


def _replace(path: Path, content: bytes) -> None:
    """Through a new file, so that a failure never destroys the old one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.parent / f".{os.urandom(8).hex()}.part"
    try:
        with open(draft, "xb") as file:
            file.write(content)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _writing(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror}", os.fspath(path)) from None


def format_of(path: str, family: str) -> str:
    extension = os.path.splitext(path)[1].lower()
    writers = [file_format for file_format in formats(family) if file_format.write]
    for file_format in writers:
        if extension in file_format.extensions:
            return file_format.name
    names = ", ".join(file_format.name for file_format in writers)
    raise InputError(f"its extension names no {family} format; choose one of {names}", path)
