"""The fewest given cells, as an implicit hitting set (Moreno-Centeno and Karp, 2013).

An obstacle is a set of cells of which every repair gives one: those in which a rival differs or,
if line solving has to suffice, those on which it can stall. A smallest set that hits the obstacles
known so far is a lower bound. If no other obstacle avoids it, it is a smallest repair.

Smallest hitting sets come from MaxSAT: RC2 of Ignatiev, Morgado and Marques-Silva (2019).
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from random import Random

from clausework.nonogram.repair.draft import CELLS_PER_UNIT, Draft, Effort, OutOfWork
from clausework.nonogram.repair.rivals import Rivals
from clausework.solvers.nonogram.native.board import Cell
from clausework.solvers.nonogram.native.swaps import switches

Cells = frozenset[Cell]

#: Shares of the effort: for the first repair's pruning, for the proof, and for one hard question.
_PRUNING, _PROVING, _ONE_QUESTION = 0.2, 0.55, 0.01


class HittingSets:
    """A growing family of sets of cells. Parts that share no cell are solved apart, and once."""

    def __init__(self, effort: Effort) -> None:
        self.effort = effort
        self.containing: defaultdict[Cell, set[Cells]] = defaultdict(set)
        self._solved: dict[frozenset[Cells], list[Cell]] = {}

    def add(self, cells: Iterable[Cell]) -> None:
        members = frozenset(cells)
        for cell in members:
            self.containing[cell].add(members)

    def needs(self, cell: Cell, chosen: set[Cell]) -> bool:
        """Whether some set has no other of the chosen cells."""
        return any(len(members & chosen) == 1 for members in self.containing.get(cell, ()))

    def best_of(self, cells: Iterable[Cell]) -> Cell:
        """The one that is in the most sets."""
        return max(sorted(cells), key=lambda cell: len(self.containing[cell]))

    def smallest(self) -> list[Cell]:
        self.effort.spend(sum(map(len, self.containing.values())) / CELLS_PER_UNIT)
        chosen = []
        for part in self._parts():
            if part not in self._solved:
                self._solved[part] = self._solve(part)
            chosen += self._solved[part]
        return chosen

    def _parts(self) -> Iterator[frozenset[Cells]]:
        seen: set[Cell] = set()
        for first in sorted(self.containing):
            part: set[Cells] = set()
            pending = {first} - seen
            while pending:
                seen.add(cell := pending.pop())
                for members in self.containing[cell] - part:
                    part.add(members)
                    pending |= members - seen
            if part:
                yield frozenset(part)

    def _useful(self, part: frozenset[Cells]) -> list[Cell]:
        """Its cells, but for each whose sets all have another of these."""
        useful = set[Cell]().union(*part)
        for cell in sorted(useful):
            if len(useful.intersection(*self.containing[cell])) > 1:
                useful.remove(cell)
        return sorted(useful)

    def _solve(self, part: frozenset[Cells]) -> list[Cell]:
        from pysat.examples.rc2 import RC2
        from pysat.formula import WCNF

        class Limited(RC2):  # type: ignore[misc]
            def get_core(self) -> None:
                if self.oracle.get_status() is None:  # RC2 would go on with a stale core
                    raise OutOfWork
                super().get_core()

        self.effort.spend(sum(map(len, part)) / 2)
        cells = self._useful(part)
        if len(cells) == 1:
            return cells
        variables, problem = {cell: v for v, cell in enumerate(cells, 1)}, WCNF()
        clauses = (sorted(variables[c] for c in members if c in variables) for members in part)
        problem.extend(sorted(clauses))
        for variable in variables.values():
            problem.append([-variable], weight=1)
        with Limited(problem) as solver, self.effort.solving(solver.oracle):
            return [cells[literal - 1] for literal in solver.compute() if literal > 0]


class GivensSearch:
    """Passes each better repair to `improved`."""

    def __init__(
        self,
        draft: Draft,
        line_solvable: bool,
        rng: Random,
        improved: Callable[[Sequence[Cell]], None],
    ) -> None:
        self.draft, self.line_solvable, self.rng = draft, line_solvable, rng
        self.effort, self.improved = draft.effort, improved
        self.obstacles = HittingSets(self.effort)
        for switch in switches(draft.grid):
            self.obstacles.add(switch)
        self.best, self.least = draft.open_cells, 0

    def run(self) -> bool:
        """Whether the last repair is proved to be the smallest."""
        first = self._first_repair()
        self._offer(first)
        with self.effort.share(_PRUNING):
            self.draft.restart()
            self._prune_by_lines(first)
        with self.effort.share(1), Rivals(self.draft) as rivals:
            with self.effort.share(_PROVING):
                while self.least < len(self.best):
                    self._next_round(rivals)
            if self.least < len(self.best) and not self.line_solvable:
                self._prune_by_search(rivals)
        return self.least == len(self.best)

    def _offer(self, givens: Sequence[Cell]) -> None:
        if len(givens) < len(self.best):
            self.best = sorted(givens)
            self.improved(self.best)

    def _first_repair(self) -> list[Cell]:
        """Give cells until line solving finishes, whatever the effort. Painted ones tell most."""
        draft, givens = self.draft, []
        cells = self.rng.sample(draft.open_cells, len(draft.open_cells))
        in_switches = self.obstacles.containing
        cells.sort(key=lambda cell: (not draft.colour(cell), -len(in_switches.get(cell, ()))))
        with self.effort.unlimited():
            draft.restart()
            for cell in filter(draft.is_open, cells):
                draft.give([cell])
                givens.append(cell)
        return givens

    def _prune_by_lines(self, doubtful: Sequence[Cell]) -> list[Cell]:
        """Those of the cells that the board needs, by halves (Junker's QuickXplain, 2004)."""
        board = self.draft.board
        if not board.undecided():
            self._offer([cell for cell in self.best if cell not in doubtful])
            return []
        if len(doubtful) == 1:
            return list(doubtful)
        early, late = doubtful[: len(doubtful) // 2], doubtful[len(doubtful) // 2 :]
        mark = board.mark()
        self.draft.give(early)
        late = self._prune_by_lines(late)
        board.undo(mark)
        self.draft.give(late)
        return self._prune_by_lines(early) + late

    def _next_round(self, rivals: Rivals) -> None:
        """Raise the bound, and extend its hitting set to a repair, keeping the obstacles met."""
        givens = self.obstacles.smallest()
        self.least = len(givens)
        if self.least == len(self.best):
            return
        while obstacle := self._obstacle(givens, rivals):
            self.obstacles.add(obstacle)
            givens.append(self.obstacles.best_of(obstacle))
        self._offer(givens)

    def _obstacle(self, givens: Sequence[Cell], rivals: Rivals) -> Collection[Cell] | None:
        """One that has none of the givens. A rival is quicker to find than a stall, as a rule."""
        if not self.line_solvable:
            return rivals.find(givens)
        with self.effort.share(_ONE_QUESTION):
            if rival := rivals.find(givens):
                return rival
        return self._stall(givens)

    def _stall(self, givens: Sequence[Cell]) -> list[Cell]:
        """The cells left open after giving as many more as line solving can take and not finish."""
        draft, board = self.draft, self.draft.board
        draft.restart(givens)
        cells = draft.undecided()
        for cell in filter(draft.is_open, self.rng.sample(cells, len(cells))):
            mark = board.mark()
            draft.give([cell])
            if not board.undecided():
                board.undo(mark)
        return draft.undecided()

    def _prune_by_search(self, rivals: Rivals) -> None:
        """Drop each given cell without which there is still no rival."""
        for cell in self.best:
            if not self.obstacles.needs(cell, set(self.best)):
                others = [other for other in self.best if other != cell]
                with self.effort.share(_ONE_QUESTION):
                    if rivals.find(others, differing=[cell]) is None:
                        self._offer(others)
