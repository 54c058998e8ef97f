"""Installed solvers are in the contract test. Here are those that misbehave."""

import shutil
import sys
import time

import pytest

import clausework
from clausework import InputError, Nonogram
from clausework.methods.names import resolve

TWO_SOLUTIONS = Nonogram([[1], [1]], [[1], [1]])
HONEST = """
import sys
from pysat.formula import CNF
from pysat.solvers import Solver
solver = Solver(bootstrap_with=CNF(from_file=sys.argv[1]).clauses)
print("c conflicts: 5")
print("s SATISFIABLE\\nv", *solver.get_model(), 0) if solver.solve() else print("s UNSATISFIABLE")
"""


@pytest.fixture
def install(put_on_path):
    def program(source, name="my-solver"):
        put_on_path(name, source)
        return f"sat/block-position/{name}"

    return program


def test_any_program_on_the_path_is_an_engine(install):
    outcome = clausework.count(TWO_SOLUTIONS, install(HONEST), seed=1)
    assert (outcome.method, outcome.count) == ("sat/block-position/my-solver", 2)
    assert outcome.stats["conflicts"] == 3 * 5


def test_a_program_never_passes_for_the_library_of_its_name(install):
    install(HONEST, "lingeling")
    assert resolve("sat/block-position/lingeling", "nonogram").engine.program is None
    assert resolve("sat/block-position/dimacs-lingeling", "nonogram").engine.program
    listed = [method.name for method in clausework.list_methods("nonogram")]
    assert {"sat/block-position/lingeling", "sat/block-position/dimacs-lingeling"} <= set(listed)


@pytest.mark.parametrize(
    ("source", "status", "reason"),
    [
        ("exit(20)", "error", "printed no verdict (exit code 20)"),
        ("exit('no licence')", "error", "no licence"),
        ("print('s SATISFIABLE')", "error", "printed no model"),
        ("print('s SATISFIABLE\\nv one 0')", "error", "cannot read"),
        ("print('s SATISFIABLE\\nv 1 2 0')", "wrong", "breaks a clause"),
        ("print('s UNKNOWN')", "unknown", "gave up"),
        ("print('c errors: 0\\nc reading error.cnf\\ns UNKNOWN')", "unknown", "gave up"),
        ("print('s UNKNOWN'); exit('FATAL Parsing Error')", "error", "FATAL Parsing Error"),
        ("print('c Parse error in line 2\\ns UNKNOWN')", "error", "Parse error in line 2"),
        ("print('s UNSUPPORTED')", "error", "s UNSUPPORTED"),
    ],
)
def test_no_answer_is_ever_taken_for_unsatisfiable(install, source, status, reason):
    outcome = clausework.unique(TWO_SOLUTIONS, install(source))
    assert outcome.status == status
    assert reason in outcome.reason


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_timeout_ends_the_program(install, tmp_path):
    source = f"import os, time\nopen({str(tmp_path / 'pid')!r}, 'w').write(str(os.getpid()))"
    outcome = clausework.solve(TWO_SOLUTIONS, install(source + "\ntime.sleep(600)"), timeout=1.5)
    assert (outcome.status, outcome.reason) == ("unknown", "timeout")
    command_line = f"/proc/{(tmp_path / 'pid').read_text()}/cmdline"
    for _ in range(100):
        try:
            with open(command_line) as file:
                if not file.read():
                    return
        except OSError:
            return
        time.sleep(0.05)
    pytest.fail("the program is still running")


def test_an_unknown_engine_says_where_it_was_sought():
    with pytest.raises(InputError, match=r"did you mean .*cadical195.*on the PATH"):
        resolve("sat/block-position/cadical19x", "nonogram")


@pytest.mark.parametrize("program", ["cadical", "cryptominisat5", "minisat"])
def test_real_solvers_settle_uniqueness(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    puzzle = clausework.generate("nonogram", "8x8", seed=4, density=0.4)
    outcome = clausework.count(puzzle, f"sat/block-position/dimacs-{program}", limit=5)
    assert outcome.count == clausework.count(puzzle, "sat/block-position", limit=5).count
