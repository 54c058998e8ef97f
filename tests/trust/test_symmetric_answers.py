"""Explanations and exported formulas answer rightly where symmetry is broken."""

import pytest

import clausework
from tests.support import symmetric

BROKEN = "sat/differ:symmetry-breaking=true"


def test_an_exported_formula_without_a_second_model_may_still_have_several_solutions(tmp_path):
    edge = symmetric.colouring()(2, ((0, 1),), 2)
    (answer := tmp_path / "answer").write_text("s UNSATISFIABLE\n")
    assert clausework.decode(edge, BROKEN, answer, task="unique").status == "multiple"


@pytest.mark.parametrize("method", [BROKEN, "sat/differ:own=right"])
def test_an_explanation_restores_the_orbit(method):
    edge = symmetric.colouring()(2, ((0, 1),), 2)
    assert "multiple" in str(clausework.explain(edge, method, task="unique"))
