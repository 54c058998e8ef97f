"""Integers and constraints: sizes, names, options, objectives, the audit and bad input."""

import re
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np
import pytest
from pysat.card import CardEnc
from pysat.solvers import Solver

import clausework
from clausework import Builder, InputError, Unsupported
from clausework.encodings.constraints import kinds
from clausework.encodings.constraints.kinds import Choices
from clausework.encodings.formula import Model
from clausework.experiments.planning.selection import select
from clausework.methods.names import resolve
from clausework.trust.auditing.constraints import audit_here
from clausework.worker.run import Run
from tests.support.data import ROOT
from tests.support.running import cli, cli_json, run_here

WEIGHTS, PROFITS = [3, 5, 7, 4, 6, 2], [4, 6, 9, 5, 7, 1]
PACKINGS = [p for p in product((0, 1), repeat=6) if sum(map(int.__mul__, p, WEIGHTS)) <= 13]


def count(cnf, shown):
    with Solver("minisat22", [*cnf.clauses(), *([v, -v] for v in shown)]) as solver:
        found = 0
        while solver.solve():
            model, found = Model(solver.get_model()), found + 1
            solver.add_clause([-v if model[v] else v for v in shown])
    return found


def sizes(cnf):
    return {group.name: group.clauses for group in cnf.groups}


def test_a_conditional_precedence_is_one_clause_a_value():
    cnf = Builder()
    a, b, first = cnf.integer("a", range(100)), cnf.integer("b", range(100)), cnf.variable()
    cnf.require(a + 10 <= b, when=first)
    assert cnf.variable_count == 1 + 2 * 99
    assert sizes(cnf)["other clauses"] == 91


def test_bounds_and_givens_cost_no_variable():
    cnf = Builder()
    x = cnf.integers("x", dict.fromkeys(range(4), range(4)))
    cnf.all_different(x.values())
    cnf.require(x[0] == 2)
    cnf.require(x[1] + 3 <= 3)
    cnf.integer("unused", range(10**9))
    names = [cnf.name_of(v) for v in range(1, cnf.variable_count + 1)]
    assert (names, x[0].literals(), x[0].holding(2)) == (["x[2]=3", "x[3]=3"], [], [])
    assert x[2].holding(0) is None
    assert x[2].values == range(4)


def test_an_automaton_and_differences_fix_a_clique():
    cnf, size = Builder(), 12
    x = list(cnf.integers("x", dict.fromkeys(range(size), range(size))).values())
    for a, b in combinations(reversed(x), 2):
        cnf.require(a != b)
    in_order = {(used, v): max(used, v + 1) for used in range(size) for v in range(used + 1)}
    cnf.regular(x, in_order, 0, range(size + 1))
    assert (cnf.variable_count, cnf.clause_count) == (0, 0)
    assert [each.holding(v) for v, each in enumerate(x)] == [[]] * size


def test_a_table_narrows_through_an_expression():
    cnf = Builder()
    x = cnf.integer("x", range(10**12))
    cnf.table([1 - 2 * x], [(-9,), (-4,), (-1,), (1,)])
    assert [cnf.name_of(literal) for literal in x.literals()] == ["x=0", "x=1", "x=5"]


def test_numpy_numbers_and_matrices():
    cnf = Builder()
    grid = np.array([[cnf.integer(f"x{r}{c}", np.arange(4)) for c in range(2)] for r in range(2)])
    cnf.all_different(grid)
    cnf.require(np.array([1, -1]) @ grid[0] >= np.int8(2))
    cnf.require(np.int64(3) <= 4)
    cnf.minimise(np.int64(7))
    assert count(cnf, [abs(literal) for x in grid.flat for literal in x.literals()]) == 3 * 2
    assert cnf.least_cost == 7


def test_a_permutation_has_its_at_least_ones():
    for values, expected in ((4, 4), (5, 0)):
        cnf = Builder()
        cnf.all_different(cnf.integers("x", dict.fromkeys(range(4), range(values))).values())
        (own,) = (group for group in cnf.groups if group.name == "other clauses")
        assert sum(min(clause) > 0 for clause in own) == expected


def test_a_condition_on_one_integer_is_its_own_variable():
    cnf = Builder()
    x = cnf.integers("x", {(1, 2): [-2, 3, 5, 9]})[1, 2]
    is_three, is_small = cnf.define(x == 3), cnf.define(x <= 3)
    assert (cnf.name_of(is_three), cnf.name_of(is_small)) == ("x[1,2]=3", "x[1,2]<=3")
    assert (cnf.define(2 * x != 6), cnf.define(x > 4)) == (-is_three, -is_small)
    assert cnf.define(x == 4) == -cnf.true
    assert is_three in x.literals()
    assert cnf.named("x") == {(1, 2): x}


def test_a_long_sum_shares_its_terms_safely():
    cnf = Builder()
    xs = list(cnf.integers("x", dict.fromkeys(range(50), range(2))).values())
    base = sum(xs[:48])
    one, other = base + xs[48], base - xs[49]
    assert one._terms is base._terms
    assert [len(e.merged()[0]) for e in (base, one, other, one - other)] == [48, 49, 49, 2]


def test_a_known_at_most_one_shrinks_a_sum_unless_it_may_be_dropped():
    def size(**group):
        cnf = Builder()
        xs = cnf.block("x", range(40))
        with cnf.group("sum"):
            cnf.at_most(xs, 90, [1 + 7 * i % 31 for i in range(40)], encoding="mdd")
        with cnf.group("one", **group):
            for first in range(0, 40, 8):
                cnf.require(cnf.total(xs[first : first + 8]) == 1)
        return sizes(cnf)["sum"]

    assert 3 * size() < size(redundant=True)


@pytest.mark.parametrize("name", ["auto", "adder"])
def test_numbers_of_any_size(name):
    cnf = Builder()
    xs = cnf.block("x", range(6))
    cnf.at_most(xs, 13 * 2**70 + 50, [w * 2**70 + i for i, w in enumerate(WEIGHTS)], name)
    assert count(cnf, xs) == len(PACKINGS)
    cnf = Builder()
    x, y = cnf.integer("x", range(-(10**12), 10**12)), cnf.integer("y", range(-(10**11), 10**12))
    cnf.require(3 * x + y == 10**11 + 1, encoding=name)
    cnf.require(x - y == 10**11 - 9, encoding=name)
    with Solver("cadical195", cnf.clauses()) as solver:
        assert solver.solve()
        assert x.value_in(Model(solver.get_model())) == 5 * 10**10 - 2


@pytest.mark.parametrize("name", kinds.encoding_names("circuit"))
def test_the_tours_of_a_complete_graph(name):
    cnf = Builder()
    arcs = cnf.variables("arc", product("abcdef", repeat=2))
    cnf.circuit(arcs, name)
    assert count(cnf, list(arcs.values())) == 120


def test_embedding_renumbers_what_is_not_mapped():
    cnf = Builder()
    xs = cnf.block("x", range(20))[12:17]
    theirs = CardEnc.atmost([1, 2, 3, 4, 5], 2)
    mapped = cnf.embed(theirs, dict(enumerate(xs, 1)))
    assert (count(cnf, xs), min(mapped[6], mapped[theirs.nv]) > 20) == (16, True)


def test_a_copy_and_bound_clauses_leave_the_integers_alone():
    cnf = Builder()
    x = cnf.integer("x", range(6))
    cnf.minimise(x)
    cnf.on_bound(lambda more, bound: more.require(x != bound - 1))
    before = cnf.variable_count, list(cnf.clauses())
    twin = cnf.copy()
    twin.table([x], [[1], [4]])
    assert (count(twin, x.literals()), count(cnf.flat(3), x.literals())) == (2, 3)
    assert (cnf.variable_count, list(cnf.clauses())) == before


def test_an_integer_is_its_own_counter():
    cnf = Builder()
    cnf.minimise(2 * (x := cnf.integer("x", range(5, 500))) - 7)
    assert cnf.flat(101).variable_count == cnf.variable_count
    assert count(cnf.flat(101), x.literals()) == 50


@pytest.fixture
def knapsack():
    @clausework.family("knapsack")
    @dataclass(frozen=True)
    class Knapsack:
        capacity: int

        def atoms(self):
            return range(6)

        def fault(self, chosen):
            return "too heavy" if sum(WEIGHTS[i] for i in chosen) > self.capacity else None

        def cost(self, chosen):
            return -sum(PROFITS[i] for i in chosen)

        @classmethod
        def samples(cls):
            return [cls(5), cls(13)]

    def model(puzzle, cnf, table="mine"):
        take = cnf.variables("take", range(6))
        load, profit = cnf.integer("Load", range(30)), cnf.integer("profit", range(40))
        with cnf.group("The load"):
            cnf.require(cnf.total(take.values(), WEIGHTS) == load)
        with cnf.group("capacity"):
            cnf.require(load <= puzzle.capacity)
        cnf.require(cnf.total(take.values(), PROFITS) == profit)
        cnf.minimise(-profit)
        return take

    clausework.encoding("knapsack", "sums")(model)
    clausework.encoding("knapsack", "sums", kind="z3")(model)
    return clausework.read(Knapsack(13))


BEST = -max(sum(map(int.__mul__, packing, PROFITS)) for packing in PACKINGS)


@pytest.mark.parametrize(
    "method",
    [
        *(f"sat/sums:linear={name}" for name in kinds.encoding_names("linear")),
        *(f"sat/sums:integer={name}" for name in ("auto", "direct", "log")),
        *(
            "sat/sums/rc2",
            "sat/sums:simplifier=pysat:linear=adder",
            "z3/sums",
            "z3/sums:integer=log",
        ),
    ],
)
def test_an_expression_is_minimised(knapsack, method):
    outcome = run_here(knapsack, method)
    assert (outcome.status, knapsack.cost(outcome.solutions[0])) == ("optimal", BEST)
    assert not outcome.learnt.get("no_effect")


def chosen(puzzle, method):
    formula = resolve(method, "knapsack").encode(puzzle, Run()).formula
    return {(kind, scope): name for kind, scope, name in formula.chosen}


def test_options_by_kind_group_and_block(knapsack):
    name = "sat/sums:linear=radix:linear@The load=counter:integer@load=log"
    assert resolve(name, "knapsack").name == (
        "sat/sums:integer@load=log:linear=radix:linear@the-load=counter/cadical195"
    )
    assert chosen(knapsack, name) == {
        ("linear", "The load"): "counter",
        ("linear", "other clauses"): "radix",
        ("integer", "Load"): "log",
        ("integer", "profit"): "order",
    }
    excepted = chosen(knapsack, "sat/sums:linear=radix:linear@the-load=auto")
    assert excepted["linear", "The load"] == chosen(knapsack, "sat/sums")["linear", "The load"]
    stats = clausework.encode(knapsack, name, stats=True).stats["encodings"]
    assert {"kind": "linear", "in": "The load", "encoding": "counter", "count": 1} in stats


def test_a_star_lists_the_choices(knapsack):
    (methods,) = select(["sat/sums:integer@load=*"], ["knapsack"], ["solve"], []).values()
    assert [m.values["integer@load"] for m in methods] == ["auto", "order", "direct", "log"]


def test_an_option_without_effect_and_an_own_option_of_that_name(knapsack):
    outcome = run_here(knapsack, "sat/sums:circuit=unary:linear@capacity=mdd:table=any-word")
    assert outcome.learnt["no_effect"] == "circuit,linear@capacity"


def test_unknown_names_are_refused(knapsack):
    with pytest.raises(InputError, match="unknown linear value 'bdd'; did you mean mdd"):
        resolve("sat/sums:linear=bdd", "knapsack")
    for option, message in (("linear@the-lod=mdd", "the-load"), ("integer@lod=log", "load")):
        assert f"did you mean {message}" in clausework.solve(knapsack, f"sat/sums:{option}").reason
    with pytest.raises(InputError, match="unknown clause group 'lod'"):
        clausework.compare(knapsack, "sat/sums:linear@lod=mdd")


def test_a_dropped_group_narrows_nothing(knapsack):
    assert run_here(knapsack, "sat/sums:drop=capacity").status == "wrong"
    assert clausework.audit("knapsack", "sums", quick=True)
    assert clausework.audit("knapsack", "sums", quick=True, drop="capacity").sound is False


def test_an_engine_that_takes_constraints_whole_has_the_option(knapsack):
    plain = resolve("sat/sums", "knapsack")
    able = plain._on(replace(plain.engine, whole=kinds.WHOLE_KINDS))
    method = able.with_engine_options({"constraints": "native"})
    assert (able.whole, method.minimising) == (frozenset(), {})
    assert method.name == "sat/sums/cadical195:constraints=native"
    formula = replace(method, keeps=method.whole).encode(knapsack, Run()).formula
    assert [stated.group for stated in formula.kept] == ["The load", "capacity", "other clauses"]
    assert [bool(x.spelt) for x in formula.representations.whole()] == [False, True]
    assert run_here(knapsack, method, "encode").learnt["no_effect"] == "constraints"


def test_z3_terms_beside_conditions():
    import z3

    from clausework.encodings.smt import SmtBuilder

    smt = SmtBuilder()
    x, y, on = smt.integer("x", range(-5, 9)), smt.integer("y", [2, 3, 12]), smt.variable()
    smt.require(x < 0, smt.term(x) * smt.term(x) == smt.term(y + 4), when=on)
    smt.add([on])
    (solver := z3.Solver()).add(smt.assertions())
    assert solver.check() == z3.sat
    assert solver.model().eval(smt.term(x + y)).as_long() == 8


def by_subsets(cnf, literals, weights, bound, slack=0):
    assert min(weights) > 0
    for size in range(len(literals) + 1):
        for some in combinations(zip(literals, weights, strict=True), size):
            if sum(weight for _, weight in some) > bound + slack:
                cnf.add([-literal for literal, _ in some])


def test_a_users_encoding_is_an_option_in_a_worker():
    clausework.constraint("linear", "subsets")(by_subsets)
    board = clausework.Berlekamp(["101", "011"], presses=2)
    outcome = clausework.count(board, "sat/per-bulb:linear=subsets")
    assert (outcome.count, outcome.learnt.get("no_effect")) == (clausework.count(board).count, None)
    with pytest.raises(InputError, match="built-in"):
        clausework.constraint("linear", "mdd")(by_subsets)


def one_hot(cnf, values, exactly="exactly_one"):
    getattr(cnf, exactly)((literals := cnf.variables("v", values)).values())
    return {value: [literal] for value, literal in literals.items()}


def degrees_only(cnf, arcs):
    for node, end in product({node for arc in arcs for node in arc}, (0, 1)):
        cnf.exactly_one(x for arc, x in arcs.items() if arc[end] == node)


@pytest.mark.parametrize(
    ("kind", "function", "verdicts"),
    [
        ("integer", one_hot, (True, True)),
        ("integer", lambda cnf, values: one_hot(cnf, values, "at_most_one"), (False, True)),
        ("amo", lambda cnf, xs: cnf.at_most_one(xs[:7]), (False, True)),
        ("all-different", lambda cnf, xs: cnf.require(xs[0] < xs[1]), (False, False)),
        ("table", lambda cnf, xs, rows: cnf.table(xs, rows[1:]), (True, False)),
        (
            "regular",
            lambda cnf, xs, steps, s, _: cnf.regular(xs, steps, s, range(9)),
            (False, True),
        ),
        ("lex", lambda cnf, xs, ys: cnf.lex(xs[:1], ys[:1]), (False, True)),
        ("circuit", degrees_only, (False, True)),
        ("linear", lambda cnf, xs, ws, k: cnf.at_most(xs, k + 1, ws), (False, True)),
        ("linear", lambda cnf, xs, ws, k: cnf.at_most(xs, k - 1, ws), (True, False)),
    ],
)
def test_the_audit_tells_a_right_encoding_from_a_wrong_one(kind, function, verdicts):
    clausework.constraint(kind, "mine")(function)
    found = audit_here(kind, "mine", True, 0, Run())
    assert (found.sound, found.complete, bool(found)) == (*verdicts, all(verdicts))


def test_the_command_audits_a_plug_in(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import clausework\n"
        "@clausework.constraint('lex', 'nothing')\n"
        "def nothing(cnf, xs, ys): pass\n"
        "@clausework.constraint('lex', 'slip')\n"
        "def slip(cnf, xs, ys):\n"
        "    cnf.add([0])\n"
    )
    command = ["audit", "--constraint", "lex", "--plugin", tmp_path / "mine.py", "--encoding"]
    report = cli_json(*command, "nothing", "--quick", code=1)
    assert (report["sound"], report["counterexample"]["refutes"]) == (False, "sound")
    done = cli(*command, "slip")
    assert (done.returncode, "mine.py:6: 0 is not a literal" in done.stderr) == (2, True)


def documented_strengths():
    text = (ROOT / "docs/constraints.md").read_text(encoding="utf-8")
    return dict(re.findall(r"^\| `([\w-]+=[\w-]+)` \|.*\| (all|some) \|$", text, re.MULTILINE))


OURS = [(kind, name) for kind in kinds.KINDS for name in kinds.encoding_names(kind)]


@pytest.mark.parametrize("quick", [True, pytest.param(False, marks=pytest.mark.full)])
@pytest.mark.parametrize(("kind", "name"), OURS)
def test_ours_pass_the_audit_and_propagate_as_the_manual_says(kind, name, quick):
    found = audit_here(kind, name, quick, 0, Run())
    assert found, found
    assert documented_strengths()[f"{kind}={name}"] == ("some" if found.propagation.miss else "all")


@pytest.mark.parametrize("name", ["commander", "product", "bimander"])
def test_our_at_most_ones_propagate_all(name):
    assert audit_here("amo", name, True, 0, Run()).propagation.strength == 1


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda cnf, x, y: cnf.integers("z", {3: range(5, 2)}), "the domain of z[3] is empty"),
        (lambda cnf, x, y: cnf.integer("z", 5), "must be a range or a list"),
        (lambda cnf, x, y: cnf.integer("z", range(2**70)), "over 2^62 values"),
        (lambda cnf, x, y: x * y, "a product of two integers"),
        (lambda cnf, x, y: abs(x - y), "are not linear"),
        (lambda cnf, x, y: (x < y) | (y < x), "a condition is no literal"),
        (lambda cnf, x, y: sum(z == 1 for z in (x, y)), "a condition is no literal"),
        (lambda cnf, x, y: cnf.require(x < y, y < 3), "takes one condition"),
        (lambda cnf, x, y: cnf.all_different(x, "pairs"), "one list of integers"),
        (lambda cnf, x, y: x + 0.5, "whole numbers, not 0.5"),
        (lambda cnf, x, y: cnf.require(0 <= x <= 3), "neither true nor false"),
        (lambda cnf, x, y: cnf.require(cnf.variable()), "cnf.add takes literals"),
        (lambda cnf, x, y: cnf.add([x <= 2]), "the condition 1 * x <= 2> is not a literal"),
        (lambda cnf, x, y: cnf.require(x < y, encoding="bdd"), "unknown linear encoding 'bdd'"),
        (lambda cnf, x, y: cnf.table([x, y], [[1]]), "2 integers, but a row is (1,)"),
        (lambda cnf, x, y: cnf.lex([1, 2], [3, 4]), "bare numbers are constants"),
        (lambda cnf, x, y: cnf.all_different({x, y}), "a set has no order"),
        (lambda cnf, x, y: cnf.circuit({1: 2}), "arcs are"),
        (lambda cnf, x, y: cnf.require(Builder().integer("z", [1, 2]) < x), "another builder"),
        (lambda cnf, x, y: cnf.require(cnf.integer("z", range(10**9), "order") != x), "log would"),
        (lambda cnf, x, y: cnf.table([x] * 40, [[1] * 40, [2] * 40], "conflicts"), "supports"),
        (lambda cnf, x, y: cnf.require(10**12 * x + y <= 10**12, None, "sorter"), "adder would"),
    ],
)  # fmt: skip
def test_a_mistake_is_at_the_users_line(slip, message):
    @clausework.encoding("nonogram", "mine")
    def mine(puzzle, cnf):
        slip(cnf, cnf.integer("x", range(9)), cnf.integer("y", range(9)))
        return cnf.variables("black", puzzle.cells)

    reason = run_here(clausework.read("example:nonogram"), "sat/mine").reason
    assert f"test_constraints.py:{slip.__code__.co_firstlineno}: " in reason
    assert message in reason


def test_a_formula_that_lacks_a_constraint_is_never_read():
    cnf = Builder(memory_bytes=10**6)
    cnf.choices = Choices({"integer": "order"})
    cnf.require(cnf.integer("x", range(10**5)) < cnf.integer("y", range(10**5)))
    for _ in range(2):
        with pytest.raises(Unsupported, match="integer=log would fit"):
            list(cnf.clauses())


def test_the_tutorial_shows_its_example_as_it_is():
    example = (ROOT / "examples/job_shop.py").read_text(encoding="utf-8")
    assert example in (ROOT / "docs/modelling.md").read_text(encoding="utf-8")
