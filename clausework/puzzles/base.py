"""An optional base class, with what users of a puzzle like to have at hand.

Shared code relies on none of it.
"""

from collections.abc import Callable, Mapping
from typing import Any, Generic, Self, TypeVar

from clausework.errors import InputError
from clausework.puzzles import display, fields, rules
from clausework.puzzles.families import Family, family_of_class
from clausework.puzzles.solutions import Solution

T = TypeVar("T")


def _family_of(kind: type) -> Family:
    if (family := family_of_class(kind)) is None:
        raise AttributeError(f"the class {kind.__name__} needs @family above it")
    return family


class _OfFamily(Generic[T]):
    """An attribute of a class and of its objects, taken from the declaration."""

    def __init__(self, part: Callable[[Family], T]) -> None:
        self._part = part

    def __get__(self, puzzle: object, kind: type) -> T:
        return self._part(_family_of(kind))


class Puzzle:
    """For a frozen dataclass that validates its fields."""

    def __init_subclass__(cls) -> None:
        for name in vars(cls).keys() & {"conventions", "identity", "variants", "weight"}:
            # Ignoring it would change the counts.
            raise InputError(f"{name} has no effect; declare symmetries() and conventions=")

    family = _OfFamily(lambda family: family.name)
    #: The ways to count solutions. The first is the default.
    conventions = _OfFamily(lambda family: tuple(family.conventions))

    @property
    def optimises(self) -> bool:
        """Whether only the solutions of least cost count."""
        return rules.optimises(self)

    def check(self, solution: Solution) -> bool:
        """Whether the solution obeys every rule. It does not say that its cost is least."""
        return rules.fault(self, solution) is None

    def with_settings(self, **settings: Any) -> Self:
        """A copy with the settings that are not None."""
        return fields.with_settings(self, **settings)

    def to_json(self) -> dict[str, Any]:
        """The puzzle in our JSON format."""
        return fields.to_json(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        puzzle: Self = fields.from_json(_family_of(cls), data)
        return puzzle

    def _repr_html_(self) -> str:
        from html import escape

        title = f"{self.family}, {display.extent(self).replace('x', '×')}"
        picture = display.picture(self) if display.fits_a_screen(self) else ""
        return f'<p>{title}</p><pre style="line-height: 1.1">{escape(picture)}</pre>'

    def _normalise(self, **values: object) -> None:
        """Set fields of a frozen dataclass, as `__post_init__` does once it has checked them."""
        for name, value in values.items():
            object.__setattr__(self, name, value)
