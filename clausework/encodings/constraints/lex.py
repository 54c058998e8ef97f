"""Lex: one list of n integers of d values comes no later than another."""

from collections.abc import Sequence

from clausework.encodings.builder import Builder
from clausework.encodings.constraints.kinds import constraint
from clausework.encodings.integers import Integer


def auto(cnf: Builder, *constraint: object) -> str:
    return "chain"


@constraint("lex", "chain")
def chain(cnf: Builder, xs: Sequence[Integer], ys: Sequence[Integer]) -> None:
    """A variable for each place holds if the lists are equal before it, and then `x <= y` there.

    n - 1 variables and 2nd clauses on order variables, where propagation finds all that is forced.
    Source: the "AND with common subexpressions" of Elgabou and Frisch (2014).
    """
    equal_so_far: tuple[int, ...] = ()
    for place, (x, y) in enumerate(zip(xs, ys, strict=True), 1):
        difference = x <= y
        cnf.state(difference.at_most(difference.bound, equal_so_far))
        if place < len(xs):
            still_equal = cnf.variable()
            cnf.state(difference.at_most(difference.bound - 1, (*equal_so_far, -still_equal)))
            equal_so_far = (still_equal,)
