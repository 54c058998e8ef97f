"""What a reader must be told of a set of runs, so that their figures do not mislead."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from clausework.solvers.known_solvers import ANSWERING_TASKS

if TYPE_CHECKING:
    import pandas as pd

_MOST_NAMES = 6
#: Wall time is well above CPU time from this factor on.
_DELAY = 1.25
#: An idle machine loses a few milliseconds now and then, but not in most of a method's runs.
_RARE_SLACK_SECONDS, _USUAL_SLACK_SECONDS = 0.01, 0.001


def listing(names: Iterable[str]) -> str:
    """
    >>> listing("abc"), listing("abcdefgh")
    ('a, b and c', 'a, b, c, d, e and 3 more')
    """
    *first, last = every = list(names)
    if len(every) > _MOST_NAMES:
        first, last = every[: _MOST_NAMES - 1], f"{len(every) - _MOST_NAMES + 1:,} more"
    return f"{', '.join(first)} and {last}" if first else last


def remarks(runs: "pd.DataFrame") -> list[str]:
    """What any table of these runs must say."""
    found = _same_instances(runs) if "digest" in runs else []
    if "no_effect" in runs:
        ignored = runs[["method", "task", "no_effect"]].dropna().drop_duplicates()
        found += [
            f"{method}: {options.replace(',', ', ')} had no effect on the task {task}"
            for method, task, options in ignored.itertuples(index=False)
        ]
    if "cost_scale" in runs:
        scaled = runs[runs["cost_scale"] > 1].groupby("cost_scale")["instance"].unique()
        found += [
            f"the costs of {listing(names)} are {int(scale):,} times those of the decimal weights"
            for scale, names in zip(scaled.index, scaled, strict=True)
        ]
    if "disputed" in runs and runs["disputed"].any():
        methods = ", ".join(runs.loc[runs["disputed"].eq(True), "method"].unique())
        found.append(f"some answers of {methods} are disputed, and not all of them can be right")
    return found


def delays(runs: "pd.DataFrame") -> "pd.Series[float]":
    """Each run's wall time over its CPU time where that is well above 1, and otherwise 1."""
    times = runs.reindex(columns=["total_seconds", "cpu_seconds"]).astype(float)
    wall, cpu = times["total_seconds"], times["cpu_seconds"].clip(lower=_USUAL_SLACK_SECONDS)
    excess = (wall - _DELAY * cpu).mask(runs["status"].isin(["unsupported", "error"]))
    usual = excess.groupby(runs["method"].to_numpy()).transform("median")
    is_usual = (usual > _USUAL_SLACK_SECONDS) & (excess > 0)
    return (wall / cpu).where(is_usual | (excess > _RARE_SLACK_SECONDS), 1.0)


def delay_notes(runs: "pd.DataFrame") -> list[str]:
    factors = delays(runs)
    if not (count := (factors > 1).sum()):
        return []
    return [
        f"wall time was well above CPU time in {count:,} of {len(runs):,} runs (up to "
        f"{factors.max():,.1f} times), as on a busy machine; no winner is named on such timings, "
        "so repeat them or take the measure cpu_seconds"
    ]


def unequal_help(runs: "pd.DataFrame") -> list[str]:
    """Where the methods of one family and task differ in symmetry breaking or shuffling."""
    columns = ["family", "task", "method", "seed", "encoding", "options", "symmetry_breaking"]
    taken = runs.reindex(columns=columns)[(runs["status"] != "unsupported").to_numpy()]
    parts = taken.drop_duplicates().groupby(["family", "task"], sort=False)
    return list(dict.fromkeys(line for _, part in parts for line in _differences(part)))


def _differences(runs: "pd.DataFrame") -> Iterator[str]:
    # Folders of version 1 have no such column, so there the option alone tells.
    asked = runs["options"].astype(str).str.contains("(?:symmetry-breaking|break-symmetry)=true")
    breaks = runs["symmetry_breaking"].isin([True]) | (asked & runs["symmetry_breaking"].isna())
    shuffles = runs["encoding"].notna() & (runs["seed"] != 0)
    for sentence, helped in (
        ("{} ran with symmetry breaking, and {} reported none", breaks),
        ("{} ran on shuffled formulas, and {} did not", shuffles),
    ):
        has = helped.groupby(runs["method"].to_numpy(), sort=False).any()
        if has.any() and not has.all():
            sides = listing(has.index[has]), listing(has.index[~has])
            yield "the methods differ in their help: " + sentence.format(*sides)


def mostly_building(runs: "pd.DataFrame") -> list[str]:
    """A warning for each family and task whose formulas took longer to make than to solve."""
    columns = ["family", "task", "encode_seconds", "load_seconds", "total_seconds"]
    is_formula = (runs["encode_seconds"] > 0) & runs["task"].isin(ANSWERING_TASKS)
    sums = runs.reindex(columns=columns)[is_formula].groupby(["family", "task"], sort=False).sum()
    shares = (sums["encode_seconds"] + sums["load_seconds"]) / sums["total_seconds"]
    return [
        f"{share:.0%} of the encodings' time on the {family} puzzles ({task}) is building and "
        "loading formulas, not search; take harder instances, or compare conflicts"
        for (family, task), share in zip(shares.index, shares, strict=True)
        if share > 0.5
    ]


def _same_instances(runs: "pd.DataFrame") -> list[str]:
    names = runs[["digest", "instance"]].dropna().drop_duplicates()
    copies = names[names.duplicated("digest")]
    if copies.empty:
        return []
    digest, copy = copies.iloc[0]
    first = names.loc[names["digest"] == digest, "instance"].iloc[0]
    return [
        f"some instances were the same puzzle, such as {first} and {copy}; their runs count once "
        f"({len(names):,} instances, {len(names) - len(copies):,} distinct)"
    ]
