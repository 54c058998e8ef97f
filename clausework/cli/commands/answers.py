"""`solve`, `unique`, `count`, `threshold` and `verify`."""

import ast
import shlex
import sys
from dataclasses import asdict, dataclass
from functools import partial
from typing import Annotated, Any

from typer import Argument, Context, Exit, Option

import clausework
from clausework.cli.app import app, family_options
from clausework.cli.batch import Named, answer_each, read_each
from clausework.console.parameters import (
    AsJson,
    Image,
    Jobs,
    Limit,
    PuzzleName,
    Reading,
    Solving,
    with_groups,
)
from clausework.console.printing import (
    EXIT_CHECK_FAILED,
    EXIT_UNDECIDED,
    answer,
    even_if_interrupted,
    print_json,
)
from clausework.errors import InputError
from clausework.methods.outcome import Outcome
from clausework.puzzles.solutions import plain_key

Proof = Annotated[
    str | None, Option(metavar="DIR", help="Write a certificate, for `verify`, into this folder.")
]
PuzzleNames = Annotated[
    list[str],
    Argument(
        metavar="PUZZLE...",
        help="Files, folders, FILE#N, - for standard input, or example:FAMILY.",
    ),
]


@dataclass
class _Asking:
    """The flags that `solve`, `unique` and `count` share."""

    proof: Proof = None
    jobs: Jobs = 1
    as_json: AsJson = False

    def ask(
        self,
        task: str,
        puzzles: list[Named],
        how: Solving,
        wanted: int | None,
        image: str | None = None,
        **arguments: Any,
    ) -> None:
        """`wanted` solutions settle the task, and `arguments` say so to its function."""
        if len(puzzles) == 1:
            one = partial(getattr(clausework, task), puzzles[0].puzzle, how.method, **arguments)
            return answer(partial(one, proof=self.proof, **how.settings), self.as_json, image)
        for flag, value in {"image": image, "proof": self.proof}.items():
            if value is not None:
                hint = "FILE#1 picks the first"
                raise InputError(f"--{flag} is for one puzzle, not {len(puzzles)}; {hint}")
        answer_each(task, puzzles, wanted, how, self.jobs, self.as_json, arguments.get("assume"))


@app.command()
@with_groups
def solve(
    names: PuzzleNames,
    how: Solving,
    reading: Reading,
    asking: _Asking,
    every: Annotated[bool, Option("--all", help="List every solution.")] = False,
    limit: Limit = None,
    assume: Annotated[
        list[str] | None,
        Option(metavar="KEY[=VALUE]", help="Such as 3=1 or 0,4; an atom's 0 is false. Repeatable."),
    ] = None,
    image: Image = None,
) -> None:
    """Find a solution, or all of them."""
    wanted = limit if every or limit is not None else 1
    arguments = {"all": every, "limit": limit, "assume": _assumptions(assume or [])}
    asking.ask("solve", read_each(names, reading), how, wanted, image, **arguments)


def _assumptions(texts: list[str]) -> dict[Any, Any] | None:
    assumed: dict[Any, Any] = {}
    for text in texts:
        key, value = map(_key, text.rsplit("=", 1) if "=" in text else (text, "1"))
        value = {"true": 1, "false": 0}.get(str(value).lower(), value)
        if assumed.setdefault(key, value) != value:
            raise InputError(f"--assume gives {key!r} two values")
    return assumed or None


def _key(text: str) -> Any:
    """As Python or JSON writes it, or without the quotes and the outer brackets.

    >>> _key("row,2"), _key("[0, 4]"), _key("-3")
    (('row', 2), (0, 4), -3)
    """
    try:
        return plain_key(ast.literal_eval(text.strip()))
    except (ValueError, SyntaxError, TypeError):
        parts = text.strip("()[] ").split(",")
        return tuple(map(_key, parts)) if len(parts) > 1 else text.strip()


@app.command()
@with_groups
def unique(
    names: PuzzleNames, how: Solving, reading: Reading, asking: _Asking, image: Image = None
) -> None:
    """Settle whether there is exactly one solution."""
    asking.ask("unique", read_each(names, reading), how, 2, image)


@app.command()
@with_groups
def count(
    names: PuzzleNames, how: Solving, reading: Reading, asking: _Asking, limit: Limit = None
) -> None:
    """Count the solutions."""
    asking.ask("count", read_each(names, reading), how, limit, limit=limit)


@app.command()
@with_groups
def verify(
    puzzle: PuzzleName,
    claimed: Annotated[
        str, Argument(metavar="ANSWER", help="What --json printed, or a certificate's folder.")
    ],
    how: Solving,
    reading: Reading,
    checker: Annotated[
        str | None, Option(help="Of proofs: cake_lpr, drat-trim or dratify.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check a certificate, or an answer. What an answer does not prove is derived again."""
    result = clausework.verify(
        reading.puzzle(puzzle), claimed, how.method, checker=checker, **how.settings
    )
    word, code = {
        True: ("valid", 0),
        False: ("invalid", EXIT_CHECK_FAILED),
        None: ("undecided", EXIT_UNDECIDED),
    }[result.valid]
    print_json(asdict(result)) if as_json else print(f"{word}: {result.reason}")
    raise Exit(code)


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
