"""The kernel of branch and bound: decide the rows in order, and drop prefixes that fall short.

A node is a choice of switches for the first d rows. It lives if the best excess of those rows alone
reaches `need[d]`; the caller's bound says what that is. The search is depth first over batches of
nodes, so that testing a node takes no jump that the CPU could mispredict.
"""

from typing import Any, NamedTuple

import numpy as np

from clausework.solvers.berlekamp.native import vectors as vec
from clausework.solvers.berlekamp.native.columns import LANES, histogram_for, trace_curve
from clausework.solvers.kernels import borrowing, helper, trailing_zeros

#: The nodes of a batch are the bits of a word.
MAX_BATCH = 63


class Tree(NamedTuple):
    """Each level has `2 * batch` slots, for the children of one batch of the level above."""

    #: The rows in the order of their decisions, padded.
    signs: Any
    batch: int
    #: The most switches that may be on, or -1 if that never matters.
    budget: int
    #: For each slot: its sums, twice its parent's slot plus its own switch, its pressed rows.
    sums: Any
    origin: Any
    pressed: Any
    #: For each level: how many slots are filled, and how many of those have been expanded.
    filled: Any
    expanded: Any
    histogram: Any
    curve: Any


def plant(rows: Any, n: int, budget: int, batch: int, levels: int) -> Tree:
    """A tree with its root in slot 0."""
    signs = vec.aligned(rows.shape, rows.dtype)
    signs[:] = rows
    slots = 2 * batch * levels
    sums = vec.aligned((slots, signs.shape[1]), rows.dtype)
    origin, pressed, filled, expanded, curve = (
        np.zeros(size, np.int64) for size in (slots, slots, levels, levels, n + 1)
    )
    filled[0], histogram = 1, histogram_for(signs)
    return Tree(signs, batch, budget, sums, origin, pressed, filled, expanded, histogram, curve)


@borrowing
def expand(tree: Tree, depth: int, first: int, last: int, target: int, need: Any) -> int:
    """Write the living children of slots first..last-1 from `target` on. Returns their number.

    `need[depth]` has what a child must reach with its row left alone, and with it pressed.
    """
    signs, sums, origin = tree.signs, tree.sums, tree.origin
    padded, end = signs.shape[1], target
    least_alone, least_pressed, alone, pressed = need[depth, 0], need[depth, 1], 0, 0
    # Testing all before writing any keeps a load from waiting for the address of a store.
    for parent in range(last - 1, first - 1, -1):
        plus = minus = vec.zeros(sums, LANES)  # `Problem.narrow` has a type that holds these
        for at in range(0, padded, LANES):
            old = vec.load(sums, parent * padded + at, LANES)
            line = vec.load(signs, depth * padded + at, LANES)
            plus = vec.add(plus, vec.absolute(vec.add(old, line)))
            minus = vec.add(minus, vec.absolute(vec.subtract(old, line)))
        alone = 2 * alone + (vec.wide_total(plus) >= least_alone)
        pressed = 2 * pressed + (vec.wide_total(minus) >= least_pressed)
    for switch in range(2):
        living = pressed if switch else alone
        while living:
            parent = first + trailing_zeros(living)
            living &= living - 1
            for at in range(0, padded, LANES):
                old = vec.load(sums, parent * padded + at, LANES)
                line = vec.load(signs, depth * padded + at, LANES)
                new = vec.subtract(old, line) if switch else vec.add(old, line)
                vec.store(sums, end * padded + at, new)
            origin[np.uint64(end)] = 2 * parent + switch
            end += 1
    if tree.budget >= 0:
        end = _keep_affordable(tree, depth, target, end, need)
    return end - target


@helper
def _keep_affordable(tree: Tree, depth: int, start: int, end: int, need: Any) -> int:
    """Test the children again, with no more columns than the budget leaves them."""
    sums, origin, pressed, curve = tree.sums, tree.origin, tree.pressed, tree.curve
    padded, n, kept = sums.shape[1], len(curve) - 1, start
    for slot in range(start, end):
        rows, negative = pressed[origin[slot] >> 1] + (origin[slot] & 1), 0
        for column in range(padded):
            negative += sums[slot, column] < 0
        # The set itself may press `most` columns; for its complement, it must press `fewest`.
        most, fewest = tree.budget - rows, n - tree.budget + depth + 1 - rows
        if most < negative < fewest:
            trace_curve(sums[slot], depth + 1, tree.histogram, curve)
            least = need[depth, origin[slot] & 1]
            if (most < 0 or curve[most] < least) and (fewest > n or curve[fewest] < least):
                continue
        for at in range(0, padded, LANES):
            vec.store(sums, kept * padded + at, vec.load(sums, slot * padded + at, LANES))
        origin[kept], pressed[kept] = origin[slot], rows
        kept += 1
    return kept


@borrowing
def grow(tree: Tree, depth: int, need: Any, most_nodes: int, found: Any) -> tuple[int, int, int]:
    """Search on from that depth, and write the row sets of the leaves into `found`.

    Returns the depth to resume at, or -1 at the end; the number of leaves; and that of nodes.
    """
    filled, expanded, origin = tree.filled, tree.expanded, tree.origin
    m, slots, leaves, nodes = len(tree.signs), 2 * tree.batch, 0, 0
    while depth >= 0 and nodes < most_nodes and leaves + slots <= len(found):
        first, below = depth * slots + expanded[depth], (depth + 1) * slots
        parents = min(tree.batch, filled[depth] - expanded[depth])
        if parents == 0:
            depth -= 1
            continue
        expanded[depth] += parents
        nodes += 2 * parents
        children = expand(tree, depth, first, first + parents, below, need)
        if depth + 1 < m:
            depth += 1
            filled[depth], expanded[depth] = children, 0
            continue
        for leaf in range(below, below + children):
            slot = leaf
            for row in range(m - 1, -1, -1):
                found[leaves, row] = origin[slot] & 1
                slot = origin[slot] >> 1
            leaves += 1
    return depth, leaves, nodes
