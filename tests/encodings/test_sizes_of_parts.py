import pytest

import clausework
from clausework.encodings.builder import Builder
from clausework.encodings.sizes import COUNTER_COLUMNS, SHARED_COLUMNS, counter_size
from clausework.experiments import tables
from tests.support.running import run_here


@pytest.mark.parametrize("literals", [0, 1, 2, 3, 7, 12, 21, 49])
def test_the_counter_has_the_size_that_was_worked_out(literals):
    for bound in range(literals + 3):
        cnf = Builder()
        cnf.minimise(cnf.block("x", range(literals)))
        cnf.add(cnf.cost_limits([bound]))
        built = [cnf.variable_count - literals, cnf.clause_count, bound]
        assert list(counter_size(literals, bound).values()) == built


def test_the_counter_reverses_the_order_of_two_encodings():
    board = clausework.generate("berlekamp", 7, seed=1)
    bulbs, rows = (
        run_here(board, f"sat/{e}", "encode").stats for e in ("per-bulb", "row-switches")
    )
    assert (bulbs["clauses"], rows["clauses"]) == (197, 652)
    assert bulbs["counter_bound"] == rows["counter_bound"] == sum(map(sum, board.board))
    assert 197 + bulbs["counter_clauses"] > 652 + rows["counter_clauses"]


def test_a_bound_puts_the_counter_into_the_file():
    free, bounded = (
        clausework.encode("example:berlekamp", "per-bulb", bound=bound).stats for bound in (None, 2)
    )
    assert bounded["counter_bound"] == 2
    for size in ("variables", "clauses"):
        assert bounded[size] == free[size] + bounded[f"counter_{size}"]


@pytest.mark.parametrize("method", ["sat/per-bulb", "z3/pseudo-boolean"])
def test_the_clauses_for_the_presses_are_shared(method):
    method += ":symmetry-breaking=false"
    free, pressed = (
        run_here(clausework.Berlekamp(["101", "011"], presses), method, "encode").stats
        for presses in (None, 2)
    )
    for size in ("variables", "clauses"):
        assert free[f"shared_{size}"] == 0
        assert pressed[f"shared_{size}"] == pressed[size] - free[size] > 0


def test_a_dropped_group_is_not_counted():
    cnf = Builder()
    cnf.add([cnf.variable()])
    with cnf.shared(), cnf.shared(), cnf.group("reading"):
        cnf.add([1, cnf.variable()])
    assert (cnf.shared_variable_count, cnf.shared_clause_count) == (1, 1)
    assert cnf.without(["reading"]).shared_clause_count == 0


def test_the_table_has_a_column_for_each_part_that_occurs():
    puzzles = ["example:jigsaw", "example:berlekamp"]
    runs = clausework.compare(puzzles, ["sat/edge-labels", "sat/piece-classes", "sat/per-bulb"])
    jigsaws, boards = (tables.sizes(runs[runs["family"] == f]) for f in ("jigsaw", "berlekamp"))
    assert list(jigsaws) == ["variables", "clauses", *SHARED_COLUMNS]
    assert [clauses > 0 for clauses in jigsaws["shared_clauses"]] == [True, False]
    assert jigsaws.notna().all(axis=None)
    assert list(boards)[-3:] == list(COUNTER_COLUMNS)
