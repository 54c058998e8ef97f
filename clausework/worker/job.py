"""What a worker runs: a function of a `Run`, within the limits of a request."""

import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from clausework import errors
from clausework.user_code import is_users_path
from clausework.worker import messages
from clausework.worker.messages import Done
from clausework.worker.run import Exhausted, Request, Run

T = TypeVar("T")


@dataclass(frozen=True)
class Job(Generic[T]):
    function: Callable[[Run], T]
    request: Request
    #: What a message calls it.
    name: str = "the work"
    #: The user's functions and classes that it starts from. The first says where it imports from.
    code: tuple[Any, ...] = ()
    #: For a table: its memory is watched, and what it `needs` is loaded before it starts.
    measured: bool = False
    needs: tuple[str, ...] = ()


def execute(job: Job[Any], send: messages.Send) -> None:
    """Run the job here, passing each report to `send(kind, payload)`."""
    run = Run(job.request, send)
    value = None
    failure: Exception | None = None
    try:
        value = job.function(run)
    except Exhausted:
        failure = errors.Undecided("exhausted")
    except Exception as error:
        run.held.clear()
        failure = _portable(error)
    seconds, cpu_seconds = run.seconds, run.cpu_seconds
    if run.nodes:
        run.stats(nodes=run.nodes)
    send(messages.DONE, Done(value, failure, seconds, cpu_seconds))


def execute_in_turn(jobs: Sequence[Job[Any]], run: Run) -> None:
    """A job made of others. Each ends with `next` for `done`, which renews the time limit."""
    for job in jobs:
        execute(
            job,
            lambda kind, payload: run.send(
                messages.NEXT if kind == messages.DONE else kind, payload
            ),
        )


def _portable(error: Exception) -> Exception:
    """An error of a class that the caller is sure to have."""
    if isinstance(error, MemoryError):
        return MemoryError()
    if isinstance(error, errors.InputError):
        return errors.InputError(error.cause, error.file, error.line, error.field)
    for kind in (errors.Undecided, errors.Unsupported, errors.CheckFailed, errors.ClauseworkError):
        if isinstance(error, kind):
            return kind(str(error))
    frames = traceback.extract_tb(error.__traceback__)
    frame = ([f for f in frames if is_users_path(f.filename) and f.line] or frames)[-1]
    place = f"{frame.filename}:{frame.lineno}"
    return errors.ClauseworkError(f"{place}: {type(error).__name__}: {error}")
