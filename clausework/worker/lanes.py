"""Several workers side by side, each fed by a thread."""

import queue
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from clausework.worker.client import Worker

Task = TypeVar("Task")
T = TypeVar("T")

#: A lane puts this after the results of a task.
_ENDED = object()
_SECONDS_PER_WAIT = 0.25


def in_lanes(
    tasks: Sequence[Task], work: Callable[[Task, Worker], T], lanes: int
) -> Generator[tuple[Task, T], None, None]:
    """Each task with its result, as it ends. Leaving early kills those that are under way."""
    return streamed_in_lanes(tasks, lambda task, worker: [(task, work(task, worker()))], lanes)


def streamed_in_lanes(
    tasks: Sequence[Task], work: Callable[[Task, Callable[[], Worker]], Iterable[T]], lanes: int
) -> Generator[T, None, None]:
    """For work with several results. It calls its second argument for a worker that is alive.

    No task starts before the caller has dealt with the one whose place it takes.
    """
    waiting: queue.SimpleQueue[Task | None] = queue.SimpleQueue()
    ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threads = [_Lane(work, waiting, ended) for _ in range(min(lanes, len(tasks)))]
    upcoming = iter(tasks)
    try:
        for thread in threads:
            thread.start()
            waiting.put(next(upcoming))
        for _ in tasks:
            while (result := _taken(ended)) is not _ENDED:
                if isinstance(result, BaseException):
                    raise result
                yield result
            waiting.put(next(upcoming, None))
    finally:
        for thread in threads:
            thread.stop()
            waiting.put(None)
        for thread in threads:
            if thread.is_alive():
                thread.join()


def _taken(results: queue.SimpleQueue[Any]) -> Any:
    """In short waits: a Ctrl-C that comes as one begins, or to another thread, does not end it."""
    while True:
        with suppress(queue.Empty):
            return results.get(timeout=_SECONDS_PER_WAIT)


class _Lane(threading.Thread):
    """Feeds one worker, and replaces it if it dies."""

    def __init__(self, work: Callable[..., Iterable[Any]], waiting: Any, ended: Any) -> None:
        super().__init__(daemon=True)
        self._work, self._waiting, self._ended = work, waiting, ended
        self._worker: Worker | None = None
        self._stopping = False

    def run(self) -> None:
        try:
            while (task := self._waiting.get()) is not None:
                for result in self._work(task, self._live_worker):
                    self._ended.put(result)
                self._ended.put(_ENDED)
        except BaseException as error:
            self._ended.put(error)
        finally:
            self._close_worker()

    def _live_worker(self) -> Worker:
        if not self._stopping and (self._worker is None or not self._worker.usable):
            self._close_worker()
            self._worker = Worker(stays=True)
        if self._stopping or self._worker is None:
            raise KeyboardInterrupt
        return self._worker

    def _close_worker(self) -> None:
        if self._worker is not None:
            self._worker.close()

    def stop(self) -> None:
        self._stopping = True
        if self._worker is not None:
            self._worker.stop()
