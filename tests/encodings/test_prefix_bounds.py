"""The cycle lemma's encodings, on boards with enough rows for their bounds to matter."""

from functools import cache

import pytest

import clausework
from clausework.encodings.berlekamp import rotations
from clausework.encodings.berlekamp.rotations import Circle
from clausework.encodings.parts import PartedFormula
from clausework.methods.names import resolve
from clausework.trust.auditing.auditor import check_cases
from clausework.trust.auditing.correctness import Subject
from clausework.trust.auditing.report import COMPLETE
from clausework.trust.auditing.trials import Case
from tests.support.running import run_here

NAMES = ["sat/prefix-bounds", "z3/bitvector-prefix"]
SIZES = ["6x7", "8x6", "7x7", "6x9", "8x8", "7x6"]


@cache
def case(size, seed=0, presses=None):
    puzzle = clausework.generate("berlekamp", size, seed, presses=presses)
    return Case(puzzle, list(run_here(puzzle, "textbook/row-sets").solutions), exhaustive=False)


def incompleteness(name, presses=(None,) * 6):
    cases = (case(SIZES[seed], seed, k) for seed, k in enumerate(presses))
    *_, found = check_cases(Subject(resolve(name, "berlekamp")), cases, (COMPLETE,))
    return found.counterexample


@pytest.mark.parametrize("block", [0, 1, 3])
def test_every_optimal_board_survives_every_bound(block):
    assert incompleteness(f"sat/prefix-bounds:block={block}") is None


@pytest.mark.parametrize(
    "name",
    [
        "sat/prefix-bounds:block=3",
        "sat/row-switches",
        pytest.param("z3/bitvector-prefix", marks=pytest.mark.full),
    ],
)
def test_so_does_every_optimal_set_of_k_presses(name):
    assert incompleteness(name, presses=[1, 4, 2, 7, 3, 16]) is None


def test_a_charge_that_is_not_refunded_is_caught(monkeypatch):
    share = Circle.share

    def too_small(circle, places, bound):
        return share(circle, places, bound - circle.charge * circle.puzzle.presses)

    monkeypatch.setattr(Circle, "share", too_small)
    assert incompleteness("sat/prefix-bounds", presses=[2]).refutes == COMPLETE


@pytest.mark.parametrize("charge", [0, 1, 9])
@pytest.mark.parametrize("name", NAMES)
def test_any_charge_gives_the_same_solutions(name, charge, monkeypatch):
    monkeypatch.setattr(rotations, "_charge_per_press", lambda puzzle: charge)
    puzzle = clausework.generate("berlekamp", "5x6", presses=3)
    found, expected = (run_here(puzzle, method) for method in (name, "textbook/brute-force"))
    assert set(found.solutions) == set(expected.solutions)


@pytest.mark.parametrize("name", NAMES)
def test_a_missing_rotation_is_caught(name, monkeypatch):
    every = Circle.rotations
    monkeypatch.setattr(Circle, "rotations", lambda circle: every(circle)[1:])
    assert "at the bound" in incompleteness(name).reason


@pytest.mark.parametrize("name", NAMES)
def test_prefix_bounds_that_are_too_tight_are_caught(name, monkeypatch):
    on_bound = PartedFormula.on_bound

    def too_tight(cnf, write):
        slack = -4 if cnf._open_part else 0
        on_bound(cnf, lambda more, bound: write(more, max(0, bound + slack)))

    monkeypatch.setattr(PartedFormula, "on_bound", too_tight)
    assert incompleteness(name).refutes == COMPLETE


@pytest.mark.parametrize(
    "name",
    [
        "sat/prefix-bounds",
        "sat/prefix-bounds:block=1:symmetry-breaking=false/glucose4:strategy=bisection",
        "sat/prefix-bounds:block=3/ganak",
        "z3/bitvector-prefix",
    ],
)
@pytest.mark.parametrize("convention", ["boards", "switch-sets"])
def test_a_board_in_several_rotations_counts_once(name, convention):
    if "ganak" in name:
        pytest.importorskip("pyganak")
    hadamard = clausework.generate("berlekamp", 4, kind="sylvester")
    puzzles = [hadamard, case("8x6").puzzle, hadamard.with_settings(presses=4)]
    for seed, puzzle in enumerate(puzzles):
        expected = run_here(puzzle, "textbook/row-sets", "count", convention=convention)
        found = run_here(puzzle, name, "count", convention=convention, seed=seed)
        assert found.count == expected.count


def test_the_bounds_save_conflicts():
    puzzle = clausework.generate("berlekamp", 14, 1)
    pruned, plain = (
        run_here(puzzle, f"sat/{name}", limit=1)
        for name in ("prefix-bounds", "prefix-bounds:block=14")
    )
    assert pruned.solutions[0].lit == plain.solutions[0].lit
    assert 2 * pruned.stats["conflicts"] < plain.stats["conflicts"]


def conflicts(puzzle):
    return run_here(puzzle, "sat/prefix-bounds", limit=1).stats["conflicts"]


def test_the_charge_saves_conflicts(monkeypatch):
    puzzle = clausework.generate("berlekamp", 14, 1, presses=5)
    charged = conflicts(puzzle)
    monkeypatch.setattr(rotations, "_charge_per_press", lambda puzzle: 0)
    assert 3 * charged < conflicts(puzzle)


def test_alike_rows_are_put_opposite_each_other():
    rows = clausework.generate("berlekamp", 8, kind="sylvester").board[:4]
    twins = [row for row in rows for _ in range(2)]
    order = Circle(clausework.Berlekamp(twins), 0).rows(range(8))
    assert [twins[r] for r in order[:4]] == [twins[r] for r in order[4:]]


def test_no_choice_among_equal_columns_is_searched():
    """There are 30 million ways to press 10 of these columns."""
    puzzle = clausework.Berlekamp(["1" * 30 + "0" * 30] * 3, presses=10)
    outcome = run_here(puzzle, "sat/prefix-bounds", limit=1, max_conflicts=1000)
    assert (outcome.status, outcome.solutions[0].lit) == ("optimal", 60)


def test_the_declared_order_also_suits_all_parts_at_once():
    puzzle = clausework.generate("berlekamp", 11, 1)
    (found,) = clausework.explain(puzzle, ["sat/prefix-bounds"], max_conflicts=20_000).values()
    assert found.outcome.status == "optimal"


def test_the_default_engine_is_in_the_name_and_can_be_changed():
    def name(given):
        return resolve(given, "berlekamp").name

    assert name("sat/prefix-bounds") == "sat/prefix-bounds/cadical195:branching=declared"
    assert name("sat/prefix-bounds/cadical195") == "sat/prefix-bounds/cadical195"
    assert name("z3/bitvector-prefix:strategy=linear") == "z3/bitvector-prefix"
    assert name("z3/bitvector-prefix:strategy=optimize").endswith(":strategy=optimize")
    assert "no_effect" not in run_here(case("6x7").puzzle, "sat/prefix-bounds", "encode").learnt
