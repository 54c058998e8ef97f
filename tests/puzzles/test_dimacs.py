"""CNF and WCNF files as they are found, and the family's way through the tasks."""

import bz2
import gzip
import itertools
import lzma

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clausework
from clausework import InputError
from clausework.puzzles.dimacs import Assignment, Dimacs, clauses
from clausework.puzzles.files import source
from clausework.puzzles.files.reading import parse
from clausework.puzzles.files.source import Source
from clausework.puzzles.files.writing import serialise
from tests.support.oracles import dimacs as oracle
from tests.support.running import needs_ganak, run_here

PLAIN = Dimacs(4, [[1, -2], [2, 3]])
WEIGHTED = Dimacs(3, [[1, -2]], [[2, 3], [-1], []], [2**63, 0, 4])


def read(text, name="formula"):
    (puzzle,) = parse(
        Source(name, text if isinstance(text, bytes) else text.encode()), None, None, {}
    )
    return puzzle


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("p cnf 4 2\n1 -2 0\n2 3 0\n", PLAIN),
        ("c p cnf 9 9\r\n\r\n p  cnf\t4 2 \r\n1\r\nc 7 0\r\n-2 0 2\r\n3 0", PLAIN),
        ("p cnf 4 2 c sizes\n1 -2 0 c 50% first\n2 3 0\n%\n0\n\n", PLAIN),
        ("c independent\nc ind of no use\np cnf 4 2\n1 -2 0\n2 3\n", PLAIN),
        ("c a long preamble\n" * 9000 + "p cnf 4 2\n1 -2 0\n2 3 0\n", PLAIN),
        ("p cnf 1 2\n0\n1 -1 1 0\n", Dimacs(1, [[], [1, -1, 1]])),
        ("p cnf 0 0\n", Dimacs(0, [])),
        ("c ind 3 0\np cnf 4 0\nc p show 1 3 0\n", Dimacs(4, [], show=[1, 3])),
        ("p cnf 4 0\nc p show 0\n", Dimacs(4, [], show=[])),
        (f"c new\nh 1 -2 0\n{2**63} 2\n3 0 0 -1 0\n4 0\n", WEIGHTED),
        (f"p wcnf 3 4 {2**64}\n{2**63} 2 3 0\n{2**64} 1 -2 0\n0 -1 0\n4 0\n", WEIGHTED),
        ("p wcnf 3 2\n9 1 0\n1 -1 2 0\n", Dimacs(3, [], [[1], [-1, 2]], [9, 1])),
        ("p cnf 4 2\nc again\np  cnf 4 2\n1 -2 0\n2 3 0\n", PLAIN),
        ("p cnf+ 4 2\n1 -2 0\n2 3 0\n", PLAIN),
        ("p inccnf\n1 -2 0\n", Dimacs(2, [[1, -2]])),
        ("p cnf 4 0\nc ind 1 3 0 sampling set of 2\n", Dimacs(4, [], show=[1, 3])),
        ("cr 3 1\ncreated in 2020\np cnf 4 0\n", Dimacs(4, [], show=[1, 3])),
        ("p pcnf 4 0 2\nvp 1 0\nvp 3 0\n", Dimacs(4, [], show=[1, 3])),
        ("p cnf 1 0\nc MUST MULTIPLY BY 2**70\n", Dimacs(1, [], factor=2**70)),
        ("p cnf 1 0\nc MUST MULTIPLY BY 0 0\n", Dimacs(1, [[]])),
        ("c t wmc\np cnf 1 0\nc p weight 1 1.0 0\nc p weight -1 1 0\n", Dimacs(1, [])),
        (
            "h 1 0\n.5 -1 0\n1e-2 1 0\n2 1 0\n",
            Dimacs(1, [[1]], [[-1], [1], [1]], [50, 1, 200], decimals=2),
        ),
        ("p wcnf 1 2 3.5\n3.5 1 0\n2.0 -1 0\n", Dimacs(1, [[1]], [[-1]], [2])),
    ],
    ids=itertools.count(),
)
def test_forms(text, expected, monkeypatch):
    assert read(text) == expected
    monkeypatch.setattr(clauses, "_CHUNK", 3)
    assert read(text).content_digest() == expected.content_digest()


def test_only_its_extension_marks_a_file_of_soft_clauses():
    assert read("1 1 0\n1 -1 0\n", "a.wcnf") == Dimacs(1, [], [[1], [-1]])


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        ("c\np cnf 2 3\n1 0\n2 0\n", "declares 3 clauses, but there are 2; is it cut short", 2),
        ("p cnf 2 1\n1 0\n2 0\n", "correct it, or --ignore-header", 1),
        ("p cnf 2 2\n1 0\nc\n-3 0\n", "variable 3 occurs", 4),
        ("p cnf 2 1\n1 99999999999999999999 0\n", "variable 9+ occurs", 2),
        ("p cnf 2 1\n\n1 2.0 0\n", "not '2.0'", 3),
        ("p cnf 12 1\n1_0 0\n", "not '1_0'", 2),
        ("p cnf 2 1\n1 - 2 0\n", "not '-'", 2),
        ("p cnf 2 1\n1 0\np cnf 2 1\n", "one formula a file", 3),
        ("p cnf 2 1\np cnf 3 1\n1 0\n", "differs from that on line 1", 2),
        ("# a title\np cnf 2 1\n1 0\n", "only comments", 2),
        ("p cnf 2 2\n1 2 0\n-1 ", "cut short", 3),
        ("p cnf 20 1\n1 2", "cut short", 2),
        ("p cnf 3 2\n1\n2 0\n-1\n", "cut short", 4),
        ("p wcnf 2 1\n4 1 2", "cut short", 2),
        ("p cnf 20 0\nc p show 1 2", "cut short", 2),
        ("p cnf 2 0\nc MUST MULTIPLY BY 1", "cut short", 2),
        ("p cnf 2 0\nc MUST MULTIPLY BY 1/3 0\n", "weighted", 2),
        ("p pcnf 3 0 2\nvp 1 0\n", "projects on 2", 1),
        ("p cnf 2 0\nc ind 1 x 0\n", "cannot be shown", 2),
        ("p cnf 2 1\nx-1 2\n", "XOR line", 2),
        ("p cnf 2 1\nx-1 3 0\n", "declares 2", 2),
        ("p cnf+ 2 2\n1\n2 >= 1\n1 0\n", "does not end with 0", 3),
        ("p cnf+ 2 1\n1 2 <=\n", "LITERALS <= BOUND", 2),
        ("p knf 2 3\nk 2 1 2 0\n1 0\n", "cut short", 1),
        ("p wcnf+ 2 1 9\n9 1 2 <= 1\n", "among weighted", 2),
        ("* #variable= 2 #constraint= 2\n+1 x1 >= 1 ;\n", "cut short", 1),
        ("* #variable= 1 #constraint= 1\n+1 x2 >= 1 ;\n", "declares 1", 1),
        ("+1 x1 >= 1 ;\n\n+1 x1 +2 x2 >= 1", "cut short", 3),
        ("+1 x1 >= 1 ;\n+1 x1 ~x2 >= 1 ;", "products", 2),
        ("+1 x1 >= 1 ;\n+1.5 x1 >= 1 ;", "whole numbers", 2),
        ("+1 x1 >= 1 ;\n+1 x1 >= 1\n+1 x2 >= 1 ;", "is written", 2),
        ("* #variable= 1 #constraint= 1\nsoft: 6 ;\n[2] +1 x1 >= 1 ;", "soft", 2),
        ("min: +1 x1 ;\nmin: -1 x1 ;\n", "second objective", 2),
        ("p cnf 2 1\na 1 0\ne 2 0\n1 2 0\n", "quantifiers", 2),
        ("p inccnf\n1 2 0\na 1 0\n", "inccnf", 3),
        ("p gcnf 2 1 1\n{1} 1 2 0\n", "p gcnf", 1),
        ("h 1 0\n2 1.5 0\n", "only a clause's weight", 2),
        ("c nothing\n", "neither", None),
        ("made by me\n1 0\n", "not 'made'", 1),
        ("p cnf 2 1\n1 0\n%\n2 0\n", "% ends", 3),
        ("p cnf 2\n1 0\n", "the header must be", 1),
        ("p cnf 9999999999 0\n", "the limit", 1),
        ("c\n2 1\n1 2 0\n", "p cnf", 2),
        ("p cnf 2 0\nc p show 3 0\n", "cannot be shown", 2),
        ("h 1 0\nh 2\nh 3 0\n", "is a 0 missing", 3),
        ("h 1 0\n-2 1 0\n", "weight", 2),
        ("h 1 0\n5 2 1", "cut short", 2),
        ("p wcnf 2 2 9\n9 1 0\n", "cut short", 1),
    ],
)
def test_refusals(text, cause, line):
    with pytest.raises(InputError, match=cause) as raised:
        read(text, "a.cnf")
    assert raised.value.line == line


def test_a_wrong_header_can_be_ignored(tmp_path):
    (path := tmp_path / "a.cnf").write_text("p cnf 2 9\nc ind 3 0\n1 -2 0\n2 3 0\n")
    assert clausework.read(path, ignore_header=True) == Dimacs(3, PLAIN.clauses, show=[3])
    path.write_text("p cnf 4 1\n1 -2 0\n2 3 0\n")
    assert clausework.read(path, ignore_header=True) == PLAIN
    path.write_text("p cnf 4 1\n1 -2 0\n2 3")
    with pytest.raises(InputError, match="cut short"):
        clausework.read(path, ignore_header=True)


def test_clauses_without_a_header_need_their_extension():
    assert read("1 -2 3 0\n" * 4, "a.cnf") == Dimacs(3, [[1, -2, 3]] * 4)
    with pytest.raises(InputError, match=r"no line `p cnf`; --format cnf"):
        read("1 -2 3 0\n" * 4, "a.txt")


def test_three_literals_and_a_zero_are_no_jigsaw_piece():
    assert read("p cnf 3 4\n" + "1 -2 3 0\n" * 4, "a.txt") == Dimacs(3, [[1, -2, 3]] * 4)


@pytest.mark.parametrize(("module", "extension"), [(gzip, "gz"), (lzma, "xz"), (bz2, "bz2")])
def test_packed_files(module, extension, tmp_path, monkeypatch):
    path, packed = tmp_path / f"a.wcnf.{extension}", module.compress(b"3 1 0\n" + b"c\n" * 500)
    path.write_bytes(packed)
    assert clausework.read(path) == Dimacs(1, [], [[1]], [3])
    path.write_bytes(packed[:-9])
    with pytest.raises(InputError, match="cannot unpack"):
        clausework.read(path)
    path.write_bytes(packed)
    monkeypatch.setattr(source, "MAX_FILE_BYTES", 500)
    with pytest.raises(InputError, match="larger than the limit"):
        clausework.read(path)


literals = st.sampled_from([1, 2, 3, 4, -1, -2, -3, -4])
some_clauses = st.lists(st.lists(literals, max_size=3), max_size=4)


@st.composite
def puzzles(draw):
    soft = draw(st.none() | some_clauses)
    weights = [draw(st.sampled_from([0, 1, 2, 5, 2**63])) for _ in soft or ()]
    show = draw(st.none() | st.sets(st.integers(1, 5)).map(sorted))
    factor = draw(st.sampled_from([1, 1, 12]))
    return Dimacs(5, draw(some_clauses), soft, weights, show, factor=factor)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(puzzles())
def test_files_checker_and_counts_agree_with_brute_force(puzzle):
    for name in ("json", "wcnf" if puzzle.optimises else "cnf"):
        assert read(serialise([puzzle], name), f"a.{name}") == puzzle
    costs = {tuple(sorted(x for x in held if x > 0)): c for held, c in oracle.costs(puzzle).items()}
    for bits in range(32):
        candidate = puzzle.assignment(v for v in range(1, 6) if bits >> (v - 1) & 1)
        assert puzzle.check(candidate) == (candidate.chosen in costs)
        assert costs.get(candidate.chosen) in (None, puzzle.cost(candidate))
    for method in ("auto", "sat/as-is"):
        assert run_here(puzzle, method, "count").count == puzzle.factor * len(
            oracle.solutions(puzzle)
        )


def test_the_checker_refuses_a_wrong_cost_and_an_unknown_variable():
    assert WEIGHTED.fault(Assignment((3,), 4)) is None
    assert WEIGHTED.fault(Assignment((3,), 3)) == "it costs 4, not 3"
    assert WEIGHTED.fault(Assignment((3, 4))) == "there is no variable 4"


@pytest.mark.parametrize("method", ["auto", "sat/as-is/glucose4"])
def test_free_variables_are_not_listed(method):
    wide = Dimacs(100, [[1, 2]])
    assert run_here(wide, method, "count").count == 3 * 2**98
    assert run_here(wide, method, "count", limit=10).status == "at-least"


def test_what_minimises_does_not_apply_to_a_decision_problem():
    assert run_here(PLAIN, "sat/as-is/rc2").status == "unsupported"
    outcome = run_here(PLAIN, "sat/as-is/glucose4:strategy=bisection", limit=1)
    assert (outcome.status, outcome.learnt["no_effect"]) == ("solved", "strategy")


def test_a_card_that_the_weights_outgrow_is_reported():
    outcome = run_here(WEIGHTED, "sat/as-is/glucose4:card=seqcounter", limit=1)
    assert (outcome.solutions[0].cost, outcome.learnt["no_effect"]) == (4, "card")


@pytest.mark.parametrize(
    "head",
    [
        "c t wmc\np cnf 2 1\nc p weight 1 0.3 0\n",
        "p wcnf 2 1\nw 1 0.3 0\n",
        "p cnf 2 1\nw\t1\t0.3\n",
        "p cnf 2 1\nc weights 0.3 0.7 1 1\n",
    ],
)
def test_a_weighted_file_is_solved_but_gets_no_plain_count(head, tmp_path):
    (path := tmp_path / "a.cnf").write_text(head + "1 2 0\n")
    puzzle = clausework.read(path)
    assert read(serialise([puzzle], "cnf")) == read(serialise([puzzle], "json")) == puzzle
    assert run_here(puzzle, "auto").status == "solved"
    refused = run_here(puzzle, "auto", "count")
    assert (refused.status, "--ignore-weights" in refused.reason) == ("unsupported", True)
    assert run_here(clausework.read(path, ignore_weights=True), "auto", "count").count == 3


def test_a_projected_count_says_so():
    outcome = run_here(Dimacs(3, [[1, 2, 3]], show=[1]), "sat/as-is", "count")
    assert outcome.summary().startswith("counted: 2 (assignments, projected on 1 of 3 variables)")
    assert outcome.to_json()["projection"] == "1 of 3 variables"
    assert "projection" not in run_here(PLAIN, "sat/as-is", "count").to_json()


def test_a_model_that_stands_for_several_is_not_unique():
    puzzle = Dimacs(1, [[1]], factor=2**20_000)
    assert run_here(puzzle, "sat/as-is", "unique").status == "unsupported"
    assert read(serialise([puzzle], "cnf")) == read(serialise([puzzle], "json")) == puzzle
    assert puzzle.content_digest() != Dimacs(1, [[1]]).content_digest()


def test_a_cost_of_decimal_weights_says_its_scale():
    puzzle = read("h 1 2 0\n0.5 -1 0\n1.25 -2 0\n")
    assert serialise([puzzle], "wcnf") == b"h 1 2 0\n0.50 -1 0\n1.25 -2 0\n"
    (best,) = run_here(puzzle, "auto").solutions
    assert best.to_json() == {"chosen": [1], "cost": 50, "cost_scale": 100}
    assert Assignment.from_json(best.to_json()).to_json() == best.to_json()


@needs_ganak
def test_a_count_may_have_over_4300_digits():
    puzzle = Dimacs(15_000, [[1, -1, *range(2, 15_001)]])
    outcome = run_here(puzzle, "sat/as-is/ganak", "count")
    assert outcome.count == 2**15_000
    assert len(outcome.to_json()["count"]) == 4516
