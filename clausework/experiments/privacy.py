"""What keeps a result folder anonymous and free of secrets.

A folder must still tell whether a variable, a machine or a far file is the same as before. So it
holds digests made with a key that stays in its author's own state folder.
"""

import hmac
import os
import platform
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from clausework.user_code import HIDDEN

#: The folders of any absolute path. Those with a space in their name have to be known.
FOLDERS = r"(?:file://|~\w*|\.\.|(?<![\w.*/<?)\]}]))/(?:[^\s/\"',;:()<>]+/)+"
QUOTED_PATH = re.compile(r"""(["'])((?:~|\.\.)?/[^\n]*?)\1""")
#: What people call a secret, or a file of them.
SECRET_NAME = (
    r"(?:token|secret|passw(?:or)?d|credential|(?:api|access|private|licen[cs]e)[_.-]?key)"
)
_SECRET_SET = re.compile(
    rf"""{SECRET_NAME}\w*["']?\s*[=:]\s*["']?[^\s"']{{4}}|PRIVATE KEY-|://[^\s/:]+:[^\s/@]+@""".encode(),
    re.IGNORECASE,
)
ELSEWHERE = "elsewhere-"
_KEY_BYTES = 32


@cache
def _own_folder() -> Path:
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    with suppress(OSError):
        (folder := Path(state, "clausework").absolute()).mkdir(0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    return Path(tempfile.mkdtemp(prefix="clausework-"))  # what rests on the key is then made again


@cache
def _key() -> bytes:
    if not (path := _own_folder() / "key").exists():
        with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as draft:
            draft.write(os.urandom(_KEY_BYTES))
            with suppress(FileExistsError):  # another process was first
                os.link(draft.name, path)
    return path.read_bytes()


def keyed(text: str) -> str:
    """A digest against which no reader can try guesses."""
    return hmac.new(_key(), text.encode(errors="backslashreplace"), "sha256").hexdigest()[:16]


def machine_label(host: str) -> str:
    return f"machine-{keyed(host)[:6]}"


def may_hold_a_secret(content: bytes) -> bool:
    return _SECRET_SET.search(content) is not None


def is_telling(variable: str, value: str, was_read: bool) -> bool:
    """Whether a text that holds this value has it from the variable, and not by chance."""
    is_suspect = was_read or re.search(rf"(?i){SECRET_NAME}|key", variable)
    return len(value) >= (4 if is_suspect else 16)


def personal_names() -> re.Pattern[str]:
    """Finds the names of this user and this machine, as words."""
    names = [os.path.basename(os.path.expanduser("~")), *map(os.getenv, ("USER", "LOGNAME"))]
    names += [host := platform.node(), host.partition(".")[0]]
    each = "|".join(map(re.escape, filter(None, names))) or "(?!)"
    return re.compile(rf"(?<![^\W_])(?:{each})(?![^\W_])")


def is_personal(name: str) -> bool:
    """Whether a folder of that name would give its user away."""
    return personal_names().fullmatch(name) is not None


def holds(folder: str, path: str) -> bool:
    """Whether the path is within the folder, and the way there does not name the home folder."""
    home = Path(os.path.expanduser("~"))
    passes_home = Path(path).is_relative_to(home) and not Path(folder).is_relative_to(home)
    is_top = folder == os.sep or (passes_home and home != Path(os.sep))
    return Path(path).is_relative_to(folder) and not is_top


def name_of(path: str, base: str) -> str:
    """The way from `base`, or else the file's name in a folder that only its author can find."""
    if holds(base, path):
        return os.path.relpath(path, base)
    if is_personal(os.path.basename(path)):
        return folder_name(path)
    return f"{folder_name(os.path.dirname(path))}/{os.path.basename(path)}"


@cache
def folder_name(folder: str) -> str:
    with suppress(OSError):
        os.symlink(folder, _own_folder() / (name := ELSEWHERE + keyed(folder)[:8]))
    return name


def path_of(name: str, base: str) -> str:
    """The inverse of `name_of` and `folder_name`."""
    first, _, rest = name.partition("/")
    if first.startswith(ELSEWHERE):
        with suppress(OSError, ValueError):
            return os.path.normpath(os.path.join(os.readlink(_own_folder() / first), rest))
    return os.path.normpath(os.path.join(base, name))


def is_outside(path: str) -> bool:
    return path.startswith(("/", "../", "~/")) and bool(os.path.dirname(path).strip("/"))


def without_paths(text: str, known: Iterable[str] = ()) -> str:
    """The names of files stay. `known` are folders that it may name.

    >>> without_paths('/home/ann/mine.py:3: no "/my data/w.txt" for sat/order/glucose4')
    '.../mine.py:3: no ".../w.txt" for sat/order/glucose4'
    """
    if "/" not in text:
        return text
    quoted = (os.path.dirname(match[2]) for match in QUOTED_PATH.finditer(text))
    folders = {f for f in (*known, *quoted, os.path.expanduser("~")) if f.strip("/.~")}
    each = "|".join(map(re.escape, sorted(folders, key=len, reverse=True))) or "(?!)"
    text = re.sub(rf"(?<![\w./])(?:{each})(?![\w.-])(?:/[^\s/\"']+(?=/))*", HIDDEN, text)
    return re.sub(rf"(?<!\.){FOLDERS}", f"{HIDDEN}/", text)


def short_names(names: Iterable[str]) -> Mapping[str, str]:
    """For those that are paths outside. Files of one name in several folders get numbers.

    >>> short_names(["/a/cat.non", "/b/cat.non", "set/dog.non"])
    {'/a/cat.non': '...1/cat.non', '/b/cat.non': '...2/cat.non'}
    """
    files = list(dict.fromkeys(filter(is_outside, names)))
    is_clear = len(set(map(os.path.basename, files))) == len(files)
    numbers = {f: n for n, f in enumerate(sorted(set(map(os.path.dirname, files))), 1)}
    return {
        file: f"{HIDDEN}{'' if is_clear else numbers[folder]}/{name}"
        for file in files
        for folder, name in [os.path.split(file)]
    }


class LocalPaths:
    """Called with a text, it gives that text without them."""

    def __init__(self, folder: Path, plan: Mapping[str, Any]) -> None:
        files = {i["instance"] for i in plan["instances"] if is_outside(i["instance"])}
        homes = sorted(set(map(os.path.dirname, files)))
        # Files of one name in several folders must not look like one instance.
        is_clear = len(set(map(os.path.basename, files))) == len(files)
        numbered = {home: "" if is_clear else str(n) for n, home in enumerate(homes, 1)}
        self._known = {path: "" for path in _folders(folder, plan) if path.strip("/")} | numbered
        longest_first = sorted(self._known, key=len, reverse=True)
        known = "|".join(map(re.escape, longest_first))
        self._pattern = re.compile(
            rf"(?<![\w./]{{2}})({known})(?![\w.-])(?:/[^\s/\"']+(?=/))*|(?<!\.){FOLDERS}"
        )

    def __call__(self, text: str) -> str:
        return self._pattern.sub(self._hidden, text) if "/" in text else text

    def _hidden(self, match: re.Match[str]) -> str:
        return HIDDEN + (self._known[match[1]] if match[1] else "/")

    def in_table(self, table: pd.DataFrame) -> pd.DataFrame:
        def hidden(value: Any) -> Any:
            return self(value) if isinstance(value, str) else value

        table = (
            table.rename(index=hidden, columns=hidden) if any(table.index.names) else table.copy()
        )
        for name in table.columns.unique():
            if table[name].ndim == 1 and table[name].dtype.kind == "O":
                table[name] = pd.Series(map(hidden, table[name]), table.index, dtype=object)
        table.attrs["notes"] = list(map(self, table.attrs.get("notes", ())))
        return table


def _folders(folder: Path, plan: Mapping[str, Any]) -> Iterator[str]:
    yield from (str(folder.absolute()), str(folder.absolute().parent), os.path.expanduser("~"))
    yield from (
        solver["directory"] for solver in plan["solvers"] if is_outside(solver["directory"])
    )
    quoted = (match[2] for match in QUOTED_PATH.finditer(plan["spec"] or ""))
    yield from (os.path.dirname(path) for path in (*plan["plugins"], *quoted) if is_outside(path))
