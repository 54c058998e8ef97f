"""Where the blocks of one line can lie, exactly, with all positions handled at once.

A set of cells is an integer with bit p for cell p. A line is its `masks`: for each colour, from the
background on, the cells that may still have it. A set of positions has one bit more: position p
lies just before cell p.
"""

from collections.abc import Sequence
from typing import NamedTuple

from clausework.puzzles.nonogram.model import UNDECIDED


class Block(NamedTuple):
    length: int
    colour: int
    #: 1 if a background cell must follow, because the next block has the same colour; else 0.
    gap: int


def blocks_of(clue: Sequence[int], colours: Sequence[int]) -> list[Block]:
    following = [*colours[1:], 0]
    return [Block(n, colours[b], int(colours[b] == following[b])) for b, n in enumerate(clue)]


def masks_of(cells: Sequence[int], colours: int) -> list[int]:
    """
    >>> [bin(mask) for mask in masks_of([1, -1, 0], colours=1)]
    ['0b110', '0b11']
    """
    if cells.count(UNDECIDED) == len(cells):
        return [(1 << len(cells)) - 1] * (colours + 1)
    return [
        int("".join(["1" if cell in allowed else "0" for cell in reversed(cells)]), 2)
        for allowed in ((colour, UNDECIDED) for colour in range(colours + 1))
    ]


def cells_of(masks: Sequence[int], size: int) -> list[int]:
    """The inverse of `masks_of`. A cell with several possible colours is undecided."""
    cells, unsure = [0] * size, undecided(masks)
    for colour, mask in [*enumerate(masks), (UNDECIDED, unsure)][1:]:
        for cell in members(mask):
            cells[cell] = colour
    return cells


def undecided(masks: Sequence[int]) -> int:
    """The cells that have several possible colours."""
    once = twice = 0
    for mask in masks:
        twice |= once & mask
        once |= mask
    return twice


def members(bits: int) -> list[int]:
    """
    >>> members(0b1010)
    [1, 3]
    """
    found = []
    while bits:
        lowest = bits & -bits
        found.append(lowest.bit_length() - 1)
        bits ^= lowest
    return found


def fitting(mask: int, length: int) -> int:
    """The cells at which that many cells of the mask start in a row."""
    done = 1
    while 2 * done < length:
        mask &= mask >> done
        done *= 2
    return mask & mask >> (length - done)


def covered(starts: int, length: int) -> int:
    """The cells under a block of that length at any of the starts."""
    done = 1
    while 2 * done < length:
        starts |= starts << done
        done *= 2
    return starts | starts << (length - done)


def placements(
    blocks: Sequence[Block], masks: Sequence[int], size: int
) -> tuple[list[int], int] | None:
    """Over all ways to place the blocks: each one's starts, and the cells that can stay background.

    None if there is no way.

    >>> starts, background = placements(blocks_of([1, 1], [1, 1]), masks_of([-1, -1, 1, -1], 1), 4)
    >>> [members(cells) for cells in (*starts, background)]
    [[0], [2], [1, 3]]
    """
    white = masks[0]
    # Forwards: the positions that the blocks so far can lead to. The carry of an addition runs
    # through a whole stretch of white cells.
    reach = ((1 & white) + white) ^ white | 1
    reached, starts = [reach], []
    for length, colour, gap in blocks:
        starts.append(reach & fitting(masks[colour], length))
        if not starts[-1]:
            return None
        reach = starts[-1] << length
        if gap:
            reach = (reach & white) << 1
        reach |= ((reach & white) + white) ^ white
        reached.append(reach)
    if not reach >> size:
        return None
    # Backwards: keep those from which the end can be reached.
    onward = _back_over(1 << size, white & reach)
    background = onward & onward >> 1 & white
    for b in reversed(range(len(blocks))):
        length, _, gap = blocks[b]
        if gap:
            onward = onward >> 1 & white
        starts[b] &= onward >> length
        if gap:
            background |= starts[b] << length
        onward = _back_over(starts[b], white & reached[b])
        background |= onward & onward >> 1 & white
    return starts, background


def _back_over(positions: int, cells: int) -> int:
    """The positions, and those that lead to them over these cells. Carries run only forwards."""
    step = 1
    while new := positions >> step & cells & ~positions:
        positions |= new
        cells &= cells >> step
        step *= 2
    return positions


def solve_line(
    line: Sequence[int], clue: Sequence[int], colours: Sequence[int] | None = None
) -> list[int] | None:
    """The line with every cell decided that its clue forces; None if it cannot show the clue.

    A cell is 0, a colour from 1, or -1 for undecided. `colours` are those of the blocks.

    >>> solve_line([-1, -1, 1, -1, -1], [1, 1])
    [-1, 0, 1, 0, -1]
    """
    colours = colours or [1] * len(clue)
    masks = masks_of(list(line), max([1, *colours, *line]))
    narrowed = narrow(blocks_of(clue, colours), masks, len(line))
    return None if narrowed is None else cells_of(narrowed, len(line))


def narrow(blocks: Sequence[Block], masks: Sequence[int], size: int) -> list[int] | None:
    """The masks without the colours that no placement of the blocks gives a cell."""
    if (found := placements(blocks, masks, size)) is None:
        return None
    narrowed = [found[1]] + [0] * (len(masks) - 1)
    for (length, colour, _), starts in zip(blocks, found[0], strict=True):
        narrowed[colour] |= covered(starts, length)
    return narrowed


def narrow_by_rules(blocks: Sequence[Block], masks: Sequence[int], size: int) -> list[int] | None:
    """What one round of the two textbook rules leaves of a black-and-white line's masks."""
    if (found := placements(blocks, masks, size)) is None:
        return None
    white, black = masks[0], 0
    for (length, _, _), starts in zip(blocks, found[0], strict=True):
        earliest, latest = starts & -starts, 1 << starts.bit_length() - 1
        white &= ~(covered(earliest, length) & covered(latest, length))
        black |= covered(fitting(masks[1], length), length) & ((latest << length) - earliest)
    return [white, black]
