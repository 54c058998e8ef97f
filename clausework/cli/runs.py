"""Experiments for people and for scripts: the progress bar, and tables of runs."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from typer import Exit

from clausework.console.printing import EXIT_UNDECIDED, print_json
from clausework.console.progress import progress_bar
from clausework.errors import Interrupted
from clausework.methods.outcome import format_count

if TYPE_CHECKING:
    import pandas as pd

_MOST_PLANNED_ROWS = 200


def conduct(
    produce: Callable[[Any], "pd.DataFrame"], show: Callable[["pd.DataFrame"], None]
) -> None:
    """Show the runs, also when they disagree or Ctrl-C stopped them, and only then fail."""
    from clausework.experiments.running.runner import Disagreement

    try:
        with progress_bar("runs") as progress:
            runs = produce(progress)
    except Disagreement as disagreement:
        show(disagreement.runs)
        sys.stdout.flush()
        raise
    except Interrupted as stop:
        show(stop.outcome)
        print(
            "clausework: interrupted; in a result folder, the same command resumes", file=sys.stderr
        )
        raise Exit(EXIT_UNDECIDED) from None
    show(runs)


def print_rows(runs: "pd.DataFrame") -> None:
    """Counts are decimal strings, as everywhere."""
    from clausework.experiments.reporting.results import COUNTS

    rows = runs.astype(object).where(runs.notna(), None).to_dict("records")
    for row in rows:
        row.update({name: format_count(row[name]) for name in COUNTS if row.get(name) is not None})
    print_json(rows)


def print_runs(runs: "pd.DataFrame") -> None:
    from clausework.experiments.reporting.remarks import delay_notes
    from clausework.experiments.reporting.rendering import to_text
    from clausework.experiments.reporting.results import brief

    table = brief(runs)
    table.attrs["delay_notes"] = delay_notes(runs)
    print(to_text(table))
    if runs.duplicated(["family", "method"]).any():
        print()
        print_summary(runs)


def print_summary(runs: "pd.DataFrame") -> None:
    from clausework.experiments.reporting.rendering import to_text
    from clausework.experiments.tables import summary

    if not runs.empty:
        print(to_text(summary(runs)))


def print_plan(runs: "pd.DataFrame", jobs: int) -> None:
    from datetime import timedelta

    from clausework.experiments.reporting.rendering import to_text
    from clausework.experiments.reporting.results import brief

    pending = runs[runs["status"] == "pending"].drop_duplicates("run")
    if len(pending):
        print(to_text(brief(pending.head(_MOST_PLANNED_ROWS)).drop(columns="status")))
    if len(pending) > _MOST_PLANNED_ROWS:
        print(f"and {len(pending) - _MOST_PLANNED_ROWS:,} more; --json lists all")
    print(f"\n{len(runs):,} runs, {len(pending):,} of them to make")
    limits = pending["timeout"].to_numpy()
    # The last run to start may do so when all the others have been shared out.
    seconds = (limits.sum() + (jobs - 1) * limits.max(initial=0)) / jobs
    is_bounded = seconds < timedelta.max.total_seconds()
    worst = f"{timedelta(seconds=round(seconds))} ({seconds:,.0f} s)" if is_bounded else "no limit"
    print(f"worst case with --jobs {jobs}: {worst}")
