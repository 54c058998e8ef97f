"""Other measures than time, baselines and labels, from the spec to each table and plot."""

import math

import pandas as pd
import pytest

import clausework
from clausework import InputError
from clausework.experiments import plots, tables
from clausework.experiments.reporting.results import to_frame
from tests.support.rows import frame, journalled, row
from tests.support.running import cli

CONFLICTS = {"measure": "conflicts"}


def counted(**methods):
    """Like `frame`, with conflicts. A pair is the status of a stopped run and what it kept."""
    return to_frame(
        row(method, ending, instance=f"p{instance}", seed=seed, conflicts=count, max_conflicts=1000)
        for method, instances in methods.items()
        for instance, seeds in enumerate(instances)
        for seed, run in enumerate(seeds)
        for ending, count in [run if isinstance(run, tuple) else (1.0, run)]
    )


def texts(table):
    return table.map(lambda cell: "" if pd.isna(cell) else str(cell)).to_numpy().tolist()


def test_a_missing_counter_is_never_zero():
    runs = counted(a=[[0], [5]], b=[[None], [("timeout", None)]])
    table = tables.times(runs, **CONFLICTS)
    assert texts(table) == [["0", ""], ["5", "timeout"]]
    assert table.astype(float)["b"].isna().all()
    summary = tables.summary(runs, **CONFLICTS)
    assert texts(summary[["mean", "median"]]) == [["2.50", "2.50"], ["", ""]]
    assert "PAR-2" not in summary
    assert tables.ratios(runs, **CONFLICTS)["verdict"].tolist() == ["B reported no conflicts"]
    (axes,) = plots.cactus(runs, **CONFLICTS).axes
    assert [line.get_ydata().tolist() for line in axes.lines] == [[1, 6], []]
    assert axes.get_ylabel() == "conflicts + 1"


def test_a_stopped_runs_counter_is_a_lower_bound():
    spent, early = ("exhausted", 1000), ("timeout", 50)
    runs = counted(a=[[spent], [100, 500, spent], [100, 500, early], [("timeout", None)]])
    cells = [cell for (cell,) in texts(tables.times(runs, **CONFLICTS))]
    assert cells == ["≥1000", "500 [100–≥1000]", "≥100 [100–≥500]", "timeout"]
    summary = tables.summary(runs, **CONFLICTS).loc["a"]
    assert (summary["solved"], summary["exhausted"], str(summary["mean"])) == (4, 2, "≥406")
    assert str(tables.figures(runs, "conflicts")["a"]["p0"]) == "≥1000"
    assert (
        "conflict budget" in plots.cactus(runs, **CONFLICTS).axes[0].get_legend_handles_labels()[1]
    )


def test_a_ratio_of_counters_adds_one_and_names_the_measure():
    found = tables.ratio(counted(a=[[0, 0]] * 6, b=[[3, 3]] * 6), "a", "b", **CONFLICTS).iloc[0]
    assert (found["ratio"], found["verdict"]) == (pytest.approx(1 / 4), "A has fewer conflicts")


@pytest.mark.parametrize("kept", [3, None])
def test_stopping_early_wins_nothing(kept):
    runs = counted(a=[[100]] + [[("timeout", kept)]] * 9, b=[[100]] * 10)
    found = tables.ratio(runs, "a", "b", **CONFLICTS).iloc[0]
    assert (found["pairs"], found["bound"]) == (10, "at least")
    assert found["verdict"] == "unfinished runs leave it open"


@pytest.mark.parametrize("sides", ["ab", "ba"])
def test_stopping_early_makes_no_tie(sides):
    """A needs nine times B's conflicts wherever it finishes, and elsewhere keeps too few."""
    runs = counted(a=[[899]] * 5 + [[("timeout", 10)]] * 5, b=[[99]] * 10)
    found = tables.ratio(runs, *sides, **CONFLICTS).iloc[0]
    assert found["low"] < 1 < found["high"]
    assert found["verdict"] == "unfinished runs leave it open"


def test_a_cost_stays_a_whole_number_among_the_answers(tmp_path):
    runs = to_frame([row("a", cost=2**60 + 1), row("a", cost=3, instance="q")])
    tables.write(tables.answers(runs), path := tmp_path / "answers.md")
    assert [line.split()[-2] for line in path.read_text().splitlines()[2:]] == [f"{2**60 + 1}", "3"]


def test_an_exhausted_run_took_only_the_time_that_it_took():
    rows = [row("a", 0.5, instance=f"p{n}", status="exhausted") for n in range(8)]
    runs = to_frame([*rows, *(row("b", 2, instance=f"p{n}") for n in range(8))])
    found = tables.ratio(runs, "a", "b").iloc[0]
    assert (found["ratio"], found["verdict"]) == (
        pytest.approx(0.25),
        "unfinished runs leave it open",
    )
    assert texts(tables.times(runs))[0] == ["exhausted", "2.00"]
    assert tables.summary(runs)["PAR-2"]["a"] == 20


def test_a_stopped_runs_cost_is_no_lower_bound():
    runs = to_frame([row("a", "timeout", cost=9, lower_bound=4), row("b", cost=6)])
    assert texts(tables.times(runs, measure="cost")) == [["≥4", "6"]]


@pytest.mark.parametrize("measure", ["status", "nothing"])
def test_a_measure_is_a_numeric_column(measure):
    with pytest.raises(InputError, match="unknown measure"):
        tables.times(frame(a=[[1]]), measure=measure)


def test_what_a_method_does_not_support_misleads_no_table():
    runs = frame(a=[[1], [3]], rc2=[["unsupported"]] * 2, some=[[0.5], ["unsupported"]])
    summary = tables.summary(runs)
    assert math.isnan(summary["PAR-2"]["rc2"])
    assert summary["PAR-2 where all supported"][["a", "some"]].tolist() == [1, 0.5]
    assert "1 of the 2 runs of some are unsupported" in summary.attrs["notes"][0]
    assert tables.ratios(runs).index.tolist() == [("a", "some")]
    assert plots.cactus(runs).axes[0].get_legend_handles_labels()[1][1:] == [
        "rc2 (2 unsupported)",
        "some (1 unsupported)",
    ]


def test_ratios_are_against_the_baseline_or_else_about_your_own():
    runs = frame(a=[[1]], b=[[2]], c=[[3]])
    runs.attrs["own"] = ["c"]
    assert tables.ratios(runs).index.tolist() == [("c", "a"), ("c", "b")]
    assert plots.scatter(runs).axes[0].get_xlabel() == "c (s)"
    shown = {"baseline": "B", "labels": {"b": "B"}}
    assert tables.ratios(runs, **shown).index.tolist() == [("c", "B"), ("a", "B")]
    assert plots.scatter(runs, "a", **shown).axes[0].get_ylabel() == "B (s)"
    assert tables.ratio(runs, "b", "a", **shown).index.tolist() == [("B", "a")]


def test_how_runs_are_shown_repeats_none(spec, lab, monkeypatch):
    monkeypatch.setattr("clausework.experiments.reporting.report._images", lambda _: {"svg": b""})
    methods = ["sat/block-position", "sat/pictures"]
    runs = clausework.run(spec(methods=methods), "o")
    assert tables.ratios(runs).index.tolist() == [tuple(f"{m}/cadical195" for m in methods[::-1])]
    sections = '[[instances]]\nfiles = "*.json"\n[labels]\n"sat/pictures" = "Mine"'
    clausework.run(spec(sections, methods=methods, baseline="sat/pictures", **CONFLICTS), "o")
    assert len(journalled(lab / "o")) == 4
    ratios = tables.ratios(clausework.load_results("o"))
    assert ratios.index.tolist() == [("sat/block-position/cadical195", "Mine")]
    assert "the measure is conflicts" in (lab / "o/tables/times.tex").read_text()
    assert "Median clauses" in clausework.report("o", measure="clauses").read_text()


@pytest.mark.parametrize(
    ("keys", "labels", "message"),
    [
        ({"baseline": "textbook/dp"}, "", ":4: unknown method 'textbook/dp' in this experiment"),
        ({"measure": "conflict"}, "", ":4: unknown measure 'conflict'; did you mean conflicts"),
        ({"measure": 3}, "", ":4: measure must be text"),
        ({}, 'auto = "A"\n"sat/nothing" = "B"', ":8: unknown method 'sat/nothing'"),
        ({}, 'auto = "A"\n"sat/order" = "A"', ":8: auto and sat/order/cadical195 would both"),
        ({}, '"sat/order" = "auto"', ":7: auto and sat/order/cadical195 would both"),
        ({}, "auto = 1", ":7: the label of auto must be text"),
    ],
)
def test_a_mistake_names_its_line(spec, keys, labels, message):
    sections = f'[[instances]]\nfiles = "*.json"\n[labels]\n{labels}'
    with pytest.raises(InputError, match=message):
        clausework.run(spec(sections, methods=["auto", "sat/order"], **keys), "o", dry_run=True)


def test_a_measure_that_no_run_has_is_refused_and_the_runs_are_kept(spec, lab, without_report):
    with pytest.raises(InputError, match=":4: unknown measure 'effort'"):
        clausework.run(spec(measure="effort"), "o")
    assert len(journalled(lab / "o")) == 2


def test_the_flags(lab):
    flags = ["--measure", "conflicts", "--baseline", "B", "--label", "sat/block-position=B"]
    done = cli("compare", "one.json", "two.json", "--method", "sat/block-position", *flags)
    assert done.returncode == 0, done.stderr
    assert "conflicts" in done.stdout.splitlines()[0]
    assert done.stdout.splitlines()[-1].split()[:3] == ["B", "2", "2"]
