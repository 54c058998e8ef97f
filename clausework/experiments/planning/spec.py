"""What an experiment asks for, from a TOML file or from the arguments of `compare`."""

import math
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from clausework.errors import InputError
from clausework.experiments.planning import keys
from clausework.experiments.planning.instances import (
    Instance,
    Instances,
    from_section,
    generator_options,
    with_settings,
)
from clausework.experiments.planning.outside import OutsideSolver
from clausework.experiments.planning.presentation import (
    PRESENTATION_KEYS,
    Presentation,
    presentation_of,
    read_published,
)
from clausework.experiments.planning.selection import pattern_of
from clausework.methods.method import TASKS
from clausework.methods.plugins import load_plugins
from clausework.methods.tasks import make_request
from clausework.puzzles.families import setting_names
from clausework.puzzles.files.source import Source
from clausework.puzzles.validation import one_of, whole_number

VERSION = 1
DEFAULT_TIMEOUT = 60.0
SETTINGS = (
    *("task", "methods", "timeout", "memory", "repeats", "seed", "threads", "convention"),
    *("limit", "shape", "max_conflicts"),
    *PRESENTATION_KEYS,
)
_FILE_KEYS = ("version", "name", "instances", "plugins", "plugin", "solvers", "published")


@dataclass(frozen=True, kw_only=True)
class Spec:
    """Each list of settings is a sweep."""

    name: str = "comparison"
    instances: Instances
    #: Names and patterns; none for the default.
    methods: list[str]
    tasks: list[str]
    timeouts: list[float | None]
    memory_bytes: int | None
    max_conflicts: int | None
    repeats: int
    seeds: list[int]
    threads: list[int]
    conventions: list[str]
    #: For `count`: the number of solutions at which to stop.
    limit: int | None
    #: For `encode`: whether to add the columns of each formula's shape.
    shape: bool
    #: `measure`, `baseline` and `labels`, as far as they are given. The plan has their full names.
    presentation: Presentation
    plugins: list[str] = field(default_factory=list)
    solvers: list[OutsideSolver] = field(default_factory=list)
    #: Figures from elsewhere, by column and instance.
    published: dict[str, dict[str, str]] = field(default_factory=dict)
    source: Source | None = None
    #: Whether its rows go into a folder that stays, where instances are named without their paths.
    is_shared: bool = True


def make_spec(instances: Instances | list[Instance], settings: Mapping[str, Any]) -> Spec:
    """A spec from the keys that a file and `compare` have in common. None is the default."""
    given = {key: value for key, value in settings.items() if value is not None}
    if isinstance(instances, list):
        instances = Instances.of(instances)
    instances = with_settings(instances, given)
    repeats = whole_number(given.get("repeats", 1), "repeats", 1, ("repeats",))
    sweeps = (keys.sweep_length(given.get(key)) for key in ("timeout", "seed", "threads"))
    keys.refuse_above_limit(instances.sizes().total() * repeats * math.prod(sweeps))

    def swept(key: str, default: Any) -> list[Any]:
        return keys.sweep(given.get(key, default), key)

    def requested(key: str, default: Any) -> list[Any]:
        with keys.about(key):
            settings: Any = ({key: value} for value in swept(key, default))
            return list(dict.fromkeys(getattr(make_request("", None, s), key) for s in settings))

    with keys.about("task"):
        tasks = list(dict.fromkeys(one_of(task, "task", TASKS) for task in swept("task", "solve")))
    with keys.about("methods"):
        methods = list(map(pattern_of, swept("methods", ""))) if "methods" in given else []
    limit = whole_number(given["limit"], "limit", 1, ("limit",)) if "limit" in given else None
    if limit and "count" not in tasks:
        raise InputError("limit applies only to the task count", field=("limit",))
    if (shape := keys.flag(given.get("shape", False), "shape")) and "encode" not in tasks:
        raise InputError("shape applies only to the task encode", field=("shape",))
    with keys.about("max_conflicts"):
        budget = make_request("", None, {"max_conflicts": given.get("max_conflicts")}).max_conflicts
    return Spec(
        instances=instances,
        methods=methods,
        tasks=tasks,
        timeouts=requested("timeout", DEFAULT_TIMEOUT),
        memory_bytes=keys.memory_bytes(given["memory"]) if "memory" in given else None,
        max_conflicts=budget,
        repeats=repeats,
        seeds=requested("seed", 0),
        threads=requested("threads", 1),
        conventions=keys.texts(given["convention"], "convention") if "convention" in given else [],
        limit=limit,
        shape=shape,
        presentation=presentation_of(given),
    )


def read_spec(path: str | os.PathLike[str], overrides: Mapping[str, Any]) -> Spec:
    """The spec of a file, with its plug-ins loaded. `overrides` replace its settings."""
    source = Source.open(path)
    table, base = _parse(source), Path(path).parent
    with keys.located(source):
        keys.only_keys(table, (*_FILE_KEYS, *SETTINGS, *setting_names()), "key")
        if whole_number(table.get("version", VERSION), "version", 1, ("version",)) > VERSION:
            raise InputError("the spec needs a newer Clausework", field=("version",))
        plugins = [
            os.path.join(base, name)
            for key in ("plugins", "plugin")
            if table.get(key, []) != []
            for name in keys.texts(table[key], key)
        ]
        load_plugins(plugins)
        given = {key: value for key, value in overrides.items() if value is not None}
        return replace(
            make_spec(_instances(table, base), {**table, **given}),
            name=keys.text(table.get("name", Path(path).stem), "name"),
            plugins=plugins,
            solvers=_solvers(table, base),
            published=_published(table, base),
            source=source,
        )


def _parse(source: Source) -> dict[str, Any]:
    try:
        return tomllib.loads(source.text)
    except (ValueError, RecursionError) as error:
        place = re.search(r" \(at line (\d+), column \d+\)", str(error))
        cause = str(error).replace(place[0], "") if place else str(error)
        raise source.error(f"not valid TOML: {cause}", int(place[1]) if place else None) from None


def _instances(table: Mapping[str, Any], base: Path) -> Instances:
    if "instances" not in table:
        raise InputError("there is no [[instances]] section")
    instances, total = Instances([]), 0
    for index, section in enumerate(keys.sections(table["instances"], "instances")):
        with keys.about("instances", index):
            for key in section.keys() & {*SETTINGS, *_FILE_KEYS} - generator_options(section):
                hint = "; a generator's key is seeds" if key == "seed" else ""
                raise InputError(f"{key} belongs above the first section{hint}", field=(key,))
            found = from_section(section, base)
            instances.batches.extend(found.batches)
            keys.refuse_above_limit(total := total + found.sizes().total())
    return instances


def _solvers(table: Mapping[str, Any], base: Path) -> list[OutsideSolver]:
    solvers: dict[tuple[str, str], OutsideSolver] = {}
    sections = keys.sections(table["solvers"], "solvers") if "solvers" in table else []
    for index, section in enumerate(sections):
        with keys.about("solvers", index):
            solver = OutsideSolver.of(section, base)
            if solvers.setdefault((solver.family, solver.base), solver) is not solver:
                raise InputError(f"{solver.base} is defined twice", field=("name",))
    return list(solvers.values())


def _published(table: Mapping[str, Any], base: Path) -> dict[str, dict[str, str]]:
    names = keys.texts(table["published"], "published") if "published" in table else []
    return {key: value for name in names for key, value in read_published(base / name).items()}
