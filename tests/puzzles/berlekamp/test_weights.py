"""Boards with weights: the model, its files, and what refuses them."""

import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pysat.solvers import Solver

import clausework
from clausework import Berlekamp, InputError
from clausework.encodings.berlekamp.certificate_v1 import write
from clausework.encodings.frozen_v1 import Clauses
from clausework.puzzles.berlekamp.formats.weights import has_weights
from clausework.puzzles.files.reading import parse
from clausework.puzzles.files.source import Source
from clausework.puzzles.files.writing import serialise
from tests.support.oracles import berlekamp as oracle
from tests.support.running import run_here

ROWS = [[3, -2, 7], [-11, 5, 1]]
BOARD = Berlekamp(weights=ROWS)


def read(content, name="board.txt", family=None, format=None, **options):
    data = content if isinstance(content, bytes) else content.encode()
    return list(parse(Source(name, data), family, format, options))


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def test_a_solution_has_lit_and_excess():
    solution = BOARD.press([1], [1])
    assert solution.to_json() == {
        **{"lit": 1, "excess": 27, "rows": [1], "columns": [1]},
        "board": ["000", "001"],
    }
    assert type(solution).from_json(solution.to_json()) == solution
    assert BOARD.check(solution)
    assert "not 2" in BOARD.fault(replace(solution, lit=2))
    assert "excess 27" in BOARD.fault(replace(solution, excess=25))
    assert not Berlekamp(weights=[[0]]).check(Berlekamp(["0"]).press([0], []))
    assert BOARD.picture(solution).splitlines()[2] == "-11   5   1 <    11   5  -1"


def test_json_and_settings():
    data = {"family": "berlekamp", "weights": ROWS, "presses": 2}
    assert BOARD.with_settings(presses=2).to_json() == data
    assert Berlekamp.from_json(data) == Berlekamp(weights=np.array(ROWS, float), presses=2)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"weights": [[1, 0.5]]}, "scale"),
        ({"weights": [[1, float("nan")]]}, "whole number"),
        ({"weights": [[1, True]]}, "whole number"),
        ({"weights": ["12"]}, "must be a list"),
        ({"weights": [[1, 2], [3]]}, "has 1 entries"),
        ({"weights": []}, "height"),
        ({"weights": [[10**15, -1]]}, "scale them down"),
        ({"weights": [[1, -2]], "board": ["10"]}, "not both"),
        ({}, "needs the key"),
    ],
)
def test_bad_fields(fields, cause):
    with pytest.raises(InputError, match=cause):
        Berlekamp.from_json(fields)


@pytest.mark.parametrize(
    "content",
    [
        "3 -2 7\n-11 5 1\n",
        "Bell inequality\n# from a paper\n2 3\n+3\t−2\t7 \n-11\t5\t1\n",
        "2x3\n3;-2;7\n\n-11;5;1\n",
        "[[3, -2, 7], [-11, 5, 1]]",
        "3.0e+00 -2.000e+00 7.0\n-1.1e+01 5. 1\n",
        ",0,1,2\n0,3,-2,7\n1,-11,5,1\n",
        '"","V1","V2","V3"\n"1",3,-2,7\n"2",-11,5,1\n',
        "a,b,c\n3,-2,7\n-11,5,1\n",
        "    0  1  2\n0   3 -2  7\n1 -11  5  1\n",
    ],
)
def test_layouts(content):
    assert read(content) == [BOARD]


def test_arrays():
    assert read(npy(np.array(ROWS, float)), "board.npy") == [BOARD]
    with pytest.raises(InputError, match="scale"):
        read(npy(np.array(ROWS) / 2), "board.npy")


@pytest.mark.parametrize(
    "content", ["1 0 0\n0 1 1\n", "-1 1 1\n1 -1 -1\n", "2 3\n-1 1 1\n1 -1 -1\n"]
)
@pytest.mark.parametrize("family", [None, "berlekamp"])
def test_plain_boards_stay_plain(content, family):
    assert read(content, family=family) == [Berlekamp(["100", "011"])]


def test_signs_with_zeros_are_weights():
    assert read("1 1 1\n1 1 -1\n1 -1 0\n")[0].weights == ((1, 1, 1), (1, 1, -1), (1, -1, 0))


def test_without_signs_the_user_must_say_so():
    content, board = "3 2 7\n9 5 4\n", Berlekamp(weights=[[3, 2, 7], [9, 5, 4]])
    with pytest.raises(InputError):
        read(content)
    assert read(content, family="berlekamp") == read(f"weights\n{content}") == [board]
    slip = "1 0 1\n0 2 1\n1 1 0\n"
    with pytest.raises(InputError, match="--format weights"):
        read(slip, family="berlekamp")
    assert read(slip, format="weights")[0].weights[1] == (0, 2, 1)


@pytest.mark.parametrize(
    "content",
    [
        "1 -2 3 0\n-1 2 4 0\n",
        "1 -2 0\n-1 3 0\n",
        "1 -2 3\n-1 -2 3\n",
        "X = 3;\nrows = [|\n2,-1,-1|\n1,1,-1|\n3,-1,-1|];\n",
    ],
)
def test_other_numbers_with_signs_are_no_weights(content):
    assert not has_weights(Source("numbers.txt", content.encode()))


def test_signed_pieces_are_no_weights():
    pieces = "0 1 2 0\n0 0 3 -1\n-2 4 0 0\n-3 0 0 -4\n"
    assert read(pieces)[0].family == "jigsaw"
    assert read(pieces, family="berlekamp")[0].shape == (4, 4)


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("3 -2 7\n-1 0.5 1\n", 2, "0.5 is a fraction; .* scale"),
        ("3 -2 7\n-1 1/3 1\n", 2, "1/3 is a fraction"),
        ("3;-2,5;7\n-1;0,5;1\n", 1, "one kind of separator"),
        ('"1,200",-2\n"3,400",5\n', 1, "plain numbers"),
        ("3,-2,(7)\n-1,5,1\n", 1, "plain numbers"),
        ("3,-2,7\n-1,5,1\ntotal,3,8\n", 3, "'total' is no weight"),
        ("3,-2,7\n-1,5,1\n4,,2\n", 3, "empty"),
        ("3 -2 7\n-1 5 1\n4 2\n", 3, "has 2 entries"),
        ("3x3\n3 -2 7\n-1 5 1\n", 1, "announces 3 rows"),
        ("3 -2 7\n-1 5 1e99\n", 2, "scale them down"),
        ("0,1,2\n3,-2,7\n-1,5,1\n", None, "ambiguous: line 1"),
        ("2 2\n3 -2\n-1 5\n", None, "ambiguous: line 1"),
    ],
)
def test_a_mistake_is_named_with_its_line(content, line, cause):
    with pytest.raises(InputError, match=cause) as raised:
        read(content)
    assert raised.value.line == line


@pytest.mark.parametrize(("minus", "cause"), [("({})", "plain numbers"), ("{}-", "no weight")])
def test_an_accountants_minus_is_named(minus, cause):
    with pytest.raises(InputError, match=cause):
        read(f"3,{minus.format(2)},7\n{minus.format(11)},5,1\n", "board.csv")


def test_another_lit_sign_is_refused():
    with pytest.raises(InputError, match="a negative one is lit"):
        read("3 -2 7\n-11 5 1\n", lit="+")


_MATRICES = st.tuples(st.integers(1, 7), st.sampled_from([1, 4, 10**12])).flatmap(
    lambda own: st.lists(
        st.lists(st.integers(-own[1], own[1]), min_size=own[0], max_size=own[0]),
        min_size=1,
        max_size=4,
    )
)
_PUZZLES = st.builds(Berlekamp, weights=_MATRICES, presses=st.none() | st.integers(0, 12))


@given(st.lists(_PUZZLES, min_size=1, max_size=2), st.sampled_from(["board", "board-csv", "json"]))
def test_round_trip(puzzles, format):
    assert read(serialise(puzzles, format)) == puzzles


def test_npy_round_trip_and_loss():
    assert read(serialise([BOARD], "npy"), "board.npy") == [BOARD]
    with pytest.raises(InputError, match="cannot tell"):
        serialise([Berlekamp(weights=[[0, 1]])], "npy")


def test_the_generator():
    board = clausework.generate("berlekamp", 12, seed=1, weights=3)
    assert {weight for row in board.weights for weight in row} == set(range(-3, 4))
    assert read(serialise([board], "board")) == [board]
    assert b"weights" not in serialise([board], "board")  # so that other programs read it
    with pytest.raises(InputError, match="no weights"):
        clausework.generate("berlekamp", 4, kind="sylvester", weights=3)


def test_a_method_for_plain_boards_gets_no_weights():
    @clausework.solver("berlekamp", "presses-nothing")
    def presses_nothing(puzzle, run):
        yield [], []

    outcome = run_here(BOARD, "native/presses-nothing")
    assert (outcome.status, "weights" in outcome.reason) == ("unsupported", True)
    with pytest.raises(InputError, match="plain boards only"):
        clausework.berlekamp.code(BOARD)


@pytest.mark.parametrize("presses", [None, 1])
def test_certificates(presses, tmp_path):
    board = Berlekamp(weights=[[3, -2, 0], [6, 2, 0], [0, 0, -5]], presses=presses)
    counted = clausework.count(board, "textbook/row-sets", proof=tmp_path / "proof")
    assert counted.count == len(oracle.solutions(board))
    assert clausework.verify(board, tmp_path / "proof").valid
    for bound in range(-1, board.total + 2):
        write(cnf := Clauses(), board.to_json(), [], bound)
        with Solver(bootstrap_with=cnf.clauses) as solver:
            models = {tuple(int(x > 0) for x in model[1:7]) for model in solver.enum_models()}
        assert models == {s for s in oracle.reachable(board) if oracle.lit(board, s) <= bound}
