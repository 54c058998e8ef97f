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
    #: All the candidate's runs, if it is the new leader. Only the ceiling caps them.
    rows: list[Row] | None = None


class Terms(NamedTuple):
    #: No run goes on for more seconds. One that it stops is unfinished, as after a timeout.
    ceiling: float = math.inf
    #: A candidate must be ahead by this gap.
    margin: float = 0.0
    #: Added to every figure, so that the easiest instances do not outvote the hardest.
    shift: float = 0.0

    @property
    def cap(self) -> Cap | None:
        return Cap("timeout", self.ceiling) if self.ceiling < math.inf else None


def race(
    trials: Sequence[Trial],
    leader: Sequence[Row],
    runner: Runner,
    checks: Checks,
    terms: Terms = Terms(),  # noqa: B008
) -> Race:
    """The better method finishes more runs or, with as many, has the lower geometric mean."""
    measure, name = checks.measure, trials[0].method.name
    caps = [_cap(rival, measure, terms) for rival in leader]
    rows: list[Row] = []

    def gaps() -> list[float]:
        pairs = zip(rows, leader, strict=False)
        return [_gap(row, rival, measure, terms.shift) + terms.margin for row, rival in pairs]

    for row in runner.results(trials, caps):
        checks.add(row)
        rows.append(row)
        # Clipped, so that it makes no difference whether the journal has the run uncapped.
        so_far = [min(gap, _CAPPED_GAP) for gap in gaps()]
        if name in checks.faults or _is_hopeless(so_far):
            return Race(statistics.fmean(so_far))
    capped = [i for i, row in enumerate(rows) if row["status"] == CAPPED and caps[i] != terms.cap]
    whole = runner.results([trials[index] for index in capped], [terms.cap] * len(capped))
    # As if its capped runs were about to finish. In a tie, the leader stays.
    while (unfinished(rows) - len(capped), statistics.fmean(gaps())) < (unfinished(leader), 0):
        if name in checks.faults:
            break
        if not capped:
            return Race(statistics.fmean(gaps()), rows)
        rows[capped.pop(0)] = row = next(whole)
        checks.add(row)
    return Race(statistics.fmean(gaps()))


def unfinished(rows: Sequence[Row]) -> int:
    return sum(row["status"] not in ANSWERED for row in rows)


def figure(row: Row, measure: str) -> float:
    """As in every ratio, a counter gets 1 added. Of an unfinished run, it is a lower bound."""
    added = 0 if measure.endswith(("_seconds", "_mb")) else 1
    return float(max((row.get(measure) or 0) + added, SMALLEST))


def _cap(rival: Row, measure: str, terms: Terms) -> Cap | None:
    if rival["status"] not in ANSWERED:
        return terms.cap
    if measure == "conflicts":
        return Cap("max_conflicts", _CAP * (int(rival[measure]) + 1))
    slack = _SLACK_SECONDS if measure.endswith("_seconds") else _GUARD_SECONDS
    return Cap("timeout", min(_CAP * rival["total_seconds"] + slack, terms.ceiling))


def _gap(row: Row, rival: Row, measure: str, shift: float) -> float:
    """An unfinished run has no figure: however little it had spent, it is behind."""
    ours, theirs = (
        r["status"] in ANSWERED and isinstance(r.get(measure), int | float) for r in (row, rival)
    )
    if not ours or not theirs:
        return _CAPPED_GAP * (theirs - ours)
    return math.log(figure(row, measure) + shift) - math.log(figure(rival, measure) + shift)


def _is_hopeless(gaps: Sequence[float]) -> bool:
    if len(gaps) < 2 or (mean := statistics.fmean(gaps)) <= 0:
        return False
    margin = _HOPELESS_GAP
    if len(gaps) >= _RUNS_FOR_A_TEST:
        margin = min(margin, 2 * statistics.stdev(gaps))
    return mean > margin / math.sqrt(len(gaps))
