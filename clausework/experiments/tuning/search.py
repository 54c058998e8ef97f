"""The search on the training instances. It never sees the others."""

import itertools
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution

from clausework.experiments.planning.plan import Row, Trial
from clausework.experiments.tuning.plans import Plans
from clausework.experiments.tuning.racing import Checks, race
from clausework.experiments.tuning.runs import OutOfTime, Runner
from clausework.experiments.tuning.space import Point, Space
from clausework.methods.method import Method

#: So many candidates are drawn at random, before scores steer anything.
_RANDOM_CANDIDATES = 10
#: The first method may take this share of the search. Races use only the runs it got through.
_FIRST_SHARE = 1 / 3
#: The test keeps this many times its estimated length, within these shares of the time.
_TEST_MARGIN, _LEAST_TEST_SHARE, _MOST_TEST_SHARE = 1.5, 0.15, 0.5
#: What the sampler is told of a method that cannot win: a ratio of e⁵, about 150.
_FAULTY_SCORE = 5.0
#: Ample for reading one candidate's race back from the journal.
_SECONDS_PER_REPLAY = 0.2


class Sampler:
    """Which candidate to try next: Optuna's proposals in turn with the leader's neighbours."""

    def __init__(self, space: Space, seed: int) -> None:
        self._space, self._random = space, Random(seed)
        self._every, self._seen, self._told = iter(space), set[Point](), 0
        self._names = {space.baseline.name}
        sampler = optuna.samplers.TPESampler(
            seed=seed % 2**32, n_startup_trials=_RANDOM_CANDIDATES, multivariate=False
        )
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.WARNING)  # it announces each new study
        self._study = optuna.create_study(sampler=sampler)
        optuna.logging.set_verbosity(verbosity)

    def claim(self, point: Point) -> Method | None:
        """Its method, unless that has been tried. Several points may be one method."""
        if point in self._seen:
            return None
        self._seen.add(point)
        if (method := self._space.method(point)).name in self._names:
            return None
        self._names.add(method.name)
        return method

    def next(self, leader: Point | None) -> tuple[Point, Method] | None:
        """None once every method has been tried."""
        neighbours = list(self._space.neighbours(leader)) if leader else []
        self._random.shuffle(neighbours)
        is_local = self._told >= _RANDOM_CANDIDATES and self._told % 2
        first = neighbours if is_local else []
        for point in itertools.chain(first, self._proposal(), neighbours, self._every):
            if method := self.claim(point):
                return point, method
        return None

    def tell(self, point: Point, score: float) -> None:
        """Lower is better."""
        dimensions = self._branches | self._dimensions(point.branch)
        picks = dict(zip(dimensions, (point.branch, *point.picks), strict=True))
        trial = optuna.trial.create_trial(params=picks, distributions=dimensions, value=score)
        self._study.add_trial(trial)
        self._told += 1

    def _proposal(self) -> Iterator[Point]:
        trial = self._study.ask(self._branches)
        branch = trial.params["branch"]
        sizes = enumerate(self._space.branches[branch].sizes)
        picks = [trial.suggest_categorical(f"{branch}.{i}", range(size)) for i, size in sizes]
        # Scores arrive through `tell`, like those of points from elsewhere.
        self._study.tell(trial, state=optuna.trial.TrialState.FAIL)
        yield Point(branch, tuple(picks))

    @property
    def _branches(self) -> dict[str, BaseDistribution]:
        return {"branch": CategoricalDistribution(range(len(self._space.branches)))}

    def _dimensions(self, branch: int) -> dict[str, BaseDistribution]:
        sizes = enumerate(self._space.branches[branch].sizes)
        return {f"{branch}.{i}": CategoricalDistribution(range(size)) for i, size in sizes}


@dataclass(frozen=True)
class Leader:
    point: Point | None
    method: Method
    rows: list[Row]
    #: The logarithm of its ratio to the first leader.
    score: float


class Search:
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
        self._space, self._plans, self._runner = space, plans, runner
        self._checks, self._say = checks, say
        self._first_rows: list[Row] = []
        self._raced: list[tuple[Point | None, Method]] = []

    def run(self, end: float, most_candidates: int | None) -> str:
        """Leave enough time before `end` for the test, and say what stopped the search."""
        earlier = self._plans.earlier_points(self._space)
        sampler = Sampler(self._space, self._plans.seed + len(earlier))
        again = deque((point, method) for point in earlier if (method := sampler.claim(point)))
        seconds, last_winners = end - time.monotonic(), self._plans.last_methods
        try:
            self._runner.deadline = end - _LEAST_TEST_SHARE * seconds
            self._try(None, self._space.baseline)
            if fault := self._checks.faults.get(self._space.baseline.name):
                self._say(f"the baseline {fault}, so there will be no ratio")
            # The last winner goes first if races have changed, or time may not suffice for all.
            if self._runner.made or len(again) * _SECONDS_PER_REPLAY > seconds:
                again = deque(sorted(again, key=lambda entry: entry[1].name not in last_winners))
            while True:
                self._runner.deadline = end - self._test_seconds(seconds)
                if again:
                    point, method = again.popleft()
                elif most_candidates is not None and len(self._raced) > most_candidates:
                    return "trials"
                elif entry := sampler.next(self.leader.point if self.leader else None):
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
            score = self.leader.score + gap
        if rows:
            self.leader = Leader(point, method, rows, score)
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
