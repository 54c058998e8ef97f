"""The methods of each family: one for each solver and each encoding, and `auto`."""

from collections.abc import Iterable

from clausework.errors import unknown_name
from clausework.methods.auto import Auto
from clausework.methods.method import Algorithm, Method
from clausework.puzzles.families import family_named
from clausework.solvers.known_solvers import solvers


def algorithms(family: str) -> dict[str, Method]:
    """The methods that need no encoding to be loaded, by `kind/name`."""
    declared = family_named(family)
    methods: dict[str, Method] = {found.name: Algorithm.of(found) for found in solvers(family)}
    if declared.has("choose") and (ours := _familys_own(methods.values())):
        methods["auto"] = Auto.among(ours, declared.choose)
    elif declared.auto in methods:
        methods["auto"] = Auto.among([methods[declared.auto]])
    return methods


def registered(family: str) -> dict[str, Method]:
    """Every method with its default options and engine, by `kind/name`."""
    # Not at the top, since an easy puzzle should not wait for them.
    from clausework.encodings.registry import encodings
    from clausework.methods.formula_method import FormulaMethod

    formulas = {method.base: method for method in map(FormulaMethod.of, encodings(family))}
    methods: dict[str, Method] = {**formulas, **algorithms(family)}
    if formulas and "auto" not in methods and (declared := family_named(family)).has("choose"):
        methods["auto"] = Auto.among(_familys_own(formulas.values()), declared.choose)
    if methods and "auto" not in methods:  # by default the first encoding, or else the first solver
        chosen = family_named(family).auto or next(iter(methods))
        if chosen not in methods:
            raise unknown_name(f"{family} method for auto", chosen, methods)
        methods["auto"] = Auto.among([methods[chosen]])
    return dict(sorted(methods.items()))


def _familys_own(methods: Iterable[Method]) -> list[Method]:
    """`auto` takes a user's method only for a family of theirs."""
    return [m for m in methods if not (m.foreign_functions and family_named(m.family).is_shipped)]
