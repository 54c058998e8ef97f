"""The append-only record of a result folder, from which all else is derived.

It is one JSON object a line, and `record` names its kind: `journal` (the version), `puzzle`,
`plan` (the last is the current one), `code` (see `keeping`), `environment` and `run`. A line counts
once its newline is written, so a kill or a full disk can only lose the line that was being written.
"""

import json
import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clausework.errors import InputError
from clausework.methods.plugins import refuse_while_loading
from clausework.puzzles.files.writing import inside
from clausework.worker import system
from clausework.worker.messages import write_all

VERSION = 1
FILE_NAME = "journal.jsonl"
CODE_FOLDER = "code"
#: What is written beside the journal. A `spec.toml` of the user's is left as it is.
_DERIVED = ("runs.csv", "report.html", "environment.json", "tables", "plots", CODE_FOLDER)
_SECONDS_PER_SYNC = 0.5
_HEADER_START = b'{"record":"journal",'


@dataclass
class Contents:
    plans: list[dict[str, Any]] = field(default_factory=list)
    environments: list[dict[str, Any]] = field(default_factory=list)
    #: Each puzzle's record by digest, unparsed: only a replay needs one.
    puzzles: dict[str, str] = field(default_factory=dict)
    #: Every result of each run, oldest first.
    runs: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    #: Every description of the user's code, and the last under each plan, by its place in `plans`.
    code: list[dict[str, Any]] = field(default_factory=list)
    code_of_plans: dict[int, dict[str, Any]] = field(default_factory=dict)
    #: The place of the plan under which each run was last made, and the code of that moment.
    origins: dict[str, tuple[int, dict[str, Any] | None]] = field(default_factory=dict)
    #: The length of the whole lines.
    intact_bytes: int = 0

    @property
    def current_code(self) -> dict[str, Any] | None:
        return self.code_of_plans.get(len(self.plans) - 1)

    def add(self, kind: str, record: dict[str, Any]) -> None:
        """Kinds of a later version are passed over."""
        if kind == "run":
            shared = {sys.intern(key): value for key, value in record.items()}
            self.runs.setdefault(record["run"], []).append(shared)
            self.origins[record["run"]] = len(self.plans) - 1, self.current_code
        elif kind == "code":
            _check_code(record)
            self.code.append(record)
            self.code_of_plans[len(self.plans) - 1] = record
        elif kind == "puzzle":
            self.puzzles[record["digest"]] = json.dumps(record["puzzle"])
        elif kind == "plan":
            self.plans.append(record)
        elif kind == "environment":
            self.environments.append(record)


def _check_code(record: dict[str, Any]) -> None:
    """Raise one of the errors of a damaged line unless all its names can be paths."""
    names = [record["name"], *record["files"].keys()]
    for plugin in record["plugins"]:
        names += [plugin["file"], *plugin["folders"]]
    names += [*record.get("data", ()), *record.get("left_out", ()), record.get("folder") or ""]
    names += record.get("variables", {}).keys()
    if script := record["script"]:
        names += [script["python"], *script["folders"]]
    if "\0" in "".join(names):
        raise ValueError(names)


def read_journal(folder: Path) -> Contents:
    """What the journal holds, even while it is being written; nothing if there is none."""
    path, contents = folder / FILE_NAME, Contents()
    try:
        with open(path, "rb") as file:
            for number, line in enumerate(file, 1):
                if number == 1:
                    _check_header(line, path)
                if line.endswith(b"\n"):
                    contents.intact_bytes += len(line)
                    _take(contents, line, f"{path}:{number}")
    except FileNotFoundError:
        pass
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", str(path)) from None
    return contents


def _check_header(line: bytes, path: Path) -> None:
    if not line.endswith(b"\n") and _HEADER_START.startswith(line[: len(_HEADER_START)]):
        return
    try:
        header = json.loads(line)
        is_ours, is_newer = header["record"] == "journal", header["version"] > VERSION
    except (ValueError, KeyError, TypeError):
        is_ours = is_newer = False
    if not is_ours or is_newer:
        cause = "a newer Clausework wrote it" if is_ours else "not a journal of Clausework's"
        raise InputError(cause, str(path), 1)


def _take(contents: Contents, line: bytes, place: str) -> None:
    try:
        record = json.loads(line)
        contents.add(record.pop("record"), record)
    except (ValueError, KeyError, TypeError, AttributeError):
        if line.strip():
            logging.getLogger("clausework").warning("%s: skipping a damaged line", place)


class Journal:
    """A journal that this process alone may add to."""

    def __init__(self, folder: Path, descriptor: int, is_temporary: bool) -> None:
        self.folder, self._descriptor, self.is_temporary = folder, descriptor, is_temporary
        self._synced = time.monotonic()
        self.contents = read_journal(folder)
        with _writing(folder):
            os.ftruncate(descriptor, self.contents.intact_bytes)
        if not self.contents.intact_bytes:
            self.append("journal", {"version": VERSION})

    def append(self, kind: str, record: dict[str, Any]) -> None:
        """The line survives a kill at once. Against a power cut it is synced in batches."""
        line = json.dumps({"record": kind, **record}, separators=(",", ":")) + "\n"
        with _writing(self.folder):
            write_all(self._descriptor, line.encode())
            if time.monotonic() - self._synced > _SECONDS_PER_SYNC:
                os.fsync(self._descriptor)
                self._synced = time.monotonic()
        self.contents.add(kind, record)


@contextmanager
def open_journal(folder: Path, *, is_temporary: bool = False) -> Iterator[Journal]:
    """The lock is the kernel's, so it ends with the process and is never left behind."""
    if not is_temporary:  # a script that is given as a plug-in would make its study anew
        refuse_while_loading()
    with _writing(folder):
        _refuse_unless_ours(folder)
        folder.mkdir(parents=True, exist_ok=True)
        path = inside(folder, FILE_NAME)
        descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
    try:
        with _writing(folder):
            if os.fstat(descriptor).st_nlink > 1:
                cause = "it is a hard link, so another file would change too; put a copy there"
                raise InputError(cause, str(path))
            if not system.try_lock(descriptor):
                raise InputError("another runner is using this folder", str(folder))
        yield Journal(folder, descriptor, is_temporary)
        with _writing(folder):
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _refuse_unless_ours(folder: Path) -> None:
    """Without a journal, whatever has a name that we write is the user's."""
    with suppress(FileNotFoundError), open(folder / FILE_NAME, "rb") as file:
        _check_header(file.readline(), folder / FILE_NAME)
        return
    for path in (folder / name for name in _DERIVED):
        if os.path.lexists(path) and (not path.is_dir() or any(path.iterdir())):
            cause = f"this is no result folder, and its {path.name} is not ours; choose another"
            raise InputError(cause, str(folder))


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"cannot write it: {error.strerror}; the same command resumes once that is fixed"
        raise InputError(cause, str(folder / FILE_NAME)) from None
