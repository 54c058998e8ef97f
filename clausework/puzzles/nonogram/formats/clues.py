"""What the text formats share: the names of the two lists, their lines, and the puzzle."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from clausework.errors import InputError
from clausework.puzzles.files.limits import oversized
from clausework.puzzles.files.source import Source, fields
from clausework.puzzles.nonogram import Nonogram
from clausework.puzzles.validation import MAX_SIDE, side

#: A line's number in the file, and its text.
Text = tuple[int, str]

_COMMENT = re.compile(r"(#|//|%).*")
_LENGTH = r"\+?([0-9]{1,9})(?:\.0+)?"
#: The `suffix` of a block that may end in a letter.
LETTER = r"[^\W\d_]?"
_INKS = ("black", "red", "blue", "green", "orange", "purple", "brown", "teal", "magenta", "olive")

_ENDINGS = ("", "s", "clue", "clues", "sclues", "hints", "rules", "constraints", "runs", "blocks")
_BEGINNINGS = {"rows": ("row",), "columns": ("col", "column")}
#: Each name in small letters, without the marks between its words.
_LIST_OF = {
    "clel": "rows",
    "clec": "columns",
    # After the direction in which the list runs down or along the page.
    "ver": "rows",
    "hor": "columns",
    **{
        name: field
        for field, words in _BEGINNINGS.items()
        for word in words
        for ending in _ENDINGS
        for name in (word + ending, f"{ending}{word}s")
    },
}


class Clue(NamedTuple):
    line: int | None
    lengths: Sequence[int]
    #: The file's name for each block's colour; "" is its default colour.
    inks: Sequence[str] = ()


def list_named(name: str) -> str | None:
    """`rows` or `columns`, if that is what the name stands for.

    >>> [list_named(name) for name in ("RowConstraints", "col_clues", "Column clues", "colours")]
    ['rows', 'columns', 'columns', None]
    """
    return _LIST_OF.get(name.lower().replace("_", "").replace("-", "").replace(" ", ""))


def uncommented(lines: Sequence[Text]) -> list[Text]:
    """The lines without comments and a spreadsheet's padding. Blank lines stay; comments go."""
    return [
        (number, _COMMENT.sub("", text).strip(' \t,;"'))
        for number, text in lines
        if not _COMMENT.match(text.lstrip('"'))
    ]


def parse_clue(source: Source, line: Text, *, suffix: str = "") -> Clue:
    """Block lengths; each may end in a match of the pattern `suffix`, which names its colour."""
    number, text = line
    lengths, inks = [], []
    if len(words := fields(text)) > MAX_SIDE:
        raise oversized(source, f"a clue has more than {MAX_SIDE:,} blocks", number)
    block = re.compile(f"{_LENGTH}({suffix})")
    for word in words:
        if (match := block.fullmatch(word)) is None:
            cause = f"a block's length must be a positive whole number, not {word[:40]!r}"
            raise source.error(cause, number)
        lengths.append(int(match[1]))
        inks.append(match[2])
    return Clue(number, lengths, inks) if lengths != [0] else Clue(number, [])


def parse_side(source: Source, name: str, line: Text) -> int:
    """A height or a width."""
    number, text = line
    if len(fields(text)) != 1:
        raise source.error(f"the {name} must be one whole number, not {text[:40]!r}", number)
    try:
        return side(source.integers(text, number, "sizes")[0], f"the {name}")
    except InputError as error:
        raise source.error(error.cause, number) from None


def counted_lines(
    source: Source, lines: Sequence[Text], count: int, what: str, heading: int | None
) -> list[Text]:
    """The `count` lines that are clues. Blank ones are empty clues if the others are too few."""
    written = [line for line in lines if line[1]]
    if len(written) == count:
        return written
    if len(lines) >= count and not any(text for _, text in lines[count:]):
        return list(lines[:count])
    cause = f"expected {count} {what}, but found {len(written)}"
    if len(written) > count:
        raise source.error(cause, written[count][0])
    if len(lines) > count:
        cause += f" and {len(lines) - len(written)} blank lines; write 0 for an empty clue"
    raise source.error(cause, lines[-1][0] if lines else heading)


def uncounted_lines(source: Source, lists: Sequence[Sequence[Text]]) -> list[list[Text]]:
    """The lines of each list that are clues, where no size tells whether a blank line is one."""
    written = [[line for line in lines if line[1]] for lines in lists]
    if any(text == "0" for lines in written for _, text in lines):
        return written
    advice = "write 0 for an empty clue"
    for lines, clues in zip(lists, written, strict=True):
        for number in (number for number, text in lines if not text):
            if clues and clues[0][0] < number < clues[-1][0]:
                cause = f"without a size, a blank line may or may not be a clue; {advice}"
                raise source.error(cause, number)
            source.note(f"took the blank lines around the lists for spacing; {advice}")
    return written


def assemble(
    source: Source,
    rows: Sequence[Clue],
    columns: Sequence[Clue],
    palette: Mapping[str, str] | None = None,
) -> Nonogram:
    """The puzzle. Colours are numbered in the order of `palette`, then by first use."""
    palette = palette or {}
    in_rows, in_columns = (
        {ink: clue.line for clue in clues for ink in clue.inks} for clues in (rows, columns)
    )
    used = in_rows | in_columns
    for ink in sorted((in_rows.keys() ^ in_columns.keys()) - {"", *palette}):
        cause = f"the colour {ink!r} is not declared, and not used by both rows and columns"
        raise source.error(cause, used[ink])
    inks = [ink for ink in dict.fromkeys(["", *palette, *used]) if ink in used]
    try:
        lengths = [[clue.lengths for clue in clues] for clues in (rows, columns)]
        if len(inks) < 2:
            return Nonogram(lengths[0], lengths[1])
        number = {ink: colour for colour, ink in enumerate(inks, 1)}
        colours = [[[number[i] for i in clue.inks] for clue in clues] for clues in (rows, columns)]
        named = palette.keys() >= set(inks) - {""}
        names = [palette.get(ink, "black") for ink in inks] if named else None
        return Nonogram(lengths[0], lengths[1], colours[0], colours[1], palette=names)
    except InputError as error:
        name, *index = error.field
        clues = rows if str(name).startswith("row") else columns
        line = clues[int(index[0])].line if index else None
        raise source.error(error.cause, line) from None


def doubt_counted_clues(source: Source, puzzle: Nonogram, *, is_marked: bool = False) -> None:
    """Some programs write each clue's number of blocks before its lengths.

    In a file that `is_marked` by headings or its extension, clues of `1 1` are no sign of that.
    """
    clues = [clue for clue in (*puzzle.rows, *puzzle.columns) if clue]
    counted = [clue for clue in clues if clue[0] == len(clue) - 1]
    # Two sizes on lines of their own may have been taken for clues.
    are_counted = counted == clues or (counted == clues[2:] and bool(puzzle.why_unsolvable()))
    if are_counted and any(clue[0] > is_marked for clue in counted):
        cause = "each clue's first number is the number of blocks after it"
        source.doubt(f"{cause}, but was taken for a block; remove those that are none")


def in_order(source: Source, puzzle: Nonogram, columns_first: bool | None) -> Nonogram:
    """The puzzle of a file without headings, given the one whose rows are the first list."""
    if columns_first is None:
        source.note("assumed that the rows come first; --columns-first says otherwise")
    return Nonogram(puzzle.columns, puzzle.rows) if columns_first else puzzle


def clues_fit(puzzle: Nonogram) -> bool:
    """Whether each clue, in black and white, has room in its line."""
    clues_and_room = ((puzzle.rows, puzzle.width), (puzzle.columns, puzzle.height))
    return all(sum(c) + len(c) - 1 <= room for clues, room in clues_and_room for c in clues)


def reject_truncation(source: Source, puzzle: Nonogram, lines: Sequence[Text], count: int) -> None:
    """A section whose only closing blank line had to serve as a clue may simply lack one."""
    if len(lines) == count and not lines[-1][1]:
        rows, columns = (sum(map(sum, clues)) for clues in (puzzle.rows, puzzle.columns))
        if rows != columns:
            cause = f"expected {count} clues, but the last is missing; write 0 for an empty clue"
            raise source.error(cause, lines[-1][0])


def format_clues(clues: Sequence[Sequence[int]], separator: str, empty: str = "0") -> list[str]:
    return [separator.join(map(str, clue)) or empty for clue in clues]


def require_plain(puzzles: Sequence[Nonogram], name: str, *, colours: bool = False) -> None:
    """Refuse to write what a format would lose."""
    for puzzle in puzzles:
        if puzzle.givens is not None:
            raise InputError(f"the {name} format cannot hold given cells; use JSON")
        if puzzle.colours > 1 and not colours:
            raise InputError(f"the {name} format cannot hold colours; use JSON, .non or .xml")


def hex_palette(puzzle: Nonogram) -> list[str]:
    """Each colour from 1 as `#rrggbb`: the palette's where it names one, else one of ours."""
    from matplotlib.colors import is_color_like, to_hex

    names = [*(puzzle.palette or ()), *[""] * puzzle.colours][: puzzle.colours]
    return [to_hex(name if is_color_like(name) else _ink(c)) for c, name in enumerate(names)]


def _ink(index: int) -> str:
    return _INKS[index] if index < len(_INKS) else f"#{index * 0x4F6CDD % 0xD00000:06x}"
