"""OPB, WCNF and SMT-LIB files of weighted formulas, read back by other code."""

import re
from itertools import product
from types import SimpleNamespace

import pytest
import z3
from hypothesis import given, settings
from hypothesis import strategies as st

import clausework
from clausework.encodings.builder import Builder
from clausework.encodings.known_encodings import Encoded
from clausework.errors import InputError
from clausework.puzzles.dimacs import Dimacs
from clausework.solvers.engines.solver_output import parse_solver_output
from clausework.trust.export.clausal import opb_text, wcnf_text
from clausework.trust.export.smtlib import smtlib_text
from tests.solvers.engines.test_weights import VARIABLES, built, costs, literals, objectives
from tests.support.running import run_here

formulas = st.lists(st.lists(literals, max_size=3), max_size=3)
quick = settings(max_examples=40, deadline=None, derandomize=True)
SUM = r"(?:[+-]\d+ x[1-9]\d* )+"


def encoded(clauses, terms):
    return Encoded(built(Builder, clauses, terms), SimpleNamespace(projection=VARIABLES))


def value(text, held):
    return sum(int(c) for c, v in re.findall(r"(\S+) x(\d+)", text) if int(v) in held)


@quick
@given(formulas, objectives)
def test_opb_has_the_same_models_and_costs(clauses, terms):
    header, objective, *constraints = opb_text(encoded(clauses, terms), []).splitlines()
    variables, declared = map(
        int, re.match(r"\* #variable= (\d+) #constraint= (\d+)", header).groups()
    )
    assert declared == len(constraints)
    assert re.fullmatch(f"min: {SUM};", objective)
    sides = [re.fullmatch(rf"({SUM})>= (-?\d+) ;", line).groups() for line in constraints]
    assert costs(clauses, terms) == {
        held[: len(VARIABLES)]: value(objective, held)
        for held in product(*((v, -v) for v in range(1, variables + 1)))
        if all(value(left, held) >= int(right) for left, right in sides)
    }


@quick
@given(objectives)
def test_wcnf_and_smtlib_have_the_same_costs(terms):
    wcnf = wcnf_text(encoded([], terms), [])
    offset = sum(map(int, re.findall(r"^c offset (-\d+)", wcnf, re.M)))
    soft = [(int(w), int(x)) for w, x in re.findall(r"^(\d+) (\S+) 0", wcnf, re.M)]
    solver = z3.Solver()
    solver.from_string(smtlib_text(encoded([], terms), [], False))
    for held, cost in list(costs([], terms).items())[::13]:
        assert offset + sum(weight for weight, literal in soft if literal not in held) == cost
        assert solver.check(*(z3.Bool(f"v{abs(x)}") == (x > 0) for x in held)) == z3.sat
        found = {symbol.name(): solver.model()[symbol] for symbol in solver.model()}
        if any(weight for _, weight in terms):
            signed = any(weight < 0 for _, weight in terms)
            assert cost == getattr(found["objective"], "as_signed_long" if signed else "as_long")()


def test_a_pseudo_boolean_solvers_answer_is_decoded(tmp_path):
    puzzle = Dimacs(4, [[1, 2]], [[-1], [-2]], [5, 3])
    assert "min: +5 x1 +3 x2 ;" in clausework.encode(puzzle, "as-is", tmp_path / "a.opb").text
    (printed := tmp_path / "out").write_text(
        "o 5\nv x1\nv -x2\no 3\ns OPTIMUM FOUND\nv -x1\nv x2\n"
    )
    outcome = clausework.decode(puzzle, "as-is", printed)
    assert (outcome.status, outcome.solutions[0].to_json()) == (
        "optimal",
        {"chosen": [2], "cost": 3},
    )


@pytest.mark.parametrize("printed", ["v x1 -x1", "v x1 y2"])
def test_a_broken_answer_is_refused(printed):
    with pytest.raises(InputError):
        parse_solver_output(printed, 2)


@pytest.mark.parametrize("task", [None, "count"])
def test_an_exported_formula_has_the_puzzles_count(task, tmp_path):
    clausework.encode(Dimacs(4, [[1, 2]], factor=5), "as-is", path := tmp_path / "a.cnf", task=task)
    assert run_here(clausework.read(path), "sat/as-is", "count").count == 3 * 4 * 5
