"""A candidate against the leader, run by run, for as long as it may still win.

A run's gap is the logarithm of the candidate's measure over the leader's on the same instance and
seed, so the mean gap is the logarithm of the ratio that the final test estimates.
"""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from clausework.experiments.planning.plan import Row, Trial
from clausework.experiments.reporting.agreement import (
    ANSWERED,
    claim_of,
    evidence_in,
    failed_checks,
    judged,
)
from clausework.experiments.reporting.measures import SMALLEST
from clausework.experiments.tuning.runs import CAPPED, Cap, Runner

#: A run is capped at so many times the leader's effort. One such run ends no race, since a
#: better method is often that unlucky once.
_CAP = 4
_CAPPED_GAP = math.log(_CAP)
#: Added to a cap on time, so that the machine's jitter does not set it off. For a measure that
#: is no time, that cap only guards the budget.
_SLACK_SECONDS, _GUARD_SECONDS = 0.05, 5.0
#: After k runs, a mean gap above this over √k is hopeless: ratios of 1.9 at 2, and 1.3 at 12.
_HOPELESS_GAP = math.log(2.5)
#: From so many runs on, so is a mean gap of more than two standard errors.
_RUNS_FOR_A_TEST = 5


class Checks:
    """Which methods can never win, and why.

    A run may refute or dispute any earlier one on its puzzle, also the leader's.
    """

    def __init__(self, measure: str) -> None:
        self.measure = measure
        self.faults: dict[str, str] = {}
        #: By puzzle, the runs that make each claim. Judging one of them judges all.
        self._claims: dict[str, dict[object, list[Row]]] = defaultdict(dict)
        self._verdicts: dict[tuple[str, object], str] = {}

    def add(self, row: Row) -> None:
        claims, claim = self._claims[row["digest"]], claim_of(row)
        claims.setdefault(claim, []).append(row)
        if len(claims[claim]) == 1:
            firsts = _judged([rows[0] for rows in claims.values()])
            for (said, rows), first in zip(claims.items(), firsts, strict=True):
                if first["status"] == "wrong" or first["disputed"]:
                    verdict = "is disputed" if first["disputed"] else "is wrong"
                    self._verdicts[row["digest"], said] = verdict
                    for each in rows:
                        self._exclude(each, verdict)
        if fault := self._verdicts.get((row["digest"], claim)) or self._own_fault(row):
            self._exclude(row, fault)

    def failures(self) -> list[str]:
        """The checks that failed, as `run` words them."""
        puzzles = (self._claims[digest] for digest in dict(self._verdicts.keys()))
        return failed_checks(
            row for claims in puzzles for row in _judged([r for rs in claims.values() for r in rs])
        )

    def _own_fault(self, row: Row) -> str | None:
        if row["status"] in ("error", "unsupported"):
            what = "fails" if row["status"] == "error" else "is unsupported"
            return f"{what} ({row.get('reason')})"
        if row["status"] in ANSWERED and not isinstance(row.get(self.measure), int | float):
            return f"reports no {self.measure}"
        return None

    def _exclude(self, row: Row, fault: str) -> None:
        self.faults.setdefault(row["method"], f"{fault} on {row['instance']}")


def _judged(rows: list[Row]) -> list[Row]:
    """`rows` are of one puzzle."""
    return judged(rows, evidence_in(rows)[rows[0]["digest"]])


class Race(NamedTuple):
    #: The mean over the runs that were made.
    gap: float
    #: All the candidate's runs, none of them capped, if it is the new leader.
    rows: list[Row] | None = None


def race(trials: Sequence[Trial], leader: Sequence[Row], runner: Runner, checks: Checks) -> Race:
    """The better method finishes more runs or, with as many, has the lower geometric mean."""
    measure, name = checks.measure, trials[0].method.name
    rows: list[Row] = []
    gaps: list[float] = []
    for row in runner.results(trials, [_cap(rival, measure) for rival in leader]):
        checks.add(row)
        # Clipped, so that it makes no difference whether the journal has the run uncapped.
        gaps.append(min(_gap(row, leader[len(rows)], measure), _CAPPED_GAP))
        rows.append(row)
        if name in checks.faults or _is_hopeless(gaps):
            return Race(statistics.fmean(gaps))
    capped = [index for index, row in enumerate(rows) if row["status"] == CAPPED]
    whole = zip(capped, runner.results([trials[index] for index in capped]), strict=True)
    while name not in checks.faults and _may_lead(rows, leader, measure):
        if (completed := next(whole, None)) is None:
            return Race(_mean_gap(rows, leader, measure), rows)
        index, rows[index] = completed
        checks.add(rows[index])
    return Race(_mean_gap(rows, leader, measure))


def _cap(rival: Row, measure: str) -> Cap | None:
    if rival["status"] not in ANSWERED:
        return None
    if measure == "conflicts":
        return Cap("max_conflicts", _CAP * (int(rival[measure]) + 1))
    slack = _SLACK_SECONDS if measure.endswith("_seconds") else _GUARD_SECONDS
    return Cap("timeout", _CAP * rival["total_seconds"] + slack)


def _gap(row: Row, rival: Row, measure: str) -> float:
    """An unfinished run has no figure: however little it had spent, it is behind."""
    ours, theirs = (r.get(measure) if r["status"] in ANSWERED else None for r in (row, rival))
    if not isinstance(ours, int | float) or theirs is None:
        return _CAPPED_GAP * ((theirs is not None) - (ours is not None))
    added = 0 if measure.endswith(("_seconds", "_mb")) else 1  # as in every ratio of counters
    return math.log(max(ours + added, SMALLEST)) - math.log(max(theirs + added, SMALLEST))


def _mean_gap(rows: Sequence[Row], leader: Sequence[Row], measure: str) -> float:
    return statistics.fmean(_gap(*pair, measure) for pair in zip(rows, leader, strict=True))


def _is_hopeless(gaps: Sequence[float]) -> bool:
    if len(gaps) < 2 or (mean := statistics.fmean(gaps)) <= 0:
        return False
    margin = _HOPELESS_GAP
    if len(gaps) >= _RUNS_FOR_A_TEST:
        margin = min(margin, 2 * statistics.stdev(gaps))
    return mean > margin / math.sqrt(len(gaps))


def _may_lead(rows: Sequence[Row], leader: Sequence[Row], measure: str) -> bool:
    """If its capped runs were about to finish. In a tie, the leader stays."""
    ours, theirs = (
        sum(row["status"] not in (*ANSWERED, CAPPED) for row in side) for side in (rows, leader)
    )
    return (ours, _mean_gap(rows, leader, measure)) < (theirs, 0)
