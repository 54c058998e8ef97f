from random import Random

from clausework.puzzles.families import family_named
from clausework.trust.auditing.trials import Trials


def trials(family):
    return Trials(family_named(family))


def cases_of(family, purpose="quick", seed=0):
    """The audit's puzzles of a family, with their solutions."""
    return list(trials(family).cases(purpose, Random(seed)))
