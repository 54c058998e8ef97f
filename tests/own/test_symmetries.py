"""Declared symmetries: counting, breaking and auditing them."""

from dataclasses import dataclass, replace
from itertools import combinations, product
from math import factorial, perm
from random import Random

import pytest

import clausework
from clausework.encodings.symmetry import declared_breaking, is_declared
from clausework.experiments.reporting.remarks import unequal_help
from clausework.methods.names import resolve
from clausework.trust.auditing.correctness import Subject
from clausework.trust.auditing.trials import Case
from clausework.worker.run import Request, Run
from tests.support import symmetric
from tests.support.running import needs_ganak, run_here

UP_TO = "up-to-symmetry"


def random_family(seed):
    """Its solutions are some orbits of a random group, which moves keys and values."""
    rng = Random(seed)
    n, k = rng.choice([(5, 2), (4, 3), (3, 4), (2, 5)])
    pairs = list(product(range(n), range(k)))
    generators = []
    for _ in range(rng.randint(1, 3)):
        keys, values = (
            rng.choice([{}, *symmetric.random_generators(rng, range(size))]) for size in (n, k)
        )
        where = range(n) if rng.random() < 0.8 else [0]
        generators.append(
            {(x, v): (keys.get(x, x), values.get(v, v) if x in where else v) for x, v in pairs}
        )
    orbits, left = [], {frozenset(enumerate(each)) for each in product(range(k), repeat=n)}
    while left:
        orbit = [min(left, key=sorted)]
        left -= {orbit[0]}
        for known in orbit:
            orbit += (new := {frozenset(map(g.get, known)) for g in generators} & left)
            left -= new
        orbits.append(orbit)
    kept = rng.sample(orbits, min(len(orbits), rng.choice([0, 1, 1, 2, 5, 9])))
    costs = {each: rng_cost for orbit in kept for rng_cost in [rng.randrange(2)] for each in orbit}
    has_cost, has_parts = rng.random() < 0.4, rng.random() < 0.3

    class Orbits:
        def domains(self):
            return dict.fromkeys(range(n), range(k))

        def fault(self, values):
            return None if frozenset(values.items()) in costs else "no such row"

        def symmetries(self):
            return [(lambda *pair, g=g: g[pair]) if seed % 3 == 0 else g for g in generators]

    if has_cost:
        Orbits.cost = lambda self, values: costs.get(frozenset(values.items()), 0)
    family = clausework.family("orbits")(dataclass(frozen=True)(Orbits))

    @clausework.encoding("orbits", "rows")
    def rows(puzzle, cnf, some=False):
        xs, cost = cnf.integers("x", puzzle.domains()), cnf.integer("cost", range(2))
        listed = [each for orbit in kept for each in (orbit[-2:] if some else orbit)]
        table = [[*(v for _, v in sorted(each)), costs[each]] for each in listed]
        if some:
            cnf.breaks_symmetry("all but two")
        if has_parts:
            for half in range(2):
                with cnf.part(half):
                    cnf.table([*xs.values(), cost], table[half::2])
        else:
            cnf.table([*xs.values(), cost], table)
        if has_cost:
            cnf.minimise(cost)
        return xs

    @clausework.solver("orbits", "listed")
    def listed(puzzle, run):
        return (dict(each) for orbit in best for each in orbit)

    least = min(costs.values(), default=0)
    best = [orbit for orbit in kept if not has_cost or costs[orbit[0]] == least]
    return family(), best


def methods(seed, engine=""):
    rows = f"sat/rows:integer={('order', 'direct', 'log')[seed // 3 % 3]}"
    options = ("", ":symmetry-breaking=true", ":some=true", ":some=true:symmetry-breaking=true")
    return [f"{rows}{option}{engine}" for option in options]


@pytest.mark.parametrize("seed", symmetric.seeds(3, 40))
def test_every_task_agrees_with_the_listed_orbits(seed):
    puzzle, orbits = random_family(seed)
    every = {each for orbit in orbits for each in orbit}
    for method in (*methods(seed), "native/listed"):
        for convention, count in (("solutions", len(every)), (UP_TO, len(orbits))):
            assert run_here(puzzle, method, "count", convention=convention).count == count
            status = run_here(puzzle, method, "unique", convention=convention, limit=2).status
            assert status.value == ("unsolvable", "unique", "multiple")[min(count, 2)]
        listed = [frozenset(each.items()) for each in run_here(puzzle, method).solutions]
        assert (set(listed), len(listed)) == (every, len(every))


@needs_ganak
@pytest.mark.parametrize("seed", symmetric.seeds(1, 12))
def test_a_model_counter_agrees_with_them(seed):
    puzzle, orbits = random_family(seed)
    for method in methods(seed, "/ganak")[1:3]:
        assert run_here(puzzle, method, "count").count == sum(map(len, orbits))
        assert run_here(puzzle, method, "count", convention=UP_TO).count == len(orbits)


PATH = tuple((v, v + 1) for v in range(4))


@pytest.mark.parametrize(
    "method",
    [
        "sat/differ:symmetry-breaking=true",
        "sat/differ:integer=log:symmetry-breaking=true",
        "sat/differ:own=right",
        "sat/differ:own=silent",
        "sat/differ:own=silent:symmetry-breaking=true",
        pytest.param("sat/differ/ganak", marks=[needs_ganak, pytest.mark.full]),
        pytest.param("sat/differ:own=right/ganak", marks=needs_ganak),
    ],
)
def test_twenty_colours_are_counted_without_listing_an_orbit(method):
    path = symmetric.colouring()(5, PATH, 20)
    assert run_here(path, method, "count").count == 20 * 19**4
    assert run_here(path, method, "count", convention=UP_TO).count == 15  # a Bell number


@needs_ganak
def test_a_model_counter_counts_the_orbits_of_interchangeable_colours_without_listing_them():
    outcome = run_here(
        symmetric.colouring()(7, (), 7), "sat/differ/ganak", "count", convention=UP_TO
    )
    assert (outcome.count, "counted_by" in outcome.learnt) == (877, False)  # a Bell number


def test_a_large_orbit_is_unique_up_to_symmetry_with_no_option():
    clique = symmetric.colouring()(8, tuple(combinations(range(8), 2)), 20)
    assert run_here(clique, "sat/differ", "unique", convention=UP_TO, limit=2).status == "unique"
    assert run_here(clique, "sat/differ:symmetry-breaking=true", "count").count == perm(20, 8)


def test_the_published_numbers_of_ramsey_graphs():
    ramsey, method = symmetric.ramsey(), "sat/cliques:symmetry-breaking=true"
    # McKay's collection has 9 graphs for (3, 4) on 7 vertices, and one for (3, 5) on 13.
    assert run_here(ramsey(7, 3, 4), "sat/cliques", "count", convention=UP_TO).count == 9
    assert run_here(ramsey(13, 3, 5), method, "count").count == factorial(13) // 52


def test_a_swap_and_a_cycle_are_enough_to_refute_ramsey_4_4_on_18_vertices():
    puzzle, method = symmetric.ramsey()(18, 4, 4), "sat/cliques:symmetry-breaking=true"
    assert run_here(puzzle, method, limit=1, max_conflicts=60_000).status == "unsolvable"


def test_breaking_is_left_out_on_top_of_an_encodings_own_and_under_assumptions():
    path = symmetric.colouring()(5, PATH, 4)
    outcome = run_here(path, "sat/differ:own=right:symmetry-breaking=true", limit=1)
    assert outcome.learnt["no_effect"] == "symmetry-breaking"
    assert "no_effect" not in run_here(path, "sat/differ:symmetry-breaking=true", limit=1).learnt
    assumed = run_here(path, "sat/differ:symmetry-breaking=true", assumed=((0, 2), (1, 1)))
    assert len(assumed.solutions) == 27


def test_a_z3_encoding_is_broken_too():
    path = symmetric.colouring()(3, PATH[:2], 9)

    @clausework.encoding("colouring", "terms", kind="z3")
    def terms(puzzle, cnf):
        colour = cnf.integers("colour", puzzle.domains())
        cnf.require(*(cnf.term(colour[u]) != cnf.term(colour[v]) for u, v in puzzle.edges))
        return colour

    assert run_here(path, "z3/terms:symmetry-breaking=true", "count").count == 9 * 8 * 8


def test_a_family_without_symmetries_has_none_to_break():
    outcome = clausework.solve("example:nonogram", "sat/order:symmetry-breaking=true")
    assert outcome.learnt["no_effect"] == "symmetry-breaking"


def test_a_table_shows_which_rows_had_help():
    path = symmetric.colouring()(5, PATH, 4)
    results = clausework.compare([path], ["sat/differ:symmetry-breaking=false,true"], repeats=1)
    assert results.sort_values("method")["symmetry_breaking"].isin([True]).tolist() == [0, 1]
    assert "ran with symmetry breaking" in unequal_help(results)[0]


def test_only_elements_of_the_declared_group_count_as_declared():
    path = symmetric.colouring()(5, PATH, 4)
    formula, decoder = resolve("sat/differ:integer=log", "colouring").encode(path, Run())
    record = declared_breaking(formula, decoder)
    assert is_declared(record, formula, decoder)
    half = dict(list(record.permutations[0].items())[:2])
    assert not is_declared(replace(record, permutations=[half]), formula, decoder)
    assert not is_declared(replace(record, variable_count=1), formula, decoder)
    forged = dict.fromkeys(record.definitions)
    assert not is_declared(replace(record, definitions=forged), formula, decoder)


def test_the_audit_accepts_right_breaking_and_shows_the_orbit_that_wrong_breaking_loses():
    symmetric.colouring()
    for method in ("differ:own=right", "differ:symmetry-breaking=true"):
        found = clausework.audit("colouring", method, quick=True)
        assert (bool(found), found.symmetric) == (True, True)
    lost = clausework.audit("colouring", "differ:own=wrong", quick=True).counterexample
    assert (lost.refutes, lost.groups) == ("complete", ("first colours",))
    assert "any other in its orbit of 2" in lost.reason
    silent = clausework.audit("colouring", "differ:own=silent", quick=True).counterexample
    assert "call cnf.breaks_symmetry" in silent.reason


@pytest.mark.parametrize(("own", "faults"), [("right", 0), ("wrong", 1)])
def test_the_audit_searches_an_orbit_that_it_could_not_list(own, faults):
    puzzle = symmetric.colouring()(4, PATH[:2], 20)
    method = resolve(f"sat/differ:own={own}:integer=direct", "colouring")
    rules = method.encode(puzzle, Run(Request("encode"))).decoder.rules
    case = Case(puzzle, [rules.solution({v: v for v in range(4)})], exhaustive=False)
    assert len(list(Subject(method).faults(case, ["complete"]))) == faults


def test_a_false_symmetry_is_reported_before_breaking_it_loses_all_solutions():
    colouring = symmetric.colouring()
    colouring.symmetries = lambda self: [{(v, 0): (v, 1), (v, 1): (v, 0)} for v in range(2)]
    outcome = clausework.solve(colouring(2, ((0, 1),), 2), "sat/differ:symmetry-breaking=true")
    assert (outcome.status, "symmetry 1 is none" in outcome.reason) == ("wrong", True)


def test_the_audit_refutes_a_false_symmetry():
    colouring = symmetric.colouring()
    colouring.symmetries = lambda self: [{(0, 0): (0, 1), (0, 1): (0, 0)}]
    found = clausework.audit("colouring", "differ:own=right", quick=True)
    assert (bool(found), found.sound, found.symmetric, found.complete) == (False, True, False, None)
    assert found.counterexample.puzzle.n == 2
    assert "not symmetric: symmetry 1 is none" in str(found)
