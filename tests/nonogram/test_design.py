"""Repairs against brute force. The search runs in this process, but for the last tests."""

import json
from itertools import combinations, product
from random import Random

import pytest
from typer.testing import CliRunner

import clausework
from clausework import InputError, Interrupted, Nonogram, Undecided
from clausework.nonogram import deduce, design
from clausework.nonogram.commands import nonogram
from clausework.nonogram.designer import checked_design
from clausework.nonogram.pictures import Picture, read_picture
from clausework.nonogram.repair import flips
from clausework.nonogram.repair.draft import repainted
from clausework.nonogram.repair.search import Findings, Search
from clausework.puzzles.nonogram.model import parse_grid
from clausework.worker import client
from clausework.worker.run import Request, Run
from tests.support.oracles.nonogram import solutions
from tests.support.running import run_here

DIAGONAL = "#..\n.#.\n..#\n"


def noise(seed, height, width, density, colours=1):
    rng = Random(seed)
    return tuple(
        tuple(rng.randint(1, colours) if rng.random() < density else 0 for _ in range(width))
        for _ in range(height)
    )


def reports(grid, by="givens", line_solvable=False, effort=1, seed=0):
    """The design after each report of the search."""
    search, sent = Search(grid, by, line_solvable, effort), []
    search(Run(Request(seed=seed), lambda kind, payload: sent.append(payload)))
    return [checked_design(Picture(grid), search, found) for found in sent]


def is_good(puzzle, line_solvable):
    if line_solvable:
        return deduce(puzzle, "lines").sufficed is not None
    return len(solutions(puzzle)) == 1


def distance(grid, other):
    return sum(a != b for row in zip(grid, other, strict=True) for a, b in zip(*row, strict=True))


#: No switch in the first three. Line solving stalls on the first, which is unique.
SPECIAL = [
    parse_grid(rows.split(), "picture")
    for rows in ("0000 0110 1001", "1100 0011", "1100 0011 0000 0000 1100 0011", "1200 0012")
]
PERMUTATION = parse_grid(["1000", "0010", "0100", "0001"], "picture")
SMALL = [
    *SPECIAL,
    *(noise(seed, 5, 5, 0.3) for seed in range(40)),
    *(noise(seed, 4, 5, 0.35, colours=2) for seed in range(40)),
    PERMUTATION,
]


@pytest.mark.parametrize("line_solvable", [False, True])
def test_fewest_givens_and_nearest_rival(line_solvable):
    counts = set()
    for grid in SMALL:
        found, clues = reports(grid, "givens", line_solvable)[-1], Nonogram.from_picture(grid)
        rivals = solutions(clues) - {grid}
        assert found.unique == (not rivals)
        if rivals:
            assert found.nearest
            assert found.rival in rivals
            assert len(found.differences) == min(distance(grid, rival) for rival in rivals)
        assert found.fewest
        assert solutions(found.puzzle) == {grid}
        assert is_good(found.puzzle, line_solvable)
        counts.add(len(found.changes))
        for cells in combinations(clues.cells, len(found.changes) - 1) if found.changes else ():
            if all(any(rival[r][c] != grid[r][c] for r, c in cells) for rival in rivals):
                blank = [[-1] * clues.width] * clues.height
                fewer = clues.with_givens(repainted(blank, {(r, c): grid[r][c] for r, c in cells}))
                assert not is_good(fewer, line_solvable)
    assert counts >= {0, 1, 2, 3}


@pytest.mark.parametrize("line_solvable", [False, True])
def test_fewest_flips(line_solvable):
    counts = set()
    sparse = [noise(seed, 4, 4, 0.3, colours) for seed in range(30) for colours in (1, 2)]
    for grid in [*SPECIAL, *sparse, PERMUTATION]:
        found, clues = reports(grid, "flips", line_solvable)[-1], Nonogram.from_picture(grid)
        assert found.fewest
        assert found.puzzle.givens is None
        assert solutions(found.puzzle) == {found.grid}
        assert is_good(found.puzzle, line_solvable)
        assert distance(grid, found.grid) == len(found.changes)
        counts.add(len(found.changes))
        for cells in combinations(clues.cells, len(found.changes) - 1) if found.changes else ():
            for colours in product(range(clues.colours + 1), repeat=len(cells)):
                fewer = repainted(grid, dict(zip(cells, colours, strict=True)))
                assert not is_good(Nonogram.from_picture(fewer), line_solvable)
    assert counts >= {0, 1, 2}


@pytest.mark.parametrize("by", ["givens", "flips"])
@pytest.mark.parametrize("effort", [1e-9, 1e-4, 1e-3, 3e-3])
def test_little_effort_claims_nothing_false(by, effort):
    for grid in [*SPECIAL, *SMALL[4::8]]:
        found, best = reports(grid, by, effort=effort)[-1], reports(grid, by)[-1]
        assert solutions(found.puzzle) == {found.grid}
        assert found.unique in (None, best.unique)
        assert not found.fewest or len(found.changes) == len(best.changes)
        assert not found.nearest or len(found.differences) == len(best.differences)


@pytest.mark.parametrize("by", ["givens", "flips"])
def test_every_repair_on_the_way_is_valid_and_the_same_each_time(by):
    grid = noise(1, 10, 10, 0.25)
    designs = reports(grid, by, effort=0.02, seed=3)
    assert designs == reports(grid, by, effort=0.02, seed=3)
    puzzles = {found.puzzle for found in designs if found.puzzle}
    assert len(puzzles) > 1
    for puzzle in puzzles:
        assert run_here(puzzle, "sat/automaton", "unique").status == "unique"


def run(tmp_path, *flags, picture=DIAGONAL):
    (path := tmp_path / "picture.txt").write_text(picture)
    return CliRunner().invoke(nonogram, ["design", str(path), *map(str, flags)])


def test_the_command_repairs_by_givens_unless_told_otherwise(tmp_path):
    out, sheet = tmp_path / "p.json", tmp_path / "sheet.svg"
    facts = json.loads(run(tmp_path, "--json", "--out", out, "--image", sheet).stdout)
    assert (facts["grid"], facts["fewest"]) == (["100", "010", "001"], True)
    assert (len(facts["changes"]), facts["unique"]) == (2, False)
    assert clausework.read(out).to_json() == facts["puzzle"]
    assert len(solutions(clausework.read(out))) == 1
    assert "<svg" in sheet.read_text()
    assert "picture   rival\n@o.       o@.\no@.       @o.\n..#       ..#" in run(tmp_path).stdout


def test_a_format_without_givens_is_refused_before_the_work(tmp_path, monkeypatch):
    assert run(tmp_path, "--by", "flips", "--out", tmp_path / "p.non").exit_code == 0
    assert len(solutions(clausework.read(tmp_path / "p.non"))) == 1
    assert run(tmp_path, "--out", tmp_path / "p.non", picture="##\n#.").exit_code == 0
    monkeypatch.setattr(client, "run_stoppably", None)
    error = run(tmp_path, "--out", tmp_path / "p.nin").exception
    assert isinstance(error, InputError)
    assert "cannot hold given cells" in str(error)


def test_a_timeout_before_any_repair_gives_no_puzzle(tmp_path):
    picture = "\n".join("".join(map(str, row)) for row in noise(0, 300, 300, 0.3))
    out = tmp_path / "p.json"
    done = run(tmp_path, "--timeout", 0.01, "--json", "--out", out, picture=picture)
    facts = json.loads(done.stdout)
    assert isinstance(done.exception, Undecided)
    assert (out.exists(), facts["stopped"]) == (False, "timeout")
    assert (facts["puzzle"], facts["grid"], facts["fewest"]) == (None, None, False)
    assert facts["unique"] is not True


def test_ctrl_c_keeps_the_best_repair(monkeypatch):
    so_far = client.Result(Findings(False, changes={(0, 0): 1}), "interrupted")
    monkeypatch.setattr(client, "run_stoppably", lambda job: so_far)
    with pytest.raises(Interrupted) as raised:
        design(["10", "01"])
    assert raised.value.outcome.puzzle.givens == ((1, -1), (-1, -1))
    assert "not proved to be the fewest (interrupted)" in str(raised.value.outcome)


def test_a_sheet_shows_the_givens_and_no_other_cell():
    found = reports(noise(2, 8, 8, 0.25))[-1]
    axes = found.sheet().axes[0]
    painted = [[max(cell, 0) for cell in row] for row in found.puzzle.givens]
    assert axes.images[0].get_array().tolist() == painted
    assert "data:image/png" in found._repr_html_()


@pytest.mark.parametrize("wrong", [{"by": "flip"}, {"effort": 0}, {"colours": 0}, {"size": "x"}])
def test_bad_arguments(wrong):
    with pytest.raises(InputError):
        design(["10", "01"], **wrong)


def test_a_flip_brings_no_new_colour():
    for seed in range(8):
        grid = tuple(tuple(3 * cell for cell in row) for row in noise(seed, 6, 6, 0.3))
        assert set().union(*reports(grid, "flips", effort=0.05)[-1].grid) <= {0, 3}


def test_long_blocks_repair_noise_with_fewer_flips_than_blending_in(monkeypatch):
    grid = noise(1, 30, 30, 0.4)
    found = reports(grid, "flips", effort=1e-6)[-1].changes
    monkeypatch.setattr(flips, "_longest_block", flips._neighbours_alike)
    assert len(found) < len(reports(grid, "flips", effort=1e-6)[-1].changes)


def test_what_was_read_is_said(tmp_path, caplog):
    caplog.set_level("INFO", "clausework.reading")
    (tmp_path / "d.txt").write_text(DIAGONAL)
    read_picture(tmp_path / "d.txt", "6x3")
    assert "read nonogram, 6x3, format picture" in caplog.text
