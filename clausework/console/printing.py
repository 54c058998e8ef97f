"""Outcomes for people and for scripts, with exit codes. Only results go to standard output."""

import json
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import typer

from clausework.errors import CheckFailed, ClauseworkError, Interrupted, Undecided
from clausework.methods.outcome import Outcome, Status
from clausework.methods.tasks import require_answer
from clausework.puzzles import display
from clausework.puzzles.files.reading import READING_LOG

T = TypeVar("T")

EXIT_CHECK_FAILED, EXIT_BAD_INPUT, EXIT_UNDECIDED = 1, 2, 3


def exit_code_of(error: ClauseworkError) -> int:
    if isinstance(error, CheckFailed):
        return EXIT_CHECK_FAILED
    return EXIT_UNDECIDED if isinstance(error, Undecided) else EXIT_BAD_INPUT


class _EachLineOnce(logging.Handler):
    """A spec may name one file in several sections."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (line := record.getMessage()) not in self._said:
            self._said.add(line)
            with suppress(OSError):  # a remark that cannot be shown must not cost the answer
                print(line, file=sys.stderr)


def print_what_is_read() -> None:
    """From here on, each puzzle file gets a line on standard error."""
    READING_LOG.setLevel(logging.INFO)
    READING_LOG.handlers = [_EachLineOnce()]


def print_json(value: Any) -> None:
    print(json.dumps(value))


def even_if_interrupted(ask: Callable[[], T]) -> T:
    """What a call returns, or what it had found when Ctrl-C came."""
    try:
        return ask()
    except Interrupted as interruption:
        return cast(T, interruption.outcome)


def answer(ask: Callable[[], Outcome], as_json: bool, image: str | None = None) -> None:
    """Run a task, print its outcome even after Ctrl-C, and exit with the code of its status."""
    from clausework.puzzles.files import images

    if image is not None:
        images.image_kind(image)
    outcome = even_if_interrupted(ask)
    has_result = outcome.status.answered or outcome.status == Status.UNKNOWN
    if as_json:
        print_json(outcome.to_json())
    elif has_result:
        print(describe(outcome))
    if image is not None and has_result:
        images.save_figure(outcome.draw(), image)
    if outcome.status == Status.UNKNOWN:
        raise typer.Exit(EXIT_UNDECIDED)
    require_answer(outcome)


def describe(outcome: Outcome) -> str:
    puzzle, pictures = outcome.puzzle, []
    if not display.fits_a_screen(puzzle):
        pictures += ["(too large to draw here; see --json or --image)"] * bool(outcome.solutions)
    elif outcome.solutions:
        pictures += [display.picture(puzzle, solution) for solution in outcome.solutions]
    elif partial := outcome.learnt.get("partial"):
        pictures.append(display.partial_picture(puzzle, partial))
    return "\n\n".join([*pictures, outcome.summary()])
