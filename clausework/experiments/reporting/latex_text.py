"""Users' text in LaTeX: escaped, measured, and broken into lines."""

import re
import unicodedata
from functools import cache, lru_cache

from PIL import ImageFont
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
#: The font has other glyphs in the places of these, so each is measured by one that is as wide.
_AS_WIDE = str.maketrans('<>_–"|', "++00bl")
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
    """In points, of Computer Modern at size 10. A letter beyond ASCII counts as the widest."""
    return sum(map(_character_width, text.translate(_AS_WIDE)))


@lru_cache(maxsize=4096)
def _character_width(character: str) -> float:
    if "U+" in (spelt := _latex_character(character)):
        return width_of(spelt.replace("{", "").replace("}", ""))
    return _computer_modern().getlength(character if character.isascii() else "W") / 100


@cache
def _computer_modern() -> ImageFont.FreeTypeFont:
    """The copy that matplotlib ships, at size 1000."""
    import matplotlib

    return ImageFont.truetype(f"{matplotlib.get_data_path()}/fonts/ttf/cmr10.ttf", 1000)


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
