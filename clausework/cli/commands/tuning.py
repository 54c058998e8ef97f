"""`tune`."""

import sys
import time
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import clausework
from clausework.cli.app import app
from clausework.cli.commands.experiments import Out, Settings, Shown
from clausework.console.parameters import AsJson, Jobs, PluginFiles, Reading, with_groups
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
