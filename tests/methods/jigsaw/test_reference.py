"""The reference puzzles. `pytest -m "full or not full"` takes every row."""

import json
import math

import pytest

import clausework
from clausework import Jigsaw
from tests.support.data import DATA, expected, needs_data
from tests.support.jigsaws import reference
from tests.support.running import run_here

pytestmark = needs_data

CONVENTIONS = {"labelled": "labelled", "distinct": "distinct", "up-to-rotation": "up_to_rotation"}
COUNTED = [row for row in expected("jigsaw") if all(row[key] for key in CONVENTIONS.values())]


def known_bounds(row):
    """On the number of boards up to rotation."""
    if count := row["up_to_rotation"] or row["published_up_to_rotation"]:
        return int(count), int(count)
    return {"yes": (1, math.inf), "no": (0, 0)}.get(row["satisfiable"])


OTHERS = [row for row in expected("jigsaw") if row not in COUNTED and known_bounds(row)]


def cells(row):
    return int(row["height"]) * int(row["width"])


def sampled(rows, is_quick):
    marks = {True: (), False: pytest.mark.full}
    return [pytest.param(row, id=row["file"], marks=marks[is_quick(row)]) for row in rows]


@pytest.mark.parametrize("row", sampled(COUNTED, lambda r: cells(r) <= 30 and cells(r) != 24))
def test_all_three_counts(row):
    puzzle = reference(row["file"])
    for convention, key in CONVENTIONS.items():
        assert run_here(puzzle, "auto", "count", convention=convention).count == int(row[key])


@pytest.mark.full
@pytest.mark.parametrize("row", OTHERS, ids=lambda row: row["file"])
def test_no_other_row_is_contradicted(row):
    """These are hard, so the count may stay unknown."""
    outcome = clausework.count(reference(row["file"]), timeout=2)
    least, most = known_bounds(row)
    if outcome.status == "counted":
        assert least <= outcome.count <= most
    else:
        assert (outcome.status, outcome.reason) == ("unknown", "timeout")
        assert outcome.learnt.get("at_least", 0) <= most


@pytest.mark.parametrize(
    "name",
    [row["file"] for row in expected("jigsaw") if "heule" in row["file"] or "clue" in row["file"]],
)
def test_auto_solves_heules_boards_and_the_clue_puzzles(name):
    assert run_here(reference(name), "auto", limit=1).status == "solved"


@pytest.mark.parametrize(
    "method",
    [
        "auto",
        "sat/edge-labels",
        "sat/piece-classes",
        "sat/placement-rotation",
        "sat/tiles",
        "z3/seams",
    ],
)
def test_reported_faults(method):
    cases = json.loads((DATA / "reported.json").read_text())
    cases = [case for case in cases if case["puzzle"]["family"] == "jigsaw"]
    assert cases
    for case in cases:
        outcome = run_here(Jigsaw.from_json(case["puzzle"]), method, "count")
        assert outcome.count == int(case["count"]), case["fault"]
