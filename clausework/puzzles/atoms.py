"""A user's plain class as a family, whose solutions are sets of atoms.

Shared code never sees the user's object, only an `Adapter` that holds it. So the class need not
know `Puzzle`, and its fields may have any names.
"""

import inspect
import json
import operator
import reprlib
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import suppress
from functools import cache, cached_property, partial
from random import Random
from typing import Any, ClassVar, Self, TypeAlias

from clausework.blame import blame, origin
from clausework.errors import InputError, unknown_name
from clausework.options import options_of
from clausework.puzzles.base import Puzzle, Solution
from clausework.puzzles.families import Later
from clausework.puzzles.validation import items, whole_number
from clausework.user_code import with_helpers_of

Atom: TypeAlias = "int | str | tuple[Atom, ...]"

#: Keys of every puzzle file. A field of such a name is written with an underscore after it.
_FILE_KEYS = ("family", "version")
#: What `generate` and a spec's section mean by these leaves no way to give an option of the name.
_GENERATION_KEYS = {"family", "generate", "seed", "seeds", "timeout", "unique"}


def plain_atom(value: Any) -> Atom:
    """In Python's own types, from lists, named tuples and NumPy's types too."""
    if type(value) in (int, str):
        return value  # type: ignore[no-any-return]
    if isinstance(value, tuple | list):
        return tuple(map(plain_atom, value))
    if isinstance(value, str):
        return "".join(value)
    if hasattr(value, "tolist"):
        return plain_atom(value.tolist())
    if isinstance(value, int):
        return operator.index(value + 0)
    raise InputError(
        f"an atom is an integer, a string or a tuple of them, not {reprlib.repr(value)}"
    )


def _order(atom: Atom) -> tuple[int, Any]:
    """Atoms of different types have no order of their own."""
    if isinstance(atom, tuple):
        return 2, tuple(map(_order, atom))
    return isinstance(atom, str), atom


class Chosen(frozenset[Atom], Solution):
    """The atoms of a solution. It equals any set of them, and prints alike in every process."""

    #: As stated, which the checker confirms; None where there is no cost.
    cost: int | None

    def __new__(cls, atoms: Iterable[Atom] = (), cost: int | None = None) -> Self:
        chosen = super().__new__(cls, atoms)
        chosen.cost = cost
        return chosen

    def in_order(self) -> list[Atom]:
        return sorted(self, key=_order)

    def __repr__(self) -> str:
        return f"{{{', '.join(map(repr, self.in_order()))}}}" if self else "frozenset()"

    def to_json(self) -> dict[str, Any]:
        return {"chosen": _to_json(self.in_order()), **self.measures()}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        for key in data.keys() - {"chosen", "cost"}:
            raise unknown_name("solution key", key, ("chosen", "cost"))
        if "chosen" not in data:
            raise InputError("a solution needs the key 'chosen'")
        cost = whole_number(data["cost"], "cost") if "cost" in data else None
        return cls(map(plain_atom, items(data["chosen"], "chosen")), cost)

    def measures(self) -> dict[str, int]:
        return {} if self.cost is None else {"cost": self.cost}


def _to_json(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Set):
        return sorted(map(_to_json, value), key=json.dumps)
    if isinstance(value, tuple | list | range):
        return list(map(_to_json, value))
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {key: _to_json(item) for key, item in value.items()}
    if value is None or isinstance(value, int | float | str):
        return value
    raise TypeError(
        f"a puzzle file cannot hold {reprlib.repr(value)}; "
        "use numbers, strings, tuples, and dictionaries whose keys are strings"
    )


def _from_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _from_json(item) for key, item in value.items()}
    return tuple(map(_from_json, value)) if isinstance(value, list) else value


def _calling(
    model: type, function: Any, finish: Callable[[Any], Any], /, *arguments: Any, **options: Any
) -> Any:
    """`finish` of what a user's function returns. A mistake in either is placed in the function."""
    try:
        with with_helpers_of(model):
            return finish(function(*arguments, **options))
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, InputError) and error.file:  # placed in another of their methods
            raise
        raise blame(error, *origin(function)) from error


class Adapter(Puzzle[Chosen]):
    """It compares, hashes and prints as the user's object does, and has its other attributes."""

    _model: ClassVar[type]
    has_grid = False

    def __init__(self, given: Any) -> None:
        self._given = given

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._given, name)

    def __eq__(self, other: object) -> bool:
        return bool(self._given == (other._given if isinstance(other, Adapter) else other))

    def __hash__(self) -> int:
        return hash(self._given)

    def __repr__(self) -> str:
        return repr(self._given)

    def __str__(self) -> str:
        return str(self._given)

    def __reduce__(self) -> tuple[Any, ...]:
        return _adapted, (self.family, self._given)

    @property
    def as_given(self) -> Any:
        return self._given

    @classmethod
    def of(cls, given: Any) -> Self:
        """The puzzle of an object of the user's class, once its atoms have proved valid."""
        if isinstance(given, Adapter):
            given = given.as_given
        if not isinstance(given, cls._model):
            raise InputError(f"expected a {cls._model.__name__}, not {reprlib.repr(given)}")
        puzzle = cls(given)
        _ = puzzle.own_atoms
        return puzzle

    @cached_property
    def own_atoms(self) -> dict[Atom, Any]:
        """Each plain atom as the user's class gave it, in an order that no hash decides."""

        def listed(atoms: Any) -> dict[Atom, Any]:
            if not isinstance(atoms, Iterable):
                raise InputError(f"atoms must return a list, not {reprlib.repr(atoms)}")
            own = {plain_atom(atom): atom for atom in atoms}
            return {a: own[a] for a in sorted(own, key=_order)} if isinstance(atoms, Set) else own

        atoms: dict[Atom, Any] = _calling(self._model, self._given.atoms, listed)
        return atoms

    def _own(self, solution: Iterable[Atom]) -> frozenset[Any]:
        return frozenset(map(self.own_atoms.__getitem__, solution))

    @property
    def settings(self) -> tuple[str, ...]:
        return ()

    @property
    def shape(self) -> tuple[int, int]:
        return 1, len(self.own_atoms)

    @property
    def extent(self) -> str:
        return f"{len(self.own_atoms)} atoms"

    def _broken_rule(self, solution: Set[Atom]) -> str | None:
        if strangers := solution - self.own_atoms.keys():
            return f"{min(strangers, key=_order)!r} is not one of the puzzle's atoms"

        def stated(fault: Any) -> str | None:
            if fault is None or (isinstance(fault, str) and fault):
                return fault
            what = "the broken rule as text, or None"
            raise InputError(f"fault must return {what}, not {reprlib.repr(fault)}")

        fault: str | None = _calling(self._model, self._given.fault, stated, self._own(solution))
        return fault

    def fault(self, solution: Set[Atom]) -> str | None:
        if fault := self._broken_rule(solution):
            return fault
        stated = getattr(solution, "cost", None)
        if stated is not None and stated != (cost := self.cost(solution)):
            return f"it costs {cost}, not {stated}"
        return None

    def cost(self, solution: Set[Atom]) -> int:
        if not self.optimises:
            return 0
        whole = partial(whole_number, what="a cost")
        return int(_calling(self._model, self._given.cost, whole, self._own(solution)))

    def solution_of(self, atoms: Iterable[Atom]) -> Chosen:
        """With its cost, unless that makes no sense for what the checker is going to reject."""
        chosen = Chosen(atoms)
        if self.optimises and chosen <= self.own_atoms.keys():
            try:
                chosen.cost = self.cost(chosen)
            except InputError:
                if self._broken_rule(chosen) is None:
                    raise
        return chosen

    def picture(self, solution: Set[Atom] | None = None) -> str:
        if solution is None:
            return repr(self)
        if not hasattr(self._given, "picture"):
            return repr(Chosen(solution))
        if self._broken_rule(solution):  # as the audit shows; their `picture` may rely on the rules
            with suppress(InputError, KeyError):
                return str(_calling(self._model, self._given.picture, str, self._own(solution)))
            return repr(Chosen(solution))
        return str(_calling(self._model, self._given.picture, str, self._own(solution)))

    @classmethod
    def _fields(cls) -> dict[str, inspect.Parameter]:
        """By their keys in a file."""
        parameters = inspect.signature(cls._model).parameters.items()
        return {f"{name}_" if name in _FILE_KEYS else name: field for name, field in parameters}

    def to_json(self) -> dict[str, Any]:
        """With all fields, since the user may edit a default."""
        data = {"family": self.family}
        for key, field in self._fields().items():
            try:
                data[key] = _to_json(getattr(self._given, field.name))
            except (AttributeError, TypeError) as error:
                cause = f"the field {field.name} of {self._model.__name__}: {error}"
                raise InputError(cause, *origin(self._model)) from None
        return data

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        fields, values = cls._fields(), {}
        for key in (key for key in data if key != "family"):
            alike = [name for name in fields if name.lower() == key.lower()]
            if key not in fields and len(alike) != 1:
                raise InputError(unknown_name(f"{cls.family} key", key, fields).cause, field=(key,))
            if (name := fields[key if key in fields else alike[0]].name) in values:
                raise InputError(f"the key {key!r} stands twice in one object", field=(key,))
            values[name] = _from_json(data[key])
        for key, field in fields.items():
            if field.name not in values and field.default is field.empty:
                raise InputError(f"a {cls.family} puzzle needs the key {key!r}")
        try:
            return cls.of(_calling(cls._model, cls._model, lambda given: given, **values))
        except InputError as error:  # the reader puts the puzzle's file and line in front
            refusal = error.__cause__
            raise InputError(str(refusal if type(refusal) is ValueError else error)) from error


@cache
def _adapter(family: str, model: type) -> type[Adapter]:
    # A field may be called `cost`, and its default is then an attribute of the class.
    optimises = callable(getattr(model, "cost", None))
    return type("Adapter", (Adapter,), {"family": family, "_model": model, "optimises": optimises})


def _adapted(family: str, given: Any) -> Adapter:
    model: type = type(given)
    return _adapter(family, model)(given)


class _Generator:
    """The user's `generate`, with its options."""

    def __init__(self, adapter: type[Adapter], generate: Callable[..., Any]) -> None:
        self.adapter, self.__wrapped__ = adapter, generate

    def __call__(self, rng: Random, /, **options: Any) -> Adapter:
        puzzle: Adapter = _calling(
            self.adapter._model, partial(self.__wrapped__, rng, **options), self.adapter.of
        )
        return puzzle


def _samples(adapter: type[Adapter], samples: Callable[[], Any]) -> list[Adapter]:
    return list(_calling(adapter._model, samples, lambda given: list(map(adapter.of, given))))


def _from_solver(puzzle: Adapter, yielded: Any) -> Chosen:
    if isinstance(yielded, str | Mapping) or not isinstance(yielded, Iterable):
        raise InputError(f"a solution is a set of atoms, not {reprlib.repr(yielded)}")
    return puzzle.solution_of(map(plain_atom, yielded))


def _check_class(model: Any) -> None:
    if not isinstance(model, type):
        raise InputError(f"@family goes above a class, not above {reprlib.repr(model)}")
    for name, signature in (("atoms", "atoms(self)"), ("fault", "fault(self, chosen)")):
        if not callable(getattr(model, name, None)):
            raise InputError(f"the class {model.__name__} needs the method {signature}")
    for name in ("samples", "generate"):
        if inspect.isfunction(inspect.getattr_static(model, name, None)):
            raise InputError(f"{name} needs @classmethod above it")
    if callable(generate := getattr(model, "generate", None)):
        for option in options_of(generate).keys() & _GENERATION_KEYS:
            raise InputError(f"an option of generate cannot be called {option}; rename it")


def parts_of(family: str, model: Any) -> dict[str, Any]:
    """The parts of a declaration that follow from a user's class."""
    from clausework.puzzles.atom_trials import AtomTrials

    _check_class(model)
    adapter = _adapter(family, model)
    parts: dict[str, Any] = {
        "puzzle": adapter,
        "solution": Chosen,
        "from_solver": _from_solver,
        "decoder": "clausework.encodings.atoms:AtomDecoder",
        "count_models": "clausework.encodings.atoms:count",
    }
    samples = None
    if callable(getattr(model, "samples", None)):
        samples = partial(_samples, adapter, model.samples)
    if callable(getattr(model, "generate", None)):
        parts["generate"] = _Generator(adapter, model.generate)
    if samples or "generate" in parts:
        parts["samples"] = Later(partial(AtomTrials, samples, parts.get("generate")))
        parts["example"] = Later(partial(_example, parts["samples"]))
    return parts


def _example(trials: Later) -> Any:
    return trials.make().typical(Random(0))
