"""Building the formula that a method's name asks for, and measuring it."""

from dataclasses import replace
from functools import partial
from typing import Any

from clausework.encodings.builder import Builder
from clausework.encodings.known_encodings import Encoded
from clausework.encodings.sizes import counter_size_of, size_of
from clausework.methods.ablation import require_scopes
from clausework.methods.formula_setup import CONSTRAINTS, FormulaSetup
from clausework.methods.method import own_values
from clausework.puzzles import rules
from clausework.puzzles.rules import optimises
from clausework.solvers.known_solvers import ANSWERING_TASKS
from clausework.worker import messages
from clausework.worker.run import Run


def build(method: FormulaSetup, puzzle: Any, run: Run) -> Encoded | None:
    """None if preprocessing already shows that there is no solution."""
    encoding, preprocess = method.encoding, method.preprocess
    for module in (*encoding.modules, *method.engine.needs):
        run.load(module)
    optimise = method.engine.session.optimise if run.request.task in ANSWERING_TASKS else None
    with run.untimed():
        running = replace(method, has_cost=optimises(puzzle))
        running.report_no_effect(run, preprocess, encoding.function, optimise)
    if preprocess:
        puzzle = preprocess(puzzle, run, **own_values(preprocess, method.values))
        if puzzle is None:
            method.report_no_effect(run, preprocess)
            return None
    encoded = _without_dropped_groups(method, puzzle, run)
    with run.suspended():
        _check_choices(method, encoded.formula, run)
        run.stats(**sizes(method, puzzle, encoded.formula, brief=run.request.task != "encode"))
        if encoded.formula.broken_symmetry:
            run.breaks_symmetry()
    return simplifier.apply(encoded, run) if (simplifier := method.simplifier) else encoded


def _without_dropped_groups(method: FormulaSetup, puzzle: Any, run: Run) -> Encoded:
    encoding, dropped, memory = method.encoding, method.dropped, run.request.memory_bytes
    values = own_values(encoding.function, method.values)
    around = partial(dropped.off_the_clock, run) if dropped.slugs else None
    with run.encoding():
        encoded = encoding.build(
            puzzle, values, memory_bytes=memory, around_group=around, choices=method.choices
        )
    if not dropped.slugs:
        return encoded
    groups = encoded.formula.redundancy
    if run.request.mode == "single":  # among many puzzles, some may well lack a group
        dropped.require_among(groups)
    if not dropped.among(groups):
        run.send(messages.IDLE, "drop")
    with run.untimed():
        reduced = encoded.formula.dropping(dropped.among(groups), encoded.decoder.projection)
    return encoded._replace(formula=reduced)


def _check_choices(method: FormulaSetup, formula: Builder, run: Run) -> None:
    """Refuse an option for a group that is not there, and report those that decided nothing."""
    if method.engine_values.get(CONSTRAINTS.name) == "native" and not formula.is_partly_whole:
        run.send(messages.IDLE, CONSTRAINTS.name)
    if not (given := formula.choices.given):
        return
    if run.request.mode == "single":
        require_scopes(given, formula.scopes)
    bounds_the_cost = (
        formula.kind == "sat"
        and formula.weighted_objective.literals
        and method.engine.session.descends(method.minimising)
        and "card" not in method.minimising
    )
    for option in sorted(given.keys() - formula.heeded - {"linear" if bounds_the_cost else None}):
        run.send(messages.IDLE, option)


def sizes(
    method: FormulaSetup,
    puzzle: Any,
    formula: Builder,
    bound: int | None = None,
    *,
    brief: bool = False,
) -> dict[str, int]:
    """The formula's size and, for clauses with a cost, that of a counter up to `bound`.

    By default that is the cost of the baseline, which is the same for every method.
    """
    size = size_of(formula, brief=brief)
    if method.encoding.kind != "sat" or not formula.minimises:
        return size
    if bound is None and method.baseline is not None:
        bound = rules.cost(puzzle, method.baseline.function(puzzle)[0])
    return size if bound is None else size | counter_size_of(formula, bound)
