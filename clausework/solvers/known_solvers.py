"""The `solver` decorator: a method that is an algorithm, and not a formula in an engine."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple, TypeVar, get_args

from clausework.errors import unknown_name
from clausework.puzzles.families import family_named
from clausework.registry import Registry, checked_name, import_all, words

F = TypeVar("F", bound=Callable[..., Any])
Kind = Literal["native", "hybrid", "textbook"]

ANSWERING_TASKS = ("solve", "unique", "count")


class Aid(NamedTuple):
    """A family's `preprocess` or `baseline`, with the heavy modules that it may load.

    `preprocess(puzzle, run, **options)` gives a puzzle with the same solutions, or None for none.
    Its options are options of every encoding of the family, and it runs only when one is set.

    `baseline(puzzle)` gives some solution and a proven lower bound, both without search. They are
    what a stopped run has if its engine got no further. The engine never sees them.
    """

    function: Callable[..., Any]
    needs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Solver:
    family: str
    #: With its kind, as in `native/dp`.
    name: str
    function: Callable[..., Iterable[Any]]
    count: Callable[..., int | None] | None
    propagate: Callable[..., int | None] | None
    tasks: tuple[str, ...]
    handles: frozenset[str]
    needs: tuple[str, ...]
    uses: tuple[str, ...]


SOLVERS: Registry[Solver] = Registry()


def solver(
    family: str,
    name: str,
    *,
    kind: Kind = "native",
    count: Callable[..., int | None] | None = None,
    propagate: Callable[..., int | None] | None = None,
    tasks: Iterable[str] = ANSWERING_TASKS,
    handles: Iterable[str] = (),
    needs: Iterable[str] = (),
    uses: Iterable[str] = (),
) -> Callable[[F], F]:
    """Register `function(puzzle, run, **options)` as the method `native/NAME` of a family.

    It yields every solution, lazily; where there is a cost, every optimal one. Returning means that
    there is no other, so a solver that gives up raises `Undecided`. `count` counts without listing,
    and `propagate` gives the number of cells decided without search; both are called likewise.
    `handles` and `needs` are as for `encoding`. `uses` names the methods whose algorithm or
    encoding it shares, so that `verify` does not let one of them confirm the other.
    """
    family_named(family)
    if kind not in get_args(Kind):
        raise unknown_name("kind of solver", kind, get_args(Kind))
    full_name = f"{kind}/" + checked_name(name, "a solver's")
    for task in set(words(tasks)) - set(ANSWERING_TASKS):
        raise unknown_name("task", task, ANSWERING_TASKS)
    offered = (*words(tasks), "propagate") if propagate else words(tasks)

    def register(function: F) -> F:
        features = frozenset(words(handles))
        new = Solver(
            family,
            full_name,
            function,
            count,
            propagate,
            offered,
            features,
            words(needs),
            words(uses),
        )
        SOLVERS.add(f"the {family} method {full_name}", new, function, partial(solvers, family))
        return function

    return register


def solvers(family: str) -> list[Solver]:
    for module in family_named(family).solvers:
        import_all(module)
    return [found for found in SOLVERS if found.family == family]
