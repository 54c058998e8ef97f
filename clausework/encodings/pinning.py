"""The choices that defaults make while a formula is built, so that it can be built again.

Whatever chooses among sound encodings without being told to passes its choice through
`by_default`. A certificate stores those choices, and so survives a change of the defaults.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, repeat
from typing import Any, TypeVar

from clausework.errors import CheckFailed

T = TypeVar("T", str, bool)

#: By subject, its choices in their order. Each is a pair: what was chosen, and how often in a row.
Pins = Mapping[str, Sequence[Sequence[Any]]]


class Defaults:
    """Notes the choices in `made`. Given `pins`, it repeats those instead."""

    def __init__(self, pins: Pins | None = None) -> None:
        self.made: dict[str, list[list[Any]]] = {}
        self._pinned = {
            subject: chain.from_iterable(repeat(*run) for run in runs)
            for subject, runs in (pins or {}).items()
        }

    @contextmanager
    def in_force(self) -> Iterator[None]:
        token = _IN_FORCE.set(self)
        try:
            yield
        finally:
            _IN_FORCE.reset(token)

    def settle(self, subject: str, choice: T, among: Collection[T]) -> T:
        if subject in self._pinned:
            pinned = next(self._pinned[subject], None)
            if not isinstance(pinned, type(choice)) or pinned not in among:
                raise CheckFailed(f"the choices stored for {subject} do not fit this encoding")
            return pinned
        runs = self.made.setdefault(subject, [])
        if not runs or runs[-1][0] != choice:
            runs.append([choice, 0])
        runs[-1][1] += 1
        return choice


_IN_FORCE: ContextVar[Defaults | None] = ContextVar("defaults", default=None)


def by_default(subject: str, choice: T, among: Collection[T]) -> T:
    """The choice, or the one that a certificate has in its place. Each of `among` must be sound.

    Stored certificates rest on the subject's name, and on when it is asked.
    """
    defaults = _IN_FORCE.get()
    return choice if defaults is None else defaults.settle(subject, choice, among)
