"""Simplifying a CNF formula before an engine gets it.

The assignments to the *frozen* variables that extend to a model stay the same, so solutions, optima
and counts do too. The common clauses and each part's are simplified apart, as *pieces*.
"""

import copy
import os
import shutil
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, Self

from clausework.encodings.builder import Builder
from clausework.encodings.formula import Group, Model
from clausework.encodings.known_encodings import Encoded
from clausework.encodings.sizes import SIMPLIFIED_COLUMNS
from clausework.errors import CheckFailed, ClauseworkError, InputError, unknown_name
from clausework.options import Option, settle
from clausework.puzzles.files.dimacs_writer import dimacs_clause, dimacs_text
from clausework.solvers.engines.parameters import Parameter, by_name
from clausework.solvers.engines.programs import (
    flags_of,
    last_words,
    program_parameters,
    run_program,
    scratch_file,
)
from clausework.worker import messages
from clausework.worker.run import Run

Clauses = list[list[int]]

#: The method's options that choose a simplifier.
OPTIONS = {
    "simplifier": Option("simplifier", "none", str),
    "simplifier_flags": Option("simplifier-flags", "", str),
}
_PROCESSOR = "pysat"
_PROCESSOR_FLAGS = by_name(
    Parameter("rounds", 1, int, lowest=1, highest=10**6),
    *(Parameter(name, False, bool) for name in ("block", "cover")),
    *(Parameter(n, True, bool) for n in ("decompose", "elim", "probe", "probehbr", "subsume")),
    *(Parameter(name, True, bool) for name in ("ternary", "transred", "vivify")),
)


class _Piece(NamedTuple):
    clauses: Clauses
    #: Gives a model of the original piece from one of these clauses; None if that is one already.
    restore: Callable[[Model], Model] | None = None


@dataclass(frozen=True)
class Simplifier:
    name: str
    #: The path of a program; None for PySAT's `Processor`.
    program: str | None
    flags: str

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self | None:
        """The one that a method's options choose, if any."""
        name, flags = (values.get(key, option.default) for key, option in OPTIONS.items())
        program_parameters()["flags"].parse(flags)
        if name == "none":
            return None
        if name == _PROCESSOR:
            _processor_settings(flags)
            return cls(name, None, flags)
        if (path := shutil.which(name)) is None:
            error = unknown_name("simplifier", name, ["none", _PROCESSOR])
            raise InputError(f"{error} (no program of that name is on the PATH either)")
        return cls(name, os.path.abspath(path), flags)

    @property
    def needs(self) -> tuple[str, ...]:
        return ("pysat.solvers",) if self.program else ("pysat.process",)

    def apply(self, encoded: Encoded, run: Run) -> Encoded:
        """The simplified formula, with a decoder that takes its models. It reports the size."""
        formula = encoded.formula
        if self.program is None and formula.bound_groups:
            # Nothing says which variables the clauses of some bound will mention.
            run.send(messages.IDLE, "simplifier")
            _report_size(formula, run)
            return encoded
        frozen = _frozen(encoded)
        given = formula.pieces()
        users = Counter(chain.from_iterable(map(_variables, given)))
        frozen |= {variable for variable, count in users.items() if count > 1}
        pieces, variable_count = [], formula.variable_count
        for clauses in given:
            if not (clauses and all(clauses)):
                piece = _Piece([[]] if clauses else [])
            elif self.program is None:
                piece = self._processed(clauses, frozen, run)
            else:
                piece = self._rewritten(self.program, clauses, variable_count, run)
                variable_count = max([variable_count, *_variables(piece.clauses)])
            pieces.append(piece)
        simplified = formula.with_pieces([piece.clauses for piece in pieces], variable_count)
        _report_size(simplified, run)
        selectors = [None, *(part.selector for part in formula.parts)]
        restorers = [
            _Restorer(selector, _variables(clauses) - frozen, piece.restore)
            for selector, clauses, piece in zip(selectors, given, pieces, strict=True)
            if piece.restore
        ]
        decoder: Any = copy.copy(encoded.decoder)
        decoder.decode = lambda model: encoded.decoder.decode(_Restored(model, frozen, restorers))
        return Encoded(simplified, decoder)

    def _processed(self, clauses: Clauses, frozen: Collection[int], run: Run) -> _Piece:
        processor = run.load("pysat.process").Processor(bootstrap_with=clauses)
        own = _variables(clauses)
        kept = sorted(variable for variable in own if variable in frozen)
        result = processor.process(freeze=kept, **_processor_settings(self.flags))
        if not result.status:
            return _Piece([[]])

        def restore(model: Model) -> Model:
            return Model(processor.restore([v if model[v] else -v for v in range(1, max(own) + 1)]))

        return _Piece(result.clauses, restore)

    def _rewritten(self, program: str, clauses: Clauses, variable_count: int, run: Run) -> _Piece:
        with scratch_file(dimacs_text(variable_count, clauses).encode()) as file:
            flags = flags_of({"flags": self.flags}, run.request.seed)
            done = run_program(program, [file], before=flags)
        if done.returncode not in (0, 10, 20) or (result := _clauses_of(done.stdout)) is None:
            raise ClauseworkError(f"{program} printed no whole CNF formula ({last_words(done)})")
        with run.untimed(), run.load("pysat.solvers").Solver("minisat22", result) as solver:
            left = set(map(frozenset, result))
            for clause in clauses:
                if frozenset(clause) not in left and solver.solve([-x for x in clause]):
                    raise CheckFailed(
                        f"{program} lost the clause {dimacs_clause(clause)[:200]}; a simplifier "
                        "program may add variables, but not eliminate or renumber any"
                    )
        return _Piece(result)


def _report_size(formula: Builder, run: Run) -> None:
    with run.untimed():
        size = len(_variables(list(formula.clauses()))), formula.clause_count
        run.stats(**dict(zip(SIMPLIFIED_COLUMNS, size, strict=True)))


def _processor_settings(flags: str) -> dict[str, Any]:
    """
    >>> _processor_settings("rounds=3 elim=false")
    {'rounds': 3, 'elim': False}
    """
    given = dict(word.partition("=")[::2] for word in flags_of({"flags": flags}, 0))
    return settle(_PROCESSOR_FLAGS, given, f"{_PROCESSOR} simplifier")


def _frozen(encoded: Encoded) -> set[int]:
    """The variables that anything but the formula's own clauses may mention."""
    formula = encoded.formula
    literals = [
        *encoded.decoder.projection,
        *formula.weighted_objective.literals,
        *(formula.decision_order or ()),
        *(part.selector for part in formula.parts),
        *([formula.true] if "true" in vars(formula) else ()),
    ]
    return set(map(abs, literals))


def _variables(clauses: Clauses) -> set[int]:
    return set(map(abs, chain.from_iterable(clauses)))


def _clauses_of(dimacs: str) -> Clauses | None:
    """None unless there are just as many as the header says."""
    words = [w for line in dimacs.splitlines() if line[:1] not in "cs" for w in line.split()]
    try:
        variable_count, clause_count, *literals = map(int, words[2:])
    except ValueError:
        return None
    is_whole = literals[-1:] in ([], [0]) and literals.count(0) == clause_count
    is_declared = max(map(abs, literals), default=0) <= variable_count < 2**31
    if words[:2] == ["p", "cnf"] and is_whole and is_declared:
        return list(Group("simplified", literals=array("i", literals)))
    return None


class _Restorer(NamedTuple):
    #: That of the piece's part; None for the common clauses.
    selector: int | None
    #: Those that only this piece mentions, and that are not frozen.
    variables: set[int]
    restore: Callable[[Model], Model]


class _Restored(Model):
    """A model of the original formula. Most decoders read only frozen variables, so it is lazy."""

    def __init__(self, model: Model, frozen: set[int], restorers: Sequence[_Restorer]) -> None:
        self._model, self._frozen, self._restorers = model, frozen, restorers

    @cached_property
    def _sources(self) -> dict[int, Model]:
        sources: dict[int, Model] = {}
        for selector, variables, restore in self._restorers:
            if selector is None or self._model[selector]:
                sources |= dict.fromkeys(variables, restore(self._model))
        return sources

    def __getitem__(self, literal: int) -> bool:
        if abs(literal) in self._frozen:
            return self._model[literal]
        return self._sources.get(abs(literal), self._model)[literal]
