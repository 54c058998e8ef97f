"""What a user's class may be, how it travels, and what is said when it is wrong."""

import json
import pickle
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pytest

import clausework
from clausework import InputError, Unsupported
from clausework.puzzles.base import Puzzle
from clausework.puzzles.solutions import Chosen, Solution
from tests.support.data import ROOT
from tests.support.running import ENVIRONMENT


@dataclass(frozen=True)
class Awkward:
    """Any one of the rows. Its fields are named as our own attributes and keys are."""

    rows: tuple
    n: int = 1
    N: int = 2
    weight: int = 3
    shape: str = "round"
    cost: int = 4
    version: int = 5

    @cached_property
    def listed(self):
        return set(self.rows)

    def atoms(self):
        return self.listed

    def fault(self, chosen):
        return None if len(chosen) == 1 else "not one"

    @classmethod
    def generate(cls, rng, size=2, clauses=1):
        return cls(tuple(range(size)), n=clauses)


@pytest.fixture
def awkward(tmp_path, monkeypatch, without_report):
    monkeypatch.chdir(tmp_path)
    assert clausework.family("Awkward")(Awkward) is Awkward

    @clausework.encoding("Awkward", "one")
    def one(puzzle, cnf):
        assert (type(puzzle).__name__, puzzle.weight, puzzle.shape) == ("Awkward", 3, "round")
        row = cnf.variables("row", puzzle.rows)
        cnf.exactly_one(row.values())
        return row


def test_fields_of_any_name_and_atoms_of_any_type(awkward):
    own = Awkward(("b", 7, ("a", 1)), n=8, N=9)
    clausework.write(own, "p.json")
    read = clausework.read("p.json")
    assert (read, hash(read), repr(read), read.N) == (own, hash(own), repr(own), 9)
    assert pickle.loads(pickle.dumps(read)) == own
    outcome = clausework.solve(own, all=True)
    assert (outcome.status, outcome.puzzle) == ("solved", own)
    assert set(outcome.solutions) == {frozenset([row]) for row in own.rows}
    assert Chosen(own.rows).to_json() == {"chosen": [7, "b", ["a", 1]]}
    assert "<pre>" in outcome._repr_html_()


@pytest.mark.full
def test_our_limits_on_lists_are_not_theirs(awkward):
    clausework.write(own := Awkward(tuple(range(200_000))), "p.json")
    assert clausework.read("p.json") == own


def test_a_generators_options_do_not_replace_results(awkward):
    Path("s.toml").write_text('[[instances]]\ngenerate = "Awkward"\nsize = [2, 3]\nclauses = 70')
    runs = clausework.run("s.toml", methods="sat/one")
    assert runs[["size", "generator_clauses", "clauses"]].values.tolist() == [
        [2, 70, 2],
        [3, 70, 4],
    ]


@pytest.mark.parametrize(
    ("old", "new", "at", "message"),
    [
        ("len(chosen) !=", "len(chose) !=", "len(chose)", "NameError"),
        ("        return None", "        return True", "def fault", "fault must return"),
        ("[(r, c) for", "[(r, c / 2) for", "def atoms", "an atom is"),
        ("def atoms", "def cells", "@family", "needs the method atoms"),
        ("    @classmethod\n    def gen", "    def gen", "@family", "needs @classmethod"),
        ("return cls(n)", "return n", "    @classmethod\n    def gen", "expected a Queens"),
    ],
)
def test_a_mistake_in_the_class_is_placed(plug, old, new, at, message):
    def load_and_solve():
        plug("queens", "", old, new)
        clausework.solve(clausework.generate("queens", n=4))

    with pytest.raises(InputError, match=message) as caught:
        load_and_solve()
    text = Path("queens.py").read_text(encoding="utf-8")
    assert Path(caught.value.file).name == "queens.py"
    assert caught.value.line == text[: text.index(at)].count("\n") + 1


def test_a_value_error_is_bad_input(plug):
    plug("cover")
    Path("p.json").write_text('{"family": "cover", "weight": [1], "edges": [[0, 1]]}')
    with pytest.raises(InputError, match=r"^p.json:1: the edge \(0, 1\) has an end"):
        clausework.read("p.json")


def test_an_audit_says_what_it_needs(plug):
    plug("queens", "\ndel Queens.samples, Queens.generate\nfamily('queens')(Queens)")
    with pytest.raises(Unsupported, match=r"samples\(cls\).*generate\(cls, rng\)"):
        clausework.audit("queens", "direct")


def test_solutions_that_an_earlier_checker_passed_refute_nothing(plug):
    lax = ("def fault(self, chosen):", "def fault(self, chosen):\n        return None")
    more = "\n@solver('queens', 'any')\ndef anything(puzzle, run):\n    yield set()"
    plug("queens", more, *lax)
    puzzle = clausework.generate("queens", n=3)
    before = clausework.compare(puzzle, "native/any", out="out")
    plug("queens", more)
    assert clausework.compare(puzzle, "sat/direct", out="out")["status"].item() == "unsolvable"
    assert before["status"].item() == "solved"
    with pytest.raises(clausework.Disagreement, match="0 queens"):
        clausework.compare(puzzle, "native/any", out="out")


def test_code_from_three_plug_ins_travels_and_is_fingerprinted(plug):
    def load(extra):
        for folder, source in {
            "amo": "@at_most_one('mine')\ndef mine(cnf, xs): helper.add(cnf, xs)",
            "enc": "@encoding('queens', 'more')\n"
            "def more(p, cnf): return cnf.include('lines', p, amo=helper.NAME)",
        }.items():
            Path(folder).mkdir(exist_ok=True)
            helper = f"def add(cnf, xs): cnf.at_most_one(xs); {extra}"
            Path(folder, "helper.py").write_text(helper if folder == "amo" else "NAME = 'mine'")
            Path(folder, "p.py").write_text(f"import helper\nfrom clausework import *\n{source}")
            clausework.load_plugin(Path(folder, "p.py"))
            Path(folder, "helper.py").unlink()
        count = clausework.count(clausework.generate("queens", n=5), "sat/more").count
        runs = clausework.compare(clausework.generate("queens", n=5), "sat/more", task="count")
        return count, json.loads(runs["loaded"][0])

    plug("queens")
    (count, parts), (none, edited) = load("pass"), load("cnf.add([])")
    assert (count, none) == (10, 0)
    assert {name for name in parts if parts[name] != edited[name]} == {"entry:the at-most-one mine"}


def test_a_worker_has_only_the_family_of_its_job(plug):
    more = """
@solver("nonogram", "look")
@solver("queens", "look")
def look(puzzle, run):
    from clausework.puzzles.families import family_names
    run.stats(queens="queens" in family_names())
    return []
"""
    plug("queens", more)
    names = ("example:queens", "example:nonogram")
    assert [clausework.solve(name, "native/look").stats["queens"] for name in names] == [1, 0]


@pytest.mark.parametrize(
    "folder", ["site-packages", pytest.param("editable", marks=pytest.mark.full)]
)
def test_from_an_entry_point(tmp_path, folder):
    (info := tmp_path / folder / "mine-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[clausework.encodings]\nqueens = queens\n")
    shutil.copy(ROOT / "examples/queens.py", info.parent)
    script = (
        f"import sys, clausework; sys.path.append({str(info.parent)!r})\n"
        "for name in ('queens', 'nonogram', 'queens'):\n"
        "    print(clausework.count(f'example:{name}').count)"
    )
    assert output_of(script) == ["92", "1", "92"]


def test_from_a_notebook_cell_that_is_run_again():
    cell = (ROOT / "examples/queens.py").read_text(encoding="utf-8")
    again = cell.replace("if len(chosen) != self.n", "if True")
    ask = "print(clausework.solve(old, 'native/backtrack').status)"
    script = f"import clausework\nexec({cell!r})\nold = Queens(4)\n{ask}\nexec({again!r})\n{ask}"
    assert output_of(script) == ["solved", "wrong"]


def output_of(script):
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=ENVIRONMENT
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_a_subclass_of_puzzle_with_some_parts():
    @dataclass(frozen=True)
    class Root(Solution):
        value: int

        def to_json(self):
            return {"value": self.value}

        @classmethod
        def from_json(cls, data):
            return cls(**data)

    @clausework.family("roots", solution=Root)
    @dataclass(frozen=True)
    class Square(Puzzle):
        of: int
        shape = (1, 1)

        def fault(self, solution):
            return None if solution.value**2 == self.of else "no root"

        def picture(self, solution=None):
            return str(solution)

        def to_json(self):
            return {"family": self.family, "of": self.of}

    clausework.solver("roots", "try")(
        lambda puzzle, run: (Root(x) for x in range(-9, 9) if x * x == puzzle.of)
    )
    clausework.encoding("roots", "none")(lambda puzzle, cnf: None)
    outcome = clausework.unique(Square(4), "native/try")
    assert outcome.solutions == (Root(-2), Root(2))
    assert clausework.verify(Square(4), json.loads(json.dumps(outcome.to_json())), "native/try")
    lacking = clausework.solve(Square(4), "sat/none")
    assert (lacking.status, "atoms or domains" in lacking.reason) == ("unsupported", True)
    with pytest.raises(Unsupported, match=r"generate\(cls"):
        clausework.generate("roots")
    with pytest.raises(Unsupported, match=r"samples\(cls"):
        clausework.audit("roots", "none")
