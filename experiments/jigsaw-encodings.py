"""Jigsaw encodings with and without a declared order, Heule's groups, and published counts.

The sizes were counted in the formulas of Heule 2008, "Solving edge-matching problems with
satisfiability solvers". Owen's count for 7x7 is second-hand.
"""

from itertools import product

import pandas as pd
from study import Study, agreement, conduct

import clausework
from clausework.experiments import plots, tables

#: Every method of the comparison pins a corner, as the backtracker does by default.
PINNED = ":symmetry-breaking=true"
ENCODINGS = ["placement-rotation", "edge-labels", "piece-classes", "tiles"]
DECLARED = "cadical195:branching=declared"
LABELS = {
    **{f"sat/{name}{PINNED}/cadical195": name for name in ENCODINGS},
    **{f"sat/{name}{PINNED}/{DECLARED}": f"{name} in order" for name in ENCODINGS},
    **{
        f"sat/tables:integer={name}{PINNED}/cadical195": f"tables, {name}"
        for name in ("order", "direct", "log")
    },
    f"z3/seams{PINNED}": "z3/seams",
    "native/backtrack": "native/backtrack",
}
REDUNDANT_GROUPS = ["explicit-one-to-one", "forbidden-colours"]
VARIANTS = {
    "compact": "sat/edge-labels:forbidden-colours=false:one-to-one=false/cadical195",
    "explicit one-to-one": "sat/edge-labels:forbidden-colours=false/cadical195",
    "forbidden colours": "sat/edge-labels:one-to-one=false/cadical195",
    "all": "sat/edge-labels/cadical195",
}
#: By board: the variables, the clauses of each variant, and how many of those are repeats.
HEULE = {
    "em_7_3_6": (1473, [11563, 22887, 19063, 30387], 350),
    "em_7_4_8": (1617, [14513, 25837, 25913, 37237], 450),
    "em_8_4_5": (2420, [22340, 51668, 33572, 62900], 1296),
}
SIZE_REASON = "Heule's files state some clauses twice"
OWEN = {("owen1", "06x06"): 65, ("owen2", "06x06"): 40, ("owen1", "07x07"): 6297}
MACMAHON = 106_624


def study(this: Study) -> None:
    # A verdict on twelve comparisons takes nine boards, and more seeds do not replace them.
    sizes = this.pick(["07x04", "08x04", "09x04", "10x04", "06x05", "07x05", "06x06"], ["04x04"])
    boards = owen(this, "owen1", *sizes)
    if not this.quick:
        boards |= owen(this, "owen2", "06x06") | this.corpus("heule", "em_7_3_6*", "em_11_3_4*")
    baseline = f"sat/edge-labels{PINNED}/cadical195"
    runs, counted = this.race(boards, list(LABELS), baseline, labels=LABELS)
    this.table("order", effect_of_the_order(runs, counted))
    this.table("sizes", tables.sizes(runs[runs["encoding"].notna()], by_formula=True))
    this.plot("cactus", plots.cactus(runs))
    this.table("ablation", ablation(this))
    this.table("heule-sizes", heule_sizes(this))
    this.table("counts", counts(this))

    (board,) = owen(this, "owen2", "05x05").values()
    this.explain(board, [f"sat/edge-labels{PINNED}", f"sat/tiles{PINNED}/{DECLARED}"])


def owen(this: Study, corpus: str, *sizes: str) -> dict[str, clausework.Jigsaw]:
    """The two sets have files of the same names."""
    return {f"{corpus} {size}": this.corpus(corpus, f"*{size}*").popitem()[1] for size in sizes}


def effect_of_the_order(timed: pd.DataFrame, counted: pd.DataFrame) -> pd.DataFrame:
    """Each encoding in its declared order, over the same formula in the solver's own."""
    pairs = [(f"{name} in order", name) for name in ENCODINGS]
    return by_measure(seconds=tables.ratios(timed, pairs), conflicts=tables.ratios(counted, pairs))


def by_measure(**parts: pd.DataFrame) -> pd.DataFrame:
    """One table, with the notes of each part."""
    table = pd.concat(parts, names=["measure"])
    notes = [f"{name}: {note}" for name, part in parts.items() for note in part.attrs["notes"]]
    table.attrs = {"notes": notes}
    return table


def ablation(this: Study) -> pd.DataFrame:
    """The effort without Heule's redundant groups. A count leaves nothing to a lucky start."""
    sizes = this.pick(["10x03", "05x04", "06x04", "07x04", "08x04", "05x05", "06x05"], ["04x04"])
    boards = owen(this, "owen1", *sizes)
    boards |= owen(this, "owen2", *this.pick(["05x05"], []))
    whole = f"sat/edge-labels{PINNED}"
    dropped = [*REDUNDANT_GROUPS, "+".join(REDUNDANT_GROUPS)]
    methods = [whole, *(f"{whole}:drop={groups}" for groups in dropped)]
    settings = {"task": "count", "max_conflicts": 300_000}
    runs = this.compare("ablation", boards, methods, **settings)
    conflicts = tables.ablation(runs, measure="conflicts")
    return by_measure(seconds=tables.ablation(runs), conflicts=conflicts)


def heule_sizes(this: Study) -> pd.DataFrame:
    """The shared part, which only serves to read a board off a model, stands apart."""
    boards = this.corpus("heule", *(f"{name}*" for name in list(HEULE)[: this.pick(3, 1)]))
    rows = []
    for name, board in boards.items():
        published_variables, by_variant, repeated = HEULE[name]
        for (variant, encoding), published in zip(VARIANTS.items(), by_variant, strict=True):
            sizes = clausework.encode(board, encoding).stats
            variables = sizes["variables"] - sizes["shared_variables"]
            clauses = sizes["clauses"] - sizes["shared_clauses"]
            reason = SIZE_REASON if published - clauses == repeated else None
            rows.append(
                (
                    *(name, variant),
                    *(variables, published_variables, agreement(variables, published_variables)),
                    *(clauses, published, agreement(clauses, published, reason)),
                    *(sizes["shared_variables"], sizes["shared_clauses"]),
                )
            )
    columns = [
        f"{size}{kind}"
        for size in ("variables", "clauses")
        for kind in ("", " published", " agree")
    ]
    shared = ["further shared variables", "further shared clauses"]
    return pd.DataFrame(rows, columns=["board", "variant", *columns, *shared])


def counts(this: Study) -> pd.DataFrame:
    cases = {
        name: (board, "up-to-rotation", count)
        for (corpus, size), count in list(OWEN.items())[: this.pick(3, 1)]
        for name, board in owen(this, corpus, size).items()
    }
    if not this.quick:
        cases["MacMahon 4x6"] = macmahon(), "distinct", MACMAHON
    rows = []
    for name, (puzzle, convention, published) in cases.items():
        runs = this.compare(
            f"count {name}",
            {name: puzzle},
            ["auto"],
            task="count",
            convention=convention,
            timeout=3600,
        )
        ours = runs["count"][0] if runs["status"][0] == "counted" else None
        rows.append((name, convention, ours, published, agreement(ours, published)))
    columns = ["board", "convention", "count", "published", "agreement"]
    return pd.DataFrame(rows, columns=columns, dtype=object)


def macmahon() -> clausework.Jigsaw:
    """Every way to colour a square's edges in three colours, with one colour all round the rim."""
    squares = {min(e[i:] + e[:i] for i in range(4)) for e in product(range(3), repeat=4)}
    return clausework.Jigsaw(4, 6, sorted(squares), fit="equal", rim="uniform")


if __name__ == "__main__":
    conduct(study)
