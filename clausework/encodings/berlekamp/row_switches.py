"""CNF in which only the switches of the shorter side are decisions.

Say that side is the m rows. After them a column has w lit bulbs, and its own switch leaves
min(w, m - w). Each of its bulbs is a row variable or its negation, so bulbs need no variables.
With k presses a column may have to leave its majority, but those pressed are the most lit.

Variables:
    row[r], column[c]    the switch is on
    costs[c,t]           at least t bulbs of the column stay lit; t = 1..m/2, or 1..m with k presses
    anonymous ones       w in unary, by a totalizer (Bailleux and Boufkhad)

Clauses, O(m^2) a column:
    the totalizer, in both directions
    with free presses    costs[c,t] = (w >= t and w <= m - t)
                         w > m/2 implies column[c], and w < m/2 implies its negation
    with k presses       costs[c,t] = (w <= m - t if column[c], else w >= t)
                         a pressed column has no smaller w than one that is not

The objective is the sum of all `costs`. With free presses, the row switches determine every
variable but the switch of a column with w = m/2.

A bulb of weight v counts as v bulbs, so m is then a column's total weight. Since that differs
from column to column, the pressed ones need not be the most lit.
"""

from collections.abc import Callable, Sequence

from clausework.encodings.berlekamp.sums import unary_sum
from clausework.encodings.berlekamp.switches import Switches, sides, size_of, switch_variables
from clausework.encodings.builder import Builder
from clausework.encodings.known_encodings import encoding
from clausework.puzzles.berlekamp.model import WEIGHTS, Berlekamp


@encoding("berlekamp", "row-switches", handles=WEIGHTS)
def row_switches(puzzle: Berlekamp, cnf: Builder, symmetry_breaking: bool = True) -> Switches:
    switches = switch_variables(puzzle, cnf, symmetry_breaking)
    rows, columns, lines = sides(puzzle, switches)
    clauses = sum(m * (m + 20) for m in map(size_of, lines))
    cnf.expect(clauses, literals=3 * clauses, variables=puzzle.total * len(rows).bit_length())
    column_costs = _minority if puzzle.presses is None else _left_by_switch
    counts: list[list[int]] = []
    objective: list[int] = []
    for c, (column, line) in enumerate(zip(columns, lines, strict=True)):
        bulbs = [[-x if v < 0 else x] * abs(v) for x, v in zip(rows, line, strict=True) if v]
        if not bulbs:
            continue
        with cnf.group("a column's lit bulbs are counted"):
            counts.append(unary_sum(cnf, bulbs))
        objective += column_costs(cnf, c, column, counts[-1])
    if puzzle.presses is not None and puzzle.weights is None:
        press_the_most_lit(cnf, columns, counts)
    cnf.minimise(objective)
    return switches


def _minority(cnf: Builder, c: int, switch: int, lit: Sequence[int]) -> range:
    m = len(lit)
    with cnf.group("a column's switch follows its majority"):
        follow_majority(cnf, switch, lit.__getitem__, m)
    costs = cnf.block("costs", [(c, t) for t in range(1, m // 2 + 1)])
    with cnf.group("a column costs its minority"):
        for cost, enough, too_many in zip(costs, lit, reversed(lit), strict=False):
            cnf.extend([[-enough, too_many, cost], [-cost, enough], [-cost, -too_many]])
    return costs


def _left_by_switch(cnf: Builder, c: int, switch: int, lit: Sequence[int]) -> range:
    costs = cnf.block("costs", [(c, t) for t in range(1, len(lit) + 1)])
    cases = list(zip(costs, lit, (-x for x in reversed(lit)), strict=True))
    with cnf.group("a column costs what its switch leaves"):
        for cost, off, on in cases:
            cnf.extend([[switch, -off, cost], [switch, off, -cost]])
            cnf.extend([[-switch, -on, cost], [-switch, on, -cost]])
    with cnf.group("a column costs at least its minority", redundant=True):
        cnf.extend([-off, -on, cost] for cost, off, on in cases[: len(lit) // 2])
    return costs


def follow_majority(cnf: Builder, switch: int, more_than: Callable[[int], int], m: int) -> None:
    cnf.extend([[-more_than(m // 2), switch], [more_than((m - 1) // 2), -switch]])


def press_the_most_lit(
    cnf: Builder, switches: Sequence[int], counts: Sequence[Sequence[int]]
) -> None:
    """To press a column with more lit bulbs instead takes as many presses, and leaves fewer lit."""
    with cnf.group("the pressed columns are the most lit", redundant=True):
        for level in zip(*counts, strict=True):
            one_is_spared = cnf.variable()
            for switch, above in zip(switches, level, strict=True):
                cnf.extend([[switch, -above, one_is_spared], [-one_is_spared, -switch, above]])
