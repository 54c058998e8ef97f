"""Each exported file is what its run solved, and a solver that knows only the file agrees."""

import csv
import json
import lzma
import re
from pathlib import Path

import pytest
import z3
from pysat.examples.rc2 import RC2
from pysat.formula import CNF, WCNF
from pysat.solvers import Solver

import clausework
from clausework import CheckFailed, Disagreement, InputError, Interrupted
from clausework.puzzles.rules import cost
from tests.support.running import cli

pytestmark = pytest.mark.usefixtures("lab", "without_report")

PIGEONS = """
import clausework, time
def cells(puzzle, cnf):
    return cnf.include("block-position", puzzle)

@clausework.encoding("nonogram", "hard")
def hard(puzzle, cnf):
    returned = cells(puzzle, cnf)
    hole = [list(cnf.block("hole", range(14))) for _ in range(15)]
    cnf.extend(hole)
    for pigeons in zip(*hole):
        cnf.at_most_one(pigeons)
    return returned

@clausework.encoding("nonogram", "never")
def never(puzzle, cnf):
    returned = cells(puzzle, cnf)
    cnf.add([])
    return returned

@clausework.encoding("nonogram", "blank")
def blank(puzzle, cnf):
    grid = [[cnf.variable() for _ in range(puzzle.width)] for _ in range(puzzle.height)]
    cnf.extend([-cell] for row in grid for cell in row)
    return grid

@clausework.encoding("nonogram", "ordered")
def ordered(puzzle, cnf):
    returned = cells(puzzle, cnf)
    cnf.branch(-variable for variable in range(cnf.variable_count, 0, -3))
    with cnf.group("padding", redundant=True):
        cnf.add([1, -1])
    return returned
"""
GAINS = """
import clausework, dataclasses

@clausework.family("gains")
@dataclasses.dataclass(frozen=True)
class Gains:
    n: int
    def atoms(self):
        return range(1, self.n + 1)
    def fault(self, chosen):
        return None if len(chosen) == 1 else "pick one"
    def cost(self, chosen):
        return -sum(chosen)

@clausework.encoding("gains", "direct")
def direct(puzzle, cnf):
    picked = cnf.variables("picked", puzzle.atoms())
    cnf.exactly_one(picked.values(), "ladder")
    cnf.minimise(picked.values(), [-atom for atom in picked])
    return picked
"""


def text_of(name):
    return lzma.decompress(Path("b", name).read_bytes()).decode()


def independent_answer(name):
    """The answer as index.csv spells it, and a model if the file has clauses."""
    text = text_of(name)
    if name.endswith(".smt2.xz"):
        (solver := z3.Solver()).from_string(text.partition("(check-sat)")[0])
        return str(solver.check()).upper(), None
    if name.endswith(".wcnf.xz"):
        with RC2(WCNF(from_string=text)) as rc2:
            model = rc2.compute()
            return "UNSAT" if model is None else str(rc2.cost), model
    with Solver(name="minisat22") as solver:
        for clause in CNF(from_string=text).clauses:
            solver.add_clause(clause)
        return "SAT" if solver.solve() else "UNSAT", solver.get_model()


def saved(name, puzzle):
    clausework.write(puzzle, name)
    return f'[[instances]]\nfiles = "{name}"\n'


def test_answers_of_nonograms_and_the_same_bytes_from_encode(spec):
    Path("none.json").write_text('{"family": "nonogram", "rows": [[2], []], "columns": [[2], []]}')
    smt = next(m.name for m in clausework.list_methods("nonogram") if m.name.startswith("z3/"))
    methods = ["sat/order/glucose4", "sat/order:preprocess=lines", smt, "textbook/dp"]
    index = clausework.export(spec(methods=methods, task=["solve", "unique"], seed=3), "b", jobs=2)
    with open("b/index.csv", newline="") as file:
        assert list(csv.DictReader(file)) == index.astype(str).to_dict("records")
    assert list(index.columns) == ["file", "instance", "method", "seed", "expected"]
    assert len(index) == 3 * 3 * 2
    for row in index.itertuples():
        task = "unique" if "_unique_" in row.file else "solve"
        has_model = row.instance == "two.json" or (row.instance, task) == ("one.json", "solve")
        assert independent_answer(row.file)[0] == row.expected == ("SAT" if has_model else "UNSAT")
        assert clausework.encode(row.instance, row.method, seed=3, task=task).text == text_of(
            row.file
        )


@pytest.mark.parametrize("family", ["nonogram", pytest.param("jigsaw", marks=pytest.mark.full)])
def test_the_same_engine_has_the_runs_conflicts_on_the_file(spec, lab, family):
    (lab / "mine.py").write_text(PIGEONS)
    size, methods = {
        "nonogram": ("12x12", ["sat/order/glucose4", "sat/ordered:drop=padding"]),
        "jigsaw": ("4x4", ["sat/edge-labels/minisat22", "sat/edge-labels"]),
    }[family]
    section = saved("p.json", clausework.generate(family, size, 1))
    path = spec(section, methods=methods, task="solve", repeats=2)
    runs = clausework.run(path, "o").set_index(["method", "seed"])
    for row in clausework.export(path, "b").itertuples():
        run, clauses = runs.loc[row.method, row.seed], CNF(from_string=text_of(row.file)).clauses
        assert len(clauses) == run.clauses
        with Solver(name=run.engine) as solver:
            if run.engine == "cadical195" and row.seed:
                solver.configure({"seed": row.seed})
            solver.append_formula([*clauses, [run.variables.item() + 1, -run.variables.item() - 1]])
            assert solver.solve()
            counters = solver.accum_stats()
        assert (counters["conflicts"], counters["decisions"]) == (run.conflicts, run.decisions)
    assert runs["conflicts"].nunique() > 2


@pytest.mark.full
def test_an_offset_is_not_in_a_wcnf_files_cost(spec, lab):
    (lab / "mine.py").write_text(GAINS)
    (lab / "p.json").write_text('{"family": "gains", "n": 3}')
    methods = ["sat/direct", "sat/direct:simplifier=pysat/rc2"]
    path = spec(
        '[[instances]]\nfiles = "p.json"', methods=methods, task=["solve", "unique"], seed=2
    )
    index = clausework.export(path, "b")
    assert list(index["expected"]) == ["3", "3", "4", "4"]  # -3 and -2, less the offset of -6
    assert [independent_answer(name)[0] for name in index["file"]] == list(index["expected"])


def test_a_declared_order_gives_the_first_numbers(lab):
    (lab / "mine.py").write_text(PIGEONS)
    clausework.load_plugin("mine.py")
    plain = clausework.encode("two.json", "ordered").text
    last = int(re.search(r"^p cnf (\d+)", plain, re.M)[1])
    name = re.search(rf"^c variable {last} (.*)", plain, re.M)[1]
    posed = clausework.encode("two.json", "sat/ordered/cadical195:branching=declared", seed=2).text
    assert f"c variable 1 not {name}\n" in posed
    assert clausework.encode("two.json", "ordered", seed=0).text == plain


def decoded(row, task):
    expected, model = independent_answer(row.file)
    verdict = {"SAT": "SATISFIABLE", "UNSAT": "UNSATISFIABLE"}.get(expected, "OPTIMUM FOUND")
    values = f"v {' '.join(map(str, model))} 0\n" if model else ""
    Path("answer.txt").write_text(f"s {verdict}\n{values}")
    assert expected == row.expected
    outcome = clausework.decode(row.instance, row.method, "answer.txt", seed=row.seed, task=task)
    puzzle = clausework.read(row.instance)
    assert [puzzle.fault(found) for found in outcome.solutions] == [None] * len(outcome.solutions)
    return outcome


@pytest.mark.parametrize(
    ("family", "method", "options"),
    [
        ("jigsaw", "sat/edge-labels:symmetry-breaking=false", [{"shapes": 1}, {"shapes": 30}]),
        ("berlekamp", "sat/prefix-bounds", [{"seed": 4}, {"seed": 5}]),
    ],
)
def test_symmetry_and_costs_and_decoding(spec, family, method, options):
    puzzles = {f"p{n}.json": clausework.generate(family, "3x4", **o) for n, o in enumerate(options)}
    sections = "".join(saved(name, puzzle) for name, puzzle in puzzles.items())
    path = spec(sections, methods=[method], task=["solve", "unique"], seed=5)
    statuses = set()
    for row in clausework.export(path, "b").itertuples():
        task = "unique" if "_unique_" in row.file else "solve"
        outcome, true = decoded(row, task), getattr(clausework, task)(row.instance)
        assert outcome.status == true.status
        assert cost(true.puzzle, outcome.solutions[0]) == cost(true.puzzle, true.solutions[0])
        statuses.add(outcome.status)
    assert statuses > {"unique", "multiple"}


@pytest.mark.full
def test_a_model_for_another_seed_is_not_taken(spec):
    section = saved("p.json", clausework.generate("nonogram", "6x6", 1))
    (row,) = clausework.export(
        spec(section, methods=["sat/order"], task="solve", seed=1), "b"
    ).itertuples()
    decoded(row, "solve")
    with pytest.raises(CheckFailed):
        clausework.decode("p.json", "order", "answer.txt", seed=2)


@pytest.mark.full
def test_after_a_timeout_the_formula_is_there_without_an_answer(spec, lab, caplog):
    (lab / "mine.py").write_text(PIGEONS)
    path = spec('[[instances]]\nfiles = "one.json"', methods=["sat/hard"], task=["solve", "unique"])
    index = clausework.export(path, "b", timeout=0.3)
    assert list(index["expected"]) == ["", ""]
    assert ["no solution is excluded" in text_of(name) for name in index["file"]] == [False, True]
    assert "2 of 2 answers were not found" in caplog.text


def test_faulty_encodings_are_named_and_the_rest_is_written(spec, lab):
    (lab / "mine.py").write_text(PIGEONS)
    path = spec(methods=["sat/order", "sat/never", "sat/blank"], task="solve")
    with pytest.raises(Disagreement, match=r"(?s)sat/blank.*checker.*disagree.*sat/never") as error:
        clausework.export(path, "b")
    assert list(error.value.runs["expected"]) == ["SAT", "UNSAT"] * 2


def test_ctrl_c_loses_nothing_written(spec):
    def interrupt(made, total):
        if made == 1:
            raise KeyboardInterrupt

    path = spec(methods=["sat/order"])
    for files in (1, 2):
        with pytest.raises(Interrupted):
            clausework.export(path, "b", progress=interrupt)
        assert len(Path("b/index.csv").read_text().splitlines()) == 1 + files
        clausework.export(path, "b")


@pytest.mark.full
def test_the_command_with_an_awkward_name(spec, lab):
    (lab / "one.json").rename(lab / "=a b;$(c).json")
    spec(methods=["sat/order", "auto"])
    done = cli("export", "spec.toml", "--out", "b", "--json")
    assert "left out, since they name no formula: auto" in done.stderr
    rows = json.loads(done.stdout)
    assert [row["expected"] for row in rows] == ["UNSAT", "SAT"]
    assert all(re.fullmatch(r"\w[\w.-]+\.cnf\.xz", row["file"]) for row in rows)


def test_bad_input(spec, lab):
    with pytest.raises(InputError, match="none of the spec's methods has a formula"):
        clausework.export(spec(methods=["textbook/dp"]), "b")
    (lab / "index.csv").write_text("mine\n")
    with pytest.raises(InputError, match="no index of an export"):
        clausework.export(spec(methods=["sat/order"]), lab)
    assert (lab / "index.csv").read_text() == "mine\n"
    with pytest.raises(InputError, match="no run has a bound"):
        clausework.encode("example:berlekamp", "per-bulb", bound=3, seed=1)
