"""Whether the repeat of a study gave the answers of the original."""

import logging
from typing import TYPE_CHECKING

from clausework.experiments.journal import Contents
from clausework.experiments.planning.plan import Row, planned_rows, title_of
from clausework.experiments.reporting.agreement import ANSWERED
from clausework.experiments.reporting.results import standing_result
from clausework.puzzles.families import cost_columns

if TYPE_CHECKING:
    import pandas as pd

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
        reason = f": {now['reason']}" if now["status"] in _FAILED and "reason" in now else ""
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
