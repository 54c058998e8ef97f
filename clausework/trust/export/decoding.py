"""`decode`: from what an outside solver printed to a checked solution."""

import os
from collections.abc import Iterator, Set
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from clausework.encodings.builder import Builder
from clausework.encodings.formula import Model
from clausework.encodings.known_encodings import Encoded
from clausework.encodings.sizes import size_of
from clausework.encodings.whole import Whole
from clausework.errors import CheckFailed, InputError
from clausework.methods import tasks
from clausework.methods.formula_method import FormulaMethod, restored
from clausework.methods.names import MethodLike
from clausework.methods.outcome import Outcome, Seconds, Status
from clausework.methods.tasks import make_job
from clausework.puzzles import rules
from clausework.puzzles.families import family_of
from clausework.puzzles.files.dimacs_writer import dimacs_clause
from clausework.puzzles.files.reading import PuzzleLike
from clausework.puzzles.files.source import Source
from clausework.puzzles.rules import Inspector, optimises
from clausework.solvers.engines.solver_output import (
    Said,
    SolverOutput,
    complaint,
    format_answered,
    integers_in,
    parse_solver_output,
)
from clausework.trust.export.clausal import projected_variables
from clausework.trust.export.encoding import job_as_in_a_run, pose
from clausework.trust.export.posed import Posed, build
from clausework.trust.naming import encoding_named, full_name
from clausework.worker.client import run_stoppably
from clausework.worker.run import Run

_ON_ITS_WORD = "by the solver's word"
_NONE_IN_BOUND = f"no solution is within the formula's bound, {_ON_ITS_WORD}"


def decode(
    puzzle: PuzzleLike,
    encoding: MethodLike,
    output: str | os.PathLike[str],
    *,
    seed: int | None = None,
    task: str | None = None,
    timeout: float | None = None,
    **settings: Any,
) -> Outcome:
    """What the file `output` says of the formula that `encode` wrote for the same arguments.

    A solution goes through the checker, which may raise `CheckFailed`. `unsolvable`, `optimal`
    and `unique` rest on the solver's word.
    """
    puzzle = tasks.posed(puzzle, settings)
    method = encoding_named(encoding, family_of(puzzle).name)
    given = method, Source.open(output), puzzle
    if seed is None and task is None:
        job = make_job(partial(_decode, *given), method, timeout=timeout)
    else:
        job = job_as_in_a_run(partial(_decode_posed, *given), method, seed, task, timeout)
    outcome = run_stoppably(job).finished()
    for solution in outcome.solutions:
        Inspector(outcome.puzzle).inspect(solution)
    return outcome


def _decode(method: FormulaMethod, source: Source, puzzle: object, run: Run) -> Outcome:
    encoded = build(method, puzzle, run, format_answered(source.text))
    return _read(method, encoded, source, puzzle, run)


def _decode_posed(method: FormulaMethod, source: Source, puzzle: object, run: Run) -> Outcome:
    posed = pose(method, puzzle, run)
    outcome = _read(method, posed.encoded(), source, posed.puzzle, run)
    if run.request.task == "unique":
        outcome = _as_uniqueness(replace(outcome, task="unique"), posed)
    # A family that can undo its shuffle gives solutions of the puzzle as it is in the file.
    if (unshuffled := getattr(puzzle, "unshuffled", None)) is None:
        return outcome
    solutions = tuple(unshuffled(solution, run.seed) for solution in outcome.solutions)
    return replace(outcome, puzzle=puzzle, solutions=solutions)


def _as_uniqueness(outcome: Outcome, posed: Posed) -> Outcome:
    """From what the solver says of the formula without the first solution."""
    first, cost = posed.excluded, posed.built.decoder.rules.cost
    if first is None:
        if outcome.solutions:
            raise CheckFailed("the solver has a model of a formula in which our engine finds none")
        return replace(outcome, status=Status.UNSOLVABLE, reason=None)
    images = islice(restored(posed.built, [first], Run()), 1, 2)  # which the formula may lack
    for second in (*outcome.solutions, *images):
        Inspector(posed.puzzle).inspect(second)
        if posed.is_excluded(second):
            raise CheckFailed("the model is the solution that this formula excludes")
        if cost(second) == cost(first):
            return replace(outcome, status=Status.MULTIPLE, reason=None, solutions=(first, second))
        if cost(second) < cost(first):
            raise CheckFailed(
                f"the model costs {cost(second)}, less than our optimum {cost(first)}"
            )
    if outcome.status in (Status.UNSOLVABLE, Status.OPTIMAL) or outcome.reason == _NONE_IN_BOUND:
        posed.built.decoder.require_every_solution()
        return replace(outcome, status=Status.UNIQUE, reason=_ON_ITS_WORD, solutions=(first,))
    return replace(outcome, status=Status.UNKNOWN, solutions=(first,))


def _read(
    method: FormulaMethod, encoded: Encoded, source: Source, puzzle: object, run: Run
) -> Outcome:
    formula, decoder = encoded
    outcome = Outcome(
        puzzle=puzzle,
        method=full_name(method),
        task="solve",
        status=Status.UNKNOWN,
        seconds=Seconds(seconds := run.seconds, 0.0, seconds),
        stats=size_of(formula, brief=True),
    )
    try:
        output = parse_solver_output(source.text, formula.variable_count)
    except InputError as error:
        raise source.error(error.cause, error.line) from None
    whole, models = Whole(formula, formula.choices.whole), output.models
    if whole.unlinked and format_answered(source.text):
        models = [{*(models[-1] if models else ()), *_bits_of_integers(encoded, whole, source)}]
    if output.said in (Said.SATISFIABLE, Said.OPTIMUM) and not projected_variables(encoded):
        models = models or [set()]  # there was nothing to print
    if not models:
        status, reason = _without_a_model(output.said, puzzle, source)
        return replace(outcome, status=status, reason=reason)
    # Some solvers print improving models, and some list them from the best down.
    solutions = []
    for held in reversed(models) if optimises(puzzle) else models[-1:]:
        try:
            solutions.append(decoder.decode(model := output.model_of(held)))
        except CheckFailed as error:
            raise CheckFailed(f"the model is no solution of this formula: {error}") from None
        if optimises(puzzle):
            _check_belongs(encoded, whole, model, set(map(abs, held)), source)
    best = min(solutions, key=decoder.rules.cost)
    outcome = replace(outcome, status=Status.SOLVED, solutions=(best,))
    if not optimises(puzzle):
        return outcome
    if output.said != Said.OPTIMUM:
        return replace(outcome, reason="not shown to be optimal")
    _check_cost(output, rules.cost(puzzle, best), formula)
    return replace(outcome, status=Status.OPTIMAL, reason=_ON_ITS_WORD)


def _bits_of_integers(encoded: Encoded, whole: Whole, source: Source) -> Iterator[int]:
    values, projected = integers_in(source.text), set(projected_variables(encoded))
    for x, bits in whole.unlinked.items():
        if (value := values.get(x.index)) is None:
            if not projected.isdisjoint(bits.literals):
                raise source.error(f"the model gives no value to int!{x.index}; is it cut short?")
        elif value in whole.domains[x]:
            yield from whole.bits_at(x, value)
        else:
            raise CheckFailed(f"the model is no solution of this formula: {x.name} is not {value}")


def _check_cost(output: SolverOutput, cost: int, formula: Builder) -> None:
    """A solver that was given a file without the objective finds the optimum of something else."""
    offset = 0 if output.is_opb else formula.weighted_objective.least
    if output.cost not in (None, cost - offset):
        raise CheckFailed(
            f"the solver calls the cost {output.cost} optimal, but its model costs "
            f"{cost - offset}; was it given this puzzle's .wcnf or .opb file?"
        )


def _check_belongs(
    encoded: Encoded, whole: Whole, model: Model, stated: Set[int], source: Source
) -> None:
    """Where a family optimises, nearly any assignment is a solution, so the checker cannot tell."""
    lacking = set(projected_variables(encoded)) - stated
    if lacking and not hasattr(encoded.formula, "constraints"):
        lacking &= whole.variables()  # a solver may leave the others out of its model
    if lacking:
        raise source.error(f"the model gives no value to variable {min(lacking)}; is it cut short?")
    for clause in whole.clauses():
        if all(abs(literal) in stated and not model[literal] for literal in clause):
            raise CheckFailed(
                f"the model breaks the clause {dimacs_clause(clause)}; "
                "is it for another puzzle, encoding or setting?"
            )


def _without_a_model(said: Said | None, puzzle: object, source: Source) -> tuple[Status, str]:
    if said in (None, Said.UNKNOWN) and (words := complaint(source.text)):
        raise source.error(f"the solver failed: {words}")
    if said == Said.UNKNOWN:
        return Status.UNKNOWN, "the solver gave no answer; its standard error may say why"
    if said == Said.UNSATISFIABLE and optimises(puzzle):
        return Status.UNKNOWN, _NONE_IN_BOUND
    if said == Said.UNSATISFIABLE:
        return Status.UNSOLVABLE, _ON_ITS_WORD
    if said is None:
        raise source.error("not a solver's output: it holds neither a verdict nor a model")
    raise source.error("it says satisfiable, but holds no model; have the solver print one")
