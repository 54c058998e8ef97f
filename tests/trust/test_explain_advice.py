"""Lemma patterns and things to try, on formulas with a planted weakness."""

import re
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path

import pytest
from pysat.solvers import Solver

import clausework
from clausework.methods.names import resolve
from clausework.trust.explaining import attribution, explainer
from clausework.trust.explaining.searching import Search
from clausework.worker.run import Run


@pytest.fixture
def seats():
    @clausework.family("seats")
    @dataclass(frozen=True)
    class Seats:
        guests: int
        tables: int
        room: int = 1

        def domains(self):
            return dict.fromkeys(range(self.guests), range(self.tables))

        def fault(self, table):
            return (
                "crowded" if max(map([*table.values()].count, table.values())) > self.room else None
            )

    @clausework.encoding("seats", "plain")
    def plain(puzzle, cnf, amo="pairwise", ballast=False, ordered=False, fixed=False):
        table = cnf.integers("table", puzzle.domains(), "log" if fixed else None)
        for t in range(puzzle.tables):
            there = [cnf.define(x == t) for x in table.values()]
            with cnf.group("Room at a table"):
                cnf.at_most(there, puzzle.room, amo if puzzle.room == 1 else None)
            if ordered:
                cnf.branch(there)
        with cnf.group("Ballast", redundant=True):
            cnf.extend(combinations(cnf.block("spare", range(30 * ballast)), 3))
        return table

    @clausework.encoding("seats", "differ")
    def differ(puzzle, cnf, fixed=False):
        table = cnf.integers("table", puzzle.domains(), "log" if fixed else None)
        for x, y in combinations(table.values(), 2):
            cnf.require(x != y)
        return table

    return Seats


def advised(puzzle, method, **settings):
    """Each must run, have an effect, and give the answer of the method itself."""
    found = clausework.explain(puzzle, method, task="solve", **settings)[method]
    assert found.to_json()["try"] == [{"method": name, "why": why} for name, why in found.advice]
    for name, _ in found.advice:
        outcome = clausework.solve(puzzle, name, max_conflicts=300)
        assert "no_effect" not in outcome.learnt
        assert outcome.reason == "exhausted" or outcome.status == "unsolvable"
        assert name in str(found).rpartition("try, best first")[2]
    return dict(found.advice)


def test_a_stopped_search_suggests_the_symmetry_that_settles_it(seats):
    pytest.importorskip("igraph")
    (first, why), *others = advised(seats(9, 8), "sat/differ", max_conflicts=2200).items()
    assert first == "sat/differ:symmetry-breaking=found/cadical195"
    assert "`table`" in why
    assert "interchangeable" in why
    assert clausework.solve(seats(9, 8), first, max_conflicts=100).status == "unsolvable"
    assert others == []


def test_factoring_is_advised_where_variables_share_their_binary_clauses():
    clausework.load_plugin(Path(__file__).parents[2] / "examples/packing.py")
    puzzle = clausework.generate("packing", radius=4, k=7, centre=4)
    first, second, *_ = advised(puzzle, "sat/direct", max_conflicts=2200)
    assert first == "sat/direct:symmetry-breaking=true/cadical195"
    assert second == "sat/direct/cadical300:factor=1"


def advice_on(puzzle, method, **settings):
    return list(clausework.explain(puzzle, [method], **settings)[method].advice)


def test_found_symmetry_is_not_advised_where_solutions_would_be_lost():
    puzzle = clausework.generate("jigsaw", size="4x4", shapes=2, seed=1)
    names = [advice.method for advice in advice_on(puzzle, "sat/edge-labels")]
    assert "sat/edge-labels:symmetry-breaking=true/cadical195" in names
    assert not any("found" in name for name in names)
    again = advice_on(puzzle, "sat/edge-labels:symmetry-breaking=true")
    assert not any("symmetry" in advice.why for advice in again)


def test_an_encodings_own_breaking_is_advised_only_where_nothing_needs_restoring(seats):
    @clausework.encoding("seats", "first-fixed")
    def first_fixed(puzzle, cnf, symmetry_breaking=False):
        table = cnf.include("differ", puzzle)
        if symmetry_breaking:
            cnf.require(table[0] == 0)
            cnf.breaks_symmetry("tables")
        return table

    def is_advised(task):
        found = advice_on(seats(9, 8), "sat/first-fixed", task=task, max_conflicts=50)
        return any("symmetry-breaking=true" in advice.method for advice in found)

    assert (is_advised("solve"), is_advised("unique")) == (True, False)


@pytest.mark.parametrize(
    ("size", "method", "expected", "reason"),
    [
        ((7, 6), "plain:amo=bitwise", "plain/cadical195", "bitwise in the group 'Room at a table'"),
        ((9, 4, 2), "plain", "plain:linear@room-at-a-table=totalizer/cadical195", "seqcounter"),
        ((9, 4, 2), "plain:linear=adder", "plain:linear=mdd/cadical195", "of adder"),
        ((7, 6), "differ:integer=log", "differ:integer=order/cadical195", "bits of `table`"),
        ((7, 6), "plain:ballast=true", "plain:ballast=true:drop=ballast/cadical195", "only 0.0%"),
        (
            (7, 6),
            "plain:ordered=true/cadical300:probe=0",
            "plain:ordered=true/cadical300:branching=declared:probe=0",
            "declares an order",
        ),
    ],
)
def test_each_planted_weakness_gets_its_advice(seats, size, method, expected, reason):
    assert reason in advised(seats(*size), f"sat/{method}", seed=2)[f"sat/{expected}"]


def test_no_advice_on_what_a_call_has_fixed_or_what_is_absent(seats):
    assert all("symmetry" in name for name in advised(seats(6, 5), "sat/differ:fixed=true"))
    assert advice_on("example:nonogram", "sat/order") == []


def test_an_encoding_that_would_be_too_large_is_not_advised(seats, monkeypatch):
    monkeypatch.setattr(explainer, "_FEW_CLAUSES", 0)
    monkeypatch.setattr(explainer, "_GROWTH", 0.01)
    assert all("adder" in name for name in advised(seats(7, 3, 2), "sat/plain:linear=adder"))


@pytest.mark.parametrize("seed", [0, 4])
def test_the_examples_of_lemmas_follow_from_a_satisfiable_formula(seed):
    puzzle, method = clausework.generate("nonogram", size="20x20", seed=0), "sat/block-position"
    found = clausework.explain(puzzle, method, task="solve", seed=seed)[method]
    assert found.outcome.status == "solved"
    uses = [lemma["uses"] for lemma in found.to_json()["lemmas"]]
    assert uses == sorted(uses, reverse=True) != []
    formula, _ = resolve(method, "nonogram").encode(puzzle, Run())
    literals = {formula.name_of(v): v for v in range(1, formula.variable_count + 1)}
    literals |= {f"not {name}": -v for name, v in literals.items()}
    with Solver(name="cadical153", bootstrap_with=formula.clauses()) as oracle:
        assert oracle.solve()
        for lemma in found.lemmas:
            assert not oracle.solve([-literals[name] for name in lemma.example.split(" or ")])
            assert re.search(r"\b[a-z]\b", lemma.pattern)


def patterns(clauses):
    names = list(dict.fromkeys(name.lstrip("-") for clause in clauses for name in clause))
    numbers = {name: v for v, name in enumerate(names, 1)}
    numbers |= {f"-{name}": -v for name, v in numbers.items()}
    known = [None if name == "?" else name for name in names]
    search = Search("", [], None, known, list(range(1, len(names) + 1)), [])
    learnt = {tuple(map(numbers.get, clause)): 2 for clause in clauses}
    return [(lemma.pattern, lemma.uses) for lemma in attribution.lemmas_of(search, learnt)]


def test_patterns_by_hand():
    diagonal = [
        (f"-q[{r},{c}]", f"-q[{r + 1},{c + 1}]") for r, c in product(range(4), (0, 4, 6, 9))
    ]
    column = [(f"-q[{r},{c}]", f"-q[{s},{c}]") for r, s, c in [(1, 5, 2), (0, 9, 7)]]
    stray, unnamed = ("-q[0,7]", "-q[4,1]"), ("q[0,0]", "?")
    assert patterns([*diagonal, *column, stray, unnamed]) == [
        ("not q[a,b] or not q[a+1,b+1]", 32),
        ("not q[a,b] or not q[c,b]", 4),
        ("not q[a,b] or not q[c,d]", 2),
    ]
    precedences = [(f"-s[0]<={t}", f"end<={t + 3}") for t in range(-4, 5)]
    assert patterns(precedences) == [("end<=a or s[0]>a-3", 18)]
    assert patterns([("-{x}[Zoë]=1", "-{x}[b c]=1")]) == [("{x}[a]!=b or {x}[c]!=b", 2)]
