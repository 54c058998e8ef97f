"""A search in the journal: the split of the instances, the plans, and the runs.

Plans label the runs, and remember the split and the candidates. Each candidate has a plan of the
training instances. The last plan, which is what `report` and `load_results` show, has only the
baseline and the winner.

A run that ends within its cap is an ordinary run. One that the cap stops is journalled with the
status `capped` and a key of its own, so that nothing takes it for the result of the whole run.
"""

import math
import statistics
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from clausework.errors import InputError
from clausework.experiments.journal import Contents, Journal
from clausework.experiments.planning.fingerprint import short_hash
from clausework.experiments.planning.plan import Plan, Row, Trial
from clausework.experiments.planning.presentation import Presentation
from clausework.experiments.reporting.intervals import fewest_values
from clausework.experiments.reporting.results import standing_result
from clausework.experiments.running.keeping import Keeper
from clausework.experiments.running.measuring import environment, measure
from clausework.experiments.running.runner import record_plan, record_run, say_what_changed
from clausework.experiments.tuning.space import Point, Space
from clausework.methods.formula_method import FormulaMethod
from clausework.methods.method import Method
from clausework.methods.names import resolve
from clausework.puzzles import display
from clausework.worker.client import Result, Worker, run_stoppably
from clausework.worker.job import Job
from clausework.worker.messages import WORKER_DIED

T = TypeVar("T")

_FEWEST_TO_TEST = fewest_values()
_FEWEST_TO_TRAIN = 3
#: From the seeds of a search to those that no choice has seen.
_SEED_STEP = 1000
CAPPED = "capped"
_STOPPED_BY = {"timeout": "timeout", "max_conflicts": "exhausted"}
_ATTEMPTS = 2
#: The wait around a run is estimated from so many of the latest.
_OVERHEADS_KEPT = 50


def with_sides(instances: Sequence[Row], seed: int, earlier: Contents) -> list[Row]:
    """The instances with the column `held_out`, in an order that the seed and contents fix.

    Half of them are held out. One that the journal knows stays on its side.
    """
    known = {
        row["digest"]: row["held_out"]
        for plan in earlier.plans
        for row in plan["instances"]
        if "held_out" in row
    }
    groups = sorted(_alike(instances), key=lambda rows: min(_random_key(row, seed) for row in rows))
    sides = [{known[row["digest"]] for row in rows if row["digest"] in known} for rows in groups]
    wanted = len(groups) // 2
    if len(groups) >= _FEWEST_TO_TEST + _FEWEST_TO_TRAIN:
        wanted = max(wanted, _FEWEST_TO_TEST)
    wanted -= sides.count({True})
    labelled = []
    for rows, side in zip(groups, sides, strict=True):
        if not side:
            side, wanted = {wanted > 0}, wanted - 1
        labelled += [{**row, "held_out": all(side)} for row in rows]
    return labelled


def _random_key(row: Row, seed: int) -> str:
    return short_hash(f"{seed} {row['digest']}")


def _alike(instances: Sequence[Row]) -> list[list[Row]]:
    """Copies of a puzzle go together, and so does one puzzle under several settings."""
    parents: dict[str, str] = {}

    def root(key: str) -> str:
        while parents.setdefault(key, key) != key:
            key = parents[key]
        return key

    for row in instances:
        parents[root(f"name {row['instance']}")] = root(row["digest"])
    groups = defaultdict(list)
    for row in instances:
        groups[root(row["digest"])].append(row)
    return list(groups.values())


class Plans:
    def __init__(self, plan: Plan, instances: list[Row], baseline: Method, journal: Journal):
        """`instances` are the plan's, with their sides."""
        self.seed, self.timeout = plan.spec.seeds[0], plan.spec.timeouts[0] or math.inf
        self._plan, self._instances = plan, instances
        self._baseline, self._journal = baseline, journal
        plans = journal.contents.plans
        self.last_methods = set(plans[-1]["code"].get(baseline.family, ())) if plans else set()
        self._candidates = [plan["candidate"] for plan in plans if "candidate" in plan]
        self._recorded = set(map(_identity, plans))
        self._kept: set[str] = set()
        self._sizes: dict[str, int] = {}
        whole = self._plan_of(baseline, instances)
        say_what_changed(whole, journal.contents)
        self._record_once(whole)
        self._treatments = len(whole.record["treatments"][baseline.family])

    def side(self, *, held_out: bool) -> list[Row]:
        return [row for row in self._instances if row["held_out"] == held_out]

    def size_of(self, trial: Trial) -> int:
        if (digest := trial.labels["digest"]) not in self._sizes:
            self._sizes[digest] = display.size(trial.puzzle)
        return self._sizes[digest]

    def runs_per_method(self, *, held_out: bool) -> int:
        return self._treatments * len({row["digest"] for row in self.side(held_out=held_out)})

    def earlier_points(self, space: Space) -> list[Point]:
        """The candidates of earlier calls, in their order, as far as the spec still has them."""
        points = {(Point(c["branch"], tuple(c["picks"])), c["method"]): 0 for c in self._candidates}
        return [
            point for point, name in points if point in space and space.method(point).name == name
        ]

    def training_trials(
        self, method: Method, point: Point | None = None, *, new_seeds: bool = False
    ) -> list[Trial]:
        seeds = [seed + _SEED_STEP * new_seeds for seed in self._plan.spec.seeds]
        plan = self._plan_of(method, self.side(held_out=False), seed=seeds)
        if point is not None:
            candidate = {"method": method.name, "branch": point.branch, "picks": list(point.picks)}
            plan = replace(plan, record={**plan.record, "candidate": candidate})
        self._record_once(plan)
        return _by_seed([trial for trial in plan.trials if trial.method.name == method.name])

    def show(self, winner: Method, *, held_out: bool, timeout: float = math.inf) -> list[Trial]:
        """Make the winner against the baseline the folder's plan. Its trials come pair by pair."""
        shorter = {"timeout": [timeout]} if timeout < self.timeout else {}
        plan = self._plan_of(winner, self.side(held_out=held_out), **shorter)
        record_plan(plan, self._journal)
        order = {row["digest"]: index for index, row in enumerate(self._instances)}
        return _by_seed(sorted(plan.trials, key=lambda trial: order[trial.labels["digest"]]))

    def tests_made(self) -> int:
        """How many different tests have had enough held-out instances for a verdict."""
        return len(
            {
                _identity(plan)
                for plan in self._journal.contents.plans
                if all(row.get("held_out") for row in plan["instances"])
                and len(plan["instances"]) >= _FEWEST_TO_TEST
            }
        )

    def keep_files_of(self, trial: Trial, result: Row) -> None:
        """Copy into the folder those files of the user's that the run has loaded."""
        if (files := result.get("loaded")) and files not in self._kept:
            Keeper(self._plan_of(trial.method, []), self._journal).keep_files_of(trial, result)
            self._kept.add(files)

    def _plan_of(self, method: Method, instances: list[Row], **settings: list[Any]) -> Plan:
        (scope,) = self._plan.chosen
        methods = {m.name: m for m in (self._baseline, method)}
        spec = replace(self._plan.spec, settings=self._plan.spec.settings | settings)
        plan = replace(self._plan, spec=spec).with_methods({scope: list(methods.values())})
        shown = self._presentation(methods)
        plan = replace(plan, record={**plan.record, "instances": instances, "presentation": shown})
        return plan.after(self._journal.contents)

    def _presentation(self, methods: Collection[str]) -> Presentation:
        given, labels = self._plan.spec.presentation, dict[str, str]()
        for name, label in (given.get("labels") or {}).items():
            with suppress(InputError):  # such as an outside solver, which keeps its name
                labels[resolve(name, self._baseline.family).name] = label
        labels = {name: label for name, label in labels.items() if name in methods}
        return {**given, "baseline": self._baseline.name, "labels": labels}

    def _record_once(self, plan: Plan) -> None:
        if (identity := _identity(plan.record)) not in self._recorded:
            self._recorded.add(identity)
            record_plan(plan, self._journal)


def _by_seed(trials: list[Trial]) -> list[Trial]:
    """Every instance once before any is repeated, since a new instance tells more."""
    return sorted(trials, key=lambda trial: trial.labels["seed"])


def _identity(record: Mapping[str, Any]) -> int:
    sides = [(row["digest"], row.get("held_out")) for row in record["instances"]]
    treatments = [key for family in record["treatments"].values() for key in family]
    return hash((*sides, *treatments, str(record.get("candidate"))))


class OutOfTime(Exception):
    """A run was needed that did not end before the deadline."""


class Cap(NamedTuple):
    #: `timeout` or `max_conflicts`.
    limit: str
    value: float


class _Started(NamedTuple):
    trial: Trial
    cap: Cap | None
    worker: Worker
    when: float


def _encoding_of(method: Method) -> str:
    """With its own options, which are all that decides what the user's code does."""
    if isinstance(method, FormulaMethod):
        return f"{method.base} {method.encoding_values} {method.values.get('drop')}"
    return method.name


class Runner:
    """Its workers last from one candidate to the next, since starting one takes many runs' time."""

    def __init__(self, journal: Journal, jobs: int, keep: Callable[[Trial, Row], None]) -> None:
        """`keep` is told of each result before the journal is."""
        #: On the clock of `time.monotonic`.
        self.deadline = math.inf
        self.made = 0
        self._journal, self.jobs, self._keep_files = journal, jobs, keep
        self._threads = ThreadPoolExecutor(jobs)
        self._idle: list[Worker] = []
        self._busy: dict[Future[Row], _Started] = {}
        self._attempts = Counter[str]()
        #: A spot check takes seconds, and tests the encoding, which most candidates share.
        self._spot_checked: set[str] = set()
        self._overheads = deque[float](maxlen=_OVERHEADS_KEPT)

    def wall_seconds(self, row: Row) -> float:
        """About how long such a run holds up the others."""
        overhead = statistics.median(self._overheads or [0.0])
        return float(row.get("total_seconds", 0.0) + overhead) / self.jobs

    def results(self, trials: Sequence[Trial], caps: Sequence[Cap | None] = ()) -> Iterator[Row]:
        """Their rows, in their order, so that no decision depends on the number of jobs."""
        asked = list(zip(trials, caps or [None] * len(trials), strict=True))
        for index, (trial, cap) in enumerate(asked):
            ahead = (asked[later] for later in range(index, len(asked)))
            while (result := self._known(trial, cap)) is None:
                if time.monotonic() >= self.deadline:
                    raise OutOfTime
                if not self._is_under_way(trial) and len(self._busy) < self.jobs:
                    self._start(trial, cap)
                while len(self._busy) < self.jobs and (upcoming := next(ahead, None)):
                    if not self._is_under_way(upcoming[0]) and self._known(*upcoming) is None:
                        self._start(*upcoming)
                self._collect()
            yield {**result, **trial.labels}

    def perform(self, job: Job[T]) -> Result[T] | None:
        """Other work, until the deadline, which also holds while it compiles. None if it fails."""
        worker = self._idle.pop() if self._idle else Worker()
        timer = threading.Timer(self._seconds_left(), worker.stop)
        timer.start()
        try:
            result = run_stoppably(job, worker)
        except Exception:
            result = None
        finally:
            timer.cancel()
            timer.join()
        is_late = not self._seconds_left()
        self._idle.append(worker) if worker.usable and not is_late else worker.close()
        if result is not None and result.stopped == "interrupted":
            raise KeyboardInterrupt
        if is_late:
            raise OutOfTime
        return result

    def stop(self, patience: float = 0) -> None:
        """Kill the runs that are still under way after so many seconds. They leave no record."""
        for future in wait(self._busy, patience).done:
            self._keep(future)
        for started in self._busy.values():
            started.worker.stop()
        wait(self._busy)
        while self._busy:
            self._busy.popitem()[1].worker.close()

    def close(self) -> None:
        try:
            self.stop()
        finally:
            for worker in (*self._idle, *(started.worker for started in self._busy.values())):
                worker.close()
            self._threads.shutdown()

    def _known(self, trial: Trial, cap: Cap | None) -> Row | None:
        contents, key = self._journal.contents, trial.labels["run"]
        if (result := standing_result(trial.labels, contents)) is not None:
            is_orphan = result.get("reason") == WORKER_DIED and self._attempts[key] < _ATTEMPTS
            return None if is_orphan else result
        for result in contents.runs.get(f"{key}-{CAPPED}", ()):
            if cap and (result.get(cap.limit) or 0) >= cap.value and result["cap"] == cap.limit:
                return result
        return None

    def _is_under_way(self, trial: Trial) -> bool:
        return any(s.trial.labels["run"] == trial.labels["run"] for s in self._busy.values())

    def _start(self, trial: Trial, cap: Cap | None) -> None:
        if not self._attempts:
            self._journal.append("environment", {**environment(), "jobs": self.jobs})
        self._attempts[trial.labels["run"]] += 1
        if cap and cap.value >= (trial.labels.get(cap.limit) or math.inf):
            cap = None
        question = trial._replace(labels=trial.labels | dict([cap] if cap else [])).question
        if _encoding_of(trial.method) in self._spot_checked:
            question = replace(question, request=replace(question.request, was_spot_checked=True))
        worker = self._idle.pop() if self._idle else Worker()
        started = _Started(trial, cap, worker, time.monotonic())
        self._busy[self._threads.submit(measure, question, worker)] = started

    def _seconds_left(self) -> float:
        return min(max(0.0, self.deadline - time.monotonic()), threading.TIMEOUT_MAX)

    def _collect(self) -> None:
        for future in wait(self._busy, self._seconds_left(), FIRST_COMPLETED).done:
            self._keep(future)

    def _keep(self, future: Future[Row]) -> None:
        trial, cap, worker, when = self._busy.pop(future)
        if worker.usable:
            self._idle.append(worker)
        else:
            worker.close()
        result = future.result()
        self._overheads.append(max(0.0, time.monotonic() - when - result.get("total_seconds", 0)))
        self.made += 1
        if result["status"] == "optimal":
            self._spot_checked.add(_encoding_of(trial.method))
        self._keep_files(trial, result)
        if cap and result["status"] == _STOPPED_BY[cap.limit]:
            marks = {"status": CAPPED, "cap": cap.limit, cap.limit: cap.value}
            key = f"{trial.labels['run']}-{CAPPED}"
            self._journal.append("run", {**result, **trial.labels, **marks, "run": key})
            return
        if cap and not trial.labels.get("max_conflicts"):  # the cap was ours, not the user's
            ignored = set(result.pop("no_effect", "").split(",")) - {"", "max-conflicts"}
            result |= {"no_effect": ",".join(sorted(ignored))} if ignored else {}
        record_run(trial, result, self._journal)
