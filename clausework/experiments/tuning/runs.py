"""Making a search's runs through the journal, each perhaps under a cap, until a deadline.

A run that ends within its cap is an ordinary run. One that the cap stops is journalled with the
status `capped` and a key of its own, so that nothing takes it for the result of the whole run.
"""

import math
import statistics
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import NamedTuple

from clausework.experiments.journal import Journal
from clausework.experiments.planning.plan import Row, Trial
from clausework.experiments.reporting.results import standing_result
from clausework.experiments.running.environment import environment
from clausework.experiments.running.measuring import measure
from clausework.experiments.running.runner import record_run
from clausework.worker.client import Worker
from clausework.worker.protocol import WORKER_DIED

CAPPED = "capped"
_STOPPED_BY = {"timeout": "timeout", "max_conflicts": "exhausted"}
_ATTEMPTS = 2
#: The wait around a run is estimated from so many of the latest.
_OVERHEADS_KEPT = 50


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


class Runner:
    """Its workers last from one candidate to the next, since starting one takes many runs' time."""

    def __init__(self, journal: Journal, jobs: int, keep: Callable[[Trial, Row], None]) -> None:
        """`keep` is told of each result before the journal is."""
        #: On the clock of `time.monotonic`.
        self.deadline = math.inf
        self.made = 0
        self._journal, self._jobs, self._keep_files = journal, jobs, keep
        self._threads = ThreadPoolExecutor(jobs)
        self._idle: list[Worker] = []
        self._busy: dict[Future[Row], _Started] = {}
        self._attempts = Counter[str]()
        self._overheads = deque[float](maxlen=_OVERHEADS_KEPT)

    def wall_seconds(self, row: Row) -> float:
        """About how long such a run holds up the others."""
        overhead = statistics.median(self._overheads or [0.0])
        return float(row.get("total_seconds", 0.0) + overhead) / self._jobs

    def results(self, trials: Sequence[Trial], caps: Sequence[Cap | None] = ()) -> Iterator[Row]:
        """Their rows, in their order, so that no decision depends on the number of jobs."""
        asked = list(zip(trials, caps or [None] * len(trials), strict=True))
        for index, (trial, cap) in enumerate(asked):
            ahead = (asked[later] for later in range(index, len(asked)))
            while (result := self._known(trial, cap)) is None:
                if time.monotonic() >= self.deadline:
                    raise OutOfTime
                if not self._is_under_way(trial) and len(self._busy) < self._jobs:
                    self._start(trial, cap)
                while len(self._busy) < self._jobs and (upcoming := next(ahead, None)):
                    if not self._is_under_way(upcoming[0]) and self._known(*upcoming) is None:
                        self._start(*upcoming)
                self._collect()
            yield {**result, **trial.labels}

    def stop(self) -> None:
        """Kill the runs that are under way. They leave no record."""
        for future in [future for future in self._busy if future.done()]:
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
            self._journal.append("environment", {**environment(), "jobs": self._jobs})
        self._attempts[trial.labels["run"]] += 1
        if cap and cap.value >= (trial.labels.get(cap.limit) or math.inf):
            cap = None
        question = trial._replace(labels=trial.labels | dict([cap] if cap else [])).question
        worker = self._idle.pop() if self._idle else Worker()
        started = _Started(trial, cap, worker, time.monotonic())
        self._busy[self._threads.submit(measure, question, worker)] = started

    def _collect(self) -> None:
        seconds = min(max(0.0, self.deadline - time.monotonic()), threading.TIMEOUT_MAX)
        for future in wait(self._busy, seconds, FIRST_COMPLETED).done:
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
