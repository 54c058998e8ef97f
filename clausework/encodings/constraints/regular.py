"""Regular: an automaton with q states accepts n integers of d values.

Both encodings unroll it into layers, without the states that lie on no accepted path.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence

from clausework.encodings.builder import Builder
from clausework.encodings.constraints.kinds import constraint
from clausework.encodings.constraints.narrowing import Layer, Transitions, by_state
from clausework.encodings.formula import ALWAYS
from clausework.encodings.integers import Integer


def auto(cnf: Builder, *constraint: object) -> str:
    return "mdd"


@constraint("regular", "states")
def states(
    cnf: Builder,
    xs: Sequence[Integer],
    transitions: Transitions,
    start: Hashable,
    accepting: Collection[Hashable],
) -> None:
    """A variable for each state in each layer, which with a value implies the next state.

    About nq variables and nqd clauses. Propagation runs the automaton forwards, and misses values
    that fail only later. Source: Pesant's unrolling (2004), with the clauses of a transition table.
    """
    if (layers := _unrolled(cnf, xs, transitions, start, accepting)) is None:
        cnf.add([])
        return
    here = {start: ALWAYS}
    for x, layer, following in zip(xs, layers, [*layers[1:], {}], strict=False):
        after, is_value = _nodes(cnf, following), cnf.representations.indicators(x)
        for state, edges in layer.items():
            cnf.add_folded([[-here[state], *(is_value[value] for value in edges)]])
            cnf.add_folded(
                [-here[state], -is_value[value], after.get(target, ALWAYS)]
                for value, target in edges.items()
            )
        here = after


@constraint("regular", "mdd")
def mdd(
    cnf: Builder,
    xs: Sequence[Integer],
    transitions: Transitions,
    start: Hashable,
    accepting: Collection[Hashable],
) -> None:
    """The layers as a `diagram`: O(nqd) clauses, and propagation finds all that is forced."""
    if (layers := _unrolled(cnf, xs, transitions, start, accepting)) is None:
        cnf.add([])
    else:
        diagram(cnf, xs, layers)


def diagram(cnf: Builder, xs: Sequence[Integer], layers: Sequence[Layer]) -> None:
    """The values follow a path through the layers, once nodes with the same future are merged.

    Each node and edge has a variable, which the values determine. All values between two nodes
    share one edge, which implies its ends and one of those values. A node needs an edge in and an
    edge out, and a value needs an edge. Source: Bacchus, "GAC via unit propagation" (2007); Abío,
    Gange, Mayer-Eichberger and Stuckey (2016).
    """
    layers = _reduced(layers)
    here = _nodes(cnf, layers[0]) if layers else {}
    end: Layer = {0: {}}
    for x, layer, following in zip(xs, layers, [*layers[1:], end], strict=False):
        after, is_value = _nodes(cnf, following), cnf.representations.indicators(x)
        into, carrying, clauses = defaultdict(list), defaultdict(list), []
        for node, steps in layer.items():
            edges = defaultdict(list)
            for value, target in steps.items():
                edges[target].append(value)
            out = [here[node]] if len(edges) == 1 else [cnf.variable() for _ in edges]
            if len(edges) > 1:
                clauses += [[-here[node], *out], *([-edge, here[node]] for edge in out)]
            for edge, (target, values) in zip(out, edges.items(), strict=True):
                if len(values) < len(is_value):
                    clauses.append([-edge, *map(is_value.__getitem__, values)])
                clauses.append([-edge, after[target]])
                into[target].append(edge)
                for value in values:
                    carrying[value].append(edge)
        clauses += [[-literal, *into[node]] for node, literal in after.items()]
        clauses += [[-literal, *carrying[value]] for value, literal in is_value.items()]
        cnf.add_folded(clauses)
        here = after


def _nodes(cnf: Builder, layer: Layer) -> dict[Hashable, int]:
    return {node: cnf.variable() if len(layer) > 1 else ALWAYS for node in layer}


def _unrolled(
    cnf: Builder,
    xs: Sequence[Integer],
    transitions: Transitions,
    start: Hashable,
    accepting: Collection[Hashable],
) -> list[Layer] | None:
    """None if it accepts no values of these integers."""
    leaving = by_state(transitions)
    layers: list[Layer] = []
    reached, edge_count = [start], 0
    for x in xs:
        values = cnf.representations.indicators(x)
        layer = {s: {v: t for v, t in leaving[s].items() if v in values} for s in reached}
        layers.append(layer)
        reached = list(dict.fromkeys(t for edges in layer.values() for t in edges.values()))
        edge_count += sum(map(len, layer.values()))
        cnf.expect_more(4 * edge_count, "a smaller automaton")
    alive: Collection[Hashable] = accepting
    for place in reversed(range(len(xs))):
        kept = ((s, {v: t for v, t in e.items() if t in alive}) for s, e in layers[place].items())
        alive = layers[place] = {state: edges for state, edges in kept if edges}
    return layers if start in alive else None


def _reduced(layers: Sequence[Layer]) -> list[Layer]:
    """With numbers for nodes. The end of every path is node 0."""
    reduced: list[Layer] = []
    numbers: dict[Hashable, int] = defaultdict(int)
    for layer in reversed(layers):
        futures: dict[tuple[tuple[int, int], ...], int] = {}
        numbers = {
            node: futures.setdefault(
                tuple(sorted((value, numbers[target]) for value, target in edges.items())),
                len(futures),
            )
            for node, edges in layer.items()
        }
        reduced.append({number: dict(future) for future, number in futures.items()})
    return reduced[::-1]
