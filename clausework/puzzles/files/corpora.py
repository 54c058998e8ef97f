"""Public puzzle sets, each pinned to one commit. None is part of this project.

Their files come from the user's own copy, from the cache, or else by download.
"""

import csv
import hashlib
import logging
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from clausework.errors import InputError, unknown_name
from clausework.puzzles.families import families
from clausework.puzzles.files.writing import inside

_SERVER = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 30


class CorpusFile(NamedTuple):
    name: str
    path: str
    sha256: str


@dataclass(frozen=True)
class Corpus:
    name: str
    summary: str
    #: On GitHub.
    repository: str
    commit: str
    terms: str
    family: str
    #: A CSV file with each file's corpus, name, path in the repository and checksum.
    index: Path

    @property
    def files(self) -> list[CorpusFile]:
        with self.index.open(encoding="utf-8", newline="") as file:
            return [CorpusFile(*row) for corpus, *row in csv.reader(file) if corpus == self.name]


def corpora() -> list[Corpus]:
    return [corpus for family in families() if family.has("corpora") for corpus in family.corpora]


def corpus_named(name: str) -> Corpus:
    known = {corpus.name: corpus for corpus in corpora()}
    if name not in known:
        raise unknown_name("corpus", name, known)
    return known[name]


def corpus(name: str) -> list[Path]:
    """The files of a public puzzle set, each with the right checksum.

    They are read from `$CLAUSEWORK_DATA/FAMILY/NAME` if that variable is set, and are otherwise
    downloaded once into the user's cache.
    """
    wanted = corpus_named(name)
    folder = folder_of(wanted)
    if missing := missing_files(wanted):
        if os.environ.get("CLAUSEWORK_DATA"):
            path = folder / missing[0].name
            problem = "it differs from the pinned file" if path.exists() else "it is missing"
            advice = f"restore it, or unset CLAUSEWORK_DATA to download the corpus {name}"
            raise InputError(f"{problem}; {advice}", str(path))
        inside(_root(), f"{wanted.family}/{wanted.name}")
        logging.getLogger("clausework").warning(
            "downloading %s from %s. Terms: %s", name, wanted.repository, wanted.terms
        )
        for file in missing:
            _download(wanted, file, folder)
    return [folder / file.name for file in wanted.files]


def folder_of(wanted: Corpus) -> Path:
    return _root() / wanted.family / wanted.name


def _root() -> Path:
    root = os.environ.get("CLAUSEWORK_DATA") or os.environ.get("CLAUSEWORK_CACHE")
    if not root:
        import pooch

        root = str(pooch.os_cache("clausework"))
    return Path(root).expanduser()


def missing_files(wanted: Corpus) -> list[CorpusFile]:
    """Those that are absent or damaged."""
    folder = folder_of(wanted)
    return [file for file in wanted.files if _checksum(folder / file.name) != file.sha256]


def _checksum(path: Path) -> str | None:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        return None


def _download(wanted: Corpus, file: CorpusFile, folder: Path) -> None:
    import pooch
    import requests

    server = os.environ.get("CLAUSEWORK_MIRROR", _SERVER).rstrip("/")
    url = f"{server}/{wanted.repository}/{wanted.commit}/{quote(file.path)}"
    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # pooch would follow a link that has the file's name.
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            pooch.retrieve(url, f"sha256:{file.sha256}", file.name, scratch, downloader=downloader)
            os.replace(Path(scratch, file.name), folder / file.name)
        return
    except requests.HTTPError as error:
        problem = f"the server does not give it ({error.response.status_code})"
    except (requests.ConnectionError, requests.Timeout):
        problem = "the server cannot be reached"
    except (requests.RequestException, ValueError):
        problem = "it arrived cut short or changed, and was discarded"
    except OSError as error:
        raise InputError(f"cannot write there: {error.strerror}", str(folder)) from None
    raise InputError(
        f"{problem}. Try again, or run `clausework corpus get {wanted.name}` on a machine that is "
        f"online, copy the files to DIR/{wanted.family}/{wanted.name} and set CLAUSEWORK_DATA=DIR",
        url,
    )
