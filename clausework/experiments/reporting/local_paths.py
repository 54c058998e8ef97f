"""Leaving local paths out of a report. Only the journals of earlier releases hold any."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from clausework.experiments.privacy import FOLDERS, QUOTED_PATH, is_outside
from clausework.user_code import HIDDEN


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
