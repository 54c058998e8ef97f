from itertools import product

import pytest

from clausework.nonogram.textbook import deduce_line
from clausework.puzzles.nonogram.placements import (
    blocks_of,
    cells_of,
    masks_of,
    narrow_by_rules,
    solve_line,
)
from tests.support.oracles.nonogram import agreed, partial_lines


def _solved(line, blocks):
    return solve_line(line, [length for length, _ in blocks], [colour for _, colour in blocks])


@pytest.mark.parametrize(("size", "colours"), [(1, 1), (8, 1), (5, 2), (4, 3)])
def test_it_decides_exactly_the_forced_cells(size, colours):
    for (blocks, line), completions in partial_lines(size, colours).items():
        assert _solved(line, blocks) == agreed(completions), (blocks, line)


@pytest.mark.parametrize(("size", "colours"), [(5, 1), (3, 2)])
def test_it_refutes_every_impossible_line(size, colours):
    solvable = partial_lines(size, colours)
    clues = {blocks for blocks, _ in partial_lines(size + 1, colours)}
    for blocks, line in product(clues, product(range(-1, colours + 1), repeat=size)):
        assert (_solved(line, blocks) is None) == ((blocks, line) not in solvable)


def test_a_line_wider_than_any_word():
    assert solve_line([-1] * 1000, [600]) == [-1] * 400 + [1] * 200 + [-1] * 400


def test_a_huge_block_is_refuted_without_being_built():
    assert solve_line([-1] * 3, [10**17]) is None


def test_the_bit_parallel_rules_are_the_textbook_rules():
    for blocks, line in partial_lines(7):
        clue = [length for length, _ in blocks]
        masks, before = masks_of(line, 1), None
        while masks != before:
            masks, before = narrow_by_rules(blocks_of(clue, [1] * len(clue)), masks, 7), masks
        assert cells_of(masks, 7) == deduce_line(line, clue)
