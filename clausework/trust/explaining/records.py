"""What a search leaves in a folder. CaDiCaL can only be killed, so files are what outlives it.

The LRAT trace is read forwards for what was learnt, and backwards for what was needed.
A line is `NUMBER LITERAL... 0 HINT... 0`, or a deletion. Only nine bytes a clause are kept of it.
"""

import io
import pickle
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from clausework.encodings.decoder import Board
from clausework.encodings.formula import Group
from clausework.solvers.engines.lrat import Numbering

_BLOCK_BYTES = 1 << 20
#: A clause that follows from fewer, units aside, was simplified or resolved, and not learnt.
_LEARNT_FROM = 3


@dataclass(frozen=True)
class Search:
    """A formula, and how the solver got it."""

    #: What a model would be, such as `a second solution`.
    goal: str
    groups: list[Group]
    board: Board | None
    #: These two have an item for each variable, from 1: its block's name, or None without one,
    #: and the literal that the solver knows it as.
    blocks: list[str | None]
    known_as: list[int]
    #: The indices of the clauses, in the order in which the solver got them.
    order: Sequence[int]


@dataclass(frozen=True)
class Record:
    """The files of one search. Whenever it is stopped, a search's file has a trace beside it."""

    folder: Path
    number: int

    @property
    def trace(self) -> Path:
        return self.folder / f"{self.number}.lrat"

    @property
    def _search(self) -> Path:
        return self.trace.with_suffix(".search")

    def write(self, search: Search) -> None:
        self.trace.touch()
        unfinished = self.trace.with_suffix(".part")
        unfinished.write_bytes(pickle.dumps(search))
        unfinished.rename(self._search)

    def read(self) -> Search:
        search: Search = pickle.loads(self._search.read_bytes())
        return search

    def delete(self) -> None:
        self._search.unlink()
        self.trace.unlink()


def records_in(folder: Path) -> list[Record]:
    """From the shortest trace to the longest."""
    found = (Record(folder, int(path.stem)) for path in folder.glob("*.search"))
    return sorted(found, key=lambda record: (record.trace.stat().st_size, record.number))


class Reading(NamedTuple):
    learnt_clauses: int
    #: How often each variable occurs in them.
    occurrences: Counter[int]
    #: The formula's clauses, from 1, on which the empty clause rests; None if it was not reached.
    needed: list[int] | None


def read_trace(trace: IO[bytes], are_units: bytes) -> Reading:
    """`are_units` has a byte for each clause that the solver was given."""
    numbering, is_unit = Numbering(len(are_units)), bytearray(b"\0" + are_units)
    learnt_clauses, needed = 0, None
    literals: Counter[bytes] = Counter()
    for line in trace:
        if not line.endswith(b" 0\n"):  # the solver was killed as it wrote
            break
        if b"d" in line:
            continue
        clause, _, hints = line.partition(b" 0 ")
        number, *words = clause.split()
        numbering.derive(number)
        is_unit.append(len(words) == 1)
        # Hints start with the units, so the last few say how many others there are.
        last = hints.rsplit(None, _LEARNT_FROM + 1)[-_LEARNT_FROM - 1 : -1]
        if words and len(last) == _LEARNT_FROM and not is_unit[numbering(last[0])]:
            learnt_clauses += 1
            literals.update(words)
        if not words:
            needed = sorted(map(numbering, _cone(trace, trace.tell(), number)))
            break
    occurrences: Counter[int] = Counter()
    for word, count in literals.items():
        occurrences[abs(int(word))] += count
    return Reading(learnt_clauses, occurrences, needed)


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
