"""The one writer of DIMACS text: for engines, exports, puzzle files and certificates.

Stored proofs refute the bytes that it gives for plain clauses, so those must never change.
"""

from collections.abc import Iterable, Sequence
from decimal import Decimal

Clause = Iterable[int]


def dimacs_clause(literals: Clause) -> str:
    return " ".join([*map(str, literals), "0"])


def dimacs_text(
    variable_count: int,
    clauses: Iterable[Clause],
    *,
    soft: Sequence[tuple[int, Clause]] | None = None,
    old: bool = False,
    decimals: int = 0,
    comments: Iterable[str] = (),
    show: Iterable[int] | None = None,
    other_lines: Iterable[str] = (),
    header: str = "cnf",
) -> str:
    r"""CNF or, with `soft` clauses and their weights, WCNF. `show` has the variables to count.

    `old` is the WCNF of the MaxSAT Evaluations before 2022, which has a `p` line. Weights are
    written with their last `decimals` digits after a point. `other_lines` are constraints that
    follow a CNF's clauses, under that `header`.

    >>> dimacs_text(2, [[1, -2]], show=[1])
    'c p show 1 0\np cnf 2 1\n1 -2 0\n'
    >>> dimacs_text(2, [[1, -2]], soft=[(3, [2])], old=True)
    'p wcnf 2 2 4\n4 1 -2 0\n3 2 0\n'
    """
    # Sat4j refuses a comment below the `p` line.
    head = [f"c {comment}" for comment in comments]
    if show is not None:
        head.append(f"c p show {dimacs_clause(show)}")
    if soft is None:
        body = [*map(dimacs_clause, clauses), *other_lines]
        head.append(f"p {header} {variable_count} {len(body)}")
    else:
        hard = _weight(sum(weight for weight, _ in soft) + 1, decimals) if old else "h"
        body = [f"{hard} {dimacs_clause(clause)}" for clause in clauses]
        body += (f"{_weight(weight, decimals)} {dimacs_clause(clause)}" for weight, clause in soft)
        if old:
            head.append(f"p wcnf {variable_count} {len(body)} {hard}")
    return "\n".join([*head, *body, ""])


def factor_comments(factor: int) -> list[str]:
    """How Arjun says that each model stands for so many, and model counters read it."""
    return [] if factor == 1 else [f"MUST MULTIPLY BY {Decimal(factor):f} 0"]


def _weight(weight: int, decimals: int) -> str:
    whole, fraction = divmod(weight, 10**decimals)
    return f"{whole}.{fraction:0{decimals}}" if decimals else str(whole)
