"""The questions that only the switching game has: one function for each `berlekamp` command."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

from clausework.errors import InputError, Interrupted
from clausework.methods import tasks
from clausework.methods.outcome import Outcome
from clausework.methods.tasks import make_job
from clausework.puzzles.berlekamp import Berlekamp, BerlekampSolution
from clausework.puzzles.berlekamp.image import draw_profile
from clausework.puzzles.berlekamp.model import format_board
from clausework.puzzles.families import family_of
from clausework.puzzles.files.reading import PuzzleLike, read
from clausework.puzzles.validation import one_of, parse_size
from clausework.solvers.berlekamp import textbook
from clausework.solvers.berlekamp.code import Interval, SwitchingCode
from clausework.solvers.berlekamp.methods import WEIGHTED, suits_plain_python
from clausework.solvers.berlekamp.textbook import Optima
from clausework.worker.client import run_stoppably
from clausework.worker.job import Job
from clausework.worker.run import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["CodeView", "Profile", "Radius", "code", "presses", "profile", "radius"]

_MODULES = {
    "row-by-row": "clausework.solvers.berlekamp.native.radius",
    "syndrome-table": "clausework.solvers.berlekamp.native.syndromes",
}
#: Up to this many bits of syndrome, the table is filled sooner than numba is imported.
_SMALL_TABLE_BITS = 20

MAX_PRESSES = 1_000_000

#: The parity-check matrix grows with the square of this.
MAX_BULBS_WITH_MATRICES = 2500


def read_board(source: PuzzleLike, presses: int | None = None) -> Berlekamp:
    puzzle = read(source, family="berlekamp")
    if not isinstance(puzzle, Berlekamp):
        raise InputError(f"this needs a berlekamp board, not a {family_of(puzzle).name} puzzle")
    return puzzle.with_settings(presses=presses)


@dataclass(frozen=True, kw_only=True)
class Finding:
    """The result of work that may have been stopped."""

    #: Why it stopped early: `timeout`, `interrupted`, or a limit. None if it is complete.
    reason: str | None = None
    #: Its own time; None if it was stopped.
    seconds: float | None = None

    def _json_ending(self) -> dict[str, Any]:
        if self.reason is not None:
            return {"status": "unknown", "reason": self.reason}
        return {"status": "optimal", "seconds": {"total": self.seconds}}


F = TypeVar("F", bound=Finding)
T = TypeVar("T")


def ask(job: Job[T], nothing_yet: T, finding: Callable[..., F]) -> F:
    """Run the job, and give the fields of what it found to `finding`, also after Ctrl-C."""
    result = run_stoppably(job)
    fields: Any = nothing_yet if result.value is None else result.value
    found = finding(*fields, reason=result.stopped, seconds=result.seconds)
    if result.stopped == "interrupted":
        raise Interrupted(found)
    return found


@dataclass(frozen=True)
class Profile(Finding):
    #: The proven optimum for k = 0, 1, ... m + n + 1; None where a stopped run has none.
    #: From there on it repeats with period 2.
    lit_by_presses: Sequence[int | None]
    #: The fewest lit bulbs that were found for each k, proven or not.
    best_found: Sequence[int | None]

    def to_json(self) -> dict[str, Any]:
        found = {} if self.reason is None else {"best_found": list(self.best_found)}
        return {"lit_by_presses": list(self.lit_by_presses), **found, **self._json_ending()}

    def draw(self) -> Figure:
        return draw_profile(self.best_found, exact=self.reason is None)


def _optima(puzzle: Berlekamp, run: Run) -> Optima:
    if suits_plain_python(puzzle):
        lit = textbook.lit_by_presses(textbook.lit_by_size(puzzle))
    else:
        if puzzle.weights is not None:
            run.load(WEIGHTED)
        lit = run.load("clausework.solvers.berlekamp.native.profile").profile(puzzle, run)
    return Optima(lit, lit)


def profile(
    board: PuzzleLike, *, timeout: float | None = None, threads: int = 1, seed: int = 0
) -> Profile:
    """The fewest lit bulbs after exactly k presses, for every k. The board's own k is ignored.

    >>> profile(Berlekamp(["11", "00"])).lit_by_presses
    [2, 0, 2, 0, 2, 0]
    """
    puzzle = replace(read_board(board), presses=None)
    nothing = [None] * (sum(puzzle.shape) + 2)
    job = make_job(partial(_optima, puzzle), timeout=timeout, threads=threads, seed=seed)
    return ask(job, Optima(nothing, nothing), Profile)


@dataclass(frozen=True)
class Radius(Finding):
    """The covering radius lies in lower..upper. Both are proven, and equal if it finished."""

    lower: int
    upper: int
    #: Rows of digits: a board that no switches bring below `lower`.
    board: Sequence[str]
    method: str

    def to_json(self) -> dict[str, Any]:
        interval = {"lower": self.lower, "upper": self.upper, "board": list(self.board)}
        return {**interval, "method": self.method, **self._json_ending()}


def _narrow(method: str, height: int, width: int, run: Run) -> Interval:
    interval: Interval = run.load(_MODULES[method]).narrow(height, width, run)
    return interval


def radius(
    size: str | int | Sequence[int],
    method: str = "auto",
    *,
    timeout: float | None = None,
    threads: int = 1,
) -> Radius:
    """The most bulbs that a board of that size can keep lit against the best switches.

    The methods, `row-by-row` and `syndrome-table`, are independent, so each can check the other.

    >>> found = radius("4x4")
    >>> found.lower, found.upper
    (4, 4)
    """
    height, width = parse_size(size)
    if (method := one_of(method, "radius method", ["auto", *_MODULES])) == "auto":
        is_small = (height - 1) * (width - 1) <= _SMALL_TABLE_BITS and max(height, width) <= 64
        method = "syndrome-table" if is_small else "row-by-row"
    job = make_job(partial(_narrow, method, height, width), timeout=timeout, threads=threads)
    widest = Interval(0, height * width // 2, ["0" * width] * height)
    return ask(job, widest, partial(Radius, method=method))


def _with_sequence(puzzle: Berlekamp, outcome: Outcome) -> Outcome:
    if not outcome.solutions:
        return outcome
    sequence = list(puzzle.sequence(cast(BerlekampSolution, outcome.solutions[0])))
    return replace(outcome, learnt={**outcome.learnt, "sequence": sequence})


def presses(board: PuzzleLike, method: str = "auto", **settings: Any) -> Outcome:
    """Like `solve`, and `learnt["sequence"]` has the best board's presses: exactly k of them.

    >>> presses(Berlekamp(["10", "10"]), presses=3).learnt["sequence"]
    [('column', 0), ('row', 0), ('row', 0)]
    """
    puzzle = read_board(board, settings.get("presses"))
    if (puzzle.presses or 0) > MAX_PRESSES:
        raise InputError(f"a sequence has at most {MAX_PRESSES:,} presses; solve has no such limit")
    try:
        return _with_sequence(puzzle, tasks.ask("solve", puzzle, method, **settings))
    except Interrupted as interruption:
        raise Interrupted(_with_sequence(puzzle, interruption.outcome)) from None


@dataclass(frozen=True)
class CodeView(SwitchingCode):
    """The code of a board's switches, and where in it the board lies."""

    puzzle: Berlekamp
    other: Berlekamp | None = None

    @property
    def board_syndrome(self) -> list[int]:
        return self.syndrome(self.puzzle.board)

    @property
    def equivalent(self) -> bool:
        """Whether some switches, however many, turn the board into the other."""
        return self.other is not None and self.syndrome(self.other.board) == self.board_syndrome

    @property
    def switches(self) -> BerlekampSolution | None:
        """The fewest that turn the board into the other; None if the presses cannot."""
        return self.switches_between(self.puzzle, self.other.board) if self.other else None

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints. Vectors are strings of digits."""
        data: dict[str, Any] = {"length": self.length, "rank": self.rank}
        data["syndrome"] = format_board([self.board_syndrome])[0]
        if self.length <= MAX_BULBS_WITH_MATRICES:
            data["generator"] = format_board(self.generator_matrix())
            data["parity_check"] = format_board(self.parity_check_matrix())
        if self.other is not None:
            switches = self.switches
            data["other_syndrome"] = format_board([self.syndrome(self.other.board)])[0]
            data |= {"equivalent": self.equivalent, "reachable": switches is not None}
            if switches is not None:
                data |= {"rows": list(switches.rows), "columns": list(switches.columns)}
        return data


def code(
    board: PuzzleLike, other: PuzzleLike | None = None, *, presses: int | None = None
) -> CodeView:
    """Matrices, rank and syndrome, and the switches that take the board to the `other`.

    >>> view = code(Berlekamp(["10", "00"]), Berlekamp(["01", "00"]))
    >>> view.rank, view.board_syndrome, view.switches.rows
    (3, [1], (0,))
    """
    puzzle, target = read_board(board, presses), None if other is None else read_board(other)
    if any(each is not None and each.weights is not None for each in (puzzle, target)):
        raise InputError("the code over F2 has no place for weights; it takes plain boards only")
    view = CodeView(puzzle.height, puzzle.width, puzzle, target)
    if target is not None:
        view.require_size(target.board)
    return view
