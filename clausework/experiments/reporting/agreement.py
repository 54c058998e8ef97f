"""Whether the runs on one puzzle can all be right.

Each run, finished or not, claims a range for the number of solutions and for the least cost. A run
is wrong when solutions that passed the checker lie outside its range. Two of the remaining runs are
in dispute when their ranges do not meet.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from clausework.experiments.planning.plan import Row
from clausework.methods.outcome import Status, parse_count
from clausework.puzzles.families import setting_names, shipped_family

ANSWERED = tuple(str(status) for status in Status if status.answered)
_CLAIM = (
    *("status", "convention", "count", "at_least"),
    *("cost", "lower_bound", "solution", "checked"),
)
_SOLUTIONS = {
    "unsolvable": (0, 0),
    "solved": (1, math.inf),
    "optimal": (1, math.inf),
    "unique": (1, 1),
    "multiple": (2, math.inf),
}


class _Claim(NamedTuple):
    bound: Any
    said: str


class Evidence:
    """What checked solutions prove about one puzzle. A count or a verdict alone proves nothing."""

    def __init__(self) -> None:
        #: By cost, who first found each solution. Without costs, the only key is None.
        self._finders: dict[Any, dict[Any, str]] = {}
        #: By cost and convention, the most solutions that one run listed.
        self._listed: dict[tuple[Any, str], _Claim] = {}

    def add(self, row: Row) -> None:
        if not row.get("checked"):
            return
        finder = f"{row['method']} ({row['task']}, seed {row['seed']})"
        self._finders.setdefault(row.get("cost"), {}).setdefault(row.get("solution"), finder)
        # An outside program may print one solution twice; ours list each once.
        if not row["method"].startswith("outside/"):
            key, listed = (row.get("cost"), row["convention"]), _Claim(row["checked"], finder)
            self._listed[key] = max(self._listed.get(key, listed), listed)

    def against(self, row: Row) -> str | None:
        """What refutes the run, if anything does."""
        if not self._finders:
            return None
        least = min(self._finders, key=lambda cost: cost or 0)
        finders = self._finders[least].values()
        first = next(iter(finders))
        most = _solution_range(row)[1]
        if most == 0:
            return f"{first} found a checked solution"
        if least is not None and _cost_range(row)[0] > least:
            return f"{first} found a checked solution of cost {least}"
        if row.get("cost") != least:  # only solutions of the cost that it counts tell against it
            return None
        for convention in (row["convention"], _coarsest(row)):
            if (listed := self._listed.get((least, convention))) and listed.bound > most:
                return f"{listed.said} found {listed.bound} checked solutions"
        if len(finders) > most:
            return f"{' and '.join(islice(finders, most + 1))} found different checked solutions"
        return None


def evidence_in(rows: Iterable[Row]) -> dict[str, Evidence]:
    """By the puzzle's digest, which covers its settings."""
    evidence: dict[str, Evidence] = defaultdict(Evidence)
    for row in rows:
        evidence[row["digest"]].add(row)
    return evidence


def judged(rows: Iterable[Row], evidence: Evidence) -> list[Row]:
    """The runs on one puzzle: `wrong` if refuted, and with the column `disputed`."""
    rows = [_unless_refuted(row, evidence) for row in rows]
    claims = _Claims()
    for row in rows:
        if row["status"] != "wrong":
            claims.add(row)
    agree = claims.conflict() is None
    return [
        {**row, "disputed": not agree and row["status"] != "wrong" and claims.contradict(row)}
        for row in rows
    ]


def _unless_refuted(row: Row, evidence: Evidence) -> Row:
    if row["status"] == "wrong" or (refutation := evidence.against(row)) is None:
        return row
    return {**row, "status": "wrong", "reason": f"{_statement(row)}, but {refutation}"}


def is_in_doubt(row: Row) -> bool:
    """False only for a run that `judged` has cleared."""
    return bool(row["status"] == "wrong" or row.get("disputed", True))


def claim_of(row: Row) -> tuple[Any, ...]:
    """All that a run says about its puzzle."""
    return tuple(map(row.get, _CLAIM))


def failed_checks(rows: Iterable[Row]) -> list[str]:
    """A sentence for each wrong run, and for each puzzle on which runs disagree."""
    failures: list[str] = []
    puzzles: dict[str, tuple[str, _Claims]] = {}
    for row in filter(is_in_doubt, rows):
        if row["status"] == "wrong":
            failures.append(f"{_puzzle(row)}: {row['method']} is wrong: {row.get('reason')}")
            continue
        if row["digest"] not in puzzles:
            puzzles[row["digest"]] = _puzzle(row), _Claims()
        puzzles[row["digest"]][1].add(row)
    for name, claims in puzzles.values():
        if conflict := claims.conflict():
            failures.append(f"{name}: methods disagree: {conflict}")
    return list(dict.fromkeys(failures))


class _Claims:
    """The tightest claims about one puzzle, by what they are about."""

    def __init__(self) -> None:
        self._lower: dict[Any, _Claim] = {}
        self._upper: dict[Any, _Claim] = {}
        self._finders: dict[str, str] = {}
        self._known: set[object] = set()

    def add(self, row: Row) -> None:
        if (claim := claim_of(row)) in self._known:
            return
        self._known.add(claim)
        said = _statement(row)
        for subject, low, high in _ranges(row):
            self._narrow(subject, low, high, said)
        if _offers_solution(row) and row["solution"] not in self._finders:
            self._finders[row["solution"]] = row["method"]
            first = next(iter(self._finders.values()))
            said = f"{first} and {row['method']} found different solutions"
            self._narrow(("solutions", _coarsest(row)), len(self._finders), math.inf, said)

    def _narrow(self, subject: Any, low: Any, high: Any, said: str) -> None:
        if subject not in self._lower or low > self._lower[subject].bound:
            self._lower[subject] = _Claim(low, said)
        if subject not in self._upper or high < self._upper[subject].bound:
            self._upper[subject] = _Claim(high, said)

    def conflict(self) -> str | None:
        for subject, lower in self._lower.items():
            if lower.bound > (upper := self._upper[subject]).bound:
                return f"{lower.said}, but {upper.said}"
        return None

    def contradict(self, row: Row) -> bool:
        """Whether a run that was added is on either side of a conflict."""
        ranges = list(_ranges(row))
        if _offers_solution(row):
            ranges.append((("solutions", _coarsest(row)), len(self._finders), math.inf))
        return any(
            low > self._upper[subject].bound or high < self._lower[subject].bound
            for subject, low, high in ranges
        )


def _offers_solution(row: Row) -> bool:
    """The best board of a stopped run is not said to be optimal."""
    return "solution" in row and (row["status"] in ANSWERED or "cost" not in row)


def _coarsest(row: Row) -> str:
    """No convention counts fewer solutions than this one."""
    if ours := shipped_family(row["family"]):
        return ours.coarsest_convention
    return str(row.get("coarsest_convention", row["convention"]))


def _ranges(row: Row) -> Iterator[tuple[Any, Any, Any]]:
    low, high = _solution_range(row)
    yield "solvable", min(low, 1), min(high, 1)
    yield ("solutions", row["convention"]), low, high
    yield ("solutions", _coarsest(row)), 0, high
    yield "cost", *_cost_range(row)


def _cost_range(row: Row) -> tuple[Any, Any]:
    cost = row.get("cost", math.inf)
    is_least = "cost" in row and row["status"] in ANSWERED
    return cost if is_least else row.get("lower_bound", -math.inf), cost


def _solution_range(row: Row) -> tuple[Any, Any]:
    if "count" in row:
        count = parse_count(row["count"])
        return count, count if row["status"] == "counted" else math.inf
    found = max(parse_count(row.get("at_least", "0")), row.get("checked", 0))
    return _SOLUTIONS.get(row["status"], (found, math.inf))


def _statement(row: Row) -> str:
    names = ["count", "at_least", "cost", "lower_bound"]
    if row["status"] not in ANSWERED:
        names.append("checked")
    facts = [f"{name.replace('_', ' ')} {row[name]}" for name in names if name in row]
    said = f"{row['method']} says {row['status']}"
    return f"{said} ({', '.join(facts)})" if facts else said


def _puzzle(row: Row) -> str:
    names = setting_names()
    return " ".join([row["instance"], *(f"{n}={row[n]}" for n in names if row.get(n) is not None)])
