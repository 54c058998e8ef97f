"""The messages between a run, its supervisor and the caller: a kind, and a pickled payload."""

import os
import pickle
import struct
from collections.abc import Mapping
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

T = TypeVar("T")


class Kind(str, Generic[T]):
    """A name of at most ten bytes, as it stands in a message's header."""


class Send(Protocol):
    def __call__(self, kind: Kind[T], payload: T, /) -> None: ...


class Done(NamedTuple):
    """The last report of a job that was not killed."""

    value: Any
    #: One of our own errors, or a `MemoryError`.
    error: Exception | None
    seconds: float
    cpu_seconds: float


class Ending(NamedTuple):
    """How a run's process ended, as its supervisor saw it."""

    #: `timeout`, `memout`, or how the process ended by itself.
    cause: str
    seconds: float
    cpu_seconds: float | None = None
    peak_memory_mb: float | None = None


# The course of a job.
JOB = Kind[Any]("job")
#: With the process id of the run.
STARTED = Kind[int]("started")
DONE = Kind[Done]("done")
#: One of several jobs in a child is done, and the time limit starts anew.
NEXT = Kind[Done]("next")
ENDED = Kind[Ending]("ended")
#: Only for listeners: nothing has been heard for a moment.
WAITING = Kind[None]("waiting")

# For the supervisor.
SUSPEND, RESUME = Kind[None]("suspend"), Kind[None]("resume")
#: A module that later children should find loaded.
LOAD = Kind[str]("load")
#: A folder to delete when the run ends.
SCRATCH = Kind[str]("scratch")
#: The bytes that the run held before its work, and the peak of a program that it started.
MEMORY, PEAK = Kind[int]("memory"), Kind[int]("peak")
#: Whether a copy of the child is doing work of ours, in memory of its own.
ASIDE = Kind[bool]("aside")
#: Whether the search stops on SIGINT, and then reports its counters.
LAST_WORDS = Kind[bool]("last words")

# What a run finds.
SOLUTION = Kind[Any]("solution")
#: A solution that a count shows only in a table.
WITNESS = Kind[Any]("witness")
#: The cheapest solution so far.
BEST = Kind[Any]("best")
#: So many solutions exist; the second rests on ones that the checker has seen.
AT_LEAST, CHECKED = Kind[int]("at_least"), Kind[int]("checked")
#: Why there is no solution.
REASON = Kind[str]("reason")
STATS = Kind[Mapping[str, int]]("stats")
#: Facts for the outcome, and those that only a table gets.
LEARNT, COLUMNS = Kind[Mapping[str, Any]]("learnt"), Kind[Mapping[str, Any]]("columns")
#: What the job would return if it had to stop here.
PROGRESS = Kind[Any]("progress")

# How it went.
#: The method that `auto` chose.
RAN = Kind[str]("ran")
#: The options that are foreseen to do nothing, with commas; and one that turned out to.
NO_EFFECT, IDLE = Kind[str]("no_effect"), Kind[str]("idle")
#: The run's seconds when building a formula starts, and how many that took.
ENCODING, ENCODED = Kind[float]("encoding"), Kind[float]("encoded")
#: The run's seconds when handing a formula to an engine starts, and when it ends.
LOADING, LOADED = Kind[float]("loading"), Kind[float]("loaded")
#: What a user's code read; see `inputs.py`.
INPUTS = Kind[Mapping[tuple[str, str], Any]]("inputs")


#: The reason of a run that failed through no fault of its own.
WORKER_DIED = "the worker process died"
_HEADER = struct.Struct("<10sQ")


def frame(kind: str, pickled: bytes) -> bytes:
    return _HEADER.pack(kind.encode(), len(pickled)) + pickled


def message(kind: str, payload: Any) -> bytes:
    return frame(kind, pickle.dumps(payload, pickle.HIGHEST_PROTOCOL))


def write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


class Reader:
    """Whole messages from a pipe. One that a kill cut short is never delivered."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self._buffer = bytearray()

    def fill(self) -> bool:
        """Wait for more bytes; False at the end of the pipe."""
        data = os.read(self.descriptor, 1 << 16)
        self._buffer += data
        return bool(data)

    def pop(self) -> tuple[str, bytes] | None:
        """The next message that has arrived whole, with its payload still pickled."""
        if len(self._buffer) < _HEADER.size:
            return None
        kind, length = _HEADER.unpack_from(self._buffer)
        end = _HEADER.size + length
        if len(self._buffer) < end:
            return None
        pickled = bytes(self._buffer[_HEADER.size : end])
        del self._buffer[:end]
        return kind.rstrip(b"\0").decode(), pickled

    def next(self) -> tuple[str, bytes] | None:
        """Wait for the next message; None at the end of the pipe."""
        while (received := self.pop()) is None:
            if not self.fill():
                return None
        return received
