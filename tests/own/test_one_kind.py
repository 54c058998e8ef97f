"""Our families are written as a user's: a copy of one works as a plug-in under another name."""

import ast
import importlib
import inspect
import logging
import re
import sys
from dataclasses import dataclass

import pytest

import clausework
from clausework.methods.names import registered
from tests.methods.test_contract import check_against_brute_force
from tests.support.data import ROOT
from tests.support.oracles import berlekamp as oracle

LAYERS = ("puzzles", "encodings", "solvers")
#: Readers, pictures and the frozen formula are no part of the contract test.
LEFT_OUT = {"formats", "image", "certificate_v1"}
DECLARATION = """
from clausework import family
from switching.puzzles.model import Berlekamp

family(
    "switching",
    solution="switching.puzzles:BerlekampSolution",
    generate="switching.puzzles.generators:generate",
    samples="switching.puzzles.generators:samples",
    conventions={"boards": "up-to-symmetry", "switch-sets": "solutions"},
    settings=[("presses", int, "Exactly this many presses.")],
)(Berlekamp)
"""


def copied_sources():
    for layer in LAYERS:
        folder = ROOT / "clausework" / layer / "berlekamp"
        for path in sorted(folder.rglob("*.py")):
            inside = path.relative_to(folder)
            if LEFT_OUT.isdisjoint(inside.with_suffix("").parts):
                text = path.read_text(encoding="utf-8")
                text = re.sub(r"clausework\.(\w+)\.berlekamp", r"switching.\1", text)
                yield f"switching/{layer}/{inside}", text.replace('"berlekamp"', '"switching"')


@pytest.fixture
def plugin(tmp_path):
    modules = []
    for name, text in copied_sources():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        if re.search(r'(encoding|solver)\(\s*"switching"', text):
            modules.append(name.removesuffix(".py").replace("/", "."))
    imports = "".join(f"import {module}\n" for module in modules)
    (tmp_path / "switching_game.py").write_text(DECLARATION + imports, encoding="utf-8")
    return tmp_path / "switching_game.py"


@pytest.fixture
def copy(plugin, monkeypatch):
    monkeypatch.syspath_prepend(plugin.parent)
    yield importlib.import_module("switching_game")
    for name in [name for name in sys.modules if name.startswith("switching")]:
        del sys.modules[name]


def test_the_copy_imports_only_what_the_manual_shows():
    manual = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    hidden = set()
    for _, text in copied_sources():
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("clausework"):
                row = next((line for line in manual.splitlines() if f"`{node.module}`" in line), "")
                names = {alias.name for alias in node.names} - set(clausework.__all__)
                hidden |= {f"{node.module}.{name}" for name in names if f"`{name}" not in row}
    assert hidden == set()


#: These compile kernels, of which the copy has its own.
COMPILED = {"native/branch-and-bound", "native/enumerate", "native/local-search"}


@pytest.mark.parametrize("whole", [False, pytest.param(True, marks=pytest.mark.full)])
def test_the_copy_passes_the_contract_test(copy, whole, monkeypatch):
    if not whole:  # each spot check forks, which is slow in a process this large
        monkeypatch.setattr("clausework.methods.spot_checks.briefly", lambda *_: None)
    ours, methods = registered("berlekamp"), registered("switching")
    assert methods.keys() == ours.keys()
    puzzles = {
        name: copy.Berlekamp(p.board, p.presses, p.weights) for name, p in oracle.SMALL.items()
    }
    for number, (name, method) in enumerate(methods.items()):
        if name != "auto" and (whole or name not in COMPILED):
            share = slice(None) if whole else slice(number % 8, None, 8)
            check_against_brute_force(method, "berlekamp", list(puzzles.items())[share])


def test_the_copy_loads_as_a_plugin_from_another_folder(plugin):
    clausework.load_plugin(plugin)
    board = clausework.generate("switching", "3x4", seed=2, presses=3)
    assert type(board).__module__ == "switching.puzzles.model"
    ours = clausework.Berlekamp(board.board, 3)
    counted = clausework.count(board, "sat/per-bulb", convention="switch-sets")
    assert counted.count == len(oracle.solutions(ours, "switch-sets"))
    assert clausework.audit("switching", "per-bulb", quick=True)


@dataclass(frozen=True)
class Pairs:
    edges: tuple

    def atoms(self):
        return range(2)

    def fault(self, chosen):
        return None


def test_a_file_that_names_its_family_gets_no_hint_at_another(tmp_path, caplog):
    clausework.family("pairs")(Pairs)
    clausework.write(Pairs(((0, 4), (0, 13), (1, 10))), path := tmp_path / "pairs.json")
    caplog.set_level(logging.INFO, "clausework.reading")
    clausework.read(path)
    assert caplog.messages[0].endswith("format json")


def test_a_helper_called_symmetries_is_blamed_at_its_line():
    @clausework.family("pairs")
    class Counted(Pairs):
        def symmetries(self):
            return 8

    @clausework.solver("pairs", "none")
    def none(puzzle, run):
        yield set()

    outcome = clausework.count(Counted(()), convention="up-to-symmetry")
    assert re.search(r"test_one_kind.py:\d+: symmetries must return a list", outcome.reason)


def test_a_part_may_be_named_before_it_exists(tmp_path, monkeypatch):
    (tmp_path / "late_example.py").write_text(
        f"from dataclasses import dataclass\nfrom clausework import family\n\n"
        f"@family('pairs', example='late_example:EXAMPLE')\n{inspect.getsource(Pairs)}\n"
        f"EXAMPLE = Pairs(((0, 1),))\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module("late_example")
    assert clausework.read("example:pairs").edges == ((0, 1),)
    del sys.modules["late_example"]
