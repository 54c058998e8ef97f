"""Gadgets beside the published ones, and what CaDiCaL's `factor` gains on a packing colouring.

    python benchmarks/gadgets.py [--effort E] [--seeds N] [gadgets] [factor]

The published sizes are those of GenPCE (Brain, Hadarean, Kroening and Martins, VMCAI 2016). The
targets are to reach those without auxiliaries in two seconds each, proved smallest, and those with
two in a minute. The colouring is the direct encoding of the diamond of radius 5, with 9 colours and
5 at the centre (Subercaseaux and Heule, TACAS 2023), which has no solution. Times are CPU seconds.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from itertools import combinations, product
from typing import Any

import clausework
from clausework.methods.names import resolve
from clausework.worker.run import Request, Run


def number(bits: Sequence[int]) -> int:
    return sum(bit << place for place, bit in enumerate(bits))


#: The variables, the relation, and the published sizes by the number of auxiliaries.
RELATIONS: dict[str, tuple[int, Callable[[Sequence[int]], bool], dict[int, int | None]]] = {
    "full adder": (5, lambda x: sum(x[:3]) == number(x[3:]), {0: 14}),
    "2x2-bit multiplier": (8, lambda x: number(x[:2]) * number(x[2:4]) == number(x[4:]), {0: 19}),
    "four bits plus twice a fifth": (
        8,
        lambda x: sum(x[:4]) + 2 * x[4] == number(x[5:]),
        {0: 76, 2: 57},
    ),
    "3-bit addition modulo 8": (
        9,
        lambda x: (number(x[:3]) + number(x[3:6])) % 8 == number(x[6:]),
        {0: 96, 2: 29},
    ),
    "at most 2 of 6": (6, lambda x: sum(x) <= 2, {0: None, 2: None}),
    "the sum of 7 bits": (10, lambda x: sum(x[:7]) == number(x[7:]), {0: None, 4: None}),
}


def gadgets(effort: float) -> None:
    print(f"{'':30}auxiliaries  published  clauses  smallest  seconds")
    for name, (n, relation, sizes) in RELATIONS.items():
        for auxiliaries, published in sizes.items():
            start = time.process_time()
            found = clausework.gadget(n, relation, auxiliaries, effort=effort)
            figures = f"{auxiliaries:11}{published or '':>11}{len(found.clauses):9}"
            proved = "proved" if found.smallest else ""
            print(f"{name:30}{figures}{proved:>10}{time.process_time() - start:9.2f}", flush=True)


def packing_colouring(radius: int, colours: int, centre: int) -> clausework.Builder:
    """Two cells of the colour c lie more than c apart."""
    cnf, span = clausework.Builder(), range(-radius, radius + 1)
    cells = [(x, y) for x, y in product(span, span) if abs(x) + abs(y) <= radius]
    has = cnf.variables("has", list(product(cells, range(1, colours + 1))))
    cnf.extend([has[cell, c] for c in range(1, colours + 1)] for cell in cells)
    for a, b in combinations(cells, 2):
        distance = abs(a[0] - b[0]) + abs(a[1] - b[1])
        cnf.extend([-has[a, c], -has[b, c]] for c in range(distance, colours + 1))
    cnf.add([has[(0, 0), centre]])
    return cnf


def refute(cnf: clausework.Builder, factor: int, seed: int) -> tuple[float, int]:
    engine = resolve(f"sat/order/cadical300:factor={factor}", "nonogram").engine
    counters: dict[str, Any] = {}
    run = Run(Request(seed=seed), send=lambda kind, said: kind == "stats" and counters.update(said))
    start = time.process_time()
    with engine.open(cnf, run) as session:
        if session.solve() is not None:
            raise SystemExit("a colouring was found, but there is none")
    return time.process_time() - start, counters["conflicts"]


def factoring(seeds: int) -> None:
    cnf = packing_colouring(5, 9, 5)
    print("seed  seconds  with factor  ratio  conflicts  with factor  ratio")
    for seed in range(seeds):
        (before, many), (after, few) = (refute(cnf, factor, seed) for factor in (0, 1))
        times = f"{before:9.1f}{after:13.1f}{before / after:7.1f}"
        print(f"{seed:4}{times}{many:11}{few:13}{many / few:7.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help="gadgets or factor; by default both")
    parser.add_argument("--effort", type=float, default=1)
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    parts = {"gadgets": lambda: gadgets(given.effort), "factor": lambda: factoring(given.seeds)}
    if unknown := set(given.parts) - set(parts):
        parser.error(f"unknown part {min(unknown)!r}")
    for name in given.parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
