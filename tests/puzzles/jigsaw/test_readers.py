from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clausework import InputError, Jigsaw, generate, read, write
from clausework.puzzles.files.reading import parse
from clausework.puzzles.files.source import Source
from clausework.puzzles.jigsaw.formats import piece_list
from tests.support.data import DATA, expected, needs_data
from tests.support.running import cli_json

EXAMPLE = read("example:jigsaw")
NUMBERS = "0 1 -1 0\n0 0 1 -1\n1 -1 0 0\n-1 0 0 1\n"
TUPLES = (
    "(FLAT,OUTER,INNER,FLAT) (FLAT,FLAT,OUTER,INNER) (OUTER,INNER,FLAT,FLAT) (IN,FLAT,FLAT,OUT)"
)
TABLE = "top,right,bottom,left\n" + NUMBERS.replace(" ", ",")
BULBS = "1 0 1 1\n0 0 1 0\n1 1 1 1\n0 1 0 1\n"
CORNERS = NUMBERS.replace("-", "")
STRIP = "0 2 0 0\n0 3 0 2\n0 0 0 3\n"


def parsed(text, name="pieces.txt", encoding="utf-8", format=None, **options):
    return parse(Source(name, text.encode(encoding)), None, format, options)[0]


@pytest.mark.parametrize(
    "text",
    [
        NUMBERS,
        "2 2\n" + NUMBERS,
        "2\n" + NUMBERS,
        "4\n" + NUMBERS,
        "0\r\n" + NUMBERS.replace("\n", " \r\n\r\n"),
        "My puzzle (first try)\nc made 1 2 3 4\n# 1 2 3 4\n" + NUMBERS.replace("\n", " // x\n"),
        NUMBERS.replace(" ", ";"),
        TUPLES,
        TUPLES.lower().replace("(", "").replace(")", "\n"),
        "N = 2\npieces = [\n" + TUPLES.replace(") ", "),\n") + ",\n]\n",
        "[" + TUPLES.replace("FLAT", "'FLAT'").replace(",", ",\n").replace(") ", "), ") + "]",
        TUPLES.replace("(", "Piece(").replace("FLAT", "Edge.FLAT"),
        str([list(piece) for piece in EXAMPLE.pieces]),
        TABLE,
        "Pieces\n" + TABLE.replace(",", ";").upper(),
        TABLE.replace(",", "  "),
        "West,North,Notes,edge_east,S\n0,0,,1,-1\n-1,0,x,0,1\n0,1,,-1,0\nout,in,,flat,flat\n",
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a"])
def test_every_spelling_of_the_example(text, name):
    assert parsed(text, name) == parsed(text, name, "utf-16") == EXAMPLE


def test_the_size_comes_from_the_option_the_header_or_the_rim():
    assert parsed(STRIP).shape == (3, 1)
    assert parsed(STRIP, rotate=False).shape == (1, 3)
    assert parsed("2x8\n" + "1 2 3 4\n" * 16, rim="free").shape == (2, 8)
    assert parsed("3 1\n" + STRIP).shape == (1, 3)
    assert parsed("3 1\n" + STRIP, size="3x1").shape == (3, 1)


def test_options_settle_the_edge_order_and_the_rules():
    text = "1 2 3 4\n" * 4
    assert parsed(text, rim="flat").fit == "equal"
    puzzle = parsed(text, edge_order="NSWE", fit="opposite", rim="free", rotate=False)
    assert puzzle == Jigsaw(2, 2, [(1, 4, 2, 3)] * 4, "opposite", "free", False)
    assert parsed(text, edge_order="left, top, right, bottom", rim="flat").pieces[0] == (2, 3, 4, 1)


def test_an_option_that_the_file_overrules_is_named(tmp_path, caplog):
    write(EXAMPLE, tmp_path / "a.json")
    assert parsed(BULBS.replace(" ", ""), rotate=False).family == "berlekamp"
    assert not caplog.text
    assert read(tmp_path / "a.json", rotate=False) == EXAMPLE
    assert "rotate has no effect" in caplog.text


def test_the_command_takes_the_options():
    flags = ["--size", "1x3", "--edge-order", "TRBL", "--no-rotate", "--convention", "labelled"]
    assert cli_json("count", "-", *flags, stdin=STRIP)["count"] == "1"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (NUMBERS.replace("1 -1 0 0", "1 -1 0"), 3, "4 edges, not 3"),
        (NUMBERS.replace("0 1 -1 0\n0", "0 1 -1\n0"), 1, "4 edges, not 3"),
        (TUPLES.replace(") ", ")\n").replace("OUT)", "OUTR)"), 4, "did you mean OUTER"),
        (TUPLES.replace("(FLAT,OUTER", "(FLAT,TAB"), 1, "unknown edge word 'TAB'"),
        ("3 3\n" + NUMBERS, 1, "needs 9 pieces, not 4"),
        (NUMBERS + "0 1 -1 0\n", None, "--size"),
        (TABLE.replace("left", "top"), 1, "2 columns name the top edge"),
        (TABLE.replace("0,0,1,-1", "0,,2,-1"), 3, "an edge is missing"),
        (TABLE + "1,2\n", 6, "2 cells"),
    ],
)
def test_mistakes_are_named(text, line, cause):
    with pytest.raises(InputError, match=cause) as error:
        parsed(text)
    assert error.value.line == line


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a"])
@pytest.mark.parametrize(
    ("text", "family"),
    [
        (BULBS, "berlekamp"),
        (BULBS.replace("0", "-1"), "berlekamp"),
        ("0 1 0 1\n1 0 1 0\n" * 2, "berlekamp"),
        ("4 4\n" + CORNERS, "berlekamp"),
        ("presses 2\n" + CORNERS, "berlekamp"),
        ("A,B,C,D,E,F,G,H,I,J,K,L\n" + "0,1,1,0,1,0,0,0,1,1,1,0\n" * 3, "berlekamp"),
        ("top,right,bottom,left\n" + CORNERS.replace(" ", ","), "jigsaw"),
        ("N E S W\n" + CORNERS, "jigsaw"),
        ("2 2\n" + CORNERS, "jigsaw"),
        ("0 1 1 0\n0 -1 -1 0\n" * 2, "jigsaw"),
        ("4 4\n" + CORNERS + "0 1 1 1\n" * 8 + "1 1 1 1\n" * 4, "jigsaw"),
    ],
)
def test_content_tells_bulbs_from_pieces(text, family, name):
    assert parsed(text, name).family == family


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a"])
@pytest.mark.parametrize("text", [CORNERS, CORNERS + "0 1 1 1\n" * 2])
def test_bulbs_that_make_a_frame_are_ambiguous(text, name):
    with pytest.raises(InputError, match=r"ambiguous.*--format board(-csv)? or --format pieces"):
        parsed(text, name)
    assert parsed(text, "a.board").family == "berlekamp"


def test_an_option_or_an_extension_of_its_own_makes_pieces_of_bulbs():
    assert parsed(BULBS, rim="free").family == parsed(CORNERS, "a.pieces").family == "jigsaw"


def test_a_slip_in_a_board_makes_no_piece_list():
    with pytest.raises(InputError, match="no bulb"):
        parsed(BULBS.replace("1 1 1 1", "1 2 1 1"))


@pytest.mark.parametrize("name", ["a.pieces", "a.csv"])
def test_writing_loses_nothing_or_refuses(name, tmp_path):
    for puzzle in (generate("jigsaw", "4x3", 1), generate("jigsaw", 3, 1, colours=4)):
        write(puzzle, tmp_path / name)
        assert read(tmp_path / name) == puzzle
    with pytest.raises(InputError, match="use JSON"):
        write(replace(EXAMPLE, fixed=[(0, 0, 0, 0)]), tmp_path / name)


def test_names_stay_text(tmp_path):
    named = replace(EXAMPLE, names=['a, "b"', "é", "3", "#4"])
    write(named, tmp_path / "a.csv")
    assert read(tmp_path / "a.csv") == named
    with pytest.raises(InputError, match="formula"):
        write(replace(EXAMPLE, names=["=1+1", "b", "c", "d"]), tmp_path / "a.csv")


@needs_data
def test_every_reference_file_has_its_size():
    for row in expected("jigsaw"):
        assert read(DATA / "jigsaw" / row["file"]).shape == (int(row["height"]), int(row["width"]))


@settings(max_examples=300)
@given(
    st.sampled_from([NUMBERS, "2 2\n" + NUMBERS, TUPLES, TABLE]),
    st.lists(
        st.tuples(st.integers(0, 90), st.integers(0, 9), st.text('019-,"()[]\n #c\0²', max_size=5))
    ),
    st.sampled_from([None, "pieces", "edge-table"]),
)
def test_only_input_errors_escape(text, edits, format):
    for position, length, new in edits:
        text = text[:position] + new + text[position + length :]
    with suppress(InputError):
        assert parsed(text, format=format).shape


FRAMED = generate("jigsaw", "5x3", 1, colours=4)


def listed(pieces, before=""):
    return "".join(
        f"{before.format(n)}{' '.join(map(str, piece))}\n" for n, piece in enumerate(pieces, 1)
    )


@pytest.mark.parametrize(
    ("order", "rim", "flags"),
    [
        ((0, 2, 3, 1), 0, "--edge-order NSWE"),
        ((0, 1, 2, 3), 22, "--rim-label 22"),
        ((0, 2, 3, 1), -1, "--edge-order NSWE --rim-label -1"),
    ],
)
def test_a_frame_under_another_reading_is_refused_with_its_flags(order, rim, flags):
    text = listed([piece[side] or rim for side in order] for piece in FRAMED.pieces)
    with pytest.raises(InputError, match=f"a frame with {flags},"):
        parsed(text)
    assert parsed(text, edge_order="NSWE" if order[1] == 2 else "NESW", rim_label=rim) == FRAMED


def test_corners_that_look_right_in_a_wrong_order():
    with pytest.raises(InputError, match="--edge-order NSWE"):
        parsed("1 0 0 2\n0 2 3 0\n0 3 4 0\n0 4 1 0\n")


def test_many_shapes_are_no_weights():
    puzzle = generate("jigsaw", 12, 1, shapes=200)
    inside_first = sorted(puzzle.pieces, key=lambda piece: 0 in piece)
    assert parsed(listed(inside_first)).pieces == tuple(inside_first)


def test_only_pieces_with_nothing_like_a_frame_are_refused(caplog):
    caplog.set_level("INFO", "clausework.reading")
    assert parsed(
        "3 5\n" + listed([(1, 2, 3, 4), *FRAMED.pieces[1:]]).replace("0", "1", 1)
    ).why_unsolvable()
    assert "see --rim" in caplog.text
    with pytest.raises(InputError, match="--rim free"):
        parsed("2 2\n8 5 0 5\n4 7 8 4\n5 4 7 8\n7 5 3 1\n")


@pytest.mark.parametrize("name", ["Total", "Summe", ""])
def test_a_row_of_sums_is_no_piece(name):
    # With it, these pieces would even make the frame of a 4x4 board.
    sums = [sum(column) for column in zip(*FRAMED.pieces, strict=True)]
    table = "id N E S W\n" + listed(FRAMED.pieces, "p{} ") + listed([sums], f"{name} ")
    assert parsed(table.replace(" ", ",")).pieces == FRAMED.pieces


def test_numbered_and_scientific_pieces():
    assert parsed(listed(FRAMED.pieces, "{} ")) == FRAMED
    assert parsed(listed([f"{label:.18e}" for label in p] for p in FRAMED.pieces)) == FRAMED


def test_packed_tiles_may_be_fixed():
    puzzle = parsed("9398\n2360\n0651 @\n6539\n", rim="free", rotate=False)
    assert (puzzle.pieces[2], puzzle.fixed) == ((0, 6, 5, 1), ((1, 0, 2, 0),))


@pytest.mark.parametrize(("first", "last"), [("", "0\n"), ("2\n", "")])
def test_each_size_line_starts_a_puzzle(first, last):
    text = f"{first}2\n{NUMBERS}3 5\n{listed(FRAMED.pieces)}{last}"
    assert parse(Source("a.txt", text.encode()), None, None, {}) == [EXAMPLE, FRAMED]


def test_halves_of_one_picture_fit():
    puzzle = parsed("N,E,S,W\nowl/head,BEE/T,OWL/tail,bee/b\n")
    assert puzzle == Jigsaw(1, 1, [(1, 2, -1, -2)], rim="free")


def test_a_long_list_is_refused_from_its_flat_sides(monkeypatch):
    monkeypatch.setattr(piece_list, "_LARGE_CHARACTERS", 0)
    monkeypatch.setattr(piece_list, "_whole", lambda _: pytest.fail("it was parsed"))
    for text in ("0 2 0 0\n" * 2 + "0 2 0 2\n" * 1000, "0 1 1 0\n" * 1001):
        with pytest.raises(InputError, match="the limit is 1,000"):
            parsed(text)


def test_an_empty_list_above_the_pieces():
    assert parsed(f"placed = []\npieces = {list(FRAMED.pieces)}\n") == FRAMED


def test_flat_sides_in_the_interior_count_against_a_frame():
    inside_too = [piece if 0 in piece else (0, *piece[1:]) for piece in FRAMED.pieces]
    with pytest.raises(InputError, match="nothing like a frame"):
        parsed("3 5\n" + listed(inside_too))


def test_a_frame_that_cannot_close_gets_a_hint(caplog):
    caplog.set_level("INFO", "clausework.reading")
    assert parsed("0 1 2 0\n0 3 4 0\n0 5 6 0\n0 7 8 0\n").why_unsolvable()
    assert "see --rim" in caplog.text


@pytest.mark.parametrize("rows", [3, 4])
def test_four_columns_of_weights_are_named(rows):
    weights = ((2, -3, 0, -3), (2, 0, 3, 3), (2, 3, 1, -2), (-3, 1, 0, 1))[:rows]
    source = Source("a.txt", listed(weights).encode())
    with pytest.raises(InputError, match="weights"):
        parse(source, None, None, {})
    (board,) = parse(source, "berlekamp", None, {})
    assert board.weights == weights
