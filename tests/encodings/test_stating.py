"""What a formula tells its user about the constraints that it wrote or refused."""

from clausework import Builder
from clausework.encodings.shape import chosen_encodings
from clausework.puzzles.dimacs import Dimacs
from tests.support.running import run_here


def test_a_refusal_names_no_line_of_a_shipped_encoding():
    terms = [(2**60 + v, v) for v in range(1, 5)]
    puzzle = Dimacs(4, [], linear=[(terms, "<=", 2**61 + 5)])
    assert run_here(puzzle, "sat/as-is:linear=mdd").reason.startswith("the weights are too large")


def test_a_cardinality_encoding_is_not_shown_as_a_value_of_linear():
    cnf = Builder()
    cnf.at_most([cnf.variable() for _ in range(5)], 2)
    assert [(c["kind"], c["encoding"]) for c in chosen_encodings(cnf)] == [
        ("linear", "auto (seqcounter)")
    ]
