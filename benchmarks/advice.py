"""How often the advice of `explain` helps.

    python benchmarks/advice.py [--fitted] [FAMILY...]

`explain` sees one search of each instance, of at most 5,000 conflicts. The method and each piece of
advice then answer the instance under three other shuffles, within 20,000 conflicts each. Counted
work is the geometric mean of conflicts and propagations over those runs. Advice helps if it divides
that by 1.25, and hurts if it multiplies it by as much. Three more shuffles show what luck does.
The instances played no part in choosing the rules; for work on those, use `--fitted`.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise, product
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import clausework
from clausework import Builder, encoding, family, generate

EXAMPLES = Path(__file__).parent.parent / "examples"
GAIN, EXPLAINED_CONFLICTS, MOST_CONFLICTS = 1.25, 5000, 20_000
SHUFFLES, OTHER_SHUFFLES = (1, 2, 3), (4, 5, 6)


@family("bins")
@dataclass(frozen=True)
class Bins:
    sizes: tuple[int, ...]
    bins: int
    capacity: int

    def domains(self) -> dict[int, range]:
        return dict.fromkeys(range(len(self.sizes)), range(self.bins))

    def fault(self, place: dict[int, int]) -> str | None:
        loads = (sum(self.sizes[i] for i in place if place[i] == b) for b in range(self.bins))
        return "a bin is too full" if max(loads) > self.capacity else None

    @classmethod
    def generate(cls, rng: Any, items: int = 12, bins: int = 4) -> "Bins":
        sizes = tuple(rng.randint(10, 40) for _ in range(items))
        return cls(sizes, bins, (sum(sizes) - 1) // bins)


@encoding("bins", "loads")
def loads(puzzle: Bins, cnf: Builder) -> Any:
    place = cnf.integers("place", puzzle.domains())
    with cnf.group("capacity"):
        for b in range(puzzle.bins):
            inside = [cnf.define(x == b) for x in place.values()]
            cnf.at_most(inside, puzzle.capacity, puzzle.sizes)
    return place


@family("golomb")
@dataclass(frozen=True)
class Golomb:
    marks: int
    length: int

    def domains(self) -> dict[int, range]:
        return dict.fromkeys(range(self.marks), range(self.length + 1))

    def fault(self, mark: dict[int, int]) -> str | None:
        distances = [mark[b] - mark[a] for a, b in combinations(range(self.marks), 2)]
        is_ruler = min(distances) > 0 and len(set(distances)) == len(distances)
        return None if is_ruler else "the marks are out of order, or a distance is repeated"


@encoding("golomb", "marks")
def marks(puzzle: Golomb, cnf: Builder, implied: bool = False) -> Any:
    mark = cnf.integers("mark", puzzle.domains())
    for a, b in pairwise(mark.values()):
        cnf.require(a < b)
    cnf.all_different(b - a for a, b in combinations(mark.values(), 2))
    with cnf.group("room for the marks between", redundant=True):
        for a, b in combinations(mark, 2) if implied else ():
            cnf.require(mark[b] - mark[a] >= (b - a) * (b - a + 1) // 2)
    return mark


@family("tour")
@dataclass(frozen=True)
class Tour:
    """A closed knight's tour."""

    rows: int
    columns: int

    def atoms(self) -> list[Any]:
        cells = list(product(range(self.rows), range(self.columns)))
        return [(a, b) for a in cells for b in cells if abs((a[0] - b[0]) * (a[1] - b[1])) == 2]

    def fault(self, moves: Any) -> str | None:
        after, cell, seen = dict(moves), (0, 0), set()
        while cell in after and cell not in seen:
            seen.add(cell)
            cell = after[cell]
        is_tour = cell == (0, 0) and len(seen) == len(moves) == self.rows * self.columns
        return None if is_tour else "the moves are no tour"


@encoding("tour", "moves")
def moves(puzzle: Tour, cnf: Builder) -> Any:
    cnf.circuit(move := cnf.variables("move", puzzle.atoms()))
    return move


class Case(NamedTuple):
    family: str
    method: str
    puzzle: Any
    task: str = "solve"


def cases(fitted: bool) -> Iterator[Case]:
    for name in ("colouring", "cover", "job_shop", "packing", "ramsey", "schur", "waerden"):
        clausework.load_plugin(EXAMPLES / f"{name}.py")

    def case(name: str, method: str, task: str = "solve", **options: Any) -> Case:
        return Case(name, f"sat/{method}", generate(name, seed=0 if fitted else 2, **options), task)

    if fitted:
        yield case("colouring", "differ", n=40, density=0.5, k=7)
        yield case("colouring", "differ:integer=log", n=70, density=0.2, k=5)
        yield case("schur", "direct", n=43, k=4)
        yield case("ramsey", "direct", n=9, s=3, t=4)
        yield case("waerden", "direct", n=27, lengths="3,3,3")
        yield case("packing", "direct", radius=3, k=7, centre=3)
        yield case("cover", "edges", vertices=40, density=0.15)
        yield case("job-shop", "starts", size=6)
        yield case("job-shop", "starts:integer=log", size=5)
        yield case("bins", "loads", items=10, bins=4)
        yield case("bins", "loads:linear=adder", items=10, bins=3)
        yield Case("golomb", "sat/marks", Golomb(7, 24))
        yield Case("tour", "sat/moves", Tour(8, 8))
        yield Case("tour", "sat/moves:circuit=unary", Tour(6, 6))
        yield case("jigsaw", "edge-labels", "unique", size="5x5", shapes=3)
        yield case("berlekamp", "per-bulb", size="8x8")
        yield case("berlekamp", "row-switches", size="11x11")
        yield case("nonogram", "block-position", "unique", size="20x20")
        yield case("jigsaw", "edge-labels:amo=bitwise", "unique", size="5x5", shapes=3)
        yield case("packing", "direct", radius=4, k=7, centre=4)
        yield case("nonogram", "block-position:amo=bitwise", "unique", size="22x22")
        yield case("berlekamp", "prefix-bounds", size="13x13")
        return
    yield case("colouring", "differ", n=55, density=0.35, k=6)
    yield case("colouring", "differ", n=110, density=0.09, k=4)
    yield case("schur", "direct", n=45, k=4)
    yield case("schur", "direct", n=110, k=5)
    yield case("ramsey", "direct", n=14, s=3, t=5)
    yield case("ramsey", "direct", n=16, s=4, t=4)
    yield case("waerden", "direct", n=40, lengths="2,4,4")
    yield case("waerden", "direct", n=58, lengths="3,8")
    yield case("packing", "direct", radius=4, k=7, centre=6)
    yield case("packing", "direct", radius=4, k=8, centre=5)
    yield case("cover", "edges", vertices=50, density=0.14)
    yield case("job-shop", "starts", size=7)
    yield case("job-shop", "starts:integer=log", size=6)
    yield case("bins", "loads", items=13, bins=5)
    yield case("bins", "loads", items=15, bins=4)
    yield Case("golomb", "sat/marks", Golomb(8, 31))
    yield Case("golomb", "sat/marks:implied=true", Golomb(8, 35))
    yield Case("tour", "sat/moves", Tour(8, 11))
    yield Case("tour", "sat/moves", Tour(4, 10))
    yield case("jigsaw", "edge-labels", "unique", size="6x5", shapes=4)
    yield case("jigsaw", "placement-rotation", "unique", size="5x5", shapes=3)
    yield case("berlekamp", "per-bulb", size="9x9")
    yield case("berlekamp", "row-switches", size="12x12")
    yield case("nonogram", "block-position", "unique", size="25x25")
    yield case("nonogram", "block-position:amo=seqcounter", "unique", size="24x24")


class Work(NamedTuple):
    conflicts: float
    propagations: float
    seconds: float

    def gain_over(self, other: "Work") -> "Work":
        return Work(*(theirs / ours for ours, theirs in zip(self, other, strict=True)))

    @property
    def counted(self) -> float:
        return geometric_mean([self.conflicts, self.propagations])


def work(case: Case, method: str, seeds: tuple[int, ...], answers: set[Any]) -> Work:
    """A run that spends its budget counts with the work that it has done."""
    ask = getattr(clausework, case.task)
    runs = [ask(case.puzzle, method, seed=seed, max_conflicts=MOST_CONFLICTS) for seed in seeds]
    for run in runs:
        if run.reason != "exhausted":
            answers.add((run.status, run.learnt.get("lower_bound")))
        if len(answers) > 1 or not all(status.answered for status, _ in answers):
            raise SystemExit(f"{method} changes the answer, or gives none: {answers}")
    each = [(r.stats["conflicts"] + 1, r.stats["propagations"] + 1, r.cpu_seconds) for r in runs]
    return Work(*map(geometric_mean, zip(*each, strict=True)))


def judged(case: Case) -> tuple[Work, list[Work]] | None:
    """The gains of luck, and of each piece of advice; None if there is no advice."""
    settings = {"task": case.task, "max_conflicts": EXPLAINED_CONFLICTS}
    [found] = clausework.explain(case.puzzle, case.method, **settings).values()
    print(f"{case.family}, {case.method}: {found.outcome.status}, {len(found.advice)} to try")
    if not found.advice:
        return None
    answers: set[Any] = set()
    plain = work(case, case.method, SHUFFLES, answers)

    def gain(title: str, method: str, seeds: tuple[int, ...]) -> Work:
        ratios = work(case, method, seeds, answers).gain_over(plain)
        print(f"  {title:<72}" + "".join(f"{ratio:>13.2f}" for ratio in ratios), flush=True)
        return ratios

    luck = gain("other shuffles", case.method, OTHER_SHUFFLES)
    return luck, [gain(advice.method, advice.method, SHUFFLES) for advice in found.advice]


def report(title: str, gains: list[Work]) -> None:
    if gains:
        helps = sum(gain.counted >= GAIN for gain in gains)
        hurts = sum(gain.counted <= 1 / GAIN for gain in gains)
        mean = geometric_mean(gain.counted for gain in gains)
        seconds = geometric_mean(gain.seconds for gain in gains)
        print(
            f"{title}: of {len(gains)}, {helps} help and {hurts} hurt; "
            f"mean gain {mean:.2f} in counted work, and {seconds:.2f} in CPU time"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("families", nargs="*")
    parser.add_argument("--fitted", action="store_true", help="the instances that chose the rules")
    given = parser.parse_args()
    chosen = [c for c in cases(given.fitted) if c.family in (given.families or [c.family])]
    print(f"{'gain in':<74}{'conflicts':>13}{'propagations':>13}{'CPU time':>13}")
    results = list(filter(None, map(judged, chosen)))
    advised = [gains for _, gains in results]
    families = len({case.family for case in chosen})
    print(f"\n{len(chosen)} instances of {families} families; {len(advised)} got advice")
    report("the first advice", [gains[0] for gains in advised])
    report("the best advice", [max(gains, key=lambda gain: gain.counted) for gains in advised])
    report("all advice", [gain for gains in advised for gain in gains])
    report("other shuffles", [luck for luck, _ in results])


if __name__ == "__main__":
    main()
