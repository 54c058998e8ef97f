"""From the solver's numbers to the encoding's names, to patterns, and to places on the board.

A place is a box of cells: top, left, and the negatives of bottom and right. With those signs, the
box around several is their minimum, and their overlap is their maximum.

Boxes meet in their overlap if they have one, and otherwise in the box around them. The decoder
places the solution's variables. Round by round, a clause then lies where its placed variables meet,
and a new variable where its clauses meet. So what depends on a row and a column lies where they
cross, and a block of cells lies on all of them.
"""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate, chain, combinations, compress
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clausework.encodings.decoder import Board
from clausework.encodings.formula import Group
from clausework.trust.explaining.searching import Search, block_of

#: Lemmas have at most so many literals, or as many as it takes to have a few clauses.
_SHORT, _FEWEST_CLAUSES = 3, 20
_MOST_CLAUSES, _MOST_PATTERNS = 2000, 5
#: An offset must hold for so many values of an index, and a constant in twice as many clauses.
_BEYOND_CHANCE = 4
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


def uses_by_group(search: Search, uses: Sequence[int]) -> Counter[str]:
    """How often each group's clauses served to learn one."""
    ends = list(accumulate(group.clauses for group in search.groups))
    totals: Counter[str] = Counter()
    for index, count in zip(search.order, uses, strict=True):
        if count:
            totals[search.groups[bisect_right(ends, index)].name] += count
    return totals


def shares(search: Search, occurrences: Mapping[int, int]) -> dict[str, float]:
    """Each block's part of the occurrences, from large to small; nothing if there are none.

    A variable without a name is an auxiliary of the group in which it occurs most.
    """
    if not occurrences:
        return {}
    homes: dict[int, tuple[int, str]] = {}
    blocks = [name and block_of(name) for name in search.names]
    unnamed = [variable for variable in occurrences if not blocks[variable - 1]]
    for group in search.groups if unnamed else ():
        counts = Counter(map(abs, group.literals))
        for variable in unnamed:
            if counts[variable] > homes.get(variable, (0,))[0]:
                homes[variable] = counts[variable], f"{group.name} (auxiliary)"
    totals = Counter(dict.fromkeys(filter(None, blocks), 0))
    for variable, count in occurrences.items():
        totals[blocks[variable - 1] or homes.get(variable, (0, "(auxiliary)"))[1]] += count
    return {name: count / totals.total() for name, count in totals.most_common()}


class Lemma(NamedTuple):
    """Short learnt clauses of one form. It need not hold for other indices than theirs."""

    pattern: str
    #: How many learnt clauses were derived with one of them.
    uses: int
    clauses: int
    #: One of the most used.
    example: str


class _Literal(NamedTuple):
    block: str
    #: Its name, with `{}` for each index and for an integer's value.
    form: str
    indices: tuple[int | str, ...]


class _Instance(NamedTuple):
    #: Those of all its literals.
    indices: tuple[int | str, ...]
    uses: int


def lemmas_of(search: Search, learnt: Mapping[tuple[int, ...], int]) -> list[Lemma]:
    """The most used patterns among the shortest clauses that have only named variables."""
    ours = {s * x: s * v for v, x in enumerate(search.known_as, 1) for s in (1, -1)}
    named = [
        ([ours[x] for x in clause], uses)
        for clause, uses in learnt.items()
        if all(search.names[abs(ours[x]) - 1] for x in clause)
    ]
    lengths = sorted(len(clause) for clause, _ in named)
    longest = max([_SHORT, *lengths[:_FEWEST_CLAUSES]])
    short = sorted((each for each in named if len(each[0]) <= longest), key=lambda each: -each[1])
    alike = defaultdict(list)
    for clause, uses in short[:_MOST_CLAUSES]:
        literals = [_literal(str(search.names[abs(x) - 1]), x > 0) for x in clause]
        literals.sort(key=lambda x: (x.form, [(isinstance(i, str), i) for i in x.indices]))
        # Equal indices mean something where they have the same place in the same block.
        slots = [(x.block, *placed) for x in literals for placed in enumerate(x.indices)]
        form = " or ".join(literal.form for literal in literals)
        indices = tuple(index for _, _, index in slots)
        alike[form, tuple(map(slots.index, slots))].append(_Instance(indices, uses))
    found: dict[str, Lemma] = {}
    for (form, first_equal), instances in alike.items():
        for same in _by_offset(instances):
            pattern = form.format(*_generalised(same, first_equal))
            known = found.get(pattern, Lemma(pattern, 0, 0, form.format(*same[0].indices)))
            uses = known.uses + sum(each.uses for each in same)
            found[pattern] = known._replace(uses=uses, clauses=known.clauses + len(same))
    return sorted(found.values(), key=lambda lemma: -lemma.uses)[:_MOST_PATTERNS]


def _literal(name: str, holds: bool) -> _Literal:
    """An index is a number, or all that stands between brackets and commas if that has none.

    >>> _literal("start[row 2,left]<=5", False)
    _Literal(block='start', form='start[row {},{}]>{}', indices=(2, 'left', 5))
    """
    block = block_of(name)
    start, rest = block, name[len(block) :]
    if not holds:
        rest, is_integer = re.subn(r"<?=(?=-?\d+$)", lambda m: "!=" if m[0] == "=" else ">", rest)
        start = block if is_integer else f"not {block}"
    pieces = re.split(r"(-?\d+|(?<=[\[,])[^\d\[\],]+(?=[\],]))", rest)
    texts = (re.sub("[{}]", r"\g<0>\g<0>", text) for text in (start + pieces[0], *pieces[2::2]))
    indices = (int(piece) if piece[-1].isdecimal() else piece for piece in pieces[1::2])
    return _Literal(block, "{}".join(texts), tuple(indices))


def _offset(first: int | str, second: int | str) -> int | None:
    if isinstance(first, str) or isinstance(second, str):
        return 0 if first == second else None
    return second - first


def _by_offset(instances: list[_Instance]) -> Iterator[list[_Instance]]:
    """Apart from the others, those that share a difference of two indices, if most do."""
    for a, b in combinations(range(len(instances[0].indices)), 2):
        offsets = [_offset(each.indices[a], each.indices[b]) for each in instances]
        [(offset, count)] = Counter(offsets).most_common(1)
        is_common = offset is not None and len(instances) / 2 < count < len(instances)
        sharing = [each for each, own in zip(instances, offsets, strict=True) if own == offset]
        if is_common and len({each.indices[a] for each in sharing}) >= _BEYOND_CHANCE:
            yield from _by_offset(sharing)
            yield from _by_offset(list(compress(instances, (own != offset for own in offsets))))
            return
    yield instances


def _generalised(instances: list[_Instance], first_equal: Sequence[int]) -> list[str]:
    """For each place the index that all have, or an earlier letter and an offset, or a new letter.

    >>> _generalised([_Instance((0, i, i + 1, i * i), 1) for i in range(9)], range(4))
    ['0', 'a', 'a+1', 'b']
    """
    terms: list[str] = []
    letters: dict[str, tuple[int | str, ...]] = {}
    columns = zip(*(each.indices for each in instances), strict=True)
    for column, first in zip(columns, first_equal, strict=True):
        varies = len(set(column)) >= _BEYOND_CHANCE
        offsets = {name: set(map(_offset, own, column)) for name, own in letters.items() if varies}
        fixed = [(x, *own) for x, own in offsets.items() if len(own) == 1 and None not in own]
        if first < len(terms):
            terms.append(terms[first])
        elif len(set(column)) == 1 and len(column) >= 2 * _BEYOND_CHANCE:
            terms.append(str(column[0]))
        elif fixed:
            letter, offset = fixed[0]
            terms.append(f"{letter}{offset:+}".removesuffix("+0"))
        else:
            primes, place = divmod(len(letters), len(ascii_lowercase))
            terms.append(ascii_lowercase[place] + "'" * primes)
            letters[terms[-1]] = column
    return terms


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
    boxes = np.full((len(search.names) + 1, 4), _NOWHERE, np.int32)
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
