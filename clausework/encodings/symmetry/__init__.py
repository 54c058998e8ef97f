"""Breaking symmetry in any formula: which elements of a group, and under which order.

Generators alone prune little. Elements that move few points prune most, such as all swaps of two
vertices. So short elements are sought among products and powers, and taken with their conjugates.
The order follows a row of swaps, as (1 2), (2 3), ..., so that a matrix is read row by row however
its variables are numbered. Any choice is sound, and this one depends on no clock.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from heapq import heappop, heappush
from itertools import chain, combinations, compress, count, islice, pairwise
from math import factorial, lcm
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from clausework.encodings.symmetry.lex_leader import (
    DECLARED,
    GROUP,
    SymmetryBreaking,
    lex_leader_clauses,
)
from clausework.puzzles.conventions import PairGroup
from clausework.puzzles.groups import Group, Moves

if TYPE_CHECKING:
    from clausework.encodings.builder import Builder
    from clausework.encodings.decoder import Decoder

#: Of all permutations together; but those that generate the group each get at least a few.
_MOST_COMPARISONS, _LEAST_DEPTH = 30_000, 50
#: Images of points that the search for short elements may work out.
_MOST_WORK = 4_000_000
_RANDOM_ELEMENTS, _MOST_PAIRS, _MOST_CONJUGATORS, _MOST_PRODUCTS = 60, 200, 10, 100


class Leaders(NamedTuple):
    """In terms of a group's points."""

    order: list[int]
    permutations: list[Moves]
    depth: int
    #: Lists of conjugate elements, which together have the orbits of the group.
    kinds: list[list[Moves]]


def choose_leaders(group: Group) -> Leaders:
    """Orbits come in the order of their least points."""
    rows, others, rest = (shortener := _Shortener(group.generators)).short_elements()
    rows.sort(key=len)
    needed = [*chain.from_iterable(rows), *rest]
    if len(rows) == 1 and not rest and _sorts_rows(group, rows[0]):
        others = []
    elif len(group.generators) <= _MOST_CONJUGATORS and all(len(row) < 4 for row in rows):
        others += _closure(group.generators, _MOST_PRODUCTS)  # for want of swaps, short products
    chosen = {_name(element): group.on_points(element) for element in needed}
    room = _MOST_COMPARISONS - sum(map(len, chosen.values())) // 2
    depth = _MOST_COMPARISONS if room >= 0 else max(_LEAST_DEPTH, _MOST_COMPARISONS // len(chosen))
    for element in (element for element in others if _name(element) not in chosen):
        if (room := room - len(moves := group.on_points(element)) // 2) < 0:
            break
        chosen[_name(element)] = moves
    further = ([each] for each in rest if shortener.joins_orbits(each))
    kinds: list[list[Moves]] = [list(map(group.on_points, row)) for row in (*rows, *further)]
    swaps = list(chain.from_iterable(kinds[: len(rows)]))
    order = _order([*map(group.on_points, group.generators), *swaps], swaps)
    return Leaders(order, list(chosen.values()), depth, kinds)


def _name(moves: Moves) -> Hashable:
    return frozenset(moves.items())


def _product(first: Moves, second: Moves) -> Moves:
    both = {**second, **{a: second.get(b, b) for a, b in first.items()}}
    return {point: image for point, image in both.items() if point != image}


def _conjugate(moves: Moves, by: Moves) -> Moves:
    return {by.get(a, a): by.get(b, b) for a, b in moves.items()}


def _inverse(moves: Moves) -> Moves:
    return {image: point for point, image in moves.items()}


def _powers(moves: Moves) -> Iterator[Moves]:
    """Those of prime order, which move the fewest points."""
    cycles, left = [], dict(moves)
    while left:
        cycle = list(left.popitem())
        while (image := left.pop(cycle[-1])) != cycle[0]:
            cycle.append(image)
        cycles.append(cycle)
    order = rest = lcm(*map(len, cycles))
    for prime in range(2, max(map(len, cycles), default=0) + 1):
        if rest % prime == 0:
            while rest % prime == 0:
                rest //= prime
            steps = ((cycle, order // prime % len(cycle)) for cycle in cycles)
            yield {a: b for c, k in steps if k for a, b in zip(c, c[k:] + c[:k], strict=True)}


def _closure(generators: Sequence[Moves], most: int) -> list[Moves]:
    """The elements but for the identity, or about `most` of them."""
    found: list[Moves] = [{}]
    seen = {_name({})}
    for product in (_product(known, each) for known in found for each in generators):
        if len(found) > most:
            break
        if (name := _name(product)) not in seen:
            seen.add(name)
            found.append(product)
    return found[1:]


def has_more_elements(group: Group, than: int) -> bool:
    """Quicker than its order, which takes a stabiliser chain."""
    return len(_closure(group.generators, than)) >= than


def _shortness(moves: Moves) -> tuple[int, int, int]:
    """Among equally short ones, a swap of neighbours comes first."""
    first = min(moves)
    return len(moves), moves[first] - first, first


class _Shortener:
    def __init__(self, generators: Sequence[Moves]) -> None:
        self._generators, self._work = [each for each in generators if each], 0
        self._moving: dict[int, list[int]] = defaultdict(list)
        for number, generator in enumerate(self._generators):
            for point in generator:
                self._moving[point].append(number)
        #: The short elements so far, by a point and its image; and their orbits.
        self._taking: dict[tuple[int, int], list[Moves]] = defaultdict(list)
        self._orbits = {point: [point] for point in self._moving}

    def short_elements(self) -> tuple[list[list[Moves]], list[Moves], list[Moves]]:
        """Rows of conjugate swaps, further conjugates, and what the generators do beside those."""
        rows, others, pool, rest = [], [], self._candidates(), self._generators
        while pool and self._work < _MOST_WORK:
            if self.joins_orbits(seed := pool.pop()):
                rows.append(row := _row_of_swaps(self._spanning_conjugates(seed)))
                others += (distant := list(_distant_swaps(row)))
                for element in (*row, *distant):
                    for pair in element.items():
                        self._taking[pair].append(element)
                if len(row) > 1:
                    rest = list(filter(None, map(self._shortened, rest)))
                    pool += (power for each in rest for power in _powers(each))
                    pool = sorted(filter(self.joins_orbits, pool), key=_shortness, reverse=True)
        return rows, others, list(filter(None, map(self._shortened, rest)))

    def _candidates(self) -> list[Moves]:
        """The shortest comes last."""
        found, rng = list(self._generators), Random(0)
        for first, second in islice(combinations(self._generators, 2), _MOST_PAIRS):
            if self._work < _MOST_WORK // 8 and not first.keys().isdisjoint(second):
                found += (_product(first, second), _product(first, _inverse(second)))
                self._work += 4 * (len(first) + len(second))
        mixed = (self._generators * 3)[: max(len(self._generators), 6)]
        for _ in range(_RANDOM_ELEMENTS if mixed else 0):
            if self._work < _MOST_WORK // 4:
                one, other = rng.sample(range(len(mixed)), 2)
                mixed[one] = _product(mixed[one], mixed[other])
                found.append(mixed[one])
                self._work += 4 * len(mixed[one])
        powers = [power for each in found for power in _powers(each)]
        return sorted(powers, key=_shortness, reverse=True)

    def joins_orbits(self, element: Moves) -> bool:
        """Whether it moves a point where the short elements so far cannot."""
        self._work += len(element) // 4
        return any(self._orbits[a] is not self._orbits[b] for a, b in element.items())

    def _spanning_conjugates(self, seed: Moves) -> list[Moves]:
        """Enough of them to have the orbits of all."""
        found: list[Moves] = []
        waiting, numbers = [(_shortness(seed), 0, seed)], count(1)
        while waiting and (not found or self._work < _MOST_WORK):
            if not self.joins_orbits(element := heappop(waiting)[2]):
                continue
            found.append(element)
            for pair in element.items():
                smaller, larger = sorted(map(self._orbits.__getitem__, pair), key=len)
                if smaller is not larger:
                    larger += smaller
                    self._orbits.update(dict.fromkeys(smaller, larger))
            touching = sorted({number for point in element for number in self._moving[point]})
            few = [self._generators[number] for number in touching]
            for by in few if len(few) <= _MOST_CONJUGATORS else self._subproducts:
                conjugate = _conjugate(element, by)
                heappush(waiting, (_shortness(conjugate), next(numbers), conjugate))
            # Putting them in a row will compare each with all before it.
            self._work += len(element) * (_MOST_CONJUGATORS + len(found) // 2)
        return found

    @cached_property
    def _subproducts(self) -> list[Moves]:
        """Products of random halves of the generators, which most likely generate as much."""
        rng, products = Random(0), [dict[int, int]() for _ in range(_MOST_CONJUGATORS)]
        for product in products:
            for each in rng.sample(self._generators, len(self._generators) // 2):
                product.update({a: product.get(b, b) for a, b in each.items()})
        return list(products)

    def _shortened(self, element: Moves) -> Moves:
        """Its product with short elements, for as long as each makes it move fewer points."""
        while self._work < 2 * _MOST_WORK:
            undoing = {id(x): x for a, b in element.items() for x in self._taking.get((b, a), ())}
            for short in undoing.values():
                self._work += len(element)
                if len(product := _product(element, short)) < len(element):
                    element = product
                    break
            else:
                break
        return element


def _commute(first: Moves, second: Moves) -> bool:
    return all(second.get(b, b) == first.get(second.get(a, a)) for a, b in first.items())


def _row_of_swaps(tree: list[Moves]) -> list[Moves]:
    """Each commutes with all before it but the last, as (3 4) does after (1 2) and (2 3)."""
    row: list[Moves] = []
    apart, touching = list(tree), list[Moves]()
    while apart or touching:
        swap = touching.pop(0) if touching else apart.pop(0)
        met = (place for place in reversed(range(len(row))) if not _commute(swap, row[place]))
        last = next(met, len(row))
        if last < len(row) - 1 or (len(row) > 1 and not _commute(swap, row[-2])):
            swap = reduce(_conjugate, row[last:], swap)  # from the middle of the row to its end
        row.append(swap)
        commutes = [_commute(swap, each) for each in apart]
        touching += (each for each, does in zip(apart, commutes, strict=True) if not does)
        apart = list(compress(apart, commutes))
    return row


def _distant_swaps(row: list[Moves]) -> Iterator[Moves]:
    """(1 3), (2 4), ..., (1 4), and so on, for as long as they might be broken."""
    swaps, room = row, 2 * _MOST_COMPARISONS
    for distance in range(1, len(row)):
        if (room := room - len(row[0]) * len(swaps)) < 0:
            return
        yield from (swaps := list(map(_conjugate, swaps, row[distance:])))


def is_row(kind: Sequence[Moves]) -> bool:
    """Whether they are swaps of neighbours in one row, as (1 2), (2 3) and (3 4) are."""
    neighbours = (_product(first, second) for first, second in pairwise(kind))
    return not _product(kind[0], kind[0]) and all(
        each and not _product(each, _product(each, each)) for each in neighbours
    )


def _sorts_rows(group: Group, swaps: list[Moves]) -> bool:
    """Whether they swap neighbouring rows of a matrix and do no more, so that they break all."""
    return 2 * len(group.copies) == len(swaps[0]) * (len(swaps) + 1) and len(swaps) > 1


def _order(elements: Sequence[Moves], swaps: Sequence[Moves]) -> list[int]:
    """The orbits of the last element, within those of the last two, and so on; small ones first."""
    earliest = {point: n for n, swap in reversed(list(enumerate(swaps))) for point in swap}
    orbits = {point: [point] for element in elements for point in element}
    for element in reversed(elements):
        joined = {id(orbits[point]): [orbits[point]] for point in element}
        for pair in element.items():
            first, second = (joined[id(orbits[point])] for point in pair)
            if first is not second:
                first += second
                joined.update(dict.fromkeys(map(id, second), first))
        for pieces in {id(each): each for each in joined.values() if len(each) > 1}.values():
            pieces.sort(key=lambda piece: (len(piece), earliest.get(piece[0], 0), piece[0]))
            orbit = list(chain.from_iterable(pieces))
            orbits.update(dict.fromkeys(orbit, orbit))
    return list(chain.from_iterable(sorted({id(o): o for o in orbits.values()}.values(), key=min)))


def on_literals(moves: Moves, literals: Sequence[int]) -> dict[int, int]:
    """A permutation of points, each of which is one of these literals."""
    return {abs(x := literals[a]): literals[b] * (1 if x > 0 else -1) for a, b in moves.items()}


def record_of(
    source: str,
    leaders: Leaders,
    literals: Sequence[int],
    variable_count: int,
    definitions: Mapping[int, Sequence[int] | None],
) -> SymmetryBreaking:
    """The earlier a point is in the order, the more it is preferred to hold."""
    order = {abs(literals[point]): -literals[point] for point in reversed(leaders.order)}
    places = dict.fromkeys(abs(literals[point]) for point in leaders.order)
    permutations = [on_literals(moves, literals) for moves in leaders.permutations]
    return SymmetryBreaking(
        source,
        [order[variable] for variable in places],
        permutations,
        leaders.depth,
        max([variable_count, *places]),
        {v: held for v, held in definitions.items() if v in places},
    )


def pair_literals(
    formula: "Builder", decoder: "Decoder", group: PairGroup
) -> tuple[list[int], dict[int, list[int] | None]]:
    """For each pair a literal that no other has, and the definitions of those that are new."""
    pairs = group.pairs
    held = [decoder.holding({key: value}, [key]) for key, value in pairs]
    # The two values of a key can share a variable if they always move together.
    domains = decoder.rules.domains
    partners = {
        point: group.index[key, other]
        for point, (key, value) in enumerate(pairs)
        if len(domains[key]) == 2
        for other in domains[key]
        if other != value
    }
    for generator in map(group.on_points, group.generators):
        images = ((partners.get(a, -1), partners.get(b, -1)) for a, b in generator.items())
        if any(generator.get(a, a) != b for a, b in images):
            partners = {}
    literals: list[int] = []
    definitions: dict[int, list[int] | None] = {}
    taken, first = set(), formula.variable_count + 1
    for point, own in enumerate(held):
        if partners.get(point, point) < point:
            literals.append(-literals[partners[point]])
        elif own and len(own) == 1 and abs(own[0]) not in taken:
            literals.append(own[0])
            taken.add(abs(own[0]))
        else:
            literals.append(first + len(definitions))
            definitions[literals[-1]] = own
    return literals, definitions


def declared_breaking(formula: "Builder", decoder: "Decoder") -> SymmetryBreaking | None:
    """For the symmetries of the family. None if they move nothing."""
    if (group := decoder.convention.breakable_group) is None or not group.copies:
        return None
    literals, definitions = pair_literals(formula, decoder, group)
    return record_of(DECLARED, choose_leaders(group), literals, formula.variable_count, definitions)


def interchanges_rows(group: Group) -> bool:
    """Whether it is all permutations of the rows of one matrix, as of the colours of a graph."""
    return group.order == factorial(len(group.copies))


def sorted_rows(formula: "Builder", decoder: "Decoder", group: PairGroup) -> SymmetryBreaking:
    """For a group that `interchanges_rows`. It keeps exactly one solution of each orbit."""
    literals, definitions = pair_literals(formula, decoder, group)
    swaps: list[Moves] = [
        group.on_points({a: b, b: a}) for a, b in pairwise(range(len(group.copies)))
    ]
    order = list(chain.from_iterable(zip(*group.copies, strict=True)))
    leaders = Leaders(order, swaps, len(order), [swaps])
    return record_of(DECLARED, leaders, literals, formula.variable_count, definitions)


def is_declared(record: SymmetryBreaking, formula: "Builder", decoder: "Decoder") -> bool:
    """Whether it is sound for a formula that has none yet, if the family's symmetries are true."""
    if formula.broken_symmetry or (group := decoder.convention.breakable_group) is None:
        return False
    literals, definitions = pair_literals(formula, decoder, group)
    points, own = {literal: point for point, literal in enumerate(literals)}, formula.variable_count

    def is_element(permutation: Moves) -> bool:
        both = [(s * x, s * image) for x, image in permutation.items() for s in (1, -1)]
        moves = {points[x]: points.get(image, -1) for x, image in both if x in points}
        return group.has(moves) and on_literals(moves, literals) == permutation

    return (
        record.variable_count >= own
        and all(abs(x) <= own or abs(x) in record.definitions for x in record.order)
        and all(v in definitions and definitions[v] == x for v, x in record.definitions.items())
        and all(map(is_element, record.permutations))
    )


def add_breaking(formula: "Builder", record: SymmetryBreaking) -> None:
    formula.variable_count, clauses = lex_leader_clauses(record)
    with formula.group(GROUP):
        formula.extend(clauses)
    formula.symmetry_breaking = record
    formula.breaks_symmetry(f"the {record.source} symmetries")
