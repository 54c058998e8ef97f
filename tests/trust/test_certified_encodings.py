"""Certificates that rest on a DIMACS file or on a user's encoding."""

import json
import random
from functools import partial
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pysat.solvers import Solver

import clausework
from clausework import CheckFailed, InputError, Unsupported
from clausework.encodings import frozen_v3
from clausework.puzzles.dimacs import Dimacs
from clausework.puzzles.families import family_named
from clausework.solvers.engines.proofs import installed_checkers
from clausework.trust.certificates import proving
from tests.support.oracles import dimacs
from tests.support.running import cli, cli_json
from tests.trust.test_certificates import CHECKERS, STORED, forge

PLUGIN = STORED / "colouring.py"
TRIANGLE = ((0, 1), (1, 2), (0, 2))
full = partial(pytest.param, marks=pytest.mark.full)


@pytest.fixture
def paint():
    clausework.load_plugin(PLUGIN)
    return family_named("paint").puzzle


def load(tmp_path, text):
    (tmp_path / "plugin.py").write_text(text)
    clausework.load_plugin(tmp_path / "plugin.py")
    return family_named("paint").puzzle


def best_colourings(puzzle):
    every = product(range(puzzle.k), repeat=puzzle.n)
    proper = [c for c in every if all(c[u] != c[v] for u, v in puzzle.edges)]
    costs = [sum(p * c for p, c in zip(puzzle.prices, each, strict=False)) for each in proper]
    return [each for each, cost in zip(proper, costs, strict=True) if cost == min(costs)]


def true_count(puzzle, convention):
    best = best_colourings(puzzle)
    if convention == "solutions" or puzzle.prices:
        return len(best)
    return len({tuple(map(colours.index, colours)) for colours in best})


def check_every_task(puzzle, method, total, folder, checker=None, **settings):
    statuses = {
        clausework.solve: ("optimal" if puzzle.has_cost() else "solved") if total else "unsolvable",
        clausework.unique: ["unsolvable", "unique", "multiple"][min(total, 2)],
        clausework.count: "counted",
    }
    for task, status in statuses.items():
        found = task(puzzle, method, proof=folder, **settings)
        assert found.status == status, (puzzle, found.reason)
        result = clausework.verify(puzzle, folder, checker=checker)
        assert (result.valid, result.reason.startswith(status)) == (True, True), (puzzle, result)
    assert found.count == total
    assert result.reason.startswith(f"counted: {total} (")
    return result


@pytest.mark.parametrize("checker", CHECKERS)
def test_dimacs_files_agree_with_brute_force(checker, tmp_path):
    for puzzle in dimacs.SMALL.values():
        total = len(dimacs.solutions(puzzle))
        trusts = ["sat/as-is"] if puzzle.linear or puzzle.xors else []
        assert check_every_task(puzzle, "auto", total, tmp_path, checker).trusts == trusts


def test_the_formula_of_an_unsolvable_file_is_the_file(tmp_path):
    (tmp_path / "f.cnf").write_text(text := "p cnf 3 4\n2 1 0\n-1 2 2 0\n1 -1 0\n-2 0\n")
    clausework.solve(tmp_path / "f.cnf", proof=tmp_path / "proof")
    assert (tmp_path / "proof" / "formula.cnf").read_text() == text


def test_free_variables_are_counted_without_being_listed(tmp_path):
    puzzle = Dimacs(100, [[1, 2]], factor=5)
    assert clausework.count(puzzle, proof=tmp_path).count == 15 * 2**98
    assert clausework.verify(puzzle, tmp_path).reason.startswith(f"counted: {15 * 2**98} ")
    with pytest.raises(Unsupported, match="weighted counts"):
        clausework.count(Dimacs(1, [[1]], literal_weights=[(1, "0.5")]), proof=tmp_path)


def test_a_cheaper_model_cannot_hide_behind_a_projection(tmp_path):
    """Both models agree on what is shown, so blocking the dearer one blocks the cheaper too."""
    puzzle = Dimacs(2, [[1]], [[-2]], show=[1])
    answer = {"status": "unique", "solutions": [{"chosen": [1, 2]}]}
    claim = clausework.methods.verification.parse_claim(puzzle, answer)
    method = proving._proving_method(puzzle, "auto")
    with pytest.raises(CheckFailed, match="refutes that"):
        proving.prove(claim, method, tmp_path, clausework.worker.run.Run())


@pytest.mark.parametrize(
    ("method", "trusts"),
    [
        ("auto", ["sat/direct"]),
        full("native/all", ["sat/direct"]),
        full("sat/direct:amo=ladder/glucose4", ["sat/direct", "amo=ladder"]),
        full("sat/cases", ["sat/cases"]),
        full("sat/integers", ["sat/integers"]),
        full("sat/integers:integer=log:linear@edges=adder", ["sat/integers"]),
        full("sat/integers:integer=order:linear=mdd/cpsat", ["sat/integers"]),
        full("sat/cases/minisat22", ["sat/cases"]),
        ("sat/first-fixed", ["sat/first-fixed", "symmetries"]),
        full("sat/first-fixed/glucose4", ["sat/first-fixed", "symmetries"]),
    ],
)
def test_a_users_family_agrees_with_brute_force(paint, method, trusts, tmp_path):
    for puzzle, convention in [
        (paint(3, TRIANGLE, 2), "solutions"),
        (paint(4, TRIANGLE, 3, (4, -3, 9, 0)), "solutions"),
        (paint(3, TRIANGLE, 3, (1, 2, 3)), "solutions"),
        (paint(3, TRIANGLE, 3), "up-to-symmetry"),
        (paint(4, TRIANGLE, 3), "up-to-symmetry"),
        (paint(4, TRIANGLE, 3), "solutions"),
    ]:
        total = true_count(puzzle, convention)
        result = check_every_task(puzzle, method, total, tmp_path, convention=convention)
    assert result.trusts == trusts
    assert result.reason.endswith(f"; it trusts {', '.join(trusts)}")


@pytest.mark.parametrize("engine", ["cadical195", full("cadical300")])
def test_the_answering_run_writes_the_proof(paint, engine, tmp_path, monkeypatch):
    """The formulas are large enough for the solver to eliminate variables, and restore them."""
    monkeypatch.setattr(proving, "prove", None)
    rng = random.Random(1)
    edges = tuple(pair for pair in combinations(range(14), 2) if rng.random() < 0.3)
    priced = paint(14, edges, 4, tuple(rng.randint(1, 5) for _ in range(14)))
    clauses = [[v * rng.choice((1, -1)) for v in rng.sample(range(1, 141), 3)] for _ in range(575)]
    for task, puzzle in [
        (clausework.solve, priced),
        (clausework.unique, priced),
        (clausework.count, priced),
        (clausework.count, Dimacs(140, clauses, show=range(1, 13))),
        (clausework.solve, paint(7, tuple(combinations(range(7), 2)), 6)),
    ]:
        method = f"sat/{'as-is' if isinstance(puzzle, Dimacs) else 'direct'}/{engine}"
        plain, found = task(puzzle, method), task(puzzle, method, proof=tmp_path)
        assert (found.status, found.count) == (plain.status, plain.count)
        assert found.stats["conflicts"] > 0
        for checker in installed_checkers(None):
            assert clausework.verify(puzzle, tmp_path, checker=checker.name)


@given(
    st.lists(st.tuples(st.sampled_from([1, -1, 2, -2, 3, 4, -5]), st.integers(1, 40)), max_size=7),
    st.integers(-5, 90),
    st.integers(0, 30),
    st.sampled_from([0, 10**6]),
)
def test_the_bound_on_the_cost_admits_exactly_the_models_within_it(terms, bound, slack, most):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(frozen_v3, "_MOST_FOR_TOTALIZER", most)
        added = frozen_v3.Additions(5, terms, least=-3)
        added.count_up_to(bound + slack)
    added.limit(bound, unless=[-added.cheaper])
    with Solver(bootstrap_with=added.clauses) as solver:
        for held in product(*((v, -v) for v in range(1, 6))):
            cost = sum(weight for literal, weight in terms if literal in held) - 3
            assert solver.solve([*held, added.cheaper]) == (cost <= bound)
            assert solver.solve(held)


def test_a_changed_default_of_the_plugin_changes_no_certificate(paint, tmp_path):
    clausework.count(paint(4, TRIANGLE, 3), proof=tmp_path / "proof")
    text = PLUGIN.read_text().replace('"pairwise"', '"ladder"').replace('] = "for', '] = "back')
    result = clausework.verify(load(tmp_path, text)(4, TRIANGLE, 3), tmp_path / "proof")
    assert (result.valid, result.trusts) == (True, ["sat/direct", "amo=pairwise", "order=forward"])


def test_a_changed_or_missing_encoding_is_refused(paint, tmp_path):
    clausework.solve(paint(3, TRIANGLE, 2), proof=(folder := tmp_path / "proof"))
    edited = load(tmp_path, PLUGIN.read_text().replace("in puzzle.edges for", "in [(0, 1)] for"))
    result = clausework.verify(edited(3, TRIANGLE, 2), folder)
    assert (result.valid, "as sat/direct builds it" in result.reason) == (False, True)
    recipe = json.loads((folder / "encoding.json").read_text())
    forge(folder, "encoding.json", json.dumps(recipe | {"libraries": {"python-sat": "0.1"}}))
    result = clausework.verify(edited(3, TRIANGLE, 2), folder)
    assert (result.valid, "written with '0.1'" in result.reason) == (None, True)
    for name in ("sat/other", "sat/direct/cadical195", "sat/direct:simplify=sbva", "native/all"):
        forge(folder, "encoding.json", json.dumps(recipe | {"encoding": name}))
        with pytest.raises(InputError, match="which is not loaded; name its file with --plugin"):
            clausework.verify(edited(3, TRIANGLE, 2), folder)


def test_a_users_encoding_of_a_constraint_is_trusted_and_must_be_loaded(paint, tmp_path):
    @clausework.constraint("integer", "unary")
    def unary(cnf, values):
        cnf.exactly_one((has := cnf.variables("has", values)).values())
        return {value: [literal] for value, literal in has.items()}

    clausework.count(paint(3, TRIANGLE, 3), "sat/integers:integer=unary", proof=tmp_path)
    trusts = clausework.verify(paint(3, TRIANGLE, 3), tmp_path).trusts
    assert trusts == ["sat/integers", "integer=unary"]
    clausework.registry.register_only(())
    clausework.load_plugin(PLUGIN)
    with pytest.raises(InputError, match="'unary' for integer, which is not loaded"):
        clausework.verify(tmp_path / "puzzle.json", tmp_path)


def test_free_text_comes_from_the_caller_or_the_plugin(paint, tmp_path):
    @clausework.encoding("paint", "logged")
    def logged(puzzle, cnf, log="none", level: int = 0.5):
        if log not in ("none", "quiet"):
            (tmp_path / log).touch()
        return cnf.include("direct", puzzle)

    puzzle, folder = paint(3, TRIANGLE, 2), tmp_path / "proof"
    clausework.solve(puzzle, "sat/logged:log=quiet", proof=folder)
    assert clausework.verify(puzzle, folder).trusts == ["sat/logged", "log=quiet"]
    clausework.solve(puzzle, "sat/logged:log=notes", proof=folder)
    (tmp_path / "notes").unlink()
    with pytest.raises(InputError, match="pass --method 'sat/logged:log=notes'"):
        clausework.verify(puzzle, folder)
    assert not (tmp_path / "notes").exists()
    assert clausework.verify(puzzle, folder, "sat/logged:log=notes")
    with pytest.raises(InputError, match="rests on the encoding sat/logged, not sat/direct"):
        clausework.verify(puzzle, folder, "sat/direct")


def test_an_encoding_that_cannot_be_built_again_keeps_its_answer_and_writes_nothing(
    paint, tmp_path
):
    @clausework.encoding("paint", "by-chance")
    def by_chance(puzzle, cnf):
        cnf.block("spare", range(random.SystemRandom().randrange(10**5)))
        return cnf.include("direct", puzzle)

    found = clausework.solve(paint(3, TRIANGLE, 3, (1, 2, 3)), "sat/by-chance", proof=tmp_path)
    assert (found.status, found.learnt["unproved"]) == ("unknown", "optimal")
    assert (found.solutions[0].cost, "chance" in found.reason) == (4, True)
    assert not list(tmp_path.iterdir())


def test_the_order_of_clauses_may_differ_between_processes(paint, tmp_path):
    @clausework.encoding("paint", "shuffled")
    def shuffled(puzzle, cnf):
        edges = random.SystemRandom().sample([*puzzle.edges, *(e[::-1] for e in puzzle.edges)], 6)
        return cnf.include("direct", type(puzzle)(puzzle.n, edges, puzzle.k))

    clausework.count(paint(3, TRIANGLE, 3), "sat/shuffled", proof=tmp_path)
    assert clausework.verify(paint(3, TRIANGLE, 3), tmp_path)


def test_a_wrong_encoding_does_not_discredit_a_solvers_answer(tmp_path):
    paint = load(tmp_path, PLUGIN.read_text().replace("in puzzle.edges for", "in [(0, 1)] for"))
    found = clausework.solve(paint(3, TRIANGLE, 2), "native/all", proof=tmp_path / "proof")
    assert (found.status, found.learnt["unproved"]) == ("unknown", "unsolvable")
    assert "the encoding sat/direct is wrong" in found.reason


def test_a_wrong_solver_is_refuted(tmp_path):
    paint = load(tmp_path, PLUGIN.read_text().replace("in proper if", "in proper[1:] if"))
    with pytest.raises(CheckFailed, match="a SAT solver refutes that"):
        clausework.count(paint(3, TRIANGLE, 3), "native/all", proof=tmp_path / "proof")


def test_a_z3_encoding_is_proved_by_its_namesake_and_needs_some_sat_encoding(tmp_path):
    namesake = 'encoding("paint", "cases", kind="z3")(direct)'
    puzzle = load(tmp_path, PLUGIN.read_text() + namesake)(3, TRIANGLE, 2)
    clausework.solve(puzzle, "z3/cases", proof=tmp_path / "proof")
    assert clausework.verify(puzzle, tmp_path / "proof").trusts == ["sat/cases"]
    clausework.registry.register_only(())
    puzzle = load(tmp_path, PLUGIN.read_text().replace("@encoding", "# "))(3, TRIANGLE, 2)
    with pytest.raises(Unsupported, match="rests on a sat encoding, and there is none"):
        clausework.solve(puzzle, proof=tmp_path / "other")


def test_the_commands_say_what_is_trusted(paint, tmp_path):
    clausework.write(paint(3, TRIANGLE, 3), puzzle := tmp_path / "p.json")
    asked = (puzzle, "--plugin", PLUGIN, "--convention", "up-to-symmetry")
    cli("unique", *asked, "--method", "sat/first-fixed", "--proof", tmp_path / "proof")
    verdict = cli_json("verify", *asked, tmp_path / "proof")
    assert (verdict["valid"], verdict["trusts"]) == (True, ["sat/first-fixed", "symmetries"])
    assert verdict["reason"].startswith("unique (up-to-symmetry), by a proof")
