"""Explanations, against planted groups, a second solver and counts made by hand."""

import io
import json
import os
import signal
import threading
import time
import tracemalloc
from dataclasses import dataclass
from itertools import chain, combinations, product
from random import Random

import pytest
from pysat.solvers import Solver

import clausework
from clausework import Berlekamp, CheckFailed, InputError, Interrupted, Nonogram, Unsupported
from clausework.methods.names import resolve
from clausework.puzzles.files import images
from clausework.solvers.engines import lrat
from clausework.trust.explaining import attribution, explainer
from clausework.trust.explaining.searching import Record, Search
from clausework.trust.naming import EXCLUSION
from clausework.worker.run import Run
from tests.support.running import cli, cli_json
from tests.support.stopping import timed_out_once


@pytest.fixture
def pigeons():
    @clausework.family("pigeons")
    @dataclass(frozen=True)
    class Pigeons:
        n: int
        holes: int

        def atoms(self):
            return list(product(range(1, self.n + 1), range(self.holes)))

        def fault(self, chosen):
            sizes = {len(chosen), len({p for p, _ in chosen}), len({h for _, h in chosen})}
            return None if sizes == {self.n} else "not one pigeon to a hole"

    @clausework.encoding("pigeons", "planted")
    def planted(puzzle, cnf, amo="pairwise", wrong=False):
        sits = cnf.variables("sits", puzzle.atoms())
        birds, holes = range(1, puzzle.n + 1), range(puzzle.holes)
        rows = [[sits[p, h] for h in holes] for p in birds]
        with cnf.group("copies", redundant=True):
            cnf.extend(rows)
            cnf.extend([*row, -rows[0][0]] for row in rows[1:])
        with cnf.group("idle <b>$\\x$", redundant=True):
            idle = cnf.block("<b>idle$\\x$[a]", range(9))
            cnf.extend([-a, b] for a, b in combinations(idle, 2))
            cnf.add([idle[0]])
        with cnf.group("each sits"):
            for row in rows:
                cnf.exactly_one(row)
        with cnf.group("none shares"):
            for h in () if wrong else holes:
                cnf.at_most_one([sits[p, h] for p in birds], amo)
        if puzzle.n > puzzle.holes:
            with cnf.group("in order", redundant=True):
                cnf.extend([sits[h + 1, h]] for h in range(puzzle.holes // 2))
        cnf.branch(sits.values())
        return sits

    return Pigeons


def only(puzzle, method, **settings):
    return clausework.explain(puzzle, method, **settings)[method]


def assert_refutes(found):
    assert {name: use.used for name, use in found.groups.items()} == {
        name: len(clauses) for name, clauses in found.core.items()
    }
    with Solver(name="minisat22") as oracle:
        for clause in chain.from_iterable(found.core.values()):
            oracle.add_clause(clause)
        assert oracle.solve() is False


@pytest.mark.parametrize(
    ("engine", "seed"),
    [("cadical195", 0), ("cadical300:lrat=0", 5), ("cadical195:branching=declared", 2)],
)
def test_planted_groups_in_a_users_family(pigeons, engine, seed):
    found = only(pigeons(8, 7), f"sat/planted:amo=seqcounter/{engine}", seed=seed)
    assert found.outcome.status == "unsolvable"
    assert found.groups["copies"] == (15, 0)
    assert found.groups["idle <b>$\\x$"] == (37, 0)
    assert found.groups["in order"].used > 0
    assert_refutes(found)
    assert {name for name, share in found.variables.items() if share} <= {
        "sits",
        "none shares (auxiliary)",
    }
    assert found.variables["<b>idle$\\x$"] == 0
    assert sum(found.variables.values()) == pytest.approx(1)
    assert list(found.heat.rows) == list(range(1, 9))


def test_a_dropped_group_is_gone_and_the_search_is_the_methods_own(pigeons):
    names = ["sat/planted:drop=in-order", "sat/planted"]
    without, whole = (found := clausework.explain(pigeons(7, 6), names, seed=3)).values()
    assert list(found.to_json()) == names
    assert set(whole.groups) - set(without.groups) == {"in order"}
    untraced = clausework.solve(pigeons(7, 6), names[0], seed=3)
    assert whole.conflicts < without.conflicts == untraced.stats["conflicts"]
    assert 0.8 * without.conflicts < without.learnt_clauses <= without.conflicts
    # The first three pigeons and holes are settled, so no conflict lies there.
    assert sum(sum(row[3:]) for row in whole.heat.cells[3:]) == pytest.approx(1)
    page = found._repr_html_()
    assert "data:image/png" in page
    assert "&lt;b&gt;idle" in page


@pytest.mark.parametrize("engine", ["cadical195", "cadical300"])
def test_cores_of_untidy_formulas(engine, tmp_path):
    """Units, repeats, tautologies and empty clauses all shift CaDiCaL's numbers."""
    rng, refuted = Random(0), 0
    for seed in range(12):
        lengths = rng.choices([1, 2, 3], [1, 3, 30], k=70) + [0] * (seed == 7)
        clauses = [[rng.choice([-1, 1]) * rng.randint(1, 10) for _ in range(n)] for n in lengths]
        lines = (" ".join(map(str, [*clause, 0])) for clause in clauses)
        (path := tmp_path / "f.cnf").write_text("\n".join([f"p cnf 10 {len(clauses)}", *lines]))
        found = only(path, f"sat/as-is/{engine}", task="solve", seed=seed % 3)
        assert found.heat is None
        if found.outcome.status == "unsolvable":
            assert_refutes(found)
            refuted += 1
        else:
            assert found.groups["hard clauses"].used is None
    assert refuted > 5


def test_unique_refutes_a_second_solution():
    found = only("example:jigsaw", "sat/edge-labels")
    assert (found.outcome.status, found.goal) == ("unique", "a second solution")
    assert found.groups[EXCLUSION].used > 0
    assert_refutes(found)


@pytest.mark.parametrize(
    "method", ["sat/per-bulb", "sat/row-switches/cadical195:card=seqcounter", "sat/prefix-bounds"]
)
def test_an_optimum_refutes_a_better_solution(method):
    rng = Random(1)
    board = [[rng.randint(0, 1) for _ in range(7)] for _ in range(7)]
    columns = list(zip(*board, strict=True))
    lit = ([sum(map(int.__xor__, c, rows)) for c in columns] for rows in product((0, 1), repeat=7))
    least = min(sum(min(n, 7 - n) for n in counts) for counts in lit)
    found = only(Berlekamp(board), method)
    assert found.outcome.solutions[0].lit == least
    assert found.goal.partition(",")[0] == f"a solution of cost at most {least - 1}"
    assert found.goal.endswith("parts at once") == (method == "sat/prefix-bounds")
    assert_refutes(found)


def test_runs_without_a_refutation(pigeons):
    solved = only(pigeons(4, 4), "sat/planted", task="solve")
    assert solved.outcome.status == "solved"
    hard, method = pigeons(14, 13), "sat/planted:drop=in-order"
    spent = only(hard, method, max_conflicts=300)
    late = timed_out_once(
        lambda found: found.learnt_clauses, lambda s: only(hard, method, timeout=s)
    )
    assert (spent.outcome.reason, late.outcome.reason) == ("exhausted", "timeout")
    assert (spent.conflicts // 10, late.conflicts) == (30, None)
    for found in (solved, spent, late):
        assert {use["used"] for use in found.to_json()["groups"].values()} == {None}
    for found in (spent, late):
        assert found.variables["sits"] == 1
        assert sum(map(sum, found.heat.cells)) == pytest.approx(1)


def test_ctrl_c_keeps_the_trace(pigeons, tmp_path, monkeypatch):
    monkeypatch.setattr(explainer.tempfile, "tempdir", str(tmp_path))

    def press_when_traced():
        for _ in range(3000):
            if any(path.stat().st_size > 50_000 for path in tmp_path.glob("*/*.lrat")):
                break
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press_when_traced).start()
    with pytest.raises(Interrupted) as caught:
        clausework.explain(pigeons(14, 13), ["sat/planted:drop=in-order", "sat/planted"])
    first, second = caught.value.outcome.values()
    assert first.outcome.reason == second.outcome.reason == "interrupted"
    assert (first.learnt_clauses > 0, second.goal) == (True, None)
    assert images.render(caught.value.outcome.draw(), "svg")
    assert list(tmp_path.iterdir()) == []


def test_preprocessing_may_leave_nothing_to_search():
    found = only(Nonogram([[2], []], [[2], []]), "sat/order:preprocess=lines")
    assert (found.outcome.status, found.groups) == ("unsolvable", {})
    assert "preprocessing" in str(found)


def test_a_plainly_unsolvable_puzzle_is_searched_too():
    assert_refutes(only(Nonogram([[1], [1]], [[1], []]), "sat/order"))


def test_refusals(pigeons):
    for method in ("native/dp", "z3/block-start", "auto"):
        with pytest.raises(Unsupported, match="no encoding into clauses"):
            clausework.explain("example:nonogram", ["sat/order", method])
    with pytest.raises(Unsupported, match=r"glucose4 does not say .* sat/order/cadical195"):
        clausework.explain("example:nonogram", "sat/order/glucose4")
    with pytest.raises(InputError, match="count"):
        clausework.explain("example:nonogram", "sat/order", task="count")
    with pytest.raises(clausework.ClauseworkError, match="unknown clause group"):
        clausework.explain("example:nonogram", "sat/order:drop=misspelt")
    with pytest.raises(CheckFailed, match="not one pigeon to a hole"):
        clausework.explain(pigeons(3, 2), "sat/planted:wrong=true")


TRACE = (
    b"3 -2 0 1 2 0\n"  # derived as the formula was loaded, so the third clause has the number 4
    b"3 d 2 0\n"
    b"8 4 -5 0 3 4 5 6 0\n"
    b"9 5 6 0 3 5 7 0\n"  # a unit and two clauses: resolved, not learnt
    b"10 -4 0 4 5 7 0\n"
    b"11 0 3 10 0\n"
)


def test_a_trace_by_hand(monkeypatch):
    monkeypatch.setattr(lrat, "_BLOCK_BYTES", 7)
    are_units = bytes([1, 0, 0, 0, 0, 0])
    whole = lrat.read_trace(io.BytesIO(TRACE), are_units)
    assert whole == (2, {4: 2, 5: 1}, {}, [0, 0, 2, 2, 1, 1], [1, 2, 3, 4, 6])
    assert lrat.read_trace(io.BytesIO(TRACE[:-3]), are_units) == whole._replace(needed=None)
    citing = TRACE.replace(b"10 -4 0 4 5 7", b"10 -4 0 4 8 7")
    assert lrat.read_trace(io.BytesIO(citing), are_units).lemmas == {(-5, 4): 1}


def test_a_long_trace_is_not_held_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(lrat, "_BLOCK_BYTES", 10_000)
    with Record(tmp_path, 0).trace.open("w+b") as trace:
        trace.writelines(b"%d 1 2 0 %s%d 0\n" % (n, b"1 " * 500, n - 1) for n in range(3, 3000))
        trace.write(b"3000 0 2999 0\n")
        trace.seek(0)
        tracemalloc.start()
        reading = lrat.read_trace(trace, bytes(2))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert reading.needed == [1, 2]
    assert peak < 500_000  # of 3 MB


@pytest.mark.parametrize(
    ("puzzle", "method", "name", "cells"),
    [
        (Berlekamp([[0] * 4] * 3), "sat/per-bulb", "lit[1,2]", [(1, 2)]),
        (Berlekamp([[0] * 4] * 3), "sat/per-bulb", "column[3]", [(0, 3), (1, 3), (2, 3)]),
        (
            Nonogram([[], [2]], [[], [1], [1], []]),
            "sat/block-position",
            "start[row 2,0][1]",
            [(1, 1), (1, 2)],
        ),
        (clausework.generate("jigsaw", size="4x4"), "sat/edge-labels", "at[1,2,", [(1, 2)]),
    ],
)
def test_where_a_variable_lies(puzzle, method, name, cells):
    formula, decoder = resolve(method, puzzle.family).encode(puzzle, Run())
    variables = range(1, formula.variable_count + 1)
    chosen = next(v for v in variables if (formula.name_of(v) or "").startswith(name))
    search = Search("", formula.groups, decoder.board(), [None] * len(variables), [], [])
    heat = attribution.heat_of(search, {chosen: 5})
    found = {(r, c): x for r, row in enumerate(heat.cells) for c, x in enumerate(row) if x}
    assert found == pytest.approx(dict.fromkeys(cells, 1 / len(cells)))


def test_an_audit_draws_its_counterexample():
    @clausework.encoding("nonogram", "lax")
    def lax(puzzle, cnf):
        return cnf.variables("<cell>", puzzle.cells)

    page = clausework.audit("nonogram", "lax", quick=True)._repr_html_()
    assert "<th>sound</th><td>no</td>" in page
    assert "data:image/png" in page
    assert "<cell>" not in page


@pytest.mark.full
def test_the_command(tmp_path):
    arguments = "explain", "example:berlekamp", "--method", "sat/per-bulb"
    found = cli_json(*arguments, "--image", str(tmp_path / "where.svg"))
    assert set(found["sat/per-bulb"]["groups"]["limits on the cost"]) == {"clauses", "used"}
    assert (tmp_path / "where.svg").exists()
    hard = json.dumps(clausework.generate("berlekamp", size="12x12").to_json())
    stopped = cli("explain", "-", "--method", "sat/per-bulb", "--max-conflicts", "50", stdin=hard)
    assert stopped.returncode == 3
    assert "exhausted" in stopped.stdout
