"""Building the formula that a method's name asks for, and measuring it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from random import Random
from typing import Any

from clausework.encodings.builder import Builder
from clausework.encodings.known_encodings import Encoded
from clausework.encodings.sizes import counter_size_of, size_of
from clausework.encodings.symmetry import add_breaking, declared_breaking, has_more_elements
from clausework.encodings.symmetry.lex_leader import DECLARED, FOUND
from clausework.errors import CheckFailed
from clausework.methods.ablation import require_scopes
from clausework.methods.formula_setup import BREAKING, CONSTRAINTS, FINDING, FormulaSetup
from clausework.methods.method import own_values
from clausework.methods.model_counting import MAX_GROUP, counts_sorted_rows
from clausework.puzzles import rules
from clausework.puzzles.conventions import SMALL_ORBIT, Convention
from clausework.puzzles.rules import Assignment, optimises
from clausework.solvers.engines.session import DEFAULT_ENGINES, engines
from clausework.solvers.known_solvers import ANSWERING_TASKS
from clausework.worker import messages
from clausework.worker.run import Exhausted, Request, Run

_SPOT_CHECK_CONFLICTS, _SPOT_CHECK_IMAGES = 2000, 32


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
    if run.request.convention is not None:
        encoded.decoder.convention = Convention(puzzle, run.request.convention)
    _break_symmetry(method, encoded, run)
    with run.suspended():
        _check_choices(method, encoded.formula, run)
        run.stats(**sizes(method, puzzle, encoded.formula, brief=run.request.task != "encode"))
        if encoded.formula.broken_symmetry:
            run.breaks_symmetry()
    return simplifier.apply(encoded, run) if (simplifier := method.simplifier) else encoded


def _without_dropped_groups(method: FormulaSetup, puzzle: Any, run: Run) -> Encoded:
    encoding, dropped, memory = method.encoding, method.dropped, run.request.memory_bytes
    values = method.encoding_values
    around = partial(dropped.off_the_clock, run) if dropped.slugs else None
    with run.encoding():
        encoded = encoding.build(
            puzzle,
            values,
            memory_bytes=memory,
            around_group=around,
            choices=method.choices,
            load=run.load,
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


def _break_symmetry(method: FormulaSetup, encoded: Encoded, run: Run) -> None:
    (formula, decoder), record = encoded, None
    if method.foreign_functions and not formula.broken_symmetry and not run.request.assumed:
        with run.suspended():
            if _breaks_without_saying(method, encoded, run):
                formula.breaks_symmetry("the declared symmetries")
    source = _symmetry_to_break(method, encoded, run)
    if source == DECLARED:
        with run.encoding():
            if record := declared_breaking(formula, decoder):
                add_breaking(formula, record)
    elif source == FOUND:
        finding = run.load(FINDING)
        with run.encoding():
            if record := (found := finding.find_symmetry(formula, decoder)).breaking:
                add_breaking(formula, record)
        run.learn(symmetry="; ".join(found.in_words()))
    if method.breaking and not (record and source == method.breaking):
        run.send(messages.IDLE, "symmetry-breaking")


def symmetry_in_words(method: FormulaSetup, puzzle: Any, run: Run) -> list[str]:
    """A sentence for each kind of symmetry that `symmetry-breaking=found` would break.

    There is none if the search finds none within its budget, or if igraph is not installed.
    """
    if not find_spec("igraph") or method.options[BREAKING].kind is not bool:
        return []
    finding = method.with_options({BREAKING: FOUND})
    formula, decoder = _without_dropped_groups(finding, puzzle, Run(run.request))
    if formula.broken_symmetry:
        return []
    found = run.load(FINDING).find_symmetry(formula, decoder)
    return list(found.in_words()) if found.breaking else []


def _wants_several(request: Request) -> bool:
    return request.task in ANSWERING_TASKS and (request.task, request.limit) != ("solve", 1)


def _symmetry_to_break(method: FormulaSetup, encoded: Encoded, run: Run) -> str | None:
    """None where that could change the answer, as on top of the encoding's own order."""
    convention, only_counts = encoded.decoder.convention, method.engine.only_counts
    if encoded.formula.broken_symmetry or run.request.assumed:
        return None
    if not _wants_several(run.request):
        return method.breaking
    if convention.lists_orbits and len(convention.symmetries) > 1:
        # The engine would otherwise go through each large orbit, one solution at a time.
        group = convention.breakable_group
        if group and has_more_elements(group, MAX_GROUP if only_counts else SMALL_ORBIT):
            return None if only_counts and counts_sorted_rows(convention) else DECLARED
    # Nothing restores what found symmetries remove, and a model counter does better without any.
    return DECLARED if method.breaking == DECLARED and not only_counts else None


def _breaks_without_saying(method: FormulaSetup, encoded: Encoded, run: Run) -> bool:
    """By an option of that name, or by leaving out an image of its first solution."""
    formula, decoder = encoded
    option = method.encoding.options.get(BREAKING)
    by_option = option is not None and method.encoding_values.get(BREAKING, option.default) is True
    if not (by_option or method.breaking == DECLARED or _wants_several(run.request)):
        return False
    if all(symmetry.is_partial for symmetry in decoder.convention.symmetries):
        return False
    # Z3 heeds no budget of conflicts.
    if by_option or formula.kind != "sat" or formula.is_partly_whole:
        return by_option
    engine = engines("sat")[DEFAULT_ENGINES["sat"]]
    for module in engine.needs:
        run.load(module)
    budgeted = Run(Request(max_conflicts=_SPOT_CHECK_CONFLICTS))
    with suppress(Exhausted), engine.open(formula, budgeted) as session:
        if (model := session.solve()) is None:
            return False
        if method.breaking == DECLARED and run.request.task in ANSWERING_TASKS:
            decoder.convention.check_images(decoder.decode(model))
        with suppress(CheckFailed):  # whoever relies on the symmetries or the model reports that
            images = _some_images(decoder.convention, decoder.values(model))
            held = map(decoder.holding, images)
            return any(literals is None or session.solve(literals) is None for literals in held)
    return False


def _some_images(convention: Convention, values: Assignment) -> Iterator[Assignment]:
    whole = [symmetry for symmetry in convention.symmetries if not symmetry.is_partial]
    for symmetry in (*whole[:_SPOT_CHECK_IMAGES], *Random(0).choices(whole, k=_SPOT_CHECK_IMAGES)):
        convention.rules.require(convention.rules.solution(values := symmetry.image(values)))
        yield values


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
