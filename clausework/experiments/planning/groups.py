"""The clause groups that a spec drops. Only building a formula shows which groups it has."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from clausework.errors import InputError, Unsupported
from clausework.methods.ablation import EACH_REDUNDANT, require_scopes
from clausework.methods.formula_method import FormulaMethod
from clausework.methods.method import Method
from clausework.methods.tasks import make_job
from clausework.options import slug
from clausework.puzzles import display
from clausework.puzzles.families import family_of
from clausework.puzzles.rules import features
from clausework.trust.naming import full_name
from clausework.worker.client import run_stoppably
from clausework.worker.run import Run

#: So many puzzles, from the smallest to the largest, stand for those with the same features.
_PROBES = 3


class _Found(NamedTuple):
    """What a formula has under these names."""

    redundancy: dict[str, bool]
    scopes: dict[str, list[str]]


class Groups:
    """Those of each encoding on an experiment's puzzles. `timeout` is for one formula."""

    def __init__(self, puzzles: Sequence[object], timeout: float | None) -> None:
        self._puzzles, self._timeout = sorted(puzzles, key=display.size), timeout
        self._known: dict[tuple[str, int], _Found] = {}

    def settled(self, method: Method) -> list[Method]:
        """The method with its groups checked or, for `drop=*`, whole and without each in turn."""
        if not isinstance(method, FormulaMethod):
            return [method]
        self._check_scopes(method)
        if not method.dropped.slugs:
            return [method]
        whole, groups = method.with_options({"drop": None}), dict[str, bool]()
        for index in self._probes(method.family):
            groups |= self._of(whole, index).redundancy
            if not method.dropped.missing_from(groups):
                return [method]
        if method.dropped.slugs == {EACH_REDUNDANT}:
            redundant = [slug(name) for name, is_redundant in groups.items() if is_redundant]
            return [whole, *(whole.with_options({"drop": name}) for name in redundant)]
        for index, puzzle in enumerate(self._puzzles):
            if family_of(puzzle).name == method.family and method.dropped.missing_from(groups):
                groups |= self._of(whole, index).redundancy
        try:
            method.dropped.require_among(groups)
        except InputError as error:
            raise InputError(f"{method.name}: {error}") from None
        return [method]

    def _check_scopes(self, method: FormulaMethod) -> None:
        """Refuse an option `KIND@SCOPE` for a group or a block that no puzzle's formula has."""
        if not (scoped := [option for option in method.choices.given if "@" in option]):
            return
        plain = method.with_options(dict.fromkeys(["drop", *scoped]))
        scopes: dict[str, list[str]] = {}
        own = [i for i, p in enumerate(self._puzzles) if family_of(p).name == method.family]
        for index in own:
            for kind, names in self._of(plain, index).scopes.items():
                scopes[kind] = [*scopes.get(kind, ()), *names]
            try:
                return require_scopes(scoped, scopes)
            except InputError as error:
                if index == own[-1] and scopes:
                    raise InputError(f"{method.name}: {error}") from None

    def _probes(self, family: str) -> Iterator[int]:
        kinds: dict[frozenset[str], list[int]] = {}
        for index, puzzle in enumerate(self._puzzles):
            if family_of(puzzle).name == family:
                kinds.setdefault(features(puzzle), []).append(index)
        for alike in kinds.values():
            yield from (alike[k * (len(alike) - 1) // (_PROBES - 1)] for k in range(_PROBES))

    def _of(self, method: FormulaMethod, index: int) -> _Found:
        key = full_name(method), index
        if key not in self._known:
            work = partial(_groups, method, self._puzzles[index])
            found = run_stoppably(make_job(work, method, timeout=self._timeout))
            if found.stopped == "interrupted":
                raise KeyboardInterrupt
            self._known[key] = found.value or _Found({}, {})
        return self._known[key]


def _groups(method: FormulaMethod, puzzle: object, run: Run) -> _Found:
    with suppress(Unsupported):
        if encoded := method.encode(puzzle, run):
            return _Found(encoded.formula.redundancy, encoded.formula.scopes)
    return _Found({}, {})
