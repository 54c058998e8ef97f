"""What a certificate states, and the formula that must have no model for it to be true."""

import sys
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from clausework.encodings.frozen_v1 import Clauses
from clausework.encodings.known_encodings import Encoded
from clausework.encodings.symmetry import add_breaking, is_declared
from clausework.encodings.symmetry.checking import Statements
from clausework.encodings.symmetry.lex_leader import DECLARED, SymmetryBreaking
from clausework.errors import CheckFailed, Unsupported
from clausework.methods.formula_method import factored
from clausework.methods.outcome import Status, format_count
from clausework.methods.verification import Claim, check_solutions
from clausework.puzzles.conventions import Convention
from clausework.puzzles.families import ask, family_of
from clausework.puzzles.fields import to_json
from clausework.puzzles.files.dimacs_writer import dimacs_text
from clausework.puzzles.rules import cost, optimises
from clausework.puzzles.solutions import Solution
from clausework.trust.certificates.recipe import Recipe, Refutable

#: The version that is written. Every one up to it is read. Version 2 adds counts and LRAT, and
#: version 3 the formulas of encodings. The frozen formulas are the same in all.
VERSION = 3
STATUSES = (Status.SOLVED, Status.OPTIMAL, Status.UNSOLVABLE, Status.UNIQUE, Status.MULTIPLE)
COUNTS = (Status.COUNTED, Status.AT_LEAST)
#: These say that there is no solution but those listed.
EXHAUSTIVE = (Status.UNSOLVABLE, Status.UNIQUE, Status.COUNTED)
#: Those of `solution.json`, and the further ones of a count.
ANSWER_KEYS, COUNT_KEYS = ("family", "status", "solutions"), ("count", "convention")
SYMMETRIES = "symmetries"


class Counterexamples(NamedTuple):
    """The formula whose models would refute a claim."""

    variable_count: int
    clauses: Sequence[Sequence[int]]
    #: What must be right for each counterexample to have a model.
    trusts: Sequence[str] = ()

    def dimacs(self) -> bytes:
        return dimacs_text(self.variable_count, self.clauses).encode()


def has_frozen_formula(puzzle: object) -> bool:
    return family_of(puzzle).has("certificate_v1")


def rules(puzzle: object) -> dict[str, Any]:
    """The puzzle's JSON without its labels. Refuses a field that a frozen formula lacks."""
    data = to_json(puzzle)
    if not has_frozen_formula(puzzle):
        return data
    frozen = family_of(puzzle).certificate_v1
    if uncovered := data.keys() - frozen.KEYS - frozen.LABELS - {"family"}:
        raise Unsupported(f"certificates cannot cover {min(uncovered)}")
    return {key: value for key, value in data.items() if key not in frozen.LABELS}


def listed_for(claim: Claim) -> tuple[object, int]:
    """The puzzle whose solutions it lists, and how many of the claim's each of those stands for."""
    return factored(claim.puzzle) if claim.status in COUNTS else (claim.puzzle, 1)


def check_listed(claim: Claim) -> None:
    """What needs no proof. A count lists one solution of each identity, which must add up to it."""
    task = "count" if claim.status in COUNTS else "unique"
    if claim.status in (*COUNTS, Status.UNIQUE, Status.MULTIPLE):  # noqa: SIM102
        if cause := ask(claim.puzzle, "why_refused", task):
            raise CheckFailed(cause)
    check_solutions(claim)
    if claim.count is None:
        return
    puzzle, factor = listed_for(claim)
    convention = Convention(puzzle, claim.convention)
    if len(set(map(convention.identity, claim.solutions))) < len(claim.solutions):
        raise CheckFailed("it gives one solution twice")
    shown = factor * sum(map(convention.weight, claim.solutions))
    if shown < claim.count or (shown > claim.count and claim.status != Status.AT_LEAST):
        said, listed = format_count(claim.count), format_count(shown)
        raise CheckFailed(f"the count is {said}, but the solutions listed stand for {listed}")


def needs_proof(claim: Claim) -> bool:
    """If not, its solutions alone show it."""
    return claim.status in EXHAUSTIVE or optimises(claim.puzzle)


def least_cost(claim: Claim) -> int | None:
    has_one = claim.solutions and optimises(claim.puzzle)
    return cost(claim.puzzle, claim.solutions[0]) if has_one else None


def counterexample_formula(claim: Claim, recipe: Recipe | None = None) -> Counterexamples:
    """The family's frozen formula or else, by the recipe, that of an encoding."""
    if recipe is not None:
        return _by_recipe(claim, recipe)
    cnf, least = Clauses(), least_cost(claim)
    max_cost = sys.maxsize if least is None else least - (claim.status not in EXHAUSTIVE)
    excluded = [s.to_json() for s in claim.solutions] if claim.status in EXHAUSTIVE else []
    family_of(claim.puzzle).certificate_v1.write(cnf, rules(claim.puzzle), excluded, max_cost)
    return Counterexamples(cnf.variable_count, cnf.clauses)


def _by_recipe(claim: Claim, recipe: Recipe) -> Counterexamples:
    """The recipe is the prover's word, so each of its steps must follow from the claim."""
    puzzle, least = listed_for(claim)[0], least_cost(claim)
    descends = recipe.costs == sorted(set(recipe.costs), reverse=True)
    if not descends or recipe.costs[-1:] != ([] if least is None else [least]):
        raise CheckFailed("the bounds on the cost do not descend to that of the solutions")
    if claim.status in EXHAUSTIVE and recipe.only_cheaper:
        raise CheckFailed(f"the proof is of the optimum alone, and does not show {claim.status}")
    encoded, lists = recipe.build(puzzle), claim.status in EXHAUSTIVE and bool(claim.solutions)
    trusts_symmetries = lists and bool(encoded.formula.broken_symmetry)
    if (breaking := recipe.symmetry_breaking) is not None:
        trusts_symmetries |= not _is_checked(breaking, encoded, lists)
        add_breaking(encoded.formula, breaking)
    refutable = Refutable(encoded, recipe.defaults)
    for each in recipe.costs:
        refutable.undercut(each)
    refutable.keep_within_least_cost()
    for solution in recipe.excluded:
        refutable.exclude(solution)
    if recipe.only_cheaper:
        refutable.require_cheaper()
    if claim.status in EXHAUSTIVE:
        convention = Convention(puzzle, claim.convention)
        _check_excluded(convention, claim.solutions, recipe.excluded)
        if lists and encoded.formula.broken_symmetry:
            _check_restored(convention, claim.solutions)
    trusts = [*recipe.trusts(puzzle), *[SYMMETRIES] * trusts_symmetries]
    return Counterexamples(refutable.variable_count, list(refutable.clauses()), trusts)


def _is_checked(breaking: SymmetryBreaking, encoded: Encoded, lists: bool) -> bool:
    """Whether its permutations map the formula to itself. Declared ones may be trusted instead."""
    is_symmetry = Statements(encoded.formula).justify(breaking)
    if breaking.source == DECLARED:
        if not is_declared(breaking, *encoded):
            raise CheckFailed("it breaks a symmetry that the family does not declare")
    elif not is_symmetry:
        raise CheckFailed("it breaks a symmetry that the formula does not have")
    elif lists:
        raise CheckFailed("nothing restores the solutions that found symmetries leave out")
    return is_symmetry


def shown_values(convention: Convention, solution: Solution) -> Hashable:
    """What a blocking clause says of it."""
    return tuple(map(convention.rules.values(solution).__getitem__, convention.shown_keys))


def _check_excluded(
    convention: Convention, listed: Sequence[Solution], excluded: Sequence[Solution]
) -> None:
    """Each solution that the formula excludes must count as one of those listed."""
    open_ones = {}
    for solution in excluded:
        convention.rules.require(solution)
        open_ones[shown_values(convention, solution)] = solution
    # Where whole orbits are excluded, walking each once spares an identity for every member.
    for solution in listed:
        for alike in convention.alike(solution):
            if open_ones.pop(shown_values(convention, alike), None) is None:
                break
    if open_ones and set(map(convention.identity, open_ones.values())).difference(
        map(convention.identity, listed)
    ):
        raise CheckFailed("the formula excludes a solution that the answer does not list")


def _check_restored(convention: Convention, listed: Sequence[Solution]) -> None:
    """A formula that breaks symmetry speaks of orbits, so the list must have whole ones."""
    if not convention.symmetries:
        raise CheckFailed("the encoding breaks a symmetry, and the family has no symmetries()")
    open_ones = {shown_values(convention, solution): solution for solution in listed}
    while open_ones and not convention.lists_orbits:
        for alike in convention.orbit(next(iter(open_ones.values()))):
            if open_ones.pop(shown_values(convention, alike), None) is None:
                raise CheckFailed("the answer lists a solution, but not its image under a symmetry")
