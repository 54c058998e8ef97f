from dataclasses import replace
from itertools import product
from typing import get_args

import pytest

from clausework import Jigsaw, generate
from clausework.solvers.jigsaw.native.matching import unmatched
from clausework.solvers.jigsaw.native.orders import Order, fill_order
from clausework.solvers.jigsaw.native.stock import Stock
from clausework.worker.run import Run
from tests.support.data import needs_data
from tests.support.jigsaws import random_jigsaw, reference
from tests.support.oracles import jigsaw as oracle
from tests.support.running import run_here


@pytest.mark.parametrize("name", get_args(Order))
def test_an_order_has_each_cell_once_and_starts_at_the_pinned_corner(name):
    for size in ("1x4", "4x1", "3x5", "6x4"):
        for case in Stock.of(generate("jigsaw", size, 1, shapes=3)).anchored().cases:
            order = fill_order(case, name)
            assert sorted(order) == case.puzzle.cells
            assert order[0] in case.pins


def test_the_planned_order_runs_along_the_short_side_or_grows_squares_on_a_free_rim():
    framed = Stock.of(generate("jigsaw", "5x9", 1, colours=6))
    assert fill_order(framed, "planned") == fill_order(framed, "columns")
    free = Stock.of(generate("jigsaw", 8, 1, colours=10, rim="free", rotate=False))
    assert fill_order(free, "planned") == fill_order(free, "squares")


def test_label_counts_prune_and_a_pinned_corner_saves_nodes():
    puzzle = generate("jigsaw", 4, 2, colours=3)
    options = ["", ":label-counts=false", ":symmetry-breaking=false"]
    best, *others = (run_here(puzzle, "native/backtrack" + o, "count") for o in options)
    for other in others:
        assert other.count == best.count
        assert other.stats["nodes"] > best.stats["nodes"]


@pytest.mark.parametrize("method", ["native/backtrack", "native/local-search", "auto"])
def test_a_seed_decides_the_solution(method):
    puzzle = generate("jigsaw", 8, 1)
    first, again, other = (run_here(puzzle, method, limit=1, seed=s).solutions for s in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    "options",
    [{}, {"shapes": 2}, {"colours": 3, "border_colours": 4}, {"rim": "free"}, {"rotate": False}],
    ids=str,
)
def test_local_search_solves_large_boards_of_few_labels(options):
    puzzle = generate("jigsaw", "25x30", 1, **options)
    assert run_here(puzzle, "native/local-search", limit=1).status == "solved"


def test_local_search_leaves_fixed_pieces_alone():
    puzzle = generate("jigsaw", 12, 1)
    rows = run_here(puzzle, "auto", limit=1).solutions[0].placement
    fixed = replace(puzzle, fixed=[(r, c, *rows[r][c]) for r, c in [(0, 0), (5, 5), (5, 6)]])
    assert run_here(fixed, "native/local-search", limit=1, seed=5).status == "solved"


@pytest.mark.parametrize("method", ["native/local-search:rounds=2", "native/periodic"])
def test_an_incomplete_search_never_says_unsolvable(method):
    puzzle = Jigsaw(2, 2, [(0, 1, -1, 0)] * 2 + [(0, 2, -2, 0)] * 2)
    assert not oracle.solutions(puzzle)
    assert run_here(puzzle, method, limit=1).status == "unknown"


def test_regular_boards_are_solved_by_folding():
    for size, period, seed in product(["30x30", "31x44"], [1, 2, 3], range(3)):
        puzzle = generate("jigsaw", size, seed, period=period)
        assert run_here(puzzle, "native/periodic", limit=1).status == "solved"


def test_the_matching_names_the_cells_that_lack_pieces():
    pieces = [(0, 0, 0, 0)] * 3 + [(0, 1, 0, 1)] + [(0, 0, 0, 1)] * 2
    assert unmatched(Stock.of(Jigsaw(2, 3, pieces, "equal", "uniform")), Run()) is None
    pieces = [(0, 0, 0, 0)] * 2 + [(0, 1, 0, 1)] * 2
    outcome = run_here(Jigsaw(2, 2, pieces, "equal", "uniform"), "auto")
    assert outcome.status == "unsolvable"
    assert "no matching of pieces to cells: 2 of the pieces can lie in 4 cells" in outcome.reason


def test_no_quick_proof_refutes_a_solvable_puzzle():
    refuted = 0
    for puzzle in map(random_jigsaw, range(200)):
        if puzzle.why_unsolvable() or unmatched(Stock.of(puzzle), Run()):
            refuted += 1
            assert not oracle.solutions(puzzle), puzzle
    assert refuted > 10


@needs_data
def test_the_plain_tree_has_the_size_that_the_batched_one_has():
    puzzle = reference("owen1/pieces_05x05.txt")
    plain = run_here(puzzle, "native/backtrack:label-counts=false", "count")
    batched = run_here(puzzle, "native/batched", "count")
    assert batched.stats["nodes"] == plain.stats["nodes"] + 1  # it also places the pinned corner
