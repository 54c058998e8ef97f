"""Every shipped encoding, under every option, passes the audit; and the audit can fail it."""

from contextlib import suppress
from functools import cache
from itertools import product
from random import Random

import pytest

from clausework import Unsupported
from clausework.methods.formula_method import FormulaMethod
from clausework.methods.names import registered
from clausework.puzzles.families import family_names
from clausework.trust.auditing.auditor import check_cases
from clausework.trust.auditing.correctness import Subject
from clausework.trust.auditing.report import COMPLETE, REDUNDANT, SOUND
from clausework.trust.naming import full_name
from tests.support.trials import cases_of

ENCODINGS = [
    method
    for family in family_names()
    for method in registered(family).values()
    if isinstance(method, FormulaMethod)
]


def choices(method):
    """The values of each option that shapes the formula, the default first."""
    of_the_engine = method.engine.options(True)
    return {
        name: list(dict.fromkeys([o.default, *(o.choices or [True, False] * (o.kind is bool))]))
        for name, o in method.options.items()
        if name not in of_the_engine
    }


def each_option(method):
    changes = [{name: v} for name, values in choices(method).items() for v in values[1:]]
    return [method.with_options(change) for change in changes]


def each_combination(method):
    names, values = choices(method).keys(), choices(method).values()
    return [method.with_options(dict(zip(names, each, strict=True))) for each in product(*values)]


def parametrised(methods):
    return pytest.mark.parametrize("method", methods, ids=lambda m: f"{m.family}-{full_name(m)}")


@cache
def quick_cases(family):
    return cases_of(family)


def sample(method, size):
    """Puzzles that it handles, and other ones for each method."""
    cases, subject = quick_cases(method.family), Subject(method)
    mixed = Random(method.name).sample(cases, len(cases))
    # Some must be solvable, or completeness would go untested.
    for case in [*[case for case in mixed if case.solutions][:2], *mixed]:
        with suppress(Unsupported):
            subject.encode(case.puzzle)
            yield case
            if (size := size - 1) == 0:
                return


def assert_passes(method, cases):
    *_, found = check_cases(Subject(method), cases, (SOUND, COMPLETE, REDUNDANT))
    assert found, f"\n{found}"
    assert found.checked >= found.skipped / 10


def assert_each_group_is_needed_or_redundant(method, cases):
    # Mixed sizes show a fault sooner than the tiniest puzzles do.
    whole, cases = Subject(method), Random(0).sample(cases, len(cases))
    for case in cases[:100]:
        with suppress(Unsupported):
            whole.encode(case.puzzle)
    assert whole.groups
    spare = [name for name, redundant in whole.groups.items() if redundant]
    needed = [name for name in whole.groups if name not in (*spare, "the constant true")]
    # One that only redundant groups imply is needed too, since those may all be dropped.
    unnoticed = [
        name
        for name in needed
        if not any(
            found.counterexample
            for dropped in ([name], [name, *spare])
            for found in check_cases(Subject(method, dropped), cases, (SOUND,))
        )
    ]
    assert not unnoticed


@parametrised([variant for m in ENCODINGS for variant in (m, *each_option(m))])
def test_sound_and_complete_on_a_sample(method):
    assert_passes(method, sample(method, 16 if method.encoding.kind == "sat" else 4))


@parametrised(ENCODINGS)
def test_dropping_a_group_is_caught(method):
    assert_each_group_is_needed_or_redundant(method, quick_cases(method.family))


@pytest.mark.full
@parametrised([variant for m in ENCODINGS for variant in each_combination(m)])
def test_every_combination_of_options_passes_the_quick_audit(method):
    assert_passes(method, quick_cases(method.family))


@pytest.mark.full
@parametrised([variant for m in ENCODINGS for variant in (m, *each_option(m))])
def test_every_option_passes_the_whole_audit(method):
    assert_passes(method, cases_of(method.family, "full", seed=1))


@pytest.mark.full
@parametrised([variant for m in ENCODINGS for variant in each_option(m)])
def test_dropping_a_group_is_caught_under_every_option(method):
    cases = cases_of(method.family, "full")
    assert_each_group_is_needed_or_redundant(
        method, quick_cases(method.family) + cases[::-1][:2000]
    )
