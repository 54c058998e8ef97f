"""`compare`: an experiment whose spec is a call's arguments."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clausework.errors import InputError
from clausework.experiments.planning import keys
from clausework.experiments.planning.instances import Instance, from_files
from clausework.experiments.planning.plan import make_plan
from clausework.experiments.planning.spec import make_spec, shared_keys
from clausework.experiments.running.runner import (
    Execution,
    PathLike,
    Progress,
    conduct,
    load_plugins,
    result_folder,
)
from clausework.methods.names import MethodLike
from clausework.puzzles.families import family_of
from clausework.puzzles.fields import as_puzzle
from clausework.puzzles.files.known_formats import reading_options
from clausework.puzzles.files.reading import PuzzleLike

if TYPE_CHECKING:
    import pandas as pd


def compare(
    puzzles: PuzzleLike | Iterable[PuzzleLike] | Mapping[str, PuzzleLike],
    methods: MethodLike | Sequence[MethodLike] | None = None,
    *,
    plugins: Sequence[PathLike] = (),
    out: PathLike | None = None,
    jobs: int = 1,
    scheduler: Any = None,
    progress: Progress | None = None,
    **settings: Any,
) -> "pd.DataFrame":
    """Run each method on each puzzle of its family, each run in its own process; one row a run.

    `puzzles` are files, folders, globs, objects, or objects by name. `methods` are names, patterns
    or functions, by default all but the textbook ones. `settings` are a spec's keys, such as
    `task`, `timeout` and `repeats`, or reading options. The other arguments are those of `run`.
    Raises `Disagreement` if an answer is wrong or two contradict each other.

    >>> compare("example:nonogram", "sat/block-position", task="unique").status.tolist()
    ['unique']
    """
    paths = load_plugins(plugins)
    reading = {"family", "format", *reading_options()}
    keys.only_keys(settings, {*reading, *shared_keys()}, "keyword")
    instances = _instances(puzzles, {k: v for k, v in settings.items() if k in reading})
    settings = {key: value for key, value in settings.items() if key in shared_keys()}
    spec = make_spec(instances, {**settings, "methods": methods})
    spec = replace(spec, plugins=paths, is_shared=out is not None)
    how = Execution(jobs, scheduler, progress=progress)
    with result_folder(out) as folder:
        return conduct(make_plan(spec), Path(folder), how, with_report=out is not None)


def _instances(puzzles: Any, reading: Mapping[str, Any]) -> list[Instance]:
    if isinstance(puzzles, str | os.PathLike) or as_puzzle(puzzles) is not None:
        puzzles = [puzzles]
    named = puzzles.items() if isinstance(puzzles, Mapping) else ((None, p) for p in puzzles)
    instances: list[Instance] = []
    for number, (name, given) in enumerate(named, 1):
        if (puzzle := as_puzzle(given)) is not None:
            label = f"{family_of(puzzle).name}-{number}" if name is None else str(name)
            instances.append(Instance.of(label, puzzle))
        elif isinstance(given, str | os.PathLike) and name is None:
            instances += from_files([os.fspath(given)], Path(), reading)
        else:
            raise InputError(f"expected a puzzle, not {given!r:.60}")
    if not instances:
        raise InputError("there is no puzzle to compare on")
    return instances
