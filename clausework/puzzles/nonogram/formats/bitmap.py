"""An image with one pixel a cell, which becomes the puzzle that describes it."""

import re
from dataclasses import replace

from clausework.puzzles.files.known_formats import Claim, Format, register
from clausework.puzzles.files.limits import oversized
from clausework.puzzles.files.source import Source
from clausework.puzzles.nonogram import Nonogram
from clausework.puzzles.nonogram.model import MAX_COLOURS
from clausework.puzzles.nonogram.pixels import open_image
from clausework.puzzles.validation import MAX_SIDE

_SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM.{4}\0\0\0\0"
    rb"|P[2-6]\s+(#[^\n]*\s+)*+\d+\s+\d+\s",
    re.DOTALL,
)
_PLAIN_BITMAP = re.compile(r"P1\s+(#.*\s+)*+\d+\s+\d+\s")
_WHITE = (255, 255, 255)
#: A colour with less than this of red, green or blue is never the background.
_PALE = 128


def _read(source: Source) -> list[Nonogram]:
    image = open_image(source, MAX_SIDE**2)
    if max(image.size) > MAX_SIDE:
        raise oversized(source, f"the image is {image.width:,} by {image.height:,} pixels", None)
    if image.getcolors(MAX_COLOURS + 1) is None:
        advice = "`nonogram design` reduces a photograph"
        raise source.error(f"a pixel is a cell, but there are over {MAX_COLOURS} colours; {advice}")
    data = image.tobytes()
    pixels = list(zip(data[::3], data[1::3], data[2::3], strict=True))
    inks = sorted(set(pixels), key=lambda colour: (sum(colour), colour))
    background = inks.pop() if min(inks[-1]) >= _PALE else _WHITE
    if background != _WHITE:
        source.note(f"took the lightest colour, #{bytes(background).hex()}, for the background")
    if len(inks) > 1:
        source.note(f"{len(inks)} colours")
    cell_of = {background: 0} | {ink: cell for cell, ink in enumerate(inks, 1)}
    cells, width = [cell_of[pixel] for pixel in pixels], image.width
    puzzle = Nonogram.from_picture([cells[s : s + width] for s in range(0, len(cells), width)])
    palette = [f"#{bytes(ink).hex()}" for ink in inks]
    return [replace(puzzle, palette=palette) if len(inks) > 1 else puzzle]


def _read_plain_bitmap(source: Source) -> list[Nonogram]:
    return _read(source.with_text(source.text.lstrip()))


register(
    Format(
        "image",
        "nonogram",
        (".png", ".gif", ".bmp", ".ppm", ".pgm"),
        lambda source: _SIGNATURE.match(source.data) is not None,
        _read,
        unmistakable=True,
    )
)
# A square one is also a board of bulbs, under the title P1.
register(
    Format(
        "pbm",
        "nonogram",
        (".pbm",),
        lambda source: _PLAIN_BITMAP.match(source.head.text.lstrip()) is not None,
        _read_plain_bitmap,
        on_request=True,
        claim=lambda source: Claim.SURE,
    )
)
