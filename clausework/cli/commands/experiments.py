"""`compare`, `run` and `report`, with their progress bar and tables of runs."""

import sys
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
from clausework.console.printing import EXIT_CHECK_FAILED, EXIT_UNDECIDED, print_json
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
