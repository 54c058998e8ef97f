"""What the study scripts share: their flags, where they write, and how figures are compared.

    python experiments/NAME.py [--quick] [--jobs N] [--out DIR]

Runs are journalled under `out/`, so a study that is stopped goes on where it was.
"""

import argparse
import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import clausework
from clausework.experiments import tables

T = TypeVar("T")
ROOT = Path(__file__).resolve().parents[1]
#: The seed 0 would hand the solver a formula as it was written, and any other shuffles it.
FIRST_SEED = 1
RACE_SECONDS, RACE_CONFLICTS = 10, 50_000


@dataclass(frozen=True)
class Study:
    results: Path
    journals: Path
    quick: bool
    jobs: int
    #: Further puzzle files that the user has.
    more: Sequence[Path]
    #: Seconds for each search of a study that tunes, if the user has chosen.
    budget: float | None = None

    def pick(self, full: T, quick: T) -> T:
        return quick if self.quick else full

    def corpus(self, name: str, *patterns: str) -> dict[str, Any]:
        """The puzzles of a public set whose files match, by file name without its extension."""
        paths = clausework.corpus(name)
        return {p.stem: clausework.read(p) for glob in patterns for p in paths if p.match(glob)}

    def collection(self, corpus: str, stem: str) -> dict[str, Any]:
        """The puzzles in one file of a public set, numbered from 1."""
        (path,) = (path for path in clausework.corpus(corpus) if path.stem == stem)
        puzzles = clausework.read_all(path).values()
        return {f"{stem}#{number}": puzzle for number, puzzle in enumerate(puzzles, 1)}

    def compare(
        self, part: str, puzzles: Mapping[str, Any], methods: Sequence[str], **settings: Any
    ) -> pd.DataFrame:
        print(f"{self.results.name}: {part}", file=sys.stderr)
        settings |= {"seed": FIRST_SEED, "memory": "4G", "jobs": self.jobs}
        runs = clausework.compare(puzzles, methods, out=self.journals / part, **settings)
        for failed in runs[runs["status"] == "error"].itertuples():
            raise clausework.ClauseworkError(f"{failed.instance}: {failed.method}: {failed.reason}")
        return runs

    def sweep(
        self,
        part: str,
        family: str,
        points: Iterable[Mapping[str, Any]],
        seeds: int,
        methods: Sequence[str],
        **settings: Any,
    ) -> pd.DataFrame:
        """Runs on generated puzzles. A point is arguments of `generate`; each gets a column."""
        puzzles, columns = {}, {}
        for point in points:
            for seed in range(seeds):
                name = " ".join(f"{key}={value}" for key, value in {**point, "seed": seed}.items())
                puzzles[name] = clausework.generate(family, seed=seed, **point)
                columns[name] = point
        runs = self.compare(part, puzzles, methods, **settings)
        return runs.assign(**pd.DataFrame([columns[name] for name in runs["instance"]], runs.index))

    def table(self, name: str, table: pd.DataFrame) -> None:
        for extension in ("csv", "md"):
            tables.write(table, self.results / f"{name}.{extension}")

    def plot(self, name: str, figure: Figure) -> None:
        """Without a date or random names, so that the same plot is the same file."""
        self.results.mkdir(parents=True, exist_ok=True)
        with matplotlib.rc_context({"svg.hashsalt": "clausework"}):
            path = self.results / f"{name}.svg"
            figure.savefig(path, bbox_inches="tight", metadata={"Date": None})

    def race(
        self, puzzles: Mapping[str, Any], methods: Sequence[str], baseline: str, **settings: Any
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Compare in seconds and in conflicts, write the tables, and return both sets of runs.

        Engines count conflicts in their own ways, so those are compared on CaDiCaL alone. It cannot
        tell them after a timeout, so it runs again under a budget, which no machine changes.
        """
        timed = self.compare("seconds", puzzles, methods, timeout=RACE_SECONDS, **settings)
        on_cadical = list(timed.loc[timed["engine"] == "cadical195", "method"].unique())
        labels = {m: label for m, label in settings.pop("labels", {}).items() if m in on_cadical}
        settings |= {"max_conflicts": RACE_CONFLICTS, "timeout": math.inf, "measure": "conflicts"}
        counted = self.compare("conflicts", puzzles, on_cadical, labels=labels, **settings)

        summary = tables.summary(timed).rename(columns={"median": "median seconds"})
        summary["median conflicts"] = tables.summary(counted)["median"]
        self.table("summary", summary)
        for name, runs in (("times", timed), ("conflicts", counted)):
            self.table(name, tables.times(runs).T.rename_axis(index="method"))
            self.table(f"ratios-{name}", tables.ratios(runs, baseline=baseline))
        return timed, counted

    def explain(self, puzzle: Any, methods: Sequence[str]) -> None:
        """The picture that `explain` draws of the methods' refutations, and its figures."""
        print(f"{self.results.name}: explain", file=sys.stderr)
        found = clausework.explain(puzzle, methods, seed=FIRST_SEED)
        self.plot("explain", found.draw())
        groups = [
            (method, one.conflicts, group, use.clauses, use.used)
            for method, one in found.items()
            for group, use in one.groups.items()
        ]
        columns = ["method", "conflicts", "group", "clauses", "used"]
        self.table("explain", pd.DataFrame(groups, columns=columns))


def canvas(x: str, y: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(6.4, 4.2), layout="constrained")
    axes = figure.add_subplot(xlabel=x, ylabel=y, axisbelow=True)
    axes.grid(color="0.9", linewidth=0.6)
    return figure, axes


def agreement(ours: object, published: object, reason: str | None = None) -> str:
    """The word that stands beside a published figure. `ours` is None if it was not reached.

    Give a `reason` only for a difference that it is known to explain.
    """
    if ours is None:
        return "not reached"
    if published is None:
        return ""
    return "match" if ours == published else f"MISMATCH: {reason or 'reason unknown'}"


def conduct(
    study: Callable[[Study], None], takes_files: bool = False, takes_budget: bool = False
) -> None:
    name = Path(sys.argv[0]).stem
    parser = argparse.ArgumentParser(description=sys.modules[study.__module__].__doc__)
    parser.set_defaults(more=[], budget=None)
    if takes_files:
        parser.add_argument("more", nargs="*", type=Path, help="further puzzles")
    if takes_budget:
        parser.add_argument("--budget", type=float, help="seconds of tuning for each problem")
    parser.add_argument("--quick", action="store_true", help="a few small runs, written to out/")
    parser.add_argument("--jobs", type=int, default=1, help="runs at the same time")
    parser.add_argument("--out", type=Path, help="the folder for results and journals")
    flags = parser.parse_args()
    work = flags.out or ROOT / "out" / ("quick" if flags.quick else "studies") / name
    results = work if flags.out or flags.quick else ROOT / "results" / name
    try:
        study(Study(results, work / "journals", flags.quick, flags.jobs, flags.more, flags.budget))
    except clausework.ClauseworkError as error:
        parser.exit(1 if isinstance(error, clausework.CheckFailed) else 2, f"{name}: {error}\n")
    print(results)
