import codecs
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import clausework
from clausework import InputError
from clausework.experiments.planning.plan import make_plan
from clausework.experiments.planning.spec import KEYS, read_spec
from tests.support.data import needs_data
from tests.support.running import cli

GENERATED = '[[instances]]\ngenerate = "nonogram"\nsize = 2\n'
SOLVER = GENERATED + '[[solvers]]\nname = "x"\nfamily = "nonogram"\n'


def planned(path):
    return clausework.run(path, dry_run=True)


def test_lists_are_sweeps(spec):
    sections = """[[instances]]
        generate = "berlekamp"
        size = ["2x2", "2x3"]
        density = [0.4, 0.5]
        seeds = 3"""
    path = spec(sections, methods="z3/bitvector", presses=[1, 2], seed=[0, 1], repeats=2)
    runs = planned(path)
    assert len(runs) == 2 * 2 * 3 * 2 * 2 * 2
    assert runs["instance"][0] == "berlekamp-2x2-density=0.4-seed=0"
    assert set(runs["seed"]) == {0, 1, 2, 3}
    assert set(runs["density"]) == {0.4, 0.5}


def test_options_sweep_by_list_and_over_every_choice(spec, lab):
    (lab / "mine.py").write_text(
        "from typing import Literal\nfrom clausework import encoding\n"
        "@encoding('nonogram', 'o')\ndef o(p, cnf, how: Literal['a', 'b', 'c'] = 'a', k=0): ..."
    )
    for methods in (["sat/o:how=*"], ["sat/o:how=a,b,c"], ["sat/*:how=b|c|a"]):
        assert sorted(set(planned(spec(methods=methods))["method"])) == [
            "sat/o/cadical195",
            "sat/o:how=b/cadical195",
            "sat/o:how=c/cadical195",
        ]
    path = spec(methods="TABLE")
    path.write_text(path.read_text().replace('"TABLE"', '[{method = "sat/o", k = [1, 2]}]'))
    assert set(planned(path)["options"]) == {"k=1", "k=2"}


def test_files_are_named_from_the_spec_and_collections_are_opened(spec, lab, monkeypatch):
    (lab / "sets").mkdir()
    clausework.write([clausework.generate("nonogram", 3, s) for s in range(3)], "sets/a.json")
    path = spec('[[instances]]\nfiles = ["sets/*", "one.json", "o*.json"]\nfirst = 2')
    monkeypatch.chdir(lab / "sets")
    assert planned(path)["instance"].tolist() == ["sets/a.json#1", "sets/a.json#2", "one.json"]


@needs_data
def test_a_corpus_is_filtered_by_file_name(spec):
    names = planned(spec('[[instances]]\ncorpus = "wolter"\nfiles = "webpbn-0000*.non"'))
    assert names["instance"][0] == "wolter/webpbn-00001.non"


def test_measured_runs_never_see_pieces_in_the_order_of_the_file(spec):
    path = spec('[[instances]]\ngenerate = "jigsaw"\nsize = 4', methods="auto", repeats=2)
    first, second = make_plan(read_spec(path, {})).trials
    assert (
        len({first.puzzle.pieces, first.question.puzzle.pieces, second.question.puzzle.pieces}) == 3
    )


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    ],
)
def test_a_spec_as_people_save_it_plans_the_same_runs(spec, saved):
    clean = planned(path := spec())
    path.write_bytes(saved(path.read_text()))
    assert planned(path).equals(clean)


def test_a_dry_run_shows_the_worst_case_and_writes_nothing(spec, lab):
    done = cli("run", spec(timeout=30, repeats=3), "--dry-run", "--out", "o")
    assert "6 runs, 6 of them to make" in done.stdout
    assert "0:03:00" in done.stdout
    assert not (lab / "o").exists()


@pytest.mark.parametrize(
    ("sections", "keys", "message"),
    [
        (GENERATED, {"timout": 3}, ":4: unknown key 'timout'; did you mean timeout"),
        (GENERATED, {"timeout": -1}, ":4: timeout must be a positive"),
        (GENERATED, {"task": "uniq"}, ":3: unknown task"),
        (GENERATED, {"methods": ["sat/q*"]}, ":2: sat/q\\* matches no"),
        (GENERATED, {"methods": []}, ":2: methods is an empty list"),
        (GENERATED, {"memory": 4}, ":4: memory is a size with its unit"),
        (GENERATED, {"version": 3}, ":4: the spec needs a newer"),
        (GENERATED, {"limit": 2}, ":4: limit applies only"),
        (GENERATED, {"repeats": 10**7}, "the limit is 1,000,000 a spec"),
        (GENERATED + "seeds = 10_000_000_000", {}, "the limit is 1,000,000 a spec"),
        (GENERATED + GENERATED + "densty = 1", {}, ":10: .*did you mean density"),
        (GENERATED + "density = 2", {}, "density must be between"),
        (GENERATED + "timeout = 2", {}, ":7: timeout belongs above"),
        (GENERATED + "size =", {}, ":7: not valid TOML"),
        (GENERATED.replace("2", "1001"), {}, ":6: .*limit is 1,000 cells"),
        ('[[instances]]\nfiles = "*.non"', {}, ":5: no file matches \\*.non"),
        ('[[instances]]\nfile = "one.json"', {}, ":5: .*did you mean files"),
        ("", {}, "no \\[\\[instances\\]\\] section"),
        (SOLVER + 'command = "sh x"\nverdicts = {solved = 0}', {}, ":10: command is a list"),
        (SOLVER + 'command = ["./no"]\nverdicts = {solved = 0}', {}, ":10: ./no is not a program"),
        (SOLVER + 'command = ["sh"]\nverdicts = {solved = "("}', {}, ":11: .*not a regular"),
        (SOLVER + 'command = ["sh"]\nverdicts = {counted = "x"}', {}, ":11: .*needs a \\(group"),
    ],
)
def test_a_mistake_is_named_with_its_line_before_anything_starts(
    spec, lab, sections, keys, message
):
    with pytest.raises(InputError, match=message) as raised:
        clausework.run(spec(sections, **keys), "o")
    assert raised.value.file.endswith("spec.toml")
    assert not (lab / "o").exists()


VALUES = ["0", "-1", "2", "0.5", "inf", "nan", "true", '""', '"x"', '"*"', '"\\u0000"', "[]", "[1]"]
VALUES += [
    '["x"]',
    "[[1]]",
    "{}",
    "{a = 1}",
    "[{}]",
    "2020-01-01",
    '"nonogram"',
    "1e999",
    "9" * 400,
]
PLACES = {
    "": [*KEYS, "name", "version", "plugins", "published", "instances", "solvers"],
    "[[instances]]": ["generate", "size", "seeds", "density", "unique", "presses"],
    "[[instances]] ": ["files", "first", "family", "format", "size"],
    "[[solvers]]": ["name", "family", "command", "format", "verdicts", "solution"],
}
VALID = {
    "": {"methods": '"textbook/dp"'},
    "[[instances]]": {"generate": '"nonogram"', "size": "2"},
    "[[instances]] ": {"files": '"one.json"'},
    "[[solvers]]": {
        "name": '"s"',
        "family": '"nonogram"',
        "command": '["sh"]',
        "verdicts": "{solved = 0}",
    },
}


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from([(place, key) for place, keys in PLACES.items() for key in keys]),
    st.sampled_from(VALUES),
)
def test_no_value_of_any_key_gives_a_traceback(lab, spot, value):
    tables = {**VALID, spot[0]: {**VALID[spot[0]], spot[1]: value}}
    lines = [
        line for head, keys in tables.items() for line in (head, *map(" = ".join, keys.items()))
    ]
    (lab / "spec.toml").write_text("\n".join(lines))
    with suppress(InputError):
        assert len(planned("spec.toml")) > 0
