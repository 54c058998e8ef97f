import pytest

import clausework
from clausework.encodings.jigsaw.layout import Layout, tiles_in_order
from clausework.puzzles.jigsaw.symmetry import anchor
from tests.support.oracles import jigsaw as oracle
from tests.support.running import run_here


@pytest.mark.parametrize(
    "name", ["tiles", "edge-labels", "placement-rotation", "piece-classes", "tables"]
)
def test_boards_come_in_the_declared_order(name):
    puzzle = clausework.generate("jigsaw", "3x4", 2, shapes=2)
    order = tiles_in_order(Layout(puzzle), symmetry_breaking=False)
    method = f"sat/{name}/cadical195:branching=declared"
    boards = map(puzzle.board, run_here(puzzle, method, seed=3, convention="distinct").solutions)
    ranks = [[board[row][column] != edges for row, column, edges in order] for board in boards]
    assert len(ranks) > 1
    assert ranks[0] == min(ranks)


@pytest.mark.parametrize("name", oracle.SMALL)
def test_a_declared_order_loses_no_board(name):
    puzzle = oracle.SMALL[name]
    method = "sat/tiles:symmetry-breaking=true/cadical195:branching=declared"
    assert run_here(puzzle, method, "count", seed=1).count == len(oracle.solutions(puzzle))


def test_filling_starts_at_the_corner_that_breaks_the_symmetry():
    puzzle = clausework.generate("jigsaw", 4, 1, colours=9)
    row, column, _ = tiles_in_order(Layout(puzzle), symmetry_breaking=True)[0]
    (solution,) = run_here(puzzle, "sat/tiles:symmetry-breaking=true", limit=1).solutions
    assert puzzle.board(solution)[row][column] == anchor(puzzle)[2][0]
