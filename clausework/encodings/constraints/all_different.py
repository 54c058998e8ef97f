"""All-different, for n integers of d values. No encoding of polynomial size lets unit propagation
find all that it forces (Bessiere, Katsirelos, Narodytska and Walsh, 2009).
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from clausework.encodings.builder import Builder
from clausework.encodings.constraints.kinds import constraint
from clausework.encodings.formula import ALWAYS
from clausework.encodings.integers import Integer

_MOST_PAIRS = 40_000


def auto(cnf: Builder, xs: Sequence[Integer]) -> str:
    are_direct = all(cnf.representations.choice(x, "direct") == "direct" for x in xs)
    return "values" if are_direct else "pairs"


@constraint("all-different", "pairs")
def pairs(cnf: Builder, xs: Sequence[Integer]) -> None:
    """`x != y` for each pair, on any representation: n²d/2 clauses (Walsh, 2000).

    On direct variables, a value that is taken is removed from the others.
    """
    size = min(max((len(cnf.representations.domain(x)) for x in xs), default=0), 2000)
    cnf.expect_more(len(xs) ** 2 * size // 2, "all-different=values")
    for x, y in combinations(xs, 2):
        cnf.require(x != y)


@constraint("all-different", "values")
def values(cnf: Builder, xs: Sequence[Integer]) -> None:
    """An at-most-one for each value: O(nd) clauses (Gent and Nightingale, 2004).

    In a permutation each value is also taken at least once, so propagation finds the only place
    that is left for it (Kautz and others, 2001).
    """
    size = sum(len(cnf.representations.domain(x)) for x in xs)
    cnf.expect_more(7 * size, "all-different=pairs", variables=2 * size)
    takers = defaultdict(list)
    for x in xs:
        for value, literal in _taken_by(cnf, x).items():
            takers[value].append(literal)
    if len(takers) < len(xs):
        cnf.add([])
    for literals in takers.values():
        if ALWAYS in literals:
            literals.remove(ALWAYS)
            cnf.add_folded([-literal] for literal in literals)
            continue
        if len(takers) == len(xs):
            cnf.add(literals)
        cnf.at_most_one_by_size(literals)


def _taken_by(cnf: Builder, x: Integer) -> dict[int, int]:
    """For each value, a literal that holds when x has it.

    For a sum of two integers that is all it need do, which halves the time on Golomb rulers.
    """
    integers = cnf.representations
    if x not in integers.sums:
        return integers.indicators(x)
    sizes = [len(integers.domain(each)) for each in (x, *integers.sums[x])]
    if 1 in sizes or sizes[1] * sizes[2] > _MOST_PAIRS:
        return integers.indicators(x)
    cnf.expect_more(sizes[1] * sizes[2], "linear=adder", width=3)
    first, second = map(integers.indicators, integers.sums[x])
    reached = {a + b for a in first for b in second}
    takes = {value: cnf.variable() for value in integers.domain(x) if value in reached}
    cnf.add_folded(
        [-p, -q, takes.get(a + b, -ALWAYS)] for a, p in first.items() for b, q in second.items()
    )
    integers.bypassed.add(x)
    return takes
