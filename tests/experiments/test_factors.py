"""Ablations, the effects of options, and what a report says of them."""

import json
import re
import shutil
from random import Random

import pytest

import clausework
from clausework.experiments import tables
from clausework.experiments.privacy import LocalPaths
from clausework.experiments.reporting.remarks import mostly_building
from clausework.experiments.reporting.results import to_frame
from tests.experiments.test_report import STORED
from tests.support.rows import row

PLANTED = """
from dataclasses import dataclass
from itertools import combinations
from clausework import encoding, family

@family("crowd")
@dataclass(frozen=True)
class Crowd:
    holes: int
    tag: int

    def atoms(self):
        return [(p, h) for p in range(self.holes + 1) for h in range(self.holes)]

    def fault(self, chosen):
        return "more pigeons than holes"

@encoding("crowd", "planted")
def planted(puzzle, cnf):
    sits = cnf.variables("sits", puzzle.atoms())
    pigeons, holes = range(puzzle.holes + 1), range(puzzle.holes)
    with cnf.group("rules"):
        for p in pigeons:
            cnf.add([sits[p, h] for h in holes])
        for h in holes:
            for p, q in combinations(pigeons, 2):
                cnf.add([-sits[p, h], -sits[q, h]])
    with cnf.group("helpful", redundant=True):
        for p in range(puzzle.holes - 3):
            cnf.add([sits[p, p]])
    with cnf.group("useless", redundant=True):
        cnf.add([sits[0, h] for h in holes])
    return sits
"""


@pytest.fixture
def without_plots(monkeypatch):
    monkeypatch.setattr("clausework.experiments.reporting.report._images", lambda _: {"svg": b""})


def test_a_planted_helpful_group_is_found_and_a_useless_one_is_not(lab, without_plots):
    (lab / "planted.py").write_text(PLANTED)
    for tag, holes in enumerate((5, 5, 5, 6, 6, 6, 6, 7)):
        puzzle = {"family": "crowd", "holes": holes, "tag": tag}
        (lab / f"c{tag}.json").write_text(json.dumps(puzzle))
    settings = {"measure": "conflicts", "plugins": ["planted.py"], "out": "o"}
    table = tables.ablation(clausework.compare("c?.json", "sat/planted:drop=*", **settings))
    helpful, useless = (table.loc["sat/planted/cadical195", g] for g in ("helpful", "useless"))
    assert helpful["low"] > 2
    assert helpful["verdict"] == "helps: without it the method has more conflicts"
    assert useless["low"] <= 1 <= useless["high"]
    assert not useless["verdict"].startswith(("helps", "hurts"))
    [found] = clausework.explain("c7.json", "sat/planted").values()
    assert (found.groups["helpful"].used, found.groups["useless"].used) == (4, 0)
    findings = (lab / "o/report.html").read_text().split("Contents")[0]
    assert re.search(r"groups help[^<]*: helpful in sat/planted", findings)
    assert "useless in" not in findings
    assert (lab / "o/tables/ablation.tex").exists()


def swept(seconds):
    rng = Random(0)
    return to_frame(
        row(method, typical * (1 + n) * rng.uniform(0.9, 1.1) / 99, instance=f"p{n}", seed=seed)
        for method, typical in seconds.items()
        for n in range(7)
        for seed in range(2)
    )


def test_a_group_is_held_against_the_whole_with_the_same_options_and_engine():
    seconds = {"sat/e/x": 1, "sat/e:amo=a/x": 8, "sat/e:amo=a:drop=g/x": 4, "sat/e:drop=g/y": 2}
    table = tables.ablation(swept(seconds))
    assert table["ratio"]["sat/e:amo=a/x", "g"] == pytest.approx(0.5, rel=0.1)
    assert table["verdict"].to_dict() == {
        ("sat/e:amo=a/x", "g"): "hurts: without it the method is faster",
        ("sat/e/y", "g"): "the whole encoding was not run",
    }


def test_an_ablation_allows_for_its_number_of_groups():
    def dropping(groups):
        return tables.ablation(swept({"sat/e/x": 1} | {f"sat/e:drop={g}/x": 2 for g in groups}))

    assert dropping("abc")["verdict"].str.startswith("helps").all()
    assert "allow for 3 comparisons" in dropping("abc").attrs["notes"][-1]
    assert set(dropping("abcd")["verdict"]) == {"too few instances: it takes 8"}


def test_an_options_effect_holds_the_others_equal():
    # The slow engine ran only with amo=a, which an unpaired mean would blame on that value.
    seconds = {"sat/e/x": 2, "sat/e:amo=a/x": 1, "sat/e/x:amo=0": 6, "sat/e:amo=a/x:amo=0": 3}
    runs = swept(seconds | {"sat/e:amo=a/slow": 50})
    table = tables.effects(runs)
    assert table["ratio"].to_dict() == pytest.approx(
        {("sat/e", "amo", "a", "default"): 0.5, ("x", "amo", "0", "default"): 3}, rel=0.1
    )
    assert table[["pairs", "verdict"]].to_numpy().tolist() == [
        [14, "a is faster"],
        [14, "0 is slower"],
    ]
    grid = tables.grid(runs).astype(float)
    assert grid.columns.tolist() == ["x", "x:amo=0", "slow"]
    assert grid.notna().sum(axis="columns").to_dict() == {"sat/e": 2, "sat/e:amo=a": 3}


def test_sizes_are_given_once_for_all_engines():
    sizes = {"sat/e/x": 7, "sat/e/y": 7, "sat/f/x": 8, "sat/f/y": 9}
    runs = to_frame(row(method, variables=1, clauses=n) for method, n in sizes.items())
    assert tables.sizes(runs)["clauses"]["p"].to_dict() == sizes
    merged = tables.sizes(runs, by_formula=True)
    assert merged["clauses"]["p"].to_dict() == {"sat/e": 7, "sat/f/x": 8, "sat/f/y": 9}


def test_tables_say_where_help_differs():
    methods = ["sat/tiles", "sat/tiles:symmetry-breaking=true"]
    runs = clausework.compare("example:jigsaw", [*methods, "textbook/grouped"], seed=1)
    breaking, shuffling = tables.times(runs, measure="cpu_seconds").attrs["notes"][1:]
    assert f"{methods[1]}/cadical195 ran with symmetry breaking, and sat/tiles/" in breaking
    assert shuffling.endswith("shuffled formulas, and textbook/grouped did not")
    assert runs["symmetry_breaking"].eq(True).tolist() == [False, True, False]
    assert tables.times(runs[:1], measure="cpu_seconds").attrs["notes"][1:] == []


def test_searches_over_row_sets_have_the_same_help_as_the_encodings():
    methods = ["sat/per-bulb", "native/enumerate", "textbook/row-sets", "textbook/brute-force"]
    runs = clausework.compare(clausework.Berlekamp(["10", "00"]), methods)
    assert runs["symmetry_breaking"].eq(True).tolist() == [True, True, True, False]


def test_loading_is_a_part_of_solving():
    methods = ["sat/order", "sat/order/kissat404", "textbook/dp"]
    runs = clausework.compare("example:nonogram", methods)
    is_within = runs["load_seconds"].between(0, runs["solve_seconds"], inclusive="neither")
    assert is_within.tolist() == [True, True, False]


@pytest.mark.parametrize(("load", "warnings"), [(0.5, 1), (0.1, 0)])
def test_loading_counts_with_building(load, warnings):
    assert len(mostly_building(to_frame([row("m", 1.0, load_seconds=load)]))) == warnings


def test_a_report_writes_no_local_path_or_host_name(tmp_path, without_plots):
    shutil.copytree(STORED, folder := tmp_path / "folder")
    records = list(map(json.loads, (folder / "journal.jsonl").read_text().splitlines()))
    plan, run = (next(r for r in records if r["record"] == kind) for kind in ("plan", "run"))
    plan["spec"] += '\nplugins = ["/secret/my secret/mine.py"]\ncommand = ["x", "--in=/secret/a"]'
    for instance in plan["instances"]:
        instance["instance"] = "/secret/more secret/" + instance["instance"]
    for record in (record for record in records if "host" in record):
        record["host"] = "secret-laptop"
    (folder / "spec.toml").unlink()
    run |= {"status": "error", "reason": "cannot open /secret/data/table.bin"}
    (folder / "journal.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
    page = clausework.report(folder).read_text()
    derived = [
        folder / name for name in ("report.html", "runs.csv", "spec.toml", "environment.json")
    ]
    derived += folder.glob("tables/*")
    assert [path for path in derived if "secret" in path.read_text()] == []
    assert str(tmp_path) not in page
    assert all(name in page for name in (".../mine.py", ".../table.bin", ".../one.json"))
    links = re.findall('href="#(.*?)"', page)
    assert len(links) > 10
    assert links == re.findall(' id="(.*?)"', page)
    assert page.index("Findings") < page.index("Contents") < page.index("<table")


def test_only_paths_are_hidden_and_instances_stay_apart(tmp_path):
    instances = [{"instance": f"/home/{name}/cat.non"} for name in "ab"]
    public = LocalPaths(
        tmp_path, {"instances": instances, "solvers": [], "plugins": [], "spec": ""}
    )
    assert [public(i["instance"]) for i in instances] == ["...1/cat.non", "...2/cat.non"]
    for text in ("sat/*/glucose4", "sat/a:drop=*/x/", "https://a.org/b/c", "0 / 4", "set/a/b.non"):
        assert public(text) == text
