"""Counting solutions, by any convention, with an engine that counts models.

Orbits are counted by Burnside's lemma, which needs every solution. An encoding that breaks the
symmetry keeps only some of each orbit, so unless it is shown to keep exactly one, the images of its
models are counted. All that takes a group that is small enough to list. Of larger groups, it counts
only the orbits of one that interchanges rows, as the solutions whose rows are sorted.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from clausework.encodings.builder import Builder
from clausework.encodings.decoder import Decoder
from clausework.encodings.symmetry import (
    add_breaking,
    has_more_elements,
    interchanges_rows,
    sorted_rows,
)
from clausework.errors import CheckFailed, Unsupported
from clausework.puzzles.conventions import Convention, Pair
from clausework.puzzles.families import UP_TO_SYMMETRY, ask
from clausework.puzzles.solutions import Key

#: `models(formula, projection)`: how many assignments to those literals extend to a model.
Models = Callable[[Builder, Sequence[int]], int]
#: The literal by which a key has a value. A pair without one never holds.
Shows = Mapping[Pair, int]
#: Where a symmetry takes each pair.
Permutation = Mapping[Pair, Pair]

#: Each element of the group takes a refutation, and each class of conjugates a count.
MAX_GROUP = 720


class _Solutions(NamedTuple):
    """Those that the models of a formula show."""

    formula: Builder
    shows: Shows

    def counted(self, models: Models) -> int:
        return models(self.formula, list(self.shows.values()))


def counts_sorted_rows(convention: Convention) -> bool:
    """Whether that is the count, of a formula that breaks no symmetry."""
    if convention.level != UP_TO_SYMMETRY or convention.has_partial_symmetries:
        return False
    group = convention.group if len(convention.symmetries) > 1 else None
    return group is not None and interchanges_rows(group)


def can_count_models(formula: Builder, decoder: Decoder) -> bool:
    """If not, the group is too large, and its orbits must be listed."""
    convention = decoder.convention
    if not formula.broken_symmetry:  # noqa: SIM102
        if convention.level != UP_TO_SYMMETRY or counts_sorted_rows(convention):
            return True
    if len(convention.symmetries) < 2 or convention.group is None:
        return True
    return not has_more_elements(convention.group, MAX_GROUP)


def count_solutions(formula: Builder, decoder: Decoder, models: Models) -> int:
    """Of a formula that has a model, and whose models are all optimal. It may add to it."""
    convention = decoder.convention
    labellings, counts_orbits = (
        convention.labellings_per_solution,
        convention.level == UP_TO_SYMMETRY,
    )
    decoder.require_every_solution()
    if not (counts_orbits or formula.broken_symmetry) or not convention.symmetries:
        return labellings * models(formula, decoder.projection)
    if not formula.broken_symmetry and counts_sorted_rows(convention) and convention.group:
        add_breaking(formula, sorted_rows(formula, decoder, convention.group))
        return models(formula, decoder.projection)
    kept = _Solutions(formula, _shows(formula, decoder))
    group, is_partial = _group(kept.shows, decoder), convention.has_partial_symmetries
    if formula.broken_symmetry or is_partial:
        if (counts_orbits or not is_partial) and _keeps_one_of_each_orbit(kept, group, models):
            return kept.counted(models) * (1 if counts_orbits else len(group) * labellings)
        kept = _with_all_images(kept, group)
    if not counts_orbits:
        if is_partial:  # the family's own clauses keep out the images that break a rule
            ask(decoder.puzzle, "shared_clauses", kept.formula, _variables(kept.shows, decoder))
        return labellings * kept.counted(models)
    classes = _conjugacy_classes(group, decoder)
    unchanged = sum(size * _unchanged_by(kept, each).counted(models) for each, size in classes)
    orbits, rest = divmod(unchanged, len(group))
    if rest:
        raise CheckFailed("the encoding leaves out symmetric solutions, but does not declare that")
    return orbits


def _shows(formula: Builder, decoder: Decoder) -> Shows:
    shows = {}
    for key in decoder.convention.shown_keys:
        for value in decoder.values_of(key):
            shows[key, value] = formula.all_of(decoder.literals_for(key, value))
    return shows


def _variables(shows: Shows, decoder: Decoder) -> dict[Key, Any]:
    """In the form that the decoder has them."""
    by_key: dict[Key, dict[Any, int]] = {}
    for (key, value), literal in shows.items():
        by_key.setdefault(key, {})[value] = literal
    return {k: v[1] if isinstance(decoder.variables[k], int) else v for k, v in by_key.items()}


def _group(shows: Shows, decoder: Decoder) -> list[Permutation]:
    """Every element, the identity first, on all pairs that the shown ones can be moved to."""
    moves = [symmetry.move for symmetry in decoder.convention.symmetries]
    pairs, known = list(shows), set(shows)
    for pair in pairs:
        new = list(dict.fromkeys(p for move in moves if (p := move(*pair)) not in known))
        pairs += new
        known.update(new)
    elements, seen = [tuple(pairs)], {tuple(pairs)}
    for element in elements:
        for move in moves:
            if (product := tuple(move(*pair) for pair in element)) not in seen:
                seen.add(product)
                elements.append(product)
        if len(elements) > MAX_GROUP:
            raise Unsupported(f"a model counter can take only {MAX_GROUP} symmetries into account")
    return [dict(zip(pairs, element, strict=True)) for element in elements]


def _conjugacy_classes(
    group: list[Permutation], decoder: Decoder
) -> Iterator[tuple[Permutation, int]]:
    """An element of each, and its size. Conjugates leave equally many solutions unchanged."""
    pairs, seen = list(group[0]), set()
    generators = [{p: each.move(*p) for p in pairs} for each in decoder.convention.symmetries]
    for element in group:
        found, size = [element], 0
        for known in found:
            if (images := tuple(map(known.__getitem__, pairs))) not in seen:
                seen.add(images)
                size += 1
                found += ({by[a]: by[b] for a, b in known.items()} for by in generators)
        if size:
            yield element, size


def _moved(shows: Shows, element: Permutation) -> Shows:
    """The literals that say what the image of the solution is."""
    return {element[pair]: literal for pair, literal in shows.items()}


def _agree(first: Shows, second: Shows) -> Iterator[list[int]]:
    """Clauses by which both show the same solution."""
    for one, other in ((first, second), (second, first)):
        for pair, literal in one.items():
            yield [-literal, other[pair]] if pair in other else [-literal]


def _copy_into(target: Builder, solutions: _Solutions) -> Shows:
    """Add the formula, on variables of its own."""
    offset = target.variable_count
    target.variable_count += solutions.formula.variable_count

    def shifted(literal: int) -> int:
        return literal + offset if literal > 0 else literal - offset

    target.extend(list(map(shifted, clause)) for clause in solutions.formula.clauses())
    return {pair: shifted(literal) for pair, literal in solutions.shows.items()}


def _unchanged_by(solutions: _Solutions, element: Permutation) -> _Solutions:
    formula = Builder()
    shows = _copy_into(formula, solutions)
    formula.extend(_agree(shows, _moved(shows, element)))
    return _Solutions(formula, shows)


def _keeps_one_of_each_orbit(kept: _Solutions, group: list[Permutation], models: Models) -> bool:
    """And whether all orbits are as large as the group: no image of a solution is one of them."""
    for element in group[1:]:
        formula = Builder()
        first, second = _copy_into(formula, kept), _copy_into(formula, kept)
        formula.extend(_agree(first, _moved(second, element)))
        if models(formula, []):
            return False
    return True


def _with_all_images(kept: _Solutions, group: list[Permutation]) -> _Solutions:
    formula = Builder()
    original, shows = _copy_into(formula, kept), formula.variables("shows", group[0])
    chosen = formula.block("symmetry", range(len(group)))
    formula.add(chosen)
    for literal, element in zip(chosen, group, strict=True):
        formula.extend([-literal, *clause] for clause in _agree(shows, _moved(original, element)))
    return _Solutions(formula, shows)
