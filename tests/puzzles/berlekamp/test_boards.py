import io
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clausework
from clausework import Berlekamp, InputError
from clausework.puzzles.files.reading import parse
from clausework.puzzles.files.source import Source
from clausework.puzzles.files.writing import serialise
from tests.support.data import DATA, expected, needs_data

BOARD = Berlekamp(["1100", "0100", "0111"])


def _read(content, name="board.txt", format=None, **options):
    data = content.encode() if isinstance(content, str) else content
    return list(parse(Source(name, data), None, format, options))


def _npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize("name", ["board.txt", "board.csv", "board"])
@pytest.mark.parametrize(
    "content",
    [
        "1100\n0100\n0111",
        "1 1 0 0\r\n0 1 0 0\r\n0 1 1 1\r\n\r\n",
        '"1";"1";"0";"0";\n"0";"1";"0";"0";\n"0";"1";"1";"1";\n;;;;\n',
        "1\t1\t0\t0\n0\t1\t0\t0\n0\t1\t1\t1\n".encode("utf-16"),
        "##..\n.#..\n.###\n",
        "##.. // first\n.#.. # second\n.###\n",
        "# a comment\n# # . .\n. # . .\n. # # #\n",
        "My board\nXXoo\noxOO\noxxx\n",
        "--++\n+-++\n+---\n",
        "-1 -1 +1 1\n1 \u22121 1 1\n1 -1 -1 -1\n",
        "####\n# title\n####\n1100 # first\n0100\n// note\n0111\n",
        "####\n# title\n####\n##..\n.#..\n.###\n",
        "TTHH\nHTHH\nHTTT\n",
        "H\n--++\n+-++\n+---\nHadamard of order 4\n2 3 5\n",
        "1\n3 4\n1100\n0100\n0111\n",
        "3 4\n1100\n0100\n0111\n",
        "1100\n\n0100\n\n0111\n",
        "1,1,0,0\n0,1,0,0\n,,,\n0,1,1,1\n",
        "```csv\n\uff11100\n0100\n0111\n```\n",
        "Board 1\n1100\n0100\n0111\n",
        "[[1, 1, 0, 0],\n [0, 1, 0, 0],\n [0, 1, 1, 1]]\n",
        "[[1,1,0,0],[0,1,0,0],[0,1,1,1]]",
        "[[1. 1. 0. 0.]\n [0. 1. 0. 0.]\n [0. 1. 1. 1.]]\n",
        "1.0e+00 1.0e+00 0.0e+00 0.0e+00\n0.0 1.0 0.0 0.0\n0 1 1 1\n",
        ",0,1,2,3\n0,1,1,0,0\n1,0,1,0,0\n2,0,1,1,1\n",
        "   0  1  2  3\n0  1  1  0  0\n1  0  1  0  0\n2  0  1  1  1\n",
        "1; 1; 0; 0\n0; 1; 0; 0\n0; 1; 1; 1\n",
        "a,b,c,d\nTRUE,TRUE,FALSE,FALSE\nFALSE,TRUE,FALSE,FALSE\nFALSE,TRUE,TRUE,TRUE\n",
        _npy(np.array(BOARD.board, bool)),
        _npy(np.asfortranarray(1.0 - 2 * np.array(BOARD.board))),
    ],
    ids=lambda content: repr(content[:16]),
)
def test_every_spelling_gives_the_same_board(content, name):
    assert _read(content, name) == [BOARD]


@pytest.mark.parametrize(
    ("content", "lit"),
    [("+-\n--", "+"), ("1 -1\n-1 -1", "+"), ("ox\nxx", "O"), ("01\n11", "0"), ("+-\n--", "1")],
)
def test_the_user_says_what_is_lit(content, lit):
    assert _read(content, lit=lit) == [Berlekamp(["10", "00"])]


def test_numbered_columns_are_a_heading_unless_pieces_are_asked_for():
    content = "0,1,2,3\n1,1,0,0\n0,1,0,0\n0,1,1,1\n"
    assert _read(content, "board.csv") == [BOARD]
    assert _read(content, "board") == [BOARD]
    assert _read(content, "board", rim="free")[0].family == "jigsaw"


def test_a_size_after_a_complete_board_starts_another():
    assert _read("2\n3 4\n1100\n0100\n0111\n1 2\n1 0\n") == [BOARD, Berlekamp(["10"])]
    assert _read("10\n" + "HHHHHHHHHT\n" * 10) == [Berlekamp(["0000000001"] * 10)]


def test_a_gap_that_may_part_two_boards_is_ambiguous():
    with pytest.raises(InputError, match=r"gap above line 4.*--format board"):
        _read("10\n01\n\n11\n00\n10\n")
    assert _read("5x2\n10\n01\n\n11\n00\n10\n")[0].shape == (5, 2)


def test_blank_lines_between_boards_of_one_size_make_a_collection():
    assert _read("10\n01\n\n11\n00\n") == [Berlekamp(["10", "01"]), Berlekamp(["11", "00"])]


@pytest.mark.parametrize("line", ["presses 2", "Presses;2;;", "k=2.0", "presses 2\nk: 2"])
def test_every_spelling_of_the_presses(line):
    assert _read(f"{line}\n10\n01\n") == [Berlekamp(["10", "01"], presses=2)]


@pytest.mark.parametrize("heading", ["top,right,bottom,left", "North,East,South,West"])
def test_pieces_labelled_0_and_1_are_no_board(heading):
    (puzzle,) = _read(f"{heading}\n0,1,1,0\n0,0,1,1\n1,1,0,0\n1,0,0,1\n", "pieces.csv")
    assert puzzle.family == "jigsaw"


def test_an_assumed_sign_is_announced(caplog):
    _read("+-\n--")
    assert "minus is lit" in caplog.text


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("110\n01\n111\n", 2, "has 2 cells, but the first has 3"),
        ("110\n012\n111\n", 2, "'2' is no bulb"),
        ("1l0\n010\n111\n", 1, "'l' is no bulb"),
        ("NaN,1,0\n0,1,0\n1,1,1\n", 1, "'nan' is no bulb"),
        ("#REF!,1,0\n0,1,0\n1,1,1\n", 1, "'#ref!' is no bulb"),
        ("1ab0101\n0000000\n1111111\n", 1, "'a' is no bulb"),
        ("110\nxox\n", 2, "one symbol for lit"),
        ("#..\n#:.\n..#\n", 2, "':' is no bulb"),
        ("1 0\n- 1\n", 2, "one symbol for lit"),
        ("1,,0\n0,,1\n", 1, "empty"),
        ("1,1,0\n,1,0\n", 2, "empty"),
        ("3 2\n110\n011\n", 1, "announces 3 rows of 2"),
        ("110\nsome words\n011\n", 2, "no bulb"),
        ("1,1,0\n0,1,1\nNaN,NaN,NaN\n", 3, "'nan' is no bulb"),
        ("3\n2 3\n110\n011\n", 1, "announces 3 boards, but has 1"),
        ("presses -1\n10\n01\n", 1, "presses must be"),
        ("presses 2.5\n10\n01\n", 1, "one whole number"),
        ("presses 1,000\n10\n01\n", 1, "one whole number"),
        ("k = three\n10\n01\n", 1, "one whole number"),
        ("presses 1\n10\n01\npresses 2\n", 4, "line 1 gave another number"),
        ("[1 0 1; 0 1 1]\n", 1, "semicolons are mixed"),
        ("1,0;0,0\n0,0;1,0\n", 1, "semicolons are mixed"),
        ("1\t\t0\t1\n0\t1\t\t1\n", 1, "a cell of this row is empty"),
        ("[[1 0\n  0 1]\n [1 1\n  0 0]]\n", 2, "runs over several lines"),
        ("0" * 1001, 1, "limit is 1,000"),
    ],
    ids=lambda value: repr(value)[:16],
)
def test_a_mistake_is_named_with_its_line(content, line, cause):
    with pytest.raises(InputError, match=cause) as raised:
        _read(content)
    assert (raised.value.file, raised.value.line) == ("board.txt", line)


@pytest.mark.parametrize(
    "array",
    [
        np.zeros(3),
        np.eye(2) * np.nan,
        np.eye(2) - 0.5,
        np.zeros((0, 2)),
        np.array([[None]]),
        [["1"]],
    ],
)
def test_other_arrays_are_refused(array):
    with pytest.raises(InputError):
        _read(_npy(array), "board.npy")


_BOARDS = st.integers(1, 4).flatmap(
    lambda width: st.lists(st.text("01", min_size=width, max_size=width), min_size=1, max_size=4)
)
_PUZZLES = st.builds(Berlekamp, _BOARDS, st.none() | st.integers(0, 12))


@given(st.lists(_PUZZLES, min_size=1, max_size=3), st.sampled_from(["board", "board-csv"]))
def test_text_round_trip(puzzles, format):
    assert _read(serialise(puzzles, format)) == puzzles


def test_npy_round_trip_and_loss():
    assert _read(serialise([BOARD, BOARD], "npy"), "boards.npy") == [BOARD, BOARD]
    with pytest.raises(InputError, match="no number of presses"):
        serialise([BOARD.with_settings(presses=1)], "npy")


@settings(max_examples=300)
@given(st.text("01#.xo+-,; \t\n\n\n[]2k=e", max_size=30), st.sampled_from([None, "+", "?"]))
def test_only_input_errors_escape_from_text(text, lit):
    with suppress(InputError):
        assert _read(text, "board.board", **({"lit": lit} if lit else {}))


@given(st.integers(6, 139), st.integers(0, 255))
def test_only_input_errors_escape_from_npy(position, byte):
    data = bytearray(_npy(np.array(BOARD.board, np.uint8)))
    data[position] = byte
    with suppress(InputError):
        assert _read(bytes(data), "board.npy")


@needs_data
def test_reference_boards_have_their_size():
    for row in expected("berlekamp"):
        puzzle = clausework.read(DATA / "berlekamp" / row["file"])
        assert (puzzle.family, puzzle.shape) == ("berlekamp", (int(row["rows"]), int(row["cols"])))


@pytest.mark.parametrize("kind", ["svg", "png"])
def test_image_shows_both_boards_and_the_switches(kind):
    from clausework.puzzles.files.images import draw, render

    solution = BOARD.press([2], [1, 3])
    figure = draw(BOARD, [solution])
    before, after = figure.axes
    assert before.images[0].get_array().tolist() == list(map(list, BOARD.board))
    assert after.images[0].get_array().tolist() == list(map(list, solution.board))
    assert (list(after.lines[0].get_ydata()), list(after.lines[1].get_xdata())) == ([2], [1, 3])
    assert render(figure, kind)
