"""What a user's class or solver imports inside a function."""

import builtins
import sys
from pathlib import Path

import pytest

import clausework
from clausework.experiments.running.runner import Disagreement
from clausework.methods.names import resolve
from clausework.worker.run import Run

LATE_CHECKER = (
    "        if len(chosen) != self.n:",
    "        import rules\n\n        if rules.broken:",
)


def test_a_checker_finds_its_helper_and_an_edit_to_that_reruns(plug):
    Path("rules.py").write_text("broken = False")
    plug("queens", "", *LATE_CHECKER)
    assert clausework.solve(clausework.generate("queens", n=4)).status == "solved"
    assert "rules" not in sys.modules
    Path("spec.toml").write_text(
        'plugins = ["queens.py"]\nmethods = ["sat/direct"]\n'
        '[[instances]]\ngenerate = "queens"\nn = 4'
    )
    assert list(clausework.run("spec.toml")["status"]) == ["solved"]
    Path("rules.py").write_text("broken = True")
    with pytest.raises(Disagreement, match="the checker rejected"):
        clausework.run("spec.toml")


@pytest.mark.parametrize("importer", ["import numba", "from kernels import numba"])
def test_numba_imported_by_a_solver_compiles_off_the_clock(plug, importer):
    Path("kernels.py").write_text("import numba")
    plug(
        "queens",
        f"""
@solver("queens", "compiled")
def compiled(puzzle, run):
    import sys

    def is_clock_stopped():
        return run.seconds == run.seconds

    class Witness:
        def find_spec(self, name, *rest):
            if name == "numba.core":
                run.stats(importing=is_clock_stopped())

    sys.meta_path.insert(0, Witness())
    {importer}

    @numba.extending.intrinsic
    def less_one(context, n):
        run.stats(compiling=is_clock_stopped())
        return n(n), lambda _, builder, signature, given: builder.sub(*given, given[0].type(1))

    column = numba.njit(lambda n: less_one(n))(puzzle.n)
    run.stats(searching=is_clock_stopped())
    yield [(0, column)]
""",
    )
    runs = clausework.compare([clausework.generate("queens", n=1)], ["native/compiled"])
    assert runs.loc[0, ["status", "importing", "compiling", "searching"]].tolist() == [
        "solved",
        1,
        1,
        0,
    ]


def test_a_solver_that_is_not_run_to_its_end_leaves_imports_as_they_were():
    @clausework.solver("nonogram", "endless")
    def endless(puzzle, run):
        while True:
            yield [[1]]

    usual, method = builtins.__import__, resolve("native/endless", "nonogram")
    listings = [method.solutions(clausework.Nonogram([[1]], [[1]]), Run()) for _ in range(2)]
    for step in (next, next, lambda listing: listing.close()):
        for listing in listings:
            step(listing)
            assert builtins.__import__ is usual
