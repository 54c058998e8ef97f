"""The messages between caller, worker and child: a kind, and a pickled payload."""

import math
import os
import pickle
import struct
import time
from typing import Any

from clausework.worker import messages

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
