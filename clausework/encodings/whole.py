"""What an engine or a file gets of a formula whose integers and constraints are kept whole.

The decoder and the objective read an integer through its bits. As long as no clause or constraint
needs those, the engine is not told what they mean: they are read off the integer's value, and a
clause that excludes one setting of them all excludes that value.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

from clausework.encodings.builder import Builder
from clausework.encodings.constraints.kinds import (
    AllDifferent,
    AtMost,
    Circuit,
    Constraint,
    Regular,
    Table,
    Xor,
)
from clausework.encodings.formula import Group, Model
from clausework.encodings.integers import Expression, Integer, Linear
from clausework.encodings.literal_constraints import DEFINITIONS
from clausework.encodings.representations import Weighted
from clausework.errors import Unsupported

_FALSE = Linear((), (), "<=", -1)


class Whole:
    """The formula is `groups`, `constraints` and the `domains` together.

    `takes` has the kinds that the reader knows. `mentioned` are variables that it uses elsewhere.
    """

    def __init__(
        self, formula: Builder, takes: Collection[str], mentioned: Iterable[int] = ()
    ) -> None:
        if formula.is_partly_whole and (unknown := formula.choices.whole.difference(takes)):
            raise Unsupported(f"this needs clauses for {', '.join(sorted(unknown))}")
        self._formula, own = formula, formula.representations
        self.groups = formula.written_groups
        integers = own.whole() if "integer" in formula.choices.whole else []
        self.domains = {whole.integer: whole.values for whole in integers}
        self.constraints = [c for stated in formula.kept for c in _proper(stated.constraint)]
        #: The integers whose bits the engine does not know, and the integer of each such bit.
        self.unlinked: dict[Integer, Weighted] = {}
        self._owner: dict[int, Integer] = {}
        #: For each bit, linked or not: its integer, that one's least value, and its weight.
        self._bits: dict[int, tuple[Integer, int, int]] = {}
        for x, _, asked, spelt in integers:
            for (relation, value), literal in asked.items():
                holds = Linear([(1, x)], (), relation, value)
                for side, when in ((holds, literal), (~holds, -literal)):
                    self.constraints.append(
                        Linear(side.integers, (), side.relation, side.bound, (when,))
                    )
            if spelt and own.has_only_bits(x) and not own.has(x, "direct"):
                self.unlinked[x] = spelt
                self._owner.update(dict.fromkeys(spelt.literals, x))
                for bit, weight in zip(spelt.literals, spelt.weights, strict=True):
                    self._bits[bit] = x, spelt.least, weight
            elif spelt and spelt.literals:
                self.constraints.append(_link(x, spelt))
        if self.unlinked:
            self.groups = list(map(self._without_domains_of_bits, self.groups))
            self.constraints += self.links([*self.variables(), *mentioned])

    def _without_domains_of_bits(self, group: Group) -> Group:
        if group.name != DEFINITIONS:
            return group
        others = Group(DEFINITIONS)
        for clause in group:
            owners = {self._owner.get(abs(literal)) for literal in clause}
            if len(owners) != 1 or None in owners:
                others.literals.fromlist([*clause, 0])
                others.clauses += 1
        return others

    def clauses(self) -> Iterator[list[int]]:
        return (clause for group in self.groups for clause in group)

    def variables(self) -> set[int]:
        """Those of the clauses, the constraints and the objective."""
        literals = {literal for _, literal in self.objective()[1]}.union(
            *(group.literals for group in self.groups), *map(_literals_of, self.constraints)
        )
        return set(map(abs, literals)) - {0}

    @property
    def unlinked_bits(self) -> Collection[int]:
        return self._owner.keys()

    def objective(self) -> tuple[list[tuple[int, Integer]], list[tuple[int, int]], int]:
        """The cost, as weighted integers, weighted literals and a constant."""
        objective, own = self._formula.weighted_objective, self._formula.representations
        shares = objective.integers if self.domains else []
        replaced = {place for share in shares for place in share.places}
        literals = [(w, x) for place, (x, w) in enumerate(objective.terms) if place not in replaced]
        least = sum(own.weighted(x, own.choice(x, "log"), w).least for w, x, *_ in shares)
        return [(w, x) for w, x, *_ in shares], literals, objective.least - least

    def links(self, literals: Iterable[int]) -> list[Linear]:
        """The constraints that an engine must be given before it can use these literals."""
        links = []
        for literal in sorted(self._owner.keys() & set(map(abs, literals))):
            if (x := self._owner.get(literal)) is not None:
                links.append(_link(x, spelt := self.unlinked.pop(x)))
                for bit in spelt.literals:
                    del self._owner[bit]
        return links

    def split(self, clause: Sequence[int]) -> tuple[list[int], list[Linear]]:
        """The same clause, as literals and as conditions `x != value`."""
        literals, bits = [], defaultdict(set)
        for literal in clause:
            if (x := self._owner.get(abs(literal))) is None:
                literals.append(literal)
            else:
                bits[x].add(literal)
        conditions = []
        for x, own in bits.items():
            least, every, weights = self.unlinked[x]
            if len(own) == len(every) == len(set(map(abs, own))):
                value = least + sum(w for b, w in zip(every, weights, strict=True) if -b in own)
                conditions.append(Linear([(1, x)], (), "!=", value))
            else:
                literals += sorted(own)
        return literals, conditions

    def bits_at(self, x: Integer, value: int) -> list[int]:
        """Of an unlinked integer: the literals that hold at that value."""
        least, bits, weights = self.unlinked[x]
        code = (value - least) // weights[0]
        return [bit if code >> place & 1 else -bit for place, bit in enumerate(bits)]

    def model(self, engines: Model, value_of: Callable[[Integer], int]) -> Model:
        """The engine's model, with the right values for the bits that it does not know."""
        if not self.unlinked:
            return engines
        return WholeModel(engines, {x: value_of(x) for x in self.unlinked}, self._bits)


class WholeModel(Model):
    def __init__(
        self, engines: Any, integers: dict[Integer, int], bits: dict[int, tuple[Integer, int, int]]
    ) -> None:
        self._engines, self.integers, self._bits = engines, integers, bits

    def __getitem__(self, literal: int) -> bool:
        x, least, weight = self._bits.get(abs(literal), (None, 0, 0))
        if x is None or x not in self.integers:
            return bool(self._engines[literal])
        return bool((self.integers[x] - least) // weight & 1) == (literal > 0)

    def value(self, term: Any) -> Any:
        return self._engines.value(term)


def _link(x: Integer, spelt: Weighted) -> Linear:
    return x == Expression(list(zip(spelt.weights, spelt.literals, strict=True)), spelt.least)


def as_linear(constraint: AtMost) -> Linear:
    return Expression([(1, literal) for literal in constraint.literals], 0) <= constraint.bound


def intervals(values: Sequence[int]) -> list[tuple[int, int]]:
    """
    >>> intervals([1, 2, 3, 7])
    [(1, 3), (7, 7)]
    """
    if values[-1] - values[0] == len(values) - 1:
        return [(values[0], values[-1])]
    found: list[tuple[int, int]] = []
    for value in values:
        found.append((found.pop()[0] if found and found[-1][1] == value - 1 else value, value))
    return found


def _literals_of(constraint: Constraint) -> Iterable[int]:
    if isinstance(constraint, Linear):
        return [*constraint.when, *(literal for _, literal in constraint.literals)]
    if isinstance(constraint, Circuit):
        return constraint.arcs.values()
    return constraint.literals if isinstance(constraint, AtMost | Xor) else ()


def _proper(constraint: Constraint) -> list[Constraint]:
    """The same without empty lists and loops, which each engine would take in its own way."""
    match constraint:
        case AllDifferent(xs) if len(xs) < 2:
            return []
        case Table(xs, rows) if not (xs and rows):
            return [] if rows else [_FALSE]
        case Regular(xs, transitions, start, accepting) if not (xs and transitions and accepting):
            return [] if not xs and start in accepting else [_FALSE]
        case Circuit(arcs):
            if len(nodes := {node for arc in arcs for node in arc}) <= 1:
                return [AtMost([-literal], 0) for literal in arcs.values()]
            others = {(u, v): literal for (u, v), literal in arcs.items() if u != v}
            if not nodes == {u for u, _ in others} == {v for _, v in others}:
                return [_FALSE]
            loops = [AtMost([literal], 0) for (u, v), literal in arcs.items() if u == v]
            return [*loops, Circuit(others)]
    return [constraint]
