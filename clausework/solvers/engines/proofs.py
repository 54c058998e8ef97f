"""Proofs that a formula has no model: written by CaDiCaL, checked by others' programs.

Of DRAT, only steps that follow by unit propagation (RUP) are accepted; CaDiCaL writes no others.
With RAT steps, dratify can be led to refute a satisfiable formula by deleting a unit's reason.
"""

import importlib
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from clausework.errors import CheckFailed, ClauseworkError, InputError, Undecided, unknown_name
from clausework.puzzles.files.dimacs_writer import dimacs_clause
from clausework.solvers.engines import lrat
from clausework.solvers.engines.programs import last_words, run_program, scratch_file

CAKE_LPR = "cake_lpr"
#: By preference. The first is formally verified and reads LRAT; the others read DRAT.
CHECKERS = (CAKE_LPR, "drat-trim", "dratify")
#: The memory for cake_lpr, which would reserve 8 GB: a base, and so many times the input's size.
_CAKE_MEGABYTES, _CAKE_GROWTH = 256, 40


class Checker(NamedTuple):
    name: str
    #: The path of an outside program.
    program: str | None = None


class Refutation(NamedTuple):
    """One proof in both text formats. Each ends with the empty clause."""

    drat: bytes
    lrat: bytes


def refutation(clauses: Sequence[Sequence[int]]) -> Refutation | None:
    """None if the clauses, of which none is empty, have a model."""
    with lrat.tracing_solver() as solver:
        for clause in clauses:
            solver.add_clause(clause)
        if solver.solve():
            return None
        live, last = dict(enumerate(clauses, 1)), len(clauses)
        drat, hinted = bytearray(), bytearray()
        for step in lrat.steps(lrat.trace_of(solver), len(clauses)):
            if isinstance(step, lrat.Derived):
                last, live[step.number] = step.number, step.literals
                drat += f"{dimacs_clause(step.literals)}\n".encode()
                hinted += f"{dimacs_clause([last, *step.literals, 0, *step.hints])}\n".encode()
            else:
                drat += "".join(f"d {dimacs_clause(live.pop(n))}\n" for n in step.numbers).encode()
                hinted += f"{last} d {dimacs_clause(step.numbers)}\n".encode()
    return Refutation(bytes(drat), bytes(hinted))


def installed_checkers(name: str | None) -> list[Checker]:
    """The named one or, by preference, all that are at hand."""
    if name is not None and name not in CHECKERS:
        raise unknown_name("proof checker", name, CHECKERS)
    programs = [Checker(program, shutil.which(program)) for program in CHECKERS[:-1]]
    at_hand = [*(checker for checker in programs if checker.program), Checker(CHECKERS[-1])]
    if chosen := [checker for checker in at_hand if name in (None, checker.name)]:
        return chosen
    raise InputError(f"{name} is not on the PATH")


def check_refutation(formula: bytes, proof: bytes, checker: Checker) -> None:
    """Raise `CheckFailed` unless the text proof, in the checker's format, refutes the formula."""
    if checker.name == CAKE_LPR:
        objection = _ask_cake_lpr(str(checker.program), formula, proof)
    else:
        objection = _ask_about_drat(checker.program, formula, proof)
    if objection:
        raise CheckFailed(f"{checker.name} rejects the proof: {objection}")


def _ask_cake_lpr(program: str, formula: bytes, proof: bytes) -> str | None:
    megabytes = _CAKE_MEGABYTES + _CAKE_GROWTH * (len(formula) + len(proof)) // 2**20
    for size in ("CML_HEAP_SIZE", "CML_STACK_SIZE"):
        os.environ.setdefault(size, str(megabytes))
    with scratch_file(formula) as formula_file, scratch_file(proof) as proof_file:
        done = run_program(program, [formula_file, proof_file])
    # Its exit code is 0 for a proof that it rejects, too.
    if "s VERIFIED UNSAT" in done.stdout.splitlines():
        return None
    if "space exhausted" in done.stderr:
        raise Undecided("cake_lpr needs more memory; set CML_HEAP_SIZE and CML_STACK_SIZE, in MB")
    if done.returncode == 0:
        return f"not verified ({last_words(done)})"
    raise ClauseworkError(f"cake_lpr gave no verdict ({last_words(done)})")


def _ask_about_drat(program: str | None, formula: bytes, proof: bytes) -> str | None:
    # Where unit propagation refutes the formula, both checkers accept a proof without reading it.
    if re.search(rb"[^-0-9d \n]", proof) or not (b"\n" + proof).endswith(b"\n0\n"):
        return "it is not DRAT text that ends with the empty clause"
    return _ask_drat_trim(program, formula, proof) if program else _ask_dratify(formula, proof)


def _ask_dratify(formula: bytes, proof: bytes) -> str | None:
    import dratify

    with suppress(ImportError):  # the same checker in Rust, by its author
        dratify.register_native(importlib.import_module("cdclkit_native"))
    try:
        parsed = dratify.parse_dimacs(formula.decode())
        result = dratify.check_proof(parsed, proof.decode(), check_rat=False)
    except ValueError as error:
        return str(error)
    return None if result.ok and result.reached_empty else str(result.reason)


def _ask_drat_trim(program: str, formula: bytes, proof: bytes) -> str | None:
    with scratch_file(formula) as formula_file, scratch_file(proof) as proof_file:
        done = run_program(program, [formula_file, proof_file], ["-U"])
    lines = done.stdout.splitlines()
    if "s VERIFIED" in lines:
        return None
    if "s NOT VERIFIED" in lines:
        return "not verified"
    raise ClauseworkError(f"drat-trim gave no verdict ({last_words(done)})")
