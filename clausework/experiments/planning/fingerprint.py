"""What a method's numbers depend on, as named parts, so that a change can be noticed and named.

What a run turns out to use beyond that is in its row; see `staleness.py`.
"""

import hashlib
import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from clausework import user_code
from clausework.experiments.planning.outside import OutsideSolver
from clausework.experiments.planning.staleness import digest_as_sent, forget_digests
from clausework.experiments.privacy import without_paths
from clausework.methods.formula_method import FormulaMethod
from clausework.methods.method import Method
from clausework.methods.plugins import users_code
from clausework.puzzles.families import family_named
from clausework.worker.inputs import LIBRARIES, digest

PYTHON = "{}.{}".format(*sys.version_info)
_OUR_CODE = "Clausework's code"
YOUR_CODE, YOUR_FAMILY = "your code", "your family"
#: The folders of the package that compute no run's answer. Every other file of ours counts.
_BYSTANDERS = {"cli", "console", "experiments", "trust"}
_DISTRIBUTIONS = {"pysat": "python-sat", "z3": "z3-solver"}


def short_hash(text: str) -> str:
    return digest(text.encode(errors="backslashreplace"))


def parts_of(method: Method) -> dict[str, str]:
    """A digest or a version for each thing behind the method."""
    forget_digests()
    parts, family = {"Python": PYTHON}, family_named(method.family)
    if not family.is_shipped:
        parts[YOUR_FAMILY] = digest_as_sent((family.puzzle, family.parts), [family.puzzle])
    if isinstance(method, OutsideSolver):
        parts["its [[solvers]] section"] = short_hash(json.dumps(method.section))
        programs = method.programs().items()
        return parts | {f"the file {without_paths(n)}": _digest(path) for n, path in programs}
    if isinstance(method, FormulaMethod) and method.engine.program:
        parts[f"the program {method.engine.name}"] = _digest(method.engine.program)
    if isinstance(method, FormulaMethod) and (first := method.simplifier) and first.program:
        parts[f"the simplifier {first.name}"] = _digest(first.program)
    if code := tuple(own for own in users_code(method) if own is not family.parts["puzzle"]):
        parts[YOUR_CODE] = digest_as_sent(code, code)
    packages = {name.partition(".")[0] for name in (*LIBRARIES, *method.needs)}
    names = [_OUR_CODE, *sorted(packages - {"clausework"})]
    return parts | {name: value for name in names if (value := installed(name))}


def _digest(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:12]
    except PermissionError:  # a cluster's programs may be open to running only
        status = os.stat(path)
        return short_hash(f"{status.st_size} {status.st_mtime_ns}")


def what_changed(before: Mapping[str, str], now: Mapping[str, str]) -> str:
    """
    >>> what_changed({"pysat": "1.8", "your code": "a1"}, {"pysat": "1.9", "your code": "b2"})
    'pysat 1.8 to 1.9, your code'
    """
    names = sorted(name for name in {*before, *now} if before.get(name) != now.get(name))
    versions = {name for name in names if "." in before.get(name, "") and name in now}
    words = [f"{n} {before[n]} to {now[n]}" if n in versions else n for n in names]
    return ", ".join(words[:5]) + (f" and {len(words) - 5} more" if len(words) > 5 else "")


def as_installed_here(parts: Mapping[str, str]) -> dict[str, str]:
    """The parts, with this machine's code and libraries in place of those they were made from."""
    here = {name: installed(name) or value for name, value in parts.items()}
    return here | {"Python": PYTHON}


def installed(name: str) -> str | None:
    """The digest of our code, or the version of a library, on this machine."""
    return _our_digest() if name == _OUR_CODE else _version(name)


def _our_digest() -> str:
    root, digests = Path(user_code.PACKAGE_FOLDER), []
    for folder, inner, names in os.walk(root):
        left_out = _BYSTANDERS if folder == str(root) else {"__pycache__"}
        inner[:] = sorted(set(inner) - left_out)
        for name in sorted(name for name in names if name.endswith(".py")):
            path = os.path.join(folder, name)
            with suppress(FileNotFoundError):  # an editor's lock is a link to nothing
                status = os.stat(path)
                digests.append(name + _digest_as_of(path, status.st_ctime_ns, status.st_size))
    return short_hash(" ".join(digests))


@cache
def _digest_as_of(path: str, changed_ns: int, size: int) -> str:
    return _digest(path)


@cache
def _version(package: str) -> str | None:
    if package in sys.stdlib_module_names:
        return None
    with suppress(metadata.PackageNotFoundError, ValueError):
        return metadata.version(_DISTRIBUTIONS.get(package, package))
    return None
