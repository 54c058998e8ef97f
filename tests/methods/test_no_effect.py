"""An option either acts on a task, or the outcome says that it had no effect."""

import pytest

import clausework
from clausework import Nonogram
from clausework.methods.names import registered
from clausework.puzzles.families import family_named, family_names
from tests.support.running import run_here

#: By method, option and task. Every other option of every method reaches every task.
WITHOUT_EFFECT = {
    ("native/backtrack", "restarts", "count"),
    ("native/dp", "level", "count"),
    ("native/dp", "beliefs", "propagate"),
    ("z3/bitvector", "strategy", "encode"),
    ("z3/bitvector-rows", "strategy", "encode"),
    ("z3/bitvector-prefix", "strategy", "encode"),
    ("z3/pseudo-boolean", "strategy", "encode"),
}
#: What else a changed option leaves without effect.
DISABLES = {"z3/bitvector-prefix:strategy=optimize": "bound-clauses"}


def other_value(option):
    if option.choices:
        return next(choice for choice in option.choices if choice != option.default)
    return not option.default if option.kind is bool else option.default + 1


@pytest.mark.parametrize("family", family_names())
def test_each_option_of_each_method_on_each_task(family):
    puzzle = family_named(family).example.with_settings()
    if family == "berlekamp":
        puzzle = clausework.Berlekamp(["110", "011"])
    for method in registered(family).values():
        for name, option in method.options.items():
            if name == "drop":  # its values are the encoding's own groups; see test_ablation
                continue
            if name.startswith("simplifier"):  # see test_simplifiers
                continue
            if name == "constraints":  # it acts only on a formula that has some
                continue
            changed = method.with_options({name: other_value(option)})
            for task in method.tasks:
                outcome = run_here(puzzle, changed, task, limit=1)
                idle = (method.base, option.name, task) in WITHOUT_EFFECT
                expected = option.name if idle else DISABLES.get(changed.name)
                assert outcome.status.answered or outcome.status == "unknown", outcome.reason
                assert outcome.learnt.get("no_effect") == expected, task
                assert f":{option.name}=" in outcome.method


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("encode", "exhaust,minimise-cores"),
        ("propagate", "exhaust,minimise-cores"),
        ("solve", None),
    ],
)
def test_an_engine_that_never_starts_uses_no_option(task, expected):
    method = "sat/per-bulb:symmetry-breaking=false/rc2:minimise-cores=true:exhaust=true"
    outcome = run_here(clausework.Berlekamp(["10", "00"]), method, task)
    assert outcome.learnt.get("no_effect") == expected


def test_an_encoding_that_preprocessing_made_needless_uses_no_option():
    contradictory = Nonogram([[2], []], [[2], []])
    outcome = run_here(contradictory, "sat/order:cover=true:preprocess=lines")
    assert (outcome.status, outcome.learnt["no_effect"]) == ("unsolvable", "cover")


@pytest.mark.parametrize("restarts", ["true", "false"])
def test_backtracking_without_symmetry_breaking_searches_every_turn(restarts):
    puzzle, name = clausework.generate("jigsaw", 4, 1, colours=6), "native/backtrack"
    pinned, free = (
        run_here(puzzle, f"{name}:restarts={restarts}:symmetry-breaking={on}", "unique")
        for on in ("true", "false")
    )
    assert pinned.status == free.status == "unique"
    assert free.stats["nodes"] > 2 * pinned.stats["nodes"]


def test_the_caller_is_warned_once(caplog):
    outcome = clausework.count("example:nonogram", "native/dp:level=lines")
    assert (outcome.count, outcome.to_json()["no_effect"]) == (1, "level")
    assert [m for m in caplog.messages if "no effect" in m] == [
        "native/dp:level=lines: level had no effect on the task count"
    ]


def test_the_run_is_no_option():
    assert registered("nonogram")["textbook/pruned"].options == {}
