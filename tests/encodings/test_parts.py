"""A formula in parts, and bound clauses, in users' encodings."""

from itertools import product

import pytest
from pysat.formula import CNF
from pysat.solvers import Solver

import clausework
from clausework.encodings.builder import Builder
from clausework.errors import InputError
from clausework.methods.names import resolve
from clausework.trust.auditing.auditor import check_cases
from clausework.trust.auditing.correctness import Subject
from clausework.trust.auditing.report import COMPLETE
from clausework.trust.auditing.trials import Case
from clausework.worker.run import Request, Run
from tests.support.running import run_here

BOARDS = [clausework.generate("berlekamp", size, seed) for seed, size in enumerate(["4x5", "5x4"])]


def by_first_switches(puzzle, cnf, slack=0, parts=4, weak=False):
    """A part for each setting of two switches, and the whole bound as bound clauses."""
    rows, columns = cnf.include("per-bulb", puzzle, symmetry_breaking=False)
    lit = cnf.weighted_objective.literals[: 3 if weak else None]
    for signs in list(product((1, -1), repeat=2))[:parts]:
        with cnf.part(str(signs)):
            with cnf.group("two switches"):
                cnf.extend([[signs[0] * rows[0], -cnf.true], [signs[1] * columns[0]]])
            with cnf.group("few lit", redundant=True):
                cnf.on_bound(lambda cnf, bound: cnf.at_most(lit, bound + slack))
    return rows, columns


@pytest.fixture(autouse=True)
def registered():
    clausework.encoding("berlekamp", "split")(by_first_switches)
    clausework.encoding("berlekamp", "split", kind="z3", engine="z3:strategy=linear")(
        by_first_switches
    )


@pytest.mark.parametrize(
    ("method", "no_effect"),
    [
        ("sat/split", None),
        ("sat/split:weak=true/glucose4", None),
        ("sat/split:weak=true/glucose4:strategy=bisection:card=seqcounter", None),
        ("sat/split:weak=true/kissat404:strategy=bisection", None),
        ("sat/split/rc2", "bound-clauses"),
        ("z3/split:weak=true", None),
        ("z3/split:strategy=bisection", None),
        ("z3/split:strategy=optimize", "bound-clauses"),
    ],
)
def test_every_engine_agrees_with_brute_force(method, no_effect):
    for seed, board in enumerate([*BOARDS, BOARDS[0].with_settings(presses=3)]):
        expected = run_here(board, "textbook/brute-force", "count")
        found = run_here(board, method, "count", seed=seed)
        assert (found.count, found.solutions[0].lit) == (expected.count, expected.solutions[0].lit)
        assert found.learnt.get("no_effect") == no_effect


@pytest.mark.parametrize("engine", ["cadical195", "ganak"])
def test_overlapping_parts_of_a_puzzle_without_a_cost_count_once(engine):
    if engine == "ganak":
        pytest.importorskip("pyganak")

    @clausework.encoding("nonogram", "overlapping")
    def overlapping(puzzle, cnf):
        black = cnf.include("block-position", puzzle)
        first = next(iter(cnf.named("black").values()))
        for name, clauses in {"none": [[]], "black": [[first]], "all": []}.items():
            with cnf.part(name):
                cnf.extend(clauses)
        return black

    rooks = clausework.Nonogram(rows=[[1]] * 3, columns=[[1]] * 3)
    assert run_here(rooks, f"sat/overlapping/{engine}", "count").count == 6


@pytest.mark.parametrize("strategy", ["linear", "bisection"])
def test_counters_add_up_and_lower_bounds_hold_for_the_whole(strategy):
    board, sent = clausework.generate("berlekamp", 7, 3), []
    method = resolve(f"sat/split/glucose4:strategy={strategy}", "berlekamp")
    best = next(method.solutions(board, Run(Request(), lambda *report: sent.append(report))))
    conflicts = [
        said["conflicts"] for kind, said in sent if kind == "stats" and "conflicts" in said
    ]
    assert conflicts == sorted(conflicts)
    assert conflicts[-1] > 0
    assert max(said["lower_bound"] for kind, said in sent if kind == "learnt") == best.lit
    assert best.lit == run_here(board, "textbook/row-sets").solutions[0].lit


def audited(name, drop=()):
    cases = [Case(board, list(run_here(board, "textbook/row-sets").solutions)) for board in BOARDS]
    *_, found = check_cases(Subject(resolve(name, "berlekamp"), drop), cases, (COMPLETE,))
    return found.counterexample


@pytest.mark.parametrize("kind", ["sat", "z3"])
def test_the_audit_finds_a_tight_bound_and_a_missing_part(kind):
    tight = audited(f"{kind}/split:slack=-1")
    assert "at the bound" in tight.reason
    assert "few lit" in tight.groups
    assert audited(f"{kind}/split:slack=-1", drop=["few lit"]) is None
    assert "two switches" in audited(f"{kind}/split:parts=1").groups


def test_the_audit_names_an_unsound_part():
    @clausework.encoding("berlekamp", "free-lunch")
    def free_lunch(puzzle, cnf):
        rows, columns = cnf.block("r", range(puzzle.height)), cnf.block("c", range(puzzle.width))
        cnf.minimise(lit := cnf.block("lit", range(puzzle.height * puzzle.width)))
        with cnf.part("dear"):
            cnf.extend([bulb] for bulb in lit)
        with cnf.part("free"):
            pass
        return rows, columns

    assert (
        "in the part 'free'"
        in clausework.audit("berlekamp", "free-lunch", quick=True).counterexample.reason
    )


def test_an_export_is_the_disjunction_with_its_bound_clauses(tmp_path):
    board = BOARDS[0]
    optimum = run_here(board, "textbook/row-sets").solutions[0].lit

    def model(name, bound):
        export = clausework.encode(board, name, to="cnf", bound=bound)
        with Solver(bootstrap_with=CNF(from_string=export.text)) as solver:
            return solver.solve() and solver.get_model()

    assert not model("sat/split", optimum - 1)
    assert not model("sat/split:slack=-1", optimum)
    (answer := tmp_path / "out").write_text(
        f"s SATISFIABLE\nv {' '.join(map(str, model('sat/split', optimum)))} 0\n"
    )
    assert clausework.decode(board, "sat/split", answer).solutions[0].lit == optimum
    plain, bounded = (clausework.encode(board, "sat/split", bound=b).stats for b in (None, optimum))
    assert plain["parts"] == 4
    assert bounded["clauses"] == plain["clauses"] + bounded["counter_clauses"]


def test_a_part_keeps_its_own_order_of_decisions():
    cnf = Builder()
    a, b, c = cnf.block("x", "abc")
    cnf.branch([a])
    for literal in (b, c):
        with cnf.part(str(literal)):
            cnf.branch([literal])
    assert [cnf.only(part).decision_order for part in cnf.parts] == [[a, b], [a, c]]


def test_misuse_is_refused():
    cnf = Builder()
    x = cnf.variable()
    with cnf.part("outer"):
        with pytest.raises(InputError, match="within another"), cnf.part("inner"):
            pass
        with pytest.raises(InputError, match="one objective"):
            cnf.minimise([x])
    cnf.on_bound(lambda other, bound: cnf.add([x]))
    with pytest.raises(InputError, match=r"test_parts.py:\d+: .* the builder that it gets"):
        cnf.flat(1)
