import pytest

from clausework import Unsupported, generate
from clausework.encodings.known_encodings import encodings
from clausework.puzzles.jigsaw import turned
from tests.support.data import needs_data
from tests.support.jigsaws import reference
from tests.support.running import run_here

ENCODINGS = {encoding.name: encoding for encoding in encodings("jigsaw")}
#: Variables; then clauses: compact, with explicit one-to-one, with forbidden colours, with both.
HEULE = {
    "em_7_3_6": (1473, 11_563, 22_887, 19_063, 30_387),
    "em_7_4_8": (1617, 14_513, 25_837, 25_913, 37_237),
    "em_8_4_5": (2420, 22_340, 51_668, 33_572, 62_900),
}


def repeated_clauses(puzzle):
    """Heule's files state two clauses twice for each inner cell and each piece like a, a, b, c."""
    inner = [piece for piece in puzzle.pieces if 0 not in piece]
    like_aabc = [p for p in inner if len(set(p)) == 3 and p[0] != p[2] and p[1] != p[3]]
    return 2 * len(inner) * len(like_aabc)


@needs_data
@pytest.mark.parametrize("name", HEULE)
def test_edge_labels_has_heules_sizes(name):
    puzzle, (variables, *clauses) = reference(f"heule/{name}.txt"), HEULE[name]
    for index, published in enumerate(clauses):
        options = {"one_to_one": index % 2 == 1, "forbidden_colours": index > 1}
        formula, decoder = ENCODINGS["edge-labels"].build(puzzle, options)
        assert formula.shared_variable_count == len(decoder.projection)
        assert formula.variable_count - formula.shared_variable_count == variables
        own = formula.clause_count - formula.shared_clause_count
        assert own + repeated_clauses(puzzle) == published


@pytest.mark.parametrize("name", ENCODINGS)
def test_a_formula_too_large_is_refused_before_it_is_built(name):
    with pytest.raises(Unsupported, match="too many"):
        ENCODINGS[name].build(generate("jigsaw", 150, 1), memory_bytes=2**30)


@pytest.mark.parametrize(
    "name", ["edge-labels", "piece-classes", "placement-rotation", "tables", "tiles"]
)
def test_symmetry_breaking_pins_a_corner_and_keeps_the_counts(name):
    puzzle = generate("jigsaw", 3, 1, colours=3)
    formula, decoder = ENCODINGS[name].build(puzzle, {"symmetry_breaking": True})
    (upright,), *forbidden = next(g for g in formula.groups if g.name == "symmetry breaking")
    edges = {x: tile for shows in decoder.variables.values() for tile, x in shows.items()}
    assert {edges[-literal] for (literal,) in forbidden} == {
        turned(edges[upright], turns) for turns in (1, 2, 3)
    }
    method = f"sat/{name}:symmetry-breaking=true"
    expected = run_here(puzzle, "textbook/grouped", "count", convention="labelled").count
    assert run_here(puzzle, method, "count", convention="labelled").count == expected
