"""From the solver's numbers to the encoding's names, and to places on the board.

A place is a box of cells: top, left, and the negatives of bottom and right. With those signs, the
box around several is their minimum, and their overlap is their maximum.

Boxes meet in their overlap if they have one, and otherwise in the box around them. The decoder
places the solution's variables. Round by round, a clause then lies where its placed variables meet,
and a new variable where its clauses meet. So what depends on a row and a column lies where they
cross, and a block of cells lies on all of them.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clausework.encodings.decoder import Board
from clausework.encodings.formula import Group
from clausework.trust.explaining.records import Search

#: What is further than this from the solution's variables has no place.
_ROUNDS = 24
_MOST_CELLS = 1000 * 1000
_NOWHERE = np.iinfo(np.int32).max


def unit_flags(search: Search) -> bytes:
    """For each clause, in the solver's order, whether it has just one literal."""
    flags = bytes(len(set(clause)) == 1 for clause in chain.from_iterable(search.groups))
    return bytes(map(flags.__getitem__, search.order))


def core_of(search: Search, needed: Collection[int]) -> dict[str, list[list[int]]]:
    """By group, the clauses that have these numbers for the solver.

    A solver uses whichever of two equal clauses it meets first. So a redundant group gets no
    credit for a clause that a required one states too, or states more strongly.
    """
    indices = {search.order[number - 1] for number in needed}
    redundant = {
        index: frozenset(clause)
        for index, group, clause in _indexed(search.groups)
        if group.redundant and index in indices
    }
    containing = defaultdict(list)
    for index, literals in redundant.items():
        for literal in literals:
            containing[literal].append(index)
    core: dict[str, list[list[int]]] = {group.name: [] for group in search.groups}
    for index, group, clause in _indexed([] if not redundant else search.groups):
        if clause and not group.redundant and all(map(containing.__contains__, clause)):
            for weaker in min(map(containing.__getitem__, clause), key=len):
                if weaker in indices and redundant[weaker].issuperset(clause):
                    indices.remove(weaker)
                    indices.add(index)
    for index, group, clause in _indexed(search.groups):
        if index in indices:
            core[group.name].append(clause)
    return core


def _indexed(groups: Sequence[Group]) -> Iterator[tuple[int, Group, list[int]]]:
    clauses = ((group, clause) for group in groups for clause in group)
    return ((index, group, clause) for index, (group, clause) in enumerate(clauses))


def own_variables(search: Search, occurrences: Mapping[int, int]) -> dict[int, int]:
    """Counts by the solver's variables, as counts by the formula's."""
    known_as = enumerate(map(abs, search.known_as), 1)
    return {variable: occurrences[x] for variable, x in known_as if x in occurrences}


def shares(search: Search, occurrences: Mapping[int, int]) -> dict[str, float]:
    """Each block's part of the occurrences, from large to small; nothing if there are none.

    A variable without a name is an auxiliary of the group in which it occurs most.
    """
    if not occurrences:
        return {}
    homes: dict[int, tuple[int, str]] = {}
    unnamed = [variable for variable in occurrences if not search.blocks[variable - 1]]
    for group in search.groups if unnamed else ():
        counts = Counter(map(abs, group.literals))
        for variable in unnamed:
            if counts[variable] > homes.get(variable, (0,))[0]:
                homes[variable] = counts[variable], f"{group.name} (auxiliary)"
    totals = Counter(dict.fromkeys(filter(None, search.blocks), 0))
    for variable, count in occurrences.items():
        totals[search.blocks[variable - 1] or homes.get(variable, (0, "(auxiliary)"))[1]] += count
    return {name: count / totals.total() for name, count in totals.most_common()}


class Heat(NamedTuple):
    rows: Sequence[int]
    columns: Sequence[int]
    #: Each cell's share of the learnt literals. They add up to the share that has a place.
    cells: list[list[float]]


def heat_of(search: Search, occurrences: Mapping[int, int]) -> Heat | None:
    """A literal is spread evenly over its variable's box. None if there is nothing to show."""
    board = search.board
    if board is None or not occurrences or len(board.rows) * len(board.columns) > _MOST_CELLS:
        return None
    boxes = _boxes(search, board)[list(occurrences)]
    counts = np.array(list(occurrences.values())) / sum(occurrences.values())
    if not (placed := _is_local(boxes, board)).any():
        return None
    top, left, bottom, right = (boxes[placed].astype(int) * [1, 1, -1, -1] + [0, 0, 1, 1]).T
    density = counts[placed] / ((bottom - top) * (right - left))
    corners = np.zeros((len(board.rows) + 1, len(board.columns) + 1))
    for rows, columns, sign in (
        (top, left, 1),
        (top, right, -1),
        (bottom, left, -1),
        (bottom, right, 1),
    ):
        np.add.at(corners, (rows, columns), sign * density)
    cells = corners.cumsum(0).cumsum(1)[:-1, :-1].round(12).clip(0) + 0.0
    return Heat(board.rows, board.columns, cells.tolist())


def _is_local(boxes: NDArray[Any], board: Board) -> NDArray[np.bool_]:
    """A variable that lies all over the board says nothing about a place."""
    whole = [0, 0, 1 - len(board.rows), 1 - len(board.columns)]
    return np.asarray((boxes[:, 0] != _NOWHERE) & (boxes != whole).any(1))


def _boxes(search: Search, board: Board) -> NDArray[np.int32]:
    """One for each variable, by its number."""
    boxes = np.full((len(search.blocks) + 1, 4), _NOWHERE, np.int32)
    for literal, row, column in board.places:
        top, bottom = (0, len(board.rows) - 1) if row is None else (row, row)
        left, right = (0, len(board.columns) - 1) if column is None else (column, column)
        boxes[abs(literal)] = np.minimum(boxes[abs(literal)], (top, left, -bottom, -right))
    flat = np.abs(np.concatenate([np.array(group.literals) for group in search.groups]))
    # For each occurrence of a variable, that variable and the index of its clause.
    variables, clauses = flat[flat != 0], np.cumsum(flat == 0, dtype=np.int32)[flat != 0]
    for _ in range(_ROUNDS):
        is_open, is_placed = (
            (boxes[:, 0] == _NOWHERE)[variables],
            _is_local(boxes, board)[variables],
        )
        tying = np.intersect1d(clauses[is_open], clauses[is_placed])
        if not tying.size:
            break
        is_tying = np.isin(clauses, tying)
        sources, targets = is_tying & is_placed, is_tying & is_open
        _, places = _met(clauses[sources], boxes[variables[sources]])
        tied, met = _met(variables[targets], places[np.searchsorted(tying, clauses[targets])])
        boxes[tied] = met
    return boxes


def _met(owners: NDArray[Any], boxes: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The distinct owners in order, and where the boxes of each meet."""
    order = np.argsort(owners, kind="stable")
    distinct, starts = np.unique(owners[order], return_index=True)
    overlap, around = (f.reduceat(boxes[order], starts) for f in (np.maximum, np.minimum))
    do_overlap = (overlap[:, :2] <= -overlap[:, 2:]).all(1, keepdims=True)
    return distinct, np.where(do_overlap, overlap, around)
