"""The interval holds its level and finds real differences, by seeded simulation."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats

from clausework.experiments import tables
from clausework.experiments.reporting.intervals import fewest_values, interval, permutation_interval
from clausework.experiments.reporting.results import to_frame
from clausework.experiments.tuning.result import Tuning, with_test_result
from tests.support.rows import frame, row

LIMIT = 10.0
#: One method's seconds, by instance and seed.
TIMES = {
    "lognormal": lambda rng, shape: rng.lognormal(-3, 1, shape),
    "skewed": lambda rng, shape: rng.exponential(0.1, shape),
    "heavy-tailed": lambda rng, shape: 0.001 * (1 + rng.pareto(0.5, shape)),
    "timeouts": lambda rng, shape: rng.lognormal(2, 2, shape),
    "easy or hopeless": lambda rng, shape: rng.choice([0.1, LIMIT], shape),
    "ties": lambda rng, shape: rng.choice([1.0, 2.0], shape, p=[0.85, 0.15]),
    "suited to instances": lambda rng, shape: (
        rng.lognormal(-3, 1, (shape[0], 1)) * rng.lognormal(0, 0.05, shape)
    ),
}


def quick_and_full(name, quick, full):
    return pytest.mark.parametrize(name, [quick, pytest.param(full, marks=pytest.mark.full)])


def seconds(rng, kind, instances, repeats=1):
    return TIMES[kind](rng, (instances, repeats)).clip(max=LIMIT)


def differences(rng, *study):
    return np.log(seconds(rng, *study) / seconds(rng, *study)).mean(axis=1)


def misses(values, truth=0.0, comparisons=1):
    low, high = interval(values, comparisons)
    return not low <= truth <= high


def assert_at_most(rate, events):
    """Unless chance explains the excess one time in a thousand."""
    assert sum(events) <= stats.binom.isf(0.001, len(events), rate)


@pytest.mark.parametrize("count", [6, 9, 12])
def test_the_ends_are_where_scipys_permutation_test_begins_to_reject(count):
    values = np.random.default_rng(count).standard_cauchy(count)
    low, high = permutation_interval(values, 0.025)
    means = low - 1e-7, low + 1e-7, high - 1e-7, high + 1e-7
    tests = (
        stats.permutation_test([values - m], np.mean, permutation_type="samples") for m in means
    )
    assert [test.pvalue <= 0.05 for test in tests] == [True, False, False, True]


@pytest.mark.parametrize("comparisons", [1, 3])
@pytest.mark.parametrize("sizes", [[1] * 7, [0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 4, 5, 6, 7, 900]])
def test_the_level_is_exact_over_every_way_that_luck_can_fall(sizes, comparisons):
    signs = np.array(list(itertools.product([-1.0, 1.0], repeat=len(sizes))))
    assert np.mean([misses(v, 0, comparisons) for v in signs * sizes]) <= 0.05 / comparisons


def test_the_bound_that_saves_work_contains_the_exact_interval(monkeypatch):
    samples = [np.random.default_rng(n).standard_t(2, n) for n in (6, 9, 14)]
    exact = [permutation_interval(values, 0.025) for values in samples]
    monkeypatch.setattr("clausework.experiments.reporting.intervals._MOST_WORK", 0)
    for values, (low, high) in zip(samples, exact, strict=True):
        outer_low, outer_high = permutation_interval(values, 0.025)
        assert values.min() <= outer_low <= low < high <= outer_high <= values.max()


def test_many_values_give_about_students_interval_in_any_order():
    values = np.random.default_rng(0).normal(size=300)
    student = stats.ttest_1samp(values, 0).confidence_interval()
    assert interval(values) == pytest.approx(tuple(student), abs=0.005)
    assert interval(values[::-1]) == pytest.approx(interval(values))


@pytest.mark.parametrize("kind", TIMES)
@quick_and_full("scale", ([6, 7, 10], 150), ([6, 7, 8, 10, 14, 21, 40], 1500))
def test_equal_methods_are_told_apart_one_time_in_twenty(kind, scale):
    rng, (sizes, studies) = np.random.default_rng(0), scale
    found = [
        [misses(differences(rng, kind, instances, repeats)) for _ in range(studies)]
        for instances, repeats in itertools.product(sizes, [1, 5])
    ]
    for events in (*found, np.concatenate(found)):
        assert_at_most(0.05, events)


@quick_and_full("studies", 300, 4000)
@pytest.mark.parametrize("instances", [6, 8, 12])
def test_the_level_nearly_holds_if_only_one_method_has_a_heavy_tail(instances, studies):
    """Pareto times against constant ones, for which no interval is exact."""
    rng = np.random.default_rng(0)
    assert_at_most(0.07, [misses(rng.exponential(size=instances), 1) for _ in range(studies)])


@quick_and_full("studies", 100, 2000)
@pytest.mark.parametrize(
    ("instances", "repeats", "factor", "comparisons"),
    [(6, 5, 5, 1), (10, 1, 6, 1), (14, 3, 2.2, 1), (12, 3, 4, 10)],
)
def test_a_real_difference_is_found(instances, repeats, factor, comparisons, studies):
    """Although a change of seed alone typically changes a time by a factor of e."""
    rng = np.random.default_rng(0)
    drawn = (differences(rng, "lognormal", instances, repeats) for _ in range(studies))
    found = [interval(logs + math.log(factor), comparisons)[0] > 0 for logs in drawn]
    assert np.mean(found) >= 0.8


def rows_of_equals(rng, methods, *study):
    return [
        row(method, time if time < LIMIT else "timeout", instance=f"p{instance}", seed=seed)
        for method in methods
        for (instance, seed), time in np.ndenumerate(seconds(rng, *study))
    ]


def ratios_name_a_winner(rng, kind):
    """Of six methods the best is set against the others, which is a choice among 15 pairs."""
    table = tables.ratios(to_frame(rows_of_equals(rng, "abcdef", kind, 10, 1)))
    assert table["low"].notna().all()
    return table["verdict"].str.contains("faster").any()


def an_ablation_names_a_group(rng, kind):
    methods = ["sat/e/x", *(f"sat/e:drop={group}/x" for group in "abcd")]
    table = tables.ablation(to_frame(rows_of_equals(rng, methods, kind, 9, 2)))
    assert table["low"].notna().all()
    return table["verdict"].str.match("helps|hurts").any()


def tuning_claims_a_gain(rng, kind):
    known = {"trained_on": [], "tested_on": [], "tried": 2, "stopped": "space"}
    found = Tuning(best="a", baseline="b", measure="total_seconds", **known)
    found = with_test_result(found, rows_of_equals(rng, "ab", kind, 6, 1), 1)
    assert found.low is not None
    return found.better


@pytest.mark.full
@pytest.mark.parametrize(
    ("errs", "rate"),
    [
        (ratios_name_a_winner, 0.05),
        (an_ablation_names_a_group, 0.05),
        (tuning_claims_a_gain, 0.025),
    ],
)
def test_whole_tables_and_tuning_hold_the_level(errs, rate):
    rng = np.random.default_rng(0)
    assert_at_most(rate, [errs(rng, kind) for kind in TIMES for _ in range(60)])


def test_tables_and_tuning_give_that_interval_of_the_instances_means():
    rng = np.random.default_rng(0)
    times = {method: seconds(rng, "lognormal", 10, 3) for method in "abcdef"}
    runs = frame(**times)

    def expected(a, b, comparisons):
        logs = np.log(times[a] / times[b]).mean(axis=1)
        return pytest.approx(np.exp(interval(logs, comparisons)))

    for comparisons, table in (
        (1, tables.ratio(runs, "a", "b")),
        (2, tables.ratios(runs, pairs=["ab", "cd"])),
        (5, tables.ratios(runs, baseline="a")),
        (15, tables.ratios(runs)),
    ):
        for (a, b), found in table.iterrows():
            assert [found["low"], found["high"]] == expected(a, b, comparisons)
    known = {"trained_on": [], "tested_on": [], "tried": 2, "stopped": "space"}
    found = Tuning(best="a", baseline="b", measure="total_seconds", **known)
    for tests, comparisons in ((1, 1), (3, 9)):
        tested = with_test_result(found, runs.to_dict("records"), tests)
        assert [tested.low, tested.high] == expected("a", "b", comparisons)


def verdict(runs):
    return tables.ratio(runs, "a", "b")["verdict"].item()


def test_neither_repeats_nor_settings_stand_in_for_instances():
    too_few = "too few instances: it takes 6"
    assert verdict(frame(a=[[1] * 30] * 5, b=[[2] * 30] * 5)) == too_few
    swept = to_frame(
        row(method, time, instance=name, presses=presses, digest=f"{name}{presses}")
        for method, time in (("a", 1), ("b", 2))
        for name, presses in itertools.product("pq", range(9))
    )
    assert verdict(swept) == too_few
    assert verdict(frame(a=[[1]] * fewest_values(), b=[[2]] * fewest_values())) == "A is faster"


def test_on_a_single_instance_the_seeds_decide():
    assert verdict(frame(a=[[1] * 6], b=[[2] * 6])) == "A is faster, on this one instance"
    assert verdict(frame(a=[[1] * 5], b=[[2] * 5])) == "too few runs to tell"


@pytest.mark.parametrize(("repeats", "t"), [(2, 12.706), (3, 4.303), (6, 2.571), (31, 2.042)])
def test_noise_is_the_t_interval_of_the_log_ratios(repeats, t):
    logs = [1, -1] + [0] * (repeats - 2)
    runs = frame(a=[[math.exp(log) for log in logs]], b=[[1] * repeats])
    noise = tables.ratio(runs, "a", "b").iloc[0]["noise"]
    assert math.log(noise) == pytest.approx(t * math.sqrt(2 / (repeats - 1) / repeats), rel=3e-4)
