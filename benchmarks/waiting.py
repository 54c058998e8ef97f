"""What a person waits for: whole commands, first uses, and the luck of the seed.

    python benchmarks/waiting.py DATA commands [--repeats 2] [--wall]
    python benchmarks/waiting.py DATA start --against FOLDER [--repeats 25] [--wall]
    python benchmarks/waiting.py DATA batch [--set taai2011]
    python benchmarks/waiting.py DATA seeds [--seeds 10] [--timeout 30] [--against FOLDER]
    python benchmarks/waiting.py DATA compiling [--against FOLDER]
    python benchmarks/waiting.py DATA budgets

DATA is the folder that holds `nonogram` and `jigsaw`. FOLDER holds another version of the package,
which is then measured too. Times are CPU seconds, those of a command's worker included.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import clausework
from clausework.methods.execution import Question
from clausework.methods.names import resolve
from clausework.worker.job import execute
from clausework.worker.run import Request

HERE = Path(clausework.__file__).parents[1]
#: The survey's puzzles count if plain SAT answers them within so many seconds.
EASY_SECONDS = 1.0

#: Prints the status and the seconds of each seed, as an experiment measures them.
SEEDS = """
import json, sys, clausework
path, seeds, timeout, threads = sys.argv[1], int(sys.argv[2]), float(sys.argv[3]), int(sys.argv[4])
settings = {"seed": list(range(seeds)), "timeout": timeout, "threads": threads}
runs = clausework.compare(path, "auto", task="unique", **settings)
print(json.dumps(runs[["status", sys.argv[5]]].values.tolist()))
"""
LOAD = "import sys, clausework.worker.run as r; [r.load(module) for module in sys.argv[1:]]"
KERNELS = {
    "nonogram": ["native.compiled", "native.beliefs"],
    "berlekamp": ["native.planning", "native.enumeration"],
    "jigsaw": ["native.backtracker", "native.batched", "native.frontier", "native.local_search"],
}


class Process(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    output: str


def python(*arguments: object, package: Path = HERE, empty_cache: bool = False) -> Process:
    def children() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | {"PYTHONPATH": str(package.resolve())}
        variables.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        if empty_cache:
            variables["NUMBA_CACHE_DIR"] = folder
        command = [sys.executable, *map(str, arguments)]
        cpu, wall = children(), time.perf_counter()
        done = subprocess.run(command, env=variables, cwd=folder, capture_output=True, text=True)
        if done.returncode not in (0, 3):
            sys.exit(done.stderr)
        return Process(children() - cpu, time.perf_counter() - wall, done.stdout)


def report(what: str, ours: float, theirs: float, target: float) -> None:
    verdict = "met" if ours <= target * theirs else "MISSED"
    print(
        f"{what}: {ours:.3g} / {theirs:.3g} = {ours / theirs:.2f} (at most {target:g}: {verdict})"
    )


def commands(arguments: argparse.Namespace) -> None:
    def best(*words: object, empty_cache: bool = False) -> tuple[float, Any]:
        runs = [
            python("-m", "clausework", *words, "--json", empty_cache=empty_cache)
            for _ in range(arguments.repeats)
        ]
        seconds = min(run.wall_seconds if arguments.wall else run.cpu_seconds for run in runs)
        return seconds, json.loads(runs[0].output)

    rows = []
    for path in sorted(arguments.data.glob("nonogram/wolter/webpbn-*")):
        order, expected = best(
            "unique", path, "--method", "sat/order", "--timeout", 5 * EASY_SECONDS
        )
        if order > EASY_SECONDS or expected["status"] == "unknown":
            continue
        (warm, outcome), (cold, _) = best("unique", path), best("unique", path, empty_cache=True)
        if outcome["status"] != expected["status"]:
            sys.exit(f"the methods disagree on {path.name}")
        times = f"sat/order {order:.2f}  auto {warm:.2f}  empty cache {cold:.2f}"
        print(f"{path.name:18} {times}  way {outcome['way']}, level {outcome['level']}", flush=True)
        rows.append((order, warm, cold))
    order, warm, cold = map(sum, zip(*rows, strict=True))
    report(f"auto / sat/order, on {len(rows)} puzzles", warm, order, 1)
    report("auto with an empty cache / sat/order", cold, order, 1.5)

    example = best("solve", "example:berlekamp")[0]
    with tempfile.TemporaryDirectory() as folder:
        clausework.write(clausework.generate("berlekamp", 22, 1), board := Path(folder, "b.json"))
        seconds = best("solve", board, empty_cache=True)[0]
    report("a random 22x22 board, empty cache / example:berlekamp", seconds, example, 10)
    seconds = best("count", arguments.data / "jigsaw/owen1/pieces_05x05.txt", empty_cache=True)[0]
    report("counting Owen's 5x5, empty cache / example:berlekamp", seconds, example, 10)


def start(arguments: argparse.Namespace) -> None:
    """Medians of easy commands. The versions take turns, since the machine's speed drifts."""
    if arguments.against is None:
        sys.exit("start needs --against FOLDER")
    examples = (["solve", f"example:{family}"] for family in KERNELS)
    on_a_file = ["unique", arguments.data / "nonogram/wolter/webpbn-00529.non"]
    by_encoding = ["unique", "example:nonogram", "--method", "sat/order"]
    for words in (["--help"], *examples, on_a_file, by_encoding):
        times: dict[Path, list[float]] = {HERE: [], arguments.against: []}
        for package in [*times] * arguments.repeats:
            run = python("-m", "clausework", *words, package=package)
            times[package].append(run.wall_seconds if arguments.wall else run.cpu_seconds)
        name = " ".join(getattr(word, "name", word) for word in words)
        report(f"{name} / the other version's", *map(statistics.median, times.values()), 1)


def batch(arguments: argparse.Namespace) -> None:
    """By the wall clock, as solving times are."""
    python("-m", "clausework", "compile")
    path = arguments.data / "nonogram" / "tournament" / f"{arguments.set}.txt"
    done = python("-m", "clausework", "solve", path, "--json")
    times = [json.loads(line)["seconds"]["total"] for line in done.output.splitlines()]
    report(f"one solve of {len(times)} puzzles / solving time", done.wall_seconds, sum(times), 1.3)


def seeds(arguments: argparse.Namespace) -> None:
    """Uniqueness. A run that is stopped counts with the time that it had."""

    def median_and_worst(name: str, package: Path) -> tuple[float, float]:
        path = arguments.data / "nonogram" / "wolter" / f"{name}.non"
        settings = arguments.seeds, arguments.timeout, arguments.threads
        column = "total_seconds" if arguments.wall else "cpu_seconds"
        runs = json.loads(python("-c", SEEDS, path, *settings, column, package=package).output)
        shown = [f"{'>' if status == 'unknown' else ''}{seconds:.3g}" for status, seconds in runs]
        print(f"{name}, {package}:", *shown, flush=True)
        times = [seconds for _, seconds in runs]
        return statistics.median(times), max(times)

    for name in arguments.puzzles:
        ours = median_and_worst(name, HERE)
        if arguments.against:
            theirs = median_and_worst(name, arguments.against)
            for what, new, old in zip(("median", "worst"), ours, theirs, strict=True):
                report(f"{name}, {what} / the other version's", new, old, 0.5)


def compiling(arguments: argparse.Namespace) -> None:
    for package in filter(None, (HERE, arguments.against)):
        for family, names in KERNELS.items():
            modules = [f"clausework.solvers.{family}.{name}" for name in names]
            cold = python("-c", LOAD, *modules, package=package, empty_cache=True).cpu_seconds
            print(f"{family}, {package}: {cold:.1f} s", flush=True)


def budgets(arguments: argparse.Namespace) -> None:
    """What each way gets done in a second, beside what it costs to get ready for the next one."""
    nothing = python("-c", LOAD).cpu_seconds
    kernels = "clausework.solvers.nonogram.native.compiled"
    python("-c", LOAD, kernels)
    for module in ("pysat.solvers", "numpy", kernels):
        print(f"loading {module}: {python('-c', LOAD, module).cpu_seconds - nothing:.2f} s")
    read, generate = (lambda name: clausework.read(arguments.data / name)), clausework.generate
    questions = {
        "lines, 200x200": (generate("nonogram", 200, 1, density=0.8), "unique"),
        "probing the frontier": (read("nonogram/wolter/webpbn-00436.non"), "unique"),
        "probing every cell": (read("nonogram/wolter/webpbn-00803.non"), "unique"),
        "conflicts, 21x21": (read("nonogram/minizinc/dom_10.dzn"), "unique"),
        "conflicts, 60x60": (read("nonogram/minizinc/non_med_4.dzn"), "solve"),
        "berlekamp 15x15": (generate("berlekamp", 15, 1), "solve"),
        "berlekamp 27x27": (generate("berlekamp", 27, 1), "solve"),
        "berlekamp 25x25, k=10": (generate("berlekamp", 25, 1).with_settings(presses=10), "solve"),
        "jigsaw 6x4": (read("jigsaw/owen1/pieces_06x04.txt"), "unique"),
        "jigsaw 6x5": (read("jigsaw/owen1/pieces_06x05.txt"), "count"),
    }
    for name, (puzzle, task) in questions.items():
        request = Request(task, {"solve": 1, "unique": 2}.get(task), mode="single")
        facts: dict[str, Any] = {}

        def note(kind: str, payload: Any, facts: dict[str, Any] = facts) -> None:
            if kind in ("learnt", "stats"):
                facts.update(payload)
            elif kind == "done":
                facts["seconds"] = round(payload.cpu_seconds, 2)

        execute(Question(puzzle, resolve("auto", puzzle.family), request).job, note)
        shown = {
            key: facts[key] for key in ("seconds", "way", "nodes", "conflicts") if key in facts
        }
        print(f"{name}: {shown}", flush=True)


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    part.__name__: part for part in (commands, start, batch, seeds, compiling, budgets)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=lambda text: Path(text).resolve())
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--repeats", type=int, default=2, help="of a command; the best one counts")
    parser.add_argument("--wall", action="store_true", help="by the wall clock, as threads need")
    parser.add_argument("--set", default="taai2011", help="of tournament puzzles")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--puzzles", nargs="+", default=["knotty", "faase"])
    parser.add_argument("--timeout", type=float, default=30, help="seconds for each seed")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--against", type=Path, help="a folder with another version")
    parsed = parser.parse_args()
    for part in parsed.parts:
        PARTS[part](parsed)
