"""Bit-vectors: minimise the weight of the board after the switches.

Variables:
    row[r], column[c]    the switch is on

`bitvector`: each row of the final board is its bulbs, XOR the vector of column switches, XOR its
own switch in every position. The objective adds up all m n bits.

`bitvector-rows`, for free presses: only the switches of the shorter side, say the m rows, form a
vector. A column XOR that vector has w bits set. The objective adds up min(w, m - w), and a column's
switch follows its majority.

Sums are trees of additions, each wide enough for its operands, so that none can wrap.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from clausework.encodings.berlekamp.switches import Switches, sides, switch_variables
from clausework.encodings.known_encodings import encoding
from clausework.puzzles.berlekamp import Berlekamp

if TYPE_CHECKING:
    from clausework.encodings.smt import SmtBuilder

#: About what Z3 makes of a bulb's XOR and its share of the adders.
CLAUSES_PER_BULB = 100


@encoding("berlekamp", "bitvector", kind="z3")
def bitvector(puzzle: Berlekamp, smt: SmtBuilder, symmetry_breaking: bool = True) -> Switches:
    import z3

    smt.expect(CLAUSES_PER_BULB * puzzle.height * puzzle.width)
    switches = switch_variables(puzzle, smt, symmetry_breaking)
    flips = _vector_of(smt, switches.columns)
    weights = []
    for switch, start in zip(switches.rows, puzzle.board, strict=True):
        row = flips ^ _number(start)
        weights.append(_weight(z3.If(smt.term(switch), ~row, row)))
    smt.minimise_term(total(weights, puzzle.width))
    return switches


@encoding("berlekamp", "bitvector-rows", kind="z3")
def bitvector_rows(puzzle: Berlekamp, smt: SmtBuilder, symmetry_breaking: bool = True) -> Switches:
    switches = switch_variables(puzzle, smt, symmetry_breaking)
    rows, columns, lines = sides(puzzle, switches)
    smt.expect(CLAUSES_PER_BULB * puzzle.height * puzzle.width)
    m, flips = len(rows), _vector_of(smt, rows)
    minorities = []
    for column, line in zip(columns, lines, strict=True):
        weight = _weight(flips ^ _number(line))
        follow_majority(smt, column, weight, m)
        minorities.append(minority(weight, m))
    smt.minimise_term(total(minorities, m // 2))
    return switches


def follow_majority(smt: SmtBuilder, switch: int, weight: Any, bulbs: int) -> None:
    import z3

    with smt.group("a column's switch follows its majority"):
        smt.require(z3.Implies(z3.UGT(weight, bulbs // 2), smt.term(switch)))
        smt.require(z3.Implies(z3.ULT(weight, (bulbs + 1) // 2), smt.term(-switch)))


def minority(weight: Any, bulbs: int) -> Any:
    import z3

    return z3.If(z3.UGT(weight, bulbs // 2), bulbs - weight, weight)


def _number(bulbs: Sequence[int]) -> int:
    return sum(bulb << position for position, bulb in enumerate(bulbs))


def _vector_of(smt: SmtBuilder, switches: range) -> Any:
    import z3

    vector = z3.BitVec("switches", len(switches))
    with smt.group("the switches form a vector"):
        for position, switch in enumerate(switches):
            smt.require(smt.term(switch) == (z3.Extract(position, position, vector) == 1))
    return vector


def _weight(vector: Any) -> Any:
    import z3

    return total([z3.Extract(bit, bit, vector) for bit in range(vector.size())], 1)


def total(terms: Sequence[Any], largest: int) -> Any:
    """The sum of unsigned terms, none of which exceeds `largest`."""
    import z3

    if len(terms) == 1:
        return terms[0]
    halves = total(terms[: len(terms) // 2], largest), total(terms[len(terms) // 2 :], largest)
    bits = max((len(terms) * largest).bit_length(), *(half.size() for half in halves))
    left, right = (z3.ZeroExt(bits - half.size(), half) for half in halves)
    return left + right
