"""The Berlekamp board and a choice of switches.

A set of switches and its complement give the same board, and no other set does. Two presses of a
switch cancel, so k presses can give s switches when s <= k and s has the parity of k.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

from clausework.errors import InputError
from clausework.puzzles.base import Puzzle
from clausework.puzzles.berlekamp import checker
from clausework.puzzles.solutions import Solution
from clausework.puzzles.validation import (
    cell_grid,
    items,
    keyword_arguments,
    sized,
    whole_number,
)

Board = Sequence[Sequence[int]]
#: `("row", r)` or `("column", c)`. Its value is 1 if it is pressed.
Switch = tuple[str, int]
_BULBS = {"0": 0, "1": 1}
_YIELDED = "a solution is (rows, columns), each with the numbers of the switches pressed"


def format_board(board: Board) -> list[str]:
    """A digit a bulb: the form that boards have in JSON."""
    return ["".join(map(str, row)) for row in board]


@dataclass(frozen=True)
class BerlekampSolution(Solution):
    """The pressed switches, from 0, the board that they leave and its number of lit bulbs."""

    lit: int
    rows: tuple[int, ...]
    columns: tuple[int, ...]
    board: tuple[tuple[int, ...], ...]

    def to_json(self) -> dict[str, Any]:
        switches = {"rows": list(self.rows), "columns": list(self.columns)}
        return {"lit": self.lit, **switches, "board": format_board(self.board)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        data = keyword_arguments(cls, data, "berlekamp solution")
        rows, columns = (
            tuple(whole_number(switch, "a switch") for switch in items(data[name], name))
            for name in ("rows", "columns")
        )
        board = cell_grid(data["board"], "board", _BULBS)
        return cls(whole_number(data["lit"], "lit"), rows, columns, board)

    def measures(self) -> dict[str, int]:
        return {"lit": self.lit}


@dataclass(frozen=True)
class Berlekamp(Puzzle):
    """Bulbs that are lit (1) or dark (0), and the exact number of `presses`; None leaves it free.

    Rows are strings, lists or those of a NumPy array.

    >>> Berlekamp(["10", "00"], presses=1).press(rows=[0], columns=[]).lit
    1
    """

    board: Board
    presses: int | None = None

    @classmethod
    def from_signs(cls, matrix: Board, lit: int = -1, presses: int | None = None) -> Self:
        """From a matrix of +1 and -1, such as a Hadamard matrix.

        >>> Berlekamp.from_signs([[1, 1], [1, -1]]).board
        ((0, 0), (0, 1))
        """
        if lit not in (1, -1):
            raise InputError(f"lit is the sign of a lit bulb, 1 or -1, not {lit!r}")
        signs = cell_grid(matrix, "matrix", {"+": 1, "-": -1})
        return cls([[int(sign == lit) for sign in row] for row in signs], presses)

    def __post_init__(self) -> None:
        self._normalise(board=cell_grid(self.board, "board", _BULBS))
        if self.presses is not None:
            self._normalise(presses=whole_number(self.presses, "presses", 0, ("presses",)))

    @property
    def height(self) -> int:
        return len(self.board)

    @property
    def width(self) -> int:
        return len(self.board[0])

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    def allows(self, switches: int) -> bool:
        """Whether the presses can give a set of that many switches."""
        k = self.presses
        return k is None or (switches <= k and (k - switches) % 2 == 0)

    def press(self, rows: Iterable[int], columns: Iterable[int]) -> BerlekampSolution:
        """What these switches leave, whether or not the presses allow them."""
        rows, columns = set(map(int, rows)), set(map(int, columns))
        plain = [int(column in columns) for column in range(self.width)]
        flips = plain, [1 - flip for flip in plain]
        board = tuple(
            tuple(map(int.__xor__, bulbs, flips[row in rows]))
            for row, bulbs in enumerate(self.board)
        )
        lit = sum(map(sum, board))
        return BerlekampSolution(lit, tuple(sorted(rows)), tuple(sorted(columns)), board)

    def sequence(self, solution: BerlekampSolution) -> Iterator[tuple[str, int]]:
        """The solution as single presses, exactly k of them. The spare ones cancel in pairs.

        >>> puzzle = Berlekamp(["10", "10"], presses=3)
        >>> list(puzzle.sequence(puzzle.press(rows=[], columns=[0])))
        [('column', 0), ('row', 0), ('row', 0)]
        """
        if fault := self.fault(solution):
            raise InputError(fault)
        needed = [("row", r) for r in solution.rows] + [("column", c) for c in solution.columns]
        spare = range(len(needed), self.presses or 0)
        return chain(needed, (("row", 0) for _ in spare))

    def fault(self, solution: BerlekampSolution) -> str | None:
        return checker.fault(self, solution)

    def cost(self, solution: BerlekampSolution) -> int:
        return solution.lit

    def domains(self) -> dict[Switch, range]:
        rows = [("row", row) for row in range(self.height)]
        columns = [("column", column) for column in range(self.width)]
        return dict.fromkeys(rows + columns, range(2))

    def key_name(self, switch: Switch) -> str:
        return f"the switch of {switch[0]} {switch[1] + 1}"

    def solution_from(self, values: Mapping[Switch, int]) -> BerlekampSolution:
        return self.press(
            [row for row in range(self.height) if values["row", row]],
            [column for column in range(self.width) if values["column", column]],
        )

    def values_of(self, solution: BerlekampSolution) -> dict[Switch, int]:
        pressed = {"row": set(solution.rows), "column": set(solution.columns)}
        return {(side, index): int(index in pressed[side]) for side, index in self.domains()}

    def as_solution(self, pressed: Any) -> BerlekampSolution:
        """A solver yields the numbers of the rows and of the columns pressed."""
        if len(sides := items(pressed, "(rows, columns)")) != 2:
            raise InputError(_YIELDED)
        return self.press(_switches(sides[0], "rows"), _switches(sides[1], "columns"))

    def variables_from(self, returned: Any) -> dict[Switch, int]:
        """An encoding returns the row and the column switch variables."""
        expected = f"{self.height} row and {self.width} column switch variables, as two lists"
        rows, columns = sized(returned, 2, expected)
        switches = sized(rows, self.height, expected) + sized(columns, self.width, expected)
        return dict(zip(self.domains(), switches, strict=True))

    def shared_clauses(self, cnf: Any, variables: Mapping[Switch, int]) -> None:
        if self.presses is not None:
            switches = list(variables.values())
            cnf.expect(2 * len(switches) * min(self.presses, len(switches)))
            with cnf.group("exactly k presses"):
                cnf.at_most(switches, self.presses)
                cnf.parity(switches, odd=self.presses % 2 == 1)

    def symmetries(self) -> list[Any]:
        return [_complement] if self.presses is None else []

    def partial_symmetries(self) -> list[Any]:
        """The complement still gives the same board, but the presses may not allow it."""
        return [] if self.presses is None else [_complement]

    def canonical_form(self, solution: BerlekampSolution) -> bytes:
        return b"".join(map(bytes, solution.board))

    def grid_shape(self) -> tuple[int, int]:
        return self.shape

    def picture(self, solution: BerlekampSolution | None = None) -> str:
        """`#` is lit. With a solution: before and after, with `<` and `v` at pressed switches."""
        before = [" ".join(".#"[bulb] for bulb in row) for row in self.board]
        if solution is None:
            return "\n".join(before)
        lines = [" ".join(" v"[c in solution.columns] for c in range(self.width)).rstrip()]
        for row, bulbs in enumerate(solution.board):
            after = " ".join(".#"[bulb] for bulb in bulbs)
            lines.append(f"{before[row]} {' <'[row in solution.rows]}   {after}")
        pressed = f"rows {list(solution.rows)}, columns {list(solution.columns)}"
        if (spare := (self.presses or 0) - len(solution.rows) - len(solution.columns)) > 0:
            pressed += f", and any one switch {spare} more times"
        return "\n".join([*filter(None, lines), f"{solution.lit} lit after pressing {pressed}"])

    def to_fields(self) -> dict[str, Any]:
        presses = {} if self.presses is None else {"presses": self.presses}
        return {"board": format_board(self.board), **presses}


def _complement(switch: Switch, value: int) -> tuple[Switch, int]:
    return switch, 1 - value


def _switches(given: Any, name: str) -> list[int]:
    listed = given if isinstance(given, Set) else items(given, name)
    switches = [whole_number(switch, "a switch") for switch in listed]
    if len(set(switches)) < len(switches):  # such as a mask of zeros and ones
        raise InputError(f"{_YIELDED}, but {name} has one twice")
    return switches
