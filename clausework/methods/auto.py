"""`auto`: the fastest way that we know for a puzzle and a task."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from clausework.methods.method import Method
from clausework.puzzles.solutions import Solution
from clausework.worker.run import Run

#: Gives the name of a method, and values for its options or, if it names one, its engine's.
Choose = Callable[[Any, Run], tuple[str, dict[str, Any]]]


@dataclass(frozen=True, kw_only=True)
class Auto(Method):
    candidates: Sequence[Method]
    #: None where there is one candidate.
    choose: Choose | None

    @classmethod
    def among(cls, candidates: Sequence[Method], choose: Choose | None = None) -> Self:
        return cls(
            family=candidates[0].family,
            base="auto",
            handles=frozenset().union(*(method.handles for method in candidates)),
            needs=tuple(dict.fromkeys(name for method in candidates for name in method.needs)),
            candidates=candidates,
            choose=choose,
        )

    @property
    def foreign_functions(self) -> list[Callable[..., Any]]:
        return [function for method in self.candidates for function in method.foreign_functions]

    def delegate(self, puzzle: object, run: Run) -> Method:
        name, values = self.choose(puzzle, run) if self.choose else (self.candidates[0].base, {})
        with run.untimed():
            kind, own_name, *engine = name.split("/")
            method = next(m for m in self.candidates if m.base == f"{kind}/{own_name}")
            method = (
                method.with_engine(engine[0], values) if engine else method.with_options(values)
            )
            run.send("ran", method.name)
        method.admit(puzzle, run.request.task)
        return method

    def solutions(self, puzzle: Any, run: Run) -> Iterator[Solution]:
        return self.delegate(puzzle, run).solutions(puzzle, run)
