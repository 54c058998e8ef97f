"""Pictures as SVG, PNG or PDF files.

A family's part `draw(figure, puzzle, solutions, partial)` sizes and fills a matplotlib figure.
"""

import io
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from clausework.errors import InputError
from clausework.puzzles import display
from clausework.puzzles.families import family_of
from clausework.puzzles.files.writing import save
from clausework.puzzles.solutions import Solution

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_KINDS = ("svg", "png", "pdf")
_LINE_LENGTH = 200


def image_kind(path: str | os.PathLike[str]) -> str:
    """The kind of image that a file name asks for. Call it before long work, to fail early."""
    kind = os.path.splitext(path)[1].lower().lstrip(".")
    if kind not in _KINDS:
        raise InputError("an image's name ends in .svg, .png or .pdf", os.fspath(path))
    return kind


def draw(puzzle: object, solutions: Sequence[Solution] = (), partial: Any = None) -> "Figure":
    """The puzzle with its solutions or, if there are none, with a partial one."""
    from matplotlib.figure import Figure

    figure = Figure()
    family = family_of(puzzle)
    (family.draw if family.has("draw") else _draw_text)(figure, puzzle, solutions, partial)
    return figure


def _draw_text(
    figure: "Figure", puzzle: object, solutions: Sequence[Solution], partial: Any
) -> None:
    """What a terminal shows."""
    pictures = "\n\n".join(display.picture(puzzle, each) for each in solutions) or display.picture(
        puzzle
    )
    lines = (line for long in pictures.splitlines() for line in _folded(long))
    figure.set_size_inches(0.1, 0.1)  # saving widens it to hold the text
    figure.text(0, 0, "\n".join(lines), family="monospace", parse_math=False)


def _folded(line: str) -> list[str]:
    return [line[at : at + _LINE_LENGTH] for at in range(0, len(line), _LINE_LENGTH)] or [""]


def render(figure: "Figure", kind: str) -> bytes:
    """The content of an image file, the same each time for the same figure."""
    import matplotlib

    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
    buffer = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "clausework"}):
        figure.savefig(buffer, format=kind, bbox_inches="tight", metadata=undated)
    return buffer.getvalue()


def html(figure: "Figure | None", alt: str, text: str) -> str:
    """For a notebook: the figure, if there is one, above the text."""
    from base64 import b64encode
    from html import escape

    shown = f"<pre>{escape(text)}</pre>"
    if figure is None:
        return shown
    content = b64encode(render(figure, "png")).decode()
    return f'<img alt="{escape(alt)}" src="data:image/png;base64,{content}">{shown}'


def save_figure(figure: "Figure", path: str | os.PathLike[str]) -> None:
    save(path, render(figure, image_kind(path)))
