"""LRAT traces of PySAT's CaDiCaL: each learnt clause, with the clauses from which it follows."""

import os
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import IO, Any, NamedTuple

#: The versions that can write one.
TRACERS = ("cadical195", "cadical300")
#: CaDiCaL takes these only from the environment, since PySAT opens the proof as it constructs it.
_TRACING = {"CADICAL_LRAT": "1", "CADICAL_BINARY": "0"}

#: The options that would change the format of a trace.
FORMAT_OPTIONS = ("binary", "externallrat", "frat", "idrup", "lidrup", "lrat", "veripb")


class Derived(NamedTuple):
    """Clauses are numbered from 1: the formula's in their order, then the derived ones."""

    number: int
    literals: list[int]
    hints: list[int]


class Deleted(NamedTuple):
    numbers: list[int]


class Numbering:
    """From CaDiCaL's numbers for clauses to those of `Derived`.

    CaDiCaL simplifies clauses as they arrive, so what it derives is numbered in among them.
    """

    def __init__(self, clause_count: int) -> None:
        self._clause_count = clause_count
        self._derived = array("q")

    def derive(self, word: bytes) -> int:
        """Take note of the next derived clause, and give its number."""
        self._derived.append(int(word))
        return self._clause_count + len(self._derived)

    def __call__(self, word: bytes) -> int:
        earlier = bisect_left(self._derived, number := int(word))
        if earlier < len(self._derived) and self._derived[earlier] == number:
            return self._clause_count + earlier + 1
        return number - earlier


def tracing_solver(engine: str = TRACERS[0], trace: IO[bytes] | None = None) -> Any:
    """A PySAT solver for `trace_of`. `steps` needs it to get all clauses before it solves.

    It writes into `trace`, and closes that in the end, or else into a file without a name.
    """
    import pysolvers
    from pysat.solvers import Solver

    before = {name: os.environ.get(name) for name in _TRACING}
    os.environ.update(_TRACING)
    try:
        solver = Solver(name=engine, with_proof=trace is None)
        if trace is not None:
            inner = solver.solver
            inner.prfile = trace
            inner.prfp = getattr(pysolvers, f"{engine}_tracepr")(inner.cadical, trace)
        return solver
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


def flush(solver: Any) -> None:
    import pysolvers

    pysolvers.flushpr(solver.solver.prfp)


def note_failed_assumption(solver: Any, clause_count: int) -> None:
    """For `derivations`: CaDiCaL has just spent a number on a clause that it does not write."""
    flush(solver)
    os.write(solver.solver.prfile.fileno(), b"%d skip 0\n" % clause_count)


def derivations(trace: Iterable[bytes], numbering: Numbering) -> Iterator[bytes]:
    """The lines that derive a clause, up to the empty one. Clauses may come between searches."""
    numbers = 0
    for line in takewhile(lambda line: line.endswith(b" 0\n"), trace):
        first, second, _ = line.split(b" ", 2)
        if second == b"d":
            continue
        numbers += 1
        if second == b"skip":
            numbering.derive(b"%d" % (int(first) + numbers))
            continue
        numbering.derive(first)
        yield line
        if second == b"0":
            return


def trace_of(solver: Any) -> IO[bytes]:
    """What it has written so far. PySAT's own `get_proof` reads only DRAT."""
    flush(solver)
    trace: IO[bytes] = solver.solver.prfile
    trace.seek(0)
    return trace


def steps(trace: Iterable[bytes], clause_count: int) -> Iterator[Derived | Deleted]:
    """The steps up to the empty clause, for a formula of that many clauses."""
    renumbered = Numbering(clause_count)
    for line in trace:
        if not line.endswith(b" 0\n"):  # the solver was killed as it wrote
            return
        first, *words, _ = line.split()
        if words[0] == b"d":
            yield Deleted(list(map(renumbered, words[1:])))
            continue
        number = renumbered.derive(first)
        end = words.index(b"0")
        hints = list(map(renumbered, words[end + 1 :]))
        yield Derived(number, list(map(int, words[:end])), hints)
        if end == 0:
            return
