"""A result folder that has been moved, and whose originals are gone, repeats its study."""

import io
import json
import linecache
import os
import pkgutil
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import clausework
from clausework import Disagreement, InputError
from clausework.experiments.running import restoring
from clausework.registry import register_only
from tests.support.running import ENVIRONMENT, cli

pytestmark = pytest.mark.usefixtures("without_report")

#: Its formula has as many more variables as its three helpers say, which shows which ones ran.
PLUGIN = """
import importlib, os, sys
import clausework, sizes
sys.path.insert(0, LIBRARY)
import far

@clausework.encoding("nonogram", NAME)
def padded(puzzle, cnf):
    cnf.block("padding", range(sizes.N + far.N + importlib.import_module("la" + "te").N))
    return cnf.include("order", puzzle)
"""
SCRIPT = """
import clausework, sizes
from dataclasses import dataclass
LEAST = 1

@clausework.family("pick")
@dataclass(frozen=True)
class Pick:
    n: int
    def atoms(self):
        return range(self.n)
    def fault(self, chosen):
        return None if len(chosen) == LEAST else "pick one"

@clausework.at_most_one("pairs")
def pairs(cnf, literals):
    import late
    cnf.block("padding", range(sizes.N + late.N))
    cnf.extend([-a, -b] for a in literals for b in literals if a < b)

@clausework.encoding("pick", "direct")
def direct(puzzle, cnf, amo="pairwise"):
    picked = cnf.variables("picked", puzzle.atoms())
    cnf.exactly_one(picked.values(), amo)
    return picked

@clausework.solver("pick", "each")
def each(puzzle, run):
    assert isinstance(puzzle, Pick)
    yield from ({atom} for atom in puzzle.atoms())

import clausework.experiments.reporting.report as report
report.write_report = lambda *_: None
open("started", "x").close()
clausework.compare(Pick(4), ["sat/direct:amo=pairs", "native/each"], task="count", out="study")
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    monkeypatch.chdir(home)
    clausework.write(clausework.Nonogram([[1], [1]], [[1], [1]]), "p.json")
    write({"library/far.py": "N = 100"})
    for name, top, late in (("a", 1, 10), ("b", 2, 20)):
        text = PLUGIN.replace("NAME", repr(name)).replace("LIBRARY", repr(str(home / "library")))
        write({f"{name}/mine.py": text, f"{name}/sizes.py": f"N = {top}"})
        write({f"{name}/late.py": f"N = {late}", f"{name}/private.py": "SECRET = 1"})
    return home


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def study(methods=("sat/a", "sat/b", "sat/order"), **settings):
    plugins = ["a/mine.py", "b/mine.py"]
    return clausework.compare("p.json", methods, plugins=plugins, out="study", **settings)


def move_away(home):
    """To where nothing but the folder is left, on disk or in this process."""
    shutil.move(home / "study", home.parent / "received")
    os.chdir(home.parent)
    shutil.rmtree(home)
    register_only(())


def edit_journal(old, new):
    text = Path("received/journal.jsonl").read_text()
    assert old in text
    Path("received/journal.jsonl").write_text(text.replace(old, new))


def test_each_row_replays_with_the_version_that_made_it(home, caplog):
    rows = study()
    for name, text in (("a/late.py", "N = 30"), ("b/sizes.py", "N = 5")):
        write({name: text})
        study()
    move_away(home)
    caplog.clear()
    history = clausework.load_results("received", history=True)
    padding = history["variables"] - rows["variables"][2]
    assert sorted(padding) == [0, 111, 122, 125, 131]
    for row in history.itertuples():
        assert clausework.replay("received", row.run).stats["variables"] == row.variables
    assert caplog.text == ""
    assert not list(Path("received").rglob("private.py"))


def test_the_whole_study_is_repeated_and_the_repeat_stands_alone_too(home):
    settings = {"task": ["unique", "count"], "seed": 4, "timeout": 50, "max_conflicts": 999}
    before = study(**settings, labels={"sat/a": "Ours"})
    move_away(home)
    after = clausework.replay("received", all=True, out="again", jobs=2)
    same = ["run", "instance", "method", "task", "seed", "timeout", "max_conflicts", "variables"]
    assert after[same].equals(before[same])
    assert set(after["replayed"]) == {"same"}
    journal = Path("again/journal.jsonl").read_text()
    assert "Ours" in journal
    clausework.replay("received", all=True, out="again")
    assert Path("again/journal.jsonl").read_text() == journal
    shutil.rmtree("received")
    assert clausework.replay("again", before["run"][0]).stats["variables"] == before["variables"][0]


def test_a_different_answer_fails_and_a_timeout_is_only_said(home, caplog):
    study(["sat/a"], task=["unique", "count"])
    move_away(home)
    edit_journal('"status":"multiple"', '"status":"timeout"')
    runs = clausework.replay("received", all=True, out="again")
    assert list(runs["replayed"]) == ["not compared", "same"]
    assert "timeout then, multiple now" in caplog.text
    edit_journal('"count":"2"', '"count":"3"')
    with pytest.raises(Disagreement, match=r"counted \(count 3\) then, counted \(count 2\) now"):
        clausework.replay("received", all=True, out="again")


@pytest.mark.full
def test_an_edited_copy_is_named_and_run_again(home, caplog):
    study(["sat/a"])
    move_away(home)
    clausework.replay("received", all=True, out="again")
    next(Path("received").rglob("a/late.py")).write_text("N = 1 / 0")
    with pytest.raises(Disagreement, match=r"solved then, error now.*ZeroDivision"):
        clausework.replay("received", all=True, out="again")
    assert "has changed since (the file a/late.py)" in caplog.text


@pytest.mark.full
def test_the_commands_exit_code_says_whether_an_answer_differs(home):
    study(["sat/a"], task="count")
    move_away(home)
    assert "same: 1, differs: 0" in cli("replay", "received", "--all").stdout
    edit_journal('"count":"2"', '"count":"3"')
    assert cli("replay", "received", "--all").returncode == 1


@pytest.mark.full
def test_a_replay_leaves_the_callers_own_version_registered(home):
    run = study(["sat/a"])["run"][0]
    write({"a/sizes.py": "N = 7"})
    clausework.load_plugin("a/mine.py")
    kept = clausework.replay("study", run).stats["variables"]
    assert clausework.solve("p.json", "sat/a").stats["variables"] == kept + 6


@pytest.mark.full
def test_a_scripts_code_runs_without_the_script(home):
    shutil.copytree("a", ".", dirs_exist_ok=True)
    write({"paper.py": SCRIPT})
    subprocess.run([sys.executable, "paper.py"], check=True, env=ENVIRONMENT)
    move_away(home)
    kept = {path.name for path in Path("received/code").rglob("*.*")}
    assert kept == {"definitions.py", "sizes.py", "late.py"}
    runs = clausework.replay("received", all=True, out="again")
    assert list(runs["replayed"]) == ["same", "same"]
    assert runs["variables"].max() == 4 + 11
    assert list(runs["run"]) == list(clausework.load_results("received")["run"])
    assert "counted: 4" in cli("replay", "again", runs["run"][0]).stdout
    assert not list(Path().rglob("started"))


@pytest.fixture
def pickled(tmp_path, monkeypatch):
    """A folder of the release that pickled a script's code. It has a plug-in too."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(Path(__file__).parent / "stored/pickled-script", "received")
    for path in list(Path("received").rglob("*.txt")):
        path.rename(path.with_suffix(""))
    return clausework.load_results("received")


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="Python 3.11 made the pickle")
def test_a_folder_with_a_pickle_is_repeated_into_one_without(pickled):
    runs = clausework.replay("received", all=True, out="again")
    assert list(runs["replayed"]) == ["same"] * 3
    assert runs[["count", "variables"]].equals(pickled[["count", "variables"]])
    shutil.rmtree("received")
    register_only(())
    assert not list(Path("again").rglob("*.pickle"))
    assert "/tmp/study" not in Path("again/journal.jsonl").read_text()
    assert list(clausework.replay("again", all=True)["replayed"]) == ["same"] * 3


@pytest.mark.parametrize(
    ("old", "public"),
    [
        ("berlekamp.press_profile", "berlekamp:profile"),
        ("experiments.reporting.plots", "experiments.plots:cactus"),
        ("experiments.reporting.tables", "experiments.tables:write"),
        ("solvers.jigsaw.textbook.backtracking", "solvers.textbook.jigsaw:grouped"),
        ("solvers.nonogram.textbook.deduction", "nonogram.textbook:backtrack"),
    ],
)
def test_a_pickle_finds_the_manuals_functions_where_they_are_now(old, public, tmp_path):
    reference = f"cclausework.{old}\n{public.partition(':')[2]}\n.".encode()
    found = restoring._Unpickler(io.BytesIO(reference), str(tmp_path)).load()
    assert found is pkgutil.resolve_name(f"clausework.{public}")


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="Python 3.11 made the pickle")
@pytest.mark.parametrize("removed", ["clausework.methods()", "cnf.objective"])
def test_old_code_that_fails_is_sent_to_the_changelog(pickled, removed, caplog):
    (plugin,) = Path("received").rglob("mine.py")
    if removed.startswith("cnf"):
        plugin.write_text(plugin.read_text().replace("    return", f"    {removed}\n    return"))
    else:
        plugin.write_text(plugin.read_text() + removed)
    with pytest.raises((InputError, Disagreement)):
        clausework.replay("received", all=True)
    assert "CHANGELOG.md" in caplog.text


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="Python 3.11 made the pickle")
def test_a_script_that_is_given_as_a_plugin_does_not_make_its_study_anew(pickled):
    for source in Path("received").rglob("*.py"):
        shutil.copy(source, ".")
    Path("received").rename("out")
    journal = Path("out/journal.jsonl").read_bytes()
    with pytest.raises(InputError, match=r"paper\.py:\d+: a plug-in cannot run this experiment"):
        clausework.replay("out", all=True, plugins=["paper.py"])
    assert Path("out/journal.jsonl").read_bytes() == journal


@pytest.mark.parametrize("more", ["plugins=[__file__]", "out='out'", "methods=lambda p, run: []"])
def test_a_plugin_may_run_only_a_temporary_experiment_on_our_methods(home, more):
    call = "import clausework\nRUNS = clausework.compare('example:nonogram', {})\n"
    Path("harmless.py").write_text(call.format("'sat/order'"))
    clausework.load_plugin("harmless.py")
    Path("eager.py").write_text(call.format(more))
    with pytest.raises(InputError, match=r"eager\.py:2: a plug-in cannot run this experiment"):
        clausework.load_plugin("eager.py")
    assert not Path("out").exists()


def test_a_pickle_of_another_python_is_not_opened(pickled):
    edit_journal('"python":"3.', '"python":"2.')
    with pytest.raises(InputError, match=r"needs Python 2\..*--plugin"):
        clausework.replay("received", pickled["run"][0])


def test_each_version_of_a_notebooks_cell_is_kept(home, monkeypatch):
    cell = """@clausework.encoding("nonogram", "cell")
def cell(puzzle, cnf):
    cnf.block("padding", range(PADDING))
    return cnf.include("order", puzzle)
"""
    monkeypatch.setitem(linecache.cache, "<cell-1>", (1, None, cell.splitlines(True), "<cell-1>"))
    monkeypatch.delattr(sys.modules["__main__"], "__file__", raising=False)
    notebook = {"__name__": "__main__", "clausework": clausework}
    exec(compile(cell, "<cell-1>", "exec"), notebook)
    for notebook["PADDING"] in (1, 2, 2):
        clausework.compare("p.json", "sat/cell", out="study")
    move_away(home)
    first, second = (path.read_text() for path in sorted(Path("received").rglob("*.py")))
    assert "cnf.block('padding', range(PADDING))" in first
    assert ("PADDING = 1" in first, "PADDING = 2" in second) == (True, True)
    for row in clausework.load_results("received", history=True).itertuples():
        assert clausework.replay("received", row.run).stats["variables"] == row.variables


def test_reading_a_folder_runs_none_of_its_code(pickled, tmp_path, monkeypatch):
    edit_journal('"python":"3.11"', '"python":"{}.{}"'.format(*sys.version_info))
    for path in Path("received/code").rglob("*.py"):
        path.write_text("import os; os.makedirs('ran', exist_ok=True); N = 0")
    next(Path("received").rglob("*.pickle")).write_bytes(b"cos\nmkdir\n(Vran\ntR.")
    monkeypatch.undo()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("clausework.experiments.reporting.report._images", lambda _: {"svg": b""})
    assert clausework.report("received").exists()
    assert len(clausework.load_results("received", history=True)) == 3
    assert not Path("ran").exists()
    with pytest.raises(InputError, match="cannot load it"):
        clausework.replay("received", pickled["run"][0])
    assert Path("ran").exists()


@pytest.mark.parametrize("way", ["file", "folders", "name", "link"])
def test_no_name_in_a_folder_leads_out_of_it(home, way):
    run = study(["sat/a"])["run"][0]
    move_away(home)
    write({"outside.py": "open('ran', 'w').close()"})
    if way == "link":
        (copy := next(Path("received").rglob("a/mine.py"))).unlink()
        copy.symlink_to(Path("outside.py").resolve())
    else:
        edit_journal(
            *{
                "file": ('"file":"a/mine.py"', '"file":"../../../outside.py"'),
                "folders": ('"folders":["library"]', f'"folders":[{json.dumps(os.getcwd())}]'),
                "name": ('"name":"1-', '"name":"../../1-'),
            }[way]
        )
    with pytest.raises(InputError, match="leads out of this folder"):
        clausework.replay("received", run)
    assert not Path("ran").exists()


def test_a_folder_that_keeps_no_code_names_the_missing_plugin(home):
    run = study(["sat/a"])["run"][0]
    shutil.copytree("a", "../supplied")
    shutil.copy("library/far.py", "../supplied")
    move_away(home)
    edit_journal('"record":"code"', '"record":"unheard-of"')
    for how in ({"run": run}, {"all": True}):
        with pytest.raises(InputError, match=r"plug-in that is missing \(mine\.py.*--plugin"):
            clausework.replay("received", **how)
    assert clausework.replay("received", run, plugins=["supplied/mine.py"]).status == "solved"


def test_bad_arguments(home):
    study(["sat/order"])
    for how, cause in (
        ({}, "name one run"),
        ({"run": "1", "out": "x"}, "belong to --all"),
        ({"all": True, "out": "study/."}, "of its own"),
    ):
        with pytest.raises(InputError, match=cause):
            clausework.replay("study", **how)
