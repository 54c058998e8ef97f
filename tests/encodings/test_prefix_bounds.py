"""The cycle lemma's encodings, on boards with enough rows for their bounds to matter."""

from functools import cache

import pytest

import clausework
from clausework.encodings.berlekamp import bitvector_prefix, prefix_bounds
from clausework.encodings.berlekamp.rotations import rotations
from clausework.encodings.parts import PartedFormula
from clausework.methods.names import resolve
from clausework.trust.auditing.auditor import check_cases
from clausework.trust.auditing.correctness import Subject
from clausework.trust.auditing.report import COMPLETE
from clausework.trust.auditing.trials import Case
from tests.support.running import run_here

MODULES = {"sat/prefix-bounds": prefix_bounds, "z3/bitvector-prefix": bitvector_prefix}
SIZES = ["6x7", "8x6", "7x7", "6x9", "8x8", "7x6"]


@cache
def case(size, seed=0):
    puzzle = clausework.generate("berlekamp", size, seed)
    return Case(puzzle, list(run_here(puzzle, "textbook/row-sets").solutions), exhaustive=False)


def incompleteness(name, sizes=SIZES):
    cases = (case(size, seed) for seed, size in enumerate(sizes))
    *_, found = check_cases(Subject(resolve(name, "berlekamp")), cases, (COMPLETE,))
    return found.counterexample


@pytest.mark.parametrize("block", [0, 1, 3])
def test_every_optimal_board_survives_every_bound(block):
    assert incompleteness(f"sat/prefix-bounds:block={block}") is None


@pytest.mark.parametrize("name", MODULES)
def test_a_missing_rotation_is_caught(name, monkeypatch):
    monkeypatch.setattr(MODULES[name], "rotations", lambda count: rotations(count)[1:])
    assert "at the bound" in incompleteness(name).reason


@pytest.mark.parametrize("name", MODULES)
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
    for seed, puzzle in enumerate([hadamard, case("8x6").puzzle]):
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


def test_the_default_engine_is_in_the_name_and_can_be_changed():
    def name(given):
        return resolve(given, "berlekamp").name

    assert name("sat/prefix-bounds") == "sat/prefix-bounds/cadical195:branching=declared"
    assert name("sat/prefix-bounds/cadical195") == "sat/prefix-bounds/cadical195"
    assert name("z3/bitvector-prefix:strategy=linear") == "z3/bitvector-prefix"
    assert name("z3/bitvector-prefix:strategy=optimize").endswith(":strategy=optimize")
    assert "no_effect" not in run_here(case("6x7").puzzle, "sat/prefix-bounds", "encode").learnt
