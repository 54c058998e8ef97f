"""What an audit found, for scripts and for people."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Any

from clausework.encodings.sizes import describe_shape
from clausework.puzzles.display import picture
from clausework.puzzles.families import family_named, family_of, has_method
from clausework.puzzles.fields import fields_of
from clausework.puzzles.files import images
from clausework.puzzles.solutions import Solution
from clausework.trust.auditing.trials import MOST_ASSIGNMENTS, MOST_ATOMS

PROPERTIES = ("sound", "complete", "parsimonious", "redundant", "symmetric")
SOUND, COMPLETE, PARSIMONIOUS, REDUNDANT, SYMMETRIC = PROPERTIES
_FEW_BRUTE_FORCED = 3


@dataclass(frozen=True)
class Counterexample:
    #: `sound`, `complete`, `parsimonious`, `redundant` or `symmetric`.
    refutes: str
    puzzle: object
    #: The wrong, missing or repeated solution, or one whose image is none; None if a model
    #: describes none at all.
    solution: Solution | None
    reason: str
    #: For a missing solution, the clause groups that exclude it. For `redundant`, those that
    #: are declared so, but together keep out a wrong solution.
    groups: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        solution = None if self.solution is None else self.solution.to_json()
        return vars(self) | {
            "puzzle": fields_of(self.puzzle),
            "solution": solution,
            "groups": list(self.groups),
        }

    @property
    def _heading(self) -> str:
        return f"not {self.refutes}: {self.reason}"

    @property
    def _blame(self) -> list[str]:
        return [f"excluded by the group: {name}" for name in self.groups]

    def __str__(self) -> str:
        return "\n".join([self._heading, _drawn(self.puzzle, self.solution), *self._blame])

    def _repr_html_(self) -> str:
        blame = "".join(map(_paragraph, self._blame))
        return _paragraph(self._heading) + _drawn_in_html(self.puzzle, self.solution) + blame


@dataclass(frozen=True)
class Miss:
    """The solution's values at the `known` places force the one at `missed`."""

    puzzle: object
    solution: Solution
    known: tuple[str, ...]
    missed: str
    #: Clauses that would find it, by the names of the encoding's variables. There are several only
    #: where the value is spelt by several literals.
    repair: tuple[tuple[str, ...], ...]
    #: With an objective, the optimum: a repair need only hold in solutions of that cost.
    cost: int | None

    def to_json(self) -> dict[str, Any]:
        shown = {"puzzle": fields_of(self.puzzle), "solution": self.solution.to_json()}
        repair = {"repair": list(map(list, self.repair)), "cost": self.cost}
        return shown | {"known": list(self.known), "missed": self.missed} | repair

    @property
    def _lines(self) -> list[str]:
        what = "a clause" if len(self.repair) == 1 else "clauses"
        when = "" if self.cost is None else f" at the cost {self.cost}"
        return [
            f"smallest miss: {self.missed}, when given {'; '.join(self.known) or 'nothing'}",
            f"{what} that would repair it{when}: {'; '.join(map(' or '.join, self.repair))}",
        ]

    def __str__(self) -> str:
        return "\n".join([*self._lines, _drawn(self.puzzle, self.solution)])

    def _repr_html_(self) -> str:
        return "".join(map(_paragraph, self._lines)) + _drawn_in_html(self.puzzle, self.solution)


@dataclass(frozen=True)
class Propagation:
    """Of the values that `against` shows to be `forced`, unit propagation `found` so many."""

    against: str
    forced: int
    found: int
    miss: Miss | None
    #: Forced values of solutions that the encoding refuses or lacks. They count as not found.
    out_of_reach: int = 0

    @property
    def strength(self) -> float | None:
        return self.found / self.forced if self.forced else None

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"strength": self.strength, "miss": self.miss and self.miss.to_json()}

    @property
    def _heading(self) -> str:
        share = "" if self.strength is None else f" ({self.strength:.1%})"
        found = f"finds {self.found} of {self.forced} forced values{share}"
        heading = f"unit propagation {found}, against {self.against}"
        if self.out_of_reach:
            heading += f"; {self.out_of_reach} belong to puzzles or solutions that it lacks"
        return heading

    def __str__(self) -> str:
        return f"{self._heading}\n{self.miss}" if self.miss else self._heading

    def _repr_html_(self) -> str:
        return _paragraph(self._heading) + (self.miss._repr_html_() if self.miss else "")


@dataclass(frozen=True)
class Audit:
    """True when the encoding is sound and complete, also without the groups declared redundant.

    The family's symmetries must be true, too. A property is None if it was not settled.
    """

    family: str
    encoding: str
    checked: int = 0
    #: Puzzles that the encoding declares it cannot handle.
    skipped: int = 0
    #: Those of the checked ones whose solutions were all known.
    brute_forced: int = 0
    #: The properties that no puzzle could have refuted.
    untested: tuple[str, ...] = ()
    #: The symmetry up to which it is complete.
    broken_symmetry: str | None = None
    #: The first one found for each property, in the order found, so from small to large.
    counterexamples: tuple[Counterexample, ...] = ()
    propagation: Propagation | None = None
    shape: Mapping[str, Any] = field(default_factory=dict)
    #: Why it ended before all puzzles were checked: `timeout`, `memout` or `interrupted`.
    stopped: str | None = None

    def _holds(self, name: str) -> bool | None:
        if any(found.refutes == name for found in self.counterexamples):
            return False
        if name == COMPLETE and self.broken_symmetry and self.symmetric is False:
            return None
        if name == SYMMETRIC:  # it takes solutions to test it, as it does completeness
            name = COMPLETE if self._has_symmetries else SYMMETRIC
        is_open = self.stopped or name in self.untested or (name == REDUNDANT and not self.sound)
        return None if is_open else True

    @property
    def sound(self) -> bool | None:
        return self._holds(SOUND)

    @property
    def complete(self) -> bool | None:
        return self._holds(COMPLETE)

    @property
    def parsimonious(self) -> bool | None:
        return self._holds(PARSIMONIOUS)

    @property
    def redundant(self) -> bool | None:
        """Whether the groups that are declared redundant can be dropped, singly and together."""
        return self._holds(REDUNDANT)

    @property
    def symmetric(self) -> bool | None:
        """Whether each declared symmetry maps solutions to solutions of the same cost."""
        return self._holds(SYMMETRIC)

    @property
    def _has_symmetries(self) -> bool:
        return has_method(family_named(self.family).puzzle, "symmetries")

    @property
    def counterexample(self) -> Counterexample | None:
        """The smallest puzzle found on which it fails."""
        return next((c for c in self.counterexamples if c.refutes != PARSIMONIOUS), None)

    def __bool__(self) -> bool:
        return bool(self.sound and self.complete and self.redundant and self.symmetric)

    def to_json(self) -> dict[str, Any]:
        data = vars(self) | {name: self._holds(name) for name in PROPERTIES}
        if self.counterexample:
            data["counterexample"] = self.counterexample.to_json()
        return data | {
            "counterexamples": [found.to_json() for found in self.counterexamples],
            "propagation": self.propagation and self.propagation.to_json(),
        }

    @property
    def _heading(self) -> str:
        heading = f"{self.encoding}: {self.checked} {self.family} puzzles checked"
        heading += f", {self.brute_forced} of them by brute force"
        if self.skipped:
            heading += f", {self.skipped} skipped as unsupported"
        return heading + (f", then stopped: {self.stopped}" if self.stopped else "")

    @property
    def _verdicts(self) -> dict[str, str]:
        words = {True: "yes", False: "no", None: "unknown"}
        verdicts = {name: words[self._holds(name)] for name in PROPERTIES}
        if self.complete and self.broken_symmetry:
            verdicts[COMPLETE] += f", up to {self.broken_symmetry}"
        verdicts["redundant as declared"] = verdicts.pop(REDUNDANT)
        if (symmetric := verdicts.pop(SYMMETRIC)) and self._has_symmetries:
            verdicts["symmetric as declared"] = symmetric
        return verdicts

    @property
    def _advice(self) -> list[str]:
        """How to make it say more."""
        tiny = f"at most {MOST_ATOMS} atoms, or {MOST_ASSIGNMENTS:,} assignments"
        if self.complete is None and COMPLETE in self.untested:
            return [
                "no solution was known to test completeness with: add a solvable puzzle of "
                f"{tiny}, to samples(), or give the family a second method"
            ]
        if self.brute_forced < min(self.checked, _FEW_BRUTE_FORCED) and not self.counterexample:
            return [f"brute force takes the puzzles of samples() that have {tiny}; add some"]
        return []

    def __str__(self) -> str:
        verdicts = (f"{name}: {word}" for name, word in self._verdicts.items())
        summary = "\n".join([self._heading, *verdicts, *self._advice])
        parts = [summary, *self.counterexamples, self.propagation, describe_shape(self.shape)]
        return "\n\n".join(str(part) for part in parts if part)

    def _repr_html_(self) -> str:
        rows = (
            f"<tr><th>{n}</th><td>{escape(word)}</td></tr>" for n, word in self._verdicts.items()
        )
        findings = (
            part._repr_html_() for part in (*self.counterexamples, self.propagation) if part
        )
        shape = f"<pre>{escape(describe_shape(self.shape))}</pre>" if self.shape else ""
        table = ["<table>", *rows, "</table>", *map(_paragraph, self._advice)]
        return "".join([_paragraph(self._heading), *table, *findings, shape])


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _drawn_in_html(puzzle: object, solution: Solution | None) -> str:
    if not family_of(puzzle).has("draw"):
        return images.html(None, family_of(puzzle).name, _drawn(puzzle, solution))
    figure = images.draw(puzzle, [] if solution is None else [solution])
    return images.html(figure, family_of(puzzle).name, json.dumps(fields_of(puzzle)))


def _drawn(puzzle: object, solution: Solution | None) -> str:
    """With the JSON, since a picture leaves out some of the rules."""
    return f"{picture(puzzle, solution)}\n{json.dumps(fields_of(puzzle))}"
