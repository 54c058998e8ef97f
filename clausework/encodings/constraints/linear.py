"""Linear and pseudo-Boolean constraints.

Each becomes "a sum of n terms is at most k". A `Term` is a weighted literal, an integer on order or
direct variables, or the literals of one at-most-one, so encoders need not tell those apart. Bits
are weighted literals. `==` is two such constraints, and `!=` one or the other. A condition is one
more term, so heavy that the rest cannot reach the bound without it: propagation treats it like any.

    order      no variable for few terms of d values, d^(n-1) clauses (Tamura and others, 2009)
    mdd        a decision diagram, O(nk) (Abío and others, 2012; Bofill and others, 2017)
    adder      binary adders, O(n log k) (Warners, 1998)
    totalizer  a tree of unary sums, O(nk²) (Joshi, Martins and Manquinho, 2015)
    counter    a chain of unary sums, O(nk) (Hölldobler, Manthey and Steinke, 2012)
    radix      a tree of sums in a mixed radix (Zha, Koshimura and Fujita, 2019)
    watchdog   a unary sum for each bit, O(n² log n log k) (Bailleux, Boufkhad and Roussel, 2009)
    sorter     a sorting network on the weights' w units, O(w log² w) (Eén and Sörensson, 2006)

All but `order` are Pindakaas's. Unit propagation misses forced literals in `adder`, `radix`,
`watchdog` and (with unequal weights) `sorter`, and in every encoding of `==`.
"""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise
from math import gcd, prod
from typing import Any, NamedTuple

from clausework.encodings.constraints.kinds import (
    AUTO,
    as_cardinality,
    constraint,
    encoder,
    shipped_encoders,
)
from clausework.encodings.counters import adders, partial_sum
from clausework.encodings.integers import Expression, Linear, scaled
from clausework.encodings.pinning import by_default
from clausework.encodings.stating import StatedFormula
from clausework.errors import Unsupported
from clausework.registry import is_shipped

_PINDAKAAS = {
    "mdd": "DECISION_DIAGRAM",
    "adder": "ADDER",
    "totalizer": "TOTALIZER",
    "counter": "SEQUENTIAL_COUNTER",
    "radix": "MIXED_RADIX",
    "watchdog": "WATCHDOG",
    "sorter": "SORTING_NETWORK",
}
#: Pindakaas has 64 bits, and needs some to spare.
_GREATEST_SUM = 2**56
#: Beyond three terms, `order` replaces two by their sum while it would have more clauses than this.
_MOST_UNSPLIT = 64
#: `auto` gives up propagation for size beyond so many clauses.
_MOST_FOR_AUTO = 100_000


class Term(NamedTuple):
    """One of its `values`, which ascend from 0. Unless `within[i]` holds, it exceeds `values[i]`.

    Each of these literals implies the next.
    """

    values: Sequence[int]
    within: Sequence[int]


def write(cnf: StatedFormula, condition: Linear, name: str) -> str | None:
    """Add its clauses. Gives the encoding that it took; None if plain clauses said it all."""
    if condition.relation == "!=" and name == AUTO and _plainly_differ(cnf, condition):
        return None
    open_integers, bound = [], condition.bound
    for weight, x in condition.integers:
        if x in cnf.representations.bypassed:
            return None
        if len(values := cnf.representations.domain(x)) == 1:
            bound -= weight * values[0]
        else:
            open_integers.append((weight, x))
    when = condition.when
    if len(open_integers) < len(condition.integers):
        condition = Linear(open_integers, condition.literals, condition.relation, bound, when)
    if condition.relation == "<=":
        return _at_most(cnf, condition, name)
    if not condition.literals and _by_value(cnf, condition, name):
        return None
    least, greatest = extremes(cnf, condition)
    if condition.relation == "==":
        sides = [condition.at_most(bound, when), condition.at_least(bound, when)]
    elif not least <= bound <= greatest:
        return None
    elif bound == least:
        sides = [condition.at_least(bound + 1, when)]
    elif bound == greatest:
        sides = [condition.at_most(bound - 1, when)]
    else:
        less = cnf.variable()
        sides = [condition.at_most(bound - 1, (*when, less))]
        sides.append(condition.at_least(bound + 1, (*when, -less)))
    taken = [_at_most(cnf, side, name) for side in sides]
    return taken[0] or taken[-1]


def _plainly_differ(cnf: StatedFormula, condition: Linear) -> bool:
    """A quick way to the clauses of `_by_value` for `x != y`, of which a graph has thousands."""
    if len(condition.integers) != 2 or condition.literals or condition.bound or condition.when:
        return False
    (a, x), (b, y) = condition.integers
    first, second = cnf.representations.if_direct(x), cnf.representations.if_direct(y)
    if a != -b or not first or not second:
        return False
    cnf.extend([(-p, -second[value]) for value, p in first.items() if value in second])
    return True


def extremes(cnf: StatedFormula, condition: Linear) -> tuple[int, int]:
    """The least and the greatest value of its sum."""
    ends = [(0, weight) for weight, _ in condition.literals]
    for weight, x in condition.integers:
        values = cnf.representations.domain(x)
        ends.append((weight * values[0], weight * values[-1]))
    return sum(map(min, ends)), sum(map(max, ends))


def _by_value(cnf: StatedFormula, condition: Linear, name: str) -> bool:
    """`==` or `!=` on up to two integers, by a clause a value; False if that does not suit."""
    integers, terms, bound = cnf.representations, condition.integers, condition.bound
    unless, equal = [-literal for literal in condition.when], condition.relation == "=="
    if len(terms) > (2 if name == AUTO else 1):
        return False
    forms = integers.for_equality([x for _, x in terms])
    if len(terms) < 2:
        held: list[int] | None = None if bound else []
        if terms and bound % terms[0][0] == 0:
            held = integers.holding(terms[0][1], bound // terms[0][0], forms[0])
        if equal:
            cnf.extend([unless] if held is None else ([*unless, literal] for literal in held))
        elif held is not None:
            cnf.add([*unless, *(-literal for literal in held)])
        return True
    (a, x), (b, y) = terms
    # The condition is that these two are equal, or that they differ.
    sign = 1 if a > 0 else -1
    x, y = x.scaled(sign * a, 0), y.scaled(-sign * b, sign * bound)
    if forms == ["direct", "direct"]:
        first, second = integers.indicators(x), integers.indicators(y)
        if not equal:
            common = [value for value in first if value in second]
            cnf.add_columns(unless, [-first[v] for v in common], [-second[v] for v in common])
            return True
        for one, other in ((first, second), (second, first)):
            cnf.extend([*unless, -p, *([other[v]] if v in other else ())] for v, p in one.items())
        return True
    values = min(integers.domain(x), integers.domain(y), key=len)
    if equal or len(values) > _MOST_FOR_AUTO // 50:
        return False
    for value in values:
        p, q = integers.holding(x, value, forms[0]), integers.holding(y, value, forms[1])
        if p is not None and q is not None:
            cnf.add([*unless, *(-literal for literal in (*p, *q))])
    return True


def _at_most(cnf: StatedFormula, condition: Linear, name: str) -> str | None:
    integers, unless = cnf.representations, [-literal for literal in condition.when]
    least, greatest = extremes(cnf, condition)
    if not least <= condition.bound < greatest:
        cnf.extend([unless] if condition.bound < least else [])
        return None
    wanted = "log" if name == "adder" or (name == AUTO and _is_wide(cnf, condition)) else "order"
    if name == AUTO and len(condition.integers) > 1:
        sizes = (len(integers.domain(x)) for _, x in condition.integers)
        wanted = by_default("summands", sizes, wanted, ("order", "log"))
    if "linear" in cnf.choices.whole and "integer" not in cnf.choices.whole:
        wanted = "log"  # a pseudo-Boolean solver adds the bits up itself
    if len(condition.integers) == 1 and not condition.literals:
        ((weight, x),) = condition.integers
        if integers.choice(x, "order") == "log" or integers.has_only_bits(x):
            # For a negative weight, this is the greatest value that is too small.
            value = (condition.bound + (weight < 0)) // weight
            cnf.extend([*unless, *clause] for clause in integers.bits_beyond(x, value, weight))
            return None
        wanted = "order"
    is_flat = name == "adder" or (name != AUTO and not is_shipped(encoder("linear", name).function))
    forms = [integers.choice(x, wanted) for _, x in condition.integers]
    terms, bound, literals = [], condition.bound, list(condition.literals)
    for (weight, x), form in zip(condition.integers, forms, strict=True):
        if form == "log" or is_flat or "linear" in cnf.choices.whole:
            offset, own, weights = integers.weighted(x, form, weight)
            literals += zip(weights, own, strict=True)
        else:
            values = scaled(integers.domain(x), weight, 0)
            offset, steps = values[0], scaled(values, 1, -values[0])
            if form == "order":
                terms.append(Term(steps, integers.at_most(x, weight)))
            else:
                direct = integers.literals(x, "direct")[:: 1 if weight > 0 else -1]
                terms.append(_one_of(cnf, dict(zip(steps, ([d] for d in direct), strict=True))))
        bound -= offset
    if not terms and _kept_whole(cnf, literals, bound, condition.when):
        return None
    # An at-most-one must not rest on itself, and a clause cannot gain.
    plain = None if terms else as_cardinality(literals, bound)
    if len(literals) > 2 and not is_flat and not (plain and plain.bound in (1, len(literals) - 1)):
        groups, literals, constant = cnf.exclusive_groups(literals)
        bound -= constant
        for group in groups:
            terms.append(_one_of(cnf, group, default=0))
            bound -= min(0, *group)
    for weight, literal in literals:
        terms.append(Term((0, abs(weight)), (-literal if weight > 0 else literal,)))
        bound -= min(weight, 0)
    return sum_at_most(cnf, terms, bound, unless, name)


def _is_wide(cnf: StatedFormula, condition: Linear) -> bool:
    """Whether its integers have so many values that unary sums of them would be too large."""
    if len(condition.integers) < 3:
        return False
    *_, second, first = sorted(len(cnf.representations.domain(x)) for _, x in condition.integers)
    return first * second > 4 * _MOST_FOR_AUTO


def _kept_whole(
    cnf: StatedFormula, literals: list[tuple[int, int]], bound: int, when: tuple[int, ...]
) -> bool:
    """An engine without integers may still take what the constraint says of their variables."""
    if not cnf.choices.whole:
        return False
    _, variables, constant = Expression(list(literals), 0).merged()
    if cnf.keep(Linear((), variables, "<=", bound - constant, when)):
        return True
    cardinality = None if when else as_cardinality(literals, bound)
    return cardinality is not None and cnf.keep(cardinality)


def _one_of(cnf: StatedFormula, literals: dict[int, list[int]], default: int | None = None) -> Term:
    """The value whose literal holds, or else the default, less the least of them."""
    values = sorted(literals if default is None else {*literals, default})
    within = [cnf.variable() for _ in values[1:]]
    cnf.add_columns([], [-literal for literal in within[:-1]], within[1:])
    for place, (below, value) in enumerate(pairwise(values)):
        cnf.extend([-literal, -within[place]] for literal in literals.get(value, ()))
        if default is None or value <= default:
            cnf.add([-within[place], *within[max(place - 1, 0) : place], *literals[below]])
    return Term([value - values[0] for value in values], within)


def sum_at_most(
    cnf: StatedFormula, terms: Iterable[Term], bound: int, unless: list[int], name: str
) -> str | None:
    """Unless one of those literals holds. Gives the encoding that it took, if it needed one."""
    if bound < 0:
        cnf.add(unless)
        return None
    small = []
    for term in terms:
        if (size := bisect_right(term.values, bound)) < len(term.values):
            cnf.add([*unless, term.within[size - 1]])
            term = Term(term.values[:size], term.within[: size - 1])
        if size > 1:
            small.append(term)
    excess = sum(term.values[-1] for term in small) - bound
    if excess <= 0:
        return None
    if all(term.values[-1] - term.values[-2] >= excess for term in small):
        cnf.add([*unless, *(term.within[-1] for term in small)])
        return None
    if name == AUTO:
        if not unless and _is_at_most_one(small, bound):
            cnf.at_most_one_by_size([-term.within[0] for term in small])
            return None
        shape = chain([bound], (f"{len(term.values)}:{term.values[-1]}" for term in small))
        name = by_default("linear", shape, _auto(small, bound), shipped_encoders("linear"))
    if name == "order":
        order(cnf, small, bound, unless)
        return name
    if unless:
        if len(unless) > 1:
            cnf.add([*unless, required := cnf.variable()])
            unless = [-required]
        small, bound = [Term((0, excess), unless), *small], bound + excess
    chosen = encoder("linear", name)
    if is_shipped(chosen.function):
        chosen.add(cnf, small, bound)
    else:
        weights, literals = zip(*_flat(small), strict=True)
        chosen.add(cnf, list(literals), list(weights), bound)
    return name


def _flat(terms: Iterable[Term]) -> Iterator[tuple[int, int]]:
    for values, within in terms:
        yield from ((b - a, -x) for (a, b), x in zip(pairwise(values), within, strict=True))


def _is_at_most_one(terms: Sequence[Term], bound: int) -> bool:
    return all(len(term.values) == 2 and 2 * term.values[1] > bound for term in terms)


def _auto(terms: Sequence[Term], bound: int) -> str:
    if len(terms) == 2:
        return "order"
    if _unsplit_size(terms) <= (4 * _MOST_FOR_AUTO if len(terms) == 3 else _MOST_UNSPLIT):
        return "order"
    if sum(term.values[-1] for term in terms) >= _GREATEST_SUM:
        return "adder"
    sizes = {n: _size(n, terms, bound) for n in ("totalizer", "mdd", "watchdog", "radix")}
    complete = min(("totalizer", "mdd"), key=sizes.__getitem__)
    # On weighted literals, as in knapsacks, the watchdog was quickest unless those are small.
    has_integers = any(len(term.values) > 2 for term in terms)
    if sizes[complete] <= max(_MOST_FOR_AUTO if has_integers else 2000, sizes["watchdog"] // 8):
        return complete
    return next((n for n in ("watchdog", "radix") if sizes[n] <= 20 * _MOST_FOR_AUTO), "adder")


def _unsplit_size(terms: Sequence[Term]) -> int:
    return prod(sorted(len(term.values) for term in terms)[-41:-1])


def _size(name: str, terms: Sequence[Term], bound: int) -> int:
    """Roughly the most clauses that an encoding can have."""
    unit = gcd(*(weight for weight, _ in _flat(terms)))
    sums, total = bound // unit + 1, sum(term.values[-1] for term in terms) // unit
    shapes = [(len(term.values), term.values[-1] // unit) for term in terms]
    literals, digits = sum(size - 1 for size, _ in shapes), sums.bit_length()
    if name == "adder":
        return 14 * literals * digits
    if name == "radix":
        return 30 * literals * digits
    if name == "watchdog":
        return literals * digits + digits * len(terms) ** 2
    if name == "sorter":
        return total * total.bit_length() ** 2
    if name == "counter":
        return (literals + len(terms)) * sums
    if name == "mdd":
        # A layer has a node for each sum before it that the terms after it can tell apart.
        shapes.sort(key=lambda shape: -shape[1])
        before, after = _sums_so_far(shapes, sums), _sums_so_far(shapes[::-1], sums)[::-1]
        return sum(min(a, b) * n for a, b, (n, _) in zip(before, after, shapes, strict=False))
    queue, clauses = deque(sorted(shapes)), 0
    while len(queue) > 2:
        (m, a), (n, b) = queue.popleft(), queue.popleft()
        clauses += m * n
        queue.append((min(m * n, a + b + 1, sums), a + b))
    return clauses + queue[0][0]


def _sums_so_far(shapes: Sequence[tuple[int, int]], most: int) -> list[int]:
    counts, span = [1], 0
    for size, greatest in shapes:
        span += greatest
        counts.append(min(counts[-1] * size, span + 1, most))
    return counts


@constraint("linear", "order")
def order(
    cnf: StatedFormula, terms: Sequence[Term], bound: int, unless: Sequence[int] = ()
) -> None:
    """A clause for each way in which the terms just exceed the bound.

    Many terms are first replaced by partial sums, the smallest first, as in Sugar.
    """
    queue = deque(sorted(terms, key=lambda term: len(term.values)))
    if len(queue) > 3:
        cnf.expect_more(_size("totalizer", terms, bound), "linear=adder", width=3)
    while len(queue) > 3 and (len(queue) > 12 or _unsplit_size(queue) > _MOST_UNSPLIT):
        left, right = (
            {value: -literal for value, literal in zip(values[1:], within, strict=True)}
            for values, within in (queue.popleft(), queue.popleft())
        )
        both = partial_sum(cnf, left, right, bound)
        cnf.extend([-higher, lower] for lower, higher in pairwise(both.values()))
        queue.append(Term([0, *both], [-literal for literal in both.values()]))
    cnf.expect_more(_unsplit_size(queue), "linear=adder", width=len(queue) + len(unless))
    _forbid_excess(cnf, sorted(queue, key=lambda term: len(term.values)), bound, list(unless))


def _forbid_excess(cnf: StatedFormula, terms: list[Term], bound: int, unless: list[int]) -> None:
    (values, within), *others = terms
    # Below `first` the others cannot exceed what is left, and from `stop` on nothing is left.
    first = bisect_right(values, bound - sum(other.values[-1] for other in others))
    stop = bisect_right(values, bound)
    if stop < len(values):
        cnf.add([*unless, within[stop - 1]])
    if len(others) > 1:
        for place in range(first, stop):
            more = [*unless, within[place - 1]] if place else unless
            _forbid_excess(cnf, others, bound - values[place], more)
        return
    ((theirs, limits),) = others
    if first == 0:
        cnf.add([*unless, limits[bisect_right(theirs, bound) - 1]])
        first = 1
    if first >= stop:
        return
    if isinstance(values, range) and isinstance(theirs, range) and values.step == theirs.step:
        top = (bound - values[first]) // theirs.step
        mirrored = limits[top - (stop - first) + 1 : top + 1][::-1]
        cnf.add_columns(unless, within[first - 1 : stop - 1], mirrored)
        return
    # Of the clauses for one limit, that of the least value implies the others.
    places = {bisect_right(theirs, bound - values[i]): i for i in range(stop - 1, first - 1, -1)}
    cnf.add_columns(
        unless, [within[i - 1] for i in places.values()], [limits[j - 1] for j in places]
    )


def _by_pindakaas(name: str, cnf: StatedFormula, terms: Sequence[Term], bound: int) -> None:
    """It never gets a condition, since its integers would be narrowed even where that is false."""
    if sum(term.values[-1] for term in terms) >= _GREATEST_SUM:
        if name != "adder":
            raise Unsupported("the weights are too large for that encoding; linear=adder would fit")
        cnf.add([adders(cnf, [(x, weight) for weight, x in _flat(terms)])(cnf, bound)])
        return
    pindakaas = cnf.load("pindakaas")
    # Its own copy of the clauses takes about as much again.
    cnf.expect_more(2 * _size(name, terms, bound), "linear=adder", width=3)
    scratch, unit = pindakaas.CNF(), gcd(*(weight for weight, _ in _flat(terms)))
    total: Any = 0
    for values, within in terms:
        reached = list(scratch.new_vars(len(within)))
        if len(values) == 2:
            total += reached[0] * (values[1] // unit)
        else:
            step = gcd(*values)
            x = scratch.int_var_from_order_literals([v // step for v in values], reached)
            total += x * (step // unit)
    scratch.add_encoding(total <= bound // unit, getattr(pindakaas.Encoder, _PINDAKAAS[name]))
    cnf.add_dimacs(scratch.to_dimacs(), [-literal for term in terms for literal in term.within])


for _name in _PINDAKAAS:
    constraint("linear", _name)(partial(_by_pindakaas, _name))
