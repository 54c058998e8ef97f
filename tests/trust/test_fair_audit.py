"""Figures that compare encodings have one base, and no declaration is taken on trust."""

import json

import pytest
from typer.testing import CliRunner

import clausework
from clausework.cli.app import application_for
from clausework.puzzles.conventions import Convention
from clausework.puzzles.families import family_names
from clausework.trust.auditing.auditor import check_cases
from clausework.trust.auditing.correctness import Subject
from clausework.trust.auditing.strength import measure_propagation
from clausework.trust.naming import encoding_named
from tests.support.plugins import plugin_file
from tests.support.trials import cases_of, trials


def strength(family, name):
    return measure_propagation(Subject(encoding_named(name, family)), trials(family), 0)


@pytest.mark.parametrize(
    ("family", "plain", "with_more_clauses"),
    [
        ("berlekamp", "per-bulb:symmetry-breaking=false", "per-bulb"),
        ("jigsaw", "piece-classes", "piece-classes:symmetry-breaking=true"),
    ],
)
def test_symmetry_breaking_leaves_the_base_alone(family, plain, with_more_clauses):
    weaker, stronger = strength(family, plain), strength(family, with_more_clauses)
    assert weaker.forced == stronger.forced
    assert weaker.found < stronger.found
    assert weaker.out_of_reach == stronger.out_of_reach == 0


@pytest.mark.parametrize(
    "more", ["cnf.add([])", "import clausework; raise clausework.Unsupported('no')"]
)
@pytest.mark.parametrize(
    ("family", "forced"), [("berlekamp", 274), ("jigsaw", 534), ("nonogram", 5024)]
)
def test_what_an_encoding_lacks_stays_in_the_base(tmp_path, family, forced, more):
    clausework.load_plugin(plugin_file(tmp_path, family, more))
    found = strength(family, "mine")
    assert (found.forced, found.out_of_reach, found.found, found.miss) == (forced, forced, 0, None)


@pytest.mark.parametrize("family", family_names())
def test_the_symmetries_map_solutions_to_solutions(family):
    for case in cases_of(family, "propagation"):
        convention = Convention(case.puzzle)
        if case.solutions and case.exhaustive:
            known = list(map(convention.rules.values, case.solutions))
            assert all(image in known for image in convention.images(known[0]))


def tied(*groups):
    """The first row's switch gets a new variable, which each group ties to the real one."""
    lines = ["real, rows[0] = rows[0], cnf.variable()"]
    for name, redundant in groups:
        clauses = "cnf.extend([[real, -rows[0]], [-real, rows[0]]])"
        lines.append(f"with cnf.group({name!r}, redundant={redundant}): {clauses}")
    lines.append("with cnf.group('idle', redundant=True): cnf.add([real, -real])")
    return "\n    ".join(lines)


@pytest.mark.parametrize(
    ("groups", "named"),
    [
        ([("a", True)], ("a",)),
        ([("a", True), ("b", True)], ("a", "b")),
        ([("a", True), ("b", False)], None),
    ],
)
def test_groups_declared_redundant_are_dropped_singly_and_together(tmp_path, groups, named):
    clausework.load_plugin(plugin_file(tmp_path, "berlekamp", tied(*groups)))
    cases = cases_of("berlekamp")[:44]
    *_, found = check_cases(Subject(encoding_named("mine", "berlekamp")), cases)
    assert (found.sound, found.complete) == (True, True)
    assert bool(found) == found.redundant == (named is None)
    if named:
        assert found.counterexample.groups == named
        assert "not redundant: without 'a'" in str(found)


def invoke(*words):
    return CliRunner().invoke(application_for(words), list(map(str, words)))


def test_each_encoding_is_audited(tmp_path):
    plugin = plugin_file(tmp_path, "berlekamp", "lit.pop()")
    done = invoke(
        *("audit", "--family", "berlekamp", "--quick", "--json", "--plugin", plugin),
        *("--encoding", "mine", "--encoding", "row-switches"),
    )
    mine, shipped = json.loads(done.stdout)
    assert (mine["encoding"], mine["sound"], shipped["sound"]) == ("sat/mine", False, True)
    assert mine["shape"]["counter_bound"] == shipped["shape"]["counter_bound"]
    assert done.exit_code == 1


@pytest.mark.parametrize(
    ("words", "flag"),
    [
        ("encode example:nonogram --encoding order --encoding=automaton", "--encoding"),
        ("solve example:nonogram --method auto --method native/dp --json --json", "--method"),
        ("berlekamp code example:berlekamp --presses 1 --presses 2", "--presses"),
        ("generate nonogram --size 3x3 --density 0.1 --density 0.9", "--density"),
    ],
)
def test_a_repeated_flag_is_not_dropped_in_silence(caplog, words, flag):
    assert invoke(*words.split()).exit_code == 0
    assert [m.split()[0] for m in caplog.messages if "more than once" in m] == [flag]
