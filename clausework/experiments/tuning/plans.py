"""The split into training and held-out instances, and the plans that record a search.

Plans in the journal label the runs, and remember the split and the candidates. Each candidate has
a plan of the training instances. The last plan, which is what `report` and `load_results` show,
has only the baseline and the winner.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from clausework.errors import InputError
from clausework.experiments.journal import Contents, Journal
from clausework.experiments.planning.fingerprint import short_hash
from clausework.experiments.planning.plan import Plan, Row, Trial
from clausework.experiments.planning.presentation import Presentation
from clausework.experiments.reporting.intervals import fewest_values
from clausework.experiments.running.keeping import Keeper
from clausework.experiments.running.runner import record_plan, say_what_changed
from clausework.experiments.tuning.space import Point, Space
from clausework.methods.method import Method
from clausework.methods.names import resolve

_FEWEST_TO_TEST = fewest_values()
_FEWEST_TO_TRAIN = 3


def with_sides(instances: Sequence[Row], seed: int, earlier: Contents) -> list[Row]:
    """The instances with the column `held_out`, in an order that the seed and contents fix.

    Half of them are held out. One that the journal knows stays on its side.
    """
    known = {
        row["digest"]: row["held_out"]
        for plan in earlier.plans
        for row in plan["instances"]
        if "held_out" in row
    }
    groups = sorted(_alike(instances), key=lambda rows: min(_random_key(row, seed) for row in rows))
    sides = [{known[row["digest"]] for row in rows if row["digest"] in known} for rows in groups]
    wanted = len(groups) // 2
    if len(groups) >= _FEWEST_TO_TEST + _FEWEST_TO_TRAIN:
        wanted = max(wanted, _FEWEST_TO_TEST)
    wanted -= sides.count({True})
    labelled = []
    for rows, side in zip(groups, sides, strict=True):
        if not side:
            side, wanted = {wanted > 0}, wanted - 1
        labelled += [{**row, "held_out": all(side)} for row in rows]
    return labelled


def _random_key(row: Row, seed: int) -> str:
    return short_hash(f"{seed} {row['digest']}")


def _alike(instances: Sequence[Row]) -> list[list[Row]]:
    """Copies of a puzzle go together, and so does one puzzle under several settings."""
    parents: dict[str, str] = {}

    def root(key: str) -> str:
        while parents.setdefault(key, key) != key:
            key = parents[key]
        return key

    for row in instances:
        parents[root(f"name {row['instance']}")] = root(row["digest"])
    groups = defaultdict(list)
    for row in instances:
        groups[root(row["digest"])].append(row)
    return list(groups.values())


class Plans:
    def __init__(self, plan: Plan, instances: list[Row], baseline: Method, journal: Journal):
        """`instances` are the plan's, with their sides."""
        self.seed = plan.spec.seeds[0]
        self._plan, self._instances = plan, instances
        self._baseline, self._journal = baseline, journal
        plans = journal.contents.plans
        self.last_methods = set(plans[-1]["code"].get(baseline.family, ())) if plans else set()
        self._candidates = [plan["candidate"] for plan in plans if "candidate" in plan]
        self._recorded = set(map(_identity, plans))
        self._kept: set[str] = set()
        whole = self._plan_of(baseline, instances)
        say_what_changed(whole, journal.contents)
        self._record_once(whole)
        self._treatments = len(whole.record["treatments"][baseline.family])

    def side(self, *, held_out: bool) -> list[Row]:
        return [row for row in self._instances if row["held_out"] == held_out]

    def runs_per_method(self, *, held_out: bool) -> int:
        return self._treatments * len({row["digest"] for row in self.side(held_out=held_out)})

    def earlier_points(self, space: Space) -> list[Point]:
        """The candidates of earlier calls, in their order, as far as the spec still has them."""
        points = {(Point(c["branch"], tuple(c["picks"])), c["method"]): 0 for c in self._candidates}
        return [
            point for point, name in points if point in space and space.method(point).name == name
        ]

    def training_trials(self, method: Method, point: Point | None) -> list[Trial]:
        plan = self._plan_of(method, self.side(held_out=False))
        if point is not None:
            candidate = {"method": method.name, "branch": point.branch, "picks": list(point.picks)}
            plan = replace(plan, record={**plan.record, "candidate": candidate})
        self._record_once(plan)
        return _by_seed([trial for trial in plan.trials if trial.method.name == method.name])

    def show(self, winner: Method, *, held_out: bool) -> list[Trial]:
        """Make the winner against the baseline the folder's plan. Its trials come pair by pair."""
        record_plan(plan := self._plan_of(winner, self.side(held_out=held_out)), self._journal)
        order = {row["digest"]: index for index, row in enumerate(self._instances)}
        return _by_seed(sorted(plan.trials, key=lambda trial: order[trial.labels["digest"]]))

    def tests_made(self) -> int:
        """How many different tests have had enough held-out instances for a verdict."""
        return len(
            {
                _identity(plan)
                for plan in self._journal.contents.plans
                if all(row.get("held_out") for row in plan["instances"])
                and len(plan["instances"]) >= _FEWEST_TO_TEST
            }
        )

    def keep_files_of(self, trial: Trial, result: Row) -> None:
        """Copy into the folder those files of the user's that the run has loaded."""
        if (files := result.get("loaded")) and files not in self._kept:
            Keeper(self._plan_of(trial.method, []), self._journal).keep_files_of(trial, result)
            self._kept.add(files)

    def _plan_of(self, method: Method, instances: list[Row]) -> Plan:
        (scope,) = self._plan.chosen
        methods = {m.name: m for m in (self._baseline, method)}
        plan = self._plan.with_methods({scope: list(methods.values())})
        shown = self._presentation(methods)
        plan = replace(plan, record={**plan.record, "instances": instances, "presentation": shown})
        return plan.after(self._journal.contents)

    def _presentation(self, methods: Collection[str]) -> Presentation:
        given, labels = self._plan.spec.presentation, dict[str, str]()
        for name, label in (given.get("labels") or {}).items():
            with suppress(InputError):  # such as an outside solver, which keeps its name
                labels[resolve(name, self._baseline.family).name] = label
        labels = {name: label for name, label in labels.items() if name in methods}
        return {**given, "baseline": self._baseline.name, "labels": labels}

    def _record_once(self, plan: Plan) -> None:
        if (identity := _identity(plan.record)) not in self._recorded:
            self._recorded.add(identity)
            record_plan(plan, self._journal)


def _by_seed(trials: list[Trial]) -> list[Trial]:
    """Every instance once before any is repeated, since a new instance tells more."""
    return sorted(trials, key=lambda trial: trial.labels["seed"])


def _identity(record: Mapping[str, Any]) -> int:
    sides = [(row["digest"], row.get("held_out")) for row in record["instances"]]
    treatments = [key for family in record["treatments"].values() for key in family]
    return hash((*sides, *treatments, str(record.get("candidate"))))
