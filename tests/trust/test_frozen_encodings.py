"""Stored certificates rest on the clauses of these encodings, so a release must not change them.

A better encoding gets a new name, and may become a default through `pinning.by_default`. If a
digest changes with a new PySAT or Pindakaas, cap that library's version in pyproject.toml.
"""

import hashlib
from itertools import permutations, product

import pytest

from clausework import Builder
from clausework.encodings import frozen_v3
from clausework.encodings.constraints.kinds import AUTO, KINDS, Choices, encoding_names
from clausework.methods.names import resolve
from tests.support.oracles import dimacs


def digest(*formulas):
    return hashlib.sha256(repr([list(map(list, f)) for f in formulas]).encode()).hexdigest()[:8]


def model(kind, name):
    """Every call of the builder, on small and on large domains."""
    cnf = Builder()
    cnf.choices = Choices({} if kind == "amo" else {kind: name}, records=True)
    domains = {0: range(5), 1: range(-2, 7), 2: [1, 3, 4, 9], 3: range(0, 50, 2), 4: range(2)}
    xs, bits = list(cnf.integers("x", domains).values()), list(cnf.block("b", range(23)))
    a, b, c, d, e = xs
    if kind == "amo":
        cnf.exactly_one(bits, name)
        cnf.exactly(bits[:9], 3, encoding=name)
    if kind in ("linear", "integer"):
        cnf.exactly_one(bits[:4])
        cnf.at_least(bits[4:12], 3)
        cnf.parity(bits[2:7], True)
        cnf.at_most(bits, 60, [3 + 7 * i % 11 for i in range(23)])
        cnf.require(2 * a - 3 * b + c + d + e <= 20, when=bits[0])
        cnf.require(a + b == c)
        cnf.require(a != b)
        cnf.add([cnf.define(d <= 9), cnf.define(b == 2), cnf.define(a + 1 < c)])
        cnf.minimise(a - 2 * d)
    if kind in ("all-different", "integer"):
        cnf.all_different([a, b + 1, c, d, a + e])
        cnf.all_different(list(cnf.integers("p", dict.fromkeys(range(4), range(4))).values()))
    if kind in ("table", "integer"):
        cnf.table([a, b, c], [row for row in product(range(5), repeat=3) if sum(row) % 3])
        cnf.table([a, b], [(0, 1), (1, 2), (3, -2)])
    if kind == "regular":
        cnf.regular(xs, {(s, v): (s + v) % 3 for s in range(3) for v in range(7)}, 0, [1])
    if kind == "lex":
        cnf.lex([a, b], [c, d])
    if kind == "circuit":
        cnf.circuit(cnf.variables("arc", (p for p in permutations(range(7), 2) if sum(p) % 4)))
    held = [x.holding(x.values[1]) or [] for x in xs]
    return [*cnf.clauses(), *held, *cnf.weighted_objective.terms]


def digests(kind):
    names = [*encoding_names(kind), *([] if kind == "amo" else [AUTO])]
    return {name: digest(model(kind, name)) for name in names}


DIGESTS = {
    "integer": {"order": "5aa278ac", "direct": "6064e795", "log": "0a350f0e", "auto": "9d086cc7"},
    "linear": {
        "order": "4dc0cdc4",
        "mdd": "2431749e",
        "adder": "70f21842",
        "totalizer": "fd484afe",
        "counter": "0c676419",
        "radix": "19f022d5",
        "watchdog": "e6c50750",
        "sorter": "8907f9f2",
        "auto": "17190c31",
    },
    "all-different": {"pairs": "8fde83a5", "values": "6c749555", "auto": "6c749555"},
    "table": {
        "supports": "a3a3d872",
        "conflicts": "80aac437",
        "mdd": "b03d5b72",
        "minimal": "18e1fae7",
        "auto": "fb4ecd37",
    },
    "regular": {"states": "5f96db18", "mdd": "18bab3ca", "auto": "18bab3ca"},
    "lex": {"chain": "f8c97ea7", "auto": "f8c97ea7"},
    "circuit": {
        "unary": "0dfba387",
        "binary": "a0ed103f",
        "chinese-remainder": "0e76bb79",
        "vertex-elimination": "f9a29b9d",
        "auto": "0e76bb79",
    },
    "amo": {
        "pairwise": "8ee41e6d",
        "ladder": "f88810db",
        "bitwise": "37c8f3bc",
        "seqcounter": "4ae3272f",
        "sortnetwrk": "edcbdf9b",
        "cardnetwrk": "2b359a18",
        "totalizer": "7c1e8c75",
        "mtotalizer": "391e6194",
        "kmtotalizer": "880f3d5d",
        "commander": "f35e8423",
        "product": "4341a452",
        "bimander": "99c4cde3",
    },
}


@pytest.mark.parametrize("kind", [*KINDS, "amo"])
def test_the_encodings_of_constraints_write_the_same_clauses(kind):
    assert digests(kind) == DIGESTS[kind]


def test_a_weighted_file_is_relaxed_in_the_same_way():
    formula = resolve("sat/as-is", "dimacs").encoding.build(dimacs.SMALL["weights"]).formula
    assert digest(formula.clauses(), formula.weighted_objective.terms) == "48277bb0"


def additions(weights):
    added = frozen_v3.Additions(40, [(-v, w) for v, w in enumerate(weights, 1)], least=-7)
    added.count_up_to(cost := sum(weights) // 2)
    added.limit(cost - 1, [-added.cheaper])
    added.exclude([3, -1, 3, 2])
    return added.clauses


def test_version_3_adds_the_same_clauses(monkeypatch):
    assert digest(additions([1] * 9), additions([5, 3, 9, 3, 40])) == "e7914f5a"
    assert frozen_v3._MOST_FOR_TOTALIZER == 1_000_000
    monkeypatch.setattr(frozen_v3, "_MOST_FOR_TOTALIZER", 100)
    assert digest(additions([3**i for i in range(12)])) == "4512b2ce"
