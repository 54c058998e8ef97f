"""Is A really better than B? Which methods are set against each other, and what that shows."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Unpack

import pandas as pd

from clausework.experiments.planning.presentation import Presentation
from clausework.experiments.reporting.cases import Cases, cases_of
from clausework.experiments.reporting.contrasts import Contrast, Pairing, contrast_table
from clausework.experiments.reporting.measures import Measure
from clausework.experiments.reporting.remarks import listing

_MOST_METHODS_FOR_ALL_PAIRS = 5
_Compared = tuple[tuple[str, str], Contrast]


def ratio(runs: pd.DataFrame, a: str, b: str, **shown: Unpack[Presentation]) -> pd.DataFrame:
    """One row: A's figure over B's, so that below 1 A is faster, and its 95% interval.

    `noise` is the factor that changing seeds alone can explain; it takes repeats to know it.
    """
    return ratios(runs, [(a, b)], **shown)


def ratios(
    runs: pd.DataFrame, pairs: Sequence[tuple[str, str]] = (), **shown: Unpack[Presentation]
) -> pd.DataFrame:
    """`ratio` for several pairs of methods, with intervals that hold together.

    By default each method is set against the baseline, or else your own against the others.
    Without either, it is each two methods; of more than five, the best with each other.
    """
    cases, rows = cases_of(runs, shown), list[_Compared]()
    if named := [(cases.method(a), cases.method(b)) for a, b in pairs]:
        pairing = Pairing(cases, len(named))
        return _table(cases, [(pair, pairing.contrast([pair])) for pair in named], len(named))
    findings: list[str] = []
    comparisons = sum(len(_eligible_pairs(part)) for part in cases.parts())
    for part in cases.parts():
        pairing = Pairing(part, comparisons)
        compared = [(pair, pairing.contrast([pair])) for pair in matches(part)]
        rows += compared
        findings += _findings(compared, cases.measure)
    table = _table(cases, rows, comparisons)
    table.attrs["findings"] = findings
    return table


def matches(cases: Cases) -> list[tuple[str, str]]:
    """The pairs A, B of one family and task, the most telling first."""
    pairs = _eligible_pairs(cases)
    methods = {method for pair in pairs for method in pair}
    # Against a baseline there are fewer pairs than methods, and all are shown.
    if len(methods) > _MOST_METHODS_FOR_ALL_PAIRS and len(pairs) >= len(methods):
        return [pair for pair in pairs if pair[0] == pairs[0][0]]
    return pairs


def _eligible_pairs(cases: Cases) -> list[tuple[str, str]]:
    """The runs themselves say which of these are shown, so intervals must allow for them all."""
    names, ranked = cases.full_names, _ranking(cases)
    # Of the user's methods, a whole encoding is the subject, and not one that lacks a group.
    own = sorted((m for m in ranked if names[m] in cases.own), key=lambda m: ":drop=" in names[m])
    ranked = own + [method for method in ranked if method not in own]
    if baseline := next((m for m in names if names[m] == cases.baseline and m in ranked), None):
        return [(method, baseline) for method in ranked if method != baseline]
    pairs = itertools.combinations(ranked, 2)
    return sorted((p for p in pairs if p[0] in own or not own), key=lambda pair: pair[1] in own)


def _ranking(cases: Cases) -> list[str]:
    """By the share that they solved, then by their mean. One that supports no run is left out."""
    runs = cases.runs.assign(took_part=cases.runs["status"] != "unsupported")
    means = runs.groupby("method", sort=False)[["finished", "low", "took_part"]].mean()
    means = means[means["took_part"] > 0].assign(lacks=means["low"].isna())
    return list(
        means.sort_values(["lacks", "finished", "low"], ascending=[True, False, True]).index
    )


def _table(cases: Cases, rows: Sequence[_Compared], comparisons: int) -> pd.DataFrame:
    better = cases.measure.comparative()
    said = [(pair, c, f"{'A' if c.is_less else 'B'} {better}") for pair, c in rows]
    return contrast_table(cases, ["A", "B"], said, comparisons)


def _findings(compared: Sequence[_Compared], measure: Measure) -> Iterator[str]:
    """Sentences on the method that the others are set against."""
    if not compared:
        return
    (first, second), _ = compared[0]
    is_baseline = len(compared) > 1 and all(pair[1] == second for pair, _ in compared)
    centre = second if is_baseline else first
    rivals = [(a if is_baseline else b, c) for (a, b), c in compared if is_baseline or a == centre]
    for is_less in (True, False):
        found = [f"{name} ({c.summary})" for name, c in rivals if c.is_less is is_less]
        if found and is_baseline:
            subject = f"Each of {listing(found)}" if len(found) > 1 else found[0]
            yield f"{subject} {measure.comparative(is_less)} than {centre}."
        elif found:
            yield f"{centre} {measure.comparative(is_less)} than {listing(found)}."
    if undecided := [name for name, c in rivals if c.is_less is None and c.bound]:
        yield f"These runs do not tell {centre} from {listing(undecided)} in {measure.noun}."
