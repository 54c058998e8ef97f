"""The most valuable items that fit. An item is a weight and a value; the cost is what is left."""

from dataclasses import dataclass

from clausework import encoding, family, solver


@family("knapsack")
@dataclass(frozen=True)
class Knapsack:
    items: tuple[tuple[int, int], ...]
    capacity: int

    def atoms(self):
        return list(range(len(self.items)))

    def fault(self, taken):
        return "too heavy" if sum(self.items[i][0] for i in taken) > self.capacity else None

    def cost(self, taken):
        return sum(value for i, (_, value) in enumerate(self.items) if i not in taken)

    @classmethod
    def samples(cls):
        return [cls(((2, 3), (3, 4), (4, 5)), 6), cls(((1, 1), (1, 1)), 1)]

    @classmethod
    def generate(cls, rng, n=10):
        items = tuple((rng.randint(1, 100), rng.randint(1, 100)) for _ in range(n))
        return cls(items, sum(weight for weight, _ in items) // 2)


@encoding("knapsack", "direct")
def direct(puzzle, cnf):
    take = cnf.variables("take", puzzle.atoms())
    weights, values = zip(*puzzle.items, strict=True)
    cnf.at_most(take.values(), puzzle.capacity, weights)
    cnf.minimise([-literal for literal in take.values()], values)
    return take


@solver("knapsack", "table")
def table(puzzle, run):
    """Bellman's dynamic programme, since we know of no encoding that comes near it."""
    best = [[0] * (puzzle.capacity + 1)]
    for weight, value in puzzle.items:
        last = best[-1]
        taking = (max(a, b + value) for a, b in zip(last[weight:], last, strict=False))
        best.append([*last[:weight], *taking])

    def choices(n, room):
        if n == 0:
            yield set()
            return
        weight, value = puzzle.items[n - 1]
        if best[n - 1][room] == best[n][room]:
            yield from choices(n - 1, room)
        if weight <= room and best[n - 1][room - weight] + value == best[n][room]:
            yield from (taken | {n - 1} for taken in choices(n - 1, room - weight))

    yield from choices(len(puzzle.items), puzzle.capacity)
