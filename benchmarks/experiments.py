"""What the lab itself costs: its overhead a run, and a report's time and memory.

python benchmarks/experiments.py overhead [--runs 1000]
python benchmarks/experiments.py against FOLDER [--runs 400] [--rounds 7]
python benchmarks/experiments.py report [--rows 10000 100000]
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import clausework
from clausework.experiments.journal import open_journal
from clausework.experiments.planning.plan import make_plan
from clausework.experiments.planning.spec import read_spec
from clausework.worker.system import peak_bytes

SPEC = """
task = "unique"
methods = ["sat/block-position/cadical195", "sat/block-position/glucose4", "textbook/dp", "auto"]
timeout = 10
repeats = 5

[[instances]]
generate = "nonogram"
size = ["6x6", "7x7"]
seeds = {seeds}
"""
RUNS_PER_SEED = 4 * 5 * 2


def overhead(runs: int) -> None:
    """Wall time between the ends of runs, less the methods' own time."""
    puzzles = [clausework.generate("nonogram", 5, seed) for seed in range(runs // 10)]
    for method in ("sat/block-position", "native/dp"):
        ends: list[float] = []
        start = time.perf_counter()
        table = clausework.compare(
            puzzles,
            method,
            memory="1G",
            repeats=10,
            progress=lambda *_, ends=ends: ends.append(time.perf_counter()),
        )
        whole, own = time.perf_counter() - start, table["total_seconds"].mean()
        between = (ends[-1] - ends[1]) / (len(ends) - 2)
        print(
            f"{method}: {len(table)} runs, overhead {1000 * (between - own):.1f} ms a run, "
            f"{1000 * (whole / len(table) - own):.1f} ms with start-up"
        )


def against(folder: Path, runs: int, rounds: int) -> None:
    """The median overhead beside that of the checkout in that folder. They take turns."""
    here = Path(clausework.__file__).parents[1]
    times: dict[str, dict[Path, list[float]]] = {}
    for package in [here, folder.resolve()] * rounds:
        command = [
            sys.executable,
            package / "benchmarks/experiments.py",
            "overhead",
            f"--runs={runs}",
        ]
        said = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(package)})
        for method, figure in re.findall(r"(\S+): .*overhead ([\d.]+)", said.decode()):
            times.setdefault(method, {}).setdefault(package, []).append(float(figure))
    for method, by_package in times.items():
        ours, theirs = map(statistics.median, by_package.values())
        print(f"{method}: {ours:.1f} ms / {theirs:.1f} ms = {ours / theirs:.2f}")


def write_journal(folder: Path, rows: int) -> None:
    """A real plan with made-up results, a few of them timeouts."""
    (folder / "spec.toml").write_text(SPEC.format(seeds=rows // RUNS_PER_SEED))
    plan, rng = make_plan(read_spec(folder / "spec.toml", {})), Random(0)
    with open_journal(folder) as journal:
        journal.append("plan", plan.record)
        for trial in plan.trials:
            seconds = min(rng.lognormvariate(-2, 2), 10)
            result = {
                "status": "unique" if seconds < 10 else "timeout",
                **{f"{part}_seconds": seconds / 2 for part in ("encode", "solve", "cpu")},
                **{name: rng.randrange(10**6) for name in ("variables", "clauses", "conflicts")},
                **{"total_seconds": seconds, "peak_memory_mb": 5.0, "host": "h", "cpu": "c"},
            }
            journal.append("run", {"run": trial.labels["run"], "timeout": 10, **result})


def report(sizes: list[int]) -> None:
    for rows in sizes:
        with tempfile.TemporaryDirectory() as folder:
            # In another process, because a child inherits its parent's peak memory.
            subprocess.run([sys.executable, __file__, "journal", folder, str(rows)], check=True)
            start = time.perf_counter()
            command = [sys.executable, "-m", "clausework", "report", folder]
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
            seconds = time.perf_counter() - start
            if status:
                sys.exit("the report failed")
            page = Path(folder, "report.html").stat().st_size
            print(
                f"{rows:>7,} rows: {seconds:.1f} s, {peak_bytes(usage) / 2**20:.0f} MiB, "
                f"report.html {page / 2**20:.1f} MiB"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parts = parser.add_subparsers(dest="part", required=True)
    parts.add_parser("overhead").add_argument("--runs", type=int, default=1000)
    other = parts.add_parser("against", help="the overhead beside another version's")
    other.add_argument("folder", type=Path)
    other.add_argument("--runs", type=int, default=400)
    other.add_argument("--rounds", type=int, default=7)
    parts.add_parser("report").add_argument("--rows", type=int, nargs="+", default=[10**4, 10**5])
    journal = parts.add_parser("journal", help="only write a journal of so many rows")
    journal.add_argument("folder", type=Path)
    journal.add_argument("rows", type=int)
    arguments = parser.parse_args()
    if arguments.part == "overhead":
        overhead(arguments.runs)
    elif arguments.part == "against":
        against(arguments.folder, arguments.runs, arguments.rounds)
    elif arguments.part == "report":
        report(arguments.rows)
    else:
        write_journal(arguments.folder, arguments.rows)


if __name__ == "__main__":
    main()
