"""The covering radius by a second method, which shares no code with the first: a syndrome table.

Switches can darken the first row and column; the (m-1)(n-1) bulbs that remain are the syndrome. The
table has, for each syndrome, the fewest lit bulbs of a board with it. The inner bulbs alone give it
its number of bits, and each bulb of the first row or column can then improve it, in one pass each.
"""

import numpy as np

from clausework.errors import Unsupported
from clausework.puzzles.berlekamp.model import format_board
from clausework.solvers.berlekamp.code import Interval, SwitchingCode
from clausework.worker.run import Run

#: A byte a syndrome, and as much again for a pass.
MAX_SYNDROME_BITS = 28


def narrow(height: int, width: int, run: Run) -> Interval:
    """The radius, and a board that attains it."""
    bits, code = (height - 1) * (width - 1), SwitchingCode(height, width)
    if bits > MAX_SYNDROME_BITS:
        raise Unsupported(
            f"a table of 2^{bits} syndromes is too large; the limit is 2^{MAX_SYNDROME_BITS}"
        )
    fewest = np.zeros((), np.uint8)
    for _ in range(bits):
        fewest = np.stack([fewest, fewest + np.uint8(1)])
    for row, column in {(0, c) for c in range(width)} | {(r, 0) for r in range(height)}:
        bulb = [[int((r, c) == (row, column)) for c in range(width)] for r in range(height)]
        # With an axis for each bit, adding a syndrome to all others is reversing its axes.
        axes = tuple(axis for axis, bit in enumerate(code.syndrome(bulb)) if bit)
        fewest = np.minimum(fewest, np.flip(fewest, axes) + np.uint8(1))
    worst = int(fewest.argmax())
    inner = np.array([worst >> bit & 1 for bit in reversed(range(bits))], int)
    board = np.pad(inner.reshape(height - 1, width - 1), ((1, 0), (1, 0)))
    return Interval(int(fewest.max()), int(fewest.max()), format_board(board.tolist()))
