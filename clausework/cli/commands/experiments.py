"""`compare`, `run`, `report` and `tune`, with their progress bar and tables of runs."""

import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import clausework
from clausework.cli.app import app
from clausework.console.parameters import (
    SETTING_FLAGS,
    AsJson,
    Jobs,
    PluginFiles,
    Reading,
    Timeout,
    flag_group,
    own_reading_flags,
    own_setting_flags,
    own_values,
    run_settings,
    with_groups,
)
from clausework.console.printing import (
    EXIT_CHECK_FAILED,
    EXIT_UNDECIDED,
    even_if_interrupted,
    print_json,
)
from clausework.console.progress import progress_bar
from clausework.errors import InputError, Interrupted
from clausework.methods.outcome import format_count
from clausework.puzzles.families import Flag

if TYPE_CHECKING:
    import pandas as pd

_MOST_PLANNED_ROWS = 200

Out = Annotated[str | None, Option(help="The result folder. Runs that it has are not repeated.")]
Folder = Annotated[str, Argument(metavar="DIR", help="A result folder.")]
Spec = Annotated[str, Argument(metavar="SPEC.toml", help="The experiment.")]
Scheduler = Annotated[str | None, Option(help="Run on the Dask scheduler at this address.")]


_SweptSettings = flag_group(SETTING_FLAGS, repeatable=True)


@dataclass
class Settings(run_settings(sweeping=True), _SweptSettings):  # type: ignore[misc, valid-type]
    """Keys of a spec. Repeating a flag makes a sweep."""

    timeout: Timeout = None
    memory: Annotated[str | None, Option(help="The limit a run, such as 4G.")] = None
    repeats: Annotated[int | None, Option(help="Runs of each, with successive seeds.")] = None
    limit: Annotated[int | None, Option(help="Stop counting at this many solutions.")] = None
    sweeps = True

    @staticmethod
    def own_flags() -> list[Flag]:
        return [*own_setting_flags(), *own_reading_flags()]

    @property
    def given(self) -> dict[str, Any]:
        ours = {name: value for name, value in asdict(self).items() if value not in (None, [])}
        return ours | own_values(self.own_flags)


@dataclass
class Shown:
    """Keys of a spec that say how runs are shown."""

    measure: Annotated[
        str | None, Option(help="The column to compare, such as conflicts; by default the time.")
    ] = None
    baseline: Annotated[
        str | None, Option(help="The method that ratios and scatter plots are against.")
    ] = None
    labels: Annotated[
        list[str] | None,
        Option("--label", metavar="METHOD=LABEL", help="A short name. Repeatable."),
    ] = None

    @property
    def given(self) -> dict[str, Any]:
        labels: dict[str, str] = {}
        for text in self.labels or ():
            method, _, label = text.rpartition("=")
            if not method:
                raise InputError(f"--label takes METHOD=LABEL, not {text!r}")
            if labels.setdefault(method, label) != label:
                raise InputError(f"{method} has two labels, {labels[method]} and {label}")
        return {"measure": self.measure, "baseline": self.baseline, "labels": labels or None}


@app.command()
@with_groups
def compare(
    puzzles: Annotated[
        list[str], Argument(metavar="PUZZLE...", help="Files or folders, of any families.")
    ],
    settings: Settings,
    shown: Shown,
    reading: Reading,
    method: Annotated[
        list[str] | None,
        Option(help="A name or a pattern. Repeatable; by default all but textbook/*."),
    ] = None,
    task: Annotated[
        list[str] | None, Option(help="solve (the default), unique, count, encode or propagate.")
    ] = None,
    plugin: PluginFiles = None,
    out: Out = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Run methods side by side, check their answers, and print a table. A run gets 60 s."""
    conduct(
        lambda progress: clausework.compare(
            puzzles,
            method or None,
            task=task or "solve",
            plugins=plugin or (),
            out=out,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            **{**reading.options, **settings.given},
            **shown.given,
        ),
        print_rows if as_json else print_runs,
    )


@app.command()
@with_groups
def run(
    spec: Spec,
    settings: Settings,
    shown: Shown,
    plugin: PluginFiles = None,
    out: Out = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would run.")] = False,
    retry: Annotated[bool, Option("--retry", help="Repeat runs that ended in an error.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make the runs of a spec that its folder, by default out/SPEC, lacks, and write the report.

    A flag that has the name of a key of the spec replaces that key.
    """
    from clausework.experiments.running.runner import default_folder

    def show(runs: "pd.DataFrame") -> None:
        if dry_run:
            print_plan(runs, jobs)
        else:
            print_summary(runs)
            print(f"\nreport: {Path(out or default_folder(spec), 'report.html')}")

    conduct(
        lambda progress: clausework.run(
            spec,
            out,
            jobs=jobs,
            scheduler=scheduler,
            dry_run=dry_run,
            retry=retry,
            plugins=plugin or (),
            progress=progress,
            **settings.given,
            **shown.given,
        ),
        print_rows if as_json else show,
    )


@app.command()
@with_groups
def report(folder: Folder, shown: Shown, as_json: AsJson = False) -> None:
    """Rebuild runs.csv, the tables, the plots and report.html from the journal.

    The exit code is 1 if a run is wrong or disputed.
    """
    from clausework.experiments.reporting.report import rebuild

    path, failures = rebuild(Path(folder), **shown.given)
    print_json({"report": str(path)}) if as_json else print(path)
    if failures:
        raise Exit(EXIT_CHECK_FAILED)


def conduct(
    produce: Callable[[Any], "pd.DataFrame"], show: Callable[["pd.DataFrame"], None]
) -> None:
    """Show the runs, also when they disagree or Ctrl-C stopped them, and only then fail."""
    from clausework.experiments.running.runner import Disagreement

    try:
        with progress_bar("runs") as progress:
            runs = produce(progress)
    except Disagreement as disagreement:
        show(disagreement.runs)
        sys.stdout.flush()
        raise
    except Interrupted as stop:
        show(stop.outcome)
        print(
            "clausework: interrupted; in a result folder, the same command resumes", file=sys.stderr
        )
        raise Exit(EXIT_UNDECIDED) from None
    show(runs)


def print_rows(runs: "pd.DataFrame") -> None:
    """Counts are decimal strings, as everywhere."""
    from clausework.experiments.reporting.results import COUNTS

    rows = runs.astype(object).where(runs.notna(), None).to_dict("records")
    for row in rows:
        row.update({name: format_count(row[name]) for name in COUNTS if row.get(name) is not None})
    print_json(rows)


def print_runs(runs: "pd.DataFrame") -> None:
    from clausework.experiments.reporting.remarks import delay_notes
    from clausework.experiments.reporting.rendering import to_text
    from clausework.experiments.reporting.results import brief

    table = brief(runs)
    table.attrs["delay_notes"] = delay_notes(runs)
    print(to_text(table))
    if runs.duplicated(["family", "method"]).any():
        print()
        print_summary(runs)


def print_summary(runs: "pd.DataFrame") -> None:
    from clausework.experiments.reporting.rendering import to_text
    from clausework.experiments.tables import summary

    if not runs.empty:
        print(to_text(summary(runs)))


def print_plan(runs: "pd.DataFrame", jobs: int) -> None:
    from datetime import timedelta

    from clausework.experiments.reporting.rendering import to_text
    from clausework.experiments.reporting.results import brief

    pending = runs[runs["status"] == "pending"].drop_duplicates("run")
    if len(pending):
        print(to_text(brief(pending.head(_MOST_PLANNED_ROWS)).drop(columns="status")))
    if len(pending) > _MOST_PLANNED_ROWS:
        print(f"and {len(pending) - _MOST_PLANNED_ROWS:,} more; --json lists all")
    print(f"\n{len(runs):,} runs, {len(pending):,} of them to make")
    limits = pending["timeout"].to_numpy()
    # The last run to start may do so when all the others have been shared out.
    seconds = (limits.sum() + (jobs - 1) * limits.max(initial=0)) / jobs
    is_bounded = seconds < timedelta.max.total_seconds()
    worst = f"{timedelta(seconds=round(seconds))} ({seconds:,.0f} s)" if is_bounded else "no limit"
    print(f"worst case with --jobs {jobs}: {worst}")


_MOST_LINES = 10
#: For starting and ending the interpreter, which the library's clock does not see.
_START_SECONDS = 0.5


@app.command()
@with_groups
def tune(
    puzzles: Annotated[
        list[str],
        Argument(metavar="PUZZLE... | SPEC.toml", help="Puzzles of one family, or a spec."),
    ],
    settings: Settings,
    shown: Shown,
    reading: Reading,
    method: Annotated[
        list[str] | None,
        Option(help="The method to improve, or sweeps to search; by default every SAT encoding."),
    ] = None,
    task: Annotated[str | None, Option(help="solve (the default), unique or count.")] = None,
    budget: Annotated[
        float, Option(metavar="SECONDS", help="Wall time in all, with the test.")
    ] = 120,
    plugin: PluginFiles = None,
    out: Out = None,
    jobs: Jobs = 1,
    trials: Annotated[int | None, Option(help="Candidates at most, earlier ones too.")] = None,
    as_json: AsJson = False,
) -> None:
    """Search for the best method on some instances, and test it against the baseline on the rest.

    From one method it tries symmetry breaking, encodings and engines, and says what each is worth.
    The runs are kept in a folder, by default out/NAME-tuning, from which another call goes on.
    `clausework report DIR` writes its tables and plots.
    """
    start = time.monotonic()
    search = clausework.tune  # importing it takes time too
    if budget > 2 * (spent := time.monotonic() - start + _START_SECONDS):
        budget -= spent
    found = even_if_interrupted(
        lambda: search(
            _spec(puzzles, method, reading),
            budget,
            out,
            jobs=jobs,
            trials=trials,
            plugins=plugin or (),
            progress=_say,
            methods=method or None,
            task=task,
            **settings.given,
            **shown.given,
        )
    )
    excluded = [f"{name} cannot win: it {fault}" for name, fault in found.excluded.items()]
    for lines in (excluded, found.failures):
        for line in lines[:_MOST_LINES]:
            _say(line)
        if len(lines) > _MOST_LINES:
            _say(f"and {len(lines) - _MOST_LINES:,} more; --json lists all")
    print_json(found.to_json()) if as_json else print(found.summary())
    if found.stopped == "interrupted":
        _say("clausework: interrupted; the same command resumes")
        raise Exit(EXIT_UNDECIDED)
    if found.failures:
        raise Exit(EXIT_CHECK_FAILED)
    if found.best is None:
        raise Exit(EXIT_UNDECIDED)


def _spec(names: list[str], methods: list[str] | None, reading: Reading) -> str | dict[str, Any]:
    """A lone file is a spec, unless a method is named for the puzzles in it."""
    first = Path(names[0])
    if len(names) == 1 and (first.suffix == ".toml" or (first.is_file() and not methods)):
        return names[0]
    how = {key: reading.options[key] for key in ("family", "format") if reading.options[key]}
    name = "-".join([first.stem, *(methods or ())[:1]])
    return {"name": name, "instances": [{"files": names, **how}]}


def _say(line: str) -> None:
    print(line, file=sys.stderr)
