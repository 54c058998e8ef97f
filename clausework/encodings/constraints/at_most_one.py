"""The at-most-one encodings that PySAT lacks. Unit propagation finds all that each forces.

Each tells literals apart by position, so one that is repeated counts each time.
"""

import math

from clausework.encodings.builder import Builder
from clausework.encodings.constraints.kinds import at_most_one

#: Up to here, the pairwise encoding has no more clauses than the recursive ones.
_MOST_FOR_PAIRWISE = 6


@at_most_one("commander")
def commander(cnf: Builder, literals: list[int]) -> None:
    """Each three literals have a commander, which holds when one of them does; and so on upwards.

    About 3.5n clauses and n/2 variables, which the literals determine. Source: Klieber and Kwon,
    "Efficient CNF encoding for selecting 1 from N objects" (2007).
    """
    while len(literals) > _MOST_FOR_PAIRWISE:
        groups = [literals[first : first + 3] for first in range(0, len(literals), 3)]
        for group in groups:
            cnf.at_most_one(group)
        literals = [cnf.any_of(group) for group in groups]
    cnf.at_most_one(literals)


@at_most_one("product")
def product(cnf: Builder, literals: list[int]) -> None:
    """The literals lie in a square. Each implies its row and its column, and one of each may hold.

    About 2n + 4√n clauses and 2√n variables, which are free when no literal holds. Source: Chen,
    "A new SAT encoding of the at-most-one constraint" (2010).
    """
    if len(literals) <= _MOST_FOR_PAIRWISE:
        cnf.at_most_one(literals)
        return
    width = math.ceil(math.sqrt(len(literals)))
    rows = [cnf.variable() for _ in range(0, len(literals), width)]
    columns = [cnf.variable() for _ in range(width)]
    for position, literal in enumerate(literals):
        row, column = divmod(position, width)
        cnf.extend([[-literal, rows[row]], [-literal, columns[column]]])
    product(cnf, rows)
    product(cnf, columns)


@at_most_one("bimander")
def bimander(cnf: Builder, literals: list[int]) -> None:
    """The literals come in pairs that exclude each other. Each implies its pair's number in binary.

    About n log2(n) clauses and log2(n) - 1 variables, which are free when no literal holds. Source:
    Nguyen and Mai, "A new method to encode the at-most-one constraint into SAT" (2015).
    """
    pairs = [literals[first : first + 2] for first in range(0, len(literals), 2)]
    bits = [cnf.variable() for _ in range((len(pairs) - 1).bit_length())]
    for number, pair in enumerate(pairs):
        cnf.at_most_one(pair)
        digits = [bit if number >> place & 1 else -bit for place, bit in enumerate(bits)]
        cnf.extend([-literal, digit] for literal in pair for digit in digits)
