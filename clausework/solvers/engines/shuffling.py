"""The numbers and the order in which an engine gets a formula."""

from array import array
from collections.abc import Iterable, Sequence
from random import Random

from clausework.encodings.builder import Builder
from clausework.encodings.formula import Group, Model


class Shuffle:
    """A renumbering of variables, and a reordering of clauses, drawn from a seed.

    Many solvers ignore their own seed, so this is what shows the spread of their times. Whatever
    the seed, the literals `first` become 1, 2, 3 and so on. Seed 0 changes nothing else.
    """

    def __init__(
        self,
        formula: Builder,
        seed: int,
        first: Sequence[int] = (),
        groups: Sequence[Group] | None = None,
    ) -> None:
        """`groups` replace the formula's, for a caller that renames its other constraints."""
        rng = Random(seed)
        leading: dict[int, int] = {}
        for literal in first:
            leading.setdefault(abs(literal), (len(leading) + 1) * (1 if literal > 0 else -1))
        free = range(len(leading) + 1, formula.variable_count + 1)
        rest = iter(rng.sample(free, len(free)) if seed else free)
        variables = range(1, formula.variable_count + 1)
        self._numbers = [0, *(leading.get(variable) or next(rest) for variable in variables)]
        # Negative indices count from the end, so this table renames literals of either sign.
        rename = self._numbers + [-number for number in reversed(self._numbers[1:])]
        flat = array("i")
        for group in formula.groups if groups is None else groups:
            flat.extend(map(rename.__getitem__, group.literals))
        starts = array("q", [0])
        starts.extend(position for position, literal in enumerate(flat, 1) if literal == 0)
        order = array("q", range(len(starts) - 1))
        if seed:
            rng.shuffle(order)
        #: For each of `clauses`, its index in the formula.
        self.order = order
        self.clauses = Group("shuffled", clauses=len(order))
        for index in order:
            self.clauses.literals += flat[starts[index] : starts[index + 1]]

    def literals(self, literals: Iterable[int]) -> list[int]:
        """Variables made after the shuffle keep their numbers."""
        numbers = self._numbers
        return [
            x if abs(x) >= len(numbers) else numbers[x] if x > 0 else -numbers[-x] for x in literals
        ]

    def model(self, shuffled: Model) -> Model:
        return _Renamed(self, shuffled)


class _Renamed(Model):
    def __init__(self, shuffle: Shuffle, shuffled: Model) -> None:
        self._shuffle, self._shuffled = shuffle, shuffled

    def __getitem__(self, literal: int) -> bool:
        return self._shuffled[self._shuffle.literals([literal])[0]]
