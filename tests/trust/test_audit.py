import importlib
import json
import os
import signal
import subprocess
from functools import cache
from random import Random

import pytest

import clausework
from clausework import InputError, Unsupported
from clausework.puzzles.families import family_names
from clausework.puzzles.files.json_puzzle import puzzle_from_json
from clausework.puzzles.nonogram.generators import _tiny
from clausework.solvers.engines.propagation import UnitPropagator
from clausework.trust.auditing.auditor import check_cases
from clausework.trust.auditing.correctness import Subject
from clausework.trust.auditing.strength import measure_propagation
from clausework.trust.naming import encoding_named
from tests.support.plugins import plugin_file
from tests.support.running import COMMAND, ENVIRONMENT, cli, cli_json
from tests.support.trials import cases_of, trials


@pytest.fixture
def audited(tmp_path):
    def audit(family, more="pass", **settings):
        clausework.load_plugin(plugin_file(tmp_path, family, more))
        return clausework.audit(family, "mine", **{"quick": True} | settings)

    return audit


@pytest.fixture
def subject(tmp_path):
    def load(family, more="pass"):
        clausework.load_plugin(plugin_file(tmp_path, family, more))
        return Subject(encoding_named("mine", family))

    return load


@cache
def some_cases(family):
    cases = cases_of(family)
    return cases[:: {"nonogram": 7, "jigsaw": 2}.get(family, 1)] + cases[-9:]


@pytest.mark.parametrize("family", family_names())
def test_the_audits_brute_force_agrees_with_the_oracle(family):
    oracle = importlib.import_module(f"tests.support.oracles.{family}")
    convention = {"jigsaw": "distinct", "berlekamp": "switch-sets"}.get(family, "grids")
    for puzzle, solutions, exhaustive, *_ in cases_of(family, seed=3):
        assert all(map(puzzle.check, solutions))
        if exhaustive and (family != "jigsaw" or len(puzzle.pieces) <= 4):
            keys = [oracle.key(puzzle, solution, convention) for solution in solutions]
            assert (set(keys), len(keys)) == (oracle.solutions(puzzle, convention), len(set(keys)))


@pytest.mark.full
def test_the_tiny_nonograms_are_all_there_are():
    clues_of_a_line = [None, 2, 3, 5, 8, 13, 21, 34, 55]
    shapes = [(h, w) for h in range(1, 9) for w in range(1, 9) if h * w <= 8] + [(3, 3)]
    cases = list(_tiny(Random(0), quick=False))
    total = sum(clues_of_a_line[w] ** h * clues_of_a_line[h] ** w for h, w in shapes)
    assert len({case.puzzle for case in cases}) == total
    assert sum(case.puzzle.shape == (3, 3) and len(case.solutions) == 1 for case in cases) == 384


@pytest.mark.parametrize(
    ("family", "more", "verdicts"),
    [
        ("nonogram", "pass", (True, True, True)),
        ("nonogram", "cnf.variable()", (True, True, False)),
        ("nonogram", "cnf.add([-black[0][0]])", (True, False, True)),
        ("nonogram", "black[0][0] = cnf.variable()", (False, True, True)),
        ("nonogram", "black[0].reverse()", (False, False, True)),
        # Beyond every tiny puzzle.
        ("nonogram", "len(black) == 10 and cnf.add([])", (True, False, True)),
        ("jigsaw", "pass", (True, True, False)),
        ("jigsaw", "puzzle.rim == 'uniform' and cnf.add([])", (True, False, False)),
        ("jigsaw", "shows[0, 0, (7, 7, 7, 7)] = cnf.variable()", (False, True, False)),
        # The counter of the presses, which is added for every encoding, is not held against it.
        ("berlekamp", "pass", (True, True, True)),
        ("berlekamp", "cnf.variable()", (True, True, False)),
        ("berlekamp", "lit.pop()", (False, True, True)),
        ("berlekamp", "lit.append(lit[0])", (True, False, True)),
        # Fixing a switch is right only when it is declared, and when the presses are free.
        ("berlekamp", "puzzle.presses is None and cnf.add([-1])", (True, False, True)),
        ("berlekamp", "cnf.breaks_symmetry('x'); cnf.add([-1])", (True, False, True)),
        (
            "berlekamp",
            "cnf.breaks_symmetry('x'); puzzle.presses is None and cnf.add([-1])",
            (True, True, True),
        ),
    ],
)
def test_each_property_is_decided_apart(subject, family, more, verdicts):
    *_, found = check_cases(subject(family, more), some_cases(family))
    assert (found.sound, found.complete, found.parsimonious) == verdicts, f"\n{found}"
    assert bool(found) == (found.counterexample is None) == all(verdicts[:2])
    assert json.loads(json.dumps(found.to_json()))["checked"] == found.checked > 20


@pytest.mark.parametrize("sign", ["", "-"])
def test_larger_puzzles_include_the_blank_and_the_full_picture(subject, sign):
    more = f"len(black) == 5 and cnf.add([{sign}x for row in black for x in row])"
    cases = cases_of("nonogram")
    square = [case for case in cases if case.puzzle.shape == (5, 5)]
    *_, found = check_cases(subject("nonogram", more), square)
    assert (found.sound, found.complete) == (True, False)


def test_a_wrong_solution_is_drawn_on_the_smallest_puzzle():
    found = clausework.audit("jigsaw", "placement-rotation", quick=True, drop="neighbours fit")
    fault = found.counterexample
    assert (fault.refutes, fault.puzzle.check(fault.solution)) == ("sound", False)
    assert fault.puzzle.height * fault.puzzle.width <= 4
    assert fault.puzzle.picture(fault.solution) in str(found)


def test_a_missing_solution_names_just_the_groups_that_exclude_it(subject):
    more = "x = cnf.variable()\n    with cnf.group('a'): cnf.add([x])"
    more += "\n    with cnf.group('b'): cnf.add([-x, -black[0][0]])"
    cases = cases_of("nonogram")
    found = next(
        so_far for so_far in check_cases(subject("nonogram", more), cases) if so_far.counterexample
    )
    fault = found.counterexample
    assert (fault.puzzle.shape, fault.solution.grid, fault.groups) == ((1, 1), ((1,),), ("a", "b"))
    assert "excluded by the group: b" in str(found)


def test_propagation_is_measured_against_the_line_solver(subject):
    weak = measure_propagation(subject("nonogram"), trials("nonogram"), 0)
    support = (
        "for clue, cells in zip([*puzzle.rows, *puzzle.columns], [*black, *zip(*black)]):\n"
        "        chosen = cnf.variables('again', patterns(tuple(clue), len(cells)))\n"
        "        for i, x in enumerate(cells):\n"
        "            for on, literal in enumerate((-x, x)):\n"
        "                some = [v for pattern, v in chosen.items() if pattern[i] == on]\n"
        "                cnf.add([-literal, *some])\n"
        "                cnf.extend([-v, literal] for v in some)"
    )
    strong = measure_propagation(subject("nonogram", support), trials("nonogram"), 0)
    assert (strong.strength, strong.miss, strong.forced) == (1, None, weak.forced)
    assert 0 < weak.found < weak.forced
    assert weak.miss.puzzle.height * weak.miss.puzzle.width <= 8


def test_the_smallest_miss_names_a_clause_that_repairs_it(subject):
    weak = subject("nonogram")
    miss = measure_propagation(weak, trials("nonogram"), 0).miss
    [clause] = miss.repair
    assert f"a clause that would repair it: {' or '.join(clause)}\n" in str(miss)
    assert miss.to_json()["repair"] == [list(clause)]
    formula = weak.encode(miss.puzzle).formula
    assert clause[-1].endswith(f" ({miss.missed})")  # this encoding names no variable
    *unless, missed = (
        int(x.split(" (")[0].replace("not variable ", "-").split()[-1]) for x in clause
    )
    known = [-x for x in unless]
    assert missed not in UnitPropagator(formula.clauses()).forced(known)
    with weak.session(formula) as session:
        assert session.solve(known)
        assert not session.solve([*known, -missed])


def test_a_timeout_settles_nothing_but_keeps_a_failure(audited):
    hang = "while len(rows) > 2: pass"
    found = audited("berlekamp", hang, timeout=0.5)
    assert (found.sound, found.complete, found.stopped, bool(found)) == (
        None,
        None,
        "timeout",
        False,
    )
    found = audited("berlekamp", f"lit.pop()\n    {hang}", timeout=1.5)
    assert (found.sound, found.complete) == (False, None)


def test_ctrl_c_keeps_what_was_found():
    arguments = ["audit", "--family", "jigsaw", "--encoding", "placement-rotation", "--json"]
    with subprocess.Popen(
        [*COMMAND, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=ENVIRONMENT
    ) as process:
        assert b"passes on a sample" in process.stderr.readline()
        os.kill(process.pid, signal.SIGINT)
        found = json.loads(process.stdout.read())
    assert (process.returncode, found["sound"], found["stopped"]) == (3, None, "interrupted")


def test_bad_requests(audited):
    with pytest.raises(InputError, match="did you mean block-position"):
        clausework.audit("nonogram", "block-positon")
    with pytest.raises(InputError, match="not an encoding"):
        clausework.audit("nonogram", "native/dp")
    with pytest.raises(InputError, match="unknown clause group"):
        audited("berlekamp", drop="nothing")
    with pytest.raises(Unsupported, match="handles none"):
        audited("berlekamp", "import clausework; raise clausework.Unsupported('no')")
    with pytest.raises(InputError, match=r'IndexError.*on the puzzle .*"board"'):
        audited("berlekamp", "rows[1]")


def test_the_command(tmp_path):
    arguments = ["audit", "--family", "berlekamp", "--encoding", "mine", "--quick", "--plugin"]
    passed = cli_json(*arguments, plugin_file(tmp_path, "berlekamp"))
    assert "counterexample" not in passed
    assert passed["shape"]["treewidth_bound"] >= 6
    failed = cli_json(*arguments, plugin_file(tmp_path, "berlekamp", "lit.pop()"), code=1)
    assert puzzle_from_json(failed["counterexample"]["puzzle"]).shape == (1, 1)
    assert "sound: no" in cli(*arguments, tmp_path / "my_berlekamp.py").stdout
