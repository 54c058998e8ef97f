"""Matrices of whole numbers as text: a row a line, with separators, CSV included.

Titles, comments, a size, the presses and a spreadsheet's headings may stand above the rows, and
blank lines separate the matrices of a collection. The formats `board` and `board-csv` take a matrix
for weights if it has signs and does not look like jigsaw pieces, or has the title `weights`. The
format `weights` reads any, and writes bare numbers.
"""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice

from clausework.errors import InputError
from clausework.puzzles.berlekamp.formats.blocks import (
    COMMENT,
    EMPTY_CELL,
    Block,
    Size,
    alphabet_of,
    announce_weights,
    bare_rows,
    joined,
    limit_size,
    symbol_of,
    take_presses,
)
from clausework.puzzles.berlekamp.model import MAX_TOTAL, SCALE_ADVICE, TOO_HEAVY, Berlekamp
from clausework.puzzles.files.known_formats import Format, register
from clausework.puzzles.files.source import Source, fields, is_integer
from clausework.puzzles.validation import MAX_SIDE

_TITLE = "weights"
NUMBER = re.compile(r"[+-]?(?:[0-9]++(?:\.[0-9]*+)?|\.[0-9]++)(?:e[+-]?[0-9]{1,3}|/[0-9]++)?")
_SIZE = re.compile(r"([0-9]{1,9})\s*[x×]\s*([0-9]{1,9})[\s,;]*")
#: Without their punctuation, `"1,234"` and an accountant's `(3)` would be other numbers.
_FORMATTED_CELL = re.compile(r'"[+-]?[0-9]++,[0-9]++"(?=,)|,"[+-]?[0-9]++,[0-9]++"|\([0-9]++\)')
_INNER_COMMA, _OTHER_SEPARATOR = re.compile(r"[0-9],[0-9]"), re.compile(r"[0-9][\s;]++[+-]?[0-9]")
#: As in MiniZinc data, whose clues may be padded with -1.
_STATEMENT = re.compile(r"^(?!k\b|presses)\w++\s*+=\s*+[0-9]++\s*+;")
_ACCOUNTANTS_MINUS = re.compile(r"(?:^|(?<=[,;]))(?:\(([0-9]++)\)|([0-9]++)-)(?=[,;]|$)")
_MINUS_SIGNS = str.maketrans("−–", "--")
#: Recognition looks at so many lines, and so far into each.
_LINES_TO_RECOGNISE, _LINE_CHARACTERS = 20, 30 * MAX_SIDE


def _content(source: Source, lines: Iterable[tuple[int, str]]) -> Iterable[tuple[int, str]]:
    for number, text in bare_rows(source, lines):
        rest = COMMENT.sub("", text).translate(_MINUS_SIGNS)
        if number > source.banner_lines and (rest or not text):
            yield number, rest


def _are_numbers(words: Sequence[str]) -> bool:
    return bool(words) and all(map(NUMBER.fullmatch, words))


def _head(source: Source) -> list[str]:
    lines = islice(source.head.each_line(), _LINES_TO_RECOGNISE)
    cut = [(number, text[:_LINE_CHARACTERS]) for number, text in lines]
    if source.extension == ".csv":  # so that the reader gets to say what is wrong with them
        cut = [(number, _ACCOUNTANTS_MINUS.sub(r"-\1\2", text)) for number, text in cut]
    try:
        return [text for _, text in islice(_content(source, cut), _LINES_TO_RECOGNISE)]
    except InputError:
        return []


def _first_matrix(source: Source) -> list[list[str]]:
    """The first rows of numbers, without their headings, unless they are those of a plain board."""
    lines = _head(source)
    indexed = any(text[:1] in (",", ";") and fields(text) for text in lines[:2])
    rows = [fields(text)[indexed:] for text in lines if text[:1] not in (",", ";")]
    rows = [list(map(symbol_of, row)) for row in rows if _are_numbers(row)]
    is_short = len(rows) > 1 and len(rows[0]) < min(3, len(rows[1]))
    # A size. Above four columns it is that of a jigsaw, unless it counts the rows.
    if is_short and (len(rows[1]) != 4 or rows[0] == [str(len(rows) - 1), "4"]):
        del rows[0]
    if len(rows) > 2 and rows[0] == [str(c) for c in range(len(rows[1]) - 1)]:  # pandas prints so
        rows = [row[1:] for row in rows[1:]]
    is_plain = alphabet_of({word for row in rows[1:] or rows for word in row}) is not None
    if is_plain and rows and (alphabet_of({word for row in rows for word in row}) or _heads(rows)):
        return []
    return rows


def _heads(rows: list[list[str]]) -> bool:
    """Whether the first line of numbers is a plain board's size, or numbers its columns."""
    first, width = rows[0], len(rows[-1])
    is_size = len(first) == 2 and first[1] == str(width) and first[0].isdigit()
    return is_size or any(first == [str(start + c) for c in range(width)] for start in (0, 1))


def _has_signs(rows: list[list[str]]) -> bool:
    return any(word.startswith("-") for row in rows for word in row)


def _is_matrix(rows: list[list[str]]) -> bool:
    """One of the later rows may be spoilt, so that the reader gets to name it."""
    others = [index for index, row in enumerate(rows) if len(row) != len(rows[0])]
    return bool(rows) and len(others) < 2 and others != [1]


def likeness(source: Source) -> float:
    rows = _first_matrix(source)
    return 0.5 if len(rows) > 1 and _is_matrix(rows) and _has_signs(rows) else 0


def has_weights(source: Source) -> bool:
    """Whether it says so, or is a matrix of signed numbers, as in a Bell inequality."""
    lines = _head(source)
    if any(fields(text.rstrip(":")) == [_TITLE] for text in lines[:3]):
        return any(_are_numbers(fields(text)) for text in lines)
    rows = _first_matrix(source)
    if len(rows) < 2 or not _is_matrix(rows) or not _has_signs(rows):
        return False
    variables = [str(number + 1) for number in range(max(3, len(rows[0])))]
    are_clauses = all(row[-1] == "0" for row in rows)
    are_models = all([word.lstrip("-") for word in row] == variables for row in rows)
    if are_clauses or are_models or any(map(_STATEMENT.search, lines)):
        return False
    return len(rows[0]) not in (4, 5) or not _may_be_pieces(source, rows)


def _may_be_pieces(source: Source, rows: list[list[str]]) -> bool:
    """The edges of pieces, perhaps numbered, mostly have a mate."""
    if not all(is_integer(word) for row in rows for word in row):
        return False
    numbers = [int(word) for row in rows for word in row]
    is_numbered = [row[0] for row in rows[:2]] in (["0", "1"], ["1", "2"])
    if source.extension in (".pieces", ".puz") or is_numbered:
        return True
    lonely = sum(-number not in numbers for number in numbers)
    has_rim = numbers.count(0) >= len(rows) or len({n for n in numbers if n < 0}) == 1
    has_unseen_mates = len(source.head.lines) > _LINES_TO_RECOGNISE
    return len(rows[0]) == 4 and (2 * lonely <= len(numbers) or has_rim or has_unseen_mates)


def _may_have_weights(source: Source) -> bool:
    """Once the family is named. A board of 0 and 1 with a slip in it must stay a mistake."""
    rows = _first_matrix(source)
    if not _is_matrix(rows):
        return False
    words = [word for row in rows for word in row]
    strays = sum(word not in ("0", "1") for word in words)
    return _has_signs(rows) or (len(rows[0]) not in (1, 4, 5) and 4 * strays > len(words))


def _blocks(source: Source) -> list[Block]:
    blocks, ended = [Block()], False
    for number, text in _content(source, source.each_line()):
        if not (words := fields(text)):
            ended = bool(blocks[-1].rows)
            continue
        block, size = blocks[-1], _SIZE.fullmatch(text)
        if ended or (size and block.rows):
            blocks.append(block := Block())
        ended = False
        if size:
            block.size = Size(number, (int(size[1]), int(size[2])))
        elif not take_presses(source, block, number, text) and (
            block.rows or not _take_heading(block, text, words)
        ):
            if EMPTY_CELL.search(text):
                raise source.error("a cell of this row is empty", number)
            block.rows.append((number, words[block.indexed :]))
            limit_size(source, blocks)
            continue
        block.has_heading = True
    return joined(blocks)


def _take_heading(block: Block, text: str, words: list[str]) -> bool:
    """Whether a line above the rows is something other than the first of them."""
    is_text = 2 * sum(bool(NUMBER.fullmatch(word)) for word in words) <= len(words)
    is_text = is_text and words[0][0].isalpha() and words[0] not in ("nan", "inf", "na", "null")
    counts_columns = any(words == [str(start + c) for c in range(len(words))] for start in (0, 1))
    if text[0] in ",;" and (is_text or counts_columns):
        block.indexed = True
        return True
    return is_text


def _drop_numeric_heading(source: Source, block: Block) -> None:
    """A first line of numbers may be the size, or number the columns."""
    (line, first), *rows = block.rows
    if not rows or block.size or block.indexed:
        return
    height, width = len(rows), len(rows[0][1])
    is_size = first == [str(height), str(width)] or (first == [str(width)] == [str(height)])
    if first == [str(c) for c in range(width - 1)] and not is_size and width > 2:
        block.rows, block.indexed = [(number, words[1:]) for number, words in rows], True
    elif is_size and len(first) != width:
        block.rows = rows
    elif not block.has_heading and (
        is_size or (width > 2 and first == list(map(str, range(width))))
    ):
        advice = f"a line `{_TITLE}` above makes it a row"
        source.doubt(
            f"line {line} is taken for {'a size' if is_size else 'headings'}, but {advice}"
        )
        block.rows = rows


def _weight(source: Source, word: str, line: int) -> int:
    if is_integer(word):
        return int(word)
    if not NUMBER.fullmatch(word):
        raise source.error(f"{word[:20]!r} is no weight; weights are whole numbers", line)
    if "/" in word or (number := Decimal(word)) != number.to_integral_value():
        raise source.error(f"{word[:20]} is a fraction; {SCALE_ADVICE}", line)
    if abs(number) > MAX_TOTAL:
        raise source.error(TOO_HEAVY, line)
    return int(number)


def _matrix(source: Source, block: Block) -> Berlekamp:
    if not block.rows:
        raise source.error("it holds no row of weights, such as 3 -2 0")
    _drop_numeric_heading(source, block)
    rows = [[_weight(source, word, line) for word in words] for line, words in block.rows]
    block.check_layout(source)
    return block.puzzle(source, weights=rows)


def read(source: Source, lit: str | None = None) -> list[Berlekamp]:
    for number, text in source.each_line():
        text = COMMENT.sub("", text.lower())
        has_mixed = _INNER_COMMA.search(text) and _OTHER_SEPARATOR.search(text)
        if (has_mixed or _FORMATTED_CELL.search(text)) and not re.search("[a-z]{2}", text):
            advice = "write plain numbers, a row a line, with one kind of separator"
            raise source.error(f"{advice}; {SCALE_ADVICE} if they are fractions", number)
    puzzles = [_matrix(source, block) for block in _blocks(source)]
    announce_weights(lit, source)
    return puzzles


def _bare(puzzle: Berlekamp, separator: str) -> str:
    return "\n".join(separator.join(map(str, row)) for row in puzzle.entries)


def text_of(puzzle: Berlekamp, separator: str, titled: bool) -> str:
    """Other programs read only bare numbers, so a title stands only where they leave doubt."""
    text, first = _bare(puzzle, separator), list(puzzle.entries[0])
    may_be_heading = first == list(range(len(first))) or (len(first) <= 2 and min(first) > 0)
    is_clear = not (titled or may_be_heading) and has_weights(Source("matrix", text.encode()))
    return text if is_clear else f"{_TITLE}\n{text}"


def _write(puzzles: Sequence[Berlekamp]) -> str:
    """For other programs. A plain board is written in 1 and -1."""
    if len(puzzles) > 1 or puzzles[0].presses is not None:
        raise InputError("the weights format holds one board, and no number of presses")
    return _bare(puzzles[0], " ") + "\n"


register(Format("weights", "berlekamp", (), _may_have_weights, read, _write, on_request=True))
