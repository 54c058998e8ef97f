"""The worker process: single-threaded, it loads what runs need and forks one child a run.

No solver can be trusted to stop itself: CaDiCaL and compiled kernels notice neither signal handlers
nor threads. So the child is killed, at its limits and when the caller is gone.
"""

import gc
import logging
import os
import pickle
import select
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

from clausework.worker import messages, system
from clausework.worker.inputs import preload
from clausework.worker.job import Job, execute
from clausework.worker.messages import Ending, Reader, frame, message, write_all
from clausework.worker.shipping import Parcel, Surroundings, pickled_report
from clausework.worker.watch import IDLE_SECONDS, Watch

_OUTBOX_BYTES = 1 << 20


def serve(jobs: int, reports: int, caller: int) -> NoReturn:
    """Answer jobs until the caller closes its pipe or dies."""
    try:
        # What a solver or a plug-in prints must not mix with results.
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        # If it is ignored, no child can be waited for.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        supervisor = Supervisor(Reader(jobs), reports, caller)
        with suppress(BrokenPipeError):
            supervisor.serve()
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(0)


class Supervisor:
    def __init__(self, jobs: Reader, reports: int, caller: int) -> None:
        self._jobs, self._reports, self._caller = jobs, reports, caller
        #: Modules that children had to load. Loading them here spares later children the wait.
        self._wanted: list[str] = []
        self._stopped = False
        self._variables = dict(os.environ)

    def serve(self) -> None:
        system.become_supervisor()
        while True:
            with self._watching_the_caller():
                if (received := self._jobs.next()) is None:
                    return
                job = self._prepare(received[1])
            if job is not None:
                self._supervise(job)
            job = received = None

    @contextmanager
    def _watching_the_caller(self) -> Iterator[None]:
        """Compiling can take a minute, and a copy of the caller's pipe can outlive the caller."""
        signal.signal(signal.SIGALRM, lambda *_: os.getppid() == self._caller or os._exit(0))
        signal.setitimer(signal.ITIMER_REAL, IDLE_SECONDS, IDLE_SECONDS)
        yield
        signal.setitimer(signal.ITIMER_REAL, 0)

    def _prepare(self, pickled: bytes) -> Job[Any] | None:
        try:
            surroundings, pickled_job = pickle.loads(pickled)
            if surroundings is not None:
                self._adopt(surroundings)
            job: Job[Any] = pickle.loads(pickled_job)
            self._load_what_children_did()
            if isinstance(job.function, Parcel):
                job.function.import_libraries()
            for module in job.needs if job.measured else ():
                preload(module)
        except Exception as error:
            cause = f"could not start: {type(error).__name__}: {error}"
            write_all(self._reports, message(messages.ENDED, Ending(cause, 0.0)))
            return None
        return job

    def _adopt(self, surroundings: Surroundings) -> None:
        """Only changes are applied, so that what a library has set here stays."""
        sys.path[:] = surroundings.search_path
        for name in self._variables.keys() - surroundings.variables.keys():
            os.environ.pop(name, None)
        os.environ.update(surroundings.variables.items() - self._variables.items())
        self._variables = surroundings.variables
        system.allow_threads(1)
        with suppress(OSError):  # a node of a cluster may not have it
            os.chdir(surroundings.folder)

    def _load_what_children_did(self) -> None:
        """Quietly: a child has given any warning, and the run that needs it reports a failure."""
        logging.disable(logging.WARNING)
        while self._wanted:
            with suppress(Exception):
                preload(self._wanted.pop(0))
        logging.disable(logging.NOTSET)

    def _supervise(self, job: Job[Any]) -> None:
        from_child, to_supervisor = os.pipe()
        supervisor = os.getpid()
        # Otherwise the child's collector would touch, and so copy, every page of ours.
        gc.freeze()
        if (child := os.fork()) == 0:
            for descriptor in (from_child, self._reports, self._jobs.descriptor):
                os.close(descriptor)
            _be_the_child(job, to_supervisor, supervisor)
        gc.unfreeze()
        os.close(to_supervisor)
        watch, cause = Watch(job, child, Reader(from_child)), None
        signal.signal(signal.SIGTERM, lambda *_: self._stop(child))
        try:
            with suppress(OSError):  # the child does the same; whoever is first settles it
                os.setpgid(child, child)
            cause = self._relay(watch)
        finally:
            ending = watch.end(cause)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if self._stopped:
            raise BrokenPipeError
        self._wanted += watch.loaded
        os.set_blocking(self._reports, True)
        with self._watching_the_caller():
            write_all(self._reports, bytes(watch.outbox) + message(messages.ENDED, ending))

    def _stop(self, child: int) -> None:
        self._stopped = True
        system.kill_group(child)

    def _relay(self, watch: Watch) -> str | None:
        """Pass reports on until the run ends; the limit that ended it, if one did.

        A caller that reads slowly holds the child back, but never its time limit.
        """
        os.set_blocking(self._reports, False)
        jobs, child = self._jobs.descriptor, watch.reader.descriptor
        while not watch.done and not self._stopped:
            has_room = len(watch.outbox) < _OUTBOX_BYTES
            readable, writable, _ = select.select(
                [jobs, child] if has_room else [jobs],
                [self._reports] if watch.outbox else [],
                [],
                watch.pause,
            )
            if jobs in readable or os.getppid() != self._caller:
                raise BrokenPipeError
            if writable:
                with suppress(BlockingIOError):
                    del watch.outbox[: os.write(self._reports, watch.outbox)]
            has_ended = not watch.receive() if child in readable else watch.has_exited()
            if has_ended:
                return None
            if cause := watch.exceeded():
                return cause
        return None


def _be_the_child(job: Job[Any], reports: int, supervisor: int) -> NoReturn:
    pickled = pickled_report if isinstance(job.function, Parcel) else pickle.dumps

    def send(kind: str, payload: Any) -> None:
        if kind in (messages.SUSPEND, messages.RESUME, messages.NEXT) and job.request.timeout:
            system.limit_cpu(
                None if kind == messages.SUSPEND else job.request.timeout * job.request.threads
            )
        write_all(reports, frame(kind, pickled(payload)))

    try:
        os.setpgid(0, 0)
        system.die_with_parent()
        if os.getppid() != supervisor:
            os._exit(1)
        if job.request.timeout:
            system.limit_cpu(job.request.timeout * job.request.threads)
        system.allow_threads(job.request.threads)
        send(messages.MEMORY, system.resident_bytes(os.getpid()))
        execute(job, send)
    finally:
        os._exit(1)
