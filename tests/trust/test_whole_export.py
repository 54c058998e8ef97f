"""OPB and SMT-LIB files keep constraints whole; other solvers answer, and `decode` reads that."""

import os
from dataclasses import dataclass
from itertools import product

import pytest
import z3

import clausework
from clausework.encodings.dimacs import as_is
from clausework.encodings.known_encodings import Encoded
from clausework.puzzles.dimacs import opb
from clausework.puzzles.files.source import Source
from clausework.trust.export.clausal import WHOLE_IN_OPB, opb_text
from tests.encodings.test_models import models, random_model
from tests.support.running import run_here
from tests.trust.test_outside_programs import answer


@pytest.fixture
def shop():
    """Three jobs on one machine, which may start before the time 0."""

    @clausework.family("shop")
    @dataclass(frozen=True)
    class Shop:
        lengths: tuple

        def domains(self):
            return dict.fromkeys(range(3), range(-4, 6))

        def fault(self, start):
            busy = [start[j] + t for j, length in enumerate(self.lengths) for t in range(length)]
            return "two jobs overlap" if len(set(busy)) < len(busy) else None

        def cost(self, start):
            return 3 * start[0] + start[1] - start[2]

    @clausework.encoding("shop", "starts")
    def starts(puzzle, cnf):
        start = cnf.integers("start", puzzle.domains())
        with cnf.group("distinct", redundant=True):
            cnf.all_different(start.values())
        for i, j in ((0, 1), (0, 2), (1, 2)):
            cnf.require(start[i] + puzzle.lengths[i] <= start[j], when=(first := cnf.variable()))
            cnf.require(start[j] + puzzle.lengths[j] <= start[i], when=-first)
        cnf.minimise(puzzle.cost(start))
        return start

    @clausework.encoding("shop", "terms", kind="z3")
    def terms(puzzle, smt):
        start = smt.integers("start", puzzle.domains())
        for i, j in ((0, 1), (0, 2), (1, 2)):
            gap = smt.term(start[j] - start[i])
            smt.require(z3.Or(gap >= puzzle.lengths[i], -gap >= puzzle.lengths[j]))
        smt.minimise(puzzle.cost(start))
        smt.on_bound(lambda more, bound: more.require(3 * start[0] - 9 <= bound))
        return start

    puzzle = Shop((3, 1, 2))
    costs = [puzzle.cost(s) for s in product(range(-4, 6), repeat=3) if not puzzle.fault(s)]
    return puzzle, min(costs), costs.count(min(costs))


def test_opb_has_the_models_of_the_formula():
    for seed in range(int(os.environ.get("SEEDS", 15))):
        cnf, integers, expected = random_model(seed, whole=WHOLE_IN_OPB)
        (read,) = opb.read(Source("f.opb", opb_text(Encoded(cnf, None), []).encode()))
        again = clausework.Builder()
        as_is(read, again)
        assert sorted(models(again.clauses(), again, integers)) == sorted(expected), seed


@pytest.mark.parametrize("program", ["sat4j", "clasp"])
def test_a_pseudo_boolean_solver(shop, program, tmp_path):
    puzzle, least, _ = shop
    export = clausework.encode(puzzle, "starts:drop=distinct", path := tmp_path / "f.opb")
    assert export.stats["whole_constraints"] == 6
    outcome = clausework.decode(puzzle, "starts:drop=distinct", answer(program, path))
    assert (outcome.status, outcome.solutions[0].cost) == ("optimal", least)


@pytest.mark.parametrize("keep_integers", [False, True])
def test_an_smt_solver(shop, keep_integers, tmp_path):
    (puzzle, least, _), printed = shop, tmp_path / "f.out"
    for bound, status in ((least - 1, "unknown"), (least, "solved")):
        options = {"to": "smt2", "bound": bound, "keep_integers": keep_integers}
        text = clausework.encode(puzzle, "starts", **options).text
        assert "distinct" in text
        assert "(get-value (int!0 int!1 int!2))" in text
        context, asked = z3.Context(), text if bound == least else text.partition("(get-value")[0]
        printed.write_text(z3.Z3_eval_smtlib2_string(context.ref(), asked))
        outcome = clausework.decode(puzzle, "starts", printed)
        assert outcome.status == status
    assert outcome.solutions[0].cost == least
    printed.write_text(printed.read_text().partition("(int!2")[0])
    with pytest.raises(clausework.InputError, match="cut short"):
        clausework.decode(puzzle, "starts", printed)


def test_a_named_encoding_is_written_out(shop):
    assert (
        "whole_constraints" not in clausework.encode(shop[0], "starts:linear=mdd", to="opb").stats
    )


@pytest.mark.parametrize("engine", ["z3", "z3:strategy=bisection", "minicard", "cpsat"])
def test_the_engines_agree(shop, engine):
    puzzle, least, count = shop
    pytest.importorskip("ortools" if engine == "cpsat" else "z3")
    method = f"sat/starts:drop=distinct/{engine}:constraints=native"
    assert run_here(puzzle, method, "count", seed=2).count == count
    assert run_here(puzzle, method, limit=1).solutions[0].cost == least


@pytest.mark.parametrize("engine", ["z3", "z3:strategy=linear", "cvc5", "bitwuzla"])
def test_z3_terms_and_bound_clauses_on_whole_integers(shop, engine):
    puzzle, _, count = shop
    pytest.importorskip(engine.partition(":")[0])
    outcome = run_here(puzzle, f"z3/terms/{engine}:constraints=native", "count", seed=1)
    assert (outcome.count, outcome.stats["variables"]) == (count, 0)
