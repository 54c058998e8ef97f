"""What a certificate states, and the formula that must have no model for it to be true."""

import sys
from typing import Any

from clausework.encodings.frozen_v1 import Clauses
from clausework.errors import CheckFailed, Unsupported
from clausework.methods.outcome import Status, format_count
from clausework.methods.verification import Claim
from clausework.puzzles.conventions import Convention
from clausework.puzzles.families import families, family_of
from clausework.puzzles.fields import to_json
from clausework.puzzles.rules import cost, optimises

#: The version that is written. Every one up to it is read. Version 2 adds counts and LRAT; its
#: formulas are those of version 1.
VERSION = 2
STATUSES = (Status.SOLVED, Status.OPTIMAL, Status.UNSOLVABLE, Status.UNIQUE, Status.MULTIPLE)
COUNTS = (Status.COUNTED, Status.AT_LEAST)
#: Those of `solution.json`, and the further ones of a count.
ANSWER_KEYS, COUNT_KEYS = ("family", "status", "solutions"), ("count", "convention")


def rules(puzzle: object) -> dict[str, Any]:
    """The puzzle's JSON without its labels. Refuses a field that the formula does not cover."""
    covered = [family.name for family in families() if family.has("certificate_v1")]
    if (name := family_of(puzzle).name) not in covered:
        raise Unsupported(
            f"there are no certificates for {name}, only for {', '.join(covered)}; "
            "without --proof, `verify` checks the answer that --json prints"
        )
    encoding, data = family_of(puzzle).certificate_v1, to_json(puzzle)
    if uncovered := data.keys() - encoding.KEYS - encoding.LABELS - {"family"}:
        raise Unsupported(f"certificates cannot cover {min(uncovered)}")
    return {key: value for key, value in data.items() if key not in encoding.LABELS}


def check_count(claim: Claim) -> None:
    """A count lists one solution of each identity, and those must add up to it."""
    convention, count = Convention(claim.puzzle, claim.convention), claim.count or 0
    if len(set(map(convention.identity, claim.solutions))) < len(claim.solutions):
        raise CheckFailed("it gives one solution twice")
    shown = sum(map(convention.weight, claim.solutions))
    if shown < count or (shown > count and claim.status == Status.COUNTED):
        said, listed = format_count(count), format_count(shown)
        raise CheckFailed(f"the count is {said}, but the solutions listed stand for {listed}")


def counterexample_formula(claim: Claim) -> Clauses | None:
    """The formula whose models would refute the claim; None if its solutions alone show it."""
    puzzle, solutions = claim.puzzle, claim.solutions
    if claim.status in (Status.UNSOLVABLE, Status.UNIQUE, Status.COUNTED):
        excluded = [solution.to_json() for solution in solutions]
        max_cost = cost(puzzle, solutions[0]) if solutions else sys.maxsize
    elif optimises(puzzle) and solutions:
        excluded, max_cost = [], cost(puzzle, solutions[0]) - 1
    else:
        return None
    cnf = Clauses()
    family_of(puzzle).certificate_v1.write(cnf, rules(puzzle), excluded, max_cost)
    return cnf
