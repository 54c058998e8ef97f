"""No row is served for other code than it was made with, and no run is lost or too many planned."""

import json
import shutil
import sys

import pytest

import clausework
from clausework import InputError
from clausework.experiments.planning.staleness import recorded
from clausework.methods.recorder import DASK_WORKERS_DIED
from tests.support.helpers import WAYS, sizes, write_plugin
from tests.support.rows import journalled

pytestmark = pytest.mark.usefixtures("without_report")
NAMES = {f"{side}{n}": way for n, way in enumerate(WAYS) for side in "ab"}
PUZZLE = clausework.Nonogram([[1]], [[1]])


def test_each_plug_in_has_its_own_helpers_and_an_edit_to_one_reruns_only_its_users(lab):
    names = [*NAMES, *(f"{name}-neighbour" for name, way in NAMES.items() if way != "lock")]
    made = []
    for first in (10, 30, 10):
        expected = {name: first + n for n, name in enumerate(NAMES)}
        plugins = [write_plugin(lab / name, way, expected[name]) for name, way in NAMES.items()]
        assert sizes(names, plugins, out="o") == dict.fromkeys(names, 1) | expected
        made.append(len(journalled(lab / "o")))
    assert made == [len(names), *[len(names) + len(NAMES)] * 2]
    history = clausework.load_results("o", history=True)
    assert history.groupby(["method", "fingerprint"])["variables"].nunique().max() == 1
    for name in NAMES:
        shutil.rmtree(lab / name)
    runs = clausework.load_results((lab / "o").rename("moved"))
    assert runs["variables"].tolist()[: len(NAMES)] == list(expected.values())


@pytest.mark.parametrize("way", WAYS)
def test_a_worker_that_stays_runs_the_present_helper(way, lab, monkeypatch):
    monkeypatch.syspath_prepend(lab / "a")
    for size in (10, 20):
        for name, more in (("a", 0), ("b", 1)):
            clausework.load_plugin(write_plugin(lab / name, way, size + more))
        for name, more in (("a", 0), ("b", 1)):
            assert clausework.solve(PUZZLE, f"sat/{name}").stats["variables"] == size + more


def test_a_scripts_own_module_is_neither_used_nor_replaced(lab, monkeypatch):
    (lab / "sizes.py").write_text("N = 5")
    monkeypatch.syspath_prepend(lab)
    own = __import__("sizes")
    try:
        assert sizes(["b"], [write_plugin(lab / "b", "module", 7)]) == {"b": 7}
    finally:
        assert sys.modules.pop("sizes") is own


def test_a_run_that_is_killed_has_named_its_files(lab, caplog):
    plugin = write_plugin(lab / "a", "importlib", 1)
    (lab / "a/sizes.py").write_text("import time\ntime.sleep(60)")
    runs = clausework.compare(PUZZLE, "sat/a", plugins=[plugin], timeout=0.5, out="o")
    assert (runs["status"][0], list(recorded(runs.iloc[0]))) == ("timeout", ["sizes.py"])
    (lab / "a/sizes.py").write_text("N = 1")
    runs = clausework.compare(PUZZLE, "sat/a", plugins=[plugin], timeout=0.5, out="o")
    assert runs["status"][0] == "solved"
    assert "has changed (the file sizes.py)" in caplog.text


def test_two_plug_ins_cannot_share_a_name_unnoticed(lab, spec, caplog):
    old, new = (write_plugin(lab / age / "a", "module", 3) for age in ("old", "new"))
    assert sizes(["a"], [old, old]) == {"a": 3}
    for attempt in (
        lambda: sizes(["a"], [old, new]),
        lambda: clausework.run(spec(plugins=[str(old), str(new)], methods="sat/a")),
        lambda: clausework.run(spec(plugins=[str(new)], methods="sat/a"), plugins=[old]),
    ):
        with pytest.raises(InputError, match=r"new/a/mine.py: .*sat/a is also in .*old/a/mine.py"):
            attempt()
    caplog.clear()
    clausework.load_plugin(new)
    assert caplog.text == ""
    clausework.load_plugin(old)
    assert f"sat/a of {old} replaces that of {new}" in caplog.text


def test_a_plug_in_may_import_another(lab):
    first = write_plugin(lab / "a", "module", 3)
    (second := lab / "a/second.py").write_text("import mine")
    assert sizes(["a"], [first, second]) == {"a": 3}


def test_a_run_whose_dask_workers_died_is_made_again(lab, spec):
    clausework.run(path := spec('[[instances]]\nfiles = "one.json"'), "o")
    *lines, last = (journal := lab / "o/journal.jsonl").read_text().splitlines()
    died = {**json.loads(last), "status": "error", "reason": DASK_WORKERS_DIED}
    journal.write_text("\n".join([*lines, json.dumps(died), ""]))
    assert clausework.run(path, "o")["status"].tolist() == ["unique"]


BOARDS = '[[instances]]\ngenerate = "berlekamp"\nsize = "3x3"\n'
THOUSAND = list(range(1000))


@pytest.mark.parametrize(
    ("sections", "keys"),
    [
        (f"{BOARDS}seeds = 1000000\n" * 2, {}),
        (f"{BOARDS}seeds = 1000000\n", {"repeats": 2}),
        (f"{BOARDS}seeds = 1000000\n", {"methods": ["auto", "sat/per-bulb"]}),
        (f"{BOARDS}seeds = 1000000\n", {"task": ["solve", "count"]}),
        (f"{BOARDS}seeds = 2000\n", {"presses": THOUSAND}),
        (f"{BOARDS}seeds = 2000\npresses = {THOUSAND}", {}),
        (f"{BOARDS}seeds = 2000\n", {"seed": THOUSAND}),
        (f"{BOARDS}seeds = 2\n", {"methods": [f"sat/wide:a={THOUSAND}:b={THOUSAND}"]}),
    ],
    ids=range(8),
)
def test_too_many_runs_are_refused_before_any_is_listed(sections, keys, spec, monkeypatch):
    clausework.encoding("berlekamp", "wide")(lambda puzzle, cnf, a=0, b=0: None)
    keys = {"methods": ["auto"], "plugins": None, **keys}
    keys["methods"] = [m.translate(str.maketrans("", "", "[ ]")) for m in keys["methods"]]
    monkeypatch.setattr("clausework.experiments.planning.instances.Instance", None)
    with pytest.raises(InputError, match="2,000,000 runs"):
        clausework.run(spec(sections, **keys), dry_run=True)
