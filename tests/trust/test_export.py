import importlib
import re
import shutil
import subprocess
from itertools import product

import pytest
import z3
from pysat.examples.rc2 import RC2
from pysat.formula import CNF, WCNF
from pysat.solvers import Solver

import clausework
from clausework import (
    Berlekamp,
    CheckFailed,
    InputError,
    Nonogram,
    Undecided,
    Unsupported,
    encoding,
)
from clausework.encodings.known_encodings import encodings
from clausework.puzzles.families import family_names
from clausework.solvers.engines.portable import NeedsIntegers, Translator
from tests.support.oracles import berlekamp
from tests.support.plugins import plugin_file
from tests.support.running import cli, cli_json

BOARD = Berlekamp(["1001", "0111", "0010"])
#: Clauses are written alike for every CNF encoding, so one of them is enough by default.
ENCODINGS = [
    pytest.param(
        found, marks=[] if found.kind == "z3" or found.name == "per-bulb" else pytest.mark.full
    )
    for family in family_names()
    for found in encodings(family)
]


def run_cvc5(path):
    cvc5 = pytest.importorskip("cvc5")
    solver = cvc5.Solver(terms := cvc5.TermManager())
    solver.setOption("strict-parsing", "true")
    parser = cvc5.InputParser(solver, symbols := cvc5.SymbolManager(terms))
    parser.setFileInput(cvc5.InputLanguage.SMT_LIB_2_6, str(path))
    printed = ""
    while not (command := parser.nextCommand()).isNull():
        printed += command.invoke(solver, symbols)
    return printed


def run_bitwuzla(path):
    bitwuzla = pytest.importorskip("bitwuzla")
    parser = bitwuzla.Parser(bitwuzla.TermManager(), bitwuzla.Options())
    parser.parse(str(path), True)
    solver = parser.bitwuzla()
    verdict = str(solver.check_sat())
    declared = parser.get_declared_funs() if verdict == "sat" else []
    return "\n".join([verdict, *(f"({x.symbol()} {solver.get_value(x)})" for x in declared)])


@pytest.fixture
def decoded(tmp_path):
    def decode(puzzle, name, printed):
        (tmp_path / "printed").write_text(printed)
        return clausework.decode(puzzle, name, tmp_path / "printed")

    return decode


@pytest.mark.parametrize("solver", [run_cvc5, run_bitwuzla])
@pytest.mark.parametrize("found", ENCODINGS, ids=lambda e: f"{e.family}-{e.kind}/{e.name}")
def test_other_smt_solvers_agree_with_brute_force(found, solver, decoded, tmp_path):
    oracle = importlib.import_module(f"tests.support.oracles.{found.family}")
    name, path, answered = f"{found.kind}/{found.name}", tmp_path / "formula.smt2", 0
    for label, puzzle in list(oracle.SMALL.items())[::5]:
        best = oracle.optimum(puzzle) if puzzle.optimises else None
        for bound in [best, best - 1] if best else [best]:
            try:
                clausework.encode(puzzle, name, path, bound=bound)
            except Unsupported:
                continue
            answered += 1
            solutions = decoded(puzzle, name, solver(path)).solutions
            wanted = oracle.solutions(puzzle) if bound == best else set()
            assert bool(solutions) == bool(wanted), label
            assert {oracle.key(puzzle, solution) for solution in solutions} <= wanted, label
    assert answered


def test_a_formula_without_variables_needs_no_printed_model(decoded, tmp_path):
    (empty := tmp_path / "empty.cnf").write_text("p cnf 0 0\n")
    assert decoded(empty, "as-is", "sat\n").status == "solved"


def test_integers_are_kept_on_request(decoded, tmp_path):
    path = tmp_path / "formula.smt2"
    export = clausework.encode("example:nonogram", "block-start", path, keep_integers=True)
    assert " Int)" in export.text
    assert decoded("example:nonogram", "block-start", run_cvc5(path)).status == "solved"


X, Y = z3.Ints("x y")
A, B, C = z3.Bools("a b c")
BOUNDED = [z3.And(X >= -3, X <= 7), z3.IntVal(0) <= Y, Y < 4]


@pytest.mark.parametrize(
    "term",
    [
        X * X * Y > 100,
        -X - Y - 1 >= X,
        z3.If(A, X, Y + 7) == 9,
        z3.Distinct(X, Y, X + Y),
        z3.Or([z3.Sum([X]) == 1]),
        z3.Or([]),
        z3.And(z3.And([]), A),
        z3.PbEq([(A, 2), (B, 3), (C, -1)], 2),
        z3.PbLe([(A, 5), (B, 3)], 4),
        z3.PbGe([(A, 5), (X > 0, 3)], 4),
        z3.AtMost(A, B, C, 1),
        z3.AtLeast(A, B, C, 2),
    ],
    ids=str,
)
def test_rewriting_keeps_exactly_the_models(term):
    original = z3.And(*BOUNDED, term)
    for keep_integers in (False, True):
        translator = Translator(keep_integers=keep_integers)
        asserted = [f"(assert {text})" for text in translator.asserted([*BOUNDED, term])]
        text = "\n".join([*translator.preamble(0), *asserted])
        assert not re.search(r"pb|at-most|at-least", text)
        assert keep_integers == ("Int" in text) == (translator.logic == "ALL")
        rewritten = z3.And(z3.parse_smt2_string(text))
        x, y = (X, Y) if keep_integers else z3.BitVecs("x y", 4)
        for i, j in product((-4, -3, 0, 1, 7), (0, 2, 3, 4)):
            before = z3.substitute(original, (X, z3.IntVal(i)), (Y, z3.IntVal(j)))
            after = z3.substitute(rewritten, (x, x.sort().cast(i)), (y, y.sort().cast(j)))
            assert z3.SimpleSolver().check(before != after) == z3.unsat, (i, j)


@pytest.mark.parametrize("terms", [[X >= 0], [z3.Or(A, X <= 3), X >= 0], [*BOUNDED, X % 2 == 0]])
def test_integers_that_could_overflow_stay_integers(terms):
    with pytest.raises(NeedsIntegers):
        Translator(keep_integers=False).asserted(terms)


def test_dimacs_names_its_variables_and_its_projection(decoded):
    puzzle = Nonogram([[1]] * 3, [[1]] * 3)
    export = clausework.encode(puzzle, "block-position:amo=ladder")
    formula = CNF(from_string=export.text)
    assert f"p cnf {formula.nv} {len(formula.clauses)}\n" in export.text
    assert export.stats == {"variables": formula.nv, "clauses": len(formula.clauses)}
    cells = re.findall(r"^c variable (\d+) black\[", export.text, re.M)
    assert f"\nc p show {' '.join(cells)} 0\n" in export.text
    assert len(cells) == 9
    with Solver(bootstrap_with=formula.clauses) as solver:
        assert solver.solve()
        outcome = decoded(puzzle, "block-position:amo=ladder", str(solver.get_model()))
    assert (outcome.status, puzzle.check(outcome.solutions[0])) == ("solved", True)


@pytest.mark.parametrize("name", ["per-bulb", "row-switches"])
def test_wcnf_has_the_optimum(name, decoded):
    with RC2(WCNF(from_string=clausework.encode(BOARD, name).text)) as solver:
        model = " ".join(map(str, solver.compute()))
        assert solver.cost == berlekamp.optimum(BOARD)
    outcome = decoded(BOARD, name, f"s OPTIMUM FOUND\nv {model}")
    assert (outcome.status, outcome.solutions[0].lit) == ("optimal", berlekamp.optimum(BOARD))
    assert decoded(BOARD, name, f"s SATISFIABLE\nv {model}").status == "solved"


def test_an_optimum_is_held_against_its_o_line(decoded):
    formula = WCNF(from_string=clausework.encode(BOARD, "per-bulb").text)
    with RC2(formula) as solver:
        models = [(" ".join(map(str, model)), solver.cost) for model in solver.enumerate()]
    (best, least), (worst, most) = models[0], models[-1]
    assert least < most
    for printed in (f"o {least}\nv {best}\nv {worst}", f"o {most}\nv {worst}\no {least}\nv {best}"):
        outcome = decoded(BOARD, "per-bulb", f"s OPTIMUM FOUND\n{printed}")
        assert (outcome.status, outcome.solutions[0].lit) == ("optimal", least)
    for claimed in (0, least):
        with pytest.raises(
            CheckFailed, match=f"cost {claimed} optimal, but its model costs {most}"
        ):
            decoded(BOARD, "per-bulb", f"s OPTIMUM FOUND\no {claimed}\nv {worst}")


@pytest.mark.parametrize("program", ["cadical", "cryptominisat5"])
def test_the_commands_with_a_real_solver(program, tmp_path):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    named = ["example:jigsaw", "--encoding", "placement-rotation"]
    assert cli("encode", *named, "--out", tmp_path / "f.cnf").returncode == 0
    printed = subprocess.run([program, tmp_path / "f.cnf"], capture_output=True, text=True).stdout
    assert cli_json("decode", *named, "-", stdin=printed)["status"] == "solved"


def test_stats():
    stats = cli_json("encode", "example:nonogram", "--encoding", "block-position", "--stats")[
        "stats"
    ]
    assert sum(group["clauses"] for group in stats["groups"].values()) == stats["clauses"]


def test_what_decode_makes_of_an_answer_without_a_solution(decoded):
    nonogram = "example:nonogram", "block-position"
    assert decoded(*nonogram, "s UNSATISFIABLE").status == "unsolvable"
    assert decoded(*nonogram, "s UNKNOWN").status == "unknown"
    assert decoded(BOARD, "per-bulb", "s UNSATISFIABLE").status == "unknown"
    with pytest.raises(CheckFailed, match="the checker rejected"):
        decoded(*nonogram, "s SATISFIABLE\nv 1 2 0")
    with pytest.raises(InputError, match="printed: it says satisfiable, but holds no model"):
        decoded(*nonogram, "SATISFIABLE")
    with pytest.raises(InputError, match="the solver failed: FATAL Parsing Error"):
        decoded(*nonogram, "FATAL Parsing Error\ns UNKNOWN")
    with pytest.raises(InputError, match="neither a verdict nor a model"):
        decoded(*nonogram, "hello")


@pytest.mark.parametrize("name", ["per-bulb", "bitvector"])
@pytest.mark.parametrize("printed", ["42", "s OPTIMUM FOUND\nv 1 -2 3", "sat\n((v1 true)"])
def test_a_part_of_a_model_is_no_board(name, printed, decoded):
    with pytest.raises(InputError, match="printed: the model gives no value to variable"):
        decoded(BOARD, name, printed)


def test_the_optimum_of_another_board_is_rejected(decoded):
    other = Berlekamp(["0110", "0111", "0011"])
    with RC2(WCNF(from_string=clausework.encode(other, "per-bulb").text)) as solver:
        model = " ".join(map(str, solver.compute()))
    with pytest.raises(CheckFailed, match="is it for another puzzle"):
        decoded(BOARD, "per-bulb", f"s OPTIMUM FOUND\nv {model}")


def test_a_users_names_stay_comments():
    @encoding("nonogram", "odd")
    def odd(puzzle, cnf):
        with cnf.group("a\n-1 0\r-1 0"):
            cnf.add([cell := cnf.variable("b\n-1 0\n(assert false)")])
        return [[cell]]

    puzzle = Nonogram([[1]], [[1]])
    assert CNF(from_string=clausework.encode(puzzle, "odd").text).clauses == [[1]]
    assert len(z3.parse_smt2_string(clausework.encode(puzzle, "odd", to="smt2").text)) == 1


def test_preprocessing_that_refutes_the_puzzle_gives_the_empty_clause():
    export = clausework.encode(Nonogram([[2], []], [[2], []]), "order:preprocess=lines")
    assert "\n0\n" in export.text


def test_bad_requests_write_nothing(tmp_path):
    with pytest.raises(InputError, match="names no format"):
        clausework.encode(BOARD, "per-bulb", tmp_path / "f.txt")
    with pytest.raises(Unsupported, match="write it as smt2"):
        clausework.encode(BOARD, "bitvector", tmp_path / "f.cnf")
    with pytest.raises(InputError, match="no cost to bound"):
        clausework.encode("example:jigsaw", "placement-rotation", tmp_path / "f.cnf", bound=1)
    clausework.load_plugin(plugin := plugin_file(tmp_path, "berlekamp", "while True: pass"))
    with pytest.raises(Undecided, match="timeout"):
        clausework.encode(BOARD, "mine", tmp_path / "f.cnf", timeout=0.2)
    assert list(tmp_path.iterdir()) == [plugin]
