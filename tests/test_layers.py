"""Imports point one way, and starting is cheap."""

import ast
import re
import subprocess
import sys

import pytest

from clausework.puzzles.families import cost_columns, families, setting_names
from tests.support.data import ROOT
from tests.support.running import ENVIRONMENT

FAMILIES = {known.name for known in families()}
FACES = {name for name in FAMILIES if (ROOT / "clausework" / name).is_dir()}
BASE = {"blame", "errors", "options", "registry", "user_code"}
#: Each imports only those before it. The empty name is the public interface.
LAYERS = [
    *("worker", "puzzles", "encodings", "solvers", "methods", "trust", "experiments"),
    *("console", "", *sorted(FACES), "cli"),
]
#: These may name a family: the declarations, the public names, a path that the manual shows, and
#: the modules that old pickles name.
NAMING = {
    "puzzles/declarations.py",
    "__init__.py",
    "solvers/textbook/jigsaw.py",
    "experiments/running/restoring.py",
}
HEAVY = {"numba", "numpy", "pandas", "z3", "networkx", "matplotlib", "pooch"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def files(folder):
    found = sorted(ROOT.glob(f"clausework/{folder}/**/*.py"))
    assert found, folder
    return found


def test_every_layer_is_listed():
    packages = {path.parent.name for path in (ROOT / "clausework").glob("*/__init__.py")}
    assert packages == set(LAYERS) - {""}


@pytest.mark.parametrize("layer", [layer for layer in LAYERS if layer])
def test_a_layer_imports_only_those_below(layer):
    allowed = {*LAYERS[: LAYERS.index(layer) + 1], *BASE}
    for path in files(layer):
        for module in imports(path):
            package, _, rest = module.partition(".")
            assert package != "clausework" or rest.split(".")[0] in allowed, (path, module)


def words_of_code(path):
    """Its names and strings, in lower case. Docstrings may give a family as an example."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = None
    return set(re.findall(r"\w+", ast.unparse(tree).lower().replace("edge-order", "edge_order")))


def test_no_shared_file_names_a_family():
    # DIMACS is also the format in which engines get their formulas.
    forbidden = {*FAMILIES, *setting_names(), *cost_columns(), "edge_order"} - {"dimacs"}
    named = {}
    for path in files(""):
        inside = path.relative_to(ROOT / "clausework")
        if FAMILIES.isdisjoint(inside.parts) and inside.as_posix() not in NAMING:
            named[inside.as_posix()] = words_of_code(path) & forbidden
    assert {name: found for name, found in named.items() if found} == {}
    assert words_of_code(ROOT / "clausework/puzzles/declarations.py") >= forbidden


@pytest.mark.parametrize(
    "pattern", ["solvers/*/native/*", "solvers/textbook/*", "**/textbook", "puzzles/**/*"]
)
def test_native_code_uses_no_sat_solver(pattern):
    solvers = ("pysat", "z3", "clausework.solvers.engines", "clausework.encodings")
    assert (paths := list(ROOT.glob(f"clausework/{pattern}.py")))
    assert [(p, m) for p in paths for m in imports(p) if m.startswith(solvers)] == []


def test_no_solver_uses_a_checker():
    assert [p for p in files("solvers") for m in imports(p) if ".checker" in m] == []


@pytest.mark.parametrize(
    "arguments",
    [["--help"], *(["solve", f"example:{f}"] for f in ("nonogram", "jigsaw", "berlekamp"))],
    ids=" ".join,
)
def test_an_easy_command_loads_nothing_heavy(arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "clausework", *arguments],
        capture_output=True,
        text=True,
        env=ENVIRONMENT,
        check=True,
    )
    loaded = {line.rsplit("|", 1)[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert loaded & HEAVY == set()


def test_no_modules_import_each_other_in_a_circle():
    import networkx

    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in files("")
    }
    graph = networkx.DiGraph()
    for module, path in paths.items():
        tree = ast.parse(path.read_text(encoding="utf-8"))
        if path.parent.name in FAMILIES and path.parent.parent.name == "puzzles":
            # A checker names the class that calls it, in annotations only.
            tree.body = [node for node in tree.body if not isinstance(node, ast.If)]
        for node in ast.walk(tree):
            for alias in node.names if isinstance(node, ast.ImportFrom) else ():
                inner = f"{node.module}.{alias.name}"
                graph.add_edge(module, inner if inner in paths else node.module)
    assert graph.number_of_edges() > len(paths)
    assert [part for part in networkx.strongly_connected_components(graph) if len(part) > 1] == []
