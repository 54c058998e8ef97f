"""`tune`."""

import sys
import time
from typing import Annotated

from typer import Argument, Exit, Option

import clausework
from clausework.cli.app import app
from clausework.cli.commands.experiments import Out, Settings, Shown
from clausework.console.parameters import AsJson, Jobs, PluginFiles, with_groups
from clausework.console.printing import (
    EXIT_CHECK_FAILED,
    EXIT_UNDECIDED,
    even_if_interrupted,
    print_json,
)

_MOST_LINES = 10
#: For starting and ending the interpreter, which the library's clock does not see.
_START_SECONDS = 0.5


@app.command()
@with_groups
def tune(
    spec: Annotated[str, Argument(metavar="SPEC.toml", help="Its methods are the search space.")],
    budget: Annotated[float, Option(metavar="SECONDS", help="Wall time in all, with the test.")],
    settings: Settings,
    shown: Shown,
    plugin: PluginFiles = None,
    out: Out = None,
    jobs: Jobs = 1,
    trials: Annotated[int | None, Option(help="Candidates at most, earlier ones too.")] = None,
    as_json: AsJson = False,
) -> None:
    """Search for the best method on some instances, and test it against the baseline on the rest.

    The runs are kept in a folder, by default out/SPEC-tuning, from which another call goes on.
    `clausework report DIR` writes its tables and plots.
    """
    start = time.monotonic()
    search = clausework.tune  # importing it takes time too
    if budget > 2 * (spent := time.monotonic() - start + _START_SECONDS):
        budget -= spent
    found = even_if_interrupted(
        lambda: search(
            spec,
            budget,
            out,
            jobs=jobs,
            trials=trials,
            plugins=plugin or (),
            progress=_say,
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


def _say(line: str) -> None:
    print(line, file=sys.stderr)
