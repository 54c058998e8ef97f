"""The formats `cnf`, `wcnf`, `knf`, `cnfp` (CNF+) and `opb`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from clausework.errors import InputError
from clausework.puzzles.dimacs.clauses import PseudoBoolean
from clausework.puzzles.dimacs.model import Dimacs
from clausework.puzzles.dimacs.recognition import EXTENSIONS, OPB_EXTENSIONS, declared_kind, is_opb
from clausework.puzzles.files.dimacs_writer import dimacs_clause, dimacs_text, factor_comments
from clausework.puzzles.files.known_formats import Format, register
from clausework.puzzles.files.source import Source


def _write(puzzles: Sequence[Dimacs], kind: str) -> str:
    if len(puzzles) > 1:
        raise InputError(f"a {kind} file holds one formula, not {len(puzzles)}")
    (puzzle,) = puzzles
    if kind not in (able := _formats_for(puzzle)):
        problem = "minimisation" if puzzle.optimises else "decision"
        what = f"a {problem} problem" + " with such constraints" * (not puzzle.is_verbatim())
        what = "an objective" if puzzle.objective is not None else what
        hint = ", or encode it" * (not puzzle.is_verbatim() or puzzle.objective is not None)
        raise InputError(f"the {kind} format cannot hold {what}; write it as {able[0]}{hint}")
    if kind == "opb":
        from clausework.puzzles.dimacs import opb

        return opb.text_of(puzzle)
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
        other_lines=[
            *(f"x{dimacs_clause(xor)}" for xor in puzzle.xors),
            *(line for constraint in puzzle.linear for line in _lines_of(constraint, kind)),
        ],
        header={"knf": "knf", "cnfp": "cnf+"}.get(kind, "cnf"),
    )


def _formats_for(puzzle: Dimacs) -> list[str]:
    """Those that hold it without loss, the plainest first."""
    is_decision = not puzzle.optimises and all(puzzle.xors)
    counts = all(weight == 1 for constraint in puzzle.linear for weight, _ in constraint.terms)
    has_notes = puzzle.show is not None or puzzle.factor != 1 or puzzle.literal_weights
    has_units = all(len(clause) == 1 for clause in puzzle.soft or ()) and not puzzle.decimals
    able = {
        "cnf": is_decision and not puzzle.linear,
        "wcnf": puzzle.soft is not None and puzzle.objective is None and puzzle.is_verbatim(),
        "knf": is_decision and counts,
        "opb": has_units and puzzle.variables and not (has_notes or puzzle.xors),
        "cnfp": is_decision and counts,
    }
    return [*(name for name, can in able.items() if can), "json"]


def _lines_of(constraint: PseudoBoolean, kind: str) -> Iterator[str]:
    """Of a cardinality constraint. Neither format has `=`."""
    literals, bound = [literal for _, literal in constraint.terms], constraint.bound
    for relation in (">=", "<=") if constraint.relation == "=" else [constraint.relation]:
        if kind == "cnfp":
            yield " ".join(map(str, [*literals, relation, bound]))
        elif relation == ">=":
            yield f"k {bound} {dimacs_clause(literals)}"
        else:
            yield f"k {len(literals) - bound} {dimacs_clause(-x for x in literals)}"


def _kind_of(source: Source) -> str | None:
    """The reader of `cnf` takes the lines of `knf` and `cnfp` too."""
    return "opb" if is_opb(source) else declared_kind(source)


def _register(kind: str) -> None:
    def read(
        source: Source, ignore_header: bool = False, ignore_weights: bool = False
    ) -> list[Dimacs]:
        from clausework.puzzles.dimacs.reader import Reader

        reader = Reader(source, "wcnf" if kind == "wcnf" else "cnf", ignore_header)
        puzzle = reader.wcnf() if kind == "wcnf" else reader.cnf()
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
            recognises=lambda source: kind in ("cnf", "wcnf") and _kind_of(source) == kind,
            read=read,
            write=lambda puzzles: _write(puzzles, kind),
            unmistakable=True,
        )
    )


def _read_opb(source: Source, ignore_header: bool = False) -> list[Dimacs]:
    from clausework.puzzles.dimacs import opb

    return opb.read(source, ignore_header)


for _kind in EXTENSIONS:
    _register(_kind)
register(
    Format(
        "opb",
        "dimacs",
        OPB_EXTENSIONS,
        recognises=is_opb,
        read=_read_opb,
        write=lambda puzzles: _write(puzzles, "opb"),
        unmistakable=True,
    )
)
