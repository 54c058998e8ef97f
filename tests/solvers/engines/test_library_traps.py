"""Where a library gives a silent wrong answer, and that we do not.

The traps of `CardEnc` are in encodings/test_builder.py, and those of SMT-LIB in
trust/test_export.py.
"""

import shutil
from itertools import combinations, product
from random import Random

import numpy as np
import pytest
import z3
from pysat.solvers import Solver

import clausework
from clausework import Berlekamp, Builder, CheckFailed, InputError, Undecided, encoding
from clausework.encodings.smt import SmtBuilder
from clausework.methods.names import resolve
from clausework.puzzles.dimacs import Dimacs
from clausework.solvers.engines.proofs import check_refutation, installed_checkers
from clausework.solvers.engines.pysat_solvers import SOLVERS
from clausework.solvers.engines.session import engines
from clausework.worker.run import Request, Run
from tests.support.running import needs_ganak, run_here

ENGINES = [name for name, engine in engines("sat").items() if not engine.missing]
CHECKERS = ["dratify", "drat-trim"] if shutil.which("drat-trim") else ["dratify"]


def formula_of(variables, clauses=(), kind=Builder):
    cnf = kind()
    cnf.block("x", range(variables))
    cnf.extend(clauses)
    return cnf


def session(name, cnf, reports=None, seed=0):
    run = Run(Request(seed=seed), None if reports is None else reports.__setitem__)
    return (engines("sat") | engines("z3"))[name].open(cnf, run)


def pigeonhole(holes, cnf=None):
    cnf = cnf or Builder()
    seats = [cnf.block("seat", range(holes)) for _ in range(holes + 1)]
    cnf.extend(seats)
    for hole in zip(*seats, strict=True):
        cnf.extend([-a, -b] for a, b in combinations(hole, 2))
    return cnf


@pytest.mark.parametrize("name", ENGINES)
def test_empty_formulas_empty_clauses_and_unmentioned_variables(name):
    """MapleSAT crashes on the first, and models stop at the highest variable mentioned."""
    assert session(name, Builder()).solve() is not None
    assert session(name, formula_of(1, [[]])).solve() is None
    model = session(name, formula_of(9, [[1]])).solve()
    assert (model[1], model[9] != model[-9]) == (True, True)


@pytest.mark.parametrize("name", ENGINES)
def test_assumptions_and_clauses_after_solving(name):
    """Kissat ignores the former, and aborts the process on the latter."""
    with session(name, formula_of(2, [[1, 2]])) as solver:
        assert solver.solve([-1, -2]) is None
        assert solver.solve([-1])[2]
        solver.add([-2])
        assert solver.solve([-1]) is None
        assert solver.solve()[1]


@pytest.mark.parametrize("name", sorted(set(SOLVERS) & set(ENGINES)))
def test_counters_and_phases_only_where_a_solver_has_them(name):
    reports = {}
    solver = session(name, pigeonhole(5), reports)
    solver.prefer([1, -2])
    assert solver.solve() is None
    assert set(reports.get("stats", ())) == set(SOLVERS[name].counters)
    assert all(reports.get("stats", {}).values())


def test_numpy_integers_reach_the_solver_as_plain_ones():
    assert session("cadical195", formula_of(2, [np.array([-1]), np.array([1, 2])])).solve()[2]


def test_a_deleted_solver_does_not_say_unsatisfiable():
    solver = session("kissat404", formula_of(1))
    with Solver(name="glucose4") as deleted:
        pass
    with pytest.raises(Undecided):
        solver._answer(deleted, deleted.solve())


@pytest.mark.parametrize("card", ["seqcounter", "totalizer"])
def test_auxiliary_variables_do_not_multiply_solutions(card):
    @encoding("nonogram", "padded")
    def padded(puzzle, cnf):
        cnf.at_most(cnf.block("spare", range(6)), 2, card)
        return resolve("sat/block-position", "nonogram").encoding.function(puzzle, cnf)

    assert run_here(clausework.Nonogram([[1]] * 3, [[1]] * 3), "sat/padded", "count").count == 6


@pytest.mark.parametrize("name", ["cadical195", "cadical300", "glucose4"])
def test_the_seed_changes_the_search_even_of_solvers_that_ignore_their_own(name):
    def conflicts(seed):
        reports = {}
        assert session(name, pigeonhole(6), reports, seed).solve() is None
        return reports["stats"]["conflicts"]

    assert conflicts(1) == conflicts(1)
    assert len(set(map(conflicts, (1, 2, 3)))) > 1


def test_a_time_limit_stops_cadical_which_notices_no_signal_handler():
    @encoding("nonogram", "pigeons")
    def pigeons(puzzle, cnf):
        pigeonhole(20, cnf)
        return [[1]]

    outcome = clausework.solve(clausework.Nonogram([[1]], [[1]]), "sat/pigeons", timeout=0.3)
    assert (outcome.status, outcome.reason) == ("unknown", "timeout")


@pytest.mark.parametrize("objective", [[], [1, 1, 1, 2, 3], [1, -1], [-1, 1, 1]])
def test_rc2_without_soft_clauses_and_with_repeated_ones(objective):
    cnf = formula_of(3, clauses := [[1, 2], [1, 3]])
    cnf.minimise(objective)
    model = session("rc2", cnf).optimise(lambda better: None)
    models = [{*held} for held in product((1, -1), (2, -2), (3, -3))]
    least = min(sum(x in m for x in objective) for m in models if all(m & {*c} for c in clauses))
    assert sum(model[literal] for literal in objective) == least
    assert (list(cnf.clauses()), cnf.weighted_objective.literals) == (clauses, objective)


def test_rc2_is_never_given_kissat():
    with pytest.raises(InputError, match="oracle"):
        resolve("sat/per-bulb/rc2:oracle=kissat404", "berlekamp")


@pytest.mark.parametrize("checker", CHECKERS)
@pytest.mark.parametrize("cnf", [pigeonhole(7), formula_of(1, [[1], [-1], [1]])])
def test_our_proofs_are_whole_and_need_no_rat_step(cnf, checker, tmp_path):
    clausework.solve(Dimacs(cnf.variable_count, cnf.clauses()), proof=tmp_path)
    formula, proof = ((tmp_path / name).read_bytes() for name in ("formula.cnf", "proof.drat"))
    check_refutation(formula, proof, installed_checkers(checker)[0])


@pytest.mark.parametrize("checker", CHECKERS)
@pytest.mark.parametrize("proof", [b"d -1 2 0\n-2 0\n0\n", b"0\n", b"-2 0\n0\n", b"3 0\n-3 0\n0\n"])
def test_no_proof_refutes_a_satisfiable_formula(proof, checker):
    """With RAT steps allowed, dratify 0.1.10 accepts the first."""
    with pytest.raises(CheckFailed, match="rejects"):
        check_refutation(b"p cnf 2 2\n1 0\n-1 2 0\n", proof, installed_checkers(checker)[0])


@needs_ganak
def test_ganak_counts_free_variables_and_numbers_beyond_floats():
    assert session("ganak", formula_of(3, [[1, 2, 3], [1]])).count([1, 2, 3]) == 4
    assert session("ganak", formula_of(5)).count([2, -5, 5]) == 4
    assert session("ganak", Builder()).count([]) == 1
    pairs = [[v, v + 1] for v in range(1, 200, 2)]
    assert session("ganak", formula_of(200, pairs)).count(range(1, 201)) == 3**100


@needs_ganak
def test_ganak_is_not_asked_about_a_formula_without_models(capfd):
    """It would take seconds, and print to standard output."""
    assert session("ganak", pigeonhole(3)).count(range(1, 13)) == 0
    assert capfd.readouterr().out == ""


@needs_ganak
def test_ganak_agrees_with_brute_force_on_projections():
    rng = Random(0)
    for seed in range(20):
        literals = [*range(1, 8), *range(-7, 0)]
        clauses = [rng.sample(literals, rng.randint(1, 4)) for _ in range(rng.randint(1, 9))]
        shown = rng.sample(range(1, 8), rng.randint(1, 7))
        models = [set(held) for held in product(*((v, -v) for v in range(1, 8)))]
        seen = {frozenset(m & {*shown}) for m in models if all(m & {*c} for c in clauses)}
        assert session("ganak", formula_of(7, clauses), seed=seed).count(shown) == len(seen)


def test_z3_saying_unknown_is_neither_a_model_nor_none():
    """Both `z3.unknown` and `z3.unsat` are true in an `if`."""
    assert session("z3", pigeonhole(2, SmtBuilder())).solve() is None
    solver = session("z3", pigeonhole(8, SmtBuilder()))
    solver._solver.set(rlimit=1)
    with pytest.raises(Undecided):
        solver.solve()


def test_z3_gives_unconstrained_variables_a_value():
    model = session("z3", formula_of(2, [[1]], SmtBuilder)).solve()
    assert model[2] != model[-2]


@pytest.mark.parametrize("strategy", ["optimize", "linear", "bisection"])
def test_bit_vector_sums_neither_wrap_nor_compare_as_signed(strategy):
    method = f"z3/bitvector:strategy={strategy}"
    assert run_here(Berlekamp(["1111"] * 4, presses=0), method).solutions[0].lit == 16
    assert run_here(Berlekamp(["111"] * 5, presses=1), method).solutions[0].lit == 10


def test_a_bound_beyond_a_bit_vectors_width_does_not_wrap():
    smt = SmtBuilder()
    smt.minimise_term(z3.BitVecVal(3, 2))
    limits = smt.cost_limits([2, 3, 4])
    assert [session("z3", smt).solve([limit]) is not None for limit in limits] == [
        False,
        True,
        True,
    ]
