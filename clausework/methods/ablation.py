"""Options that name clause groups: `drop`, which leaves some out, and `KIND@GROUP`.

A group is written as its name in lower case with hyphens. For `drop`, `+` joins several.
"""

from collections.abc import Collection, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from clausework.errors import InputError, unknown_name
from clausework.options import Option, slug
from clausework.worker.run import Run

#: In an experiment, each redundant group in turn.
EACH_REDUNDANT = "*"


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


def require_scopes(options: Iterable[str], scopes: Mapping[str, Collection[str]]) -> None:
    """Refuse an option `KIND@SCOPE` whose group or block is not among a formula's `scopes`."""
    for kind, _, scope in (option.partition("@") for option in options):
        if scope and scope not in (known := set(map(slug, scopes.get(kind, ())))):
            raise unknown_name(
                "block of integers" if kind == "integer" else "clause group", scope, known
            )
