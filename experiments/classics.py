"""Schur, van der Waerden and Ramsey numbers with proofs, and what makes such proofs quick.

The published numbers are the standard ones. The packing colouring, its plus encoding and its
symmetry breaking are from Subercaseaux and Heule, TACAS 2023. The families are in `examples/`.

Proofs are checked by cake_lpr or drat-trim, if one is on the PATH, and otherwise by dratify.
"""

import shutil
import sys

import pandas as pd
from study import ROOT, Study, agreement, conduct

import clausework
from clausework.experiments import tables

BROKEN = ":symmetry-breaking=true"
#: The family, its options and the published value, from easy to hard.
NUMBERS = {
    "S(3)": ("schur", {"k": 3}, 13),
    "W(2;4)": ("waerden", {"lengths": "4,4"}, 35),
    "R(3,5)": ("ramsey", {"s": 3, "t": 5}, 14),
    "W(3;3)": ("waerden", {"lengths": "3,3,3"}, 27),
    "R(4,4)": ("ramsey", {"s": 4, "t": 4}, 18),
    "S(4)": ("schur", {"k": 4}, 44),
    "w(3,10)": ("waerden", {"lengths": "3,10"}, 97),
}
#: By family, its plain encoding and any other.
ENCODINGS = {"packing": ["direct", "plus"], "schur": ["direct"], "ramsey": ["direct"]}
#: All are unsolvable.
HARD = {
    "packing, radius 5, 9 colours": ("packing", {"radius": 5, "k": 9, "centre": 5}),
    "R(4,4) ≤ 18": ("ramsey", {"n": 18, "s": 4, "t": 4}),
    "S(4) < 45": ("schur", {"n": 45, "k": 4}),
}
EASY = {
    "packing, radius 3, 6 colours": ("packing", {"radius": 3, "k": 6, "centre": 3}),
    "R(3,3) ≤ 6": ("ramsey", {"n": 6, "s": 3, "t": 3}),
}
SEARCH_SECONDS, RUN_SECONDS = 600, 30


def study(this: Study) -> None:
    for family in ("packing", "ramsey", "schur", "waerden"):
        clausework.load_plugin(ROOT / "examples" / f"{family}.py")
    this.table("numbers", proved_numbers(this))
    this.table("effects", effects(this))


def proved_numbers(this: Study) -> pd.DataFrame:
    checker = next(filter(shutil.which, ["cake_lpr", "drat-trim"]), "dratify")
    rows = []
    for name, (family, options, published) in list(NUMBERS.items())[: this.pick(len(NUMBERS), 2)]:
        print(f"{this.results.name}: {name}", file=sys.stderr)
        folder, method = this.journals / "certificates" / name, f"sat/direct{BROKEN}"
        found = clausework.threshold(
            family, "n", 2, method=method, proof=folder, timeout=SEARCH_SECONDS, **options
        )
        if found.stopped not in (None, "timeout"):
            raise clausework.CheckFailed(f"{name}: {found.stopped}")
        trusts = []
        for side, certificate in found.proofs.items():
            puzzle = clausework.generate(family, n=getattr(found, side), **options)
            if not (verdict := clausework.verify(puzzle, certificate, checker=checker)):
                raise clausework.CheckFailed(f"{certificate}: {verdict.reason}")
            trusts += verdict.trusts
        # A Schur number is the last n that is solvable; the others are the first that is not.
        value = (found.solvable if family == "schur" else found.unsolvable) if found else None
        rows.append(
            {
                "number": name,
                "solvable at": found.solvable,
                "unsolvable at": found.unsolvable,
                "published": published,
                "agreement": agreement(value, published),
                "proof accepted by": checker if "unsolvable" in found.proofs else "",
                "trusts": ", ".join(trusts),
            }
        )
    return pd.DataFrame(rows).astype({"solvable at": "Int64", "unsolvable at": "Int64"})


def effects(this: Study) -> pd.DataFrame:
    """Seconds to refute, and the gain from each change while the other stays as it is."""
    rows, notes = [], []
    for name, (family, options) in this.pick(HARD, EASY).items():
        encodings = ENCODINGS[family]
        methods = [f"sat/{each}{more}/cadical195" for each in encodings for more in ("", BROKEN)]
        puzzles = {name: clausework.generate(family, **options)}
        runs = this.compare(family, puzzles, methods, timeout=RUN_SECONDS, repeats=this.pick(3, 1))
        if not set(runs["status"]) <= {"unsolvable", "timeout"}:
            raise clausework.CheckFailed(f"{name}: a run gave neither unsolvable nor a timeout")
        times = tables.times(runs)
        # That only some methods break symmetry is what the columns say.
        notes += [f"{name}: {note}" for note in times.attrs["notes"] if BROKEN not in note]
        for encoding, plain, broken in zip(encodings, methods[::2], methods[1::2], strict=True):
            row = {"problem": name, "encoding": encoding}
            row["seconds"], row["with breaking"] = (
                str(times.loc[name, m]) for m in (plain, broken)
            )
            row["gain by breaking"] = gain(runs, plain, broken)
            if encoding != encodings[0]:
                row["gain by encoding"] = gain(runs, methods[0], plain)
                row["gain by encoding, both with breaking"] = gain(runs, methods[1], broken)
            rows.append(row)
    table = pd.DataFrame(rows).fillna("")
    table.attrs["notes"] = notes
    return table


def gain(runs: pd.DataFrame, before: str, after: str) -> str:
    """A geometric mean over the seeds. Unfinished runs make it a bound."""
    (row,) = tables.ratio(runs, before, after).itertuples()
    if row.bound == "none":
        return "unknown"
    return f"{row.bound} {row.ratio:.3g}".removeprefix("exact ")


if __name__ == "__main__":
    conduct(study)
