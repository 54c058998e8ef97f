"""The cycle lemma, as the parts of a formula. The m rows are those of the shorter side.

Put the rows in a circle and cut it into blocks. Let cost(d) be the sum over the columns of
min(w, d - w), where w is a column's lit bulbs in the first d rows. If a switching leaves at most U
bulbs lit, then in one of the rotations of the blocks, cost(d) <= U d / m at the end of every block.

For let the switching leave L <= U lit, and follow the lit bulbs of the first d rows less L d / m
from block to block. That returns to 0, so if the rotation starts where it is greatest, it is never
positive. The choice does not depend on U, and cost(d) is at most those lit bulbs.

With k presses, let each pressed switch cost a charge of q on top of the lit bulbs (a Lagrangian
relaxation). A row pays for its own switch, and a column's charge is dealt out among the rows in
whole units. The same argument then holds with U + q k for U: a column of a prefix that has e of its
units costs min(w, d - w + e), and a pressed row costs q. Any order and any q >= 0 are right.

With weights, w is the weight of the lit bulbs, and in a column's cost d is that of all its bulbs in
the prefix. The argument is the same.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import count, pairwise
from math import erfc, sqrt
from operator import mul

from clausework.encodings.berlekamp.switches import lines_of, size_of
from clausework.encodings.builder import Builder
from clausework.puzzles.berlekamp.model import Berlekamp, Board
from clausework.puzzles.validation import whole_number

#: Shorter blocks prune sooner, but each is one more rotation to refute.
_ROWS_PER_BLOCK = 4
#: The formula grows with the square of the number of blocks.
_FEWEST_BLOCKS, _MOST_BLOCKS = 3, 8


class Circle:
    """A board's rows in blocks of at most `block`, or of a size to suit the board if that is 0.

    A run of rows is a range of places on the circle, which go on beyond m where it wraps around.
    """

    def __init__(self, puzzle: Berlekamp, block: int) -> None:
        self.puzzle = puzzle
        self.m, self.n = sorted(puzzle.shape)
        self.blocks = _blocks(self.m, block)
        self.charge = _charge_per_press(puzzle)

    @cached_property
    def _columns(self) -> Board:
        return lines_of(self.puzzle)

    @cached_property
    def _order(self) -> list[int]:
        return _alike_rows_apart(list(zip(*self._columns, strict=True)))

    def rotations(self) -> list[list[range]]:
        """Each as its blocks, in order."""
        twice = self.blocks + [range(b.start + self.m, b.stop + self.m) for b in self.blocks]
        return [twice[first : first + len(self.blocks)] for first in range(len(self.blocks))]

    def rows(self, places: range) -> list[int]:
        return [self._order[place % self.m] for place in places]

    def bulbs(self, places: range) -> list[tuple[int, ...]]:
        """The entries that each column starts with in these rows. The negative ones are lit."""
        rows = self.rows(places)
        return [tuple(column[r] for r in rows) for column in self._columns]

    def column_sizes(self, places: range) -> list[int]:
        return list(map(size_of, self.bulbs(places)))

    def column_charges(self, places: range) -> list[int]:
        """Each column's units in these rows. They lie evenly spaced, and staggered by column."""
        first, last = places.start * self.charge, places.stop * self.charge
        offsets = (c * self.m // self.n for c in range(self.n))
        return [(last + offset) // self.m - (first + offset) // self.m for offset in offsets]

    def column_costs(self, places: range) -> list[tuple[int, ...]]:
        """What each column costs in these rows, for each w."""
        kinds = list(zip(self.column_sizes(places), self.column_charges(places), strict=True))
        costs = {(d, e): tuple(min(w, d - w + e) for w in range(d + 1)) for d, e in set(kinds)}
        return [costs[kind] for kind in kinds]

    def highest_cost(self, places: range) -> int:
        kinds = zip(self.column_sizes(places), self.column_charges(places), strict=True)
        return len(places) * self.charge + sum(min(d, (d + e) // 2) for d, e in kinds)

    @cached_property
    def _parity(self) -> int | None:
        """That of what is lit, if no switch changes it because each line has an even size."""
        lines = [*self._columns, *zip(*self._columns, strict=True)]
        return None if any(sum(line) % 2 for line in lines) else self.puzzle.press([], []).lit % 2

    def share(self, places: range, bound: int) -> int:
        """The most that a prefix may cost."""
        if self._parity is not None:
            bound -= (bound - self._parity) % 2
        return (bound + self.charge * (self.puzzle.presses or 0)) * len(places) // self.m

    @contextmanager
    def part(
        self, cnf: Builder, switches: Sequence[int], first: int, symmetry_breaking: bool
    ) -> Iterator[None]:
        """The part that takes the rows' switches in the circle's order, from that place.

        With free presses it fixes its own first switch: a later one would not halve the search
        before it.
        """
        ordered = [switches[r] for r in self.rows(range(first, first + self.m))]
        with cnf.part(f"from {cnf.name_of(ordered[0])}"):
            # Where all parts are searched at once, no bound holds until one of them is chosen.
            cnf.branch([*cnf.named("part").values(), *(-switch for switch in ordered)])
            if symmetry_breaking and self.puzzle.presses is None:
                cnf.breaks_symmetry("complement")
                with cnf.group("one switch stays off", redundant=True):
                    cnf.add([-ordered[0]])
            yield


def _blocks(m: int, block: int) -> list[range]:
    """Nearly equal ones."""
    if whole_number(block, "block", 0) == 0:
        block = max(min(_ROWS_PER_BLOCK, m // _FEWEST_BLOCKS), -(-m // _MOST_BLOCKS))
    number = -(-m // block)
    return [range(*ends) for ends in pairwise(m * i // number for i in range(number + 1))]


def _alike_rows_apart(rows: Board) -> list[int]:
    """An order in which each row is the one least correlated with the half circle before it.

    The closer to orthogonal the rows of a prefix are, the less its cost depends on their switches,
    and so the fewer of its switchings are cheap enough to go on.
    """
    m = len(rows)
    alike = [[sum(map(mul, a, b)) ** 2 for b in rows] for a in rows]
    usual = [sum(own) - own[r] for r, own in enumerate(alike)]
    order: list[int] = []

    def crowding(r: int) -> int:
        distances = (min(t, m - t) for t in range(len(order), 0, -1))
        excess = ((m - 1) * alike[r][other] - usual[r] for other in order)
        return sum((m - 2 * t) * x for t, x in zip(distances, excess, strict=True))

    while len(order) < m:
        order.append(min((r for r in range(m) if r not in order), key=crowding))
    return order


def _charge_per_press(puzzle: Berlekamp) -> int:
    """An estimate of the bulbs that one more press would put out, which is the charge to aim for.

    It is the gain that k lines of a random board of this size exceed, or that k parallel lines of
    this board exceed, whichever is greater.
    """
    if (k := puzzle.presses) is None:
        return 0
    (m, n), entries = puzzle.shape, puzzle.entries
    typical_weight = sqrt(sum(weight * weight for row in entries for weight in row) / (m * n))

    def lines_that_exceed(gain: float) -> float:
        return (m * erfc(gain / sqrt(2 * n)) + n * erfc(gain / sqrt(2 * m))) / 2

    if_plain = next(q for q in count() if lines_that_exceed(q + 0.5) <= max(k, 1))
    estimates = [round(if_plain * typical_weight)]
    for lines in (entries, zip(*entries, strict=True)):
        gains = sorted((-sum(line) for line in lines), reverse=True)
        estimates += gains[k : k + 1]
    return max(estimates)
