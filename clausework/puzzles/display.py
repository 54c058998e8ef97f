"""A puzzle and its solutions as text for people."""

import inspect
from contextlib import suppress
from typing import Any

from clausework.errors import InputError
from clausework.puzzles.families import ask, has_method
from clausework.puzzles.rules import Rules
from clausework.puzzles.solutions import PlainSolution, Solution

_MOST_CELLS_ON_A_SCREEN = 200 * 200


def picture(puzzle: object, solution: Solution | None = None) -> str:
    """The puzzle, or a candidate solution, drawn for a terminal."""
    draws = has_method(type(puzzle), "picture")
    if solution is None:
        return str(ask(puzzle, "picture")) if draws and _draws_itself(puzzle) else repr(puzzle)
    if not draws:
        return repr(solution)
    rules = Rules(puzzle)
    if isinstance(solution, PlainSolution) and rules.fault(solution):
        # The audit shows such ones, and `picture` may rely on the rules.
        with suppress(InputError):
            return str(ask(puzzle, "picture", rules.as_argument(solution)))
        return repr(solution)
    return str(ask(puzzle, "picture", rules.as_argument(solution)))


def _draws_itself(puzzle: Any) -> bool:
    parameters = inspect.signature(puzzle.picture).parameters.values()
    return all(parameter.default is not parameter.empty for parameter in parameters)


def partial_picture(puzzle: object, partial: Any) -> str:
    """The `partial` solution that a stopped run reported."""
    return str(ask(puzzle, "partial_picture", partial, default=""))


def grid_shape(puzzle: object) -> tuple[int, int] | None:
    """Its height and width, if it has such."""
    shape: tuple[int, int] | None = ask(puzzle, "grid_shape")
    return shape


def extent(puzzle: object) -> str:
    """Its size in a word or two."""
    if shape := grid_shape(puzzle):
        return "{}x{}".format(*shape)
    if own := ask(puzzle, "size_in_words"):
        return str(own)
    if not (rules := Rules(puzzle)).has_keys:
        return "any size"
    return f"{len(rules.domains)} {'atoms' if rules.has_atoms else 'keys'}"


def size(puzzle: object) -> int:
    """Its cells, or else its keys: a number to sort puzzles by."""
    if shape := grid_shape(puzzle):
        return shape[0] * shape[1]
    return len(rules.domains) if (rules := Rules(puzzle)).has_keys else 0


def fits_a_screen(puzzle: object) -> bool:
    """Whether it is small enough to be drawn without being asked."""
    if (own := ask(puzzle, "fits_a_screen")) is not None:
        return bool(own)
    return size(puzzle) <= _MOST_CELLS_ON_A_SCREEN
