"""LRAT traces of PySAT's CaDiCaL: each learnt clause, with the clauses from which it follows.

A line is `NUMBER LITERAL... 0 HINT... 0`, or a deletion. A trace is read forwards for what was
learnt, and backwards for what was needed. Only short clauses are held in memory.
"""

import io
import os
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import IO, Any, NamedTuple

#: The versions that can write one.
TRACERS = ("cadical195", "cadical300")
#: CaDiCaL takes these only from the environment, since PySAT opens the proof as it constructs it.
_TRACING = {"CADICAL_LRAT": "1", "CADICAL_BINARY": "0"}

#: The options that would change the format of a trace.
FORMAT_OPTIONS = ("binary", "externallrat", "frat", "idrup", "lidrup", "lrat", "veripb")

_BLOCK_BYTES = 1 << 20
#: A clause that follows from fewer, units aside, was simplified or resolved, and not learnt.
_LEARNT_FROM = 3
#: The learnt clauses of at most so many literals are kept.
LONGEST_LEMMA = 8


class Numbering:
    """From CaDiCaL's numbers for clauses to ours: from 1 the formula's, then the derived ones.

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

    @property
    def derived(self) -> "array[int]":
        """CaDiCaL's numbers of the derived clauses."""
        return self._derived


def tracing_solver(engine: str = TRACERS[0], trace: IO[bytes] | None = None) -> Any:
    """A PySAT solver that writes a trace. For `read_trace`, give it all clauses before it solves.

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


class Reading(NamedTuple):
    learnt_clauses: int
    #: How often each variable occurs in them.
    occurrences: Counter[int]
    #: How many learnt clauses were derived with each short one, and with each of the formula's.
    lemmas: Counter[tuple[int, ...]]
    uses: list[int]
    #: The formula's clauses, from 1, on which the empty clause rests; None if it was not reached.
    needed: list[int] | None


class _Uses:
    """How often each of CaDiCaL's numbers is a hint. NumPy counts a block of lines at a time."""

    def __init__(self) -> None:
        self._counts, self._waiting = array("q"), bytearray()

    def add(self, hints: bytes) -> None:
        self._waiting += hints
        if len(self._waiting) > _BLOCK_BYTES:
            self.counts(0)

    def counts(self, highest: int) -> Any:
        """By number, at least up to that one."""
        import numpy as np

        numbers = np.fromstring(bytes(self._waiting), np.int64, sep=" ")
        self._waiting.clear()
        missing = int(numbers.max(initial=highest)) + 1 - len(self._counts)
        self._counts.frombytes(bytes(self._counts.itemsize * max(missing, 0)))
        np.add.at(counts := np.frombuffer(self._counts, np.int64), numbers, 1)
        return counts


def read_trace(trace: IO[bytes], are_units: bytes) -> Reading:
    """`are_units` has a byte for each clause that the solver was given."""
    import numpy as np

    numbering, is_unit = Numbering(len(are_units)), bytearray(b"\0" + are_units)
    learnt_clauses, needed, uses = 0, None, _Uses()
    literals: Counter[bytes] = Counter()
    short: list[bytes] = []
    for line in derivations(trace, numbering):
        clause, _, hints = line.partition(b" 0 ")
        number, *words = clause.split()
        is_unit.append(len(words) == 1)
        # Hints start with the units, so the last few say how many others there are.
        last = hints.rsplit(None, _LEARNT_FROM + 1)[-_LEARNT_FROM - 1 : -1]
        if not words:
            needed = sorted(map(numbering, _cone(trace, trace.tell(), number)))
        elif len(last) == _LEARNT_FROM and not is_unit[numbering(last[0])]:
            learnt_clauses += 1
            literals.update(words)
            uses.add(hints)
            if 1 < len(words) <= LONGEST_LEMMA:
                short.append(clause)
    occurrences: Counter[int] = Counter()
    for word, count in literals.items():
        occurrences[abs(int(word))] += count
    counts = uses.counts(max([len(is_unit), *numbering.derived[-1:]]))
    lemmas: Counter[tuple[int, ...]] = Counter()
    for own_number, *lemma in (map(int, clause.split()) for clause in short):
        if counts[own_number]:
            lemmas[tuple(sorted(lemma))] += int(counts[own_number])
    given = np.delete(counts, numbering.derived)[1 : len(are_units) + 1]
    return Reading(learnt_clauses, occurrences, lemmas, given.tolist(), needed)


def _cone(trace: IO[bytes], end: int, empty_clause: bytes) -> set[bytes]:
    """Each derived clause gives way to its hints, until only the formula's own are left."""
    needed = {empty_clause}
    for line in _lines_backwards(trace, end):
        number, _, rest = line.partition(b" ")
        if number in needed and not rest.startswith(b"d"):
            needed.remove(number)
            needed.update(line.partition(b" 0 ")[2].split()[:-1])
    return needed


def _lines_backwards(trace: IO[bytes], end: int) -> Iterator[bytes]:
    unfinished = b""
    while end:
        start = trace.seek(max(0, end - _BLOCK_BYTES), io.SEEK_SET)
        unfinished, *lines = (trace.read(end - start) + unfinished).split(b"\n")
        yield from reversed(lines)
        end = start
    yield unfinished
