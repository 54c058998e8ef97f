"""`generate`, `convert` and `corpus`: getting puzzles."""

import sys
from typing import Annotated

from typer import Argument, Context, Option, Typer

import clausework
from clausework.cli.app import app, family_options
from clausework.console.parameters import (
    AsJson,
    FamilySettings,
    Plugins,
    Reading,
    Timeout,
    with_groups,
)
from clausework.console.printing import print_json
from clausework.puzzles.files.writing import read_for, serialise

TargetFormat = Annotated[
    str | None, Option("--to", help="The format to write. By default the extension's, or JSON.")
]


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
@with_groups
def generate(
    context: Context,
    family: Annotated[str, Argument(help="See `clausework methods`.")],
    own: FamilySettings,
    plugins: Plugins,
    size: Annotated[str | None, Option(help="HEIGHTxWIDTH, if the generator has one.")] = None,
    seed: Annotated[int, Option(help="The same seed gives the same puzzle.")] = 0,
    unique: Annotated[bool, Option("--unique", help="Draw until one has one solution.")] = False,
    out: Annotated[str, Option(help="The file to write.")] = "-",
    to: TargetFormat = None,
    timeout: Timeout = None,
    as_json: AsJson = False,
) -> None:
    """Make a puzzle. A family has options of its own, such as --density 0.4 or --shapes 6."""
    options = family_options(context.args)
    puzzle = clausework.generate(
        family, size, seed, unique=unique, timeout=timeout, **own.settings, **options
    )
    _emit([puzzle], out, to)
    if as_json and out != "-":
        _emit([puzzle], "-", "json")


@app.command()
@with_groups
def convert(
    source: Annotated[str, Argument(metavar="IN", help="A file, FILE#N, - or example:FAMILY.")],
    target: Annotated[str, Argument(metavar="OUT", help="A file, or - for standard output.")],
    plugins: Plugins,
    reading: Reading,
    to: TargetFormat = None,
) -> None:
    """Rewrite puzzles in another format."""
    _emit(read_for(source, target, to, **reading.options), target, to)


def _emit(puzzles: list[object], target: str, format_name: str | None) -> None:
    if target == "-":
        sys.stdout.buffer.write(serialise(puzzles, format_name or "json"))
    else:
        clausework.write(puzzles, target, format=format_name)


_SHOWN = ("name", "family", "summary", "repository", "commit", "terms")

corpus_app = Typer(help="Public puzzle sets.", no_args_is_help=True)
app.add_typer(corpus_app, name="corpus")


@corpus_app.command("list")
def list_corpora(as_json: AsJson = False) -> None:
    """Show each set, its terms, and whether it is on this machine."""
    from clausework.puzzles.files.corpora import corpora, missing_files

    rows = [
        {key: getattr(corpus, key) for key in _SHOWN}
        | {"files": len(corpus.files), "present": not missing_files(corpus)}
        for corpus in corpora()
    ]
    if as_json:
        print_json(rows)
        return
    for row in rows:
        state = "present" if row["present"] else "not downloaded"
        print(f"{row['name']} ({row['family']}, {row['files']} files, {state})")
        print(f"    {row['summary']}. From {row['repository']}.\n    {row['terms']}")


@corpus_app.command()
def get(
    names: Annotated[list[str], Argument(metavar="NAME...", help="See `corpus list`.")],
    as_json: AsJson = False,
) -> None:
    """Download sets that are not here yet, and print their files."""
    from clausework.puzzles.files.corpora import corpus, corpus_named

    wanted = [corpus_named(name) for name in names]
    paths = [str(path) for entry in wanted for path in corpus(entry.name)]
    print_json(paths) if as_json else print(*paths, sep="\n")
