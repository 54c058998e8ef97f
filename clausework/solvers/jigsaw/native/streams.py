"""Searches as streams, which take turns.

A *stream* gives solutions and, between them, the work that it has done, in units of about one
backtracking node. It ends only when it has given some turn of every board. Work is counted and
not timed, so a seed always gives the same answer.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import count, islice, product
from random import Random
from typing import Any

from clausework.solvers.jigsaw.native.orders import Order, fill_order
from clausework.solvers.jigsaw.native.plain import OutOfNodes, fillings
from clausework.solvers.jigsaw.native.search import LOCAL_SEARCH, Fullest, Search, Searcher, Share
from clausework.solvers.jigsaw.native.steps import Periodic
from clausework.solvers.jigsaw.native.stock import Board, Stock
from clausework.worker.run import Run

Stream = Iterator[Board | int]

_FIRST_SLICE, _LONGEST_SLICE = 10_000, 500_000
#: The work of a node in Python; and, for each cell, of handing on a solution and of a first probe.
PYTHON_NODE, _SOLUTION_CELL, _PROBE_CELL = 40, 50, 100
_VISITS_PER_NODE = 8
#: The work of the shortest round of local search.
_ROUND_WORK, _ROUND_WORK_PER_CELL = 100_000, 20
#: The chances of accepting a worse move, which successive rounds of local search use.
_CHANCES = (0.01, 0.003, 0.03, 0.001, 0.1, 0.0003)
_PERIODS = (2, 1, 3, 4, 6)


def take_turns(streams: Iterable[tuple[Stream, float]]) -> Iterator[Board]:
    """The solutions of streams that each get their share of the work, until one of them ends."""
    turns = list(streams)
    spent = [0.0] * len(turns)
    while True:
        index = spent.index(min(spent))
        stream, share = turns[index]
        if (item := next(stream, None)) is None:
            return
        if isinstance(item, int):
            spent[index] += item / share
        else:
            spent[index] += _SOLUTION_CELL * len(item) / share
            yield item


def solutions_of(stream: Stream) -> Iterator[Board]:
    return take_turns([(stream, 1)])


def exhaustive(
    cases: Sequence[Stock], order: Order, searcher: Searcher, run: Run, fullest: Fullest
) -> Stream:
    """One search of each case to its end, a slice at a time."""
    search_of = cache(lambda i: searcher(cases[i], fill_order(cases[i], order), Share()))
    unfinished, work = list(range(len(cases))), _FIRST_SLICE
    while unfinished:
        for index in unfinished:
            yield from _slice(search_of(index), cases[index], work, run, fullest)
        unfinished = [index for index in unfinished if not search_of(index).finished]
        work = min(_LONGEST_SLICE, work * 3 // 2)


def probes(
    cases: Sequence[Stock], orders: Sequence[Order], searcher: Searcher, run: Run, fullest: Fullest
) -> Stream:
    """Seeded restarts of the backtracker, as long as the terms of Luby's sequence."""
    search_of = cache(lambda i, order: searcher(cases[i], fill_order(cases[i], order), Share()))
    rng, unfinished = Random(run.request.seed), set(range(len(cases)))
    for length in _luby():
        for order, index in product(orders, sorted(unfinished)):
            search: Any = search_of(index, order)
            search.restart(rng.getrandbits(64))
            budget = length * _PROBE_CELL * len(cases[index].puzzle.pieces)
            last_node = search.nodes + budget
            while not search.finished and (left := last_node - search.nodes) > 0:
                boards = search.boards
                yield from _slice(search, cases[index], min(left, _LONGEST_SLICE), run, fullest)
                if search.boards > boards:  # other solutions are likely to be near
                    last_node = search.nodes + budget
            if search.finished:
                unfinished.discard(index)
            if not unfinished:
                return
        if not unfinished:
            return


def _luby() -> Iterator[int]:
    """1, 1, 2, 1, 1, 2, 4, ...

    >>> list(islice(_luby(), 10))
    [1, 1, 2, 1, 1, 2, 4, 1, 1, 2]
    """
    for number in count(1):
        yield from (1 << power for power in range((number & -number).bit_length()))


def _slice(search: Search, stock: Stock, work: int, run: Run, fullest: Fullest) -> Stream:
    before = search.nodes
    boards = search.advance(work * search.speed, True)
    add_nodes(run, search.nodes - before)
    yield from boards
    if not search.finished and fullest.wants(stock, search.most_filled):
        fullest.offer(stock, search.fullest_board())
    yield 1 + (search.nodes - before) // search.speed


def add_nodes(run: Run, nodes: int) -> None:
    """Count them, and report the total once in a while."""
    if run.nodes >> 20 != run.nodes + nodes >> 20:
        run.stats(nodes=run.nodes + nodes)
    run.nodes += nodes


def local_rounds(stock: Stock, run: Run) -> Iterator[Stream]:
    """Rounds of local search, each from a new start, that slowly grow longer. None is complete."""
    search = run.load(LOCAL_SEARCH).LocalSearch(stock, Random(run.request.seed).getrandbits(64))
    cells = len(stock.puzzle.pieces)

    def one_round(work: int, chance: float) -> Stream:
        search.restart()
        for step in _slices(work):
            before = search.moves
            board = search.advance(step * _VISITS_PER_NODE, chance)
            add_nodes(run, search.moves - before)
            if board is not None:
                yield board
                return
            yield step

    for length in _luby():
        for chance in _CHANCES:
            yield one_round(length * (_ROUND_WORK + _ROUND_WORK_PER_CELL * cells), chance)


def _slices(work: int) -> Iterator[int]:
    step = _FIRST_SLICE
    while work > 0:
        yield step
        work, step = work - step, min(_LONGEST_SLICE, 2 * step)


def periodic_rounds(stock: Stock, run: Run) -> Iterator[Stream]:
    """Searches for a board that repeats itself, with ever more nodes. None is complete.

    They end when no period is left to try.
    """
    folded = cache(lambda period: Periodic(stock, (period, period)))
    periods = [] if stock.pins else list(_PERIODS)

    def one_round(period: int, nodes: int) -> Stream:
        before = run.nodes
        with suppress(OutOfNodes):
            for tiles in islice(fillings(stock, folded(period).steps, run, nodes), 2):
                yield folded(period).board(tiles)
            periods.remove(period)
        yield PYTHON_NODE * (run.nodes - before + 50 * (period + 2) ** 2)

    for doublings in count():
        if not periods:
            return
        for period in list(periods):
            yield one_round(period, 1000 << doublings)


def endless(rounds: Iterable[Stream]) -> Stream:
    """The rounds of an incomplete search as a stream, which must not end when they do."""
    for one_round in rounds:
        yield from one_round
    while True:
        yield 1 << 62


def after(work: int, stream: Callable[[], Stream]) -> Stream:
    """A stream that is set up only once the others have had time to make that needless."""
    yield work
    yield from stream()
