"""The search for few clauses on which unit propagation finds all that a relation forces.

A *stall* is a partial assignment at which propagation must not stop, since more is forced. Clauses
are propagation complete just if one of them is unit at each stall, and prime implicates are unit
wherever a longer clause is. So the smallest gadget is a smallest cover of the stalls by those.

An auxiliary variable can be taken to be a function of the relation's rows. Given such functions,
the cover is found in the same way; the functions themselves are found by a heuristic search.

Sets of rows and of stalls are the bits of an integer. A *cube* is a partial assignment as a number
in base 3, in which the digit 2 leaves a variable open.

Certificates with `table=minimal` rest on the very clauses that this finds, and so on how it counts
its work. A test pins them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache, reduce
from heapq import heapify, heappop, heappush
from itertools import accumulate, combinations, product
from operator import and_, or_
from random import Random
from time import monotonic
from typing import NamedTuple

Clause = tuple[int, ...]
Functions = tuple[int, ...]

_OPEN = 2
#: Of one table of primes by stalls. Auxiliaries that need more are passed over.
_MOST_BITS = 2**30
_MOST_CLASSES = 7
#: Of rounds in a row that have all candidates and find nothing, before the search gives up.
_IDLE_ROUNDS = 8
_CONFLICTS_AT_ONCE = 1000
#: Resolving away a variable that occurs at most four times adds no clause, and propagates alike.
#: So where at most five clauses are needed without auxiliaries, none can save one.
_NEVER_HELPED = 5


class OutOfWork(Exception):
    pass


class Work:
    """Counts steps, each about one operation on a short integer."""

    def __init__(self, steps: float, deadline: float) -> None:
        self.left, self.deadline = steps, deadline

    def spend(self, operations: int, bits: int = 0) -> None:
        self.left -= operations * (1 + bits // 2000)

    def check(self) -> None:
        if self.left <= 0:
            raise OutOfWork
        if monotonic() > self.deadline:
            raise TimeoutError


def _places(bits: int) -> list[int]:
    return [found.start() for found in re.finditer("1", f"{bits:b}"[::-1])]


def _bits(places: Iterable[int], size: int) -> int:
    octets = bytearray(size // 8 + 1)
    for place in places:
        octets[place >> 3] |= 1 << (place & 7)
    return int.from_bytes(octets, "little")


def _union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


@lru_cache(4)
def _with_digit_zero(n: int) -> list[int]:
    """For each variable, the cubes in which it is false."""
    sets: list[int] = []
    for step in (3**i for i in range(n)):
        sets = [*(own | own << step | own << 2 * step for own in sets), (1 << step) - 1]
    return sets


def _primes(rows: Iterable[int], n: int) -> list[int]:
    """The cubes that agree with no row, but would without any one of their values."""
    possible, primes = _bits(rows, 3**n), (1 << 3**n) - 1
    for i, zero in enumerate(_with_digit_zero(n)):
        possible |= ((possible | possible >> 3**i) & zero) << 2 * 3**i
    for i, zero in enumerate(_with_digit_zero(n)):
        wider = possible >> 2 * 3**i & zero
        primes &= wider | wider << 3**i | zero << 2 * 3**i
    return _places(primes & ~possible)


def _against(cube: int, n: int) -> Clause:
    digits = (cube // 3**i % 3 for i in range(n))
    return tuple(-v if digit else v for v, digit in enumerate(digits, 1) if digit != _OPEN)


class _Relation:
    def __init__(self, n: int, rows: Sequence[Sequence[int]]) -> None:
        self.n, self.rows, self.every = n, rows, (1 << len(rows)) - 1
        self.cubes = [sum(value * 3**i for i, value in enumerate(row)) for row in rows]
        #: For each literal, the rows in which it holds.
        self.holding: dict[int, int] = {}
        for v in range(1, n + 1):
            self.holding[v] = _bits((r for r, row in enumerate(rows) if row[v - 1]), len(rows))
            self.holding[-v] = self.every ^ self.holding[v]

    def stalls(self, clauses: Iterable[Clause]) -> dict[int, set[int]]:
        """Where propagation could stop short of what the clauses find: cubes, by their rows."""
        stalls, n = defaultdict(set), self.n

        def fixing(literal: int) -> int:
            return (_OPEN - (literal > 0)) * int(3 ** (abs(literal) - 1))

        for clause in clauses:
            for goal in clause:
                known = [-x for x in clause if x != goal]
                rows = reduce(and_, map(self.holding.__getitem__, known), self.every)
                cubes = [3**n - 1 - sum(map(fixing, known))]
                for x, own in self.holding.items():
                    if rows & own == rows and x != goal and -x not in clause:
                        step = fixing(x)
                        cubes += [cube - step for cube in cubes]
                stalls[rows].update(cubes)
        return stalls

    def normal(self, function: int) -> int:
        """A function and its negation serve alike."""
        return min(function, self.every ^ function)


def _false_and_unit(clause: Clause, false: dict[int, int], every: int) -> tuple[int, int]:
    """The stalls at which all of its literals are false, and those at which one is open instead."""
    none, one = every, 0
    for x in clause:
        none, one = none & false[x], one & false[x] | none & ~(false[x] | false[-x])
    return none, one


class _Stalls:
    """Those of a relation, once for each subset of k auxiliaries that has been propagated."""

    def __init__(
        self, relation: _Relation, needed: Iterable[Clause], given: Iterable[Clause], k: int
    ) -> None:
        self._relation, self._k, n = relation, k, relation.n
        cubes: list[int] = []
        self._spans = []
        for rows, own in relation.stalls(needed).items():
            self._spans.append((rows, len(cubes), len(own)))
            cubes += sorted(own)
        self._size = size = len(cubes)
        self.width = size << k
        self._copies = copies = sum(1 << subset * size for subset in range(2**k))
        self._copies_with = [
            sum(1 << subset * size for subset in range(2**k) if subset >> j & 1) for j in range(k)
        ]
        false = {}
        for i in range(n):
            digits = [cube // 3**i % 3 for cube in cubes]
            for x, digit in ((i + 1, 0), (-i - 1, 1)):
                false[x] = copies * _bits((s for s, d in enumerate(digits) if d == digit), size)
        self._every = every = (1 << self.width) - 1
        self._wanted = every & ~_union(_false_and_unit(c, false, every)[1] for c in given)
        self._of_inputs = lru_cache(_MOST_BITS // 4 // (self.width + 2000))(
            lambda cube: _false_and_unit(_against(cube, n), false, every)
        )

    def covers(self, functions: Functions, work: Work) -> dict[int, int] | None:
        """A prime implicate for each set of stalls at which one is unit; None if too many."""
        n, k, size = self._relation.n, self._k, self._size
        rows, false, wanted = list(self._relation.cubes), {}, self._wanted
        for j, function in enumerate(functions):
            for row in _places(function):
                rows[row] += 3 ** (n + j)
            for x, true_in in ((j + 1, function), (-j - 1, ~function)):
                spans = (range(s, s + d) for own, s, d in self._spans if not own & true_in)
                false[x] = self._copies_with[j] * _bits((s for span in spans for s in span), size)
            wanted &= false[j + 1] | false[-j - 1] | ~(self._copies_with[j] * ((1 << size) - 1))
        primes = _primes(rows, n + k)
        work.spend(15 * (n + k), 3 ** (n + k))
        work.spend(2000 + k * (2 * size + 3 * len(rows)))
        if k and len(primes) * self.width > _MOST_BITS:
            return None
        ends = [_false_and_unit(_against(cube, k), false, wanted) for cube in range(3**k)]
        covers, inputs, misses = {}, 3**n, self._of_inputs.cache_info().misses
        for prime in primes:
            none, one = self._of_inputs(prime % inputs)
            no_auxiliary, one_auxiliary = ends[prime // inputs]
            covers[one & no_auxiliary | none & one_auxiliary] = prime
        misses = self._of_inputs.cache_info().misses - misses
        work.spend(12 * len(primes) + 8 * n * misses, self.width)
        covers.pop(0, None)
        return covers


def _at_least(sets: Iterable[int], most: int) -> list[int]:
    """The elements that lie in at least 1, 2, ... `most` of the sets."""
    levels = [0] * most
    for own in sets:
        for level in range(most - 1, 0, -1):
            levels[level] |= levels[level - 1] & own
        levels[0] |= own
    return levels


class _Cover:
    """A set cover problem. Sets that alone hold some element are taken at once."""

    def __init__(self, covers: dict[int, int], work: Work) -> None:
        self._work = work
        once, twice = _at_least(covers, 2)
        alone, self._width = once ^ twice, once.bit_length()
        essential = [own for own in covers if own & alone]
        self._taken = [covers[own] for own in essential]
        self._left = left = once & ~_union(essential)
        self._sets = {own & left: prime for own, prime in covers.items() if own & left}
        work.spend(10 * len(covers), self._width)

    def _primes(self, chosen: Iterable[int]) -> list[int]:
        return [*self._taken, *map(self._sets.__getitem__, chosen)]

    def greedy(self) -> list[int]:
        """Elements that few sets hold weigh more."""
        _, two, three, _, five = _at_least(self._sets, 5)

        def loss(own: int) -> int:
            scarce = 16 * (own & ~two).bit_count() + 8 * (own & ~three).bit_count()
            return -scarce - 3 * (own & ~five).bit_count() - own.bit_count()

        heap, left, chosen = [(loss(own), own) for own in self._sets], self._left, []
        heapify(heap)
        steps = 2 * len(heap)
        while left:
            before, own = heappop(heap)
            steps += 1
            # Nearly the best will do: among many sets that are alike, the very best is dear.
            if 8 * (now := loss(own & left)) <= 7 * before:
                chosen.append(own)
                left &= ~own
            elif now:
                heappush(heap, (now, own))
        later = [0]
        for own in reversed(chosen):
            later.append(later[-1] | own)
        kept, covered = [], 0
        for own, rest in zip(chosen, reversed(later[:-1]), strict=True):
            if own & ~(covered | rest):
                kept.append(own)
                covered |= own
        self._work.spend(20 * steps, self._width)
        return self._primes(kept)

    def smallest(self, found: list[int], steps: float) -> tuple[list[int], bool]:
        """Improve on a cover within so many steps. Also says whether the result is the smallest.

        The bound rises by cores (OLL: Morgado, Dodaro and Marques-Silva, 2014), and an element
        becomes a clause only once a solution has missed it.
        """
        if len(found) <= len(self._taken) + 1:
            return found, True
        from pysat.card import ITotalizer
        from pysat.solvers import Solver

        work, sets, bound = self._work, list(self._sets), len(self._taken)
        stop, top, levels = work.left - steps, len(sets), _at_least(sets, 8)
        #: The literals that cost one each, with the further outputs of their totalizers.
        costly: dict[int, list[int]] = {v: [] for v in range(1, top + 1)}
        with Solver("minisat22") as solver:
            visited = 0
            while bound < len(found) and work.left > stop:
                work.check()
                solver.conf_budget(_CONFLICTS_AT_ONCE)
                # With `expect_interrupt`, PySAT leaves Ctrl-C to Python.
                answer = solver.solve_limited([-x for x in costly], expect_interrupt=True)
                before, visited = visited, solver.accum_stats()["propagations"]
                work.spend(200 + 2 * len(costly) + 3 * (visited - before))
                if answer:
                    chosen = [sets[x - 1] for x in solver.get_model()[: len(sets)] if x > 0]
                    if not (missed := self._left & ~_union(chosen)):
                        return self._primes(chosen), True
                    while missed:
                        scarce = next(filter(None, (missed & ~level for level in levels)), missed)
                        element = scarce & -scarce
                        holders = [v for v, own in enumerate(sets, 1) if own & element]
                        solver.add_clause(holders)
                        missed &= ~_union(sets[v - 1] for v in holders)
                        work.spend(2 * len(sets), self._width)
                elif answer is False:
                    bound, core = bound + 1, [-x for x in solver.get_core()]
                    for x in core:
                        if further := costly.pop(x):
                            costly[further[0]] = further[1:]
                    if len(core) > 1:
                        with ITotalizer(core, len(found) - bound + 1, top) as counter:
                            solver.append_formula(counter.cnf.clauses)
                            work.spend(20 * len(counter.cnf.clauses))
                            top, costly[counter.rhs[1]] = counter.top_id, counter.rhs[2:]
        return found, bound >= len(found)


def _cuts(relation: _Relation, work: Work) -> list[list[int]]:
    """Ways to sort the rows into a few classes, by all that some variables tell the others.

    A carry is such a class, and so is a partial count. Those that sum up most come first, and
    those of a shape that was seen already, as under a symmetry, come later.
    """
    found, n, alike = [], relation.n, Counter[tuple[int, ...]]()
    rows = [sum(value << i for i, value in enumerate(row)) for row in relation.rows]
    for side in range(1, 2**n - 1):
        work.check()
        work.spend(4 * len(rows))
        rests = defaultdict(list)
        members, classes = defaultdict[int, int](int), defaultdict[tuple[int, ...], int](int)
        for place, row in enumerate(rows):
            rests[row & side].append(row & ~side)
            members[row & side] |= 1 << place
        for part, rest in rests.items():
            classes[tuple(rest)] |= members[part]
        if 1 < len(classes) <= _MOST_CLASSES and 1 < side.bit_count() < n - 1:
            parts = min(len(rests), len({row & ~side for row in rows}))
            shape = parts, *sorted(own.bit_count() for own in classes.values())
            alike[shape] += 1
            found.append((alike[shape] * len(classes) ** 4 / parts, side, list(classes.values())))
    return [classes for *_, classes in sorted(found)]


def _unions(classes: Sequence[int]) -> list[int]:
    """Classes come in the order of their first rows, so the first unions are often thresholds."""
    thresholds = list(accumulate(classes[:-1], or_))
    middle = len(thresholds) // 2
    others = (classes[0] | _union(c) for size in (1, 2) for c in combinations(classes[1:], size))
    return list(dict.fromkeys([*thresholds[middle:], *thresholds[:middle], *others, *classes]))


def _gates(relation: _Relation) -> Iterator[int]:
    """And, xor and majority of two or three literals."""
    columns = [(relation.holding[v], relation.holding[-v]) for v in range(1, relation.n + 1)]
    for pair in combinations(columns, 2):
        for a, b in product(*pair):
            yield from (a & b, a ^ b)
    for triple in combinations(columns, 3):
        for a, b, c in product(*triple):
            yield from (a & b & c, a ^ b ^ c, a & b | a & c | b & c)


class Found(NamedTuple):
    clauses: list[Clause]
    #: Whether no fewer clauses will do without auxiliaries.
    is_proved: bool = False


class Search:
    """`best` is always a gadget, also after an exception. The `given` clauses are free."""

    def __init__(
        self, n: int, rows: Sequence[Sequence[int]], given: Sequence[Clause], work: Work
    ) -> None:
        self._relation, self._given, self._work = _Relation(n, rows), given, work
        self.best = Found([_against(cube, n) for cube in _primes(self._relation.cubes, n)])
        #: Whatever propagates as much as these clauses do is a gadget.
        self._plain = self.best.clauses
        self._stalls = cache(lambda k: _Stalls(self._relation, self._plain, given, k))
        self._sizes: dict[Functions, int] = {}

    def run(self, auxiliaries: int) -> None:
        with suppress(OutOfWork):
            if not self._relation.rows:
                self.best = Found([()], is_proved=True)
                return
            self._without_auxiliaries(self._work.left / (2 if auxiliaries else 1))
            if auxiliaries and len(self.best.clauses) > _NEVER_HELPED:
                self._with_auxiliaries(auxiliaries)

    def is_smallest(self, auxiliaries: int) -> bool:
        return self.best.is_proved and (not auxiliaries or len(self.best.clauses) <= _NEVER_HELPED)

    def _without_auxiliaries(self, steps: float) -> None:
        n, work = self._relation.n, self._work
        cover = _Cover(self._stalls(0).covers((), work) or {}, work)
        primes = cover.greedy()
        self.best = Found([_against(prime, n) for prime in primes])
        primes, is_proved = cover.smallest(primes, steps)
        self.best = Found([_against(prime, n) for prime in primes], is_proved)

    def _with_auxiliaries(self, most: int) -> None:
        """Rounds that add one auxiliary after another, from ever more candidates, and then vary."""
        relation, random, self._plain = self._relation, Random(0), self.best.clauses
        cuts = [list(map(relation.normal, _unions(c))) for c in _cuts(relation, self._work)]
        candidates = [*(f for cut in cuts for f in cut), *map(relation.normal, _gates(relation))]
        useless = {0, *relation.holding.values()}
        pool = [f for f in dict.fromkeys(candidates) if f not in useless]
        breadth, idle = 4, 0
        while pool and idle < _IDLE_ROUNDS:
            before = self.best
            beam: list[Functions] = [()]
            for k in range(1, most + 1):
                sets = [(*fs, f) for fs in beam for f in pool[:breadth] if f not in fs]
                if k > 1:  # two of one cut may help only together
                    pairs = [pair for cut in cuts[: breadth // 4] for pair in combinations(cut, 2)]
                    sets += [(*beam[0][: k - 2], *pair) for pair in pairs[:breadth]]
                beam = sorted(sets, key=self._size)[:2] or beam
            self._vary(random.choice(beam), pool, random, 2 * breadth)
            idle = idle + 1 if breadth >= len(pool) and self.best is before else 0
            breadth = min(3 * breadth, len(pool))

    def _vary(self, functions: Functions, pool: list[int], random: Random, steps: int) -> None:
        """A walk that changes one function at a time, and seldom accepts one more clause."""
        relation = self._relation
        literals = list(relation.holding.values())
        for _ in range(steps):
            others = list(functions)
            f = others.pop(random.randrange(len(others)))
            operands = [*literals, *others, *(relation.every ^ g for g in others)]
            rows = reduce(and_, random.sample(operands, min(relation.n, random.randint(1, 4))))
            f = random.choice([f | rows, f & ~rows, f ^ rows, random.choice(pool)])
            changed = (*others, relation.normal(f))
            if self._size(changed) <= self._size(functions) + (random.random() < 0.1):
                functions = changed

    def _size(self, functions: Functions) -> int:
        """The clauses with these auxiliaries. Only a promising cover is made as small as can be."""
        functions, work = tuple(sorted(functions)), self._work
        work.spend(50)
        work.check()
        if functions not in self._sizes:
            covers = self._stalls(len(functions)).covers(functions, work)
            if covers is None:
                return self._sizes.setdefault(functions, _MOST_BITS)
            cover, best = _Cover(covers, work), len(self.best.clauses)
            primes = cover.greedy()
            if len(primes) <= best + 1 + best // 20:
                primes = cover.smallest(primes, 100_000)[0]
            if len(primes) < best:
                n = self._relation.n + len(functions)
                self.best = Found([_against(prime, n) for prime in primes])
            self._sizes[functions] = len(primes)
        return self._sizes[functions]
