"""An oversized puzzle is refused before it is built, and one at the limit is read."""

import tracemalloc

import pytest

import clausework
from clausework import Berlekamp, Nonogram
from clausework.puzzles.files import limits
from clausework.puzzles.files.known_formats import formats
from clausework.puzzles.files.source import Source
from tests.support.oversized import oversized_files

SIZE = 3_000_000


@pytest.fixture(autouse=True)
def _short_head(monkeypatch):
    """So that small files are treated as large ones are."""
    monkeypatch.setattr("clausework.puzzles.files.source._HEAD_CHARACTERS", 2500)


@pytest.mark.full
def test_an_oversized_puzzle_is_refused_in_a_few_times_its_size(tmp_path, monkeypatch):
    formats()
    monkeypatch.setattr("clausework.puzzles.files.source.MAX_FILE_BYTES", 2 * SIZE)
    for name, text in oversized_files(SIZE):
        (path := tmp_path / name).write_text(text)
        tracemalloc.start()
        try:
            with pytest.raises(clausework.InputError, match="the limit is 1,000 cells a side"):
                clausework.read(path, family="nonogram" if name.startswith("picture") else None)
            assert tracemalloc.get_traced_memory()[1] < 8 * SIZE, name
        finally:
            tracemalloc.stop()


def test_an_oversized_puzzle_never_reaches_its_model(tmp_path, monkeypatch):
    for model in (Berlekamp, Nonogram, clausework.Jigsaw):
        monkeypatch.setattr(model, "__post_init__", lambda _: pytest.fail("it was built"))
    for name, text in oversized_files(120_000):
        if not name.startswith("square"):  # at this size, those are within the limit
            (path := tmp_path / name).write_text(text)
            with pytest.raises(clausework.InputError, match="the limit is 1,000 cells a side"):
                clausework.read(path, family="nonogram" if name.startswith("picture") else None)


def test_pieces_are_counted_before_they_are_parsed(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SIDE", 2)
    for name, heading in (("pieces", "# 1 2 3 4\n" * 9), ("edge-table", "top,right,bottom,left\n")):
        (read,) = (found.read for found in formats("jigsaw") if found.name == name)
        assert read(Source(name, (heading + "0,0,1,1\n" * 4).encode()))[0].shape == (2, 2)
        with pytest.raises(clausework.InputError, match="more than 4 pieces"):
            read(Source(name, (heading + "0,0,1,1\n" * 9).encode()))


@pytest.mark.parametrize(
    ("puzzle", "extension"),
    [
        *((Berlekamp(b), e) for b in (["01"] * 1000, ["01" * 500]) for e in ("json", "txt", "csv")),
        *((Nonogram([[1]] * 1000, [[1000]]), e) for e in ("json", "non", "xml")),
    ],
)
def test_a_collection_of_puzzles_at_the_limit_is_read(puzzle, extension, tmp_path):
    copies = 3
    clausework.write([puzzle] * copies, path := tmp_path / f"many.{extension}")
    assert list(clausework.read_all(path).values()) == [puzzle] * copies
