"""Opening an image file. One with a pixel a cell becomes the puzzle that describes it."""

from __future__ import annotations

import io
import re
import warnings
from dataclasses import replace
from typing import TYPE_CHECKING

from clausework.errors import InputError
from clausework.puzzles.files.known_formats import Claim, Format, register
from clausework.puzzles.files.limits import oversized
from clausework.puzzles.files.source import Source
from clausework.puzzles.nonogram import Nonogram
from clausework.puzzles.nonogram.model import MAX_COLOURS
from clausework.puzzles.validation import MAX_SIDE

if TYPE_CHECKING:
    from PIL.Image import Image

#: Enough for a photograph of 8,000 by 8,000.
MAX_PIXELS = 64_000_000
_KINDS = ("PNG", "JPEG", "GIF", "BMP", "PPM")
_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8")
_EXTENSIONS = (".png", ".jpg", ".jpeg", ".gif", ".bmp")


def is_image(source: Source) -> bool:
    return source.data.startswith(_SIGNATURES) or source.extension in _EXTENSIONS


def open_image(source: Source, max_pixels: int = MAX_PIXELS) -> Image:
    """The image as a viewer shows it. One that is too large is refused from its header."""
    from PIL import Image, UnidentifiedImageError

    too_large = f"the image has more than {max_pixels:,} pixels, which is the limit"
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(source.data), formats=_KINDS)
            if image.width * image.height > max_pixels:
                raise source.error(too_large)
            return as_shown(image)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise source.error(too_large) from None
    except UnidentifiedImageError:
        raise source.error(f"not an image of a known kind ({', '.join(_KINDS)})") from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise source.error(f"the image is damaged: {error}") from None


def as_shown(image: Image) -> Image:
    """In RGB, turned as its EXIF data says, and laid on white paper where it is transparent."""
    from PIL import Image, ImageOps

    image = ImageOps.exif_transpose(image) or image
    if image.mode.startswith("I"):  # `convert` would clip 16-bit greys, and not scale them
        image = image.convert("I").point(lambda grey: grey / 257)
    if not image.has_transparency_data:
        return image.convert("RGB")
    paper = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")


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
