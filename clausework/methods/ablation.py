"""The option `drop`, which every encoding has: the formula without some of its clause groups.

A group is written as its name in lower case with hyphens, and `+` joins several.
"""

import re
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from clausework.errors import InputError, unknown_name
from clausework.options import Option
from clausework.worker.run import Run

#: In an experiment, each redundant group in turn.
EACH_REDUNDANT = "*"


def slug(group: str) -> str:
    """
    >>> slug("Forbidden colours (Heule's)")
    'forbidden-colours-heule-s'
    """
    return re.sub(r"[\W_]+", "-", group.lower()).strip("-")


class _Groups(Option):
    def parse(self, value: object) -> str | None:
        """One spelling for each set of groups, so that equal methods have equal names."""
        if value in (None, "", EACH_REDUNDANT):
            return EACH_REDUNDANT if value else None
        slugs = sorted({slug(group) for group in str(value).split("+")})
        if "" in slugs:
            raise InputError(f"drop names clause groups, joined by +, and {value!r} does not")
        return "+".join(slugs)


DROP = _Groups("drop", None, str)


@dataclass(frozen=True)
class Dropped:
    slugs: frozenset[str]

    @classmethod
    def of(cls, value: str | None) -> "Dropped":
        return cls(frozenset(value.split("+") if value else ()))

    def among(self, groups: Iterable[str]) -> list[str]:
        return [group for group in groups if slug(group) in self.slugs]

    def missing_from(self, groups: Collection[str]) -> list[str]:
        return sorted(self.slugs - set(map(slug, groups)))

    def require_among(self, groups: Collection[str]) -> None:
        for name in self.missing_from(groups):
            raise unknown_name("clause group", name, map(slug, groups))

    def off_the_clock(self, run: Run, group: str) -> AbstractContextManager[None]:
        """An encoding that lacked the group would not spend the time to write it."""
        return run.untimed() if slug(group) in self.slugs else nullcontext()
