"""Backtracking on batches of partial boards, for up to 64 pieces.

A plain backtracker spends most of its time on branches that the processor cannot predict. Here a
partial board is two words: the pieces on offer, and the labels along its frontier. Each depth
holds a batch of them, from which loops without branches make the next batch.

Every piece has a bit. Of identical pieces only the first unused one is on offer. A *row* of the
tables belongs to a depth and to the labels that its cell must fit. A *move* is a piece that fits
a row in one way.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from clausework.errors import Unsupported
from clausework.puzzles.jigsaw import Jigsaw
from clausework.puzzles.jigsaw.pieces import Cell
from clausework.solvers.jigsaw.native.packing import WORD, Packing, Slots, frontier_slots, packed
from clausework.solvers.jigsaw.native.search import Search, Share
from clausework.solvers.jigsaw.native.steps import Step, board_of, plain_steps
from clausework.solvers.jigsaw.native.stock import Board, Stock
from clausework.solvers.kernels import inlined, kernel, trailing_zeros

Array = Any

_BATCH = 1024
_MAX_LABEL_BITS = 6
# A batch is one array, whose parts begin at these offsets: each board's two words, and its parent
# and last move; for each board that waits for children, the pieces yet to try, and a cursor that
# holds its position and its place in `move_at`. The padding spreads the parts over the cache.
_OFFER, _FRONT, _ORIGIN, _UNTRIED, _CURSOR, _END = (uint64(i * (_BATCH + 72)) for i in range(6))
# A move is three words: what it flips in the offer and in the frontier, and whether the same piece
# fits in a further way.
_OFFER_FLIP, _FRONT_FLIP, _HAS_MORE = map(uint64, range(3))
_ONE, _HALF, _LOW_HALF = uint64(1), uint64(32), uint64(2**32 - 1)
_DEPTH, _NODES, _BOARDS = range(3)


class _Tables(NamedTuple):
    #: For each depth, where the two labels that it reads lie in the frontier, and their masks.
    reads: Array
    #: For each depth and two labels: the pieces that fit, then the row's place in `move_at`.
    rows: Array
    #: At 256 * row + 4 * piece + k, where in `moves` the k-th way of that piece is.
    move_at: Array
    moves: Array
    share: Share


class _State(NamedTuple):
    progress: Array
    batches: Array
    waiting: Array


@inlined
def _place(
    move_at: Array, moves: Array, batch: Array, below: Array, start: Any, end: Any, made: Any
) -> Any:
    """Give each waiting board of a range its next piece. Returns where the range ends now."""
    kept = start
    for index in range(start, end):
        cursor, untried = batch[_CURSOR + index], batch[_UNTRIED + index]
        parent, place = cursor >> _HALF, cursor & _LOW_HALF
        move = uint64(move_at[place + uint64(4 * trailing_zeros(untried))])
        child = made + index - start
        below[_OFFER + child] = batch[_OFFER + parent] ^ moves[move + _OFFER_FLIP]
        below[_FRONT + child] = batch[_FRONT + parent] ^ moves[move + _FRONT_FLIP]
        below[_ORIGIN + child] = cursor - place + move
        has_more = moves[move + _HAS_MORE]
        untried &= untried - _ONE + has_more
        # The board is written back in any case, and kept by counting it.
        batch[_CURSOR + kept] = (cursor + has_more) & ~((has_more - _ONE) & uint64(3))
        batch[_UNTRIED + kept] = untried
        kept += uint64(untried != 0)
    return kept


@inlined
def _enqueue(reads: Array, rows: Array, batch: Array, boards: Any) -> Any:
    """Let the boards wait for which a piece on offer fits the next cell. Returns their number."""
    first, first_mask, second, second_mask, shift = reads[0], reads[1], reads[2], reads[3], reads[4]
    waiting = uint64(0)
    for index in range(boards):
        front = batch[_FRONT + index]
        key = ((front >> first & first_mask) | (front >> second & second_mask) << shift) << _ONE
        untried = rows[key] & batch[_OFFER + index]
        batch[_UNTRIED + waiting] = untried
        batch[_CURSOR + waiting] = index << _HALF | rows[key + _ONE]
        waiting += uint64(untried != 0)
    return waiting


@inlined
def _keep_own_share(batch: Array, boards: Any, share: Share) -> Any:
    kept = uint64(0)
    for index in range(boards):
        mixed = np.int64(batch[_OFFER + index] ^ batch[_FRONT + index]) * 0x2545F4914F6CDD1D >> 40
        for part in (_OFFER, _FRONT, _ORIGIN):
            batch[part + kept] = batch[part + index]
        kept += uint64(mixed % share.out_of == share.number)
    return kept


@kernel
def _search(tables: _Tables, state: _State, nodes: int, pause: bool) -> int:
    """With `pause`, the number of complete boards that the last batch holds."""
    reads, rows, move_at, moves, share = tables
    progress, batches, waiting = state
    depth, last_node, complete = progress[_DEPTH], progress[_NODES] + nodes, 0
    while depth >= 0 and progress[_NODES] < last_node and complete == 0:
        if waiting[depth] == 0:
            depth -= 1
            continue
        batch, below, made = batches[depth], batches[depth + 1], uint64(0)
        while waiting[depth] > 0 and made < _BATCH:
            end = waiting[depth]
            start = end - min(end, uint64(_BATCH) - made)
            waiting[depth] = _place(move_at, moves, batch, below, start, end, made)
            made += end - start
        if depth == share.depth:
            made = _keep_own_share(below, made, share)
        progress[_NODES] += np.int64(made)
        if depth + 1 < len(rows):
            depth += 1
            waiting[depth] = _enqueue(reads[depth], rows[depth], below, made)
        else:
            progress[_BOARDS] += np.int64(made)
            complete = int(np.int64(made)) * pause
    progress[_DEPTH] = depth
    return complete


class Batched(Search):
    speed = 4

    def __init__(self, stock: Stock, order: Sequence[Cell], share: Share) -> None:
        self._order = order
        builder = _TableBuilder(stock, order)
        self._tables, self._tiles = builder.tables(share), builder.tiles
        batches = np.empty((len(order) + 1, int(_END)), uint64)
        self._state = _State(np.zeros(3, np.int64), batches, np.zeros(len(order), uint64))
        fitting, place = self._tables.rows[0, :2].tolist()
        root = np.array([builder.offer, 0, fitting & builder.offer, place], uint64)
        batches[0, [_OFFER, _FRONT, _UNTRIED, _CURSOR]] = root
        self._state.waiting[0] = fitting & builder.offer != 0

    def advance(self, nodes: int, pause: bool) -> list[Board]:
        complete = _search(self._tables, self._state, nodes, pause)
        depth, self.nodes, self.boards = self._state.progress.tolist()
        self.finished = depth < 0
        return self._complete_boards(complete)

    def _complete_boards(self, count: int) -> list[Board]:
        positions, moves = np.arange(count), []
        for batch in self._state.batches[:0:-1] if count else ():
            positions, move = np.divmod(batch[int(_ORIGIN) + positions].astype(np.int64), 1 << 32)
            moves.append(move // 3)
        paths = np.transpose(moves[::-1]).tolist()
        return [board_of(self._order, [self._tiles[move] for move in path]) for path in paths]


class _TableBuilder:
    def __init__(self, stock: Stock, order: Sequence[Cell]) -> None:
        self._stock, bits = stock, max(1, (len(stock.mate) - 1).bit_length())
        if len(order) > WORD or bits > _MAX_LABEL_BITS:
            raise Unsupported(f"a batch holds at most {WORD} pieces with {WORD} labels")
        steps, frontier = plain_steps(stock, order), Packing()
        slots = frontier_slots(steps, frontier, bits)
        if frontier.bits > WORD or any(len(step.reads) > 2 for step in steps):
            raise Unsupported("in this order, the labels along the frontier do not fit a word")
        ends = list(accumulate(stock.copies, initial=0))
        self._pieces = list(map(range, ends, ends[1:]))
        self._pinned = {cell: range(p, p + 1) for p, cell in enumerate(stock.pins, ends[-1])}
        self.offer = sum(1 << p[0] for p in (*self._pieces, *self._pinned.values()) if p)
        self._reads = np.array([(0, 0, 0, 0, bits)] * len(steps), uint64)
        self._rows = np.zeros((len(steps), 2 * 4**bits), uint64)
        self._row_count = 0
        self._moves: list[int] = []
        self._places: list[int] = []
        self.tiles: list[int] = []
        for depth, step in enumerate(steps):
            for index, position in enumerate(slots[depth].reads):
                self._reads[depth, 2 * index : 2 * index + 2] = position, (1 << bits) - 1
            for labels in step.moves:
                key = 2 * packed(labels, (0, bits))
                self._rows[depth, key + 1] = 256 * self._row_count
                self._rows[depth, key] = self._add_row(step, slots[depth], labels)

    def _add_row(self, step: Step, slots: Slots, labels: tuple[int, ...]) -> int:
        """Returns the pieces that fit."""
        tiles, read, fitting = step.moves[labels], packed(labels, slots.reads), 0
        classes = [tile >> 2 for tile in tiles]
        for index, tile in enumerate(tiles):
            shown, front = self._stock.shown(tile), read
            for side, position in slots.writes.items():
                front ^= shown[side] << position
            way, has_more = classes[:index].count(tile >> 2), tile >> 2 in classes[index + 1 :]
            pieces = self._pinned.get(step.site) or self._pieces[tile >> 2]
            for piece in pieces:
                fitting |= 1 << piece
                self._places.append(256 * self._row_count + 4 * piece + way)
                self._moves += (3 if piece + 1 in pieces else 1) << piece, front, has_more
                self.tiles.append(tile)
        self._row_count += 1
        return fitting

    def tables(self, share: Share) -> _Tables:
        move_at = np.zeros(256 * self._row_count, np.uint16)
        move_at[self._places] = 3 * np.arange(len(self._places))
        return _Tables(self._reads, self._rows, move_at, np.array(self._moves, uint64), share)


def warm_up() -> None:
    Batched(Stock.of(Jigsaw(1, 1, [(0, 0, 0, 0)])), [(0, 0)], Share()).advance(1, True)
