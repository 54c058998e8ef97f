"""`export`: the formula of each run of a spec, with its answer, as a set of benchmarks."""

import csv
import logging
import lzma
import math
import re
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from clausework.errors import ClauseworkError, InputError, Interrupted, Unsupported
from clausework.experiments.planning.fingerprint import short_hash
from clausework.experiments.planning.plan import Plan, Trial, planned_rows, title_of
from clausework.experiments.planning.spec import DEFAULT_TIMEOUT, SpecLike
from clausework.experiments.reporting.rendering import to_csv
from clausework.experiments.running.runner import Disagreement, PathLike, Progress, plan_of
from clausework.methods.formula_method import FormulaMethod
from clausework.puzzles import rules
from clausework.puzzles.files.writing import inside, save_inside
from clausework.puzzles.rules import optimises
from clausework.puzzles.validation import whole_number
from clausework.solvers.known_solvers import ANSWERING_TASKS
from clausework.trust.export.encoding import posed_text, usual_format
from clausework.trust.export.posed import Posed
from clausework.worker.client import Worker, run_stoppably
from clausework.worker.job import Job
from clausework.worker.lanes import in_lanes
from clausework.worker.run import Run

if TYPE_CHECKING:
    import pandas as pd

INDEX = "index.csv"
_COLUMNS = ["file", "instance", "method", "seed", "expected"]
_SECONDS_BETWEEN_INDEXES = 1.0
_LONGEST_WORD = 80
_log = logging.getLogger("clausework")


class _Benchmark(NamedTuple):
    compressed: bytes
    #: Empty until it is known.
    expected: str = ""
    #: The same in the puzzle's terms, which all its formulas must share.
    answer: str = ""


def export(
    spec: SpecLike,
    out: PathLike,
    *,
    jobs: int = 1,
    plugins: Sequence[PathLike] = (),
    progress: Progress | None = None,
    **overrides: Any,
) -> "pd.DataFrame":
    """Write the formula of each run of a spec into the folder `out`, and give its index.csv.

    The column `expected` is SAT, UNSAT or a cost, and empty if the spec's limits did not suffice to
    find it. `overrides` replace keys of the spec, such as `timeout`. Raises `Disagreement` if a
    formula fails the checker, or if two formulas of one puzzle have different answers.
    """
    whole_number(jobs, "jobs", 1)
    trials = _trials(plan_of(spec, plugins, overrides))
    index, failures = _Index(Path(out), trials), []
    progress = progress or (lambda made, total: None)
    try:
        progress(0, len(trials))
        with closing(in_lanes(trials, _attempt, jobs)) as results:
            for made, (trial, result) in enumerate(results, 1):
                if isinstance(result, _Benchmark):
                    index.add(trial, result)
                else:
                    index.remove(trial)
                    note = f"{title_of(trial.labels)} is left out: {result}"
                    _log.warning(note) if isinstance(result, Unsupported) else failures.append(note)
                progress(made, len(trials))
    except KeyboardInterrupt:
        raise Interrupted(index.frame()) from None
    finally:
        index.save()
    frame = index.frame()
    if unknown := (frame["expected"] == "").sum():
        _log.warning("%d of %d answers were not found within the limits", unknown, len(frame))
    if failures := failures + index.contradictions():
        raise Disagreement(failures, frame)
    return frame


def _trials(plan: Plan) -> list[Trial]:
    """One for each formula. Runs that differ only in limits, threads or convention share theirs."""
    trials: dict[str, Trial] = {}
    for row in planned_rows(plan.record):
        if isinstance(method := plan.methods[row["family"], row["method"]], FormulaMethod):
            row["task"] = row["task"] if row["task"] in ANSWERING_TASKS else "solve"
            trial = Trial(row, plan.puzzles[row["digest"]], method)
            row["file"] = _file_name(trial, usual_format(method, optimises(trial.puzzle)))
            trials[row["file"]] = max(trials.get(row["file"], trial), trial, key=_timeout)
    if not trials:
        raise InputError("none of the spec's methods has a formula; name one such as sat/NAME")
    if others := {m.name for m in plan.methods.values() if not isinstance(m, FormulaMethod)}:
        _log.warning("left out, since they name no formula: %s", ", ".join(sorted(others)))
    return list(trials.values())


def _timeout(trial: Trial) -> float:
    return float(trial.labels["timeout"] or math.inf)


def _file_name(trial: Trial, extension: str) -> str:
    """Plain enough for any shell and file system. The digest keeps similar names apart."""
    row = trial.labels
    words = [row["instance"], row["method"], row["task"], f"seed{row['seed']}"]
    plain = [re.sub(r"[^A-Za-z0-9]+", "-", word).strip("-")[:_LONGEST_WORD] for word in words]
    return "_".join([*plain, short_hash(repr([*words, row["digest"]]))[:8]]) + f".{extension}.xz"


def _attempt(trial: Trial, worker: Worker) -> _Benchmark | ClauseworkError:
    job: Job[Any] = trial.question.job
    request = replace(job.request, max_conflicts=None, threads=1)
    work = partial(_benchmark, trial.method, trial.puzzle)
    try:
        found = run_stoppably(replace(job, function=partial(work, True), request=request), worker)
        if found.value is None:  # a formula without an answer is a benchmark all the same
            request = replace(request, timeout=max(_timeout(trial), DEFAULT_TIMEOUT))
            job = replace(job, function=partial(work, False), request=request)
            found = run_stoppably(job, worker)
    except ClauseworkError as error:
        return error
    return found.value or Unsupported(f"it could not be built ({found.stopped})")


def _benchmark(method: Any, puzzle: object, with_answer: bool, run: Run) -> _Benchmark:
    posed, remarks = Posed(method, puzzle, run), []
    if run.request.task == "unique" and with_answer:
        posed.exclude_first_solution()
    elif run.request.task == "unique":
        remarks.append("no solution is excluded: the limits did not suffice to find a first one")
    with run.suspended():
        text = posed_text(posed, puzzle, usual_format(method, optimises(puzzle)), remarks)
        run.progress(benchmark := _Benchmark(lzma.compress(text.encode())))
    if not with_answer:
        return benchmark
    if (cost := posed.least_cost()) is None:
        expected = answer = "UNSAT"
    elif optimises(puzzle):
        expected, answer = str(cost - posed.offset), f"cost {cost}"
    else:
        expected = answer = "SAT"
    if optimises(puzzle) and posed.excluded is not None:
        # An encoding may rule out solutions that cannot be optimal, so the next best may differ.
        optimum = rules.cost(posed.puzzle, posed.excluded)
        answer = f"{'a' if cost == optimum else 'no'} second solution of cost {optimum}"
    return benchmark._replace(expected=expected, answer=answer)


class _Index:
    """The files that are written. An earlier export's stay listed until they are replaced."""

    def __init__(self, folder: Path, trials: Sequence[Trial]) -> None:
        self._folder, self._trials = folder, {trial.labels["file"]: trial for trial in trials}
        self._expected = {
            name: expected
            for name, expected in _earlier(folder).items()
            if name in self._trials and (folder / name).is_file()
        }
        #: By puzzle and whether a solution is excluded, a formula with each answer.
        self._answers: dict[tuple[str, bool], dict[str, str]] = defaultdict(dict)
        self._saved = -math.inf

    def add(self, trial: Trial, benchmark: _Benchmark) -> None:
        row = trial.labels
        save_inside(self._folder, row["file"], benchmark.compressed)
        self._expected[row["file"]] = benchmark.expected
        if benchmark.expected:
            answers = self._answers[row["digest"], row["task"] == "unique"]
            answers.setdefault(benchmark.answer, title_of(row))
        if time.monotonic() - self._saved > _SECONDS_BETWEEN_INDEXES:
            self.save()

    def remove(self, trial: Trial) -> None:
        self._expected.pop(trial.labels["file"], None)

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [
            {**trial.labels, "expected": self._expected[name]}
            for name, trial in self._trials.items()
            if name in self._expected
        ]
        return pd.DataFrame(rows, columns=_COLUMNS)

    def save(self) -> None:
        save_inside(self._folder, INDEX, to_csv(self.frame()).encode(errors="backslashreplace"))
        self._saved = time.monotonic()

    def contradictions(self) -> list[str]:
        return [
            "the formulas disagree: " + ", but ".join(f"{t} has {a}" for a, t in answers.items())
            for answers in self._answers.values()
            if len(answers) > 1
        ]


def _earlier(folder: Path) -> Mapping[str, str]:
    """The expected answers in the folder's index. A file of that name may also be the user's."""
    path = inside(folder, INDEX)
    with suppress(OSError), open(path, encoding="utf-8", errors="replace", newline="") as file:
        if (rows := csv.DictReader(file)).fieldnames != _COLUMNS:
            raise InputError("this is no index of an export; choose another folder", str(path))
        return {row["file"]: row["expected"] for row in rows}
    return {}
