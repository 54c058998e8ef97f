"""Specs and plans of version 1, which had the key `plugin` and two spellings of one option."""

import json

import pytest

import clausework
from clausework import InputError

BOARD = '[[instances]]\ngenerate = "berlekamp"\nsize = 2\n'
OLD, NEW = "sat/per-bulb:break-symmetry=false", "sat/per-bulb:symmetry-breaking=false/cadical195"
OWN_OPTION = """
from clausework import encoding
@encoding("berlekamp", "older")
def older(puzzle, cnf, break_symmetry=True):
    return cnf.include("per-bulb", puzzle, symmetry_breaking=break_symmetry)
"""


def planned(path):
    return sorted(set(clausework.run(path, dry_run=True)["method"]))


@pytest.mark.parametrize("version", [None, 1])
def test_the_key_plugin_joins_the_plugins(spec, lab, version):
    (lab / "own.py").write_text(OWN_OPTION)
    path = spec(BOARD, plugin="own.py", methods="sat/older", version=version)
    assert planned(path) == ["sat/older/cadical195"]


def test_the_current_version_has_neither(spec):
    with pytest.raises(InputError, match=":4: unknown key 'plugin'; did you mean plugins"):
        planned(spec(plugin="mine.py", version=2))
    with pytest.raises(InputError, match="option 'break-symmetry'"):
        planned(spec(BOARD, methods=OLD, version=2))
    with pytest.raises(InputError, match="unknown key 'plugin'"):
        planned({"plugin": "mine.py", "instances": {"files": "one.json"}})


def test_each_method_gets_the_spelling_that_it_declares(spec, lab):
    (lab / "own.py").write_text(OWN_OPTION)
    labels = f'[labels]\n"{OLD}" = "whole"\n'
    assert planned(spec(BOARD + labels, methods=OLD, baseline=OLD)) == [NEW]
    for spelling in ("break-symmetry", "symmetry-breaking"):
        found = planned(spec(BOARD, plugins="own.py", methods=f"sat/*r*:{spelling}=false"))
        assert {NEW, "sat/older:break-symmetry=false/cadical195"} <= set(found)


def test_a_folder_with_the_old_spelling_opens_replays_and_resumes(spec, lab):
    path = spec(BOARD, methods=OLD, task="count", plugins=None)
    (count,) = clausework.run(path, "old")["count"]
    journal = lab / "old" / "journal.jsonl"
    records = list(map(json.loads, journal.read_text().splitlines()))
    del next(record for record in records if record["record"] == "plan")["version"]
    text = "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    journal.write_text(text.replace("symmetry-breaking", "break-symmetry"))

    (row,) = clausework.load_results("old").itertuples()
    assert row.method == f"{OLD}/cadical195"
    assert clausework.replay("old", row.run).count == count
    assert clausework.replay("old", all=True)["replayed"].tolist() == ["same"]
    assert clausework.run(path, "old")["count"].tolist() == [count]
