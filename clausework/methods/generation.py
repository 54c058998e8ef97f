"""Seeded puzzles, with a unique solution if wanted."""

import time
from collections.abc import Sequence
from random import Random
from typing import Any

from clausework.errors import InputError, Undecided
from clausework.methods import tasks
from clausework.methods.outcome import Status
from clausework.options import options_of, settle
from clausework.puzzles.families import family_named, setting_names
from clausework.puzzles.fields import digest, with_settings
from clausework.puzzles.sampling import generated, takes_sides
from clausework.puzzles.validation import parse_size, whole_number

MAX_DRAWS = 10_000


def generate(
    family: str,
    size: str | int | Sequence[int] | None = None,
    seed: int = 0,
    *,
    unique: bool = False,
    timeout: float | None = None,
    **options: Any,
) -> Any:
    """A puzzle that depends only on the arguments. `options` are the generator's, or settings.

    With `unique`, it is the first one drawn that has one solution; `Undecided` is raised if none
    turns up within the `timeout` or `MAX_DRAWS` draws.

    >>> generate("nonogram", "4x6", seed=1, density=0.6).shape
    (4, 6)
    """
    generator = (declared := family_named(family)).generate
    settings = {name: options.pop(name) for name in setting_names() if name in options}
    own = options_of(generator)
    options |= {name: v for name, v in settings.items() if name in own and v is not None}
    settings = {name: value for name, value in settings.items() if name not in own}
    sides: tuple[int, ...] = ()
    if takes_sides(generator):
        if size is None:
            raise InputError(f"the {family} generator needs a size, such as 10x10")
        sides = parse_size(size)
    elif size is not None:
        options["size"] = size
    values = settle(own, options, f"{family} generator")
    rng = Random(whole_number(seed, "seed", 0))
    timeout = tasks.make_request("unique", None, {"timeout": timeout}).timeout
    start = time.monotonic()
    refuted: set[str] = set()
    for _ in range(MAX_DRAWS):
        puzzle = with_settings(generated(declared, *sides, rng, **values), **settings)
        if not unique:
            return puzzle
        if (content := digest(puzzle)) in refuted:
            continue
        refuted.add(content)
        left = timeout and timeout - (time.monotonic() - start)
        outcome = tasks.ask("unique", puzzle, timeout=left) if left is None or left > 0 else None
        if outcome is None or outcome.reason == "timeout":
            raise Undecided(f"no {family} with a unique solution was found in {timeout:g} s")
        if tasks.require_answer(outcome).status == Status.UNIQUE:
            return puzzle
    raise Undecided(f"none of {MAX_DRAWS:,} such {family} puzzles has a unique solution")
