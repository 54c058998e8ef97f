"""Every run of a spec: each instance under each treatment of its family.

A treatment is a method with all that it is asked: task, convention, seed, threads and limits.
"""

import itertools
import json
import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from clausework.errors import InputError, unknown_name
from clausework.experiments.journal import Contents
from clausework.experiments.planning import keys, migration
from clausework.experiments.planning.fingerprint import parts_of, short_hash
from clausework.experiments.planning.instances import Instance, plain_fields
from clausework.experiments.planning.outside import OutsideSolver
from clausework.experiments.planning.presentation import refuse_misspelt_measure, resolved
from clausework.experiments.planning.selection import Groups, select, sweep_size, with_shape
from clausework.experiments.planning.spec import Spec
from clausework.experiments.planning.staleness import changed
from clausework.experiments.privacy import short_names, without_paths
from clausework.methods.execution import Question
from clausework.methods.method import Method
from clausework.methods.plugins import refuse_clashes, users_code
from clausework.methods.tasks import SOLUTIONS_WANTED
from clausework.options import parameter_for
from clausework.puzzles import display, fields
from clausework.puzzles.families import family_named, family_of
from clausework.worker.run import SETTINGS, Request

Row = dict[str, Any]
#: Up to so many methods are made before the runs are counted, so that overlaps count once.
_FEW_METHODS = 1000
#: Each family has its own conventions, repeats move the seed on, and a time limit may be raised.
_TREATED_APART = ("convention", "seed", "timeout")
#: A value for each part of each method, by family and name.
_Parts = dict[str, dict[str, dict[str, str]]]


class Trial(NamedTuple):
    """One run that is yet to be made."""

    #: The columns that say which run it is.
    labels: Row
    puzzle: object
    method: Method

    @property
    def question(self) -> Question:
        """Always shuffled, since some files list their pieces in solved order."""
        row = self.labels
        request = Request(
            task=row["task"],
            limit=SOLUTIONS_WANTED.get(row["task"], row["limit"]),
            memory_bytes=row["memory_mb"] and int(row["memory_mb"] * 2**20),
            **{name: row[name] for name in SETTINGS if name in row},
        )
        method = with_shape(self.method) if row.get("shape") else self.method
        return Question(fields.shuffled(self.puzzle, row["seed"]), method, request, measured=True)


def planned_rows(plan: Mapping[str, Any]) -> Iterator[Row]:
    """The labels of each run of a plan's record. `run` is its key, which ignores names."""
    for instance in plan["instances"]:
        for identity, treatment in plan["treatments"][instance["family"]].items():
            yield {**instance, **treatment, "run": short_hash(instance["digest"] + identity)}


def title_of(labels: Row) -> str:
    """What a message calls a run."""
    return "{instance}: {method} ({task}, seed {seed})".format_map(labels)


@dataclass(frozen=True)
class Plan:
    #: As the journal keeps it: enough to label every row without the spec or the puzzles.
    record: dict[str, Any]
    puzzles: dict[str, object]
    methods: dict[tuple[str, str], Method]
    spec: Spec
    #: The methods of each family and task.
    chosen: dict[tuple[str, str], list[Method]]

    def after(self, contents: Contents) -> "Plan":
        """The plan in which no run of that journal stands if anything that it used has changed.

        Such an input joins the method's fingerprint, so the plan alone says which runs are current.
        """
        results = defaultdict(list)
        for result in itertools.chain.from_iterable(contents.runs.values()):
            if "loaded" in result:
                results[result.get("fingerprint"), result.get("method")].append(result)
        edited: _Parts = {}
        for (family, name), method in self.methods.items():
            parts, inputs = self.record["code"][family][name], dict[str, str]()
            code = users_code(method)
            while found := changed(results[(stale := fingerprint(parts | inputs)), name], code):
                inputs |= {title: short_hash(stale + now) for title, now in found.items()}
                edited.setdefault(family, {})[name] = inputs
        if edited == self.record["edited"]:
            return self
        treatments = _all_treatments(self.spec, self.chosen, self.record["code"], edited)
        return replace(self, record={**self.record, "treatments": treatments, "edited": edited})

    def with_methods(self, chosen: dict[tuple[str, str], list[Method]]) -> "Plan":
        """The same instances and settings under other methods."""
        methods, code = _with_code(chosen)
        treatments = _all_treatments(self.spec, chosen, code, {})
        record = {**self.record, "treatments": treatments, "code": code, "edited": {}}
        return replace(self, record=record, methods=methods, chosen=chosen)

    @cached_property
    def trials(self) -> list[Trial]:
        """Puzzles of equal content share their runs."""
        rows = {row["run"]: row for row in planned_rows(self.record)}
        return [
            Trial(row, self.puzzles[row["digest"]], self.methods[row["family"], row["method"]])
            for row in rows.values()
        ]


def make_plan(spec: Spec, chosen: dict[tuple[str, str], list[Method]] | None = None) -> Plan:
    """`chosen` replaces the methods that the spec names."""
    refuse_clashes(spec.plugins)
    chosen = chosen or _chosen(spec)
    methods, code = _with_code(chosen)
    with keys.about("instances"):
        instances = list(spec.instances)
        labels = [_labels(instance) for instance in instances]
    record: dict[str, Any] = {
        "version": migration.VERSION,
        "name": spec.name,
        "spec": spec.source and spec.source.text,
        "instances": _distinct(labels),
        "parameters": list({key: 0 for i in instances for key in (*i.parameters, *i.settings)}),
        "treatments": _all_treatments(spec, chosen, code, {}),
        "code": code,
        "edited": {},
        "plugins": spec.plugins,
        "published": spec.published,
    }
    if spec.presentation:
        names = dict.fromkeys(name for _, name in methods)
        record["presentation"] = resolved(spec.presentation, names, chosen)
        if not spec.solvers and not any(m.foreign_functions for m in methods.values()):
            refuse_misspelt_measure(spec.presentation)
    puzzles = {row["digest"]: i.puzzle for row, i in zip(labels, instances, strict=True)}
    public = anonymous(record, spec.solvers)
    if not spec.is_shared:
        public["instances"] = record["instances"]
    return Plan(public, puzzles, methods, spec, chosen)


def anonymous(record: Mapping[str, Any], methods: Iterable[Method]) -> dict[str, Any]:
    """A plan's record without local paths, and with the outside solvers among the methods."""
    names = short_names(row["instance"] for row in record["instances"])
    return {
        **record,
        "spec": record["spec"] and without_paths(record["spec"]),
        "instances": [
            {key: names.get(v, without_paths(v)) if type(v) is str else v for key, v in row.items()}
            for row in record["instances"]
        ],
        "plugins": list(map(os.path.basename, record["plugins"])),
        "solvers": [method.to_record() for method in methods if isinstance(method, OutsideSolver)],
        "published": {
            column: {names.get(k, without_paths(k)): figure for k, figure in figures.items()}
            for column, figures in record["published"].items()
        },
    }


def _with_code(
    chosen: Mapping[tuple[str, str], list[Method]],
) -> tuple[dict[tuple[str, str], Method], _Parts]:
    methods = {(m.family, m.name): m for methods in chosen.values() for m in methods}
    code: _Parts = {family: {} for family, _ in chosen}
    for (family, name), method in methods.items():
        code[family][name] = parts_of(method)
    return methods, code


def _chosen(spec: Spec) -> dict[tuple[str, str], list[Method]]:
    """The methods of each family and task, unless they make too many runs."""
    sizes = spec.instances.sizes()
    conventions = _conventions(spec, list(sizes))

    def refuse_too_many(methods: Mapping[tuple[str, str], int]) -> None:
        runs = sum(sizes[f] * len(conventions[f]) * n for (f, _), n in methods.items())
        keys.refuse_above_limit(spec.variants * runs)

    with keys.about("methods"):
        swept = {
            (family, task): sum(sweep_size(p, family, task) for p in dict.fromkeys(spec.methods))
            for family, task in itertools.product(sizes, spec.tasks)
        }
    if sum(swept.values()) > _FEW_METHODS:
        refuse_too_many(swept)
    with keys.about("methods"):
        chosen = select(spec.methods, list(sizes), spec.tasks, spec.solvers)
    refuse_too_many({key: len(methods) for key, methods in chosen.items()})
    options = {name for methods in chosen.values() for method in methods for name in method.values}
    if any(name == "drop" or "@" in name for name in options):
        chosen = _with_groups_settled(spec, chosen)
        refuse_too_many({key: len(methods) for key, methods in chosen.items()})
    return chosen


def _with_groups_settled(
    spec: Spec, chosen: Mapping[tuple[str, str], list[Method]]
) -> dict[tuple[str, str], list[Method]]:
    with keys.about("instances"):
        puzzles = [instance.puzzle for instance in spec.instances]
    groups = Groups(puzzles, max(timeout or math.inf for timeout in spec.timeouts))
    with keys.about("methods"):
        return {
            key: list({m.name: m for method in methods for m in groups.settled(method)}.values())
            for key, methods in chosen.items()
        }


def _all_treatments(
    spec: Spec, chosen: Mapping[tuple[str, str], list[Method]], code: _Parts, edited: _Parts
) -> dict[str, dict[str, Row]]:
    conventions = _conventions(spec, list(code))
    treatments: dict[str, dict[str, Row]] = {family: {} for family in code}
    versions: dict[str | None, str | None] = {}
    for (family, task), found in chosen.items():
        for method, convention in itertools.product(found, conventions[family]):
            parts = code[family][method.name] | edited.get(family, {}).get(method.name, {})
            # The version is no part of a run's identity: the fingerprint covers it.
            engine = method.columns["engine"]
            if engine not in versions:
                versions[engine] = method.engine_version
            facts = {"engine_version": versions[engine], **_help_of(method)}
            for identity, row in _treatments(spec, _asked(spec, method, task, convention, parts)):
                treatments[family][identity] = {**row, **facts}
    return treatments


def _help_of(method: Method) -> Row:
    """An algorithm breaks symmetry by an option. Whether a formula does, its run reports."""
    options = method.options if method.columns["encoding"] is None else {}
    if (option := parameter_for("symmetry_breaking", options)) is None:
        return {}
    given = parameter_for(option, method.values)
    return {"symmetry_breaking": bool(method.values[given] if given else options[option].default)}


def fingerprint(parts: Mapping[str, str]) -> str:
    return short_hash(json.dumps(parts, sort_keys=True))


def _conventions(spec: Spec, families: list[str]) -> dict[str, list[str]]:
    """Each family takes those of the spec's conventions that are its own, or else its default."""
    known = {family: tuple(family_named(family).conventions) for family in families}
    every = {name for names in known.values() for name in names}
    for name in set(spec.conventions) - every:
        with keys.about("convention"):
            raise unknown_name("convention", name, every)
    return {
        family: [name for name in names if name in spec.conventions] or [names[0]]
        for family, names in known.items()
    }


def _asked(spec: Spec, method: Method, task: str, convention: str, code: dict[str, str]) -> Row:
    return {
        "method": method.name,
        **method.columns,
        "task": task,
        "convention": convention,
        "limit": spec.limit if task == "count" else None,
        "fingerprint": fingerprint(code),
        **({"shape": True} if spec.shape and task == "encode" else {}),
    }


def _treatments(spec: Spec, asked: Row) -> Iterator[tuple[str, Row]]:
    """By identity. Limits are no part of it, unless swept: a finished run outlives their change."""
    stride = max(spec.seeds) - min(spec.seeds) + 1
    others = {n: values for n, values in spec.settings.items() if n not in _TREATED_APART}
    for values, timeout, repeat, first_seed in itertools.product(
        itertools.product(*others.values()), spec.timeouts, range(spec.repeats), spec.seeds
    ):
        given = {n: value for n, value in zip(others, values, strict=True) if value is not None}
        row = {**asked, **given, "seed": first_seed + repeat * stride}
        swept = [timeout and float(timeout)] if len(spec.timeouts) > 1 else []
        identity = short_hash(json.dumps([row, *swept], sort_keys=True))
        memory_mb = spec.memory_bytes and spec.memory_bytes / 2**20
        yield identity, {**row, "repeat": repeat, "timeout": timeout, "memory_mb": memory_mb}


def _labels(instance: Instance) -> Row:
    puzzle = instance.puzzle
    settings = fields.settings_of(puzzle)
    labels = {
        **instance.parameters,
        **settings,
        "instance": instance.name,
        "family": family_of(puzzle).name,
    }
    if shape := display.grid_shape(puzzle):
        labels["height"], labels["width"] = shape
    if not family_of(puzzle).is_shipped:  # a report cannot ask the plug-in about these
        swept = (f" {name}={value}" for name, value in instance.settings.items())
        labels["instance"] += "".join(swept)
        labels = plain_fields(puzzle) | labels
        if len(family_of(puzzle).conventions) > 1:
            labels["coarsest_convention"] = family_of(puzzle).coarsest_convention
    return labels | {"digest": fields.digest(puzzle)}


def _distinct(labels: list[Row]) -> list[Row]:
    """A puzzle that two globs match counts once; two puzzles cannot share a name."""
    distinct: dict[tuple[Any, ...], Row] = {}
    for row in labels:
        settings = family_named(row["family"]).setting_names
        first = distinct.setdefault((row["instance"], *(row[name] for name in settings)), row)
        if first["digest"] != row["digest"]:
            raise InputError(f"two different puzzles are both named {row['instance']}")
    return list(distinct.values())
