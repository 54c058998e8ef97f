"""The files of a certificate. Their names are fixed: nothing in the folder names a file."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from clausework.errors import CheckFailed, InputError
from clausework.puzzles.files.json_puzzle import parse_json
from clausework.puzzles.files.source import Source
from clausework.puzzles.files.writing import save_inside
from clausework.trust.certificates.statement import VERSION

MANIFEST = "certificate.json"
PUZZLE, SOLUTION, FORMULA = "puzzle.json", "solution.json", "formula.cnf"
RECIPE, DRAT, LRAT = "encoding.json", "proof.drat", "proof.lrat"
_FILES = (PUZZLE, SOLUTION, RECIPE, FORMULA, DRAT, LRAT)
_FORMAT = "clausework-certificate"


def prepare(folder: Path) -> None:
    """Fail before the work, not after it. Only an older certificate is ever overwritten."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder: {error.strerror}", str(folder)) from None
    if not os.access(folder, os.W_OK):
        raise InputError("cannot write into it", str(folder))
    try:
        ours = {MANIFEST, *_read_manifest(folder)[1]}
    except (InputError, CheckFailed):
        ours = set()
    for name in (MANIFEST, *_FILES):
        if name not in ours and os.path.lexists(folder / name):
            cause = "a certificate would overwrite it; choose another folder"
            raise InputError(cause, str(folder / name))


def store(folder: Path, files: Mapping[str, bytes]) -> None:
    for stale in set(_FILES) - files.keys():
        (folder / stale).unlink(missing_ok=True)
    checksums = {name: _checksum(content) for name, content in files.items()}
    manifest = {"format": _FORMAT, "version": VERSION, "sha256": checksums}
    # The manifest goes first: a folder cut short then fails its checksums, and can be rewritten.
    for name, content in {
        MANIFEST: f"{json.dumps(manifest, indent=1)}\n".encode(),
        **files,
    }.items():
        save_inside(folder, name, content)


def load(folder: Path, names: Iterable[str] = _FILES) -> tuple[int, dict[str, bytes]]:
    """The version, and the files as they were written. Raises `CheckFailed` if one was changed."""
    version, checksums = _read_manifest(folder)
    files = {name: _read(folder / name) for name in names if name in checksums}
    for name, content in files.items():
        if _checksum(content) != checksums[name]:
            raise CheckFailed(f"{name} was changed after the certificate was written")
    return version, files


def _read_manifest(folder: Path) -> tuple[int, Mapping[str, object]]:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"not a certificate: it holds no {MANIFEST}", str(folder))
    try:
        manifest = parse_json(Source.open(folder / MANIFEST))
    except InputError as error:
        raise CheckFailed(str(error)) from None
    match manifest:
        case {"format": name, "version": int(version), "sha256": dict(checksums)} if (
            name == _FORMAT and version >= 1
        ):
            if version > VERSION:
                cause = f"this release reads certificates up to version {VERSION}, not {version}"
                raise InputError(cause, str(folder))
            return int(version), checksums
    raise CheckFailed(f"{MANIFEST} is damaged")


def _read(path: Path) -> bytes:
    """With Unix line ends, since Git and mail may change those on the way to a referee."""
    if not path.is_file():
        raise CheckFailed(f"{path.name} is missing")
    try:
        return path.read_bytes().replace(b"\r\n", b"\n")
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", str(path)) from None


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
