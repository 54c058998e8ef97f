"""No module of these packages imports itself by way of others, not even inside a function."""

from graphlib import TopologicalSorter

from tests.support.data import ROOT
from tests.test_layers import files, imports


def test_imports_make_no_circle():
    paths = [path for package in ("experiments", "cli", "console") for path in files(package)]
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in paths}
    graph = {
        module: {m for name in imports(path) for m in (name, name.rpartition(".")[0])} - {module}
        for module, path in modules.items()
    }
    assert set(TopologicalSorter(graph).static_order()) >= modules.keys()
