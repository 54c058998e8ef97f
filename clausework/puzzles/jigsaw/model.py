"""The jigsaw and its solution."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from random import Random
from typing import Any, Literal, NamedTuple, Self

from clausework.errors import InputError
from clausework.puzzles.base import Puzzle
from clausework.puzzles.jigsaw import checker, obstacles, symmetry
from clausework.puzzles.jigsaw.pieces import FLAT, Edges, parse_pieces, turned
from clausework.puzzles.solutions import Solution
from clausework.puzzles.validation import (
    items,
    keyword_arguments,
    one_of,
    side,
    whole_number,
)

Cell = tuple[int, int]
Placement = tuple[tuple[tuple[int, int], ...], ...]


_RETURNED = "it must return {(row, column, (top, right, bottom, left)): variable}"


class FixedPiece(NamedTuple):
    """A piece that is already on the board. All four count from 0."""

    row: int
    column: int
    piece: int
    turns: int


@dataclass(frozen=True)
class JigsawSolution(Solution):
    """By rows, each cell's (piece, clockwise quarter turns)."""

    placement: Placement

    def to_json(self) -> dict[str, Any]:
        return {"placement": [[list(cell) for cell in row] for row in self.placement]}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        def cell(value: Any) -> tuple[int, int]:
            pair = items(value, "a cell of the placement")
            if len(pair) != 2:
                raise InputError(f"a cell of the placement is [piece, turns], not {list(pair)}")
            return whole_number(pair[0], "a piece"), whole_number(pair[1], "turns")

        rows = items(keyword_arguments(cls, data, "jigsaw solution")["placement"], "placement")
        return cls(tuple(tuple(map(cell, items(row, "a row of the placement"))) for row in rows))


@dataclass(frozen=True)
class Jigsaw(Puzzle):
    """A board, and a piece for each of its cells.

    `fit`: label a fits -a (`opposite`) or a (`equal`). `rim`: the rim shows 0 and no other side
    does (`flat`), shows 0, which may also occur inside (`uniform`), or shows anything (`free`).
    Pieces turn unless `rotate` is false, and never flip.
    """

    height: int
    width: int
    pieces: Sequence[Edges]
    fit: Literal["opposite", "equal"] = "opposite"
    rim: Literal["flat", "free", "uniform"] = "flat"
    rotate: bool = True
    fixed: Sequence[FixedPiece] = ()
    names: Sequence[str] | None = None

    def __post_init__(self) -> None:
        self._normalise(
            height=side(self.height, "the height", ("height",)),
            width=side(self.width, "the width", ("width",)),
            pieces=parse_pieces(self.pieces),
            fit=one_of(self.fit, "fit", ("opposite", "equal")),
            rim=one_of(self.rim, "rim", ("flat", "free", "uniform")),
        )
        if len(self.pieces) != self.height * self.width:
            needed = f"a {self.height}x{self.width} board needs {self.height * self.width} pieces"
            raise InputError(f"{needed}, not {len(self.pieces)}", field=("pieces",))
        if not isinstance(self.rotate, bool):
            cause = f"rotate must be true or false, not {self.rotate!r}"
            raise InputError(cause, field=("rotate",))
        self._normalise(fixed=self._checked_fixed())
        if self.names is not None:
            names = tuple(map(str, items(self.names, "names", ("names",))))
            if len(names) != len(self.pieces):
                cause = f"there are {len(names)} names for {len(self.pieces)} pieces"
                raise InputError(cause, field=("names",))
            self._normalise(names=names)

    def _checked_fixed(self) -> tuple[FixedPiece, ...]:
        ends = FixedPiece(self.height, self.width, len(self.pieces), len(self.turns))
        by_cell: dict[tuple[int, int], FixedPiece] = {}
        used = set()
        for index, entry in enumerate(items(self.fixed, "fixed", ("fixed",))):
            field = ("fixed", index)
            if isinstance(entry, Mapping) and {*entry, "turns"} == set(ends._fields):
                entry = FixedPiece(**{"turns": 0, **entry})
            if isinstance(entry, Mapping) or len(items(entry, "a fixed piece", field)) != 4:
                raise InputError("a fixed piece is [row, column, piece, turns]", field=field)
            for name, value, end in zip(ends._fields, entry, ends, strict=True):
                if whole_number(value, f"a fixed piece's {name}", 0, field) >= end:
                    cause = f"a fixed piece's {name} is {value}; the most is {end - 1}"
                    raise InputError(cause, field=field)
            fixed = FixedPiece(*map(int, entry))
            if fixed[:2] in by_cell or fixed.piece in used:
                raise InputError(f"{list(fixed)} fixes a cell or a piece again", field=field)
            by_cell[fixed[:2]] = fixed
            used.add(fixed.piece)
        return tuple(sorted(by_cell.values()))

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def cells(self) -> list[tuple[int, int]]:
        """Every (row, column), in reading order."""
        return [(row, column) for row in range(self.height) for column in range(self.width)]

    @property
    def cell_kinds(self) -> dict[tuple[int, int], int]:
        """A cell for each way of touching the rim, with the number of cells that are like it."""
        rows, columns = ({0: 1, n - 1: 1} | ({1: n - 2} if n > 2 else {}) for n in self.shape)
        return {(r, c): rows[r] * columns[c] for r in rows for c in columns}

    @property
    def turns(self) -> range:
        """The turns that a piece may take."""
        return range(4 if self.rotate else 1)

    def mate(self, label: int) -> int:
        """The label that fits this one."""
        return -label if self.fit == "opposite" else label

    def on_rim(self, row: int, column: int) -> tuple[bool, bool, bool, bool]:
        """For each side of that cell, whether it lies on the rim."""
        return row == 0, column == self.width - 1, row == self.height - 1, column == 0

    def suits(self, row: int, column: int, edges: Edges) -> bool:
        """Whether the rim rule lets that cell show those edges."""
        if self.rim == "free":
            return True
        return all(
            edge == FLAT if outside else edge != FLAT or self.rim == "uniform"
            for edge, outside in zip(edges, self.on_rim(row, column), strict=True)
        )

    def board(self, solution: JigsawSolution) -> symmetry.Board:
        """The edges that each cell shows."""
        shown = cache(turned)  # equal tiles share one tuple
        return tuple(
            tuple([shown(self.pieces[piece], turns) for piece, turns in row])
            for row in solution.placement
        )

    def place(self, board: Sequence[Sequence[Edges]]) -> JigsawSolution:
        """A placement that shows this board. Raises `CheckFailed` if the pieces cannot."""
        return JigsawSolution(next(symmetry.placements(self, board)))

    def fault(self, solution: JigsawSolution) -> str | None:
        return checker.fault(self, solution.placement)

    def why_unsolvable(self) -> str | None:
        return obstacles.obstacle(self)

    def domains(self) -> dict[Cell, list[Edges]]:
        """A cell's value is the edges that it shows, so identical pieces never multiply work."""
        tiles = sorted({turned(piece, turns) for piece in set(self.pieces) for turns in self.turns})
        return dict.fromkeys(self.cells, tiles)

    def key_name(self, cell: Cell) -> str:
        return f"row {cell[0] + 1}, column {cell[1] + 1}"

    def solution_from(self, shown: Mapping[Cell, Edges]) -> JigsawSolution:
        return self.place([[shown[r, c] for c in range(self.width)] for r in range(self.height)])

    def values_of(self, solution: JigsawSolution) -> dict[Cell, Edges]:
        return dict(zip(self.cells, chain.from_iterable(self.board(solution)), strict=True))

    def as_solution(self, placement: Any) -> JigsawSolution:
        """A solver yields, by rows, each cell's piece and clockwise quarter turns."""
        return JigsawSolution.from_json({"placement": placement})

    def variables_from(self, returned: Any) -> dict[Cell, dict[Edges, int]]:
        """An encoding returns `{(row, column, edges): variable}`: that cell shows those edges."""
        shows: dict[Cell, dict[Edges, int]] = {cell: {} for cell in self.cells}
        if not isinstance(returned, Mapping):
            raise InputError(_RETURNED)
        for key, literal in returned.items():
            match key:
                case (row, column, tuple((_, _, _, _)) as edges) if (row, column) in shows:
                    shows[row, column][edges] = literal
                case _:
                    raise InputError(_RETURNED)
        return shows

    def shared_clauses(self, cnf: Any, shows: Mapping[Cell, Mapping[Edges, int]]) -> None:
        with cnf.group("fixed pieces"):
            for row, column, piece, turns in self.fixed:
                literal = shows[row, column].get(turned(self.pieces[piece], turns))
                cnf.add([] if literal is None else [literal])

    def symmetries(self) -> list[Any]:
        """The least turn of the whole board, if it can turn."""
        height, width = self.shape

        def quarter_turn(cell: Cell, edges: Edges) -> tuple[Cell, Edges]:
            return (cell[1], height - 1 - cell[0]), turned(edges, 1)

        def half_turn(cell: Cell, edges: Edges) -> tuple[Cell, Edges]:
            return (height - 1 - cell[0], width - 1 - cell[1]), turned(edges, 2)

        return {1: [], 2: [half_turn], 4: [quarter_turn]}[len(symmetry.board_turns(self))]

    def canonical_form(self, solution: JigsawSolution) -> symmetry.Board:
        return min(symmetry.orbit(self, self.board(solution)))

    def labellings(self, solution: JigsawSolution) -> Iterator[JigsawSolution]:
        return map(JigsawSolution, symmetry.placements(self, self.board(solution)))

    def labellings_per_solution(self) -> int:
        return symmetry.placements_per_board(self)

    def grid_shape(self) -> tuple[int, int]:
        return self.shape

    def shuffled(self, seed: int) -> Self:
        """The pieces in a random order, each turned at random if pieces may turn."""
        order, turns = self._shuffle(seed)
        position = {piece: index for index, piece in enumerate(order)} if self.fixed else {}
        shown = cache(turned)
        return replace(
            self,
            pieces=[shown(self.pieces[piece], turns[piece]) for piece in order],
            fixed=[
                f._replace(piece=position[f.piece], turns=(f.turns - turns[f.piece]) % 4)
                for f in self.fixed
            ],
            names=self.names and [self.names[piece] for piece in order],
        )

    def unshuffled(self, solution: JigsawSolution, seed: int) -> JigsawSolution:
        """A solution of `shuffled(seed)`, as one of this puzzle."""
        order, turns = self._shuffle(seed)
        return JigsawSolution(
            tuple(
                tuple((order[piece], (turn + turns[order[piece]]) % 4) for piece, turn in row)
                for row in solution.placement
            )
        )

    def _shuffle(self, seed: int) -> tuple[list[int], list[int]]:
        rng = Random(seed)
        order = rng.sample(range(len(self.pieces)), len(self.pieces))
        return order, rng.choices(self.turns, k=len(order))

    def picture(self, solution: JigsawSolution | None = None) -> str:
        """The solution or, without one, the pieces in the order given."""
        return _as_text(self, solution.placement if solution else self.loose_pieces())

    def loose_pieces(self) -> Placement:
        """The pieces in the order given and not turned, laid out like a board."""
        starts = range(0, len(self.pieces), self.width)
        return tuple(tuple((p, 0) for p in range(start, start + self.width)) for start in starts)

    def partial_fault(self, partial: checker.Partial) -> str | None:
        """The first rule that a placement with empty cells (None) breaks."""
        return checker.partial_fault(self, partial)

    def partial_picture(self, partial: checker.Partial) -> str:
        return _as_text(self, partial)

    def to_fields(self) -> dict[str, Any]:
        data: dict[str, Any] = {"height": self.height, "width": self.width, "fit": self.fit}
        if self.rim != "flat":
            data["rim"] = self.rim
        if not self.rotate:
            data["rotate"] = False
        data["pieces"] = [list(piece) for piece in self.pieces]
        if self.fixed:
            data["fixed"] = [list(fixed) for fixed in self.fixed]
        if self.names is not None:
            data["names"] = list(self.names)
        return data


def _as_text(puzzle: Jigsaw, placement: Sequence[Sequence[Sequence[int] | None]]) -> str:
    """Each piece's number or name in brackets, with its edges around it.

    A cell that is None stays empty.
    """
    names = [f"[{name}]" for name in puzzle.names or range(len(puzzle.pieces))]
    label_room = max(len(str(edge)) for piece in set(puzzle.pieces) for edge in piece)
    room = max(map(len, names)) + 2 * label_room + 2

    def tile(cell: Sequence[int] | None) -> list[str]:
        if cell is None:
            return [" " * room] * 3
        piece, turns = cell
        top, right, bottom, left = turned(puzzle.pieces[piece], turns)
        name = names[piece].center(room - 2 * label_room)
        middle = f"{left:>{label_room}}{name}{right:<{label_room}}"
        return [str(top).center(room), middle, str(bottom).center(room)]

    lines = []
    rule = "+" + "+".join(["-" * room] * puzzle.width) + "+"
    for row in placement:
        lines.append(rule)
        lines += ["|" + "|".join(parts) + "|" for parts in zip(*map(tile, row), strict=True)]
    return "\n".join([*lines, rule])
