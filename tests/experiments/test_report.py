import csv
import html
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import clausework
from clausework import InputError
from clausework.experiments import plots, tables
from clausework.experiments.reporting.rendering import to_text
from clausework.experiments.reporting.results import to_frame
from tests.support.rows import frame, row
from tests.support.running import cli

#: Written by the first release. Every later one must open it, so it is never regenerated.
STORED = Path(__file__).parent / "stored" / "version-1"
BROWSER = shutil.which("chromium-headless-shell") or shutil.which("chromium")
NAMES = ["a_b & <c> 100%", "=1+1", "[x] *y* | $z$ #1 {\\} ~^ --", "<script>ü中</script>"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The stored folder, with everything rebuilt from its journal."""
    copy = tmp_path_factory.mktemp("report") / "it's here"
    shutil.copytree(STORED, copy)
    journal = (copy / "journal.jsonl").read_text()
    renamed = journal.replace("one.json", NAMES[0]).replace("two.json", NAMES[1])
    (copy / "journal.jsonl").write_text(renamed.replace('"one":', '"=1+1":'))
    (copy / "runs.csv").write_text("instance,family,method,encoding,engine,options\n")
    (copy / "tables").mkdir()
    for name in ("times.tex", "my-own.tex"):
        (copy / "tables" / name).write_text("old")
    assert cli("report", copy).stdout.strip() == str(copy / "report.html")
    return copy


def test_the_first_versions_folder_opens():
    runs = clausework.load_results(STORED)
    assert len(runs) == 20
    answers = runs.dropna(subset="count").groupby("family")["count"].agg(set).to_dict()
    assert answers == {"nonogram": {1, 2}, "jigsaw": {1}, "berlekamp": {1, 2}}
    outcome = clausework.replay(STORED, runs["run"][0])
    assert outcome.count == runs["count"][0]


def test_the_first_versions_spec_still_plans_the_same_rows(tmp_path):
    columns = ["instance", "method", "task", "seed", "presses", "digest"]
    planned = clausework.run(STORED / "spec.toml", tmp_path, dry_run=True)
    assert planned[columns].equals(clausework.load_results(STORED)[columns])


def test_everything_is_rebuilt_and_only_our_outdated_files_go(folder):
    for name in ("summary", "times-nonogram", "sizes-jigsaw", "sweep-berlekamp", "ratios-nonogram"):
        assert {path.suffix for path in folder.glob(f"tables/{name}.*")} == {".md", ".csv", ".tex"}
    for name in ("cactus-jigsaw", "scatter-nonogram", "scaling-presses-berlekamp"):
        assert {path.suffix for path in folder.glob(f"plots/{name}.*")} == {".svg", ".pdf"}
    assert (folder / "tables/my-own.tex").exists()
    assert not (folder / "tables/times.tex").exists()
    assert "Paper (published)" in (folder / "tables/times-nonogram.md").read_text()


def test_the_page_needs_no_network_and_names_stay_text(folder):
    page = (folder / "report.html").read_text()
    assert not re.search(r"""(src|href)=(?!"data:|"#)|url\(""", page)
    assert NAMES[0] not in page
    assert html.escape(NAMES[0]) in page
    assert "s here" not in page
    with open(folder / "runs.csv") as file:
        assert {NAMES[0], "'=1+1"} <= {line["instance"] for line in csv.DictReader(file)}


def test_a_report_warns_when_it_mixes_cpus(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("clausework.experiments.reporting.report.sections", lambda *_: [])
    before, last = (STORED / "journal.jsonl").read_text().rsplit('"cpu":"', 1)
    (tmp_path / "journal.jsonl").write_text(f'{before}"cpu":"Other {last}')
    assert "mix CPUs" in clausework.report(tmp_path).read_text()
    assert "mix CPUs" in caplog.text


def test_a_folder_without_a_journal_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a result folder"):
        clausework.report(tmp_path)


@pytest.mark.parametrize("name", ["runs.csv", "report.html", "tables/times.tex"])
def test_a_journal_among_a_users_files_replaces_none(tmp_path, name):
    shutil.copy(STORED / "journal.jsonl", tmp_path)
    (mine := tmp_path / name).parent.mkdir(exist_ok=True)
    mine.write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(InputError, match=f"{name}: a report would replace it"):
        clausework.report(tmp_path)
    assert (sorted(tmp_path.rglob("*")), mine.read_text()) == (before, "mine")


@pytest.mark.parametrize("name", ["runs.csv", "report.html", "environment.json"])
def test_any_file_of_a_report_shows_that_the_folder_is_ours(folder, tmp_path, monkeypatch, name):
    monkeypatch.setattr("clausework.experiments.reporting.report.sections", lambda *_: [])
    for kept in ("journal.jsonl", name):
        shutil.copy(folder / kept, tmp_path)
    assert "Findings" in clausework.report(tmp_path).read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex and booktabs")
def test_the_latex_compiles(folder, tmp_path):
    runs = to_frame(row(method, instance=name) for name in NAMES for method in NAMES[:2])
    tables.write(tables.times(runs), tmp_path / "names.tex")
    parts = [path.read_text() for path in (tmp_path / "names.tex", *folder.glob("tables/*.tex"))]
    document = r"\documentclass{article}\usepackage{booktabs}\begin{document}%s\end{document}"
    (tmp_path / "paper.tex").write_text(document % "\n\n".join(parts))
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1000:]


@pytest.mark.skipif(not BROWSER, reason="needs chromium-headless-shell or chromium")
def test_a_click_sorts_a_table_in_a_browser(folder, tmp_path):
    clicks = """<script>
        const heads = [...document.querySelectorAll("th")];
        const head = heads.find((th) => th.textContent === "total_seconds");
        head.click(); head.click();
        const rows = [...head.closest("table").tBodies[0].rows];
        document.title = rows.map((row) => row.cells[head.cellIndex].dataset.value).join(" ");
    </script>"""
    (page := tmp_path / "page.html").write_text((folder / "report.html").read_text() + clicks)
    offline = ("background-networking", "component-update", "sync", "quic")
    options = ["--headless", "--no-first-run", "--dump-dom", f"--user-data-dir={tmp_path / 'data'}"]
    options += [f"--disable-{feature}" for feature in offline]
    if os.geteuid() == 0:  # Chromium has no sandbox for root
        options.append("--no-sandbox")
    shown = subprocess.run([BROWSER, *options, page.as_uri()], capture_output=True, text=True)
    seconds = list(map(float, re.search("<title>(.*)</title>", shown.stdout)[1].split()))
    assert seconds == sorted(clausework.load_results(folder)["total_seconds"], reverse=True)


def test_wide_characters_keep_the_columns_of_the_terminal_in_line():
    runs = to_frame(row("m", instance=name) for name in ("中文", "abcd"))
    assert to_text(tables.times(runs)).splitlines()[2:] == ["中文      1.00", "abcd      1.00"]


def test_markdown_keeps_names_in_their_cells(tmp_path):
    tables.write(tables.times(to_frame([row("m", instance="a|b *c*\n")])), tmp_path / "t.md")
    assert (tmp_path / "t.md").read_text().splitlines()[2] == r"| a\|b \*c\*\\n | 1.00 |"


def test_timeouts_lie_on_the_border_of_a_scatter_plot():
    (axes,) = plots.scatter(frame(a=[[1], [2]], b=[[3], ["timeout"]]), "a", "b").axes
    finished, unfinished = (line.get_xydata().tolist() for line in axes.lines[:2])
    assert (finished, unfinished) == ([[1, 3]], [[2, axes.get_ylim()[1]]])


def test_a_cactus_has_only_finished_runs_and_lines_that_differ_without_colour():
    (axes,) = plots.cactus(frame(a=[[3], [1]], b=[[2], ["error"]])).axes
    a, b = axes.lines[:2]
    assert (a.get_ydata().tolist(), b.get_ydata().tolist()) == ([1, 3], [2])
    assert a.get_marker() != b.get_marker()
    assert a.get_linestyle() != b.get_linestyle()


@pytest.mark.parametrize("status", ["timeout", "unsupported"])
def test_plots_are_drawn_when_nothing_finished(tmp_path, status):
    runs = to_frame(row(method, status, density=0.5) for method in ("a", r"$\b$"))
    for figure in (
        plots.cactus(runs),
        plots.scatter(runs, "a", r"$\b$"),
        plots.scaling(runs, "density"),
    ):
        figure.savefig(tmp_path / "plot.svg")
        assert figure.axes[0].get_yscale() == "log"


def test_a_notebook_shows_a_plot_without_pyplot():
    assert plots.cactus(frame(a=[[1.0]]))._repr_png_().startswith(b"\x89PNG")
