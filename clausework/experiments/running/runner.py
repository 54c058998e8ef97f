"""Making the runs that a result folder lacks, for a spec or for the arguments of `compare`."""

import json
import logging
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from clausework.errors import CheckFailed, InputError, Interrupted
from clausework.experiments.journal import Contents, Journal, open_journal, read_journal
from clausework.experiments.planning import keys
from clausework.experiments.planning.fingerprint import what_changed
from clausework.experiments.planning.instances import Instance, from_files
from clausework.experiments.planning.plan import Plan, Trial, make_plan, planned_rows
from clausework.experiments.planning.spec import (
    Spec,
    SpecLike,
    make_spec,
    name_of,
    read_spec,
    shared_keys,
)
from clausework.experiments.reporting.agreement import failed_checks
from clausework.experiments.reporting.results import (
    cautions,
    current_rows,
    drop_unknown_measure,
    standing_result,
    to_frame,
)
from clausework.experiments.running.keeping import Keeper
from clausework.experiments.running.measuring import environment, measure_here
from clausework.methods import plugins as plugin_files
from clausework.methods.names import MethodLike
from clausework.methods.recorder import DASK_WORKERS_DIED
from clausework.puzzles import fields
from clausework.puzzles.families import family_of
from clausework.puzzles.fields import as_puzzle
from clausework.puzzles.files.known_formats import reading_options
from clausework.puzzles.files.reading import PuzzleLike
from clausework.puzzles.validation import whole_number
from clausework.worker import system
from clausework.worker.messages import WORKER_DIED

if TYPE_CHECKING:
    import pandas as pd

#: Called with the runs made and the runs to make: once before the first, then after each.
Progress = Callable[[int, int], None]
PathLike = str | os.PathLike[str]
_log = logging.getLogger("clausework")
_FAILURES_SHOWN = 20
#: The first four decide whether a result still stands. The rest is for people who grep.
_JOURNALLED_LABELS = ("run", "fingerprint", "timeout", "memory_mb", "instance", "method", "seed")


class Disagreement(CheckFailed):
    """Methods contradict each other or the checker. All runs were made, and are in `runs`."""

    def __init__(self, failures: Sequence[str], runs: "pd.DataFrame") -> None:
        if (more := len(failures) - _FAILURES_SHOWN) > 0:
            failures = [*failures[:_FAILURES_SHOWN], f"and {more} more"]
        super().__init__("\n".join(failures))
        self.runs = runs


@dataclass(frozen=True)
class Execution:
    jobs: int = 1
    scheduler: Any = None
    retry: bool = False
    progress: Progress | None = None

    def __post_init__(self) -> None:
        whole_number(self.jobs, "jobs", 1)


def run(
    spec: SpecLike,
    out: PathLike | None = None,
    *,
    jobs: int = 1,
    scheduler: Any = None,
    dry_run: bool = False,
    retry: bool = False,
    plugins: Sequence[PathLike] = (),
    progress: Progress | None = None,
    **overrides: Any,
) -> "pd.DataFrame":
    """Make those runs of a spec that the folder `out` lacks, write its report, and give all runs.

    The spec is a file, or a dictionary of its keys.
    `scheduler` is a Dask scheduler's address, or a client. `retry` repeats the runs that ended in
    an error. `overrides` replace keys of the spec, such as `timeout`. A `dry_run` writes nothing,
    and gives the planned runs, with the status `pending` for those that it would make.
    Raises `Disagreement` if an answer is wrong or two contradict each other.
    """
    plan = plan_of(spec, plugins, overrides)
    folder = default_folder(spec) if out is None else Path(out)
    how = Execution(jobs, scheduler, retry, progress)
    if not dry_run:
        return conduct(plan, folder, how, with_report=True)
    plan = plan.after(contents := read_journal(folder))
    say_what_changed(plan, contents)
    pending = {trial.labels["run"] for trial in _pending(plan, contents, retry)}
    return to_frame(
        {**row, "status": "pending"}
        if row["run"] in pending
        else {**(standing_result(row, contents) or {}), **row}
        for row in planned_rows(plan.record)
    )


def compare(
    puzzles: PuzzleLike | Iterable[PuzzleLike] | Mapping[str, PuzzleLike],
    methods: MethodLike | Sequence[MethodLike] | None = None,
    *,
    plugins: Sequence[PathLike] = (),
    out: PathLike | None = None,
    jobs: int = 1,
    scheduler: Any = None,
    progress: Progress | None = None,
    **settings: Any,
) -> "pd.DataFrame":
    """Run each method on each puzzle of its family, each run in its own process; one row a run.

    `puzzles` are files, folders, globs, objects, or objects by name. `methods` are names, patterns
    or functions, by default all but the textbook ones. `settings` are a spec's keys, such as
    `task`, `timeout` and `repeats`, or reading options. The other arguments are those of `run`.
    Raises `Disagreement` if an answer is wrong or two contradict each other.

    >>> compare("example:nonogram", "sat/block-position", task="unique").status.tolist()
    ['unique']
    """
    paths = load_plugins(plugins)
    reading = {"family", "format", *reading_options()}
    keys.only_keys(settings, {*reading, *shared_keys()}, "keyword")
    instances = _instances(puzzles, {k: v for k, v in settings.items() if k in reading})
    settings = {key: value for key, value in settings.items() if key in shared_keys()}
    spec = make_spec(instances, {**settings, "methods": methods})
    spec = replace(spec, plugins=paths, is_shared=out is not None)
    how = Execution(jobs, scheduler, progress=progress)
    with result_folder(out) as folder:
        return conduct(make_plan(spec), Path(folder), how, with_report=out is not None)


def _instances(puzzles: Any, reading: Mapping[str, Any]) -> list[Instance]:
    if isinstance(puzzles, str | os.PathLike) or as_puzzle(puzzles) is not None:
        puzzles = [puzzles]
    named = puzzles.items() if isinstance(puzzles, Mapping) else ((None, p) for p in puzzles)
    instances: list[Instance] = []
    for number, (name, given) in enumerate(named, 1):
        if (puzzle := as_puzzle(given)) is not None:
            label = f"{family_of(puzzle).name}-{number}" if name is None else str(name)
            instances.append(Instance.of(label, puzzle))
        elif isinstance(given, str | os.PathLike) and name is None:
            instances += from_files([os.fspath(given)], Path(), reading)
        else:
            raise InputError(f"expected a puzzle, not {given!r:.60}")
    if not instances:
        raise InputError("there is no puzzle to compare on")
    return instances


def plan_of(spec: SpecLike, plugins: Sequence[PathLike], overrides: Mapping[str, Any]) -> Plan:
    with opened_spec(spec, plugins, overrides) as parsed:
        return make_plan(parsed)


@contextmanager
def opened_spec(
    spec: SpecLike, plugins: Sequence[PathLike], overrides: Mapping[str, Any]
) -> Iterator[Spec]:
    """A spec with more plug-ins and other settings. The block's mistakes get its lines."""
    paths = load_plugins(plugins)
    parsed = read_spec(spec, overrides)
    with keys.located(parsed.source):
        yield replace(parsed, plugins=[*paths, *parsed.plugins])


def default_folder(spec: SpecLike) -> Path:
    return Path("out", name_of(spec))


def load_plugins(plugins: PathLike | Sequence[PathLike]) -> list[str]:
    given = [plugins] if isinstance(plugins, str | os.PathLike) else plugins
    paths = [os.fspath(path) for path in given]
    plugin_files.load_plugins(paths)
    return paths


def result_folder(out: PathLike | None) -> AbstractContextManager[PathLike]:
    """That folder or, without one, a temporary one."""
    return tempfile.TemporaryDirectory(prefix="clausework-") if out is None else nullcontext(out)


def conduct(plan: Plan, folder: Path, how: Execution, *, with_report: bool) -> "pd.DataFrame":
    """Complete the folder's runs, check them, and give them all."""
    interrupted = False
    with open_journal(folder, is_temporary=not with_report) as journal:
        plan = plan.after(journal.contents)
        say_what_changed(plan, journal.contents)
        keeper = record_plan(plan, journal)
        try:
            _make_runs(plan, journal, keeper, how)
            if _mixes_versions(plan, journal.contents):
                plan = plan.after(journal.contents)
                say_what_changed(plan, journal.contents)
                _make_runs(plan, journal, record_plan(plan, journal), how)
        except KeyboardInterrupt:
            interrupted = True
        contents = read_journal(folder) if interrupted else journal.contents
        runs = to_frame(current_rows(contents), plan.record)
        failures, mistake = failed_checks(current_rows(contents)), drop_unknown_measure(runs)
        if with_report:
            from clausework.experiments.reporting.report import write_report

            write_report(folder, contents, runs, failures)
    if plan.after(contents).record["edited"] != plan.record["edited"]:
        _log.warning("runs used files or variables that differ from those here now; run it again")
    for caution in cautions(runs, plan.record):
        _log.warning(caution)
    if len(errors := runs[runs["status"] == "error"]):
        first = "{instance}: {method}: {reason}".format_map(errors.iloc[0])
        _log.warning("errors in %d of %d runs; the first: %s", len(errors), len(runs), first)
    if interrupted:
        raise Interrupted(runs)
    if failures:
        raise Disagreement(failures, runs)
    if mistake is not None:
        with keys.located(plan.spec.source):
            raise mistake
    return runs


def _mixes_versions(plan: Plan, contents: Contents) -> bool:
    """Whether something that a method reads changed between two of its runs."""
    results = ((trial, standing_result(trial.labels, contents) or {}) for trial in plan.trials)
    columns = {(trial.method.name, result.get("loaded", "{}")) for trial, result in results}
    found = {(name, *item) for name, column in columns for item in json.loads(column).items()}
    return len(found) > len({(name, key) for name, key, _ in found})


def record_plan(plan: Plan, journal: Journal) -> Keeper:
    """With its puzzles and the user's code, of which the keeper takes what runs load later."""
    if any(map(plugin_files.users_code, plan.methods.values())):
        plugin_files.refuse_while_loading()  # the runs would wait for the lock that it holds
    for digest, puzzle in plan.puzzles.items():
        if digest not in journal.contents.puzzles:
            journal.append("puzzle", {"digest": digest, "puzzle": fields.to_json(puzzle)})
    if journal.contents.plans[-1:] != [plan.record]:
        journal.append("plan", plan.record)
    return Keeper(plan, journal)


def record_run(trial: Trial, result: dict[str, Any], journal: Journal) -> None:
    journal.append("run", {**result, **{name: trial.labels[name] for name in _JOURNALLED_LABELS}})


def _pending(plan: Plan, contents: Contents, retry: bool) -> list[Trial]:
    """In a shuffled order, so that a machine's slow hour falls on no method in particular."""

    def is_pending(trial: Trial) -> bool:
        if (result := standing_result(trial.labels, contents)) is None:
            return True
        orphaned = result.get("reason") in (WORKER_DIED, DASK_WORKERS_DIED)
        return result["status"] == "error" and (retry or orphaned)

    trials = list(filter(is_pending, plan.trials))
    Random(plan.trials[0].labels["seed"]).shuffle(trials)
    return trials


def _make_runs(plan: Plan, journal: Journal, keeper: Keeper, how: Execution) -> None:
    trials = _pending(plan, journal.contents, how.retry)
    if kept := len(plan.trials) - len(trials):
        _log.warning(
            "%d of %d runs are in the journal; %d to run", kept, len(plan.trials), len(trials)
        )
    if not trials:
        return
    journal.append("environment", {**environment(), "jobs": None if how.scheduler else how.jobs})
    _measure(trials, plan, journal, keeper, how)
    if orphaned := _pending(plan, journal.contents, retry=False):  # their worker was killed
        _measure(orphaned, plan, journal, keeper, how)


def _measure(
    trials: list[Trial], plan: Plan, journal: Journal, keeper: Keeper, how: Execution
) -> None:
    if how.scheduler is None:
        warn_if_crowded(min(how.jobs, len(trials)) * max(t.labels["threads"] for t in trials))
        results = measure_here(trials, how.jobs)
    else:
        from clausework.experiments.running.cluster import measure_on_cluster

        results = measure_on_cluster(trials, plan.record["code"], how.scheduler)
    progress = how.progress or (lambda made, total: None)
    progress(0, len(trials))
    with closing(results):
        for made, (trial, result) in enumerate(results, 1):
            keeper.keep_files_of(trial, result)
            record_run(trial, result, journal)
            progress(made, len(trials))


def warn_if_crowded(threads: int) -> None:
    if threads > (cores := system.cores()):
        _log.warning("%d threads will share %d cores, which distorts times", threads, cores)


def say_what_changed(plan: Plan, contents: Contents) -> None:
    for family, name in plan.methods:
        earlier = (_parts(old, family, name) for old in reversed(contents.plans))
        parts = _parts(plan.record, family, name)
        if (before := next(filter(None, earlier), parts)) != parts:
            _log.warning(
                "%s has changed (%s): its earlier runs stay in the journal, unused",
                name,
                what_changed(before, parts),
            )


def _parts(record: dict[str, Any], family: str, name: str) -> dict[str, str]:
    found = (record.get(kind, {}).get(family, {}).get(name, {}) for kind in ("code", "edited"))
    return {part: value for parts in found for part, value in parts.items()}
