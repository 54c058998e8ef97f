"""`auto`: a model counter to count, a MaxSAT solver to minimise, and else the default engine."""

from typing import Any

from clausework.puzzles.dimacs import Dimacs
from clausework.solvers.engines.session import engines
from clausework.worker.run import Run

#: Up to so many solutions are listed, since a counter cannot stop at a limit.
_MOST_LISTED = 1000


def choose(puzzle: Dimacs, run: Run) -> tuple[str, dict[str, Any]]:
    task, limit = run.request.task, run.request.limit
    is_open_count = task == "count" and (limit is None or limit > _MOST_LISTED)
    if is_open_count and not engines("sat")["ganak"].missing:
        return "sat/as-is/ganak", {}
    if puzzle.optimises:
        return "sat/as-is/rc2", {"exhaust": True, "minimise_cores": True}
    return "sat/as-is", {}
