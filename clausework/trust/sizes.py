"""The shape of a formula as `audit` and `encode --stats` report it."""

from collections.abc import Mapping
from typing import Any

from clausework.encodings.builder import Builder


def shape_of(formula: Builder) -> dict[str, Any]:
    """What is reported after the sizes."""
    from clausework.encodings.shape import chosen_encodings, formula_shape, group_sizes

    shape: dict[str, Any] = formula_shape(formula) | {"groups": group_sizes(formula)}
    return shape | ({"encodings": chosen} if (chosen := chosen_encodings(formula)) else {})


def describe_shape(shape: Mapping[str, Any]) -> str:
    lines = [
        f"{name.replace('_', ' '):<20}{value:>12}"
        for name, value in shape.items()
        if isinstance(value, int | float | str)
    ]
    if groups := shape.get("groups"):
        lines += ["", f"{'variables':>10}{'clauses':>10}  group"]
        lines += [f"{n['variables']:>10}{n['clauses']:>10}  {name}" for name, n in groups.items()]
    if chosen := shape.get("encodings"):
        lines += ["", f"{'uses':>10}  encoding"]
        lines += [f"{c['count']:>10}  {c['kind']}={c['encoding']} in {c['in']}" for c in chosen]
    return "\n".join(lines)
