"""Formula files and solvers' output as people have them: each is read rightly, or refused."""

import json
import tarfile
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clausework
from clausework import InputError
from clausework.puzzles.files.source import Source
from tests.support.data import DATA

FOLDER = DATA / "formulas"
CASES = json.loads((FOLDER / "cases.json").read_text()) if FOLDER.is_dir() else []


def result(command, *arguments):
    """What `--json` prints, with the cause of any refusal as its `reason`."""
    try:
        if command == "decode":
            puzzle, output, _, encoding, _ = arguments
            return clausework.decode(puzzle, encoding, output).to_json()
        return getattr(clausework, command)(arguments[0]).to_json()
    except InputError as error:
        return {"status": "refused", "reason": error.cause}


def cut_to(found, expected):
    """Only the keys that are expected, at any depth."""
    if isinstance(expected, dict):
        return {key: cut_to(found.get(key), value) for key, value in expected.items()}
    if isinstance(expected, list):
        return [cut_to(*pair) for pair in zip(found, expected, strict=True)]
    return found


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_file_that_people_have(case):
    found = result(*(FOLDER / case["file"] if word == "FILE" else word for word in case["args"]))
    named = case["must"].partition("name ")[2]
    if found["status"] in ("refused", "unsupported"):
        assert named, found["reason"]
        assert named in found["reason"]
    else:
        assert cut_to(found, case["expected"]) == case["expected"] is not None


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "puzzle(\n[[1]],\n[[1]]).\nrows(2).\n1 0\n", "Prolog"),
        ("a.lp", "10\n01\n", "facts"),
        ("a", "(set-logic QF_BV)\n(assert\n1\n)\n", "SMT-LIB"),
        ("a", "aag 1 0 0 1 0\n1\n0\n", "AIGER"),
        ("a", "p edge 2 1\ne 1 2\n", "graph"),
        ("a", "1 0\nd 1 0\n0\n", "proof"),
        ("a", "SAT\n1 0\n", "decode"),
        ("a.txt", "% by me\np cnf 1 1\n1 0\n", "p cnf"),
        ("a.md", "# Title\n\n---\n\nmore text\n", "known format|may be"),
        ("a.txt", "a title\n" + "1 -2 3 0\n-1 2 -3 0\n" * 2, "--format"),
        ("a.bin", "\x01\x02\n10\n01\n", "not text"),
        ("a.bin", "10\n" + "\0" * 50 + "01\n", "not text"),
    ],
)
def test_no_reader_guesses_at_another_kind_of_file(name, content, cause, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        clausework.read(tmp_path / name)


def test_archives_are_refused(tmp_path):
    (member := tmp_path / "a.cnf").write_text("p cnf 1 1\n1 0\n")
    with zipfile.ZipFile(tmp_path / "zip", "w") as archive:
        archive.write(member)
    for name, form in {"gnu": tarfile.GNU_FORMAT, "pax": tarfile.PAX_FORMAT}.items():
        with tarfile.open(tmp_path / name, "w:xz", format=form) as archive:
            archive.add(member)
    for name in ("zip", "gnu", "pax"):
        with pytest.raises(InputError, match="archive"):
            clausework.read(tmp_path / name)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.text("#.·×é□■01 \nÃ¿😀²", min_size=1, max_size=12))
def test_unicode_text_is_never_taken_for_latin_1(text):
    for sample in (text, "##\n·#\n", f'<?xml encoding="ISO-8859-1"?>{text}'):
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32"):
            assert Source("a", sample.encode(encoding)).text == sample
    assert Source("a", "##\n·#\n".encode("latin-1")).text == "##\n·#\n"
