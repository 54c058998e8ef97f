"""Every table fits the page of `article`, as pdflatex itself measures it."""

import re
import shutil
import subprocess
from random import Random

import pandas as pd
import pytest

from clausework.experiments import tables
from clausework.experiments.reporting.latex import to_latex
from clausework.experiments.reporting.latex_text import escaped
from clausework.experiments.reporting.results import to_frame
from clausework.experiments.reporting.sections import Table, sections
from tests.support.rows import frame, row

DOCUMENT = r"\documentclass{article}\usepackage{booktabs}\begin{document}%s\end{document}"
HOSTILE = ["a_b & <c> 100%", "[x] *y* | $z$ #1 {\\} ~^ --", "中" * 9, "W" * 45, "é@=" * 400]
LETTERS = "".join(map(chr, [*range(0x20, 0x250), *range(0x370, 0x460), *range(0x2010, 0x2270)]))
METHODS = [
    f"sat/placement-rotation{options}/{engine}"
    for options in ("", ":amo=commander", ":drop=each-piece-lies-somewhere+rim-pieces-on-the-rim")
    for engine in ("cadical195", "cadical195:phase=0", "glucose4", "glucose4:phase=0")
]


def study(instances, methods=METHODS, scale=1.0):
    """Made-up runs of a dozen long-named methods, some of which do not finish."""
    rng, rows = Random(0), []
    for number, instance in enumerate(instances):
        for rank, method in enumerate(methods):
            for seed in range(3):
                seconds = scale * (1 + number) * (1 + rank) * rng.lognormvariate(-4, 0.5)
                figures = {"conflicts": int(seconds * 10**6), "count": str(7 ** (40 * number))}
                figures |= {"variables": 10**6 + number, "clauses": 10**8, "size": number % 4}
                ending = seconds if seconds < 10 else "timeout"
                rows.append(row(method, ending, instance=instance, seed=seed, **figures))
    return to_frame(rows)


def every_table(runs):
    found = sections(runs, {"parameters": ["size"], "published": {}})
    return {section.name: section.table for section in found if isinstance(section, Table)}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex and booktabs")
def test_no_box_is_overfull(tmp_path):
    long_names = [f"survey/webpbn/a-rather-long-name-of-a-puzzle-{n:05}.non" for n in range(12)]
    counted = study(HOSTILE, METHODS[:2] + HOSTILE, scale=9)
    counted.attrs["measure"] = "conflicts"
    keys = pd.MultiIndex.from_product([["W" * 30, "M" * 30]] * 7, names=list("abcdefg"))
    every = [
        *every_table(study(long_names, scale=5)).values(),
        *every_table(counted).values(),
        tables.times(study([f"p{n}" for n in range(120)], METHODS[:2])),
        pd.DataFrame({"x": range(len(keys))}, keys)[:3],
        tables.ablation(frame(a=[[1]])),
        pd.DataFrame({"letters": [LETTERS[n : n + 40] for n in range(0, len(LETTERS), 40)]}),
    ]
    (tmp_path / "paper.tex").write_text(DOCUMENT % "\\bigskip\n".join(map(to_latex, every)))
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1000:]
    assert re.findall("Overfull.*", done.stdout) == []


def test_a_split_table_loses_no_cell_and_has_a_key():
    table = tables.times(study([f"p{n}" for n in range(60)], scale=0.5))
    code = to_latex(table)
    assert code.count(r"\begin{tabular}") > 2
    assert code.count(r"\selectfont[") == sum(bool(cell.spread) for cell in table.to_numpy().flat)
    assert len(re.findall(r"noindent M\d+: sat/placement", code)) == len(METHODS)


def test_letters_are_spelt_where_latex_has_them_without_a_package():
    assert escaped("Søren é β Ж") == r"S{\o}ren \'e \ensuremath{\beta} {[}U+0416{]}"


def test_short_times_are_in_milliseconds():
    code = to_latex(tables.times(frame(a=[[0.00123]], b=[[0.5]], c=[["timeout"]])))
    assert r"p0 & \textbf{1.23} & 500 & \textgreater{}10000 \\" in code
    assert "milliseconds" in code
    assert "p0 & 1.50" in to_latex(tables.times(frame(a=[[1.5]])))
