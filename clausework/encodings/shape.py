"""What a formula looks like: its clause lengths, its groups and its primal graph.

The primal graph has a node for each variable in a clause, and joins two that share a clause.
"""

from collections import Counter
from itertools import combinations
from typing import Any

import networkx

from clausework.encodings.builder import Builder

#: Beyond so many pairs of literals that share a clause, the graph is not built.
MAX_GRAPH_PAIRS = 300_000
_MAX_ELIMINATION_NODES = 1500

#: The keys of `formula_shape`, in order.
SHAPE_COLUMNS = (
    "literals",
    "unit_clauses",
    "binary_clauses",
    "ternary_clauses",
    "longer_clauses",
    "mean_clause_length",
    "max_clause_length",
    "mean_degree",
    "max_degree",
    "components",
    "treewidth_bound",
    "modularity",
)


def formula_shape(formula: Builder) -> dict[str, float | None]:
    """Flat figures for a table. Those that a formula is too large for, or lacks, are None.

    >>> cnf = Builder()
    >>> cnf.exactly_one(cnf.block("x", range(4)))
    >>> shape = formula_shape(cnf)
    >>> shape["binary_clauses"], shape["max_degree"], shape["treewidth_bound"]
    (6, 3, 3)
    """
    shape: dict[str, float | None] = dict.fromkeys(SHAPE_COLUMNS)
    lengths = Counter(map(len, () if formula.is_partly_whole else formula.clauses()))
    # Of a formula with SMT constraints, the clauses alone would give a false picture.
    if not lengths or lengths.total() != formula.clause_count:
        return shape
    literals = sum(length * clauses for length, clauses in lengths.items())
    shape |= {
        "literals": literals,
        "unit_clauses": lengths[1],
        "binary_clauses": lengths[2],
        "ternary_clauses": lengths[3],
        "longer_clauses": sum(clauses for length, clauses in lengths.items() if length > 3),
        "mean_clause_length": round(literals / lengths.total(), 3),
        "max_clause_length": max(lengths),
    }
    pairs = sum(length * (length - 1) // 2 * clauses for length, clauses in lengths.items())
    if literals and pairs <= MAX_GRAPH_PAIRS:
        shape |= _graph_shape(primal_graph(formula))
    return shape


def group_sizes(formula: Builder) -> dict[str, dict[str, int]]:
    """For each group, its clauses and the variables that they mention."""
    return {
        group.name: {
            "variables": len(set(map(abs, group.literals)) - {0}),
            "clauses": group.clauses,
        }
        for group in formula.written_groups
    }


def chosen_encodings(formula: Builder) -> list[dict[str, Any]]:
    """How often each encoding was used, by kind of constraint and by group or block."""
    formula.finish()
    return [
        {"kind": kind, "in": scope, "encoding": name, "count": count}
        for (kind, scope, name), count in sorted(formula.chosen.items())
    ]


def primal_graph(formula: Builder) -> Any:
    graph = networkx.Graph()
    for clause in formula.clauses():
        variables = sorted(set(map(abs, clause)))
        graph.add_nodes_from(variables)
        graph.add_edges_from(combinations(variables, 2))
    return graph


def _graph_shape(graph: Any) -> dict[str, float | None]:
    degrees = [degree for _, degree in graph.degree]
    return {
        "mean_degree": round(sum(degrees) / len(degrees), 3),
        "max_degree": max(degrees),
        "components": networkx.number_connected_components(graph),
        "treewidth_bound": _treewidth_bound(graph),
        "modularity": _modularity(graph) if any(degrees) else None,
    }


def _treewidth_bound(graph: Any) -> int:
    """By minimum-degree elimination or, where that is too slow, the bandwidth of an ordering."""
    if len(graph) <= _MAX_ELIMINATION_NODES:
        return int(networkx.approximation.treewidth_min_degree(graph)[0])
    place = {node: i for i, node in enumerate(networkx.utils.cuthill_mckee_ordering(graph))}
    return max((abs(place[a] - place[b]) for a, b in graph.edges), default=0)


def _modularity(graph: Any) -> float:
    communities = networkx.community.louvain_communities(graph, threshold=1e-3, seed=0)
    return round(float(networkx.community.modularity(graph, communities)), 3)
