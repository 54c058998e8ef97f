"""CaDiCaL 3's `factor` adds variables of its own, and must change no answer."""

from contextlib import contextmanager
from itertools import combinations, permutations, product
from random import Random

import pytest

import clausework
from clausework.encodings.builder import Builder
from clausework.methods.names import resolve
from clausework.worker.run import Request, Run

#: So that even small formulas get new variables.
EAGER = "cadical300:factor=1:factordelay=0:factorthresh=0:inprobeint=1"
SEATS = range(8)


def seating():
    cnf = Builder()
    at = cnf.variables("at", list(product(SEATS, SEATS)))
    for i in SEATS:
        cnf.add([at[i, j] for j in SEATS])
        cnf.extend([-at[a, i], -at[b, i]] for a, b in combinations(SEATS, 2))
    return cnf, at


@contextmanager
def factored(cnf, at, seed):
    """A session in which a pigeonhole question has made the solver add variables."""
    engine = resolve(f"sat/order/{EAGER}", "nonogram").engine
    with engine.open(cnf, Run(Request(seed=seed))) as session:
        assert session.solve([-at[i, 0] for i in SEATS]) is None
        assert session._solver._solver.nof_vars() > session.variable_count
        yield session


@pytest.mark.parametrize("seed", [0, 1])
def test_every_model_is_listed_once(seed):
    (cnf, at), found = seating(), []
    with factored(cnf, at, seed) as session:
        while model := session.solve([at[i, i] for i in (5, 6, 7)]):
            found.append(tuple(j for i, j in at if model[at[i, j]]))
            session.add([-x for x in at.values() if model[x]])
    assert sorted(found) == [(*first, 5, 6, 7) for first in permutations(range(5))]


@pytest.mark.parametrize("card", ["totalizer", "seqcounter"])
@pytest.mark.parametrize("strategy", ["linear", "bisection"])
def test_counters_get_variables_beyond_the_solvers_own(card, strategy):
    random, (cnf, at) = Random(card + strategy), seating()
    cost = {key: random.choice((0, 1, 1, 1, 2, 2)) for key in at}
    cnf.minimise(cnf.total(list(at.values()), list(cost.values())))
    least = min(sum(map(cost.get, enumerate(order))) for order in permutations(SEATS))
    with factored(cnf, at, 3) as session:
        session.prefer(list(at.values()))
        assert cnf.cost_of(session.optimise(lambda _: None, card, strategy)) == least
        assert cnf.cost_of(session.solve()) == least


@pytest.mark.parametrize(
    ("family", "size", "encoding"),
    [("jigsaw", 3, "tiles"), ("berlekamp", 8, "prefix-bounds"), ("berlekamp", 5, "per-bulb")],
)
def test_tasks_answer_as_without_it(family, size, encoding):
    puzzle = clausework.generate(family, size, 1)
    for seed, ask in enumerate((clausework.solve, clausework.unique, clausework.count)):
        ours, plain = (ask(puzzle, f"sat/{encoding}/{e}", seed=seed) for e in (EAGER, "minisat22"))
        assert (ours.status, ours.count, ours.reason) == (plain.status, plain.count, plain.reason)
        if family == "berlekamp":
            assert ours.solutions[0].lit == plain.solutions[0].lit


def test_it_is_refused_in_explain_and_with_a_declared_order():
    with pytest.raises(clausework.Unsupported, match="the variables that factor adds"):
        clausework.explain("example:nonogram", f"sat/order/{EAGER}")
    engine = resolve(f"sat/order/{EAGER}:branching=declared", "nonogram").engine
    with pytest.raises(clausework.Unsupported, match="only with factor=0"):
        engine.admit()


def test_a_certificate_does_not_rest_on_it(tmp_path):
    clausework.unique("example:nonogram", f"sat/order/{EAGER}", proof=tmp_path / "proof")
    assert clausework.verify("example:nonogram", tmp_path / "proof")
