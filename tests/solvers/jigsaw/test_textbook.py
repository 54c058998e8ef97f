import pytest

from clausework import Jigsaw, Unsupported, generate, read
from clausework.solvers.textbook.jigsaw import group_by_flat_sides, grouped, row_major
from tests.support.jigsaws import random_jigsaw
from tests.support.oracles import jigsaw as oracle


@pytest.mark.parametrize("algorithm", [row_major, grouped])
def test_the_example_has_24_placements(algorithm):
    puzzle = read("example:jigsaw")
    placements = list(algorithm(puzzle))
    assert len(set(placements)) == len(placements) == 24
    assert all(map(puzzle.check, placements))


@pytest.mark.parametrize("algorithm", [row_major, grouped])
def test_one_flat_piece_lies_in_four_ways(algorithm):
    assert len(list(algorithm(Jigsaw(1, 1, [("FLAT",) * 4])))) == 4


def test_row_major_lists_what_brute_force_does():
    for puzzle in map(random_jigsaw, range(20)):
        found = {oracle.key(puzzle, solution, "labelled") for solution in row_major(puzzle)}
        assert found == oracle.solutions(puzzle, "labelled")


def test_pieces_are_grouped_by_their_flat_sides():
    groups = group_by_flat_sides(generate("jigsaw", "4x5", 1).pieces)
    assert list(map(len, groups)) == [6, 10, 4, 0, 0]


@pytest.mark.parametrize("options", [{"size": "1x3"}, {"size": "3x3", "rim": "free"}])
def test_grouping_needs_a_frame(options):
    with pytest.raises(Unsupported, match="flat rim"):
        grouped(generate("jigsaw", **options))
