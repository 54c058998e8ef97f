"""Answering under assumptions: values that some keys of a solution must have.

A formula gets them as unit clauses. Any other method lists its solutions, and those that differ are
left out. Symmetry breaking may lose the only solution that fits, so it is turned off or refused.
"""

import reprlib
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from clausework.errors import InputError, Unsupported
from clausework.methods.method import Method
from clausework.puzzles.conventions import Convention
from clausework.puzzles.families import family_of
from clausework.puzzles.rules import Rules, optimises
from clausework.puzzles.solutions import Key, Solution, plain_key

if TYPE_CHECKING:
    from clausework.encodings.known_encodings import Encoded, Encoding

Assumed = tuple[tuple[Key, Any], ...]


def checked_assumptions(puzzle: object, given: Any) -> Assumed:
    """From `{key: value}`, in which an atom has True or False, or from the atoms that hold."""
    rules = Rules(puzzle)
    if not isinstance(given, Mapping):
        if not rules.has_atoms or isinstance(given, str) or not isinstance(given, Iterable):
            wanted = "a list of atoms or {atom: bool}" if rules.has_atoms else "{key: value}"
            raise InputError(f"assume takes {wanted}, not {reprlib.repr(given)}")
        given = dict.fromkeys(map(plain_key, given), 1)
    assumed = {plain_key(key): plain_key(value) for key, value in given.items()}
    for key, value in assumed.items():
        if key not in rules.domains:
            kind, some = "atoms" if rules.has_atoms else "keys", reprlib.repr(list(rules.domains))
            raise InputError(f"cannot assume {key!r}: the puzzle's {kind} are {some}")
        if value not in rules.domains[key]:
            values = reprlib.repr(rules.domains[key])
            raise InputError(f"cannot assume {value!r} for {key!r}: its values are {values}")
    return tuple(assumed.items())


class RulesWith(Rules):
    """A puzzle's rules, by which a solution that is not as assumed has a fault too."""

    def __init__(self, puzzle: object, assumed: Assumed) -> None:
        super().__init__(puzzle)
        self._assumed = assumed

    def unmet(self, solution: Solution) -> str | None:
        values = self.values(solution) if self._assumed else {}
        unmet = (key for key, value in self._assumed if values[key] != value)
        return next((f"{self.key_name(key)} is not as assumed" for key in unmet), None)

    def fault(self, solution: Solution) -> str | None:
        return super().fault(solution) or self.unmet(solution)


def keeps_every_solution(encoding: "Encoding", puzzle: object) -> bool:
    """With a cost, ours may keep only the optimal ones, unless they handle `assumptions`.

    So may a user's that can include, call or copy one of those.
    """
    if not optimises(puzzle) or "assumptions" in encoding.handles:
        return True
    if encoding.users_code:
        ours = (other for other in _encodings_for(puzzle) if not other.users_code)
        return all(keeps_every_solution(other, puzzle) for other in ours)
    return family_of(puzzle).verbatim == f"{encoding.kind}/{encoding.name}"


def _encodings_for(puzzle: object) -> list["Encoding"]:
    from clausework.encodings.known_encodings import encodings

    return encodings(family_of(puzzle).name)


def impose(encoded: "Encoded", assumed: Assumed, name: str) -> None:
    formula, decoder = encoded
    if formula.broken_symmetry:
        raise Unsupported(f"{name} breaks symmetry, which may lose the solutions that are assumed")
    if decoder.rules.optimises and (formula.parts or formula.bound_groups):
        raise Unsupported(f"{name} has parts or bound clauses, which may keep only the optima")
    for other in _encodings_for(decoder.puzzle) if formula.included else ():
        is_ours = f"{other.kind}/{other.name}" in formula.included and not other.users_code
        if is_ours and not keeps_every_solution(other, decoder.puzzle):
            raise Unsupported(f"{name} includes {other.name}, which may keep only the optima")
    decoder.rules = RulesWith(decoder.puzzle, assumed)
    literals = decoder.holding(dict(assumed), dict(assumed))
    with formula.shared():
        for literal in [-formula.true] if literals is None else literals:
            formula.add([literal])


def fitting(
    method: Method, convention: Convention, assumed: Assumed, found: Iterable[Solution]
) -> Iterator[Solution]:
    """Of each identity that a method lists, a solution that is as assumed, if there is one."""
    puzzle = convention.rules.puzzle
    if method.takes_assumptions(puzzle):
        yield from found
        return
    rules = RulesWith(puzzle, assumed)
    for solution in found:
        convention.rules.require(solution)
        for alike in convention.alike(solution):
            if not rules.unmet(alike):
                yield alike
                break


def variants(convention: Convention, assumed: Assumed, solution: Solution) -> Iterator[Solution]:
    """Those that are as assumed. The first is the solution's own, which the checker must see."""
    rules = RulesWith(convention.rules.puzzle, assumed)
    for index, variant in enumerate(convention.variants(solution)):
        if index == 0 or not rules.unmet(variant):
            yield variant


def admit(method: Method, convention: Convention, assumed: Assumed) -> None:
    """Raise unless the method takes the assumptions, or lists all that filtering needs."""
    is_projected = not dict(assumed).keys() <= set(convention.shown_keys)
    if not method.takes_assumptions(convention.rules.puzzle):
        if convention.rules.optimises:
            advice = '; an encoding that admits every solution says handles=["assumptions"]'
            cause = f"{method.name} finds no optimum under assumptions"
            raise Unsupported(cause + advice * bool(method.foreign_functions))
        if is_projected:
            raise Unsupported(f"{method.name} takes assumptions only on the projection; try auto")
