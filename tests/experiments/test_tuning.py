"""The measure is conflicts, and no search ends by the clock unless that is what is tested."""

import json
import platform
import sys
import time
from collections import Counter

import pytest

import clausework
from clausework.experiments.journal import Contents, read_journal
from clausework.experiments.planning.plan import Trial
from clausework.experiments.tuning.racing import Checks, race
from clausework.experiments.tuning.runs import with_sides
from clausework.methods.names import resolve
from tests.support.running import cli

pytest.importorskip("optuna")

AMPLE = 600
PLANTED = '''
import time
from dataclasses import dataclass
from itertools import combinations
from random import Random

from clausework import encoding, family, solver


@family("roosts")
@dataclass(frozen=True)
class Roosts:
    """Six pigeons in five holes. `tag` only tells instances apart."""

    tag: int

    def atoms(self):
        return [(pigeon, hole) for pigeon in range(6) for hole in range(5)]

    def fault(self, chosen):
        pigeons, holes = ({atom[side] for atom in chosen} for side in (0, 1))
        return None if len(pigeons) == len(holes) == len(chosen) == 6 else "no matching"

    @classmethod
    def generate(cls, rng):
        return cls(rng.randrange(10**9))


@encoding("roosts", "direct")
def direct(puzzle, cnf, sort=False, idle=False, vain=False):
    sits = cnf.variables("sits", puzzle.atoms())
    cnf.extend([sits[pigeon, hole] for hole in range(5)] for pigeon in range(6))
    for hole in range(5):
        cnf.extend([-sits[a, hole], -sits[b, hole]] for a, b in combinations(range(6), 2))
    if sort:
        with cnf.group("First pigeons", redundant=True):
            cnf.extend([sits[pigeon, pigeon]] for pigeon in range(2))
    return sits


@solver("roosts", "scripted")
def scripted(puzzle, run, conflicts=100, does="nothing", only=-1):
    does = does if only in (-1, puzzle.tag) else "nothing"
    if does != "hide":
        run.stats(conflicts=conflicts)
    if does == "lie":
        yield {(0, 0)}
    if does == "crash":
        raise RuntimeError("broken")
    if does == "hang":
        time.sleep(600)


@solver("roosts", "lucky")
def lucky(puzzle, run, charm=0):
    run.stats(conflicts=Random(f"{puzzle.tag} {charm}").randrange(50, 150))
    yield from ()
'''


@pytest.fixture
def roosts(spec, lab):
    (lab / "planted.py").write_text(PLANTED)

    def write(*methods, seeds=12, **keys):
        keys = {"task": "solve", "measure": "conflicts", "plugins": ["planted.py"], **keys}
        section = f'[[instances]]\ngenerate = "roosts"\nseeds = {seeds}'
        return spec(section, methods=list(methods), **keys)

    return write


def journalled(folder):
    return Counter({key: len(results) for key, results in read_journal(folder).runs.items()})


def test_it_finds_the_planted_option_and_resumes(roosts, lab):
    path, out = roosts("sat/direct:idle=*:sort=*:vain=false,true"), lab / "out"
    first = clausework.tune(path, AMPLE, out, trials=2)
    assert (first.tried, first.stopped) == (3, "trials")
    before = journalled(out)
    found = clausework.tune(path, AMPLE, out, jobs=2)
    assert (found.tried, found.stopped) == (8, "space")
    assert found.baseline == "sat/direct/cadical195"
    assert "sort=true" in found.best
    assert found.better
    assert found.low <= found.ratio <= found.high < 0.5
    assert (found.trained_on, found.tested_on) == (first.trained_on, first.tested_on)
    assert len({*found.trained_on, *found.tested_on}) == 12

    after = journalled(out)
    assert before < after
    assert {count for key, count in after.items() if "capped" not in key} == {1}
    assert clausework.tune(path, AMPLE, out) == found
    assert journalled(out) == after

    runs = clausework.load_results(out)
    assert set(runs["instance"]) == set(found.tested_on)
    assert Counter(runs["method"]) == {found.best: 6, found.baseline: 6}
    assert runs.attrs["baseline"] == found.baseline
    history = clausework.load_results(out, history=True)
    held_out = history[history["instance"].isin(found.tested_on)]
    assert set(held_out["method"]) <= {first.best, found.best, found.baseline}


def test_a_moved_folder_has_what_only_its_winner_loaded(roosts, lab):
    path = roosts("sat/direct:sort=*", seeds=2)
    late = 'if sort:\n        __import__("late" + "_helper")'
    (lab / "planted.py").write_text(PLANTED.replace("if sort:", late))
    (lab / "late_helper.py").write_text("")
    assert "sort=true" in clausework.tune(path, AMPLE, lab / "out").best
    moved = (lab / "out").rename(lab / "moved")
    for name in ("planted.py", "late_helper.py"):
        (lab / name).unlink()
    assert clausework.replay(moved, all=True)["replayed"].tolist() == ["same", "same"]


def test_useless_options_show_no_gain(roosts):
    found = clausework.tune(roosts("sat/direct:idle=*", seeds=6), AMPLE)
    assert (found.best, found.ratio, found.better) == (found.baseline, 1, False)
    assert "no better than the baseline" in found.verdict


def test_a_winner_by_luck_is_found_out(roosts):
    found = clausework.tune(roosts("native/lucky:charm=1,2,3,4,5,6", seeds=9), AMPLE)
    assert found.best != found.baseline
    assert found.low < 1 < found.high
    assert not found.better
    assert "no better than the baseline" in found.verdict


def test_each_further_test_on_the_held_out_instances_takes_more_evidence(roosts):
    def tuned(conflicts):
        return clausework.tune(roosts(f"native/scripted:conflicts=100,{conflicts}"), AMPLE, "out")

    assert [tuned(50).better, tuned(50).better] == [True, True]
    second = tuned(40)
    assert not second.better
    assert second.verdict.endswith("tested on 6, and it takes 8.")


def test_twenty_switches_are_sampled_and_few_instances_prove_nothing(roosts):
    switches = "phase restart stabilize elim walk probe vivify subsume ternary transred decompose"
    switches += " compact deduplicate eagersubsume lucky minimize reduce rephase score bump"
    engine = "cadical195" + "".join(f":{name}=0,1" for name in switches.split())
    found = clausework.tune(roosts(f"sat/direct:sort=*/{engine}", seeds=4), AMPLE, trials=13)
    assert "sort=true" in found.best
    assert (found.tried, found.better, found.high) == (14, False, None)
    assert "too few instances" in found.verdict


def test_a_capped_run_is_no_result(roosts, lab):
    methods = "native/scripted", "native/scripted:conflicts=1000"
    path = roosts(*methods, seeds=6)
    assert clausework.tune(path, AMPLE, "out").best == "native/scripted"
    history = clausework.load_results("out", history=True)
    assert list(history.loc[history["method"] == methods[1], "status"]) == ["capped"] * 2
    planned = clausework.run(path, "out", dry_run=True)
    assert Counter(planned["status"]) == {"unsolvable": 3, "pending": 9}


def test_a_faulty_or_unfinished_method_never_wins(roosts):
    cheap = "native/scripted:conflicts=1:does=lie,crash,hide,hang"
    path = roosts("native/scripted:conflicts=100,50", cheap, seeds=2, timeout=1)
    done = cli("tune", path, "--budget", AMPLE, "--baseline", "native/scripted", "--json")
    found = json.loads(done.stdout)
    assert found["baseline"] == "native/scripted"
    assert (done.returncode, found["best"]) == (1, "native/scripted:conflicts=50")
    assert sorted(fault.split()[0] for fault in found["excluded"].values()) == [
        *("fails", "is", "reports")
    ]
    assert found["ratio"] == pytest.approx(51 / 101)


def test_a_winner_that_is_wrong_on_a_held_out_instance_is_withdrawn(roosts):
    fair = clausework.tune(roosts("native/scripted:conflicts=100,50", seeds=2), AMPLE)
    tag = clausework.generate("roosts", seed=int(fair.tested_on[0][-1])).tag
    liar = f"native/scripted:conflicts=1:does=lie:only={tag}"
    found = clausework.tune(roosts("native/scripted:conflicts=100,50", liar, seeds=2), AMPLE)
    assert (found.best, found.better, found.ratio) == (found.baseline, False, None)
    assert list(found.excluded) == [liar]


def test_the_budget_ends_a_run_and_leaves_no_record_of_it(roosts, lab):
    start = time.monotonic()
    found = clausework.tune(roosts("native/scripted:does=hang:conflicts=1,2"), 1.5, "out")
    assert time.monotonic() - start < 30  # the run would take the spec's 60 s
    assert (found.best, found.stopped, journalled(lab / "out")) == (None, "budget", {})


def test_ctrl_c_gives_the_leader_and_claims_nothing(roosts):
    def interrupt(line):
        raise KeyboardInterrupt

    path = roosts("sat/direct:sort=true:drop=*", baseline="sat/direct", seeds=2)
    with pytest.raises(clausework.Interrupted) as stop:
        clausework.tune(path, AMPLE, "out", progress=interrupt)
    found = stop.value.outcome
    assert (found.best, found.ratio) == ("sat/direct:sort=true/cadical195", None)
    assert found.best in set(clausework.load_results("out")["method"])
    assert clausework.tune(path, AMPLE, "out").tried == 3


@pytest.mark.parametrize(
    ("method", "keys", "message"),
    [
        ("sat/direct/cadical195:chrono=0,9", {}, "chrono must be from 0 to 2"),
        ("sat/direct:lacking=*", {}, "matches no roosts method"),
        ("sat/direct:sort=*", {"task": ["solve", "count"]}, "one task"),
        ("sat/direct:sort=*", {"baseline": "sat/drect"}, "did you mean sat/direct"),
        ("native/scripted", {}, "nothing to tune"),
    ],
)
def test_mistakes_are_refused_before_any_run(roosts, lab, method, keys, message):
    with pytest.raises(clausework.InputError, match=rf"spec.toml:\d+: .*{message}"):
        clausework.tune(roosts(method, **keys), AMPLE)
    assert not (lab / "out").exists()


def test_a_folder_with_a_users_own_files_is_refused(roosts, lab):
    (mine := lab / "paper" / "runs.csv").parent.mkdir()
    mine.write_text("mine")
    with pytest.raises(clausework.InputError, match="not ours"):
        clausework.tune(roosts("sat/direct:sort=*"), AMPLE, "paper")
    assert (list(mine.parent.iterdir()), mine.read_text()) == ([mine], "mine")


def test_a_folder_names_no_path_and_no_host(roosts, lab, monkeypatch):
    monkeypatch.setattr("clausework.experiments.reporting.report._images", lambda _: {"svg": b""})
    clausework.tune(roosts("native/scripted:conflicts=100,50", seeds=2), AMPLE, lab / "out")
    clausework.report(lab / "out")
    texts = [path.read_text() for path in (lab / "out").rglob("*") if path.is_file()]
    assert [text for text in texts if str(lab) in text or f'"{platform.node()}"' in text] == []


def test_without_optuna_it_says_what_to_install(roosts, monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    with pytest.raises(clausework.InputError, match="pip install optuna"):
        clausework.tune(roosts("sat/direct:sort=*"), AMPLE)


def held_out(instances, seed=0, earlier=()):
    contents = Contents(plans=[{"instances": earlier}])
    return {row["instance"] for row in with_sides(instances, seed, contents) if row["held_out"]}


def test_the_split_goes_by_content_and_seed_and_lasts():
    instances = [{"instance": f"{n}{copy}", "digest": str(n)} for n in range(20) for copy in "ab"]
    first = held_out(instances)
    assert set(Counter(name[:-1] for name in first).values()) == {2}
    assert len(first) == 20
    assert held_out(instances[::-1]) == first != held_out(instances, seed=1)
    more = instances + [{"instance": f"new{n}", "digest": f"new{n}"} for n in range(10)]
    later = held_out(more, seed=1, earlier=with_sides(instances, 0, Contents()))
    assert {name for name in later if "new" not in name} == first
    assert len(later) == 25


def test_one_puzzle_under_several_settings_stays_on_one_side():
    instances = [{"instance": str(n), "digest": f"{n} {k}"} for n in range(9) for k in range(3)]
    sides = {(row["instance"], row["held_out"]) for row in with_sides(instances, 0, Contents())}
    assert Counter(side for _, side in sides) == {True: 6, False: 3}


def run_of(method, instance, **columns):
    labels = {"method": method, "instance": instance, "digest": instance, "family": "nonogram"}
    return {**labels, "task": "count", "convention": "grids", "seed": 0, "conflicts": 9, **columns}


def test_a_dispute_excludes_both_sides_and_whoever_joins_them():
    checks = Checks("conflicts")
    for method, count in (("a", "3"), ("b", "3"), ("c", "4"), ("d", "3")):
        checks.add(run_of(method, "one", status="counted", count=count))
    assert checks.faults == dict.fromkeys("abcd", "is disputed on one")
    assert len(checks.failures()) == 1


@pytest.mark.parametrize(("whole", "wins"), [(500, True), (10**6, False)])
def test_a_capped_run_is_completed_before_its_method_leads(whole, wins):
    class Scripted:
        def results(self, trials, caps=()):
            for trial in trials:
                is_slow = trial.labels["instance"] == "2"
                status = "capped" if is_slow and any(caps) else "unsolvable"
                yield {**trial.labels, "status": status, "conflicts": whole if is_slow else 10}

    method = resolve("sat/order", "nonogram")
    trials = [Trial(run_of(method.name, str(n)), None, method) for n in range(3)]
    leader = [run_of("leader", str(n), status="unsolvable", conflicts=100) for n in range(3)]
    rows = race(trials, leader, Scripted(), Checks("conflicts")).rows
    assert (rows and rows[2]["conflicts"]) == (whole if wins else None)
