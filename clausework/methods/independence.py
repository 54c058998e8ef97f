"""Which methods can confirm another's answer: those that share no encoding or algorithm with it."""

import re
import sys
from collections.abc import Hashable, Iterator, Set
from contextlib import suppress
from functools import partial
from itertools import islice
from types import FrameType
from typing import Any

from clausework.blame import origin
from clausework.encodings.builder import Builder
from clausework.encodings.known_encodings import encodings
from clausework.errors import ClauseworkError, InputError
from clausework.methods import tasks
from clausework.methods.formula_method import FormulaMethod
from clausework.methods.method import Algorithm, Auto, Method
from clausework.methods.names import registered, resolve
from clausework.puzzles.families import ask, family_of
from clausework.user_code import is_users_path
from clausework.worker.client import run_stoppably
from clausework.worker.run import Run

#: What a method rests on: the names of methods and engines, and the places of functions.
Basis = Set[Hashable]

#: The engines that hand their search to the SAT solver of another.
_SOLVER_INSIDE = {"ganak": "cadical", "gluecard": "glucose", "minicard": "minisat"}
_WATCHED_SECONDS, _WATCHED_SOLUTIONS = 2, 100


def basis_of_name(name: object, puzzle: object, within: Set[str] = frozenset()) -> Basis:
    """Of the method that an answer names. One that is not loaded is known by its name alone."""
    if not isinstance(name, str):
        return set()
    family = family_of(puzzle).name
    base = "/".join(name.split("/")[:2]).partition(":")[0]
    for spelling in (name, base):
        with suppress(InputError):
            return basis(resolve(spelling, family), puzzle, within)
    return {base}


def basis(method: Method, puzzle: object, within: Set[str] = frozenset()) -> Basis:
    """`within` are the solvers that lead to this method, and which it may ask in turn."""
    if method.base in within:
        return set()
    if isinstance(method, Auto):
        return set().union(*(basis(each, puzzle, within) for each in method.candidates))
    if isinstance(method, Algorithm):
        called = _called_by(method, puzzle) if method.foreign_functions else set()
        asked = (name for name in (*method.uses, *called) if isinstance(name, str))
        used = (basis_of_name(name, puzzle, {*within, method.base}) for name in asked)
        return {method.base, origin(method.lister), *called}.union(*used)
    if not isinstance(method, FormulaMethod):
        return {method.base}
    family = family_of(puzzle)
    if method.base == family.verbatim:  # the formula is given, so only the engine can err
        is_given = ask(puzzle, "is_verbatim", default=True) or method.whole >= {"linear", "xor"}
        # Otherwise its constraints are encoded, and two engines would share a fault in that.
        return {_solver_of(method.engine.name), *(() if is_given else [method.base])}
    own: set[Hashable] = {method.base, origin(method.encoding.function)}
    if method.preprocess:
        own |= {m.base for m in registered(family.name).values() if isinstance(m, Algorithm)}
    return own | _called_by(method, puzzle) if method.foreign_functions else own


def _solver_of(engine: str) -> str:
    """Two versions of one solver are one."""
    name = re.split("[^a-z]", engine.rpartition("/")[2].lower())[0]
    return _SOLVER_INSIDE.get(name, name)


def _called_by(method: FormulaMethod | Algorithm, puzzle: object) -> Basis:
    """An encoding can include another, call its function, or share a helper that writes clauses.

    A solver can put questions to other methods, so the start of its search is watched.
    """
    timeout = _WATCHED_SECONDS if isinstance(method, Algorithm) else None
    with suppress(ClauseworkError):
        job = tasks.make_job(partial(writers_called, method, puzzle), method, timeout=timeout)
        result = run_stoppably(job)
        return result.value or set() if result.stopped == "timeout" else result.finished()
    return set()


def writers_called(method: FormulaMethod | Algorithm, puzzle: object, run: Run) -> Basis:
    """The places of the encodings, and of the user's functions that are handed the builder; and the
    names of the methods that are asked.
    """
    places, called = {origin(e.function) for e in encodings(method.family)}, set()
    writers: set[Hashable] = set()

    def note(frame: FrameType, event: str, argument: Any) -> None:
        if (code := frame.f_code) is tasks.assuming.__code__:  # every question passes there
            if (asked := frame.f_locals["question"].method).family == method.family:
                writers.add(asked.name)
                run.progress(writers)
        elif code not in called:
            called.add(code)
            place = code.co_filename, code.co_firstlineno
            writes = any(isinstance(value, Builder) for value in frame.f_locals.values())
            is_users = not frame.f_globals.get("__name__", "").startswith("clausework.")
            is_users &= code.co_name != "shared_clauses"  # all encodings of a family have those
            if place in places or (writes and is_users and is_users_path(code.co_filename)):
                writers.add(place)

    before = sys.gettrace()
    sys.settrace(note)
    try:
        if isinstance(method, FormulaMethod):
            method.encode(puzzle, run)
        else:
            with suppress(Exception):  # the run that counts will say so
                list(islice(method.solutions(puzzle, run), _WATCHED_SOLUTIONS))
            with suppress(Exception):
                method.count(puzzle, run)
    finally:
        sys.settrace(before)
    return writers


def independent_methods(first: Basis, puzzle: object) -> Iterator[Method]:
    """Lazily, from the likeliest to be quick."""
    family = family_of(puzzle)
    known = registered(family.name)
    preferred = [resolve(name, family.name) for name in family.confirming]
    for method in [*([known["auto"]] if "auto" in known else []), *preferred, *known.values()]:
        if "count" in method.tasks and first.isdisjoint(basis(method, puzzle)):
            yield method
