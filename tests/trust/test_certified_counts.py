import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clausework
from clausework import InputError, Nonogram, Unsupported
from clausework.puzzles.files.dimacs_writer import dimacs_text
from clausework.solvers.engines import lrat
from clausework.solvers.engines.proofs import refutation
from clausework.trust.certificates import proving
from clausework.worker.client import Result
from tests.support.running import cli, cli_json
from tests.trust.test_certificates import CERTIFIED, CHECKERS, STORED, forge, needing, oracle_of

PERMUTATIONS = Nonogram([[1]] * 3, [[1]] * 3)


def rewrite(folder, **changes):
    answer = json.loads((folder / "solution.json").read_text())
    changed = {key: change(answer[key]) for key, change in changes.items()}
    forge(folder, "solution.json", json.dumps(answer | changed))


@pytest.mark.parametrize("family", CERTIFIED)
def test_certified_counts_are_those_of_brute_force(family, tmp_path):
    oracle = oracle_of(family)
    for name, puzzle in list(oracle.SMALL.items())[1::3]:
        for convention in {puzzle.conventions[0], puzzle.conventions[-1]}:
            total = len(oracle.solutions(puzzle, convention))
            counted = clausework.count(puzzle, convention=convention, proof=tmp_path)
            assert (counted.status, counted.count) == ("counted", total), name
            result = clausework.verify(puzzle, tmp_path)
            assert result.reason.startswith(f"counted: {total} ({convention}), by a proof"), name


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"count": lambda _: "7"}, "stand for 6"),
        ({"count": lambda _: "5"}, "shows 6 solutions"),
        ({"count": lambda _: "5", "solutions": lambda s: s[1:]}, "is not the formula"),
        ({"count": lambda _: "7", "solutions": lambda s: s + s[:1]}, "twice"),
        ({"count": lambda _: "7", "status": lambda _: "at-least"}, "stand for 6"),
    ],
)
def test_a_forged_count_is_rejected(tmp_path, changes, cause):
    clausework.count(PERMUTATIONS, proof=tmp_path)
    rewrite(tmp_path, **changes)
    result = clausework.verify(PERMUTATIONS, tmp_path)
    assert result.valid is False
    assert cause in result.reason


def test_too_many_solutions_are_refused_but_a_limit_is_certified(tmp_path, monkeypatch):
    monkeypatch.setattr(proving, "MAX_SOLUTIONS", 5)
    with pytest.raises(Unsupported, match="over 5 solutions"):
        clausework.count(PERMUTATIONS, proof=tmp_path)
    assert not list(tmp_path.iterdir())
    assert clausework.count(PERMUTATIONS, limit=4, proof=tmp_path).status == "at-least"
    assert clausework.verify(PERMUTATIONS, tmp_path).reason.startswith("at-least: 4 (grids)")


def test_a_limit_needs_only_the_solutions_that_reach_it(tmp_path, monkeypatch):
    puzzle = clausework.read("example:berlekamp").with_settings(presses=3)
    monkeypatch.setattr(proving, "MAX_SOLUTIONS", 1)
    counted = clausework.count(puzzle, convention="switch-sets", limit=2, proof=tmp_path)
    assert (counted.status, counted.count) == ("at-least", 2)
    assert clausework.verify(puzzle, tmp_path)


def test_a_count_that_is_stopped_keeps_what_it_had_listed(tmp_path, monkeypatch):
    many = Nonogram([[1]] * 12, [[1]] * 12)
    listing = clausework.count(many, "sat/order", max_conflicts=100, proof=tmp_path)
    assert (listing.reason, listing.solutions) == ("exhausted", ())
    assert listing.learnt["at_least"] > 1
    monkeypatch.setattr(proving, "run_stoppably", lambda *job: Result(None, "timeout"))
    unproved = clausework.count(PERMUTATIONS, proof=tmp_path)
    assert (unproved.status, unproved.count, unproved.learnt["at_least"]) == ("unknown", None, 6)


def test_the_commands_keep_to_the_certificates_convention(tmp_path):
    arguments = ("example:jigsaw", "--convention", "labelled")
    assert cli_json("count", *arguments, "--proof", tmp_path)["count"] == "24"
    assert cli_json("verify", *arguments, tmp_path)["valid"] is True
    done = cli("verify", "example:jigsaw", tmp_path, "--convention", "distinct")
    assert (done.returncode, "labelled" in done.stderr) == (2, True)


@pytest.mark.parametrize("checker", CHECKERS)
@pytest.mark.parametrize("folder", sorted(STORED.glob("v2-*")), ids=lambda folder: folder.name)
def test_stored_counts_verify_for_ever(folder, checker):
    result = clausework.verify(folder / "puzzle.json", folder, checker=checker)
    assert result.reason == f"counted: 6 (grids), by a proof that {checker} accepts"


LITERALS = st.integers(1, 6).flatmap(lambda v: st.sampled_from([v, -v]))


@pytest.mark.parametrize("engine", lrat.TRACERS)
@given(st.lists(st.lists(LITERALS, min_size=1, max_size=3), min_size=25, max_size=60))
def test_the_hints_of_an_lrat_proof_are_unit_in_turn(engine, clauses):
    with lrat.tracing_solver(engine) as solver:
        for given_so_far, clause in enumerate(clauses):  # as in a descent
            if not solver.solve([clause[0]]):
                lrat.note_failed_assumption(solver, given_so_far)
            solver.add_clause(clause)
        if solver.solve():
            return
        lrat.flush(solver)
        (trace := solver.solver.prfile).seek(0)
        proof = refutation(dimacs_text(6, clauses).encode(), trace)
    known = dict(enumerate(clauses, 1))
    for number, *words, _ in map(str.split, proof.lrat.decode().splitlines()):
        if words[0] == "d":
            for deleted in words[1:]:
                del known[int(deleted)]
            continue
        numbers = list(map(int, words))
        lemma, (*units, conflict) = numbers[: numbers.index(0)], numbers[numbers.index(0) + 1 :]
        false = set(lemma)
        for hint in units:
            [forced] = set(known[hint]) - false
            false.add(-forced)
        assert set(known[conflict]) <= false
        known[int(number)] = lemma
    assert lemma == []


@pytest.mark.parametrize("checker", [needing("cake_lpr")])
def test_cake_lpr_is_preferred_and_rejects_a_truncated_proof(checker, tmp_path):
    clausework.count(PERMUTATIONS, proof=tmp_path)
    assert checker in clausework.verify(PERMUTATIONS, tmp_path).reason
    lines = (tmp_path / "proof.lrat").read_text().splitlines(keepends=True)
    forge(tmp_path, "proof.lrat", "".join(lines[:-1]))
    assert clausework.verify(PERMUTATIONS, tmp_path).valid is False


@pytest.mark.parametrize(
    ("script", "valid"),
    [
        ("echo s VERIFIED UNSAT", True),
        ("echo c empty clause not derived at end of proof >&2", False),
        ("echo c not s VERIFIED UNSAT", False),
        ("echo CakeML heap space exhausted. >&2; exit 1", None),
    ],
)
def test_only_the_verdict_line_of_cake_lpr_counts(script, valid, tmp_path, monkeypatch):
    (tmp_path / "cake_lpr").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "cake_lpr").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert clausework.verify(PERMUTATIONS, STORED / "v2-nonogram").valid is valid
    old = shutil.copytree(STORED / "v1-nonogram", tmp_path / "old")
    assert clausework.verify(old / "puzzle.json", old).reason.endswith("dratify accepts")
    with pytest.raises(InputError, match="version 1 certificate lacks"):
        clausework.verify(old / "puzzle.json", old, checker="cake_lpr")


def test_a_formula_that_is_too_large_does_not_lose_the_answer(tmp_path, monkeypatch):
    def refuse(*job):
        raise Unsupported("a certificate's formula is limited")

    monkeypatch.setattr(proving, "run_stoppably", refuse)
    counted = clausework.count(PERMUTATIONS, "sat/order", proof=tmp_path)
    assert (counted.status, counted.reason) == ("unknown", "a certificate's formula is limited")
    assert (counted.learnt["unproved"], counted.learnt["at_least"]) == ("counted", 6)
    best = clausework.solve("example:berlekamp", proof=tmp_path)
    assert (best.learnt["unproved"], best.solutions[0].lit) == ("optimal", 1)
