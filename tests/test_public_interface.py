"""What programs may rely on."""

import base64
import importlib
import re
import subprocess
import sys

import pytest

import clausework
from tests.support.running import ENVIRONMENT

PUBLIC = {
    *("Berlekamp", "Jigsaw", "Nonogram", "Builder", "Outcome", "Status"),
    *("CheckFailed", "ClauseworkError", "Disagreement", "InputError", "Interrupted"),
    *("Undecided", "Unsupported"),
    *("read", "read_all", "write", "convert", "corpus", "generate"),
    *("solve", "threshold", "solutions", "unique", "count", "verify", "list_methods"),
    *("family", "encoding", "solver", "at_most_one", "constraint", "audit_constraint", "gadget"),
    *("load_plugin", "audit", "explain", "encode", "decode"),
    *("compare", "run", "report", "replay", "export", "load_results", "tune"),
    *("berlekamp", "nonogram"),
}


def test_the_public_names_are_these():
    assert set(clausework.__all__) == PUBLIC
    assert [name for name in PUBLIC if not getattr(clausework, name).__doc__] == []


@pytest.mark.parametrize(
    ("module", "name"), [("solvers.textbook.jigsaw", "grouped"), ("nonogram.textbook", "pruned")]
)
def test_a_module_that_the_manual_names_is_the_home_of_its_code(module, name):
    found = importlib.import_module(f"clausework.{module}")
    assert getattr(found, name).__module__ == found.__name__


def test_importing_the_package_loads_nothing_else():
    script = "import sys, clausework; print([m for m in sys.modules if m[:10] == 'clausework'])"
    printed = subprocess.check_output([sys.executable, "-c", script], env=ENVIRONMENT, text=True)
    assert printed == "['clausework']\n"


@pytest.mark.parametrize("family", ["nonogram", "jigsaw", "berlekamp"])
def test_puzzles_and_outcomes_draw_themselves(family):
    puzzle = clausework.read(f"example:{family}")
    assert puzzle.picture() in puzzle._repr_html_()
    html = clausework.solve(puzzle)._repr_html_()
    assert base64.b64decode(re.search('base64,(.*?)"', html)[1]).startswith(b"\x89PNG")


def test_names_stay_text_in_a_notebook():
    puzzle = clausework.Jigsaw(1, 1, [(0, 0, 0, 0)], names=["<b>"])
    assert "&lt;b&gt;" in puzzle._repr_html_()
