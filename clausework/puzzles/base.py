"""What every puzzle family provides. Shared code knows puzzles only through these two classes."""

import dataclasses
import json
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping
from typing import Any, ClassVar, Generic, Self, TypeVar

from clausework.errors import InputError, unknown_name
from clausework.puzzles.families import family_named, setting_names
from clausework.puzzles.validation import keyword_arguments


class Solution(ABC):
    """An immutable candidate answer. Only its puzzle can say whether it is right."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]: ...

    @classmethod
    @abstractmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self: ...

    def measures(self) -> dict[str, int]:
        """Figures of this solution that get a column in result tables."""
        return {}


S = TypeVar("S", bound=Solution)


class Puzzle(ABC, Generic[S]):
    """An immutable, validated puzzle. Subclasses are frozen dataclasses."""

    family: ClassVar[str]
    #: The ways to count solutions. The first is the default, and the coarsest.
    conventions: ClassVar[tuple[str, ...]] = ("solutions",)
    #: Whether only the solutions of least `cost` count.
    optimises: ClassVar[bool] = False
    #: The most items of each list among the fields, so that a reader can refuse more unparsed.
    longest: ClassVar[Mapping[str, int]] = {}
    #: Whether its `shape` is a height and a width that mean something to a reader.
    has_grid: ClassVar[bool] = True

    @property
    def as_given(self) -> Any:
        """What encodings and solvers get: the puzzle, or the user's object that it stands for."""
        return self

    @property
    def extent(self) -> str:
        """Its size in a word or two."""
        return "{}x{}".format(*self.shape)

    @property
    def settings(self) -> tuple[str, ...]:
        """Fields that are part of the question, and that a flag or a spec may override."""
        return family_named(self.family).setting_names

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]:
        """Height and width."""

    @property
    def features(self) -> frozenset[str]:
        """What a method must declare that it `handles` before it is given this puzzle."""
        return frozenset()

    @abstractmethod
    def fault(self, solution: S) -> str | None:
        """The first rule that the solution breaks, or None. Shares no code with any solver."""

    def check(self, solution: S) -> bool:
        """Whether the solution obeys every rule. It does not say that its cost is least."""
        return self.fault(solution) is None

    def cost(self, solution: S) -> int:
        return 0

    def obstacle(self) -> str | None:
        """A reason, plain at a glance, why there is no solution. None promises nothing."""
        return None

    def refusal(self, task: str) -> str | None:
        """Why no method may answer this task, if the answer would not be the one that is meant."""
        return None

    @property
    def projection(self) -> str | None:
        """What tells solutions apart, if that is only a part of each. A count says so."""
        return None

    def identity(self, solution: S) -> Hashable:
        """Equal for two solutions exactly when the default convention counts them once."""
        return solution

    def variants(self, solution: S, convention: str) -> Iterator[S]:
        """The solutions of the same identity that `convention` tells apart."""
        yield solution

    def weight(self, solution: S, convention: str) -> int:
        """How many `variants` there are."""
        return sum(1 for _ in self.variants(solution, convention))

    def convention(self, name: str | None) -> str:
        """The named counting convention, validated, or the default one."""
        if name is not None and name not in self.conventions:
            raise unknown_name(f"{self.family} convention", name, self.conventions)
        return name or self.conventions[0]

    def shuffled(self, seed: int) -> Self:
        """The same puzzle, with whatever is arbitrary in its presentation drawn anew."""
        return self

    def with_settings(self, **settings: Any) -> Self:
        """A copy with the settings that are not None."""
        for name in settings.keys() - setting_names():
            raise TypeError(f"unexpected keyword argument {name!r}")
        changes = {name: value for name, value in settings.items() if value is not None}
        for name in changes.keys() - self.settings:
            raise InputError(f"{name} does not apply to a {self.family} puzzle")
        return dataclasses.replace(self, **changes) if changes else self  # type: ignore[type-var]

    @abstractmethod
    def picture(self, solution: S | None = None) -> str:
        """The puzzle, or one of its solutions, drawn for a terminal."""

    def partial_picture(self, partial: Any) -> str:
        """The `partial` solution that a stopped run reported, drawn for a terminal."""
        return ""

    @property
    def fits_a_screen(self) -> bool:
        """Whether it is small enough to be drawn without being asked."""
        return self.shape[0] * self.shape[1] <= 200 * 200

    def _repr_html_(self) -> str:
        from html import escape

        title = f"{self.family}, {self.extent.replace('x', '×')}"
        picture = self.picture() if self.fits_a_screen else ""
        return f'<p>{title}</p><pre style="line-height: 1.1">{escape(picture)}</pre>'

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """The puzzle in our JSON format, leaving out fields that have their default."""

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        fields = {key: value for key, value in data.items() if key != "family"}
        return cls(**keyword_arguments(cls, fields, f"{cls.family} puzzle"))

    def digest(self) -> str:
        """A SHA-256 of the content, the same whatever file the puzzle came from."""
        import hashlib

        return hashlib.sha256(json.dumps(self.to_json(), sort_keys=True).encode()).hexdigest()

    def _normalise(self, **fields: object) -> None:
        for name, value in fields.items():
            object.__setattr__(self, name, value)
