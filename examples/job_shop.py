"""Job shop with integers, as docs/modelling.md develops it.

A job is a list of tasks, each a machine and a length. A solution gives each task its start.
"""

from dataclasses import dataclass
from itertools import combinations

from clausework import encoding, family


@family("job-shop")
@dataclass(frozen=True)
class JobShop:
    jobs: tuple

    def tasks(self):
        return {(j, k): task for j, job in enumerate(self.jobs) for k, task in enumerate(job)}

    def horizon(self):
        return sum(length for _, length in self.tasks().values())

    def domains(self):
        return dict.fromkeys(self.tasks(), range(self.horizon()))

    def fault(self, start):
        busy = set()
        for (j, k), (machine, length) in self.tasks().items():
            if start.get((j, k + 1), float("inf")) < start[j, k] + length:
                return f"task {k + 1} of job {j} starts too early"
            for time in range(start[j, k], start[j, k] + length):
                if (machine, time) in busy:
                    return f"machine {machine} has two tasks at time {time}"
                busy.add((machine, time))
            if start[j, k] + length > self.horizon():
                return f"task {k} of job {j} ends too late"
        return None

    def cost(self, start):
        return max(start[task] + length for task, (_, length) in self.tasks().items())

    @classmethod
    def samples(cls):
        return [cls((((0, 2), (1, 1)), ((1, 1),))), cls((((0, 1), (1, 2)), ((1, 1), (0, 1))))]

    @classmethod
    def generate(cls, rng, size=5):
        orders = [rng.sample(range(size), size) for _ in range(size)]
        return cls(tuple(tuple((m, rng.randint(1, 9)) for m in order) for order in orders))


@encoding("job-shop", "starts")
def starts(shop, cnf):
    tasks = shop.tasks()
    start = cnf.integers("start", shop.domains())
    end = {task: start[task] + length for task, (_, length) in tasks.items()}
    makespan = cnf.integer("makespan", range(shop.horizon() + 1))
    with cnf.group("jobs"):
        for j, k in tasks:
            cnf.require(end[j, k] <= start.get((j, k + 1), makespan))
    with cnf.group("machines"):
        for a, b in combinations(tasks, 2):
            if tasks[a][0] == tasks[b][0]:
                first = cnf.variable()
                cnf.require(end[a] <= start[b], when=first)
                cnf.require(end[b] <= start[a], when=-first)
    cnf.minimise(makespan)
    return start
