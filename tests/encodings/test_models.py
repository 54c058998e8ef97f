"""Random models under every option, against brute force on their statement."""

import operator
import os
import subprocess
import sys
from itertools import product
from random import Random

import pytest
from pysat.solvers import Solver

from clausework import Builder, Unsupported
from clausework.encodings.constraints import kinds
from clausework.encodings.constraints.kinds import Choices
from clausework.encodings.formula import Model
from clausework.encodings.integers import Linear
from clausework.encodings.literal_constraints import DEFINITIONS
from tests.support.running import ENVIRONMENT

RELATIONS = [operator.le, operator.lt, operator.ge, operator.gt, operator.eq, operator.ne]


def random_domain(random):
    low = random.randint(-4, 3)
    ranges = [range(low, low + random.randint(1, 5)), range(low + 6, low, -2)]
    return random.choice([*ranges, random.sample(range(-5, 9), random.randint(2, 4))])


def random_sum(random, most):
    """A function of four integers and three zeros or ones, or of the expressions for those."""
    terms = [(random.choice([1, 1, -1, -1, 2, -3, 0]), random.randrange(7)) for _ in range(most)]
    terms, constant = terms[: random.randint(1, most)], random.randint(-3, 3)
    return lambda xs: sum(weight * xs[i] for weight, i in terms) + constant


def random_rule(random):
    """How to state it, and whether values satisfy it."""
    kind, b = random.randrange(11), random.randrange(3)
    left, right = random_sum(random, random.choice([1, 1, 2, 5])), random_sum(random, 1)
    relation, sums = random.choice(RELATIONS), [random_sum(random, 2) for _ in range(4)]
    if random.random() < 0.3:
        right = lambda xs, number=random.randint(-3, 4): number  # noqa: B008, E731

    def condition(xs):
        return relation(left(xs), right(xs))

    def items(xs, n=3):
        return [each(xs) for each in sums[:n]]

    rows = [tuple(random.choices(range(-3, 4), k=3)) for _ in range(120)]
    steps = {(s, v): random.randrange(2) for s in range(2) for v in range(-6, 7) if (s + v) % 5}
    if kind <= 1:
        return lambda cnf, xs, bs: cnf.require(condition(xs)), condition
    if kind <= 3:
        return (
            lambda cnf, xs, bs: cnf.require(condition(xs), when=-bs[b]),
            lambda v: v[4 + b] or condition(v),
        )
    if kind <= 5:
        return (
            lambda cnf, xs, bs: cnf.add([-cnf.xor(bs[b], cnf.define(condition(xs)))]),
            lambda v: v[4 + b] == condition(v),
        )
    return [
        (lambda cnf, xs, bs: cnf.all_different(items(xs)), lambda v: len(set(items(v))) == 3),
        (lambda cnf, xs, bs: cnf.table(items(xs), rows), lambda v: tuple(items(v)) in rows),
        (
            lambda cnf, xs, bs: cnf.regular(items(xs, 2), steps, 0, [1]),
            lambda v: steps.get((steps.get((0, items(v)[0])), items(v)[1])) == 1,
        ),
        (
            lambda cnf, xs, bs: cnf.lex(items(xs, 2), items(xs, 4)[2:]),
            lambda v: items(v, 2) <= items(v, 4)[2:],
        ),
        (lambda cnf, xs, bs: cnf.at_most_one(bs), lambda v: sum(v[4:]) <= 1),
    ][kind - 6]


def random_model(seed, **more):
    """The builder, its integers and literals, and the solutions. Some rules lie in parts."""
    random, cnf = Random(seed), Builder()
    names = {kind: random.choice(kinds.encoding_names(kind)) for kind in kinds.KINDS}
    given = {kind: name for kind, name in names.items() if random.random() < 0.5}
    cnf.choices = Choices(given, frozenset({"dropped"}), **more)
    domains = [random_domain(random) for _ in range(4)]
    integers, literals = [*cnf.integers("x", dict(enumerate(domains))).values()], [1, 2, 3]
    cnf.block("b", range(3))
    xs = [*integers, *(cnf.total([literal]) for literal in literals)]
    rules = {}
    for place in random.choices(["common", "common", "dropped", "a", "b"], k=4):
        rules.setdefault(place, []).append(random_rule(random))
    for place, own in rules.items():
        with cnf.part(place) if place in "ab" else cnf.group(place):
            for state, _ in own:
                state(cnf, xs, literals)
                if random.random() < 0.2:
                    cnf.finish()
    for x in integers:
        x.literals()

    def hold(place, values):
        return all(holds(values) for _, holds in rules.get(place, ()))

    parts = [place for place in "ab" if place in rules] or ["common"]
    expected = {
        values
        for values in product(*domains, *[(0, 1)] * 3)
        if hold("common", values) and any(hold(place, values) for place in parts)
    }
    return cnf.without(["dropped"]), integers, expected


def models(clauses, cnf, integers):
    """Each model once for its projection, which is how a counter sees them."""
    shown = sorted({1, 2, 3, *(abs(literal) for x in integers for literal in x.literals())})
    with Solver("minisat22", [*clauses, [top := cnf.variable_count + 1, -top]]) as solver:
        while solver.solve():
            model = Model(solver.get_model())
            values = [x.value_in(model) for x in integers]
            assert all(
                model[h] for x, v in zip(integers, values, strict=True) for h in x.holding(v)
            )
            yield (*values, *(int(model[b]) for b in (1, 2, 3)))
            solver.add_clause([-v if model[v] else v for v in shown])


@pytest.mark.parametrize(
    "seeds", [range(150), pytest.param(range(150, 1500), marks=pytest.mark.full)], ids=str
)
def test_the_models_are_the_solutions(seeds):
    refusals = []
    for seed in seeds:
        try:
            cnf, integers, expected = random_model(seed)
        except Unsupported as refusal:
            refusals.append(str(refusal))
            continue
        assert sorted(models(cnf.clauses(), cnf, integers)) == sorted(expected), seed
    assert len(refusals) <= len(seeds) // 50
    assert all("table=minimal takes at most" in refusal for refusal in refusals)


def restated(cnf, constraints, clauses, integers):
    """The solutions that an engine would find, if it understood the plain data."""
    again = Builder()
    again.variable_count = cnf.variable_count
    again.extend(clauses)
    twins = {}
    for x, values, asked, spelt in cnf.representations.whole():
        twins[x] = twin = again.integer(x.name, values)
        for (relation, value), literal in asked.items():
            same = again.define(twin <= value if relation == "<=" else twin == value)
            again.add([-again.xor(literal, same)])
        if spelt:
            again.require(twin == again.total(spelt.literals, spelt.weights) + spelt.least)

    def twinned(xs):
        return [twins[x.base] * x.factor + x.offset for x in xs]

    for c, _, selector in constraints:
        assert selector is None
        match c.kind:
            case "linear":
                terms = [(weight, twins[x]) for weight, x in c.integers]
                again.state(Linear(terms, c.literals, c.relation, c.bound, c.when))
            case "cardinality":
                again.at_most(c.literals, c.bound)
            case "xor":
                again.parity(c.literals, c.odd)
            case "all-different":
                again.all_different(twinned(c.xs))
            case "table":
                again.table(twinned(c.xs), c.rows)
            case "regular":
                again.regular(twinned(c.xs), c.transitions, c.start, c.accepting)
            case "lex":
                again.lex(twinned(c.xs), twinned(c.ys))
    return sorted(models(again.clauses(), again, integers))


@pytest.mark.parametrize(
    "whole", [kinds.WHOLE_KINDS, {"integer", "linear"}, {"linear"}, {"cardinality", "xor"}]
)
def test_whole_constraints_and_clauses_together_say_the_same(whole):
    kept = set()
    for seed in range(int(os.environ.get("SEEDS", 30))):
        cnf, integers, expected = random_model(seed, whole=frozenset(whole))
        kept |= {stated.constraint.kind for stated in cnf.kept}
        if "integer" not in whole:
            cnf.representations.whole = list
        clauses = [clause for group in cnf.written_groups for clause in group]
        assert restated(cnf, cnf.kept, clauses, integers) == sorted(expected), seed
    assert kept == set(whole) - {"integer", "circuit"}


def test_the_record_and_the_plain_clauses_are_the_same_formula():
    for seed in range(60):
        cnf, integers, expected = random_model(seed, records=True)
        assert list(cnf.clauses()) == list(random_model(seed)[0].clauses())
        if not cnf.parts:
            defining = [c for group in cnf.groups if group.name == DEFINITIONS for c in group]
            clauses = [*cnf.plain_clauses(), *defining]
            assert restated(cnf, cnf.record, clauses, integers) == sorted(expected), seed


def test_a_recorded_constraint_leaves_no_plain_clause():
    cnf = Builder()
    cnf.choices = Choices(records=True)
    xs = cnf.block("x", range(8))
    cnf.exactly_one(xs, "seqcounter")
    cnf.parity(xs, odd=True)
    cnf.require(cnf.integer("y", range(9)) == cnf.total(xs))
    assert list(cnf.plain_clauses()) == [list(xs)]
    assert [stated.constraint.kind for stated in cnf.record] == ["cardinality", "xor", "linear"]


def test_a_bound_on_an_objective_keeps_just_the_cheaper_solutions():
    for seed in range(int(os.environ.get("SEEDS", 60))):
        cnf, integers, expected = random_model(seed)
        cost, bound = random_sum(Random(seed), 4), Random(seed).randint(-6, 6)
        cnf.minimise(cost([*integers, *(cnf.total([literal]) for literal in (1, 2, 3))]))
        within = sorted(values for values in expected if cost(values) <= bound)
        assert sorted(models((flat := cnf.flat(bound)).clauses(), flat, integers)) == within, seed


def test_the_formula_does_not_depend_on_the_order_of_hashes():
    script = """if True:
        import hashlib
        from tests.encodings.test_models import Builder, kinds, random_model
        cnf = Builder()
        for name in kinds.encoding_names("circuit"):
            cnf.circuit(cnf.variables("arc", [(u, v) for u in "abcde" for v in "abcde"]), name)
        steps = {(s, v): "abc"[(ord(s) + v) % 3] for s in "abc" for v in range(3)}
        xs = cnf.integers("x", dict.fromkeys("pqrs", {0, 1, 2}))
        cnf.regular(xs.values(), steps, "a", {*"ab"})
        formulas = [cnf, *(random_model(seed)[0] for seed in range(15))]
        print(hashlib.sha256(str([list(f.clauses()) for f in formulas]).encode()).hexdigest())
    """
    digests = {
        subprocess.check_output(
            [sys.executable, "-c", script], env={**ENVIRONMENT, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(digests) == 1
