"""Parses the text that a user types for a label into characters with their scripts."""

import re
import unicodedata
from typing import NamedTuple

from inkmol.core.drawing import Script

SCRIPT_PREFIXES = {"_": Script.SUB, "^": Script.SUPER}
TOKEN_PATTERN = re.compile(
    r"(?P<prefix>[_^]?)(?P<text>(?P<index>(?:(?<=[AGLQRWXYZ])|(?<=Ar)|(?<=R[_^]))\d+[a-f]?)|\d+|[^\s_^])"
)
ASCII_PUNCTUATION = str.maketrans("−–′’″”", "--''\"\"")


class Character(NamedTuple):
    """A typed character. `is_index` marks a variable's index, which means the same raised or lowered."""

    symbol: str
    script: Script
    is_index: bool = False

    @property
    def width(self) -> float:
        """The approximate width, relative to that of a capital letter."""
        if self.symbol in "iIltfrj()[]'.,":
            return 0.5
        return 1.3 if self.symbol in "MWm" else 1.0 if self.symbol.isupper() else 0.75


def parse_label_text(text: str, *, is_bonded: bool) -> list[Character]:
    """Split `text` into characters, with counts as subscripts and charges as superscripts.

    `^`, `_` and characters such as ² override that. If `is_bonded`, a leading number is an isotope.
    """
    characters: list[Character] = []
    text = "".join(map(_expand_unicode_script, text)).translate(ASCII_PUNCTUATION)
    for match in TOKEN_PATTERN.finditer(text):
        prefix, token = match["prefix"], match["text"]
        before, after = text[: match.start()].strip(), text[match.end() :].strip()
        is_count = token[0].isdigit() and before and before[-1] not in "-,.·/(["
        is_isotope = token.isdigit() and is_bonded and not before and after[:1].isupper()
        is_charge = before and (token == "+" or (token == "-" and not after))
        script = Script.SUB if is_count else Script.SUPER if is_isotope or is_charge else Script.BASE
        is_index = bool(match["index"]) and not prefix
        characters += [Character(symbol, SCRIPT_PREFIXES.get(prefix, script), is_index) for symbol in token]
    return characters


def _expand_unicode_script(symbol: str) -> str:
    """Return "^2" for "²" and "_2" for "₂". Other symbols are returned unchanged."""
    prefix = {"<sub>": "_", "<super>": "^"}.get(unicodedata.decomposition(symbol).partition(" ")[0])
    return prefix + unicodedata.normalize("NFKC", symbol) if prefix else symbol
