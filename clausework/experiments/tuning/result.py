"""What a search found, and what the held-out instances say of it."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from clausework.experiments.planning.plan import Row
from clausework.experiments.reporting.agreement import ANSWERED
from clausework.experiments.reporting.cases import cases_of
from clausework.experiments.reporting.contrasts import Pairing
from clausework.experiments.reporting.intervals import fewest_values
from clausework.experiments.reporting.remarks import delay_notes
from clausework.experiments.reporting.rendering import format_number
from clausework.experiments.reporting.results import to_frame
from clausework.experiments.tuning.changes import ENGINE, Change

_STOPS = {
    "space": "all that there are",
    "changes": "until no single change gained",
    "trials": "as many as were asked for",
    "budget": "as many as the budget allowed",
    "interrupted": "until the interruption",
}
_LONGEST_REMARK = 120
#: The engines that are no SAT solvers.
_TECHNOLOGIES = {
    "cpsat": "constraint programming, not a SAT solver",
    "rc2": "MaxSAT by cores",
    "ganak": "a model counter that relies on hashing",
    **dict.fromkeys(("z3", "cvc5", "bitwuzla"), "an SMT solver"),
}


@dataclass(frozen=True)
class Worth:
    """One change that the winner has."""

    change: str
    #: The total measure without it over that with it, on training instances; None if not measured.
    factor: float | None
    #: Whether runs without it were stopped, so that the factor is a lower bound.
    at_least: bool
    remark: str | None

    @classmethod
    def of(
        cls,
        change: Change,
        symmetry: str | None,
        factor: float | None = None,
        *,
        is_bound: bool = False,
    ) -> "Worth":
        remarks = {
            ENGINE: _TECHNOLOGIES.get(str(change).partition(":")[0]),
            "symmetry-breaking": symmetry and textwrap.shorten(symmetry, _LONGEST_REMARK),
        }
        return cls(str(change), factor, is_bound, remarks.get(change.option))

    def __str__(self) -> str:
        worth = "not measured"
        if self.factor is not None:
            worth = f"{'at least ' * self.at_least}{format_number(self.factor)} times"
        return f"{self.change}: {worth}" + (f" ({self.remark})" if self.remark else "")


@dataclass(frozen=True, kw_only=True)
class Tuning:
    #: The winner on the training instances; None if no method got through them without a fault.
    best: str | None
    baseline: str
    #: The winner's measure over the baseline's on the held-out instances, and its 95% interval.
    ratio: float | None = None
    low: float | None = None
    high: float | None = None
    #: `exact`, or what unfinished runs make of the ratio: `at most`, `at least` or `none`.
    bound: str | None = None
    #: From a bare method: the winner's changes, and those that left the formula as it was.
    worth: list[Worth] = field(default_factory=list)
    no_effect: list[str] = field(default_factory=list)
    trained_on: list[str]
    tested_on: list[str]
    #: Whether the held-out instances show a gain.
    better: bool = False
    verdict: str = ""
    measure: str
    #: How many methods were tried, the baseline included.
    tried: int
    #: What ended the search: `space`, `changes`, `trials`, `budget` or `interrupted`.
    stopped: str
    #: The methods that could not win, with the reason.
    excluded: dict[str, str] = field(default_factory=dict)
    #: A sentence for each wrong run and each dispute.
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        return asdict(self)

    def summary(self) -> str:
        """What the command prints."""
        lines = {
            "best": self.best or "none",
            "baseline": self.baseline,
            "tried": f"{self.tried:,} of the methods, {_STOPS[self.stopped]}",
            "instances": f"{len(self.trained_on):,} to train on, {len(self.tested_on):,} held out",
        }
        if self.ratio is not None and self.best != self.baseline:
            bound = f"{self.bound} " if self.bound in ("at most", "at least") else ""
            lines["ratio"] = f"{bound}{format_number(self.ratio)} in {self.measure}"
            if self.low is not None and self.high is not None:
                lines["ratio"] += f" (95%: {format_number(self.low)} to {format_number(self.high)})"
        if self.worth:
            lines["worth"] = f"\n{'':<11}".join(map(str, self.worth))
        return "\n".join([*(f"{key:<11}{text}" for key, text in lines.items()), self.verdict])


def with_test_result(found: Tuning, rows: Sequence[Row], tests: int) -> Tuning:
    """`rows` are the winner's and the baseline's on held-out instances, in whole pairs.

    `tests` counts those of earlier calls too. The k-th has a k²-th of the 2.5% chance of a false
    gain, so that all together stay below 5%, however long one goes on.
    """
    assert found.best is not None
    methods = found.best, found.baseline
    instances, fewest = len({row["instance"] for row in rows}), fewest_values(tests**2)
    if tests > 1:
        note = f"this folder has held {tests} tests, and the interval is widened for that"
        found = replace(found, notes=[*found.notes, note])
    too_few = (
        f"There are too few instances to tell: the winner was tested on {instances}, "
        f"and it takes {fewest}."
    )
    if not rows:
        return replace(found, verdict=too_few)
    cases = cases_of(to_frame(rows), {"measure": found.measure})
    pairing = Pairing(cases, tests**2)
    contrast = pairing.contrast([methods], ("it", "the baseline"))
    ratio, low, high = (
        None if math.isnan(x) else x for x in (contrast.ratio, contrast.low, contrast.high)
    )
    delayed = delay_notes(cases.runs) if cases.measure.is_wall_time else []
    found = replace(found, ratio=ratio, low=low, high=high, notes=[*found.notes, *delayed])
    found = replace(found, bound=contrast.bound)
    ours, theirs = (
        sum(row["method"] == method and row["status"] not in ANSWERED for row in rows)
        for method in methods
    )
    if ours or theirs:
        bound = {"at least": "a lower bound", "at most": "an upper bound"}.get(str(contrast.bound))
        note = f"held-out runs left unfinished: {ours} of the winner's, {theirs} of the baseline's"
        if ratio is not None and contrast.bound != "exact":
            note += f"; the ratio is {bound or 'neither exact nor a bound'}"
        found = replace(found, notes=[*found.notes, note])
    if instances < fewest:
        return replace(found, verdict=too_few)
    if contrast.is_less and ours <= theirs:
        said = f"The winner {cases.measure.comparative()} than the baseline"
        return replace(found, better=True, verdict=f"{said} on the held-out instances.")
    if ours > theirs:
        why = "it finished fewer runs"
    elif contrast.is_less is False:
        why = f"it {cases.measure.comparative(is_less=False)}"
    else:
        why = contrast.remark
    said = "is not shown to be better" if "open" in why or ours < theirs else "is no better"
    verdict = f"The winner {said} than the baseline on the held-out instances ({why})."
    if ours < theirs:
        verdict += f" But it finished {theirs - ours:,} more of the runs."
    return replace(found, verdict=verdict)
