"""The calls that differ between Linux and other systems."""

import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from clausework.errors import ClauseworkError

with suppress(ImportError):  # Windows lacks it, and must get as far as being told so
    import resource

_IS_LINUX = sys.platform == "linux"
#: psutil finds children by reading every process's entry, which is too slow beside a timed run.
#: So it serves only where /proc does not list them.
_HAS_PROC = _IS_LINUX and os.path.exists(f"/proc/self/task/{os.getpid()}/children")
#: How often to look at a run's memory.
MEMORY_POLL_SECONDS = 0.02 if _HAS_PROC else 0.25
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_THREADED_LIBRARIES = ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR", "RAYON")
#: A run finds its own `threads` in these, whatever its caller has.
THREAD_VARIABLES = (*(f"{n}_NUM_THREADS" for n in _THREADED_LIBRARIES), "VECLIB_MAXIMUM_THREADS")


def require_fork() -> None:
    if not hasattr(os, "fork"):
        raise ClauseworkError(
            "Linux or macOS is needed; on Windows, install Clausework inside WSL "
            "(https://learn.microsoft.com/windows/wsl/install)"
        )


def cores() -> int:
    """Those that this process may use, which `taskset` and SLURM narrow."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def allow_threads(threads: int) -> None:
    """Tell the libraries that load from here on, and the programs that start, how many to use."""
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(threads)))


@cache
def _prctl() -> Any:
    if not _IS_LINUX:
        return lambda *arguments: None
    import ctypes

    return ctypes.CDLL(None).prctl


def become_supervisor() -> None:
    """Become the parent of any descendant that loses its own, where that can be done."""
    _prctl()(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    if not _HAS_PROC:
        import psutil  # noqa: F401  (once, and not in every child)


def die_with_parent() -> None:
    """Have the kernel kill this process when its parent dies, where it can."""
    _prctl()(_PR_SET_PDEATHSIG, int(signal.SIGKILL))


def guard_group(last_act: Callable[[], None]) -> None:
    """Kill this process's group when it dies, even if its supervisor dies at the same moment."""
    if os.getpgrp() != os.getpid():
        return
    lifeline, _held_until_death = os.pipe()
    if os.fork() == 0:
        try:
            os.dup2(lifeline, 0)
            os.closerange(1, max(lifeline, _held_until_death) + 256)
            os.read(0, 1)
            last_act()
        finally:
            os.killpg(0, signal.SIGKILL)


def kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group of zombies
        os.killpg(leader, signal.SIGKILL)


def end_orphans() -> float:
    """Kill this process's children, and so in turn those that it adopts. Gives their CPU time."""
    cpu_seconds = 0.0
    tried: set[int] = set()
    while children := set(_children(os.getpid())) - tried:
        tried |= children
        for child in children:
            with suppress(OSError):
                os.kill(child, signal.SIGKILL)
                cpu_seconds += sum(os.wait4(child, 0)[2][:2])
    return cpu_seconds


def _children(pid: int) -> list[int]:
    if not _HAS_PROC:
        return _ask_psutil(pid, lambda process: [child.pid for child in process.children()]) or []
    children: list[int] = []
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with open(f"/proc/{pid}/task/{thread}/children", "rb", 0) as file:
                children += map(int, file.read().split())
    return children


def resident_bytes(pid: int) -> int:
    """The memory that a process holds now; 0 if it is gone."""
    if not _HAS_PROC:
        return _ask_psutil(pid, lambda process: process.memory_info().rss) or 0
    with suppress(OSError, ValueError, IndexError), open(f"/proc/{pid}/statm", "rb", 0) as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return 0


def held_below(ancestor: int, child: int) -> int:
    """The memory of all descendants: `child`'s in full, the others' without what they share."""
    family = _children(ancestor)
    for pid in family:
        family += _children(pid)
    return sum(resident_bytes(pid) if pid == child else _private_bytes(pid) for pid in family)


def _private_bytes(pid: int) -> int:
    """A forked copy seems to hold all that its parent does."""
    with suppress(OSError, ValueError), open(f"/proc/{pid}/smaps_rollup", "rb") as file:
        return 1024 * sum(int(line.split()[1]) for line in file if line.startswith(b"Private_"))
    return resident_bytes(pid)


def _ask_psutil(pid: int, question: Callable[[Any], Any]) -> Any:
    """None if the process is gone."""
    import psutil

    with suppress(psutil.Error):
        return question(psutil.Process(pid))
    return None


def peak_bytes(usage: Any) -> int:
    """`ru_maxrss` is in bytes on macOS, and in KiB elsewhere."""
    return int(usage.ru_maxrss) * (1 if sys.platform == "darwin" else 1024)


def peak_of_programs() -> int:
    """The peak bytes of the programs that this process ran.

    A program inherits its parent's peak, so a peak no higher than ours says nothing, and is 0.
    """
    theirs = resource.getrusage(resource.RUSAGE_CHILDREN)
    is_their_own = theirs.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak_bytes(theirs) if is_their_own else 0


def cpu_seconds() -> float:
    """Of this process, and of the programs that it has waited for."""
    # os.times counts in ticks of 10 ms, so a short program would seem to have only waited.
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def limit_cpu(more_seconds: float | None) -> None:
    """A backstop in case the supervisor is gone: die after so much more CPU time."""
    hard = resource.getrlimit(resource.RLIMIT_CPU)[1]
    soft = hard
    if more_seconds is not None:
        soft = int(min(sum(os.times()[:2]) + more_seconds, 1e9)) + 5
        if hard != resource.RLIM_INFINITY:
            soft = min(soft, hard)
    resource.setrlimit(resource.RLIMIT_CPU, (soft, hard))


def try_lock(descriptor: int) -> bool:
    """Lock a file until it is closed; False if another holds the lock."""
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def cpu_model() -> str:
    import platform
    import subprocess

    with suppress(OSError, StopIteration):
        if sys.platform == "darwin":
            command = ["sysctl", "-n", "machdep.cpu.brand_string"]
            return subprocess.run(command, capture_output=True, text=True).stdout.strip()
        with open("/proc/cpuinfo") as file:
            lines = (line for line in file if line.startswith(("model name", "CPU part")))
            return next(lines).partition(":")[2].strip()
    return platform.processor() or platform.machine()
