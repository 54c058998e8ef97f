"""Wrong, disputed and repeated runs, from the journal to each table and plot."""

import csv
import json

import pandas as pd
import pytest

import clausework
from clausework import Disagreement
from clausework.cli.commands.experiments import print_runs
from clausework.experiments import plots, tables
from clausework.experiments.reporting import latex, rendering
from clausework.experiments.reporting.results import to_frame
from tests.experiments.test_report import STORED
from tests.support.rows import frame, row
from tests.support.running import cli

DENIES = "sat/denies/cadical195"


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_an_empty_clause_wins_nothing(lab, without_report):
    with pytest.raises(Disagreement) as raised:
        clausework.compare("*.json", ["sat/pictures", DENIES], plugins="mine.py", out="o")
    history = clausework.load_results("o", history=True)
    for runs in (raised.value.runs, clausework.load_results("o"), history):
        denied = runs[runs["method"] == DENIES]
        assert denied["status"].tolist() == ["wrong"] * 2
        assert denied["reason"].str.contains("unsolvable, but sat/pictures").all()
        assert runs["disputed"].tolist() == [False] * 4
    summary = tables.summary(runs)
    assert summary.loc[DENIES, ["solved", "wrong", "PAR-2"]].tolist() == [0, 2, 120]
    assert summary["PAR-2"]["virtual best"] == summary["PAR-2"]["sat/pictures/cadical195"]
    assert tables.times(runs)[DENIES].map(str).tolist() == ["wrong"] * 2
    assert tables.answers(runs)["status"].tolist() == ["solved"] * 2
    assert tables.phases(runs)["status"][DENIES] == "wrong"
    assert tables.sizes(runs)["status"]["one.json", DENIES] == "wrong"
    assert tables.ratios(runs)["verdict"].tolist() == ["B gave wrong answers"]
    assert f"{DENIES} (2 wrong)" in legend(plots.cactus(runs))
    assert legend(plots.scatter(runs, DENIES, "sat/pictures")) == ["wrong"]
    with pytest.raises(Disagreement, match="sat/pictures"):  # it has left the plan
        clausework.compare("one.json", DENIES, plugins="mine.py", task="propagate", out="o")


def test_a_method_that_is_wrong_in_one_repeat_has_no_time_there():
    table = tables.times(frame(a=[[1, 1, "wrong"]], b=[[2, 2, 2]]))
    assert [(cell.text, cell.best) for cell in table.iloc[0]] == [("wrong", False), ("2.00", True)]


@pytest.mark.parametrize(("family", "wrong", "disputed"), [("berlekamp", 1, 0), ("nonogram", 0, 4)])
def test_a_first_version_folder_is_judged(tmp_path, monkeypatch, family, wrong, disputed):
    monkeypatch.setattr("clausework.experiments.reporting.report.sections", lambda *_: [])
    stored = clausework.load_results(STORED)
    key = stored.loc[stored["family"] == family, "run"].iloc[0]
    records = list(map(json.loads, (STORED / "journal.jsonl").read_text().splitlines()))
    next(record for record in records if record.get("run") == key)["count"] = "0"
    (tmp_path / "journal.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
    runs = pd.read_csv(clausework.report(tmp_path).with_name("runs.csv"))
    assert ((runs["status"] == "wrong").sum(), runs["disputed"].sum()) == (wrong, disputed)
    if disputed:
        done = cli("report", tmp_path)
        assert (done.returncode, done.stdout.strip()) == (1, str(tmp_path / "report.html"))
        assert "are disputed" in (tmp_path / "tables/times-nonogram.md").read_text()


def test_a_solutions_digest_is_the_same_under_every_shuffle():
    runs = clausework.compare("example:jigsaw", "textbook/grouped", task="unique", repeats=4)
    assert (set(runs["status"]), runs["solution"].nunique()) == ({"unique"}, 1)


def test_one_puzzle_under_ten_names_is_one_run(spec, without_report, caplog):
    sections = '[[instances]]\ngenerate = "nonogram"\nkind = "dom"\nsize = "5x5"\nseeds = 10'
    methods = ["textbook/dp", "sat/block-position", "sat/block-position/cadical195"]
    runs = clausework.run(spec(sections, methods=methods, seed=[0, 0]), "o")
    assert len(runs) == 20
    assert "(10 instances, 1 distinct)" in caplog.text
    assert tables.summary(runs)["runs"].tolist() == [1, 1, 1]
    assert tables.times(runs).shape == (1, 2)
    (ratio,) = tables.ratios(runs).itertuples()
    assert (ratio.pairs, ratio.verdict, pd.isna(ratio.low)) == (1, "too few runs to tell", True)
    assert len(plots.cactus(runs).axes[0].lines[0].get_ydata()) == 1
    for write in (rendering.to_markdown, latex.to_latex):
        assert "instances were the same" in write(tables.ratios(runs))


def test_a_sweep_counts_a_shared_run_once_at_each_value():
    runs = to_frame(
        row("m", seconds, instance=f"{density}{name}", digest=digest, density=density)
        for density in (0.1, 0.2)
        for name, digest, seconds in (("a", "x", 1), ("b", "x", 1), ("c", "y", 3))
    )
    assert tables.sweep(runs, "density")["m"].astype(float).tolist() == [2, 2]
    assert plots.scaling(runs, "density").axes[0].lines[0].get_ydata().tolist() == [2, 2]


def test_no_run_is_in_two_pairs():
    runs = pd.concat([frame(a=[[seconds]], b=[[9 * seconds]]) for seconds in (1, 2, 3)])
    assert tables.ratio(runs, "a", "b")["pairs"].tolist() == [3]


def test_tables_say_which_option_had_no_effect():
    runs = to_frame([row("m:level=a:x=1", no_effect="level,x"), row("m", 2)])
    assert tables.summary(runs)["no effect"].dropna().to_dict() == {"m:level=a:x=1": "level,x"}
    note = "m:level=a:x=1: level, x had no effect on the task unique"
    assert note in rendering.to_markdown(tables.times(runs))


def test_the_scaling_plot_tells_bounds_from_medians():
    runs = to_frame(
        row("m", seconds, instance=f"p{size}", size=size, seed=seed)
        for size, times in ((1, [1, 2]), (2, [2, "timeout"]))
        for seed, seconds in enumerate(times)
    )
    figure = plots.scaling(runs, "size")
    medians, bounds = figure.axes[0].lines[:2]
    assert (medians.get_markevery(), bounds.get_xydata().tolist()) == ([True, False], [[2, 6]])
    assert any("lower bound" in text for text in legend(figure))
    assert "quartiles" in figure.axes[0].get_ylabel()
    assert r"\ensuremath{\geq}6" in latex.to_latex(tables.times(runs))


@pytest.mark.parametrize("name", ["a\r=2+2", "a\n=2+2", "a\r\n", 'a",=2+2'])
def test_a_name_stays_in_its_csv_cell(tmp_path, name):
    tables.write(tables.times(to_frame([row(name, instance=name)])), tmp_path / "t.csv")
    with open(tmp_path / "t.csv", newline="") as file:
        assert list(csv.reader(file)) == [["instance", name], [name, "1.00"]]


def timed(a, b, instances=8, **of_b):
    """`a` and `b` are wall and CPU seconds."""
    return to_frame(
        row(method, wall, instance=f"p{n}", cpu_seconds=cpu, size=1, **{"cpu": "x", **more})
        for method, (wall, cpu), more in (("a", a, {}), ("b", b, of_b))
        for n in range(instances)
    )


def has_bold(table):
    return any(getattr(cell, "best", False) for cell in table.to_numpy().flat)


@pytest.mark.parametrize("unit", [1, 0.002])
def test_no_winner_is_named_where_wall_time_was_well_above_cpu_time(unit):
    runs = timed(a=(2 * unit, 2 * unit), b=(4 * unit, unit))
    assert tables.ratios(runs)["verdict"].item().startswith("left open: wall time")
    for table in (tables.times(runs), tables.sweep(runs, "size")):
        assert not has_bold(table)
    for make in (tables.times, tables.summary, tables.ratios, tables.phases):
        for write in (rendering.to_text, rendering.to_markdown, latex.to_latex):
            assert "CPU time in 8 of 16 runs (up to 4.0 times)" in write(make(runs))
    by_cpu = tables.times(runs, measure="cpu_seconds")
    assert has_bold(by_cpu)
    assert "wall" not in rendering.to_markdown(by_cpu) + rendering.to_markdown(tables.answers(runs))


def test_the_terminals_table_of_runs_says_so_too(capsys):
    print_runs(timed(a=(2, 2), b=(4, 1), instances=1))
    assert "above CPU time in 1 of 2 runs" in capsys.readouterr().out.splitlines()[-1]


def test_a_win_stands_if_no_delay_explains_it():
    assert tables.ratios(timed(a=(0.1, 0.1), b=(4, 1)))["verdict"].item() == "A is faster"


def test_only_the_delayed_row_loses_its_bold():
    runs = timed(a=(1, 1), b=(2, 1.9))
    assert tables.times(runs).attrs["notes"] == []
    runs.loc[8, "cpu_seconds"] = 0.5
    assert [cell.best for cell in tables.times(runs)["a"]] == [False] + [True] * 7


def test_the_page_says_when_wall_time_was_well_above_cpu_time(tmp_path, monkeypatch):
    monkeypatch.setattr("clausework.experiments.reporting.report._images", lambda _: {"svg": b""})
    records = list(map(json.loads, (STORED / "journal.jsonl").read_text().splitlines()))
    for number, record in enumerate(r for r in records if r["record"] == "run"):
        record |= {"total_seconds": 1 + number / 99, "cpu_seconds": 0.3}
    (tmp_path / "journal.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
    opening, rest = clausework.report(tmp_path).read_text().split("Contents")
    assert "above CPU time in 20 of 20 runs" in opening
    assert "Note: wall time was well above" in rest
    assert "<b>" not in rest


@pytest.mark.parametrize(
    ("of_b", "why"), [({"cpu": "other"}, "different CPUs"), ({"disputed": True}, "disputed")]
)
def test_no_winner_is_named_across_cpus_or_in_a_dispute(of_b, why):
    runs = timed(a=(1, 1), b=(2, 2), **of_b)
    assert not has_bold(tables.times(runs))
    assert why in tables.times(runs).attrs["notes"][0]
    assert why in tables.ratios(runs)["verdict"].item()


def test_a_sweep_has_no_winner_that_is_wrong_or_met_other_instances():
    runs = timed(a=(1, 1), b=(2, 2))
    assert has_bold(tables.sweep(runs, "size"))
    assert not has_bold(tables.sweep(runs[1:], "size"))
    runs.loc[0, "status"] = "wrong"
    assert not has_bold(tables.sweep(runs, "size"))


@pytest.mark.parametrize(("reached", "is_least"), [(50, False), (500, True)])
def test_a_figure_is_not_the_least_beside_a_lower_bound_below_it(reached, is_least):
    runs = to_frame([row("a", conflicts=100), row("b", "timeout", conflicts=reached)])
    assert has_bold(tables.times(runs, measure="conflicts")) == is_least


def test_an_unfinished_experiment_has_a_score_on_the_instances_that_all_ran():
    summary = tables.summary(frame(a=[[1], [9]], b=[[2]]))
    assert summary["PAR-2 where all ran"][["a", "b"]].tolist() == [1, 2]
    assert summary.attrs["notes"] == ["not every method has run on 1 of the instances"]


@pytest.mark.parametrize("plot", [plots.cactus, plots.scatter, lambda r: plots.scaling(r, "size")])
def test_a_plot_says_when_wall_time_was_well_above_cpu_time(plot):
    for cpu, is_said in ((0.3, True), (1, False)):
        texts = [text.get_text() for text in plot(timed(a=(1, cpu), b=(2, 2))).texts]
        assert any("well above CPU time" in text for text in texts) == is_said


def test_a_table_says_that_costs_are_scaled(lab):
    (lab / "decimal.wcnf").write_text("h 1 0\n0.25 -1 0\n")
    (lab / "whole.wcnf").write_text("h 1 0\n3 -1 0\n")
    notes = tables.answers(clausework.compare("*.wcnf", "auto")).attrs["notes"]
    assert notes == ["the costs of decimal.wcnf are 100 times those of the decimal weights"]
