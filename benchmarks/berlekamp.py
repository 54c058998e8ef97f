"""Time the Berlekamp solvers against their baselines. Each part compares within one run.

python benchmarks/berlekamp.py random [--kmn PATH]   kmn-programming and plain branch and bound
python benchmarks/berlekamp.py weights [--kmn PATH]  weighted boards against plain ones, and against
    [--matrix FILE...]                               kmn-programming, also on its own matrices
python benchmarks/berlekamp.py paley                 plain branch and bound on Paley 32
python benchmarks/berlekamp.py threads               two threads against one
python benchmarks/berlekamp.py reach [METHOD...]     the largest random n x n proved in the limit
python benchmarks/berlekamp.py prefix [--boards N]   the prefix encodings against those without
python benchmarks/berlekamp.py presses               prefix bounds against per-bulb with k presses,
    [--released PATH]                                and with free ones against an earlier release
python benchmarks/berlekamp.py large                 best board and bound on 1000 x 1000
python benchmarks/berlekamp.py radius                R(1..12) and 5 x 15
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import clausework

#: Where the climb of `reach` starts: a size that the method proves with ease.
FIRST_SIZES = {
    "textbook/brute-force": 9,
    "textbook/row-sets": 20,
    "z3/bitvector:strategy=linear": 8,
    "z3/bitvector:strategy=bisection": 8,
    "z3/bitvector": 11,
    "z3/bitvector-rows": 12,
    "z3/bitvector-prefix": 16,
    "z3/pseudo-boolean": 10,
    "sat/per-bulb": 14,
    "sat/per-bulb/rc2": 13,
    "sat/row-switches": 17,
    "sat/row-switches/rc2": 12,
    "sat/prefix-bounds": 30,
    "native/enumerate": 35,
    "native/branch-and-bound:bound=suffix-optima": 45,
    "native/branch-and-bound": 60,
}
#: The board's size, its presses, the method and its rival.
PREFIX_RACES = [
    (20, None, "sat/prefix-bounds", "sat/row-switches"),
    (16, None, "z3/bitvector-prefix", "z3/bitvector-rows"),
]
PRESSES_RACES = [
    (20, 20, "sat/prefix-bounds", "sat/per-bulb"),
    (16, 7, "sat/prefix-bounds", "sat/per-bulb"),
]
WEIGHTED_BOARDS = 20


def ours(puzzle, method="auto", **settings):
    outcome = clausework.solve(puzzle, method, **settings)
    if outcome.status != "optimal":
        raise SystemExit(f"{method}: {outcome.status}: {outcome.reason}")
    return outcome.solutions[0].lit, outcome.seconds.total


def plain(puzzle):
    import berlekamp_plain

    berlekamp_plain.solve(clausework.generate("berlekamp", (4, puzzle.width)))  # compiles
    start = time.perf_counter()
    lit, _ = berlekamp_plain.solve(puzzle)
    return lit, time.perf_counter() - start


def kmn(puzzle, program):
    """With its defaults, on one thread. Its time includes a few milliseconds of start-up."""
    with tempfile.TemporaryDirectory() as folder:
        matrix = Path(folder, "matrix.txt")
        rows = (" ".join(map(str, row)) for row in puzzle.entries)
        matrix.write_text("\n".join(rows) + "\n")
        start = time.perf_counter()
        printed = subprocess.check_output([program, matrix, "--silent"], text=True)
        seconds = time.perf_counter() - start
    return (puzzle.total - int(printed.split()[-1])) // 2, seconds


def race(puzzles, solvers, repeats):
    """Print each solver's best of the repeats, which take turns, and its ratio to the first."""
    print(f"{'':<16}{'lit':>6}", *(f"{name:>12}" for name in solvers))
    totals = [0.0] * len(solvers)
    for name, puzzle in puzzles.items():
        runs = [[solver(puzzle) for solver in solvers.values()] for _ in range(repeats)]
        optima = {lit for run in runs for lit, _ in run}
        if len(optima) > 1:
            raise SystemExit(f"{name}: the solvers disagree: {runs}")
        best = [min(seconds for _, seconds in own) for own in zip(*runs, strict=True)]
        totals = [total + seconds for total, seconds in zip(totals, best, strict=True)]
        print(
            f"{name:<16}{optima.pop():>6}", *(f"{seconds:>12.3f}" for seconds in best), flush=True
        )
    print(f"{'total':<22}", *(f"{total:>12.3f}" for total in totals))
    print(f"{'ratio':<22}", *(f"{total / totals[0]:>12.2f}" for total in totals))


def random_boards(arguments):
    solvers = {"auto": ours, "plain": plain}
    if arguments.kmn:
        solvers["kmn"] = lambda puzzle: kmn(puzzle, arguments.kmn)
    sizes = range(36, 47, 2)
    puzzles = {f"random {n}": clausework.generate("berlekamp", n, arguments.seed) for n in sizes}
    race(puzzles, solvers, arguments.repeats)


def weights(arguments):
    """Boards of one size differ tenfold in their times, so the first part takes many."""
    print(f"{'52x52, seed':<16}{'plain':>12}{'weights':>12}")
    rows = []
    for seed in range(arguments.seed, arguments.seed + WEIGHTED_BOARDS):
        boards = (clausework.generate("berlekamp", 52, seed, weights=most) for most in (0, 100))
        rows.append([ours(board)[1] for board in boards])
        print(f"{seed:<16}", *(f"{seconds:>11.3f}" for seconds in rows[-1]), flush=True)
    for name, summary in (("total", sum), ("geometric mean", statistics.geometric_mean)):
        without, weighted = map(summary, zip(*rows, strict=True))
        print(f"{name:<16} {without:>11.3f} {weighted:>11.3f}   ratio {weighted / without:.2f}")
    if not arguments.kmn:
        return
    solvers = {"auto": ours, "kmn": partial(kmn, program=arguments.kmn)}
    generate = partial(clausework.generate, "berlekamp", seed=arguments.seed, weights=100)
    race({f"random {n}": generate(n) for n in range(36, 45, 2)}, solvers, arguments.repeats)
    with tempfile.TemporaryDirectory() as folder:
        sample = Path(folder, "sample 7")  # Fishburn and Reeds' matrix of order 42
        subprocess.run([arguments.kmn, "sample", "7", "--output", sample], check=True)
        for path in [*arguments.matrix, sample]:
            race({path.name: clausework.read(path, format="weights")}, solvers, arguments.repeats)


def paley(arguments):
    puzzle = clausework.generate("berlekamp", 32, kind="paley")
    race({"Paley 32": puzzle}, {"auto": ours, "plain": plain}, arguments.repeats)


def threads(arguments):
    for name, method, puzzle in (
        (
            "random 50",
            "native/branch-and-bound",
            clausework.generate("berlekamp", 50, arguments.seed),
        ),
        ("Paley 32", "native/enumerate", clausework.generate("berlekamp", 32, kind="paley")),
    ):
        print(method)
        two, one = (partial(ours, method=method, threads=count) for count in (2, 1))
        race({name: puzzle}, {"two threads": two, "one": one}, arguments.repeats)


def reach(arguments):
    """Climb until the first board that is not proved in time."""
    for method in arguments.methods or FIRST_SIZES:
        n, proved = arguments.first or FIRST_SIZES.get(method, 4), "none"
        while True:
            puzzle = clausework.generate("berlekamp", n, arguments.seed)
            outcome = clausework.solve(puzzle, method, timeout=arguments.timeout)
            if outcome.status != "optimal":
                break
            n, proved = n + 1, f"{n} in {outcome.seconds.total:.1f} s"
        print(f"{method:<46}{proved}", flush=True)


def within(puzzle, timeout, method):
    """The optimum and the seconds. A timeout gives None and its limit."""
    outcome = clausework.solve(puzzle, method, timeout=timeout)
    if outcome.status == "unknown":
        return None, timeout
    if outcome.status != "optimal":
        raise SystemExit(f"{method}: {outcome.status}: {outcome.reason}")
    return outcome.solutions[0].lit, outcome.seconds.total


def within_checkout(puzzle, timeout, method, checkout):
    """The same, by the package that lies in that folder."""
    if not Path(checkout, "clausework", "__init__.py").is_file():
        raise SystemExit(f"{checkout} is no checkout of Clausework")
    command = [sys.executable, "-m", "clausework", "solve", "-", "--json"]
    command += ["--method", method, "--timeout", str(timeout)]
    board = json.dumps(puzzle.to_json())
    done = subprocess.run(command, input=board, capture_output=True, text=True, cwd=checkout)
    outcome = json.loads(done.stdout or "{}")
    if outcome.get("status") == "unknown":
        return None, timeout
    if outcome.get("status") != "optimal":
        raise SystemExit(f"{checkout}: {outcome.get('reason') or done.stderr}")
    return outcome["solutions"][0]["lit"], outcome["seconds"]["total"]


def race_formulations(arguments, n, k, solvers):
    """Geometric means over random boards. A timeout counts as its limit."""
    boards = f"{n}x{n}" if k is None else f"{n}x{n}, k={k}"
    print(f"{f'{boards}, seed':<20}", *(f"{name:>22}" for name in solvers))
    rows = []
    for seed in range(arguments.seed, arguments.seed + arguments.boards):
        puzzle = clausework.generate("berlekamp", n, seed, presses=k)
        runs = [solver(puzzle, arguments.timeout) for solver in solvers.values()]
        if len({lit for lit, _ in runs} - {None}) > 1:
            raise SystemExit(f"seed {seed}: the methods disagree")
        rows.append([seconds for _, seconds in runs])
        print(f"{seed:<20}", *(f"{seconds:>22.2f}" for seconds in rows[-1]), flush=True)
    means = [statistics.geometric_mean(own) for own in zip(*rows, strict=True)]
    print(f"{'geometric mean':<20}", *(f"{mean:>22.2f}" for mean in means))
    print(f"{'ratio':<20}", *(f"{mean / means[0]:>22.1f}" for mean in means))


def prefix(arguments, races=PREFIX_RACES):
    for n, k, *methods in races:
        race_formulations(arguments, n, k, {m: partial(within, method=m) for m in methods})


def presses(arguments):
    prefix(arguments, PRESSES_RACES)
    if arguments.released:
        method = "sat/prefix-bounds"
        earlier = partial(within_checkout, method=method, checkout=arguments.released)
        solvers = {method: partial(within, method=method), "as released": earlier}
        race_formulations(arguments, 28, None, solvers)


def large(arguments):
    for size in ("100x100", "1000x1000", "12x1000"):
        puzzle = clausework.generate("berlekamp", size, arguments.seed)
        outcome = clausework.solve(puzzle, timeout=arguments.timeout)
        facts = outcome.method, outcome.status, outcome.solutions[0].lit, dict(outcome.learnt)
        print(size, *facts, f"{outcome.seconds.total:.3f} s", flush=True)


def radius(arguments):
    for size in [*range(1, 13), "5x15"]:
        result = clausework.berlekamp.radius(size)
        print(size, f"{result.lower}..{result.upper}", f"{result.seconds:.3f} s", flush=True)


PARTS = {
    "random": random_boards,
    **{f.__name__: f for f in (weights, paley, threads, reach, prefix, presses, large, radius)},
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("methods", nargs="*", help="for reach; by default all")
    parser.add_argument("--kmn", help="the executable of istvanmarton/kmn-programming")
    parser.add_argument("--matrix", nargs="+", type=Path, default=[], help="such as its Wmat44.txt")
    parser.add_argument("--released", help="for presses: a checkout of an earlier release")
    parser.add_argument("--seed", type=int, help="by default 1; for prefix and presses, fresh")
    parser.add_argument("--boards", type=int, default=3, help="for those two: how many of a size")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=20)
    parser.add_argument("--first", type=int, help="for reach: the size to start from")
    arguments = parser.parse_args()
    if arguments.seed is None:
        arguments.seed = random.randrange(10**6) if arguments.part in ("prefix", "presses") else 1
    PARTS[arguments.part](arguments)


if __name__ == "__main__":
    main()
