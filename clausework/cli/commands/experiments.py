"""`compare`, `run` and `report`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import clausework
from clausework.cli.app import app
from clausework.cli.runs import conduct, print_plan, print_rows, print_runs, print_summary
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
from clausework.console.printing import EXIT_CHECK_FAILED, print_json
from clausework.errors import InputError
from clausework.puzzles.families import Flag

if TYPE_CHECKING:
    import pandas as pd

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
