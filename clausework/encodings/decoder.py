"""The link between a puzzle's solutions and the variables that an encoding returns.

It returns a variable for each key: a literal for an atom or for the values 0 and 1, an
integer, or `{value: literal}`. A family may take another shape, which its `variables_from` turns
into this.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple, Self

from clausework.encodings.builder import Builder
from clausework.encodings.formula import Model
from clausework.encodings.integers import Integer
from clausework.encodings.whole import WholeModel
from clausework.errors import CheckFailed, InputError, Undecided
from clausework.puzzles.conventions import Convention
from clausework.puzzles.families import ask, has_method
from clausework.puzzles.rules import TWO_VALUES, Assignment
from clausework.puzzles.solutions import Key, Solution

Variable = int | Integer | Mapping[Any, int]


class Board(NamedTuple):
    """Where the solution's variables lie, for pictures of a solver's work."""

    #: The labels of its rows and columns.
    rows: Sequence[int]
    columns: Sequence[int]
    #: A literal, with the indices of its row and its column. None stands for all of them.
    places: Sequence[tuple[int, int | None, int | None]]


def literals_of(variable: Variable) -> Iterable[int]:
    """Those that determine its value."""
    if isinstance(variable, int):
        return (variable,)
    return variable.literals() if isinstance(variable, Integer) else variable.values()


def holding(variable: Variable, value: Any) -> list[int] | None:
    """The literals that hold just when it has that value; None if it cannot have it.

    In `{value: literal}`, the value 0 may do without a literal: it is then that of no other.
    """
    if isinstance(variable, int):
        return [variable if value else -variable]
    if isinstance(variable, Integer):
        return variable.holding(value)
    if value in variable:
        return [variable[value]]
    return [-literal for literal in variable.values()] if value == 0 else None


class Decoder:
    """Making it adds the clauses that all encodings of the family need."""

    def __init__(self, puzzle: object, cnf: Builder, returned: Any) -> None:
        #: The convention decides what `blocking` excludes. A run sets the one that it counts by.
        self.puzzle, self.convention = puzzle, Convention(puzzle)
        self.rules, self._broken_symmetry = self.convention.rules, cnf.broken_symmetry
        given = ask(puzzle, "variables_from", returned, default=returned)
        self.variables: dict[Key, Variable] = self._checked(cnf, given)
        for variable in self.variables.values():
            literals_of(variable)  # an integer in no constraint has none until now
        shown = map(self.variables.__getitem__, self.convention.shown_keys)
        #: The literals that identify a solution.
        self.projection = [literal for variable in shown for literal in literals_of(variable)]
        #: How many variables the encoding made. Later ones belong to the shared clauses.
        self.own_variables = cnf.variable_count
        minimises = cnf.minimises or getattr(cnf, "objective_term", None) is not None
        if self.rules.optimises and not minimises:
            raise InputError("the family has a cost, so it must call cnf.minimise")
        if minimises and not has_method(type(puzzle), "cost"):
            raise InputError("it calls cnf.minimise, but the family has no method cost")
        if has_method(type(puzzle), "shared_clauses"):
            with cnf.shared():
                ask(puzzle, "shared_clauses", cnf, self.variables)

    def _checked(self, cnf: Builder, given: Any) -> dict[Key, Variable]:
        domains = self.rules.domains
        key, variable = ("atom", "literal") if self.rules.has_atoms else ("key", "variable")
        if not isinstance(given, dict | Mapping):
            maker = "cnf.variables" if self.rules.has_atoms else "cnf.integers"
            raise InputError(f"it must return {{{key}: {variable}}}, as {maker} makes it")
        if given.keys() != domains.keys():
            for lacking in (known for known in domains if known not in given):
                hint = "; one that is never chosen can have -cnf.true" * self.rules.has_atoms
                raise InputError(f"it returns no {variable} for the {key} {lacking!r}{hint}")
            stray = next(name for name in given if name not in domains)
            raise InputError(
                f"it returns a {variable} for {stray!r}, which is not one of the {key}s"
            )
        return {name: _variable(cnf, name, given[name], domain) for name, domain in domains.items()}

    def renamed(
        self, rename: Callable[[list[int]], list[int]], restore: Callable[[Model], Model]
    ) -> Self:
        """One that reads the models of the same formula with other numbers for its variables."""
        twin = copy(self)
        twin.projection = rename(self.projection)
        twin.decode = lambda model: self.decode(restore(model))  # type: ignore[method-assign]
        return twin

    def values(self, model: Model) -> Assignment:
        return {
            key: int(model[variable]) if type(variable) is int else self._value(key, model)
            for key, variable in self.variables.items()
        }

    def _value(self, key: Key, model: Model) -> Any:
        variable: Any = self.variables[key]
        if isinstance(variable, Integer):
            if isinstance(model, WholeModel) and variable in model.integers:
                return model.integers[variable]
            return variable.value_in(model)
        held = [value for value, literal in variable.items() if model[literal]]
        if len(held) == 1:
            return held[0]
        if held or 0 in variable or 0 not in self.rules.domains[key]:
            raise CheckFailed(f"{self.rules.key_name(key)} has {len(held)} values")
        return 0

    def decode(self, model: Model) -> Any:
        """Raises `CheckFailed` if the model does not even describe a candidate."""
        return self.rules.solution(self.values(model))

    def values_of(self, key: Key) -> list[Any]:
        """Those that the encoding lets the key have."""
        variable, domain = self.variables[key], self.rules.domains[key]
        if isinstance(variable, int):
            return [0, 1]
        if isinstance(variable, Integer):
            return [value for value in variable.values if variable.holding(value) is not None]
        return [*variable, *([0] if 0 not in variable and 0 in domain else [])]

    def literals_for(self, key: Key, value: Any) -> list[int]:
        """Those that hold just when the key has that value, which it can have."""
        return holding(self.variables[key], value) or []

    def holding(self, values: Assignment, keys: Iterable[Key] | None = None) -> list[int] | None:
        """The literals that hold just when those keys, or all shown ones, have these values."""
        held: list[int] = []
        for key in self.convention.shown_keys if keys is None else keys:
            if (literals := holding(self.variables[key], values[key])) is None:
                return None
            held += literals
        return held

    def literals(self, solution: Solution) -> list[int] | None:
        """The literals that hold in just the models of this solution; None if it has no such."""
        return self.holding(self.rules.values(solution))

    def blocking(self, solution: Solution) -> list[list[int]]:
        """The clauses that exclude a solution, and all that have its identity."""
        own = self.rules.values(solution)
        alike = self.convention.images(own) if self.convention.lists_orbits else [own]
        held = (self.holding(values, ask(self.puzzle, "telling_keys", values)) for values in alike)
        return [list({-x: None for x in literals}) for literals in held if literals is not None]

    def require_every_solution(self) -> None:
        """Before it is said that there is no further one."""
        if self._broken_symmetry and not self.convention.symmetries:
            raise Undecided(
                f"the encoding breaks the symmetry {self._broken_symmetry!r}, and the family has "
                "no symmetries() that would restore the solutions which it leaves out"
            )

    def decided(self, forced: Collection[int]) -> int:
        """How many keys have a known value when these literals hold."""
        return sum(_is_decided(variable, forced) for variable in self.variables.values())

    def board(self) -> Board | None:
        """If each key starts with a row and a column, or is `("row", r)` or `("column", c)`."""
        cells = {key: _cell(key) for key in self.variables}
        if not cells or (None, None) in cells.values():
            return None
        rows, columns = (
            {label: index for index, label in enumerate(sorted(set(labels) - {None}))}
            for labels in zip(*cells.values(), strict=True)
        )
        places = [
            (literal, rows.get(row), columns.get(column))
            for key, (row, column) in cells.items()
            for literal in literals_of(self.variables[key])
        ]
        return Board(list(rows), list(columns), places) if rows and columns else None


def _variable(cnf: Builder, key: Key, given: Any, domain: Sequence[Any]) -> Variable:
    if isinstance(given, Integer):
        return given
    if type(given) is not int and isinstance(given, Mapping):
        return {value: cnf.checked_literal(literal) for value, literal in given.items()}
    if domain != TWO_VALUES and not set(domain[:3]) <= {0, 1}:
        raise InputError(f"{key!r} has values beside 0 and 1, so one literal cannot stand for it")
    return cnf.checked_literal(given)


def _is_decided(variable: Variable, forced: Collection[int]) -> bool:
    literals = list(literals_of(variable))
    if isinstance(variable, Integer):
        return all(x in forced or -x in forced for x in literals)
    return any(x in forced for x in literals) or all(-x in forced for x in literals)


def _cell(key: Key) -> tuple[Any, Any]:
    match key:
        case (int(row), int(column), *_):
            return row, column
        case ("row", int(row)):
            return row, None
        case ("column", int(column)):
            return None, column
    return None, None
