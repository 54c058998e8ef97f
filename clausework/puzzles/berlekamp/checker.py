"""The rules of the switching game, stated once more and apart from every solver."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clausework.puzzles.berlekamp.model import Berlekamp, BerlekampSolution


def fault(puzzle: Berlekamp, solution: BerlekampSolution) -> str | None:
    for kind, switches, size in (
        ("row", solution.rows, puzzle.height),
        ("column", solution.columns, puzzle.width),
    ):
        if len(set(switches)) != len(switches) or not set(switches) <= set(range(size)):
            return f"the {kind} switches must be different numbers from 0 to {size - 1}"
    pressed = len(solution.rows) + len(solution.columns)
    if puzzle.presses is not None and pressed not in range(puzzle.presses, -1, -2):
        return f"exactly {puzzle.presses} presses cannot leave {pressed} switches on"
    board = [list(row) for row in puzzle.board]
    for row in solution.rows:
        board[row] = [1 - bulb for bulb in board[row]]
    for bulbs in board:
        for column in solution.columns:
            bulbs[column] = 1 - bulbs[column]
    if puzzle.weights is None:
        lit, total = sum(row.count(1) for row in board), puzzle.height * puzzle.width
    else:
        lit = total = 0
        for bulbs, weights in zip(board, puzzle.weights, strict=True):
            for column, weight in enumerate(weights):
                if weight == 0:
                    bulbs[column] = 0
                lit, total = lit + bulbs[column] * abs(weight), total + abs(weight)
    if board != [list(row) for row in solution.board]:
        return "the switches do not give that board"
    if lit != solution.lit:
        what = "lit bulbs" if puzzle.weights is None else "lit by weight"
        return f"the board has {lit} {what}, not {solution.lit}"
    if solution.excess not in (None, total - 2 * lit):
        return f"the board has the excess {total - 2 * lit}, not {solution.excess}"
    return None
