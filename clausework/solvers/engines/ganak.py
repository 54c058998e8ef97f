"""Ganak, a projected model counter (Sharma, Roy, Soos and Meel, 2019).

It is exact but for hashing, which errs less than once in a billion counts by its authors' estimate.
CaDiCaL answers all but the count itself, and goes first: Ganak is slow to see that there is none.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from clausework.encodings.builder import Builder
from clausework.solvers.engines.parameters import Settings
from clausework.solvers.engines.pysat_solvers import PySatSession
from clausework.solvers.engines.session import DEFAULT_ENGINES, Engine, library_version, register
from clausework.worker.run import Run


class GanakSession(PySatSession):
    def __init__(
        self, engine: str, formula: Builder, run: Run, settings: Settings | None = None
    ) -> None:
        super().__init__(DEFAULT_ENGINES["sat"], formula, run)
        # CaDiCaL's conflicts would pass for Ganak's, which it does not report.
        self.abilities = replace(self.abilities, counters=())

    def _add(self, clause: list[int]) -> None:
        super()._add(clause)
        self._added.append(clause)

    def count(self, projection: Sequence[int]) -> int:
        if self.solve() is None:
            return 0
        if not projection:
            return 1
        counter = self.run.load("pyganak").Counter(seed=self.run.request.seed % 2**31)
        counter.add_clauses(self.all_clauses())
        counter.set_sampling_set(sorted(set(map(abs, self.renamed(projection)))))
        # Its count passes through a decimal string, which Python limits to 4,300 digits.
        most_digits = sys.get_int_max_str_digits()
        sys.set_int_max_str_digits(0)
        try:
            return int(counter.count())
        finally:
            sys.set_int_max_str_digits(most_digits)


register(
    Engine(
        "ganak",
        "sat",
        GanakSession,
        ("pysat.solvers", "pyganak"),
        "pyganak",
        only_counts=True,
        version=partial(library_version, "pyganak"),
    )
)
