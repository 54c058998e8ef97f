"""Debian's Sat4j and clasp open what we write, and we read what they print."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

import clausework
from clausework import Berlekamp, InputError
from clausework.puzzles.dimacs import Dimacs
from tests.support.data import ROOT
from tests.support.oracles import berlekamp
from tests.support.running import run_here

BOARD = Berlekamp(["1001", "0111", "0010"])
#: Variable 3 is only in the objective, and a negative literal there makes a constant.
WEIGHTED = Dimacs(3, [[1, 2]], [[-1], [-2], [3]], [5, 3, 2])
LAUNCHERS = {
    "cnf": "BasicLauncher",
    "opb": "pb.LanceurPseudo2007",
    "wcnf": "maxsat.GenericOptLauncher",
}


def command(program, kind):
    if program == "clasp":
        return [shutil.which("clasp") or pytest.skip("clasp is not installed")]
    system = Path("/usr/share/java")
    for folder in (ROOT / "build/sat4j/usr/share/java", system):  # the first is where CI puts it
        if (jars := [*folder.glob("org.ow2.sat4j.*[a-z].jar")]) and shutil.which("java"):
            path = os.pathsep.join(map(str, [*jars, system / "commons-cli.jar"]))
            return ["java", "-XX:TieredStopAtLevel=1", "-cp", path, f"org.sat4j.{LAUNCHERS[kind]}"]
    return pytest.skip("Sat4j is not installed")


def answer(program, path):
    """The file of all that it prints."""
    with open(printed := path.with_suffix(".out"), "w") as file:
        arguments = [*command(program, path.suffix[1:]), path]
        subprocess.run(arguments, stdout=file, stderr=subprocess.STDOUT, timeout=60)
    return printed


def test_clasp_is_an_engine():
    command("clasp", "cnf")
    assert run_here(Dimacs(2, [[1, 2]]), "sat/as-is/clasp", "count").count == 3


@pytest.mark.parametrize("program", ["sat4j", "clasp"])
class TestEachProgram:
    def test_cnf(self, program, tmp_path):
        named = "example:nonogram", "block-position"
        clausework.encode(*named, path := tmp_path / "f.cnf")
        assert clausework.decode(*named, answer(program, path)).status == "solved"
        assert len(clausework.read(path).show) == 25
        clausework.write(puzzle := Dimacs(3, [[1, 2], [-1]], show=[1]), path)
        assert clausework.decode(puzzle, "as-is", answer(program, path)).status == "solved"

    @pytest.mark.parametrize(("to", "name"), [("opb", "f.opb"), ("wcnf-old", "f.wcnf")])
    def test_optima(self, program, to, name, tmp_path):
        cases = [(BOARD, "per-bulb", berlekamp.optimum(BOARD)), (WEIGHTED, "as-is", 3)]
        for puzzle, encoding, least in cases:
            clausework.encode(puzzle, encoding, path := tmp_path / name, to=to)
            outcome = clausework.decode(puzzle, encoding, answer(program, path))
            assert (outcome.status, puzzle.cost(outcome.solutions[0])) == ("optimal", least)

    def test_a_file_that_it_cannot_parse_is_an_error(self, program, tmp_path, monkeypatch):
        clausework.encode(WEIGHTED, "as-is", path := tmp_path / "f.wcnf")
        with pytest.raises(InputError, match=r"the solver failed: .*(?i:pars)"):
            clausework.decode(WEIGHTED, "as-is", answer(program, path))
        (script := tmp_path / "real").write_text(
            f'#!/bin/sh\nexec {shlex.join(command(program, "wcnf"))} "$@"\n'
        )
        script.chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
        failed = run_here(WEIGHTED, "sat/as-is/maxsat-real", limit=1)
        assert failed.status == "error"
        assert re.search(r"(?i:pars).*format=old", failed.reason)
        outcome = run_here(WEIGHTED, "sat/as-is/maxsat-real:format=old", limit=1)
        assert (outcome.status, outcome.solutions[0].cost) == ("optimal", 3)
