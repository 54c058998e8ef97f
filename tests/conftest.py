import os
import signal
import tempfile

import pytest
from hypothesis import settings

from clausework.registry import register_only
from tests.support.data import DATA

pytest.register_assert_rewrite("tests.support.running", "tests.support.processes")

# With a local copy named, even one that is absent, no test can download a corpus.
os.environ["CLAUSEWORK_DATA"] = str(DATA)

# The key of a result folder's digests is not the developer's own.
os.environ["XDG_STATE_HOME"] = (_STATE := tempfile.TemporaryDirectory(prefix="state-")).name

# A shell starts background jobs with Ctrl-C ignored, which commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", max_examples=50, deadline=None, derandomize=True)
settings.load_profile("quick")


def pytest_ignore_collect(collection_path):
    """Looking for docstring examples would import plug-ins, which register themselves."""
    if collection_path.suffix == ".py" and not collection_path.name.startswith("test_"):
        return True
    return None


@pytest.fixture(autouse=True)
def _forget_what_a_test_registers():
    yield
    register_only(())


@pytest.fixture
def without_report(monkeypatch):
    """Drawing plots takes far longer than these runs do."""
    monkeypatch.setattr("clausework.experiments.reporting.report.write_report", lambda *_: None)
