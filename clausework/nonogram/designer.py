"""From a picture to a puzzle with one solution."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from clausework.errors import CheckFailed, InputError, Interrupted, Undecided, unknown_name
from clausework.nonogram.pictures import Picture, PictureLike, Size, read_picture
from clausework.nonogram.repair.draft import repainted
from clausework.nonogram.repair.search import By, Findings, Search
from clausework.puzzles.display import fits_a_screen
from clausework.puzzles.files import images
from clausework.puzzles.nonogram import UNDECIDED, Nonogram, NonogramSolution, image
from clausework.puzzles.nonogram.model import SYMBOLS, Grid, format_grid

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANEL_INCHES, _CELL_INCHES = 4, 0.3


class Panel(NamedTuple):
    title: str
    grid: Grid
    marked: Collection[tuple[int, int]]


def side_by_side(panels: Sequence[Panel]) -> str:
    """The panels as text, with a key to their marks.

    >>> print(side_by_side([Panel("one", [[1, 0, 1]], [(0, 0), (0, 1)])]))
    one
    @o#
    (marked: @ painted, o background)
    """
    coloured = any(max(map(max, panel.grid)) > 1 for panel in panels)

    def symbol(colour: int, is_marked: bool) -> str:
        if coloured:
            return (SYMBOLS[colour] if colour else ".") + ("*" if is_marked else " ")
        return ("o@" if is_marked else ".#")[colour]

    blocks = []
    for title, grid, marked in panels:
        cells = set(marked)
        rows = [
            "".join(symbol(x, (r, c) in cells) for c, x in enumerate(row))
            for r, row in enumerate(grid)
        ]
        blocks.append([line.ljust(max(len(title), len(rows[0]))) for line in (title, *rows)])
    lines = ["   ".join(parts).rstrip() for parts in zip(*blocks, strict=True)]
    if any(panel.marked for panel in panels):
        lines.append(
            "(marked: * after a cell)" if coloured else "(marked: @ painted, o background)"
        )
    return "\n".join(lines)


def figure_of(panels: Sequence[Panel], puzzle: Nonogram) -> Figure:
    """The panels in a row, in the puzzle's colours."""
    from matplotlib.figure import Figure

    cell_inches = min(_CELL_INCHES, _PANEL_INCHES / max(puzzle.shape))
    width, height = max(1.2, puzzle.width * cell_inches), puzzle.height * cell_inches
    figure = Figure((len(panels) * (width + 0.3), height + 0.5), layout="constrained")
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        image.draw_cells(axes, puzzle, panel.grid)
        image.mark_cells(axes, panel.marked, points=90 * cell_inches)
        axes.set(title=panel.title, xticks=[], yticks=[])
    return figure


@dataclass(frozen=True)
class Design:
    """What `design` found. A cell is (row, column), from 0."""

    #: The picture, scaled and reduced, before any repair.
    picture: Grid
    #: Whether the picture was unique as it came; None if that was not settled.
    unique: bool | None
    #: Another grid with the picture's clues, and whether none is proved to differ in fewer cells.
    rival: Grid | None
    nearest: bool
    by: By
    line_solvable: bool
    #: The puzzle, proved to have `grid` as its only solution. Both are None if stopped too early.
    puzzle: Nonogram | None
    grid: Grid | None
    #: The cells that are given or flipped, and whether it is proved that no fewer would do.
    changes: tuple[tuple[int, int], ...]
    fewest: bool
    #: `timeout` or `interrupted`, if the search was cut short.
    stopped: str | None = None
    palette: tuple[str, ...] | None = None

    @property
    def differences(self) -> list[tuple[int, int]]:
        """The cells in which the rival differs from the picture."""
        return image.differences([self.picture, self.rival or self.picture])

    def summary(self) -> str:
        return f"{self._verdict()}\n{self._repair()}"

    def _verdict(self) -> str:
        if self.unique is None:
            return "unknown: the search did not settle whether the picture is unique as it is"
        if self.unique:
            return "unique: the picture is the only solution of its clues"
        if self.rival is None:
            return "multiple: the picture is not the only solution of its clues"
        cells = f"differs from the picture in {len(self.differences)} cells"
        if self.nearest:
            return f"multiple: the nearest rival {cells}"
        return f"multiple: a rival {cells} (not proved to be the nearest)"

    def _repair(self) -> str:
        if self.puzzle is None:
            return f"no puzzle: stopped before any repair was found ({self.stopped})"
        goal = "solvable line by line" if self.line_solvable else "unique"
        if not self.changes:
            return f"no change is needed to make it {goal}"
        what = "given cell" if self.by == "givens" else "flipped pixel"
        count = f"1 {what} makes" if len(self.changes) == 1 else f"{len(self.changes)} {what}s make"
        proof = "proved to be the fewest" if self.fewest else "not proved to be the fewest"
        return f"{count} it {goal}: {proof}" + (f" ({self.stopped})" if self.stopped else "")

    def _panels(self) -> list[list[Panel]]:
        """The picture beside its rival, and below them the repair."""
        first = [Panel("picture", self.picture, self.differences)]
        if self.rival is not None:
            first.append(Panel("rival", self.rival, self.differences))
        if self.grid is None or not self.changes:
            return [first]
        title = "given cells" if self.by == "givens" else "flipped pixels"
        return [first, [Panel(title, self.grid, self.changes)]]

    @property
    def fits_a_screen(self) -> bool:
        return fits_a_screen(Nonogram.from_picture(self.picture))

    def __str__(self) -> str:
        sentences = [self._verdict(), self._repair()]
        if not self.fits_a_screen:
            return "\n".join(sentences)
        parts = [side_by_side(panels) for panels in self._panels()]
        if len(parts) == 1:
            return f"{parts[0]}\n\n{self.summary()}"
        return "\n\n".join([parts[0], sentences[0], parts[1], sentences[1]])

    def draw(self) -> Figure:
        """A matplotlib figure of the picture, its rival and the repair."""
        inked = replace(Nonogram.from_picture(self.picture), palette=self.palette)
        return figure_of([panel for row in self._panels() for panel in row], inked)

    def sheet(self) -> Figure:
        """A matplotlib figure of the blank puzzle, with its clues and given cells."""
        if self.puzzle is None:
            raise Undecided(self._repair())
        return image.sheet(self.puzzle)

    def _repr_html_(self) -> str:
        return images.html(self.draw() if self.fits_a_screen else None, "nonogram", self.summary())

    def to_json(self) -> dict[str, Any]:
        return {
            "puzzle": self.puzzle and self.puzzle.to_json(),
            "grid": self.grid and format_grid(self.grid),
            "changes": [list(cell) for cell in self.changes],
            "fewest": self.fewest,
            "by": self.by,
            "picture": format_grid(self.picture),
            "unique": self.unique,
            "rival": self.rival and format_grid(self.rival),
            "nearest": self.nearest,
            "stopped": self.stopped,
        }


def design(
    picture: PictureLike,
    size: Size | None = None,
    *,
    colours: int | None = None,
    by: By = "givens",
    line_solvable: bool = False,
    effort: float = 1,
    timeout: float | None = None,
    seed: int = 0,
) -> Design:
    """A puzzle whose only solution is the picture, or nearly the picture.

    The picture is a file (PNG, JPEG or text), a Pillow image, or rows of cells. If it has rivals,
    it is repaired `by` given cells or flipped pixels. `effort` multiplies the work spent on making
    those few. A timeout keeps the best repair so far, and so does the `Interrupted` of Ctrl-C.

    >>> found = design(["100", "010", "001"])
    >>> found.unique, len(found.changes), found.fewest
    (False, 2, True)
    """
    return design_from(
        read_picture(picture, size, colours), by, line_solvable, effort, timeout=timeout, seed=seed
    )


def design_from(
    picture: Picture, by: By, line_solvable: bool, effort: float, **limits: Any
) -> Design:
    from clausework.methods.tasks import make_job
    from clausework.worker.client import run_stoppably

    if by not in get_args(By):
        raise unknown_name("repair", by, get_args(By))
    if not isinstance(effort, int | float) or not 0 < effort < math.inf:
        raise InputError(f"effort must be a positive number, not {effort!r}")
    search = Search(picture.grid, by, line_solvable, effort)
    result = run_stoppably(make_job(search, **limits))
    found = checked_design(picture, search, result.value or Findings(), result.stopped)
    if result.stopped == "interrupted":
        raise Interrupted(found)
    return found


def checked_design(
    picture: Picture, search: Search, found: Findings, stopped: str | None = None
) -> Design:
    rival, puzzle, grid = None, None, None
    if found.rival is not None:
        rival = repainted(picture.grid, found.rival)
        _check(Nonogram.from_picture(picture.grid), rival, "the rival")
    if found.changes is not None:
        grid = repainted(picture.grid, found.changes)
        puzzle = replace(Nonogram.from_picture(grid), palette=picture.palette)
        if search.by == "givens":
            blank = [[UNDECIDED] * puzzle.width] * puzzle.height
            puzzle = puzzle.with_givens(repainted(blank, found.changes))
        _check(puzzle, grid, "the solution")
    return Design(
        picture=picture.grid,
        unique=found.unique,
        rival=rival,
        nearest=found.nearest,
        by=search.by,
        line_solvable=search.line_solvable,
        puzzle=puzzle,
        grid=grid,
        changes=tuple(sorted(found.changes or ())),
        fewest=found.fewest,
        stopped=stopped,
        palette=picture.palette,
    )


def _check(puzzle: Nonogram, grid: tuple[tuple[int, ...], ...], what: str) -> None:
    if fault := puzzle.fault(NonogramSolution(grid)):
        raise CheckFailed(f"{what} is wrong: {fault}")
