from itertools import product

import pytest

from clausework.encodings.builder import Builder
from clausework.solvers.engines.pysat_solvers import BudgetedSession, OutOfConflicts
from clausework.worker.run import Request, Run


def pigeons(holes):
    cnf = Builder()
    sits = cnf.variables("sits", product(range(holes + 1), range(holes)))
    cnf.extend([sits[pigeon, hole] for hole in range(holes)] for pigeon in range(holes + 1))
    for hole in range(holes):
        cnf.at_most_one(sits[pigeon, hole] for pigeon in range(holes + 1))
    return cnf


@pytest.mark.parametrize("engine", ["cadical195", "glucose4"])
def test_a_spent_budget_is_no_answer_and_the_solver_resumes(engine):
    counters = {}
    run = Run(send=lambda kind, payload: counters.update(payload) if kind == "stats" else None)
    with BudgetedSession(engine, pigeons(7), run) as session:
        session.allow(100)
        for _ in range(2):
            with pytest.raises(OutOfConflicts):
                session.solve()
            assert 100 <= counters["conflicts"] < 1000
        session.allow(10**6)
        assert session.solve() is None


def test_blamed_assumptions_are_in_the_formulas_own_variables():
    cnf = Builder()
    a, b, c, *_ = cnf.variables("x", range(9)).values()
    cnf.add([-a, c])
    with BudgetedSession("cadical195", cnf, Run(Request(seed=3))) as session:
        session.allow(100)
        assert session.solve([a, b, -c]) is None
        assert session.blamed([a, b, -c]) == [a, -c]
