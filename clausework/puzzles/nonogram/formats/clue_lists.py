"""Two lists of clues, a clue a line, that are told apart by headings, a divider or a size.

Only headings say which list is the rows. Otherwise the puzzle may be the transposed one, which has
as many solutions, so the first list is taken for the rows, and a note says so.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import dropwhile, groupby, islice

from clausework.errors import InputError
from clausework.puzzles.files.known_formats import Claim, Format, register
from clausework.puzzles.files.limits import limit_lines
from clausework.puzzles.files.source import Source, fields
from clausework.puzzles.nonogram import Nonogram
from clausework.puzzles.nonogram.formats import sized
from clausework.puzzles.nonogram.formats.clues import (
    Clue,
    Text,
    assemble,
    counted_lines,
    doubt_counted_clues,
    in_order,
    parse_clue,
    parse_side,
    uncommented,
    uncounted_lines,
)
from clausework.puzzles.nonogram.formats.headings import has_headings, read_under_headings

_DIVIDER = re.compile(r'"?(&|#|/|-+|=+)[\s",;]*')
_AMPERSAND = re.compile(r'^[ \t"]*&[ \t",;]*$', re.MULTILINE)
_NUMBERS = re.compile(r'\+?\d[\d\s.,;"+]*')
_LENGTH = re.compile(r"\+?(0|[1-9][0-9]{0,2})(\.0+)?")
_SIZE_WITH_A_CROSS = re.compile(r"^(\d+) ?[x×] ?(\d+)$")


def _read(source: Source, columns_first: bool | None = None) -> list[Nonogram]:
    if has_headings(source):
        if columns_first is not None:
            source.note("the headings say which list is which; columns-first has no effect")
        puzzle = read_under_headings(source)
        doubt_counted_clues(source, puzzle, is_marked=True)
        return [puzzle]
    puzzles, has_one_size = _unheaded(source)
    if columns_first is None and has_one_size:
        if puzzles[0].height == puzzles[0].width:
            advice = "say --columns-first or --no-columns-first"
            raise source.error(f"nothing says whether the rows or the columns come first; {advice}")
        source.note("assumed the width, then the columns; --no-columns-first says otherwise")
        columns_first = True
    return [in_order(source, puzzle, columns_first) for puzzle in puzzles]


def _unheaded(source: Source) -> tuple[list[Nonogram], bool]:
    """The puzzles with the first list as rows, and whether only that list's length is stated."""
    lines = _body(source)
    if _AMPERSAND.search(source.head.text):
        return [_divided(source, lines)], False
    faults = []
    for layout in (_under_two_sizes, _cases, _divided, _under_one_size):
        try:
            if found := layout(source, lines):
                puzzles = found if isinstance(found, list) else [found]
                doubt_counted_clues(source, puzzles[0])
                if not (obstacle := puzzles[0].why_unsolvable()):
                    return puzzles, layout is _under_one_size
                faults.append(source.error(f"these clues make no nonogram: {obstacle}"))
        except InputError as error:
            faults.append(error)
    raise faults[0]


def _body(source: Source) -> list[Text]:
    """The lines from the first number on, without comments. Each divider is spelt `&`."""
    limit_lines(source)
    lines = uncommented(
        [
            (number, "&" if _DIVIDER.fullmatch(text) else _SIZE_WITH_A_CROSS.sub(r"\1 \2", text))
            for number, text in source.lines
            if not text.lstrip('"').startswith("*")
        ]
    )
    lines = list(dropwhile(lambda line: not _NUMBERS.fullmatch(line[1]), lines))
    if not lines:
        raise source.error("it holds no clue, such as 3 1")
    return lines


def _clues(source: Source, lines: Sequence[Text]) -> list[Clue]:
    """Contest files close each clue with a 0."""
    words = [(number, fields(text)) for number, text in lines]
    if all(clue[-1:] == ["0"] for _, clue in words):
        lines = [(number, " ".join(clue[:-1])) for number, clue in words]
    return [parse_clue(source, line) for line in lines]


def _sizes(source: Source, line: Text) -> list[int]:
    return [parse_side(source, "size", (line[0], word)) for word in fields(line[1])]


def _under_two_sizes(source: Source, lines: Sequence[Text]) -> Nonogram | None:
    """Either size may be the length of the first list. The totals show which."""
    if len(fields(lines[0][1])) != 2:
        return None
    sizes = _sizes(source, lines[0])
    rest = [line for line in lines[1:] if line[1] != "&"]
    what = f"clues for a nonogram of {sizes[0]} by {sizes[1]}"
    clues = _clues(source, counted_lines(source, rest, sum(sizes), what, lines[0][0]))
    readings = [assemble(source, clues[:first], clues[first:]) for first in sizes]
    return next((puzzle for puzzle in readings if not puzzle.why_unsolvable()), readings[0])


def _cases(source: Source, lines: Sequence[Text]) -> list[Nonogram]:
    """Puzzles under their sizes, one after the other. The first line may give their number."""
    written = [line for line in lines if line[1] not in ("", "&")]
    is_counted = len(fields(written[0][1])) == 1
    if is_counted and not _seem_to_be_cases(source, written):
        return []
    puzzles: list[Nonogram] = []
    start = int(is_counted)
    while start < len(written):
        end = start + 1 + sum(_sizes(source, written[start]))
        if (puzzle := _under_two_sizes(source, written[start:end])) is None:
            if not puzzles:
                return []
            raise source.error("expected the two sizes of another puzzle", written[start][0])
        puzzles.append(puzzle)
        start = end
    if is_counted and written[0][1] != str(len(puzzles)):
        cause = f"it announces {written[0][1][:20]} puzzles, but has {len(puzzles)}"
        raise source.error(cause, written[0][0])
    # Any clue of two blocks looks like a size, so without a count all totals must agree.
    return puzzles if is_counted or not any(puzzle.why_unsolvable() for puzzle in puzzles) else []


def _seem_to_be_cases(source: Source, written: Sequence[Text]) -> bool:
    if len(written) < 2 or len(fields(written[1][1])) != 2:
        return False
    return len(written) >= 2 + sum(_sizes(source, written[1]))


def _divided(source: Source, lines: Sequence[Text]) -> Nonogram:
    """A line such as `&` or `---` between the lists, or else the only gap."""
    divider = "&" if any(text == "&" for _, text in lines) else ""
    parts = (list(part) for _, part in groupby(lines, key=lambda line: line[1] == divider))
    lists = [part for part in parts if any(text not in ("", "&") for _, text in part)]
    if len(lists) != 2:
        advice = "put a line ROWS above the one and a line COLUMNS above the other"
        raise source.error(f"no size or divider tells a nonogram's two lists apart; {advice}")
    first, second = uncounted_lines(source, lists)
    return assemble(source, _clues(source, first), _clues(source, second))


def _under_one_size(source: Source, lines: Sequence[Text]) -> Nonogram | None:
    if len(sizes := _sizes(source, lines[0])) != 1:
        return None
    rest = [line for line in lines[1:] if line[1] != "&"]
    end = next(islice((number for number, text in rest if text), sizes[0] - 1, None), 0)
    lists = [x for x in rest if x[0] <= end], [x for x in rest if x[0] > end]
    first, second = uncounted_lines(source, lists)
    return assemble(source, _clues(source, first), _clues(source, second))


def _recognises(source: Source) -> bool:
    """Other families' files are lines of numbers too, so without a mark the totals must agree."""
    if has_headings(source) or _AMPERSAND.search(source.head.text):
        return True
    if not sized.could_hold_clues(source):
        return False
    if _likeness(source) < 0.25 or sized.gives_a_plausible_puzzle(source):
        return False
    with suppress(InputError):
        return bool(_unheaded(source))
    return False


def _likeness(source: Source) -> float:
    """The share of lines that are lengths, unless they are as regular as the rows of a table."""
    lines = list(_written(source.head))
    clues = [fields(text) for text in lines if _NUMBERS.fullmatch(text)]
    if not any(re.search("[2-9]", word) for clue in clues for word in clue):
        return 0.0
    lengths = [clue for clue in clues if "0" not in clue[:-1] and all(map(_LENGTH.fullmatch, clue))]
    is_table = len({len(clue) for clue in clues[1:]}) == 1 and len(clues[1]) > 2
    return (0.4 if is_table else 1) * len(lengths) / len(lines)


def _written(source: Source) -> Iterator[str]:
    for _, text in uncommented(source.lines[:200]):
        if text and not text.startswith("*"):
            yield text


def _claim(source: Source) -> Claim:
    """Text with a stray heading or `&` may well be in another format."""
    has_marks = has_headings(source) or _AMPERSAND.search(source.head.text)
    if source.extension in sized.EXTENSIONS and not has_marks:
        return Claim.FAIR  # a mistake in such a file must not turn it into another puzzle
    with suppress(InputError):
        _read(source, columns_first=False)
        return Claim.SURE
    return Claim.SURE if re.search(r"(?im)^\s*\[(row )?clues\]", source.head.text) else Claim.FAIR


register(
    Format(
        "clues", "nonogram", (), _recognises, _read, guesses=True, claim=_claim, likeness=_likeness
    )
)
