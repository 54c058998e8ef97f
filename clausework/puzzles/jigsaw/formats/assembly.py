"""What the jigsaw text formats share: from rows of edge words to a puzzle, and back."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from math import isqrt
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from clausework.errors import InputError, unknown_name
from clausework.puzzles.files.source import Source, is_integer
from clausework.puzzles.jigsaw import FLAT, Edges, Jigsaw
from clausework.puzzles.jigsaw.formats import frames
from clausework.puzzles.jigsaw.pieces import EDGE_WORDS, SIDE_NAMES
from clausework.puzzles.validation import MAX_SIDE, parse_size

_SIDE_WORDS = ("top t up u north n", "right r east e", "bottom b down d south s", "left l west w")
_FLOAT = re.compile(r"[+-]?[0-9]{1,15}(?:[.,][0-9]{0,30})?(?:[eE][+-]?0{0,2}[0-9])?")
_TOTAL = re.compile(r"(grand )?(totals?|sums?):?", re.IGNORECASE)
SIDE_OF = {word: side for side, words in enumerate(_SIDE_WORDS) for word in words.split()}


class Row(NamedTuple):
    line: int
    words: Sequence[str]
    name: str = ""


class Choices(NamedTuple):
    """The reading options. None leaves the matter to the file."""

    size: str | None
    fit: Literal["opposite", "equal"] | None
    rim: Literal["flat", "free", "uniform"] | None
    rotate: bool | None
    rim_label: int | None = None
    #: The order of a row's words, as `side_order` takes it.
    edge_order: str | None = "NESW"


@lru_cache(maxsize=1 << 16)
def label_of(word: str) -> int | None:
    """The label of a number or an edge word, also as Python or a spreadsheet writes it.

    >>> [label_of(word) for word in ("-3", "2.0", "1.2E+01", "'in'", "Edge.OUTER", "tab")]
    [-3, 2, 12, -1, 1, None]
    """
    word = unicodedata.normalize("NFKC", word).strip("'\"\u2018\u2019\u201c\u201d ")
    if is_integer(number := re.sub(r"[.,]0+$", "", word)):
        return int(number)
    if _FLOAT.fullmatch(word) and (value := float(word.replace(",", "."))).is_integer():
        return int(value)
    return EDGE_WORDS.get(word.rpartition(".")[2].upper())


def side_order(text: str) -> list[int]:
    """Where top, right, bottom and left stand in an order such as `NSWE` or `left,top,...`."""
    words = re.findall(r"[a-z]+", text.lower())
    sides = [SIDE_OF.get(word, -1) for word in (words[0] if len(words) == 1 else words)]
    if sorted(sides) != [0, 1, 2, 3]:
        example = f"{','.join(SIDE_NAMES)} or NESW"
        raise InputError(f"an edge order names each side once, as in {example}, not {text!r}")
    return [sides.index(side) for side in range(4)]


def assemble(
    source: Source,
    rows: Sequence[Row],
    choices: Choices,
    *,
    shape: tuple[int, int] | None = None,
    has_names: bool = False,
) -> Jigsaw:
    """The puzzle of these pieces. `shape` is what the file itself says, if anything."""
    if not rows:
        raise InputError("it holds no piece")
    if all("/" in word for word in rows[0].words):
        rows = _halves_as_labels(rows)
        if choices.rim is None:
            source.note("assumed a free rim, since every edge is half of a picture")
        choices = choices._replace(fit=choices.fit or "opposite", rim=choices.rim or "free")
    order = side_order(choices.edge_order or "NESW")
    pieces = _with_rim_as_flat([_piece(row, order) for row in rows], choices.rim_label)
    found = frames.outlines(Counter(pieces))
    is_in_doubt = choices.rim in (None, "flat") and not frames.is_frame(found)
    is_open = is_in_doubt or (
        choices.rim in (None, "flat") and not _could_close(rows, pieces, choices)
    )
    if is_open:
        _reject_another_frame(rows, pieces, choices, only_if_it_closes=not is_in_doubt)
    if choices.size is not None:
        shape = parse_size(choices.size)
    shape = shape or _shape_of(pieces, found, choices)
    fit = choices.fit or _fit_of(rows, choices.rim_label)
    names = [row.name for row in rows] if has_names else None
    rotate = choices.rotate is not False
    puzzle = Jigsaw(*shape, pieces, fit, choices.rim or "flat", rotate, names=names)
    if is_open and choices.rim is None and choices.rim_label is None:
        _question_the_rim(source, puzzle, found)
    if choices.edge_order is None:
        source.note("assumed the edge order NESW")
    if choices.rim == "free" and choices.rotate is None:
        source.note("assumed that pieces turn; --no-rotate says otherwise")
    return puzzle


def without_totals(source: Source, rows: Sequence[Row]) -> Sequence[Row]:
    """The rows but for a spreadsheet's last, which holds the sums of the columns."""
    if len(rows) < 2 or any(len(row.words) != 4 for row in rows):
        return rows
    *pieces, last = (tuple(map(label_of, row.words)) for row in rows)
    has_sums = last == tuple(sum(filter(None, column)) for column in zip(*pieces, strict=True))
    if _TOTAL.fullmatch(rows[-1].name):
        if not has_sums:
            cause = f"the row {rows[-1].name} is not the sum of the others; remove or rename it"
            raise InputError(cause, line=rows[-1].line)
    elif not (has_sums and len(pieces) >= 4 and _has_no_mate(last, pieces)):
        return rows
    source.note(f"left out the Total in line {rows[-1].line}")
    return without_totals(source, rows[:-1]) if _TOTAL.fullmatch(rows[-2].name) else rows[:-1]


def _has_no_mate(piece: Sequence[int | None], others: Sequence[Sequence[int | None]]) -> bool:
    """Whether none of its edges could meet an edge of the others."""
    shapes = {abs(label) for other in others for label in other if label}
    return any(piece) and shapes.isdisjoint(abs(label) for label in piece if label)


def _halves_as_labels(rows: Sequence[Row]) -> list[Row]:
    """An edge `OWL/HEAD` fits the other half of the same picture, as a tab fits its blank."""
    pictures: dict[str, tuple[int, list[str]]] = {}

    def label(word: str, line: int) -> str:
        picture, _, half = (part.strip() for part in word.upper().partition("/"))
        if not (picture and half):
            raise InputError(f"expected an edge such as OWL/TOP, not {word[:40]!r}", line=line)
        number, halves = pictures.setdefault(picture, (len(pictures) + 1, []))
        if half not in halves:
            halves.append(half)
        if len(halves) > 2:
            raise InputError(f"{picture[:40]} has three halves: {', '.join(halves)}", line=line)
        return str(number if half == halves[0] else -number)

    return [row._replace(words=[label(word, row.line) for word in row.words]) for row in rows]


def _with_rim_as_flat(pieces: list[Edges], rim: int | None) -> list[Edges]:
    """The rim's label becomes 0, and an ordinary 0 gets a label that is free."""
    if not rim:
        return pieces
    free = rim if rim > 0 else 1 + max(abs(label) for piece in pieces for label in piece)
    swap = {rim: FLAT, FLAT: free}
    swapped: list[Any] = [tuple(swap.get(label, label) for label in piece) for piece in pieces]
    return swapped


def _could_close(rows: Sequence[Row], pieces: Sequence[Edges], choices: Choices) -> bool:
    """Whether the labels of pieces that make a frame add up, on the board of that frame."""
    shape = frames.shape_from_rim(frames.outlines(Counter(pieces)))
    if shape is None or max(shape) > MAX_SIDE:
        return False
    return not Jigsaw(
        *shape, pieces, choices.fit or _fit_of(rows, choices.rim_label)
    ).why_unsolvable()


def _reject_another_frame(
    rows: Sequence[Row], pieces: Sequence[Edges], choices: Choices, *, only_if_it_closes: bool
) -> None:
    """Corners can look right in a wrong order, so a frame that closes beats one that does not."""

    def closes(reading: tuple[str | None, int]) -> bool:
        order, label = reading
        reorder = itemgetter(*side_order(order or "NESW"))
        others = _with_rim_as_flat(list(map(reorder, pieces)), label)
        return _could_close(rows, others, choices._replace(rim_label=label or choices.rim_label))

    any_order, any_label = choices.edge_order is None, choices.rim_label is None
    readings = list(
        frames.readings_with_a_frame(Counter(pieces), any_order=any_order, any_label=any_label)
    )
    closing = list(filter(closes, readings))
    for order, label in closing or ([] if only_if_it_closes else readings):
        flags = {"--edge-order": (order, "NESW"), "--rim-label": (label, FLAT)}
        meant, usual = (
            " ".join(f"{flag} {values[which]}" for flag, values in flags.items() if values[0])
            for which in (0, 1)
        )
        cause = f"the pieces make a frame with {meant}, and none without"
        chance = "" if closing else ", or --rim free if the rim may show any label"
        raise InputError(f"{cause}; say so, or {usual} to read them as they stand{chance}")


def _question_the_rim(source: Source, puzzle: Jigsaw, found: Counter[frames.Outline]) -> None:
    # Among tabs and blanks, 0 can only be a flat side.
    weights = _or_weights(puzzle.pieces)
    has_flat_sides = puzzle.fit == "opposite" and any(map(any, found)) and not weights
    if not (has_flat_sides or frames.is_nearly_a_frame(found, puzzle.shape)):
        raise InputError(
            "the sides with label 0 make nothing like a frame; say --rim free if the rim may show "
            "any label (with --no-rotate for Tetravex), or --rim flat if it must show 0" + weights
        )
    source.note("the flat sides make no frame that closes; see --rim, --rim-label and --edge-order")


def _or_weights(pieces: Sequence[Edges]) -> str:
    """For a refusal, if the signed numbers pair off worse than tabs and blanks with a slip."""
    uses = Counter(label for piece in pieces for label in piece)
    shapes = {abs(label) for label in uses if label}
    unpaired = sum(abs(uses[shape] - uses[-shape]) for shape in shapes)
    are_weights = min(uses) < 0 and len(shapes) > 1 and unpaired > 2
    return "; if the numbers are weights, say --family berlekamp" if are_weights else ""


def _piece(row: Row, order: Sequence[int]) -> Edges:
    if len(row.words) != 4:
        raise InputError(f"a piece has 4 edges, not {len(row.words)}", line=row.line)
    labels: list[Any] = [label_of(row.words[position]) for position in order]
    if None in labels:
        word = row.words[order[labels.index(None)]][:40]
        cause = unknown_name("edge word", word.upper(), EDGE_WORDS).cause
        raise InputError(cause if word else "an edge is missing", line=row.line)
    return labels[0], labels[1], labels[2], labels[3]


def _fit_of(rows: Sequence[Row], rim: int | None) -> Literal["opposite", "equal"]:
    """Edge words and negative labels speak of tabs and blanks; other numbers are colours."""
    words = {word for row in rows for word in row.words}
    inside = (word for word in words if not rim or label_of(word) != rim)
    return "opposite" if any(re.search(r"^\W*-|[A-Za-z]{2}", w) for w in inside) else "equal"


def _shape_of(
    pieces: Sequence[Edges], found: Counter[frames.Outline], choices: Choices
) -> tuple[int, int]:
    if choices.rim in (None, "flat") and (shape := frames.shape_from_rim(found)):
        is_wide = choices.rotate is False and sum(p[0] == FLAT for p in pieces) == shape[0]
        return (shape[1], shape[0]) if is_wide else shape
    if (side := isqrt(len(pieces))) ** 2 == len(pieces):
        return side, side
    raise InputError(
        f"{len(pieces)} pieces fill no square board, and their flat sides suggest no other; "
        "if none is missing or extra, give --size HxW, and --rim free if the rim is not flat"
        + _or_weights(pieces)
    )


def without_loss(
    puzzles: Sequence[Jigsaw], text: str, read: Callable[[Source], Sequence[Jigsaw]], what: str
) -> str:
    """The text of the first puzzle, if reading it gives all the puzzles back."""
    try:
        if list(read(Source(what, text.encode()))) == list(puzzles):
            return text
    except InputError:
        pass
    raise InputError(f"{what} cannot hold all of this (size, rules, fixed pieces, names); use JSON")
