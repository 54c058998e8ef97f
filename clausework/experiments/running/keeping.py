"""Copying a user's code and data files into a result folder, so that the folder stands alone.

Each version is a tree under `code/`. A `code` record of the journal describes the version with
which the runs after it were made:

- `name`: that of the tree;
- `files`: the digest of each file, by its path in the tree;
- `plugins`: each with its `file` and the further `folders` of its helpers, in the order of loading;
- `data`: those of the files that the code opened, and `left_out`: those that were not copied;
- `folder`: the working folder, if a file was opened by its path from there;
- `variables`: the keyed digest of each environment variable that the code read;
- `withheld`: the globals of a script in which some text has a stand-in;
- `script`: null, but in folders of the release that pickled a script's code.
"""

import json
import logging
import os
import re
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from clausework.experiments.journal import CODE_FOLDER, Journal
from clausework.experiments.planning.fingerprint import short_hash
from clausework.experiments.planning.plan import Plan, Row, Trial
from clausework.experiments.planning.staleness import (
    compared,
    recorded,
    source_digest,
)
from clausework.experiments.privacy import (
    SECRET_NAME,
    holds,
    is_personal,
    keyed,
    may_hold_a_secret,
    name_of,
)
from clausework.experiments.running.definitions import MAIN, as_plugin
from clausework.experiments.running.introspection import Unwritable
from clausework.experiments.running.sources import (
    with_imports,
    without_folders,
    without_unused_text,
)
from clausework.methods.plugins import LOADED, users_code
from clausework.puzzles.families import FAMILIES
from clausework.puzzles.files.writing import save_inside
from clausework.registry import Registration, registrations
from clausework.user_code import (
    Scope,
    content_of,
    folders_of,
    is_installed_path,
    is_users_module,
    is_users_path,
    scope_of,
)
from clausework.worker.inputs import ABSENT, state

_log = logging.getLogger("clausework")
_MOST_DATA_BYTES = 20 * 2**20
_SECRET_FILE = re.compile(rf"^\.|^id_[a-z0-9]+$|\.(pem|key|p12|pfx|env|lic)$|{SECRET_NAME}", re.I)
_OF_THE_SYSTEM = ("/etc/", "/bin/", "/usr/bin/", "/usr/lib/", "/usr/share/", "/run/secrets/")


class Keeper:
    """Keeps the code of a plan in its journal's folder, with all that its runs turn out to use."""

    def __init__(self, plan: Plan, journal: Journal) -> None:
        self._plan, self._journal = plan, journal
        self._titles: set[str] = set()
        self._sources: dict[str, bytes] = {}
        #: The content of each data file, or else why it is left out.
        self._data: dict[str, bytes | str] = {}
        self._variables: dict[str, str] = {}
        self._withheld: list[str] = []
        self._working_folder: str | None = None
        self._seen: set[tuple[str, str, str]] = set()
        self._said: set[str] = set()
        self._stored: object = None
        for trial in plan.trials:
            for result in journal.contents.runs.get(trial.labels["run"], ()):
                self._take_inputs(trial, result)
        self._store()

    def keep_files_of(self, trial: Trial, result: Row) -> None:
        """Call this before a run is recorded."""
        if self._take_inputs(trial, result):
            self._store()

    def _take_inputs(self, trial: Trial, result: Row) -> bool:
        method = trial.method
        key = (method.family, method.base, result.get("loaded", ""))
        if key in self._seen or "loaded" not in result or not (code := users_code(method)):
            return False
        self._seen.add(key)
        # A name may come from a journal. Only the digest shows that a run had this file.
        for kind, name, _, new in compared(recorded(result).items(), code):
            if new is None and kind != "package":
                self._take(kind, name, state(kind, name))
        return True

    def _take(self, kind: str, name: str, found: Any) -> None:
        if kind == "entry":
            self._titles.add(name)
        elif kind == "variable" and name != "*":
            self._variables[name] = ABSENT if found is None else keyed(found)
        elif kind == "folder":
            self._working_folder = found
        elif kind == "source" and found is not None:
            self._sources.setdefault(name, found)
        elif kind in ("file", "presence") and name not in self._data and found == state(kind, name):
            kept = sum(len(each) for each in self._data.values() if isinstance(each, bytes))
            self._data[name] = _copy_of(name, _MOST_DATA_BYTES - kept)

    def _store(self) -> None:
        if self._journal.is_temporary:
            return
        plugins, defined = _needed(self._plan, self._titles)
        for scope in plugins:
            for (kind, name), found in scope.inputs.items():
                self._take(kind, name, found)
        known = (plugins, defined, len(self._sources), len(self._data), len(self._variables))
        if (not plugins and not defined) or known == self._stored:
            return
        self._stored = known
        record, files = self._described(plugins, defined)
        folder, contents = self._journal.folder, self._journal.contents
        versions = {old["name"]: old for old in contents.code}
        gone = {os.path.basename(path) for path in self._data if not os.path.exists(path)}
        gone -= set(map(os.path.basename, files))
        able = (old for old in reversed(versions.values()) if _can_hold(old, record, gone))
        if earlier := next(able, None):
            record["name"] = earlier["name"]
            for key in ("files", "variables"):
                record[key] = earlier.get(key, {}) | record[key]
            for key in ("data", "left_out"):
                record[key] = sorted({*earlier.get(key, ()), *record[key]})
        else:
            record["name"] = f"{len(versions) + 1}-{short_hash(json.dumps(record))[:6]}"
        for name, content in files.items():
            path = f"{CODE_FOLDER}/{record['name']}/{name}"
            if content_of(os.path.join(folder, path)) != content:
                save_inside(folder, path, content)
                if name in record["data"]:
                    self._say(f"the data file {name} is copied to {os.path.join(folder, path)}")
                elif re.search(
                    rb"(?i)%s\w*[\"']?\s*[=:]\s*[\"']\S" % SECRET_NAME.encode(), content
                ):
                    self._say(f"{os.path.join(folder, path)} seems to use a secret; read it")
        if contents.current_code != record:
            self._journal.append("code", record)

    def _described(
        self, plugins: list[Scope], defined: list[Registration]
    ) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The record without its name, and the files by their paths in the tree."""
        sources, written = dict(self._sources), dict[str, bytes]()
        if defined:
            folders = folders_of(found.code for found in defined)
            script = Scope(folders, os.path.join(folders[0], f"{MAIN}.py"))
            written = self._written(defined, folders[0])
            # A plug-in may write for a script's family, and a script for a plug-in's.
            has_family = any(found.registry is FAMILIES for found in defined)
            if written:
                plugins = [script, *plugins] if has_family else [*plugins, script]
        own = [folder for scope in plugins for folder in scope.folders]
        searched = [f for f in map(os.path.abspath, sys.path) if is_users_path(f"{f}/_")]
        sources = with_imports(written | sources, [*own, *searched])
        sources = without_unused_text(sources)
        data = {path: each for path, each in self._data.items() if isinstance(each, bytes)}
        left_out = {path: why for path, why in self._data.items() if isinstance(why, str) and why}
        for path, why in left_out.items():
            self._say(f"{path} is not copied, so a replay elsewhere will lack it: {why}")
        # Helpers may also be found through Python's search path, which is not the same elsewhere.
        beyond = [path for path in sources if not any(holds(folder, path) for folder in own)]
        nearest = (max((f for f in searched if holds(f, p)), key=len, default="") for p in beyond)
        shared = sorted(set(nearest) - {""})
        working = self._working_folder or ""
        working = working if working and any(holds(working, path) for path in data) else ""
        used = [folder for folder in own if any(holds(folder, path) for path in sources)]
        tops = [*used, *shared, *filter(None, [working]), *map(os.path.dirname, sources | data)]
        layout = _Layout(tops, b"\n".join(sources.values()))
        folders = [*tops, *map(os.path.dirname, left_out)]
        sources = {path: without_folders(source, folders) for path, source in sources.items()}
        files = {layout.of(path): content for path, content in (sources | data).items()}
        return {
            "files": {name: source_digest(content) for name, content in sorted(files.items())},
            "plugins": [
                {
                    "file": layout.of(scope.file),
                    "folders": [layout.of(f) for f in (*scope.folders[1:], *shared) if f in tops],
                }
                for scope in plugins
            ],
            "data": sorted(map(layout.of, data)),
            "left_out": sorted(name_of(path, os.sep) for path in left_out),
            "folder": layout.of(working) if working else None,
            "variables": dict(sorted(self._variables.items())),
            "withheld": self._withheld,
            "script": None,
        }, files

    def _written(self, defined: list[Registration], base: str) -> dict[str, bytes]:
        try:
            files, variables, self._withheld = as_plugin(defined, base, self._public_text())
        except (Unwritable, RecursionError) as error:
            self._say(f"a replay will need your code as a plug-in, since {error}")
            return {}
        for name in self._withheld:
            self._say(f"text in {name} is withheld, since neither your source nor the data has it")
        for name in variables:
            self._take("variable", name, os.environ[name])
        return {os.path.join(base, name): content for name, content in files.items()}

    def _public_text(self) -> str:
        """What a reader of the folder sees anyway: the puzzles, and the data files with names."""
        puzzles = {id(trial.question.puzzle): trial.question.puzzle for trial in self._plan.trials}
        data = {path: each for path, each in self._data.items() if isinstance(each, bytes)}
        texts = (each.decode(errors="replace") for each in data.values())
        states = (repr(getattr(puzzle, "__dict__", puzzle)) for puzzle in puzzles.values())
        return " ".join([*states, *texts, *map(os.path.basename, self._data)])

    def _say(self, note: str) -> None:
        if note not in self._said:
            self._said.add(note)
            _log.warning("%s", note)


def _copy_of(path: str, most_bytes: int) -> bytes | str:
    """A data file's content, or else why it does not belong in a folder that others get."""
    if not os.path.isfile(path) or is_installed_path(path) or path.startswith(_OF_THE_SYSTEM):
        return ""  # and there is no need to say so
    if os.path.getsize(path) > most_bytes:
        return f"a folder takes {_MOST_DATA_BYTES // 2**20} MiB of data files"
    content = content_of(path) or b""
    hidden = os.path.join(os.path.expanduser("~"), ".")
    names = (name for each in (path, os.path.realpath(path)) for name in each.split(os.sep)[-2:])
    if (
        path.startswith(hidden)
        or any(map(_SECRET_FILE.search, names))
        or may_hold_a_secret(content)
    ):
        return "it may hold credentials"
    return "it is a compiled program" if content.startswith(b"\x7fELF") else content


class _Layout:
    """Paths in the tree. Of the folders above the files, only names that the code uses are kept."""

    def __init__(self, folders: Iterable[str], code: bytes) -> None:
        self._tops: dict[str, str] = {}
        folders = list(dict.fromkeys(folders))
        tops = [f for f in folders if not any(o != f and holds(o, f) for o in folders)]
        for number, top in enumerate(tops, 1):
            name = os.path.basename(top)
            is_used = re.search(rb"[\"'/]%s[\"'/]" % re.escape(os.fsencode(name)), code)
            is_free = name not in self._tops.values() and not is_personal(name)
            self._tops[top] = name if name and is_used and is_free else f"folder-{number}"
        if len(tops) == 1:
            self._tops[tops[0]] = ""

    def of(self, path: str) -> str:
        top = next(t for t in self._tops if holds(t, path) or t in (path, os.path.dirname(path)))
        return os.path.normpath(os.path.join(self._tops[top], os.path.relpath(path, top)))


def _can_hold(old: Mapping[str, Any], new: Mapping[str, Any], gone: set[str]) -> bool:
    """Whether they are one version, of which either may know more files.

    `gone` are the names of files that runs looked for in vain.
    """
    if not gone.isdisjoint(map(os.path.basename, old.get("data", ()))):
        return False
    agree = all(
        old.get(key, {}).get(name, now) == now
        for key in ("files", "variables")
        for name, now in new[key].items()
    )
    return agree and all(old[key] == new[key] for key in ("plugins", "script"))


def _needed(plan: Plan, titles: set[str]) -> tuple[list[Scope], list[Registration]]:
    """The plug-ins in the order of loading, and what was registered outside any.

    Code from an installed package is neither: it is installed again.
    """
    code = {id(own) for method in plan.methods.values() for own in users_code(method)}
    needed = [f for f in registrations() if id(f.code) in code or f.title in titles]
    scopes = [LOADED[path] for path in map(os.path.abspath, plan.spec.plugins) if path in LOADED]
    scopes += (scope_of(found.code) for found in needed)
    # A plug-in loads only after the families that it writes for, in this experiment or not.
    beside = (found.entry for found in registrations() if scope_of(found.code) in scopes)
    names = {getattr(entry, "family", None) for entry in beside}
    families = [found for found in FAMILIES.of_users() if found.entry.name in names]
    scopes = [*(scope_of(found.code) for found in families), *scopes]
    return list({scope.file: scope for scope in scopes if scope.file}.values()), [
        found
        for found in sorted({*families, *needed}, key=registrations().index)
        if not scope_of(found.code).file and is_users_module(found.code.__module__)
    ]
