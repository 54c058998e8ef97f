"""A board before and after its switches, and the plot of a profile."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from clausework.puzzles.berlekamp.model import Berlekamp, BerlekampSolution, Board

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DARK, _LIT, _PRESSED = "#263040", "#ffd23f", "#d7263d"
_MAX_RULED_SIDE, _MAX_NUMBERED_SIDE = 64, 24


def draw(
    figure: Figure, puzzle: Berlekamp, solutions: Sequence[BerlekampSolution], partial: Any
) -> None:
    """The board, then what each solution leaves, with an arrow at each pressed switch."""
    longest = max(puzzle.shape)
    inches = min(8.0, max(2.5, 0.3 * longest))
    width, height = (max(2.0, inches * side / longest) + 0.6 for side in puzzle.shape[::-1])
    panels = 1 + len(solutions)
    grid = (panels, 1) if puzzle.width > 2 * puzzle.height else (1, panels)
    figure.set_size_inches(width * grid[1], height * grid[0])
    figure.set_dpi(max(100, 2 * longest / inches))
    first, *others = figure.subplots(*grid, squeeze=False).flat
    draw_board = _draw_board if puzzle.weights is None else _draw_weights
    draw_board(first, puzzle.entries, "before" if solutions else "board")
    arrow_points = min(9.0, max(1.0, 45 * inches / longest))
    for axes, solution in zip(others, solutions, strict=True):
        switches = len(solution.rows) + len(solution.columns)
        title = "after 1 switch" if switches == 1 else f"after {switches} switches"
        draw_board(axes, puzzle.entries_after(solution), title)
        _mark_switches(axes, solution, arrow_points)


def _draw_board(axes: Axes, entries: Board, title: str) -> None:
    from matplotlib.colors import ListedColormap

    board = [[int(entry < 0) for entry in row] for row in entries]
    axes.imshow(board, cmap=ListedColormap([_DARK, _LIT]), vmin=0, vmax=1, interpolation="none")
    _frame(axes, entries, title)


def _draw_weights(axes: Axes, entries: Board, title: str) -> None:
    """The heavier a bulb, the stronger its colour. A small board also has the numbers."""
    from matplotlib.colors import LinearSegmentedColormap

    most = max(1, *(max(map(abs, row)) for row in entries))
    colours = LinearSegmentedColormap.from_list("weights", [_LIT, "#f4f4f4", _DARK])
    axes.imshow(entries, cmap=colours, vmin=-most, vmax=most, interpolation="none")
    if max(len(entries), len(entries[0])) <= _MAX_NUMBERED_SIDE:
        style: dict[str, Any] = {"ha": "center", "va": "center"}
        style["size"] = min(9.0, 26 / len(str(-most)))
        for r, row in enumerate(entries):
            for c, weight in enumerate(row):
                axes.text(c, r, str(weight), color="white" if 2 * weight > most else "k", **style)
    _frame(axes, entries, title)


def _frame(axes: Axes, entries: Board, title: str) -> None:
    height, width = len(entries), len(entries[0])
    if max(height, width) <= _MAX_RULED_SIDE:
        axes.hlines([r + 0.5 for r in range(height - 1)], -0.5, width - 0.5, "white", lw=0.8)
        axes.vlines([c + 0.5 for c in range(width - 1)], -0.5, height - 0.5, "white", lw=0.8)
    lit = -sum(weight for row in entries for weight in row if weight < 0)
    axes.set_title(f"{title}: {lit} lit", pad=16)
    axes.set_axis_off()


def _mark_switches(axes: Axes, solution: BerlekampSolution, points: float) -> None:
    from matplotlib.markers import CARETDOWN, CARETRIGHT

    style: dict[str, Any] = {"color": _PRESSED, "ms": points, "ls": "", "clip_on": False}
    style |= {"scalex": False, "scaley": False}
    axes.plot([-0.5] * len(solution.rows), solution.rows, marker=CARETRIGHT, **style)
    axes.plot(solution.columns, [-0.5] * len(solution.columns), marker=CARETDOWN, **style)


def draw_profile(lit_by_presses: Sequence[int | None], exact: bool) -> Figure:
    """Even and odd k are separate curves, since only those never rise."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(6.4, 4.0))
    axes = figure.subplots()
    for parity, name, marker in ((0, "even k", "o"), (1, "odd k", "s")):
        known = {k: n for k, n in enumerate(lit_by_presses) if k % 2 == parity and n is not None}
        axes.plot(list(known), list(known.values()), marker=marker, ms=4, label=name)
    axes.set_xlabel("presses k")
    axes.set_ylabel("fewest lit bulbs" if exact else "fewest lit bulbs found, not proven")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    axes.legend()
    return figure
