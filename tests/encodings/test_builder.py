from itertools import product
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clausework import Builder
from clausework.encodings.builder import AtMostOne
from clausework.encodings.smt import SmtBuilder
from clausework.solvers.engines.session import engines
from clausework.worker.run import Run

RELATIONS = {"at_most": int.__le__, "at_least": int.__ge__, "exactly": int.__eq__}
LITERALS = st.lists(st.sampled_from([1, 2, 3, 4, -1, -2, -3, -4]), max_size=7)


def builder_of(size, kind=Builder):
    cnf = kind()
    cnf.block("x", range(size))
    return cnf


def assert_admits(cnf, size, wanted, assumed=()):
    """Exactly the assignments to the first variables that `wanted` accepts extend to a model."""
    engine = engines("z3")["z3"] if isinstance(cnf, SmtBuilder) else engines("sat")["minisat22"]
    with engine.open(cnf, Run()) as session:
        for signs in product((1, -1), repeat=size):
            held = [sign * variable for variable, sign in enumerate(signs, 1)]
            assert bool(session.solve([*held, *assumed])) == wanted(set(held)), held


def true_among(literals, held):
    return sum(literal in held for literal in literals)


@pytest.mark.parametrize("relation", RELATIONS)
@pytest.mark.parametrize("encoding", get_args(AtMostOne))
def test_cardinality_at_every_bound(relation, encoding):
    for size in range(7):
        literals = [v if v % 3 else -v for v in range(1, size + 1)]
        for bound in range(-2, size + 3):
            # The spare variable would be the first that a careless auxiliary collides with.
            cnf = builder_of(size + 1)
            getattr(cnf, relation)(iter(literals), bound, encoding)
            assert_admits(
                cnf,
                size + 1,
                lambda held, x=literals, k=bound: RELATIONS[relation](true_among(x, held), k),
            )


@pytest.mark.parametrize("encoding", get_args(AtMostOne))
@given(LITERALS, st.integers(-1, 8), st.sampled_from(list(RELATIONS)))
def test_a_repeated_literal_counts_each_time(encoding, literals, bound, relation):
    cnf = builder_of(4)
    getattr(cnf, relation)(np.array(literals, dtype=np.int64), np.int64(bound), encoding)
    assert_admits(cnf, 4, lambda held: RELATIONS[relation](true_among(literals, held), bound))


@pytest.mark.parametrize("relation", RELATIONS)
def test_cardinality_at_every_bound_in_smt(relation):
    literals = [1, -2, 3, 3]
    for bound in range(-1, 6):
        cnf = builder_of(3, SmtBuilder)
        getattr(cnf, relation)(literals, bound)
        assert_admits(
            cnf, 3, lambda held, k=bound: RELATIONS[relation](true_among(literals, held), k)
        )


@pytest.mark.parametrize("encoding", get_args(AtMostOne))
def test_two_constraints_share_no_auxiliary(encoding):
    cnf = builder_of(8)
    cnf.exactly_one([1, 2, 3, 4], encoding)
    cnf.at_most_one([], encoding)
    cnf.at_most_one([5, 6, 7, 8], encoding)
    assert_admits(
        cnf, 8, lambda held: true_among(range(1, 5), held) == 1 >= true_among(range(5, 9), held)
    )


@given(LITERALS, st.booleans())
def test_gates_and_parity(literals, odd):
    for gate, truth in (("any_of", any), ("all_of", all)):
        cnf = builder_of(4)
        result = getattr(cnf, gate)(literals)
        assert_admits(
            cnf,
            4,
            lambda held, truth=truth: truth(x in held for x in literals) == odd,
            [result if odd else -result],
        )
    cnf = builder_of(4)
    cnf.parity(literals, odd)
    assert_admits(cnf, 4, lambda held: true_among(literals, held) % 2 == odd)


@pytest.mark.parametrize("kind", [Builder, SmtBuilder])
@pytest.mark.parametrize("objective", [[], [1], [1, -2, 3, 3]])
def test_cost_limits(kind, objective):
    for bounds in ([0], [2], range(6), [10**12]):
        cnf = builder_of(3, kind)
        cnf.minimise(objective)
        for bound, limit in zip(bounds, cnf.cost_limits(bounds), strict=True):
            assert_admits(cnf, 3, lambda held, k=bound: true_among(objective, held) <= k, [limit])


@pytest.mark.parametrize("kind", [Builder, SmtBuilder])
def test_without_a_group_the_original_stays_whole(kind):
    cnf = builder_of(4, kind)
    with cnf.group("few", redundant=True):
        cnf.at_most([1, 2, 3, 4], 2)
    cnf.add([1])
    assert cnf.redundancy == {"few": True, "other clauses": False}
    assert_admits(cnf.without(["few"]), 4, lambda held: 1 in held)
    assert_admits(cnf, 4, lambda held: 1 in held and true_among([1, 2, 3, 4], held) <= 2)


def test_branching_extends_one_list_that_no_copy_shares():
    cnf = Builder()
    a, b, c = cnf.block("x", "abc")
    cnf.branch([a])
    order, twin = cnf.decision_order, cnf.copy()
    cnf.branch([-b])
    twin.branch([c])
    assert cnf.decision_order is order
    assert (order, twin.decision_order) == ([a, -b], [a, c])
