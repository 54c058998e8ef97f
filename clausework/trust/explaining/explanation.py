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

    from clausework.trust.explaining.advice import Advice
    from clausework.trust.explaining.attribution import Heat, Lemma

_SHADES = " .:-=+*#%@"
_WIDEST_MAP, _LINE_LENGTH = 100, 100

_COLUMN_INCHES, _BOARD_INCHES, _BAR_INCHES, _AXIS_INCHES = 5.5, 3.0, 0.3, 0.7
_MOST_BARS = 20
_BAR_COLOUR = "#c2410c"


class GroupUse(NamedTuple):
    clauses: int
    #: How many of them are in the core; None without a refutation. It predicts no speed.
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
    #: The most used come first.
    lemmas: Sequence[Lemma] = ()
    #: The best comes first.
    advice: Sequence[Advice] = ()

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
            "lemmas": [{"pattern": x.pattern, "uses": x.uses} for x in self.lemmas],
            "try": [{"method": x.method, "why": x.why} for x in self.advice],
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
        shares = [(name, f"{share:.1%}") for name, share in self.variables.items()]
        blocks = [_aligned([("block", "learnt literals"), *shares])] if shares else []
        rows = [("uses", "clauses", "lemma")]
        for lemma in self.lemmas:
            rows.append((f"{lemma.uses:,}", f"{lemma.clauses:,}", lemma.pattern))
            rows.append(("", "e.g.", lemma.example))
        lemmas = "\n".join(f"{uses:>7}  {clauses:>7}  {text}" for uses, clauses, text in rows)
        return "\n\n".join([self.summary(), *blocks, *([lemmas] if self.lemmas else [])])

    def things_to_try(self) -> str:
        if not self.advice:
            return "this search suggests nothing to try"
        lines = ["try, best first:"]
        for number, advice in enumerate(self.advice, 1):
            why = textwrap.fill(advice.why, _LINE_LENGTH - 10, break_on_hyphens=False)
            lines += f"{number}. {advice.method}", textwrap.indent(why, "   ")
        return "\n".join(lines)

    def __str__(self) -> str:
        board = [_text_map(self.heat)] if self.heat else []
        return "\n\n".join([self.tables(), *board, self.things_to_try()])

    def draw(self) -> Figure:
        """A matplotlib figure: the board if there is one, and the blocks."""
        return Explanations({self.outcome.method: self}).draw()

    def _repr_html_(self) -> str:
        return images.html(self.draw(), "explanation", f"{self.tables()}\n\n{self.things_to_try()}")


class Explanations(dict[str, Explanation]):
    """By the methods' names, as they were given."""

    def to_json(self) -> dict[str, Any]:
        return {name: explanation.to_json() for name, explanation in self.items()}

    def __str__(self) -> str:
        """The tables, the boards, side by side if they fit, and the things to try."""
        if len(self) == 1:
            return str(*self.values())
        maps = [f"{name}\n{_text_map(e.heat)}".splitlines() for name, e in self.items() if e.heat]
        widths = [max(map(len, lines)) + 3 for lines in maps]
        beside = [
            "".join(map(str.ljust, row, widths)).rstrip()
            for row in zip_longest(*maps, fillvalue="")
        ]
        boards = [beside] if sum(widths) <= _LINE_LENGTH else maps
        return self._text(*("\n".join(lines) for lines in boards if lines))

    def _text(self, *boards: str) -> str:
        tables = (explanation.tables() for explanation in self.values())
        advice = (f"{name}: {explanation.things_to_try()}" for name, explanation in self.items())
        return "\n\n".join([*tables, *boards, *advice])

    def draw(self) -> Figure:
        """A matplotlib figure with a column for each method."""
        return _figure_of(self)

    def _repr_html_(self) -> str:
        return images.html(self.draw(), "explanation", self._text())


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
    heights = [_BAR_INCHES * min(max(len(e.variables) for e in every) + 1, _MOST_BARS)]
    if most:
        heights.insert(0, _BOARD_INCHES)
    size = _COLUMN_INCHES * len(every), sum(heights) + _AXIS_INCHES * (len(heights) + 1)
    with matplotlib.rc_context({"text.parse_math": False, "font.size": 9}):
        figure = Figure(size, layout="constrained")
        columns = figure.subfigures(1, len(every), squeeze=False)[0]
        for column, explanation in zip(columns, every, strict=True):
            lines = explanation.summary().splitlines()
            column.suptitle("\n".join(textwrap.fill(line, 70) for line in lines), fontsize=9)
            grid = column.subplots(len(heights), height_ratios=heights, squeeze=False)
            *board, blocks = grid[:, 0]
            if board:
                _draw_board(board[0], explanation.heat, most)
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


def _draw_blocks(axes: Axes, shares: Mapping[str, float]) -> None:
    largest = dict(list(shares.items())[:_MOST_BARS])
    bars = axes.barh(range(len(largest)), list(largest.values()), color=_BAR_COLOUR)
    axes.bar_label(bars, fmt="{:.1%}", padding=3)
    names = ["\n".join(textwrap.wrap(name, 34, max_lines=2)) for name in largest]
    axes.set_yticks(range(len(names)), names, fontsize=8)
    axes.set(xticks=[], xlim=(0, 1.5 * max(largest.values(), default=1)))
    axes.invert_yaxis()
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    cut = f" (largest {_MOST_BARS} of {len(shares)})" if len(shares) > _MOST_BARS else ""
    axes.set_title(f"learnt literals by block{cut}" if shares else "no clause was learnt")
