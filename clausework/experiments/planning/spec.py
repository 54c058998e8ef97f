"""What an experiment asks for, from a TOML file, a dictionary or the arguments of `compare`."""

import math
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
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
from clausework.experiments.planning.keys import Flag, Positive, Section, Text
from clausework.experiments.planning.migration import VERSION, current_spec
from clausework.experiments.planning.outside import OutsideSolver
from clausework.experiments.planning.presentation import (
    PRESENTATION_KEYS,
    Presentation,
    presentation_of,
    read_published,
)
from clausework.experiments.planning.selection import pattern_of
from clausework.methods.method import TASKS
from clausework.methods.names import name_among
from clausework.methods.plugins import load_plugins
from clausework.methods.tasks import checked_setting
from clausework.puzzles.families import family_of, setting_names
from clausework.puzzles.fields import as_puzzle
from clausework.puzzles.files.known_formats import own_options
from clausework.puzzles.files.source import Source
from clausework.puzzles.validation import one_of
from clausework.worker.run import SETTINGS

#: A file's name, or its keys.
SpecLike = str | os.PathLike[str] | Mapping[str, Any]

DEFAULT_TIMEOUT = 60.0
#: The keys that a spec and `compare` have in common, but for those that families declare.
KEYS: dict[str, Any] = {
    **{name: list[Any] if setting.sweeps else Any for name, setting in SETTINGS.items()},
    **{"task": list[Any], "methods": list[Any], "convention": list[Text], "memory": Any},
    **{"repeats": Positive, "limit": Positive, "shape": Flag},
    **dict.fromkeys(PRESENTATION_KEYS, Any),
}
_OWN_KEYS: dict[str, Any] = {
    **{"name": Text, "version": Positive, "plugins": Any, "published": list[Text]},
    **{"instances": list[Any], "solvers": list[Section]},
}


@dataclass(frozen=True, kw_only=True)
class Spec:
    """Each list of settings is a sweep."""

    name: str = "comparison"
    instances: Instances
    #: Names and patterns; none for the default.
    methods: list[str]
    tasks: list[str]
    #: The values of each of a run's `SETTINGS`. No convention stands for each family's default.
    settings: dict[str, list[Any]]
    memory_bytes: int | None
    repeats: int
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

    @property
    def timeouts(self) -> list[float | None]:
        return self.settings["timeout"]

    @property
    def seeds(self) -> list[int]:
        return self.settings["seed"]

    @property
    def threads(self) -> list[int]:
        return self.settings["threads"]

    @property
    def conventions(self) -> list[str]:
        return [name for name in self.settings["convention"] if name]

    @property
    def variants(self) -> int:
        """How many runs a method makes on an instance, for one task and convention."""
        swept = (values for name, values in self.settings.items() if name != "convention")
        return self.repeats * math.prod(map(len, swept))


def shared_keys() -> dict[str, Any]:
    """`KEYS`, and those of the families that are loaded."""
    return dict.fromkeys([*setting_names(), *own_options()], Any) | KEYS


def make_spec(instances: Instances | list[Instance], settings: Mapping[str, Any]) -> Spec:
    """A spec from the keys that a file and `compare` have in common. None is the default."""
    given = {"timeout": [DEFAULT_TIMEOUT], **keys.checked(settings, shared_keys())}
    if isinstance(instances, list):
        instances = Instances.of(instances)
    asked = {}
    for name, setting in SETTINGS.items():
        values = given.get(name, [setting.default]) if setting.sweeps else [given.get(name)]
        with keys.about(name):
            asked[name] = list(dict.fromkeys(checked_setting(name, value) for value in values))
    with keys.about("task"):
        tasks = [one_of(task, "task", TASKS) for task in given.get("task", ["solve"])]
    named = partial(name_among, list(instances.sizes()))
    with keys.about("methods"):
        methods = [
            pattern_of(
                {**m, "method": named(m.get("method"))} if isinstance(m, Mapping) else named(m)
            )
            for m in given.get("methods", ())
        ]
    given["baseline"] = named(given.get("baseline"))
    if isinstance(labels := given.get("labels"), Mapping):
        given["labels"] = {named(method): label for method, label in labels.items()}
    for key, task in {"limit": "count", "shape": "encode"}.items():
        if given.get(key) and task not in tasks:
            raise InputError(f"{key} applies only to the task {task}", field=(key,))
    spec = Spec(
        instances=with_settings(instances, given),
        methods=methods,
        tasks=list(dict.fromkeys(tasks)),
        settings=asked,
        memory_bytes=keys.memory_bytes(given["memory"]) if "memory" in given else None,
        repeats=given.get("repeats", 1),
        limit=given.get("limit"),
        shape=given.get("shape", False),
        presentation=presentation_of(given),
    )
    keys.refuse_above_limit(spec.instances.sizes().total() * spec.variants)
    return spec


def name_of(spec: SpecLike) -> str:
    """What its result folder is called by default."""
    if isinstance(spec, Mapping):
        return re.sub(r"[^\w-]+", "-", str(spec.get("name") or Spec.name))
    return Path(spec).stem


def open_spec(spec: SpecLike) -> tuple[dict[str, Any], Source | None, Path]:
    """Its keys in the current version, its file, and where its paths start. Loads its plug-ins."""
    if not isinstance(spec, str | os.PathLike | Mapping):
        raise InputError(f"a spec is a file's name or a dictionary, not {spec!r:.60}")
    if isinstance(spec, Mapping):
        source, base, table = None, Path(), {"version": VERSION, **spec}
    else:
        source, base = Source.open(spec), Path(spec).parent
        table = {"name": name_of(spec), **_parse(source)}
    with keys.located(source):
        return current_spec(table, lambda names: load_plugins(_paths(names, base))), source, base


def _paths(plugins: Any, base: Path) -> list[str]:
    names = [] if plugins in ([], (), None) else keys.texts(plugins, "plugins")
    return [os.path.join(base, name) for name in names]


def read_spec(spec: SpecLike, overrides: Mapping[str, Any]) -> Spec:
    """With its plug-ins loaded. `overrides` replace its settings."""
    table, source, base = open_spec(spec)
    keys.only_keys(overrides, shared_keys(), "setting")
    given = {key: value for key, value in overrides.items() if value is not None}
    with keys.located(source):
        own = keys.checked(table, dict.fromkeys(shared_keys(), Any) | _OWN_KEYS)
        settings = {key: value for key, value in table.items() if key not in _OWN_KEYS} | given
        published = (read_published(base / name) for name in own.get("published", ()))
        return replace(
            make_spec(_instances(own, base, given), settings),
            name=own.get("name", Spec.name),
            plugins=_paths(own.get("plugins"), base),
            solvers=_solvers(own.get("solvers", ()), base),
            published={key: value for figures in published for key, value in figures.items()},
            source=source,
        )


def _parse(source: Source) -> dict[str, Any]:
    try:
        return tomllib.loads(source.text)
    except (ValueError, RecursionError) as error:
        place = re.search(r" \(at line (\d+), column \d+\)", str(error))
        cause = str(error).replace(place[0], "") if place else str(error)
        raise source.error(f"not valid TOML: {cause}", int(place[1]) if place else None) from None


def _instances(table: Mapping[str, Any], base: Path, overrides: Mapping[str, Any]) -> Instances:
    """A family's key above the sections is for those that lack it, and an override is for all."""
    if "instances" not in table:
        raise InputError("there is no [[instances]] section")
    instances, total = Instances([]), 0
    for index, section in enumerate(table["instances"]):
        with keys.about("instances", index):
            if (puzzle := as_puzzle(section)) is not None:
                name = f"{family_of(puzzle).name}-{index + 1}"
                instances.batches.extend(Instances.of([Instance.of(name, puzzle)]).batches)
                continue
            section = keys.typed(section, Section, "instances")
            for key in section.keys() & {*KEYS, *_OWN_KEYS} - generator_options(section):
                hint = "; a generator's key is seeds" if key == "seed" else ""
                raise InputError(f"{key} belongs above the first section{hint}", field=(key,))
            takes = generator_options(section) if "generate" in section else own_options().keys()
            inherited = {key: table[key] for key in takes & own_options().keys() if key in table}
            section = inherited | section
            section |= {
                k: v for k, v in overrides.items() if k not in KEYS and k in {*takes, *section}
            }
            found = from_section(section, base)
            instances.batches.extend(found.batches)
            keys.refuse_above_limit(total := total + found.sizes().total())
    return instances


def _solvers(sections: Iterable[Mapping[str, Any]], base: Path) -> list[OutsideSolver]:
    solvers: dict[tuple[str, str], OutsideSolver] = {}
    for index, section in enumerate(sections):
        with keys.about("solvers", index):
            solver = OutsideSolver.of(section, base)
            if solvers.setdefault((solver.family, solver.base), solver) is not solver:
                raise InputError(f"{solver.base} is defined twice", field=("name",))
    return list(solvers.values())
