import ctypes
from importlib import metadata

import pytest

import clausework
from clausework import Berlekamp, InputError, Nonogram, encoding
from clausework.experiments.planning.selection import pattern_of, select
from clausework.methods.names import resolve
from clausework.solvers.engines.pysat_solvers import pysat_parameters
from clausework.worker.run import Run
from tests.solvers.engines.test_budget import pigeons
from tests.support.oracles import berlekamp as oracle
from tests.support.running import cli, run_here

TWO_SOLUTIONS = Nonogram([[1], [1]], [[1], [1]])
BOARD = Berlekamp(["10011", "01110", "00101", "11100"])


def names(pattern, family="nonogram"):
    return [method.name for method in select([pattern], [family], ["solve"], [])[family, "solve"]]


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("sat/order/cadical195:restart=0:phase=1", "sat/order/cadical195:phase=1:restart=0"),
        ("sat/order:restart=false", "sat/order/cadical195:restart=0"),
        ("sat/order:rnd_freq=0.5/glucose42", "sat/order/glucose42:rnd-freq=0.5"),
        ("z3/block-start:phase_selection=1", "z3/block-start:phase-selection=1"),
        ("z3/block-start/z3:tactic=simplify+smt", "z3/block-start:tactic=simplify+smt"),
    ],
)
def test_a_name_keeps_the_engines_options_even_at_their_defaults(given, name):
    assert resolve(given, "nonogram").name == resolve(name, "nonogram").name == name


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("sat/order/cadical195:restrat=0", "did you mean restart"),
        ("sat/order:restrat=0", "did you mean restart"),
        ("sat/order/cadical153:otfs=0", "unknown cadical153 option 'otfs'"),
        ("sat/order/kissat404:restart=0", "unknown kissat404 option"),
        ("sat/order/cadical195:chrono=3", "from 0 to 2"),
        ("sat/order/cadical195:restart=maybe", "a whole number"),
        ("sat/order/cadical195:checkfrozen=1", "refused"),
        ("sat/order:restart=0/cadical195:restart=1", "once"),
        ("sat/order/glucose42:rnd-freq=2", "from 0 to 1"),
        ("sat/order/cadical195:branching=declare", "did you mean declared"),
        ("z3/block-start:tactic=qfbvv", "did you mean qfbv"),
        ("z3/block-start:relevanci=0", "did you mean relevancy"),
        ("z3/block-start:sat.restart=lubi", "did you mean luby"),
        ("z3/block-start:arith.ignore-int=true", "refused"),
        ("z3/block-start:sat.local-search=true", "never end"),
        ("z3/block-start:smtlib2-log=log", "refused"),
    ],
)
def test_a_bad_option_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        resolve(name, "nonogram")


def test_options_sweep_in_names_and_tables():
    both = ["sat/order/cadical153:restart=0", "sat/order/cadical153:restart=1"]
    assert names("sat/order/cadical153:restart=0,1") == both
    assert names("sat/order/cadical153:restart=*") == both
    assert names(pattern_of({"method": "sat/order/cadical153", "restart": [0, 1]})) == both
    assert names("sat/order/*:otfs=0") == [f"sat/order/cadical{v}:otfs=0" for v in (195, 300)]
    assert names("sat/ord*:otfs=0") == ["sat/order/cadical195:otfs=0"]
    assert len(names("z3/block-start:sat.restart=*")) == 4


class _Entry(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        *((name, ctypes.c_int) for name in ("default", "lowest", "highest", "optimisable")),
        ("preprocessing", ctypes.c_bool),
        ("description", ctypes.c_char_p),
    )


@pytest.mark.parametrize("version", ["153", "195", "300"])
def test_the_table_is_that_of_the_installed_cadical(version):
    import pysolvers

    ours = pysat_parameters(f"cadical{version}")
    symbol = f"_ZN10CaDiCaL{version}7Options5tableE"
    try:
        table = (_Entry * len(ours)).in_dll(ctypes.CDLL(pysolvers.__file__), symbol)
    except ValueError:
        pytest.skip("this build of PySAT hides CaDiCaL's table")
    theirs = {e.name.decode(): (e.default, e.lowest, e.highest) for e in table}
    if "factor" in theirs:
        theirs["factor"] = (0, 0, 1)
    assert {name: (p.default, p.lowest, p.highest) for name, p in ours.items()} == theirs


def conflicts(name):
    counters = {}
    run = Run(send=lambda kind, payload: counters.update(payload) if kind == "stats" else None)
    with resolve(f"sat/order/{name}", "nonogram").engine.open(pigeons(6), run) as session:
        assert session.solve() is None
    return counters["conflicts"]


@pytest.mark.parametrize(
    "steps",
    [
        *(f"cadical{version}:bump=0:phase=0" for version in (153, 195, 300)),
        "glucose42:rnd-freq=0.5:rnd-pol=true",
        "ergo:emulate=m2.0:var-decay=0.6",
    ],
)
def test_each_option_reaches_the_solver(steps):
    parts = steps.split(":")
    assert len({conflicts(":".join(parts[:n])) for n in (1, 2, 3)}) == 3


@pytest.mark.parametrize(
    "options",
    ["tactic=qfbv:strategy=linear", "tactic=simplify+bit-blast+sat", "maxsat-engine=wmax"],
)
def test_z3_stays_right(options):
    outcome = run_here(BOARD, f"z3/bitvector-rows:{options}", seed=1)
    assert {oracle.key(BOARD, s) for s in outcome.solutions} == oracle.solutions(BOARD)


def test_z3_gets_its_parameters_and_leaves_none_behind():
    import z3

    before = z3.get_param("sat.max_conflicts")
    for options in ("rlimit=1", "tactic=skip", "tactic=qfbv:sat.max-conflicts=0"):
        assert run_here(BOARD, f"z3/bitvector-rows:strategy=linear:{options}").status == "unknown"
    assert z3.get_param("sat.max_conflicts") == before


@pytest.mark.parametrize(
    ("puzzle", "method", "task", "idle"),
    [
        (TWO_SOLUTIONS, "sat/order/cadical195:restart=0", "solve", None),
        (TWO_SOLUTIONS, "sat/order/cadical195:restart=0", "encode", "restart"),
        (TWO_SOLUTIONS, "sat/order/glucose4:branching=declared", "propagate", "branching"),
        (TWO_SOLUTIONS, "z3/block-start:maxsat-engine=wmax:relevancy=0", "solve", "maxsat-engine"),
        (BOARD, "z3/bitvector-rows:tactic=qfbv", "solve", "tactic"),
        (BOARD, "z3/bitvector-rows:tactic=qfbv:strategy=linear", "solve", None),
        (BOARD, "sat/per-bulb/cadical195:phase=0:strategy=bisection", "encode", "phase,strategy"),
    ],
)
def test_an_option_that_does_nothing_is_named(puzzle, method, task, idle):
    outcome = run_here(puzzle, method, task, limit=1)
    assert outcome.learnt.get("no_effect") == idle


@pytest.fixture
def my_solver(tmp_path, put_on_path):
    """It notes its flags in the file that the fixture gives."""
    put_on_path(
        "my-solver",
        "import sys\n"
        "if sys.argv[1] == '--version': print('My solver 2.5'); exit()\n"
        f"open({str(tmp_path / 'flags')!r}, 'w').write(repr(sys.argv[1:-1]))\n"
        "print('s UNSATISFIABLE')\n",
    )
    return tmp_path / "flags"


def test_a_program_gets_its_flags_with_the_seed(my_solver):
    run_here(TWO_SOLUTIONS, "sat/order/my-solver:flags=-q --seed={seed} '$HOME; x'", seed=7)
    assert my_solver.read_text() == repr(["-q", "--seed=7", "$HOME; x"])
    for flags, message in (("--seed={sed}", "but not {sed}"), ("'open", "cannot split")):
        with pytest.raises(InputError, match=message):
            resolve(f"sat/order/my-solver:flags={flags}", "nonogram")


def test_rows_record_options_and_versions(my_solver):
    methods = ["sat/order/cadical195:restart=1", "sat/order/my-solver:flags=-a,-b"]
    runs = clausework.compare([Nonogram([[1], []], [[], [2]])], methods)
    assert sorted(zip(runs["options"], runs["engine_version"], strict=True)) == [
        ("flags=-a", "My solver 2.5"),
        ("flags=-b", "My solver 2.5"),
        ("restart=1", f"1.9.5 (python-sat {metadata.version('python-sat')})"),
    ]


def test_an_encoding_names_its_engine_and_keeps_its_own_options():
    @encoding("nonogram", "mine", engine="glucose42")
    def mine(puzzle, cnf, phase: int = 5):
        return cnf.include("order", puzzle)

    assert resolve("sat/mine", "nonogram").name == "sat/mine/glucose42"
    both = resolve("sat/mine:phase=7/cadical195:phase=0", "nonogram")
    assert both.columns["options"] == "cadical195.phase=0:phase=7"
    assert len(names("sat/mine/cadical195:phase=*")) == 2
    encoding("nonogram", "mine", engine="glucose43")(mine)
    with pytest.raises(InputError, match=r"encoding mine: .* did you mean glucose4"):
        resolve("sat/mine", "nonogram")


def test_the_command_lists_an_engines_options():
    printed = cli("methods", "--engine", "cadical300").stdout
    assert " 0|1|2, by default 1\n" in printed
    assert "refused" in printed
