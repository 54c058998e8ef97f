"""`bitvector-rows`, with bounds on the cost of the first rows; for free presses. See `rotations`.

Variables:
    row[r], column[c]    the switch is on
    part[from row[r]]    the rotation that starts there meets the bounds
    cost_r_d             cost(d) in that rotation, as a bit-vector

A column's lit bulbs in a block are a sum of bits, and those in a prefix a sum of blocks. The
objective is cost(m). For a bound U, each prefix of a rotation has cost(d) <= U d / m.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from clausework.encodings.berlekamp.bitvector import (
    CLAUSES_PER_BULB,
    follow_majority,
    minority,
    total,
)
from clausework.encodings.berlekamp.rotations import blocks_of, rotation, rotations, share
from clausework.encodings.berlekamp.switches import Switches, sides, switch_variables
from clausework.encodings.known_encodings import encoding
from clausework.puzzles.berlekamp import Berlekamp

if TYPE_CHECKING:
    from clausework.encodings.smt import SmtBuilder


@encoding("berlekamp", "bitvector-prefix", kind="z3", engine="z3:strategy=linear")
def bitvector_prefix(
    puzzle: Berlekamp, smt: SmtBuilder, symmetry_breaking: bool = True, block: int = 0
) -> Switches:
    import z3

    switches = switch_variables(puzzle, smt, symmetry_breaking=False)
    rows, columns, lines = sides(puzzle, switches)
    m, blocks = len(rows), blocks_of(range(len(rows)), block)
    smt.expect(CLAUSES_PER_BULB * len(columns) * (m + len(blocks) ** 2))
    smt.logic = "QF_BV"
    one, zero = z3.BitVecVal(1, 1), z3.BitVecVal(0, 1)
    bulb = [(z3.If(smt.term(x), one, zero), z3.If(smt.term(x), zero, one)) for x in rows]
    by_block = [[total([bulb[r][line[r]] for r in part], 1) for line in lines] for part in blocks]
    lit, d = by_block[0], len(blocks[0])
    for b in range(1, len(blocks)):
        lit = _extended(lit, by_block[b], d := d + len(blocks[b]))
    for column, weight in zip(columns, lit, strict=True):
        follow_majority(smt, column, weight, m)
    smt.minimise_term(_bounded_cost(puzzle, smt, lit, 0, m))
    for order in rotations(len(blocks)):
        with rotation(smt, [rows[r] for b in order for r in blocks[b]], symmetry_breaking):
            lit, d = [], 0
            for b in order[:-1]:
                lit = _extended(lit, by_block[b], d := d + len(blocks[b]))
                _bounded_cost(puzzle, smt, lit, blocks[order[0]][0], d)
    return switches


def _extended(prefixes: list[Any], block: list[Any], d: int) -> list[Any]:
    """Each column's lit bulbs in d rows, of which the block's are the last."""
    import z3

    def widened(term: Any) -> Any:
        return z3.ZeroExt(d.bit_length() - term.size(), term)

    return [widened(a) + widened(b) for a, b in zip(prefixes, block, strict=False)] or block


def _bounded_cost(puzzle: Berlekamp, smt: SmtBuilder, lit: list[Any], first: int, d: int) -> Any:
    import z3

    # Under a name, the sum becomes clauses once, and not again with each bound.
    minorities = total([minority(weight, d) for weight in lit], d // 2)
    cost = z3.BitVec(f"cost_{first}_{d}", minorities.size())
    is_prefix = d < min(puzzle.shape)
    group = "the cost of a prefix is counted" if is_prefix else "the cost is counted"
    with smt.group(group, redundant=is_prefix):
        smt.require(cost == minorities)

    def keep_to_its_share(smt: SmtBuilder, bound: int) -> None:
        if (most := share(puzzle, d, bound)) < len(lit) * (d // 2):  # a greater one might wrap
            smt.require(z3.ULE(cost, most) if most >= 0 else False)

    with smt.group("a prefix costs at most its share", redundant=True):
        smt.on_bound(keep_to_its_share)
    return cost
