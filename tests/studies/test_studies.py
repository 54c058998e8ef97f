"""The quick form of each study runs, and writes the files that `results/` holds."""

import ast
import re
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.support.data import ROOT, needs_data
from tests.support.running import ENVIRONMENT

SCRIPTS = [path for path in sorted(ROOT.glob("experiments/*.py")) if path.stem != "study"]
#: Even their quick forms take over ten seconds.
SLOW = {
    "berlekamp-formulations",
    "jigsaw-encodings",
    "naive-to-expert",
    "nonogram-encodings",
    "wolter-survey",
}
#: The optional engines that a study compares.
PACKAGES = {
    "berlekamp-formulations": ["bitwuzla", "cvc5", "ortools"],
    "linear-encodings": ["ortools"],
    "nonogram-encodings": ["ortools"],
}


def with_marks(script):
    reads_a_corpus = re.search(r"\.(corpus|collection)\(", script.read_text(encoding="utf-8"))
    marks = [needs_data] if reads_a_corpus else []
    for package in PACKAGES.get(script.stem, []):
        marks.append(pytest.mark.skipif(not find_spec(package), reason=f"no {package}"))
    if script.stem in SLOW:
        marks.append(pytest.mark.full)
    return pytest.param(script, id=script.stem, marks=marks)


def written(folder):
    return {path.name for path in folder.iterdir() if path.is_file() and path.stat().st_size}


@pytest.mark.parametrize("script", [with_marks(script) for script in SCRIPTS])
def test_quick_form(script, tmp_path):
    done = subprocess.run(
        [sys.executable, script, "--quick", "--out", tmp_path],
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert written(tmp_path) == written(ROOT / "results" / script.stem)
    for table in tmp_path.glob("*.csv"):
        if table.name != "heule-sizes.csv":
            assert "MISMATCH" not in table.read_text(encoding="utf-8"), table.name


def test_studies_import_no_private_module():
    public = {"clausework", "clausework.experiments", "clausework.nonogram"}
    for script in ROOT.glob("experiments/*.py"):
        nodes = list(ast.walk(ast.parse(script.read_text(encoding="utf-8"))))
        modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        modules |= {a.name for node in nodes if isinstance(node, ast.Import) for a in node.names}
        assert {name for name in modules if name.startswith("clausework")} <= public, script.name


def test_results_are_small_and_described():
    files = [path for path in (ROOT / "results").rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 5_000_000
    assert {path.suffix for path in files} == {".csv", ".md", ".svg"}
    described = (ROOT / "results" / "README.md").read_text(encoding="utf-8")
    assert [script.stem for script in SCRIPTS if f"]({script.stem}/" not in described] == []
