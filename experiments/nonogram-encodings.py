"""Nonogram encodings, engines and native methods, on puzzles that need search.

Wolter's free puzzles need almost none, so they serve only to compare propagation.
"""

import pandas as pd
from study import Study, conduct

import clausework
from clausework.experiments import plots, tables

ENCODINGS = ["sat/block-position", "sat/automaton", "sat/order:cover=true", "sat/order"]
MODELS = [f"sat/integer-starts:integer={name}" for name in ("order", "direct", "log")]
FURTHER_ENGINES = ["glucose42", "kissat404", "cpsat"]
OTHERS = ["z3/block-start", "native/dp", "hybrid/order"]


def study(this: Study) -> None:
    methods = [*ENCODINGS, *MODELS, *(f"sat/order/{e}" for e in FURTHER_ENGINES), *OTHERS]
    settings = {"task": "unique", "repeats": this.pick(2, 1)}
    runs, _ = this.race(needing_search(this), methods, "sat/order/cadical195", **settings)
    this.table("sizes", tables.sizes(runs[runs["engine"] == "cadical195"]))
    this.plot("cactus", plots.cactus(runs))

    formulas = [*ENCODINGS, *MODELS, "sat/patterns"]
    deducers = [*formulas, "textbook/dp", "native/dp:level=lines", "native/dp"]
    drawn = this.corpus("wolter", this.pick("webpbn-*", "webpbn-00001*"))
    decided = this.compare("propagate", drawn, deducers, task="propagate", timeout=30)
    this.table("decided", tables.figures(decided, "decided"))
    this.table("strength", pd.DataFrame(map(strength, this.pick(formulas, formulas[:1]))))
    this.explain(dom(this.pick(10, 4)), ["sat/block-position", "sat/order"])


def needing_search(this: Study) -> dict[str, clausework.Nonogram]:
    """n-Dom, two of MiniZinc's, the hard end of a tournament set, and sparse random pictures."""
    puzzles = {f"{n}-Dom": dom(n) for n in this.pick(range(9, 13), [4])}
    if this.quick:
        return puzzles
    puzzles |= this.corpus("minizinc", "non_awful_2.*", "non_med_4.*")
    tournament = this.collection("tournament", "taai2011")
    puzzles |= dict(list(tournament.items())[-4:])
    for seed in range(4):
        puzzles[f"random 30x30 #{seed}"] = clausework.generate("nonogram", 30, seed, density=0.44)
    return puzzles


def dom(n: int) -> clausework.Nonogram:
    return clausework.generate("nonogram", 2 * n + 1, kind="dom")


def strength(encoding: str) -> dict[str, object]:
    """The share of what the complete line solver forces that unit propagation finds."""
    audit = clausework.audit("nonogram", encoding, quick=True)
    assert audit.propagation is not None
    return {
        "encoding": encoding,
        "forced values": audit.propagation.forced,
        "found": audit.propagation.found,
        "share": audit.propagation.strength,
    }


if __name__ == "__main__":
    conduct(study)
