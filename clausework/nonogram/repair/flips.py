"""Few flipped pixels. A flip gives a cell any other colour of the picture, or the background.

Flips change the clues, so each candidate is a new puzzle. A quick and a careful greedy search find
repairs. An exhaustive one over fewer flips proves the best of them smallest, if it is very small.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random

from clausework.nonogram.repair.draft import CELLS_PER_UNIT, Draft, Rival, repainted
from clausework.nonogram.repair.rivals import Rivals
from clausework.solvers.nonogram.native.board import Cell
from clausework.solvers.nonogram.native.swaps import switches

Flips = Mapping[Cell, int]
#: How good a flip looks, from the runs of its new colour that it touches.
Merit = Callable[[Sequence[int]], int]

#: Shares of the effort: for the steps of `run`, and for one hard question to the SAT solver.
_BLENDING, _DESCENDING, _PRUNING, _PROVING, _ONE_QUESTION = 0.1, 0.25, 0.4, 0.4, 0.05
#: Flips that a step of the careful search compares.
_CANDIDATES = 6
#: A step of the quick search flips one in so many of the open cells.
_OPEN_CELLS_PER_FLIP = 60


class FlipsSearch:
    """Passes each better repair to `improved`."""

    def __init__(
        self,
        draft: Draft,
        line_solvable: bool,
        rng: Random,
        improved: Callable[[Flips], None],
        is_unique: bool | None,
    ) -> None:
        self.draft, self.line_solvable, self.rng = draft, line_solvable, rng
        self.effort, self.improved = draft.effort, improved
        self.colours = sorted({0}.union(*draft.grid))
        self.best: Flips = {}
        #: So many flips are proved to be needed.
        self.least = int(line_solvable or is_unique is False)

    def run(self) -> bool:
        """Whether the last repair is proved to be the smallest."""
        with self.effort.unlimited():
            self.best = self._simplify(_longest_block, painting=True)
        self.improved(self.best)
        for painting in (True, False):
            with self.effort.share(_BLENDING):
                self._offer(self._simplify(_neighbours_alike, painting=painting))
        with self.effort.share(_DESCENDING):
            self._descend()
        with self.effort.share(_PRUNING):
            self._prune()
        with self.effort.share(_PROVING):
            while self.least < len(self.best):
                if (found := self._exhaust({}, self.least, set())) is None:
                    self.least += 1
                else:
                    self._offer(found)
        return self.least == len(self.best)

    def _offer(self, flips: Flips) -> None:
        if len(flips) < len(self.best):
            self.best = flips
            self.improved(flips)

    def _flipped(self, flips: Flips) -> Draft:
        return Draft(repainted(self.draft.grid, flips), self.effort)

    def _simplify(self, merit: Merit, *, painting: bool) -> Flips:
        """Only paint open cells, or only clear them, until line solving finishes.

        It does at the latest when all background cells are decided, or all painted ones.
        """
        draft, flips = self.draft, dict[Cell, int]()
        while draft.open_cells:
            allowed = [
                (cell, colour)
                for cell, colour in self._promising(draft, merit)
                if (draft.colour(cell) if painting else colour) == 0
            ]
            batch = 1 + len(draft.open_cells) // _OPEN_CELLS_PER_FLIP
            flips.update(reversed(allowed[:batch]))
            draft = self._flipped(flips)
        return flips

    def _promising(self, draft: Draft, merit: Merit) -> list[tuple[Cell, int]]:
        """The flips of open cells, the best first."""
        flips = list(self._flips_of(draft, draft.open_cells))
        self.rng.shuffle(flips)
        return sorted(flips, key=lambda flip: merit(_runs_around(draft, *flip)), reverse=True)

    def _flips_of(self, draft: Draft, cells: Sequence[Cell]) -> Iterator[tuple[Cell, int]]:
        return ((cell, c) for cell in cells for c in self.colours if c != draft.colour(cell))

    def _descend(self) -> None:
        """Add one flip at a time: of a few, the one that leaves line solving the fewest cells."""
        draft, flips = self.draft, dict[Cell, int]()
        while len(flips) + 1 < len(self.best):
            in_switches = {cell for s in switches(draft.grid) for cell in s}
            promising = self._promising(draft, _neighbours_alike)
            candidates = [flip for flip in promising if flip[0] not in flips]
            candidates.sort(key=lambda flip: flip[0] not in in_switches)
            if not (trials := [flips | dict([flip]) for flip in candidates[:_CANDIDATES]]):
                return
            drafts = [(self._flipped(trial), trial) for trial in trials]
            draft, flips = min(drafts, key=lambda tried: len(tried[0].open_cells))
            if self._is_repaired(draft):
                self._offer(flips)

    def _prune(self) -> None:
        for cell in list(self.best):
            others = {other: colour for other, colour in self.best.items() if other != cell}
            if self._is_repaired(self._flipped(others)):
                self._offer(others)

    def _is_repaired(self, draft: Draft) -> bool:
        """False also if that is too hard to prove."""
        if not draft.open_cells or self.line_solvable:
            return not draft.open_cells
        if not any(switches(draft.grid)):
            with self.effort.share(_ONE_QUESTION), Rivals(draft) as rivals:
                return rivals.find() is None
        return False

    def _exhaust(self, flips: Flips, more: int, settled: set[Cell]) -> Flips | None:
        """A repair with up to so many more flips, none in a settled cell; None if there is none.

        A rival stays one unless a flip changes one of its rows or columns.
        """
        grid, cells = repainted(self.draft.grid, flips), self.draft.puzzle.cells
        self.effort.spend(1 + 2 * len(cells) / CELLS_PER_UNIT)
        apart = _in_lines_apart(switches(grid))
        if len(apart) > 2 * more:  # a flip changes two lines
            return None
        rival = apart[0] if apart else None
        if rival is None:
            if not (draft := self._flipped(flips)).open_cells:
                return flips
            if not self.line_solvable:
                with Rivals(draft) as rivals:
                    if (rival := rivals.find()) is None:
                        return flips
        if rival is not None:
            rows, columns = map(set, zip(*rival, strict=True))
            cells = [(r, c) for r, c in cells if r in rows or c in columns]
            cells.sort(key=lambda cell: cell not in rival)
        settled = settled.copy()
        for cell in (cell for cell in cells if more and cell not in settled):
            settled.add(cell)
            for _, colour in self._flips_of(self.draft, [cell]):
                if found := self._exhaust({**flips, cell: colour}, more - 1, settled):
                    return found
        return None


def _runs_around(draft: Draft, cell: Cell, colour: int) -> list[int]:
    """How many cells of that colour follow each other above, below, left and right of the cell."""
    (height, width), runs = draft.puzzle.shape, []
    for down, right in ((-1, 0), (1, 0), (0, -1), (0, 1)):
        r, c, run = cell[0] + down, cell[1] + right, 0
        while 0 <= r < height and 0 <= c < width and draft.grid[r][c] == colour:
            r, c, run = r + down, c + right, run + 1
        runs.append(run)
    return runs


def _neighbours_alike(runs: Sequence[int]) -> int:
    """A flip that blends in shows least."""
    return sum(map(bool, runs))


def _longest_block(runs: Sequence[int]) -> int:
    """Long blocks give line solving a start, which noise lacks."""
    return max(runs[0] + runs[1], runs[2] + runs[3])


def _in_lines_apart(rivals: Iterator[Rival]) -> list[Rival]:
    """Some of the rivals, no two of which share a row or a column."""
    apart, used = [], set[tuple[str, int]]()
    for rival in rivals:
        lines = {line for r, c in rival for line in (("row", r), ("column", c))}
        if used.isdisjoint(lines):
            apart.append(rival)
            used |= lines
    return apart
