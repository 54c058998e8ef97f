"""The size of a formula, with the parts that would blur a comparison in figures of their own, and
the report of it that `audit` and `encode --stats` print.
"""

from collections import deque
from collections.abc import Mapping
from typing import Any

from clausework.encodings.builder import LIMITS, Builder
from clausework.encodings.constraints.kinds import AUTO, WHOLE_KINDS
from clausework.encodings.whole import Whole

#: The keys beside `variables` and `clauses`, in order.
SHARED_COLUMNS = ("shared_variables", "shared_clauses")
WHOLE_COLUMNS = ("whole_integers", "whole_constraints")
SIMPLIFIED_COLUMNS = ("simplified_variables", "simplified_clauses")
COUNTER_COLUMNS = ("counter_variables", "counter_clauses", "counter_bound")


def size_of(formula: Builder, *, brief: bool = False) -> dict[str, int]:
    """The shared part is among the `variables` and `clauses`. `brief` omits it if it is empty."""
    variables = formula.variable_count - len(formula.dropped_variables)
    whole = {"variables": variables, "clauses": formula.clause_count}
    if formula.is_partly_whole:
        whole |= _size_for_the_engine(formula)
    if formula.parts:
        whole["parts"] = len(formula.parts)
    shared = {
        "shared_variables": formula.shared_variable_count,
        "shared_clauses": formula.shared_clause_count,
    }
    return whole if brief and not any(shared.values()) else whole | shared


def _size_for_the_engine(formula: Builder) -> dict[str, int]:
    """Bits that only serve to read an integer are no part of what the engine solves."""
    given = Whole(formula, WHOLE_KINDS, formula.variables_of(getattr(formula, "constraints", ())))
    unused = (formula.dropped_variables - given.variables()).union(given.unlinked_bits)
    spared = sum(g.clauses for g in formula.written_groups) - sum(g.clauses for g in given.groups)
    return {
        "variables": formula.variable_count - len(unused),
        "clauses": formula.clause_count - spared,
        "whole_integers": len(given.domains),
        "whole_constraints": len(formula.kept),
    }


def counter_size_of(formula: Builder, bound: int) -> dict[str, int]:
    """What `Builder.flat` adds for a bound: a counter, a unit clause and the bound clauses."""
    size, pruning = _size_of_counter(formula, bound), formula.continued(formula.variable_count)
    formula.write_bound_clauses(pruning, bound)
    size["counter_variables"] += pruning.variable_count - formula.variable_count
    size["counter_clauses"] += pruning.clause_count
    return size


def _size_of_counter(formula: Builder, bound: int) -> dict[str, int]:
    objective = formula.weighted_objective
    is_count = not (objective.is_weighted or objective.integers)
    if is_count and bound >= 0 and formula.choices.of("linear", LIMITS) == AUTO:
        return counter_size(len(objective.literals), bound)
    counter = formula.continued(formula.variable_count)
    counter.add([counter.cost_counter(objective, bound)(counter, bound)])
    sizes = (counter.variable_count - formula.variable_count, counter.clause_count, bound)
    return dict(zip(COUNTER_COLUMNS, sizes, strict=True))


def counter_size(literals: int, bound: int) -> dict[str, int]:
    """The same for so many literals of weight 1.

    It is worked out and not built, since the counter can be far larger than the formula. PySAT's
    totalizer keeps a queue of unary sums, merges the first two, and cuts each sum after `bound`.

    >>> counter_size(49, 14)
    {'counter_variables': 224, 'counter_clauses': 840, 'counter_bound': 14}
    """
    variables, clauses = int(bound >= literals), 1
    sums = deque([1] * literals)
    while len(sums) > 1:
        left, right = sums.popleft(), sums.popleft()
        sums.append(digits := min(left + right, bound + 1))
        variables += digits
        clauses += left + right + sum(min(right, digits - i) for i in range(1, left + 1))
    return {"counter_variables": variables, "counter_clauses": clauses, "counter_bound": bound}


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
