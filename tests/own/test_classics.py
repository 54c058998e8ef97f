"""The example families of classic problems pass the audit, and give the published values."""

from pathlib import Path

import pytest

import clausework

PETERSEN = [(v, v % 5 + 1) for v in range(1, 6)] + [(v, v + 5) for v in range(1, 6)]
PETERSEN += [(v + 5, (v + 1) % 5 + 6) for v in range(1, 6)]


def col_file(edges, declared):
    lines = ["c a graph", f"p edge 10 {declared}", "", *(f"e {u} {v}" for u, v in edges)]
    Path("graph.col").write_text("\n".join(lines), encoding="utf-8")
    return "graph.col"


@pytest.mark.parametrize(
    ("family", "encoding"),
    [
        ("colouring", "differ"),
        ("schur", "direct"),
        ("waerden", "direct"),
        ("ramsey", "direct"),
        ("packing", "direct"),
        ("packing", "plus"),
        ("packing", "plus:symmetry-breaking=true"),
    ],
)
def test_each_encoding_passes_the_audit(plug, family, encoding):
    plug(family)
    found = clausework.audit(family, encoding, quick=True)
    assert (found.sound, found.complete, bool(found)) == (True, True, True)


@pytest.mark.parametrize(
    ("family", "vary", "options", "solvable", "unsolvable"),
    [
        ("schur", "n", {"k": 3}, 13, 14),
        ("waerden", "n", {"lengths": "3,4"}, 17, 18),
        ("ramsey", "n", {"s": 3, "t": 4}, 8, 9),
        ("packing", "k", {"radius": 3, "centre": 3}, 7, 6),
    ],
)
def test_published_thresholds(plug, family, vary, options, solvable, unsolvable):
    plug(family)
    found = clausework.threshold(family, vary, 5, **options)
    assert (found.solvable, found.unsolvable) == (solvable, unsolvable)


@pytest.mark.parametrize(
    ("n", "lengths", "counts"), [(26, "3,3,3", [48, 8, 5]), (34, "4,4", [28, 14, 9])]
)
def test_the_longest_colourings_without_progressions(plug, n, lengths, counts):
    plug("waerden")
    puzzle = clausework.generate("waerden", n=n, lengths=lengths)
    unreversed = type(puzzle)(n, puzzle.lengths, reversal=False)
    asked = [(puzzle, "solutions"), (unreversed, "up-to-symmetry"), (puzzle, "up-to-symmetry")]
    assert [clausework.count(p, convention=c).count for p, c in asked] == counts


def test_the_pluses_and_the_breaking_keep_the_count(plug):
    """The audit's brute force ends at radius 1, which has one region."""
    plug("packing")
    puzzle = clausework.generate("packing", radius=3, k=6, centre=6)
    names = ("sat/direct", "sat/plus", "sat/plus:symmetry-breaking=true")
    direct, plus, broken = (clausework.count(puzzle, name) for name in names)
    assert plus.count == direct.count == broken.count > 0
    assert plus.stats["clauses"] < direct.stats["clauses"]


@pytest.mark.parametrize(("is_doubled", "declared"), [(0, 15), (0, 30), (1, 15), (1, 30)])
def test_the_petersen_graph_has_120_colourings(plug, is_doubled, declared):
    plug("colouring")
    edges = PETERSEN + [(v, u) for u, v in PETERSEN] * is_doubled
    assert clausework.count(col_file(edges, declared), k=3).count == 120


@pytest.mark.parametrize(
    ("edges", "cause"),
    [
        (PETERSEN[:-1], "15 edges are declared, but 14 are listed"),
        ([*PETERSEN[:-1], (1, 11)], "the edge 1 11 has an end outside 1 to 10"),
        ([*PETERSEN[:-1], (1, "")], "line 18 is neither"),
    ],
)
def test_a_damaged_graph_is_refused(plug, edges, cause):
    plug("colouring")
    with pytest.raises(clausework.InputError, match=rf"graph\.col: {cause}"):
        clausework.read(col_file(edges, 15))
