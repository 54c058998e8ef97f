"""`corpus list` and `corpus get`."""

from typing import Annotated

from typer import Argument, Typer

from clausework.cli.app import app
from clausework.console.parameters import AsJson
from clausework.console.printing import print_json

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
