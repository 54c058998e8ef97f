"""The reference set of layouts that people use: each is read rightly, or its cause is named."""

import json
import logging

import pytest

import clausework
from clausework import InputError, Nonogram
from tests.support.data import DATA
from tests.support.running import run_here

FOLDER = DATA / "ordinary"
CASES = json.loads((FOLDER / "cases.json").read_text()) if FOLDER.is_dir() else []
#: The files that cannot say how they are meant, and the options that their message must name.
OPEN = {
    "columns-first-hw-a.txt": {"columns_first": True},
    "columns-first-wh-a.nono": {"columns_first": True},
    "nswe-order-a.txt": {"edge_order": "NSWE"},
    "rim-not-zero-a.txt": {"rim_label": 22},
    "tetravex-plain-a.txt": {"rim": "free", "rotate": False},
}


def options_of(arguments):
    words = iter(arguments)
    pairs = (("rotate", False) if w == "--no-rotate" else (w[2:], next(words)) for w in words)
    return {name.replace("-", "_"): value for name, value in pairs}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_layout_that_people_use(case, caplog):
    caplog.set_level(logging.INFO, "clausework.reading")
    name, options = f"{FOLDER / case['file']}#1", options_of(case["args"])
    if needed := OPEN.get(case["file"], {}):
        try:
            clausework.read(name, **options)
            said = caplog.text
        except InputError as error:
            said = error.cause
        assert f"--{next(iter(needed)).replace('_', '-')}" in said
    puzzle = clausework.read(name, **options, **needed)
    assert puzzle.family == case["family"]
    if puzzle.family == "nonogram":
        assert puzzle.lines == Nonogram.from_picture(case["expected"]).lines
    elif puzzle.family == "jigsaw":
        assert run_here(puzzle, "sat/piece-classes", "count").count == case["expected"]
    else:
        (solution, *_) = run_here(puzzle, "textbook/row-sets", limit=1).solutions
        assert puzzle.cost(solution) == case["expected"]
