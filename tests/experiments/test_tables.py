import math
from random import Random

import pytest

from clausework import InputError
from clausework.experiments import tables
from clausework.experiments.reporting.results import to_frame
from tests.support.rows import frame, row


def texts(table):
    return table.map(str).to_numpy().tolist()


def test_times_are_medians_in_which_unfinished_runs_count():
    runs = frame(
        a=[[1, 2, 9], [1, "timeout", "timeout"], ["memout"] * 3],
        b=[[3, 3, "timeout"], ["timeout"] * 3, ["unsupported"] * 3],
    )
    table = tables.times(runs)
    assert texts(table) == [
        ["2.00 [1.00–9.00]", "3.00 [3.00–>10]"],
        [">10 [1.00–>10]", ">10"],
        ["memout", "unsupported"],
    ]
    assert table.map(lambda cell: cell.best).sum().tolist() == [1, 0]
    assert table.astype(float)["a"].tolist() == [2, math.inf, math.inf]


def test_a_median_between_a_time_and_a_timeout_is_only_a_bound():
    assert texts(tables.times(frame(a=[[2, "timeout"]]))) == [["≥6 [2.00–>10]"]]


def test_par_2_and_the_virtual_best():
    table = tables.summary(frame(a=[[1], ["timeout"], ["error"]], b=[[3], [5], ["timeout"]]))
    assert table["solved"].to_dict() == {"a": 1, "b": 2, "virtual best": 2}
    assert table["PAR-2"].tolist() == pytest.approx([41 / 3, 28 / 3, 26 / 3])
    assert table["error"]["b"] == 0


def test_swept_settings_are_never_mixed_into_one_cell():
    runs = to_frame(
        row("m", presses + threads, family="berlekamp", presses=presses, threads=threads)
        for presses in (10, 20)
        for threads in (1, 2)
    )
    assert tables.times(runs).astype(float).to_dict() == {
        "m threads=1": {"p presses=10": 11, "p presses=20": 21},
        "m threads=2": {"p presses=10": 12, "p presses=20": 22},
    }


def test_a_sweep_is_in_order_of_size_and_open_puzzles_widen_the_share_unique():
    runs = to_frame(
        [
            row("m", 4, instance="c", size="10x10"),
            row("m", "timeout", instance="d", size="10x10"),
            row("m", 1, instance="a", size="9x9"),
            row("m", 2, instance="b", size="9x9", status="multiple"),
        ]
    )
    table = tables.sweep(runs, "size")
    assert table.index.tolist() == ["9x9", "10x10"]
    assert texts(table) == [["1.50 [1.00–2.00]", "0.50"], ["≥7 [4.00–>10]", "0.50–1.00"]]
    with pytest.raises(InputError, match="did you mean size"):
        tables.sweep(runs, "sise")


def test_sizes_phases_figures_and_answers():
    runs = to_frame(
        [
            row("a", 4, variables=5, clauses=7, conflicts=3),
            row("b", "timeout", conflicts=1),
            row("b", "timeout", instance="q"),
        ]
    )
    assert tables.sizes(runs).to_dict("index") == {("p", "a"): {"variables": 5, "clauses": 7}}
    assert texts(tables.phases(runs)) == [["1.0", "3.00", "0.25"], ["2.5", ">7.50", "0.25"]]
    assert texts(tables.figures(runs, "conflicts"))[0] == ["3", "timeout"]
    assert tables.answers(runs)["status"].to_dict() == {"p": "unique", "q": "unknown"}


@pytest.mark.parametrize(
    "content",
    [
        b"instance,method,seconds\ncat,Old,0.5\ndog.non,Old,>1800\n",
        "Table 3\r\nInstance;Old\r\ncat;0.5\r\n\r\ndog.non;>1800\r\n".encode("utf-16"),
    ],
)
def test_published_figures_stand_beside_ours_as_written(tmp_path, content):
    (tmp_path / "paper.csv").write_bytes(content)
    runs = to_frame(row("m", instance=f"set/{name}.non") for name in ("cat", "dog", "eel"))
    column = tables.beside(tables.times(runs), tmp_path / "paper.csv")["Old (published)"]
    assert [str(cell) for cell in column.dropna()] == ["0.5", ">1800"]


def test_a_published_remark_stays_text_and_is_no_timeout(tmp_path):
    runs = to_frame(row("m", instance=name) for name in "abc")
    published = {"Old": {"a": "<0.01", "b": ">1800", "c": "<b>|*"}}
    table = tables.beside(tables.times(runs), published)
    assert table["Old (published)"].astype(float).isna().tolist() == [True, False, True]
    tables.write(table, tmp_path / "times.md")
    cells = [line.split(" | ")[-1] for line in (tmp_path / "times.md").read_text().splitlines()]
    assert cells[2:] == [r"\<0.01 |", ">1800 |", r"\<b\>\|\* |"]


def noisy(rng, factor, spread, instances=12):
    return [
        [0.01 * factor * (1 + index) * rng.lognormvariate(0, spread) for _ in range(3)]
        for index in range(instances)
    ]


def ratio(a, b):
    return tables.ratio(frame(a=a, b=b), "a", "b").iloc[0]


def test_a_real_difference_is_found_with_its_size():
    found = ratio(noisy(Random(1), 1, 0.2), noisy(Random(2), 3, 0.2))
    assert found["low"] < 1 / 3 < found["high"] < 0.5
    assert (found["verdict"], found["bound"]) == ("A is faster", "exact")


def test_timeouts_make_the_ratio_a_bound():
    found = ratio([[1]] * 8, [[4]] * 4 + [["timeout"]] * 4)
    assert found["ratio"] == pytest.approx(40**-0.5)
    assert (found["bound"], found["unfinished"]) == ("at most", "0 / 4")
    assert "up to the limit" in ratio([[1]] * 20 + [["timeout"]], [[9]] * 21)["verdict"]
    assert ratio([["timeout"]] * 8, [["timeout"]] * 8)["verdict"] == "no finished run to compare"
    assert ratio([[1]], [[9]])["verdict"] == "too few runs to tell"
