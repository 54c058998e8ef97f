"""`tune` on a method with no sweep. The measure is conflicts, unless the clock is tested."""

import json
import sys
from collections import Counter

import pytest

import clausework
from clausework.experiments.journal import read_journal
from clausework.experiments.tuning import runs as runs_module
from clausework.experiments.tuning.changes import Candidate, Change, Changes, Facts
from clausework.methods.names import resolve
from tests.support.data import ROOT
from tests.support.running import cli

AMPLE = 600
PLANTED = '''
import time
from dataclasses import dataclass
from itertools import combinations

from clausework import encoding, family, solver


@family("lofts")
@dataclass(frozen=True)
class Lofts:
    """`tag` only tells instances apart."""

    holes: int
    tag: int

    def domains(self):
        return dict.fromkeys(range(self.holes + 1), range(self.holes))

    def fault(self, hole):
        return "a hole is shared" if len(set(hole.values())) < len(hole) else None

    def symmetries(self):
        for h in range(self.holes - 1):
            yield {(p, a): (p, b) for p in self.domains() for a, b in [(h, h + 1), (h + 1, h)]}

    @classmethod
    def generate(cls, rng, holes=6):
        return cls(holes, rng.randrange(10**9))


@encoding("lofts", "differ", engine="glucose3")
def differ(puzzle, cnf, idle=False):
    hole = cnf.integers("hole", puzzle.domains())
    for a, b in combinations(hole.values(), 2):
        cnf.require(a != b)
    return hole


@solver("lofts", "factors")
def factors(puzzle, run, early=False, half=False, tenth=False, lie=False):
    """`early` gains nothing beside `tenth`."""
    run.stats(conflicts=1200 // (10 if tenth else 3 if early else 1) // (1 + half) - 1)
    if lie:
        run.stats(conflicts=0)
        yield dict.fromkeys(puzzle.domains(), 0)


@solver("lofts", "lucky")
def lucky(puzzle, run, charm=False):
    run.stats(conflicts=10 if charm and run.seed == 0 else 100)
    yield from ()


@solver("lofts", "stuck")
def stuck(puzzle, run, quick=False):
    time.sleep(0 if quick else 600)
    yield from ()
'''


@pytest.fixture
def tuned(lab):
    (lab / "planted.py").write_text(PLANTED)

    def tune(method, seeds=2, budget=AMPLE, **keys):
        spec = {"plugins": ["planted.py"], "instances": [{"generate": "lofts", "seeds": seeds}]}
        keys = {"methods": method, "measure": "conflicts", **keys}
        return clausework.tune(spec, budget, "out", **keys)

    return tune


def test_it_breaks_symmetry_and_leaves_out_what_has_no_effect(tuned, monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    found = tuned("sat/differ")
    assert found.excluded == {}
    assert "symmetry-breaking=" in found.best
    assert found.best.endswith("/glucose3")  # another engine's conflicts are not comparable
    assert found.worth[0].change.startswith("symmetry-breaking=")
    assert found.worth[0].factor > 10
    assert found.ratio < 0.1
    assert "idle=true" in found.no_effect
    runs = clausework.load_results("out", history=True)
    assert not runs["method"].str.contains("idle").any()
    assert runs["method"].str.contains("integer=log").any()


def test_changes_combine_and_each_gets_its_worth(tuned, lab):
    found = tuned("native/factors", seeds=4)
    assert (found.best, found.stopped) == ("native/factors:half=true:tenth=true", "changes")
    assert [(w.change, w.factor) for w in found.worth] == [("tenth=true", 10), ("half=true", 2)]
    assert found.ratio == pytest.approx(1 / 20)
    assert found.failures
    assert all("lie=true" in method for method in found.excluded)

    runs = clausework.load_results("out", history=True)
    assert set(runs.loc[runs["held_out"], "method"]) == {found.best, found.baseline}
    before = Counter({key: len(rows) for key, rows in read_journal(lab / "out").runs.items()})
    assert tuned("native/factors", seeds=4) == found
    assert before == {key: len(rows) for key, rows in read_journal(lab / "out").runs.items()}


def test_what_the_name_sets_stays(tuned):
    assert tuned("native/factors:tenth=false:lie=false").best.endswith("early=true:half=true")


def test_a_change_that_won_by_luck_is_taken_out(tuned):
    found = tuned("native/lucky")
    assert (found.best, found.worth, found.tried, found.ratio) == (found.baseline, [], 2, 1)


def test_a_baseline_that_never_ends_gives_bounds(tuned):
    found = tuned("native/stuck", budget=6, measure="total_seconds")
    assert (found.best, found.bound) == ("native/stuck:quick=true", "at most")
    assert [(w.change, w.at_least) for w in found.worth] == [("quick=true", True)]
    assert "at most" in found.summary()
    runs = clausework.load_results("out")
    assert sorted(runs["status"]) == ["timeout", "unsolvable"]
    assert runs["timeout"].nunique() == 1


def test_the_command_takes_puzzles_and_a_method(tuned, lab):
    for tag in range(2):
        (lab / f"{tag}.json").write_text(json.dumps({"family": "lofts", "holes": 2, "tag": tag}))
    flags = [
        "--plugin",
        "planted.py",
        "--method",
        "native/factors:lie=false",
        "--measure",
        "conflicts",
    ]
    done = cli("tune", "0.json", "1.json", *flags)
    assert done.returncode == 0, done.stderr
    assert "worth      tenth=true: 10.0 times\n           half=true: 2.00 times\n" in done.stdout


def offered(name, facts, *, fixed=(), late=False):
    changes = Changes("solve", fixed, is_timed=True)
    return list(map(str, changes.of(Candidate(resolve(name, "jigsaw")), facts, late=late)))


def test_the_formula_says_which_changes_apply():
    used = Counter({("table", "rows", "mdd"): 9, ("table", "Other cells", "supports"): 2})
    facts = Facts(None, {"table"}, used, {"table"}, ["spare"], has_order=True)
    early, plain = offered("sat/tables", facts), offered("sat/tables", Facts(), late=True)
    wanted = {"table=conflicts", "drop=spare", "cadical195:branching=declared"}
    assert wanted | {"symmetry-breaking=true", "cadical300:factor=1"} <= set(early)
    assert wanted.isdisjoint(plain)
    late = set(offered("sat/tables", facts, late=True)) - set(early)
    assert {"table@other-cells=mdd", "z3:constraints=native", "phase=0"} <= late
    assert "table@rows=mdd" not in late
    assert "glucose42" in set(early) - set(offered("sat/tables", facts, fixed={"engine"}))


def test_an_engine_takes_its_switches_with_it_and_groups_add_up():
    candidate = Candidate(resolve("sat/edge-labels", "jigsaw"))
    for change in [("phase", 0, True), ("drop", "b"), ("drop", "a"), ("engine", "glucose42")]:
        candidate = candidate.with_change(Change(*change))
    assert candidate.method.name == "sat/edge-labels:drop=a+b/glucose42"


def test_an_encoding_gets_the_long_spot_check_once(lab, monkeypatch):
    asked, measure = [], runs_module.measure

    def noting(question, worker):
        asked.append(question.request.was_spot_checked)
        return measure(question, worker)

    monkeypatch.setattr(runs_module, "measure", noting)
    clausework.load_plugin(ROOT / "examples" / "cover.py")
    puzzles = [clausework.generate("cover", seed=seed) for seed in range(4)]
    clausework.tune(puzzles, AMPLE, "out", trials=1, measure="conflicts")
    assert (asked[0], set(asked[1:])) == (False, {True})
