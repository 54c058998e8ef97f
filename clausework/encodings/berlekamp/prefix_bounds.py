"""`per-bulb`, with bounds on the cost of the first rows. See `rotations`.

Variables:
    row[r], column[c], lit[r,c]    those of `per-bulb`, whose objective it has
    part[from row[r]]              the rotation that starts there meets the bounds
    more[c,t]                      with k presses: the rows leave w > t bulbs of the column lit
    anonymous ones                 w in unary for each prefix; each cost(d) in binary

Clauses, O(m^2) a column for each rotation, which takes its rows in steps of two:
    for each setting of a step's switches, adders that give the next cost(d)
    w after a step, from w before its block and the lit bulbs since
    for a bound U: no setting is chosen that ends a block above its share
    with free presses, a column's switch follows its majority
and once, with k presses, O(m n^2):
    the pressed columns are the most lit
    for a bound U: the sorted board has at most U bulbs lit

The rows are to be decided in the rotation's order, and the clauses are made to propagate little
then. What a step adds to a column's cost depends only on which side of its middle w lies, so the
adders take about one literal for two columns. They do not wait for the step's switches, so one
conflict refutes all four settings. All of w is carried on only when a block has met its bound.

With free presses, the row switches determine every variable of their part.

With weights, w is still unary, so the formula grows with them. Nothing is sorted then, since the
columns differ in their total weights.
"""

from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise, product

from clausework.encodings.berlekamp.per_bulb import per_bulb
from clausework.encodings.berlekamp.rotations import Circle
from clausework.encodings.berlekamp.row_switches import follow_majority, press_the_most_lit
from clausework.encodings.berlekamp.sums import Term, binary_sum, keep_within, unary_sum
from clausework.encodings.berlekamp.switches import Sides, Switches, sides
from clausework.encodings.builder import Builder
from clausework.encodings.known_encodings import encoding
from clausework.puzzles.berlekamp.model import WEIGHTS, Berlekamp

#: Each row more halves the conflicts, but doubles the adders of a step.
_ROWS_PER_STEP = 2

Bits = tuple[int, ...]
#: For each way to set a step's switches, the literal that says that it is chosen.
Settings = dict[Bits, int]
#: For each number of lit bulbs that there can be, the literal that says so.
Cases = dict[int, int]
#: For each setting's literal, the cost after the step, in binary.
Totals = dict[int, list[Term]]


@encoding("berlekamp", "prefix-bounds", engine="cadical195:branching=declared", handles=WEIGHTS)
def prefix_bounds(
    puzzle: Berlekamp, cnf: Builder, symmetry_breaking: bool = True, block: int = 0
) -> Switches:
    circle = Circle(puzzle, block)
    m, n = sorted(puzzle.shape)
    sorts_columns = puzzle.presses is not None and puzzle.weights is None
    clauses = puzzle.total * (len(circle.blocks) * (m + 20) + (2 * n if sorts_columns else 0))
    cnf.expect(clauses, literals=3 * clauses, variables=clauses // 6)
    switches: Switches = per_bulb(puzzle, cnf, symmetry_breaking=False)
    rows, columns, _ = side = sides(puzzle, switches)
    levels = range(m if sorts_columns else 0)
    more = [cnf.block("more", [(c, t) for t in levels]) for c in range(n)]
    for blocks in circle.rotations():
        with circle.part(cnf, rows, blocks[0].start, symmetry_breaking):
            with cnf.group("the cost of a prefix is counted", redundant=True):
                counts = _bound_prefixes(cnf, circle, rows, blocks)
                for c, t in product(range(n), levels):
                    own = counts[c].more_than(t)
                    cnf.extend([[-more[c][t], own], [more[c][t], -own]])
            if puzzle.presses is None:
                with cnf.group("a column's switch follows its majority", redundant=True):
                    for column, count in zip(columns, counts, strict=True):
                        follow_majority(cnf, column, count.more_than, count.d)
    if sorts_columns:
        press_the_most_lit(cnf, columns, more)
        _bound_sorted_board(puzzle, cnf, side, more)
    return switches


class _Count:
    """A column's lit bulbs in d rows, in unary. A literal is made when it is first asked for."""

    def __init__(self, cnf: Builder, earlier: "_Count | None", added: Cases) -> None:
        """`added[v]` holds when there are v more than `earlier`, which is None for no rows."""
        self._cnf, self._earlier, self._added = cnf, earlier, added
        self.d: int = (earlier.d if earlier else 0) + max(added)
        self._literals: dict[int, int] = {}

    def more_than(self, t: int) -> int:
        if t not in self._literals:
            self._literals[t] = x = self._cnf.variable()
            clauses = []
            for v, case in self._added.items():
                if self._earlier and 0 <= t - v < self._earlier.d:
                    before = self._earlier.more_than(t - v)
                    clauses += [[-case, x, -before], [-case, -x, before]]
                else:
                    clauses.append([-case, x if t < v else -x])
            self._cnf.extend(clauses)
        return self._literals[t]


def _bound_prefixes(
    cnf: Builder, circle: Circle, switches: Sequence[int], blocks: Sequence[range]
) -> list[_Count]:
    """The clauses of one rotation. Gives each column's lit bulbs in all the rows."""
    counts = [_Count(cnf, None, {0: cnf.true})] * circle.n
    cost: list[Term] = []
    for block in blocks:
        before_block = counts
        # Columns that start with the same bulbs in the block share these literals.
        lit_in_block: dict[Bits, Cases] = {(): {0: cnf.true}}
        for start in block[::_ROWS_PER_STEP]:
            step = range(start, min(start + _ROWS_PER_STEP, block.stop))
            prefix = range(blocks[0].start, step.stop)
            settings = _settings(cnf, [switches[r] for r in circle.rows(step)])
            totals = _costs_after(cnf, circle, prefix, step, settings, counts, cost)
            cost = _chosen_total(cnf, totals)
            bulbs, done = circle.bulbs(range(block.start, step.stop)), start - block.start
            lit_in_block = {
                own: _lit_after(cnf, lit_in_block[own[:done]], own[done:], settings)
                for own in dict.fromkeys(bulbs)
            }
            counts = [
                _Count(cnf, earlier, lit_in_block[own])
                for earlier, own in zip(before_block, bulbs, strict=True)
            ]
        with cnf.group("a prefix costs at most its share", redundant=True):
            cnf.on_bound(partial(_keep_to_share, circle, prefix, totals))
    return counts


def _settings(cnf: Builder, switches: Sequence[int]) -> Settings:
    settings = {
        setting: cnf.all_of(x if on else -x for x, on in zip(switches, setting, strict=True))
        for setting in product((0, 1), repeat=len(switches))
    }
    cnf.add(settings.values())  # so that refuting them all takes no decision
    return settings


def _costs_after(
    cnf: Builder,
    circle: Circle,
    prefix: range,
    step: range,
    settings: Settings,
    counts: Sequence[_Count],
    cost: Sequence[Term],
) -> Totals:
    """The prefix ends with the step. `counts` and `cost` are those of the rows before that."""
    before, after = circle.column_costs(prefix[: -len(step)]), circle.column_costs(prefix)
    columns = list(zip(counts, before, after, circle.bulbs(step), strict=True))
    totals, highest = {}, circle.highest_cost(prefix)
    for setting, chosen in settings.items():
        certain, terms = circle.charge * sum(setting), []
        for count, old, new, bulbs in columns:
            least, changes = _increase(old, new, _lit(bulbs, setting))
            certain += least
            for t, change in changes:
                above = count.more_than(t)
                terms.append((above, change) if change > 0 else (-above, -change))
        totals[chosen] = binary_sum(cnf, [*terms, (cnf.true, certain), *cost], highest)
    return totals


@cache
def _lit(bulbs: Bits, setting: Bits) -> int:
    return sum(abs(bulb) for bulb, on in zip(bulbs, setting, strict=True) if (bulb < 0) != on)


@cache
def _increase(
    old: tuple[int, ...], new: tuple[int, ...], lit: int
) -> tuple[int, list[tuple[int, int]]]:
    """What a column's cost gains with a step that has `lit` bulbs lit, as a function of w.

    That is monotone. Gives its least value, and how it changes wherever w passes a t.
    """
    by_w = [new[w + lit] - cost for w, cost in enumerate(old)]
    return min(by_w), [(t, b - a) for t, (a, b) in enumerate(pairwise(by_w)) if a != b]


def _chosen_total(cnf: Builder, totals: Totals) -> list[Term]:
    weights = sorted({weight for total in totals.values() for _, weight in total})
    digits = [(cnf.variable(), weight) for weight in weights]
    for chosen, total in totals.items():
        own = {weight: x for x, weight in total}
        for digit, weight in digits:
            x = own.get(weight, -cnf.true)
            cnf.extend([[-chosen, digit, -x], [-chosen, -digit, x]])
    return digits


def _lit_after(cnf: Builder, earlier: Cases, bulbs: Bits, settings: Settings) -> Cases:
    """A literal for each number of lit bulbs. None holds until all the step's switches are set."""
    possible = {v + _lit(bulbs, setting) for v, setting in product(earlier, settings)}
    cases = {v: cnf.variable() for v in sorted(possible)}
    for (v, case), (setting, chosen) in product(earlier.items(), settings.items()):
        cnf.add([-case, -chosen, cases[v + _lit(bulbs, setting)]])
    cnf.at_most_one(list(cases.values()))
    return cases


def _keep_to_share(circle: Circle, prefix: range, totals: Totals, cnf: Builder, bound: int) -> None:
    share = circle.share(prefix, bound)
    for chosen, total in totals.items():
        keep_within(cnf, total, share, unless=[-chosen])


def _bound_sorted_board(
    puzzle: Berlekamp, cnf: Builder, side: Sides, more: Sequence[Sequence[int]]
) -> None:
    """Sort the bulbs of each column, then those of each row, and press the first p columns.

    That leaves as many lit as pressing the p most lit columns. So once the rows are set, each p is
    refuted by propagation, and no choice among equally lit columns needs to be tried.
    """
    with cnf.group("the sorted board is counted", redundant=True):
        pressed = unary_sum(cnf, [[x] for x in side.following])
        in_all = unary_sum(cnf, [pressed, unary_sum(cnf, [[x] for x in side.deciding])])
        for s, (reached, passed) in enumerate(pairwise([cnf.true, *in_all, -cnf.true])):
            if not puzzle.allows(s):
                cnf.add([-reached, passed])
        rows = [unary_sum(cnf, [[x] for x in level]) for level in zip(*more, strict=True)]
        lit = [(x, 1) for row in rows for x in map(cnf.xor, row, pressed)]
        cost = binary_sum(cnf, lit, len(lit))
    cnf.branch([*reversed(pressed), *side.following])
    with cnf.group("the sorted board is within the bound", redundant=True):
        cnf.on_bound(lambda cnf, bound: keep_within(cnf, cost, bound))
