"""The options of those PySAT solvers that have any.

`cadical_options.csv` has the names, defaults and ranges in the option tables of CaDiCaL 1.5.3,
1.9.5 and 3.0.0 (Biere and others), as PySAT builds them. The others are from PySAT's reference.
"""

import csv
from dataclasses import replace
from functools import cache
from pathlib import Path

from clausework.solvers.engines.parameters import Parameter, Parameters, by_name

#: The solvers keep their numbers in a C int, in which a larger one silently wraps around.
MAX_INT = 2**31 - 1
_CADICAL_REFUSALS = {
    "checkfrozen": "CaDiCaL then aborts when it is asked a second question",
    "factor": "its new variables collide with ours, and CaDiCaL aborts",
}

#: With these CaDiCaL always decides on the lowest variable that is open, and makes it true.
_IN_ORDER = {"reverse": 1, "phase": 1, "forcephase": 1} | dict.fromkeys(
    ("score", "bump", "shuffle", "stabilize", "inprocessing", "lucky", "rephase", "walk"), 0
)
DECLARED_ORDER = {
    "cadical153": _IN_ORDER,
    "cadical195": _IN_ORDER,
    "cadical300": _IN_ORDER | {"preprocesslight": 0, "randec": 0, "stubbornIOfocused": 0},
}
#: These suit a fixed order, which holds without them too: a restart would retrace its steps.
WITH_DECLARED_ORDER = {"restart": 0, "chrono": 0}


@cache
def pysat_parameters(engine: str) -> Parameters:
    if engine.startswith("cadical"):
        return _cadical(engine.removeprefix("cadical"))
    return {"glucose42": _GLUCOSE, "ergo": _ERGO}.get(engine, {})


def _cadical(version: str) -> Parameters:
    table = Path(__file__).with_name("cadical_options.csv").read_text(encoding="utf-8")
    found = {
        row["name"]: Parameter(
            row["name"],
            int(row["default"]),
            int,
            lowest=int(row["lowest"]),
            highest=int(row["highest"]),
            refusal=_CADICAL_REFUSALS.get(row["name"]),
        )
        for row in csv.DictReader(table.splitlines())
        if version in row["versions"].split()
    }
    if "factor" in found:  # PySAT switches it off
        found["factor"] = replace(found["factor"], default=0)
    return found


def _number(name: str, kind: type, lowest: float, highest: float) -> Parameter:
    return Parameter(name, None, kind, lowest=lowest, highest=highest)


def _choice(name: str, choices: str) -> Parameter:
    return Parameter(name, None, str, tuple(choices.split()))


_GLUCOSE = by_name(
    _number("rnd-seed", int, 1, MAX_INT - 1),
    _number("rnd-freq", float, 0, 1),
    *(Parameter(name, None, bool) for name in ("rnd-init-act", "rnd-pol", "rnd-first-descent")),
)
_ERGO = by_name(
    _choice("emulate", "m2.0 m2.2 g3 g4.2"),
    _choice("restart-policy", "geom luby arif gluc"),
    _choice("reducedb-policy", "standard aggressive"),
    _choice("jw-mode", "none act pol-soft pol-hard full-soft full-hard"),
    *(_number(name, float, 0.001, 1) for name in ("cla-decay", "var-decay")),
    *(_number(name, int, 0, 2) for name in ("ccmin-mode", "phase-saving")),
    _number("restart-first", int, 1, MAX_INT),
    _number("restart-inc", float, 1, MAX_INT),
    _number("min-learnts", int, 0, MAX_INT),
    _number("adapt-at", int, 0, MAX_INT),
    _number("reduce-by", float, 0, 1),
    *(Parameter(name, None, bool) for name in ("keep-bin", "lcm", "glucose-bump")),
)
