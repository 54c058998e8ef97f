"""The symmetries that nobody declared: automorphisms of a graph of the formula's statements.

Bliss (Junttila and Kaski, 2007), through igraph, finds them, but cannot be stopped. So we first go
down one path of its search ourselves, by colour refinement, and count the work. The literals that
are not told apart within the budget are held fixed, which bounds the depth of its search.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import igraph
import numpy as np

from clausework.encodings.builder import Builder
from clausework.encodings.decoder import Decoder, literals_of
from clausework.encodings.integers import Integer
from clausework.encodings.symmetry import choose_leaders, is_row, on_literals, record_of
from clausework.encodings.symmetry.checking import (
    CLAUSE,
    Statement,
    Statements,
    literals_in,
    with_roles,
)
from clausework.encodings.symmetry.lex_leader import FOUND, Permutation, SymmetryBreaking
from clausework.puzzles.groups import Group

#: In visits to a node or an edge of the graph.
BUDGET = 200_000_000
#: What else counts as so many visits: reading a literal of the formula, a round of refinement
#: beside its visits, and each node of a generator that a step down may bring.
_PER_LITERAL, _PER_ROUND, _PER_NODE = 100, 5000, 15
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_MOST_SENTENCES, _MOST_NAMES = 4, 6


class Found(NamedTuple):
    #: None if there is no symmetry to break.
    breaking: SymmetryBreaking | None
    #: A sentence for each kind of symmetry, in the names of the variables.
    kinds: Sequence[str] = ()
    #: Why there may be more.
    doubt: str | None = None

    def in_words(self) -> list[str]:
        said = list(self.kinds[:_MOST_SENTENCES])
        if rest := len(self.kinds) - len(said):
            said.append(f"and {rest} more")
        return [*(said or ["none was found"]), *filter(None, [self.doubt])]


def find_symmetry(formula: Builder, decoder: Decoder, budget: int = BUDGET) -> Found:
    """Those that keep the objective and the projection. Build the formula with `records`."""
    budget -= _PER_LITERAL * sum(len(group.literals) for group in formula.written_groups)
    if budget < 0:
        return Found(None, doubt="the formula is too large to search")
    statements = Statements(formula)
    if not any(literal for statement in statements.all for literal in literals_in(statement)):
        return Found(None, doubt=None if formula.kind == "sat" else "Z3 terms are not searched")
    roles = _roles(statements, decoder)
    graph = _Graph(statements, roles)
    generators, is_whole = graph.generators(budget)
    doubt = None if is_whole else "the search was cut short by its budget"
    literals, clauses = graph.literals, (s.members for s in statements.all if s.label == CLAUSE)
    given = {abs(literal) for clause in clauses if len(clause) == 1 for literal in clause}
    generators = [each for each in generators if any(abs(literals[n]) not in given for n in each)]
    if not generators:
        return Found(None, doubt=doubt)
    # Bliss may give the complement only in a product, and no product is shorter than another.
    if statements.has_symmetry({abs(literal): -abs(literal) for literal in literals}):
        generators.append({node: node ^ 1 for node in range(len(literals))})
    leaders = choose_leaders(Group(generators))

    def can_be_compared(variable: int) -> bool:
        if formula.bound_groups and variable not in roles:  # they may allow one model a solution
            return False
        return variable <= formula.variable_count or variable in statements.definitions

    order = [point for point in leaders.order if can_be_compared(abs(literals[point]))]
    if not order:
        return Found(None, doubt=doubt)
    count = max(formula.variable_count, *(abs(literals[point]) for point in leaders.order))
    record = record_of(
        FOUND, leaders._replace(order=order), literals, count, statements.definitions
    )
    names = _Names(statements)
    kinds = (
        names.describe([on_literals(moves, literals) for moves in kind], is_row(kind))
        for kind in leaders.kinds
    )
    return Found(record, list(dict.fromkeys(kinds)), doubt)


def _roles(statements: Statements, decoder: Decoder) -> dict[int, bool]:
    """The variables that make a solution, and whether each is in the projection."""
    roles: dict[int, bool] = {}
    shown = set(decoder.convention.shown_keys)
    for key, variable in decoder.variables.items():
        own = statements.indicators.get(variable.index) if isinstance(variable, Integer) else None
        for literal in own.values() if own else literals_of(variable):
            roles[abs(literal)] = key in shown or roles.get(abs(literal), False)
    return roles


class _Graph:
    """Its first nodes are the `literals`, those in most statements first: they prune most."""

    def __init__(self, statements: Statements, roles: Mapping[int, bool]) -> None:
        uses = Counter(x for statement in statements.all for x in literals_in(statement))
        variables = sorted(set(map(abs, uses)), key=lambda v: (-uses[v] - uses[-v], v))
        self.literals = [x for v in variables for x in sorted((v, -v), key=uses.__getitem__)]
        self._nodes = {literal: node for node, literal in enumerate(self.literals)}
        self._palette: dict[Hashable, int] = {}
        self._colours: list[int] = []
        #: The two ends of each edge, one after the other.
        self._ends: list[int] = []
        for literal in self.literals:
            self._node(("literal", roles.get(abs(literal))), [])
        for variable in variables:  # a plain edge would pass for a clause
            self._node("variable", [self._nodes[variable], self._nodes[-variable]])
        for statement in statements.all:
            if statement.label == CLAUSE and len(statement.members) == 2:
                self._ends += map(self._nodes.__getitem__, statement.members)
            else:
                self._add(statement, 0)

    def _node(self, colour: Hashable, neighbours: list[int]) -> int:
        node = len(self._colours)
        self._colours.append(self._palette.setdefault(colour, len(self._palette)))
        for neighbour in neighbours:
            self._ends += (node, neighbour)
        return node

    def _add(self, member: int | Statement, depth: int) -> int:
        """Nodes come in an order that no hash decides, and so do the generators."""
        if isinstance(member, int):
            return self._nodes[member]
        if member.label == CLAUSE:
            return self._node((depth, CLAUSE), [self._nodes[x] for x in sorted(member.members)])
        by_role = defaultdict(list)
        for role, inner in sorted(with_roles(member), key=_place):
            by_role[role].append(self._add(inner, depth + 1))
        if len(by_role) == 1:
            return self._node((depth, member.label, *by_role), *by_role.values())
        parts = [self._node(("role", depth, role), nodes) for role, nodes in by_role.items()]
        return self._node((depth, member.label), parts)

    def generators(self, budget: int) -> tuple[list[dict[int, int]], bool]:
        """As permutations of the literals' nodes, and whether they are all that there are."""
        edges, colours = np.array(self._ends).reshape(-1, 2), np.array(self._colours)
        steps, fixed = _first_path(edges, colours, count := len(self.literals), budget)
        colours[fixed] = len(self._palette) + np.arange(len(fixed))
        found = []
        if steps:
            graph = igraph.Graph(len(colours), edges)
            for generator in graph.automorphism_group(sh="fl", color=colours.tolist()):
                found.append({a: b for a, b in enumerate(generator[:count]) if a != b})
        return list(filter(None, found)), not len(fixed)


def _place(pair: tuple[Hashable, int | Statement]) -> tuple[list[int], str]:
    return sorted(literals_in(pair[1])), repr(pair[0])


def _first_path(edges: Any, colours: Any, literals: int, budget: int) -> tuple[int, Any]:
    """How many literals were singled out in turn, and those still alike when the budget ended."""
    nodes = np.arange(len(colours))
    starts, ends = (np.concatenate([edges[:, a], edges[:, 1 - a], nodes]) for a in (0, 1))
    by_start = np.argsort(starts, kind="stable")
    neighbours, offsets = ends[by_start], np.searchsorted(starts[by_start], nodes)
    hashes, steps = _mixed(colours.astype(np.uint64)), 0
    while True:
        cells = 0
        while budget > 0 and cells < (cells := len(np.unique(hashes))):
            hashes = _mixed(hashes + _mixed(np.add.reduceat(hashes[neighbours], offsets)))
            budget -= len(neighbours) + 4 * len(nodes) + _PER_ROUND
        _, cell, sizes = np.unique(hashes[:literals], return_inverse=True, return_counts=True)
        alike = np.flatnonzero(sizes[cell] > 1)
        if budget <= 0 or not len(alike):
            return steps, alike
        hashes[alike[:1]] = _mixed(~hashes[alike[:1]])
        steps, budget = steps + 1, budget - _PER_NODE * len(nodes)


def _mixed(numbers: Any) -> Any:
    """A hash of each. A collision can cost time, but never makes a false symmetry."""
    numbers = (numbers + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    numbers = (numbers ^ numbers >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
    return numbers ^ numbers >> np.uint64(29)


class _Name(NamedTuple):
    block: str
    #: Its indices and then, for an integer, its value.
    parts: tuple[str, ...]
    has_value: bool


class _Names:
    def __init__(self, statements: Statements) -> None:
        self._formula, self._of_integers = statements.formula, dict[int, str]()
        for whole in self._formula.representations.whole() if statements.indicators else ():
            for value, literal in statements.indicators.get(whole.integer.index, {}).items():
                if whole.integer.block:
                    self._of_integers[literal] = f"{whole.integer.name}={value}"

    def _text(self, literal: int) -> str:
        own = self._formula.name_of(literal) if literal > 0 else None
        return self._of_integers.get(literal, own) or ""

    def _name(self, literal: int) -> _Name | None:
        text = self._text(literal)
        if not (match := re.fullmatch(r"([^\[<=]+)(?:\[([^\[]*)\])?(?:=(-?\d+))?", text)):
            return None
        block, indices, value = match.groups()
        parts = (*(indices.split(",") if indices else ()), *filter(None, [value]))
        return _Name(block, parts, value is not None)

    def _moves(self, permutation: Permutation) -> Iterator[tuple[_Name, _Name | None]]:
        """None stands for a negative."""
        for variable, image in sorted(permutation.items()):
            for sign in (1, -1):
                if name := self._name(sign * variable):
                    yield name, self._name(sign * image)

    def describe(self, kind: Sequence[Permutation], is_row: bool) -> str:
        moves = [list(self._moves(permutation)) for permutation in kind]
        block = moves[0][0][0].block if all(moves) else None
        own = [[(a, b) for a, b in each if a.block == block] for each in moves]
        if block and (sentence := self._interchange(block, own)):
            return sentence
        pairs: dict[Hashable, str] = {}
        for variable, image in sorted(kind[0].items()):
            sign = 1 if self._text(variable) else -1
            if name := self._text(sign * variable):
                to = self._text(sign * image) or f"not {self._text(-sign * image) or 'another'}"
                is_swap = kind[0][abs(image)] * image == variable * abs(image)
                arrow = "<->" if is_swap else "->"
                pairs.setdefault(
                    min(variable, abs(image)) if is_swap else variable, f"{name} {arrow} {to}"
                )
        if not pairs:
            return "some unnamed variables are symmetric"
        example = _listing(list(pairs.values()), 3)
        if len(kind) > 1 and is_row:
            return f"{len(kind) + 1} sets of variables are interchangeable, as by {example}"
        if len(kind) > 1:
            return f"there are {len(kind)} symmetries like {example}"
        if block and len(pairs) > 1 and all(kind[0][x] == -x for x in kind[0]):
            return f"{len(pairs)} variables of `{block}` can be negated together"
        return f"there is the symmetry {example}"

    def _interchange(self, block: str, moves: list[list[tuple[_Name, Any]]]) -> str | None:
        """If each permutation only swaps two values of some indices."""
        places: set[int] = set()
        sets: list[set[str]] = []
        for pairs in moves:
            swapped: set[str] = set()
            for name, image in pairs:
                if image is None or image.block != block or len(name.parts) != len(image.parts):
                    return None
                places |= {i for i, part in enumerate(name.parts) if part != image.parts[i]}
                swapped.update(Counter(name.parts) - Counter(image.parts))
            if len(swapped) != 2:
                return None
            sets = [
                *(s for s in sets if not s & swapped),
                swapped.union(*(s for s in sets if s & swapped)),
            ]
        first, values = moves[0][0][0], sorted(sets[0], key=lambda v: (len(v), v))
        indices = len(first.parts) - first.has_value
        if len(sets) > 1 or max(places) >= min(len(first.parts), len(_ORDINALS)):
            return None
        words = [_ORDINALS[place] for place in sorted(places) if place < indices]
        subjects = [f"the {' and '.join(words) + ' ' if indices > 1 else ''}index"] * bool(words)
        subjects += ["the values"] * (max(places) == indices)
        subject = f"{' and '.join(subjects)} of `{block}`"
        verb = "is" if len(places) == 1 and words else "are"
        where = "" if self._are_all(block, places, sets[0]) else f" among {_listing(values)}"
        return f"{subject} {verb} interchangeable{' together' * (len(places) > 1)}{where}"

    def _are_all(self, block: str, places: set[int], values: set[str]) -> bool:
        literals = (*self._of_integers, *range(1, self._formula.variable_count + 1))
        names = (name for name in map(self._name, literals) if name and name.block == block)
        return all(part in values for n in names for i, part in enumerate(n.parts) if i in places)


def _listing(words: Sequence[str], most: int = _MOST_NAMES) -> str:
    if len(words) > most:
        return f"{', '.join(words[: most - 1])} and {len(words) - most + 1} more"
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
