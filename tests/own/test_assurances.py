"""Nothing is called complete, confirmed, unique, counted or optimal without evidence."""

import json
import time
from dataclasses import dataclass
from itertools import combinations

import pytest

import clausework
from clausework import encoding, family, solver
from clausework.puzzles.fields import digest
from tests.support.running import cli, needs_ganak


def picks(most=1, cost=None, sample=None):
    """The family in which at most so many of n atoms are chosen."""

    @dataclass(frozen=True)
    class Pick:
        n: int

        def atoms(self):
            return range(self.n)

        def fault(self, chosen):
            return "too many" if len(chosen) > most else None

        @classmethod
        def samples(cls):
            return [cls(sample or 3)]

    if cost:
        Pick.cost = lambda self, chosen: cost(chosen)
    return family("pick")(Pick)


def at_most(bound, more=lambda cnf, x: None):
    def write(puzzle, cnf):
        x = cnf.variables("x", puzzle.atoms())
        cnf.at_most(x.values(), bound)
        more(cnf, x)
        return x

    return write


def subsets(puzzle, run):
    return (set(some) for size in (0, 1) for some in combinations(range(puzzle.n), size))


@pytest.mark.parametrize("more", [lambda cnf, x: cnf.add([]), lambda cnf, x: cnf.add([-x[0]])])
def test_completeness_is_undecided_until_something_else_knows_a_solution(more):
    picks(sample=17)
    encoding("pick", "e")(at_most(1, more))
    found = clausework.audit("pick", "e")
    assert (found.complete, bool(found), found.brute_forced) == (None, False, 0)
    assert "at most 16 atoms" in str(found)
    encoding("pick", "wraps")(lambda puzzle, cnf: cnf.include("e", puzzle))
    assert clausework.audit("pick", "e").complete is None
    solver("pick", "subsets")(subsets)
    assert clausework.audit("pick", "e").complete is False


def test_an_undecided_audit_exits_with_3(plug):
    edit = ("range(1, 5)]", "range(5, 6)]")
    path = plug("queens", "", *edit)
    text = open(path, encoding="utf-8").read()  # noqa: SIM115
    alone = text[: text.index('@encoding("queens", "direct")')].replace("n=8", "n=5")
    with open("alone.py", "w", encoding="utf-8") as file:
        file.write(alone.replace("    return queen\n", "    cnf.add([])\n    return queen\n"))
    done = cli("audit", "--family", "queens", "--encoding", "lines", "--plugin", "alone.py")
    assert (done.returncode, "complete: unknown" in done.stdout) == (3, True)
    assert "parsimonious: unknown" in done.stdout


def test_a_method_does_not_confirm_itself():
    pick = picks()
    encoding("pick", "e")(broken := at_most(1, lambda cnf, x: cnf.add([])))
    answer = clausework.solve(pick(3), "sat/e")
    assert answer.status == "unsolvable"
    encoding("pick", "calls")(lambda puzzle, cnf: broken(puzzle, cnf))
    encoding("pick", "includes")(lambda puzzle, cnf: cnf.include("e", puzzle))
    assert clausework.verify(pick(3), {"status": "unsolvable"}).valid is None
    for method in ("auto", "sat/e", "sat/e/glucose4", "sat/calls", "sat/includes"):
        assert clausework.verify(pick(3), answer, method).valid is None, method
    solver("pick", "subsets")(subsets)
    assert clausework.verify(pick(3), answer).valid is False


@pytest.mark.parametrize(
    ("name", "first", "dependent", "confirming"),
    [
        ("nonogram", "auto", ["hybrid/order", "sat/order", "native/dp"], "sat/automaton"),
        ("nonogram", "sat/order", ["hybrid/order", "sat/order/glucose4"], "sat/automaton"),
        ("jigsaw", "auto", ["sat/tiles", "native/backtrack"], "sat/piece-classes"),
        ("berlekamp", "sat/per-bulb", ["sat/per-bulb/rc2"], None),
        ("dimacs", "auto", ["sat/as-is/cadical153"], "sat/as-is/glucose4"),
    ],
)
def test_our_methods_are_confirmed_by_independent_ones(name, first, dependent, confirming):
    puzzle = f"example:{name}"
    answer = clausework.count(puzzle, first)
    for method in dependent:
        verdict = clausework.verify(puzzle, answer, method)
        assert (verdict.valid, "is independent" in verdict.reason) == (None, True), method
    verdict = clausework.verify(puzzle, answer)
    assert verdict.valid
    assert name == "berlekamp" or confirming in verdict.reason


MIRROR = """
@encoding("queens", "half")
def half(puzzle, cnf):
    queen = cnf.include("lines", puzzle)
    cnf.breaks_symmetry("mirror")
    cnf.add([queen[0, c] for c in range((puzzle.n + 1) // 2)])
    return queen
"""
DECLARED = """    def symmetries(self):
        yield {(r, c): (r, self.n - 1 - c) for r, c in self.atoms()}

    def picture("""


@pytest.mark.parametrize("engine", ["cadical195", pytest.param("ganak", marks=needs_ganak)])
def test_solutions_that_symmetry_breaking_removes_are_restored_or_not_claimed(plug, engine):
    plug("queens", MIRROR)
    method, queens = f"sat/half/{engine}", lambda n: clausework.generate("queens", n=n)
    counted = clausework.count(queens(6), method)
    assert (counted.status, counted.count, "mirror" in counted.reason) == ("unknown", None, True)
    assert clausework.count(queens(3), method).count == 0
    assert clausework.unique(queens(4), "sat/half").status == "unknown"
    assert clausework.unique(queens(6), "sat/half").status == "multiple"
    with pytest.raises(clausework.Undecided):
        list(clausework.solutions(queens(4), "sat/half"))

    plug("queens", MIRROR, "    def picture(", DECLARED)
    assert clausework.unique(queens(4), "sat/half").status == "multiple"
    for name in (method, f"sat/lines/{engine}", "native/backtrack"):
        for n, total in ((1, 1), (5, 10), (6, 4)):
            assert clausework.count(queens(n), name).count == total
            orbits = clausework.count(queens(n), name, convention="up-to-symmetry")
            assert orbits.count == (total + 1) // 2


@needs_ganak
@pytest.mark.parametrize(("most", "allowed", "n"), [(1, 2, 4), (3, 4, 14)])
def test_a_count_of_models_that_are_no_solutions_is_wrong(most, allowed, n):
    pick = picks(most)
    encoding("pick", "loose")(at_most(allowed))
    encoding("pick", "right")(at_most(most))
    assert clausework.count(pick(n), "sat/loose/ganak").status == "wrong"
    assert clausework.count(pick(4), "sat/right/ganak").count == {1: 5, 3: 15}[most]


@pytest.mark.parametrize("engine", ["cadical195", "rc2"])
def test_an_objective_that_is_not_the_cost_gives_no_optimum(engine):
    pick = picks(3, cost=lambda chosen: -len(chosen))
    encoding("pick", "upside-down")(at_most(3, lambda cnf, x: cnf.minimise(x.values())))
    encoding("pick", "right")(at_most(3, lambda cnf, x: cnf.minimise(x.values(), [-1] * len(x))))
    assert clausework.solve(pick(5), f"sat/upside-down/{engine}").status == "wrong"
    assert clausework.solve(pick(5), f"sat/right/{engine}").solutions[0].cost == -3


def test_a_solver_that_improves_slowly_is_not_optimal_at_its_first():
    pick = picks(3, cost=lambda chosen: -1 if len(chosen) == 3 else len(chosen))

    @solver("pick", "anytime")
    def anytime(puzzle, run):
        yield set()
        until = time.process_time() + 0.25
        while time.process_time() < until:
            pass
        yield {0, 1, 2}

    assert clausework.solve(pick(5), "native/anytime").status == "wrong"


@pytest.mark.parametrize(("claimed", "status"), [(4, "wrong"), (5, "counted"), (6, "wrong")])
def test_a_solvers_own_count_must_agree_with_its_list(claimed, status):
    pick = picks()
    solver("pick", "subsets", count=lambda puzzle, run: claimed)(subsets)
    assert clausework.count(pick(4), "native/subsets").status == status


def test_a_declared_symmetry_that_is_none_gives_no_count(plug):
    plug("queens", "", "    def picture(", DECLARED.replace("self.n - 1 - c", "(c + 1) % self.n"))
    outcome = clausework.count(clausework.generate("queens", n=6), convention="up-to-symmetry")
    assert (outcome.status, "symmetry 1" in outcome.reason) == ("wrong", True)


class Hidden:
    """State that is no argument of the constructor."""

    def __init__(self, n):
        self.n, self.bad = n, set()

    def atoms(self):
        return range(self.n)

    def fault(self, chosen):
        return "a bad one" if chosen & self.bad else None

    @classmethod
    def generate(cls, rng, n=4):
        puzzle = cls(n)
        puzzle.bad = {rng.randrange(n)}
        return puzzle


class Shifted(Hidden):
    def __init__(self, n, edges):
        self.n, self.bad, self.edges = n, set(), [(u - 1, v - 1) for u, v in edges]


@pytest.mark.parametrize(
    ("make", "attribute"),
    [(lambda: clausework.generate("kept"), "bad"), (lambda: Shifted(3, [(1, 2)]), "edges")],
)
def test_a_puzzle_that_its_fields_do_not_give_back_is_refused(tmp_path, make, attribute):
    family("kept")(Hidden if attribute == "bad" else Shifted)
    encoding("kept", "e")(at_most(4))
    with pytest.raises(clausework.InputError, match=f"the attribute {attribute} "):
        clausework.write(make(), tmp_path / "puzzle.json")
    with pytest.raises(clausework.InputError, match=f"the attribute {attribute} "):
        clausework.compare([make()], ["sat/e"])
    assert list(tmp_path.iterdir()) == []


def test_what_follows_from_the_fields_is_no_hidden_state(tmp_path):
    import networkx
    import numpy

    @family("derived")
    class Derived:
        def __init__(self, edges):
            self.edges, self.graph, self._order = edges, networkx.Graph(list(edges)), None
            self.degrees = numpy.array([degree for _, degree in self.graph.degree])
            self.weigh = lambda vertex: vertex + len(edges)

        def atoms(self):
            self._order = self._order or sorted(self.graph)
            return self._order

        def fault(self, chosen):
            return None

    clausework.write(Derived([(0, 1), (1, 2)]), tmp_path / "puzzle.json")
    assert json.loads((tmp_path / "puzzle.json").read_text())["edges"] == [[0, 1], [1, 2]]
    assert type(clausework.read(tmp_path / "puzzle.json")) is Derived


def test_two_encodings_that_share_a_helper_are_one():
    pick, core = picks(), at_most(0)
    encoding("pick", "a")(lambda puzzle, cnf: core(puzzle, cnf))
    encoding("pick", "b")(lambda puzzle, cnf: core(puzzle, cnf))
    assert clausework.verify(pick(4), clausework.count(pick(4), "sat/a")).valid is None


def test_fields_come_back_in_their_own_types(tmp_path):
    import numpy

    @family("typed")
    @dataclass
    class Typed:
        value: object

        def atoms(self):
            return [0]

        def fault(self, chosen):
            return None

    values = [
        {frozenset({0, 1}), frozenset({2, 10})},
        [[0, 1], (2, 3), {4}],
        {"b": [1], "a": (2,)},
        {"b": 1, "a": 2},
        ((0, 1), (2, 3)),
        numpy.array([[1.5, 2]], dtype="float32"),
        numpy.zeros((0, 2), dtype=int),
    ]
    for value in values:
        clausework.write(Typed(value), tmp_path / "p.json")
        again = clausework.read(tmp_path / "p.json").value
        assert again == value if isinstance(value, set) else repr(again) == repr(value)
    assert digest(Typed({"a": 2, "b": 1})) != digest(Typed({"b": 1, "a": 2}))


def test_a_canonical_form_counts_only_up_to_symmetry_and_may_be_a_set(plug):
    form = """    def canonical_form(self, chosen):
        return frozenset([frozenset(chosen), frozenset((r, self.n - 1 - c) for r, c in chosen)])

"""
    plug("queens", "", "    def picture(", form + "    def picture(")
    assert clausework.count(clausework.generate("queens", n=6)).count == 4
    plug("queens", "", "    def picture(", form + DECLARED)
    seven = clausework.generate("queens", n=7)
    assert clausework.count(seven, "native/backtrack", convention="up-to-symmetry").count == 20


def test_a_false_symmetry_does_not_make_a_puzzle_unsolvable():
    @family("middle")
    class Middle:
        def atoms(self):
            return range(5)

        def fault(self, chosen):
            return None if chosen == {2} else "not the middle one"

        def symmetries(self):
            return [{i: i + 1, i + 1: i} for i in range(4)]

    @encoding("middle", "units")
    def units(puzzle, cnf):
        x = cnf.variables("x", puzzle.atoms())
        cnf.extend([literal if atom == 2 else -literal] for atom, literal in x.items())
        return x

    assert clausework.count(Middle(), convention="up-to-symmetry").status == "wrong"
    assert clausework.solve(Middle(), "sat/units:symmetry-breaking=true").status == "wrong"
