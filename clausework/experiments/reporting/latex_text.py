"""Users' text in LaTeX: escaped, measured, and broken into lines."""

import re
import unicodedata
from functools import lru_cache

from pylatexenc.latexencode import unicode_to_latex

#: What pylatexenc leaves to be misread after `\\`, in a ligature or in LaTeX's default font.
_SPECIAL = {
    **{symbol: "{" + symbol + "}" for symbol in "[]*`'"},
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "×": r"$\times$",
}
#: What it spells without a further package or font: most Latin and Greek letters, and a few signs.
_SPELLABLE = re.compile("(?![÷ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų])[ -~À-žΑ-Ωα-ω–—≤≥]")
#: In points, of Computer Modern at size 10, rounded up. Every other character takes `_WIDE`.
_WIDTHS = {
    character: width
    for width, characters in (
        (2.8, "il.,:;![]'`|"),
        (3.4, "fj -"),
        (4.0, "rst()I"),
        (4.5, "cez"),
        (5.0, "ago0123456789/*$–?_"),
        (5.6, 'bdhknpquvxyJS{}\\~^"ß'),
        (8.4, "m#%"),
        (10.3, "MW"),
    )
    for character in characters
}
_WIDE = 7.9
#: A word, or a part of a name up to a sign after which a line may end.
_PIECE = re.compile(r".+?(?:[ /:+_,]|-(?=\D)|$)")


def escaped(text: str) -> str:
    """Plain ASCII, which compiles with any engine and font encoding."""
    text = "".join(map(_latex_character, unicodedata.normalize("NFC", text)))
    return text if "--" not in text else re.sub("-(?=-)", "-{}", text)


@lru_cache(maxsize=4096)
def _latex_character(character: str) -> str:
    if character in _SPECIAL:
        return _SPECIAL[character]
    if _SPELLABLE.match(character):
        spelt: str = unicode_to_latex(character, unknown_char_warning=False)
        if spelt.isascii():
            return spelt
    return f"{{[}}U+{ord(character):04X}{{]}}"


@lru_cache(maxsize=4096)
def width_of(text: str) -> float:
    """In points at size 10, never too small."""
    return sum(_WIDTHS.get(character) or _rare_width(character) for character in text)


def _rare_width(character: str) -> float:
    spelt = _latex_character(character)
    if "U+" in spelt:
        return width_of(spelt.replace("{", "").replace("}", ""))
    return _WIDE if character.isascii() else _WIDTHS["W"]


def wrapped(text: str, width: float) -> list[str]:
    """Lines of at most that width, which together are the text.

    >>> wrapped("sat/order:amo=ladder/glucose4", 60)
    ['sat/order:', 'amo=ladder/', 'glucose4']
    """
    if width_of(text) <= width:
        return [text]
    lines = [""]
    for piece in _PIECE.findall(text):
        for part in [piece] if width_of(piece.rstrip()) <= width else piece:
            if lines[-1] and width_of((lines[-1] + part).rstrip()) > width:
                lines.append("")
            lines[-1] += part
    return lines
