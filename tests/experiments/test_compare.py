import csv

import pytest

import clausework
from clausework import Berlekamp, Disagreement, InputError
from clausework.encodings.shape import SHAPE_COLUMNS
from tests.support.running import cli, cli_json


def test_families_share_one_table_and_presses_sweep_where_they_apply():
    rows = cli_json(
        *("compare", "example:nonogram", "example:jigsaw", "example:berlekamp", "--task", "count"),
        *("--method", "textbook/dp", "--method", "textbook/grouped", "--method", "z3/bitvector"),
        *("--presses", 1, "--presses", 0),
    )
    assert [(row["method"], row["presses"], row["count"], row["lit"]) for row in rows] == [
        ("textbook/dp", None, "1", None),
        ("textbook/grouped", None, "1", None),
        ("z3/bitvector", 1, "2", 1),
        ("z3/bitvector", 0, "1", 1),
    ]


def test_puzzle_objects_get_names_and_what_methods_report_gets_columns():
    runs = clausework.compare(
        {"corner": Berlekamp(["10", "00"])}, "sat/per-bulb/glucose4", task="count", repeats=2
    )
    assert runs["instance"].tolist() == ["corner", "corner"]
    assert runs[["repeat", "seed", "count", "lit"]].to_numpy().tolist() == [
        [0, 0, 4, 1],
        [1, 1, 4, 1],
    ]
    assert set(runs["encoding"] + "/" + runs["engine"]) == {"per-bulb/glucose4"}
    assert runs[["variables", "clauses", "conflicts", "peak_memory_mb"]].notna().all(axis=None)
    assert (runs["encode_seconds"] < runs["total_seconds"]).all()


def test_auto_stays_auto_and_a_column_says_what_ran():
    (run,) = clausework.compare("example:nonogram", "auto").itertuples()
    assert run.method == "auto"
    assert run.ran in {method.name for method in clausework.list_methods("nonogram")} - {"auto"}


def test_each_way_to_fail_is_one_row_and_the_rest_go_on(lab):
    names = ["hangs", "crashes", "raises", "eats", "lies", "pictures"]
    with pytest.raises(Disagreement, match="sat/lies/cadical195 is wrong") as raised:
        clausework.compare(
            "one.json", [f"sat/{n}" for n in names], plugins="mine.py", timeout=2, memory="40M"
        )
    runs = raised.value.runs
    assert runs["status"].tolist() == ["timeout", "error", "error", "memout", "wrong", "solved"]
    assert "SIGSEGV" in runs["reason"][1]
    assert "mine.py" in runs["reason"][2]


def test_a_disagreement_fails_after_the_table_is_printed_and_saved(lab):
    done = cli(
        *("compare", "one.json", "--plugin", "mine.py", "--out", "o"),
        *("--method", "sat/pictures", "--method", "sat/denies"),
    )
    assert done.returncode == 1
    assert "sat/denies/cadical195 says unsolvable" in done.stderr
    assert "wrong" in done.stdout
    with open("o/runs.csv") as file:
        assert [row["status"] for row in csv.DictReader(file)] == ["solved", "wrong"]
    page = (lab / "o/report.html").read_text()
    assert page.index("is wrong") < page.index("<table")


def test_sizes_and_decided_cells_come_without_solving():
    runs = clausework.compare(
        "example:nonogram", ["sat/block-position", "textbook/d*"], task=["encode", "propagate"]
    )
    assert runs["status"].tolist() == ["encoded", "propagated", "propagated"]
    assert runs["clauses"][0] > 0
    assert runs["decided"][2] == 25
    assert "conflicts" not in runs


def test_the_shape_of_a_formula_gets_columns_on_request():
    runs = clausework.compare("example:nonogram", "sat/block-position", task="encode", shape=True)
    assert runs[list(SHAPE_COLUMNS)].notna().all(axis=None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"methods": "sat/block-positon"}, "did you mean sat/block-position"),
        ({"methods": "nothing/*"}, "matches no nonogram method"),
        ({"presses": 1}, "presses does not apply to nonogram"),
        ({"convention": "labelled"}, "unknown convention"),
        ({"jobs": 0}, "jobs"),
        ({"puzzles": []}, "no puzzle"),
        ({"puzzles": [3]}, "expected a puzzle"),
        ({"puzzles": ["example:nonogram", "example:jigsaw"]}, "for the jigsaw puzzles"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        clausework.compare(**{"puzzles": "example:nonogram", "methods": "textbook/dp", **arguments})


@pytest.mark.parametrize("key", ["limit", "repeats", "seed"])
def test_a_number_too_long_for_a_journal_is_refused(key):
    with pytest.raises(clausework.InputError, match=f"{key} has more than 4,300 digits"):
        clausework.compare("example:nonogram", "auto", task="count", **{key: 10**4400})
