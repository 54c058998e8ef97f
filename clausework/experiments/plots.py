"""A paper's plots. Each function takes runs and gives a matplotlib figure.

Each also takes `measure`, `baseline` and `labels`, which by default are the experiment's.
Methods differ in marker and dashes as well as in colour, so the plots survive greyscale.
"""

import math
import textwrap
from typing import Any, Unpack

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from clausework.errors import InputError
from clausework.experiments.planning.presentation import Presentation
from clausework.experiments.reporting.cases import Cases, cases_of, format_value, in_order
from clausework.experiments.reporting.contrasts import Pairing
from clausework.experiments.reporting.latex_text import wrapped
from clausework.experiments.reporting.ratios import matches
from clausework.experiments.reporting.remarks import delay_notes
from clausework.puzzles.files.images import render

__all__ = ["cactus", "scaling", "scatter"]

# The palette of Okabe and Ito, without its yellow.
_COLOURS = ("#000000", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MARKERS = "os^DvPX*<>p"
_DASHES = ("-", "--", "-.", ":")
_BOUND_STYLE: dict[str, Any] = {"marker": r"$\uparrow$", "markersize": 11, "linestyle": "none"}
_MOST_MARKERS, _MOST_VECTOR_POINTS, _MOST_TICKS = 12, 2000, 12
#: By measure: the status of a run that reached its limit, the limit's column, and its name.
_LIMITS = {
    "total_seconds": ("timeout", "timeout", "time limit"),
    "conflicts": ("exhausted", "max_conflicts", "conflict budget"),
}
_LEGEND_CHARACTERS, _LABEL_POINTS_PER_INCH, _MOST_LABEL_LINES = 84, 50, 6
_MOST_PANELS, _PANELS_PER_ROW = 12, 3
_NOTE_CHARACTERS_PER_INCH = 14


class _Plot(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows a plain figure only once pyplot has been used."""
        return render(self, "png")


def cactus(runs: pd.DataFrame, **shown: Unpack[Presentation]) -> Figure:
    """How many runs each method finishes within a time, or within so much of another measure."""
    cases = cases_of(runs, shown)
    figure, axes = _canvas("runs solved", _literal(cases.measure.axis))
    for index, (method, own) in enumerate(cases.runs.groupby("method", sort=False)):
        spent = np.sort(cases.measure.on_log_scale(own.loc[own["finished"], "low"].dropna()))
        every = max(1, len(spent) // _MOST_MARKERS)
        solved = np.arange(1, len(spent) + 1)
        axes.plot(solved, spent, markevery=every, **_style(index, method, own, cases))
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return _finished(figure, axes, cases)


def scatter(
    runs: pd.DataFrame, a: str | None = None, b: str | None = None, **shown: Unpack[Presentation]
) -> Figure:
    """A's figure against B's for each instance and seed. Runs without an answer lie on the border.

    By default they are the first pair of `tables.ratios`. B alone defaults to the baseline.
    """
    cases = cases_of(runs, shown)
    if a is None or b is None:
        given = [cases.method(name) for name in (a, b) if name is not None]
        pairs = [pair for part in cases.parts() for pair in matches(part) if {*given} <= {*pair}]
        if not pairs:
            raise InputError("a scatter plot takes two methods")
        is_reversed = bool(given) and pairs[0][a is None] != given[0]
        a, b = pairs[0][::-1] if is_reversed else pairs[0]
    return _scatter_panels(cases, [(cases.method(a), cases.method(b))], 4.8)


def scatters(runs: pd.DataFrame, **shown: Unpack[Presentation]) -> Figure:
    """A small `scatter` for each of the first dozen pairs of `tables.ratios`."""
    cases = cases_of(runs, shown)
    pairs = [pair for part in cases.parts() for pair in matches(part)]
    return _scatter_panels(cases, pairs[:_MOST_PANELS], 3.0)


def _scatter_panels(cases: Cases, methods: list[tuple[str, str]], inches: float) -> Figure:
    columns, rows = min(len(methods), _PANELS_PER_ROW), math.ceil(len(methods) / _PANELS_PER_ROW)
    figure = _Plot(figsize=(inches * columns, inches * rows), layout="constrained")
    pairing, kinds = Pairing(cases), dict[str, Any]()
    unit = "s" if cases.measure.is_time else cases.measure.axis
    for place, pair in enumerate(methods, 1):
        axes = figure.add_subplot(rows, columns, place)
        for axis, name in zip((axes.xaxis, axes.yaxis), pair, strict=True):
            lines = wrapped(f"{name} ({unit})", _LABEL_POINTS_PER_INCH * inches)
            if len(lines) > _MOST_LABEL_LINES:
                lines[_MOST_LABEL_LINES - 3 : -2] = ["..."]
            axis.set_label_text(_literal("\n".join(lines)), fontsize=8 if len(methods) > 1 else 10)
        _scatter_on(axes, pairing.pairs(*pair), cases)
        handles, labels = axes.get_legend_handles_labels()
        kinds |= dict(zip(labels, handles, strict=True))
    if kinds.keys() - {"both finished"}:
        figure.legend(handles=kinds.values(), loc="outside lower center", ncols=3, frameon=False)
    return _noted(figure, cases)


def _scatter_on(axes: Axes, every: pd.DataFrame, cases: Cases) -> None:
    pairs = every.dropna(subset=["low_a", "low_b"])
    figures = cases.measure.on_log_scale(pairs[["low_a", "low_b"]])
    exact = pairs[["exact_a", "exact_b"]].to_numpy(dtype=bool)
    low, high = (figures.min() / 2, figures.max() * 2) if len(pairs) else (0.1, 1.0)
    points, both = np.where(exact, figures, high), exact.all(axis=1)
    wrong = (pairs[["status_a", "status_b"]] == "wrong").any(axis="columns").to_numpy()
    for chosen, marker, label in (
        (both, "o", "both finished"),
        (~both & ~wrong, "x", "unfinished"),
        (wrong, "s", "wrong"),
    ):
        if chosen.any():
            axes.plot(
                *points[chosen].T,
                marker,
                color="black",
                markerfacecolor="none",
                markersize=5,
                label=label,
                clip_on=False,
                rasterized=len(points) > _MOST_VECTOR_POINTS,
            )
    for factor, dashes in ((1, "-"), (10, ":"), (0.1, ":")):
        axes.plot([low, high], [low * factor, high * factor], dashes, color="0.5", linewidth=0.8)
    axes.set(xscale="log", yscale="log", xlim=(low, high), ylim=(low, high), aspect="equal")
    axes.grid(color="0.9", linewidth=0.6)
    if high < 100 * low:  # where matplotlib would label every minor tick, one over the other
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_minor_locator(LogLocator(subs=(2, 5)))
    if missing := len(every) - len(pairs):
        axes.set_title(_literal(f"{missing:,} pairs lack {cases.measure.noun}"), fontsize="small")


def scaling(runs: pd.DataFrame, parameter: str, **shown: Unpack[Presentation]) -> Figure:
    """Each method's median, and its quartiles, against a parameter such as `size`.

    Unfinished runs count as their lower bound. A median that rests on one is a lower bound too, and
    is drawn as an arrow.
    """
    cases = cases_of(runs, shown, apart=[parameter])
    runs, measure = in_order(cases.runs, [parameter]), cases.measure
    title = f"median {measure.axis} (bars: quartiles)"
    figure, axes = _canvas(_literal(parameter), _literal(title))
    places, values = pd.factorize(runs[parameter])
    if pd.api.types.is_numeric_dtype(runs[parameter]):
        places = runs[parameter].to_numpy(dtype=float)
    else:
        ticks = range(0, len(values), math.ceil(len(values) / _MOST_TICKS) or 1)
        axes.set_xticks(ticks, [_literal(format_value(values[tick])) for tick in ticks])
    if pd.api.types.is_integer_dtype(runs[parameter]):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    bounds = {name: measure.on_log_scale(runs[name]) for name in ("low", "high")}
    placed, has_bounds = runs.assign(place=places, **bounds), False
    for index, (method, own) in enumerate(placed.groupby("method", sort=False)):
        groups = own[(own["status"] != "unsupported") & own["low"].notna()].groupby("place")
        style = _style(index, method, own, cases)
        medians = groups["low"].median()
        is_exact = medians == groups["high"].median()
        axes.plot(medians, markevery=is_exact.tolist() or None, **style)
        if not is_exact.all():
            has_bounds = True
            axes.plot(medians[~is_exact], color=style["color"], **_BOUND_STYLE)
        low, high = groups["low"].quantile(0.25), groups["low"].quantile(0.75)
        axes.vlines(low.index, low, high, color=style["color"], linewidth=0.8, alpha=0.6)
    if has_bounds:
        axes.plot([], [], color="0.3", label="lower bound (unfinished runs)", **_BOUND_STYLE)
    return _finished(figure, axes, cases)


def _canvas(x: str, y: str) -> tuple[Figure, Axes]:
    figure = _Plot(figsize=(6.4, 4.2), layout="constrained")
    axes = figure.add_subplot(xlabel=x, ylabel=y)
    axes.grid(color="0.9", linewidth=0.6)
    return figure, axes


def _finished(figure: Figure, axes: Axes, cases: Cases) -> Figure:
    """Add the measure's limit if a run reached it, and the legend below, where it hides nothing."""
    runs, measure = cases.runs, cases.measure
    status, column, name = _LIMITS.get(measure.column, (None, None, None))
    if column in runs:
        limits = runs.loc[runs["status"] == status, column].dropna().drop_duplicates()
        for index, limit in enumerate(measure.on_log_scale(limits)):
            axes.axhline(limit, color="0.5", linewidth=0.8, label=None if index else name)
    if not any(np.size(line.get_ydata()) for line in axes.lines):
        axes.set_ylim(0.1, 1)
    axes.set_yscale("log")
    if labels := axes.get_legend_handles_labels()[1]:
        columns = 2 if max(map(len, labels)) <= _LEGEND_CHARACTERS // 2 else 1
        lines = sum(label.count("\n") + 1 for label in labels)
        figure.set_figheight(figure.get_figheight() + 0.19 * math.ceil(lines / columns))
        figure.legend(loc="outside lower center", ncols=columns, frameon=False, fontsize="small")
    return _noted(figure, cases)


def _noted(figure: Figure, cases: Cases) -> Figure:
    """A plot goes into a paper without its table, so it says itself that timings are in doubt."""
    for note in delay_notes(cases.runs) if cases.measure.is_wall_time else ():
        width = int(_NOTE_CHARACTERS_PER_INCH * figure.get_figwidth())
        figure.suptitle(textwrap.fill(note.partition(";")[0], width), fontsize="small")
    return figure


def _style(index: int, method: Any, runs: pd.DataFrame, cases: Cases) -> dict[str, Any]:
    doubts = {"wrong": (runs["status"] == "wrong").sum(), "disputed": runs["disputed"].sum()}
    doubts["unsupported"] = (runs["status"] == "unsupported").sum()
    doubts[f"without {cases.measure.noun}"] = (runs["finished"] & runs["low"].isna()).sum()
    remark = "".join(f" ({count} {word})" for word, count in doubts.items() if count)
    label = f"{method}{remark}"
    if label.startswith("_"):  # matplotlib would leave it out of the legend
        label = f" {label}"
    return {
        "label": _literal(textwrap.fill(label, _LEGEND_CHARACTERS)),
        "color": _COLOURS[index % len(_COLOURS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index % len(_DASHES)],
        "markerfacecolor": "white",
        "markersize": 5,
        "linewidth": 1.2,
    }


def _literal(text: str) -> str:
    """matplotlib reads what stands between dollars as a formula."""
    return text.replace("$", r"\$")
