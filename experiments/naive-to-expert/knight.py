"""A closed knight's tour. An atom is a move."""

from dataclasses import dataclass
from itertools import product

from clausework import encoding, family


@family("knight")
@dataclass(frozen=True)
class Knight:
    rows: int
    columns: int

    def squares(self):
        return list(product(range(self.rows), range(self.columns)))

    def atoms(self):
        pairs = product(self.squares(), repeat=2)
        return [(a, b) for a, b in pairs if abs((a[0] - b[0]) * (a[1] - b[1])) == 2]

    def fault(self, moves):
        following, tour = dict(moves), [(0, 0)]
        for _ in moves:
            tour.append(following.get(tour[-1]))
        is_tour = tour[-1] == tour[0] and len(moves) == self.rows * self.columns
        return None if is_tour and set(tour) == set(self.squares()) else "that is no closed tour"

    @classmethod
    def generate(cls, rng, rows=6, columns=6):
        return cls(rows, columns)


@encoding("knight", "places")
def places(puzzle, cnf):
    """Each square has a place in the tour, and a move leads to the next place."""
    move, squares = cnf.variables("move", puzzle.atoms()), puzzle.squares()
    place = cnf.integers("place", dict.fromkeys(squares, range(len(squares))))
    cnf.require(place[0, 0] == 0)
    for square, end in product(squares, (0, 1)):
        cnf.exactly_one(move[pair] for pair in move if pair[end] == square)
    for a, b in move:
        if b != (0, 0):
            cnf.require(place[b] == place[a] + 1, when=move[a, b])
    return move


@encoding("knight", "remainders")
def remainders(puzzle, cnf):
    """Heule, "Chinese remainder encoding for Hamiltonian cycles", SAT 2021."""
    move = cnf.variables("move", puzzle.atoms())
    cnf.circuit(move, "chinese-remainder")
    return move
