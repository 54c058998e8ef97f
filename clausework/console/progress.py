"""Signs of life on a terminal: a bar for many runs, and a line for one long run."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from clausework.worker import messages

#: A run that is quicker shows nothing.
_QUIET_SECONDS = 2.0
_SECONDS_PER_REDRAW = 0.2
_CLEAR_LINE = "\r\x1b[K"
_FACTS = {"decided": "{} cells decided", "lower_bound": "lower bound {}"}
_COUNTERS = ("conflicts", "nodes")


@contextmanager
def progress_bar(what: str) -> Iterator[Callable[[int, int], None]]:
    """Gives `advance(made, total)`, which shows the bar from when `made` is 0."""
    if not sys.stderr.isatty():
        yield lambda made, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    columns: tuple[Any, ...] = (
        *Progress.get_default_columns(),
        "left,",
        TimeElapsedColumn(),
        "spent",
        MofNCompleteColumn(),
    )
    # An experiment's runs come in random order, so the mean over all is the best estimate.
    bar = Progress(
        *columns,
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # so that lines appear above the bar
        refresh_per_second=2,
        speed_estimate_period=float("inf"),
    )
    task = bar.add_task(what, start=False)

    def advance(made: int, total: int) -> None:
        if made == 0:
            bar.start()
            bar.start_task(task)
        bar.update(task, completed=made, total=total)

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()


class StatusLine:
    """Listens to the reports of a run, and shows its time and what is known so far."""

    def __init__(self) -> None:
        self._begin()

    def _begin(self) -> None:
        self._started = time.monotonic()
        self._next_redraw = self._started + _QUIET_SECONDS
        self._known: dict[str, str] = {}
        self._solutions = self._suspensions = 0
        self._is_shown = False

    def __call__(self, kind: str, payload: Any) -> None:
        if kind == messages.STARTED:
            self._begin()
        self._note(kind, payload)
        # The compiler, which runs while the clock is suspended, has a line of its own.
        if kind == messages.ENDED or self._suspensions:
            self._show("")
        elif (now := time.monotonic()) >= self._next_redraw:
            self._next_redraw = now + _SECONDS_PER_REDRAW
            known = ", ".join([f"{now - self._started:.0f} s", *self._known.values()])
            self._show(f"{known} (Ctrl-C stops, and keeps what is known)")

    def _note(self, kind: str, payload: Any) -> None:
        if kind in (messages.SUSPEND, messages.RESUME):
            self._suspensions += 1 if kind == messages.SUSPEND else -1
        elif kind == messages.SOLUTION:
            self._solutions += 1
            self._known["at_least"] = f"{_number(self._solutions)} found"
        elif kind in (messages.AT_LEAST, messages.CHECKED):
            self._known["at_least"] = f"at least {_number(payload)} solutions"
        elif kind == messages.BEST:
            figures = _whole_numbers(payload.measures() or payload.to_json())
            self._known["best"] = " ".join(["best so far", *figures])
        elif kind == messages.LEARNT:
            for name in _FACTS.keys() & payload.keys():
                self._known[name] = _FACTS[name].format(_number(payload[name]))
        elif kind == messages.STATS:
            for name in filter(payload.get, _COUNTERS):
                self._known[name] = f"{_number(payload[name])} {name}"
        elif kind == messages.PROGRESS:
            fields = payload._asdict() if hasattr(payload, "_asdict") else vars(payload)
            if figures := _whole_numbers(fields):
                self._known["progress"] = ", ".join(figures)

    def _show(self, line: str) -> None:
        if line or self._is_shown:
            self._is_shown = bool(line)
            with suppress(OSError):  # a terminal that is gone must not cost the answer
                width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
                print(_CLEAR_LINE + line[: width - 1], end="", file=sys.stderr, flush=True)


def _whole_numbers(fields: Mapping[str, Any]) -> list[str]:
    return [f"{name} {_number(value)}" for name, value in fields.items() if type(value) is int]


def _number(value: int) -> str:
    """
    >>> _number(1234), _number(2**200)
    ('1,234', '2^200')
    """
    return f"{value:,}" if value < 10**15 else f"2^{value.bit_length() - 1}"
