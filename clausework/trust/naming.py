"""From the name of an encoding to the method that builds its formula."""

from clausework.errors import InputError, unknown_name
from clausework.methods.formula_method import FormulaMethod
from clausework.methods.names import MethodLike, name_among, registered, resolve
from clausework.registry import load_entry_points

#: The clause group by which a formula asks for a second solution.
EXCLUSION = "the first solution is excluded"


def encoding_named(given: MethodLike, family: str) -> FormulaMethod:
    """`NAME[:option=value]...`, or a method's name, which settles between `sat/` and `z3/`.

    >>> full_name(encoding_named("block-position:amo=ladder", "nonogram"))
    'sat/block-position:amo=ladder'
    """
    if "/" not in (name := name_among([family], given)):
        load_entry_points()
        methods = [m for m in registered(family).values() if isinstance(m, FormulaMethod)]
        kinds = {method.encoding.name: method.encoding.kind for method in reversed(methods)}
        if (bare := name.partition(":")[0]) not in kinds:
            raise unknown_name(f"{family} encoding", bare, kinds)
        name = f"{kinds[bare]}/{name}"
    method = resolve(name, family)
    if not isinstance(method, FormulaMethod):
        raise InputError(f"{method.name} is a method, but not an encoding")
    return method


def full_name(method: FormulaMethod) -> str:
    """Its name without the engine."""
    return "/".join(method.name.split("/")[:2])
