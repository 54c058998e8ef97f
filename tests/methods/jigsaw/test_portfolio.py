from dataclasses import replace
from itertools import islice
from unittest import mock

import pytest

from clausework import generate
from clausework.solvers.jigsaw import portfolio
from clausework.solvers.jigsaw.native import uncompiled
from clausework.solvers.jigsaw.native.plain import OutOfNodes
from clausework.solvers.jigsaw.native.stock import Stock
from clausework.solvers.jigsaw.native.streams import solutions_of
from clausework.worker.run import Request, Run
from tests.support.jigsaws import random_jigsaw
from tests.support.oracles import jigsaw as oracle
from tests.support.running import run_here
from tests.support.stopping import stopped_when


def test_a_stopped_run_keeps_the_best_partial_placement():
    puzzle = generate("jigsaw", 16, 1, colours=17, border_colours=5)
    outcome = stopped_when(lambda outcome: outcome.stats.get("nodes", 0) > 10**6, puzzle, "auto")
    partial = outcome.learnt["partial"]
    assert (outcome.status, outcome.reason) == ("unknown", "timeout")
    assert puzzle.partial_fault(partial) is None
    assert outcome.learnt["decided"] == sum(cell is not None for row in partial for cell in row)
    assert outcome.learnt["decided"] > 180


def test_the_search_in_plain_python_leaves_a_partial_placement_too():
    puzzle = generate("jigsaw", 11, 1, colours=12, border_colours=4)
    inner = next(index for index, piece in enumerate(puzzle.pieces) if all(piece))
    puzzle = replace(puzzle, fixed=[(9, 9, inner, 0)])
    reports = []
    run = Run(Request(mode="single"), lambda kind, payload: reports.append(payload))
    with pytest.raises(OutOfNodes), mock.patch.object(uncompiled, "_NODES_BEFORE_KERNELS", 6000):
        list(uncompiled.boards(Stock.of(puzzle), run))
    (partial,) = (report["partial"] for report in reports if "partial" in report)
    assert puzzle.partial_fault(partial) is None
    assert partial[9][9] == [inner, 0]
    assert sum(cell is not None for row in partial for cell in row) > 121 / 2


def test_a_large_board_has_a_second_solution():
    assert run_here(generate("jigsaw", 60, 1), "auto", "unique").status == "multiple"


def test_a_large_regular_board_can_be_unique():
    puzzle = generate("jigsaw", 40, 1, colours=1)
    assert run_here(puzzle, "auto", "unique").status == "unique"
    assert run_here(puzzle, "auto", "count").count == 1


def test_the_sat_strategy_is_complete_by_itself(monkeypatch):
    monkeypatch.setattr(portfolio, "_CONFLICTS_PER_TURN", 1)
    for puzzle in map(random_jigsaw, range(25)):
        if not puzzle.why_unsolvable():
            stock = Stock.of(puzzle)
            boards = solutions_of(portfolio._sat(stock, Run()))
            found = {oracle.key(puzzle, stock.solution(board)) for board in boards}
            assert found == oracle.solutions(puzzle)


def test_a_flaw_far_from_the_first_corner_is_refuted():
    """No piece has label 9 twice, and the cell between the two fixed ones would need that."""
    puzzle = generate("jigsaw", 9, 1, colours=3)
    pieces = list(puzzle.pieces)
    inner = [index for index, piece in enumerate(pieces) if 0 not in piece][:4]
    for index, piece in zip(inner, [(1, 9, 1, 1), (1, 1, 1, 9)] * 2, strict=True):
        pieces[index] = piece
    pieces = [piece if 9 in piece else [min(edge, 1) for edge in piece] for piece in pieces]
    flawed = replace(puzzle, pieces=pieces, fixed=[(7, 5, inner[0], 0), (7, 7, inner[1], 0)])
    outcome = run_here(flawed, "auto", limit=1)
    assert outcome.status == "unsolvable"
    assert "the cell in row 8, column 7" in outcome.reason


def test_the_sat_strategy_refutes_a_flaw_that_could_lie_anywhere_in_its_first_turn():
    """Labels 2 to 5 bind five pieces, of which two would have to lie in the same cell."""
    puzzle = generate("jigsaw", 8, 1, colours=1)
    inner = [index for index, piece in enumerate(puzzle.pieces) if 0 not in piece]
    bound = [(1, 2, 3, 1), (1, 1, 4, 2), (3, 5, 1, 1), (4, 1, 1, 1), (1, 1, 1, 5)]
    pieces = [[abs(edge) for edge in piece] for piece in puzzle.pieces]
    for index, piece in zip(inner, bound, strict=False):
        pieces[index] = piece
    flawed = replace(puzzle, pieces=pieces, fit="equal")
    assert not flawed.why_unsolvable()
    assert len(list(islice(portfolio._sat(Stock.of(flawed), Run()), 2))) == 1
