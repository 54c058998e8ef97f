"""Different searches side by side. Each has a process, since a SAT solver holds Python's lock."""

import multiprocessing
from collections.abc import Callable, Generator, Iterable, Sequence
from multiprocessing.connection import wait
from typing import Any

from clausework.errors import ClauseworkError, Undecided
from clausework.puzzles.nonogram import NonogramSolution
from clausework.worker import messages
from clausework.worker.run import Exhausted, Run

Racer = Callable[[], Iterable[NonogramSolution]]


def race(racers: Sequence[Racer], run: Run) -> Generator[NonogramSolution, None, None]:
    """What complete searches find, until one of them ends. The counters are the first one's."""
    context = multiprocessing.get_context("fork")
    processes: dict[Any, Any] = {}
    try:
        for racer in racers:
            inbox, outbox = context.Pipe(duplex=False)
            process = context.Process(target=_race, args=(racer, run, outbox, not processes))
            process.start()
            processes[inbox] = process
            outbox.close()
        running: list[Any] = list(processes)
        while running:
            ready: Any = wait(running)[0]
            try:
                kind, payload = ready.recv()
            except (EOFError, OSError):
                running.remove(ready)
                continue
            if kind == "finished":
                return
            if kind == "failed":
                raise ClauseworkError(f"a search failed: {payload}")
            if kind == "solution":
                yield payload
            else:
                run.stats(**payload)
        raise Undecided("every search died before its end")
    finally:
        for inbox, process in processes.items():
            process.kill()
            process.join()
            inbox.close()


def _race(racer: Racer, run: Run, outbox: Any, reports_counters: bool) -> None:
    def send(kind: str, payload: Any) -> None:
        if kind == messages.STATS and reports_counters:
            outbox.send((kind, payload))

    run.send = send
    try:
        for solution in racer():
            outbox.send(("solution", solution))
        outbox.send(("finished", None))
    except Exhausted:
        pass  # it drops out, and the first one's counters end the run
    except MemoryError:
        pass  # it drops out too, as one that the system kills does
    except Exception as error:
        outbox.send(("failed", f"{type(error).__name__}: {error}"))
