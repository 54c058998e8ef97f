"""A pseudo-Boolean model for Z3.

Variables:
    row[r], column[c]    the switch is on
    lit[r,c]             start[r,c] XOR row[r] XOR column[c], as a Z3 constraint

The objective is the sum of all `lit`. Z3 bounds it, like the number of presses, with its native
cardinality constraint, and `Optimize` takes it as soft constraints.
"""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING

from clausework.encodings.berlekamp.switches import Switches, switch_variables
from clausework.encodings.known_encodings import encoding
from clausework.puzzles.berlekamp import Berlekamp

if TYPE_CHECKING:
    from clausework.encodings.smt import SmtBuilder

#: A Z3 term and its Python wrapper take the memory of about this many clauses.
_CLAUSES_PER_BULB = 40


@encoding("berlekamp", "pseudo-boolean", kind="z3")
def pseudo_boolean(puzzle: Berlekamp, smt: SmtBuilder, symmetry_breaking: bool = True) -> Switches:
    import z3

    m, n = puzzle.shape
    smt.expect(_CLAUSES_PER_BULB * m * n)
    switches = switch_variables(puzzle, smt, symmetry_breaking)
    lit = smt.variables("lit", product(range(m), range(n)))
    with smt.group("a bulb is its start XOR its two switches"):
        for (r, c), bulb in lit.items():
            changed = z3.Xor(smt.term(switches.rows[r]), smt.term(switches.columns[c]))
            smt.require(smt.term(-bulb if puzzle.board[r][c] else bulb) == changed)
    smt.minimise(lit.values())
    return switches
