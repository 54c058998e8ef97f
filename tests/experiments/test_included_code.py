"""A user's at-most-one, and an encoding that theirs includes, travel and count as their code."""

import pytest

import clausework
from tests.support.rows import journalled
from tests.support.running import run_here

pytestmark = pytest.mark.usefixtures("without_report")
ROOKS = clausework.Nonogram(rows=[[1]] * 3, columns=[[1]] * 3)
PLUGIN = """
import clausework

@clausework.at_most_one("again")
def again(cnf, literals):
    for _ in range({times}):
        cnf.at_most_one(literals)

@clausework.encoding("nonogram", "inner")
def inner(puzzle, cnf):
    return cnf.include("block-position", puzzle, amo="again")

@clausework.encoding("nonogram", "outer")
def outer(puzzle, cnf):
    return cnf.include("inner", puzzle)

@clausework.encoding("nonogram", "bystander")
def bystander(puzzle, cnf, amo="pairwise"):
    return cnf.include("block-position", puzzle, amo=amo)
"""
METHODS = ["sat/block-position:amo=again", "sat/outer", "sat/bystander"]


def in_a_file(lab, text):
    (lab / "again.py").write_text(text)
    clausework.load_plugin("again.py")


def in_a_notebook(lab, text):
    exec(compile(text, "<cell>", "exec"), {"__name__": "__main__"})


@pytest.mark.parametrize("define", [in_a_file, in_a_notebook])
def test_an_edit_reruns_just_the_rows_that_use_it(lab, define):
    for times, made in ((1, 3), (1, 3), (2, 5)):
        define(lab, PLUGIN.format(times=times))
        runs = clausework.compare(ROOKS, METHODS, task="count", out="o")
        *users, plain = runs["clauses"].tolist()
        assert users == [plain + 6 * 3 * (times - 1)] * 2
        assert (runs["count"].tolist(), len(journalled(lab / "o"))) == ([6] * 3, made)


def test_an_installed_package_can_name_its_own(lab, monkeypatch):
    (folder := lab / "site-packages").mkdir()
    (folder / "installed_encodings.py").write_text(PLUGIN.format(times=1))
    monkeypatch.syspath_prepend(folder)
    __import__("installed_encodings")
    assert run_here(ROOKS, "sat/outer", "count").count == 6


def test_a_name_may_be_computed(lab):
    text = PLUGIN.replace('amo="again"', 'amo="niaga"[::-1]')
    text = text.replace('include("inner"', 'include("INNER".lower()')
    clauses = []
    for times in (1, 2):
        in_a_file(lab, text.format(times=times))
        clauses += clausework.compare(ROOKS, "sat/outer", out="o")["clauses"].tolist()
    assert clauses[1] - clauses[0] == 6 * 3
