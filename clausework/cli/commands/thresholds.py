"""`threshold`."""

import shlex
import sys
from typing import Annotated

from typer import Argument, Context, Exit, Option

import clausework
from clausework.cli.app import app
from clausework.cli.commands.files import family_options
from clausework.console.parameters import AsJson, Reading, Solving, with_groups
from clausework.console.printing import EXIT_UNDECIDED, even_if_interrupted, print_json
from clausework.methods.outcome import Outcome


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
@with_groups
def threshold(
    context: Context,
    source: Annotated[str, Argument(metavar="FAMILY|FILE", help="What makes the puzzles.")],
    vary: Annotated[str, Option(help="A generator's or reader's option, or a field.")],
    start: Annotated[int, Option("--from", help="The first value; best on the easy side.")],
    how: Solving,
    reading: Reading,
    to: Annotated[int | None, Option(help="The last value, above or below the first.")] = None,
    proof: Annotated[
        str | None, Option(metavar="DIR", help="Write DIR/solvable and DIR/unsolvable.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find the value of an option at which puzzles turn solvable or unsolvable.

    It assumes one turning point. --timeout is for the whole search. The generator's or the reader's
    other options are flags too.
    """

    def show(value: int, outcome: Outcome) -> None:
        status = "set aside" if outcome.reason == "timeout" else outcome.status
        print(f"{vary} = {value}: {status}, {outcome.seconds.total:.2f} s", file=sys.stderr)

    options = {**reading.options, **how.settings, **family_options(context.args)}
    found = even_if_interrupted(
        lambda: clausework.threshold(
            source, vary, start, to, how.method, proof=proof, progress=show, **options
        )
    )
    print_json(found.to_json()) if as_json else print(found)
    plugins = [word for path in how.plugin or () for word in ("--plugin", path)]
    for folder in () if as_json else found.proofs.values():
        print(shlex.join(["clausework", "verify", f"{folder}/puzzle.json", folder, *plugins]))
    if not found:
        raise Exit(EXIT_UNDECIDED)
