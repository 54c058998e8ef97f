"""NumPy's `.npy` files: a matrix of 0 and 1, of ±1 or of weights, or a stack of such matrices."""

import io
from collections.abc import Sequence
from typing import Any

from clausework.errors import InputError
from clausework.puzzles.berlekamp import Berlekamp
from clausework.puzzles.berlekamp.formats.blocks import alphabet_of, announce_weights, lit_symbol
from clausework.puzzles.files.known_formats import Format, register
from clausework.puzzles.files.source import Source
from clausework.puzzles.validation import side


def _recognises(source: Source) -> bool:
    return source.data.startswith(b"\x93NUMPY")


def _array(source: Source) -> Any:
    from numpy.lib.format import read_array

    try:
        array = read_array(io.BytesIO(source.data), allow_pickle=False)
    except Exception as error:  # a damaged header can raise nearly anything
        raise source.error(f"not a readable NumPy array: {error}") from None
    if array.ndim not in (2, 3) or array.dtype.kind not in "biuf":
        found = f"{array.ndim} dimensions of {array.dtype}"
        raise source.error(f"a board is a matrix of numbers, but this array has {found}")
    side(array.shape[-2], "the height")
    side(array.shape[-1], "the width")
    return array


def _symbols(array: Any) -> list[str]:
    import numpy as np

    return [f"{value + 0.0:.17g}" for value in np.unique(array)[:4].tolist()]


def _read(source: Source, lit: str | None = None) -> list[Berlekamp]:
    array = _array(source)
    if alphabet_of(symbols := _symbols(array)) is None:
        announce_weights(lit, source)
        return [Berlekamp(weights=each) for each in array.reshape(-1, *array.shape[-2:]).tolist()]
    bulbs = array == int(lit_symbol(symbols, lit, source)) if symbols else array
    return [Berlekamp(board) for board in bulbs.reshape(-1, *array.shape[-2:]).tolist()]


def _write(puzzles: Sequence[Berlekamp]) -> bytes:
    import numpy as np

    if any(puzzle.presses is not None or puzzle.shape != puzzles[0].shape for puzzle in puzzles):
        raise InputError("an .npy file holds boards of one size, and no number of presses")
    if all(puzzle.weights is None for puzzle in puzzles):
        boards = np.array([puzzle.board for puzzle in puzzles], np.uint8)
    else:
        boards = np.array([puzzle.entries for puzzle in puzzles], np.int64)
        if alphabet_of(_symbols(boards)) or any(puzzle.weights is None for puzzle in puzzles):
            raise InputError("an .npy file cannot tell these weights from plain bulbs; use JSON")
    file = io.BytesIO()
    np.save(file, boards[0] if len(puzzles) == 1 else boards)
    return file.getvalue()


register(Format("npy", "berlekamp", (".npy",), _recognises, _read, _write, unmistakable=True))
