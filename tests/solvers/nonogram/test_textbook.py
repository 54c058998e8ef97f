from itertools import product

import pytest

import clausework
from clausework.nonogram import textbook
from tests.support.oracles.nonogram import agreed, partial_lines

EXAMPLE = clausework.read("example:nonogram")
PICTURE = tuple(tuple(map(int, row)) for row in ["01100", "11101", "01111", "01111", "01001"])


@pytest.fixture(scope="module")
def states():
    return [
        ([length for length, _ in blocks], list(line), completions)
        for size in range(1, 8)
        for (blocks, line), completions in partial_lines(size).items()
        if blocks
    ]


def test_counts_implied_by_clues():
    assert textbook.black_cells(EXAMPLE.rows) == 16
    assert textbook.compatible(EXAMPLE.rows, EXAMPLE.columns)
    assert not textbook.compatible([[1]], [[2]])
    assert [textbook.minimal_length(clue) for clue in ([], [4], [1, 2, 3])] == [0, 4, 8]


@pytest.mark.parametrize("line", [[1, 0, 0], [1, 1, 0], [1, -1, 1], [1, 0, 1, 0, 1], [1, 0, 2]])
def test_lines_that_do_not_match(line):
    assert not textbook.line_matches(line, [1, 1])


def test_grid_matches_only_its_own_clues():
    assert textbook.grid_matches(PICTURE, EXAMPLE.rows, EXAMPLE.columns)
    assert not textbook.grid_matches(PICTURE, EXAMPLE.columns, EXAMPLE.rows)
    assert not textbook.grid_matches(PICTURE[:4], EXAMPLE.rows, EXAMPLE.columns)


def test_next_start_is_the_first_without_conflict():
    for line, start, length in product(product((-1, 0, 1), repeat=5), range(6), range(1, 7)):
        free = [s for s in range(start, 6 - length) if textbook.conflict(line, s, length) == 5]
        assert textbook.next_start(line, start, length) == [*free, -1][0]


def test_earliest_and_latest_starts_are_exact(states):
    for clue, line, completions in states:
        starts = [
            [p for p, cell in enumerate(full) if cell and not (p and full[p - 1])]
            for full in completions
        ]
        by_block = list(zip(*starts, strict=True))
        assert textbook.earliest_starts(line, clue) == list(map(min, by_block))
        assert textbook.latest_starts(line, clue) == list(map(max, by_block))


def test_impossible_lines_have_no_starts():
    solvable = partial_lines(5)
    for blocks, line in product({b for b, _ in solvable}, product((-1, 0, 1), repeat=5)):
        if (blocks, line) not in solvable:
            clue = [length for length, _ in blocks]
            assert textbook.earliest_starts(line, clue) == []
            assert textbook.deduce_line(line, clue) is None


def test_the_rules_are_sound_and_miss_a_cell_on_137_states(states):
    missed = []
    for clue, line, completions in states:
        deduced, forced = textbook.deduce_line(line, clue), agreed(completions)
        assert all(cell in (-1, truth) for cell, truth in zip(deduced, forced, strict=True))
        if deduced != forced:
            missed.append((clue, line))
    assert (len(missed), len(states)) == (137, 16_292)
    assert ([1, 1], [-1, -1, 1, -1, -1]) in missed
    assert min(len(line) for _, line in missed) == 5


@pytest.mark.parametrize(
    "algorithm", [pytest.param(textbook.pruned, marks=pytest.mark.full), textbook.backtrack]
)
def test_the_example_has_one_solution(algorithm):
    assert [solution.grid for solution in algorithm(EXAMPLE)] == [PICTURE]


def test_pruning_goes_deeper_than_python_can_recurse():
    blank = clausework.Nonogram([[]] * 40, [[]] * 40)
    assert len(list(textbook.pruned(blank))) == 1


@pytest.mark.parametrize("algorithm", [textbook.brute_force, textbook.pruned, textbook.backtrack])
def test_colours_are_refused(algorithm):
    with pytest.raises(clausework.Unsupported):
        next(algorithm(clausework.Nonogram.from_picture(["12"])))
