"""Making one run of a result folder again, or all of them, from the folder alone."""

import json
import logging
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from clausework.errors import InputError
from clausework.experiments.journal import Contents
from clausework.experiments.planning.fingerprint import (
    YOUR_CODE,
    YOUR_FAMILY,
    parts_of,
    short_hash,
    what_changed,
)
from clausework.experiments.planning.migration import VERSION, current_name
from clausework.experiments.planning.outside import OutsideSolver
from clausework.experiments.planning.plan import (
    Plan,
    Row,
    Trial,
    anonymous,
    fingerprint,
    planned_rows,
    title_of,
)
from clausework.experiments.planning.spec import make_spec
from clausework.experiments.planning.staleness import changed as changed_inputs
from clausework.experiments.reporting.agreement import ANSWERED
from clausework.experiments.reporting.results import read_folder, standing_result
from clausework.experiments.running.measuring import LIMITS
from clausework.experiments.running.restoring import SUPPLY_IT, callers_code_kept, restore
from clausework.experiments.running.runner import (
    Disagreement,
    Execution,
    PathLike,
    Progress,
    conduct,
    load_plugins,
    result_folder,
)
from clausework.methods.method import Method
from clausework.methods.names import resolve
from clausework.methods.outcome import Outcome
from clausework.methods.plugins import users_code
from clausework.methods.tasks import perform
from clausework.puzzles import fields
from clausework.puzzles.families import cost_columns, family_named

if TYPE_CHECKING:
    import pandas as pd

_log = logging.getLogger("clausework")
_USERS_PARTS = (YOUR_CODE, YOUR_FAMILY)


@overload
def replay(folder: PathLike, run: str, *, plugins: Sequence[PathLike] = ()) -> Outcome: ...


@overload
def replay(
    folder: PathLike,
    *,
    all: Literal[True],
    out: PathLike | None = None,
    jobs: int = 1,
    plugins: Sequence[PathLike] = (),
    progress: Progress | None = None,
) -> "pd.DataFrame": ...


def replay(
    folder: PathLike,
    run: str | None = None,
    *,
    all: bool = False,
    out: PathLike | None = None,
    jobs: int = 1,
    plugins: Sequence[PathLike] = (),
    progress: Progress | None = None,
) -> "Outcome | pd.DataFrame":
    """Repeat the row with that `run` key: its puzzle, method, seed and limits. Nothing is recorded.

    With `all`, repeat every run into the result folder `out`, and give the new rows. Their column
    `replayed` says `same`, `differs` or `not compared`, and a difference raises `Disagreement`.
    It runs the code that the folder keeps, unless `plugins` are given.
    """
    if all == (run is not None):
        raise InputError("name one run, from the column run of runs.csv, or else say --all")
    if not all and (out is not None or jobs != 1):
        raise InputError("--out and --jobs belong to --all")
    how, contents = Execution(jobs, progress=progress), read_folder(Path(folder))
    if out is not None and os.path.realpath(out) == os.path.realpath(folder):
        raise InputError("the repeat needs a result folder of its own", os.fspath(out))
    with callers_code_kept():
        if run is not None:
            return _replay_one(Path(folder), contents, run, plugins)
        study = _Study(Path(folder), contents, contents.plans[-1], contents.current_code, plugins)
        with result_folder(out) as repeat:
            return _replay_all(study, Path(repeat), how, with_report=out is not None)


class _MissingPlugin(InputError):
    pass


class _Study:
    """One plan of a folder, with its code loaded."""

    def __init__(
        self,
        folder: Path,
        contents: Contents,
        plan: dict[str, Any],
        code: Mapping[str, Any] | None,
        plugins: Sequence[PathLike],
    ) -> None:
        self.folder, self.contents, self.plan = folder, contents, plan
        self._edited: dict[str, str] | None = None
        if plugins or code is None:  # the first release kept no code, but where it was
            paths = filter(os.path.isabs, plan["plugins"])
            given = plugins or list(filter(os.path.isfile, paths))
            self.plugins = list(map(os.path.abspath, load_plugins(given)))
        else:
            try:
                self.plugins, self._edited = restore(folder, code)
            except InputError:
                _say_if_code_is_old(plan)
                raise

    def explain_failure(self) -> None:
        if self._edited is not None:  # the code is the folder's
            _say_if_code_is_old(self.plan)

    def puzzle(self, labels: Row) -> object:
        if (stored := self.contents.puzzles.get(labels["digest"])) is None:
            raise InputError(f"its journal lacks the puzzle {labels['instance']}", str(self.folder))
        puzzle: object = fields.from_json(family_named(labels["family"]), json.loads(stored))
        return puzzle

    def method(self, family: str, name: str) -> Method:
        parts = self.plan["code"][family][name]
        try:
            family_named(family)
        except InputError:
            raise self._missing(f"the family {family}") from None
        for solver in self.plan["solvers"]:
            section = solver["section"]
            if (section["family"], f"outside/{section['name']}") == (family, name):
                return OutsideSolver.from_record(solver)
        try:
            return resolve(current_name(name, family, self.plan), family)
        except InputError as error:
            if parts.keys() & _USERS_PARTS and "engine" not in error.cause:
                raise self._missing(name) from None
            raise

    def _missing(self, what: str) -> InputError:
        gone = [p for p in self.plan["plugins"] if not (os.path.isabs(p) and os.path.isfile(p))]
        origin = "a plug-in, a script or a package that is missing"
        if gone and self._edited is None:
            origin = f"a plug-in that is missing ({', '.join(gone)})"
        return _MissingPlugin(f"{what} comes from {origin}; {SUPPLY_IT}", str(self.folder))

    def parts(self, method: Method, name: str, runs: Sequence[str]) -> dict[str, str]:
        """What the method is made of here, with the files that differ from those of these runs."""
        parts, then = parts_of(method), self.plan["code"][method.family].get(name, {})
        if (edited := self._edited) is None:
            results = (result for run in runs for result in self.contents.runs.get(run, ()))
            return parts | changed_inputs(results, users_code(method))
        # A copy may have other digests than its original, so its files tell instead.
        parts |= {name: then[name] for name in _USERS_PARTS if name in then}
        files = edited.items() if users_code(method) else ()
        return parts | {f"the file {name}": digest for name, digest in files}


def _say_if_code_is_old(plan: Mapping[str, Any]) -> None:
    if plan.get("version", 1) < VERSION:
        _log.warning(
            "the folder's code was written for an earlier release; if it needs a step of "
            "CHANGELOG.md, take that in a copy and %s",
            SUPPLY_IT,
        )


def _replay_one(folder: Path, contents: Contents, run: str, plugins: Sequence[PathLike]) -> Outcome:
    origin, code = contents.origins.get(run, (None, None))
    plans = sorted(enumerate(contents.plans), key=lambda p: (p[0] == origin, p[0]), reverse=True)
    rows = ((number, row) for number, plan in plans for row in planned_rows(plan))
    if (found := next(((n, row) for n, row in rows if row["run"] == run), None)) is None:
        raise InputError(f"it has no run {run}; see the column run of runs.csv", str(folder))
    number, labels = found
    if number != origin or code is None:  # it was not made, or a search had gone on to other plans
        code = contents.code_of_plans.get(number)
    study = _Study(folder, contents, contents.plans[number], code, plugins)
    method = study.method(labels["family"], labels["method"])
    then = study.plan["code"][labels["family"]][labels["method"]]
    if changes := what_changed(then, study.parts(method, labels["method"], [run])):
        _log.warning("%s has changed since (%s)", method.name, changes)
    outcome = perform(Trial(labels, study.puzzle(labels), method).question)
    was_answered = (standing_result(labels, contents) or {}).get("status") in ANSWERED
    if was_answered and not outcome.status.answered and outcome.reason not in LIMITS:
        study.explain_failure()
    return outcome


class _Repeat(Plan):
    """A plan that comes from a journal, and so has no spec to be made from again."""

    def after(self, contents: Contents) -> Plan:
        return self


def _replay_all(study: _Study, out: Path, how: Execution, *, with_report: bool) -> "pd.DataFrame":
    plan = _repeat_of(study)
    failures: list[str] = []
    try:
        runs = conduct(plan, out, how, with_report=with_report)
    except Disagreement as disagreement:
        runs, failures = disagreement.runs, str(disagreement).splitlines()
    runs, differences = matched(study.contents, read_folder(out), runs)
    if (runs["status"].isin([*_FAILED, "unknown"]) & (runs["status"] != runs["original"])).any():
        study.explain_failure()
    if differences or failures:
        raise Disagreement([*differences, *failures], runs)
    return runs


def _repeat_of(study: _Study) -> Plan:
    """The study's own plan, in which a method that is not as it was has another fingerprint."""
    old, runs = study.plan, defaultdict(list)
    for row in planned_rows(old):
        runs[row["family"], row["method"]].append(row["run"])
    methods = _available(study, list(runs))
    code: dict[str, dict[str, Any]] = {family: {} for family in old["code"]}
    changed = defaultdict(list)
    for (family, name), method in methods.items():
        code[family][name] = study.parts(method, name, runs[family, name])
        if changes := what_changed(old["code"][family][name], code[family][name]):
            changed[changes].append(name)
    for changes, names in changed.items():
        which = f"{names[0]} has" if len(names) == 1 else f"{len(names)} methods have"
        _log.warning("%s changed since (%s)", which, changes)
    versions = {key: method.engine_version for key, method in methods.items()}
    treatments: dict[str, dict[str, Row]] = {family: {} for family in code}
    for family, of_family in old["treatments"].items():
        for identity, row in of_family.items():
            if (parts := code[family].get(name := row["method"])) is None:
                continue
            if parts != old["code"][family][name]:
                now = {"fingerprint": fingerprint(parts), "engine_version": versions[family, name]}
                identity, row = short_hash(identity + fingerprint(parts)), {**row, **now}
            treatments[family][identity] = row
    instances = [instance for instance in old["instances"] if treatments[instance["family"]]]
    puzzles = {instance["digest"]: study.puzzle(instance) for instance in instances}
    record = {**old, "instances": instances, "treatments": treatments, "code": code, "edited": {}}
    spec = replace(make_spec([], {}), plugins=study.plugins)
    return _Repeat(anonymous(record, methods.values()), puzzles, methods, spec, {})


def _available(study: _Study, names: list[tuple[str, str]]) -> dict[tuple[str, str], Method]:
    """A solver that is not installed here should not keep the others from being repeated."""
    methods = {}
    for family, name in names:
        try:
            methods[family, name] = study.method(family, name)
        except _MissingPlugin:
            raise
        except InputError as error:
            _log.warning("%s is not repeated: %s", name, error)
    if not methods:
        raise InputError("none of its methods can run here", str(study.folder))
    return methods


SAME, DIFFERS, NOT_COMPARED = "same", "differs", "not compared"
#: These tell the runs of a plan apart. The key `run` does too, but it changes with the software.
_IDENTITY = ("digest", "method", "task", "convention", "seed", "threads", "timeout")
#: What else belongs to the answer under a status. Of several solutions, any may be found first.
_FACTS = {"unique": ("solution",), "encoded": ("variables", "clauses"), "propagated": ("decided",)}
_FAILED = ("error", "wrong")
_MOST_NOTES = 10


def matched(
    original: Contents, repeat: Contents, runs: "pd.DataFrame"
) -> tuple["pd.DataFrame", list[str]]:
    """The repeat's runs with the columns `original` and `replayed`, and each difference."""
    before, after = _results(original), _results(repeat)
    said: dict[str, list[str]] = {SAME: [], DIFFERS: [], NOT_COMPARED: []}
    originals, verdicts = {}, {}
    for key, (labels, now) in after.items():
        run, then = labels["run"], before[key][1]
        originals[run], verdicts[run] = _answer(then), _verdict(then, now)
        name = title_of(labels)
        reason = f": {now['reason']}" if now["status"] not in ANSWERED and "reason" in now else ""
        said[verdicts[run]].append(f"{name}: {_answer(then)} then, {_answer(now)} now{reason}")
    for note in said[NOT_COMPARED][:_MOST_NOTES]:
        logging.getLogger("clausework").warning("not compared: %s", note)
    if (more := len(said[NOT_COMPARED]) - _MOST_NOTES) > 0:
        logging.getLogger("clausework").warning("not compared: %d more", more)
    runs = runs.assign(original=runs["run"].map(originals), replayed=runs["run"].map(verdicts))
    return runs, [f"the answer differs on {difference}" for difference in said[DIFFERS]]


def _results(contents: Contents) -> dict[tuple[object, ...], tuple[Row, Row]]:
    """The labels of each planned run, and what its method said."""
    return {
        tuple(row[name] for name in _IDENTITY): (
            row,
            standing_result(row, contents) or {"status": "not run"},
        )
        for row in planned_rows(contents.plans[-1])
    }


def _verdict(then: Row, now: Row) -> str:
    """A run that reached a limit has no answer to differ. One that fails has lost its answer."""
    if then["status"] in ANSWERED and now["status"] in (*ANSWERED, *_FAILED):
        return SAME if _answer(then) == _answer(now) else DIFFERS
    return SAME if then["status"] == now["status"] == "unsupported" else NOT_COMPARED


def _answer(result: Row) -> str:
    status = str(result["status"])
    names = (
        ("count", "cost", *cost_columns(), *_FACTS.get(status, ())) if status in ANSWERED else ()
    )
    facts = ", ".join(f"{name} {result[name]}" for name in names if name in result)
    return f"{status} ({facts})" if facts else status
