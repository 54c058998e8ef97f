"""Which tables and plots a set of runs gets."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from clausework.experiments import plots, tables
from clausework.experiments.reporting.cases import Cases, Name, cases_of, parts
from clausework.experiments.reporting.measures import Measure
from clausework.experiments.reporting.ratios import matches
from clausework.experiments.reporting.results import size_parts
from clausework.solvers.known_solvers import ANSWERING_TASKS

_SIZE_PARTS = (
    "Shared variables and clauses are part of the totals, but not particular to the encoding. A "
    "counter comes on top of the totals: it is a totalizer for the cost of the starting position."
)
_PHASES = (
    "Mean seconds a run. Solve is all but encoding, and includes loading the formula into the "
    "engine. After > stands a lower bound, since some runs did not finish."
)
TABLE_NAMES = (
    *("summary", "labels", "times", "answers", "decided", "ratios", "sizes", "phases", "sweep"),
    *("ablation", "effects", "grid"),
)
PLOT_NAMES = ("cactus", "scatter", "scatters", "scaling")


class Table(NamedTuple):
    #: The stem of its files.
    name: str
    title: str
    note: str
    table: pd.DataFrame


class Plot(NamedTuple):
    name: str
    title: str
    draw: Callable[[], Any]


def sections(runs: pd.DataFrame, plan: Mapping[str, Any]) -> Iterator[Table | Plot]:
    """The summary, then each family's and task's own."""
    if runs.empty:
        return
    summary = tables.summary(runs)
    yield Table("summary", "Summary", _summary_note(cases_of(runs, {}).measure), summary)
    if labels := runs.attrs.get("labels"):
        key = pd.DataFrame({"label": list(labels.values()), "method": list(labels)})
        yield Table("labels", "Labels", "", key.set_index("label"))
    for part_name, part in parts(runs):
        swept = [name for name in plan["parameters"] if name in part and part[name].nunique() > 1]
        cases = cases_of(part, {})
        own = _tables(part, cases, swept, plan["published"]), _plots(part, cases, swept)
        for section in (section for kind in own for section in kind):
            if isinstance(section, Table):  # so that a short name means one method in all tables
                section.table.attrs["methods"] = summary.attrs["methods"]
            if part_name:
                place = part_name.replace("-", ", ").capitalize()
                title = f"{place}: {section.title[0].lower()}{section.title[1:]}"
                section = section._replace(name=f"{section.name}-{part_name}", title=title)
            yield section


def _tables(runs: pd.DataFrame, cases: Cases, swept: list[str], published: Any) -> Iterator[Table]:
    task, measure = runs["task"].iloc[0], cases.measure
    times = tables.times(runs)
    if measure.is_time:
        yield Table("times", "Times", _medians_note(measure), tables.beside(times, published))
    else:
        yield Table("times", f"Median {measure.noun}", _medians_note(measure), times)
    if len(cases.full_names) > 1:
        yield Table("ratios", "Ratios", _ratio_note(measure, "A", "B"), tables.ratios(runs))
    yield from _factors(runs, cases)
    if swept:
        yield Table("sweep", "Sweep", _medians_note(measure), tables.sweep(runs, *swept))
    if task == "propagate" and "decided" in runs:
        yield Table("decided", "Cells decided", "Without search.", tables.figures(runs, "decided"))
    if task in ANSWERING_TASKS:
        yield Table("answers", "Answers", "", tables.answers(runs))
    if runs["clauses"].notna().any():
        caption = _SIZE_PARTS if size_parts(runs) else ""
        yield Table("sizes", "Formula sizes", caption, tables.sizes(runs, by_formula=True))
        yield Table("phases", "Encoding and solving", _PHASES, tables.phases(runs))


def _factors(runs: pd.DataFrame, cases: Cases) -> Iterator[Table]:
    names, measure = list(map(Name.of, cases.full_names.values())), cases.measure
    if any(":drop=" in name.options for name in names):
        note = _ratio_note(measure, "the encoding without the group", "the whole one")
        yield Table("ablation", "Ablation", note, tables.ablation(runs))
    if any(n.options or n.engine_options for n in names) and len(found := tables.effects(runs)):
        note = _ratio_note(measure, "a value", "the one that it is against, all else being equal")
        yield Table("effects", "Effects of options", note, found)
    cells = {(name.formula, name.engine + name.engine_options) for name in names if name.engine}
    if cells and all(1 < len(set(side)) < len(cells) for side in zip(*cells, strict=True)):
        note = f"Median {measure.noun} over all runs. The least of each encoding is bold."
        yield Table("grid", "Encodings and engines", note, tables.grid(runs))


def _plots(runs: pd.DataFrame, cases: Cases, swept: list[str]) -> Iterator[Plot]:
    yield Plot("cactus", "Cactus plot", partial(plots.cactus, runs))
    if pairs := matches(cases):
        yield Plot("scatter", "Scatter plot", partial(plots.scatter, runs, *pairs[0]))
    if len(pairs) > 1 and {cases.baseline, *cases.own} & {*cases.full_names.values()}:
        yield Plot("scatters", "Scatter plots of the ratios", partial(plots.scatters, runs))
    what = "Time" if cases.measure.is_time else f"Median {cases.measure.noun}"
    for name in swept:
        yield Plot(f"scaling-{name}", f"{what} by {name}", partial(plots.scaling, runs, name))


def _summary_note(measure: Measure) -> str:
    if not measure.is_time:
        return f"The mean and the median are of {measure.noun}."
    return (
        "PAR-2 is the mean time in seconds, with twice the limit for each unfinished or wrong run. "
        "A median of >N is a timeout, and one of ≥N a lower bound."
    )


def _medians_note(measure: Measure) -> str:
    timeout = " >N is a timeout at N seconds." if measure.is_time else ""
    return (
        f"Median {measure.noun}, with the range over the runs. The least is bold if it won fairly."
        f"{timeout} ≥N is a lower bound, for a median that depends on an unfinished run."
    )


def _ratio_note(measure: Measure, a: str, b: str) -> str:
    return (
        f"The {measure.axis} of {a} over those of {b}, as a geometric mean, with a 95% interval "
        "from a permutation test over the instances. An unfinished run counts as its lower bound, "
        "which makes the ratio a bound. Noise is the factor that seeds alone can explain."
    )
