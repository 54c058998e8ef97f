"""`encode`: a puzzle's formula as a file for other solvers."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from clausework.encodings.builder import LIMITS, Builder
from clausework.encodings.integers import Expression
from clausework.encodings.known_encodings import Encoded
from clausework.encodings.sizes import shape_of
from clausework.encodings.whole import Whole
from clausework.errors import InputError, Unsupported, unknown_name
from clausework.methods import tasks
from clausework.methods.formula_method import FormulaMethod
from clausework.methods.names import MethodLike
from clausework.methods.tasks import make_job
from clausework.puzzles import display, fields
from clausework.puzzles.dimacs import Dimacs
from clausework.puzzles.families import SOLUTIONS, UP_TO_SYMMETRY, family_of
from clausework.puzzles.files.dimacs_writer import factor_comments
from clausework.puzzles.files.reading import PuzzleLike
from clausework.puzzles.files.writing import save
from clausework.puzzles.rules import optimises
from clausework.puzzles.validation import one_of, whole_number
from clausework.solvers.known_solvers import ANSWERING_TASKS
from clausework.trust.export.clausal import cnf_text, one_line, opb_text, wcnf_text
from clausework.trust.export.posed import Posed, build
from clausework.trust.naming import encoding_named, full_name
from clausework.worker.client import run_stoppably
from clausework.worker.job import Job
from clausework.worker.run import Run

T = TypeVar("T")

_CLAUSAL_WRITERS: dict[str, Callable[[Encoded, Iterable[str]], str]] = {
    "cnf": cnf_text,
    "wcnf": wcnf_text,
    "wcnf-old": partial(wcnf_text, old=True),
    "opb": opb_text,
}
FORMATS = (*_CLAUSAL_WRITERS, "smt2")


@dataclass(frozen=True)
class Export:
    family: str
    encoding: str
    format: str
    #: `variables`, `clauses`, and the sizes of the shared part and the counter; on request,
    #: the whole shape.
    stats: Mapping[str, Any]
    text: str = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        """Without the text."""
        return {key: value for key, value in vars(self).items() if key != "text"}


@dataclass(frozen=True)
class _Order:
    method: FormulaMethod
    format: str
    bound: int | None
    keep_integers: bool
    stats: bool

    def export(self, puzzle: object, formula: Builder, text: str) -> Export:
        sizes = self.method.sizes(puzzle, formula, self.bound, brief=not self.stats)
        stats = sizes | (shape_of(formula) if self.stats else {})
        return Export(family_of(puzzle).name, full_name(self.method), self.format, stats, text)


def encode(
    puzzle: PuzzleLike,
    encoding: MethodLike,
    out: str | os.PathLike[str] | None = None,
    *,
    to: str | None = None,
    bound: int | None = None,
    keep_integers: bool = False,
    stats: bool = False,
    seed: int | None = None,
    task: str | None = None,
    timeout: float | None = None,
    **settings: Any,
) -> Export:
    """The formula in the format `to`; by default that of `out`, or the first that can hold it.

    `bound` admits only solutions of at most that cost. In SMT-LIB, bounded integers become
    bit-vectors unless `keep_integers`. `stats` measures the formula's shape.

    With `seed` or `task` it is the formula of that run of an experiment, as `export` writes it.

    >>> "p cnf" in encode("example:nonogram", "block-position").text
    True
    """
    puzzle = tasks.posed(puzzle, settings)
    method = encoding_named(encoding, family_of(puzzle).name)
    if bound is not None and not optimises(puzzle):
        raise InputError(f"this {family_of(puzzle).name} puzzle has no cost to bound")
    bound = None if bound is None else whole_number(bound, "bound")
    format_name = _format(method, out, to, minimises=optimises(puzzle) and bound is None)
    order = _Order(method, format_name, bound, keep_integers, stats)
    if seed is None and task is None:
        job = make_job(partial(_export, order, puzzle), method, timeout=timeout)
    elif bound is None:
        job = job_as_in_a_run(partial(_export_posed, order, puzzle), method, seed, task, timeout)
    else:
        raise InputError("no run has a bound, so --bound does not go with --seed or --task")
    export = run_stoppably(job).finished()
    if out is not None:
        save(out, export.text.encode())
    return export


def _format(
    method: FormulaMethod, out: str | os.PathLike[str] | None, to: str | None, minimises: bool
) -> str:
    clausal = method.encoding.kind == "sat"
    if to is None and out is not None:
        to = os.path.splitext(out)[1][1:].lower()
        if to not in FORMATS:
            cause = "its extension names no format; choose .cnf, .wcnf, .opb or .smt2, or say --to"
            raise InputError(cause, os.fspath(out))
    if to is None:
        return usual_format(method, minimises)
    if to not in FORMATS:
        raise unknown_name("formula format", to, FORMATS)
    if not clausal and to != "smt2":
        raise Unsupported(f"{full_name(method)} is not made of clauses; write it as smt2")
    return to


def usual_format(method: FormulaMethod, minimises: bool) -> str:
    return "smt2" if method.encoding.kind != "sat" else "wcnf" if minimises else "cnf"


def job_as_in_a_run(
    work: Callable[[Run], T],
    method: FormulaMethod,
    seed: int | None,
    task: str | None,
    timeout: float | None,
) -> Job[T]:
    job = make_job(work, method, timeout=timeout, seed=0 if seed is None else seed)
    task = one_of("solve" if task is None else task, "task", ANSWERING_TASKS)
    limit = tasks.SOLUTIONS_WANTED.get(task)  # it decides which symmetries may be broken
    return replace(job, request=replace(job.request, task=task, limit=limit))


def pose(method: FormulaMethod, puzzle: object, run: Run) -> Posed:
    posed = Posed(method, puzzle, run)
    if run.request.task == "unique":
        posed.exclude_first_solution()
    return posed


def posed_text(posed: Posed, puzzle: object, format_name: str, remarks: Sequence[str] = ()) -> str:
    """Integers stay integers, as the engine gets them."""
    order = _Order(posed.method, format_name, bound=None, keep_integers=True, stats=False)
    return _text(order, puzzle, posed.encoded(), [*posed.remarks, *remarks])


def _export_posed(order: _Order, puzzle: object, run: Run) -> Export:
    posed = pose(order.method, puzzle, run)
    return order.export(posed.puzzle, posed.built.formula, posed_text(posed, puzzle, order.format))


def _export(order: _Order, puzzle: object, run: Run) -> Export:
    encoded = build(order.method, puzzle, run, order.format)
    formula = encoded.formula
    if order.bound is not None:
        if formula.weighted_objective.least == 0 and not _has_integer_objective(formula):
            whole_number(order.bound, "bound", 0)
        encoded = Encoded(formula := _bounded(formula, order.bound), encoded.decoder)
    remarks = factor_comments(puzzle.factor if isinstance(puzzle, Dimacs) else 1)
    return order.export(puzzle, formula, _text(order, puzzle, encoded, remarks))


def _bounded(formula: Builder, bound: int) -> Builder:
    """By one linear constraint if that stays whole, and else by a counter."""
    kinds = formula.choices.whole
    if "linear" not in kinds or getattr(formula, "objective_term", None) is not None:
        return formula.flat(bound)
    integers, literals, constant = Whole(bounded := formula.copy(), kinds).objective()
    with bounded.group(LIMITS):
        bounded.state(Expression([*integers, *literals], constant) <= bound)
    formula.write_bound_clauses(bounded, bound)
    return bounded


def _text(order: _Order, puzzle: object, encoded: Encoded, remarks: Sequence[str] = ()) -> str:
    comments = map(one_line, _comments(full_name(order.method), puzzle, encoded, remarks))
    if order.format == "smt2":
        from clausework.trust.export.smtlib import smtlib_text

        return smtlib_text(encoded, comments, order.keep_integers)
    return _CLAUSAL_WRITERS[order.format](encoded, comments)


def _has_integer_objective(formula: Builder) -> bool:
    term = getattr(formula, "objective_term", None)
    return term is not None and term.sort().name() == "Int"


def _comments(name: str, puzzle: object, encoded: Encoded, remarks: Sequence[str]) -> Iterator[str]:
    formula = encoded.formula
    what = f"a {display.extent(puzzle)} {family_of(puzzle).name}"
    if not display.grid_shape(puzzle):
        what = f"a {family_of(puzzle).name} puzzle of {display.extent(puzzle)}"
    yield f"Clausework: {name} on {what}, SHA-256 {fields.digest(puzzle)}"
    yield from remarks
    levels = family_of(puzzle).conventions
    plain = next((name for name in levels if levels[name] != UP_TO_SYMMETRY), SOLUTIONS)
    yield f"projected, its models are solutions by the convention {plain}"
    if formula.broken_symmetry:
        yield f"but it may leave some out, since it breaks a symmetry: {formula.broken_symmetry}"
    for variable in range(1, formula.variable_count + 1):
        if variable_name := formula.name_of(variable):
            yield f"variable {variable} {variable_name}"
