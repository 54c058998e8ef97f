"""A variable for each bulb: `per-bulb` in CNF, and `pseudo-boolean` for Z3.

Variables:
    row[r], column[c]    the switch is on
    lit[r,c]             the bulb is lit in the end

Constraints, as 4 m n clauses or as m n terms of Z3:
    lit[r,c] = start[r,c] XOR row[r] XOR column[c]

The objective is the sum of all `lit`, each times its absolute weight. A weight of 0 has no
variable, and the switches determine the others. Z3 bounds that sum, like the number of presses,
with its native pseudo-Boolean constraints, and `Optimize` takes it as soft constraints.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from clausework.encodings.berlekamp.switches import Switches, switch_variables
from clausework.encodings.builder import Builder
from clausework.encodings.known_encodings import encoding
from clausework.puzzles.berlekamp.model import WEIGHTS, Berlekamp

if TYPE_CHECKING:
    from clausework.encodings.smt import SmtBuilder

#: A Z3 term and its Python wrapper take the memory of about this many clauses.
_CLAUSES_PER_BULB = 40


@encoding("berlekamp", "per-bulb", handles=[*WEIGHTS, "assumptions"])
def per_bulb(puzzle: Berlekamp, cnf: Builder, symmetry_breaking: bool = True) -> Switches:
    m, n = puzzle.shape
    cnf.expect(4 * m * n, literals=12 * m * n, variables=m * n)
    switches = switch_variables(puzzle, cnf, symmetry_breaking)
    weights = _weights(puzzle)
    lit = cnf.variables("lit", list(weights))
    with cnf.group("a bulb is its start XOR its two switches"):
        for (r, c), bulb in lit.items():
            row, column = switches.rows[r], switches.columns[c]
            changed = -bulb if puzzle.board[r][c] else bulb
            cnf.extend([[-row, -column, -changed], [row, column, -changed]])
            cnf.extend([[-row, column, changed], [row, -column, changed]])
    cnf.minimise(lit.values(), weights.values())
    return switches


@encoding("berlekamp", "pseudo-boolean", kind="z3", handles=[*WEIGHTS, "assumptions"])
def pseudo_boolean(puzzle: Berlekamp, smt: SmtBuilder, symmetry_breaking: bool = True) -> Switches:
    import z3

    m, n = puzzle.shape
    smt.expect(_CLAUSES_PER_BULB * m * n)
    switches = switch_variables(puzzle, smt, symmetry_breaking)
    weights = _weights(puzzle)
    lit = smt.variables("lit", list(weights))
    with smt.group("a bulb is its start XOR its two switches"):
        for (r, c), bulb in lit.items():
            changed = z3.Xor(smt.term(switches.rows[r]), smt.term(switches.columns[c]))
            smt.require(smt.term(-bulb if puzzle.board[r][c] else bulb) == changed)
    smt.minimise(lit.values(), weights.values())
    return switches


def _weights(puzzle: Berlekamp) -> dict[tuple[int, int], int]:
    rows = enumerate(puzzle.entries)
    return {(r, c): abs(weight) for r, row in rows for c, weight in enumerate(row) if weight}
