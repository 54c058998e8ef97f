"""Any MaxSAT solver on the PATH that speaks the format of the MaxSAT Evaluations.

Its engine is `maxsat-NAME`. Nothing else tells it from a SAT solver: it reads a CNF file too, but
takes all clauses for soft ones. It is started afresh for each question, and each time minimises.
"""

import shutil
from collections.abc import Callable

from clausework.encodings.formula import Model
from clausework.errors import CheckFailed, ClauseworkError, Undecided, Unsupported
from clausework.puzzles.files.dimacs_writer import dimacs_text
from clausework.solvers.engines.dimacs_programs import ProgramSession
from clausework.solvers.engines.parameters import Parameter, Parameters, by_name
from clausework.solvers.engines.programs import (
    engine_of_program,
    flags_of,
    program_parameters,
    run_program,
    scratch_file,
    scratch_folder,
)
from clausework.solvers.engines.session import Engine
from clausework.solvers.engines.solver_output import Said

PREFIX = "maxsat-"
#: They count only where no `s` line is printed, since older solvers end with other codes.
_EXIT_CODES = {10: Said.SATISFIABLE, 20: Said.UNSATISFIABLE, 30: Said.OPTIMUM}
#: The format's limit on the sum of the weights.
_MAX_COST = 2**63


class MaxSatSession(ProgramSession):
    _optimum: int | None = None

    def optimise(self, improved: Callable[[Model], None]) -> Model | None:  # type: ignore[override]
        with self.run.interruptible():
            if (found := self._minimise([])) is None:
                return None
            model, is_optimal = found
            improved(model := self.original(model))
        if not is_optimal:
            raise Undecided(f"{self.engine} found a model, but did not prove it optimal")
        self._optimum = self.formula.cost_of(model)
        return model

    def _solve(self, assumptions: list[int]) -> Model | None:
        if (found := self._minimise(assumptions)) is None:
            return None
        model, is_optimal = found
        cost = self.formula.cost_of(self.original(model))
        if self._optimum is None or cost == self._optimum:
            return model
        if cost < self._optimum:
            raise CheckFailed(f"{self.engine} called {self._optimum} optimal, then found {cost}")
        if not is_optimal:
            raise Undecided(f"{self.engine} did not settle whether another model is optimal")
        return None

    def _minimise(self, units: list[int]) -> tuple[Model, bool] | None:
        """The program's model, and whether it calls that optimal; None if there is no model."""
        hard = [*self.all_clauses(), *([literal] for literal in units)]
        if not all(hard):  # few programs read an empty clause
            return None
        content = self._wcnf(hard).encode()
        with scratch_file(content) as formula, scratch_folder(self.run) as folder:
            flags = flags_of(self.settings, self.run.request.seed)
            link, asks = folder / "formula.wcnf", self.run.request.timeout is not None
            done = run_program(self.engine, [formula], before=flags, link=link, asks=asks)
        by_code = _EXIT_CODES.get(done.returncode)
        advice = "" if self._is_old else "; format=old gives it the WCNF with a p line"
        output = self._answer(done, hard, by_code, advice)
        said, model = output.said, output.model
        if by_code and (by_code == Said.UNSATISFIABLE) != (model is None):
            raise ClauseworkError(f"{self.engine}'s answer contradicts its exit code")
        if model is None:
            return None
        paid = self.formula.cost_of(self.original(model)) - self.formula.weighted_objective.least
        if said == Said.OPTIMUM and output.cost not in (None, paid):
            cause = f"{self.engine} calls {output.cost} optimal; its model costs {paid}"
            raise CheckFailed(cause)
        return model, said == Said.OPTIMUM

    @property
    def _is_old(self) -> bool:
        return bool(self.settings.get("format") == "old")

    def _wcnf(self, hard: list[list[int]]) -> str:
        weights = self.formula.weighted_objective.merged()
        if weights.total() + 1 >= _MAX_COST:
            raise Unsupported("the MaxSAT format needs weights whose sum is below 2^63")
        soft = [(w, [-x]) for x, w in zip(self.renamed(weights), weights.values(), strict=True)]
        return dimacs_text(self.variable_count, hard, soft=soft, old=self._is_old)


def _parameters() -> Parameters:
    """`format=old` is the WCNF of the evaluations before 2022, with a `p` line."""
    return {**program_parameters(), **by_name(Parameter("format", "new", str, ("new", "old")))}


def maxsat_engine(name: str) -> Engine | None:
    """The program of just that name, or else the one after the prefix; None if there is neither."""
    if (path := shutil.which(name) or shutil.which(name.removeprefix(PREFIX))) is None:
        return None
    return engine_of_program(
        name, path, MaxSatSession, only_optimises=True, own_parameters=_parameters
    )
