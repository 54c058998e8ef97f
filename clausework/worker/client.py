"""The caller's side of a worker, the pool of idle ones, and running any job on them."""

import atexit
import os
import pickle
import select
import signal
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from clausework.errors import ClauseworkError, Undecided
from clausework.worker import inputs, messages, system
from clausework.worker.job import Job
from clausework.worker.messages import WORKER_DIED, Reader, message, write_all
from clausework.worker.shipping import Surroundings, pickled_job

_START = """
import os, sys
sys.path[:] = sys.argv[2:]
from clausework.worker.supervisor import serve
jobs, reports = os.dup(0), os.dup(1)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
serve(jobs, reports, int(sys.argv[1]))
"""


#: Hears each report, `waiting` while there is none, and `ended` however the run ends.
Listener = Callable[[str, Any], None]
_SECONDS_PER_WAIT = 0.25


class Worker:
    """A process that runs jobs, one at a time, each in a killable process of its own.

    It is a fresh interpreter, which is safe from any thread, notebook or daemon process. `copied`
    forks the caller instead, which is quicker but only safe in a single-threaded program. One that
    `stays` keeps the folder, variables and search path of its first job, which saves sending them.
    """

    def __init__(self, *, copied: bool = False, stays: bool = False) -> None:
        system.require_fork()
        self._stays, self._is_new = stays, True
        self.owner, self.alive = os.getpid(), True
        self.listener: Listener | None = None
        self._child: int | None = None
        from_caller, self._jobs = os.pipe()
        from_worker, to_caller = os.pipe()
        self._reports = Reader(from_worker)
        self._process: Any = None
        if copied:
            self._copy(from_caller, to_caller)
        else:
            self._spawn(from_caller, to_caller)
        os.close(from_caller)
        os.close(to_caller)

    def _spawn(self, jobs: int, reports: int) -> None:
        import subprocess

        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, str(self.owner), *Surroundings.here().search_path],
            stdin=jobs,
            stdout=reports,
            start_new_session=True,  # Ctrl-C is for the caller, who then ends the run
        )
        self.pid = self._process.pid

    def _copy(self, jobs: int, reports: int) -> None:
        from clausework.worker.supervisor import serve

        sys.stdout.flush()
        # A copy that got Ctrl-C before it left our session would carry on as a second caller.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            self.pid = os.fork()
            if self.pid == 0:
                os.setsid()
                signal.signal(signal.SIGINT, signal.SIG_DFL)
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
                os.close(self._jobs)
                os.close(self._reports.descriptor)
                serve(jobs, reports, self.owner)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def reports(self, job: Job[Any]) -> Generator[tuple[str, Any], None, None]:
        """The run's reports, ending with `ended` unless the worker died.

        Leaving early kills the run, and the worker with it.
        """
        surroundings = Surroundings.here() if self._is_new or not self._stays else None
        self._is_new = False
        yield from self._exchange(pickled_job(job), surroundings, pickle.loads)

    def pickled_reports(self, job: bytes, surroundings: Surroundings) -> list[tuple[str, bytes]]:
        """For a go-between, such as a Dask worker, which looks into neither job nor reports."""
        return list(self._exchange(job, surroundings, bytes))

    def _exchange(
        self, job: bytes, surroundings: Surroundings | None, decode: Callable[[bytes], Any]
    ) -> Iterator[tuple[str, Any]]:
        finished = False
        try:
            with suppress(BrokenPipeError):
                write_all(self._jobs, message(messages.JOB, (surroundings, job)))
            while not finished and (received := self._next()):
                kind, payload = received[0], decode(received[1])
                if kind == messages.STARTED:
                    self._child = pickle.loads(received[1])
                elif kind == messages.ENDED:
                    self._child, finished = None, True
                elif kind == messages.INPUTS and inputs.is_observed():
                    inputs.inherit(pickle.loads(received[1]))
                if self.listener:
                    self.listener(kind, payload)
                yield kind, payload
        finally:
            if not finished:
                self.close()
            if self.listener:
                self.listener(messages.ENDED, None)

    def _next(self) -> tuple[str, bytes] | None:
        if self.listener is None:
            return self._reports.next()
        while (received := self._reports.pop()) is None:
            if not select.select([self._reports.descriptor], [], [], _SECONDS_PER_WAIT)[0]:
                self.listener(messages.WAITING, None)
            elif not self._reports.fill():
                return None
        return received

    def stop(self) -> None:
        """From any thread: have the worker kill its run and end, which ends `reports` too."""
        if self.usable:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGTERM)

    def close(self) -> None:
        """Kill the run, if there is one, and the worker. Safe to call again."""
        if not self.alive or self.owner != os.getpid():
            return
        if self._child is not None:  # the worker may be dead, and unable to
            system.kill_group(self._child)
        self.stop()
        self.alive = False
        os.close(self._jobs)
        os.close(self._reports.descriptor)
        if self._process is not None:
            self._process.wait()
        else:
            os.waitpid(self.pid, 0)

    @property
    def usable(self) -> bool:
        exited = self._process is not None and self._process.poll() is not None
        return self.alive and self.owner == os.getpid() and not exited


class Pool:
    """Idle workers, kept so that only a first run waits for an interpreter and for kernels."""

    def __init__(self) -> None:
        #: Set by the command line, which is single-threaded and in a hurry.
        self.may_copy = False
        self.listener: Listener | None = None
        self._idle: list[Worker] = []
        atexit.register(self.close)

    @contextmanager
    def worker(self, *, fresh_interpreter: bool = False) -> Iterator[Worker]:
        worker = self._take() or Worker(copied=self.may_copy and not fresh_interpreter)
        worker.listener = self.listener
        try:
            yield worker
        finally:
            if worker.alive:
                self._idle.append(worker)

    def _take(self) -> Worker | None:
        with suppress(IndexError):
            while not (worker := self._idle.pop()).usable:
                worker.close()
            return worker
        return None

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()


POOL = Pool()


T = TypeVar("T")


@dataclass(frozen=True)
class Result(Generic[T]):
    #: What the function returned or, if it was stopped, last gave to `run.progress`.
    value: T | None
    #: `timeout`, `memout`, `interrupted`, or why it gave up; None if it ran to its end.
    stopped: str | None
    #: Its own time; None if it was killed.
    seconds: float | None = None

    def finished(self) -> T:
        """The value, for work of which a part is worth nothing."""
        if self.stopped == "interrupted":
            raise KeyboardInterrupt
        if self.stopped or self.value is None:
            raise Undecided(f"stopped before the end: {self.stopped}")
        return self.value


def run_stoppably(job: Job[T], worker: Worker | None = None) -> Result[T]:
    """Raises here what the job raises, but for `Undecided` and `MemoryError`, which stop it."""
    last: dict[str, Any] = {}
    borrowing = POOL.worker() if worker is None else nullcontext(worker)
    try:
        with borrowing as chosen, closing(chosen.reports(job)) as reports:
            last.update(reports)
    except KeyboardInterrupt:
        return Result(last.get(messages.PROGRESS), "interrupted")
    so_far, done, ending = (
        last.get(messages.PROGRESS),
        last.get(messages.DONE),
        last.get(messages.ENDED),
    )
    if done is None:
        if ending is not None and ending.cause in ("timeout", "memout"):
            return Result(so_far, ending.cause)
        raise ClauseworkError(f"{job.name}: its process {ending.cause}" if ending else WORKER_DIED)
    if isinstance(done.error, MemoryError):
        return Result(so_far, "memout")
    if isinstance(done.error, Undecided):
        return Result(so_far, str(done.error), done.seconds)
    if done.error is not None:
        raise done.error
    return Result(done.value, None, done.seconds)
