"""Every solver of PySAT, behind one adapter that reads what each can be trusted with.

`cadical_options.csv` has the names, defaults and ranges in the option tables of CaDiCaL 1.5.3,
1.9.5 and 3.0.0 (Biere and others), as PySAT builds them. The other solvers' options are from
PySAT's reference.
"""

import csv
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

from clausework.encodings.builder import Builder
from clausework.encodings.constraints.kinds import AtMost, Xor
from clausework.encodings.formula import Model
from clausework.errors import Undecided, Unsupported
from clausework.solvers.engines.clausal import ClausalSession
from clausework.solvers.engines.parameters import (
    Parameter,
    Parameters,
    Settings,
    by_name,
    in_declared_order,
)
from clausework.solvers.engines.session import Engine, library_version, loading, register
from clausework.worker.run import Run

#: The solvers keep their numbers in a C int, in which a larger one silently wraps around.
MAX_INT = 2**31 - 1
_CADICAL_REFUSALS = {
    "checkfrozen": "CaDiCaL then aborts when it is asked a second question",
}

#: With these CaDiCaL always decides on the lowest variable that is open, and makes it true.
_IN_ORDER = {"reverse": 1, "phase": 1, "forcephase": 1} | dict.fromkeys(
    ("score", "bump", "shuffle", "stabilize", "inprocessing", "lucky", "rephase", "walk"), 0
)
DECLARED_ORDER = {
    "cadical153": _IN_ORDER,
    "cadical195": _IN_ORDER,
    "cadical300": _IN_ORDER
    | dict.fromkeys(("preprocesslight", "randec", "stubbornIOfocused", "factor"), 0),
}
#: These suit a fixed order, which holds without them too: a restart would retrace its steps.
WITH_DECLARED_ORDER = {"restart": 0, "chrono": 0}


@cache
def pysat_parameters(engine: str) -> Parameters:
    if engine.startswith("cadical"):
        return _cadical(engine.removeprefix("cadical"))
    return {"glucose42": _GLUCOSE, "ergo": _ERGO}.get(engine, {})


def _cadical(version: str) -> Parameters:
    table = Path(__file__).with_name("cadical_options.csv").read_text(encoding="utf-8")
    found = {
        row["name"]: Parameter(
            row["name"],
            int(row["default"]),
            int,
            lowest=int(row["lowest"]),
            highest=int(row["highest"]),
            refusal=_CADICAL_REFUSALS.get(row["name"]),
        )
        for row in csv.DictReader(table.splitlines())
        if version in row["versions"].split()
    }
    if "factor" in found:  # PySAT switches it off
        found["factor"] = replace(found["factor"], default=0)
    return found


def _number(name: str, kind: type, lowest: float, highest: float) -> Parameter:
    return Parameter(name, None, kind, lowest=lowest, highest=highest)


def _choice(name: str, choices: str) -> Parameter:
    return Parameter(name, None, str, tuple(choices.split()))


_GLUCOSE = by_name(
    _number("rnd-seed", int, 1, MAX_INT - 1),
    _number("rnd-freq", float, 0, 1),
    *(Parameter(name, None, bool) for name in ("rnd-init-act", "rnd-pol", "rnd-first-descent")),
)
_ERGO = by_name(
    _choice("emulate", "m2.0 m2.2 g3 g4.2"),
    _choice("restart-policy", "geom luby arif gluc"),
    _choice("reducedb-policy", "standard aggressive"),
    _choice("jw-mode", "none act pol-soft pol-hard full-soft full-hard"),
    *(_number(name, float, 0.001, 1) for name in ("cla-decay", "var-decay")),
    *(_number(name, int, 0, 2) for name in ("ccmin-mode", "phase-saving")),
    _number("restart-first", int, 1, MAX_INT),
    _number("restart-inc", float, 1, MAX_INT),
    _number("min-learnts", int, 0, MAX_INT),
    _number("adapt-at", int, 0, MAX_INT),
    _number("reduce-by", float, 0, 1),
    *(Parameter(name, None, bool) for name in ("keep-bin", "lcm", "glucose-bump")),
)


@dataclass(frozen=True)
class Abilities:
    #: Takes assumptions, and clauses after solving. Kissat aborts the process on the latter.
    incremental: bool = True
    phases: bool = True
    #: Stops itself after a given number of conflicts.
    budget: bool = True
    counters: tuple[str, ...] = ("conflicts", "decisions", "propagations")
    #: Has a `seed` among its settings.
    seeded: bool = False
    #: The optional package that it needs.
    package: str | None = None
    #: The solver's own version, where PySAT states it.
    release: str | None = None
    #: The kinds of constraint that it takes beside clauses.
    whole: frozenset[str] = frozenset()


_CARDINALITY, _XOR = frozenset({AtMost.kind}), frozenset({Xor.kind})
_WITHOUT_PROPAGATIONS = ("conflicts", "decisions")  # the Maple solvers always report 0 of them

SOLVERS = {
    "cadical103": Abilities(phases=False, release="1.0.3"),
    "cadical153": Abilities(release="1.5.3"),
    "cadical195": Abilities(seeded=True, release="1.9.5"),
    "cadical300": Abilities(seeded=True, release="3.0.0"),
    "cryptominisat5": Abilities(phases=False, counters=(), package="pycryptosat", whole=_XOR),
    "ergo": Abilities(),
    "gluecard3": Abilities(release="3.0", whole=_CARDINALITY),
    "gluecard4": Abilities(release="4.1", whole=_CARDINALITY),
    "glucose3": Abilities(release="3.0"),
    "glucose4": Abilities(release="4.1"),
    "glucose42": Abilities(release="4.2.1"),
    "kissat404": Abilities(incremental=False, phases=False, counters=(), release="4.0.4"),
    "lingeling": Abilities(budget=False, release="bbc-9230380-160707"),
    "maplechrono": Abilities(),
    "maplecm": Abilities(counters=_WITHOUT_PROPAGATIONS),
    "maplesat": Abilities(counters=_WITHOUT_PROPAGATIONS),
    "mergesat3": Abilities(release="3.0"),
    "minicard": Abilities(release="1.2", whole=_CARDINALITY),
    "minisat-gh": Abilities(),
    "minisat22": Abilities(release="2.2"),
    "minisatep": Abilities(),
}


@contextmanager
def reporting_if_stopped(engine: str, run: Run, report: Callable[[], None]) -> Iterator[None]:
    """Have a search of that solver report its counters if the time limit stops it."""
    # CaDiCaL aborts the process when it is asked for them after an interruption.
    if engine.startswith("cadical") or not SOLVERS[engine].counters:
        yield
        return
    with run.interruptible():
        try:
            yield
        except Exception:  # PySAT turns SIGINT into an error of its own
            report()
            raise


class _FactoringSolver:
    """CaDiCaL 3 with `factor`, which takes the next free numbers for variables of its own.

    It aborts the process when one of those is mentioned. So our later variables get numbers beyond
    them, and a model is read by `Solver::val`, since PySAT's would ask for every number.
    """

    def __init__(self, solver: Any, variables: int, run: Run) -> None:
        import ctypes

        self._solver, self._numbers = solver, list(range(variables + 1))
        library = ctypes.PyDLL(run.load("pysolvers").__file__)
        if not hasattr(library, symbol := "_ZN10CaDiCaL3006Solver3valEib"):
            raise Unsupported("with factor, this build of PySAT cannot give a model")
        pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        pointer = pointer_in(("PyCapsule_GetPointer", ctypes.pythonapi))(
            solver.solver.cadical, None
        )
        value_of = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_bool)
        self._value = partial(value_of((symbol, library)), pointer)
        self.conf_budget, self.accum_stats = solver.conf_budget, solver.accum_stats
        self.delete = solver.delete

    def _theirs(self, literals: Sequence[int]) -> list[int]:
        numbers = self._numbers
        if (new := max(map(abs, literals), default=0) + 1 - len(numbers)) > 0:
            taken = self._solver.nof_vars()
            numbers += range(taken + 1, taken + new + 1)
            self._solver.add_clause([numbers[-1], -numbers[-1]])  # which reserves them all
        return [numbers[x] if x > 0 else -numbers[-x] for x in literals]

    def add_clause(self, clause: Sequence[int]) -> None:
        self._solver.add_clause(self._theirs(clause))

    def set_phases(self, literals: Sequence[int]) -> None:
        self._solver.set_phases(self._theirs(literals))

    def solve(self, assumptions: Sequence[int]) -> Any:
        return self._solver.solve(self._theirs(assumptions))

    def solve_limited(self, assumptions: Sequence[int]) -> Any:
        return self._solver.solve_limited(self._theirs(assumptions))

    def get_model(self) -> list[int]:
        numbers = enumerate(self._numbers[1:], 1)
        return [v if self._value(theirs, True) > 0 else -v for v, theirs in numbers]


class PySatSession(ClausalSession):
    """A solver that is not incremental is started afresh for each call."""

    def __init__(
        self, engine: str, formula: Builder, run: Run, settings: Settings | None = None
    ) -> None:
        super().__init__(engine, formula, run, settings, SOLVERS[engine].whole)
        self.abilities = SOLVERS[engine]
        self._solver: Any = self._start() if self.abilities.incremental else None

    def _start(self, units: Sequence[int] = ()) -> Any:
        solver = self.run.load("pysat.solvers").Solver(name=self.engine)
        # One at a time: Glucose heeds only one option of each call.
        for name, value in self._configuration().items():
            solver.configure({name: value})
        add = solver.solver.add_clause
        for clause in self.all_clauses():
            add(clause)
        for constraint in self.whole.constraints:
            if isinstance(constraint, Xor):
                self._add_xor(solver.solver, constraint)
            else:
                self._add_at_most(solver.solver, cast(AtMost, constraint))
        for literal in units:
            add([literal])
        # A tautology on a spare variable makes every variable known. MapleSAT crashes without any.
        self.variable_count += 1
        add([self.variable_count, -self.variable_count])
        if "jw_mode" in self.settings:  # Ergo scores the clauses that it has by then
            solver.solver.apply_jw()
        if self.settings.get("factor"):
            return _FactoringSolver(solver, self.variable_count, self.run)
        return solver

    def _add_xor(self, solver: Any, constraint: Xor) -> None:
        """CryptoMiniSat takes variables, not literals."""
        literals = self.renamed(constraint.literals)
        odd = (constraint.odd + sum(literal < 0 for literal in literals)) % 2
        if variables := [v for v, times in Counter(map(abs, literals)).items() if times % 2]:
            solver.add_xor_clause(variables, odd)
        elif odd:
            solver.add_clause([])

    def _add_at_most(self, solver: Any, constraint: AtMost) -> None:
        """The solvers watch a variable once, so one that is repeated gets an equal twin."""
        literals, seen = self.renamed(constraint.literals), set()
        for place, literal in enumerate(literals):
            if abs(literal) in seen:
                self.variable_count = literals[place] = twin = self.variable_count + 1
                solver.add_clause([-twin, literal])
                solver.add_clause([twin, -literal])
            seen.add(abs(literal))
        if constraint.bound < 0:
            solver.add_clause([])
        elif constraint.bound < len(literals):
            solver.add_atmost(literals, constraint.bound)

    def _configuration(self) -> dict[str, Any]:
        """In the solver's own spelling. What is given comes last, and so holds."""
        ours: dict[str, Any] = {}
        if self.abilities.seeded and self.run.request.seed:
            ours["seed"] = self.run.request.seed % 10**9
        if in_declared_order(self.settings):
            ours |= WITH_DECLARED_ORDER | DECLARED_ORDER[self.engine]
        # Ergo's `emulate` is a preset, which would undo the options before it.
        given = sorted(set(self.settings) - {"branching"}, key=lambda n: (n != "emulate", n))
        return ours | {name.replace("_", "-"): self.settings[name] for name in given}

    def _add(self, clause: list[int]) -> None:
        if self._solver is None:
            super()._add(clause)
        else:
            self._solver.add_clause(clause)

    def prefer(self, literals: Sequence[int]) -> None:
        """Suggest values to try first. A solver that cannot take them is not asked."""
        if (
            self._solver is not None
            and self.abilities.phases
            and not in_declared_order(self.settings)
        ):
            self._solver.set_phases(self.renamed(literals))

    def _solve(self, assumptions: list[int]) -> Model | None:
        if self._solver is not None:
            return self._search(assumptions)
        with loading(self.run):
            solver = self._start(units=assumptions)
        with solver:
            return self._answer(solver, solver.solve())

    def _search(self, assumptions: list[int]) -> Model | None:
        solver, left = self._solver, self.run.conflicts_left
        with reporting_if_stopped(self.engine, self.run, partial(self._report_counters, solver)):
            satisfiable = self._solve_within(None if left is None else left + 1, assumptions)
        return self._answer(solver, satisfiable)

    def _solve_within(self, conflicts: int | None, assumptions: list[int]) -> bool | None:
        """None if it stopped itself. A budget that it cannot take is judged after the call."""
        can_stop = self.abilities.budget and self.abilities.counters
        if conflicts is None or conflicts > MAX_INT or not can_stop:
            return cast(bool | None, self._solver.solve(assumptions=assumptions))
        self._solver.conf_budget(conflicts)
        return cast(bool | None, self._solver.solve_limited(assumptions))

    def _report_counters(self, solver: Any) -> None:
        if self.abilities.counters:
            counts = solver.accum_stats()
            self.run.stats(**{name: counts[name] for name in self.abilities.counters})

    def _answer(self, solver: Any, satisfiable: bool | None) -> Model | None:
        self._report_counters(solver)
        if satisfiable is None:
            raise Undecided(f"{self.engine} gave no answer")
        return Model(solver.get_model()) if satisfiable else None

    def close(self) -> None:
        if self._solver is not None:
            self._solver.delete()


class OutOfConflicts(Undecided):
    """The budget is spent. The counters are reported, and the solver keeps what it has learnt."""


class BudgetedSession(PySatSession):
    """Works within a budget of conflicts, and resumes when it is given more.

    It is for the incremental solvers that count their conflicts and take a budget of them.
    """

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


for _name, _abilities in SOLVERS.items():
    register(
        Engine(
            _name,
            "sat",
            PySatSession,
            ("pysat.solvers",),
            _abilities.package,
            counts_conflicts=bool(_abilities.counters),
            own_parameters=partial(pysat_parameters, _name),
            version=partial(
                library_version, _abilities.package or "python-sat", _abilities.release
            ),
            declared_order=DECLARED_ORDER.get(_name),
            whole=_abilities.whole,
        )
    )
