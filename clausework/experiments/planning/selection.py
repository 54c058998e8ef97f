"""From a spec's method patterns, option sweeps and dropped groups to methods."""

import itertools
import logging
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, NamedTuple

from clausework.encodings.known_encodings import Encoded
from clausework.errors import InputError, Unsupported, unknown_name
from clausework.experiments.planning import keys
from clausework.methods.ablation import EACH_REDUNDANT, require_scopes
from clausework.methods.formula_method import FormulaMethod
from clausework.methods.method import Method
from clausework.methods.names import matching, registered
from clausework.methods.tasks import make_job
from clausework.options import parameter_for, slug, spell
from clausework.puzzles import display
from clausework.puzzles.families import family_of
from clausework.puzzles.rules import features
from clausework.trust.naming import full_name
from clausework.worker.client import run_stoppably
from clausework.worker.run import Run

_TOO_SLOW_FOR_A_DEFAULT = "textbook/"
#: The groups of `drop=*` depend on the puzzles, so `Groups` sweeps those.
_EVERY_CHOICE = re.compile(r":(?!drop=)([\w.@-]+)=\*")
_SWEEP = re.compile(r":([\w.@-]+)=(\*|[^:/]*[,|][^:/]*)")
_ENGINE_PART = 2


class Sweep(NamedTuple):
    """An option that takes several values."""

    option: str
    #: None for `*`, until a method says what those are.
    values: tuple[Any, ...] | None
    after_engine: bool

    def applied(self, method: Method, value: Any) -> Method:
        configured = method.with_engine_options if self.after_engine else method.with_options
        return configured({self.option: value})

    def choices(self, method: Method) -> tuple[Any, ...]:
        """What `*` stands for; nothing if the method lacks the option."""
        is_own = not self.after_engine and parameter_for(self.option, method.options)
        options = method.options if is_own else method.engine_options
        if (parameter := parameter_for(name := self.option, options)) is None:
            return ()
        if not (choices := options[parameter].every_value):
            raise InputError(f"{name} has no list of choices; name the values, as in {name}=1,2")
        return choices


def sweeps_in(pattern: str) -> list[Sweep]:
    """
    >>> [tuple(sweep) for sweep in sweeps_in("sat/*:amo=*:x=1/cadical195:phase=0,1")]
    [('amo', None, False), ('phase', ('0', '1'), True)]
    """
    return [
        Sweep(
            option,
            None if values == "*" else tuple(dict.fromkeys(re.split(r"[,|]", values))),
            position == _ENGINE_PART,
        )
        for position, part in enumerate(pattern.split("/"))
        for option, values in _SWEEP.findall(part)
    ]


def without_sweeps(pattern: str) -> str:
    return _SWEEP.sub("", pattern)


def at_first_values(pattern: str) -> str:
    """One point of a pattern's sweeps, in which those by `*` are left out.

    >>> at_first_values("sat/*:amo=*:x=1/cadical195:phase=0,1")
    'sat/*:x=1/cadical195:phase=0'
    """
    return without_sweeps(next(_alternatives(pattern)))


def pattern_of(entry: Any) -> str:
    """A pattern as it stands, or from a table of the method and its options.

    An engine's options stand after the encoding's name too, from where they reach the engine.

    >>> pattern_of({"method": "sat/mine/glucose4", "amo": ["ladder", "pairwise"]})
    'sat/mine:amo=ladder,pairwise/glucose4'
    """
    if not isinstance(entry, Mapping):
        return keys.text(entry, "a method")
    parts = keys.text(entry.get("method"), "method").split("/")
    for option in (key for key in entry if key != "method"):
        values = ",".join(map(spell, keys.sweep(entry[option], option)))
        parts[min(1, len(parts) - 1)] += f":{option}={values}"
    return "/".join(parts)


def select(
    patterns: Sequence[str], families: Sequence[str], tasks: Sequence[str], extra: Sequence[Method]
) -> dict[tuple[str, str], list[Method]]:
    """The methods for each family and task. Every pattern and every family must get one.

    The `extra` methods are a spec's own. They run whether or not a pattern names them.
    """
    chosen: dict[tuple[str, str], dict[str, Method]] = {
        (family, task): {} for family in families for task in tasks
    }
    for pattern in patterns:
        matched = any(fnmatchcase(method.base, pattern) for method in extra)
        for (family, task), methods in chosen.items():
            for method in _matching(pattern, family, task):
                methods[method.name], matched = method, True
        if not matched:
            raise no_match(pattern, families, tasks, extra)
    for (family, task), methods in chosen.items():
        if not patterns:
            every = matching("*", family, task)
            methods |= {m.name: m for m in every if not m.base.startswith(_TOO_SLOW_FOR_A_DEFAULT)}
        methods |= {m.name: m for m in extra if m.family == family and task in m.tasks}
    for family in families:
        if not any(chosen[family, task] for task in tasks):
            raise InputError(f"none of the methods is one for the {family} puzzles")
    for method in extra:
        if method.family not in families or set(tasks).isdisjoint(method.tasks):
            logging.getLogger("clausework").warning(
                "%s is left out: it takes %s puzzles, and its verdicts settle %s",
                method.name,
                method.family,
                ", ".join(method.tasks) or "no task",
            )
    return {key: list(methods.values()) for key, methods in chosen.items()}


def sweep_size(pattern: str, family: str, task: str) -> int:
    """How many methods a pattern stands for, without making them all."""
    at_first = list(_matching(next(_alternatives(pattern)), family, task))
    return len(at_first) * math.prod(len(set(values)) for values in _pieces(pattern))


def _matching(pattern: str, family: str, task: str) -> Iterable[Method]:
    for single in _alternatives(pattern):
        methods = matching(_EVERY_CHOICE.sub("", single), family, task)
        for sweep in sweeps_in(single.replace(":drop=*", "")):
            methods = [sweep.applied(m, value) for m in methods for value in sweep.choices(m)]
        yield from methods


def _alternatives(pattern: str) -> Iterator[str]:
    """
    >>> list(_alternatives("sat/a:x=1,2/b"))
    ['sat/a:x=1/b', 'sat/a:x=2/b']
    """
    return map("".join, itertools.product(*_pieces(pattern)))


def _pieces(pattern: str) -> list[list[str]]:
    return [re.split(r"[,|]", piece) for piece in re.split(r"(?<==)([^:/]*)", pattern)]


def no_match(
    pattern: str, families: Sequence[str], tasks: Sequence[str], extra: Sequence[Method]
) -> InputError:
    whose = " or ".join(families)
    if "*" in pattern:
        return InputError(f"{pattern} matches no {whose} method for {' or '.join(tasks)}")
    known = {base for family in families for base in registered(family)}
    return unknown_name(f"{whose} method", pattern, known | {method.base for method in extra})


class _Shaped(FormulaMethod):
    def encode(self, puzzle: Any, run: Run) -> Encoded | None:
        if (encoded := super().encode(puzzle, run)) is not None:
            with run.suspended():
                run.learn(**run.load("clausework.encodings.shape").formula_shape(encoded.formula))
        return encoded


def with_shape(method: Method) -> Method:
    """The same method, which also reports the shape of its formula, off the clock."""
    return _Shaped(**vars(method)) if type(method) is FormulaMethod else method


#: So many puzzles, from the smallest to the largest, stand for those with the same features.
_PROBES = 3


class _Found(NamedTuple):
    """What a formula has under these names."""

    redundancy: dict[str, bool]
    scopes: dict[str, list[str]]


class Groups:
    """The clause groups of each encoding on an experiment's puzzles.

    Only building a formula shows which it has. `timeout` is for one formula.
    """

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
