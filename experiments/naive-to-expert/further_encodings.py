"""For families of examples/: two hand-made encodings, and a naive one."""

from itertools import combinations

from clausework import encoding


@encoding("packing", "plain")
def plain(puzzle, cnf):
    """The example's `direct` has an expert's symmetry breaking as an option; this has none."""
    colour = cnf.integers("colour", puzzle.domains())
    for (x, y), (u, v) in combinations(colour, 2):
        for t in range(abs(x - u) + abs(y - v), puzzle.k + 1):
            cnf.add([-cnf.define(colour[x, y] == t), -cnf.define(colour[u, v] == t)])
    return colour


@encoding("colouring", "clique")
def clique(puzzle, cnf):
    """The vertices of a large clique get the first colours (Van Gelder, 2008)."""
    colour = cnf.integers("colour", puzzle.domains())
    neighbours = {v: set() for v in colour}
    for u, v in puzzle.edges:
        cnf.require(colour[u] != colour[v])
        neighbours[u].add(v)
        neighbours[v].add(u)

    def greedy_clique(v):
        members, common = [v], neighbours[v] - {v}
        while common:
            members.append(max(sorted(common), key=lambda u: len(neighbours[u] & common)))
            common = common & neighbours[members[-1]] - {members[-1]}
        return members

    cnf.breaks_symmetry("the order of the colours")
    for c, v in enumerate(max(map(greedy_clique, colour), key=len)[: puzzle.k]):
        cnf.require(colour[v] == c)
    return colour


@encoding("ramsey", "sorted-rows")
def sorted_rows(puzzle, cnf):
    """Any two rows of the adjacency matrix are in order, their own columns left out.

    Codish, Miller, Prosser and Stuckey, "Breaking symmetries in graph representation", 2013.
    """
    edge = cnf.variables("edge", puzzle.atoms())
    for size, sign in [(puzzle.s, -1), (puzzle.t, 1)]:
        for vertices in combinations(range(puzzle.n), size):
            cnf.add([sign * edge[pair] for pair in combinations(vertices, 2)])
    cnf.breaks_symmetry("the order of the vertices")
    for u, v in edge:
        differed = []
        for w in (w for w in range(puzzle.n) if w not in (u, v)):
            a, b = (edge[min(x, w), max(x, w)] for x in (u, v))
            equal = cnf.variable()
            cnf.extend([[*differed, -a, b], [*differed, -a, equal], [*differed, b, equal]])
            differed = [-equal]
    return edge
