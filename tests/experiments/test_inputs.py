"""A row stands only while all that its run read is unchanged, and its folder gives nothing away."""

import getpass
import importlib
import json
import linecache
import os
import platform
import shutil
import subprocess
import sys
from hashlib import blake2b
from pathlib import Path

import pytest

import clausework
from clausework import InputError
from clausework.experiments.running import keeping, measuring
from clausework.registry import register_only
from tests.support.helpers import sizes
from tests.support.rows import journalled
from tests.support.running import ENVIRONMENT

PUZZLE = clausework.Nonogram([[1]], [[1]])
SECRET = "hunter2-0f-the-lab"
PLUGIN = """
import glob, importlib, os, runpy, subprocess
from os import environ, getenv
from pathlib import Path
import clausework
HERE = Path(__file__).parent
{top}

@clausework.encoding("nonogram", "{name}")
def sized(puzzle, cnf):
    cnf.add([cnf.variable() for _ in range(int({size}))])
    return [[1]]
"""
#: For each way to a number: the plug-in's top, and the expression. `provide` sets them all.
DATA = {
    "beside": ("", "(HERE / 'n.txt').read_text()"),
    "relative": ("", "open('work.txt').read()"),
    "far": ("", "open('ANN/elsewhere/far.txt').read()"),
    "far-listing": ("", "[open(f).read() for f in glob.glob('ANN/elsewhere/*')][0]"),
    "loading": ("N = open(HERE / 'n.txt').read()", "N"),
    "runpy": ("", "runpy.run_path(str(HERE / 'ran.py'))['N']"),
    "runpy-loading": ("N = runpy.run_path(str(HERE / 'ran.py'))['N']", "N"),
    "listing": ("", "sum(len(open(f).read()) for f in glob.glob(f'{HERE}/many/*'))"),
    "presence": ("", "3 + os.path.exists(HERE / 'many/3')"),
    "size": ("", "os.path.getsize(HERE / 'long.txt')"),
    "status": ("", "(HERE / 'long.txt').lstat().st_size"),
    "program": ("", "subprocess.check_output(['cat', HERE / 'n.txt'])"),
}
OTHERS = {
    "variable": ("", "os.environ['SIZE']"),
    "threads": ("", "getenv('MY_THREADS')"),
    "environ": ("", "environ.get('SIZE')"),
    "whole": ("", "dict(environ)['SIZE']"),
    "variable-loading": ("N = getenv('SIZE')", "N"),
    "helper": ("import outer_helper", "outer_helper.n()"),
    "late-helper": ("from importlib import import_module", "import_module('inner_helper').N"),
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    (folder := tmp_path / "ann/project").mkdir(parents=True)
    monkeypatch.chdir(folder)
    yield folder
    for name in ("outer_helper", "inner_helper", "installed", "kit"):
        sys.modules.pop(name, None)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(str(text))
    importlib.invalidate_caches()


def provide(n):
    write(dict.fromkeys(("code/n.txt", "work.txt", "../elsewhere/far.txt"), n))
    write({"code/ran.py": f"N = {n}", **{f"code/many/{i}": "x" for i in range(n)}})
    write({"../site-packages/inner_helper.py": f"N = {n}", "code/long.txt": "x" * n})


def plugins(ways):
    files = {f"code/{n}.py": PLUGIN.format(name=n, top=t, size=s) for n, (t, s) in ways.items()}
    write({name: text.replace("ANN", str(Path.cwd().parent)) for name, text in files.items()})
    return list(files)


def everything_in(folder):
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    return "\n".join(f"{p.relative_to(folder)}\n{p.read_text('latin-1')}" for p in files)


def leave_only(folder, project):
    """Nothing but the folder is left, on disk or in this process."""
    shutil.move(folder, received := project.parents[1] / "received")
    os.chdir(received.parent)
    shutil.rmtree(project.parent)
    register_only(())
    return received


@pytest.mark.usefixtures("without_report")
def test_a_change_to_any_input_repeats_the_runs_and_nothing_else_does(project, monkeypatch):
    write({"../site-packages/outer_helper.py": "from inner_helper import N\ndef n(): return N"})
    monkeypatch.syspath_prepend(project.parent / "site-packages")
    ways, made = DATA | OTHERS, []
    for n in (3, 3, 4):
        provide(n)
        monkeypatch.setenv("SIZE", str(n))
        monkeypatch.setenv("MY_THREADS", str(n))
        assert sizes(ways, plugins(ways), out="o") == dict.fromkeys(ways, n)
        made.append(len(journalled(project / "o")))
    assert made == [len(ways), len(ways), 2 * len(ways)]


@pytest.mark.usefixtures("without_report")
def test_a_folder_replays_from_its_copies_of_data_files(project):
    provide(3)
    sizes(DATA, plugins(DATA), out="o")
    received = leave_only("o", project)
    assert str(project.parent) not in everything_in(received)
    runs = clausework.replay(received, all=True, out="again")
    assert set(zip(runs["replayed"], runs["variables"], strict=True)) == {("same", 3)}
    shutil.rmtree(received)
    assert set(clausework.replay("again", all=True)["replayed"]) == {"same"}


@pytest.mark.usefixtures("without_report")
def test_a_row_replays_with_the_data_of_its_own_time(project):
    files = plugins({"a": ("", "open('n').read() if os.path.exists('n') else 9")})
    for n in (3, 4, None):
        write({"n": n}) if n else os.remove("n")
        sizes(["a"], files, out="o")
    rows = clausework.load_results(received := leave_only("o", project), history=True)
    again = [clausework.replay(received, run).stats["variables"] for run in rows["run"]]
    assert again == list(rows["variables"]) == [3, 4, 9]


@pytest.mark.usefixtures("without_report")
def test_an_installed_plug_in_counts_by_its_content(project, monkeypatch):
    monkeypatch.syspath_prepend(project.parent / "site-packages")
    for n in (3, 4):
        write({"../site-packages/installed.py": PLUGIN.format(name="a", top="", size=n)})
        importlib.import_module("installed")
        assert sizes(["a"], [], out="o") == {"a": n}


@pytest.mark.usefixtures("without_report")
def test_each_question_has_the_present_variables_and_folder(project, monkeypatch):
    files = plugins({"a": ("", "int(getenv('SIZE', 1)) * int(open('work.txt').read())")})
    clausework.load_plugin(files[0])
    write({"one/work.txt": 1, "ten/work.txt": 10})
    for folder, size, expected in (("one", "2", 2), ("ten", "2", 20), ("ten", None, 10)):
        monkeypatch.chdir(project / folder)
        monkeypatch.setenv("SIZE", size) if size else monkeypatch.delenv("SIZE")
        assert clausework.solve(PUZZLE, "sat/a").stats["variables"] == expected
        assert sizes(["a"], [], out=project / "o") == {"a": expected}


@pytest.mark.usefixtures("without_report")
def test_an_edit_in_the_middle_of_a_study_mixes_no_versions(project):
    provide(3)
    files = plugins({"a": DATA["beside"]})
    runs = clausework.compare(
        PUZZLE, "sat/a", plugins=files, repeats=2, progress=lambda made, _: made and provide(4)
    )
    assert list(runs["variables"]) == [4, 4]


@pytest.mark.usefixtures("without_report")
def test_a_program_that_an_outside_script_calls_counts(project):
    clausework.write(PUZZLE, "p.json")
    solver = 'name = "peer"\nfamily = "nonogram"\ncommand = ["./peer"]\n'
    solver += "verdicts = { solved = '(?P<nodes>[0-9]+)' }"
    spec = f'methods = "outside/peer"\n[[instances]]\nfiles = "p.json"\n[[solvers]]\n{solver}'
    for n in (3, 4):
        write({"spec.toml": spec, "peer": "#!/bin/sh\n./inner", "inner": f"#!/bin/sh\necho {n}"})
        os.chmod("peer", 0o755), os.chmod("inner", 0o755)
        assert list(clausework.run("spec.toml", "o")["nodes"]) == [n]


@pytest.mark.usefixtures("without_report")
def test_secret_and_huge_files_are_named_and_left_out(project, monkeypatch, caplog):
    monkeypatch.setattr(keeping, "_MOST_DATA_BYTES", 100)
    files = {".netrc": SECRET, "site.cfg": f"password = {SECRET}", "big.txt": "x" * 101}
    write({**files, "work.txt": 3})
    reads = f"[open(name).read() for name in {[*files, 'work.txt']}][-1]"
    sizes(["a"], plugins({"a": ("", reads)}), out="o")
    assert {path.name for path in Path("o/code").rglob("*.*")} == {"a.py", "work.txt"}
    assert all(f"{name} is not copied" in caplog.text for name in files)
    assert blake2b(SECRET.encode(), digest_size=8).hexdigest() not in everything_in("o")
    write({".netrc": "other"})
    sizes(["a"], ["code/a.py"], out="o")
    assert len(journalled(project / "o")) == 2


def test_a_folder_names_no_value_path_user_or_host(project, monkeypatch):
    monkeypatch.setenv("LAB_SECRET", SECRET)
    monkeypatch.setattr(platform, "node", lambda: "anns-laptop")
    monkeypatch.setattr(measuring, "host_and_cpu", measuring.host_and_cpu.__wrapped__)
    monkeypatch.setattr(
        "clausework.experiments.running.measuring.host_and_cpu", measuring.host_and_cpu
    )
    monkeypatch.setattr("clausework.experiments.reporting.report._images", lambda _: {"svg": b""})
    ways = {
        "a": ("import kit", "kit.N + 0 * len(environ['LAB_SECRET'])"),
        "fails": ("", "environ['LAB_SECRET']"),
    }
    write({"code/kit.py": f"TOKEN = '{SECRET}'\nDATA = '{project}'\nN = 2", "../peer": "#!/bin/sh"})
    Path("../peer").chmod(0o755)
    clausework.write(PUZZLE, "../p.json")
    files = [str(project / name) for name in plugins(ways)]
    spec = f"""plugins = {json.dumps(files)}
methods = ["sat/a", "sat/fails"]
[[instances]]
files = "{project.parent}/p.json"
[[solvers]]
name = "peer"
family = "nonogram"
command = ["{project.parent}/peer"]
verdicts = {{ solved = 0 }}
"""
    write({"spec.toml": spec})
    runs = clausework.run("spec.toml", "o")
    assert list(runs["status"]) == ["solved", "error", "solved"]
    assert "$LAB_SECRET" in runs["reason"][1]
    clausework.export("spec.toml", "o/formulas", methods="sat/a")
    text = everything_in("o")
    for private in (
        SECRET,
        "anns-laptop",
        str(project.parents[1]),
        "/ann/",
        f"/{getpass.getuser()}",
    ):
        assert private not in text
    assert runs["host"].nunique() == 1
    assert clausework.replay("o", runs["run"][2]).status == "solved"


NOTEBOOK = """
import enum, functools, os, re, collections
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
import numpy as np
import clausework, kit
from kit import twice

UNUSED = "{secret}"
PIN = int(os.environ["PIN"])
URL = "https://" + os.environ["LAB_SECRET"] + "/x"
ALL, OPTIONS = dict(os.environ), {{"pin": os.environ["PIN"]}}
FILE = Path("work.txt").absolute()
TABLE = {{"a": (1, 2.5, None), frozenset([1]): np.arange(3)}}
COUNTS = collections.Counter("aab")
WORD = re.compile("a+")
kit.N = 5

class Side(enum.Enum):
    LEFT = 1

@dataclass(frozen=True)
class Box:
    width: int = len(TABLE)
    @property
    def area(self):
        return self.width * Side.LEFT.value

BOX, ADD = Box(7), functools.partial(lambda a, b: a + b, 1)

@functools.cache
def depth(n):
    return depth(n - 1) + 1 if n else 0

def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments, **options):
        return function(*arguments, **options)
    return wrapper

def make(k):
    @clausework.encoding("nonogram", f"made{{k}}")
    @logged
    def made(puzzle, cnf, style: Literal["x", "y"] = "x", more=k):
        parts = [k, more, PIN % 7, len(URL), int(FILE.read_text()), TABLE[frozenset([1])].sum()]
        parts += [COUNTS["a"], WORD.match("aa").end(), kit.N, twice(), BOX.area, ADD(1), depth(3)]
        parts += [len(ALL["PIN"]), len(OPTIONS["pin"])]
        cnf.add([cnf.variable() for _ in range(sum(parts))])
        return cnf.include("in" + "ner", puzzle)

make(1), make(2)
clausework.encoding("nonogram", "inner")(lambda puzzle, cnf: [[1]])
clausework.encoding("nonogram", "spare")(lambda puzzle, cnf: UNUSED)
"""


@pytest.mark.usefixtures("without_report")
def test_a_notebook_is_kept_as_just_the_source_that_it_used(project, monkeypatch, caplog):
    monkeypatch.setenv("LAB_SECRET", SECRET)
    monkeypatch.setenv("PIN", "73914")
    write({"kit.py": f"N, AUTH = 1, '{SECRET}'\ndef twice(): return 2 * N", "work.txt": 3})
    monkeypatch.syspath_prepend(project)
    monkeypatch.delattr(sys.modules["__main__"], "__file__", raising=False)
    cell = NOTEBOOK.format(secret=SECRET)
    monkeypatch.setitem(linecache.cache, "<cell>", (1, None, cell.splitlines(True), "<cell>"))
    exec(compile(cell, "<cell>", "exec"), {"__name__": "__main__"})
    before = sizes(["made1", "made2:style=y"], [], out="o")
    assert before["made2"] - before["made1"] == 2
    received = leave_only("o", project)
    del sys.modules["kit"]
    text = everything_in(received)
    assert not [word for word in (SECRET, "73914", str(project), "spare", "pickle") if word in text]
    runs = clausework.replay(received, all=True)
    assert list(runs["variables"]) == list(before.values())
    monkeypatch.delenv("PIN")
    with pytest.raises(InputError, match="PIN"):
        clausework.replay(received, all=True)
    assert "the code read the variable PIN" in caplog.text


@pytest.mark.parametrize("name", ["runs.csv", "report.html", "tables/times.tex", "code/a.py"])
def test_a_folder_that_is_not_ours_is_refused_untouched(name, spec, lab, without_report):
    write({f"paper/{name}": "mine"})
    path = spec('[[instances]]\nfiles = "*.json"', methods="sat/block-position:amo=*", plugins=None)
    clausework.compare(PUZZLE, "textbook/dp", out="ours")
    for attempt in (
        lambda: clausework.run(path, "paper"),
        lambda: clausework.compare(PUZZLE, "textbook/dp", out="paper"),
        lambda: clausework.report("paper"),
        lambda: clausework.replay("ours", all=True, out="paper"),
        lambda: clausework.tune(path, 5, "paper"),
    ):
        with pytest.raises(InputError, match=r"paper: .*(no|not a) result folder"):
            attempt()
    assert everything_in("paper") == f"{name}\nmine"


SCRIPT = """
import getpass, json, platform, clausework
TAG = f"{getpass.getuser()}@{platform.node()}"
SETTINGS = json.loads('{"size": 3}')
SETTINGS["tracker"], RAW = open("cred.txt").read(), open("cred.txt", "rb").read()
LABELS = {f"column{n}": f"{n:08b}" for n in range(20)}

@clausework.encoding("nonogram", "a")
def a(puzzle, cnf):
    assert TAG and RAW and LABELS["column17"] == "00010001"
    cnf.add([cnf.variable() for _ in range(SETTINGS["size"])])
    return [[1]]
"""


@pytest.mark.usefixtures("without_report")
def test_text_that_a_script_got_from_elsewhere_is_withheld(project, monkeypatch, caplog):
    monkeypatch.setenv("LOGNAME", "ann")
    monkeypatch.setattr(platform, "node", lambda: "vm7")
    write({"cred.txt": (key := blake2b(b"", digest_size=8).hexdigest())})
    monkeypatch.delattr(sys.modules["__main__"], "__file__", raising=False)
    monkeypatch.setitem(linecache.cache, "<cell>", (1, None, SCRIPT.splitlines(True), "<cell>"))
    exec(compile(SCRIPT, "<cell>", "exec"), {"__name__": "__main__"})
    sizes(["a"], [], out="o")
    text = everything_in(received := leave_only("o", project))
    assert not [word for word in (key, "ann@", "vm7") if word in text]
    assert list(clausework.replay(received, all=True)["variables"]) == [3]
    for name in ("TAG", "SETTINGS", "RAW"):
        assert f"text in {name} is withheld" in caplog.text
        assert f"withholds text in {name}" in caplog.text
    assert "LABELS" not in caplog.text


@pytest.mark.usefixtures("without_report")
def test_code_with_paths_elsewhere_names_none_and_still_writes_its_files(project, monkeypatch):
    monkeypatch.setenv("LOGNAME", "annlee")
    top = """# annlee's notes are in /home/bo/notes.txt and /cluster/lab/todo.txt
def through_files(n):
    assert not os.path.exists("/home/bo/debug") and not os.path.exists("/far/annlee")
    with open("ANN/logs/log.txt", "a") as log, open(HERE / "out/log.txt", "a"):
        log.write("started")
    os.makedirs("ANN/made/inner", exist_ok=True)
    Path("ANN/made/inner/n").write_text(str(n))
    return Path("ANN/made/inner/n").read_text()
"""
    write({"../logs/log.txt": "", "code/out/log.txt": ""})
    sizes(["a"], plugins({"a": (top, "through_files(3)")}), out="o")
    text = everything_in(received := leave_only("o", project))
    assert not [word for word in ("annlee", "/bo/", "/lab/", "/ann/") if word in text]
    before = sorted(Path().rglob("*.txt")), os.listdir()
    assert list(clausework.replay(received, all=True)["variables"]) == [3]
    assert (sorted(Path().rglob("*.txt")), os.listdir()) == before


@pytest.mark.usefixtures("without_report")
def test_what_a_question_within_a_run_reads_is_an_input_of_that_run(project):
    top = """
@clausework.encoding("nonogram", "b")
def b(puzzle, cnf):
    cnf.add(cnf.include("a", puzzle)[0])
    return [[1]]

@clausework.solver("nonogram", "via")
def via(puzzle, run):
    run.stats(inner=clausework.solve(puzzle, "sat/b").stats["variables"])
    yield from clausework.solutions(puzzle, "sat/b")
"""
    files = plugins({"a": (top, "int(open('work.txt').read()) + __import__('late').N")})
    for n in (3, 4):
        write({"work.txt": n, "code/late.py": "N = 10"})
        runs = clausework.compare(PUZZLE, "native/via", plugins=files, task="count", out="o")
        assert runs[["count", "inner"]].to_numpy().tolist() == [[1, n + 10]]
    assert list(clausework.replay(leave_only("o", project), all=True)["inner"]) == [14]


@pytest.mark.full
def test_an_entry_point_that_is_installed_again_in_the_same_version_counts(project):
    site, info = project.parent / "site-packages", "../site-packages/kit-1.0.dist-info"
    write({f"{info}/METADATA": "Metadata-Version: 2.1\nName: kit\nVersion: 1.0\n"})
    write({f"{info}/entry_points.txt": "[clausework.encodings]\nkit = kit\n"})
    write({"spec.toml": 'task = "encode"\nmethods = "sat/a"\n[[instances]]\nfiles = "p.json"'})
    clausework.write(PUZZLE, "p.json")
    path = os.pathsep.join([str(site), ENVIRONMENT.get("PYTHONPATH", "")])
    for n, made in ((3, 1), (3, 1), (4, 2)):
        write({site / "kit.py": PLUGIN.format(name="a", top="", size=n)})
        command = [sys.executable, "-m", "clausework", "run", "spec.toml", "--out", "o"]
        subprocess.run(command, env={**ENVIRONMENT, "PYTHONPATH": path}, check=True)
        assert list(clausework.load_results("o")["variables"]) == [n]
        assert len(journalled(project / "o")) == made
