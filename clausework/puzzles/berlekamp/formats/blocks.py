"""From the lines of a text file to blocks: each board's rows, their symbols and their labels."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

from clausework.errors import InputError
from clausework.puzzles.berlekamp.model import Berlekamp
from clausework.puzzles.files.limits import limit_row, oversized
from clausework.puzzles.files.source import Source, fields
from clausework.puzzles.validation import MAX_SIDE

#: Pairs of a lit and a dark symbol. A board of one symbol takes the first pair that has it.
ALPHABETS = (
    ("1", "0"),
    ("-1", "1"),
    ("#", "."),
    ("x", "o"),
    ("-", "+"),
    ("x", "."),
    ("o", "."),
    ("*", "."),
    ("true", "false"),
    ("t", "h"),
)
SYMBOLS = frozenset(symbol for pair in ALPHABETS for symbol in pair)
_SIGNS = {"+": "1", "+1": "1", "plus": "1", "-": "-1", "minus": "-1"}


def symbol_of(word: str) -> str:
    """One spelling for each number, so that `+1` and `1.00e+00` are both `1`."""
    number = re.fullmatch(r"\+?(0|1|-1)(\.0*)?(e[+-]?0+)?", word)
    return number[1] if number else word


def alphabet_of(symbols: Collection[str]) -> tuple[str, str] | None:
    return next((pair for pair in ALPHABETS if set(symbols) <= set(pair)), None)


def lit_symbol(symbols: Collection[str], lit: str | None, source: Source) -> str:
    """Which of a board's symbols is lit: the one that the user names, or else the usual one."""
    pairs = [pair for pair in ALPHABETS if set(symbols) <= set(pair)]
    if lit is None:
        if pairs[0][0] in ("-", "-1"):
            source.note("minus is lit and plus is dark; --lit + says otherwise", warn=True)
        if pairs[0][0] == "t":
            source.note("T is lit and H is dark; --lit H says otherwise")
        return pairs[0][0]
    wanted = _SIGNS.get(lit.lower(), lit.lower())
    for symbol in (symbol for pair in pairs for symbol in pair):
        if _SIGNS.get(symbol, symbol) == wanted:
            return symbol
    raise InputError(f"lit is {lit!r}, but the board is written in {' and '.join(pairs[0])}")


def announce_weights(lit: str | None, source: Source) -> None:
    if lit is not None and _SIGNS.get(lit.lower(), lit) != "-1":
        raise InputError(f"lit is {lit!r}, but the numbers are weights, and a negative one is lit")
    source.note("its numbers are weights, and a negative one is lit")


PRESSES = re.compile(r"(?:presses|k)[\s:=,;]+([+-]?[0-9]{1,18})(?:\.0*)?[\s,;]*")
_MEANT_AS_PRESSES = re.compile(r"presses\b[\s:=,;]*[^a-z\s]|presses\s*[:=]|k\s*[:=]")
_SIZE = re.compile(r"([0-9]{1,9})(?:\s*[x×]\s*|[\s,;]+)([0-9]{1,9})[\s,;]*")
#: `#ref!`, `#div/0!` and `#n/a` are a spreadsheet's errors, not comments.
COMMENT = re.compile(r"(?:^|\s)(?:#(?!n/a|[a-z/0]+[!?])|//|%).*")
_COMMENT_AMONG_HASHES = re.compile(r"(?:^|\s)(?:#+\s*\w.*\w|//|%).*")
EMPTY_CELL = re.compile(r"(?:^|[,;])\s*[,;]\s*[^\s,;]|\S\t\t+\S")
_COINS = re.compile(r"[ht][ht\s,;]*")
_LONE_NUMBER = re.compile(r"([1-9][0-9]{0,8})[\s,;]*")
_PROSE = re.compile(r"h\W?\d|[^\W\d].*[^\W\d_xo]{3}|[^\W\d_xo]{3}")
_SPOILT_CELL = re.compile(r"\b(?:nan|n/a|null|none|inf|true|false|totals?|sums?)\b")
_BETWEEN_LISTS = re.compile(r"\]\s*,?\s*\[")
_PUNCTUATION = str.maketrans("[]()|'`\"", " " * 8)

_symbol_of = lru_cache(maxsize=64)(symbol_of)


class Size(NamedTuple):
    line: int
    shape: tuple[int, int]


class _Number(NamedTuple):
    line: int
    value: int


@dataclass
class Block:
    """The lines of one board."""

    rows: list[tuple[int, list[str]]] = field(default_factory=list)
    size: Size | None = None
    presses: _Number | None = None
    #: Whether each row starts with its number, as pandas writes it.
    indexed: bool = False
    #: How many columns a heading has numbered.
    numbered: int | None = None
    has_heading: bool = False
    #: A row that follows a blank line, and may well be meant to start another board.
    gap: int | None = None
    #: In the first: the number of boards, if a line gives it.
    announced: _Number | None = None
    #: The lines after the rows, from the first that is prose.
    trailer: list[tuple[int, str]] = field(default_factory=list)

    @property
    def is_complete(self) -> bool:
        return self.size is not None and len(self.rows) == self.size.shape[0]

    def check_layout(self, source: Source) -> None:
        """Refuse a wrong size, and say what was assumed."""
        if self.size and self.size.shape != (len(self.rows), len(self.rows[0][1])):
            line, (height, width) = self.size
            found = f"{len(self.rows)} rows of {len(self.rows[0][1])}"
            raise source.error(f"it announces {height} rows of {width}, but has {found}", line)
        if self.gap is not None and not self.size:
            advice = "read as one board; a line HEIGHTxWIDTH or a title would start another"
            source.doubt(f"the rows around the gap above line {self.gap} are {advice}")
        if self.indexed:
            source.note("took the first line and column for headings")
        if self.trailer:
            source.note(f"ignored the text from line {self.trailer[0][0]} on")

    def puzzle(self, source: Source, **matrix: Any) -> Berlekamp:
        """With the block's presses. A fault is reported at its line."""
        try:
            return Berlekamp(presses=self.presses.value if self.presses else None, **matrix)
        except InputError as error:
            if error.field == ("presses",) and self.presses:
                raise source.error(error.cause, self.presses.line) from None
            row = error.field[-1]
            line, _ = self.rows[row if isinstance(row, int) else 0]
            raise source.error(error.cause, line) from None


def cells_of(text: str) -> list[str]:
    words = list(map(_symbol_of, fields(text)))
    return list(words[0]) if len(words) == 1 and words[0] not in SYMBOLS else words


def is_row(text: str) -> bool:
    cells = cells_of(text)
    return bool(cells) and set(cells) <= SYMBOLS


def is_title(text: str) -> bool:
    """Words, as opposed to a row with a slip of the finger in it."""
    cells = cells_of(text)
    bulbs = sum(cell in SYMBOLS and cell not in "ht" for cell in cells)
    is_table_row = "," in text or ";" in text
    return 2 * bulbs + is_table_row <= len(cells) and any(map(str.isalpha, text))


def bare_rows(source: Source, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """The lines, or the inner lists of one, without punctuation."""
    for number, text in lines:
        start = 0
        for gap in chain(_BETWEEN_LISTS.finditer(text), [None]):
            row = text[start : gap.start() if gap else None]
            limit_row(source, row, number)
            yield number, unicodedata.normalize("NFKC", row).lower().translate(_PUNCTUATION).strip()
            start = gap.end() if gap else start


def _content(source: Source, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """The rows without their comments. `#` is a bulb where nothing else is, early in the file."""
    early = islice(bare_rows(source, source.head.each_line()), 2 * MAX_SIDE)
    bare = [row for _, text in early if is_row(row := COMMENT.sub("", text))]
    # Beside other bulbs, a line such as `H` is a title.
    are_coins = len(bare) > 1 and all(
        _COINS.fullmatch(text) or _LONE_NUMBER.fullmatch(text) for text in bare[:3]
    )
    bulbs = (text for text in bare if are_coins or not _COINS.fullmatch(text))
    has_other_bulbs = any(text.strip("#. \t,;") for text in bulbs)
    comment = COMMENT if has_other_bulbs else _COMMENT_AMONG_HASHES
    has_begun = False
    for number, text in bare_rows(source, lines):
        rest = comment.sub("", text)
        is_heading = not (are_coins or has_begun) and _COINS.fullmatch(rest)
        if number > source.banner_lines and (rest or not text) and not is_heading:
            has_begun = bool(rest) and (has_begun or is_row(rest))
            yield number, rest


def blocks_of(source: Source, lines: Iterable[tuple[int, str]]) -> list[Block]:
    blocks, ended, announced = [Block()], False, None
    for (number, text), (_, following) in pairwise(chain(_content(source, lines), [(0, "")])):
        if not (words := fields(text)):
            ended = bool(blocks[-1].rows)
            continue
        block, lone = blocks[-1], _LONE_NUMBER.fullmatch(text)
        if lone and len(blocks) == 1 and not block.rows and _size_in(following):
            announced = _Number(number, int(lone[1]))
            continue
        is_side = lone and int(lone[1]) == len(cells_of(following)) > 1 and is_row(following)
        size = (int(lone[1]), int(lone[1])) if lone and is_side else _size_in(text)
        if ended or (size and block.is_complete):
            blocks.append(block := Block(indexed=block.indexed))
        ended = False
        if size and not block.rows:
            block.size, block.has_heading = Size(number, size), True
        elif take_presses(source, block, number, text) or (
            not block.rows and _take_heading(block, text, words)
        ):
            block.has_heading = True
        elif block.rows and _is_prose(text, block):
            block.trailer.append((number, text))
        else:
            for line, prose in block.trailer[:1]:  # between rows, it can only be a faulty one
                _take_row(source, block, line, prose, fields(prose))
            block.trailer.clear()
            _take_row(source, block, number, text, words)
            limit_size(source, blocks)
    blocks = joined(blocks)
    blocks[0].announced = announced
    return blocks


def _size_in(text: str) -> tuple[int, int] | None:
    size = _SIZE.fullmatch(text)
    return (int(size[1]), int(size[2])) if size and ("x" in text or not is_row(text)) else None


def _is_prose(text: str, block: Block) -> bool:
    if block.trailer or is_row(text):
        return not is_row(text)
    if not (_PROSE.match(text) and is_title(text)) or _SPOILT_CELL.search(text):
        return False
    # A line of dashes above some text is no board.
    return len(block.rows) > 1 and len({cell for _, cells in block.rows for cell in cells}) > 1


def limit_size(source: Source, blocks: list[Block]) -> None:
    """Refuse a board at its first row that is too long or too many, and leave the rest unread."""
    number, cells = blocks[-1].rows[-1]
    if len(cells) > MAX_SIDE:
        raise oversized(source, f"a row has more than {MAX_SIDE:,} bulbs", number)
    is_double_spaced = len(blocks) == MAX_SIDE + 1 and all(
        len(block.rows) == 1 and not block.has_heading for block in blocks[1:-1]
    )
    if is_double_spaced or len(blocks[-1].rows) > MAX_SIDE:
        raise oversized(source, f"the board has more than {MAX_SIDE:,} rows", number)


def take_presses(source: Source, block: Block, number: int, text: str) -> bool:
    """A faulty line of presses must not pass for a title, which would leave the presses free."""
    if presses := PRESSES.fullmatch(text):
        if block.presses and block.presses.value != int(presses[1]):
            raise source.error(f"line {block.presses.line} gave another number of presses", number)
        block.presses = _Number(number, int(presses[1]))
    elif _MEANT_AS_PRESSES.match(text):
        raise source.error("write the presses as one whole number, such as: presses 5", number)
    return bool(presses)


def _take_row(source: Source, block: Block, number: int, text: str, words: list[str]) -> None:
    if EMPTY_CELL.search(text):
        raise source.error("a cell of this row is empty", number)
    # Such semicolons may end rows, as in MATLAB, or cells that have a decimal comma.
    if 1 < sum(bool(fields(part)) for part in text.split(";")) < len(words):
        advice = "write a row a line, with one kind of separator"
        raise source.error(f"semicolons are mixed with blanks or commas; {advice}", number)
    if not block.rows and block.numbered == len(words) - 1:
        block.indexed = True
    block.rows.append((number, cells_of(" ".join(words[block.indexed :]))))


def _take_heading(block: Block, text: str, words: list[str]) -> bool:
    """Whether a line above the rows is something other than the first of them."""
    counts_columns = any(words == [str(start + c) for c in range(len(words))] for start in (0, 1))
    if text[0] in ",;" and (counts_columns or is_title(text)):
        block.indexed = True
        return True
    if counts_columns and len(words) > 2:
        block.numbered = len(words)
        return True
    return not is_row(text) and is_title(text)


def joined(blocks: list[Block]) -> list[Block]:
    """Blank lines inside one board make no collection, and `presses` may stand below the last."""
    if len(blocks) > 1 and not blocks[-1].rows:
        last = blocks.pop()
        blocks[-1].presses = last.presses or blocks[-1].presses
    first, *others = blocks
    if any(block.has_heading or not block.rows for block in others):
        return blocks
    heights = {len(block.rows) for block in blocks}
    widths = {len(cells) for block in blocks for _, cells in block.rows}
    if heights != {1} and (len(heights) == 1 or len(widths) > 1):
        return blocks
    is_square = widths == {sum(len(block.rows) for block in blocks)}
    first.gap = None if 1 in heights or is_square else others[0].rows[0][0]
    for block in others:
        first.rows += block.rows
    return [first]
