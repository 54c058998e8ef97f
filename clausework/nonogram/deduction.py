"""Deduction alone, as a question of its own, and step by step with the textbook's functions.

Cells and blocks count from 0.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

from clausework.errors import InputError, unknown_name
from clausework.nonogram import textbook
from clausework.puzzles.display import fits_a_screen
from clausework.puzzles.families import family_of
from clausework.puzzles.files import images
from clausework.puzzles.files.reading import PuzzleLike, read
from clausework.puzzles.nonogram import UNDECIDED, Line, Nonogram
from clausework.puzzles.nonogram.model import format_grid
from clausework.puzzles.nonogram.placements import solve_line as solve_line
from clausework.solvers.nonogram.native.deduction import Level, deduced
from clausework.worker.run import Run

#: By a cell's value; `UNDECIDED` indexes the last.
_MARKS = ".#?"
_INKS = {".": "#ffffff", "#": "#000000", "?": "#d9dde3"}


@dataclass(frozen=True)
class Step:
    """One look at a line. The rules are `fill_overlaps`, `whiten_unreachable` and `solve_line`."""

    line: str
    clue: Sequence[int]
    before: Sequence[int]
    #: The table M of `textbook.start_table`, by cell and then by block.
    table: Sequence[Sequence[int]]
    earliest: Sequence[int]
    latest: Sequence[int]
    #: For each rule that was tried, the cells that it decided.
    decided: Mapping[str, Sequence[int]]
    #: None if the line cannot show its clue.
    after: Sequence[int] | None

    @property
    def title(self) -> str:
        return f"{self.line}, clue {' '.join(map(str, self.clue)) or 0}"

    def _rows(self) -> list[tuple[str, list[str]]]:
        """What is shown, as labelled rows with an entry for each cell."""
        cells = range(len(self.before))
        rows = [("cell c", [str(c) for c in cells]), ("before", [_MARKS[x] for x in self.before])]
        for b in range(len(self.clue)):
            rows.append((f"M[c][{b}]", [str(entries[b]) for entries in self.table]))
        if self.after is None:
            return rows
        for name, starts in (("earliest", self.earliest), ("latest", self.latest)):
            blocks = zip(starts, self.clue, strict=True)
            covered = {start + offset for start, length in blocks for offset in range(length)}
            label = f"{name} starts {', '.join(map(str, starts))}"
            if starts:
                rows.append((label, ["#" if c in covered else "" for c in cells]))
        for rule, decided in self.decided.items():
            rows.append((rule, [_MARKS[self.after[c]] if c in decided else "" for c in cells]))
        return [*rows, ("after", [_MARKS[x] for x in self.after])]

    def __str__(self) -> str:
        rows = self._rows()
        margin = max(len(label) for label, _ in rows)
        room = 1 + max(2, len(str(len(self.before) - 1)))
        lines = [
            f"  {label:<{margin}} {''.join(entry.rjust(room) for entry in entries)}".rstrip()
            for label, entries in rows
        ]
        if self.after is None:
            lines.append("  the line cannot show its clue")
        return "\n".join([self.title, *lines])

    def html_table(self) -> str:
        def cell(entry: str) -> str:
            style = "text-align:center;min-width:1.6em;padding:2px"
            if entry in _INKS:
                style += f";background:{_INKS[entry]};color:#777;border:1px solid #999"
            return f'<td style="{style}">{entry}</td>'

        rows = "".join(
            f'<tr><th style="text-align:left">{label}</th>{"".join(map(cell, entries))}</tr>'
            for label, entries in self._rows()
        )
        verdict = "<p>The line cannot show its clue.</p>" if self.after is None else ""
        return f'<table style="border-collapse:collapse">{rows}</table>{verdict}'

    def _repr_html_(self) -> str:
        return f"<p>{self.title}</p>{self.html_table()}"

    def to_json(self) -> dict[str, Any]:
        after = self.after and format_grid([self.after])[0]
        return vars(self) | {"before": format_grid([self.before])[0], "after": after}


def steps_of(puzzle: Nonogram, *, only_rules: bool) -> Iterator[Step]:
    """Rounds over the rows and columns, until no line decides a cell or one is impossible.

    The complete line solver gets a step only when the two rules have stalled on every line.
    """
    puzzle.require_black_and_white()
    grid, lines = [list(row) for row in puzzle.starting_grid], puzzle.lines
    exhausted: set[tuple[str, tuple[int, ...], bool]] = set()
    stalled = False
    while True:
        has_progressed = False
        for line in lines:
            before = tuple(grid[r][c] for r, c in line.cells)
            if (line.name, before, stalled) in exhausted:
                continue
            step = _look_at(line, before, completely=stalled)
            if step.after is None:
                yield step
                return
            if not any(step.decided.values()):
                exhausted.add((line.name, before, stalled))
                continue
            yield step
            for (r, c), value in zip(line.cells, step.after, strict=True):
                grid[r][c] = value
            has_progressed = True
            if stalled:
                break
        if not has_progressed and (stalled or only_rules):
            return
        stalled = not has_progressed


def _look_at(line: Line, before: Sequence[int], *, completely: bool) -> Step:
    clue = line.clue
    earliest, latest = textbook.earliest_starts(before, clue), textbook.latest_starts(before, clue)
    table = textbook.start_table(before, clue)
    if not (earliest if clue else 1 not in before):
        return Step(line.name, list(clue), list(before), table, [], [], {}, None)
    filled = textbook.fill_overlaps(before, clue, earliest, latest)
    after = textbook.whiten_unreachable(filled, clue, earliest, latest)
    decided = {"fill_overlaps": _new(before, filled), "whiten_unreachable": _new(filled, after)}
    if completely and (solved := solve_line(after, clue)):
        decided["solve_line"], after = _new(after, solved), solved
    return Step(line.name, list(clue), list(before), table, earliest, latest, decided, after)


def _new(before: Sequence[int], after: Sequence[int]) -> list[int]:
    return [c for c, value in enumerate(after) if before[c] == UNDECIDED != value]


@dataclass(frozen=True)
class Deduction:
    #: The partial grid, with -1 for an undecided cell. None if the clues contradict each other.
    grid: tuple[tuple[int, ...], ...] | None
    #: The weakest level that decides every cell; None if the level asked for does not.
    sufficed: Level | None = None
    #: With `trace`: each look at a line that decided a cell, or found a contradiction.
    steps: tuple[Step, ...] | None = field(default=None, repr=False)
    puzzle: Nonogram | None = field(default=None, repr=False, compare=False)

    @property
    def decided(self) -> int:
        """How many cells are known, given ones included."""
        return sum(len(row) - row.count(UNDECIDED) for row in self.grid or ())

    def to_json(self) -> dict[str, Any]:
        grid = self.grid and format_grid(self.grid)
        facts: dict[str, Any] = {"grid": grid, "decided": self.decided, "sufficed": self.sufficed}
        if self.steps is not None:
            facts["steps"] = [step.to_json() for step in self.steps]
        return facts

    def summary(self) -> str:
        if self.grid is None:
            obstacle = self.puzzle and self.puzzle.why_unsolvable()
            return f"unsolvable: {obstacle or 'the clues contradict each other'}"
        level = f", at the level {self.sufficed}" if self.sufficed else ""
        return f"decided {self.decided} of {len(self.grid) * len(self.grid[0])} cells{level}"

    def _beyond_the_steps(self) -> list[str]:
        """What probing added, if anything. It has no steps on a line."""
        if self.steps is None or self.puzzle is None or any(s.after is None for s in self.steps):
            return []
        if self.grid is None:
            return ["No line decides more. Probing then finds a contradiction."]
        traced = sum(len(cells) for step in self.steps for cells in step.decided.values())
        probed = (
            self.decided - Deduction(tuple(map(tuple, self.puzzle.starting_grid))).decided - traced
        )
        return [f"No line decides more. Probing then decides {probed} cells."] if probed else []

    def __str__(self) -> str:
        parts = [f"Step {number}: {step}" for number, step in enumerate(self.steps or (), 1)]
        parts += self._beyond_the_steps()
        if self.puzzle and self.grid:
            parts.append(self.puzzle.partial_picture(format_grid(self.grid)))
        return "\n\n".join([*parts, self.summary()])

    def _repr_html_(self) -> str:
        figure = None
        if self.puzzle and fits_a_screen(self.puzzle):
            figure = images.draw(self.puzzle, partial=self.grid)
        steps = [
            f"<details{' open' if number == 1 else ''}>"
            f"<summary>Step {number}: {step.title}</summary>{step.html_table()}</details>"
            for number, step in enumerate(self.steps or (), 1)
        ]
        text = "\n".join([*self._beyond_the_steps(), self.summary()])
        return "".join([*steps, images.html(figure, "nonogram", text)])


def deduce(puzzle: PuzzleLike, level: Level = "probing", *, trace: bool = False) -> Deduction:
    """What follows without guessing: by the `textbook` rules, by solving `lines`, or by `probing`.

    With `trace`, the result has the `steps` that lead there, for black and white.

    >>> stalled = Nonogram([[], [2], [1, 1]], [[1], [1], [1], [1]])
    >>> deduce(stalled, "lines").decided, deduce(stalled, "probing").decided
    (4, 12)
    """
    if level not in get_args(Level):
        raise unknown_name("level", level, get_args(Level))
    if not isinstance(nonogram := read(puzzle, family="nonogram"), Nonogram):
        raise InputError(f"deduction is for nonograms, not for a {family_of(nonogram).name} puzzle")
    steps = tuple(steps_of(nonogram, only_rules=level == "textbook")) if trace else None
    if (found := deduced(nonogram, Run(), level)) is None:
        return Deduction(None, None, steps, nonogram)
    return Deduction(found.board.solution().grid, found.sufficed, steps, nonogram)
