"""The puzzles of an audit, and what is known of their solutions without the encoding.

They are the family's `samples` and what its generator makes by default. A sample may come with
solutions. For the others they come from brute force or, beyond its reach, from other methods.
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from math import prod
from random import Random
from typing import Any, NamedTuple

from clausework.errors import ClauseworkError, Undecided, Unsupported
from clausework.methods.formula_method import FormulaMethod
from clausework.methods.independence import writers_called
from clausework.methods.method import Method
from clausework.methods.names import registered
from clausework.puzzles.conventions import Convention
from clausework.puzzles.families import Family
from clausework.puzzles.fields import is_same
from clausework.puzzles.rules import Rules
from clausework.puzzles.sampling import Sample, assignments, samples_of
from clausework.puzzles.solutions import Solution
from clausework.worker.run import Run

#: Up to so many, every assignment is put to the checker.
MOST_ATOMS = 16
MOST_ASSIGNMENTS = 2**MOST_ATOMS
_QUICKLY_TRIED = 2**10
_SOLUTIONS_PER_METHOD = 32


class Case(NamedTuple):
    puzzle: Any
    #: Where there is a cost, the cheapest that are known.
    solutions: Sequence[Solution]
    #: Whether there is no other solution.
    exhaustive: bool = True
    #: Whether some of them did not come from the encoding itself, and so test its completeness.
    is_independent: bool = True
    #: How many models beyond the known solutions are put to the checker.
    further_models: int = 32


def rivals_of(subject: Method) -> list[Method]:
    """The family's other methods. Other options of the same encoding would prove nothing."""
    known = registered(subject.family).items()
    return [method for base, method in known if base not in ("auto", subject.base)]


class Trials:
    """`subject` and `rivals` solve the puzzles that come without solutions and are too large.

    `puzzles` take the place of the family's samples.
    """

    def __init__(
        self,
        family: Family,
        subject: Method | None = None,
        rivals: Sequence[Method] = (),
        puzzles: Sequence[Any] = (),
    ) -> None:
        self.family, self._subject, self._rivals = family, subject, list(rivals)
        self.puzzles = sorted(puzzles, key=assignments)
        self._solved: list[Case] = []

    def cases(self, purpose: str, rng: Random) -> Iterator[Case]:
        """From small to large. `purpose` is `quick`, `full` or `propagation`."""
        for given in self.puzzles or samples_of(self.family, purpose, rng):
            if isinstance(given, Sample):
                yield Case(*given)
            elif (case := self._brute_forced(given)) is not None:
                yield case
            elif purpose != "propagation":
                yield self._solved_by_methods(given)

    def _brute_forced(self, puzzle: Any) -> Case | None:
        rules = Rules(puzzle)
        if (tries := prod(map(len, rules.domains.values()))) > MOST_ASSIGNMENTS:
            return None
        if tries > _QUICKLY_TRIED:
            for known in self._solved:
                if is_same(known.puzzle, puzzle):
                    return known
        every = product(*rules.domains.values())
        candidates = (rules.solution(dict(zip(rules.domains, v, strict=True))) for v in every)
        case = Case(puzzle, rules.cheapest(filter(rules.check, candidates)))
        case = case._replace(further_models=tries)
        if tries > _QUICKLY_TRIED:  # an audit meets a sample several times
            self._solved.append(case)
        return case

    def _shares_the_encoding(self, rival: Method, puzzle: Any) -> bool:
        if not (isinstance(rival, FormulaMethod) and isinstance(self._subject, FormulaMethod)):
            return False
        with suppress(Unsupported):
            ours, theirs = (writers_called(each, puzzle, Run()) for each in (self._subject, rival))
            return not ours.isdisjoint(theirs)
        return False

    def _solved_by_methods(self, puzzle: Any) -> Case:
        convention, found = Convention(puzzle), list[Solution]()
        for method in list(self._rivals):
            try:
                if not self._shares_the_encoding(method, puzzle):
                    found += _found_by(method, convention.rules)
            except ClauseworkError as error:
                self._rivals.remove(method)
                message = "the audit does without %s: %s"
                logging.getLogger("clausework").warning(message, method.name, error)
        of_rivals = set(map(convention.identity, found))
        with suppress(ClauseworkError):  # the audit itself reports on its subject
            found += _found_by(self._subject, convention.rules) if self._subject else ()
        cheapest = {convention.identity(s): s for s in convention.rules.cheapest(found)}
        return Case(puzzle, list(cheapest.values()), False, not of_rivals.isdisjoint(cheapest))


def _found_by(method: Method, rules: Rules) -> Iterable[Solution]:
    found: list[Solution] = []
    with suppress(Undecided, Unsupported):
        method.admit(rules.puzzle, "solve")
        found.extend(islice(method.solutions(rules.puzzle, Run()), _SOLUTIONS_PER_METHOD))
    return filter(rules.check, found)
