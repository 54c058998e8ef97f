"""`table=minimal`, and the clause with which the audit of a constraint repairs a miss."""

import ast
import re
from itertools import product
from random import Random

import pytest
from pysat.solvers import Solver

from clausework import Builder, Unsupported
from clausework.encodings.constraints import table
from clausework.encodings.formula import Model
from clausework.trust.auditing.constraints import audit_here
from clausework.worker.run import Run

ADDER = [(*x, sum(x) % 2, sum(x) // 2) for x in product((0, 1), repeat=3)]


def literals(cnf, count):
    return [cnf.total([cnf.variable()]) for _ in range(count)]


def test_equal_tables_on_literals_share_one_smallest_gadget():
    cnf = Builder()
    table._gadget.cache_clear()
    for _ in range(10):
        cnf.table(literals(cnf, 5), ADDER, "minimal")
    assert (cnf.variable_count, cnf.clause_count) == (50, 140)
    assert table._gadget.cache_info().misses == 1


def test_auxiliaries_are_used_where_they_help():
    cnf = Builder()
    cnf.table(literals(cnf, 6), [x for x in product((0, 1), repeat=6) if sum(x) <= 2], "minimal")
    assert (cnf.variable_count, cnf.clause_count) == (8, 14)  # 20 without them


@pytest.mark.parametrize("representation", ["direct", "order", "log"])
def test_columns_may_repeat_or_be_constant(representation, monkeypatch):
    monkeypatch.setattr(table, "_gadget", lambda n, r, g: table.gadget_of_rows(n, r, 1, 1e-3, g))
    random = Random(representation)
    for _ in range(25):
        cnf = Builder()
        x, y = (cnf.integer(name, range(3), representation) for name in "xy")
        x.literals(), y.literals()
        b, is_one = cnf.variable(), cnf.define(x == 1)
        cnf.add([b, -b])  # or else the solver may not know it
        columns = [x, y, 2 - x, cnf.total([b]), cnf.total([-b]), cnf.total([is_one]), 1]
        places = [0, *random.choices(range(7), k=3)]

        def row(x, y, b, places=places):
            return tuple([x, y, 2 - x, b, 1 - b, int(x == 1), 1][p] for p in places)

        every = list(product(range(3), range(3), range(2)))
        rows = [row(*values) for values in random.sample(every, random.randint(0, 9))]
        rows += random.sample(list(product(range(3), repeat=4)), 6)
        cnf.table([columns[p] for p in places], rows, "minimal")
        with Solver("minisat22", cnf.clauses()) as solver:
            models = map(Model, solver.enum_models())
            value = cnf.representations.value_in
            found = {row(value(x, m), value(y, m), int(m[b])) for m in models}
        assert found == {row(*values) for values in every} & set(rows)


def test_a_large_table_is_refused_with_an_encoding_that_fits():
    cnf = Builder()
    xs = [cnf.integer(name, range(5)) for name in "xyz"]
    cnf.table(xs, [(a, b, (a + b) % 5) for a, b in product(range(5), repeat=2)], "minimal")
    with pytest.raises(Unsupported, match=r"at most 12 variables.* has 15; table=mdd would fit"):
        list(cnf.clauses())


def test_the_repair_of_a_miss_holds_in_every_row():
    audit = audit_here("table", "conflicts", True, 0, Run())
    miss = audit.propagation.miss
    assert f"a clause that would repair it: {' or '.join(miss.repair)}\n" in str(audit)
    assert audit.to_json()["propagation"]["miss"]["repair"] == list(miss.repair)
    assert (len(miss.repair), miss.repair[-1]) == (len(miss.known) + 1, miss.missed)
    rows, *domains = map(ast.literal_eval, re.findall(r"\[.*?\]", miss.constraint))
    rows = table.possible(domains, rows)
    assert rows
    for row in rows:
        assert eval(" or ".join(miss.repair), {f"x{i}": value for i, value in enumerate(row)})
