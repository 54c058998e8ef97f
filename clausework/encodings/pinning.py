"""The choices that defaults make while a formula is built, so that it can be built again.

Whatever chooses among sound encodings without being told to passes its choice through
`by_default`. A certificate stores those choices, and so survives a change of the defaults.
"""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from clausework.errors import CheckFailed

#: By subject, and then by the shape of a constraint, what was chosen.
Pins = dict[str, dict[str, str]]

_LONGEST_KEY = 32
_IN_FORCE: ContextVar[Pins | None] = ContextVar("pins", default=None)


@contextmanager
def pinned(pins: Pins) -> Iterator[None]:
    """Within the block these choices hold, and any others are added to them."""
    token = _IN_FORCE.set(pins)
    try:
        yield
    finally:
        _IN_FORCE.reset(token)


def by_default(subject: str, shape: Iterable[object], choice: str, among: Collection[str]) -> str:
    """The choice, or the one that is pinned for that shape. Each of `among` must be sound.

    Stored certificates rest on the subject's name and on the shape, so neither may change.

    >>> with pinned(pins := {"linear": {"3 7": "adder"}}):
    ...     [by_default("linear", (3, bound), "mdd", ("adder", "mdd")) for bound in (7, 8)]
    ['adder', 'mdd']
    >>> pins
    {'linear': {'3 7': 'adder', '3 8': 'mdd'}}
    """
    if (pins := _IN_FORCE.get()) is None:
        return choice
    if len(key := " ".join(map(str, shape))) > _LONGEST_KEY:
        key = hashlib.sha256(key.encode()).hexdigest()[:_LONGEST_KEY]
    if (chosen := pins.setdefault(subject, {}).setdefault(key, choice)) not in (choice, *among):
        raise CheckFailed(f"the certificate chooses {chosen!r} for {subject}, which is unknown")
    return chosen
