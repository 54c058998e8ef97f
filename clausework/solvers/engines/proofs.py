"""Proofs that a formula has no model: written by CaDiCaL, checked by others' programs.

Of DRAT, only steps that follow by unit propagation (RUP) are accepted; CaDiCaL writes no others.
With RAT steps, dratify can be led to refute a satisfiable formula by deleting a unit's reason.
"""

import importlib
import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from clausework.errors import CheckFailed, ClauseworkError, InputError, Undecided, unknown_name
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


def refutation(formula: bytes, trace: Iterable[bytes]) -> Refutation:
    """The steps of CaDiCaL's trace that the empty clause needs. The formula has no comments.

    A derived clause is deleted after its last use. The solver's own deletions would not do, since
    an incremental one takes some of them back.
    """
    clause_count = formula.count(b"\n") - 1
    if (empty := formula.find(b"\n0\n")) >= 0:  # CaDiCaL then writes nothing
        number = formula.count(b"\n", 0, empty + 1)
        return Refutation(b"0\n", b"%d 0 %d 0\n" % (clause_count + 1, number))
    derived = list(lrat.derivations(trace, numbering := lrat.Numbering(clause_count)))
    if not derived or derived[-1].split()[1] != b"0":
        raise Undecided("the solver's proof is cut short; the disk may be full")
    return _trimmed(derived, numbering)


def _trimmed(derived: list[bytes], numbering: lrat.Numbering) -> Refutation:
    """From the last step backwards, so that a hint's first appearance is its last use."""
    goal = derived[-1].partition(b" ")[0]
    needed = {goal: b"%d" % numbering(goal)}
    literals_of = dict(line[: line.index(b" 0 ") + 2].split(b" ", 1) for line in derived)
    drat, hinted = list[bytes](), list[bytes]()
    while derived:
        first, _, rest = derived.pop().partition(b" ")
        if first not in needed:
            continue
        literals = literals_of[first]
        hints = rest[len(literals) :].split()[:-1]
        last_used = sorted(hint for hint in set(hints) if hint not in needed)
        needed.update((hint, b"%d" % numbering(hint)) for hint in last_used)
        spent = [hint for hint in last_used if hint in literals_of]
        if spent and first != goal:
            hinted.append(b" ".join([needed[first], b"d", *map(needed.__getitem__, spent), b"0\n"]))
            # Checkers differ in what the deletion of a unit means.
            drat += (b"d %b\n" % literals_of[n] for n in spent if literals_of[n].count(b" ") > 1)
        hinted.append(b" ".join([needed[first], literals, *map(needed.__getitem__, hints), b"0\n"]))
        drat.append(literals + b"\n")
    return Refutation(b"".join(reversed(drat)), b"".join(reversed(hinted)))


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
