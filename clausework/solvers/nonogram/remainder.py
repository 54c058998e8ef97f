"""The undecided cells of a nonogram in a SAT solver, which takes turns with the guesser."""

import math
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from clausework.encodings.builder import Builder
from clausework.encodings.decoder import Decoder
from clausework.encodings.formula import Model
from clausework.encodings.nonogram.order import order
from clausework.puzzles.nonogram import UNDECIDED, NonogramSolution
from clausework.solvers.engines.pysat_solvers import BudgetedSession, OutOfConflicts
from clausework.solvers.nonogram.native.board import Cell
from clausework.solvers.nonogram.native.search import OutOfWork
from clausework.solvers.nonogram.native.solver import Guesser

#: The solver's first turn, in conflicts an open cell, how each next one grows, and the longest.
_CONFLICTS_PER_CELL, _GROWTH, _MAX_CONFLICTS = 2, 1.5, 20_000
#: The conflicts for repairing one guess, and what several guesses agree on, which succeeds far more
#: often (both from benchmarks/waiting.py seeds).
_REPAIR_CONFLICTS, _AGREED_REPAIR_CONFLICTS = 1500, 2500
#: How much of a turn is left while guesses agree and no solution is known (the same benchmark).
_SHARE_BESIDE_AGREEMENT = 0.2

#: Of a guess's literals that contradict each other, this share is given up, the least sure first.
_GIVEN_UP = 0.25


class Remainder:
    """Its searches raise `OutOfWork` once they have spent `patience` conflicts in all."""

    def __init__(self, guesser: Guesser, engine: str, patience: float = math.inf) -> None:
        self._patience = patience
        self.guesser, run, grid = guesser, guesser.run, guesser.board.grid()
        self.puzzle = guesser.board.puzzle.with_givens(grid)
        self.open_cells = [(r, c) for r, c in self.puzzle.cells if grid[r][c] == UNDECIDED]
        with run.encoding():
            cnf = Builder(memory_bytes=run.request.memory_bytes)
            self.decoder = Decoder(self.puzzle, cnf, order(self.puzzle, cnf))
        run.stats(variables=cnf.variable_count, clauses=cnf.clause_count)
        self.session = BudgetedSession(engine, cnf, run)

    def resume(self, guesser: Guesser) -> None:
        """Go on without a limit, beside a guesser whose board may have more cells decided."""
        self.guesser, self._patience, grid = guesser, math.inf, guesser.board.grid()
        for r, c in self.open_cells:
            if grid[r][c] != UNDECIDED:
                for literal in self.decoder.literals_for((r, c), grid[r][c]):
                    self.session.add([literal])
        self.open_cells = [(r, c) for r, c in self.open_cells if grid[r][c] == UNDECIDED]

    def varied(self, seed: int) -> Iterator[NonogramSolution]:
        """The same `solutions` by other guesses, and with other colours tried first."""
        self.guesser.reseed(seed)
        rng, colours = Random(seed), self.puzzle.colours
        for cell in self.open_cells:
            self.session.prefer(self.decoder.literals_for(cell, rng.randint(0, colours)))
        return self.solutions()

    def solutions(self) -> Iterator[NonogramSolution]:
        """All that the guesser has not found before."""
        for solution in self.guesser.found:
            self._block(solution)
        for solution in self._found_in_turns():
            yield solution
            self._block(solution)

    def backbone(self) -> dict[Cell, int] | None:
        """The undecided cells that are the same in all solutions, with their colours.

        None if there is no solution.
        """
        common, seen = None, set()
        for solution in self._found_in_turns():
            seen.add(solution)
            self.guesser.run.counted(len(seen))
            cells = {(r, c): solution.grid[r][c] for r, c in self.open_cells}
            common = cells if common is None else dict(common.items() & cells.items())
            self.session.add([-literal for literal in self._literals(solution, sorted(common))])
        return common

    def _found_in_turns(self) -> Iterator[NonogramSolution]:
        """Solutions, until the formula has no model left. The caller rules each one out."""
        guesser, conflicts = self.guesser, _CONFLICTS_PER_CELL * len(self.open_cells) + 1
        while (left := self._patience - self.session.conflicts) > 0:
            if guesser.near is not None and guesser.surest:
                guess, guesser.surest = self._literals(guesser.near, guesser.surest), []
                budget = _AGREED_REPAIR_CONFLICTS if guesser.is_agreed else _REPAIR_CONFLICTS
                turn = solve_within(self.session, budget, guess)
            else:
                share = _SHARE_BESIDE_AGREEMENT if guesser.is_agreed and not guesser.found else 1
                turn = solve_within(self.session, math.ceil(min(conflicts * share, left)))
                if not turn.finished and conflicts < left:
                    conflicts = min(int(conflicts * _GROWTH) + 1, _MAX_CONFLICTS)
                    yield from guesser.until_agreed()
            if turn.model is not None:
                yield from guesser.with_neighbour(self.decoder.decode(turn.model))
            elif turn.finished:
                return
        raise OutOfWork

    def _literals(self, solution: NonogramSolution, cells: Iterable[Cell]) -> list[int]:
        return [x for r, c in cells for x in self.decoder.literals_for((r, c), solution.grid[r][c])]

    def _block(self, solution: NonogramSolution) -> None:
        for clause in self.decoder.blocking(solution):
            self.session.add(clause)


class Instalment(NamedTuple):
    """With `finished` and no model, the formula has none."""

    finished: bool
    model: Model | None


def solve_within(session: BudgetedSession, conflicts: int, guess: Sequence[int] = ()) -> Instalment:
    """Work for about that many conflicts. A `guess` is literals to try, the surest first.

    They are assumed, and given up bit by bit wherever the solver finds them at fault.
    """
    session.allow(conflicts)
    assumptions = list(guess)
    try:
        while (model := session.solve(assumptions)) is None and assumptions:
            blamed = session.blamed(assumptions) or assumptions
            dropped = set(blamed[int(len(blamed) * (1 - _GIVEN_UP)) :])
            assumptions = [literal for literal in assumptions if literal not in dropped]
    except OutOfConflicts:
        return Instalment(False, None)
    return Instalment(True, model)
