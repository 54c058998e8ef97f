"""`native/dp`, and native deduction as the preprocessing of every encoding."""

from collections.abc import Callable, Iterator
from typing import Literal

from clausework.puzzles.nonogram import Nonogram, NonogramSolution
from clausework.solvers.known_solvers import Aid, solver
from clausework.solvers.nonogram.native import deduction
from clausework.solvers.nonogram.native import solver as searching
from clausework.solvers.nonogram.native.board import Board
from clausework.solvers.nonogram.native.deduction import Level
from clausework.worker.run import Run

COUNTING = "clausework.solvers.nonogram.native.counting"
NEEDS = (*searching.NEEDS, COUNTING, "networkx")

#: Up to this limit, listing is the surer way to count what no sweep can.
_FEW_ENOUGH_TO_LIST = 2_000


def _decided(puzzle: Nonogram, run: Run, level: Level = "probing") -> int | None:
    found = deduction.deduced(puzzle, run, level)
    return found and puzzle.height * puzzle.width - found.board.undecided()


def _count(puzzle: Nonogram, run: Run, beliefs: bool = True) -> int | None:
    def guess(board: Board) -> tuple[Board, int]:
        board = deduction.compiled(board, run)
        return board, len(list(searching.Guesser(board, run, beliefs).attempt()))

    return count_in_parts(puzzle, run, guess)


@solver("nonogram", "dp", count=_count, propagate=_decided, handles=["colours"], needs=NEEDS)
def _solutions(
    puzzle: Nonogram, run: Run, level: Level = "probing", beliefs: bool = True
) -> Iterator[NonogramSolution]:
    return searching.solutions(puzzle, run, level, beliefs, searching.with_restarts)


def count_in_parts(
    puzzle: Nonogram, run: Run, prepare: Callable[[Board], tuple[Board | None, int]]
) -> int | None:
    """Ever dearer ways to count.

    Before the last, `prepare` gives a board with the same solutions, or None if there are none,
    and the number of solutions that it has seen.
    """
    counting = run.load(COUNTING)
    if (found := deduction.deduced(puzzle, run, "lines")) is None:
        return 0
    deduction.report(found, run)
    if (total := counting.count_by_sweeps(found.board, run)) is not None:
        return int(total)
    if (found := deduction.probed(found.board, run)) is None:
        return 0
    deduction.report(found, run)
    if (total := counting.count_by_sweeps(found.board, run)) is not None:
        return int(total)
    if run.request.limit is not None and run.request.limit <= _FEW_ENOUGH_TO_LIST:
        return None
    board, known = prepare(found.board)
    return 0 if board is None else int(counting.count_by_search(board, run, known))


def _preprocessed(
    puzzle: Nonogram, run: Run, preprocess: Literal["none", Level] = "none"
) -> Nonogram | None:
    if preprocess == "none":
        return puzzle
    if (found := deduction.deduced(puzzle, run, preprocess)) is None:
        return None
    deduction.report(found, run)
    return puzzle.with_givens(found.board.grid())


PREPROCESSOR = Aid(_preprocessed, needs=deduction.NEEDS)
