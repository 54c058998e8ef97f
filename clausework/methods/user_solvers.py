"""Running a user's solver: on their own object, timed as ours are, with mistakes at their line."""

import builtins
import reprlib
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from clausework.blame import blame, origin
from clausework.errors import CheckFailed, InputError, Undecided, Unsupported
from clausework.puzzles.conventions import Convention
from clausework.puzzles.rules import Rules
from clausework.puzzles.solutions import Solution
from clausework.puzzles.validation import whole_number
from clausework.user_code import is_users_module, is_users_path
from clausework.worker.run import Run

#: It imports the encodings, which an easy puzzle should not wait for.
_SPOT_CHECKS = "clausework.methods.spot_checks"


def solutions(
    function: Callable[..., Any], puzzle: object, run: Run, options: Mapping[str, Any]
) -> Iterator[Solution]:
    _accept_best_as_yielded(rules := Rules(puzzle), run)
    found = _yielded(function, rules, run, options)
    run.held.append(found)
    for index, solution in enumerate(found):
        if index == 0 and rules.optimises:
            with run.untimed():
                if rules.check(solution):
                    # A list to its end meets the later solutions anyway.
                    rest = iter(()) if run.request.limit is None else found
                    run.load(_SPOT_CHECKS).check_optimum(rules, solution, rest, run)
        yield solution


def number(
    function: Callable[..., Any], puzzle: object, run: Run, options: Mapping[str, Any]
) -> int | None:
    """What a solver's `count` or `propagate` gives."""
    _accept_best_as_yielded(Rules(puzzle), run)
    with _running(function, run):
        result = function(puzzle, run, **options)
        return None if result is None else whole_number(result, "what it returns", 0)


def check_count(
    count: int, listed: Callable[[Run], Iterable[Solution]], puzzle: object, run: Run
) -> None:
    if run.request.limit is None or count < run.request.limit:
        unheard = Run(replace(run.request, task="solve", limit=None, threads=1))
        convention = Convention(puzzle, run.request.convention)
        run.load(_SPOT_CHECKS).check_count(convention, count, lambda: listed(unheard), run)


def _accept_best_as_yielded(rules: Rules, run: Run) -> None:
    def best(solution: object) -> None:
        with run.untimed():
            rules.require(copy := rules.accept(solution))
            Run.best(run, copy)

    run.best = best  # type: ignore[method-assign]


def _yielded(
    function: Callable[..., Any], rules: Rules, run: Run, options: Mapping[str, Any]
) -> Iterator[Solution]:
    usual_import = builtins.__import__
    with _running(function, run):
        source = function(rules.puzzle, run, **options)
        if isinstance(source, Set | Mapping) or not isinstance(source, Iterable):
            raise InputError(f"it must yield its solutions, not return {reprlib.repr(source)}")
        for value in source:
            with run.untimed():
                try:
                    solution = rules.accept(value)
                except InputError as error:
                    if error.file or (frame := getattr(source, "gi_frame", None)) is None:
                        raise
                    cause = f"it yields {reprlib.repr(value)}, but {error.cause}"
                    raise InputError(cause, frame.f_code.co_filename, frame.f_lineno) from None
            # Whoever has enough solutions never comes back, and hooks would pile up.
            hook, builtins.__import__ = builtins.__import__, usual_import
            yield solution
            builtins.__import__ = hook


@contextmanager
def _running(function: Callable[..., Any], run: Run) -> Iterator[None]:
    try:
        with _loading_off_the_clock(run):
            yield
    except (CheckFailed, MemoryError, Undecided, Unsupported):
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, InputError) and error.file:
            raise
        raise blame(error, *origin(function)) from error


@contextmanager
def _loading_off_the_clock(run: Run) -> Iterator[None]:
    """The libraries that a solver imports as it goes, and what numba compiles for it."""
    usual, stack, is_listening = builtins.__import__, ExitStack(), False

    def listen() -> None:
        nonlocal is_listening
        if not is_listening and "numba" in sys.modules:
            is_listening = True
            stack.enter_context(_compiling_off_the_clock(run))

    def importing(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        is_new = name not in sys.modules and level == 0
        if not (is_new and globals and is_users_module(globals.get("__name__", ""))):
            return usual(name, globals, locals, fromlist, level)
        spec = find_spec(name.partition(".")[0])
        if not (spec and spec.origin) or is_users_path(spec.origin):
            return usual(name, globals, locals, fromlist, level)
        with run.suspended():
            module = usual(name, globals, locals, fromlist, level)
            listen()
        return module

    with stack:
        listen()
        builtins.__import__ = importing
        try:
            yield
        finally:
            if builtins.__import__ is importing:
                builtins.__import__ = usual


@contextmanager
def _compiling_off_the_clock(run: Run) -> Iterator[None]:
    """numba compiles a function when it is first called, and holds a lock for all of that."""
    from numba.core import event

    suspension = ExitStack()

    class Suspender(event.Listener):  # type: ignore[misc]
        depth = 0

        def on_start(self, event: Any) -> None:
            self.depth += 1
            if self.depth == 1:
                suspension.enter_context(run.suspended())

        def on_end(self, event: Any) -> None:
            self.depth -= 1
            if self.depth == 0:
                suspension.close()

    with event.install_listener("numba:compiler_lock", Suspender()):
        yield
