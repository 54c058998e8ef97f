"""The linear encodings, and the engines that take constraints whole, on 0-1 problems of MIPLIB.

Published: the optima in MIPLIB 2 and 3 (Bixby and others, 1992 and 1998), read second-hand in
RoundingSat's tests, which have them for these very files.
"""

from pathlib import Path
from random import Random

import pandas as pd
from study import Study, agreement, conduct

import clausework
from clausework.experiments import plots, tables

OPTIMA = {
    "stein15": 9,
    "stein27": 18,
    "p0033": 3089,
    "p0040": 62027,
    "bm23": 34,
    "enigma": 0,
    "pipex": 788263,
    "lseu": 1120,
    "p0201": 7615,
}
ENCODINGS = ["order", "mdd", "totalizer", "counter", "adder", "radix", "watchdog", "sorter"]
WHOLE = ["cpsat", "z3", "minicard"]
METHODS = {
    "sat/as-is/cadical195": "auto",
    **{f"sat/as-is:linear={name}/cadical195": name for name in ENCODINGS},
    **{f"sat/as-is/{engine}:constraints=native": f"{engine}, native" for engine in WHOLE},
}
TIMEOUT = 5


def study(this: Study) -> None:
    if this.quick:
        puzzles = {"knapsack": knapsack(this.journals)}
    else:
        puzzles = this.corpus("miplib", *(f"{name}.opb" for name in OPTIMA))
    runs = this.compare("seconds", puzzles, list(METHODS), labels=METHODS, timeout=TIMEOUT)
    this.table("summary", tables.summary(runs))
    this.table("times", tables.times(runs))
    this.table("sizes", tables.sizes(runs))
    this.plot("cactus", plots.cactus(runs))

    proved = runs[runs["status"] == "optimal"].groupby("instance")["cost"].min()
    found = {name: int(proved[name]) if name in proved else None for name in puzzles}
    rows = [(n, ours, OPTIMA.get(n), agreement(ours, OPTIMA.get(n))) for n, ours in found.items()]
    optima = pd.DataFrame(rows, columns=["instance", "optimum", "published", "agreement"])
    this.table("optima", optima.astype({"optimum": "Int64", "published": "Int64"}))


def knapsack(folder: Path) -> object:
    random = Random(0)
    gain, load = (" ".join(f"-{random.randint(1, 9)} x{i}" for i in range(1, 11)) for _ in range(2))
    folder.mkdir(parents=True, exist_ok=True)
    (path := folder / "knapsack.opb").write_text(f"min: {gain} ;\n{load} >= -20 ;\n")
    return clausework.read(path)


if __name__ == "__main__":
    conduct(study)
