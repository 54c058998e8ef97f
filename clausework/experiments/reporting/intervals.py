"""Confidence intervals for the mean of paired differences, here logarithms of ratios.

The interval holds every mean that the paired permutation test (Fisher's sign flips) does not
reject. Its ends are order statistics of the means of all subsets of the differences (Hartigan,
1969). It is exact if each difference is symmetric about the mean, as it is for two methods that
are alike up to a factor, whatever their tails, ties and timeouts. Student's t is not: it fails on
ties, and the bootstrap on few values.

No interval for a mean is exact for all skewed differences, as when just one method has a heavy
tail. For those, each end is moved out to that of Hall's (1992) skew-corrected t, if that is wider.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

#: The chance that any interval of a table misses its true value.
ERROR_RATE = 0.05
#: Beyond so many subsets a fixed sample stands for all, of fewer where they are large.
_MOST_SUBSETS, _MOST_MEMBERS, _MEMBERS_PER_BATCH = 2**14, 2**22, 2**20
#: However large they are, so many of the sampled means lie beyond each end.
_FEWEST_IN_A_TAIL = 10
_MOST_WORK = 2**25
_ROUNDING = 1e-12


def fewest_values(comparisons: int = 1) -> int:
    """With fewer, luck alone gives them all one sign too often for any interval to exist.

    >>> [fewest_values(comparisons) for comparisons in (1, 2, 3, 4, 10)]
    [6, 7, 7, 8, 9]
    """
    return math.ceil(math.log2(2 * comparisons / ERROR_RATE))


def interval(values: NDArray[Any], comparisons: int = 1) -> tuple[float, float]:
    """One of so many intervals that hold together (Bonferroni). It takes `fewest_values`."""
    tail = ERROR_RATE / 2 / comparisons
    ends = [*permutation_interval(values, tail), *_skew_corrected(values, tail), values.mean()]
    # Differences that cancel must give 0, and no rounding error that passes for a finding.
    ends = [float(end) if abs(end) > _ROUNDING else 0.0 for end in ends]
    return min(ends), max(ends)


def permutation_interval(values: NDArray[Any], tail: float) -> tuple[float, float]:
    """The true mean lies beyond each end with a chance of at most `tail`."""
    draws = min(_MOST_SUBSETS, _MOST_MEMBERS // len(values))
    draws = max(draws, math.ceil(_FEWEST_IN_A_TAIL / tail))
    if draws * len(values) > _MOST_WORK:
        return _hoeffding_interval(values, tail)
    is_small = len(values) <= math.log2(draws)
    sums, sizes = _every_subset(values) if is_small else _some_subsets(values, draws)
    means = np.sort(sums[sizes > 0] / sizes[sizes > 0])
    beyond = math.floor(tail * (len(means) + 1))
    return float(means[beyond - 1]), float(means[-beyond])


def _hoeffding_interval(values: NDArray[Any], tail: float) -> tuple[float, float]:
    """Contains the exact interval, by Hoeffding's bound on a sum with random signs."""
    squared = -2 * math.log(tail)
    room = len(values) - squared
    radius = values.std() * math.sqrt(squared / room) if room > 0 else math.inf
    return max(values.min(), values.mean() - radius), min(values.max(), values.mean() + radius)


def _every_subset(values: NDArray[Any]) -> NDArray[Any]:
    """A row of their sums, and one of their sizes."""
    subsets = np.zeros((2, 1))
    for value in values:
        subsets = np.hstack([subsets, subsets + np.array([[value], [1]])])
    return subsets


def _some_subsets(values: NDArray[Any], draws: int) -> NDArray[Any]:
    # Sorted, so that the names and the order of the instances make no difference.
    terms = np.stack([sorted(values, key=lambda v: (abs(v), v)), np.ones(len(values))])
    rng, batch = np.random.default_rng(0), max(1, min(draws, _MEMBERS_PER_BATCH // len(values)))
    members = (
        rng.integers(2, size=(len(values), batch), dtype=bool) for _ in range(0, draws, batch)
    )
    return np.hstack([terms @ chosen for chosen in members])


def _skew_corrected(values: NDArray[Any], tail: float) -> list[float]:
    """Hall's transformation, which removes the skew of the t statistic, inverted at both ends."""
    count, mean, deviation = len(values), values.mean(), values.std(ddof=1)
    skew = np.mean((values - mean) ** 3) / deviation**3 if deviation > _ROUNDING else 0
    if abs(skew) < 1e-6:
        return []
    quantiles = np.array([-1, 1]) * student_quantile(count - 1, tail) / math.sqrt(count)
    shifts = 3 / skew * (np.cbrt(1 + skew * (quantiles - skew / (6 * count))) - 1)
    # Beyond the values, the correction is an artefact of the cube root.
    return [float(end) for end in (mean - deviation * shifts).clip(values.min(), values.max())]


def student_quantile(freedom: int, tail: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - tail))
