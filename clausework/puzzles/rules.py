"""A puzzle's keys, its checker and its cost, as shared code calls them."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property
from typing import Any

from clausework.errors import CheckFailed, InputError, Unsupported
from clausework.puzzles.families import ask, family_of, has_method, mistake_in
from clausework.puzzles.solutions import (
    Chosen,
    Key,
    PlainSolution,
    Solution,
    Values,
    key_order,
    plain_key,
)
from clausework.puzzles.validation import whole_number

#: A value for each key. An atom has 1 if it is chosen, and else 0.
Assignment = Mapping[Key, Any]

TWO_VALUES = range(2)


def optimises(puzzle: object) -> bool:
    """Whether only the solutions of least cost count."""
    return has_method(type(puzzle), "cost") and bool(ask(puzzle, "has_cost", default=True))


def features(puzzle: object) -> frozenset[str]:
    """What a method must declare that it `handles` before it is given this puzzle."""
    return frozenset(ask(puzzle, "special_features", default=()))


def why_unsolvable(puzzle: object) -> str | None:
    """A reason, plain at a glance, why there is no solution. None promises nothing."""
    reason: str | None = ask(puzzle, "why_unsolvable")
    return reason


def cost(puzzle: object, solution: Solution) -> int:
    return Rules(puzzle).cost(solution)


def fault(puzzle: object, solution: Solution) -> str | None:
    return Rules(puzzle).fault(solution)


class Rules:
    """Those of one puzzle. It lists the keys once, so keep it for as long as the solutions come."""

    def __init__(self, puzzle: object) -> None:
        self.puzzle = puzzle
        self.optimises = optimises(puzzle)
        self.has_atoms = has_method(type(puzzle), "atoms")
        self.has_keys = self.has_atoms or has_method(type(puzzle), "domains")

    @cached_property
    def _given_domains(self) -> Mapping[Any, Any]:
        """By the keys as the class gives them, in an order that no hash decides."""
        if not self.has_keys:
            name = family_of(self.puzzle).name
            raise Unsupported(f"the family {name} lacks the method atoms or domains")
        if not self.has_atoms:
            if not isinstance(domains := ask(self.puzzle, "domains"), Mapping):
                cause = f"domains must return {{key: values}}, not {reprlib.repr(domains)}"
                raise mistake_in(self.puzzle, "domains", cause)
            return domains
        if not isinstance(atoms := ask(self.puzzle, "atoms"), Iterable):
            cause = f"atoms must return a list, not {reprlib.repr(atoms)}"
            raise mistake_in(self.puzzle, "atoms", cause)
        if isinstance(atoms, Set):
            atoms = sorted(atoms, key=lambda atom: key_order(plain_key(atom)))
        return dict.fromkeys(atoms, TWO_VALUES)

    @cached_property
    def domains(self) -> Mapping[Key, Sequence[Any]]:
        """The values that each key can have."""
        if not self._is_plain:
            return self._given_domains
        try:
            return {plain_key(k): _whole_numbers(v, k) for k, v in self._given_domains.items()}
        except (InputError, TypeError) as error:
            if getattr(error, "file", None):
                raise
            raise mistake_in(self.puzzle, "atoms" if self.has_atoms else "domains", error) from None

    @cached_property
    def _is_plain(self) -> bool:
        """Whether its solutions are sets of atoms or dictionaries of values."""
        return issubclass(family_of(self.puzzle).solution, PlainSolution)

    @cached_property
    def _given_key(self) -> dict[Key, Any]:
        return {plain_key(key): key for key in self._given_domains}

    def key_name(self, key: Key) -> str:
        plain = f"the atom {key!r}" if self.has_atoms else f"the value of {key!r}"
        return str(ask(self.puzzle, "key_name", key, default=plain))

    def solution(self, values: Assignment) -> Solution:
        """The candidate that has these values. Raises `CheckFailed` if there is no such."""
        if not self._is_plain:
            own: Solution = ask(self.puzzle, "solution_from", values)
            return own
        if self.has_atoms:
            return self._priced(Chosen(atom for atom, value in values.items() if value))
        return self._priced(Values((key, values[key]) for key in self.domains))

    def values(self, solution: Solution) -> Assignment:
        if isinstance(solution, Chosen):
            return {atom: int(atom in solution) for atom in self.domains}
        if isinstance(solution, Values):
            return solution
        values: Assignment = ask(self.puzzle, "values_of", solution)
        return values

    def accept(self, given: Any) -> Solution:
        """A copy of what a solver yields, since it may fill the same buffer again."""
        if isinstance(given, Solution) and not isinstance(given, PlainSolution):
            return type(given).from_json(given.to_json())
        if not self._is_plain:
            if not has_method(type(self.puzzle), "as_solution"):
                raise InputError(
                    f"it must yield solutions of its family's class, not {given!r:.60}"
                )
            own: Solution = ask(self.puzzle, "as_solution", given)
            return own
        if self.has_atoms:
            if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
                raise InputError(f"a solution is a set of atoms, not {reprlib.repr(given)}")
            return self._priced(Chosen(map(plain_key, given)))
        if not isinstance(given, Mapping):
            raise InputError(f"a solution is {{key: value}}, not {reprlib.repr(given)}")
        values = Values.from_json({"values": list(given.items())})
        return self.solution(values) if values.keys() == self.domains.keys() else values

    def _priced(self, solution: PlainSolution) -> Solution:
        """With its cost, unless that makes no sense for what the checker is going to reject."""
        if self.optimises and self._stray_value(solution) is None:
            try:
                solution.cost = self.cost(solution)
            except InputError:
                if self._broken_rule(solution) is None:
                    raise
        return solution

    def as_argument(self, solution: Solution) -> Any:
        """What the methods of the class get: a copy, with the keys as they gave them."""
        if isinstance(solution, Chosen):
            return frozenset(self._given_key.get(atom, atom) for atom in solution)
        if isinstance(solution, Values):
            return {self._given_key.get(key, key): value for key, value in solution.items()}
        return solution

    def _stray_value(self, solution: Solution) -> str | None:
        if isinstance(solution, Chosen) and (strangers := solution - self.domains.keys()):
            return f"{min(strangers, key=key_order)!r} is not one of the puzzle's atoms"
        if isinstance(solution, Values):
            for key in solution.keys() - self.domains.keys():
                return f"{key!r} is not one of the puzzle's keys"
            for key, domain in self.domains.items():
                if key not in solution:
                    return f"{key!r} has no value"
                if solution[key] not in domain:
                    return f"{key!r} cannot be {solution[key]}"
        return None

    def _broken_rule(self, solution: Solution) -> str | None:
        if stray := self._stray_value(solution):
            return stray
        broken = ask(self.puzzle, "fault", self.as_argument(solution))
        if broken is None or (isinstance(broken, str) and broken):
            return broken
        cause = f"fault must return the broken rule as text, or None, not {reprlib.repr(broken)}"
        raise mistake_in(self.puzzle, "fault", cause)

    def fault(self, solution: Solution) -> str | None:
        """The first rule that the solution breaks, or None. Shares no code with any solver."""
        if broken := self._broken_rule(solution):
            return broken
        stated = solution.cost if isinstance(solution, PlainSolution) else None
        if stated is not None and stated != (real := self.cost(solution)):
            return f"it costs {real}, not {stated}"
        return None

    def check(self, solution: Solution) -> bool:
        """Whether the solution obeys every rule. It does not say that its cost is least."""
        return self.fault(solution) is None

    def require(self, solution: Solution) -> None:
        if broken := self.fault(solution):
            raise CheckFailed(f"the checker rejected a solution: {broken}")

    def cost(self, solution: Solution) -> int:
        if not self.optimises:
            return 0
        given = ask(self.puzzle, "cost", self.as_argument(solution))
        try:
            return whole_number(given, "a cost")
        except InputError as error:
            raise mistake_in(self.puzzle, "cost", error) from None

    def cheapest(self, solutions: Iterable[Solution]) -> list[Solution]:
        priced = [(self.cost(solution), solution) for solution in solutions]
        least = min((price for price, _ in priced), default=0)
        return [solution for price, solution in priced if price == least]


def _whole_numbers(values: Any, key: object) -> Sequence[int]:
    if isinstance(values, range):
        return values
    if not isinstance(values, Iterable):
        raise InputError(f"the values of {key!r} are a range or a list, not {reprlib.repr(values)}")
    return sorted({whole_number(value, f"a value of {key!r}") for value in values})


class Inspector:
    """Checks the solutions of one run, all of which must cost the same."""

    def __init__(self, puzzle: object) -> None:
        self.rules = Rules(puzzle)
        self.cost: int | None = None

    def inspect(self, solution: Solution) -> None:
        self.rules.require(solution)
        cost = self.rules.cost(solution)
        if self.cost not in (None, cost):
            raise CheckFailed(f"solutions of cost {self.cost} and {cost} were both called optimal")
        self.cost = cost
