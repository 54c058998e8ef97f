"""How much of what a partial solution forces does unit propagation find?

What is forced depends on the family's samples alone, so all encodings are measured on one base.
"""

from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from math import inf
from random import Random
from typing import NamedTuple

from clausework.encodings.decoder import Decoder, holding
from clausework.encodings.known_encodings import Encoded
from clausework.errors import CheckFailed, Unsupported
from clausework.puzzles.conventions import Convention
from clausework.puzzles.rules import Assignment
from clausework.puzzles.solutions import Key, Solution
from clausework.solvers.engines.propagation import UnitPropagator
from clausework.trust.auditing.correctness import Subject
from clausework.trust.auditing.report import Miss, Propagation
from clausework.trust.auditing.trials import Case, Trials

#: For each solution, one partial assignment keeps each of these shares of its values.
_KNOWN_SHARES = (0.0, 0.1, 0.2, 0.3, 0.5)
_SEARCHES_FOR_A_SMALLER_MISS = 6
#: What a partial solution forces is found by a pass over all solutions.
_MOST_SOLUTIONS = 2000


class _Probe:
    """One solution of one puzzle. Where a family optimises, its cost is known too."""

    def __init__(self, subject: Subject, trials: Trials, case: Case, solution: Solution) -> None:
        self.family, self.case, self.solution = trials.family, case, solution
        self.convention = Convention(case.puzzle)
        self.rules = rules = self.convention.rules
        self.values = rules.values(solution)
        self._cost = rules.cost(solution) if rules.optimises else None
        self._others = list(map(rules.values, case.solutions))
        #: The literals of each key; None if the encoding refuses the puzzle or lacks the solution.
        self.held: dict[Key, list[int]] | None = None
        with suppress(Unsupported, CheckFailed):  # a false symmetry is reported apart
            self.convention.check_images(solution)
            if encoded := subject.encode(case.puzzle):
                self._formula = formula = encoded.formula.flat(self._cost)
                self._variables = encoded.decoder.variables
                self._propagator = UnitPropagator(formula.clauses())
                self.held = self._kept_image(subject, Encoded(formula, encoded.decoder))

    def _kept_image(self, subject: Subject, encoded: Encoded) -> dict[Key, list[int]] | None:
        """An encoding that breaks a symmetry gets the same question in a form that it keeps."""
        with subject.session(encoded.formula) as session:
            for pairs in self._moved_pairs(breaks=bool(encoded.formula.broken_symmetry)):
                held = _literals_by_key(encoded.decoder, zip(self.values, pairs, strict=True))
                if held is not None and session.solve([x for own in held.values() for x in own]):
                    return held
        return None

    def _moved_pairs(self, *, breaks: bool) -> Iterator[list[tuple[Key, object]]]:
        """For each image of the solution, where each of its keys and values goes."""
        found, seen = [list(self.values.items())], {frozenset(self.values.items())}
        for pairs in found:
            yield pairs
            for symmetry in self.convention.symmetries if breaks else ():
                moved = [symmetry.move(*pair) for pair in pairs]
                if frozenset(moved) not in seen:
                    seen.add(frozenset(moved))
                    found.append(moved)

    def _forced(self, known: Assignment) -> set[Key]:
        if self.family.has("yardstick"):
            return set(self.family.yardstick[1](self.case.puzzle, known))
        agreeing = [other for other in self._others if known.items() <= other.items()]
        return {k for k, value in self.values.items() if all(o[k] == value for o in agreeing)}

    def compare(self, known: Set[Key]) -> tuple[set[Key], set[Key]]:
        """The further keys that are forced, and those of them that propagation misses."""
        forced = self._forced({key: self.values[key] for key in known}) - known
        if (held := self.held) is None:
            return forced, forced
        found = self._propagator.forced([x for key in known for x in held[key]])
        assert found is not None, "a model extends the known values"
        return forced, {key for key in forced if not all(x in found for x in held[key])}

    def smallest_miss(self, known: Set[Key]) -> Miss:
        for key in self.values:
            if key in known and self.compare(known - {key})[1]:
                known = known - {key}
        missed, name = self.compare(known)[1], self.rules.key_name
        given = tuple(name(key) for key in self.values if key in known)
        first = next(key for key in self.values if key in missed)
        repair = tuple(tuple(map(self._said, clause)) for clause in self._repair(known, first))
        return Miss(self.case.puzzle, self.solution, given, name(first), repair, self._cost)

    def _repair(self, known: Set[Key], missed: Key) -> list[list[int]]:
        """The known values imply each literal of the missed one that propagation does not find."""
        assert self.held is not None
        given = dict.fromkeys(x for key in self.values if key in known for x in self.held[key])
        always, found = (self._propagator.forced(own) or set() for own in ((), given))
        unless = [-x for x in given if x not in always]
        return [[*unless, x] for x in self.held[missed] if x not in found]

    def _said(self, literal: int) -> str:
        """A variable without a name goes by its number, and by the key that it stands for."""
        if (name := self._formula.name_of(variable := abs(literal))) is None:
            name = f"variable {variable}"
            for key, own in self._variables.items():
                literals = own.values() if isinstance(own, Mapping) else [own]
                if any(isinstance(x, int) and abs(x) == variable for x in literals):
                    name += f" ({self.rules.key_name(key)})"
        return name if literal > 0 else f"not {name}"


def _literals_by_key(
    decoder: Decoder, moves: Iterable[tuple[Key, tuple[Key, object]]]
) -> dict[Key, list[int]] | None:
    held = {}
    for key, (image, value) in moves:
        if (literals := holding(decoder.variables[image], value)) is None:
            return None
        held[key] = literals
    return held


class _Comparison(NamedTuple):
    probe: _Probe
    known: set[Key]
    forced: set[Key]
    missed: set[Key]


def measure_propagation(subject: Subject, trials: Trials, seed: int) -> Propagation:
    """The puzzles and partial assignments depend on the seed alone, so encodings compare."""
    compared = list(_comparisons(subject, trials, f"{seed}"))
    forced, missed = sum(len(c.forced) for c in compared), sum(len(c.missed) for c in compared)
    out_of_reach = sum(len(c.forced) for c in compared if c.probe.held is None)
    miss = None
    if smallest := _first_miss(compared):
        for attempt in range(_SEARCHES_FOR_A_SMALLER_MISS):
            keys = len(smallest.probe.values)
            smaller = _comparisons(subject, trials, f"{seed} {attempt}", fewer_keys_than=keys)
            smallest = _first_miss(smaller) or smallest
        miss = smallest.probe.smallest_miss(smallest.known)
    against = trials.family.yardstick[0] if trials.family.has("yardstick") else "brute force"
    return Propagation(against, forced, forced - missed, miss, out_of_reach)


def _first_miss(compared: Iterable[_Comparison]) -> _Comparison | None:
    return next((c for c in compared if c.missed and c.probe.held is not None), None)


def _comparisons(
    subject: Subject, trials: Trials, seed: str, fewer_keys_than: float = inf
) -> Iterator[_Comparison]:
    cases = (
        case
        for case in trials.cases("propagation", Random(seed))
        if 0 < len(case.solutions) <= _MOST_SOLUTIONS
        if case.exhaustive or trials.family.has("yardstick")
    )
    for index, case in enumerate(cases):
        if len(Convention(case.puzzle).shown_keys) >= fewer_keys_than:
            return
        rng = Random(f"{seed}, puzzle {index}")
        probe = _Probe(subject, trials, case, rng.choice(case.solutions))
        for share in _KNOWN_SHARES:
            known = {key for key in probe.values if rng.random() < share}
            yield _Comparison(probe, known, *probe.compare(known))
