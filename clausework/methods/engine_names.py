"""From names to engines: ours, and programs on the PATH."""

from clausework.encodings.known_encodings import Encoding
from clausework.errors import InputError, unknown_name
from clausework.solvers.engines.session import DEFAULT_ENGINES, Engine, engines


def engine_named(name: str, kind: str) -> Engine:
    """One of ours that is installed, or else a program on the PATH. SMT engines take any kind."""
    known = engines("z3") | engines(kind)
    if name in known and not known[name].missing:
        return known[name]
    from clausework.solvers.engines.dimacs_programs import program_engine, well_known_programs
    from clausework.solvers.engines.maxsat_programs import PREFIX, maxsat_engine

    # The program of the same name reads DIMACS too, but a counter's answer is no model.
    is_counter = name in known and known[name].only_counts
    find = maxsat_engine if name.startswith(PREFIX) else program_engine
    if kind == "sat" and not (is_counter or name in engines("z3")) and (program := find(name)):
        return program
    if name in known:
        raise InputError(str(known[name].missing))
    if kind != "sat":
        raise unknown_name("engine", name, known)
    error = unknown_name("engine", name, [*known, *(e.name for e in well_known_programs())])
    raise InputError(f"{error} (no program of that name is on the PATH either)")


def installed_engines(kind: str) -> list[Engine]:
    """Of the programs, only the well-known ones."""
    from clausework.solvers.engines.dimacs_programs import well_known_programs

    programs = well_known_programs() if kind == "sat" else []
    return [engine for engine in (*engines(kind).values(), *programs) if not engine.missing]


def default_engine(encoding: Encoding) -> Engine:
    try:
        name = (encoding.engine or DEFAULT_ENGINES[encoding.kind]).partition(":")[0]
        return engine_named(name, encoding.kind)
    except InputError as error:
        raise InputError(f"the engine of the encoding {encoding.name}: {error}") from None
