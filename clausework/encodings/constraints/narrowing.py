"""Removing values that constraints plainly rule out, before any of them costs a variable.

This is what one does by hand: a given is a constant, its value is gone from its row, and a task
starts within the window that its job leaves. Every constraint is still encoded on what remains,
so the formula is right however early this stops.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence

from clausework.encodings.constraints.kinds import AllDifferent, Constraint, Regular, Table
from clausework.encodings.integers import Integer, Linear, compact
from clausework.encodings.representations import Representations

#: A chain of precedences settles in two. A cycle could take one for each value.
_MOST_SWEEPS = 6
#: A larger range gets no holes.
_MOST_LISTED = 20_000

Transitions = Mapping[tuple[Hashable, int], Hashable]
#: For each state before one of the integers, the state to which each value leads.
Layer = dict[Hashable, dict[int, Hashable]]
Rows = Sequence[tuple[int, ...]]
_Narrowed = Iterator[tuple[Integer, Sequence[int]]]


def narrow(integers: Representations, constraints: Sequence[Constraint]) -> None:
    """Sweep over constraints that always hold, forwards and backwards in turn.

    A `!=` on several integers waits instead until one of them has a single value.
    """
    swept: list[Constraint] = []
    sleeping: dict[Integer, list[Constraint]] = defaultdict(list)
    for c in constraints:
        if type(c) is Linear and c.relation == "!=" and len(c.integers) > 1:
            for _, x in c.integers:
                sleeping[x].append(c)
        else:
            swept.append(c)
    awake = [c for x, own in sleeping.items() if len(integers.domain(x)) == 1 for c in own]
    for _ in range(_MOST_SWEEPS):
        stack, awake, has_changed = [*reversed(swept), *awake], [], False
        while stack:
            for x, values in _rule(integers, stack.pop()):
                if integers.narrow(x, values):
                    has_changed = True
                    stack += sleeping.get(x.base, ()) if len(values) == 1 else ()
        if not has_changed:
            return
        swept = [c for c in reversed(swept) if not _is_unary(c)]


def _is_unary(constraint: Constraint) -> bool:
    """Such a one has done all that it can after one sweep."""
    return isinstance(constraint, Linear) and len(constraint.integers) <= 1


def _rule(integers: Representations, constraint: Constraint) -> _Narrowed:
    domain = integers.domain
    if isinstance(constraint, Linear):
        if constraint.relation == "!=":
            yield from _differing(integers, constraint)
            return
        yield from _bounded(integers, constraint)
        if constraint.relation == "==":
            yield from _bounded(integers, constraint.at_least(constraint.bound, ()))
    elif isinstance(constraint, AllDifferent):
        if taken := {values[0] for values in map(domain, constraint.xs) if len(values) == 1}:
            for x in constraint.xs:
                if 1 < len(values := domain(x)) <= _MOST_LISTED and not taken.isdisjoint(values):
                    yield x, _without(values, taken)
    elif isinstance(constraint, Table):
        rows = possible(list(map(domain, constraint.xs)), constraint.rows)
        for column, x in enumerate(constraint.xs):
            yield x, _among(domain(x), {row[column] for row in rows})
    elif isinstance(constraint, Regular):
        leaving, reached = by_state(constraint.transitions), {constraint.start}
        for x in constraint.xs:
            values = _among(domain(x), set().union(*(leaving[state] for state in reached)))
            yield x, values
            allowed = set(values)
            reached = {to for state in reached for v, to in leaving[state].items() if v in allowed}


def _bounded(integers: Representations, sum_at_most: Linear) -> _Narrowed:
    terms = [(weight, x, integers.domain(x)) for weight, x in sum_at_most.integers]
    slack = sum_at_most.bound - sum(weight for weight, _ in sum_at_most.literals if weight < 0)
    slack -= sum(weight * values[0 if weight > 0 else -1] for weight, _, values in terms)
    for weight, x, values in terms:
        if (reach := slack // abs(weight)) < values[-1] - values[0]:
            if weight > 0:
                yield x, values[: bisect_right(values, values[0] + reach)]
            else:
                yield x, values[bisect_left(values, values[-1] - reach) :]


def _differing(integers: Representations, condition: Linear) -> _Narrowed:
    rest, only = condition.bound, None
    for weight, x in condition.integers:
        if len(values := integers.domain(x)) == 1:
            rest -= weight * values[0]
        elif only is None:
            only = weight, x
        else:
            return
    if only is not None and not condition.literals and rest % only[0] == 0:
        yield only[1], _without(integers.domain(only[1]), {rest // only[0]})


def _without(values: Sequence[int], taken: set[int]) -> Sequence[int]:
    if not 1 < len(values) <= _MOST_LISTED:
        return values
    return compact([value for value in values if value not in taken])


def _among(values: Sequence[int], allowed: set[int]) -> Sequence[int]:
    if isinstance(values, range):
        return compact(sorted(value for value in allowed if value in values))
    return compact([value for value in values if value in allowed])


def possible(domains: Sequence[Sequence[int]], rows: Rows) -> Rows:
    """The rows that lie within the domains."""
    for column, domain in enumerate(domains):
        values = domain if isinstance(domain, range) else set(domain)
        rows = [row for row in rows if row[column] in values]
    return rows


def by_state(transitions: Transitions) -> Layer:
    leaving: Layer = defaultdict(dict)
    for (state, value), target in transitions.items():
        leaving[state][value] = target
    return leaving
