import hashlib
import importlib
import json
import shutil
import time
from dataclasses import replace
from pathlib import Path

import pytest
from pysat.solvers import Solver

import clausework
from clausework import Berlekamp, CheckFailed, InputError, Jigsaw, Nonogram, Unsupported
from clausework.methods.verification import parse_claim
from clausework.puzzles.conventions import Convention
from clausework.puzzles.families import families
from clausework.trust.certificates.searching import prove
from clausework.trust.certificates.statement import counterexample_formula, rules
from clausework.worker.run import Run
from tests.support.data import DATA, needs_data
from tests.support.running import cli, cli_json, run_here
from tests.support.trials import cases_of

STORED = Path(__file__).parent / "certificates"
CERTIFIED = [known.name for known in families() if known.has("certificate_v1")]


def needing(program):
    missing = pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")
    return pytest.param(program, marks=missing)


DRAT_CHECKERS = ["dratify", needing("drat-trim")]
CHECKERS = [*DRAT_CHECKERS, needing("cake_lpr")]


def oracle_of(family):
    return importlib.import_module(f"tests.support.oracles.{family}")


def holds(puzzle, status, solutions=()):
    answer = {"status": status, "solutions": [solution.to_json() for solution in solutions]}
    cnf = counterexample_formula(parse_claim(puzzle, answer))
    with Solver(bootstrap_with=cnf.clauses) as solver:
        return not solver.solve()


def forge(folder, name, content):
    """Change a file and its checksum, as a forger would."""
    (folder / name).write_text(content)
    manifest = json.loads((folder / "certificate.json").read_text())
    manifest["sha256"][name] = hashlib.sha256(content.encode()).hexdigest()
    (folder / "certificate.json").write_text(json.dumps(manifest))


@pytest.fixture
def stored(tmp_path):
    def copy(family):
        folder = Path(shutil.copytree(STORED / f"v1-{family}", tmp_path / family))
        return clausework.read(folder / "puzzle.json"), folder

    return copy


@pytest.mark.parametrize("family", CERTIFIED)
def test_the_formula_has_no_model_exactly_when_the_claim_is_true(family):
    oracle = oracle_of(family)
    for name, puzzle in oracle.SMALL.items():
        total = len(oracle.solutions(puzzle))
        assert holds(puzzle, "unsolvable") == (total == 0), name
        for solution in run_here(puzzle, "auto", limit=4).solutions:
            assert holds(puzzle, "unique", [solution]) == (total == 1), name


@pytest.mark.parametrize("family", ["nonogram", "jigsaw"])
def test_the_formula_agrees_with_brute_force_on_the_audits_puzzles(family):

    for case in cases_of(family):
        if case.exhaustive:
            total = len({Convention(case.puzzle).identity(solution) for solution in case.solutions})
            assert holds(case.puzzle, "unsolvable") == (total == 0), case
            for solution in case.solutions[:2]:
                assert holds(case.puzzle, "unique", [solution]) == (total == 1), case


def test_only_the_best_switches_are_optimal():
    oracle = oracle_of("berlekamp")
    for name, puzzle in oracle.SMALL.items():
        for switches in oracle.reachable(puzzle):
            on = [i for i, pressed in enumerate(switches) if pressed]
            rows = [i for i in on if i < puzzle.height]
            solution = puzzle.press(rows, [i - puzzle.height for i in on[len(rows) :]])
            best = solution.lit == oracle.optimum(puzzle)
            assert holds(puzzle, "optimal", [solution]) == best, name
            alone = best and len(oracle.solutions(puzzle)) == 1
            assert holds(puzzle, "unique", [solution]) == alone, name


@pytest.mark.parametrize("checker", CHECKERS)
@pytest.mark.parametrize("family", CERTIFIED)
def test_what_is_written_verifies(family, checker, tmp_path):
    for name, puzzle in list(oracle_of(family).SMALL.items())[::2]:
        task = clausework.unique if len(name) % 3 else clausework.solve
        outcome = task(puzzle, proof=tmp_path)
        result = clausework.verify(puzzle, tmp_path, checker=checker)
        assert result.valid, (name, result.reason)
        assert result.reason.startswith(outcome.status)
        needs_proof = outcome.status in ("unique", "unsolvable") or puzzle.optimises
        assert len(list(tmp_path.glob("proof.[dl]rat"))) == 2 * needs_proof


@pytest.mark.parametrize("checker", DRAT_CHECKERS)
@pytest.mark.parametrize("folder", sorted(STORED.glob("v1-*")), ids=lambda folder: folder.name)
def test_stored_certificates_verify_for_ever(folder, checker):
    result = clausework.verify(folder / "puzzle.json", folder, checker=checker)
    assert (result.valid, result.reason) == (True, f"unique, by a proof that {checker} accepts")


def test_version_1_writes_the_same_clauses_for_every_field():
    puzzles = [
        Nonogram([[1, 1], [9]], [[1], [1], [2]]),
        Jigsaw(1, 2, [(0, 0, 0, 1), (0, 1, 0, 0)], "equal", "uniform", fixed=[(0, 1, 1, 2)]),
        Jigsaw(2, 1, [(1, 2, 3, 4), (-3, 2, -1, 4)], rim="free", rotate=False),
        Berlekamp(["101", "001"]),
    ]
    claims = [parse_claim(puzzle, {"status": "unsolvable"}) for puzzle in puzzles]
    formulas = b"".join(counterexample_formula(claim).dimacs() for claim in claims)
    assert hashlib.sha256(formulas).hexdigest()[:16] == "d35d0c6716d715f7"


@pytest.mark.parametrize("name", ["puzzle.json", "solution.json", "formula.cnf", "proof.drat"])
def test_a_changed_or_missing_file_is_rejected(stored, name):
    puzzle, folder = stored("nonogram")
    (folder / name).write_bytes(b" " + (folder / name).read_bytes())
    assert clausework.verify(puzzle, folder).reason.startswith(f"{name} was changed")
    (folder / name).unlink()
    assert clausework.verify(puzzle, folder).reason == f"{name} is missing"


def test_other_line_ends_and_labels_change_nothing(stored):
    puzzle, folder = stored("jigsaw")
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert clausework.verify(replace(puzzle, names=list("abcdef")), folder)


def test_another_puzzle_is_rejected(stored):
    puzzle, folder = stored("berlekamp")
    for other, cause in [
        (replace(puzzle, presses=None), "differs in presses (3, but here not set)"),
        (replace(puzzle, board=puzzle.board[::-1]), "differs in board"),
        (Nonogram([[1]], [[1]]), "is for a berlekamp, not a nonogram"),
    ]:
        result = clausework.verify(other, folder)
        assert result.valid is False
        assert cause in result.reason


@pytest.mark.parametrize("checker", DRAT_CHECKERS)
@pytest.mark.parametrize(
    "proof", ["", "0\n", "1 2\n0\n", "- 0\n0\n", "d 1 0\n-1 0\n0\n", "x 0\n0\n"]
)
def test_a_forged_proof_is_rejected(stored, checker, proof):
    puzzle, folder = stored("berlekamp")
    forge(folder, "proof.drat", proof)
    assert clausework.verify(puzzle, folder, checker=checker).valid is False


def test_a_forged_formula_is_rejected_although_its_proof_is_valid(stored):
    puzzle, folder = stored("nonogram")
    forge(folder, "formula.cnf", "p cnf 1 2\n1 0\n-1 0\n")
    forge(folder, "proof.drat", "0\n")
    assert "is not the formula of this puzzle" in clausework.verify(puzzle, folder).reason


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"status": "unsolvable"}, "shows 1 solutions"),
        ({"status": "unsolvable", "solutions": []}, "is not the formula"),
        ({"status": "multiple"}, "shows 1 solutions"),
        ({"status": "unknown"}, "no certificate shows unknown"),
        ({"status": "optimal"}, "no certificate shows optimal"),
        ({"solutions": [{"grid": ["1"]}]}, "the checker rejected"),
        ({"solutions": [{"grid": 7}]}, "damaged"),
        ({"convention": "boards"}, "damaged"),
        ({"presses": 1}, "damaged"),
    ],
)
def test_a_forged_claim_is_rejected(stored, change, cause):
    puzzle, folder = stored("nonogram")
    answer = json.loads((folder / "solution.json").read_text())
    forge(folder, "solution.json", json.dumps(answer | change))
    result = clausework.verify(puzzle, folder)
    assert result.valid is False
    assert cause in result.reason


def test_a_damaged_a_newer_and_a_missing_manifest(stored):
    puzzle, folder = stored("nonogram")
    manifest = folder / "certificate.json"
    intact = json.loads(manifest.read_text())
    for damaged in (
        "{",
        "[]",
        json.dumps(intact | {"version": "os"}),
        json.dumps(intact | {"sha256": {}}),
    ):
        manifest.write_text(damaged)
        assert clausework.verify(puzzle, folder).valid is False
    manifest.write_text(json.dumps(intact | {"version": 99}))
    with pytest.raises(InputError, match="not 99"):
        clausework.verify(puzzle, folder)
    manifest.unlink()
    with pytest.raises(InputError, match="not a certificate"):
        clausework.verify(puzzle, folder)


def test_a_wrong_answer_gets_no_certificate(tmp_path):
    answer = {"status": "unique", "solutions": [{"grid": ["10", "01"]}]}
    with pytest.raises(CheckFailed, match="a SAT solver refutes that"):
        prove(parse_claim(Nonogram([[1], [1]], [[1], [1]]), answer), None, tmp_path, Run())


def test_a_field_that_the_version_does_not_know_is_refused():
    class Toroidal(Nonogram):
        def to_fields(self):
            return super().to_fields() | {"wraps": True}

    with pytest.raises(Unsupported, match="cannot cover wraps"):
        rules(Toroidal([[1]], [[1]]))


def test_what_a_certificate_cannot_show_is_refused_and_no_file_is_lost(tmp_path):
    with pytest.raises(InputError, match="list of solutions"):
        clausework.solve("example:jigsaw", all=True, proof=tmp_path)
    (tmp_path / "puzzle.json").write_text("mine")
    with pytest.raises(InputError, match="would overwrite"):
        clausework.unique("example:jigsaw", proof=tmp_path)
    with pytest.raises(InputError, match="cannot make the folder"):
        clausework.unique("example:jigsaw", proof=tmp_path / "puzzle.json")
    assert (tmp_path / "puzzle.json").read_text() == "mine"


def test_uniqueness_is_that_of_the_convention(tmp_path):
    found = clausework.unique("example:jigsaw", convention="labelled", proof=tmp_path)
    assert found.status == "multiple"
    assert clausework.verify("example:jigsaw", tmp_path).reason.startswith("multiple (labelled),")
    assert clausework.unique("example:jigsaw", proof=tmp_path).status == "unique"
    answer = json.loads((tmp_path / "solution.json").read_text())
    forge(tmp_path, "solution.json", json.dumps(answer | {"convention": "labelled"}))
    assert "stand for 24" in clausework.verify("example:jigsaw", tmp_path).reason


def test_the_time_limit_stops_the_prover(tmp_path):
    # One border piece too few is plain to see, and a pigeonhole formula to refute.
    puzzle = clausework.generate("jigsaw", "12x12", seed=1)
    pieces = list(puzzle.pieces)
    pieces[[piece.count(0) for piece in pieces].index(1)] = (1, 1, 1, 1)
    outcome = clausework.solve(replace(puzzle, pieces=pieces), proof=tmp_path, timeout=0.5)
    assert (outcome.status, outcome.reason) == ("unknown", "timeout")
    assert outcome.learnt["unproved"] == "unsolvable"
    assert not list(tmp_path.iterdir())


def test_the_time_limit_stops_the_checker(tmp_path, monkeypatch):
    program = tmp_path / "drat-trim"
    program.write_text(f"#!/bin/sh\n{shutil.which('sleep')} 600\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    folder, start = STORED / "v1-nonogram", time.monotonic()
    assert clausework.verify(folder / "puzzle.json", folder, timeout=0.5).valid is None
    assert time.monotonic() - start < 300


def test_the_commands(tmp_path):
    assert cli_json("unique", "example:nonogram", "--proof", tmp_path)["proof"] == str(tmp_path)
    assert cli_json("verify", "example:nonogram", tmp_path)["valid"] is True
    (tmp_path / "proof.drat").write_text("")
    done = cli("verify", "example:nonogram", tmp_path)
    assert (done.returncode, done.stdout.split(":")[0]) == (1, "invalid")


@needs_data
@pytest.mark.parametrize(
    "number",
    [1, 6, 23]
    + [
        pytest.param(n, marks=pytest.mark.full) for n in (16, 21, 27, 65, 436, 529, 803, 1611, 6574)
    ],
)
def test_the_survey_puzzles_are_certified_unique(number, tmp_path):
    puzzle = DATA / "nonogram" / "wolter" / f"webpbn-{number:05}.non"
    assert clausework.unique(puzzle, proof=tmp_path).status == "unique"
    assert clausework.verify(puzzle, tmp_path, checker="dratify").reason.startswith("unique, by")


def test_the_verdict_on_an_answer_names_the_presses_that_it_chose():
    board, method = Berlekamp(["11", "11"]), "sat/per-bulb"
    answer = clausework.solve(board, method, presses=0).to_json()
    assert clausework.verify(board, answer, method).reason.endswith(
        "presses 0 as the answer has it"
    )
    assert "presses" not in clausework.verify(board, answer, method, presses=0).reason
