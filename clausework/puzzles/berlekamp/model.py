"""The Berlekamp board and a choice of switches.

A set of switches and its complement give the same board. No other set does, unless weights of 0
cut the board into *components* that share no bulb: then each may be complemented on its own. Two
presses of a switch cancel, so k presses can give s switches when s <= k and s has the parity of k.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, compress
from numbers import Real
from typing import Any, Self

from clausework.errors import InputError
from clausework.puzzles.base import Puzzle
from clausework.puzzles.berlekamp import checker
from clausework.puzzles.solutions import Solution
from clausework.puzzles.validation import (
    cell_grid,
    items,
    keyword_arguments,
    side,
    sized,
    whole_number,
)

Board = Sequence[Sequence[int]]
#: `("row", r)` or `("column", c)`. Its value is 1 if it is pressed.
Switch = tuple[str, int]
_BULBS = {"0": 0, "1": 1}
_YIELDED = "a solution is (rows, columns), each with the numbers of the switches pressed"
#: For the absolute weights together. A thousand times any sum then fits into 64 bits.
MAX_TOTAL = 10**15
TOO_HEAVY = "the absolute weights add up to over 10^15; scale them down"
SCALE_ADVICE = "weights are whole numbers, so scale the matrix by a common factor"
#: For `handles=`.
WEIGHTS = ("weights",)


def format_board(board: Board) -> list[str]:
    """A digit a bulb: the form that boards have in JSON."""
    return ["".join(map(str, row)) for row in board]


@dataclass(frozen=True)
class BerlekampSolution(Solution):
    """The pressed switches, from 0, the board that they leave and its number of lit bulbs.

    With weights, `lit` adds up those of the lit bulbs, and `excess` is the sum of all entries.
    """

    lit: int
    rows: tuple[int, ...]
    columns: tuple[int, ...]
    board: tuple[tuple[int, ...], ...]
    excess: int | None = None

    def to_json(self) -> dict[str, Any]:
        switches = {"rows": list(self.rows), "columns": list(self.columns)}
        return {**self.measures(), **switches, "board": format_board(self.board)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        data = keyword_arguments(cls, data, "berlekamp solution")
        rows, columns = (
            tuple(whole_number(switch, "a switch") for switch in items(data[name], name))
            for name in ("rows", "columns")
        )
        board = cell_grid(data["board"], "board", _BULBS)
        excess = whole_number(data["excess"], "excess") if "excess" in data else None
        return cls(whole_number(data["lit"], "lit"), rows, columns, board, excess)

    def measures(self) -> dict[str, int]:
        return {"lit": self.lit} | ({} if self.excess is None else {"excess": self.excess})


@dataclass(frozen=True)
class Berlekamp(Puzzle):
    """Bulbs that are lit (1) or dark (0), and the exact number of `presses`; None leaves it free.

    Rows are strings, lists or those of a NumPy array. `weights`, a matrix of whole numbers, may
    stand in place of the board, whose lit bulbs are then its negative entries.

    >>> Berlekamp(["10", "00"], presses=1).press(rows=[0], columns=[]).lit
    1
    >>> Berlekamp(weights=[[3, -2], [0, 5]]).press(rows=[1], columns=[]).measures()
    {'lit': 7, 'excess': -4}
    """

    board: Board = ()
    presses: int | None = None
    weights: Board | None = None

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

    def __repr__(self) -> str:
        matrix = f"board={self.board}" if self.weights is None else f"weights={self.weights}"
        return f"{type(self).__name__}({matrix}, presses={self.presses})"

    def __post_init__(self) -> None:
        has_board = not isinstance(self.board, tuple) or self.board != ()
        if has_board:
            self._normalise(board=cell_grid(self.board, "board", _BULBS))
        if self.weights is not None:
            weights = _matrix(self.weights)
            board = tuple(tuple(int(weight < 0) for weight in row) for row in weights)
            if has_board and self.board != board:
                raise InputError("give a board or weights, not both", field=("board",))
            self._normalise(board=board, weights=weights)
        elif not has_board:
            raise InputError("a berlekamp puzzle needs the key 'board', or else 'weights'")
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

    @property
    def entries(self) -> Board:
        """The weights. Those of a plain board are 1 for a dark bulb and -1 for a lit one."""
        return self.weights or [[1 - 2 * bulb for bulb in row] for row in self.board]

    @cached_property
    def total(self) -> int:
        """The sum of the absolute weights, which is the excess plus twice what is lit."""
        if self.weights is None:
            return self.height * self.width
        return sum(sum(map(abs, row)) for row in self.weights)

    @cached_property
    def components(self) -> list[list[Switch]]:
        """The least sets of switches that change no bulb. Each has its rows first."""
        if self.weights is None:
            return [list(self.domains())]
        parts: list[tuple[list[int], set[int]]] = [([], {c}) for c in range(self.width)]
        for r, row in enumerate(self.weights):
            own = set(compress(range(self.width), row))
            met = [part for part in parts if not own.isdisjoint(part[1])]
            parts = [part for part in parts if own.isdisjoint(part[1])]
            parts.append(([r, *chain(*(p[0] for p in met))], own.union(*(p[1] for p in met))))
        return [
            [("row", r) for r in sorted(rows)] + [("column", c) for c in sorted(columns)]
            for rows, columns in parts
        ]

    def special_features(self) -> Sequence[str]:
        return () if self.weights is None else WEIGHTS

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
        pressed = tuple(sorted(rows)), tuple(sorted(columns))
        if self.weights is None:
            return BerlekampSolution(sum(map(sum, board)), *pressed, board)
        lines = list(zip(self.weights, board, strict=True))
        lit = sum(sum(map(abs, compress(weights, bulbs))) for weights, bulbs in lines)
        board = tuple(
            tuple(map(int.__and__, bulbs, map(bool, weights))) for weights, bulbs in lines
        )
        return BerlekampSolution(lit, *pressed, board, self.total - 2 * lit)

    def entries_after(self, solution: BerlekampSolution) -> Board:
        return [
            [-abs(weight) if bulb else abs(weight) for weight, bulb in zip(*line, strict=True)]
            for line in zip(self.entries, solution.board, strict=True)
        ]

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
        return self._complements() if self.presses is None else []

    def partial_symmetries(self) -> list[Any]:
        """The complement still gives the same board, but the presses may not allow it."""
        return [] if self.presses is None else self._complements()

    def _complements(self) -> list[Any]:
        return [partial(_complement, frozenset(switches)) for switches in self.components]

    def canonical_form(self, solution: BerlekampSolution) -> bytes:
        return b"".join(map(bytes, solution.board))

    def grid_shape(self) -> tuple[int, int]:
        return self.shape

    def picture(self, solution: BerlekampSolution | None = None) -> str:
        """`#` is lit. With a solution: before and after, with `<` and `v` at pressed switches."""
        cell = len(str(-max(max(map(abs, row)) for row in self.weights))) if self.weights else 1

        def line(row: Iterable[Any]) -> str:
            return " ".join(f"{x:>{cell}}" for x in row)

        def drawn(entries: Board) -> list[str]:
            return [line(row if self.weights else (".#"[x < 0] for x in row)) for row in entries]

        before = drawn(self.entries)
        if solution is None:
            return "\n".join(before)
        lines = [line(" v"[c in solution.columns] for c in range(self.width)).rstrip()]
        for row, after in enumerate(drawn(self.entries_after(solution))):
            lines.append(f"{before[row]} {' <'[row in solution.rows]}   {after}")
        pressed = f"rows {list(solution.rows)}, columns {list(solution.columns)}"
        if (spare := (self.presses or 0) - len(solution.rows) - len(solution.columns)) > 0:
            pressed += f", and any one switch {spare} more times"
        return "\n".join([*filter(None, lines), f"{solution.lit} lit after pressing {pressed}"])

    def to_fields(self) -> dict[str, Any]:
        presses = {} if self.presses is None else {"presses": self.presses}
        if self.weights is not None:
            return {"weights": list(map(list, self.weights)), **presses}
        return {"board": format_board(self.board), **presses}


def _complement(within: Set[Switch], switch: Switch, value: int) -> tuple[Switch, int]:
    return switch, 1 - value if switch in within else value


def _matrix(given: Any) -> Board:
    rows: list[tuple[int, ...]] = []
    for index, row in enumerate(items(given, "weights", ("weights",))):
        what, field = f"row {index + 1} of weights", ("weights", index)
        entries = items(row, what, field)
        rows.append(tuple(x if type(x) is int else _weight(x, what, field) for x in entries))
        if len(entries) != len(rows[0]):
            cause = f"{what} has {len(entries)} entries, but the first has {len(rows[0])}"
            raise InputError(cause, field=field)
    side(len(rows), "the height of weights", ("weights",))
    side(len(rows[0]), "the width of weights", ("weights",))
    if sum(sum(map(abs, row)) for row in rows) > MAX_TOTAL:
        raise InputError(TOO_HEAVY, field=("weights",))
    return tuple(rows)


def _weight(given: Any, where: str, field: tuple[str, int]) -> int:
    """Arrays often hold whole numbers as floats."""
    number: Any = given
    if isinstance(given, Real) and not isinstance(given, bool) and abs(number) < float("inf"):
        if number != int(number):
            raise InputError(f"{where} holds {given}; {SCALE_ADVICE}", field=field)
        return int(number)
    return whole_number(given, f"each entry in {where}", field=field)


def _switches(given: Any, name: str) -> list[int]:
    listed = given if isinstance(given, Set) else items(given, name)
    switches = [whole_number(switch, "a switch") for switch in listed]
    if len(set(switches)) < len(switches):  # such as a mask of zeros and ones
        raise InputError(f"{_YIELDED}, but {name} has one twice")
    return switches
