"""A table as terminal text, Markdown and CSV. Users' text stays text."""

import csv
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from numbers import Real
from typing import Any

import pandas as pd
from rich.cells import cell_len

from clausework.methods.outcome import format_count

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?[0-9.]+(e[+-]?[0-9]+)?|-")
_BOUND = re.compile(r">[0-9.]+")
_MARKDOWN = re.compile(r"[\\`*_|<>&~$\[\]]")


@dataclass(frozen=True)
class Figure:
    """A cell that prints as `text`, such as `>20`, and is `value` to `astype(float)`."""

    value: float
    text: str
    #: The least and the greatest over the repeats.
    spread: str = ""
    best: bool = False

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        return f"{self.text} [{self.spread}]" if self.spread else self.text


def without_spread(cell: Any) -> Any:
    return replace(cell, spread="") if isinstance(cell, Figure) else cell


def format_number(value: float) -> str:
    """Three significant digits, and never an exponent.

    >>> [format_number(x) for x in (0.000123456, 0.5, 9.996, 1234.5)]
    ['0.000123', '0.500', '10.0', '1234']
    """
    if value == 0 or not math.isfinite(value):
        return f"{value:g}"
    return f"{value:.{max(0, 2 - math.floor(math.log10(abs(float(f'{value:.3g}')))))}f}"


def is_missing(value: Any) -> bool:
    return value is None or value is pd.NA or (isinstance(value, float) and math.isnan(value))


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], value)
    if is_missing(value):
        return ""
    if isinstance(value, float):
        return format_number(value)
    return format_count(value) if type(value) is int else cell_text(str(value))


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """A named index is part of the table."""
    return table.reset_index() if any(table.index.names) else table


def notes_of(table: pd.DataFrame, kind: str = "notes") -> list[str]:
    return [f"Note: {cell_text(note)}." for note in table.attrs.get(kind, ())]


def rows_of(table: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    for start in range(0, len(table), 5000):
        yield from zip(
            *(column.tolist() for _, column in table[start : start + 5000].items()), strict=True
        )


def right_aligned(table: pd.DataFrame) -> list[bool]:
    return [
        any(isinstance(value, Real | Figure) for value in column.dropna().head(50).tolist())
        for _, column in table.items()
    ]


def to_text(table: pd.DataFrame) -> str:
    """Of the notes it has those on delays. A command gives the others as warnings."""
    notes, table = notes_of(table, "delay_notes"), flat(table)
    rows = [list(map(cell_text, row)) for row in (tuple(table.columns), *rows_of(table))]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    layout = list(zip(widths, right_aligned(table), strict=True))
    lines = (
        "  ".join(_padded(cell, *place) for cell, place in zip(row, layout, strict=True)).rstrip()
        for row in rows
    )
    return "\n".join([*lines, *notes])


def _padded(text: str, width: int, is_right_aligned: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if is_right_aligned else text + padding


def to_markdown(table: pd.DataFrame) -> str:
    def cell(value: Any) -> str:
        if not isinstance(value, Figure):
            return _MARKDOWN.sub(r"\\\g<0>", cell_text(value))
        text = value.text if _BOUND.fullmatch(value.text) else cell(value.text)
        shown = str(replace(value, text=text))
        return f"**{shown}**" if value.best else shown

    notes = "".join(f"\n{cell(note)}\n" for note in notes_of(table))
    table = flat(table)
    rule = ["---:" if right else ":---" for right in right_aligned(table)]
    rows = [list(map(cell, row)) for row in (tuple(table.columns), *rows_of(table))]
    return "".join(f"| {' | '.join(row)} |\n" for row in (rows[0], rule, *rows[1:])) + notes


def to_csv(table: pd.DataFrame) -> str:
    """Numbers in full. Text that a spreadsheet would run as a formula starts with `'`."""

    def cell(value: Any) -> Any:
        if isinstance(value, str):
            return "'" + value if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
        if isinstance(value, Figure):
            return cell(value.text)
        if is_missing(value):
            return ""
        return format_count(value) if type(value) is int else value

    table, lines = flat(table), _Lines()
    rows = chain([tuple(table.columns)], rows_of(table))
    # The writer quotes only the line breaks of its own terminator, which by default has both.
    csv.writer(lines).writerows(map(cell, row) for row in rows)
    return "".join(lines)


class _Lines(list[str]):
    def write(self, line: str) -> None:
        self.append(line.removesuffix("\r\n") + "\n")
