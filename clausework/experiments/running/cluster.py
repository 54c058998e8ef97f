"""Making runs on a Dask cluster. A task carries its puzzle and its user's code with it.

A Dask worker only passes the job to a worker of ours and collects the reports. The runner checks
the solutions.
"""

import itertools
import os
import pickle
import threading
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from clausework.errors import InputError, Undecided
from clausework.experiments.planning.fingerprint import as_installed_here, what_changed
from clausework.experiments.planning.plan import Row, Trial
from clausework.experiments.running.measuring import host_and_cpu, machine, row_of
from clausework.methods.recorder import DASK_WORKERS_DIED
from clausework.worker.client import Pool, Worker
from clausework.worker.shipping import Surroundings, pickled_job

#: Enough to keep a large cluster busy, and to make an adaptive one grow.
_TASKS_AT_A_TIME = 2000
_CONNECT_SECONDS = 10
_IDLE_SECONDS = 2.0
_WATCH_SECONDS = 0.25
#: A run has these of its node, and all other variables of the runner.
_OF_THE_NODE = ("PATH", "LD_LIBRARY_PATH", "HOME", "TMPDIR", "CUDA_VISIBLE_DEVICES")
_Reports = list[tuple[str, bytes]]


def measure_on_cluster(
    trials: Sequence[Trial], code: Mapping[str, Mapping[str, dict[str, str]]], scheduler: Any
) -> Generator[tuple[Trial, Row], None, None]:
    """Each trial with its result, as it ends. Dask repeats the runs of a worker that dies."""
    with _connected(scheduler) as client:
        from distributed import as_completed

        sent: dict[Any, Trial] = {}
        study = uuid4().hex
        upcoming, ending = iter(trials), as_completed(loop=client.loop)

        def send(how_many: int) -> None:
            for trial in itertools.islice(upcoming, how_many):
                parts = code[trial.method.family][trial.method.name]
                job, key = trial.question.job, f"clausework-{uuid4().hex}"
                runner = pickle.dumps(Surroundings.here() if job.code else None)
                future = client.submit(_task, pickled_job(job), runner, parts, study, key=key)
                sent[future] = trial
                ending.add(future)

        try:
            send(_TASKS_AT_A_TIME)
            for future in ending:
                trial = sent.pop(future)
                yield trial, _result(trial, future)
                future.release()
                send(1)
        finally:
            for future in sent:
                future.release()


@contextmanager
def _connected(scheduler: Any) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: pip install '.[dask]' in a clone") from None
    if isinstance(scheduler, Client):
        yield scheduler
        return
    if is_address := isinstance(scheduler, str):
        _require_credentials(scheduler)
    try:  # a cluster object brings its own certificates
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        name = f"the scheduler {scheduler}" if is_address else "the cluster"
        raise InputError(f"cannot reach {name}: {error}") from None
    with client:
        yield client


def _require_credentials(address: str) -> None:
    import dask

    if address.startswith("tls://") and not dask.config.get(
        "distributed.comm.tls.client.cert", None
    ):
        raise InputError(
            f"the scheduler {address} needs a certificate: name it in Dask's configuration under "
            "distributed.comm.tls, or in Python pass the cluster itself as the scheduler"
        )


def _result(trial: Trial, future: Any) -> Row:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    try:
        reports, node = future.result()
    except KilledWorker:
        return {"status": "error", "reason": DASK_WORKERS_DIED}
    except (CancelledError, OSError):
        raise Undecided("the cluster was lost; the same command resumes") from None
    except ImportError as error:
        raise InputError(f"a Dask worker lacks a package: {error}") from None
    decoded = ((kind, pickle.loads(payload)) for kind, payload in reports)
    return row_of(trial.question, decoded) | machine(*node)


class _Workers(Pool):
    """Those of one Dask worker. They outlast a task, but neither its experiment nor a pause."""

    _closer: threading.Timer | None = None
    #: What a worker has imported for one experiment may be outdated in the next.
    study = ""

    def close_when_idle(self) -> None:
        if self._closer is not None:
            self._closer.cancel()
        self._closer = closer = threading.Timer(_IDLE_SECONDS, self.close)
        closer.daemon = True
        closer.start()


_WORKERS = _Workers()


def _task(
    job: bytes, runner: bytes, parts: dict[str, str], study: str
) -> tuple[_Reports, tuple[str, str]]:
    if (here := as_installed_here(parts)) != parts:
        raise InputError(f"a Dask worker has other software than this: {what_changed(parts, here)}")
    surroundings = Surroundings.here()
    if theirs := pickle.loads(runner):
        own = {name: os.environ[name] for name in _OF_THE_NODE if name in os.environ}
        surroundings = surroundings._replace(folder=theirs.folder, variables=theirs.variables | own)
    if _WORKERS.study != study:
        _WORKERS.study = study
        _WORKERS.close()
    try:
        with _WORKERS.worker() as worker, _stopped_if_cancelled(worker):
            return worker.pickled_reports(job, surroundings), host_and_cpu()
    finally:
        _WORKERS.close_when_idle()


@contextmanager
def _stopped_if_cancelled(worker: Worker) -> Iterator[None]:
    """Dask cannot interrupt a task whose client is gone, so the task looks for itself."""
    from distributed import get_worker

    host, over = get_worker(), threading.Event()
    state = host.state.tasks[host.get_current_task()]

    def watch() -> None:
        while not over.wait(_WATCH_SECONDS):
            if state.state == "cancelled":
                worker.stop()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        over.set()
