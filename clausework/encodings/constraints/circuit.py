"""Circuit: the chosen ones of m arcs make one cycle through all n nodes.

Every encoding has exactly one arc into and out of each node, and differs in how it rules out
shorter cycles. The problem is NP-hard, so unit propagation misses forced arcs in all of them.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from itertools import accumulate, count, product
from math import gcd, prod
from typing import NamedTuple

from clausework.encodings.builder import Builder
from clausework.encodings.constraints.kinds import constraint
from clausework.encodings.formula import ALWAYS

Arcs = Mapping[tuple[Hashable, Hashable], int]


class _Graph(NamedTuple):
    """Nodes are numbered, and node 0 has the fewest arcs."""

    size: int
    arcs: list[tuple[int, int, int]]


def auto(cnf: Builder, arcs: Arcs) -> str:
    return "chinese-remainder"


@constraint("circuit", "unary")
def unary(cnf: Builder, arcs: Arcs) -> None:
    """A variable for each node and position: n² variables and mn clauses (Prestwich, 2003)."""
    graph = _with_degrees(cnf, arcs)
    size = graph.size * (len(arcs) + 4 * graph.size)
    cnf.expect_more(size, "circuit=chinese-remainder", width=3, variables=graph.size**2)
    _count_in_unary(cnf, graph, graph.size)


@constraint("circuit", "binary")
def binary(cnf: Builder, arcs: Arcs) -> None:
    """Positions in binary: O(n log n) variables and 2m log n clauses (Zhou, 2020)."""
    graph = _with_degrees(cnf, arcs)
    _count_in_binary(cnf, graph, max(graph.size - 1, 0).bit_length())


@constraint("circuit", "chinese-remainder")
def chinese_remainder(cnf: Builder, arcs: Arcs) -> None:
    """Positions modulo several small coprime numbers, whose product is at least n.

    Most short cycles fail in one small counter. O(m log² n) clauses. Source: Heule, "Chinese
    remainder encoding for Hamiltonian cycles" (2021).
    """
    graph, moduli = _with_degrees(cnf, arcs), list[int]()
    for modulus in count(2):
        if prod(moduli) >= graph.size:
            break
        if gcd(modulus, prod(moduli)) == 1:
            moduli.append(modulus)
    for modulus in moduli:
        if modulus == 2:
            _count_in_binary(cnf, graph, 1)
        else:
            _count_in_unary(cnf, graph, modulus)


@constraint("circuit", "vertex-elimination")
def vertex_elimination(cnf: Builder, arcs: Arcs) -> None:
    """Without one node there is no cycle. Nodes are removed by least degree, and a path through
    a removed one becomes an arc between its neighbours.

    O(nw²) clauses for the elimination's width w. Source: Rankooh and Rintanen, "Propositional
    encodings of acyclicity and reachability by using vertex elimination" (2022).
    """
    graph = _with_degrees(cnf, arcs)
    pairs = [(u, v) for u, v, _ in graph.arcs if u and v]
    steps, size = [], 0
    for step in _eliminations(graph.size, pairs):
        steps.append(step)
        size += len(step[0]) * len(step[2])
        cnf.expect_more(size, "circuit=chinese-remainder", width=3)
    path = {pair: cnf.variable() for pair in pairs}
    cnf.extend([-literal, path[u, v]] for u, v, literal in graph.arcs if u and v)
    for before, node, after in steps:
        for u, v in product(before, after):
            if u != v and (u, v) not in path:
                path[u, v] = cnf.variable()
            cnf.add([-path[u, node], -path[node, v], *([path[u, v]] if u != v else ())])


def _eliminations(
    size: int, pairs: Sequence[tuple[int, int]]
) -> Iterator[tuple[list[int], int, list[int]]]:
    """Each node as it is removed, between its predecessors and its successors."""
    into: dict[int, set[int]] = {node: set() for node in range(size)}
    out: dict[int, set[int]] = {node: set() for node in range(size)}
    for u, v in pairs:
        out[u].add(v)
        into[v].add(u)
    queue = [(len(into[node]) + len(out[node]), node) for node in out]
    heapify(queue)
    while queue:
        degree, node = heappop(queue)
        if node not in out or degree != len(into[node]) + len(out[node]):
            continue
        before, after = into.pop(node), out.pop(node)
        yield sorted(before), node, sorted(after)
        for u in before:
            out[u] = (out[u] | after) - {u, node}
        for v in after:
            into[v] = (into[v] | before) - {v, node}
        for other in before | after:
            heappush(queue, (len(into[other]) + len(out[other]), other))


def _with_degrees(cnf: Builder, arcs: Arcs) -> _Graph:
    ends: dict[Hashable, tuple[list[int], list[int]]] = {n: ([], []) for a in arcs for n in a}
    for (u, v), literal in arcs.items():
        if u == v and len(ends) > 1:
            cnf.add([-literal])
        else:
            ends[u][0].append(literal)
            ends[v][1].append(literal)
    for literals in (side for both in ends.values() for side in both):
        cnf.add(literals)
        cnf.at_most_one_by_size(literals)
    nodes = sorted(ends, key=lambda node: sum(map(len, ends[node])))
    number = {node: place for place, node in enumerate(nodes)}
    return _Graph(len(nodes), [(number[u], number[v], x) for (u, v), x in arcs.items() if u != v])


def _count_in_unary(cnf: Builder, graph: _Graph, modulus: int) -> None:
    """The cycle through node 0 has the length n, and any other the length 0, modulo that."""
    if graph.size <= 1:
        return
    position = [[cnf.variable() for _ in range(modulus)] for _ in range(graph.size - 1)]
    for literals in position:
        cnf.add(literals)
        cnf.at_most_one_by_size(literals)
    for u, v, arc in graph.arcs:
        if u == 0:
            cnf.add([-arc, position[v - 1][1]])
        elif v == 0:
            cnf.add([-arc, position[u - 1][(graph.size - 1) % modulus]])
        else:
            following = position[v - 1]
            cnf.add_columns([-arc], [-x for x in position[u - 1]], following[1:] + following[:1])


def _count_in_binary(cnf: Builder, graph: _Graph, width: int) -> None:
    """The same modulo 2 to the power of `width`."""

    def constant(number: int) -> list[int]:
        return [ALWAYS if number >> place & 1 else -ALWAYS for place in range(width)]

    def plus_one(bits: list[int]) -> list[int]:
        carries = accumulate(bits[:-1], lambda carry, bit: cnf.all_of([carry, bit]))
        return [-bit for bit in bits[:1]] + list(map(cnf.xor, bits[1:], carries))

    others = [[cnf.variable() for _ in range(width)] for _ in range(graph.size - 1)]
    position, following = [constant(graph.size), *others], [constant(1), *map(plus_one, others)]
    cnf.add_folded(
        [-arc, -sign * a, sign * b]
        for u, v, arc in graph.arcs
        for a, b in zip(following[u], position[v], strict=True)
        for sign in (1, -1)
    )
