"""Formulas as puzzles: the files of the SAT, MaxSAT and pseudo-Boolean competitions."""

from clausework.puzzles.dimacs.model import Assignment, Dimacs

__all__ = ["EXAMPLE", "Assignment", "Dimacs"]

#: Three guests, of whom two cannot both come, and the third comes only with the first.
EXAMPLE = Dimacs(3, [[1, 2], [-1, -2], [1, -3]])
