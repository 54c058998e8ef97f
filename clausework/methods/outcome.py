"""What a run gives: one type for all methods and tasks."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from clausework.errors import CheckFailed, Undecided, Unsupported
from clausework.puzzles import display, fields
from clausework.puzzles.families import ask, family_named, family_of
from clausework.puzzles.solutions import Solution

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PRINTABLE_BITS = 10_000


class Status(StrEnum):
    """How a run ended. Each equals its word in JSON, such as `"unique"`."""

    SOLVED = "solved"
    OPTIMAL = "optimal"
    UNSOLVABLE = "unsolvable"
    UNIQUE = "unique"
    MULTIPLE = "multiple"
    COUNTED = "counted"
    AT_LEAST = "at-least"
    ENCODED = "encoded"
    PROPAGATED = "propagated"
    #: The reason is `timeout`, `memout`, `interrupted`, or why the method gave up.
    UNKNOWN = "unknown"
    UNSUPPORTED = "unsupported"
    #: The checker rejected what the method gave.
    WRONG = "wrong"
    ERROR = "error"

    @property
    def answered(self) -> bool:
        return self not in (Status.UNKNOWN, Status.UNSUPPORTED, Status.WRONG, Status.ERROR)


#: The error that stands for a status.
ERRORS = {Status.UNKNOWN: Undecided, Status.UNSUPPORTED: Unsupported, Status.WRONG: CheckFailed}


@dataclass(frozen=True)
class Verdict:
    """What a run says of its task, before anything is checked."""

    status: Status
    reason: str | None = None
    count: int | None = None

    @classmethod
    def of_count(cls, count: int, limit: int | None) -> "Verdict":
        if limit is not None and count >= limit:
            return cls(Status.AT_LEAST, count=limit)
        return cls(Status.COUNTED, count=int(count))


@dataclass(frozen=True)
class Seconds:
    """The method's own time. `solve` is all that is not building the formula."""

    encode: float
    solve: float
    total: float


@dataclass(frozen=True, kw_only=True)
class Outcome:
    puzzle: object = field(repr=False)
    #: The full name of the method that ran; for `auto`, the one that it chose.
    method: str
    task: str
    status: Status
    reason: str | None = None
    #: Each passed the checker. With `unknown`: those found so far, or the best one so far.
    solutions: tuple[Solution, ...] = ()
    count: int | None = None
    convention: str | None = None
    seconds: Seconds
    stats: Mapping[str, int] = field(default_factory=dict)
    #: Further facts, such as `decided`, `partial`, `lower_bound` and `at_least`. `no_effect` has
    #: the options in the method's name that this run did not use, with commas between them.
    learnt: Mapping[str, Any] = field(default_factory=dict)
    cpu_seconds: float | None = None
    peak_memory_mb: float | None = None

    def __post_init__(self) -> None:
        if self.count is not None:
            object.__setattr__(self, "count", _printable(self.count))
        if "at_least" in self.learnt:
            learnt = {**self.learnt, "at_least": _printable(self.learnt["at_least"])}
            object.__setattr__(self, "learnt", learnt)

    @property
    def family(self) -> str:
        return family_of(self.puzzle).name

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints. Counts are decimal strings, since they outgrow 64 bits."""
        data: dict[str, Any] = {
            "family": self.family,
            "method": self.method,
            "task": self.task,
            **fields.settings_of(self.puzzle),
            "status": str(self.status),
            "reason": self.reason,
            "solutions": [solution.to_json() for solution in self.solutions],
            "count": None if self.count is None else format_count(self.count),
            "convention": self.convention,
            "projection": ask(self.puzzle, "projection_in_words"),
            "seconds": asdict(self.seconds),
            "stats": dict(self.stats),
            **self.learnt,
        }
        if "at_least" in data:
            data["at_least"] = format_count(data["at_least"])
        return {key: value for key, value in data.items() if value is not None}

    def summary(self) -> str:
        """Two lines for people: the verdict, then the method with its time and counters."""
        verdict = str(self.status)
        if self.count is not None:
            shown = ask(self.puzzle, "projection_in_words")
            projected = f", projected on {shown}" if shown else ""
            verdict += f": {format_count(self.count)} ({self.convention}{projected})"
        elif len(self.solutions) > 1 and self.task == "solve":
            verdict += f": {len(self.solutions)} solutions"
        if self.reason:
            verdict += f": {self.reason}"
        facts = {**(self.solutions[0].measures() if self.solutions else {}), **self.learnt}
        details = [self.method, f"{self.seconds.total:.3f} s"] + [
            f"{name.replace('_', ' ')} {format_count(value) if type(value) is int else value}"
            for name, value in {**facts, **self.stats}.items()
            if isinstance(value, int | float | str)
        ]
        return f"{verdict}\n{', '.join(details)}"

    def draw(self) -> "Figure":
        """A matplotlib figure of the first two solutions, or else of what was decided."""
        from clausework.puzzles.files.images import draw

        return draw(self.puzzle, self.solutions[:2], self.learnt.get("partial"))

    def _repr_html_(self) -> str:
        from html import escape

        from clausework.puzzles.files.images import html

        text = f"<pre>{escape(self.summary())}</pre>"
        if not display.fits_a_screen(self.puzzle):
            return text
        if not family_named(self.family).has("draw"):
            pictures = (escape(display.picture(self.puzzle, found)) for found in self.solutions[:2])
            return "".join(f"<pre>{picture}</pre>" for picture in pictures) + text
        return html(self.draw(), self.family, self.summary())


class _LongCount(int):
    """One that `print`, f-strings and pandas can show, however many digits it has."""

    def __repr__(self) -> str:
        return format_count(self)


def _printable(count: int) -> int:
    return count if count.bit_length() < _PRINTABLE_BITS else _LongCount(count)


def format_count(count: int) -> str:
    """All its digits. Python's own conversion refuses numbers of over 4,300."""
    if count.bit_length() < _PRINTABLE_BITS:
        return str(count)
    from decimal import Decimal

    return format(Decimal(count), "f")


def parse_count(digits: str) -> int:
    from decimal import Decimal

    return _printable(int(Decimal(digits)))
