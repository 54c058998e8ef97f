"""Why one method wins: what each clause group, option and engine of a sweep contributes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, Unpack

import pandas as pd

from clausework.experiments.planning.instances import natural_order
from clausework.experiments.planning.presentation import Presentation
from clausework.experiments.reporting.cases import Cases, Name, cases_of
from clausework.experiments.reporting.contrasts import Contrast, Pairing, contrast_table
from clausework.experiments.reporting.medians import medians, with_best
from clausework.experiments.reporting.remarks import listing
from clausework.experiments.reporting.rendering import without_spread

_DROP, _DEFAULT = "drop", "default"


class _Factor(NamedTuple):
    #: The encoding, algorithm or engine that has the option.
    owner: str
    option: str


def ablation(runs: pd.DataFrame, **shown: Unpack[Presentation]) -> pd.DataFrame:
    """The figure without each dropped group over that with it, so that above 1 the group helps.

    The whole encoding has the same options and engine. The columns are those of `ratio`.
    """
    cases, rows = cases_of(runs, shown), []
    planned = [(part, list(_dropped_groups(part))) for part in cases.parts()]
    comparisons = sum(whole is not None for _, groups in planned for *_, whole in groups)
    for part, groups in planned:
        pairing, place = Pairing(part, comparisons), part.runs[cases.varied].iloc[0]
        for group, method, whole in groups:
            found = Contrast(0, "0 / 0", remark="the whole encoding was not run")
            if whole is not None:
                sides = ("the encoding without it", "the whole encoding")
                found = pairing.contrast([(method, whole)], sides)
            name = whole or part.full_names[method].replace(f":{_DROP}={group}", "")
            effect = cases.measure.comparative(bool(found.is_less))
            verdict = f"{'hurts' if found.is_less else 'helps'}: without it the method {effect}"
            rows.append(((*place, name, group), found, verdict))
    table = contrast_table(cases, [*cases.varied, "method", "dropped"], rows, comparisons)
    table.attrs["findings"] = [
        f"These clause groups {verb}, by the {cases.measure.noun} without them: {listing(some)}."
        for verb, is_less in (("help", False), ("hurt", True))
        if (
            some := [
                f"{k[-1]} in {k[-2]} ({c.summary})" for k, c, _ in rows if c.is_less is is_less
            ]
        )
    ]
    return table


def effects(runs: pd.DataFrame, **shown: Unpack[Presentation]) -> pd.DataFrame:
    """The figure with each value of an option over that with its default, or else its first value.

    Only methods that differ in nothing else are paired. The columns are those of `ratio`.
    """
    cases, rows = cases_of(runs, shown), []
    planned = [(part, _changed_options(part)) for part in cases.parts()]
    comparisons = sum(len(changes) for _, changes in planned)
    for part, changes in planned:
        pairing, place = Pairing(part, comparisons), part.runs[cases.varied].iloc[0]
        for (factor, value, against), methods in changes.items():
            found = pairing.contrast(methods, (value, against))
            verdict = f"{value} {cases.measure.comparative(bool(found.is_less))}"
            rows.append(((*place, *factor, value, against), found, verdict))
    keys = [*cases.varied, "of", "option", "value", "against"]
    table = contrast_table(cases, keys, rows, comparisons)
    table.attrs["findings"] = [
        f"With these options a method {cases.measure.comparative(is_less)}: {listing(some)}."
        for is_less in (True, False)
        if (
            some := [
                f"{option}={value} of {owner}, against {against} ({c.summary})"
                for (*_, owner, option, value, against), c, _ in rows
                if c.is_less is is_less
            ]
        )
    ]
    return table


def grid(runs: pd.DataFrame, **shown: Unpack[Presentation]) -> pd.DataFrame:
    """The median of each encoding on each engine. Options make rows and columns of their own."""
    cases = cases_of(runs, shown)
    names = {method: Name.of(full) for method, full in cases.full_names.items()}
    formulas = {method: name.formula for method, name in names.items() if name.engine}
    engines = {m: n.engine + n.engine_options + cases.threads_of(m) for m, n in names.items()}
    runs = cases.runs[cases.runs["method"].isin(list(formulas))]
    runs = runs.assign(encoding=runs["method"].map(formulas), engine=runs["method"].map(engines))
    cells = medians(runs, [*cases.varied, "encoding", "engine"], cases.measure)
    return cases.noted(with_best(cells.map(without_spread), runs, cases.measure))


def _dropped_groups(cases: Cases) -> Iterator[tuple[str, str, str | None]]:
    """Each group, the method without it, and the method with it if that was run."""
    for factor, sweeps in _sweeps(cases).items():
        for methods in sweeps if factor.option == _DROP else ():
            whole = methods.pop(_DEFAULT, None)
            yield from ((group, method, whole) for group, method in methods.items())


def _changed_options(cases: Cases) -> dict[tuple[_Factor, str, str], list[tuple[str, str]]]:
    """By an option and two of its values, the pairs of methods that differ in just that."""
    pairs = defaultdict(list)
    for factor, sweeps in _sweeps(cases).items():
        for methods in sweeps if factor.option != _DROP else ():
            first, *others = sorted(methods, key=lambda v: (v != _DEFAULT, natural_order(v)))
            for value in others:
                pairs[factor, value, first].append((methods[value], methods[first]))
    return pairs


def _sweeps(cases: Cases) -> dict[_Factor, list[dict[str, str]]]:
    """For each option, the sets of methods that differ in it alone, each by the option's value."""
    names = {method: Name.of(full) for method, full in cases.full_names.items()}
    settings = {method: _settings(name) for method, name in names.items()}
    sweeps = {}
    for factor in dict.fromkeys(factor for values in settings.values() for factor in values):
        alike: dict[object, dict[str, str]] = defaultdict(dict)
        for method, name in names.items():
            if factor.owner in (name.base, name.engine):
                others = frozenset(item for item in settings[method].items() if item[0] != factor)
                context = (name.base, name.engine, cases.threads_of(method), others)
                alike[context][settings[method].get(factor, _DEFAULT)] = method
        sweeps[factor] = list(alike.values())
    return sweeps


def _settings(name: Name) -> dict[_Factor, str]:
    return {
        _Factor(owner, option): value if value != _DEFAULT else f"'{value}'"
        for owner, options in ((name.base, name.options), (name.engine, name.engine_options))
        for option, _, value in (given.partition("=") for given in options.split(":")[1:])
    }
