"""The covering radius: the most bulbs that a board can keep lit against the best switches.

Boards are built a row at a time, one of each equivalence class. Two searches take turns. An
exhaustive one shows that no board keeps its excess down to E, for E = the least still open, and so
lowers the upper bound. A beam search, ever wider, looks for a board that beats the worst one known.
That goes on until the two bounds meet.
"""

import math
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

import numpy as np

from clausework.errors import CheckFailed, Undecided
from clausework.puzzles.berlekamp import Berlekamp
from clausework.puzzles.berlekamp.generators import paley, sylvester
from clausework.puzzles.berlekamp.model import format_board
from clausework.solvers.berlekamp.code import Interval
from clausework.solvers.berlekamp.native import extension, planning
from clausework.solvers.berlekamp.native.bounds import lower_bound
from clausework.solvers.berlekamp.native.extension import scaled_mean
from clausework.solvers.berlekamp.native.normal_form import MAX_COLUMNS, MAX_ROWS, workspace
from clausework.solvers.berlekamp.native.problem import Problem
from clausework.solvers.berlekamp.native.threads import merged
from clausework.worker.run import Run, load

_PARENTS_PER_PART, _PARENTS_PER_ROUND = 64, 1 << 14
_ANY_RISK = 1 << 62
_NARROWEST_BEAM, _WIDEST_BEAM = 8, 1 << 21

#: It yields how many boards it has just extended, and returns a board's column words or None.
Hunt = Generator[int, None, Any]

#: A board whose optimum would take longer than this to prove counts with its spectral bound.
_SECONDS_PER_BOARD = 2.0
#: The beam extends one board for this many of the exhaustive search, whose boards are cheaper.
_BEAM_SHARE = 8


class Boards(NamedTuple):
    columns: Any
    risks: Any


def _distinct(parts: list[Boards]) -> Boards:
    """Without repeats, the least risky first."""
    columns, risks = map(np.concatenate, zip(*parts, strict=True))
    whole = columns.view(np.dtype((np.void, columns.shape[1] * columns.itemsize))).ravel()
    _, firsts = np.unique(whole, return_index=True)
    order = firsts[risks[firsts].argsort(kind="stable")]
    return Boards(columns[order], risks[order])


class Quest:
    """The question whether some m x n board has an excess of at most E."""

    def __init__(self, m: int, n: int, excess: int, threads: int = 1) -> None:
        self.m, self.n, self.threads = m, n, threads
        self._levels = {d: extension.level(m, d, excess) for d in range(1, m)}
        self._root = np.zeros((1, n), np.uint16)

    def children(self, parents: Any, d: int, orderly: bool, most_risk: int) -> Iterator[Boards]:
        level, space, work = self._levels[d], extension.parent_space(d, self.n), workspace(self.n)
        room, count = 4096, -1
        while count < 0:
            columns, risks = np.empty((room, self.n), np.uint16), np.empty(room, np.int64)
            count = extension.extend_all(
                parents, level, space, work, orderly, most_risk, columns, risks
            )
            room *= 8
        yield Boards(columns[:count].copy(), risks[:count].copy())

    def exhaustively(self, boards: Any = None, d: int = 1) -> Hunt:
        """None proves that there is no such board. Depth first by rounds, to bound the memory."""
        boards = self._root if boards is None else boards
        if d == self.m or len(boards) == 0:
            return boards[0] if len(boards) else None
        for round_ in _slices(boards, _PARENTS_PER_ROUND):
            parts = (
                self.children(p, d, True, _ANY_RISK) for p in _slices(round_, _PARENTS_PER_PART)
            )
            children = list(merged(parts, self.threads))
            yield len(round_)
            found = yield from self.exhaustively(_distinct(children).columns, d + 1)
            if found is not None:
                return found
        return None

    def by_beam(self, width: int) -> Hunt:
        """Keeps the least risky boards of each level. None proves nothing."""
        boards = self._root
        for d in range(1, self.m):
            yield len(boards)
            boards = self._next_beam(boards, d, width)
            if len(boards) == 0:
                return None
        return boards[0]

    def _next_beam(self, boards: Any, d: int, width: int) -> Any:
        kept: list[Boards] = []
        most_risk, count = _ANY_RISK, 0
        slices = _slices(boards, max(1, min(_PARENTS_PER_PART, width // 64)))
        for children in merged(
            (self.children(p, d, False, most_risk) for p in slices), self.threads
        ):
            kept.append(children)
            if (count := count + len(children.risks)) > 3 * width:
                columns, risks = _distinct(kept)
                kept, count = [Boards(columns[:width], risks[:width])], min(width, len(risks))
                most_risk = int(risks[width - 1]) if count == width else most_risk
        return _distinct(kept).columns[:width]

    def by_widening_beams(self) -> Hunt:
        width = _NARROWEST_BEAM
        while width <= _WIDEST_BEAM:
            if (found := (yield from self.by_beam(width))) is not None:
                return found
            width *= 3
        return None


def _slices(boards: Any, size: int) -> Iterator[Any]:
    return (boards[start : start + size] for start in range(0, len(boards), size))


def mean_bound(m: int, n: int) -> int:
    """Random row switches, and then the best columns, leave this many lit on average."""
    return n * ((m << m) - scaled_mean(0, m)) >> m + 1


def _starting_boards(m: int, n: int) -> Iterator[Any]:
    """Boards with balanced rows: all columns in turn, and corners of Hadamard matrices."""
    if m <= MAX_ROWS:
        yield np.arange(n) << 1 >> np.arange(m)[:, None] & 1
    for construction in (sylvester, paley):
        matrix = np.array(next(filter(None, map(construction, range(max(n, 4), 4 * n + 4)))))
        yield matrix[-m:, -n:]


class _Interval:
    """What is known of an m x n board's radius, m <= n. It is reported whenever it narrows."""

    def __init__(self, height: int, width: int, run: Run) -> None:
        self.m, self.n = sorted((height, width))
        self.turned, self.run = height > width, run
        self.lower, self.upper = -1, mean_bound(self.m, self.n)
        self.board = ["0" * width] * height

    def offer(self, bulbs: Any, promised: int = 0) -> None:
        """The board's optimum comes from the exact solver, which shares nothing with a `Quest`."""
        puzzle = Berlekamp((bulbs.T if self.turned else bulbs).tolist())
        lit = planning.least_lit(Problem.of(puzzle), Run(), _SECONDS_PER_BOARD)
        lit = lower_bound(puzzle) if lit is None else lit
        if not promised <= lit <= self.upper:
            raise CheckFailed(f"a board with optimum {lit} lies outside {promised}..{self.upper}")
        if lit > self.lower:
            self.lower, self.board = lit, format_board(puzzle.board)
            self.run.progress(self.known)

    def refute(self) -> None:
        self.upper -= 1
        self.run.progress(self.known)

    @property
    def known(self) -> Interval:
        return Interval(max(self.lower, 0), self.upper, self.board)

    def quest(self, lit: int) -> Quest:
        return Quest(self.m, self.n, self.m * self.n - 2 * lit, self.run.request.threads)

    def bulbs(self, columns: Any) -> Any:
        return columns >> np.arange(self.m)[:, None] & 1


def _search(interval: _Interval) -> None:
    """The exhaustive search works down from `upper`, and the beam up from `lower`."""
    proof: Hunt = interval.quest(interval.upper).exhaustively()
    beam: Hunt = interval.quest(interval.lower + 1).by_widening_beams()
    beam_lead, run = 0.0, interval.run
    while interval.lower < interval.upper:
        hunt = beam if beam_lead <= 0 else proof
        try:
            extended = next(hunt)
        except StopIteration as end:
            if end.value is not None:
                promised = interval.lower + 1 if hunt is beam else interval.upper
                interval.offer(interval.bulbs(end.value), promised)
                beam, beam_lead = interval.quest(interval.lower + 1).by_widening_beams(), 0
            elif hunt is beam:
                beam_lead = math.inf
            else:
                interval.refute()
                proof = interval.quest(interval.upper).exhaustively()
        else:
            beam_lead += extended * (_BEAM_SHARE if hunt is beam else -1)
            run.nodes += extended
            run.stats(nodes=run.nodes)


def _offer_blocks(interval: _Interval) -> None:
    """All 2^(m-1) columns once each cost the same under any row switches: repeat them, and add
    the worst board for the columns that remain."""
    m, n = interval.m, interval.n
    rest = n % (1 << m - 1)
    if n < 1 << m - 1 or not 0 < rest <= MAX_COLUMNS:
        return
    worst = np.array([list(map(int, row)) for row in narrow(m, rest, Run()).board])
    blocks = next(_starting_boards(m, n - rest))
    interval.offer(np.hstack([blocks, worst]))


def narrow(height: int, width: int, run: Run) -> Interval:
    """Report ever narrower intervals, until one holds just the radius."""
    interval = _Interval(height, width, run)
    for bulbs in _starting_boards(interval.m, interval.n):
        interval.offer(bulbs)
        if interval.lower == interval.upper:
            return interval.known
    _offer_blocks(interval)
    if interval.lower < interval.upper and (interval.m > MAX_ROWS or interval.n > MAX_COLUMNS):
        raise Undecided(f"the search for a proof ends at {MAX_ROWS}x{MAX_COLUMNS}")
    if interval.lower < interval.upper:
        _search(interval)
    return interval.known


def warm_up() -> None:
    load(planning.__name__)
    for _ in Quest(2, 2, 2).exhaustively():
        pass
