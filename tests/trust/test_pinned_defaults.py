"""A certificate outlasts a change of what the builder chooses by default."""

import json
from random import Random

import pytest

import clausework
from clausework.encodings import builder, literal_constraints, representations
from clausework.encodings.constraints import all_different, kinds, linear, regular, table
from clausework.encodings.pinning import pinned
from clausework.puzzles.families import family_named
from tests.encodings.test_models import models, random_model
from tests.trust.test_certificates import forge
from tests.trust.test_certified_encodings import PLUGIN, TRIANGLE
from tests.trust.test_forged_certificates import verdict_here

LATER_RELEASES = [
    (setattr, builder, "DEFAULT_AT_MOST_ONE", "ladder"),
    (setattr, builder, "DEFAULT_CARDINALITY", "totalizer"),
    (setattr, literal_constraints, "_PAIRWISE_BY_DEFAULT", 2),
    (setattr, linear, "_auto", lambda terms, bound: "adder"),
    (setattr, linear, "_is_wide", lambda cnf, condition: len(condition.integers) > 2),
    (setattr, kinds.Choices, "of", lambda self, kind, _: self.given.get(kind, LATER[kind])),
    (dict, representations.MOST_VALUES, "order", 2),
    (dict, representations.MOST_VALUES, "direct", 2),
    (setattr, all_different, "auto", lambda *_: "pairs"),
    (setattr, table, "auto", lambda *_: "conflicts"),
    (setattr, regular, "auto", lambda *_: "states"),
]
LATER = dict.fromkeys(kinds.KINDS, kinds.AUTO) | {"integer": "log"}


def everything(puzzle, cnf):
    colour = cnf.include("integers", puzzle)
    spare = list(cnf.integers("spare", dict.fromkeys(range(7), range(7))).values())
    cnf.all_different(spare)
    cnf.require(sum(spare[:4]) + colour[0] <= 12)
    cnf.table(spare[:2], [(0, 1), (1, 2), (2, 0)])
    cnf.regular(spare, {(s, v): (s + v) % 2 for s in range(2) for v in range(8)}, 0, [1])
    cnf.exactly_one(bits := cnf.block("bit", range(6)))
    cnf.at_most(bits, 3)
    return colour


def test_each_default_may_change(tmp_path):
    clausework.load_plugin(PLUGIN)
    clausework.encoding("paint", "everything")(everything)
    puzzle = family_named("paint").puzzle(3, TRIANGLE, 3, (1, 2, 3))
    assert clausework.unique(puzzle, "sat/everything", proof=tmp_path).status == "unique"
    recipe = json.loads((tmp_path / "encoding.json").read_text())
    for how, *change in LATER_RELEASES:
        with pytest.MonkeyPatch.context() as patch:
            (patch.setattr if how is setattr else patch.setitem)(*change)
            forge(tmp_path, "encoding.json", json.dumps(recipe))
            assert verdict_here(puzzle, tmp_path), change
            unpinned = recipe | {"defaults": {}, "constraints": {}}
            forge(tmp_path, "encoding.json", json.dumps(unpinned))
            assert not verdict_here(puzzle, tmp_path), change


class AnyChoice(dict):
    def __init__(self, names, random):
        self.names, self.random = names, random

    def setdefault(self, shape, choice):
        names = self.names or [shape.split()[0], "log"]
        return super().setdefault(shape, self.random.choice(names))


def test_whatever_a_forger_pins_the_models_are_the_solutions():
    names = {kind: kinds.shipped_encoders(kind) for kind in kinds.KINDS}
    names |= {"integer": (), "asked": kinds.REPRESENTATIONS, "summands": ("order", "log")}
    names |= dict.fromkeys(("amo", "inner amo", "cardinality"), kinds.BUILT_IN["amo"])
    for seed in range(60):
        with pinned({subject: AnyChoice(own, Random(seed)) for subject, own in names.items()}):
            cnf, integers, expected = random_model(seed)
            assert sorted(models(cnf.clauses(), cnf, integers)) == sorted(expected), seed
