"""A family's own files, functions as methods, and fields as columns."""

import gzip
import json
from pathlib import Path

import pytest

import clausework
from clausework import InputError
from clausework.puzzles.families import family_named
from clausework.registry import register_only, registrations
from tests.support.running import cli

PLUGIN = str(Path(__file__).with_name("graphs.py"))
RING = "p edge 5 5\n" + "".join(f"e {v + 1} {(v + 1) % 5 + 1}\n" for v in range(5))
PATH = "p edge 3 2\ne 1 2\ne 2 3\n"


@pytest.fixture(autouse=True)
def graphs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("graphs").mkdir()
    Path("graphs/ring.col").write_text(RING)
    Path("graphs/path.COL.gz").write_bytes(gzip.compress(PATH.replace("\n", "\r\n").encode()))
    Path("graphs/README").write_text("Two graphs.")
    before = registrations()
    clausework.load_plugin(PLUGIN)
    yield
    register_only(before)


def test_options_are_keywords():
    assert clausework.read("graphs/ring.col").k == 3
    # The chromatic polynomials of a ring and of a path.
    assert clausework.count("graphs/ring.col", k=4).count == 3**5 - 3
    assert clausework.count("graphs/path.COL.gz", k=2).count == 2
    clausework.convert("graphs/ring.col", "ring.json", k=5)
    assert clausework.read("ring.json", family="tinting").k == 5


def test_a_saved_puzzle_answers_for_no_other_option_than_its_own():
    clausework.convert("graphs/ring.col", "ring.json", k=2)
    assert clausework.solve("ring.json", k=2).status == "unsolvable"
    for asked in (clausework.solve, clausework.compare):
        with pytest.raises(InputError, match=r"ring.json: .* cannot be read with k 3; .* \.col"):
            asked("ring.json", k=3)
    assert clausework.read("example:nonogram", k=3).shape == (5, 5)


def test_options_are_flags():
    done = cli("count", "--k", "2", "graphs", "--first-only", f"--plugin={PLUGIN}", "--json")
    assert [json.loads(line)["count"] for line in done.stdout.splitlines()] == ["4", "16"]
    flags = ("--k", "2", "--k", "3", "--method", "native/every", "--plugin", PLUGIN, "--json")
    rows = json.loads(cli("compare", "graphs/ring.col", *flags).stdout)
    assert [(row["k"], row["status"]) for row in rows] == [(2, "unsolvable"), (3, "solved")]


def test_a_bad_file_is_named():
    Path("bad.col").write_text("e 1 2\n")
    with pytest.raises(InputError, match=r"^bad.col: the p line is missing$"):
        clausework.read("bad.col")
    Path("short.col").write_text("p edge 2 1\ne 1\n")
    with pytest.raises(InputError, match=r"^short.col: .*graphs.py:\d+: IndexError"):
        clausework.read("short.col")


def test_two_families_with_one_suffix_must_be_told_apart():
    other = type("Other", (family_named("tinting").puzzle,), {})
    clausework.family("other", suffixes="col")(other)
    with pytest.raises(InputError, match="--family tinting or --family other"):
        clausework.read("graphs/ring.col")
    assert type(clausework.read("graphs/ring.col", family="other")) is other


def test_an_option_sweeps_over_a_folder_and_the_results_replay():
    spec = {"task": "count", "methods": "sat/differ", "plugins": [PLUGIN]}
    spec["instances"] = [{"files": Path("graphs"), "k": [2, 3]}]
    runs = clausework.run(spec, "out")
    assert runs[["n", "k", "count"]].values.tolist() == [
        [3, 2, 2],
        [3, 3, 12],
        [5, 2, 0],
        [5, 3, 30],
    ]
    assert runs["instance"][3] == "graphs/ring.col k=3"
    assert set(clausework.run(spec, dry_run=True, k=4)["k"]) == {4}
    Path("graphs").rename("gone")
    assert set(clausework.replay("out", all=True)["replayed"]) == {"same"}


def lax(puzzle, cnf):
    colour = cnf.integers("colour", puzzle.domains())
    for u, v in puzzle.edges[:4]:
        cnf.require(colour[u] != colour[v])
    return colour


def test_an_audit_takes_the_users_puzzles():
    assert clausework.audit("graphs/path.COL.gz", lax)
    assert clausework.audit(["graphs"], lax, k=2).sound is False
    done = cli("audit", "graphs", "--k", "2", "--encoding", "differ", "--plugin", PLUGIN, "--json")
    assert (done.returncode, json.loads(done.stdout)["checked"]) == (0, 2)


def test_functions_are_methods_and_change_no_default():
    def by_hand(puzzle, run):
        yield from ({0: a, 1: 1 - a, 2: a} for a in (0, 1))

    path, listed = clausework.read("graphs/path.COL.gz", k=2), clausework.list_methods("tinting")
    differ = next(r.code for r in registrations() if r.title.endswith("sat/differ"))
    assert clausework.count(path, lax).method == "sat/lax/cadical195"
    twins = [lambda p, cnf: lax(p, cnf), lambda p, cnf: lax(p, cnf)]
    runs = clausework.compare(path, [differ, by_hand, *twins], task="count", baseline=by_hand)
    names = [name.removesuffix("/cadical195") for name in runs["method"]]
    assert names == ["sat/differ", "native/by-hand", "sat/lambda", "sat/lambda-2"]
    assert set(runs["count"]) == {2}
    assert clausework.list_methods("tinting") == listed
    with pytest.raises(InputError, match="several families"):
        clausework.compare([path, "example:nonogram"], lambda p, cnf: {})


def test_a_family_without_methods_takes_a_function_for_a_certificate():
    bare = clausework.family("bare")(type("Bare", (family_named("tinting").puzzle,), {}))
    puzzle = bare(2, ((0, 1),), 1)
    assert clausework.solve(puzzle, lax, proof="proof").status == "unsolvable"
    assert clausework.verify(puzzle, "proof")


def test_plain_fields_are_columns():
    numbers = family_named("sum-free").puzzle
    runs = clausework.compare([numbers(4), numbers(5)], "auto")
    assert runs[["n", "status"]].values.tolist() == [[4, "solved"], [5, "unsolvable"]]
    assert (set(runs["seed"]), set(runs["puzzle_seed"])) == ({0}, {7})
