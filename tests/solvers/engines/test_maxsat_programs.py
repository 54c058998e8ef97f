"""MaxSAT programs: a mock built on RC2, which can misbehave, and PySAT's own script."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from clausework import Berlekamp, solve
from clausework.errors import InputError
from clausework.methods.names import resolve
from tests.support.oracles import berlekamp as oracle
from tests.support.oracles import dimacs
from tests.support.running import run_here

BOARD = Berlekamp(["100", "010", "001"])
MOCK = """
import sys
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

*flags, path = sys.argv[1:]
text = open(path).read()
if "p cnf" in text:
    sys.exit(print("s OPTIMUM FOUND"))
assert text.startswith("p wcnf") == ("old" in flags)
formula = WCNF(from_string=text)
solver = RC2(formula)
if (model := solver.compute()) is None:
    print("s UNSATISFIABLE")
    sys.exit(20)
print(f"o {solver.cost + 5}\\no {solver.cost - ('boast' in flags)}")
if "silent" not in flags:
    print("s SATISFIABLE" if "seed=7" in flags else "s OPTIMUM FOUND")
if "break" in flags:
    model = [-abs(x) for x in model]
if "old" in flags:
    print("v", *model)
elif "no-model" not in flags:
    print("v", "".join(str(int(v in model)) for v in range(1, formula.nv + 1)))
sys.exit(20 if "code-20" in flags else 10 if "seed=7" in flags else 30)
"""


@pytest.fixture(autouse=True)
def _mock(put_on_path, monkeypatch):
    put_on_path("mock", MOCK)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.mark.parametrize(
    "engine",
    [
        "maxsat-mock",
        "maxsat-mock:flags=old:format=old",
        "maxsat-mock:flags=silent",
        pytest.param("maxsat-rc2.py:flags=-vv", marks=pytest.mark.full),
        "maxsat-rc2.py:flags=-vv --vnew:format=old",
    ],
)
def test_it_lists_just_the_optimal_boards(engine):
    if "rc2" in engine and not shutil.which("rc2.py"):
        pytest.skip("PySAT's scripts are not installed")
    board = Berlekamp(["10", "00"]) if "old" in engine else Berlekamp(["110", "000", "000"])
    outcome = run_here(board, f"sat/per-bulb/{engine}", seed=3)
    assert (outcome.status, outcome.method) == ("optimal", f"sat/per-bulb/{engine}")
    assert {solution.board for solution in outcome.solutions} == oracle.solutions(board)
    assert "conflicts" not in outcome.stats


@pytest.mark.full
@pytest.mark.parametrize("name", [name for name, p in dimacs.SMALL.items() if p.optimises])
def test_weighted_formulas_against_brute_force(name):
    puzzle = dimacs.SMALL[name]
    outcome = run_here(puzzle, "sat/as-is/maxsat-mock", "count", seed=1)
    if name == "large weights" and outcome.status == "unsupported":
        assert "2^63" in outcome.reason
    else:
        assert (outcome.status, outcome.count) == ("counted", len(dimacs.solutions(puzzle)))


@pytest.mark.parametrize(
    ("flags", "status", "reason"),
    [
        ("seed={seed}", "unknown", "did not prove it optimal"),
        ("seed={seed} silent", "unknown", "did not prove it optimal"),
        ("boast", "wrong", "calls 1 optimal; its model costs 2"),
        ("break", "wrong", "breaks a clause"),
        ("no-model", "error", "printed no model"),
        ("code-20", "error", "contradicts its exit code"),
    ],
)
def test_only_a_proven_optimum_is_optimal(flags, status, reason):
    outcome = run_here(BOARD, f"sat/per-bulb/maxsat-mock:flags={flags}", limit=1, seed=7)
    assert outcome.status == status
    assert reason in outcome.reason


def test_the_name_says_what_kind_of_program_it_is():
    assert "name it maxsat-mock" in run_here(BOARD, "sat/per-bulb/mock", limit=1).reason
    assert resolve("sat/order/maxsat-mock", "nonogram").tasks == ()
    with pytest.raises(InputError, match="no program of that name"):
        resolve("sat/per-bulb/maxsat-absent", "berlekamp")


def test_a_program_that_is_stopped_leaves_no_folder(tmp_path):
    (tmp_path / "slow").write_text(f'#!/bin/sh\necho "$1" > "{tmp_path}/given"\nexec sleep 60\n')
    (tmp_path / "slow").chmod(0o755)
    outcome = solve(BOARD, "sat/per-bulb/maxsat-slow", timeout=1)
    assert (outcome.status, outcome.reason) == ("unknown", "timeout")
    given = Path((tmp_path / "given").read_text().strip())
    assert given.suffix == ".wcnf"
    assert not given.parent.exists()


def test_a_program_that_is_stopped_at_the_time_limit_gives_its_best_model(tmp_path, monkeypatch):
    (program := tmp_path / "maxsat-patient").write_text(
        "#!/bin/sh\n"
        '[ "$1" = --version ] && exit\n'
        "trap 'echo s SATISFIABLE; echo v 1 2; exit 10' TERM\n"
        "sleep 30 >/dev/null 2>&1 & wait\n"
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    (file := tmp_path / "a.wcnf").write_text("h 1 2 0\n3 -1 0\n4 -2 0\n")
    found = solve(file, "sat/as-is/maxsat-patient", timeout=1.5)
    assert (found.status, found.reason, found.solutions[0].cost) == ("unknown", "timeout", 7)
