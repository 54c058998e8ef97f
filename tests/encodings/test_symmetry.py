"""Lex-leader clauses, and finding and checking a formula's symmetries, against brute force."""

import json
from dataclasses import dataclass, replace
from itertools import combinations, permutations, product
from random import Random

import pytest
from pysat.solvers import Solver

import clausework
from clausework import Builder
from clausework.encodings.constraints.kinds import Choices
from clausework.encodings.symmetry.checking import Statements
from clausework.encodings.symmetry.lex_leader import FOUND, SymmetryBreaking, lex_leader_clauses
from clausework.errors import InputError, Unsupported
from clausework.methods.formula_building import symmetry_in_words
from clausework.methods.names import resolve
from clausework.puzzles.dimacs import Dimacs
from clausework.puzzles.families import family_of
from clausework.worker.run import Request, Run
from tests.support import symmetric
from tests.support.running import run_here

AS_IS = "sat/as-is:symmetry-breaking=found"


@pytest.fixture
def finding():
    return pytest.importorskip("clausework.encodings.symmetry.finding", exc_type=ImportError)


def signed_permutation(rng, n):
    some = rng.sample(range(1, n + 1), rng.randint(1, n))
    images = [x * rng.choice((1, 1, 1, -1)) for x in some[1:] + some[:1]]
    return {x: image for x, image in zip(some, images, strict=True) if x != image}


def image(permutation, literal):
    return permutation.get(abs(literal), abs(literal)) * (1 if literal > 0 else -1)


def assignments(n):
    return product(*((v, -v) for v in range(1, n + 1)))


def built(puzzle, method):
    """The formula before breaking, its decoder, and the record."""
    method, run = resolve(method, family_of(puzzle).name), Run(Request("encode"))
    plain = replace(method.with_options({"symmetry-breaking": False}), records=True)
    return *plain.encode(puzzle, run), method.encode(puzzle, run).formula.symmetry_breaking


@pytest.mark.parametrize("seed", symmetric.seeds(20, 200))
def test_the_clauses_keep_just_the_models_that_come_no_later_than_their_images(seed):
    rng = Random(seed)
    order = [x * rng.choice((1, -1)) for x in rng.sample(range(1, 6), rng.randint(3, 5))]
    record = SymmetryBreaking(FOUND, order, [signed_permutation(rng, 5) for _ in "ab"], 9, 5)
    assert SymmetryBreaking.from_json(json.loads(json.dumps(record.to_json()))) == record
    with Solver(name="m22", bootstrap_with=lex_leader_clauses(record)[1]) as solver:
        for model in assignments(5):
            word, *images = (
                [image(each, x) in model for x in order] for each in ({}, *record.permutations)
            )
            assert solver.solve(model) == (word <= min(images))


@pytest.mark.parametrize(
    "change",
    [
        {"order": [0]},
        {"order": [3]},
        {"order": "12"},
        {"source": "x"},
        {"depth": 1.5},
        {"permutations": [[[1, 2]]]},
        {"permutations": [[[-1, 2], [2, -1]]]},
        {"definitions": [[2, [True]]]},
        {"more": 1},
    ],
)
def test_a_malformed_record_is_refused(change):
    data = SymmetryBreaking(FOUND, [1, 2], [{1: 2, 2: 1}], 9, 2).to_json()
    with pytest.raises(InputError, match="malformed"):
        SymmetryBreaking.from_json(data | change)


def symmetric_clauses(rng, n):
    generators = [signed_permutation(rng, n) for _ in range(rng.randint(1, 2))]
    clauses = [
        frozenset(x * rng.choice((1, -1)) for x in rng.sample(range(1, n + 1), rng.randint(2, 4)))
        for _ in range(rng.randint(1, 3))
    ]
    for clause in clauses:
        clauses += {frozenset(image(g, x) for x in clause) for g in generators} - set(clauses)
    return [sorted(clause) for clause in clauses]


@pytest.mark.parametrize("seed", symmetric.seeds(12, 200))
def test_found_symmetries_change_no_answer_of_a_file(finding, seed):
    rng = Random(seed)
    clauses, weights = symmetric_clauses(rng, n := 6), rng.choices((1, 1, 1, 2), k=6)
    soft = {"soft": [[-v] for v in range(1, n + 1)], "weights": weights} if seed % 2 else {}
    show = [1, 2, 3] if seed % 4 == 2 else None
    puzzle = Dimacs(n, clauses, **soft, show=show)
    costs = {
        model: sum(w for w, x in zip(weights, model, strict=True) if x > 0) if soft else 0
        for model in assignments(n)
        if all(set(model).intersection(clause) for clause in clauses)
    }
    best = {model[: 3 if show else n] for model in costs if costs[model] == min(costs.values())}
    outcome = run_here(puzzle, AS_IS, limit=1)
    assert [each.cost or 0 for each in outcome.solutions] == sorted(costs.values())[:1]
    counted = run_here(puzzle, AS_IS, "count")
    assert (counted.count, counted.learnt["no_effect"]) == (len(best), "symmetry-breaking")
    formula, _, record = built(puzzle, AS_IS)
    assert ("no_effect" in outcome.learnt) == (record is None)
    assert record is None or Statements(formula).justify(record)
    for each in record.permutations if record else ():
        moved = {tuple(sorted((image(each, x) for x in m), key=abs)): c for m, c in costs.items()}
        assert moved == costs
        assert all((x in show) == (abs(each[x]) in show) for x in (each if show else ()))


def random_model(seed):
    """Constraints of each kind, stated for all images under a group on the keys."""
    rng = Random(seed)
    n, k = rng.choice([(3, 3), (4, 2), (4, 3), (3, 4)])
    group = symmetric.elements(symmetric.random_generators(rng, range(n)), range(n))
    rules, rows = [], rng.sample(list(product(range(k), repeat=2)), k * k - 1)
    for _ in range(rng.randint(1, 2)):
        kind, keys, bound = rng.choice(list(RULES)), rng.sample(range(n), 3), rng.randrange(k + 1)
        rules += dict.fromkeys((kind, tuple(map(each.get, keys)), bound) for each in group)
    has_cost = rng.random() < 0.4

    class Model:
        def domains(self):
            return dict.fromkeys(range(n), range(k))

        def fault(self, x):
            held = (RULES[kind][0](*map(x.get, keys), bound, rows) for kind, keys, bound in rules)
            return None if all(held) else "a rule is broken"

    if has_cost:
        Model.cost = lambda self, x: sum(x.values()) + seed % 2 * x[0]
    puzzle = clausework.family("model")(dataclass(frozen=True)(Model))()

    @clausework.encoding("model", "plain")
    def plain(puzzle, cnf):
        x = cnf.integers("x", puzzle.domains())
        for kind, keys, bound in rules:
            RULES[kind][1](cnf, *map(x.get, keys), bound, rows)
        if has_cost:
            cnf.minimise(sum(x.values()) + seed % 2 * x[0])
        for value in range(k if seed % 5 == 0 else 0):
            with cnf.part(value):
                cnf.add(cnf.define(each == value) for each in x.values())
        return x

    every = (dict(enumerate(values)) for values in product(range(k), repeat=n))
    return puzzle, [x for x in every if not puzzle.fault(x)]


def zeros(cnf, *xs):
    return [cnf.define(x == 0) for x in xs]


#: What each means, and how it is stated.
RULES = {
    "differ": (lambda a, b, *_: a != b, lambda cnf, a, b, *_: cnf.require(a != b)),
    "offset": (
        lambda a, b, c, n, _: a != b + n,
        lambda cnf, a, b, c, n, _: cnf.require(a != b + n),
    ),
    "sum": (
        lambda a, b, c, n, _: a + 2 * b - c >= n,
        lambda cnf, a, b, c, n, _: cnf.require(a + 2 * b - c >= n),
    ),
    "no sum": (
        lambda a, b, c, n, _: a + b + c != n,
        lambda cnf, a, b, c, n, _: cnf.require(a + b + c != n),
    ),
    "equal if": (
        lambda a, b, c, n, _: a == b or c > n - 1,
        lambda cnf, a, b, c, n, _: cnf.require(a == b, when=c <= n - 1),
    ),
    "all differ": (
        lambda a, b, c, *_: len({a, b, c}) == 3,
        lambda cnf, a, b, c, *_: cnf.all_different([a, b, c]),
    ),
    "table": (
        lambda a, b, c, n, rows: (a, b) in rows,
        lambda cnf, a, b, c, n, rows: cnf.table([a, b], rows),
    ),
    "lex": (
        lambda a, b, c, n, _: (a, b) <= (n, c),
        lambda cnf, a, b, c, n, _: cnf.lex([a, b], [n, c]),
    ),
    "regular": (
        lambda a, b, *_: (a, b) != (1, 0),
        lambda cnf, a, b, *_: cnf.regular(
            [a, b],
            {(s, v): v == 1 for s in (False, True) for v in range(s, 4)},
            False,
            [False, True],
        ),
    ),
    "at most": (
        lambda a, b, c, *_: (a, b, c).count(0) <= 1,
        lambda cnf, a, b, c, *_: cnf.at_most(zeros(cnf, a, b, c), 1),
    ),
    "parity": (
        lambda a, b, c, n, _: (a, b, c).count(0) % 2 == n % 2,
        lambda cnf, a, b, c, n, _: cnf.parity(zeros(cnf, a, b, c), n % 2),
    ),
}


@pytest.mark.parametrize("seed", symmetric.seeds(24, 400))
def test_found_symmetries_of_constraints_keep_a_solution_of_each_orbit(finding, seed):
    puzzle, solutions = random_model(seed)
    method = f"sat/plain:integer={('auto', 'order', 'direct', 'log')[seed % 4]}"
    method += ":symmetry-breaking=found"
    cost = getattr(puzzle, "cost", lambda x: 0)
    found = run_here(puzzle, method, limit=1).solutions
    assert list(map(cost, found)) == sorted(map(cost, solutions))[:1]
    formula, decoder, record = built(puzzle, method)
    if record is None:
        return
    statements = Statements(formula)
    assert statements.justify(record)
    assert SymmetryBreaking.from_json(json.loads(json.dumps(record.to_json()))) == record
    own = {key: statements.indicators[x.index] for key, x in decoder.variables.items()}
    costs = {frozenset(own[key][v] for key, v in x.items()): cost(x) for x in solutions}
    for each in record.permutations:
        assert {frozenset(image(each, x) for x in held): c for held, c in costs.items()} == costs


def test_the_check_refuses_what_is_no_symmetry():
    cnf = Builder()
    cnf.choices = Choices(records=True)
    x = cnf.block("x", range(6))
    cnf.at_most(x[:5], 2, encoding="seqcounter")
    cnf.add(x[2:])
    cnf.minimise(x[:4], [1, 1, 1, 2])
    statements = Statements(cnf)
    swaps = [(a, b) for a, b in combinations(x, 2) if statements.has_symmetry({a: b, b: a})]
    assert swaps == [(1, 2)]
    assert not statements.has_symmetry({7: -7})  # a counter's variable is in no statement
    assert not statements.has_symmetry({1: 2})
    record = SymmetryBreaking(FOUND, [1, 2], [{1: 2, 2: 1}], 9, cnf.variable_count)
    assert statements.justify(record)
    assert not statements.justify(replace(record, variable_count=6))
    assert not statements.justify(replace(record, definitions={1: None}))


def test_a_counter_whose_variable_is_used_elsewhere_is_read_as_clauses():
    cnf = Builder()
    cnf.choices = Choices(records=True)
    cnf.at_most(x := cnf.block("x", range(5)), 2, encoding="seqcounter")
    assert Statements(cnf).has_symmetry({1: 2, 2: 1})
    cnf.add([-(x[-1] + 1)])
    assert not Statements(cnf).has_symmetry({1: 2, 2: 1})


def test_the_nodes_of_a_circuit_and_large_integers_can_move(finding):
    @clausework.family("tour")
    class Tour:
        def domains(self):
            return dict.fromkeys(permutations(range(5), 2), range(2)) | {
                0: range(999),
                1: range(999),
            }

        def fault(self, values):
            return None

    @clausework.encoding("tour", "plain")
    def plain(puzzle, cnf):
        cnf.circuit(arc := cnf.variables("arc", permutations(range(5), 2)))
        y = cnf.integers("y", {0: range(999), 1: range(999)}, "log")
        cnf.require(y[0] + y[1] == 1500)
        return arc | y

    words = symmetry_in_words(resolve("sat/plain", "tour"), Tour(), Run())
    assert "the first and second index of `arc` are interchangeable together" in words
    assert any("y[0]" in sentence for sentence in words), words


def test_it_says_what_it_found_in_the_users_names(finding):
    cycle = symmetric.colouring()(5, ((0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (0, 4)), 3)
    outcome = run_here(cycle, "sat/differ:integer=log:symmetry-breaking=found", limit=1)
    assert outcome.learnt["symmetry"].split("; ") == [
        "the index of `colour` is interchangeable among 1 and 3",
        "the values of `colour` are interchangeable",
    ]
    assert symmetry_in_words(resolve("sat/as-is", "dimacs"), Dimacs(2, [[1], [1, 2]]), Run()) == []


def test_a_shuffled_ramsey_formula_is_refuted_quickly(finding):
    rng, puzzle = Random(1), symmetric.ramsey()(14, 3, 5)
    number = dict(zip(rng.sample(puzzle.atoms(), 91), range(1, 92), strict=True))
    clauses = [[-number[e] if x else number[e] for e in edges] for edges, x in puzzle.cliques()]
    shuffled = Dimacs(91, rng.sample(clauses, len(clauses)))
    assert run_here(shuffled, AS_IS, limit=1, max_conflicts=5000).status == "unsolvable"


def test_the_budget_bounds_the_search_and_what_it_leaves_is_true(finding):
    formula, decoder, _ = built(Dimacs(60, [range(1, 61)]), AS_IS)
    whole, cut, none = (finding.find_symmetry(formula, decoder, n) for n in (10**7, 10**5, 10))
    assert (len(whole.breaking.order), whole.doubt) == (60, None)
    assert 1 < len(cut.breaking.order) < 60
    assert "cut short" in cut.in_words()[-1]
    assert Statements(formula).justify(cut.breaking)
    assert none.in_words() == ["none was found", "the formula is too large to search"]


@pytest.mark.parametrize("clauses", [[], [[]], [[1], [2], [-3]]])
def test_there_is_nothing_to_break_where_nothing_is_open(finding, clauses):
    outcome = run_here(Dimacs(3, clauses), AS_IS, limit=1)
    assert (outcome.status.answered, outcome.learnt["symmetry"]) == (True, "none was found")


def test_constraints_that_an_engine_takes_whole_are_searched_too(finding):
    clique = symmetric.colouring()(5, tuple(combinations(range(5), 2)), 4)
    method = "sat/differ:symmetry-breaking=found/minicard:constraints=native"
    outcome = run_here(clique, method, limit=1)
    assert (outcome.status, "no_effect" in outcome.learnt) == ("unsolvable", False)


def test_found_takes_the_place_of_an_encodings_own_breaking(finding):
    board = clausework.Berlekamp(["110", "011", "000"])
    outcome = run_here(board, "sat/per-bulb:symmetry-breaking=found", limit=1)
    assert outcome.solutions[0].lit == clausework.solve(board).solutions[0].lit
    assert "no_effect" not in outcome.learnt


def test_without_igraph_it_names_the_extra(monkeypatch):
    monkeypatch.setattr("clausework.methods.formula_setup.find_spec", lambda name: None)
    with pytest.raises(Unsupported, match="pip install igraph"):
        resolve(AS_IS, "dimacs").admit(Dimacs(1, []), "solve")
