"""The job of `design`: is the picture unique, which rival is nearest, and what repairs it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any, Literal

from clausework.nonogram.repair.draft import Draft, Effort, Rival
from clausework.nonogram.repair.flips import FlipsSearch
from clausework.nonogram.repair.givens import GivensSearch
from clausework.nonogram.repair.rivals import Rivals
from clausework.puzzles.nonogram.model import Grid
from clausework.solvers.nonogram.native.board import Cell
from clausework.solvers.nonogram.native.swaps import switches
from clausework.worker.run import Run

By = Literal["givens", "flips"]

#: At an effort of 1, in solved lines: for the verdict and the nearest rival, and for the repair.
VERDICT_UNITS, REPAIR_UNITS = 100_000, 200_000


@dataclass(frozen=True)
class Findings:
    #: Of the picture as it came; None if that is not settled.
    unique: bool | None = None
    rival: Rival | None = None
    nearest: bool = False
    #: The cells to give or to flip, with their colours; None while no repair is known.
    changes: Mapping[Cell, int] | None = None
    fewest: bool = False


@dataclass
class Search:
    """Called with a run, to which it reports all that it has found, whenever that grows."""

    grid: Grid
    by: By
    line_solvable: bool
    effort: float
    found: Findings = Findings()

    def __call__(self, run: Run) -> Findings:
        self._run, effort = run, Effort(self.effort * VERDICT_UNITS)
        with effort.unlimited():
            draft = Draft(self.grid, effort)
        self._judge(draft)
        if not draft.open_cells or (self.found.unique and not self.line_solvable):
            self._report(changes={}, fewest=True)
        else:
            draft.effort = Effort(self.effort * REPAIR_UNITS)
            self._report(fewest=self._repair(draft, Random(run.request.seed)))
        if self.found.unique is None and not self.line_solvable and self.found.fewest:
            self._report(unique=not self.found.changes)
        return self.found

    def _report(self, **news: Any) -> None:
        self.found = replace(self.found, **news)
        self._run.progress(self.found)

    def _judge(self, draft: Draft) -> None:
        if not draft.open_cells:
            self._report(unique=True)
        elif switch := next(switches(self.grid), None):
            self._report(unique=False, rival=switch, nearest=True)
        else:
            with draft.effort.share(1), Rivals(draft) as rivals:
                rival = rivals.find()
                self._report(unique=rival is None, rival=rival)
                if rival is not None:
                    for nearer in rivals.nearer(rival):
                        self._report(rival=nearer)
                    self._report(nearest=True)

    def _repair(self, draft: Draft, rng: Random) -> bool:
        def give(cells: Sequence[Cell]) -> None:
            self._report(changes={cell: draft.colour(cell) for cell in cells})

        def flip(flips: Mapping[Cell, int]) -> None:
            self._report(changes=flips)

        if self.by == "givens":
            return GivensSearch(draft, self.line_solvable, rng, give).run()
        return FlipsSearch(draft, self.line_solvable, rng, flip, self.found.unique).run()
