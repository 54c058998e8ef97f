from dataclasses import replace

import pytest

from clausework import InputError, Jigsaw, generate
from clausework.puzzles.jigsaw import JigsawSolution
from tests.support.jigsaws import random_jigsaw
from tests.support.oracles import jigsaw as oracle

CORNER = (0, 1, -1, 0)
PINWHEEL = Jigsaw(2, 2, [CORNER] * 4)
SOLVED = (((0, 0), (1, 1)), ((2, 3), (3, 2)))


def test_the_checker_accepts_just_what_brute_force_finds():
    accepted = rejected = 0
    for puzzle in map(random_jigsaw, range(60)):
        right = oracle.solutions(puzzle, "labelled")
        for cells in sorted(right)[:3]:
            swapped = (cells[-1], *cells[1:-1], cells[0])[: len(cells)]
            turned = (*cells[:-1], (cells[-1][0], (cells[-1][1] + 1) % 4))
            for candidate in (cells, swapped, turned, (cells[-1], *cells[1:])):
                rows = tuple(zip(*[iter(candidate)] * puzzle.width, strict=True))
                assert puzzle.check(JigsawSolution(rows)) == (candidate in right)
                accepted += candidate in right
                rejected += candidate not in right
    assert min(accepted, rejected) > 50


@pytest.mark.parametrize(
    ("placement", "fault"),
    [
        (SOLVED[:1], "not 2x2"),
        ((((0, 0), (0, 1)), SOLVED[1]), "each piece once"),
        ((((0, 0), (4, 1)), SOLVED[1]), "each piece once"),
        ((((-1, 0), (1, 1)), SOLVED[1]), "each piece once"),
        ((((0, 4), (1, 1)), SOLVED[1]), "4 turns"),
        ((((0, 1), (1, 1)), SOLVED[1]), "left edge in row 1, column 1 is on the rim"),
        ((((0, 0), None), SOLVED[1]), "empty cell"),
    ],
)
def test_the_checker_names_the_fault(placement, fault):
    assert PINWHEEL.check(JigsawSolution(SOLVED))
    assert fault in PINWHEEL.fault(JigsawSolution(placement))


def test_a_partial_placement_is_checked_where_it_has_pieces():
    puzzle = Jigsaw(2, 2, [CORNER] * 3 + [(0, -1, 1, 0)])
    assert puzzle.partial_fault([[(0, 0), None], [None, (3, 2)]]) is None
    assert "does not fit" in puzzle.partial_fault([[(0, 0), (3, 1)], [None, None]])


@pytest.mark.parametrize(
    ("puzzle", "reason"),
    [
        (Jigsaw(2, 2, [CORNER] * 3 + [(0, 1, 1, -1)]), "needs 4 corner pieces, and there are 3"),
        (Jigsaw(2, 2, [CORNER] * 3 + [(0, 1, 1, 0)]), "shape 1 has 5 tabs and 3 blanks"),
        (Jigsaw(1, 2, [(0, 1, 0, 0), (0, 2, 0, 0)], "equal"), "label 1 is on 1 edges"),
        (Jigsaw(2, 2, [(0, 1, 2, 0)] * 4, "equal"), "the frame cannot close"),
        (Jigsaw(1, 2, [(1, 1, 1, 1)] * 2, rim="free"), "8 edges have no mate"),
        (Jigsaw(1, 2, [(0, 0, 1, 1)] * 2, "equal", "uniform"), "the rim needs 6 edges"),
        (replace(PINWHEEL, rotate=False), "4 right edges have no left edge"),
        (replace(PINWHEEL, fixed=[(0, 0, 0, 1)]), "row 1, column 1 breaks the rim rule"),
    ],
)
def test_obstacles(puzzle, reason):
    assert reason in puzzle.why_unsolvable()
    assert not oracle.solutions(puzzle)


@pytest.mark.parametrize(
    "options",
    [{}, {"shapes": 4}, {"colours": 3}, {"period": 2}, {"rim": "free", "rotate": False}],
    ids=str,
)
@pytest.mark.parametrize("size", ["1x1", "1x4", "3x2"])
def test_a_planted_board_is_solvable(size, options):
    assert oracle.solutions(generate("jigsaw", size, 1, **options))


def test_generated_pieces_are_shuffled_and_turned_by_the_seed():
    puzzle = generate("jigsaw", 10, 1, shapes=3)
    assert puzzle == generate("jigsaw", 10, 1, shapes=3) != generate("jigsaw", 10, 2, shapes=3)
    assert not all(0 in piece for piece in puzzle.pieces[:10])
    assert [sum(piece[side] == 0 for piece in puzzle.pieces) for side in range(4)] != [10] * 4
    assert {abs(label) for piece in puzzle.pieces for label in piece} == {0, 1, 2, 3}


def test_border_colours_lie_along_the_rim_and_nowhere_else():
    for piece in generate("jigsaw", 8, 1, colours=4, border_colours=2).pieces:
        for side, label in enumerate(piece):
            along_the_rim = 0 in (piece[side - 1], piece[side - 3])
            assert label == 0 or label in ((5, 6) if along_the_rim else (1, 2, 3, 4))


def test_unplanted_boards_balance_but_need_not_be_solvable():
    puzzles = [generate("jigsaw", "2x3", seed, shapes=2, planted=False) for seed in range(30)]
    assert not any(puzzle.why_unsolvable() for puzzle in puzzles)
    assert {bool(oracle.solutions(puzzle)) for puzzle in puzzles} == {True, False}


def test_unique_draws_until_there_is_one_solution():
    assert len(oracle.solutions(generate("jigsaw", "2x3", 1, shapes=2, unique=True))) == 1


@pytest.mark.parametrize(
    "options", [{"shapes": 0}, {"shapes": 2, "colours": 2}, {"border_colours": 2}, {"period": 0}]
)
def test_bad_generator_options(options):
    with pytest.raises(InputError):
        generate("jigsaw", 3, **options)
