"""Integers and constraints that an engine takes whole, against brute force."""

import os
from itertools import permutations, product
from random import Random

import pytest

import clausework
from clausework import Builder
from clausework.encodings.constraints.kinds import WHOLE_KINDS, Choices
from clausework.encodings.sizes import size_of
from clausework.errors import Unsupported
from clausework.solvers.engines.in_parts import PartwiseSession
from clausework.solvers.engines.session import engines
from clausework.solvers.engines.shuffling import Shuffle
from clausework.worker.run import Request, Run
from tests.encodings.test_models import random_model, random_sum

EVERY = engines("sat") | engines("z3")
ABLE = [
    pytest.param(e, id=e.name, marks=pytest.mark.skipif(bool(e.missing), reason=str(e.missing)))
    for e in EVERY.values()
    if e.whole
]
SEEDS = range(int(os.environ.get("SEEDS", 8)))


def opened(engine, cnf, seed):
    run = Run(Request(seed=seed % 3))
    is_partwise = cnf.parts and seed % 2 and not cnf.minimises
    return PartwiseSession(engine, cnf, run) if is_partwise else engine.open(cnf, run)


def listed(session, integers, literals, most=10**9):
    """As the decoder reads and excludes them."""
    found = []
    while len(found) < most and (model := session.solve()):
        values = [x.value_in(model) for x in integers]
        found.append((*values, *(int(model[b]) for b in literals)))
        held = [h for x, value in zip(integers, values, strict=True) for h in x.holding(value)]
        session.add([-h for h in held] + [-b if model[b] else b for b in literals])
    return sorted(found)


@pytest.mark.parametrize("engine", ABLE)
def test_the_models_are_the_solutions(engine):
    for seed in SEEDS:
        cnf, integers, expected = random_model(seed, whole=engine.whole)
        found = listed(opened(engine, cnf, seed), integers, [1, 2, 3], most=25)
        assert len(set(found) & expected) == len(found) == min(25, len(expected)), seed


@pytest.mark.parametrize("engine", ABLE)
def test_optima_and_assumptions(engine):
    for seed in SEEDS:
        cnf, integers, expected = random_model(seed + 1000, whole=engine.whole)
        cost = random_sum(Random(seed), 9)
        cnf.minimise(cost([*integers, *(cnf.total([b]) for b in (1, 2, 3))]))
        session = opened(engine, cnf, seed)
        for value in integers[0].values[: seed % 2 * 2]:
            model = (held := integers[0].holding(value)) is not None and session.solve(held)
            assert bool(model) == any(values[0] == value for values in expected), seed
        best = session.optimise(lambda better: None)
        least = min(map(cost, expected), default=None)
        assert (best and cnf.cost_of(best)) == least, seed
        optimal = {values for values in expected if cost(values) == least}
        found = listed(session, integers, [1, 2, 3], most=12)
        assert len(set(found) & optimal) == len(found) == min(12, len(optimal)), seed


def builder(whole):
    cnf = Builder()
    cnf.choices = Choices(whole=whole)
    return cnf


@pytest.mark.parametrize("engine", ABLE)
def test_repeated_and_opposite_literals(engine):
    for seed in SEEDS:
        random, cnf = Random(seed), builder(engine.whole)
        xs = cnf.block("x", range(6))
        draw = [[random.choice(xs) * random.choice([1, -1]) for _ in range(6)] for _ in range(3)]
        a, b, odd = random.randint(1, 4), random.randint(1, 4), random.random() < 0.5
        cnf.at_most(draw[0], a)
        cnf.at_least(draw[1], b)
        cnf.parity(draw[2], odd)
        expected = [
            values
            for values in product((0, 1), repeat=6)
            for n in [[sum(values[abs(x) - 1] == (x > 0) for x in own) for own in draw]]
            if n[0] <= a and n[1] >= b and n[2] % 2 == odd
        ]
        assert listed(opened(engine, cnf, seed), [], xs) == expected, seed


@pytest.mark.parametrize("engine", [e for e in ABLE if "circuit" in e.values[0].whole])
def test_circuits(engine):
    for seed in SEEDS:
        random, cnf = Random(seed), builder(engine.whole)
        pairs = [p for p in product(range(seed % 5 + 1), repeat=2) if random.random() < 0.8]
        cnf.circuit(arcs := cnf.variables("arc", pairs))
        nodes = {node for pair in pairs for node in pair}
        tours = (set(zip(p, p[1:] + p[:1], strict=True)) for p in permutations(nodes))
        expected = {tuple(int(p in tour) for p in pairs) for tour in tours if tour <= set(pairs)}
        assert listed(opened(engine, cnf, seed), [], arcs.values()) == sorted(expected), seed


@pytest.mark.parametrize("engine", [e for e in ABLE if "integer" in e.values[0].whole])
def test_a_large_integer_costs_no_boolean(engine):
    cnf = builder(engine.whole)
    x, y = cnf.integer("x", range(-(10**9), 10**9)), cnf.integer("y", range(0, 10**9, 7))
    cnf.require(x + y == 3)
    cnf.require(x - y >= -30)
    x.literals(), y.literals()
    size = {"variables": 0, "clauses": 0, "whole_integers": 2, "whole_constraints": 2}
    assert size_of(cnf, brief=True) == size
    session = opened(engine, cnf, 1)
    assert listed(session, [x, y], []) == [(-11, 14), (-4, 7), (3, 0)]
    whole = session.whole if engine.kind == "sat" else session._terms.whole
    assert len(whole.unlinked) == 2


def test_nothing_that_reads_only_clauses_can_run():
    cnf = builder(WHOLE_KINDS)
    cnf.at_most(cnf.block("x", range(5)), 2)
    readers = [cnf.clauses, cnf.pieces, lambda: cnf.flat().groups, lambda: Shuffle(cnf, 1)]
    unable = [e for e in EVERY.values() if not e.missing and "integer" not in e.whole]
    for read in [*readers, *(lambda e=e: e.open(cnf, Run()) for e in unable)]:
        with pytest.raises(Unsupported, match="needs clauses"):
            read()


@pytest.mark.parametrize("method", ["z3", "z3:constraints=native", "minicard:constraints=native"])
def test_a_sat_encoding_on_them(method):
    assert clausework.unique("example:nonogram", f"sat/block-position/{method}").status == "unique"


def test_a_table_of_sizes_shows_what_is_whole(tmp_path, without_report):
    from clausework.experiments import tables

    (path := tmp_path / "f.opb").write_text("+2 x1 +3 x2 +1 x3 +2 x4 >= 4 ;")
    runs = clausework.compare([path], ["sat/*/z3:constraints=native"])
    assert tables.sizes(runs)[["clauses", "whole_constraints"]].values.tolist() == [[0, 1]]
