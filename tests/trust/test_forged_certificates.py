"""Stored certificates of version 3 verify for ever, and no forgery of one does."""

import json
import shutil
from dataclasses import replace
from itertools import product

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from pysat.solvers import Solver

import clausework
from clausework import CheckFailed, InputError, Undecided
from clausework.encodings.symmetry import add_breaking, declared_breaking
from clausework.encodings.symmetry.lex_leader import FOUND, SOURCES, SymmetryBreaking
from clausework.methods.names import resolve
from clausework.methods.verification import parse_claim
from clausework.puzzles.dimacs import Dimacs
from clausework.puzzles.families import family_named, family_of
from clausework.puzzles.rules import Rules
from clausework.solvers.engines.proofs import Checker
from clausework.trust.certificates import checking, folder
from clausework.trust.certificates.recipe import Recipe
from clausework.trust.certificates.statement import check_listed, counterexample_formula
from clausework.worker.run import Run
from tests.trust.test_certificates import CHECKERS, STORED, forge
from tests.trust.test_certified_encodings import PLUGIN, full

VERDICTS = {
    "berlekamp": ("optimal", []),
    "dimacs-found": ("unsolvable", []),
    "dimacs-linear": ("optimal", ["sat/as-is"]),
    "dimacs-optimal": ("optimal", []),
    "dimacs-projected": ("counted: 12 (assignments, projected on 4 of 5 variables)", []),
    "dimacs-unsolvable": ("unsolvable", []),
    "paint-bits": ("unsolvable", ["sat/integers"]),
    "paint-declared": ("counted: 3 (up-to-symmetry)", ["sat/integers"]),
    "paint-integers": ("optimal", ["sat/integers"]),
    "paint-parts": ("counted: 2 (solutions)", ["sat/cases"]),
    "paint-restored": ("counted: 6 (solutions)", ["sat/first-fixed", "symmetries"]),
    "paint-unique": ("unique (up-to-symmetry)", ["sat/direct"]),
    "paint-unsolvable": ("unsolvable", ["sat/direct", "amo=ladder"]),
}
with_fixtures = settings(
    max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@pytest.fixture(autouse=True)
def _plugin():
    clausework.load_plugin(PLUGIN)


@pytest.mark.parametrize("checker", CHECKERS)
def test_stored_certificates_verify_for_ever(checker):
    assert {path.name[3:] for path in STORED.glob("v3-*")} == VERDICTS.keys()
    for name, (shown, trusts) in VERDICTS.items():
        stored = STORED / f"v3-{name}"
        result = clausework.verify(stored / "puzzle.json", stored, checker=checker)
        assert result.reason.startswith(f"{shown}, by a proof that {checker} accepts"), name
        assert (result.valid, result.trusts) == (True, trusts)


def verdict_here(puzzle, path):
    """What `verify` does, in this process. None if it is refused."""
    try:
        contents = folder.load(path)[1]
        checking._check_same_puzzle(puzzle, contents)
        recipe = checking.read_recipe(puzzle, contents, None)
        return checking._check(path, [Checker("dratify")], puzzle, recipe, None, Run())
    except (CheckFailed, InputError, Undecided):
        return None


JUNK = st.sampled_from([None, True, -1, 0, 2, 10**30, 1.5, "", "7", "/bin/x", [], {}, [[]], [0, 1]])


def changed_somewhere(data, value):
    """A JSON value with one part of it removed, repeated, moved by one or replaced."""
    if isinstance(value, dict | list) and value and data.draw(st.integers(0, 9)):
        keys = list(value) if isinstance(value, dict) else range(len(value))
        key, copy = data.draw(st.sampled_from(keys)), value.copy()
        if data.draw(st.integers(0, 4)):
            copy[key] = changed_somewhere(data, value[key])
        elif isinstance(value, list) and data.draw(st.booleans()):
            copy.append(value[key])
        else:
            del copy[key]
        return copy
    near = st.sampled_from([value - 1, value + 1]) if type(value) is int else JUNK
    return data.draw(near | JUNK)


QUICK = ("dimacs-optimal", "paint-declared", "paint-restored")


@pytest.fixture(params=[n if n in QUICK else full(n) for n in VERDICTS if n != "berlekamp"])
def genuine(request, tmp_path):
    """Gives the puzzle, and a fresh copy of its certificate."""
    stored = STORED / f"v3-{request.param}"
    puzzle = clausework.read(stored / "puzzle.json")
    assert verdict_here(puzzle, stored)
    return lambda: (puzzle, shutil.copytree(stored, tmp_path, dirs_exist_ok=True))


@with_fixtures
@given(st.sampled_from(["puzzle.json", "solution.json", "encoding.json"]), st.data())
def test_a_changed_description_is_refused_unless_it_says_the_same(genuine, name, data):
    puzzle, path = genuine()
    before, verdict = json.loads((path / name).read_text()), verdict_here(puzzle, path)
    forge(path, name, json.dumps(changed_somewhere(data, before)))
    after = verdict_here(puzzle, path)
    assert after is None or after.reason.split(";")[0] == verdict.reason.split(";")[0]


@with_fixtures
@given(st.data())
def test_a_changed_formula_or_a_cut_proof_is_refused(genuine, data):
    puzzle, path = genuine()
    header, *lines = (path / "formula.cnf").read_text().splitlines(keepends=True)
    place, rest = data.draw(st.integers(0, len(lines) - 1)), data.draw(st.booleans())
    other = data.draw(st.sampled_from(["", "0\n", "1 " + lines[place], lines[place] * 2]))
    if rest:
        forge(path, "formula.cnf", "".join([header, *lines[:place], other, *lines[place + 1 :]]))
    else:
        steps = (path / "proof.drat").read_text().splitlines(keepends=True)
        forge(path, "proof.drat", "".join(steps[: place % len(steps)]))
    assert verdict_here(puzzle, path) is None


def some(data, items):
    """Mostly all of them or all but one, since such lists come nearest to being accepted."""
    kept = list(items)
    for _ in range(data.draw(st.sampled_from([0, 0, 1, 1, 2, 99]))):
        if kept:
            kept.pop(data.draw(st.integers(0, len(kept) - 1)))
    return kept


CLAUSES = st.lists(
    st.lists(st.sampled_from([1, -1, 2, -2, 3, -3]), max_size=3, min_size=1), max_size=3
)


def drawn_puzzle(data, method):
    if "as-is" in method:
        show = data.draw(st.sampled_from([None, [1], [1, 3]]))
        return Dimacs(3, data.draw(CLAUSES), data.draw(st.none() | CLAUSES), show=show)
    edges = data.draw(st.sets(st.sampled_from([(0, 1), (1, 2), (0, 2)]), min_size=1))
    prices = data.draw(st.just(()) | st.tuples(*[st.integers(-2, 2)] * 3))
    return family_named("paint").puzzle(
        3, tuple(sorted(edges)), data.draw(st.integers(2, 3)), prices
    )


def valid_solutions(rules):
    every = (dict(zip(rules.domains, v, strict=True)) for v in product(*rules.domains.values()))
    return [solution for solution in map(rules.solution, every) if rules.check(solution)]


def class_of(puzzle, convention, values):
    if isinstance(puzzle, Dimacs):
        return tuple(values[v] for v in puzzle.shown)
    colours = tuple(values.values())
    is_coarse = convention == "up-to-symmetry" and not puzzle.prices
    return tuple(map(colours.index, colours)) if is_coarse else colours


@pytest.mark.parametrize(
    "name", ["sat/as-is", full("sat/integers"), "sat/first-fixed", full("sat/cases")]
)
@settings(with_fixtures, max_examples=150)
@given(data=st.data())
def test_a_forger_who_can_prove_any_true_formula_gets_no_false_claim_accepted(name, data):
    """The claim and the recipe are the forger's choice; formula and proof are then made to fit."""
    puzzle = drawn_puzzle(data, name)
    family, rules = family_of(puzzle), Rules(puzzle)
    valid = valid_solutions(rules)
    convention = data.draw(st.sampled_from(list(family.conventions)))
    costs = sorted(set(map(rules.cost, valid))) or [0]
    cost = data.draw(st.sampled_from(costs[:2]))

    def classes(cost):
        alike = (s for s in valid if rules.cost(s) == cost)
        return {class_of(puzzle, convention, rules.values(s)): s for s in alike}

    listed = some(data, classes(cost).values())
    status = data.draw(st.sampled_from(["counted", "unique", "unsolvable", "optimal"]))
    listed = listed[: {"counted": None, "unsolvable": 0}.get(status, 1)]
    assume(rules.optimises or status != "optimal")
    count = len(listed) * data.draw(st.sampled_from([1, 1, 1, 2]))
    solutions = [solution.to_json() for solution in listed]
    answer = {"status": status, "solutions": solutions, "count": str(count)}
    recipe = Recipe.of(resolve(name, family.name), puzzle)
    if rules.optimises and listed:
        recipe.costs = data.draw(st.sampled_from([[cost], [cost + 2, cost], [cost - 1], costs[:1]]))
        recipe.only_cheaper = data.draw(st.booleans())
    near = [solution for solution in valid if rules.cost(solution) == cost]
    recipe.excluded = some(data, data.draw(st.sampled_from([listed, near, valid])))
    try:
        check_listed(claim := parse_claim(puzzle, answer, convention))
        formula = counterexample_formula(claim, recipe)
    except CheckFailed:
        return
    with Solver() as solver:
        for clause in formula.clauses:
            solver.add_clause(clause)
        if solver.solve():
            return
    assert not listed or cost == costs[0]
    assert status == "optimal" or claim.count == len(classes(costs[0]))


def forged_breaking(data, formula, decoder):
    """The declared permutations, with one that is a symmetry of only some formulas."""
    literals = [*dict.fromkeys(map(abs, decoder.projection))]
    order, third = data.draw(st.permutations(literals)), len(literals) // 3
    swaps = [list(zip(literals[:third], literals[third : 2 * third], strict=True)), [order[:2]]]
    guesses = [{order[0]: -order[0]}]
    guesses += ({a: b for pair in own for a, b in (pair, pair[::-1])} for own in swaps if order[1:])
    count = formula.variable_count
    record = declared_breaking(formula, decoder) or SymmetryBreaking(FOUND, order, [], 99, count)
    return replace(
        record,
        source=data.draw(st.sampled_from(SOURCES)),
        order=data.draw(st.sampled_from([record.order, order, [-x for x in order]])),
        permutations=[*some(data, record.permutations), *some(data, guesses)[:1]],
    )


@pytest.mark.parametrize("name", ["sat/as-is", "sat/integers", "sat/first-fixed"])
@settings(with_fixtures, max_examples=100)
@given(data=st.data())
def test_no_symmetry_breaking_makes_a_false_claim_acceptable(name, data):
    """The forger claims what the formula with the lex-leader clauses shows, and so has a proof."""
    puzzle = drawn_puzzle(data, name)
    family, rules = family_of(puzzle), Rules(puzzle)
    convention = data.draw(st.sampled_from(list(family.conventions)))
    recipe = Recipe.of(resolve(name, family.name), puzzle)
    formula, decoder = recipe.build(puzzle)
    recipe.symmetry_breaking = forged_breaking(data, formula, decoder)
    add_breaking(formula, recipe.symmetry_breaking)
    valid = valid_solutions(rules)
    with Solver(bootstrap_with=formula.clauses()) as solver:
        held = ((s, decoder.holding(rules.values(s), rules.domains)) for s in valid)
        left = rules.cheapest(s for s, own in held if own is not None and solver.solve(own))
    if data.draw(st.booleans()):
        left = [image for solution in left for image in decoder.convention.orbit(solution)]
    listed = {class_of(puzzle, convention, rules.values(s)): s for s in left}
    solutions = [solution.to_json() for solution in listed.values()]
    answer = {"status": "counted", "solutions": solutions, "count": str(len(listed))}
    recipe.excluded = left
    if left and rules.optimises:
        recipe.costs = [rules.cost(left[0])]
        if data.draw(st.booleans()):
            answer, recipe.only_cheaper = answer | {"status": "optimal"}, True
    try:
        counterexample_formula(parse_claim(puzzle, answer, convention), recipe)
    except CheckFailed:
        return
    best = rules.cheapest(valid)
    assert list(map(rules.cost, left[:1])) == list(map(rules.cost, best[:1]))
    true = {class_of(puzzle, convention, rules.values(solution)) for solution in best}
    assert recipe.only_cheaper or listed.keys() == true
