"""Plain models with default options, beside an expert's clauses, CPMpy and CP-SAT on one worker.

    python benchmarks/models.py [--seed N] [--limit SECONDS] [--peers] [PROBLEM...]

The task is a solution at the optimum and a refutation of one better, each built afresh; a
quasigroup is only completed. Times are CPU seconds with building and loading, and the solver is
CaDiCaL 1.9.5. Each problem has several instances, since one search is mostly luck. The target is
a ratio of at most 1.5 to the expert. `building` compares the time to build and load with that of
plain lists (at most 2), and `tour` two encodings of a 12x12 knight's tour (at least 10).
With `--peers` it gives all figures, in about three minutes. CPMpy then uses its Pindakaas backend,
which has its own CaDiCaL; its PySAT one would need PBLib, and so a compiler.
"""

import argparse
import gc
import multiprocessing
import resource
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import combinations, count, pairwise, product
from random import Random
from statistics import geometric_mean
from typing import Any, NamedTuple

from pysat.solvers import Solver

from clausework import Builder

Clauses = Iterable[list[int]]
Jobs = list[list[tuple[int, int]]]
Square = dict[tuple[int, int], int | None]
Edges = list[tuple[int, int]]
#: The peers often run to the limit, so they get only the first instances of each problem.
PEER_INSTANCES = 2


def sharing_a_machine(jobs: Jobs) -> Iterator[tuple[tuple[int, int], int, tuple[int, int], int]]:
    tasks = [((j, k), *task) for j, job in enumerate(jobs) for k, task in enumerate(job)]
    for (a, machine, d), (b, other, e) in combinations(tasks, 2):
        if machine == other:
            yield a, d, b, e


def job_shop(cnf: Builder, jobs: Jobs, horizon: int) -> None:
    tasks = [(j, k) for j, job in enumerate(jobs) for k in range(len(job))]
    start = cnf.integers("start", dict.fromkeys(tasks, range(horizon)))
    for j, k in tasks:
        cnf.require(start[j, k] + jobs[j][k][1] <= start.get((j, k + 1), horizon))
    for a, d, b, e in sharing_a_machine(jobs):
        first = cnf.variable()
        cnf.require(start[a] + d <= start[b], when=first)
        cnf.require(start[b] + e <= start[a], when=-first)


def job_shop_by_hand(jobs: Jobs, horizon: int) -> Clauses:
    """Order variables within each task's window, and one clause a value for a precedence."""
    clauses: list[list[int]] = []
    window, top = {}, 0
    for j, job in enumerate(jobs):
        lengths = [length for _, length in job]
        if sum(lengths) > horizon:
            return [[]]
        for k in range(len(job)):
            low, high = sum(lengths[:k]), horizon - sum(lengths[k:])
            window[j, k] = low, high, top + 1 - low  # start <= t is this last number plus t
            clauses += [[-v, v + 1] for v in range(top + 1, top + high - low)]
            top += high - low

    def precedes(a: Any, d: int, b: Any, unless: list[int]) -> None:
        (low, high, x), (first, last, y) = window[a], window[b]
        if last - d < low:
            clauses.append(unless)
            return
        if last - d < high:
            clauses.append([*unless, x + last - d])
        if first < low + d:
            clauses.append([*unless, -(y + low + d - 1)])
        times = range(max(first, low + d), min(last, high + d))
        clauses.extend([[*unless, -(y + t), x + t - d] for t in times])

    for j, job in enumerate(jobs):
        for k in range(len(job) - 1):
            precedes((j, k), job[k][1], (j, k + 1), [])
    for first, (a, d, b, e) in enumerate(sharing_a_machine(jobs), top + 1):
        precedes(a, d, b, [-first])
        precedes(b, e, a, [first])
    return clauses


def job_shop_in_cpmpy(cp: Any, jobs: Jobs, horizon: int) -> list[Any]:
    start = cp.intvar(0, horizon, shape=(len(jobs), len(jobs[0])))
    constraints = [
        start[j, k] + length <= (start[j, k + 1] if k + 1 < len(job) else horizon)
        for j, job in enumerate(jobs)
        for k, (_, length) in enumerate(job)
    ]
    pairs = sharing_a_machine(jobs)
    return constraints + [
        (start[a] + d <= start[b]) | (start[b] + e <= start[a]) for a, d, b, e in pairs
    ]


def lines_of(order: int) -> list[list[tuple[int, int]]]:
    rows = [[(r, c) for c in range(order)] for r in range(order)]
    return rows + [[(c, r) for r, c in row] for row in rows]


def quasigroup(cnf: Builder, square: Square, order: int) -> None:
    x = cnf.integers("x", dict.fromkeys(square, range(order)))
    for cell, given in square.items():
        if given is not None:
            cnf.require(x[cell] == given)
    for line in lines_of(order):
        cnf.all_different(x[cell] for cell in line)


def quasigroup_by_hand(square: Square, order: int) -> Clauses:
    """No variable for what a given excludes, and each value exactly once in each line."""
    taken = [{square[cell] for cell in line} for line in lines_of(order)]
    sets: dict[tuple[str, int, int], list[int]] = {}
    numbers = count(1)
    for (r, c), given in square.items():
        for v in range(order if given is None else 0):
            if v not in taken[r] and v not in taken[order + c]:
                x = next(numbers)
                for key in (("cell", r, c), ("row", r, v), ("column", c, v)):
                    sets.setdefault(key, []).append(x)
    return [*sets.values(), *([-a, -b] for xs in sets.values() for a, b in combinations(xs, 2))]


def quasigroup_in_cpmpy(cp: Any, square: Square, order: int) -> list[Any]:
    x = cp.intvar(0, order - 1, shape=(order, order))
    givens = [x[cell] == given for cell, given in square.items() if given is not None]
    return givens + [cp.AllDifferent([x[cell] for cell in line]) for line in lines_of(order)]


def golomb(cnf: Builder, marks: int, length: int) -> None:
    mark = list(cnf.integers("mark", dict.fromkeys(range(marks), range(length + 1))).values())
    cnf.require(mark[0] == 0)
    for a, b in pairwise(mark):
        cnf.require(a < b)
    cnf.all_different(b - a for a, b in combinations(mark, 2))


def golomb_by_hand(marks: int, length: int) -> Clauses:
    """A variable for each position, a ladder for each distance, and a counter of the marks."""
    from pysat.card import CardEnc

    counter = CardEnc.atleast(list(range(1, length + 2)), marks)
    clauses, numbers = [[1], *counter.clauses], count(counter.nv + 1)
    for distance in range(1, length + 1):
        seen = None
        for a in range(1, length + 2 - distance):
            now = next(numbers)
            clauses.append([-a, -a - distance, now])
            if seen:
                clauses += [[-seen, now], [-seen, -a, -a - distance]]
            seen = now
    return clauses


def golomb_in_cpmpy(cp: Any, marks: int, length: int) -> list[Any]:
    mark = cp.intvar(0, length, shape=marks)
    distances = cp.AllDifferent([b - a for a, b in combinations(mark, 2)])
    return [mark[0] == 0, *(a < b for a, b in pairwise(mark)), distances]


def clique_first(edges: Edges) -> tuple[list[int], int]:
    """The nodes by falling degree after a greedy clique, and the size of that clique."""
    neighbours: dict[int, set[int]] = {}
    for u, v in edges:
        neighbours.setdefault(u, set()).add(v)
        neighbours.setdefault(v, set()).add(u)
    nodes, clique = sorted(neighbours, key=lambda v: -len(neighbours[v])), list[int]()
    for v in nodes:
        clique += [v] if neighbours[v].issuperset(clique) else []
    return clique + [v for v in nodes if v not in clique], len(clique)


def colouring(cnf: Builder, edges: Edges, colours: int) -> None:
    """With the same help as the expert has: the nodes use the colours in order."""
    nodes, _ = clique_first(edges)
    colour = cnf.integers("colour", dict.fromkeys(nodes, range(colours)))
    for u, v in edges:
        cnf.require(colour[u] != colour[v])
    used = {(n, c): max(n, c + 1) for n in range(colours + 1) for c in range(min(n + 1, colours))}
    cnf.regular([colour[v] for v in nodes], used, 0, range(colours + 1))


def colouring_by_hand(edges: Edges, colours: int) -> Clauses:
    """A clique's colours are fixed, and a colour appears only after the one before it."""
    nodes, clique = clique_first(edges)
    x = {v: range(1 + i * colours, 1 + (i + 1) * colours) for i, v in enumerate(nodes)}
    clauses = [list(own) for own in x.values()]
    clauses += [[-a, -b] for own in x.values() for a, b in combinations(own, 2)]
    clauses += [[-a, -b] for u, v in edges for a, b in zip(x[u], x[v], strict=True)]
    clauses += [[x[v][c]] for c, v in enumerate(nodes[: min(clique, colours)])]
    for i, v in enumerate(nodes):
        clauses += [[-x[v][c], *(x[u][c - 1] for u in nodes[:i])] for c in range(1, colours)]
    return clauses


def colouring_in_cpmpy(cp: Any, edges: Edges, colours: int) -> list[Any]:
    nodes, clique = clique_first(edges)
    colour = dict(zip(nodes, cp.intvar(0, colours - 1, shape=len(nodes)), strict=True))
    fixed = [colour[v] == c for c, v in enumerate(nodes[:clique])]
    return fixed + [colour[u] != colour[v] for u, v in edges]


def knights_tour(cnf: Builder, side: int, encoding: str) -> None:
    cells = list(product(range(side), repeat=2))
    moves = [(a, b) for a in cells for b in cells if abs((a[0] - b[0]) * (a[1] - b[1])) == 2]
    cnf.circuit(cnf.variables("move", moves), encoding)


def modelled(model: Callable[..., None], *arguments: Any) -> Clauses:
    model(cnf := Builder(), *arguments)
    return cnf.clauses()


def solved(clauses: Callable[..., Clauses], *arguments: Any, search: bool = True) -> bool:
    with Solver("cadical195") as solver:
        add = solver.add_clause
        for clause in clauses(*arguments):
            add(clause)
        return bool(not search or solver.solve())


def solved_by_cpmpy(model: Callable[..., list[Any]], solver: str, *arguments: Any) -> bool:
    import cpmpy

    settings = {"num_workers": 1} if solver == "ortools" else {}
    return bool(cpmpy.Model(model(cpmpy, *arguments)).solve(solver, **settings))


class Instance(NamedTuple):
    name: str
    data: Any
    #: The values of the last argument, each with whether there is a solution.
    questions: dict[int, bool]


def at_the_optimum(name: str, data: Any, by_hand: Any, low: int, high: int) -> Instance:
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if solved(by_hand, data, middle) else (middle + 1, high)
    return Instance(f"{name} ({low})", data, {low: True, low - 1: False})


def random_jobs(random: Random, jobs: int, machines: int) -> Jobs:
    orders = (random.sample(range(machines), machines) for _ in range(jobs))
    return [[(machine, random.randint(1, 99)) for machine in order] for order in orders]


def job_shops(random: Random) -> Iterator[Instance]:
    for size in 2 * ((7, 7), (8, 5), (8, 8), (10, 10)):
        jobs = random_jobs(random, *size)
        least = max(sum(length for _, length in job) for job in jobs)
        yield at_the_optimum(f"{size[0]}x{size[1]}", jobs, job_shop_by_hand, least, 2 * least)


def quasigroups(random: Random) -> Iterator[Instance]:
    for order in 4 * (28, 29, 30):
        rows = random_latin_square(random, order)
        holes = random_latin_square(random, order)  # its low values are balanced over the lines
        fewest = round(1.7 * order**0.55)
        square = {
            (r, c): None if holes[r][c] < fewest else rows[r][c]
            for r, c in product(range(order), repeat=2)
        }
        yield Instance(f"order {order}", square, {order: True})


def random_latin_square(random: Random, order: int) -> list[list[int]]:
    """Row by row, each a perfect matching of the columns to the values that they lack."""
    rows: list[list[int]] = []
    lacking = [random.sample(range(order), order) for _ in range(order)]

    def place(column: int, owner: dict[int, int], seen: set[int]) -> bool:
        for value in random.sample(lacking[column], len(lacking[column])):
            if value not in seen:
                seen.add(value)
                if value not in owner or place(owner[value], owner, seen):
                    owner[value] = column
                    return True
        return False

    for _ in range(order):
        owner: dict[int, int] = {}
        for column in range(order):
            place(column, owner, set())
        rows.append(sorted(owner, key=owner.__getitem__))
        for column, value in enumerate(rows[-1]):
            lacking[column].remove(value)
    return rows


def rulers(random: Random) -> Iterator[Instance]:
    for marks, length in ((8, 34), (9, 44)):
        yield Instance(f"{marks} marks ({length})", marks, {length: True, length - 1: False})


def graphs(random: Random) -> Iterator[Instance]:
    yield Instance("myciel5 (6)", mycielski(5), {6: True, 5: False})
    sizes = ((55, 0.5), (58, 0.5), (62, 0.4), (70, 0.3), (80, 0.2), (130, 0.12))
    for nodes, density in 2 * sizes:
        edges = [pair for pair in combinations(range(nodes), 2) if random.random() < density]
        fewest = next(k for k in count(2) if solved(colouring_by_hand, edges, k))
        yield Instance(
            f"G({nodes}, {density}) ({fewest})", edges, {fewest: True, fewest - 1: False}
        )


def mycielski(number: int) -> Edges:
    """The graph of that number in the DIMACS colouring set."""
    edges, size = [(0, 1)], 2
    for _ in range(number - 1):
        edges += [pair for u, v in edges for pair in ((u, size + v), (v, size + u))]
        edges += [(size + v, 2 * size) for v in range(size)]
        size = 2 * size + 1
    return edges


def large_instances(random: Random) -> dict[str, list[Instance]]:
    """To be built and loaded, but not solved."""

    def half_empty(order: int) -> Square:
        rows = random_latin_square(random, order)
        cells = product(range(order), repeat=2)
        return {(r, c): random.choice([rows[r][c], None]) for r, c in cells}

    edges = [pair for pair in combinations(range(300), 2) if random.random() < 0.3]
    return {
        "job-shop": [
            Instance(f"{n}x{n}", random_jobs(random, n, n), {100 * n: True}) for n in (6, 9, 12)
        ],
        "quasigroup": [Instance(f"order {n}", half_empty(n), {n: True}) for n in (30, 60)],
        "colouring": [Instance(f"{k} colours", edges, {k: True}) for k in (8, 24)],
    }


PROBLEMS: dict[str, tuple[Any, ...]] = {
    "job-shop": (job_shops, job_shop_by_hand, job_shop, job_shop_in_cpmpy),
    "quasigroup": (quasigroups, quasigroup_by_hand, quasigroup, quasigroup_in_cpmpy),
    "golomb": (rulers, golomb_by_hand, golomb, golomb_in_cpmpy),
    "colouring": (graphs, colouring_by_hand, colouring, colouring_in_cpmpy),
}


def cpu_seconds(answer: Callable[..., bool], instance: Instance, limit: int) -> float | None:
    """In a process of its own, since CaDiCaL cannot be interrupted. None at the limit."""
    seconds = multiprocessing.Value("d", 0.0)

    def work() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (limit, limit))
        gc.freeze()  # or whoever makes many lists pays for scanning the peers' modules
        start = time.process_time()
        for argument, expected in instance.questions.items():
            if answer(instance.data, argument) != expected:
                raise AssertionError(f"a wrong answer on {instance.name} at {argument}")
        seconds.value = time.process_time() - start

    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join()
    if child.exitcode == 1:
        raise SystemExit(1)
    return None if child.exitcode else float(seconds.value)


def compare(
    title: str, instances: Iterable[Instance], ways: dict[str, Callable[..., bool]], limit: int
) -> None:
    """The ratio is that of the second way to the first."""
    print(f"\n{title:<24}" + "".join(f"{name:>19}" for name in (*ways, "ratio")))
    ratios, is_exact = [], True
    for number, instance in enumerate(instances):
        tried = list(ways.values())[: None if number < PEER_INSTANCES else 2]
        times = [cpu_seconds(way, instance, limit) for way in tried]
        ratios.append((times[1] or limit) / (times[0] or limit))
        is_exact &= None not in times[:2]
        cells = [f">{limit}" if seconds is None else f"{seconds:.2f}" for seconds in times]
        cells += [""] * (len(ways) - len(tried))
        print(
            f"{instance.name:<24}" + "".join(f"{c:>19}" for c in (*cells, f"{ratios[-1]:.2f}")),
            flush=True,
        )
    remark = "" if is_exact else ", with stopped runs taken at the limit"
    print(f"geometric mean of the ratios: {geometric_mean(ratios):.2f}{remark}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("problems", nargs="*", default=[*PROBLEMS, "building", "tour"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--limit", type=int, default=10, help="CPU seconds for one run")
    parser.add_argument("--peers", action="store_true", help="also CPMpy and CP-SAT")
    given = parser.parse_args()
    if given.peers and not find_spec("cpmpy"):
        parser.error("the peers need CPMpy, which brings CP-SAT: pip install cpmpy")
    if given.peers:
        for solver in ("pindakaas", "ortools"):  # so that their imports are off the clock
            solved_by_cpmpy(golomb_in_cpmpy, solver, 3, 3)
    for name in given.problems:
        random = Random(given.seed)
        if name == "tour":
            ways = {
                e: partial(solved, lambda _, n, e=e: modelled(knights_tour, n, e))
                for e in ("chinese-remainder", "unary")
            }
            compare(name, [Instance("12x12", None, {12: True})], {**ways}, given.limit)
            continue
        if name == "building":
            for problem, data in large_instances(random).items():
                _, by_hand, model, _ = PROBLEMS[problem]
                load = partial(solved, search=False)
                ways = {"lists": partial(load, by_hand)}
                ways["plain model"] = partial(load, partial(modelled, model))
                compare(f"building: {problem}", data, {**ways}, given.limit)
            continue
        instances, by_hand, model, in_cpmpy = PROBLEMS[name]
        ways = {"expert": partial(solved, by_hand)}
        ways["plain model"] = partial(solved, partial(modelled, model))
        if given.peers:
            ways["CPMpy to SAT"] = partial(solved_by_cpmpy, in_cpmpy, "pindakaas")
            ways["CP-SAT"] = partial(solved_by_cpmpy, in_cpmpy, "ortools")
        compare(name, instances(random), {**ways}, given.limit)


if __name__ == "__main__":
    main()
