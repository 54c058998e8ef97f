"""The questions that can be asked of any puzzle, as users call them.

Each takes as settings a `timeout` in seconds, after which the status is `unknown`, a `convention`
for counting, a `seed`, a number of `threads`, and those that the puzzle's family declares. With a
file's name they also take reading options. A method is a name, or a function.
"""

import os
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clausework.errors import InputError
from clausework.methods import tasks
from clausework.methods.execution import Question
from clausework.methods.names import MethodLike, name_among
from clausework.methods.outcome import Outcome
from clausework.puzzles.families import family_of
from clausework.puzzles.files.reading import PuzzleLike
from clausework.puzzles.solutions import Solution
from clausework.worker.run import SETTINGS

if TYPE_CHECKING:
    from clausework.methods.verification import AnswerLike, Verification

Folder = str | os.PathLike[str]


def solve(
    puzzle: PuzzleLike,
    method: MethodLike = "auto",
    *,
    all: bool = False,
    limit: int | None = None,
    assume: Any = None,
    proof: Folder | None = None,
    **settings: Any,
) -> Outcome:
    """One solution or, with `all` or a `limit`, a list of them.

    `assume` admits only the solutions with these values: `{key: value}`, `{atom: bool}` or a list
    of atoms. `proof` is a folder for a certificate, which `verify` checks.

    >>> solve("example:nonogram").solutions[0].to_json()
    {'grid': ['01100', '11101', '01111', '01111', '01001']}
    """
    is_list = all or limit is not None
    if is_list and proof is not None:
        raise InputError("a certificate does not cover a list of solutions; ask for one")
    settings["assume"] = assume
    question = tasks.make_question("solve", puzzle, method, limit if is_list else 1, settings)
    return _answer(question, proof)


def unique(
    puzzle: PuzzleLike,
    method: MethodLike = "auto",
    *,
    proof: Folder | None = None,
    **settings: Any,
) -> Outcome:
    """Whether there is exactly one solution. For `multiple`, the outcome has two.

    `proof` is a folder for a certificate, which `verify` checks.

    >>> str(unique("example:nonogram").status)
    'unique'
    """
    return _answer(tasks.make_question("unique", puzzle, method, 2, settings), proof)


def count(
    puzzle: PuzzleLike,
    method: MethodLike = "auto",
    *,
    limit: int | None = None,
    proof: Folder | None = None,
    **settings: Any,
) -> Outcome:
    """The number of solutions, or `at-least` the `limit`.

    `proof` is a folder for a certificate, which lists up to 10,000 solutions and refutes any other.

    >>> count("example:jigsaw", convention="labelled").count
    24
    """
    return _answer(tasks.make_question("count", puzzle, method, limit, settings), proof)


def solutions(
    puzzle: PuzzleLike, method: MethodLike = "auto", **settings: Any
) -> Generator[Solution, None, None]:
    """Every solution, lazily. It ends only when there is no other: a timeout raises `Undecided`.

    >>> next(solutions("example:berlekamp")).lit
    1
    """
    return tasks.stream(tasks.make_question("solve", puzzle, method, None, settings))


def _answer(question: Question, proof: Folder | None) -> Outcome:
    if proof is None:
        return tasks.perform(question)
    if question.request.assumed:
        raise InputError("a certificate does not cover assumptions")
    from clausework.trust.certificates.proving import perform_with_proof

    return perform_with_proof(question, Path(proof))


def verify(
    puzzle: PuzzleLike,
    answer: "AnswerLike",
    method: MethodLike = "auto",
    *,
    checker: str | None = None,
    **settings: Any,
) -> "Verification":
    """Check a certificate's folder, an outcome, or what `--json` printed.

    The `checker` of a proof is `cake_lpr` or `drat-trim`, if on the PATH, or else `dratify`. An
    answer without a proof has its solutions checked, and the rest derived again by `method`.

    >>> bool(verify("example:jigsaw", unique("example:jigsaw")))
    True
    """
    if not (isinstance(answer, str | os.PathLike) and os.path.isdir(answer)):
        if checker is not None:
            raise InputError("a proof checker applies only to a certificate's folder")
        from clausework.methods.verification import verify_answer

        puzzle = tasks.posed(puzzle, settings)
        name = name_among([family_of(puzzle).name], method)
        settings = {key: value for key, value in settings.items() if key in SETTINGS}
        return verify_answer(puzzle, answer, name, **settings)
    from clausework.trust.certificates.checking import verify_certificate

    puzzle = tasks.posed(puzzle, settings)
    request = tasks.make_request("solve", None, settings)
    return verify_certificate(puzzle, Path(answer), checker, request, method)
