"""One run as an algorithm sees it: what is asked, its clock, and where it reports.

A run can be killed at any moment, so an algorithm never watches for a timeout. It reports as it
goes, and whatever it reported last is what the outcome keeps.
"""

import importlib
import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple

from clausework.registry import import_all
from clausework.worker import messages, system

Mode = Literal["single", "batch", "experiment"]

_NODES_PER_REPORT = 4096
_loaded: set[str] = set()


class Setting(NamedTuple):
    """A field of `Request` that users give: a flag, a keyword, a spec's key and a column."""

    default: Any
    #: A `float` is a number of seconds.
    kind: type
    help: str
    #: The range of a whole number.
    least: int = 0
    most: float = math.inf
    #: Whether a spec may give a list of values.
    sweeps: bool = True


def _setting(default: Any, *description: Any, **more: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(default, *description, **more)})


@dataclass(frozen=True)
class Request:
    """What is asked of a method. Seed 0 leaves formulas as they were written."""

    task: str = "solve"
    #: Solutions after which to stop listing or counting; None for all of them.
    limit: int | None = None
    #: None stands for the family's default.
    convention: str | None = _setting(None, str, "Which solutions count as one; see the manual.")
    seed: int = _setting(0, int, "Other than 0, it also shuffles formulas.")
    threads: int = _setting(1, int, "For the methods that can use several.", least=1, most=1024)
    timeout: float | None = _setting(None, float, "Seconds a run, after which it is undecided.")
    memory_bytes: int | None = None
    #: A budget that, unlike the time limit, is the same on every machine.
    max_conflicts: int | None = _setting(
        None, int, "Conflicts a run, after which it is undecided.", least=1, sweeps=False
    )
    #: Pairs of a key and the value that it has in every solution that is asked for.
    assumed: tuple[tuple[Any, Any], ...] = ()
    #: Someone waits for a `single` question's imports and compilation. In a `batch` many puzzles
    #: share that wait, and in an `experiment` it is off the clock. A method may choose its way by
    #: the mode, but never by what happens to be loaded.
    mode: Mode = "experiment"
    #: Whether an earlier run gave the encoding's models the full spot check, so a short one does.
    was_spot_checked: bool = False


SETTINGS: dict[str, Setting] = {
    f.name: f.metadata["setting"] for f in fields(Request) if f.metadata
}


class Exhausted(BaseException):
    """The budget of conflicts is spent. No handler of a method's own errors should take this."""


def load(module: str) -> Any:
    """Import a module and, the first time, call its `warm_up()` if it has one.

    `package.*` stands for a package with the modules in it.
    """
    if module in _loaded and module in sys.modules:
        return sys.modules[module]
    imported = importlib.import_module(name := module.removesuffix(".*"))
    if module not in _loaded:
        if name != module:
            import_all(name)
        getattr(imported, "warm_up", lambda: None)()
        _loaded.add(module)
    return imported


class Run:
    """`Run()` reports to nobody, so any algorithm can also be called directly."""

    def __init__(self, request: Request | None = None, send: messages.Send | None = None) -> None:
        self.request = request or Request()
        self.send = send or (lambda kind, payload: None)
        self.nodes = 0
        #: As last reported.
        self.conflicts = 0
        #: Kept until the clock is read, so that freeing a large solver is not timed.
        self.held: list[object] = []
        self._stopped_at: float | None = None
        self.restart_clock()

    def restart_clock(self) -> None:
        self._cpu_origin = system.cpu_seconds()
        self._origin = time.perf_counter()

    @property
    def seed(self) -> int:
        """For whatever the method draws at random. Each repeat of an experiment has another."""
        return self.request.seed

    @property
    def seconds(self) -> float:
        """The time that counts against the method so far."""
        return (self._stopped_at or time.perf_counter()) - self._origin

    @property
    def cpu_seconds(self) -> float:
        """The CPU time of the same work, that of outside programs included."""
        return system.cpu_seconds() - self._cpu_origin

    @contextmanager
    def untimed(self) -> Iterator[None]:
        """Stop the clock, for work that is ours and not the method's, such as checking."""
        if self._stopped_at is not None:
            yield
            return
        self._stopped_at, cpu_before = time.perf_counter(), system.cpu_seconds()
        try:
            yield
        finally:
            self._cpu_origin += system.cpu_seconds() - cpu_before
            self._origin += time.perf_counter() - self._stopped_at
            self._stopped_at = None

    @contextmanager
    def suspended(self) -> Iterator[None]:
        """Stop the clock and the time limit too, for preparations that are certain to end."""
        with self.untimed():
            self.send(messages.SUSPEND, None)
            try:
                yield
            finally:
                self.send(messages.RESUME, None)

    def load(self, module: str) -> Any:
        """A heavy module, imported and compiled off the clock."""
        if module in _loaded:
            return load(module)
        with self.suspended():
            self.send(messages.LOAD, module)
            return load(module)

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """For a search that stops on SIGINT, and reports its counters before the block ends.

        At the time limit it gets that signal, and a moment to do so. That changes no search.
        """
        if self.request.timeout is None:
            yield
            return
        self.send(messages.LAST_WORDS, True)
        try:
            yield
        finally:
            self.send(messages.LAST_WORDS, False)

    def node(self) -> None:
        """Count one search node of a Python algorithm."""
        self.nodes += 1
        if self.nodes % _NODES_PER_REPORT == 0:
            self.stats(nodes=self.nodes)

    def stats(self, **counters: int) -> None:
        """Report counters, as totals. Like every report: not more than a few hundred a second."""
        self.send(messages.STATS, {name: int(value) for name, value in counters.items()})
        self.conflicts = counters.get("conflicts", self.conflicts)
        if counters.get("conflicts", 0) > (self.request.max_conflicts or math.inf):
            raise Exhausted

    @property
    def conflicts_left(self) -> int | None:
        """For an engine that can stop itself; None without a budget."""
        budget = self.request.max_conflicts
        return None if budget is None else budget - self.conflicts

    def progress(self, so_far: object) -> None:
        """Report what the job would return if it had to stop here."""
        self.send(messages.PROGRESS, so_far)

    def learn(self, **facts: Any) -> None:
        """Report facts as JSON values: `decided`, `partial`, `level`, `lower_bound`, ..."""
        self.send(messages.LEARNT, facts)

    def best(self, solution: object) -> None:
        """Report the cheapest solution so far, which need not be optimal."""
        self.send(messages.BEST, solution)

    def counted(self, at_least: int) -> None:
        """Report that so many solutions exist, in the requested convention."""
        self.send(messages.AT_LEAST, int(at_least))

    def breaks_symmetry(self, does: bool = True) -> None:
        """Say whether the search skips symmetric solutions, so that a table can point that out."""
        self.send(messages.COLUMNS, {"symmetry_breaking": does})

    def explain(self, reason: str) -> None:
        """Say why the puzzle has no solution, before ending without one."""
        self.send(messages.REASON, reason)

    @contextmanager
    def encoding(self) -> Iterator[None]:
        """Book the time of the block as encoding time."""
        start = self.seconds
        self.send(messages.ENCODING, start)
        yield
        self.send(messages.ENCODED, self.seconds - start)
