"""What a search chooses from. It is never listed, since twenty switches make a million methods.

A branch is an encoding with its engine, or a solver. Each option that it sweeps is a dimension.
Where a spec sweeps nothing, its methods are bare, and `changes.py` says what to try.
"""

import itertools
import math
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from random import Random
from typing import Any, NamedTuple

from clausework.errors import InputError
from clausework.experiments.planning import keys, selection
from clausework.experiments.planning.selection import Groups, Sweep
from clausework.experiments.planning.spec import Spec
from clausework.experiments.tuning.changes import ENGINE
from clausework.methods.ablation import DROP, EACH_REDUNDANT
from clausework.methods.formula_method import FormulaMethod
from clausework.methods.method import Method
from clausework.methods.names import matching, resolve
from clausework.puzzles.families import family_of

#: So many candidates are drawn at random, before scores steer anything.
_RANDOM_CANDIDATES = 10
#: Shares of the budget: for learning the groups of `drop=*`, and for one formula of that.
_PROBING_SHARE, _PROBE_SHARE = 0.15, 0.03


class Point(NamedTuple):
    branch: int
    #: For each of its dimensions, the index of a value.
    picks: tuple[int, ...]


@dataclass(frozen=True)
class Branch:
    #: With the options that are not swept.
    method: Method
    sweeps: Sequence[Sweep] = ()

    @property
    def sizes(self) -> list[int]:
        return [len(sweep.values or ()) for sweep in self.sweeps]


@dataclass(frozen=True)
class Space:
    branches: list[Branch]
    baseline: Method
    #: Where it is not simply what the spec says.
    notes: Sequence[str] = ()
    is_bare: bool = False
    #: Of a bare method, what the user has set: options, and perhaps `ENGINE`.
    fixed: frozenset[str] = frozenset()

    @property
    def size(self) -> int:
        return sum(math.prod(branch.sizes) for branch in self.branches)

    def __contains__(self, point: Point) -> bool:
        if point.branch >= len(self.branches):
            return False
        sizes = self.branches[point.branch].sizes
        return len(sizes) == len(point.picks) and all(map(int.__lt__, point.picks, sizes))

    def __iter__(self) -> Iterator[Point]:
        for index, branch in enumerate(self.branches):
            yield from (Point(index, p) for p in itertools.product(*map(range, branch.sizes)))

    def method(self, point: Point) -> Method:
        method = (branch := self.branches[point.branch]).method
        for sweep, pick in zip(branch.sweeps, point.picks, strict=True):
            method = sweep.applied(method, (sweep.values or ())[pick])
        return method

    def neighbours(self, point: Point) -> Iterator[Point]:
        """The points that differ from it in one option."""
        for index, size in enumerate(self.branches[point.branch].sizes):
            for pick in sorted(set(range(size)) - {point.picks[index]}):
                yield point._replace(picks=(*point.picks[:index], pick, *point.picks[index + 1 :]))


class _Probes:
    """Learning clause groups takes building formulas, which must not use up the budget."""

    def __init__(self, puzzles: Sequence[object], budget: float) -> None:
        #: The encodings whose groups it may not have found.
        self.hurried: dict[str, None] = {}
        self._deadline = time.monotonic() + _PROBING_SHARE * budget
        self._timeout = _PROBE_SHARE * budget
        self._quick, self._thorough = Groups(puzzles, self._timeout), Groups(puzzles, budget)

    def check(self, method: Method) -> None:
        """Refuse to drop a group that it lacks."""
        self._thorough.settled(method)

    def redundant(self, variants: Sequence[Method]) -> tuple[str | None, ...]:
        """The values of `drop=*`. Some groups exist only under some options."""
        found: dict[str | None, None] = {None: None}
        for variant in variants:
            if (start := time.monotonic()) < self._deadline:
                each = self._quick.settled(variant.with_options({"drop": EACH_REDUNDANT}))
                found |= dict.fromkeys(method.values.get("drop") for method in each)
            if start >= self._deadline or time.monotonic() - start >= self._timeout:
                self.hurried[variant.base] = None
        return tuple(found)


def space_of(spec: Spec, training: Sequence[object], budget: float) -> Space:
    (task,), family, probes = spec.tasks, family_of(training[0]).name, _Probes(training, budget)
    outside = [s for s in spec.solvers if s.family == family and task in s.tasks]
    branches: list[Branch] = []
    with keys.about("methods"):
        for pattern in spec.methods:
            found = list(_branches(pattern, family, task, probes))
            if not found and not any(fnmatchcase(solver.base, pattern) for solver in outside):
                raise selection.no_match(pattern, [family], [task], outside)
            branches += found
        if not spec.methods:
            methods = matching("sat/*", family, task)
            methods = methods or selection.select([], [family], [task], [])[family, task]
            branches = list(map(Branch, methods))
    branches += map(Branch, outside)
    hurried = f"the budget may be too short to find every group of {', '.join(probes.hurried)}"
    notes = [hurried] if probes.hurried else []
    space = Space(branches, _baseline(spec, family, outside) or branches[0].method, notes)
    is_alone = space.size == 1 and space.method(next(iter(space))).name == space.baseline.name
    if not spec.methods:
        return replace(space, is_bare=True)
    return _bare(space, spec.methods[0], family) if is_alone else space


def _bare(space: Space, pattern: str, family: str) -> Space:
    method = space.baseline
    fixed = {name.replace("_", "-") for name in re.findall(r":([\w.@-]+)=", pattern)}
    if isinstance(method, FormulaMethod):
        plain = resolve(method.base, family)
        assert isinstance(plain, FormulaMethod)
        if pattern.count("/") > 1 or method.engine_choices != plain.engine_choices:
            fixed.add(ENGINE)
    elif not any(o.every_value and o.name not in fixed for o in method.options.values()):
        raise InputError(
            f"there is nothing to tune: {method.name} is the only method, and none of its "
            "options has a list of choices; name values, as in :OPTION=1,2",
            field=("methods",),
        )
    return Space([Branch(method)], method, space.notes, is_bare=True, fixed=frozenset(fixed))


def _baseline(spec: Spec, family: str, outside: Sequence[Method]) -> Method | None:
    if (name := spec.presentation.get("baseline")) is None:
        return None
    by_label = {label: full for full, label in (spec.presentation.get("labels") or {}).items()}
    name = by_label.get(name, name)
    with keys.about("baseline"):
        return {solver.name: solver for solver in outside}.get(name) or resolve(name, family)


def _branches(pattern: str, family: str, task: str, probes: _Probes) -> Iterator[Branch]:
    def key(method: Method) -> tuple[str, str | None]:
        return method.base, method.columns["engine"]

    # A method that lacks a swept option is no match, as in any experiment.
    matches = set(map(key, matching(selection.at_first_values(pattern), family, task)))
    for method in matching(selection.without_sweeps(pattern), family, task):
        if key(method) not in matches:
            continue
        sweeps, drops = [], []
        for sweep in selection.sweeps_in(pattern):
            if sweep.values is None and method.options.get(sweep.option) is DROP:
                drops.append(sweep)
            else:
                sweeps.append(sweep._replace(values=sweep.values or sweep.choices(method)))
        if not all(sweep.values for sweep in sweeps):
            continue
        # Making these also refuses a bad value or group before any run.
        variants = [method, *(s.applied(method, value) for s in sweeps for value in s.values or ())]
        for variant in variants:
            probes.check(variant)
        sweeps += [drop._replace(values=probes.redundant(variants)) for drop in drops]
        yield Branch(method, sweeps)


class Sampler:
    """Which candidate to try next: Optuna's proposals in turn with the leader's neighbours."""

    def __init__(self, space: Space, seed: int) -> None:
        import optuna

        self._space, self._random = space, Random(seed)
        self._every, self._seen, self._told = iter(space), set[Point](), 0
        self._branches = {"branch": len(space.branches)}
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
        import optuna

        dimensions = _choices(self._branches | self._sizes(point.branch))
        picks = dict(zip(dimensions, (point.branch, *point.picks), strict=True))
        trial = optuna.trial.create_trial(params=picks, distributions=dimensions, value=score)
        self._study.add_trial(trial)
        self._told += 1

    def _proposal(self) -> Iterator[Point]:
        import optuna

        trial = self._study.ask(_choices(self._branches))
        branch = trial.params["branch"]
        sizes = self._sizes(branch).items()
        picks = [trial.suggest_categorical(name, range(size)) for name, size in sizes]
        # Scores arrive through `tell`, like those of points from elsewhere.
        self._study.tell(trial, state=optuna.trial.TrialState.FAIL)
        yield Point(branch, tuple(picks))

    def _sizes(self, branch: int) -> dict[str, int]:
        return {f"{branch}.{i}": size for i, size in enumerate(self._space.branches[branch].sizes)}


def _choices(sizes: Mapping[str, int]) -> dict[str, Any]:
    from optuna.distributions import CategoricalDistribution

    return {name: CategoricalDistribution(range(size)) for name, size in sizes.items()}
