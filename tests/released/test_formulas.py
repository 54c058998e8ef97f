"""Version 1 formulas stay the same byte for byte.

`formulas.json` has the SHA-256 values that commit 2434e15 gives. They are never made anew.
"""

import hashlib
import json
from pathlib import Path

import pytest

import clausework
from clausework.methods.verification import parse_claim
from clausework.trust.certificates.statement import counterexample_formula

CASES = json.loads(Path(__file__).with_name("formulas.json").read_text(encoding="utf-8"))


@pytest.fixture(params=CASES)
def case(request, tmp_path):
    stored = CASES[request.param]
    (tmp_path / "puzzle.json").write_text(json.dumps(stored["puzzle"]))
    return {**stored, "puzzle": clausework.read(tmp_path / "puzzle.json")}


def exported(puzzle, names, **how):
    def text(name):
        now = name.replace("break-symmetry", "symmetry-breaking")
        first, rest = clausework.encode(puzzle, now, **how).text.split("SHA-256", 1)
        return f"{first.replace(now, name)}SHA-256{rest}"

    texts = {name: text(name) for name in names}
    return {name: hashlib.sha256(text.encode()).hexdigest() for name, text in texts.items()}


def test_exported_formulas(case):
    assert exported(case["puzzle"], case["formulas"]) == case["formulas"]
    bounded = case.get("formulas within 4", {})
    assert exported(case["puzzle"], bounded, bound=4, to="cnf") == bounded


def test_the_formulas_of_certificates(case):
    for stored in case["certificates"]:
        formula = counterexample_formula(parse_claim(case["puzzle"], stored["answer"]))
        assert hashlib.sha256(formula.dimacs()).hexdigest() == stored["formula"]
