"""Ganak, enumeration and the native counters agree."""

import importlib.util
from dataclasses import replace
from itertools import product

import pytest

import clausework
from clausework import InputError, Jigsaw, Nonogram
from clausework.methods.formula_method import FormulaMethod
from clausework.methods.names import matching, registered, resolve
from tests.support.oracles import berlekamp, jigsaw
from tests.support.plugins import plugin_file
from tests.support.running import needs_ganak, run_here

NATIVE = {"nonogram": "native/dp", "jigsaw": "native/backtrack", "berlekamp": "native/enumerate"}
#: Boards that a quarter turn, a half turn and no turn leave unchanged.
SYMMETRIC = [
    Jigsaw(2, 2, [(0, 1, -1, 0)] * 4),
    Jigsaw(2, 2, [(0, 1, 1, 0), (0, 1, 2, 0), (0, 2, 1, 0), (0, 2, 2, 0)], "equal"),
    pytest.param(Jigsaw(2, 2, [(1, 1, 1, 2)] * 4, "equal", "free"), marks=pytest.mark.full),
    Jigsaw(1, 2, [(1, 1, 1, 2)] * 2, "equal", "free"),
]


def seeded(family, seed):
    if family == "nonogram":
        return clausework.generate(family, (6, 5 + seed % 3), seed, density=0.3)
    if family == "jigsaw":
        return clausework.generate(family, (2 + seed % 2, 3), seed)
    return clausework.generate(family, (3 + seed % 2, 4), seed, presses=[None, 3, 6, 5][seed % 4])


def with_ganak(family):
    """Each CNF encoding, and each with one switch flipped or one preprocessing."""
    for method in registered(family).values():
        if isinstance(method, FormulaMethod) and method.encoding.kind == "sat":
            yield method.with_engine("ganak", {})
            for name, option in method.options.items():
                if "symmetry" in name or name == "preprocess":
                    value = option.choices[-1] if option.choices else not option.default
                    yield method.with_options({name: value}).with_engine("ganak", {})


@needs_ganak
@pytest.mark.parametrize("family", NATIVE)
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.full) for seed in range(1, 30))]
)
def test_all_counters_agree_on_seeded_puzzles(family, seed):
    puzzle = seeded(family, seed)
    for convention in puzzle.conventions:
        counters = list(with_ganak(family))
        enumerator = counters[seed % len(counters)].base
        outcomes = [
            run_here(puzzle, method, "count", convention=convention, seed=seed)
            for method in (NATIVE[family], enumerator, *counters)
        ]
        counts = {o.method: o.count for o in outcomes if o.status != "unsupported"}
        assert set(counts.values()) == {outcomes[0].count} != {None}, counts
        assert len(counts) >= 3


@needs_ganak
@pytest.mark.parametrize("puzzle", SYMMETRIC)
def test_burnside_with_a_symmetry_that_is_only_partly_broken(puzzle, tmp_path):
    # Of each orbit, it keeps the boards whose first cell shows no more than the last would.
    more = (
        "cnf.breaks_symmetry('half turn'); "
        "cnf.extend([-x, -y] for a, x in shows.items() for b, y in shows.items() "
        "if (a[:2], b[:2]) == ((0, 0), puzzle.cells[-1]) and a[2] > turned(b[2], 2))"
    )
    for extra, convention in product(("pass", more), puzzle.conventions):
        clausework.load_plugin(plugin_file(tmp_path, "jigsaw", extra))
        counted = run_here(puzzle, "sat/mine/ganak", "count", convention=convention)
        assert counted.count == len(jigsaw.solutions(puzzle, convention)), (extra, convention)


@needs_ganak
def test_switch_sets_when_only_the_smaller_of_two_is_kept(tmp_path):
    more = "cnf.breaks_symmetry('x'); puzzle.presses is None and cnf.at_most(rows + columns, sum(puzzle.shape) // 2)"  # noqa: E501
    clausework.load_plugin(plugin_file(tmp_path, "berlekamp", more))
    for name, puzzle in berlekamp.SMALL.items():
        for convention in puzzle.conventions:
            counted = run_here(puzzle, "sat/mine/ganak", "count", convention=convention)
            if puzzle.weights is not None:  # the plug-in does not declare that it handles them
                assert counted.status == "unsupported", name
                continue
            assert counted.count == len(berlekamp.solutions(puzzle, convention)), name


@needs_ganak
def test_a_count_far_beyond_enumeration():
    """Thirty 2x2 swaps, each in a frame of its own."""
    size = 3 * 30
    picture = [[int(r == c and r % 3 < 2) for c in range(size)] for r in range(size)]
    givens = [[-(r // 3 == c // 3) for c in range(size)] for r in range(size)]
    puzzle = replace(Nonogram.from_picture(picture), givens=givens)
    assert run_here(puzzle, "sat/order/ganak", "count").count == 2**30


@needs_ganak
def test_a_timeout_stops_ganak_and_keeps_a_lower_bound():
    outcome = clausework.count(Nonogram([[1]] * 40, [[1]] * 40), "sat/order/ganak", timeout=1)
    assert (outcome.status, outcome.count, outcome.learnt["at_least"]) == ("unknown", None, 1)


@needs_ganak
def test_ganak_only_counts_and_an_unsound_encoding_is_wrong(tmp_path):
    assert clausework.solve("example:nonogram", "sat/block-position/ganak").status == "unsupported"
    assert not matching("sat/*/ganak", "nonogram", "unique")
    clausework.load_plugin(plugin_file(tmp_path, "nonogram", "black.reverse()"))
    assert clausework.count("example:nonogram", "sat/mine/ganak").status == "wrong"


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda n: None if n == "pyganak" else find(n))
    with pytest.raises(InputError, match="pip install pyganak"):
        resolve("sat/block-position/ganak", "nonogram")
    assert not any("ganak" in method.name for method in clausework.list_methods("nonogram"))
