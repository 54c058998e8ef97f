"""An encoding of a formula returns a literal for each of its variables, in their order."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from clausework.encodings.builder import Builder
from clausework.encodings.decoder import BadReturn, Decoder, has_objective, sized
from clausework.encodings.formula import Model
from clausework.puzzles.dimacs import Assignment, Dimacs


class DimacsDecoder(Decoder[Dimacs, Assignment]):
    convention = "assignments"

    def __init__(self, puzzle: Dimacs, cnf: Builder, returned: Any) -> None:
        super().__init__(puzzle, cnf, returned)
        expected = f"a literal for each of the {puzzle.variables} variables, as a list"
        listed = sized(returned, puzzle.variables, expected)
        self._literals: Sequence[int] = list(map(cnf.checked_literal, listed))
        self.projection = [self._literals[variable - 1] for variable in puzzle.shown]
        if puzzle.optimises and not has_objective(cnf):
            raise BadReturn("it must call cnf.minimise(literals, weights) for the soft clauses")

    def decode(self, model: Model) -> Assignment:
        return self.puzzle.assignment(v for v, x in enumerate(self._literals, 1) if model[x])

    def literals(self, solution: Assignment) -> list[int]:
        chosen = set(solution.chosen)
        pairs = zip(self.puzzle.shown, self.projection, strict=True)
        return [literal if variable in chosen else -literal for variable, literal in pairs]

    def decided(self, forced: Collection[int]) -> int:
        return sum(literal in forced or -literal in forced for literal in self._literals)

    @classmethod
    def factored(cls, puzzle: Dimacs) -> tuple[Dimacs, int]:
        """Each shown variable that is in no clause doubles the count."""
        used = {*puzzle.clauses.flat, *(puzzle.soft.flat if puzzle.soft else ())}
        bound = [v for v in puzzle.shown if v in used or -v in used]
        free = len(puzzle.shown) - len(bound)
        factor = 2**free * puzzle.factor
        return (puzzle if factor == 1 else replace(puzzle, show=tuple(bound), factor=1)), factor
