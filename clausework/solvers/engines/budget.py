"""A PySAT solver that works within a budget of conflicts, and resumes when it is given more."""

from clausework.encodings.formula import Model
from clausework.errors import Undecided
from clausework.solvers.engines.pysat_solvers import PySatSession


class OutOfConflicts(Undecided):
    """The budget is spent. The counters are reported, and the solver keeps what it has learnt."""


class BudgetedSession(PySatSession):
    """For the incremental solvers that count their conflicts and take a budget of them."""

    _stop_at = 0

    def allow(self, conflicts: int) -> None:
        """Let all calls from here on take about that many conflicts together."""
        self._stop_at = self.conflicts + conflicts

    def blamed(self, assumptions: list[int]) -> list[int]:
        """Those assumptions of the last call that it needed to show that there is no model."""
        core = set(self._solver.get_core() or ())
        known_as = self.renamed(assumptions)
        return [literal for literal, x in zip(assumptions, known_as, strict=True) if x in core]

    def _solve(self, assumptions: list[int]) -> Model | None:
        left = self._stop_at - self.conflicts
        if left > 0 and (satisfiable := self._solve_within(left, assumptions)) is not None:
            return self._answer(self._solver, satisfiable)
        self._report_counters(self._solver)
        raise OutOfConflicts(f"{self.engine} has spent its budget of conflicts")

    @property
    def conflicts(self) -> int:
        return int(self._solver.accum_stats()["conflicts"])
