"""The contract that scripts are written against: keys, streams and exit codes."""

import json

import pytest

from tests.support.running import cli, cli_json


def test_solve_prints_the_keys_of_the_contract():
    answer = cli_json("solve", "example:nonogram", "--method", "sat/block-position")
    assert answer["family"] == "nonogram"
    assert answer["method"] == "sat/block-position/cadical195"
    assert answer["status"] == "solved"
    assert answer["solutions"] == [{"grid": ["01100", "11101", "01111", "01111", "01001"]}]
    assert set(answer["seconds"]) == {"encode", "solve", "total"}
    assert set(answer["stats"]) == {
        "variables",
        "clauses",
        "conflicts",
        "decisions",
        "propagations",
    }


def test_count_is_a_string_with_its_convention():
    answer = cli_json("count", "example:jigsaw", "--convention", "labelled")
    assert (answer["status"], answer["count"], answer["convention"]) == (
        "counted",
        "24",
        "labelled",
    )


def test_solve_all_from_standard_input():
    answer = cli_json("solve", "-", "--all", "--presses", "1", stdin="10\n00\n")
    assert answer["status"] == "optimal"
    assert sorted(answer["solutions"], key=lambda solution: solution["board"]) == [
        {"lit": 1, "rows": [], "columns": [0], "board": ["00", "10"]},
        {"lit": 1, "rows": [0], "columns": [], "board": ["01", "00"]},
    ]


def test_no_solution_is_an_answer():
    done = cli("solve", "-", stdin='{"rows": [[1]], "columns": [[]]}')
    assert done.returncode == 0
    assert "unsolvable: row and column totals differ" in done.stdout


def test_a_timeout_is_undecided():
    puzzle = cli("generate", "nonogram", "--size", "30x30", "--density=0.4").stdout
    answer = cli_json(
        "unique", "-", "--method", "textbook/brute-force", "--timeout", "0.2", stdin=puzzle, code=3
    )
    assert (answer["status"], answer["reason"]) == ("unknown", "timeout")


def test_unsupported_says_so():
    puzzle = '{"rows": [[1]], "columns": [[1]], "row_colours": [[2]], "column_colours": [[2]]}'
    answer = cli_json("solve", "-", "--method", "textbook/dp", stdin=puzzle, code=2)
    assert answer["status"] == "unsupported"


def test_verify(tmp_path):
    answer, path = cli_json("unique", "example:jigsaw"), tmp_path / "answer.json"
    path.write_text(json.dumps(answer))
    assert cli("verify", "example:jigsaw", path).returncode == 0
    answer["solutions"][0]["placement"][0][0][1] ^= 1
    path.write_text(json.dumps(answer))
    assert cli_json("verify", "example:jigsaw", path, code=1)["valid"] is False


def test_a_plugin_that_prints_and_lies(tmp_path):
    plugin = tmp_path / "mine.py"
    plugin.write_text(
        "from clausework import encoding\n"
        "print('loading')\n"
        "@encoding('nonogram', 'mine')\n"
        "def mine(puzzle, cnf):\n"
        "    print('encoding')\n"
        "    return [[cnf.variable() for _ in puzzle.columns] for _ in puzzle.rows]\n"
    )
    listed = cli_json("methods", "--family", "nonogram", "--plugin", plugin)
    assert "sat/mine/cadical195" in [method["name"] for method in listed]
    assert all(set(method) == {"name", "family", "tasks"} for method in listed)
    answer = cli_json("solve", "example:nonogram", "--method=sat/mine", "--plugin", plugin, code=1)
    assert (answer["status"], answer["solutions"]) == ("wrong", [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve absent.non", "absent.non: cannot read it"),
        ("solve .", "has no puzzle file"),
        ("solve example:nonogram --method native/pd", "did you mean native/dp"),
        ("solve example:berlekamp --presses -1", "presses must be"),
        ("solve example:nonogram --image out.gif", ".svg, .png or .pdf"),
        ("generate nonogram --size 5x2000", "the limit is 1,000"),
        ("generate nonogram --size 5 --densty 0.4", "did you mean density"),
        ("convert example:jigsaw out.xyz", "names no jigsaw format"),
    ],
)
def test_bad_input_gets_one_message(arguments, message, tmp_path):
    done = cli(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert done.stderr.count("\n") == 1


def test_a_long_name_stands_apart_from_its_tasks():
    listed = cli("methods", "--family", "berlekamp").stdout
    assert "sat/prefix-bounds/cadical195:branching=declared solve unique" in listed


def test_a_file_that_a_plugin_leaves_open_is_written(tmp_path):
    plugin, log = tmp_path / "logging_family.py", tmp_path / "log.txt"
    plugin.write_text(f"LOG = open({str(log)!r}, 'w')\ndef say(): LOG.write('loaded')\nsay()\n")
    cli_json("solve", "example:nonogram", "--plugin", plugin)
    assert log.read_text() == "loaded"
