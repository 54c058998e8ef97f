"""Berlekamp formulations on random n x n boards: against n with presses free, and against k.

With presses free every method fixes one switch. With a given k no encoding can. On boards with
weights, the encodings of a linear constraint take turns at bounding the objective.
"""

import pandas as pd
from study import Study, conduct

import clausework
from clausework.experiments import plots, tables

BASELINE = "sat/row-switches/cadical195"
PREFIX_BOUNDS = "sat/prefix-bounds/cadical195:branching=declared"
#: Too slow for the race.
SLOWEST = ["z3/bitvector", "z3/pseudo-boolean"]
METHODS = [
    "sat/per-bulb/cadical195",
    "sat/per-bulb/rc2",
    "native/enumerate",
    "native/branch-and-bound",
    "z3/bitvector-rows",
    "z3/bitvector-prefix",
    BASELINE,
    PREFIX_BOUNDS,
]
FURTHER_ENGINES = [
    "z3/bitvector-prefix/bitwuzla",
    "z3/bitvector-prefix/cvc5",
    "sat/per-bulb/cpsat",
    "sat/prefix-bounds/cadical195",
    "sat/prefix-bounds/glucose42",
]
TIMEOUT = 5
#: With fewer, no difference between several methods can be significant.
BOARDS = 9


def study(this: Study) -> None:
    this.race(boards(this, this.pick(14, 4)), [*METHODS, *FURTHER_ENGINES], BASELINE)

    weighted = boards(this, this.pick(7, 2), weights=10)
    runs = this.compare("linear", weighted, ["sat/per-bulb:linear=*"], timeout=TIMEOUT)
    this.table("linear", tables.summary(runs))
    this.table("ratios-linear", tables.ratios(runs, baseline="sat/per-bulb:linear=totalizer"))

    runs = against_n(this)
    this.table("against-n", tables.sweep(runs, "size"))
    this.plot("against-n", plots.scaling(runs, "size"))
    proved = (runs["status"] == "optimal").groupby([runs["method"], runs["size"]]).mean() > 0.5
    reach = proved[proved].reset_index().groupby("method")["size"].max().sort_values()
    this.table("reach", reach.rename(f"largest n with a median under {TIMEOUT} s").to_frame())

    points = [{"size": this.pick(10, 3), "presses": k} for k in range(this.pick(11, 2))]
    methods = ["textbook/brute-force", *SLOWEST, *METHODS]
    runs = this.sweep("k", "berlekamp", points, this.pick(3, 1), methods, timeout=TIMEOUT)
    this.table("against-k", tables.sweep(runs, "presses"))
    this.plot("against-k", plots.scaling(runs, "presses"))

    n = this.pick(16, 4)
    points = [{"size": n, "presses": k} for k in this.pick([2, 4, 7, 10, 13, 16, 24], [2])]
    runs = this.sweep("k-larger", "berlekamp", points, this.pick(3, 1), METHODS, timeout=TIMEOUT)
    this.table("against-k-larger", tables.sweep(runs, "presses"))

    this.explain(clausework.generate("berlekamp", n), [BASELINE, PREFIX_BOUNDS])


def boards(this: Study, n: int, **options: int) -> dict[str, clausework.Berlekamp]:
    seeds = range(this.pick(BOARDS, 1))
    return {f"{n}x{n} #{s}": clausework.generate("berlekamp", n, s, **options) for s in seeds}


def against_n(this: Study) -> pd.DataFrame:
    """A method leaves the race after the first size at which most of its runs time out."""
    methods, parts = [*SLOWEST, *METHODS], []
    for n in this.pick([*range(8, 28, 2), *range(28, 65, 4)], [3, 4]):
        runs = this.sweep(
            f"n={n}", "berlekamp", [{"size": n}], this.pick(3, 1), methods, timeout=TIMEOUT
        )
        parts.append(runs)
        solved = (runs["status"] == "optimal").groupby(runs["method"], sort=False).mean()
        if not (methods := list(solved.index[solved > 0.5])):
            break
    return pd.concat(parts, ignore_index=True)


if __name__ == "__main__":
    conduct(study)
