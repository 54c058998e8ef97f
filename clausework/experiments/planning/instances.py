"""The puzzles of an experiment: from files, from a generator, or given as objects."""

import itertools
import math
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from clausework.errors import InputError
from clausework.experiments.planning import keys
from clausework.experiments.planning.presentation import USUAL_MEASURES
from clausework.methods.generation import generate
from clausework.options import options_of, settle, spell
from clausework.puzzles import fields
from clausework.puzzles.families import cost_columns, family_named, family_of, setting_names
from clausework.puzzles.files.corpora import corpus
from clausework.puzzles.files.known_formats import own_options, reading_options
from clausework.puzzles.files.reading import files_named, read_all
from clausework.puzzles.sampling import takes_sides
from clausework.puzzles.validation import parse_size, whole_number
from clausework.worker.run import SETTINGS

#: What every run may have a column for. An option or a field of such a name gets another.
_TAKEN_COLUMNS = {
    *("instance", "method", "encoding", "engine", "options", "task", "repeat", "status", "reason"),
    *("count", "cost", "variables", "clauses", "literals", "nodes", "conflicts", "decisions"),
    *("limit", "checked", "solution", "digest", "run", "shape", "ran", "family", *SETTINGS),
    *("at_least", "lower_bound", "gap", "decided", "host", "cpu", "seconds", "finished", "capped"),
    *("fingerprint", "loaded", "disputed", "current", "exhaustive", "original", "replayed"),
    *("symmetry_breaking", "no_effect", "memory_mb", *USUAL_MEASURES, *cost_columns()),
}
_LONGEST_PLAIN_TEXT = 60


@dataclass(frozen=True)
class Instance:
    name: str
    family: str
    #: Called late, so that a spec with too many runs is refused before anything is generated.
    make: Callable[[], object]
    #: What a sweep varies, such as `density`. Each becomes a column.
    parameters: Mapping[str, Any] = field(default_factory=dict)
    #: The puzzle's own settings that the experiment overrides.
    settings: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, puzzle: object) -> "Instance":
        return cls(name, family_of(puzzle).name, lambda: puzzle)

    @cached_property
    def puzzle(self) -> object:
        return fields.with_settings(self.make(), **self.settings)


@dataclass(frozen=True)
class Batch:
    """Instances of one family, which can be counted without being made."""

    family: str
    size: int
    each: Callable[[], Iterable[Instance]]
    #: The values that each of them takes in turn, by setting.
    settings: Mapping[str, list[int]] = field(default_factory=dict)


@dataclass(frozen=True)
class Instances:
    batches: list[Batch]

    @classmethod
    def of(cls, instances: Iterable[Instance]) -> "Instances":
        groups = [list(group) for _, group in itertools.groupby(instances, lambda i: i.family)]
        return cls([Batch(group[0].family, len(group), group.copy) for group in groups])

    def sizes(self) -> Counter[str]:
        """How many each family has."""
        sizes: Counter[str] = Counter()
        for batch in self.batches:
            sizes[batch.family] += batch.size * math.prod(map(len, batch.settings.values()))
        return sizes

    def __iter__(self) -> Iterator[Instance]:
        for batch in self.batches:
            for instance in batch.each():
                for values in itertools.product(*batch.settings.values()):
                    yield replace(instance, settings=dict(zip(batch.settings, values, strict=True)))


def _columns(values: Mapping[str, Any], owner: str) -> dict[str, Any]:
    return {f"{owner}_{k}" if k in _TAKEN_COLUMNS else k: v for k, v in values.items()}


def plain_fields(puzzle: object) -> dict[str, Any]:
    """As columns, those of its fields that are a number, a truth value or a few words."""
    plain = {
        name: value
        for name, value in fields.fields_of(puzzle).items()
        if isinstance(value, int | float)
        or (isinstance(value, str) and len(value) <= _LONGEST_PLAIN_TEXT and value.isprintable())
    }
    del plain["family"]
    return _columns(plain, "puzzle")


def from_files(
    names: Iterable[str], base: Path, reading: Mapping[str, Any], first: int | None = None
) -> Iterator[Instance]:
    """The puzzles of those files, folders or globs, or the `first` of each, named from `base`."""
    given = [key for key in own_options() if reading.get(key) is not None]
    axes = {key: keys.sweep(reading[key], key) for key in given}
    keys.refuse_above_limit(math.prod(map(len, axes.values())))
    for name in names:
        for found in sorted(files_named(name, base, reading.get("family")), key=natural_order):
            is_path = found != "-" and not found.startswith("example:")
            path = os.path.join(base, found) if is_path and base != Path() else found
            for values in itertools.product(*axes.values()):
                point = dict(zip(axes, values, strict=True))
                for full_name, puzzle in list(read_all(path, **{**reading, **point}).items())[
                    :first
                ]:
                    yield _as_read(found + full_name.removeprefix(path), puzzle, point)


def _as_read(name: str, puzzle: object, point: Mapping[str, Any]) -> Instance:
    """Its name and its columns have those of the options that its family's reader takes."""
    family = family_of(puzzle)
    own = options_of(family.read) if family.suffixes else {}
    values = settle(own, {key: point[key] for key in point if key in own}, family.name)
    name += "".join(f" {key}={spell(value)}" for key, value in values.items())
    return replace(Instance.of(name, puzzle), parameters=_columns(values, "puzzle"))


def natural_order(value: object) -> tuple[str | int, ...]:
    """A sort key by which `9x9` comes before `10x10`."""
    parts = re.split(r"([0-9]+)", str(value))
    return tuple(int(part) if odd % 2 else part for odd, part in enumerate(parts))


def _reading(section: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that say how to read files."""
    given = {key.replace("-", "_"): value for key, value in section.items()}
    known = reading_options()
    keys.only_keys(
        given, {"files", "corpus", "first", "family", "format", *setting_names(), *known}, "key"
    )
    for key in given.keys() & {"family", "format"}:
        keys.text(given[key], key)
    return {key: value for key, value in given.items() if key in {"family", "format", *known}}


def _first(section: Mapping[str, Any]) -> int | None:
    return whole_number(section["first"], "first", 1, ("first",)) if "first" in section else None


def _files_section(section: Mapping[str, Any], base: Path) -> Instances:
    names = [os.path.expanduser(name) for name in keys.texts(section["files"], "files")]
    return Instances.of(from_files(names, base, _reading(section), _first(section)))


def _corpus_section(section: Mapping[str, Any], base: Path) -> Instances:
    return Instances.of(_from_corpus(section))


def _from_corpus(section: Mapping[str, Any]) -> Iterator[Instance]:
    reading, first = _reading(section), _first(section)
    with keys.about("corpus"):
        paths = corpus(name := keys.text(section["corpus"], "corpus"))
    for pattern in keys.texts(section.get("files", "*"), "files"):
        if not (chosen := [path for path in paths if fnmatchcase(path.name, pattern)]):
            raise InputError(f"no file of {name} matches {pattern}", field=("files",))
        for path in chosen:
            for instance in from_files([path.name], path.parent, reading, first):
                yield replace(instance, name=f"{name}/{instance.name}")


def _generate_section(section: Mapping[str, Any], base: Path) -> Instances:
    with keys.about("generate"):
        family = keys.text(section["generate"], "generate")
        options = options_of(generator := family_named(family).generate)
    own = {*options, *(option.name for option in options.values())}
    sides = {"size"} if takes_sides(generator) else set()
    keys.only_keys(section, {"generate", *sides, "seeds", "unique", *setting_names(), *own}, "key")
    unique = keys.typed(section.get("unique", False), keys.Flag, "unique")
    axes: dict[str, list[Any]] = {}
    if sides:
        if "size" not in section:
            raise InputError('a generator needs a size, such as size = "10x10"')
        with keys.about("size"):
            sizes = map(parse_size, keys.sweep(section["size"], "size"))
            axes["size"] = ["{}x{}".format(*size) for size in sizes]
    for key in (key for key in section if key in own):
        with keys.about(key):
            values = [settle(options, {key: v}, family) for v in keys.sweep(section[key], key)]
        axes[key.replace("-", "_")] = [value for settled in values for value in settled.values()]
    seeds = _seeds(section.get("seeds", 1))

    def each() -> Iterator[Instance]:
        for point in itertools.product(*axes.values()):
            yield from _generated(family, dict(zip(axes, point, strict=True)), seeds, unique)

    return Instances([Batch(family, len(seeds) * math.prod(map(len, axes.values())), each)])


def _seeds(value: Any) -> Sequence[int]:
    """A number is so many seeds from 0; a list names them."""
    if isinstance(value, list):
        return [whole_number(seed, "a seed", 0, ("seeds",)) for seed in keys.sweep(value, "seeds")]
    keys.refuse_above_limit(how_many := whole_number(value, "seeds", 1, ("seeds",)))
    return range(how_many)


def _generated(
    family: str, point: dict[str, Any], seeds: Sequence[int], unique: bool
) -> Iterator[Instance]:
    words = [
        value if key == "size" and isinstance(value, str) else f"{key}={spell(value)}"
        for key, value in point.items()
    ]
    stem = "-".join([family, *words]) + ("-unique" if unique else "")
    columns = _columns(point, "generator")
    for seed in seeds:
        make = partial(generate, family, seed=seed, unique=unique, **point)
        yield Instance(f"{stem}-seed={seed}", family, make, columns)


def generator_options(section: Mapping[str, Any]) -> set[str]:
    """The keys that belong to the section's generator, whatever else they may mean in a spec."""
    if "generate" not in section:
        return set()
    with keys.about("generate"):
        return set(options_of(family_named(keys.text(section["generate"], "generate")).generate))


#: The key that says where an [[instances]] section's puzzles come from, and what reads the section.
#: The first that the section has decides.
SOURCES: dict[str, Callable[[Mapping[str, Any], Path], Instances]] = {
    "corpus": _corpus_section,
    "generate": _generate_section,
    "files": _files_section,
}


def from_section(section: Mapping[str, Any], base: Path) -> Instances:
    """The instances of one [[instances]] section. Paths start from `base`."""
    if (source := next((key for key in SOURCES if key in section), None)) is None:
        keys.only_keys(section, {*SOURCES, "size", "seeds", *setting_names()}, "key")
        raise InputError(f"an [[instances]] section needs one of {', '.join(SOURCES)}")
    rest = {key: value for key, value in section.items() if key not in setting_names()}
    return with_settings(SOURCES[source](rest, base), section)


def with_settings(instances: Instances, given: Mapping[str, Any]) -> Instances:
    """Sweep those of the keys that are settings of some family."""
    for setting in setting_names():
        if given.get(setting) is not None:
            instances = _with_setting(instances, setting, given[setting])
    return instances


def _with_setting(instances: Instances, setting: str, value: Any) -> Instances:
    """Sweep a setting over the instances whose family has it, and that have no value for it yet."""
    values = [whole_number(one, setting, 0, (setting,)) for one in keys.sweep(value, setting)]
    families = set(instances.sizes())
    having = {family for family in families if setting in family_named(family).setting_names}
    if not having:
        cause = f"{setting} does not apply to {' or '.join(sorted(families))} puzzles"
        raise InputError(cause, field=(setting,))
    return Instances(
        [
            replace(batch, settings={setting: values, **batch.settings})
            if batch.family in having
            else batch
            for batch in instances.batches
        ]
    )
