"""All that is derived from a journal: runs.csv, tables, plots and report.html."""

import io
import json
import logging
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Unpack
from urllib.parse import quote

import matplotlib
import pandas as pd

from clausework.errors import InputError
from clausework.experiments import tables
from clausework.experiments.journal import Contents
from clausework.experiments.planning.plan import Row
from clausework.experiments.planning.presentation import Presentation
from clausework.experiments.privacy import LocalPaths
from clausework.experiments.reporting.agreement import failed_checks, is_in_doubt
from clausework.experiments.reporting.cases import presented
from clausework.experiments.reporting.page import Page
from clausework.experiments.reporting.results import (
    cautions,
    current_rows,
    drop_unknown_measure,
    read_folder,
    to_frame,
)
from clausework.experiments.reporting.sections import PLOT_NAMES, TABLE_NAMES, Plot, Table, sections
from clausework.puzzles.files.writing import inside, save_inside

#: Publishers refuse Type 3 fonts. Without dates and random ids, equal runs give equal files.
_PLOT_SETTINGS: Any = {"pdf.fonttype": 42, "svg.hashsalt": "clausework"}
_PLOT_METADATA = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_MOST_WARNINGS = 20
#: What a report writes near the start of these files.
_SIGNATURES = {
    "runs.csv": b"instance,family,method,encoding,engine,",
    "report.html": b"td[data-value], th.number",
    "environment.json": b'"clausework": ',
}
_SIGNED_BYTES = 4096
_MACHINE_LABEL = re.compile("machine-[0-9a-f]{6}")


def report(folder: str | os.PathLike[str], **shown: Unpack[Presentation]) -> Path:
    """Rebuild a result folder's files from its journal, and give the path of report.html.

    It may be unfinished, or still running. `measure`, `baseline` and `labels` replace the
    experiment's, for this report only.
    """
    return rebuild(Path(folder), **shown)[0]


def rebuild(folder: Path, **shown: Unpack[Presentation]) -> tuple[Path, list[str]]:
    """As `report`, and also the checks that failed."""
    contents = read_folder(folder)
    plan, doubted = contents.plans[-1], list[Row]()

    def rows() -> Iterator[Row]:
        """Judging takes long, and a list of all rows much memory."""
        for row in current_rows(contents):
            if is_in_doubt(row):
                doubted.append(row)
            yield row

    runs = to_frame(rows(), plan)
    failures = failed_checks(doubted)
    methods = [method for family in plan["code"].values() for method in family]
    runs.attrs.update(presented(runs.attrs, shown, methods).items())
    if mistake := drop_unknown_measure(runs):
        if shown.get("measure"):
            raise mistake
        logging.getLogger("clausework").warning("%s; comparing time instead", mistake)
    for line in (*failures, *cautions(runs, plan))[:_MOST_WARNINGS]:
        logging.getLogger("clausework").warning(line)
    return write_report(folder, contents, runs, failures), failures


def write_report(
    folder: Path, contents: Contents, runs: pd.DataFrame, failures: Sequence[str]
) -> Path:
    written: set[Path] = set()

    def keep(name: str, content: str | bytes) -> None:
        data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
        save_inside(folder, name, data)
        written.add(folder / name)

    plan, public = contents.plans[-1], LocalPaths(folder, contents.plans[-1])
    earlier = _tables_and_plots(folder, contents)
    _refuse_to_replace_anothers(folder, earlier)
    runs, environments = _without_host_names(runs, contents.environments)
    keep("runs.csv", tables.WRITERS[".csv"](public.in_table(runs)))
    if _spec_is_due(folder / "spec.toml", contents, public):
        keep("spec.toml", public(plan["spec"]))
    keep("environment.json", json.dumps(environments, indent=1))
    page = Page(public)
    for section in sections(runs, plan):
        if isinstance(section, Table):
            table = public.in_table(section.table)
            for extension, writer in tables.WRITERS.items():
                keep(f"tables/{_file_name(section.name)}{extension}", writer(table))
            page.add_table(section)
        else:
            images = _images(section)
            for kind, image in images.items():
                keep(f"plots/{_file_name(section.name)}.{kind}", image)
            page.add_plot(section, images["svg"])
    for outdated in earlier - written:  # it would pass for current
        outdated.unlink(missing_ok=True)
    keep("report.html", page.document(plan, environments, runs, failures))
    return folder / "report.html"


def _without_host_names(
    runs: pd.DataFrame, environments: list[Row]
) -> tuple[pd.DataFrame, list[Row]]:
    """The journals of earlier releases name each machine, where later ones have a label."""
    hosts = dict.fromkeys([*(each.get("host") for each in environments), *runs["host"].unique()])
    names = [host for host in hosts if isinstance(host, str) and not _MACHINE_LABEL.fullmatch(host)]
    labels = {name: f"machine-{number}" for number, name in enumerate(names, 1)}
    renamed = [
        e | {"host": labels[e["host"]]} if e.get("host") in labels else e for e in environments
    ]
    return runs.assign(host=runs["host"].map(lambda host: labels.get(host, host))), renamed


def _refuse_to_replace_anothers(folder: Path, tables_and_plots: set[Path]) -> None:
    """A journal may lie among a user's own files. They are ours only where a report has been."""
    # To replace a link loses nothing.
    present = [
        path
        for path in (*(folder / name for name in _SIGNATURES), *sorted(tables_and_plots))
        if path.is_file() and not path.is_symlink() and path.stat().st_nlink == 1
    ]
    if present and not any(map(_is_signed, present)):
        cause = "a report would replace it, and no report wrote it; move it, or the journal, away"
        raise InputError(cause, str(present[0]))


def _is_signed(path: Path) -> bool:
    if path.name not in _SIGNATURES:
        return False
    with suppress(OSError), open(path, "rb") as file:
        return _SIGNATURES[path.name] in file.read(_SIGNED_BYTES)
    return False


def _file_name(name: str) -> str:
    """Names come from the journal, where they may hold anything, slashes included."""
    return quote(name, safe="", errors="backslashreplace")


def _spec_is_due(path: Path, contents: Contents, public: LocalPaths) -> bool:
    """A file of that name that is no earlier copy of ours is the user's, and stays."""
    *earlier, text = (plan["spec"] for plan in contents.plans)
    earlier += [public(spec) for spec in earlier if spec]
    return bool(text) and (not path.is_file() or path.read_text("utf-8", "replace") in earlier)


def _images(plot: Plot) -> dict[str, bytes]:
    images = {}
    with matplotlib.rc_context(_PLOT_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = plot.draw()
        for kind, metadata in _PLOT_METADATA.items():
            figure.savefig(file := io.BytesIO(), format=kind, metadata=metadata, dpi=200)
            figure.set_layout_engine("none")  # the first has settled it
            images[kind] = file.getvalue()
    return images


def _tables_and_plots(folder: Path, contents: Contents) -> set[Path]:
    """The files that a report on any of the plans may have left. Others are the user's."""
    words = {*TABLE_NAMES, *PLOT_NAMES}
    for plan in contents.plans:
        treatments = (one for family in plan["treatments"].values() for one in family.values())
        words |= {*plan["treatments"], *plan["parameters"], *(one["task"] for one in treatments)}
    words = set(map(_file_name, words))

    def is_ours(path: Path) -> bool:
        first, *rest = path.stem.split("-")
        is_named = first in (*TABLE_NAMES, *PLOT_NAMES) and words.issuperset(rest)
        return is_named and path.suffix in (*tables.WRITERS, ".svg", ".pdf") and not path.is_dir()

    paths = (path for name in ("tables", "plots") for path in inside(folder, name).glob("*"))
    return set(filter(is_ours, paths))
