"""`explain`."""

from typing import Annotated

from typer import Exit, Option

import clausework
from clausework.cli.app import app
from clausework.console.parameters import (
    AsJson,
    FamilySettings,
    Image,
    MaxConflicts,
    Plugins,
    PuzzleName,
    Reading,
    Seed,
    Timeout,
    with_groups,
)
from clausework.console.printing import EXIT_UNDECIDED, even_if_interrupted, print_json

_TASK_HELP = "solve or unique. By default solve for a puzzle with a cost, and otherwise unique."


@app.command()
@with_groups
def explain(
    puzzle: PuzzleName,
    methods: Annotated[list[str], Option("--method", help="sat/NAME, with CaDiCaL. Repeatable.")],
    plugins: Plugins,
    reading: Reading,
    own: FamilySettings,
    task: Annotated[str | None, Option(help=_TASK_HELP)] = None,
    timeout: Timeout = None,
    max_conflicts: MaxConflicts = None,
    seed: Seed = 0,
    image: Image = None,
    as_json: AsJson = False,
) -> None:
    """Show what a search learns, and which methods to try next."""
    from clausework.puzzles.files import images

    if image is not None:
        images.image_kind(image)
    parsed = reading.puzzle(puzzle)
    settings = {**own.settings, "timeout": timeout, "max_conflicts": max_conflicts, "seed": seed}
    found = even_if_interrupted(lambda: clausework.explain(parsed, methods, task=task, **settings))
    print_json(found.to_json()) if as_json else print(found)
    if image is not None:
        images.save_figure(found.draw(), image)
    if not all(explanation.outcome.status.answered for explanation in found.values()):
        raise Exit(EXIT_UNDECIDED)
