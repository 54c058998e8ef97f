"""Python itself refuses to print a number of over 4,300 digits."""

import math
from dataclasses import replace
from decimal import Decimal

import clausework

BLANKS = clausework.Jigsaw(41, 41, [(0, 0, 0, 0)] * 41**2, rim="free", fit="equal")
PLACEMENTS = math.factorial(41**2) * 4 ** (41**2)
DIGITS = format(Decimal(PLACEMENTS), "f")


def test_an_outcome_prints_and_verifies():
    outcome = clausework.count(BLANKS, convention="labelled")
    assert outcome.count == PLACEMENTS > 10**4300
    assert f"{outcome.count}" == outcome.to_json()["count"] == DIGITS
    stopped = replace(outcome, count=None, learnt={"at_least": PLACEMENTS})
    for text in (repr(outcome), outcome.summary(), repr(stopped), stopped.summary()):
        assert DIGITS in text
    assert clausework.verify(BLANKS, outcome.to_json() | {"method": None}).valid


def test_a_table_of_runs_prints(tmp_path):
    clausework.compare(BLANKS, "auto", task="count", convention="labelled", out=tmp_path)
    runs = clausework.load_results(tmp_path)
    assert runs["count"][0] == PLACEMENTS
    assert DIGITS[:20] in str(runs["count"])
    assert DIGITS in runs.to_csv()
    assert DIGITS in (tmp_path / "runs.csv").read_text()
