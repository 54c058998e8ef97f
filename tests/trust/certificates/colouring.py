"""The plug-in of the stored certificates. They verify only while its formulas stay as they are."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

from clausework import encoding, family, solver


@family("paint")
@dataclass(frozen=True)
class Paint:
    """Graph colouring. With prices, a vertex costs its price times its colour."""

    n: int
    edges: tuple
    k: int
    prices: tuple = ()

    def domains(self):
        return {v: range(self.k) for v in range(self.n)}

    def fault(self, colour):
        return next((f"{u} and {v} clash" for u, v in self.edges if colour[u] == colour[v]), None)

    def has_cost(self):
        return bool(self.prices)

    def cost(self, colour):
        return sum(price * colour[v] for v, price in enumerate(self.prices))

    def symmetries(self):
        for c in range(0 if self.prices else self.k - 1):
            yield {(v, a): (v, b) for v in range(self.n) for a, b in [(c, c + 1), (c + 1, c)]}


@encoding("paint", "direct")
def direct(puzzle, cnf, amo="pairwise", order: Literal["forward", "backward"] = "forward"):
    vertices = range(puzzle.n) if order == "forward" else reversed(range(puzzle.n))
    has = {v: cnf.variables(f"has{v}", range(puzzle.k)) for v in vertices}
    for colours in has.values():
        cnf.exactly_one(colours.values(), amo)
    cnf.extend([-has[u][c], -has[v][c]] for u, v in puzzle.edges for c in range(puzzle.k))
    for v, price in enumerate(puzzle.prices):
        cnf.minimise(has[v].values(), [price * c for c in has[v]])
    return has


@encoding("paint", "first-fixed")
def first_fixed(puzzle, cnf):
    has = direct(puzzle, cnf)
    if not puzzle.prices:
        cnf.breaks_symmetry("colours")
        cnf.add([has[0][0]])
    return has


@encoding("paint", "cases")
def cases(puzzle, cnf):
    """A part for each colour of the first vertex, with bound clauses against its price."""
    has = direct(puzzle, cnf)
    rest = sum(min(0, price * (puzzle.k - 1)) for price in puzzle.prices[1:])
    for c in range(puzzle.k):

        def too_dear(cnf, bound, c=c):
            if rest + puzzle.prices[0] * c > bound:
                cnf.add([never := cnf.variable()])
                cnf.add([-never])

        with cnf.part(f"colour {c}"):
            cnf.add([has[0][c]])
            if puzzle.prices:
                cnf.on_bound(too_dear)
    return has


@solver("paint", "all")
def every(puzzle, run):
    colourings = (dict(enumerate(c)) for c in product(range(puzzle.k), repeat=puzzle.n))
    proper = [colour for colour in colourings if not puzzle.fault(colour)]
    least = min(map(puzzle.cost, proper), default=0)
    yield from (colour for colour in proper if puzzle.cost(colour) == least)


@encoding("paint", "integers")
def integers(puzzle, cnf):
    colour = cnf.integers("colour", puzzle.domains())
    with cnf.group("edges"):
        for u, v in puzzle.edges:
            cnf.require(colour[u] != colour[v])
    if puzzle.prices:
        cost = sum(price * colour[v] for v, price in enumerate(puzzle.prices))
        cnf.minimise(cost)
        cnf.on_bound(lambda cnf, bound: cnf.require(cost <= bound))
    return colour
