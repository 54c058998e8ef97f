"""The rivals of a picture, by a complete search: a SAT solver on the open cells."""

from collections.abc import Iterable, Sequence
from typing import Self

from clausework.encodings.builder import Builder
from clausework.encodings.decoder import Decoder
from clausework.encodings.formula import Model
from clausework.encodings.nonogram.order import order
from clausework.nonogram.repair.draft import (
    CELLS_PER_UNIT,
    CLAUSES_PER_UNIT,
    Draft,
    OutOfWork,
    Rival,
)
from clausework.solvers.nonogram.native.board import Cell

#: Each line of a rival has the picture's colours, so it differs in two cells or in none.
SMALLEST_RIVAL = 4


class Rivals:
    """MiniSat is told to prefer the picture's value of every variable, and never forgets that.

    So no rival that it finds has a smaller one inside it, and most are small.
    """

    def __init__(self, draft: Draft) -> None:
        from pysat.solvers import Solver

        self.draft, cnf = draft, Builder()
        self._decoder = Decoder(draft.remainder, cnf, order(draft.remainder, cnf))
        self._agrees = {cell: self._agreement(cell, cnf) for cell in draft.open_cells}
        draft.effort.spend(cnf.clause_count / CLAUSES_PER_UNIT)
        self._variables = cnf.variable_count
        self._solver = Solver(name="minisat22", bootstrap_with=cnf.clauses())
        self._solver.solve(list(self._agrees.values()))
        self._solver.set_phases(self._solver.get_model())
        self._solver.add_clause([-agrees for agrees in self._agrees.values()])

    def _agreement(self, cell: Cell, cnf: Builder) -> int:
        literals = self._decoder.literals_for(cell, self.draft.colour(cell))
        return literals[0] if len(literals) == 1 else cnf.all_of(literals)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._solver.delete()

    def find(self, givens: Iterable[Cell] = (), differing: Iterable[Cell] = ()) -> Rival | None:
        """A rival that shares the given cells with the picture; None is a proof that none does."""
        shared = [self._agrees[cell] for cell in givens]
        return self._solve([*shared, *(-self._agrees[cell] for cell in differing)])

    def nearer(self, rival: Rival) -> Iterable[Rival]:
        """Rivals of ever fewer cells. If this ends without `OutOfWork`, there is no nearer one."""
        from pysat.card import ITotalizer

        if len(rival) == SMALLEST_RIVAL:
            return
        self.draft.effort.spend(3 * len(self._agrees) * len(rival) / CLAUSES_PER_UNIT)
        differences = [-agrees for agrees in self._agrees.values()]
        with ITotalizer(differences, len(rival) - 1, self._variables) as counter:
            self._solver.append_formula(counter.cnf.clauses)
            self._variables, more_than = counter.top_id, counter.rhs
        while len(rival) > SMALLEST_RIVAL and (found := self._solve([-more_than[len(rival) - 1]])):
            yield (rival := found)

    def _solve(self, assumptions: Sequence[int]) -> Rival | None:
        with self.draft.effort.solving(self._solver):
            satisfiable = self._solver.solve_limited(assumptions)
        if satisfiable is None:
            raise OutOfWork
        if not satisfiable:
            return None
        self.draft.effort.left -= self._variables / (10 * CELLS_PER_UNIT)
        model = Model(self._solver.get_model())
        return {
            cell: self._colour(cell, model)
            for cell, agrees in self._agrees.items()
            if not model[agrees]
        }

    def _colour(self, cell: Cell, model: Model) -> int:
        colours = range(self.draft.puzzle.colours + 1)
        literals = self._decoder.literals_for
        return next(c for c in colours if all(model[x] for x in literals(cell, c)))
