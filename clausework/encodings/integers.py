"""Integers, linear expressions and conditions on them: what a model is written in.

None of these holds a variable of the formula. The builder's `Representations` do.
"""

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NoReturn, Protocol

from clausework.encodings.formula import Model
from clausework.errors import InputError
from clausework.puzzles.validation import whole_number

#: Up to so many terms are copied by `+`. Longer lists are shared, so that `sum` takes linear time.
_FEW_TERMS = 8
_MOST_VALUES = 2**62


@dataclass(slots=True, eq=False)
class Linear:
    """A condition: the weighted integers and literals add up to `relation` the bound.

    Each integer and variable stands once, and no weight is 0. A literal counts 1 when it holds.
    """

    kind: ClassVar[str] = "linear"
    integers: Sequence[tuple[int, "Integer"]]
    literals: Sequence[tuple[int, int]]
    #: `<=`, `==` or `!=`.
    relation: str
    bound: int
    #: It is required only if all of these literals hold.
    when: tuple[int, ...] = ()

    def __bool__(self) -> NoReturn:
        raise InputError(
            "a condition on integers is neither true nor false while the formula is built; "
            "pass it to cnf.require, or to cnf.define for a literal"
        )

    def _is_no_literal(self, *other: object) -> NoReturn:
        raise InputError(
            "a condition is no literal; cnf.define(condition) is one, for cnf.add, cnf.any_of, "
            "cnf.all_of and cnf.total"
        )

    __or__ = __ror__ = __and__ = __rand__ = __xor__ = __neg__ = _is_no_literal
    __add__ = __radd__ = __mul__ = __rmul__ = _is_no_literal

    def __repr__(self) -> str:
        terms = [f"{w} * {x.name}" for w, x in self.integers]
        terms += [f"{w} * [{literal}]" for w, literal in self.literals]
        return f"<the condition {' + '.join(terms) or 0} {self.relation} {self.bound}>"

    def __invert__(self) -> "Linear":
        if self.relation == "<=":
            return self.at_least(self.bound + 1, self.when)
        relation = "==" if self.relation == "!=" else "!="
        return Linear(self.integers, self.literals, relation, self.bound, self.when)

    def at_most(self, bound: int, when: tuple[int, ...]) -> "Linear":
        """Another condition on the same sum."""
        return Linear(self.integers, self.literals, "<=", bound, when)

    def at_least(self, bound: int, when: tuple[int, ...]) -> "Linear":
        integers = [(-weight, x) for weight, x in self.integers]
        return Linear(integers, [(-w, x) for w, x in self.literals], "<=", -bound, when)


class Expression:
    """A constant, plus weighted integers and literals."""

    __slots__ = ("_size", "_terms", "constant")
    # NumPy's numbers then leave the arithmetic to us.
    __array_ufunc__ = None
    __hash__ = object.__hash__

    def __init__(self, terms: list[tuple[int, Any]], constant: int, size: int = -1) -> None:
        """Its terms are the first `size` of the list, which later sums may extend."""
        self._terms, self.constant = terms, constant
        self._size = len(terms) if size < 0 else size

    def merged(self) -> tuple[list[tuple[int, "Integer"]], list[tuple[int, int]], int]:
        """The weighted integers, the weighted variables, and the constant."""
        integers: dict[Integer, int] = {}
        variables: dict[int, int] = {}
        constant = self.constant
        for weight, term in self._terms[: self._size]:
            if type(term) is not int:
                integers[term] = integers.get(term, 0) + weight
            elif term > 0:
                variables[term] = variables.get(term, 0) + weight
            else:
                variables[-term] = variables.get(-term, 0) - weight
                constant += weight
        literals = [(w, x) for x, w in variables.items() if w] if variables else []
        return [(w, x) for x, w in integers.items() if w], literals, constant

    def _plus(self, other: Any, sign: int) -> "Expression":
        if not isinstance(other, Expression):
            return Expression(self._terms, self.constant + sign * _number(other), self._size)
        more: list[tuple[int, Any]] = other._terms[: other._size]
        constant = other.constant
        if other._size > _FEW_TERMS:
            integers, literals, constant = other.merged()
            more = [*integers, *literals]
        is_last = _FEW_TERMS < self._size == len(self._terms)
        terms = self._terms if is_last else self._terms[: self._size]
        terms += more if sign > 0 else [(-weight, term) for weight, term in more]
        return Expression(terms, self.constant + sign * constant)

    def __add__(self, other: "Expression | int") -> "Expression":
        return self._plus(other, 1)

    __radd__ = __add__

    def __sub__(self, other: "Expression | int") -> "Expression":
        return self._plus(other, -1)

    def __rsub__(self, other: int) -> "Expression":
        return -self + other

    def __neg__(self) -> "Expression":
        return self * -1

    def __mul__(self, other: int) -> "Expression":
        if isinstance(other, Expression):
            raise InputError("a product of two integers is not linear; state it with cnf.table")
        factor = _number(other)
        terms = [(factor * weight, term) for weight, term in self._terms[: self._size]]
        return Expression(terms, factor * self.constant)

    __rmul__ = __mul__

    def _is_not_linear(self, *other: object) -> NoReturn:
        raise InputError("abs, /, //, % and ** are not linear; state them with cnf.table")

    __abs__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = _is_not_linear

    def _compared(self, other: Any, relation: str, slack: int = 0) -> Linear:
        if isinstance(other, Expression) and self._size == 1 == other._size:  # the usual case
            (a, x), (b, y) = self._terms[0], other._terms[0]
            if a and b and type(x) is Integer is type(y) and x is not y:
                bound = slack + other.constant - self.constant
                return Linear(((a, x), (-b, y)), (), relation, bound)
        integers, literals, constant = self._plus(other, -1).merged()
        return Linear(integers, literals, relation, slack - constant)

    def __le__(self, other: "Expression | int") -> Linear:
        return self._compared(other, "<=")

    def __lt__(self, other: "Expression | int") -> Linear:
        return self._compared(other, "<=", -1)

    def __ge__(self, other: "Expression | int") -> Linear:
        return ~self._compared(other, "<=", -1)

    def __gt__(self, other: "Expression | int") -> Linear:
        return ~self._compared(other, "<=")

    def __eq__(self, other: "Expression | int") -> Linear:  # type: ignore[override]
        return self._compared(other, "==")

    def __ne__(self, other: "Expression | int") -> Linear:  # type: ignore[override]
        return self._compared(other, "!=")

    def __bool__(self) -> NoReturn:
        raise InputError("an integer has no value while the formula is built")


class Variables(Protocol):
    """What an integer asks of the `Representations` that made it."""

    def deciding(self, x: "Integer") -> list[int]: ...
    def holding(self, x: "Integer", value: int) -> list[int] | None: ...
    def value_in(self, x: "Integer", model: Model) -> int: ...


class Integer(Expression):
    """One of its `values`, which ascend. It equals `factor * base + offset`.

    `base` is the integer itself, unless it stands for an expression such as `x + 1` in a
    constraint. Then it shares the variables of x.
    """

    __slots__ = ("_owner", "base", "block", "factor", "index", "name", "offset", "values")

    def __init__(
        self, owner: Variables, index: int, name: str, block: str, values: Sequence[int]
    ) -> None:
        super().__init__([(1, self)], 0)
        self._owner, self.index, self.values = owner, index, values
        self.name, self.block = name, block
        self.base, self.factor, self.offset = self, 1, 0

    def __repr__(self) -> str:
        return f"<the integer {self.name}>"

    def scaled(self, factor: int, offset: int) -> "Integer":
        if (factor, offset) == (1, 0):
            return self
        values = scaled(self.values, factor, offset)
        view = Integer(self._owner, self.index, self.name, self.block, values)
        view.base, view.factor, view.offset = self, factor, offset
        view._terms, view.constant = [(factor, self)], offset
        return view

    def literals(self) -> list[int]:
        """Those of one representation, which have one assignment for each possible value.

        If the integer has none, this makes one. So call it before the formula is solved or copied.
        """
        return self._owner.deciding(self)

    def holding(self, value: int) -> list[int] | None:
        """The fewest of `literals`, or their negatives, that all hold just at that value.

        None if the value has no assignment, since the domain or the constraints rule it out.
        """
        self.literals()
        return self._owner.holding(self, value)

    def value_in(self, model: Model) -> int:
        return self._owner.value_in(self, model)


def scaled(values: Sequence[int], factor: int, offset: int) -> Sequence[int]:
    """`factor * value + offset` for ascending values, ascending too.

    >>> scaled(range(3), -2, 1)
    range(-3, 3, 2)
    """
    if factor < 0:
        values = values[::-1]
    if not isinstance(values, range):
        return [factor * value + offset for value in values]
    first, step = factor * values.start + offset, factor * values.step
    return range(first, first + step * len(values), step)


def domain_of(values: Iterable[int], name: str) -> Sequence[int]:
    """Ascending, and a range wherever there is no hole.

    >>> domain_of([3, 1, 2, 1], "x"), domain_of({7, -1}, "y")
    (range(1, 4), (-1, 7))
    """
    if isinstance(values, Mapping | str) or not isinstance(values, Iterable):
        raise InputError(f"the values of {name} must be a range or a list, not {values!r}")
    if not isinstance(values, range):
        values = compact(sorted({whole_number(value, f"a value of {name}") for value in values}))
    if not values:
        raise InputError(f"the domain of {name} is empty")
    if isinstance(values, range) and values[_MOST_VALUES:]:
        raise InputError(f"the domain of {name} has over 2^62 values; use several integers")
    return values[::-1] if isinstance(values, range) and values.step < 0 else values


def compact(values: Sequence[int]) -> Sequence[int]:
    if values and values[-1] - values[0] == len(values) - 1:
        return range(values[0], values[-1] + 1)
    return tuple(values)


def _number(value: Any) -> int:
    if type(value) is int:
        return value
    if isinstance(value, Linear):
        raise InputError("a condition is no number; cnf.total([cnf.define(condition)]) is")
    if not hasattr(value, "__index__"):
        raise InputError(f"an expression takes integers and whole numbers, not {value!r}")
    return operator.index(value)
