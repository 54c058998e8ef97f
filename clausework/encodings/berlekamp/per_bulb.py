"""CNF with a variable for each bulb.

Variables:
    row[r], column[c]    the switch is on
    lit[r,c]             the bulb is lit in the end

Clauses, 4 m n of them:
    lit[r,c] = start[r,c] XOR row[r] XOR column[c]

The objective is the sum of all `lit`. The switches determine them.
"""

from itertools import product

from clausework.encodings.berlekamp.switches import Switches, switch_variables
from clausework.encodings.builder import Builder
from clausework.encodings.known_encodings import encoding
from clausework.puzzles.berlekamp import Berlekamp


@encoding("berlekamp", "per-bulb")
def per_bulb(puzzle: Berlekamp, cnf: Builder, symmetry_breaking: bool = True) -> Switches:
    m, n = puzzle.shape
    cnf.expect(4 * m * n, literals=12 * m * n, variables=m * n)
    switches = switch_variables(puzzle, cnf, symmetry_breaking)
    lit = cnf.variables("lit", product(range(m), range(n)))
    with cnf.group("a bulb is its start XOR its two switches"):
        for (r, c), bulb in lit.items():
            row, column = switches.rows[r], switches.columns[c]
            changed = -bulb if puzzle.board[r][c] else bulb
            cnf.extend([[-row, -column, -changed], [row, column, -changed]])
            cnf.extend([[-row, column, changed], [row, -column, changed]])
    cnf.minimise(lit.values())
    return switches
