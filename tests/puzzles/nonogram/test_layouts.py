"""The ways in which other programs write clues, and what is said where a file leaves doubt."""

import json
import logging
from itertools import chain, groupby
from random import Random

import pytest
from PIL import Image, ImageFile

from clausework import InputError, Nonogram
from clausework.puzzles.files.reading import parse
from clausework.puzzles.files.source import Source
from tests.support.samples import png

PUZZLE = Nonogram.from_picture(["1101", "0000", "0110"])
ROWS, COLUMNS = "2 1\n0\n2\n", "1\n1 1\n1\n1\n"


def parsed(content, name="p.txt", family=None, **options):
    data = content.encode() if isinstance(content, str) else content
    return list(parse(Source(name, data), family, None, options))


@pytest.fixture
def said(caplog):
    caplog.set_level(logging.INFO, "clausework.reading")
    return caplog


def lines(clues, between=" ", end=""):
    return "".join(f"{between.join(map(str, clue)) or '0' * (not end)}{end}\n" for clue in clues)


def padded(clues):
    return [[0] * (max(map(len, clues)) - len(clue)) + list(clue) for clue in clues]


def minizinc(kind, clues):
    table = padded(clues)
    return (
        f"{kind}s = {len(table)};\n{kind}_rule_len = {len(table[0])};\n{kind}_rules = "
        f"array2d(1..{kind}s, 1..{kind}_rule_len, {list(chain(*table))});\n"
    )


def puzzlink(p):
    slots, data = [], ""
    for clues, room in ((p.columns, p.height), (p.rows, p.width)):
        for clue in clues:
            slots += [*reversed(clue), *[0] * ((room + 1) // 2 - len(clue))]
    for is_number, run in groupby(slots, bool):
        if is_number:
            data += "".join(f"{n:x}" if n < 16 else f"-{n:x}" for n in run)
        else:
            full, rest = divmod(len(list(run)), 20)
            data += "z" * full + chr(ord("f") + rest) * bool(rest)
    return f"https://puzz.link/p?nonogram/{p.width}/{p.height}/{data}\n"


def words(clues):
    return " ".join("".join(chr(64 + n) for n in clue) or "0" for clue in clues) + "\n"


LAYOUTS = {
    "height first": lambda p: f"{p.height} {p.width}\n{lines(p.rows + p.columns)}",
    "contest": lambda p: f"1\n{p.height} {p.width}\n{lines(p.rows + p.columns, end=' 0')}",
    "divider": lambda p: f"* mine\n{lines(p.rows)}&\n{lines(p.columns)}",
    "gap": lambda p: f"{lines(p.rows)}\n{lines(p.columns)}",
    "headings": lambda p: f"Mine\nCOLUMNS:\n{lines(p.columns)}\nROWS:\n{lines(p.rows, ',')}",
    "sections": lambda p: (
        f"[Dimensions]\n{p.height}\n{p.width}\n[Row clues]\n"
        f"{lines(p.rows, ', ')}[Column clues]\n{lines(p.columns, ', ')}[Locked]\nfalse\n"
    ),
    "toml": lambda p: (
        f'[clues]\nrows = """{lines(p.rows)}\n; more\n"""\ncolumns = '
        + lines(p.columns).replace("\n", ", ")
    ),
    "letters": lambda p: words(p.rows) + words(p.columns),
    "tatham": lambda p: (
        f"{p.width}x{p.height}:" + "/".join(".".join(map(str, clue)) for clue in p.columns + p.rows)
    ),
    "puzzlink": puzzlink,
    "json": lambda p: json.dumps({"Name": "a", "RowConstraints": p.rows, "cols": p.columns}),
    "python": lambda p: (
        f"rows = {p.height}\nrow_rules = {padded(p.rows)}\n"
        f"col_rules = {padded(p.columns)}\ncolumns = len(col_rules)\n"
    ),
    "minizinc": lambda p: minizinc("row", p.rows) + minizinc("col", p.columns),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_in_other_sizes(layout):
    rng = Random(layout)
    for height, width, density in ((5, 5, 0.6), (8, 8, 0.55), (3, 24, 0.95), (12, 4, 0.5)):
        grid = [[int(rng.random() < density) for _ in range(width)] for _ in range(height)]
        puzzle = Nonogram.from_picture(grid)
        assert parsed(LAYOUTS[layout](puzzle)) == [puzzle]


@pytest.mark.parametrize("size", ["3 4", "4 3", "3x4"])
def test_the_order_of_the_lists_is_announced_and_can_be_chosen(size, said):
    assert parsed(f"{size}\n{COLUMNS}{ROWS}", columns_first=True) == [PUZZLE]
    assert "assumed" not in said.text
    assert parsed(f"{size}\n{ROWS}{COLUMNS}") == [PUZZLE]
    assert "read nonogram, 3x4, format" in said.messages[1]
    assert "--columns-first" in said.messages[1]


def test_one_size_of_a_square_settles_nothing():
    with pytest.raises(InputError, match="--columns-first or --no-columns-first"):
        parsed("3\n3\n1\n1\n3\n1\n1\n")


def test_a_program_hears_nothing_of_an_assumption(caplog):
    parsed(f"3 4\n{ROWS}{COLUMNS}")
    assert not caplog.records


def test_a_drawing_names_its_other_reading(said):
    assert parsed("##.#\n....\n.##.\n")[0].family == "berlekamp"
    assert said.messages[0].endswith("if a nonogram is meant, say --family nonogram")


@pytest.mark.parametrize("sign", "%#*;")
def test_a_sign_may_name_a_colour(sign):
    table = f"#d\n  {sign}:{sign} red\n  1:x black\n"
    (puzzle,) = parsed(f"{table}:\n1 2{sign}\n:\n1\n1{sign}\n1{sign}\n:\n", "p.g")
    assert (puzzle.lines, puzzle.palette) == (
        Nonogram.from_picture(["122"]).lines,
        ("black", "red"),
    )


def test_colours_in_toml():
    colours = "[colors]\ndefs = [\n 'b = (0, 0, 255) *',\n 'red = (FF0000) #',\n]\n"
    (puzzle,) = parsed(f'{colours}[clues]\nrows = "2red 1b"\ncolumns = "1red, 1red, 1b"\n')
    assert puzzle.lines == Nonogram.from_picture(["221"]).lines
    assert puzzle.palette == ("#0000ff", "#FF0000")


@pytest.mark.parametrize(
    "rows",
    [
        "2?,1\n0\n2*\n",
        "2x,1x\n0\n2\n",
        "2,1\nnote 5\n0\n2\n",
        f"{ROWS}-----\n@ 1\n",
        f"{ROWS}a\n1\n",
    ],
)
def test_what_the_non_format_says_to_ignore(rows):
    assert parsed(f"width 4\nheight 3\nrows\n{rows}columns\n{COLUMNS}", "p.non") == [PUZZLE]


def test_sizes_and_headings_may_share_their_words():
    assert parsed(f"rows 3\ncolumns 4\nrows\n{ROWS}columns\n{COLUMNS}", "p.non") == [PUZZLE]


def test_a_goal_gives_the_clues_and_a_saved_grid_is_mentioned(caplog):
    colours = '<color name="black" char="X">000</color><color name="red" char="x">f00</color>'
    grids = '<solution type="saved"><image>|??|</image></solution>'
    grids += "<solution><image>|xxXx|\n|XXXX|\n|XxxX|</image></solution>"
    assert parsed(f'<puzzle backgroundcolor="black">{colours}{grids}</puzzle>') == [PUZZLE]
    assert "saved grid is left out" in caplog.text


def test_given_cells():
    clues = {"rows": [[1], [1]], "columns": [[1], [1]]}
    assert parsed(json.dumps({**clues, "content": [0, -1, 0, 1]}))[0].givens == ((-1, 0), (-1, 1))
    assert parsed("2x2:1/1/1/1,bBa")[0].givens == ((-1, 0), (-1, 1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"3 4\n{ROWS}{COLUMNS}2\n", "expected 7 clues"),
        (f"3 4\n{ROWS}{COLUMNS.replace('1 1', '1 l')}", "not 'l'"),
        (ROWS + COLUMNS.replace("1 1", "3 2 2"), "nonogram"),
        (f"ROWS\n2 1\n\n2\nCOLUMNS\n{COLUMNS}", ":3: .* write 0"),
        (f"2\n3 4\n{ROWS}{COLUMNS}", "announces 2 puzzles, but has 1"),
        (f"[clues]\nrows =\n{ROWS}", "columns is missing"),
        ("4x3:1/1.1/1/1/2.1/", "found 6 in all"),
        ("https://puzz.link/p?nonogram/4/3/1g111", "cut short"),
        ('{"rows": [[1]],\n"colums": [[1]]}', ":2: .*did you mean columns"),
        ('{"rows": [[1]], "cols": [[1]], "givns": ["1"]}', "did you mean givens"),
        ('{"rows": [[1]], "cols": [[1]], "width": 2}', "width is 2, but there are 1 columns"),
        ('{"ver": [[1]],\n"hor": [[-1]]}', ":2: a block of column 1"),
        ('{"rows": [[1]], "columns": [[1]], "content": [2]}', "content must list 1 cells"),
        (f"width 4\nheight 3\nrows\n2,1\nO\n2\n\ncolumns\n{COLUMNS}", ":5: expected a clue"),
        (
            '<puzzle backgroundcolor="black"><clues type="rows"><line><count>1</count></line>'
            '</clues><clues type="columns"><line><count>1</count></line></clues></puzzle>',
            "which is the backgroundcolor",
        ),
        ("P1\n3 2\n101\n011\n", "--family nonogram"),
    ],
)
def test_a_refusal_names_the_cause_and_no_other_family(text, message):
    with pytest.raises(InputError, match=message) as raised:
        parsed(text)
    assert "bulb" not in str(raised.value)


def test_a_pixel_is_a_cell():
    assert parsed(png(["1101", "0000", "0110"]), "p") == [PUZZLE]
    (puzzle,) = parsed(png(["120"], [(255, 255, 240), (0, 0, 90), (255, 0, 0)]))
    assert puzzle.lines == Nonogram.from_picture(["120"]).lines
    assert puzzle.palette == ("#00005a", "#ff0000")


def test_an_image_past_the_limit_is_not_decoded(tmp_path, monkeypatch):
    Image.new("1", (1001, 1001)).save(tmp_path / "large.png")
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda _: pytest.fail("it was decoded"))
    with pytest.raises(InputError, match="limit"):
        parsed((tmp_path / "large.png").read_bytes())


@pytest.mark.parametrize("layout", ["ROWS:\n{}COLUMNS:\n{}", "{}&\n{}", "{}---\n{}", "3\n{}{}"])
def test_without_a_size_no_blank_line_is_dropped_in_silence(layout, said):
    with pytest.raises(InputError, match=r"a blank line may or may not|make no nonogram"):
        parsed(layout.format("4\n\n2\n1\n", "2\n1 1\n2\n1\n"), columns_first=False)
    assert parsed(layout.format("2 1\n\n0\n2\n", COLUMNS), columns_first=False) == [PUZZLE]
    assert "blank" not in said.text
    (puzzle,) = parsed(layout.format("2 1\n2\n1\n\n", "1\n2\n2\n1\n"), columns_first=False)
    assert puzzle.shape == (3, 4)
    assert "took the blank lines around the lists for spacing" in said.text


@pytest.mark.parametrize("text", ["ROWS:\n\n1\n1\nCOLUMNS:\n\n1\n1\n", "1\n0\n&\n0\n1\n"])
def test_marked_lists_of_ones_are_no_board(text):
    assert parsed(text)[0].shape == (2, 2)


def test_empty_clues_that_either_list_may_own_are_ambiguous():
    with pytest.raises(InputError, match="either list may own"):
        parsed(text := "3 2\n1\n1\n0\n0\n2\n")
    assert parsed(text, "p.nin")[0].shape == (2, 3)
    assert parse(Source("p", text.encode()), None, "clues", {})[0].shape == (3, 2)


@pytest.mark.parametrize("head", ["3 4\n{}{}", "4 3\n{}{}", "3\n4\n{}\n{}", "ROWS\n{}COLUMNS\n{}"])
@pytest.mark.parametrize("name", ["p.txt", "p.nin"])
def test_clues_that_are_led_by_their_number_of_blocks_are_refused(head, name):
    both = (lines((len(c), *c) for c in clues) for clues in (PUZZLE.rows, PUZZLE.columns))
    with pytest.raises(InputError, match="number of blocks"):
        parsed(head.format(*both), name)


@pytest.mark.parametrize(
    "sheet",
    [
        ",1,1 1,1,1\n2 1,,,,\n0,,,,\n2,,,,\n,,,,\n",
        'My puzzle,,,,\nClues,1,"1\n1",1,1\n"2,1",,,,\n,,,,\n2,,,,\n',
        "\t1\t1,1\t1\t1\n2,1\t\t\t\t\n0\t\t\t\t\n2\t\t\t\t\n",
        '"","1","1 1","1","1"\n"2 1","","","",""\n  \n"0","","","",""\n"2","","","",""\n',
        ";;;1;;\n;;1;1;1;1\n2;1;;;;\n;0;;;;\n;2;;;;\n",
    ],
)
def test_a_sheet_laid_out_like_the_puzzle(sheet):
    assert parsed(sheet, "p.csv") == [PUZZLE]


def test_a_slip_in_a_sheet_is_named():
    with pytest.raises(InputError, match="not 'nan'"):
        parsed(",1,nan,1\n3,,,\n", "p.csv")


def test_an_empty_last_row_of_a_sheet_may_be_padding():
    with pytest.raises(InputError, match="write 0 for an empty clue"):
        parsed(",1,1\n2,,\n,,\n", "p.csv")


def test_json_puzzles_under_a_key():
    foreign = {"id": 1, "rowHints": PUZZLE.rows, "colHints": PUZZLE.columns}
    for entry in (foreign, PUZZLE.to_json()):
        assert parsed(json.dumps({"name": "a", "all": [entry, entry]}), "p.json") == [PUZZLE] * 2
        assert parsed(json.dumps({"data": {"puzzle": entry}}), "p.json") == [PUZZLE]
    with pytest.raises(InputError, match=r"p\.json:3"):
        parsed('{"all": [\n{"columns": [[1]],\n"rows": [[-1]]}]}', "p.json")


def test_a_script_with_an_empty_clue_above_one_of_four_blocks():
    puzzle = Nonogram.from_picture(["0000000", "1010101"])
    text = f"row_clues = [[], [1, 1, 1, 1]]\ncol_clues = {list(map(list, puzzle.columns))}\n"
    assert parsed(text, "p.py") == [puzzle]


def test_clues_of_two_blocks_are_not_taken_for_the_sizes_of_several_puzzles():
    rows, columns = [[2, 1], [2], [1]], [[1], [1, 1], [2], [1]]
    assert parsed(f"{lines(rows)}---\n{lines(columns)}") == [Nonogram(rows, columns)]
