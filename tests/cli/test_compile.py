"""`clausework compile`."""

import json
import sys

import pytest

from clausework.cli.commands.installation import compile_kernels
from clausework.errors import InputError
from clausework.methods.names import algorithms
from clausework.puzzles.families import family_names
from clausework.solvers import kernel_cache, kernels
from tests.support.running import ENVIRONMENT, cli

_ONE_MODULE = "clausework.solvers.nonogram.native.compiled"


def test_it_knows_every_module_of_kernels_that_a_method_needs():
    known = set(kernels.kernel_modules())
    methods = [method for name in family_names() for method in algorithms(name).values()]
    needed = {name for method in methods for name in method.needs}
    assert {name for name in needed if hasattr(sys.modules.get(name), "warm_up")} <= known
    assert _ONE_MODULE in known


def test_it_reports_each_module_and_fails_if_nothing_can_be_kept(monkeypatch, capsys):
    monkeypatch.setattr(kernels, "kernel_modules", lambda: [_ONE_MODULE])
    monkeypatch.setattr(kernel_cache, "unkept", set())
    compile_kernels(as_json=True)
    assert list(json.loads(capsys.readouterr().out)["seconds"]) == [_ONE_MODULE]
    kernel_cache.unkept.add("probe")
    with pytest.raises(InputError, match="NUMBA_CACHE_DIR"):
        compile_kernels()


@pytest.mark.parametrize(
    "arguments", [["compile"], ["solve", "example:berlekamp", "--method", "native/enumerate"]]
)
def test_without_the_compiler_the_variable_is_named(arguments, monkeypatch):
    monkeypatch.setitem(ENVIRONMENT, "NUMBA_DISABLE_JIT", "1")
    done = cli(*arguments)
    assert (done.returncode, "unset NUMBA_DISABLE_JIT" in done.stderr) == (2, True)
