"""This machine, making runs on it, and turning each outcome into the columns of its row."""

import os
import platform
import subprocess
from collections.abc import Generator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from clausework.errors import InputError
from clausework.experiments.planning.fingerprint import installed, short_hash
from clausework.experiments.planning.plan import Row, Trial
from clausework.experiments.planning.staleness import as_column
from clausework.experiments.privacy import is_telling, machine_label, without_paths
from clausework.methods.execution import Question
from clausework.methods.outcome import Outcome, Status, format_count
from clausework.methods.plugins import users_code
from clausework.methods.recorder import Recorder
from clausework.puzzles import rules
from clausework.puzzles.conventions import Convention
from clausework.puzzles.rules import optimises
from clausework.user_code import folders_of, scopes_of
from clausework.worker import system
from clausework.worker.client import Worker
from clausework.worker.lanes import in_lanes

_LIBRARIES = ("clausework", "pysat", "z3", "numba", "numpy")
#: The reasons for `unknown` that are a status of their own in a row.
LIMITS = ("timeout", "memout", "exhausted")


@cache
def host_and_cpu() -> tuple[str, str]:
    return platform.node(), system.cpu_model()


def machine(host: str, cpu: str) -> dict[str, str]:
    """The columns that say where a run was made."""
    return {"host": machine_label(host), "cpu": cpu}


def environment() -> dict[str, Any]:
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        **machine(*host_and_cpu()),
        "cores": system.cores(),
        "system": platform.platform(),
        "python": platform.python_version(),
        **{library: installed(library) for library in _LIBRARIES},
        "commit": _commit(),
    }


def _commit() -> str | None:
    """That of Clausework itself, when it runs from a checkout."""
    root = Path(__file__).parents[3]
    if not (root / ".git").exists():
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    with suppress(OSError):
        return subprocess.run(command, cwd=root, capture_output=True, text=True).stdout.strip()
    return None


_OUR_WORDS = ("status", "ran", "solution", "count", "at_least", "no_effect")


def measure(question: Question, worker: Worker) -> Row:
    """What one run gave, as JSON values."""
    return row_of(question, worker.reports(question.job)) | machine(*host_and_cpu())


def row_of(question: Question, reports: Generator[tuple[str, Any], None, None]) -> Row:
    recorder = Recorder(question)
    try:
        row = _columns(recorder.outcome_after(reports))
    except (InputError, OSError):
        raise
    except Exception as error:  # what a method reported is beyond even the checker
        row = {"status": "error", "reason": f"{type(error).__name__}: {error}"}
    code, inputs = users_code(question.method), recorder.inputs
    read = {*inputs, *(key for scope in scopes_of(code) for key in scope.inputs)}
    for name, text in row.items():
        if isinstance(text, str) and name not in _OUR_WORDS:
            row[name] = _without_values(without_paths(text, folders_of(code)), read)
    if code and row["status"] == "error" and "unknown" in row.get("reason", ""):
        inputs["names", ""] = None  # it may have asked for something that is registered later
    return row | {"loaded": as_column(inputs, code)} if inputs else row


def _without_values(text: str, inputs: set[tuple[str, str]]) -> str:
    """A message may quote a variable that the run read, or that its plug-in read before."""
    for name, value in os.environ.items():
        if value in text and is_telling(name, value, ("variable", name) in inputs):
            text = text.replace(value, f"${name}")
    return text


def _columns(outcome: Outcome) -> Row:
    at_limit = outcome.status == Status.UNKNOWN and outcome.reason in LIMITS
    row = {
        **{k: v for k, v in outcome.learnt.items() if isinstance(v, bool | int | float | str)},
        **outcome.stats,
        **_solution_columns(outcome),
        "status": outcome.reason if at_limit else str(outcome.status),
        "reason": None if at_limit else outcome.reason,
        "ran": outcome.method,
        "count": outcome.count,
        "encode_seconds": round(outcome.seconds.encode, 7),
        "solve_seconds": round(outcome.seconds.solve, 7),
        "total_seconds": round(outcome.seconds.total, 7),
        "cpu_seconds": outcome.cpu_seconds and round(outcome.cpu_seconds, 7),
        "peak_memory_mb": outcome.peak_memory_mb and round(outcome.peak_memory_mb, 2),
    }
    for name in ("count", "at_least"):
        if row.get(name) is not None:
            row[name] = format_count(row[name])
    return {name: value for name, value in row.items() if value is not None}


def _solution_columns(outcome: Outcome) -> Row:
    if not outcome.solutions:
        return {}
    puzzle, first = outcome.puzzle, outcome.solutions[0]
    plain = type(first).from_json(first.to_json())  # whatever sequences the method built it from
    return {
        **plain.measures(),
        "cost": rules.cost(puzzle, plain) if optimises(puzzle) else None,
        "checked": outcome.learnt.get("checked", len(outcome.solutions)),
        "solution": short_hash(repr(Convention(puzzle).identity(plain))),
    }


def measure_here(trials: Sequence[Trial], jobs: int) -> Generator[tuple[Trial, Row], None, None]:
    """Each trial with its result, as it ends. Leaving early kills those that are under way."""
    # No run starts before the last one is in the journal, so a kill costs one a lane.
    return in_lanes(trials, lambda trial, worker: measure(trial.question, worker), jobs)
