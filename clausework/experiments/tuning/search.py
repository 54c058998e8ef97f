"""The search on the training instances. It never sees the others.

`SweepSearch` samples the sweeps that a spec names. `BareSearch` makes one change at a time.
"""

import math
import statistics
import time
from abc import ABC, abstractmethod
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from clausework.experiments.planning.plan import Row, Trial
from clausework.experiments.reporting.agreement import ANSWERED
from clausework.experiments.tuning.changes import Candidate, Change, Changes, Facts, Formulas
from clausework.experiments.tuning.racing import Checks, Terms, figure, race, unfinished
from clausework.experiments.tuning.result import Worth
from clausework.experiments.tuning.runs import CAPPED, Cap, OutOfTime, Plans, Runner
from clausework.experiments.tuning.space import Point, Sampler, Space
from clausework.methods.method import Method

#: The first method may take this share of the search. Races use only the runs it got through.
_FIRST_SHARE = 1 / 3
#: The test keeps this many times its estimated length, within these shares of the time.
_TEST_MARGIN, _LEAST_TEST_SHARE, _MOST_TEST_SHARE = 1.5, 0.15, 0.5
#: What the sampler is told of a method that cannot win: a ratio of e⁵, about 150.
_FAULTY_SCORE = 5.0
#: Ample for reading one candidate's race back from the journal.
_SECONDS_PER_REPLAY = 0.2

#: A bare search ends after this share of the time, or after that one while it has found nothing.
_SEARCH_SHARE, _FRUITLESS_SHARE = 0.6, 0.8
#: Of the time that is then left, this share is for taking the changes out again.
_WORTH_SHARE = 0.35
#: Between two stages, runs get this share of the time to end by themselves.
_PATIENCE_SHARE = 0.03
#: At first, the search has time for so many runs that reach the ceiling.
_RUNS_AT_THE_CEILING = 80
_LOWEST_CEILING_SECONDS, _CEILING_GROWTH = 0.25, 3
#: A race has as many runs as take the leader so many ceilings, and at most two that it leaves open.
_CEILINGS_PER_RACE, _MOST_CAPPED = 4, 2
#: The ceiling rises before late changes are tried, if time suffices for so many runs under it.
_RUNS_PER_ROUND = 12
#: A change must gain this factor to be made, and to be kept.
_LEAST_WORTH = 1.15
#: Taking a change out, a run may take between so many times the leader's.
_LEAST_SLOWDOWN, _MOST_SLOWDOWN = 3, 100


class Leader(NamedTuple):
    method: Method
    rows: list[Row]


class Search(ABC):
    def __init__(
        self,
        space: Space,
        plans: Plans,
        runner: Runner,
        checks: Checks,
        say: Callable[[str], None],
    ) -> None:
        self.leader: Leader | None = None
        #: The names of the methods whose race has ended.
        self.tried: set[str] = set()
        #: How many of a method's training runs a race has; None for all.
        self.length: int | None = None
        #: Of the leader's changes, and the changes that were left out for having no effect.
        self.worth: list[Worth] = []
        self.no_effect: list[str] = []
        self._space, self._plans, self._runner = space, plans, runner
        self._checks, self._say = checks, say
        self._begin()

    @abstractmethod
    def _begin(self) -> None: ...

    @abstractmethod
    def run(self, end: float, most_candidates: int | None) -> str:
        """Leave enough time before `end` for the test, and say what stopped the search."""

    def _check_baseline(self) -> None:
        if fault := self._checks.faults.get(self._space.baseline.name):
            self._say(f"the baseline {fault}, so there will be no ratio")


class SweepSearch(Search):
    def _begin(self) -> None:
        self._first_rows: list[Row] = []
        self._raced: list[tuple[Point | None, Method]] = []
        #: The leader's, with the logarithm of its ratio to the first leader.
        self._point: Point | None = None
        self._score = 0.0

    def run(self, end: float, most_candidates: int | None) -> str:
        earlier = self._plans.earlier_points(self._space)
        sampler = Sampler(self._space, self._plans.seed + len(earlier))
        again = deque((point, method) for point in earlier if (method := sampler.claim(point)))
        seconds, last_winners = end - time.monotonic(), self._plans.last_methods
        try:
            self._runner.deadline = end - _LEAST_TEST_SHARE * seconds
            self._try(None, self._space.baseline)
            self._check_baseline()
            # The last winner goes first if races have changed, or time may not suffice for all.
            if self._runner.made or len(again) * _SECONDS_PER_REPLAY > seconds:
                again = deque(sorted(again, key=lambda entry: entry[1].name not in last_winners))
            while True:
                self._runner.deadline = end - self._test_seconds(seconds)
                if again:
                    point, method = again.popleft()
                elif most_candidates is not None and len(self._raced) > most_candidates:
                    return "trials"
                elif entry := sampler.next(self._point if self.leader else None):
                    point, method = entry
                else:
                    return "space"
                if time.monotonic() >= self._runner.deadline:
                    raise OutOfTime
                sampler.tell(point, self._try(point, method))
        except OutOfTime:
            return "budget"

    def _try(self, point: Point | None, method: Method) -> float:
        self._raced.append((point, method))
        score = self._race(point, method)
        self.tried.add(method.name)
        # Those that lost to a leader who turns out wrong have lost nothing.
        while self.leader and self.leader.method.name in self._checks.faults:
            self.leader = None
            for entry in self._raced:
                if entry[1].name not in self._checks.faults:
                    self._race(*entry)
        return _FAULTY_SCORE if method.name in self._checks.faults else score

    def _race(self, point: Point | None, method: Method) -> float:
        trials = self._plans.training_trials(method, point)[: self.length]
        if self.leader is None:
            rows, score = self._alone(trials), 0.0
        else:
            gap, rows = race(trials, self.leader.rows, self._runner, self._checks)
            score = self._score + gap
        if rows:
            self.leader = Leader(method, rows)
            self._point, self._score = point, score
            if point is not None:
                self._say(f"{method.name} leads")
        return score

    def _alone(self, trials: list[Trial]) -> list[Row] | None:
        now, rows = time.monotonic(), list[Row]()
        enough = now + _FIRST_SHARE * (self._runner.deadline - now)
        for row in self._runner.results(trials):
            self._checks.add(row)
            if row["method"] in self._checks.faults:
                return None
            rows.append(row)
            if not self._first_rows and len(rows) < len(trials) and time.monotonic() > enough:
                self.length = len(rows)
                break
        self._first_rows = self._first_rows or rows
        return rows

    def _test_seconds(self, seconds: float) -> float:
        rows = [*self._first_rows, *(self.leader.rows if self.leader else ())]
        mean = sum(map(self._runner.wall_seconds, rows)) / max(1, len(rows))
        estimate = _TEST_MARGIN * 2 * self._plans.runs_per_method(held_out=True) * mean
        return min(max(estimate, _LEAST_TEST_SHARE * seconds), _MOST_TEST_SHARE * seconds)


class BareSearch(Search):
    """Races the leader with one change, until none gains. Then it takes each change out again.

    No run passes the ceiling, so a baseline that times out costs little. Races have the smallest
    instances, and take in more as the leader gets faster. While there are runs that the leader has
    not finished, the ceiling rises whenever the changes are used up.
    """

    def _begin(self) -> None:
        self._formulas, self._ceiling = Formulas(self._runner.perform), math.inf
        #: Every leader so far; the last is the present one.
        self._leaders: list[Candidate] = []
        #: The names of the methods that have had their turn under this ceiling.
        self._seen: set[str] = set()
        self._turns, self._gaps = Counter[Change](), defaultdict[Change, float](float)
        self._has_effect: set[Change] = set()

    def run(self, end: float, most_candidates: int | None) -> str:
        start = time.monotonic()
        try:
            stopped = self._descend(start, end - start, most_candidates)
        except OutOfTime:
            stopped = "budget"
        # Killing a run kills its worker, and a new one has to load every library again.
        self._runner.stop(patience := _PATIENCE_SHARE * (end - start))
        if self.leader and self._leaders[-1].changes:
            self._runner.deadline = (now := time.monotonic()) + _WORTH_SHARE * (end - now)
            self._take_changes_out()
            self._runner.stop(patience)
        return stopped

    def _descend(self, start: float, seconds: float, most_candidates: int | None) -> str:
        runner, baseline = self._runner, self._space.baseline
        lowest = _SEARCH_SHARE * seconds * runner.jobs / _RUNS_AT_THE_CEILING
        # A power of the growth, so that a later call finds the capped runs of this one.
        steps = math.log(max(1, lowest / _LOWEST_CEILING_SECONDS), _CEILING_GROWTH)
        self._ceiling = _LOWEST_CEILING_SECONDS * _CEILING_GROWTH ** round(steps)
        runner.deadline = start + _FRUITLESS_SHARE * seconds
        self._try(Candidate(baseline))
        self._check_baseline()
        while True:
            has_gain = self.leader and self.leader.method.name != baseline.name
            runner.deadline = start + (_SEARCH_SHARE if has_gain else _FRUITLESS_SHARE) * seconds
            if most_candidates is not None and len(self.tried) > most_candidates:
                return "trials"
            if time.monotonic() >= runner.deadline:
                raise OutOfTime
            if candidate := next(self._candidates(), None):
                self._try(candidate)
            elif self._is_partial():
                self._ceiling *= _CEILING_GROWTH
                self._seen.clear()
                self._turns.clear()
                self._lead(self._leaders.pop())
            else:
                return "changes"

    def _is_partial(self) -> bool:
        """Whether a higher ceiling would show more of the leader."""
        rows = self.leader.rows if self.leader else []
        return bool(rows) and (bool(self.length) or any(row["status"] == CAPPED for row in rows))

    def _candidates(self) -> Iterator[Candidate]:
        """Those that are due, the most promising first."""
        for branch in self._space.branches:
            if branch.method.name not in self._seen:
                yield Candidate(branch.method)
        if self.leader is None:
            return
        rows, left = self.leader.rows, self._runner.deadline - time.monotonic()
        can_rise = left * self._runner.jobs > _RUNS_PER_ROUND * _CEILING_GROWTH * self._ceiling
        late = not self._is_partial() or (not can_rise and unfinished(rows) < len(rows))
        is_timed = self._checks.measure.endswith("_seconds")
        changes = Changes(rows[0]["task"], self._space.fixed, is_timed)
        # An engine that takes constraints whole would hide what their encodings can gain.
        on_clauses = [each for each in self._leaders if not each.takes_integers_whole]
        due: list[tuple[Change, Candidate]] = []
        for parent in (self._leaders[-1], *on_clauses[-1:]):
            found = changes.of(parent, self._facts(parent.method), late=late)
            is_leader = parent is self._leaders[-1]
            due += ((change, parent) for change in found if is_leader or not change.after_engine)
            if not parent.takes_integers_whole:
                break
        # Every change has a turn before any has a second, and then those that came closest.
        due.sort(key=lambda entry: (self._turns[entry[0]], self._gaps[entry[0]]))
        for change, parent in due:
            candidate = parent.with_change(change)
            if candidate.method.name not in self._seen and self._differs(candidate, parent):
                self._turns[change] += 1
                yield candidate

    def _probes(self) -> list[Trial]:
        """The smallest, a middling and the largest of the instances that races have."""
        assert self.leader
        trials = self._trials(self.leader.method)[: len(self.leader.rows)]
        return [trials[0], trials[len(trials) // 2], trials[-1]]

    def _facts(self, method: Method) -> Facts:
        each = (self._formulas.facts(method, t, self._ceiling) for t in self._probes()[::-1])
        return next(filter(None, each), Facts())

    def _differs(self, candidate: Candidate, parent: Candidate) -> bool:
        method, change = candidate.method, candidate.changes[-1]
        if not self._formulas.are_same(method, parent.method, self._probes(), self._ceiling):
            self._has_effect.add(change)
            self.no_effect = [other for other in self.no_effect if other != str(change)]
            return True
        self._seen.add(method.name)
        if change not in self._has_effect and str(change) not in self.no_effect:
            self.no_effect.append(str(change))
        return False

    def _trials(self, method: Method, *, new_seeds: bool = False) -> list[Trial]:
        trials = self._plans.training_trials(method, new_seeds=new_seeds)
        return sorted(trials, key=lambda trial: (trial.labels["seed"], self._plans.size_of(trial)))

    def _try(self, candidate: Candidate) -> None:
        method, measure = candidate.method, self._checks.measure
        self._seen.add(method.name)
        if method.name in self._checks.faults:
            return
        if self.leader is None:
            self._lead(candidate)
            self.tried.add(method.name)
        else:
            rows, trials = self.leader.rows, self._trials(method)
            order = _hardest_first(rows, measure)
            shift = statistics.fmean(figure(row, measure) for row in rows) / 4
            terms = Terms(self._ceiling, math.log(_LEAST_WORTH), shift)
            rivals = [rows[index] for index in order]
            gap, won = race([trials[i] for i in order], rivals, self._runner, self._checks, terms)
            if candidate.changes:
                self._gaps[candidate.changes[-1]] = gap
            self.tried.add(method.name)
            if won:
                self._lead(candidate, [won[order.index(index)] for index in range(len(won))])
        # Those that lost to a leader who turns out wrong have lost nothing.
        while self.leader and self.leader.method.name in self._checks.faults:
            faults, self.leader = self._checks.faults, None
            self._leaders = [each for each in self._leaders if each.method.name not in faults]
            self._seen = set(faults)
            if self._leaders:
                self._lead(self._leaders.pop())

    def _lead(self, candidate: Candidate, won: Sequence[Row] = ()) -> None:
        """Make it the leader, on as many runs as a race can afford."""
        method, rows = candidate.method, list(won)
        trials = self._trials(method)
        self._seen.add(method.name)
        self._leaders.append(candidate)
        if won:
            self.leader = Leader(method, list(won))
            self._say(f"{method.name} leads")
        rest = trials[len(rows) :]
        results = self._runner.results(rest, [Terms(self._ceiling).cap] * len(rest))
        while not self._is_enough(rows) and (row := next(results, None)):
            self._checks.add(row)
            rows.append(row)
            if method.name in self._checks.faults:
                break
        self.leader = Leader(method, rows)
        self.length = len(rows) if len(rows) < len(trials) else None

    def _is_enough(self, rows: Sequence[Row]) -> bool:
        capped = sum(row["status"] == CAPPED for row in rows)
        seconds = sum(row.get("total_seconds", 0) for row in rows)
        is_too_hard = capped >= _MOST_CAPPED or capped == len(rows) > 0
        return is_too_hard or seconds >= _CEILINGS_PER_RACE * self._ceiling

    def _take_changes_out(self) -> None:
        """One at a time, the latest first. New seeds keep the luck of the races out of it."""
        assert self.leader
        best, found = self._leaders[-1], dict[Change, Worth]()
        for change in best.changes:
            if best.without(change).method.name == best.method.name:  # it went back to a default
                best = best.without(change)
        symmetry = next((row["symmetry"] for row in self.leader.rows if row.get("symmetry")), None)
        with suppress(OutOfTime):
            ours = self._afresh(best)
            while ours and (left := [c for c in best.changes if c not in found]):
                change, without = left[-1], best.without(left[-1])
                theirs = self._beside(without.method, ours, len(left))
                if without.method.name in self._checks.faults:
                    found[change] = Worth.of(change, symmetry)
                    continue
                spent, saved = (
                    sum(figure(side[index], self._checks.measure) for index in ours)
                    for side in (theirs, ours)
                )
                is_bound = bool(unfinished(list(theirs.values())))
                found[change] = Worth.of(change, symmetry, spent / saved, is_bound=is_bound)
                if not is_bound and spent < _LEAST_WORTH * saved:
                    self._say(f"{change} is worth nothing, and is taken out")
                    best, ours, found = without, theirs, {}
                    self.leader = Leader(best.method, list(ours.values()))
        worth = [found.get(change) or Worth.of(change, symmetry) for change in best.changes]
        self.worth = sorted(worth, key=lambda each: -(each.factor or 0))

    def _afresh(self, best: Candidate) -> dict[int, Row]:
        """By their place, the leader's hardest runs with new seeds, as far as time allows."""
        assert self.leader
        rows, trials = self.leader.rows, self._trials(best.method, new_seeds=True)
        left = self._runner.deadline - time.monotonic()
        allowance, chosen = left / (1 + 2 * _LEAST_SLOWDOWN * len(best.changes)), list[int]()
        for index in _hardest_first(rows, self._checks.measure):
            seconds = self._runner.wall_seconds(rows[index])
            if rows[index]["status"] in ANSWERED and (len(chosen) < 2 or seconds <= allowance):
                chosen.append(index)
                allowance -= seconds
        caps = [Cap("timeout", _CEILING_GROWTH * self._ceiling)] * len(chosen)
        fresh = self._checked([trials[index] for index in chosen], caps)
        return {i: row for i, row in zip(chosen, fresh, strict=True) if row["status"] in ANSWERED}

    def _beside(self, method: Method, ours: dict[int, Row], methods: int) -> dict[int, Row]:
        """Its runs where the leader has `ours`. So many `methods` share the time that is left."""
        trials, runner = self._trials(method, new_seeds=True), self._runner
        seconds = [row["total_seconds"] for row in ours.values()]
        share = (runner.deadline - time.monotonic()) * min(runner.jobs, len(ours)) / (methods + 1)
        slowdown = min(max(share / max(sum(seconds), 1e-3), _LEAST_SLOWDOWN), _MOST_SLOWDOWN)
        caps = [Cap("timeout", slowdown * own + 0.05) for own in seconds]
        return dict(zip(ours, self._checked([trials[index] for index in ours], caps), strict=True))

    def _checked(self, trials: Sequence[Trial], caps: Sequence[Cap]) -> Iterator[Row]:
        for row in self._runner.results(trials, caps):
            self._checks.add(row)
            yield row


def _hardest_first(rows: Sequence[Row], measure: str) -> list[int]:
    """Their places. Of the unfinished ones, the smallest is the likeliest to tell something."""

    def hardness(index: int) -> float:
        return figure(rows[index], measure) if rows[index]["status"] in ANSWERED else math.inf

    return sorted(range(len(rows)), key=lambda index: -hardness(index))
