import os
import signal
import socket

import psutil
import pytest

import clausework
from clausework import InputError
from clausework.experiments.running import cluster
from tests.support.data import ROOT
from tests.support.helpers import WAYS, sizes, write_plugin
from tests.support.processes import pid_in, started, wait_for
from tests.support.rows import journalled
from tests.support.running import ENVIRONMENT

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.usefixtures("without_report")
LOOPBACK = "127.0.0.1"


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """Two worker processes behind TLS, in a folder where none of a test's files are."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("node"))
        local = distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host=LOOPBACK,
            security=True,
            dashboard_address=f"{LOOPBACK}:0",
            worker_dashboard_address=f"{LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
        )
    with local:
        yield local


def test_local_and_dask_runs_give_the_same_rows_though_a_worker_is_killed(spec, lab, dask):
    def kill_a_worker(made, total):
        if made == 5:
            os.kill(dask.workers[0].pid, signal.SIGKILL)

    path = spec(methods=["sat/pictures", "textbook/dp", "sat/raises"], repeats=10)
    local = clausework.run(path, "local")
    remote = clausework.run(path, "dask", scheduler=dask, progress=kill_a_worker)
    varying = [name for name in local if name.endswith(("seconds", "peak_memory_mb", "host"))]
    assert remote.drop(columns=varying).equals(local.drop(columns=varying))
    assert len(journalled(lab / "dask")) == 60
    assert set(remote["host"]) == set(local["host"]) != {socket.gethostname()}


def test_workers_need_neither_a_plug_in_nor_its_helpers(lab, dask):
    (lab / "mine.py").rename("helpers.py")
    (lab / "plugin.py").write_text(
        "import functools, clausework, helpers\n"
        "@functools.cache\ndef chosen(n): return chosen(n - 1) if n else helpers.pictures\n"
        "@clausework.encoding('nonogram', 'far')\ndef far(p, cnf): return chosen(2)(p, cnf)"
    )
    clausework.load_plugin("plugin.py")
    for name in ("plugin.py", "helpers.py"):
        (lab / name).unlink()
    runs = clausework.compare("two.json", "sat/far", task="count", scheduler=dask)
    assert runs["count"].tolist() == [2]


def test_each_plug_in_has_its_own_helpers_as_they_are_now(lab, dask):
    for first in (10, 30):
        names = {f"{side}{n}": way for n, way in enumerate(WAYS) for side in "ab"}
        expected = {name: first + n for n, name in enumerate(names)}
        plugins = [write_plugin(lab / name, way, expected[name]) for name, way in names.items()]
        assert sizes(names, plugins, scheduler=dask) == expected


def test_a_killed_runner_takes_its_remote_run_with_it(spec, lab, dask, monkeypatch):
    plugin = lab / "mine.py"
    plugin.write_text(plugin.read_text().replace('flag=""', f"flag={str(lab / 'flag')!r}"))
    path = spec('[[instances]]\nfiles = "one.json"', methods="sat/hangs", timeout=300)
    for name, pem in (
        ("CA_FILE", "ca_file"),
        ("CLIENT__CERT", "client_cert"),
        ("CLIENT__KEY", "client_key"),
    ):
        (lab / pem).write_text(getattr(dask.security, f"tls_{pem}"))
        monkeypatch.setitem(ENVIRONMENT, f"DASK_DISTRIBUTED__COMM__TLS__{name}", str(lab / pem))
    with started(lab, "run", path, "--scheduler", dask.scheduler_address):
        run = pid_in(lab / "flag")
    wait_for(lambda: not psutil.pid_exists(run), seconds=20)


def test_a_worker_with_another_solver_version_is_refused(spec, dask, monkeypatch):
    monkeypatch.setattr(
        "clausework.experiments.planning.fingerprint._version", lambda package: "0.1"
    )
    with pytest.raises(InputError, match="other software"):
        clausework.run(spec(), "o", scheduler=dask)


def test_a_scheduler_that_does_not_answer_is_one_message(spec, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind((LOOPBACK, 0))
        with pytest.raises(InputError, match="cannot reach the scheduler"):
            clausework.run(spec(), "o", scheduler="tcp://{}:{}".format(*silent.getsockname()))


def test_the_address_alone_does_not_open_the_cluster(spec, dask):
    assert dask.scheduler_address.startswith(f"tls://{LOOPBACK}")
    with pytest.raises(InputError, match="needs a certificate"):
        clausework.run(spec(), "o", scheduler=dask.scheduler_address)


def test_a_remote_run_has_the_runners_variables_and_folder(lab, dask, monkeypatch):
    plugin = write_plugin(lab / "a", "module", 0)
    size = "int(__import__('os').environ['SIZE']) + int(open('more.txt').read())"
    plugin.write_text(plugin.read_text().replace("sizes.N", size))
    (lab / "more.txt").write_text("10")
    for value in (1, 2):
        monkeypatch.setenv("SIZE", str(value))
        assert sizes(["a"], [plugin], scheduler=dask, out="o") == {"a": 10 + value}


def test_an_at_most_one_reaches_the_workers(lab, dask):
    (lab / "none.py").write_text(
        "import clausework\n@clausework.at_most_one('none')\ndef none(cnf, literals): pass"
    )
    clausework.load_plugin("none.py")
    (lab / "none.py").unlink()
    puzzle = clausework.Nonogram([[1]], [[1], [], []])
    methods = ["sat/block-position", "sat/block-position:amo=none"]
    runs = clausework.compare(puzzle, methods, task="encode", scheduler=dask)
    assert runs["clauses"][0] - runs["clauses"][1] == 3


def test_workers_get_a_users_family(lab, dask):
    clausework.load_plugin(ROOT / "examples/cover.py")
    puzzle = clausework.generate("cover", vertices=6)
    runs = clausework.compare(puzzle, task="unique", scheduler=dask)
    assert list(runs["cost"]) == [clausework.solve(puzzle).solutions[0].cost] * 3
