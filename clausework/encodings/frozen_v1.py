"""What the formulas of version 1 certificates are made of. Frozen: stored proofs refute them.

A change to what they write belongs in a new version. So they use no builder, library or puzzle
class, and read only JSON. A family's part `certificate_v1` is a module with:

    KEYS, LABELS    the keys of a puzzle that the formula covers, and those that change no rule
    write(cnf, puzzle, excluded, max_cost)

The models are the solutions of at most `max_cost` that do not count as one of the `excluded`.
"""

from collections.abc import Sequence

from clausework.errors import Unsupported
from clausework.puzzles.files.dimacs_writer import dimacs_text

#: Variable 1 always holds. Clauses are stored without it.
TRUE, FALSE = 1, -1
MAX_CLAUSES = 20_000_000


class Clauses:
    def __init__(self) -> None:
        self.variable_count = 1
        self.clauses: list[tuple[int, ...]] = [(TRUE,)]

    def variables(self, count: int) -> list[int]:
        self.variable_count += count
        return list(range(self.variable_count - count + 1, self.variable_count + 1))

    def add(self, *literals: int) -> None:
        if TRUE in literals:
            return
        if FALSE in literals:
            literals = tuple(literal for literal in literals if literal != FALSE)
        self.clauses.append(literals or (FALSE,))
        if len(self.clauses) > MAX_CLAUSES:
            raise Unsupported(f"a certificate's formula is limited to {MAX_CLAUSES:,} clauses")

    def at_most(self, literals: Sequence[int], bound: int) -> None:
        if bound < 0:
            self.add()
        elif bound < len(literals):
            self.add(-self._totalizer(literals, bound + 1)[bound + 1])

    def _totalizer(self, literals: Sequence[int], highest: int) -> list[int]:
        """Element i is implied when at least i literals hold (Bailleux and Boufkhad, 2003)."""
        if len(literals) == 1:
            return [TRUE, literals[0]]
        half = len(literals) // 2
        left = self._totalizer(literals[:half], highest)
        right = self._totalizer(literals[half:], highest)
        total = [TRUE, *self.variables(min(len(literals), highest))]
        for i, a in enumerate(left):
            for j, b in enumerate(right[: len(total) - i]):
                self.add(-a, -b, total[i + j])
        return total

    def dimacs(self) -> bytes:
        return dimacs_text(self.variable_count, self.clauses).encode()
