"""Text with its position on a page."""

from typing import NamedTuple

from inkmol.core.geometry import Box

_SUPERSCRIPTS = str.maketrans(
    "0123456789+-−–=()abcdefghijklmnoprstuvwxyzABDEGHIJKLMNOPRTUVW",
    "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂ",
)


class TextSpan(NamedTuple):
    """Words on one line with no gap wider than a letter's height: a table cell, or one line of a caption.

    In `text` subscripts are plain (`CF3`) and superscripts are Unicode (`R¹`, `85ᵃ`), which NFKC makes plain.
    `confidence` is from 0 to 1, and is 1 for a PDF's own text. `bold_text` holds the span's bold characters.
    """

    text: str
    box: Box
    confidence: float = 1.0
    bold_text: str = ""


def to_superscript(text: str) -> str:
    """Return `text` in Unicode superscripts. A character that has none stays as it is."""
    return text.translate(_SUPERSCRIPTS)
