"""What a supervisor knows of one running child: its reports, its clock and its memory."""

import math
import os
import pickle
import select
import signal
import time
from contextlib import suppress
from typing import Any

from clausework.worker import messages, system
from clausework.worker.job import Job
from clausework.worker.messages import Ending, Reader, frame, message

IDLE_SECONDS = 0.25
_LAST_WORDS_SECONDS = 0.5


class Deadline:
    """A run's time limit, which stands still between its `suspend` and `resume` messages."""

    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout or math.inf
        self._origin = time.monotonic()
        self._suspensions = 0
        self._suspended_at = 0.0
        self.suspended_seconds = 0.0

    def notice(self, kind: str) -> None:
        if kind == messages.NEXT:
            self._origin, self.suspended_seconds = time.monotonic(), 0.0
        elif kind == messages.SUSPEND:
            self._suspensions += 1
            if self._suspensions == 1:
                self._suspended_at = time.monotonic()
        elif kind == messages.RESUME:
            self._suspensions -= 1
            if self._suspensions == 0:
                self.suspended_seconds += time.monotonic() - self._suspended_at

    @property
    def seconds(self) -> float:
        now = self._suspended_at if self._suspensions else time.monotonic()
        return now - self._origin - self.suspended_seconds

    @property
    def seconds_left(self) -> float:
        return math.inf if self._suspensions else max(0.0, self._timeout - self.seconds)


class Watch:
    def __init__(self, job: Job[Any], pid: int, reader: Reader) -> None:
        self.pid, self.reader = pid, reader
        self.deadline = Deadline(job.request.timeout)
        #: Reports that the caller has not taken yet.
        self.outbox = bytearray(message(messages.STARTED, pid))
        self.loaded: list[str] = []
        self.done = False
        self._scratch: list[str] = []
        self._memory_bytes = job.request.memory_bytes
        self._polls_memory = bool(job.measured or self._memory_bytes)
        self._next_poll = time.monotonic() + system.MEMORY_POLL_SECONDS
        #: What the child held at birth, which is the worker's and not the run's.
        self._own_bytes: int | None = None
        self._peak_bytes = 0
        #: Whether it is in a search that Ctrl-C stops, after which it reports its counters.
        self._has_last_words = False
        #: The kinds of report that still count, once the run is cut off.
        self._only: tuple[str, ...] | None = None
        self._is_cut_off = False
        self._exit: tuple[int, Any] | None = None

    @property
    def pause(self) -> float:
        """How long nothing needs looking at."""
        poll = system.MEMORY_POLL_SECONDS if self._polls_memory else IDLE_SECONDS
        return min(poll, self.deadline.seconds_left)

    def receive(self) -> bool:
        """Take what the child sent; False once it has closed its pipe."""
        is_open = self.reader.fill()
        while received := self.reader.pop():
            kind, pickled = received
            self.deadline.notice(kind)
            if kind == messages.LOAD:
                self.loaded.append(pickle.loads(pickled))
            elif kind == messages.SCRATCH:
                self._scratch.append(pickle.loads(pickled))
            elif kind == messages.MEMORY:
                self._own_bytes = pickle.loads(pickled)
            elif kind == messages.ASIDE:
                self._next_poll = math.inf if pickle.loads(pickled) else 0.0
            elif kind == messages.PEAK:
                self._peak_bytes = max(self._peak_bytes, pickle.loads(pickled))
            elif kind == messages.LAST_WORDS:
                self._has_last_words = pickle.loads(pickled)
            elif kind == messages.NEXT and self._is_cut_off:
                self._only = ()  # or the job after it would get the blame
            elif self._only is None or kind in self._only:
                self.done |= kind == messages.DONE
                self.outbox += frame(kind, pickled)
        return is_open

    def has_exited(self) -> bool:
        """Its pipe can outlive it, in a process that it forked."""
        if self._exit is None:
            pid, status, usage = os.wait4(self.pid, os.WNOHANG)
            self._exit = (status, usage) if pid else None
        return self._exit is not None

    def exceeded(self) -> str | None:
        if self.deadline.seconds_left == 0:
            return "timeout"
        if self._polls_memory and self._own_bytes is not None:
            self._poll_memory(self._own_bytes)
        return "memout" if self._is_over_memory else None

    def _poll_memory(self, own_bytes: int) -> None:
        if (start := time.monotonic()) >= self._next_poll:
            held = system.held_below(os.getpid(), self.pid) - own_bytes
            self._peak_bytes = max(self._peak_bytes, held)
            # Looking at a large program is slow, and must not take a core from the runs.
            cost = time.monotonic() - start
            self._next_poll = start + min(max(system.MEMORY_POLL_SECONDS, 10 * cost), 0.5)

    @property
    def _is_over_memory(self) -> bool:
        return self._memory_bytes is not None and self._peak_bytes > self._memory_bytes

    def end(self, cause: str | None) -> Ending:
        """Kill all that is left of the run. `cause` is the limit that it reached, if any."""
        seconds, self._is_cut_off = self.deadline.seconds, cause is not None
        if cause == "timeout" and self._has_last_words:
            self._take_last_words()
        system.kill_group(self.pid)
        if self._exit is None:
            os.kill(self.pid, signal.SIGKILL)
        status, usage = self._exit or os.wait4(self.pid, 0)[1:]
        cpu_seconds = usage.ru_utime + usage.ru_stime + system.end_orphans()
        self._drain()
        for folder in self._scratch:
            import shutil

            shutil.rmtree(folder, ignore_errors=True)
        peak = system.peak_bytes(usage)
        self._peak_bytes = max(self._peak_bytes, peak - (self._own_bytes or peak))
        return Ending(
            cause or ("memout" if self._is_over_memory else _how_it_ended(status)),
            seconds,
            max(0.0, cpu_seconds - self.deadline.suspended_seconds),
            self._peak_bytes / 2**20,
        )

    def _take_last_words(self) -> None:
        """Interrupt the child, and pass on its counters and its best solution, but no verdict."""
        self._only = (messages.STATS, messages.BEST)
        os.kill(self.pid, signal.SIGINT)
        until = time.monotonic() + _LAST_WORDS_SECONDS
        while self._has_last_words and (left := until - time.monotonic()) > 0:
            if select.select([self.reader.descriptor], [], [], left)[0] and not self.receive():
                return

    def _drain(self) -> None:
        """Take what the child sent before it died."""
        os.set_blocking(self.reader.descriptor, False)
        with suppress(BlockingIOError):
            while self.receive():
                pass
        os.close(self.reader.descriptor)


def _how_it_ended(status: int) -> str:
    if not os.WIFSIGNALED(status):
        return f"exited with code {os.WEXITSTATUS(status)} before it answered"
    number = os.WTERMSIG(status)
    if number == signal.SIGXCPU:
        return "timeout"
    return f"was killed by {next((s.name for s in signal.Signals if s == number), number)}"
