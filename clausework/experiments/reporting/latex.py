r"""A table for `\input` that fits the page of LaTeX's `article`, and needs only booktabs.

A table that is too wide gives way in steps: short method names with a key, constant columns moved
to a note, wrapped text, and at last several tabulars, transposed if that makes fewer. One that is
too tall is split by rows. The font size is fixed, so that it fits whatever the document's is.
"""

import itertools
import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, NamedTuple

import pandas as pd

from clausework.experiments.reporting.latex_text import escaped, width_of, wrapped
from clausework.experiments.reporting.rendering import (
    Figure,
    cell_text,
    flat,
    notes_of,
    right_aligned,
    rows_of,
)

_SIZE = r"\fontsize{8}{9.5}\selectfont\frenchspacing\setlength{\tabcolsep}{3pt}"
#: Widths are those of size 10. The letters of size 8 are 0.85 as wide; the rest is for kerning.
_SCALE = 0.86
_PAGE, _GAP = 345 / _SCALE, 6 / _SCALE
_BOLD, _SPREAD = 1.16, 0.87
#: What text columns may be wrapped to, from the widest.
_TEXT_WIDTHS = (math.inf, 220, 170, 130, 100, 80, 60)
_NARROWEST_HEAD, _LONGEST_TEXT, _SHORT_NAME = 46, 500, 75
_MOST_LINES, _MOST_DIGITS, _MOST_TRANSPOSED_ROWS = 48, 15, 30
_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:e[+-]\d+)?")
_LONG_NUMBER = re.compile(rf"(?<![.\d])\d{{{_MOST_DIGITS + 1},}}")


class _Cell(NamedTuple):
    text: str
    spread: str = ""
    is_bold: bool = False

    @property
    def width(self) -> float:
        spread = _SPREAD * width_of(f" [{self.spread}]") if self.spread else 0
        return width_of(self.text) * (_BOLD if self.is_bold else 1) + spread


class _Column(NamedTuple):
    head: str
    cells: list[_Cell]
    is_number: bool


@dataclass(frozen=True)
class _Sheet:
    columns: list[_Column]
    #: So many columns say which row it is, and are in every tabular.
    keys: int
    notes: list[str]


class _Layout(NamedTuple):
    sheet: _Sheet
    widths: list[float]
    #: The columns of each tabular.
    panels: list[list[int]]


def to_latex(table: pd.DataFrame) -> str:
    methods = [cell_text(method) for method in table.attrs.get("methods", ())]
    names = _short_names(methods)
    formulas = [f for f in table.attrs.get("formulas", ()) if width_of(f) > 2 * _SHORT_NAME]
    names |= dict(zip(formulas, _codes("F", methods), strict=False))
    sheet, widths, panels = _best_layout(_sheet_of(table), methods, names)
    tabulars = [
        tabular
        for panel in panels
        for tabular in _tabulars(
            [sheet.columns[i] for i in panel], [widths[i] for i in panel], sheet.keys
        )
    ]
    notes = [rf"\noindent {_paragraph(note)}\par" for note in sheet.notes]
    body = "\n\\medskip\n".join(tabulars)
    foot = [r"\smallskip\raggedright", *notes] if notes else []
    return "\n".join([rf"\par\begingroup{_SIZE}", body, *foot, r"\endgroup", ""])


def _sheet_of(table: pd.DataFrame) -> _Sheet:
    keys = table.index.nlevels if any(table.index.names) else 0
    notes, timed = notes_of(table), _in_milliseconds(table)
    if timed:
        notes.insert(0, "Times are in milliseconds.")
    elif table.attrs.get("seconds"):
        notes.insert(0, "Times are in seconds.")
    table = flat(table)
    values = list(zip(*rows_of(table), strict=True)) or [()] * table.shape[1]
    columns = []
    for name, column, is_number in zip(table.columns, values, right_aligned(table), strict=True):
        cells = list(map(_cell, column))
        if is_number and name in timed:
            cells = _respelt(cells, _NUMBER, lambda number: f"{Decimal(number[0]).scaleb(3):f}")
        if is_number and any(_LONG_NUMBER.search(cell.text + " " + cell.spread) for cell in cells):
            cells = _respelt(cells, _LONG_NUMBER, lambda number: f"{Decimal(number[0]):.3e}")
            notes.append(f"Numbers of more than {_MOST_DIGITS} digits are rounded.")
        columns.append(_Column(cell_text(name), cells, is_number))
    return _Sheet(columns, keys, list(dict.fromkeys(notes)))


def _cell(value: Any) -> _Cell:
    if isinstance(value, Figure):
        return _Cell(cell_text(value.text), value.spread, value.best)
    return _Cell(cell_text(value))


def _respelt(cells: list[_Cell], pattern: re.Pattern[str], spell: Any) -> list[_Cell]:
    return [_Cell(pattern.sub(spell, t), pattern.sub(spell, s), bold) for t, s, bold in cells]


def _in_milliseconds(table: pd.DataFrame) -> list[str]:
    """The columns of seconds, if all their times are below one."""
    names = [name for name in table.attrs.get("seconds", ()) if name in table]
    values = (v for row in rows_of(table[names]) for v in row if isinstance(v, float | Figure))
    finite = [seconds for value in values if math.isfinite(seconds := float(value))]
    return names if finite and max(finite) < 1 else []


def _best_layout(sheet: _Sheet, methods: list[str], names: dict[str, str]) -> _Layout:
    """The first that needs a single tabular, or else the first with the fewest."""
    if len((plain := _laid_out(sheet, math.inf)).panels) == 1:
        return plain
    layouts = []
    for choice in _rearrangements(sheet, methods, names):
        for width in _TEXT_WIDTHS:
            if len((layout := _laid_out(choice, width)).panels) == 1:
                return layout
            if layout.panels:
                layouts.append(layout)
    if layouts:
        return min(layouts, key=lambda layout: len(layout.panels))
    # The keys alone fill the page, so rows get numbers and the keys become ordinary columns.
    numbers = [_Cell(str(row)) for row in range(1, len(sheet.columns[0].cells) + 1)]
    numbered = replace(sheet, columns=[_Column("row", numbers, True), *sheet.columns], keys=1)
    return _laid_out(_with_key(numbered, {}, methods), _TEXT_WIDTHS[2])


def _rearrangements(sheet: _Sheet, methods: list[str], names: dict[str, str]) -> Iterator[_Sheet]:
    is_grid = sheet.keys == 1 and any(column.head in methods for column in sheet.columns)
    short = _with_key(sheet, names, methods)
    yield short if is_grid else _without_constants(short)
    if is_grid and len(sheet.columns[0].cells) <= _MOST_TRANSPOSED_ROWS:
        first, *rest = short.columns
        columns = [
            _Column(f"method / {first.head}", [_Cell(column.head) for column in rest], False)
        ]
        rows = zip(*(column.cells for column in rest), strict=True)
        columns += [_Column(k.text, list(r), True) for k, r in zip(first.cells, rows, strict=True)]
        yield replace(short, columns=columns)


def _short_names(methods: list[str]) -> dict[str, str]:
    """An encoding's name alone where that is short and tells it apart, and otherwise a number."""
    middles = [(method.split("/")[1:] or [method])[0] for method in methods]
    names, numbers = {}, _codes("M", {*methods, *middles})
    for method, middle in zip(methods, middles, strict=True):
        if width_of(method) > _SHORT_NAME:
            is_apt = middles.count(middle) == 1 and 0 < width_of(middle) <= _SHORT_NAME
            names[method] = middle if is_apt else next(numbers)
    return names


def _codes(letter: str, taken: Collection[str]) -> Iterator[str]:
    return (code for n in itertools.count(1) if (code := f"{letter}{n}") not in taken)


def _with_key(sheet: _Sheet, names: dict[str, str], taken: Collection[str]) -> _Sheet:
    """With those names, and with a number for any other text that is too long to wrap."""
    texts = {c.head: None for c in sheet.columns} | {
        cell.text: None for column in sheet.columns for cell in column.cells
    }
    codes = _codes("T", {*texts, *taken})
    key = {text: name for text, name in names.items() if text in texts}
    key |= {t: next(codes) for t in texts if t not in key and width_of(t) > _LONGEST_TEXT}
    if not key:
        return sheet
    columns = [
        _Column(
            key.get(head, head),
            [cell._replace(text=key[cell.text]) if cell.text in key else cell for cell in cells],
            is_number,
        )
        for head, cells, is_number in sheet.columns
    ]
    lines = [f"{name}: {text}" for text, name in key.items()]
    return replace(sheet, columns=columns, notes=[*lines, *sheet.notes])


def _without_constants(sheet: _Sheet) -> _Sheet:
    """The last key and the last column stay, so that there is still a table."""
    stay = {sheet.keys - 1, len(sheet.columns) - 1}
    constant = {
        index: column
        for index, column in enumerate(sheet.columns)
        if index not in stay and len(column.cells) > 1 and len(set(column.cells)) == 1
    }
    if not constant or len(_laid_out(sheet, _TEXT_WIDTHS[3]).panels) == 1:
        return sheet
    said = "; ".join(f"{c.head}: {c.cells[0].text or 'not known'}" for c in constant.values())
    return _Sheet(
        [column for index, column in enumerate(sheet.columns) if index not in constant],
        sheet.keys - sum(index < sheet.keys for index in constant),
        [f"In every row, {said}.", *sheet.notes],
    )


def _laid_out(sheet: _Sheet, text_width: float) -> _Layout:
    """It has no panels if the keys leave no room for some column."""
    widths = [_width(column, text_width) for column in sheet.columns]
    keys = list(range(sheet.keys))
    room = _PAGE + _GAP - sum(widths[index] + _GAP for index in keys)
    panels, used = [keys.copy()], 0.0
    for index, width in enumerate(widths[sheet.keys :], sheet.keys):
        if width + _GAP > room:
            return _Layout(sheet, widths, [])
        if used + width + _GAP > room:
            panels, used = [*panels, keys.copy()], 0.0
        panels[-1].append(index)
        used += width + _GAP
    return _Layout(sheet, widths, panels if room >= 0 else [])


def _width(column: _Column, text_width: float) -> float:
    """Text is wrapped to that width. Numbers are not, but their heading is."""
    cells = max((cell.width for cell in set(column.cells)), default=0)
    if not column.is_number:
        return min(max(cells, width_of(column.head)), text_width)
    head = min(width_of(column.head), max(text_width / 2, _NARROWEST_HEAD))
    return max(min(cells, _PAGE / 2), head)


def _tabulars(columns: Sequence[_Column], widths: Sequence[float], keys: int) -> Iterator[str]:
    sides = ["r" if column.is_number else "l" for column in columns]

    def row(cells: Sequence[_Cell], place: str) -> tuple[str, int]:
        boxes = [_box(*each, place) for each in zip(cells, widths, sides, strict=True)]
        return " & ".join(code for code, _ in boxes) + r" \\", max((n for _, n in boxes), default=1)

    head, head_lines = row([_Cell(column.head) for column in columns], "b")
    pages, used, above = [list[str]()], head_lines, None
    for cells in zip(*(column.cells for column in columns), strict=True):
        code, lines = row(cells, "t")
        if pages[-1] and used + lines > _MOST_LINES:
            pages.append([])
            used = head_lines
        if pages[-1] and keys > 1 and cells[0] == above:  # the first of several keys is said once
            code, lines = row([_Cell(""), *cells[1:]], "t")
        above = cells[0]
        pages[-1].append(code)
        used += lines
    start = rf"\noindent\begin{{tabular}}{{@{{}}{''.join(sides) or 'l'}@{{}}}}"
    for page in pages:
        lines_of_code = [start, r"\toprule", head, r"\midrule", *page, r"\bottomrule"]
        yield "\n".join([*lines_of_code, r"\end{tabular}\par"])


def _box(cell: _Cell, width: float, side: str, place: str) -> tuple[str, int]:
    """A cell's code, and its number of lines."""
    if cell.width > width:
        whole = f"{cell.text} [{cell.spread}]" if cell.spread else cell.text
        lines = wrapped(whole, width)
        text = r"\par ".join(escaped(line.rstrip()) for line in lines)
        ragged = r"\raggedleft" if side == "r" else r"\raggedright"
        box = rf"\parbox[{place}]{{{width * _SCALE:.1f}pt}}{{{ragged}\strut {text}\strut}}"
        return box, len(lines)
    text = rf"\textbf{{{escaped(cell.text)}}}" if cell.is_bold else escaped(cell.text)
    if cell.spread:
        spread = escaped(cell.spread).replace(r"{\textendash}", "--")
        text += rf" {{\fontsize{{6}}{{6}}\selectfont[{spread}]}}"
    return text, 1


def _paragraph(text: str) -> str:
    """TeX breaks lines between words. A long name needs further places."""
    words = (map(escaped, wrapped(word, _PAGE / 2)) for word in text.split(" "))
    return " ".join(r"\allowbreak{}".join(pieces) for pieces in words)
