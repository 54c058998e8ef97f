"""How far `tune` takes an obvious encoding, judged on larger instances beside an expert's.

`tune` gets the name of the naive method and the small instances, and nothing else. The encodings
are in examples/, in the folder of this script's name, and in the package.
"""

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from study import FIRST_SEED, ROOT, Study, conduct

import clausework
from clausework.experiments import tables

PLUGINS = [
    *(ROOT / "examples" / f"{name}.py" for name in ("colouring", "ramsey", "packing")),
    *sorted(Path(__file__).with_suffix("").glob("*.py")),
]
BUDGET_SECONDS, TIMEOUT_SECONDS, TARGET = 30, 5, 10
Points = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Problem:
    naive: str
    expert: str
    #: Arguments of `generate`, for `tune` and for the judging. Each point has a seed of its own.
    small: Points
    large: Points
    task: str = "solve"


def points(names: str, *rows: Any, **same: Any) -> Points:
    keys = names.split()
    return [dict(zip(keys, row if len(keys) > 1 else [row], strict=True)) | same for row in rows]


PROBLEMS = {
    "colouring": Problem(
        "sat/differ",
        "sat/clique",
        points("n k", *[(30, 6), (35, 6), (40, 7)] * 4, density=0.5),
        points("n k", *[(50, 8), (55, 8), (60, 8)] * 2, density=0.5),
    ),
    "ramsey": Problem(
        "sat/direct",
        "sat/sorted-rows",
        points("n t", *[(n, 4) for n in range(8, 14)], *[(n, 5) for n in range(12, 16)], s=3),
        points("n s t", *[(n, 3, 5) for n in (16, 17, 18)], (18, 3, 6), (18, 4, 4), (19, 4, 4)),
    ),
    "pigeonhole": Problem(
        "sat/direct",
        "sat/in-order",
        points("holes", *range(4, 14)),
        points("holes", *range(15, 21)),
    ),
    "packing": Problem(
        "sat/plain",
        "sat/plus:symmetry-breaking=true",
        points("k centre", *[(k, c) for k in (7, 8) for c in range(2, 8)], radius=4),
        points("centre", *range(3, 9), radius=5, k=8),
    ),
    "knight": Problem(
        "sat/places",
        "sat/remainders",
        points("rows columns", *[(r, c) for r in (6, 8) for c in range(5, 11) if (r, c) != (8, 6)]),
        points("rows columns", (9, 10), (10, 10), (9, 12), (10, 11), (10, 12), (11, 12)),
    ),
    "knapsack": Problem(
        "sat/direct", "native/table", points("n", *range(20, 32)), points("n", *range(50, 80, 5))
    ),
    "nonogram": Problem(
        "sat/block-position",
        "sat/order",
        points("size", *[22, 24, 26] * 4, density=0.44),
        points("size", *[30] * 6, density=0.44),
        task="unique",
    ),
    "jigsaw": Problem(
        "sat/placement-rotation",
        "sat/tiles:symmetry-breaking=true/cadical195:branching=declared",
        points("size", *["5x6"] * 12, colours=5, border_colours=2),
        points("size", *["6x6"] * 6, colours=6, border_colours=2),
    ),
}
QUICK = {
    "pigeonhole": Problem("sat/direct", "sat/in-order", points("holes", 8, 9), points("holes", 10)),
}


def study(this: Study) -> None:
    for plugin in PLUGINS:
        clausework.load_plugin(plugin)
    summary, worth, ratios, times = {}, [], {}, {}
    for family, problem in this.pick(PROBLEMS, QUICK).items():
        found = tuned(this, family, problem)
        names = {"naive": problem.naive, "tuned": found["best"], "expert": problem.expert}
        labels = {found["baseline"]: "naive", problem.expert: "expert"}
        # If `tune` finds nothing, the tuned method is the naive one.
        best = labels.setdefault(found["best"] or found["baseline"], "tuned")
        runs = this.compare(
            f"{family} judged",
            puzzles(family, problem.large, first_seed=len(problem.small)),
            list(labels),
            labels=labels,
            task=problem.task,
            timeout=this.pick(TIMEOUT_SECONDS, 1),
        )
        pairs = [("naive", best), ("naive", "expert"), (best, "expert")]
        # Six instances give an interval for one comparison, but not for three together.
        each = [tables.ratios(runs, [(a, b)]) for a, b in dict.fromkeys(pairs) if a != b]
        ratios[family] = table = pd.concat(each)
        table.attrs["notes"] = dict.fromkeys(note for one in each for note in one.attrs["notes"])
        times[family] = tables.times(runs)
        gain = table.iloc[0] if best != "naive" else {"ratio": 1.0, "bound": "exact"}
        is_met = gain["ratio"] >= TARGET and gain["bound"] in ("exact", "at least")
        summary[family] = names | {
            "methods tried": found["tried"],
            "naive / tuned": gain["ratio"],
            "bound": gain["bound"],
            f"{TARGET} times": "yes" if is_met else "no",
        }
        worth += [{"problem": family, **change} for change in found["worth"]]
    this.table("summary", pd.DataFrame.from_dict(summary, "index").rename_axis("problem"))
    columns = ["problem", "change", "factor", "at_least", "remark"]
    this.table("worth", pd.DataFrame(worth, columns=columns))
    this.table("ratios", by_problem(ratios))
    this.table("times", by_problem(times))


def tuned(this: Study, family: str, problem: Problem) -> dict[str, Any]:
    """A finished search is kept, since another call would give it a second budget."""
    budget = this.budget or this.pick(BUDGET_SECONDS, 8)
    folder = this.journals / f"{family} tuned for {budget:g} s"
    if not (kept := folder.with_name(f"{folder.name}.json")).exists():
        print(f"{this.results.name}: {folder.name}", file=sys.stderr)
        found = clausework.tune(
            list(puzzles(family, problem.small).values()),
            budget,
            folder,
            jobs=this.jobs,
            trials=this.pick(None, 1),
            methods=problem.naive,
            task=problem.task,
            seed=FIRST_SEED,
            memory="4G",
        )
        for failure in found.failures:
            raise clausework.CheckFailed(failure)
        kept.write_text(json.dumps(found.to_json()), encoding="utf-8")
    return json.loads(kept.read_text(encoding="utf-8"))


def puzzles(family: str, where: Points, first_seed: int = 0) -> dict[str, Any]:
    found = {}
    for seed, point in enumerate(where, first_seed):
        name = " ".join(f"{key}={value}" for key, value in {**point, "seed": seed}.items())
        found[name] = clausework.generate(family, seed=seed, **point)
    return found


def by_problem(parts: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """One table, with the notes of each part."""
    table = pd.concat(parts, names=["problem"])
    notes = [f"{name}: {note}" for name, part in parts.items() for note in part.attrs["notes"]]
    table.attrs = {"notes": notes}
    return table


if __name__ == "__main__":
    conduct(study, takes_budget=True)
