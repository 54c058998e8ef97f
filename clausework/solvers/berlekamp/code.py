"""The switching game as a linear code over F2.

A board is a vector with a coordinate for each bulb, in reading order. Each switch is such a vector
too, and pressing it is adding it. The switches span a code; the boards that can be switched into
each other form a coset of it, and the best of them is a coset leader.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from clausework.errors import InputError
from clausework.puzzles.berlekamp.model import Berlekamp, BerlekampSolution, Board

Vector = list[int]


@dataclass(frozen=True)
class SwitchingCode:
    """The code that the switches of a board of that size span.

    >>> code = SwitchingCode(2, 2)
    >>> code.rank, code.parity_check_matrix(), code.syndrome([[1, 0], [0, 0]])
    (3, [[1, 1, 1, 1]], [1])
    """

    height: int
    width: int

    @property
    def length(self) -> int:
        return self.height * self.width

    @property
    def rank(self) -> int:
        """All switches together change nothing, and that is their only dependency."""
        return self.height + self.width - 1

    def switch_vectors(self) -> list[Vector]:
        """The row switches, then the column switches."""
        bulbs = list(product(range(self.height), range(self.width)))
        rows = [[int(r == row) for r, _ in bulbs] for row in range(self.height)]
        return rows + [[int(c == column) for _, c in bulbs] for column in range(self.width)]

    def generator_matrix(self) -> list[Vector]:
        """A basis of the code: every switch but the last, which is the sum of the others."""
        return self.switch_vectors()[:-1]

    def parity_check_matrix(self) -> list[Vector]:
        """A basis of the dual code: the corners of each rectangle that starts at the first bulb.

        A switch inverts two corners of a rectangle or none, so it keeps their parity.
        """
        bulbs = list(product(range(self.height), range(self.width)))
        return [
            [int(r in (0, row) and c in (0, column)) for r, c in bulbs]
            for row, column in self._far_corners()
        ]

    def syndrome(self, board: Board) -> Vector:
        """The parity-check matrix times the board. No switch changes it."""
        self.require_size(board)
        return [
            board[0][0] ^ board[0][c] ^ board[r][0] ^ board[r][c] for r, c in self._far_corners()
        ]

    def switches_between(self, start: Berlekamp, target: Board) -> BerlekampSolution | None:
        """The fewest switches that turn one board into another; None if the presses cannot.

        >>> SwitchingCode(2, 2).switches_between(Berlekamp(["10", "00"]), [[0, 1], [0, 0]]).rows
        (0,)
        """
        if self.syndrome(start.board) != self.syndrome(target):
            return None
        # Once the first row's switch is chosen, the first row and column force all the others.
        options = []
        for first in (0, 1):
            columns = [c for c in range(self.width) if start.board[0][c] ^ target[0][c] ^ first]
            corner = int(0 in columns)
            rows = [r for r in range(self.height) if start.board[r][0] ^ target[r][0] ^ corner]
            if start.allows(size := len(rows) + len(columns)):
                options.append((size, rows, columns))
        return start.press(*min(options)[1:]) if options else None

    def _far_corners(self) -> list[tuple[int, int]]:
        return list(product(range(1, self.height), range(1, self.width)))

    def require_size(self, board: Board) -> None:
        if (len(board), len(board[0])) != (self.height, self.width):
            sizes = f"{self.height}x{self.width} and {len(board)}x{len(board[0])}"
            raise InputError(f"the boards differ in size: {sizes}")


class Interval(NamedTuple):
    """The covering radius lies in lower..upper, and no switches bring `board` below `lower`."""

    lower: int
    upper: int
    board: Sequence[str]
