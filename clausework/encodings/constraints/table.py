"""Table: n integers of d values are one of r rows."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, product
from math import prod

from clausework.encodings.builder import Builder
from clausework.encodings.constraints.kinds import constraint
from clausework.encodings.constraints.narrowing import Layer, Rows, possible
from clausework.encodings.constraints.regular import diagram
from clausework.encodings.gadgets import MOST_VARIABLES, Gadget, gadget_of_rows
from clausework.encodings.integers import Integer
from clausework.errors import Unsupported


def auto(cnf: Builder, xs: Sequence[Integer], rows: Rows) -> str:
    """A diagram pays where many rows share their beginnings and ends."""
    sizes = [len(cnf.representations.domain(x)) for x in xs]
    if sum(size > 1 for size in sizes) <= 2:
        return "supports"
    return "mdd" if len(rows) > 4 * max(sizes) else "supports"


def _possible(cnf: Builder, xs: Sequence[Integer], rows: Rows) -> Rows:
    return possible(list(map(cnf.representations.domain, xs)), rows)


@constraint("table", "supports")
def supports(cnf: Builder, xs: Sequence[Integer], rows: Rows) -> None:
    """A variable for each row implies its values, and each value needs a row (Bacchus, 2007).

    About nr + nd clauses. With two open columns, a value needs one of its partners instead: 2d
    clauses and no variable (Gent, 2002). Propagation finds all that is forced.
    """
    if not (rows := _possible(cnf, xs, rows)):
        cnf.add([])
        return
    columns = [(i, cnf.representations.indicators(x)) for i, x in enumerate(xs)]
    columns = [(i, is_value) for i, is_value in columns if len(is_value) > 1]
    cnf.expect_more(len(columns) * len(rows), "a smaller table", variables=len(rows))
    chosen = [cnf.variable() for _ in rows] if len(columns) > 2 else []
    for (i, is_value), (j, partner) in zip(columns, reversed(columns), strict=True):
        if chosen:
            cnf.add_columns([], [-row for row in chosen], [is_value[row[i]] for row in rows])
        support = defaultdict(list)
        for row, literal in zip(rows, chosen or [partner[row[j]] for row in rows], strict=True):
            support[row[i]].append(literal)
        cnf.extend(
            [-x, *support[value]] for value, x in is_value.items() if x not in support[value]
        )


@constraint("table", "conflicts")
def conflicts(cnf: Builder, xs: Sequence[Integer], rows: Rows) -> None:
    """A clause against each tuple that is no row, on any representation (Walsh, 2000).

    d^n - r clauses and no variable. Propagation acts only when all integers but one have a value.
    """
    integers, allowed = cnf.representations, set(rows)
    domains = list(map(integers.domain, xs))
    cnf.expect_more(prod(map(len, domains)), "table=supports", width=len(xs))
    differs = [
        {
            v: [-h for h in integers.holding(x, v, integers.choice(x, "direct")) or ()]
            for v in values
        }
        for x, values in zip(xs, domains, strict=True)
    ]
    cnf.extend(
        [literal for column, value in zip(differs, row, strict=True) for literal in column[value]]
        for row in product(*domains)
        if row not in allowed
    )


@constraint("table", "mdd")
def mdd(cnf: Builder, xs: Sequence[Integer], rows: Rows) -> None:
    """The rows as a decision diagram (Cheng and Yap, 2010), encoded as `regular.diagram` says.

    O(nr) clauses, and far fewer where rows share much. Propagation finds all that is forced.
    """
    if not (rows := _possible(cnf, xs, rows)):
        cnf.add([])
        return
    layers: list[Layer] = [defaultdict(dict) for _ in xs]
    for number, row in enumerate(rows):
        node: object = 0
        for layer, value in zip(layers, row, strict=True):
            node = layer[node].setdefault(value, number)
    diagram(cnf, xs, layers)


@constraint("table", "minimal")
def minimal(cnf: Builder, xs: Sequence[Integer], rows: Rows) -> None:
    """A gadget on the direct variables, with as few clauses as a short search finds.

    It builds on the integers' own exactly-ones, so of two values that occur in rows one is enough.
    Propagation finds all that is forced.
    """
    columns = [cnf.representations.indicators(x) for x in xs]
    # An integer that stands in two columns has the same variables in both.
    assignments = []
    for row in _possible(cnf, xs, rows):
        true = {
            x if value == chosen else -x
            for column, chosen in zip(columns, row, strict=True)
            for value, x in column.items()
        }
        if not any(-x in true for x in true):
            assignments.append(true)
    if not assignments:
        cnf.add([])
        return
    occurring = set().union(*assignments)
    distinct = {frozenset(column.values()): column.values() for column in columns}
    literals: list[int] = []
    given: list[tuple[int, ...]] = []
    for own in distinct.values():
        cnf.extend([-x] for x in own if x not in occurring)
        if len(left := [x for x in own if x in occurring]) > 2:
            numbers = range(len(literals) + 1, len(literals) + len(left) + 1)
            given += [tuple(numbers), *((-a, -b) for a, b in combinations(numbers, 2))]
        literals += left if len(left) > 2 else left[1:]
    if len(literals) > MOST_VARIABLES:
        raise Unsupported(
            f"table=minimal takes at most {MOST_VARIABLES} variables, one for each literal or "
            f"value, but this table has {len(literals)}; table={auto(cnf, xs, rows)} would fit"
        )
    relation = sorted({tuple(int(x in true) for x in literals) for true in assignments})
    found = _gadget(len(literals), tuple(relation), tuple(given))
    cnf.embed(found.clauses, dict(enumerate(literals, 1)))


@lru_cache(4096)
def _gadget(n: int, rows: Rows, given: Rows) -> Gadget:
    """A formula may have many, and is built on the clock, so a small one gets little effort."""
    return gadget_of_rows(n, rows, 2, min(0.03, (1 + n * len(rows)) / 10_000), given)
