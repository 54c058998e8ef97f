"""`row-switches`, with bounds on the cost of the first rows; for free presses. See `rotations`.

Variables:
    row[r], column[c]    the switch is on
    costs[c,t]           min(w, m - w) >= t, for t = 1..m/2, where the rows leave w bulbs lit
    part[from row[r]]    the rotation that starts there meets the bounds
    anonymous ones       w in unary for each block and prefix; each cost(d) in binary

Clauses, O(m^2) a column for the whole and for each rotation:
    those of `row-switches`, with totalizers that add up the blocks
    in each rotation, a totalizer a column that takes in block after block
    for the whole and for each prefix, binary adders over the columns' minorities
    for a bound U: cost(d) <= U d / m

The rows are to be decided in the rotation's order. A prefix is then known when its bound is tested,
so adders do as much as totalizers, which are larger. The row switches determine every variable of
their part but the switch of a column with w = m/2.
"""

from collections.abc import Sequence

from clausework.encodings.berlekamp.columns import column_costs, define_minority, unary_sum
from clausework.encodings.berlekamp.rotations import blocks_of, rotation, rotations, share
from clausework.encodings.berlekamp.switches import Switches, sides, switch_variables
from clausework.encodings.builder import Builder
from clausework.encodings.counters import adders
from clausework.encodings.known_encodings import encoding
from clausework.puzzles.berlekamp import Berlekamp


@encoding("berlekamp", "prefix-bounds", engine="cadical195:branching=declared")
def prefix_bounds(
    puzzle: Berlekamp, cnf: Builder, symmetry_breaking: bool = True, block: int = 0
) -> Switches:
    switches = switch_variables(puzzle, cnf, symmetry_breaking=False)
    rows, columns, lines = sides(puzzle, switches)
    m, blocks = len(rows), blocks_of(range(len(rows)), block)
    clauses = len(columns) * len(blocks) * m * (m + 3 * len(blocks) + 20)
    cnf.expect(clauses, literals=4 * clauses, variables=clauses // 8)
    with cnf.group("a column's lit bulbs are counted"):
        bulbs = [[[-x if lit else x] for x, lit in zip(rows, line, strict=True)] for line in lines]
        by_block = [[unary_sum(cnf, [own[r] for r in part]) for part in blocks] for own in bulbs]
        totals = [unary_sum(cnf, own) for own in by_block]
    costs = [column_costs(cnf, c, columns[c], lit) for c, lit in enumerate(totals)]
    cnf.minimise(cost for own in costs for cost in own)
    _bound(puzzle, cnf, costs, m)
    for order in rotations(len(blocks)):
        with rotation(cnf, [rows[r] for b in order for r in blocks[b]], symmetry_breaking):
            prefixes: list[list[int]] = []
            for b in order[:-1]:
                prefixes = _extended(cnf, prefixes, [own[b] for own in by_block])
                _bound(puzzle, cnf, _minorities(cnf, prefixes), len(prefixes[0]))
    return switches


def _extended(cnf: Builder, prefixes: list[list[int]], block: list[list[int]]) -> list[list[int]]:
    with cnf.group("the cost of a prefix is counted", redundant=True):
        return [unary_sum(cnf, pair) for pair in zip(prefixes, block, strict=False)] or block


def _minorities(cnf: Builder, prefixes: list[list[int]]) -> list[list[int]]:
    minorities = [[cnf.variable() for _ in range(len(lit) // 2)] for lit in prefixes]
    with cnf.group("the cost of a prefix is counted", redundant=True):
        for minority, lit in zip(minorities, prefixes, strict=True):
            define_minority(cnf, minority, lit)
    return minorities


def _bound(puzzle: Berlekamp, cnf: Builder, minorities: list[list[int]], d: int) -> None:
    if d == 1:  # a single row costs nothing
        return
    with cnf.group("the cost of a prefix is counted", redundant=True):
        within = adders(cnf, [term for unary in minorities for term in _binary(cnf, unary)])

    def keep_to_its_share(cnf: Builder, bound: int) -> None:
        most = share(puzzle, d, bound)
        cnf.add([within(cnf, most)] if most >= 0 else [])

    with cnf.group("a prefix costs at most its share", redundant=True):
        cnf.on_bound(keep_to_its_share)


def _binary(cnf: Builder, unary: Sequence[int]) -> list[tuple[int, int]]:
    """The digits, each with its weight. A digit has one value on a whole run of numbers."""
    digits = []
    for weight in (2**place for place in range(len(unary).bit_length())):
        digits.append((digit := cnf.variable(), weight))
        for low in range(0, len(unary) + 1, weight):
            outside = [*([-unary[low - 1]] if low else []), *unary[low + weight - 1 : low + weight]]
            cnf.add([*outside, digit if low & weight else -digit])
    return digits
