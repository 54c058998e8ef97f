"""`replay` and `export`: a study in other hands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import clausework
from clausework.cli.app import app
from clausework.cli.commands.experiments import (
    Folder,
    Out,
    Settings,
    Spec,
    conduct,
    print_rows,
    print_summary,
)
from clausework.console.parameters import AsJson, Jobs, PluginFiles, with_groups
from clausework.console.printing import answer

if TYPE_CHECKING:
    import pandas as pd


@app.command()
def replay(
    folder: Folder,
    key: Annotated[
        str | None, Argument(metavar="[RUN]", help="From the column run of runs.csv.")
    ] = None,
    every: Annotated[
        bool, Option("--all", help="Repeat every run, and compare the answers.")
    ] = False,
    out: Out = None,
    jobs: Jobs = 1,
    plugin: PluginFiles = None,
    as_json: AsJson = False,
) -> None:
    """Make one run of a result folder again, or all of them. This runs the code in the folder.

    With --all, the exit code is 1 if an answer differs.
    """
    from clausework.experiments.running.replay import DIFFERS, NOT_COMPARED, SAME

    def show(runs: "pd.DataFrame") -> None:
        print_summary(runs)
        if "replayed" in runs:
            counts = runs.drop_duplicates("run")["replayed"].value_counts()
            verdicts = (
                f"{word}: {counts.get(word, 0):,}" for word in (SAME, DIFFERS, NOT_COMPARED)
            )
            print(f"\nagainst the original, {', '.join(verdicts)}")
        if out is not None:
            print(f"report: {Path(out, 'report.html')}")

    given: dict[str, Any] = {"all": every, "out": out, "jobs": jobs, "plugins": plugin or ()}
    if every:
        given["run"] = key
        conduct(
            lambda progress: clausework.replay(folder, progress=progress, **given),
            print_rows if as_json else show,
        )
    else:
        answer(lambda: clausework.replay(folder, run=key, **given), as_json)  # type: ignore[arg-type]


@app.command()
@with_groups
def export(
    spec: Spec,
    out: Annotated[str, Option(help="The folder for the formulas and index.csv.")],
    settings: Settings,
    plugin: PluginFiles = None,
    jobs: Jobs = 1,
    as_json: AsJson = False,
) -> None:
    """Write the formula of each run of a spec, compressed, with an index of expected answers.

    A flag that has the name of a key of the spec replaces that key.
    """

    def show(index: "pd.DataFrame") -> None:
        print(f"formulas: {len(index):,}\nindex: {Path(out, 'index.csv')}")

    conduct(
        lambda progress: clausework.export(
            spec, out, jobs=jobs, plugins=plugin or (), progress=progress, **settings.given
        ),
        print_rows if as_json else show,
    )
