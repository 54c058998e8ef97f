"""The ways to write a bulb, and which symbol of each is lit."""

import re
from collections.abc import Collection

from clausework.errors import InputError
from clausework.puzzles.files.source import Source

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
