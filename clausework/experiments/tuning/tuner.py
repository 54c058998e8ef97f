"""`tune`: split the instances, search on one side, and test the winner on the other."""

import logging
import math
import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clausework.errors import InputError, Interrupted
from clausework.experiments.journal import open_journal, read_journal
from clausework.experiments.planning.plan import Plan, Row, make_plan
from clausework.experiments.planning.presentation import DEFAULT_MEASURE, refuse_misspelt_measure
from clausework.experiments.planning.spec import Spec, SpecLike
from clausework.experiments.running.runner import (
    PathLike,
    default_folder,
    opened_spec,
    warn_if_crowded,
)
from clausework.experiments.tuning.racing import Checks
from clausework.experiments.tuning.runs import OutOfTime, Plans, Runner, with_sides
from clausework.experiments.tuning.space import Space, space_of
from clausework.methods.method import Method
from clausework.puzzles.validation import whole_number

if TYPE_CHECKING:
    from clausework.experiments.tuning.result import Tuning
    from clausework.experiments.tuning.search import Search

#: Kept back for ending the workers and computing the interval, or a tenth of a short budget.
_CLOSING_SECONDS = 1.5
#: Of the test's time, the baseline's runs may take this share. Their limit is at least that long.
_TIMEOUT_SHARE, _LEAST_TIMEOUT = 0.65, 0.2
_log = logging.getLogger("clausework")


def tune(
    spec: SpecLike | list[Any],
    budget: float = 120,
    out: PathLike | None = None,
    *,
    jobs: int = 1,
    trials: int | None = None,
    plugins: Sequence[PathLike] = (),
    progress: Callable[[str], None] | None = None,
    **overrides: Any,
) -> "Tuning":
    """Search a spec's methods for `budget` seconds, and test the winner on held-out instances.

    A list of puzzles or of their files stands for a spec of just those. Given one method with no
    sweep, it tries symmetry breaking, encodings and engines, and says what each change is worth.

    The folder `out` keeps the runs, and another call goes on from them. `trials` limits the
    candidates, those of earlier calls included. `progress` hears of each new leader. `overrides`
    replace keys of the spec. Ctrl-C raises `Interrupted`, whose `outcome` is what is known.
    """
    start = time.monotonic()
    if isinstance(budget, bool) or not isinstance(budget, int | float) or not 0 < budget < math.inf:
        raise InputError(f"budget must be a positive number of seconds, not {budget!r}")
    whole_number(jobs, "jobs", 1)
    if trials is not None:
        whole_number(trials, "trials", 1)
    if isinstance(spec, list):
        spec = {"instances": list(map(_section, spec))}
    # These load pandas, which counts against the budget.
    from clausework.experiments.tuning.result import Tuning
    from clausework.experiments.tuning.search import BareSearch, SweepSearch

    end = start + budget - min(_CLOSING_SECONDS, budget / 10)
    folder = tuning_folder(spec) if out is None else Path(out)
    with opened_spec(spec, plugins, overrides) as parsed:
        plan, instances, space = _prepare(parsed, folder, budget)
    if not space.is_bare and not find_spec("optuna"):
        raise InputError("searching sweeps needs Optuna: pip install optuna")
    for note in space.notes:
        _log.warning(note)
    measure = parsed.presentation.get("measure") or DEFAULT_MEASURE
    if measure.endswith("_seconds"):
        warn_if_crowded(jobs * parsed.threads[0])
    checks, rows, stopped = Checks(measure), list[Row](), "interrupted"
    with open_journal(folder) as journal, ExitStack() as stack:
        recorded = len(journal.contents.plans)
        plans = Plans(plan, instances, space.baseline, journal)
        runner = stack.enter_context(closing(Runner(journal, jobs, plans.keep_files_of)))
        kind = BareSearch if space.is_bare else SweepSearch
        search = kind(space, plans, runner, checks, progress or (lambda line: None))
        is_testing = False
        try:
            stopped = search.run(end, trials)
            runner.stop()
            winner = search.leader.method if search.leader else space.baseline
            if winner.name != space.baseline.name and plans.side(held_out=True):
                is_testing, runner.deadline = True, end
                _test(winner, plans, runner, checks, rows)
        except KeyboardInterrupt:
            stopped = "interrupted"
        # Ctrl-C while an earlier call is read back leaves that call's test on show.
        if not is_testing and (stopped != "interrupted" or len(journal.contents.plans) > recorded):
            plans.show(search.leader.method if search.leader else space.baseline, held_out=False)
    found = Tuning(
        best=search.leader.method.name if search.leader else None,
        baseline=space.baseline.name,
        trained_on=_names(plan, plans.side(held_out=False)),
        tested_on=_names(plan, plans.side(held_out=True)),
        measure=measure,
        tried=len(search.tried),
        stopped=stopped,
        worth=search.worth,
        no_effect=search.no_effect,
        excluded=checks.faults,
        failures=checks.failures(),
        notes=_budget_notes(search, plans, rows if is_testing else None),
    )
    found = _concluded(found, rows, max(1, plans.tests_made()))
    for note in found.notes:
        _log.warning(note)
    found = replace(found, notes=[*space.notes, *found.notes])
    if stopped == "interrupted":
        raise Interrupted(found)
    return found


def tuning_folder(spec: SpecLike) -> Path:
    """Not that of `run`, whose report would give way to the test's."""
    return Path(f"{default_folder(spec)}-tuning")


def _section(puzzle: object) -> object:
    return {"files": os.fspath(puzzle)} if isinstance(puzzle, str | os.PathLike) else puzzle


def _prepare(spec: Spec, folder: Path, budget: float) -> tuple[Plan, list[Row], Space]:
    """A plan with no methods yet, its instances with their sides, and the space."""
    families = list(spec.instances.sizes())
    swept: dict[str, Sequence[Any]] = {
        "task": spec.tasks,
        "timeout": spec.timeouts,
        "threads": spec.threads,
        "convention": spec.conventions,
    }
    for key in (key for key, values in swept.items() if len(values) > 1):
        raise InputError(f"tuning takes one {key} setting, not a sweep", field=(key,))
    if len(families) > 1:
        cause = f"tuning takes puzzles of one family, not {' and '.join(families)}"
        raise InputError(cause, field=("instances",))
    plan = make_plan(replace(spec, presentation={}), {(families[0], spec.tasks[0]): []})
    instances = with_sides(plan.record["instances"], spec.seeds[0], read_journal(folder))
    training = [plan.puzzles[row["digest"]] for row in instances if not row["held_out"]]
    if not training:
        cause = f"{folder} holds all of these instances out, which leaves none to train on"
        raise InputError(cause, field=("instances",))
    space = space_of(spec, training, budget)
    if not spec.solvers and not any(branch.method.foreign_functions for branch in space.branches):
        refuse_misspelt_measure(spec.presentation)
    return replace(plan, spec=spec), instances, space


def _test(winner: Method, plans: Plans, runner: Runner, checks: Checks, rows: list[Row]) -> None:
    """Fill `rows` with whole pairs, so that the test is fair whenever it is stopped.

    Both methods get one time limit, short enough for the baseline to reach it on every instance.
    The time that this leaves goes to the unfinished runs, under a higher limit for both.
    """
    timeout, open_runs = 0.0, plans.runs_per_method(held_out=True)
    with suppress(OutOfTime):
        while open_runs and timeout < plans.timeout:
            left, turns = runner.deadline - time.monotonic(), math.ceil(open_runs / runner.jobs)
            share = float(f"{max(_TIMEOUT_SHARE * left / turns, _LEAST_TIMEOUT):.2g}")
            if share < 2 * timeout:
                return
            pairs = [] if rows else rows
            try:
                results = runner.results(plans.show(winner, held_out=True, timeout=share))
                for pair in zip(results, results, strict=True):
                    for row in pair:
                        checks.add(row)
                    pairs += pair
            except (OutOfTime, KeyboardInterrupt):
                if pairs is not rows:  # the whole test under the lower limit stands
                    plans.show(winner, held_out=True, timeout=timeout)
                raise
            timeout, rows[:] = share, pairs
            open_runs = sum(row["status"] == "timeout" for row in rows)


def _names(plan: Plan, side: list[Row]) -> list[str]:
    """In the spec's order."""
    wanted = {row["instance"] for row in side}
    names = (row["instance"] for row in plan.record["instances"])
    return list(dict.fromkeys(name for name in names if name in wanted))


def _budget_notes(search: "Search", plans: Plans, rows: list[Row] | None) -> list[str]:
    notes = []
    if search.length is not None:
        planned = plans.runs_per_method(held_out=False)
        notes.append(f"the budget allowed races of only {search.length:,} of {planned:,} runs")
    if limits := [row["timeout"] for row in rows or () if row["status"] == "timeout"]:  # noqa: SIM102
        if limits[0] < plans.timeout:
            notes.append(f"the budget allowed the test's runs only {limits[0]:g} s each")
    planned = plans.runs_per_method(held_out=True)
    if rows is not None and (pairs := len(rows) // 2) < planned:
        notes.append(f"the test was cut short after {pairs:,} of {planned:,} pairs of runs")
    return notes


def _concluded(found: "Tuning", rows: list[Row], tests: int) -> "Tuning":
    from clausework.experiments.tuning.result import with_test_result

    faults, is_cut_short = found.excluded, found.stopped in ("budget", "interrupted")
    if found.best is None:
        why = "none got through its runs in time" if is_cut_short else "each has a fault"
        return replace(found, verdict=f"No method won: {why}.")
    if found.best in faults:  # trying the runner-up would let the held-out instances choose
        verdict = f"{found.best} won the training, but it {faults[found.best]}."
        best = None if found.baseline in faults else found.baseline
        return replace(found, best=best, worth=[], verdict=verdict)
    if found.baseline in faults:
        verdict = f"There is no ratio, since the baseline {faults[found.baseline]}."
        return replace(found, verdict=verdict)
    if found.best != found.baseline:
        if found.stopped == "interrupted" and not rows:
            return replace(found, verdict="The leader has not been tested, so no gain is known.")
        return with_test_result(found, rows, tests)
    if found.tried == 1 and is_cut_short:
        return replace(found, verdict="No candidate got through its race in time.")
    verdict = "What was tried is no better than the baseline, even on the training instances."
    return replace(found, ratio=1.0, low=1.0, high=1.0, bound="exact", verdict=verdict)
