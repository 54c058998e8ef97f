from itertools import product

import pytest

import clausework
from clausework import Berlekamp, InputError
from clausework.solvers.berlekamp.code import SwitchingCode
from tests.support.oracles import berlekamp as oracle
from tests.support.running import cli, cli_json

SIZES = [(1, 1), (1, 4), (3, 1), (2, 2), (2, 3), (3, 3), (4, 2)]


def _span(vectors, length):
    span = {(0,) * length}
    for vector in vectors:
        span |= {tuple(a ^ b for a, b in zip(known, vector, strict=True)) for known in span}
    return span


def _times(matrix, vector):
    return [sum(a & b for a, b in zip(row, vector, strict=True)) % 2 for row in matrix]


def _boards(height, width):
    return product(product((0, 1), repeat=width), repeat=height)


@pytest.mark.parametrize(("height", "width"), SIZES)
def test_matrices_are_bases_of_the_code_and_of_its_dual(height, width):
    code, dark = SwitchingCode(height, width), Berlekamp([[0] * width] * height)
    words = {sum(oracle.after(dark, switches), ()) for switches in oracle.reachable(dark)}
    generator, checks = code.generator_matrix(), code.parity_check_matrix()
    assert _span(generator, code.length) == words
    assert len(words) == 2**code.rank == 2 ** len(generator)
    assert len(checks) == code.length - code.rank
    for board in _boards(height, width):
        assert code.syndrome(board) == _times(checks, sum(board, ()))
        assert any(code.syndrome(board)) == (sum(board, ()) not in words)


@pytest.mark.parametrize("presses", [None, 0, 1, 2, 3, 6])
def test_switches_lead_to_exactly_the_reachable_boards(presses):
    start = Berlekamp(["101", "001"], presses)
    for target in _boards(2, 3):
        sizes = [sum(s) for s in oracle.reachable(start) if oracle.after(start, s) == target]
        found = SwitchingCode(2, 3).switches_between(start, target)
        assert (found is not None) == bool(sizes)
        if found is not None:
            assert start.check(found)
            assert (found.board, len(found.rows + found.columns)) == (target, min(sizes))


def test_boards_of_two_sizes_and_other_families_are_refused():
    with pytest.raises(InputError, match="differ in size: 2x2 and 1x2"):
        clausework.berlekamp.code("example:berlekamp", Berlekamp(["10"]))
    with pytest.raises(InputError, match="nonogram"):
        clausework.berlekamp.code(clausework.read("example:nonogram"))


def test_command(tmp_path):
    (tmp_path / "other.txt").write_text("00\n10\n")
    facts = cli_json("berlekamp", "code", "example:berlekamp", tmp_path / "other.txt")
    assert facts["generator"] == ["1100", "0011", "1010"]
    assert (facts["rank"], facts["parity_check"], facts["syndrome"]) == (3, ["1111"], "1")
    assert (facts["reachable"], facts["rows"], facts["columns"]) == (True, [], [0])
    done = cli("berlekamp", "code", "example:berlekamp", tmp_path / "other.txt", "--presses", 2)
    assert "not in exactly 2 presses" in done.stdout
