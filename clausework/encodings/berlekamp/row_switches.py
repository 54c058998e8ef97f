"""CNF in which only the switches of the shorter side are decisions; for free presses.

Say that side is the m rows. After them a column has w lit bulbs, and its own switch leaves
min(w, m - w). Each of its bulbs is a row variable or its negation, so bulbs need no variables.

Variables:
    row[r], column[c]    the switch is on
    costs[c,t]           min(w, m - w) >= t, for t = 1..m/2
    anonymous ones       w in unary, by a totalizer (Bailleux and Boufkhad)

Clauses, O(m^2) a column:
    the totalizer, in both directions
    costs[c,t] = (w >= t and w <= m - t)
    w > m/2 implies column[c], and w < m/2 implies its negation

The objective is the sum of all `costs`. The row switches determine every variable but the switch
of a column with w = m/2.
"""

from clausework.encodings.berlekamp.columns import column_costs, unary_sum
from clausework.encodings.berlekamp.switches import Switches, sides, switch_variables
from clausework.encodings.builder import Builder
from clausework.encodings.known_encodings import encoding
from clausework.puzzles.berlekamp import Berlekamp


@encoding("berlekamp", "row-switches")
def row_switches(puzzle: Berlekamp, cnf: Builder, symmetry_breaking: bool = True) -> Switches:
    switches = switch_variables(puzzle, cnf, symmetry_breaking)
    rows, columns, lines = sides(puzzle, switches)
    m, clauses = len(rows), len(columns) * len(rows) * (len(rows) + 20)
    cnf.expect(clauses, literals=3 * clauses, variables=m * m.bit_length() * len(columns))
    objective: list[int] = []
    for c, (column, line) in enumerate(zip(columns, lines, strict=True)):
        bulbs = [[-row if lit else row] for row, lit in zip(rows, line, strict=True)]
        with cnf.group("a column's lit bulbs are counted"):
            more_than = unary_sum(cnf, bulbs)
        objective += column_costs(cnf, c, column, more_than)
    cnf.minimise(objective)
    return switches
