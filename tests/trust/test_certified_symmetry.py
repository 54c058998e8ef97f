"""Certificates whose formula has lex-leader clauses."""

import json
from itertools import combinations
from math import factorial

import pytest

import clausework
from tests.trust.test_certified_encodings import (
    PLUGIN,
    TRIANGLE,
    check_every_task,
    full,
    load,
    true_count,
)


@pytest.fixture
def paint(tmp_path):
    return load(tmp_path, PLUGIN.read_text())


@pytest.mark.parametrize(
    ("method", "trusts"),
    [
        ("sat/direct:symmetry-breaking=true", ["sat/direct"]),
        full("sat/direct:amo=ladder:symmetry-breaking=true/glucose4", ["sat/direct", "amo=ladder"]),
        full("sat/integers:symmetry-breaking=true", ["sat/integers"]),
        full("sat/integers:integer=log:symmetry-breaking=true", ["sat/integers"]),
        full("sat/cases:symmetry-breaking=true", ["sat/cases", "symmetries"]),
        full("sat/first-fixed:symmetry-breaking=true", ["sat/first-fixed", "symmetries"]),
    ],
)
def test_every_claim_stays_right(paint, method, trusts, tmp_path):
    for puzzle, convention in [
        (paint(3, TRIANGLE, 2), "solutions"),
        (paint(3, TRIANGLE, 3, (2, 2, 2)), "solutions"),
        (paint(3, TRIANGLE, 3), "up-to-symmetry"),
        (paint(4, TRIANGLE, 3), "up-to-symmetry"),
        (paint(4, TRIANGLE, 3), "solutions"),
    ]:
        total = true_count(puzzle, convention)
        result = check_every_task(puzzle, method, total, tmp_path / "proof", convention=convention)
    assert result.trusts == trusts


@pytest.mark.parametrize("method", ["sat/direct", full("sat/direct/glucose4")])
def test_a_huge_orbit_is_not_listed(paint, method, tmp_path):
    puzzle, folder = paint(12, tuple(combinations(range(12), 2)), 12), tmp_path / "proof"
    found = clausework.unique(puzzle, method, convention="up-to-symmetry", proof=folder)
    assert (found.status, clausework.verify(puzzle, folder).trusts) == ("unique", ["sat/direct"])
    assert len(json.loads((folder / "encoding.json").read_text())["excluded"]) < factorial(4)


def test_a_false_declared_symmetry_is_named_as_trusted(tmp_path):
    paint = load(tmp_path, PLUGIN.read_text().replace("0 if self.prices else self.k", "self.k"))
    puzzle = paint(3, TRIANGLE, 3, (1, 2, 3))
    found = clausework.solve(puzzle, "sat/direct:symmetry-breaking=true", proof=tmp_path / "proof")
    assert found.status == "optimal"
    assert clausework.verify(puzzle, tmp_path / "proof").trusts == ["sat/direct", "symmetries"]
