"""How the formula of an encoding was built for a certificate, and building it again.

A stored recipe may be forged. So it only chooses among the encodings that the caller has loaded,
and among the values of their options. It names no engine, simplifier, program or path.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from importlib import metadata
from itertools import chain
from typing import Any, Self

from clausework.encodings.constraints.kinds import KINDS, Choices, encoders, option_named
from clausework.encodings.frozen_v3 import Additions
from clausework.encodings.known_encodings import Encoded, encodings
from clausework.encodings.pinning import Pins, pinned
from clausework.encodings.symmetry.lex_leader import FOUND, SymmetryBreaking
from clausework.errors import CheckFailed, InputError
from clausework.methods.formula_method import FormulaMethod
from clausework.methods.formula_setup import BREAKING
from clausework.methods.method import Method, format_options, own_values
from clausework.options import Option
from clausework.puzzles.families import Family, ask, family_of
from clausework.puzzles.solutions import Solution
from clausework.puzzles.validation import whole_number
from clausework.registry import is_shipped, load_entry_points

#: They write some of the builder's clauses.
LIBRARIES = ("pindakaas", "python-sat")


@dataclass
class Recipe:
    #: Only its encoding matters.
    encoding: FormulaMethod
    #: Every option of the encoding's own, with those at their defaults.
    options: Mapping[str, Any]
    #: By `KIND` or `KIND@SCOPE`, the encodings of constraints. Every kind is there.
    constraints: Mapping[str, str]
    #: What defaults chose within the builder.
    defaults: Pins = field(default_factory=dict)
    libraries: Mapping[str, str] = field(default_factory=dict)
    #: Whether the encoding itself leaves out some solutions of an orbit.
    breaks_symmetry: bool = False
    #: The lex-leader clauses that were added to it.
    symmetry_breaking: SymmetryBreaking | None = None
    #: The costs that the search set out to undercut, down to the least.
    costs: list[int] = field(default_factory=list)
    #: The solutions that have a blocking clause.
    excluded: list[Solution] = field(default_factory=list)
    #: Whether the formula asks only for a cheaper solution.
    only_cheaper: bool = False

    @classmethod
    def of(cls, method: FormulaMethod, puzzle: object) -> Self:
        encoding = method.encoding
        defaults = {name: option.default for name, option in encoding.options.items()}
        options = defaults | method.encoding_values
        given = {kind: method.choices.of(kind, "") for kind in KINDS} | dict(method.choices.given)
        libraries = {} if is_verbatim(puzzle) else installed_libraries()
        return cls(method, options, given, libraries=libraries)

    @property
    def method(self) -> FormulaMethod:
        """Its options are set only to show which of the user's code a worker needs."""
        return replace(self.encoding, values={**self.options, **self.constraints})

    def build(self, puzzle: object) -> Encoded:
        """The encoding's formula, without the lex-leader clauses."""
        encoding, choices = self.encoding.encoding, Choices(self.constraints, records=True)
        try:
            with pinned(self.defaults):
                encoded = encoding.build(puzzle, self.options, choices=choices)
        except InputError as error:  # a choice that does not exist is no mistake of the plug-in's
            raise error.__cause__ if isinstance(error.__cause__, CheckFailed) else error from None
        by_option = self.options.get(BREAKING) is True and encoded.decoder.convention.symmetries
        if self.breaks_symmetry or by_option:
            encoded.formula.breaks_symmetry("its own")
        return encoded

    def trusts(self, puzzle: object) -> list[str]:
        """The encoding, its own options beside their defaults, and users' constraint encodings."""
        method = self.encoding
        known = method.encoding.options
        changed = {n: value for n, value in self.options.items() if value != known[n].default}
        for option, name in self.constraints.items():
            found = encoders(option.partition("@")[0]).get(name)
            if found is not None and not is_shipped(found.function):
                changed[option] = name
        named = [] if is_verbatim(puzzle) else [method.base]
        return [*named, *(format_options({name: changed[name]})[1:] for name in sorted(changed))]

    def to_bytes(self) -> bytes:
        data = vars(self) | {
            "encoding": self.encoding.base,
            "symmetry_breaking": self.symmetry_breaking and self.symmetry_breaking.to_json(),
            "excluded": [solution.to_json() for solution in self.excluded],
        }
        return f"{json.dumps(data)}\n".encode()

    @classmethod
    def from_json(cls, data: Any, family: Family, named: Method | None) -> Self:
        """`named` is the method that the caller expects, if any.

        Raises `InputError` if the caller must load or name something, and else `CheckFailed`.
        """
        match data:
            case {
                "encoding": str(name),
                "options": dict(options),
                "constraints": dict(constraints),
                "defaults": dict(defaults),
                "libraries": dict(libraries),
                "breaks_symmetry": bool(breaks_symmetry),
                "symmetry_breaking": None | dict() as breaking,
                "costs": list(costs),
                "excluded": list(excluded),
                "only_cheaper": bool(only_cheaper),
            } if len(data) == len(fields(cls)):
                pass
            case _:
                raise CheckFailed("the certificate is damaged: its recipe has the wrong form")
        method = _loaded(name, family, named)
        options = {n: _value(method, n, value, named) for n, value in options.items()}
        for option, value in constraints.items():
            _check_constraint_option(option, value)
        try:
            costs = [whole_number(each, "a cost") for each in costs]
            if not all(isinstance(entry, Mapping) for entry in (*excluded, *defaults.values())):
                raise InputError("each solution, and each subject's choices, is a JSON object")
            excluded = list(map(family.solution.from_json, excluded))
            record = None if breaking is None else SymmetryBreaking.from_json(breaking)
            if only_cheaper and not costs:
                raise InputError("there is no cost to undercut")
        except InputError as error:
            raise CheckFailed(f"the certificate is damaged: {error}") from None
        built = options, constraints, defaults, libraries, breaks_symmetry, record
        return cls(method, *built, costs, excluded, only_cheaper)


def is_verbatim(puzzle: object) -> bool:
    """Whether it is clauses already, which its encoding only copies."""
    return bool(family_of(puzzle).verbatim and ask(puzzle, "is_verbatim", default=True))


def installed_libraries() -> dict[str, str]:
    return {name: metadata.version(name) for name in LIBRARIES}


def sat_encodings(family: Family) -> dict[str, FormulaMethod]:
    """Those that a certificate can rest on, in the order of their registration."""
    load_entry_points()
    found = {f"sat/{each.name}": each for each in encodings(family.name) if each.kind == "sat"}
    names = [family.verbatim] if family.verbatim else found
    return {name: FormulaMethod.of(found[name]) for name in names}


def _loaded(name: str, family: Family, named: Method | None) -> FormulaMethod:
    known = sat_encodings(family)
    if name not in known and family.verbatim:
        raise CheckFailed(f"the certificate rests on {name!r}, and not on the file itself")
    if name not in known:
        cause = f"the certificate rests on the encoding {name!r}, which is not loaded"
        raise InputError(f"{cause}; name its file with --plugin")
    if named is not None and named.base in known and named.base != name:
        raise InputError(f"the certificate rests on the encoding {name}, not {named.base}")
    return known[name]


def _value(method: FormulaMethod, name: str, stored: Any, named: Method | None) -> Any:
    """Free text could be a path or a program, unless the plug-in or the caller has it too."""
    function = method.encoding.function
    option: Option | None = method.encoding.options.get(name)
    if option is None:
        raise CheckFailed(f"the certificate sets {name!r}, which is no option of {method.base}")
    if stored is None or stored == option.default:  # a default need not fit its annotation
        return None if stored is None else option.default
    try:
        value = option.parse(stored)
    except InputError as error:
        raise CheckFailed(f"the certificate does not fit {method.base}: {error}") from None
    given = own_values(function, named.values) if named else {}
    words = (given.get(name), *option.choices)
    constants = _constants(getattr(function, "__code__", None))
    if isinstance(value, str) and value not in chain(words, constants):
        spelt = format_options({name: value})
        cause = f"the certificate sets {option.name} to {value!r}, which is not among its choices"
        raise InputError(f"{cause}; to accept that, pass --method {method.base + spelt!r}")
    return value


def _check_constraint_option(name: str, value: object) -> None:
    if (option := option_named(name)) is None or option.name != name:
        raise CheckFailed(f"the certificate sets {name!r}, which is no kind of constraint")
    if value not in option.choices:
        cause = f"the certificate rests on the encoding {value!r} for {name}, which is not loaded"
        raise InputError(f"{cause}; name its file with --plugin")


def _constants(code: Any) -> Iterator[Any]:
    """Those that a function's own text has."""
    inner = code if isinstance(code, tuple | frozenset) else getattr(code, "co_consts", ())
    for constant in inner:
        yield constant
        yield from _constants(constant)


class Refutable:
    """An encoding's formula and what a certificate adds to it, in the order of these methods."""

    def __init__(self, encoded: Encoded, defaults: Pins) -> None:
        self.formula, self.decoder = encoded
        self._defaults = defaults
        objective = self.formula.weighted_objective
        self.added = Additions(self.formula.variable_count, objective.terms, objective.least)
        self.costs: list[int] = []

    @property
    def variable_count(self) -> int:
        return self.added.variable_count

    def clauses(self) -> Iterator[Sequence[int]]:
        return chain(self.formula.clauses(), self.added.clauses)

    def undercut(self, cost: int) -> None:
        """From here on, a model in which `added.cheaper` holds costs less than that."""
        if not self.costs:
            self.added.count_up_to(cost)
        self.costs.append(cost)
        self._limit(cost - 1, unless=[-self.added.cheaper])

    def keep_within_least_cost(self) -> None:
        if self.costs:
            self._limit(self.costs[-1], unless=[])

    def exclude(self, solution: Solution) -> None:
        self.decoder.rules.require(solution)
        if (literals := self.decoder.literals(solution)) is not None:
            self.added.exclude(literals)

    def require_cheaper(self) -> None:
        self.added.clauses.append([self.added.cheaper])

    def _limit(self, cost: int, unless: list[int]) -> None:
        """The encoding's bound clauses hold for every bound from the optimum upwards.

        They keep some model of a solution, which found symmetries need not keep too.
        """
        self.added.limit(cost, unless)
        breaking = self.formula.symmetry_breaking
        if self.formula.bound_groups and not (breaking and breaking.source == FOUND):
            written = self.formula.continued(self.variable_count)
            with pinned(self._defaults):
                self.formula.write_bound_clauses(written, cost)
            self.added.variable_count = written.variable_count
            self.added.clauses += ([*unless, *clause] for clause in written.clauses())
