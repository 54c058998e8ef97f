"""Any SAT solver on the PATH that takes a DIMACS file and answers as in the SAT competitions.

It is started afresh for each question. Its engine has its name, with `dimacs-` in front where one
of ours has that name already.
"""

import os
import re
import shutil
from collections import Counter
from subprocess import CompletedProcess

from clausework.encodings.builder import Builder
from clausework.encodings.formula import Model
from clausework.errors import CheckFailed, ClauseworkError, InputError, Undecided
from clausework.puzzles.files.dimacs_writer import dimacs_text
from clausework.solvers.engines.clausal import ClausalSession
from clausework.solvers.engines.parameters import Settings
from clausework.solvers.engines.programs import (
    engine_of_program,
    flags_of,
    last_words,
    run_program,
    scratch_file,
)
from clausework.solvers.engines.session import Engine, engines, loading
from clausework.solvers.engines.solver_output import (
    Said,
    SolverOutput,
    complaint,
    parse_solver_output,
)
from clausework.worker.run import Run

_PREFIX = "dimacs-"
#: Those that are listed among the methods when installed. Any other works by name.
_WELL_KNOWN = ("cadical", "cryptominisat5", "glucose", "kissat", "lingeling", "minisat", "picosat")
#: These print no model, but write it to a second file. Others would write a proof there.
_WITH_RESULT_FILE = ("minisat", "glucose")
_COUNTER = re.compile(r"^(?:c +)?(conflicts|decisions) *: *([0-9]{1,18})(?!\S)", re.MULTILINE)


class ProgramSession(ClausalSession):
    """`engine` is the program's path."""

    def __init__(
        self, engine: str, formula: Builder, run: Run, settings: Settings | None = None
    ) -> None:
        super().__init__(engine, formula, run, settings)
        self._counters: Counter[str] = Counter()

    def _solve(self, assumptions: list[int]) -> Model | None:
        clauses = [*self.all_clauses(), *([literal] for literal in assumptions)]
        printed = (done := self._call(clauses)).stdout
        self._counters.update({name: int(n) for name, n in _COUNTER.findall(printed)})
        self.run.stats(**self._counters)
        if re.search("^s OPTIMUM FOUND", printed, re.MULTILINE):
            name = os.path.basename(self.engine)
            raise InputError(f"{name} answers as a MaxSAT solver, so name it maxsat-{name}")
        return self._answer(done, clauses).model

    def _answer(
        self,
        done: CompletedProcess[str],
        clauses: list[list[int]],
        unless_said: Said | None = None,
        advice: str = "",
    ) -> SolverOutput:
        """It has a verdict and, unless that is unsatisfiable, a model of the clauses."""
        try:
            output = parse_solver_output(done.stdout, self.variable_count)
        except InputError as error:
            raise ClauseworkError(f"cannot read {self.engine}'s answer: {error.cause}") from None
        if (said := output.said or unless_said) == Said.UNSATISFIABLE:
            return output._replace(said=said, models=())
        # Some say "unknown" of a file that they cannot parse.
        if said in (None, Said.UNKNOWN) and complaint(f"{done.stderr}\n{done.stdout}"):
            raise ClauseworkError(f"{self.engine} failed ({last_words(done)}){advice}")
        if said == Said.UNKNOWN:
            raise Undecided(f"{self.engine} gave up")
        if said is None or (model := output.model) is None:
            lacking = "verdict" if said is None else "model"
            raise ClauseworkError(f"{self.engine} printed no {lacking} ({last_words(done)})")
        with self.run.untimed():
            if not all(any(map(model.__getitem__, clause)) for clause in clauses):
                raise CheckFailed(f"{self.engine} printed a model that breaks a clause")
        return output._replace(said=said)

    def _call(self, clauses: list[list[int]]) -> CompletedProcess[str]:
        """A result file counts as printed."""
        with loading(self.run):
            content = dimacs_text(self.variable_count, clauses).encode()
        with scratch_file(content) as formula, scratch_file() as result:
            wants_result = os.path.basename(self.engine).startswith(_WITH_RESULT_FILE)
            files = [formula, result] if wants_result else [formula]
            done = run_program(
                self.engine, files, before=flags_of(self.settings, self.run.request.seed)
            )
            done.stdout += f"\n{result.stream.read().decode('latin-1')}"
        return done


def program_engine(name: str) -> Engine | None:
    """The engine of a program, by either's name; None if it is not on the PATH."""
    program = name.removeprefix(_PREFIX)
    if (path := shutil.which(program)) is None:
        return None
    name = _PREFIX + program if program in engines("sat") else program
    return engine_of_program(name, path, ProgramSession)


def well_known_programs() -> list[Engine]:
    return [engine for engine in map(program_engine, _WELL_KNOWN) if engine]
