"""What a search chooses from. It is never listed, since twenty switches make a million methods.

A branch is an encoding with its engine, or a solver. Each option that it sweeps is a dimension.
"""

import itertools
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import NamedTuple

from clausework.errors import InputError
from clausework.experiments.planning import keys, selection
from clausework.experiments.planning.groups import Groups
from clausework.experiments.planning.selection import Sweep
from clausework.experiments.planning.spec import Spec
from clausework.methods.ablation import DROP, EACH_REDUNDANT
from clausework.methods.method import Method
from clausework.methods.names import matching, resolve
from clausework.options import parameter_for
from clausework.puzzles.families import family_of

#: Where a spec sweeps nothing: those of CaDiCaL's switches that change its search the most.
_USUAL_ENGINE_OPTIONS = ("phase", "restart", "stabilize", "chrono", "elim", "walk")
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
    return _with_usual_sweeps(space) if is_alone or not spec.methods else space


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


def _with_usual_sweeps(space: Space) -> Space:
    branches = [Branch(b.method, list(_usual_sweeps(b.method))) for b in space.branches]
    options = dict.fromkeys(sweep.option for branch in branches for sweep in branch.sweeps)
    if len(branches) == 1 and not options:
        raise InputError(
            f"there is nothing to tune: {space.baseline.name} is the only method, and none of its "
            "options has a list of choices; name values, as in :OPTION=1,2",
            field=("methods",),
        )
    note = f"the spec sweeps nothing, so this searches {', '.join(b.method.name for b in branches)}"
    if options:
        note += f" over all values of {', '.join(options)}"
    return Space(branches, space.baseline, [*space.notes, note])


def _usual_sweeps(method: Method) -> Iterator[Sweep]:
    """An option that the name sets stays as it is."""
    pairs = (method.columns["options"] or "").split(":")
    given = {pair.partition("=")[0].replace("-", "_") for pair in pairs}
    of_the_engine = (method.engine_options.get(name) for name in _USUAL_ENGINE_OPTIONS)
    for options, after_engine in ((method.options.values(), False), (of_the_engine, True)):
        for option in options:
            if option and option.every_value and not parameter_for(option.name, given):
                yield Sweep(option.name, option.every_value, after_engine)
