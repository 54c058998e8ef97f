"""Gadgets: the fewest clauses on which unit propagation finds all that a small relation forces.

The problem is that of Brain, Hadarean, Kroening and Martins (VMCAI 2016). What is forced is asked
of the relation's own variables, so a solution need not determine the auxiliaries. The check in
this file shares no code with the search.
"""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from numbers import Real

from clausework.blame import blame, origin
from clausework.encodings.gadget_search import Clause, Search, Work
from clausework.errors import CheckFailed, InputError, Interrupted
from clausework.puzzles.validation import whole_number

Row = tuple[int, ...]

#: Both the search and the check hold a bit for each of the 3^n partial assignments.
MOST_VARIABLES = 12
MOST_AUXILIARIES = 4
_STEPS_PER_EFFORT = 250_000_000


@dataclass(frozen=True)
class Gadget:
    #: Over the variables 1 to n, and then the auxiliaries.
    clauses: list[list[int]]
    #: How many it uses, which may be fewer than were allowed.
    auxiliaries: int
    #: Whether it is proved that no fewer clauses will do, with as many auxiliaries as were allowed.
    smallest: bool
    #: `timeout` or `interrupted`, if one of those ended the search.
    stopped: str | None = None


def gadget(
    n: int,
    relation: Callable[[Row], object],
    auxiliaries: int = 0,
    *,
    effort: float = 1,
    timeout: float | None = None,
) -> Gadget:
    """Few clauses for a function of a tuple of n zeros and ones, which propagate all it forces.

    `effort` scales the counted work, so the result is the same on every machine unless `timeout`
    ends the search. Ctrl-C raises `Interrupted`, whose `outcome` is the best gadget so far.

    >>> gadget(3, lambda x: x[0] & x[1] == x[2])
    Gadget(clauses=[[1, -3], [2, -3], [-1, -2, 3]], auxiliaries=0, smallest=True, stopped=None)
    """
    n, auxiliaries = whole_number(n, "n", 0), whole_number(auxiliaries, "auxiliaries", 0)
    if n > MOST_VARIABLES:
        raise InputError(f"n is {n}, but a gadget takes at most {MOST_VARIABLES} variables")
    if auxiliaries > MOST_AUXILIARIES:
        raise InputError(f"a gadget has at most {MOST_AUXILIARIES} auxiliaries, not {auxiliaries}")
    seconds = math.inf if timeout is None else _positive(timeout, "timeout")
    effort, deadline = _positive(effort, "effort"), time.monotonic() + seconds
    return gadget_of_rows(n, _rows(n, relation), auxiliaries, effort, deadline=deadline)


def _positive(value: object, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value) > 0:
        raise InputError(f"{what} must be a number above 0, not {value!r}")
    return float(value)


def _rows(n: int, relation: Callable[[Row], object]) -> list[Row]:
    if not callable(relation):
        raise InputError(f"the relation must be a function of a tuple, not {relation!r}")
    rows, has_answered = [], False
    for row in product((0, 1), repeat=n):
        try:
            if answer := relation(row):
                rows.append(row)
        except Exception as error:
            placed = blame(error, *origin(relation))
            cause = f"the relation failed on {row}: {placed.cause}"
            raise InputError(cause, placed.file, placed.line) from error
        has_answered |= answer is not None
    if not has_answered:
        raise InputError("the relation must return True or False, not None", *origin(relation))
    return rows


def gadget_of_rows(
    n: int,
    rows: Sequence[Row],
    auxiliaries: int,
    effort: float,
    given: Sequence[Clause] = (),
    deadline: float = math.inf,
) -> Gadget:
    """The `given` clauses hold in every row, and are in the formula already."""
    search = Search(n, rows, given, Work(effort * _STEPS_PER_EFFORT, deadline))

    def best(stopped: str | None) -> Gadget:
        clauses = sorted(search.best.clauses, key=lambda c: (len(c), [*map(abs, c)], c))
        used = sorted({abs(x) for clause in clauses for x in clause if abs(x) > n})
        number = {sign * v: sign * new for new, v in enumerate(used, n + 1) for sign in (1, -1)}
        renumbered = [[number.get(x, x) for x in clause] for clause in clauses]
        check_gadget(n, rows, [*given, *renumbered])
        return Gadget(renumbered, len(used), search.is_smallest(auxiliaries), stopped)

    try:
        try:
            search.run(auxiliaries)
        except TimeoutError:
            return best("timeout")
        return best(None)
    except KeyboardInterrupt:
        raise Interrupted(best("interrupted")) from None


def check_gadget(n: int, rows: Sequence[Row], clauses: Sequence[Sequence[int]]) -> None:
    """Raise `CheckFailed` unless the clauses allow just the rows, and propagate all they force."""
    variables = max([n, *(abs(x) for clause in clauses for x in clause)])
    models, true = _assignments(variables, partial=False)
    for clause in clauses:
        models &= ~_where_all(models, (true[-x] for x in clause))
    literals = [[v if value else -v for v, value in enumerate(row, 1)] for row in rows]
    for row, own in zip(rows, literals, strict=True):
        if not _where_all(models, (true[x] for x in own)):
            raise CheckFailed(f"the gadget excludes {row}, which the relation allows")

    every, known = _assignments(n, partial=True)
    #: For each literal, the partial assignments that extend to a row with it.
    possible, consistent = dict.fromkeys(known, 0), 0
    not_false = {x: every ^ known[-x] for x in known}
    for own in literals:
        agreeing = _where_all(every, (not_false[x] for x in own))
        consistent |= agreeing
        for x in own:
            possible[x] |= agreeing

    found = dict.fromkeys(true, 0) | known
    conflict, before = 0, None
    while before != (state := (conflict, *found.values())):
        before, missed = state, every ^ (consistent | conflict)
        for x in known:
            missed |= consistent & ~(possible[-x] | found[x])
        if not missed:
            return
        for clause in clauses:
            all_false, at_most_one_left = every, every
            for x in clause:
                at_most_one_left = at_most_one_left & found[-x] | all_false
                all_false &= found[-x]
            conflict |= all_false
            for x in clause:
                found[x] |= at_most_one_left ^ at_most_one_left & found[-x]
    example = [x for x in known if known[x] & missed & -missed]
    raise CheckFailed(f"the gadget propagates less than the relation forces, given {example}")


def _where_all(assignments: int, sets: Iterable[int]) -> int:
    for own in sets:
        assignments &= own
    return assignments


def _assignments(n: int, partial: bool) -> tuple[int, dict[int, int]]:
    """A bit for each assignment: all of them, and for each literal those in which it holds."""
    states, true = 3 if partial else 2, {}
    for v in range(1, n + 1):
        for state, x in enumerate((v, -v)):
            period = "".join("01"[other == state] * states ** (v - 1) for other in range(states))
            true[x] = int(period * states ** (n - v), 2)
    return (1 << states**n) - 1, true
