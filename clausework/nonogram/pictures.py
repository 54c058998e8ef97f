"""From an image or a drawing in text to a grid of a few colours."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from clausework.errors import InputError
from clausework.puzzles.files.reading import READING_LOG
from clausework.puzzles.files.source import Source
from clausework.puzzles.nonogram.formats.bitmap import as_shown, is_image, open_image
from clausework.puzzles.nonogram.formats.picture import picture_grid
from clausework.puzzles.nonogram.image import lightness
from clausework.puzzles.nonogram.model import MAX_COLOURS, Grid, parse_grid
from clausework.puzzles.validation import parse_size, whole_number

if TYPE_CHECKING:
    from PIL.Image import Image

PictureLike: TypeAlias = "str | os.PathLike[str] | Image | Iterable[Any]"
Size: TypeAlias = str | int | Sequence[int]

#: Without a size, an image with a longer side than the first is scaled to the second.
_LARGEST_KEPT, _DEFAULT_SIDE = 100, 40
#: Unless told otherwise, an image with no more paints than this keeps them all.
_FEW_COLOURS = 8


class Picture(NamedTuple):
    grid: Grid
    #: The colours from 1, as `#rrggbb`. None for black, and for a drawing in text.
    palette: tuple[str, ...] | None = None


def read_picture(
    picture: PictureLike, size: Size | None = None, colours: int | None = None
) -> Picture:
    """`colours` is the most there may be, the background aside."""
    from PIL import Image

    shape = None if size is None else parse_size(size)
    if colours is not None and whole_number(colours, "colours", 1) > MAX_COLOURS:
        raise InputError(f"colours is {colours}; the limit is {MAX_COLOURS}")
    if isinstance(picture, Image.Image):
        return _from_image(as_shown(picture), shape, colours)
    if not isinstance(picture, str | os.PathLike):
        return _from_grid(parse_grid(picture, "picture"), shape, colours)
    if is_image(source := Source.open(picture)):
        name, found = "image", _from_image(open_image(source), shape, colours)
    elif grid := picture_grid(source, colours=True):
        name, found = "picture", _from_grid(grid, shape, colours)
    else:
        raise source.error("it holds no picture: neither a PNG or JPEG image, nor rows of # and .")
    extent = f"{len(found.grid)}x{len(found.grid[0])}"
    READING_LOG.info("%s: read nonogram, %s, format %s", source.name, extent, name)
    return found


def _from_grid(grid: Grid, shape: tuple[int, int] | None, colours: int | None) -> Picture:
    from PIL import Image

    if min(map(min, grid)) < 0:
        raise InputError("a picture has no undecided cells")
    cells = bytes(cell for row in grid for cell in row)
    if colours == 1:
        cells = bytes(map(bool, cells))
    elif colours is not None and (used := len(set(cells) - {0})) > colours:
        raise InputError(f"the drawing has {used} colours, and only an image's can be merged")
    image = Image.frombytes("L", (len(grid[0]), len(grid)), cells)
    return Picture(_scaled(image, shape or (image.height, image.width)))


def _from_image(image: Image, shape: tuple[int, int] | None, colours: int | None) -> Picture:
    from PIL import Image

    shape = shape or _default_shape(image)
    if few := image.getcolors((colours or _FEW_COLOURS) + 1):
        indexed = image.quantize(len(few))
    else:
        small = image.resize(shape[::-1], Image.Resampling.BOX)
        if colours in (None, 1):
            small = small.convert("L").convert("RGB")
        indexed = small.quantize((colours or 1) + 1, kmeans=1)
    inks = _inks(indexed)
    paints = list(inks)[1:] if len(inks) > 1 or lightness(*inks.values()) >= 128 else list(inks)
    numbers = [paints.index(index) + 1 if index in paints else 0 for index in range(256)]
    grid = _scaled(Image.frombytes("L", indexed.size, indexed.tobytes()).point(numbers), shape)
    palette = tuple(f"#{inks[index].hex()}" for index in paints)
    is_black = palette in ((), ("#000000",)) or (not few and colours in (None, 1))
    return Picture(grid, None if is_black else palette)


def _default_shape(image: Image) -> tuple[int, int]:
    scale = 1 if max(image.size) <= _LARGEST_KEPT else _DEFAULT_SIDE / max(image.size)
    return max(1, round(image.height * scale)), max(1, round(image.width * scale))


def _inks(indexed: Image) -> dict[int, bytes]:
    """The RGB of each index in use. First is the lightest, the background; then the darkest on."""
    palette = bytes(indexed.getpalette() or ())
    inks = {i: palette[3 * i : 3 * i + 3] for i, used in enumerate(indexed.histogram()) if used}
    *paints, lightest = sorted(inks, key=lambda index: lightness(inks[index]))
    return {index: inks[index] for index in (lightest, *paints)}


def _scaled(cells: Image, shape: tuple[int, int]) -> Grid:
    """Each new cell has the colour that covers most of it; in a tie, paint and not background."""
    from PIL import Image

    height, width = shape
    used = [colour for colour, count in enumerate(cells.histogram()) if count]
    masks = (cells.point([255 * (value == c) for value in range(256)]) for c in used)
    shares = [mask.resize((width, height), Image.Resampling.BOX).tobytes() for mask in masks]
    flat = [max(zip(cell, used, strict=True))[1] for cell in zip(*shares, strict=True)]
    return tuple(tuple(flat[start : start + width]) for start in range(0, len(flat), width))
