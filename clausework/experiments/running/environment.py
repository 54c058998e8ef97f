"""The machine and the software that runs were made with."""

import platform
import subprocess
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from clausework.experiments.planning.fingerprint import installed
from clausework.experiments.privacy import machine_label
from clausework.worker import system

_LIBRARIES = ("clausework", "pysat", "z3", "numba", "numpy")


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
