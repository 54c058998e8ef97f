"""Lex-leader clauses. Frozen: stored proofs refute them, so it uses no builder and no library.

Read a model as the word that the literals of `order` spell, with false before true. Each
permutation's clauses say that this word comes no later than that of the model's image (Crawford,
Ginsberg, Luks and Roy, 1996). The earliest model of an orbit obeys all of them, so any set of true
symmetries is sound under one order.

    tied[i]    the first i comparisons were ties; three clauses each (Devriendt et al., 2016)
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Self

from clausework.errors import InputError

#: The group of these clauses.
GROUP = "added lex-leader clauses"
DECLARED, FOUND = SOURCES = ("declared", "found")
#: The image of each variable that moves, as a literal. That of its negative follows.
Permutation = Mapping[int, int]


@dataclass(frozen=True)
class SymmetryBreaking:
    """All that determines the clauses."""

    source: str
    order: Sequence[int]
    permutations: Sequence[Permutation]
    #: The most comparisons for one permutation.
    depth: int
    #: The `tied` variables follow so many: the formula's, and then those of `definitions`.
    variable_count: int
    #: New variables, each of which holds just when all of its literals do, or with None, never.
    definitions: Mapping[int, Sequence[int] | None] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "order": list(self.order),
            "permutations": [sorted(map(list, each.items())) for each in self.permutations],
            "definitions": [list(item) for item in sorted(self.definitions.items())],
        }

    @classmethod
    def from_json(cls, data: Any) -> Self:
        """Checks the form alone. Whether it suits a formula is for `checking` to say."""
        try:
            moves = [dict(pairs) for pairs in data["permutations"]]
            record = cls(**data | {"permutations": moves, "definitions": dict(data["definitions"])})
            variables = [*record.definitions, *(variable for each in moves for variable in each)]
            literals = [*record.order, *(literal for each in moves for literal in each.values())]
            literals += (x for held in record.definitions.values() for x in held or ())
        except (KeyError, TypeError, ValueError):
            raise InputError("the record of symmetry breaking is malformed") from None
        counts = record.depth, record.variable_count
        if not (
            record.source in SOURCES
            and all(type(number) is int for number in (*counts, *variables, *literals))
            and min(*counts, *variables) >= 0
            and all(0 < abs(x) <= record.variable_count for x in (*variables, *literals))
            and all(each.keys() == set(map(abs, each.values())) for each in moves)
        ):
            raise InputError("the record of symmetry breaking is malformed")
        return record


def lex_leader_clauses(record: SymmetryBreaking) -> tuple[int, list[list[int]]]:
    """The number of variables with these clauses, and the clauses.

    >>> lex_leader_clauses(SymmetryBreaking(FOUND, [1, 2, 3, 4], [{1: 2, 2: 1, 3: -3}], 9, 4))
    (5, [[-1, 2], [-1, 5], [2, 5], [-5, -3]])
    """
    count, clauses = record.variable_count, list[list[int]]()
    for variable, held in sorted(record.definitions.items()):
        clauses += ([-variable, literal] for literal in held or ())
        clauses.append([-variable] if held is None else [variable, *(-x for x in held)])
    places = {abs(x): place for place, x in reversed(list(enumerate(record.order)))}
    for permutation in record.permutations:
        moved = [record.order[p] for p in sorted(places[v] for v in permutation if v in places)]
        compared = list(islice(_comparisons(moved, permutation), record.depth))
        untied: list[int] = []
        for number, (literal, image) in enumerate(compared, 1):
            clauses.append([*untied, *dict.fromkeys((-literal, image))])
            if number < len(compared):
                count += 1
                clauses += ([*untied, -literal, count], [*untied, image, count])
                untied = [-count]
    return count, clauses


def _comparisons(literals: Sequence[int], permutation: Permutation) -> Iterator[tuple[int, int]]:
    """But for those that are ties if the earlier ones were, and up to one that never is."""
    ties: set[tuple[int, int]] = set()
    for literal in literals:
        image = permutation[literal] if literal > 0 else -permutation[-literal]
        if image != literal and (literal, image) not in ties:
            yield literal, image
            if image == -literal:
                return
            ties.update([(image, literal), (-image, -literal)])
