import json
import subprocess
import sys
from functools import partial

import pytest

import clausework
from clausework import ClauseworkError, InputError, encoding
from clausework.puzzles.families import family_names
from tests.support.data import ROOT
from tests.support.plugins import plugin_file, plugin_source
from tests.support.running import ENVIRONMENT, cli, cli_json

COUNTS = {"nonogram": 1, "jigsaw": 1, "berlekamp": 2, "dimacs": 3}
EVERY_TASK = """
import json, clausework
def every_task(family):
    puzzle, method = f"example:{family}", "sat/mine"
    return {
        "solved": len(clausework.solve(puzzle, method).solutions),
        "unique": clausework.unique(puzzle, method + "/glucose4").status == "unique",
        "count": clausework.count(puzzle, method).count,
        "encoded": "p cnf" in clausework.encode(puzzle, "mine", to="cnf").text,
        "listed": "sat/mine/cadical195" in [m.name for m in clausework.list_methods(family)],
    }
"""


def expected(family):
    count = COUNTS[family]
    return {"solved": 1, "unique": count == 1, "count": count, "encoded": True, "listed": True}


def python(script, *path):
    search = ":".join([ENVIRONMENT["PYTHONPATH"], *map(str, path)])
    done = subprocess.run(
        [sys.executable, "-"],
        input=script,
        capture_output=True,
        text=True,
        env=ENVIRONMENT | {"PYTHONPATH": search},
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


def install(folder, **modules):
    """What pip would leave for a package with these entry points."""
    (info := folder / "mine-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1.0\n")
    entries = "".join(f"{name} = {name}\n" for name in modules)
    (info / "entry_points.txt").write_text(f"[clausework.encodings]\n{entries}")
    for name, source in modules.items():
        (folder / f"{name}.py").write_text(source)


@pytest.mark.parametrize("family", family_names())
def test_from_a_file_that_is_gone_by_the_time_it_runs(family, tmp_path):
    clausework.load_plugin(path := plugin_file(tmp_path, family))
    path.unlink()
    namespace = {}
    exec(EVERY_TASK, namespace)
    assert namespace["every_task"](family) == expected(family)
    table = clausework.compare([f"example:{family}"], ["sat/mine"], task="count")
    assert list(map(int, table["count"])) == [COUNTS[family]]


def test_from_notebook_cells_that_are_run_again():
    script = EVERY_TASK + "results = {}\n"
    for family in family_names():
        for more in ("cnf.add([])", "pass"):
            script += f"exec(compile({plugin_source(family, more)!r}, '<cell>', 'exec'))\n"
            script += f"results[{family!r}] = clausework.count('example:{family}', 'sat/mine')\n"
        script += f"results[{family!r}] = every_task({family!r})\n"
    script += "results['audit'] = bool(clausework.audit('berlekamp', 'mine', quick=True))\n"
    results, _ = python(script + "print(json.dumps(results))")
    assert results == {family: expected(family) for family in family_names()} | {"audit": True}


def test_from_entry_points_of_which_one_is_broken(tmp_path):
    sources = {f"my_{family}": plugin_source(family) for family in family_names()}
    install(tmp_path, broken="\n1 / 0\n", **sources)
    script = f"{EVERY_TASK}print(json.dumps([every_task(f) for f in {family_names()!r}]))"
    results, messages = python(script, tmp_path)
    assert results == list(map(expected, family_names()))
    assert f"broken is left out: {tmp_path / 'broken.py'}:2: ZeroDivisionError" in messages


def test_in_commands(tmp_path):
    path = plugin_file(tmp_path, "nonogram", "print('chatter')")
    counted = cli_json("count", "example:nonogram", "--plugin", path, "--method", "sat/mine")
    assert (counted["method"], counted["count"]) == ("sat/mine/cadical195", "1")


@pytest.mark.full
def test_in_specs(tmp_path):
    path = plugin_file(tmp_path, "nonogram")
    (tmp_path / "spec.toml").write_text(
        f'name = "mine"\ntask = "unique"\nmethods = ["sat/mine"]\nplugins = ["{path.name}"]\n'
        '[[instances]]\ngenerate = "nonogram"\nsize = "1x4"\nseeds = 2\n'
    )
    assert cli("run", tmp_path / "spec.toml", "--out", tmp_path / "out").returncode == 0
    assert list(clausework.load_results(tmp_path / "out")["status"]) == ["unique"] * 2


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ("cnf.add([1, 0])", "0 is not a literal"),
        ("cnf.add([9999])", "variable 9999 was never made"),
        ("cnf.extend([[1], [-9999]])", "variable 9999 was never made"),
        ("cnf.add([2**70])", "was never made"),
        ("cnf.add([True])", "True is not a literal"),
        ("cnf.add([1.0])", "1.0 is not a literal"),
        ("cnf.add([None])", "None is not a literal"),
        ("cnf.add([black[0]])", "list"),
        ("cnf.add(1)", "TypeError"),
        ("cnf.at_most_one([1, 2, 0])", "0 is not a literal"),
        ("cnf.at_least([1, 2, True], 1)", "True is not a literal"),
        ("cnf.at_most([1, 2, 3, 9999], 2)", "variable 9999 was never made"),
        ("cnf.at_most([1, 2, 3], 1.5)", "a bound must be a whole number"),
        ("cnf.exactly_one(cnf.variables('x', [1, 2]))", "pass its .values()"),
        ("cnf.add(cnf.variables('x', [1, 2]))", "pass its .values()"),
        ("cnf.at_most_one([1, 2], 'laddr')", "did you mean ladder"),
        ("black[7]", "IndexError"),
        ("raise SystemExit(0)", "SystemExit"),
    ],
)
def test_a_mistake_points_at_its_own_line(mistake, cause, tmp_path):
    clausework.load_plugin(path := plugin_file(tmp_path, "nonogram", mistake))
    line = path.read_text().splitlines().index(f"    {mistake}") + 1
    with pytest.raises(InputError, match=cause) as raised:
        clausework.encode("example:nonogram", "mine")
    assert (raised.value.file, raised.value.line) == (str(path), line)


def test_a_mistake_is_one_message_in_every_command(tmp_path):
    path = plugin_file(tmp_path, "berlekamp", "cnf.add([0])")
    for arguments in (
        ["solve", "example:berlekamp", "--method", "sat/mine"],
        ["audit", "--family", "berlekamp", "--encoding", "mine"],
    ):
        done = cli(*arguments, "--plugin", path)
        assert (done.returncode, done.stdout) == (2, "")
        assert done.stderr.startswith(f"clausework: {path}:15: 0 is not a literal")


@pytest.mark.parametrize("family", family_names())
@pytest.mark.parametrize("returned", ["None", "[[1]]", "{1: 2}", "'ab'"])
def test_a_wrong_return_value_says_what_is_expected(family, returned, tmp_path):
    clausework.load_plugin(path := plugin_file(tmp_path, family, f"return {returned}"))
    with pytest.raises(InputError, match=r"it must return|is not a literal") as raised:
        clausework.encode(f"example:{family}", "mine")
    assert raised.value.file == str(path)


@pytest.mark.parametrize(
    ("source", "cause", "line"),
    [
        ("\ndef f(:", "SyntaxError", 2),
        ("import no_such_module", "ModuleNotFoundError", 1),
        ("import clausework\nclausework.encoding('sudoku', 'x')", "unknown family", 2),
        ("import clausework\nclausework.encoding('jigsaw', 'a/b')", "made of letters", 2),
        ("import clausework\nclausework.encoding('nonogram', 'block-position')(id)", "built-in", 2),
    ],
)
def test_a_file_that_does_not_load(source, cause, line, tmp_path):
    (path := tmp_path / "bad.py").write_text(source)
    with pytest.raises(InputError, match=cause) as raised:
        clausework.load_plugin(path)
    assert (raised.value.file, raised.value.line) == (str(path), line)


def test_a_partial_is_an_encoding_too():
    def single_cell(literal, puzzle, cnf):
        cnf.add([cnf.variable() * literal])
        return [[1]]

    for name, literal in (("right", 1), ("zero", 0)):
        encoding("nonogram", name, handles="colours")(partial(single_cell, literal))
    assert clausework.unique(clausework.Nonogram([[1]], [[1]]), "sat/right").status == "unique"
    with pytest.raises(ClauseworkError, match=r"test_plugins\.py:\d+: 0 is not a literal"):
        clausework.encode(clausework.Nonogram([[1]], [[1]]), "zero")


def test_a_wrong_solution_never_passes_for_an_answer(tmp_path):
    clausework.load_plugin(plugin_file(tmp_path, "nonogram", "black.reverse()"))
    outcome = clausework.solve("example:nonogram", "sat/mine")
    assert (outcome.status, outcome.solutions) == ("wrong", ())


@pytest.mark.parametrize("options", ["", pytest.param(":support=false", marks=pytest.mark.full)])
def test_the_worked_example_passes_the_audit(options):
    clausework.load_plugin(ROOT / "examples" / "block_starts.py")
    found = clausework.audit("nonogram", f"starts{options}", quick=True)
    assert (found.sound, found.complete, found.parsimonious) == (True, True, True)
