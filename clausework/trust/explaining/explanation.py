"""What `explain` found: as JSON, as text, and as a figure with a column for each method."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

from clausework.methods.outcome import Outcome
from clausework.puzzles.files import images

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import FuncFormatter

    from clausework.trust.explaining.attribution import Heat

_SHADES = " .:-=+*#%@"
_WIDEST_MAP, _LINE_LENGTH = 100, 100

_COLUMN_INCHES, _BOARD_INCHES, _BAR_INCHES, _AXIS_INCHES = 5.5, 3.0, 0.3, 0.7
_MOST_BARS = 20
_PALE, _STRONG = "#d9d9d9", "#c2410c"


class GroupUse(NamedTuple):
    clauses: int
    #: How many of them the refutation rests on; None without a refutation.
    used: int | None


@dataclass(frozen=True)
class Explanation:
    """One search of a method: the refutation that settled the task, or else its longest."""

    outcome: Outcome
    #: What that search looked for; None if none began.
    goal: str | None = None
    groups: Mapping[str, GroupUse] = field(default_factory=dict)
    #: Each block's share of the learnt literals. Empty if nothing was learnt.
    variables: Mapping[str, float] = field(default_factory=dict)
    heat: Heat | None = field(default=None, repr=False)
    #: None if the solver was killed, and so could not say.
    conflicts: int | None = None
    learnt_clauses: int = 0
    learnt_literals: int = 0
    #: By group, the used clauses, which together have no model; None without a refutation.
    core: Mapping[str, list[list[int]]] | None = field(default=None, repr=False)

    def to_json(self) -> dict[str, Any]:
        """The outcome's keys, but for its times, which are those of tracing."""
        outcome = self.outcome.to_json()
        del outcome["seconds"]
        return outcome | {
            "goal": self.goal,
            "refuted": self.core is not None,
            "conflicts": self.conflicts,
            "learnt_clauses": self.learnt_clauses,
            "learnt_literals": self.learnt_literals,
            "groups": {name: use._asdict() for name, use in self.groups.items()},
            "variables": dict(self.variables),
            "heat": self.heat and self.heat.cells,
        }

    def summary(self) -> str:
        """The verdict, and which search the figures are about."""
        verdict = f"{self.outcome.method}: {self.outcome.summary().splitlines()[0]}"
        if self.goal is None:
            why = "preprocessing settled it" if self.outcome.status.answered else "it was stopped"
            return f"{verdict}\nno search began: {why}"
        search = "refutation of" if self.core is not None else "no refutation; longest search, for"
        effort = [] if self.conflicts is None else [_counted(self.conflicts, "conflict")]
        effort.append(_counted(self.learnt_clauses, "learnt clause"))
        return f"{verdict}\n{search} {self.goal}: {', '.join(effort)}"

    def tables(self) -> str:
        uses = [
            (name, f"{n:,}", *(("-", "") if used is None else (f"{used:,}", f"{used / n:.0%}")))
            for name, (n, used) in self.groups.items()
        ]
        shares = [(name, f"{share:.1%}") for name, share in self.variables.items()]
        tables = [("group", "clauses", "used", ""), *uses], [("block", "learnt literals"), *shares]
        return "\n\n".join([self.summary(), *(_aligned(rows) for rows in tables if rows[1:])])

    def __str__(self) -> str:
        return "\n\n".join([self.tables(), *([_text_map(self.heat)] if self.heat else [])])

    def draw(self) -> Figure:
        """A matplotlib figure: the board if there is one, the groups and the blocks."""
        return Explanations({self.outcome.method: self}).draw()

    def _repr_html_(self) -> str:
        return images.html(self.draw(), "explanation", self.tables())


class Explanations(dict[str, Explanation]):
    """By the methods' names, as they were given."""

    def to_json(self) -> dict[str, Any]:
        return {name: explanation.to_json() for name, explanation in self.items()}

    def __str__(self) -> str:
        """The tables one below the other, and the boards side by side if they fit."""
        if len(self) == 1:
            return str(*self.values())
        maps = [f"{name}\n{_text_map(e.heat)}".splitlines() for name, e in self.items() if e.heat]
        widths = [max(map(len, lines)) + 3 for lines in maps]
        beside = [
            "".join(map(str.ljust, row, widths)).rstrip()
            for row in zip_longest(*maps, fillvalue="")
        ]
        boards = [beside] if sum(widths) <= _LINE_LENGTH else maps
        return "\n\n".join([self._tables(), *("\n".join(lines) for lines in boards if lines)])

    def _tables(self) -> str:
        return "\n\n".join(explanation.tables() for explanation in self.values())

    def draw(self) -> Figure:
        """A matplotlib figure with a column for each method."""
        return _figure_of(self)

    def _repr_html_(self) -> str:
        return images.html(self.draw(), "explanation", self._tables())


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def _aligned(rows: list[Any]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ("  ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in rows)
    return "\n".join(line.rstrip() for line in lines)


def _text_map(heat: Heat) -> str:
    """Only a cell without any learnt literal is blank."""
    if max(len(heat.rows), len(heat.columns)) > _WIDEST_MAP:
        return "(the board is too large to draw here; see --json or --image)"
    most, repeats = max(map(max, heat.cells)), 2 if len(heat.columns) <= 20 else 1

    def shade(share: float) -> str:
        return _SHADES[1 + round((len(_SHADES) - 2) * share / most) if share else 0] * repeats

    rule = f"+{'-' * repeats * len(heat.columns)}+"
    rows = [f"|{''.join(map(shade, row))}|" for row in heat.cells]
    key = [
        f"{_SHADES[1:]} up to {most:.1%} a cell",
        f"{sum(map(sum, heat.cells)):.0%} have a place",
    ]
    return "\n".join(["learnt literals by cell", rule, *rows, rule, *key])


def _figure_of(explanations: Mapping[str, Explanation]) -> Figure:
    """Boards share one scale, so that their colours can be compared."""
    import matplotlib
    from matplotlib.figure import Figure

    every = explanations.values()
    most = max((max(row) for e in every if e.heat for row in e.heat.cells), default=0)
    bars = max(len(e.groups) for e in every), max(len(e.variables) for e in every)
    heights = [_BAR_INCHES * min(n + 1, _MOST_BARS) for n in bars]
    if most:
        heights.insert(0, _BOARD_INCHES)
    size = _COLUMN_INCHES * len(every), sum(heights) + _AXIS_INCHES * (len(heights) + 1)
    with matplotlib.rc_context({"text.parse_math": False, "font.size": 9}):
        figure = Figure(size, layout="constrained")
        columns = figure.subfigures(1, len(every), squeeze=False)[0]
        for column, explanation in zip(columns, every, strict=True):
            lines = explanation.summary().splitlines()
            column.suptitle("\n".join(textwrap.fill(line, 70) for line in lines), fontsize=9)
            *board, groups, blocks = column.subplots(len(heights), height_ratios=heights)
            if board:
                _draw_board(board[0], explanation.heat, most)
            _draw_groups(groups, explanation)
            _draw_blocks(blocks, explanation.variables)
    return figure


def _draw_board(axes: Axes, heat: Heat | None, most: float) -> None:
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    if heat is None:
        axes.set_axis_off()
        return
    image = axes.imshow(heat.cells, cmap="Oranges", vmin=0, vmax=most, interpolation="nearest")
    axes.figure.colorbar(image, cax=axes.inset_axes((1.04, 0, 0.05, 1)), format=PercentFormatter(1))
    axes.set_title(f"learnt literals by cell ({sum(map(sum, heat.cells)):.0%} have a place)")
    for axis, labels in (axes.yaxis, heat.rows), (axes.xaxis, heat.columns):
        axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axis.set_major_formatter(_labelled(labels))


def _labelled(labels: Sequence[int]) -> FuncFormatter:
    from matplotlib.ticker import FuncFormatter

    return FuncFormatter(lambda at, _: str(labels[int(at)]) if 0 <= at < len(labels) else "")


def _draw_groups(axes: Axes, explanation: Explanation) -> None:
    largest = sorted(explanation.groups.items(), key=lambda item: -item[1].clauses)[:_MOST_BARS]
    uses = [use for _, use in largest]
    whole = _bars(axes, {name: use.clauses for name, use in largest}, _PALE)
    axes.barh(range(len(uses)), [use.used or 0 for use in uses], color=_STRONG)
    labels = [f"{n:,}" if used is None else f"{used:,} of {n:,}" for n, used in uses]
    axes.bar_label(whole, labels, padding=3)
    title = "clauses" if explanation.core is None else "clauses that the refutation uses"
    axes.set_title(_noting_cuts(title, len(explanation.groups)))


def _draw_blocks(axes: Axes, shares: Mapping[str, float]) -> None:
    bars = _bars(axes, dict(list(shares.items())[:_MOST_BARS]), _STRONG)
    axes.bar_label(bars, fmt="{:.1%}", padding=3)
    title = "learnt literals by block" if shares else "no clause was learnt"
    axes.set_title(_noting_cuts(title, len(shares)))


def _bars(axes: Axes, lengths: Mapping[str, float], colour: str) -> Any:
    bars = axes.barh(range(len(lengths)), list(lengths.values()), color=colour)
    names = ["\n".join(textwrap.wrap(name, 34, max_lines=2)) for name in lengths]
    axes.set_yticks(range(len(names)), names, fontsize=8)
    axes.set(xticks=[], xlim=(0, 1.5 * max(lengths.values(), default=1)))
    axes.invert_yaxis()
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    return bars


def _noting_cuts(title: str, count: int) -> str:
    return title if count <= _MOST_BARS else f"{title} (largest {_MOST_BARS} of {count})"
