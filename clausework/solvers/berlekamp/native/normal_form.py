"""Telling equivalent boards apart from others, for the search for the covering radius.

Two boards are equivalent if switches and a reordering of rows and of columns turn one into the
other. A board of d <= 16 rows and n <= 64 columns is held as its row words or its column words.
Soundness needs only that a key is an invariant, and that a normal form is an equivalent board. A
collision of hashes, or too many ties, merely lets a class be searched twice.
"""

from typing import Any, NamedTuple

import numpy as np

from clausework.solvers.kernels import inlined, kernel, popcount

MAX_ROWS, MAX_COLUMNS = 16, 64
_MOST_TIES = 128


class Workspace(NamedTuple):
    keys: Any
    pairs: Any
    #: Two generations of tied orderings: their column words, first row and rows used so far.
    words: Any
    first: Any
    used: Any


def workspace(n: int) -> Workspace:
    keys, pairs = np.zeros(MAX_ROWS, np.int64), np.zeros((MAX_ROWS, MAX_ROWS), np.int64)
    first, used = np.zeros((2, 2, _MOST_TIES + 1), np.int64)
    return Workspace(keys, pairs, np.zeros((2, _MOST_TIES + 1, n), np.int64), first, used)


@inlined
def _mixed(value: int) -> int:
    value = (value + 0x632BE59BD9B4E019) * 0x2545F4914F6CDD1D
    return (value ^ value >> 29) * 0x5851F42D4C957F2D >> 7


@inlined
def overlap(word: int, n: int) -> int:
    """The magnitude of the inner product of the rows whose XOR this is. No switch changes it."""
    return int(abs(n - 2 * popcount(word)))


@kernel
def find_keys(rows: Any, d: int, n: int, work: Workspace) -> None:
    """Give each row an invariant: its squared overlaps, then a hash of its sets of four rows."""
    keys, pairs = work.keys, work.pairs
    for i in range(d):
        keys[i] = 0
        for j in range(d):
            pairs[i, j] = _mixed(overlap(rows[i] ^ rows[j], n))
            keys[i] += pairs[i, j]
    for i in range(d):
        for j in range(i):
            for k in range(j):
                three, sides = rows[i] ^ rows[j] ^ rows[k], pairs[i, j] + pairs[i, k] + pairs[j, k]
                together = 0
                for last in range(k):
                    edges = sides + pairs[i, last] + pairs[j, last] + pairs[k, last]
                    mark = _mixed(edges + overlap(three ^ rows[last], n))
                    keys[last] += mark
                    together += mark
                keys[i] += together
                keys[j] += together
                keys[k] += together
    for i in range(d):
        squares = 0
        for j in range(d):
            squares += overlap(rows[i] ^ rows[j], n) ** 2
        keys[i] = squares << 40 | keys[i] & (1 << 40) - 1


@kernel
def normalise(rows: Any, d: int, work: Workspace, columns: Any) -> None:
    """Write the sorted column words of a normal form, in which row 0 is dark. Needs the keys.

    Rows are taken by falling key. Among tied rows, and the two signs of each, those go on that give
    the columns so far the least hash.
    """
    keys, words, first, used = work.keys, work.words, work.first, work.used
    n, ties = len(columns), 1
    used[0, 0] = 0
    for column in range(n):
        words[0, 0, column] = 0
    for position in range(d):
        old, new, key, kept, least = position & 1, 1 - (position & 1), -1, 0, 1 << 62
        for row in range(d):
            if not used[old, 0] >> row & 1:
                key = max(key, keys[row])
        for tie in range(ties):
            for row in range(d):
                if keys[row] != key or used[old, tie] >> row & 1:
                    continue
                reference = first[old, tie] if position else rows[row]
                for sign in range(2 if position else 1):
                    bulbs, mark = rows[row] ^ reference ^ -sign, 0
                    for column in range(n):
                        word = words[old, tie, column] | (bulbs >> column & 1) << position
                        words[new, kept, column] = word
                        mark += _mixed(word) >> 2
                    if mark < least:
                        for column in range(n):
                            words[new, 0, column] = words[new, kept, column]
                        kept, least = 0, mark
                    if mark == least and kept < _MOST_TIES:
                        first[new, kept], used[new, kept] = reference, used[old, tie] | 1 << row
                        kept += 1
        ties = kept
    for column in range(n):
        word, place = words[d & 1, 0, column], column
        while place > 0 and columns[place - 1] > word:
            columns[place] = columns[place - 1]
            place -= 1
        columns[place] = word
