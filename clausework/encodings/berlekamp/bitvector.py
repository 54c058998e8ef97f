"""Bit-vectors: minimise the weight of the board after the switches.

Variables:
    row[r], column[c]    the switch is on

`bitvector`: each row of the final board is its bulbs, XOR the vector of column switches, XOR its
own switch in every position. The objective adds up all m n bits.

`bitvector-rows`: only the switches of the shorter side, say the m rows, form a vector. A column XOR
that vector has w bits set. With free presses the objective adds up min(w, m - w), and a column's
switch follows its majority. With k presses it adds up w or m - w, as the switch says, and the
pressed columns are those whose w is above a `level`, with any that are on it.

`bitvector-prefix` adds the bounds of `rotations`, with a part for each. A column's lit bulbs in a
block are a sum of bits, and those in a prefix a sum of blocks. `cost_p_d` is cost(d) in the
rotation from place p.

With weights, a set bit adds the weight of its bulb, m is a column's total, and there is no `level`.

Sums are trees of additions, each wide enough for its operands, so that none can wrap.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from clausework.encodings.berlekamp.rotations import Circle
from clausework.encodings.berlekamp.switches import (
    Switches,
    lines_of,
    sides,
    size_of,
    switch_variables,
)
from clausework.encodings.known_encodings import encoding
from clausework.puzzles.berlekamp.model import WEIGHTS, Berlekamp

if TYPE_CHECKING:
    from clausework.encodings.smt import SmtBuilder

#: About what Z3 makes of a bulb's XOR and its share of the adders.
_CLAUSES_PER_BULB = 100


@encoding("berlekamp", "bitvector", kind="z3", handles=[*WEIGHTS, "assumptions"])
def bitvector(puzzle: Berlekamp, smt: SmtBuilder, symmetry_breaking: bool = True) -> Switches:
    import z3

    smt.expect(_CLAUSES_PER_BULB * puzzle.height * puzzle.width)
    switches = switch_variables(puzzle, smt, symmetry_breaking)
    flips = _vector_of(smt, switches.columns)
    weights, entries = [], puzzle.entries
    for switch, start in zip(switches.rows, entries, strict=True):
        row = flips ^ _number(start)
        weights.append(_weight(z3.If(smt.term(switch), ~row, row), start))
    smt.minimise_term(_total(weights, max(map(size_of, entries))))
    return switches


@encoding("berlekamp", "bitvector-rows", kind="z3", handles=WEIGHTS)
def bitvector_rows(puzzle: Berlekamp, smt: SmtBuilder, symmetry_breaking: bool = True) -> Switches:
    switches = switch_variables(puzzle, smt, symmetry_breaking)
    rows, columns, lines = sides(puzzle, switches)
    smt.expect(_CLAUSES_PER_BULB * puzzle.height * puzzle.width)
    flips = _vector_of(smt, rows)
    weights = [_weight(flips ^ _number(line), line) for line in lines]
    smt.minimise_term(_left_lit(puzzle, smt, columns, weights))
    return switches


@encoding("berlekamp", "bitvector-prefix", kind="z3", engine="z3:strategy=linear", handles=WEIGHTS)
def bitvector_prefix(
    puzzle: Berlekamp, smt: SmtBuilder, symmetry_breaking: bool = True, block: int = 0
) -> Switches:
    import z3

    circle = Circle(puzzle, block)
    smt.expect(_CLAUSES_PER_BULB * circle.n * (circle.m + len(circle.blocks) ** 2))
    smt.logic = "QF_BV"
    switches = switch_variables(puzzle, smt, symmetry_breaking=False)
    rows, columns, lines = sides(puzzle, switches)
    one, zero = z3.BitVecVal(1, 1), z3.BitVecVal(0, 1)
    bulb = [(z3.If(smt.term(x), one, zero), z3.If(smt.term(x), zero, one)) for x in rows]

    def lit_in(places: range, line: Sequence[int]) -> Any:
        own = circle.rows(places)
        return _weighed([bulb[r][line[r] < 0] for r in own], [line[r] for r in own])

    by_block = {block.start: [lit_in(block, line) for line in lines] for block in circle.blocks}

    def prefixes(blocks: Sequence[range]) -> Iterator[tuple[range, list[Any]]]:
        """Each with its columns' lit bulbs."""
        lit: list[Any] = []
        for places in blocks:
            prefix, own = range(blocks[0].start, places.stop), by_block[places.start % circle.m]
            sums = zip(lit, own, circle.column_sizes(prefix), strict=False)
            lit = [_plus(*operands) for operands in sums] or own
            yield prefix, lit

    def bounded_cost(prefix: range, lit: list[Any]) -> Any:
        pressed = [bulb[r][0] for r in circle.rows(prefix)]
        return _bounded_cost(smt, circle, prefix, lit, pressed)

    *_, (whole, weights) = prefixes(circle.blocks)
    cost, left_lit = bounded_cost(whole, weights), _left_lit(puzzle, smt, columns, weights)
    smt.minimise_term(cost if puzzle.presses is None else left_lit)
    for blocks in circle.rotations():
        with circle.part(smt, rows, blocks[0].start, symmetry_breaking):
            for prefix, lit in prefixes(blocks[:-1]):
                bounded_cost(prefix, lit)
    return switches


def _left_lit(puzzle: Berlekamp, smt: SmtBuilder, switches: range, weights: list[Any]) -> Any:
    """What the columns' switches leave, where the rows have left `weights` bulbs lit."""
    import z3

    sizes = list(map(size_of, lines_of(puzzle)))
    columns = list(zip(map(smt.term, switches), weights, sizes, strict=True))
    if puzzle.presses is None:
        with smt.group("a column's switch follows its majority"):
            for on, w, m in columns:
                smt.require(z3.Implies(z3.UGT(w, m // 2), on))
                smt.require(z3.Implies(z3.ULT(w, (m + 1) // 2), z3.Not(on)))
        return _total([_column_cost(w, m, 0) for _, w, m in columns], max(sizes) // 2)
    if puzzle.weights is None:
        level = z3.BitVec("level", weights[0].size())
        with smt.group("the pressed columns are the most lit", redundant=True):
            smt.require(*(z3.If(on, z3.UGE(w, level), z3.ULE(w, level)) for on, w, _ in columns))
    return _total([z3.If(on, m - w, w) for on, w, m in columns], max(sizes))


def _column_cost(w: Any, d: int, charge: int) -> Any:
    """min(w, d - w + charge), where w has the bits to hold d."""
    import z3

    return w if charge >= d else z3.If(z3.UGT(w, (d + charge) // 2), d + charge - w, w)


def _bounded_cost(
    smt: SmtBuilder, circle: Circle, prefix: range, lit: list[Any], pressed: list[Any]
) -> Any:
    import z3

    sizes, charges = circle.column_sizes(prefix), circle.column_charges(prefix)
    d, highest = len(prefix), circle.highest_cost(prefix)
    costs = [_column_cost(*column) for column in zip(lit, sizes, charges, strict=True)]
    term = _total(costs, (max(sizes) + max(charges)) // 2)
    if circle.charge:
        term = _plus(term, _widened(_total(pressed, 1), highest) * circle.charge, highest)
    # Under a name, the sum becomes clauses once, and not again with each bound.
    cost = z3.BitVec(f"cost_{prefix.start}_{d}", term.size())
    is_objective = d == circle.m and circle.puzzle.presses is None
    group = "the cost is counted" if is_objective else "the cost of a prefix is counted"
    with smt.group(group, redundant=not is_objective):
        smt.require(cost == term)

    def keep_to_its_share(smt: SmtBuilder, bound: int) -> None:
        if (most := circle.share(prefix, bound)) < highest:  # a greater one might wrap
            smt.require(z3.ULE(cost, most) if most >= 0 else False)

    with smt.group("a prefix costs at most its share", redundant=True):
        smt.on_bound(keep_to_its_share)
    return cost


def _number(entries: Sequence[int]) -> int:
    return sum((entry < 0) << position for position, entry in enumerate(entries))


def _vector_of(smt: SmtBuilder, switches: range) -> Any:
    import z3

    vector = z3.BitVec("switches", len(switches))
    with smt.group("the switches form a vector"):
        for position, switch in enumerate(switches):
            smt.require(smt.term(switch) == (z3.Extract(position, position, vector) == 1))
    return vector


def _weight(vector: Any, entries: Sequence[int]) -> Any:
    import z3

    return _weighed([z3.Extract(bit, bit, vector) for bit in range(vector.size())], entries)


def _weighed(bits: Sequence[Any], entries: Sequence[int]) -> Any:
    """The sum of the absolute entries whose bits are set."""
    import z3

    def term(bit: Any, weight: int) -> Any:
        width = max(1, weight.bit_length())
        return bit if weight == 1 else z3.If(bit == 1, z3.BitVecVal(weight, width), 0)

    return _total(list(map(term, bits, map(abs, entries))), max(map(abs, entries)))


def _total(terms: Sequence[Any], largest: int) -> Any:
    """The sum of unsigned terms, none of which exceeds `largest`."""
    if len(terms) == 1:
        return terms[0]
    halves = terms[: len(terms) // 2], terms[len(terms) // 2 :]
    return _plus(_total(halves[0], largest), _total(halves[1], largest), len(terms) * largest)


def _plus(a: Any, b: Any, most: int) -> Any:
    """The sum must not exceed `most`."""
    most = max(most, 2 ** max(a.size(), b.size()) - 1)
    return _widened(a, most) + _widened(b, most)


def _widened(term: Any, most: int) -> Any:
    import z3

    return z3.ZeroExt(max(0, most.bit_length() - term.size()), term)
