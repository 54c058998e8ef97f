"""The values that independent programs computed for real puzzles."""

import json
from functools import cache
from hashlib import sha256

import pytest

import clausework
from clausework.solvers.nonogram.hybrid import NEEDS
from clausework.worker.run import load
from tests.support.data import DATA, expected, needs_data
from tests.support.running import run_here

pytestmark = needs_data
ROWS = expected("nonogram")
COMPUTED = [row for row in ROWS if row["solutions"]]


@cache
def _puzzles(file):
    return list(clausework.read_all(DATA / "nonogram" / file).values())


def _case(position, row):
    every = 250 if row["index"] else 5 if row["file"].startswith(("minizinc", "jwilk")) else 1
    name = f"{row['file']}#{row['index']}"
    return pytest.param(row, id=name, marks=[pytest.mark.full] if position % every else [])


@pytest.mark.parametrize("row", [_case(*entry) for entry in enumerate(COMPUTED)])
def test_expected_values(row):
    for module in NEEDS:
        load(module)
    puzzle = _puzzles(row["file"])[int(row["index"] or 1) - 1]
    assert (*puzzle.shape, puzzle.colours) == tuple(
        int(row[key]) for key in ("height", "width", "colours")
    )
    by_lines = clausework.nonogram.deduce(puzzle, "lines").sufficed is not None
    assert by_lines == (row["line_solvable"] == "yes")
    outcome = run_here(puzzle, "auto", "unique")
    assert outcome.status == ("unique" if row["solutions"] == "1" else "multiple")
    if row["sha256"]:
        rows = ("".join(str(min(c, 1)) for c in cells) for cells in outcome.solutions[0].grid)
        assert sha256("\n".join(rows).encode()).hexdigest() == row["sha256"]
    if (count := int(row["solutions"])) > 2 or (count == 2 and row["count_kind"] == "exact"):
        limit = None if row["count_kind"] == "exact" else count
        assert run_here(puzzle, "auto", "count", limit=limit).count == count


@pytest.mark.parametrize("file", [row["file"] for row in ROWS if "triddler" in row["count_kind"]])
def test_triddlers_are_refused(file):
    with pytest.raises(clausework.InputError, match="triddler"):
        _puzzles(file)


@pytest.mark.parametrize("method", ["auto", "native/dp"])
def test_faults_reported_against_other_programs(method):
    cases = json.loads((DATA / "reported.json").read_text())
    for case in (case for case in cases if case["puzzle"]["family"] == "nonogram"):
        outcome = run_here(clausework.Nonogram.from_json(case["puzzle"]), method, "count")
        assert outcome.count == int(case["count"]), case["fault"]


@pytest.mark.full
def test_mean_cells_decided_on_taai_2011_are_the_published_ones():
    puzzles = _puzzles("tournament/taai2011.txt")
    for level, mean in (("lines", 32.3), ("probing", 200.8)):
        decided = sum(clausework.nonogram.deduce(puzzle, level).decided for puzzle in puzzles)
        assert round(decided / len(puzzles), 1) == mean


def test_the_dom_generator_gives_the_benchmark_puzzle():
    assert [clausework.generate("nonogram", 13, kind="dom")] == _puzzles("minizinc/dom_06.dzn")
