"""A formula as a puzzle. Its cost is its objective, plus the weight of falsified soft clauses."""

import json
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import chain, compress, islice
from typing import Any, Self

from clausework.errors import InputError
from clausework.puzzles.base import Puzzle
from clausework.puzzles.dimacs.clauses import (
    MAX_VARIABLES,
    Clauses,
    PseudoBoolean,
    falsified,
    opb_sum,
    weight_of,
    weighted_literals,
)
from clausework.puzzles.files.dimacs_writer import dimacs_clause, dimacs_text
from clausework.puzzles.solutions import Solution
from clausework.puzzles.validation import items, keyword_arguments, sized, whole_number

_DRAWN_VARIABLES, _DRAWN_CLAUSES = 2000, 20
_MAX_DECIMALS = 200


def _numbers(value: Any, name: str, least: int) -> tuple[int, ...]:
    listed = items(value, name, (name,))
    if set(map(type, listed)) <= {int} and min(listed, default=least) >= least:
        return listed
    return tuple(whole_number(number, f"each of {name}", least, (name,)) for number in listed)


def _factor(value: Any) -> int:
    """JSON has it as a string of digits, since it may have more than Python converts."""
    is_text = isinstance(value, str) and re.fullmatch("[1-9][0-9]{0,399999}", value)
    return int(Decimal(value)) if is_text else whole_number(value, "factor", 1, ("factor",))


def _literal_weights(value: Any) -> tuple[tuple[int, str], ...]:
    field = ("literal_weights",)
    pairs = [items(pair, "a weighted literal", field) for pair in items(value, field[0], field)]
    if any(len(pair) != 2 or not str(pair[1]).isprintable() for pair in pairs):
        raise InputError("literal_weights must be pairs of a literal and a weight", field=field)
    return tuple((whole_number(x, "a literal", None, field), str(weight)) for x, weight in pairs)


@dataclass(frozen=True)
class Assignment(Solution):
    #: The true variables, in order. All others are false.
    chosen: tuple[int, ...]
    #: As it is claimed; the checker holds it against the soft clauses.
    cost: int | None = field(default=None, compare=False)
    #: What the file's weights, and so this cost, were multiplied by to make whole numbers.
    cost_scale: int = field(default=1, compare=False, repr=False)

    def to_json(self) -> dict[str, Any]:
        return {"chosen": list(self.chosen), **self.measures()}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        cost = keyword_arguments(cls, data, "dimacs solution").get("cost")
        chosen = tuple(sorted(set(_numbers(data["chosen"], "chosen", 1))))
        scale = whole_number(data.get("cost_scale", 1), "cost_scale", 1)
        return cls(chosen, None if cost is None else whole_number(cost, "cost"), scale)

    def measures(self) -> dict[str, int]:
        scale = {} if self.cost_scale == 1 else {"cost_scale": self.cost_scale}
        return {} if self.cost is None else {"cost": self.cost, **scale}


@dataclass(frozen=True, init=False)
class Dimacs(Puzzle):
    """Solutions that agree on the variables of `show`, by default all, count as one.

    >>> puzzle = Dimacs(2, [[1, 2]], soft=[[-1], [-2]], weights=[5, 3])
    >>> puzzle.assignment([2])
    Assignment(chosen=(2,), cost=3)
    """

    variables: int
    clauses: Clauses
    #: None in a decision problem.
    soft: Clauses | None = None
    weights: tuple[int, ...] = ()
    show: tuple[int, ...] | None = None
    #: How many of each weight's last digits stand after the point in a file.
    decimals: int = field(default=0, repr=False)
    #: How many models of a formula before preprocessing each solution stands for.
    factor: int = field(default=1, repr=False)
    #: Of a weighted counting problem, as the file spells them. They are kept, but not used.
    literal_weights: tuple[tuple[int, str], ...] = field(default=(), repr=False)
    linear: tuple[PseudoBoolean, ...] = field(default=(), repr=False)
    #: In each, an odd number of the literals hold.
    xors: Clauses = field(default=Clauses(), repr=False)
    #: Weights, of any sign, with the literals that cost them.
    objective: tuple[tuple[int, int], ...] | None = field(default=None, repr=False)

    def __init__(
        self,
        variables: int,
        clauses: Iterable[Iterable[int]] | str,
        soft: Iterable[Iterable[int]] | str | None = None,
        weights: Iterable[int] | None = None,
        show: Iterable[int] | None = None,
        decimals: int = 0,
        factor: int | str = 1,
        literal_weights: Iterable[tuple[int, str]] = (),
        linear: Iterable[Sequence[Any]] = (),
        xors: Iterable[Iterable[int]] | str = (),
        objective: Iterable[Sequence[int]] | None = None,
    ) -> None:
        soft_clauses = None if soft is None else Clauses.of(soft, "soft")
        soft_count = len(soft_clauses or ())
        self._normalise(
            variables=whole_number(variables, "variables", 0, ("variables",)),
            clauses=Clauses.of(clauses, "clauses"),
            soft=soft_clauses,
            weights=(1,) * soft_count if weights is None else _numbers(weights, "weights", 0),
            show=None if show is None else tuple(sorted(set(_numbers(show, "show", 1)))),
            decimals=whole_number(decimals, "decimals", 0, ("decimals",)),
            factor=_factor(factor),
            literal_weights=_literal_weights(literal_weights),
            linear=tuple(map(PseudoBoolean.of, items(linear, "linear", ("linear",)))),
            xors=Clauses.of(xors, "xors"),
            objective=None if objective is None else weighted_literals(objective, "objective"),
        )
        if self.decimals > _MAX_DECIMALS:
            raise InputError(f"the limit is {_MAX_DECIMALS} decimals", field=("decimals",))
        if self.variables > MAX_VARIABLES:
            raise InputError(f"the limit is {MAX_VARIABLES:,} variables", field=("variables",))
        if len(self.weights) != soft_count:
            cause = f"there are {soft_count} soft clauses, but {len(self.weights)} weights"
            raise InputError(cause, field=("weights",))
        if (highest := self.highest_variable) > self.variables:
            cause = f"variable {highest} occurs, but only {self.variables} are declared"
            raise InputError(cause, field=("variables",))
        if self.show is not None and len(self.show) == self.variables:
            self._normalise(show=None)

    def has_cost(self) -> bool:
        return self.soft is not None or self.objective is not None

    def is_verbatim(self) -> bool:
        """Whether it is clauses already, so that `sat/as-is` encodes no constraint."""
        return not (self.linear or self.xors)

    @cached_property
    def _other_variables(self) -> set[int]:
        """Those of all but the clauses."""
        terms = chain(self.objective or (), *(constraint.terms for constraint in self.linear))
        return {abs(literal) for _, literal in terms}.union(map(abs, self.xors.flat))

    @property
    def shape(self) -> tuple[int, int]:
        """Clauses and other constraints, and variables."""
        others = len(self.linear) + len(self.xors)
        return len(self.clauses) + len(self.weights) + others, self.variables

    def size_in_words(self) -> str:
        rows = "clauses" if self.is_verbatim() else "constraints"
        return f"{self.variables:,} variables and {self.shape[0]:,} {rows}"

    @property
    def highest_variable(self) -> int:
        """Of those that a constraint, the objective or `show` mentions."""
        soft = self.soft.highest_variable if self.soft else 0
        others = max(chain(self.show or (), self._other_variables), default=0)
        return max(self.clauses.highest_variable, soft, others)

    @property
    def shown(self) -> Sequence[int]:
        return range(1, self.variables + 1) if self.show is None else self.show

    def projection_in_words(self) -> str | None:
        return None if self.show is None else f"{len(self.show)} of {self.variables} variables"

    def why_refused(self, task: str) -> str | None:
        if task == "count" and self.literal_weights:
            return (
                "the file gives weights to literals, and weighted counts are not supported; "
                "--ignore-weights gives the plain count"
            )
        if task == "unique" and self.factor != 1:
            return "each model stands for several, by the file's MUST MULTIPLY BY; count them"
        return None

    def labellings_per_solution(self) -> int:
        return self.factor

    def domains(self) -> dict[int, range]:
        return dict.fromkeys(range(1, self.variables + 1), range(2))

    def shown_keys(self) -> Sequence[int] | None:
        return self.show

    def key_name(self, variable: int) -> str:
        return f"variable {variable}"

    def solution_from(self, values: Mapping[int, int]) -> Assignment:
        return self.assignment(compress(values.keys(), values.values()))

    def values_of(self, solution: Assignment) -> dict[int, int]:
        return dict.fromkeys(range(1, self.variables + 1), 0) | dict.fromkeys(solution.chosen, 1)

    def as_solution(self, chosen: Any) -> Assignment:
        """A solver yields the true variables."""
        listed = list(chosen) if isinstance(chosen, Set) else chosen
        return self.assignment(_numbers(listed, "the true variables", 1))

    def variables_from(self, returned: Any) -> dict[int, int]:
        """An encoding returns a literal for each variable, in their order."""
        expected = f"a literal for each of the {self.variables} variables, as a list"
        return dict(enumerate(sized(returned, self.variables, expected), 1))

    def without_free_keys(self) -> tuple[Self, int]:
        """Each shown variable that is in no constraint doubles the count."""
        used = {*self.clauses.flat, *(self.soft.flat if self.soft else ()), *self._other_variables}
        bound = [v for v in self.shown if v in used or -v in used]
        factor = 2 ** (len(self.shown) - len(bound)) * self.factor
        return (self if factor == 1 else replace(self, show=tuple(bound), factor=1)), factor

    def assignment(self, true_variables: Iterable[int]) -> Assignment:
        """The candidate in which just these are true, with its cost."""
        plain = Assignment(tuple(sorted(set(true_variables))))
        if not self.has_cost():
            return plain
        return Assignment(plain.chosen, self.cost(plain), 10**self.decimals)

    def fault(self, solution: Assignment) -> str | None:
        for variable in solution.chosen:
            if not 1 <= variable <= self.variables:
                return f"there is no variable {variable}"
        for position in falsified(self.clauses, solution.chosen):
            text = textwrap.shorten(dimacs_clause(next(islice(self.clauses, position, None))), 80)
            return f"{'hard ' if self.has_cost() else ''}clause {position + 1} is false: {text}"
        chosen = set(solution.chosen)
        for number, constraint in enumerate(self.linear, 1):
            if not constraint.holds(chosen):
                text = textwrap.shorten(str(constraint), 80)
                return f"linear constraint {number} is false: {text}"
        for number, xor in enumerate(self.xors, 1):
            if weight_of(((1, literal) for literal in xor), chosen) % 2 == 0:
                return f"XOR {number} is false: {textwrap.shorten(dimacs_clause(xor), 80)}"
        if solution.cost is not None and solution.cost != (cost := self.cost(solution)):
            return f"it costs {cost}, not {solution.cost}"
        return None

    def cost(self, solution: Assignment) -> int:
        broken = falsified(self.soft, solution.chosen) if self.soft else ()
        own = weight_of(self.objective, set(solution.chosen)) if self.objective else 0
        return own + sum(self.weights[position] for position in broken)

    def canonical_form(self, solution: Assignment) -> tuple[int, ...]:
        if self.show is None:
            return solution.chosen
        return tuple(sorted(set(solution.chosen).intersection(self.show)))

    def fits_a_screen(self) -> bool:
        return self.variables <= _DRAWN_VARIABLES

    def picture(self, solution: Assignment | None = None) -> str:
        """A solution as a solver prints it, or the first of the clauses."""
        if solution is not None:
            chosen = set(solution.chosen)
            literals = [v if v in chosen else -v for v in range(1, self.variables + 1)]
            lines = textwrap.wrap(" ".join(map(str, [*literals, 0])), 78, break_on_hyphens=False)
            return "\n".join(f"v {line}" for line in lines)
        hard = list(islice(self.clauses, _DRAWN_CLAUSES))
        soft = list(
            islice(zip(self.weights, self.soft or (), strict=True), _DRAWN_CLAUSES - len(hard))
        )
        text = dimacs_text(
            0, hard, soft=None if self.soft is None else soft, decimals=self.decimals
        )
        lines = [line for line in text.splitlines() if not line.startswith("p")]
        others = chain((f"x {dimacs_clause(xor)}" for xor in self.xors), map(str, self.linear))
        lines += islice(others, _DRAWN_CLAUSES - len(lines))
        if (more := self.shape[0] - len(lines)) > 0:
            lines.append(f"c and {more:,} more")
        if self.objective is not None:
            lines.insert(0, textwrap.shorten(f"min: {opb_sum(self.objective)} ;", 200))
        return "\n".join(lines)

    def to_fields(self) -> dict[str, Any]:
        data: dict[str, Any] = {"variables": self.variables, "clauses": self.clauses.text}
        if self.soft is not None:
            data |= {"soft": self.soft.text, "weights": list(self.weights)}
        if self.show is not None:
            data["show"] = list(self.show)
        return data | self._rare_fields()

    def _rare_fields(self) -> dict[str, Any]:
        fields = {
            "decimals": self.decimals,
            "factor": self.factor != 1 and f"{Decimal(self.factor):f}",
            "literal_weights": list(map(list, self.literal_weights)),
            "linear": [[list(map(list, terms)), *rest] for terms, *rest in self.linear],
            "xors": self.xors.text,
        }
        given = {name: value for name, value in fields.items() if value}
        if self.objective is not None:
            given["objective"] = list(map(list, self.objective))
        return given

    def content_digest(self) -> str:
        """Of the arrays as they lie, since their text is slow to make."""
        import hashlib

        facts = [self.family, self.shape, self.has_cost(), self.weights, self.show]
        facts += self._rare_fields().items()
        content = hashlib.sha256(json.dumps(facts).encode())
        content.update(self.clauses.data)
        content.update(self.soft.data if self.soft else b"")
        return content.hexdigest()
