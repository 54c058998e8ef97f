"""The formats `cnf` and `wcnf`."""

from collections.abc import Sequence
from dataclasses import replace

from clausework.errors import InputError
from clausework.puzzles.dimacs.model import Dimacs
from clausework.puzzles.dimacs.reader import EXTENSIONS, Reader, declared_kind
from clausework.puzzles.files.dimacs_writer import dimacs_text, factor_comments
from clausework.puzzles.files.known_formats import Format, register
from clausework.puzzles.files.source import Source


def _write(puzzles: Sequence[Dimacs], kind: str) -> str:
    if len(puzzles) > 1:
        raise InputError(f"a {kind} file holds one formula, not {len(puzzles)}")
    (puzzle,) = puzzles
    if puzzle.optimises != (kind == "wcnf"):
        problem, other = ("minimisation", "wcnf") if puzzle.optimises else ("decision", "cnf")
        raise InputError(f"the {kind} format cannot hold a {problem} problem; write it as {other}")
    comments = [f"p weight {literal} {weight} 0" for literal, weight in puzzle.literal_weights]
    comments += factor_comments(puzzle.factor)
    return dimacs_text(
        puzzle.variables,
        puzzle.clauses,
        soft=None if puzzle.soft is None else list(zip(puzzle.weights, puzzle.soft, strict=True)),
        # Only the older form declares unused variables.
        old=puzzle.highest_variable < puzzle.variables or not puzzle.shape[0],
        decimals=puzzle.decimals,
        comments=comments,
        show=puzzle.show,
    )


def _register(kind: str) -> None:
    def read(
        source: Source, ignore_header: bool = False, ignore_weights: bool = False
    ) -> list[Dimacs]:
        reader = Reader(source, kind, ignore_header)
        puzzle = reader.cnf() if kind == "cnf" else reader.wcnf()
        if puzzle.projection_in_words():
            source.note(f"projected on {puzzle.projection_in_words()}")
        if puzzle.factor != 1:
            source.note("counts are multiplied as its line MUST MULTIPLY BY says")
        if puzzle.decimals:
            source.note(f"weights and costs are multiplied by {10**puzzle.decimals}")
        return [replace(puzzle, literal_weights=()) if ignore_weights else puzzle]

    register(
        Format(
            kind,
            "dimacs",
            EXTENSIONS[kind],
            recognises=lambda source: declared_kind(source) == kind,
            read=read,
            write=lambda puzzles: _write(puzzles, kind),
            unmistakable=True,
        )
    )


_register("cnf")
_register("wcnf")
