"""Certificates whose formula has lex-leader clauses."""

import json
from importlib.util import find_spec
from itertools import combinations
from math import factorial

import pytest

import clausework
from clausework.encodings.symmetry.lex_leader import FOUND, SymmetryBreaking
from clausework.puzzles.dimacs import Dimacs
from clausework.trust.certificates import proving
from tests.trust.test_certificates import forge
from tests.trust.test_certified_encodings import (
    PLUGIN,
    TRIANGLE,
    check_every_task,
    full,
    load,
    true_count,
)

needs_igraph = pytest.mark.skipif(not find_spec("igraph"), reason="no igraph")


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
        pytest.param("sat/integers:symmetry-breaking=found", ["sat/integers"], marks=needs_igraph),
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


def pigeons(holes):
    rows = [range(1 + holes * p, 1 + holes * (p + 1)) for p in range(holes + 1)]
    pairs = ([-a, -b] for column in zip(*rows, strict=True) for a, b in combinations(column, 2))
    return Dimacs(holes * (holes + 1), [*map(list, rows), *pairs])


@needs_igraph
def test_found_symmetries_are_checked_and_never_trusted(tmp_path, monkeypatch):
    monkeypatch.setattr(proving, "prove", None)
    found = clausework.solve(pigeons(13), "sat/as-is:symmetry-breaking=found", proof=tmp_path)
    result = clausework.verify(pigeons(13), tmp_path)
    assert (found.status, result.valid, result.trusts) == ("unsolvable", True, [])
    recipe = json.loads((tmp_path / "encoding.json").read_text())
    recipe["symmetry_breaking"]["permutations"].append([[1, 2], [2, 1]])
    for source, cause in [("found", "the formula does not have"), ("declared", "does not declare")]:
        recipe["symmetry_breaking"]["source"] = source
        forge(tmp_path, "encoding.json", json.dumps(recipe))
        result = clausework.verify(pigeons(13), tmp_path)
        assert (result.valid, cause in result.reason) == (False, True)


def test_a_false_declared_symmetry_gets_no_certificate(tmp_path):
    paint = load(tmp_path, PLUGIN.read_text().replace("0 if self.prices else self.k", "self.k"))
    puzzle = paint(3, TRIANGLE, 3, (1, 2, 3))
    found = clausework.solve(puzzle, "sat/direct:symmetry-breaking=true", proof=tmp_path / "proof")
    assert (found.status, list((tmp_path / "proof").iterdir())) == ("wrong", [])


def test_a_true_symmetry_that_nobody_declared_supports_no_count(paint, tmp_path):
    """Vertices 2 and 3 are alike, but their swap joins orbits that the convention keeps apart."""
    puzzle, folder = paint(4, ((0, 1),), 2), tmp_path / "proof"
    clausework.count(puzzle, convention="up-to-symmetry", proof=folder)
    swap = SymmetryBreaking(FOUND, [5, 6, 7, 8], [{5: 7, 7: 5, 6: 8, 8: 6}], 9, 8)
    recipe = json.loads((folder / "encoding.json").read_text())
    forge(folder, "encoding.json", json.dumps(recipe | {"symmetry_breaking": swap.to_json()}))
    assert clausework.verify(puzzle, folder).reason.startswith("nothing restores the solutions")
