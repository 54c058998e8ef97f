"""Solutions, optima and counts through a simplifier, against brute force."""

import importlib
import shutil
from itertools import product
from random import Random

import pytest

import clausework
from clausework import Berlekamp, Nonogram
from clausework.errors import InputError
from clausework.methods.names import resolve
from tests.support.running import run_here

#: It splits each long clause by a new variable.
MOCK = """
import sys
header, *lines = sys.stdin.read().splitlines()
top, clauses = int(header.split()[2]), []
for clause in (line.split()[:-1] for line in lines):
    if len(clause) > 2:
        top += 1
        clauses += [[*clause[:2], top], [-top, *clause[2:]]]
    else:
        clauses.append(clause)
if "lose" in sys.argv:
    clauses = clauses[:1]
print("c split\\np cnf", top, len(clauses) + ("cut-7" in sys.argv))
for clause in clauses:
    print(*clause, 0)
"""
ENGINES = ["cadical195", "ganak"] if importlib.util.find_spec("pyganak") else ["cadical195"]
SIMPLIFIERS = [
    "pysat",
    pytest.param("mock", marks=pytest.mark.full),
    pytest.param(
        "sbva",
        marks=[pytest.mark.full, pytest.mark.skipif(not shutil.which("sbva"), reason="no sbva")],
    ),
]
PERMUTATIONS = Nonogram([[1]] * 3, [[1]] * 3)


@pytest.fixture(autouse=True)
def _mock(put_on_path):
    put_on_path("mock", MOCK, "-S")


@pytest.mark.parametrize("simplifier", SIMPLIFIERS)
@pytest.mark.parametrize(
    ("family", "encoding"),
    [
        ("nonogram", "automaton"),
        ("jigsaw", "tiles:symmetry-breaking=true"),
        ("berlekamp", "per-bulb"),
        ("berlekamp", "prefix-bounds"),
        ("dimacs", "as-is"),
    ],
)
def test_counts_in_every_convention(family, encoding, simplifier):
    oracle = importlib.import_module(f"tests.support.oracles.{family}")
    puzzles = list(oracle.SMALL.values())
    for seed, puzzle in enumerate(puzzles[:: 3 if simplifier == "pysat" else 1]):
        for convention, engine in product(puzzle.conventions, ENGINES):
            method = f"sat/{encoding}:simplifier={simplifier}/{engine}"
            outcome = run_here(puzzle, method, "count", convention=convention, seed=seed % 3)
            expected = ("counted", len(oracle.solutions(puzzle, convention)))
            assert (outcome.status, outcome.count) == expected, (puzzle, method, outcome.reason)


@pytest.mark.parametrize("flags", ["", "rounds=3 block=true cover=true", "elim=false"])
def test_eliminated_variables_are_restored(flags, tmp_path):
    """The checker of a DIMACS file reads the variables that are not shown, too."""
    for seed in range(12):
        rng = Random(seed)
        sizes = rng.choices((1, 2, 3), (1, 10, 10), k=rng.randint(4, 18))
        clauses = [[v * rng.choice((1, -1)) for v in rng.sample(range(1, 10), n)] for n in sizes]
        shown = rng.sample(range(1, 10), 3)
        lines = [" ".join(map(str, [*numbers, 0])) for numbers in (["c p show", *shown], *clauses)]
        (path := tmp_path / "formula.cnf").write_text("\n".join([f"p cnf 9 {len(sizes)}", *lines]))
        every = map(set, product(*((v, -v) for v in range(1, 10))))
        models = [model for model in every if all(model.intersection(c) for c in clauses)]
        expected = len({frozenset(model.intersection(shown)) for model in models})
        for engine in ENGINES:
            method = f"sat/as-is:simplifier=pysat:simplifier-flags={flags}/{engine}"
            outcome = run_here(clausework.read(path), method, "count", seed=seed % 2)
            assert (outcome.status, outcome.count) == ("counted", expected), (seed, outcome.reason)


def test_a_declared_order_survives():
    board = clausework.generate("jigsaw", 3, 1)
    plain, simplified = (
        run_here(board, f"sat/edge-labels{option}/cadical195:branching=declared", seed=4)
        for option in ("", ":simplifier=pysat")
    )
    assert len(plain.solutions) > 1
    assert plain.solutions == simplified.solutions


def test_the_name_and_the_row():
    method = resolve("sat/order:simplifier=pysat", "nonogram")
    assert method.name == "sat/order:simplifier=pysat/cadical195"
    assert method.columns["options"] == "simplifier=pysat"
    outcome = run_here(PERMUTATIONS, method, "encode")
    assert 0 < outcome.stats["simplified_clauses"] < outcome.stats["clauses"]
    assert 9 <= outcome.stats["simplified_variables"] < outcome.stats["variables"]
    assert "no_effect" not in outcome.learnt
    idle = run_here(PERMUTATIONS, "sat/order:simplifier-flags=-n")
    assert idle.learnt["no_effect"] == "simplifier-flags"


def test_a_program_may_add_variables():
    outcome = run_here(Berlekamp(["100", "010", "001"]), "sat/per-bulb:simplifier=mock", "count")
    assert (outcome.count, outcome.solutions[0].lit) == (3, 2)
    assert outcome.stats["simplified_variables"] > outcome.stats["variables"]


@pytest.mark.parametrize(
    ("flags", "reason"), [("lose", "lost the clause"), ("cut-{seed}", "printed no whole CNF")]
)
def test_a_program_that_changes_the_formula_gives_no_answer(flags, reason):
    outcome = run_here(PERMUTATIONS, f"sat/order:simplifier=mock:simplifier-flags={flags}", seed=7)
    assert not outcome.status.answered
    assert reason in outcome.reason


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("sat/order:simplifier=pysta", "pysat"),
        ("sat/order:simplifier=pysat:simplifier-flags=rouds=2", "rounds"),
        ("z3/block-start:simplifier=pysat", "unknown"),
    ],
)
def test_bad_names(name, message):
    with pytest.raises(InputError, match=message):
        resolve(name, "nonogram")


@pytest.mark.parametrize(
    ("rest", "idle"),
    [
        ("", "simplifier"),
        ("/rc2", "bound-clauses,simplifier"),
        (":drop=a-prefix-costs-at-most-its-share", None),
    ],
)
def test_a_row_says_that_bound_clauses_kept_the_formula_as_it_is(rest, idle):
    board = Berlekamp(["1000", "0100", "0010", "0001"])
    outcome = run_here(board, f"sat/prefix-bounds:simplifier=pysat{rest}", limit=1)
    assert outcome.learnt.get("no_effect") == idle
    assert (outcome.stats["simplified_clauses"] == outcome.stats["clauses"]) == bool(idle)
