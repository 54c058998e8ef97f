"""A brief look at something that is no part of the run, and that might never end."""

import os
import pickle
import signal
from collections.abc import Callable
from typing import TypeVar

from clausework.worker import messages
from clausework.worker.run import Run
from clausework.worker.shipping import pickled_report

T = TypeVar("T")


def briefly(run: Run, look: Callable[[], T], cpu_seconds: float = 0.1) -> T | None:
    """What `look` returns; None if it fails or is slow. It is off the clock and reports nothing.

    A copy of this process looks, since only a process can be stopped wherever it is.
    """
    with run.suspended():
        run.send(messages.ASIDE, True)
        reading, writing = os.pipe()
        if (child := os.fork()) == 0:
            try:
                run.send = lambda kind, payload: None
                for alarm in (signal.SIGPROF, signal.SIGALRM):
                    signal.signal(alarm, signal.SIG_DFL)
                signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
                signal.setitimer(signal.ITIMER_REAL, 1 + 3 * cpu_seconds)
                with open(writing, "wb") as pipe:
                    pipe.write(pickled_report(look()))
                os._exit(0)
            finally:
                os._exit(1)
        os.close(writing)
        with open(reading, "rb") as pipe:
            seen = pipe.read()
        has_failed = os.waitpid(child, 0)[1]
        run.send(messages.ASIDE, False)
        return None if has_failed else pickle.loads(seen)
