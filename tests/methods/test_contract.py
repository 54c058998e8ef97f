"""Every registered method, with each engine and each value of each option, against brute force."""

import importlib

import pytest

from clausework.methods.names import registered
from clausework.puzzles.families import family_names
from tests.support.running import run_here


def _named(*names):
    return lambda name, puzzle: name in names


def _has_colours(name, puzzle):
    return puzzle.colours > 1


#: The small puzzles that a method refuses. One that is not listed must answer them all.
REFUSES = {
    ("nonogram", "textbook/brute-force"): _has_colours,
    ("nonogram", "textbook/dp"): _has_colours,
    ("nonogram", "textbook/pruned"): _has_colours,
    ("jigsaw", "textbook/grouped"): _named(
        *("1x1 free", "1x3", "3x1 with a half turn", "flat inside", "no rotation", "fixed"),
        *("uniform rim", "uniform rim, opposite", "free rim", "free rim, opposite"),
    ),
}
#: The incomplete methods, which only solve, and the puzzles on which each may give up.
MAY_GIVE_UP = {
    ("jigsaw", "native/local-search"): {"flat sides face each other"},
    ("jigsaw", "native/periodic"): {"flat sides face each other", "fixed among identical", "fixed"},
    ("berlekamp", "native/local-search"): {
        *("1x1 dark, k=1", "1x1 lit, k=2", "one column, k=3", "dark, k=1"),
        *("weights 2x2, k=1", "weights, tall, k=None", "weights, tall, k=3"),
        *("weights 3x4, k=None", "weights 3x4, k=2"),
    },
}
#: Beside the CNF encodings.
PROPAGATES = {("nonogram", "native/dp"), ("nonogram", "textbook/dp")}


def _refuses(method, family, name, puzzle):
    if method.columns["engine"] == "rc2" and not puzzle.optimises:
        return True
    if method.columns["engine"] == "cpsat" and name == "large weights":
        return True
    if family == "berlekamp" and method.values.get("bound") == "blocks":
        return puzzle.weights is not None
    key = family, method.base
    if "textbook" in (method.values.get("level"), method.values.get("preprocess")):
        key = "nonogram", "textbook/dp"  # whose rules it borrows
    return key in REFUSES and REFUSES[key](name, puzzle)


def _tasks_owed(method, family):
    key, kind = (family, method.base), method.base.partition("/")[0]
    if key in MAY_GIVE_UP:
        return {"solve"}
    if method.columns["engine"] == "ganak":
        return {"count"}
    tasks = {"solve", "unique", "count"}
    if kind in ("sat", "z3"):
        tasks.add("encode")
    if kind == "sat" or key in PROPAGATES:
        tasks.add("propagate")
    return tasks


def test_the_exceptions_name_methods_that_exist():
    for family, base in (*REFUSES, *MAY_GIVE_UP, *PROPAGATES):
        assert base in registered(family)


def _with_each_option(method, options, configure):
    yield method
    for name, option in options.items():
        for value in option.choices or ([True, False] if option.kind is bool else []):
            if value != option.default:
                yield configure({name: value})


def _variants():
    for family in family_names():
        engines_seen = set()
        for method in registered(family).values():
            yield from _with_each_option(method, method.options, method.with_options)
            # An engine knows no puzzle, so one encoding a family tries them all.
            for engine in sorted(set(method.engine_names()) - engines_seen):
                engines_seen.add(engine)
                if engine != method.engine.name:
                    yield method.with_engine(engine, {})


#: Engines that are slow to start.
STRIDES = {"bitwuzla": 9, "cpsat": 5, "cvc5": 9, "z3": 3}
VARIANT_STRIDE = 5


def _cases():
    """The default suite gives a method every so-manyth puzzle, and the full one the rest."""
    defaults = {(f, method.name) for f in family_names() for method in registered(f).values()}
    for number, method in enumerate(_variants()):
        name = f"{method.family}-{method.name}"
        stride = STRIDES.get(method.columns["engine"], 1)
        if (method.family, method.name) not in defaults:
            stride = max(stride, VARIANT_STRIDE)
        yield pytest.param(method, slice(number % stride, None, stride), id=name)
        if stride > 1:
            yield pytest.param(method, slice(None), id=f"{name}-all", marks=pytest.mark.full)


@pytest.mark.parametrize(("method", "share"), list(_cases()))
def test_method_agrees_with_brute_force(method, share):
    small = importlib.import_module(f"tests.support.oracles.{method.family}").SMALL
    check_against_brute_force(method, method.family, list(small.items())[share])


def check_against_brute_force(method, family, puzzles):
    oracle = importlib.import_module(f"tests.support.oracles.{family}")
    key = family, method.base
    assert set(method.tasks) == _tasks_owed(method, family)
    for index, (name, puzzle) in enumerate(puzzles):
        task = "solve" if "solve" in method.tasks else "count"
        first = run_here(puzzle, method, task, limit=1, seed=index % 2)
        refuses = _refuses(method, family, name, puzzle)
        assert (first.status == "unsupported") == refuses, (name, first.reason)
        if refuses or (first.status == "unknown" and name in MAY_GIVE_UP.get(key, ())):
            assert first.reason, name
            continue
        total = len(oracle.solutions(puzzle))
        found = "optimal" if puzzle.optimises else "solved"
        if task == "solve":
            assert first.status == (found if total else "unsolvable"), (name, first.reason)
        assert {oracle.key(puzzle, s) for s in first.solutions} <= oracle.solutions(puzzle), name
        if "unique" in method.tasks:
            outcome = run_here(puzzle, method, "unique")
            assert outcome.status == ["unsolvable", "unique", "multiple"][min(total, 2)], name
        if "count" in method.tasks:
            _check_every_convention(oracle, name, puzzle, method, seed=(index + 1) % 2)
        # The engine takes no part in these tasks, so the default one stands for all.
        if method.columns["engine"] in (None, "cadical195", "z3"):
            _check_tasks_without_search(name, puzzle, method, is_solvable=total > 0)


def _check_tasks_without_search(name, puzzle, method, is_solvable):
    for task, status in (("encode", "encoded"), ("propagate", "propagated")):
        if task in method.tasks:
            outcome = run_here(puzzle, method, task)
            allowed = {status} if is_solvable else {status, "unsolvable"}
            assert outcome.status in allowed, (name, task, outcome.reason)


def _check_every_convention(oracle, name, puzzle, method, seed):
    for convention in puzzle.conventions:
        expected, where = oracle.solutions(puzzle, convention), (name, convention)
        if "solve" in method.tasks:
            listed = run_here(puzzle, method, convention=convention, seed=seed)
            keys = [oracle.key(puzzle, solution, convention) for solution in listed.solutions]
            assert listed.status.answered, (*where, listed.reason)
            assert (set(keys), len(keys)) == (expected, len(expected)), where
        counted = run_here(puzzle, method, "count", convention=convention)
        assert (counted.status, counted.count) == ("counted", len(expected)), where
        if puzzle.optimises and expected:
            assert oracle.key(puzzle, counted.solutions[0]) in oracle.solutions(puzzle), where
    if len(expected) > 1:
        limited = run_here(puzzle, method, "count", convention=convention, limit=2)
        assert (limited.status, limited.count) == ("at-least", 2), name


def _represented():
    for family, name in (("nonogram", "sat/integer-starts"), ("jigsaw", "sat/tables")):
        for integer in ("order", "direct", "log"):
            method = registered(family)[name].with_options({"integer": integer})
            label = f"{family}-{method.name}"
            yield pytest.param(method, slice(None, None, 7), id=label)
            yield pytest.param(method, slice(None), id=f"{label}-all", marks=pytest.mark.full)


@pytest.mark.parametrize(("method", "share"), list(_represented()))
def test_integer_models_agree_under_each_representation(method, share):
    test_method_agrees_with_brute_force(method, share)
