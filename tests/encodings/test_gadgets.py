"""Gadgets against brute force and the published sizes (Brain et al., VMCAI 2016)."""

import hashlib
from itertools import combinations, count, product
from random import Random

import pytest

from clausework.encodings import gadget_search
from clausework.encodings.gadgets import check_gadget, gadget
from clausework.errors import CheckFailed, InputError, Interrupted
from clausework.solvers.engines.propagation import UnitPropagator


def number(bits):
    return sum(bit << place for place, bit in enumerate(bits))


def full_adder(x):
    return sum(x[:3]) == number(x[3:])


def multiplier(x):
    return number(x[:2]) * number(x[2:4]) == number(x[4:])


def bit_count(x):
    return sum(x[:4]) + 2 * x[4] == number(x[5:])


def addition(x):
    return (number(x[:3]) + number(x[3:6])) % 8 == number(x[6:])


def rows_of(n, relation):
    return [row for row in product((0, 1), repeat=n) if relation(row)]


def random_rows(n, random):
    share = random.random()
    return rows_of(n, lambda _: random.random() < share)


def partial_assignments(n):
    return ({s * v for v, s in enumerate(signs, 1) if s} for signs in product((0, 1, -1), repeat=n))


def as_literals(rows):
    return [{v if value else -v for v, value in enumerate(row, 1)} for row in rows]


def propagates_all(n, rows, clauses):
    propagator, rows = UnitPropagator(clauses), as_literals(rows)
    for known in partial_assignments(n):
        agreeing, found = [row for row in rows if known <= row], propagator.forced(known)
        ours = None if found is None else {x for x in found if abs(x) <= n}
        if ours != (set.intersection(*agreeing) if agreeing else None):
            return False
    return True


@pytest.mark.parametrize(
    ("n", "relation", "size"),
    [
        *[(5, full_adder, 14), (8, multiplier, 19), (8, bit_count, 76), (9, addition, 96)],
        (8, lambda x: len(set(x)) == 1, 8),  # a cycle of implications, which greed does not find
    ],
)
def test_known_sizes_are_reached_and_proved(n, relation, size):
    found = gadget(n, relation)
    assert (len(found.clauses), found.smallest, found.auxiliaries) == (size, True, 0)


@pytest.mark.parametrize(
    ("n", "relation", "size"),
    [(8, bit_count, 41), (9, addition, 29), (6, lambda x: sum(x) <= 2, 14)],
)
def test_auxiliaries_are_invented(n, relation, size):
    found = gadget(n, relation, 2, effort=0.03)
    assert len(found.clauses) <= size
    assert {abs(x) for clause in found.clauses for x in clause} == set(range(1, n + 3))
    assert (found.smallest, found.auxiliaries, found.stopped) == (False, 2, None)
    assert propagates_all(n, rows_of(n, relation), found.clauses)


def test_no_fewer_clauses_will_do_than_the_smallest():
    random, with_a_choice = Random(0), 0
    for n in [0, 0, 0, 1, 1, 1, 2, 2, *[3] * 25, *[4] * 25]:
        rows = random_rows(n, random)
        found = gadget(n, rows.__contains__)
        assert found.smallest
        assert propagates_all(n, rows, found.clauses)
        implied = [c for c in partial_assignments(n) if all(c & row for row in as_literals(rows))]
        primes = [c for c in implied if not any(other < c for other in implied)]
        if found.clauses and len(primes) <= 12:
            with_a_choice += len(primes) > len(found.clauses)
            fewer = combinations(primes, len(found.clauses) - 1)
            assert not any(propagates_all(n, rows, clauses) for clauses in fewer)
    assert with_a_choice >= 5


def test_the_exact_cover_is_the_smallest():
    random, improved = Random(0), 0
    for _ in range(60):
        sets = {sum(1 << e for e in random.sample(range(14), 4)) for _ in range(14)}
        every, work = gadget_search._union(sets), gadget_search.Work(1e9, float("inf"))
        cover = gadget_search._Cover({own: own for own in sets}, work)
        chosen, is_proved = cover.smallest(greedy := cover.greedy(), 1e9)
        assert is_proved
        assert gadget_search._union(chosen) == every
        assert all(gadget_search._union(c) != every for c in combinations(sets, len(chosen) - 1))
        improved += len(chosen) < len(greedy)
    assert improved


def test_random_relations_with_auxiliaries_are_right_and_repeatable():
    random = Random(1)
    for n, auxiliaries in product((3, 5, 6), (1, 2, 4)):
        rows = random_rows(n, random)
        found = gadget(n, rows.__contains__, auxiliaries, effort=0.003)
        assert propagates_all(n, rows, found.clauses)
        assert found == gadget(n, rows.__contains__, auxiliaries, effort=0.003)
        assert not found.smallest or len(found.clauses) <= 5


def test_too_little_effort_proves_nothing():
    found = gadget(8, lambda x: len(set(x)) == 1, effort=1e-9)
    assert (found.smallest, found.stopped) == (False, None)


def test_the_check_agrees_with_plain_propagation_on_damaged_gadgets():
    random, verdicts = Random(2), set()
    for relation, auxiliaries in ((full_adder, 0), (lambda x: sum(x) <= 1, 1)):
        rows, whole = rows_of(5, relation), gadget(5, relation, auxiliaries, effort=0.003).clauses
        for _ in range(60):
            clauses = random.sample(whole, len(whole) - random.randint(0, 1))
            extra = [v * random.choice((1, -1)) for v in random.sample(range(1, 6), 4)]
            clauses += [extra] * random.randint(0, 1)
            verdicts.add(is_right := propagates_all(5, rows, clauses))
            if is_right:
                check_gadget(5, rows, clauses)
            else:
                with pytest.raises(CheckFailed):
                    check_gadget(5, rows, clauses)
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("rows", "clauses", "message"),
    [
        ([(1, 0), (1, 1)], [[1, 2], [1, -2]], r"propagates less .* given \[\]"),
        ([(0, 0), (0, 1), (1, 0), (1, 1)], [[3, 4], [3, -4], [-3, 4], [-3, -4]], "excludes"),
    ],
)
def test_the_check_sees_what_needs_a_search(rows, clauses, message):
    with pytest.raises(CheckFailed, match=message):
        check_gadget(2, rows, clauses)


def test_a_wrong_gadget_is_never_returned(monkeypatch):
    monkeypatch.setattr(gadget_search._Cover, "smallest", lambda _, found, steps: (found[1:], True))
    with pytest.raises(CheckFailed):
        gadget(5, full_adder)


def test_a_timeout_keeps_the_best_so_far():
    found = gadget(8, bit_count, 2, timeout=1e-9)
    assert (found.stopped, found.smallest) == ("timeout", False)
    assert len(found.clauses) < 153  # all prime implicates


def test_ctrl_c_keeps_the_best_so_far(monkeypatch):
    calls = count()

    def check(_):
        if next(calls) == 400:
            raise KeyboardInterrupt

    monkeypatch.setattr(gadget_search.Work, "check", check)
    with pytest.raises(Interrupted) as raised:
        gadget(8, bit_count, 2)
    found = raised.value.outcome
    assert (found.stopped, found.smallest) == ("interrupted", False)
    assert len(found.clauses) < 76


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": 13}, "at most 12 variables"),
        ({"n": -1}, "n must be a whole number"),
        ({"n": 2.5}, "n must be a whole number"),
        ({"auxiliaries": 5}, "at most 4 auxiliaries"),
        ({"effort": 0}, "effort must be a number above 0"),
        ({"timeout": "1"}, "timeout must be a number above 0"),
        ({"timeout": float("nan")}, "timeout must be a number above 0"),
        ({"relation": [(0, 1)]}, "must be a function"),
        ({"relation": lambda x: None}, "must return True or False"),
        ({"relation": lambda x: x[2]}, r"test_gadgets.py:\d+: .* on \(0, 0\): IndexError"),
        ({"relation": lambda a, b: a}, "missing 1 required"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        gadget(**{"n": 2, "relation": any} | arguments)


def test_the_search_finds_the_same_clauses_in_every_release():
    """Stored certificates with `table=minimal` rest on them."""
    rows = rows_of(7, lambda x: number(x) ** 3 % 11 < 2)
    relations = [(7, rows.__contains__), (8, bit_count), (6, lambda x: sum(x) <= 1)]
    found = [gadget(n, relation, 2, effort=0.01).clauses for n, relation in relations]
    assert hashlib.sha256(repr(found).encode()).hexdigest()[:8] == "3b9d1b0e"
