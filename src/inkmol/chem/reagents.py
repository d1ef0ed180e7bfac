"""Finds the common reagents and solvents that a text of reaction conditions names."""

import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import NamedTuple

from inkmol.core.table import read_table

TABLE_PATH = Path(__file__).with_name("reagents.csv")
MIN_CASELESS_NAME_LENGTH = 6  # in a shorter name case matters: CO and Co, or TEA and tea

# A name must not be part of a longer one, such as `Cu(MeCN)4PF6`, `2-MeTHF` or `Mg(ClO4)2·6H2O`.
_NAME_START = r"(?:^|(?<=[\s,;/:+])|(?<=\s\()|(?<=^\()|(?<=[\di][.)])(?<!\d\.(?=\d)))"
_NAME_END = r"(?=$|[\s,;/:+]|[.)](?:$|[\s,;])|[(\[](?:[\d.]+ ?[a-zA-Z%:]|cat|aq|dry|g\)|[xX] ))"
_ALTERNATIVES = re.compile(r"[^,;\n]*\b(?:or|instead of|without|no)\b[^,;\n]*")
_CLASS_SUFFIX = r"(?! (?:[a-z]+(?:ide|ate|one)|acid|ester)\b)"  # `pyridine hydrochloride` is not pyridine
# What print and OCR make of a character inside a name
_PATTERNS = str.maketrans({"l": "[lI]", "I": "[Il]", "O": "[O0]", "·": " ?[-·.] ?"})
_NORMALISED_SYMBOLS = str.maketrans("−–‐•∙⋅", "---···")


class Reagent(NamedTuple):
    """A substance and its `name` as printed. An inert solvent gives no atoms to a product."""

    name: str
    smiles: str
    is_inert: bool


def find_reagents(text: str) -> list[Reagent]:
    """Return the distinct reagents that `text` names, in order. Alternatives (`A or B`) are omitted."""
    text = _ALTERNATIVES.sub("", unicodedata.normalize("NFKC", text).translate(_NORMALISED_SYMBOLS))
    pattern, reagents = _load_table()
    found: dict[str, Reagent] = {}
    for match in pattern.finditer(text):
        reagent = reagents[_to_key(match[0])]
        found.setdefault(reagent.smiles, reagent._replace(name=match[0]))
    return list(found.values())


def _to_key(name: str) -> str:
    return re.sub(r"[-·. ]", "", name).lower().replace("l", "i").replace("0", "o")


@cache
def _load_table() -> tuple[re.Pattern[str], dict[str, Reagent]]:
    """Return a pattern that matches each name, with or without its hyphens, and the reagents by `_to_key`."""
    reagents = [
        Reagent(name, row["smiles"], row["inert"] == "yes")
        for _, row in read_table(TABLE_PATH, ("names", "smiles", "inert"))
        for name in row["names"].split("|")
    ]
    patterns = []
    for name in sorted((reagent.name for reagent in reagents), key=len, reverse=True):
        pattern = re.escape(name[0]) + re.escape(name[1:]).translate(_PATTERNS).replace(r"\-", "-?")
        patterns.append(
            f"(?i:{pattern})" if len(name) >= MIN_CASELESS_NAME_LENGTH and name.islower() else pattern
        )
    pattern = f"{_NAME_START}(?:{'|'.join(patterns)}){_NAME_END}{_CLASS_SUFFIX}"
    return re.compile(pattern, re.MULTILINE), {_to_key(reagent.name): reagent for reagent in reagents}
