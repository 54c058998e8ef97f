"""Runs that only count refute each other as far as they have checked solutions."""

import pytest

import clausework
from clausework import Nonogram
from clausework.experiments.running.runner import Disagreement
from tests.support.running import needs_ganak

PERMUTATIONS = Nonogram([[1]] * 3, [[1]] * 3)
pytestmark = pytest.mark.usefixtures("without_report")


def cannot_list(puzzle, run):
    raise clausework.Undecided("it only counts")


def counts(puzzle, right, claimed):
    clausework.solver(puzzle.family, "claims", count=lambda puzzle, run: claimed)(cannot_list)
    with pytest.raises(Disagreement) as caught:
        clausework.compare([puzzle], [right, "native/claims"], task="count")
    runs = caught.value.runs
    return list(runs["status"]), list(runs["disputed"])


@pytest.mark.parametrize(
    ("puzzle", "right"),
    [
        (PERMUTATIONS, "sat/order"),
        pytest.param(PERMUTATIONS, "sat/order/ganak", marks=needs_ganak),
        (PERMUTATIONS, "native/dp"),
        ("example:jigsaw", "native/frontier"),
    ],
)
def test_any_count_refutes_none(puzzle, right):
    assert counts(clausework.read(puzzle), right, 0) == (["counted", "wrong"], [False, False])


def test_only_a_listing_refutes_a_lower_count_and_nothing_a_higher():
    assert counts(PERMUTATIONS, "sat/order", 5) == (["counted", "wrong"], [False, False])
    assert counts(PERMUTATIONS, "sat/order", 7) == (["counted", "counted"], [True, True])


@needs_ganak
def test_a_count_without_a_listing_only_disputes_a_lower_one():
    assert counts(PERMUTATIONS, "sat/order/ganak", 5) == (["counted", "counted"], [True, True])


def test_a_formula_has_no_height_and_its_huge_count_fits_the_columns(tmp_path):
    (path := tmp_path / "free.cnf").write_text("p cnf 200 1\n1 2 0\n")
    runs = clausework.compare([path], ["sat/as-is"], task="count")
    assert (int(runs["count"][0]), runs["checked"][0]) == (3 * 2**198, 10**15)
    assert "height" not in runs or runs["height"].isna().all()


def test_the_answer_of_a_count_shows_no_evidence():
    answer = clausework.count(PERMUTATIONS, "sat/order").to_json()
    assert (answer["count"], answer["solutions"], "checked" in answer) == ("6", [], False)
