"""Further evidence from a user's method, before its count or its optimum is believed.

A method that lists solutions has each of them checked. A count of models, or the claim that nothing
is cheaper, would otherwise rest on one solution. These checks are off the clock and bounded, so
they can refute such a claim but not prove it.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from random import Random

from clausework.encodings.formula import Model
from clausework.encodings.known_encodings import Encoded
from clausework.encodings.symmetry.checking import Statements
from clausework.encodings.symmetry.lex_leader import SymmetryBreaking
from clausework.errors import CheckFailed
from clausework.puzzles.conventions import Convention
from clausework.puzzles.rules import Rules
from clausework.puzzles.solutions import Solution
from clausework.solvers.engines.session import DEFAULT_ENGINES, Session, engines
from clausework.worker.aside import briefly
from clausework.worker.run import Request, Run

#: So many models or solutions are taken as they come, and so many models from random places.
_IN_TURN, _SCATTERED = 32, 24
_MOST_NEIGHBOURS = 2000
#: The CPU seconds of one check: the least, or as long as the run has taken, up to the most.
_LEAST_SECONDS, _MOST_SECONDS = 2.0, 10.0
_LEAST_SECONDS_AGAIN = 0.1


def _refute(run: Run, look: Callable[[], None], least: float = _LEAST_SECONDS) -> None:
    """Raise the `CheckFailed` that `look` raises in time."""

    def objection() -> str | None:
        try:
            look()
        except CheckFailed as error:
            return str(error)
        return None

    seconds = min(max(least, run.seconds), _MOST_SECONDS)
    if found := briefly(run, objection, seconds):
        raise CheckFailed(found)


def check_models(encoded: Encoded, first: Solution, run: Run) -> None:
    """Other models of the formula must be solutions too, and none cheaper than the first."""
    formula, decoder = encoded
    rules = decoder.rules

    def look() -> None:
        _check_neighbours(rules, first)
        kind = "z3" if formula.is_partly_whole else formula.kind
        engine = engines(kind)[DEFAULT_ENGINES[kind]]
        for model in _various_models(engine.open(formula, Run()), decoder.projection):
            rules.require(solution := decoder.decode(model))
            if rules.optimises:
                _require_no_cheaper(rules, first, solution, "another model")
                _check_neighbours(rules, first, solution, most=_MOST_NEIGHBOURS // _SCATTERED)

    _refute(run, look, _LEAST_SECONDS_AGAIN if run.request.was_spot_checked else _LEAST_SECONDS)


def check_breaking(
    breaking: SymmetryBreaking, unbroken: Callable[[Run], Encoded | None], run: Run
) -> None:
    """No model is left, and so no solution whose images could show that a symmetry is false."""

    def look() -> None:
        if (encoded := unbroken(Run(Request(limit=1)))) is None:
            return
        formula, decoder = encoded
        if not Statements(formula).justify(breaking):
            engine = engines(formula.kind)[DEFAULT_ENGINES[formula.kind]]
            model = engine.open(formula, Run()).solve()
            if model is not None and decoder.rules.check(decoder.decode(model)):
                raise CheckFailed("a declared symmetry is none: breaking it leaves no solution")

    _refute(run, look)


def _various_models(session: Session, projection: list[int]) -> Iterator[Model]:
    """Faults tend to show where many literals hold, or few, so those come first."""
    rng = Random(0)
    for share in (1.0, 0.0, *(rng.random() for _ in range(_SCATTERED - 2))):
        wanted = [x if rng.random() < share else -x for x in projection]
        rng.shuffle(wanted)
        if model := _nearest_model(session, wanted):
            yield model
    for _ in range(_IN_TURN):
        if (model := session.solve()) is None:
            return
        yield model
        session.add([-x if model[x] else x for x in projection])


def _nearest_model(session: Session, wanted: list[int], most_calls: int = 24) -> Model | None:
    """One in which the first of these literals hold, as far as they can together."""
    model = session.solve()
    kept: list[int] = []
    for literal in wanted:
        if model is None or most_calls == 0:
            break
        if not model[literal]:
            most_calls -= 1
            model = session.solve([*kept, literal]) or model
        kept.append(literal if model[literal] else -literal)
    return model


def check_optimum(rules: Rules, first: Solution, rest: Iterator[Solution], run: Run) -> None:
    """Catch a solver that yields each improvement, before its first solution passes for optimal."""

    def look() -> None:
        _check_neighbours(rules, first)
        for solution in filter(rules.check, islice(rest, _IN_TURN)):
            if (cost := rules.cost(first)) > rules.cost(solution):
                raise CheckFailed(
                    f"it yields a solution of cost {cost}, and then a cheaper one; "
                    "yield only optimal solutions, and report the others with run.best"
                )

    _refute(run, look)


def check_count(
    convention: Convention, count: int, solutions: Callable[[], Iterable[Solution]], run: Run
) -> None:
    """A solver's own count must agree with the first solutions that it lists."""

    def look() -> None:
        listed, known = iter(solutions()), {}
        for solution in islice(listed, _IN_TURN):
            convention.rules.require(solution)
            known[convention.identity(solution)] = convention.weight(solution)
            if (total := sum(known.values())) > count:
                raise CheckFailed(f"it counts {count} solutions, but lists {total} or more")
        if (total := sum(known.values())) < count and next(listed, None) is None:
            raise CheckFailed(f"it counts {count} solutions, but lists only {total}")

    _refute(run, look)


def _require_no_cheaper(rules: Rules, optimum: Solution, other: Solution, source: str) -> None:
    if (found := rules.cost(other)) < (claimed := rules.cost(optimum)):
        raise CheckFailed(f"it calls cost {claimed} optimal, but {source} costs {found}")


def _check_neighbours(
    rules: Rules, optimum: Solution, around: Solution | None = None, most: int = _MOST_NEIGHBOURS
) -> None:
    """No change of one value may give a solution that beats the optimum."""
    if not (rules.optimises and rules.has_keys):
        return
    values = rules.values(optimum if around is None else around)
    changes = ((k, v) for k, domain in rules.domains.items() for v in domain if v != values[k])
    for key, value in islice(changes, most):
        try:
            neighbour = rules.solution({**values, key: value})
        except CheckFailed:
            continue
        if rules.check(neighbour):
            _require_no_cheaper(rules, optimum, neighbour, "a solution nearby")
