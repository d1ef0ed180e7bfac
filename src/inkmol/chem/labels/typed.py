"""Parses substituents and compounds that are typed in a table or a legend, and may have OCR errors."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, combinations, islice, product
from typing import NamedTuple

from inkmol.chem.elements import MAIN_GROUP
from inkmol.chem.labels.abbreviations import Abbreviations
from inkmol.chem.labels.groups import Group
from inkmol.chem.labels.names import NameParser, Prefix
from inkmol.chem.labels.parser import MAX_LABEL_LENGTH, make_name_parser, parse_formula

MAX_READING_COUNT = 40
MAX_SUBSTITUTION_COUNT = 3
HOMOGLYPHS = {
    "l": "I1",
    "I": "l1i",
    "1": "lI",
    "|": "lI1",
    "0": "Oo",
    "O": "0o",
    "o": "O",
    "c": "C",
    "s": "S",
}
HOMOGLYPHS |= {"j": "i", "f": "t", "†": "t", "'": "it", "g": "69"}  # small or italic characters

_PUNCTUATION = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-") | dict.fromkeys("′’‘`´", "'") | {"═": "=", "″": "''"}
)
_FOOTNOTE_MARK = re.compile(
    r"(?<![RXYZ])[ᵃ-ᶻʰ-ʸˡ-ˣⁱⁿ][ᵃ-ᶻʰ-ʸˡ-ˣⁱⁿ,˒]*(?!\w)|\[[a-z](?:,[a-z])*\](?![\w\[])|[*†‡§]+$|^\*"
)
_BRACKETED_LOCANT = re.compile(r"(?:^|(?<=[,; ]))\((\d)\)[ -]?(?=[A-Z])")
_ALKENE_PREFIX = re.compile(r"^(cis|trans)-(?=.*CH=CH)")
_STEREO_PREFIX = re.compile(
    r"\((?P<descriptor>\d?[EZRS])\)-?|(?P<geometry>[EZ])-(?=.*(?:=|en|yr))|\((?:±|rac|RS|R/S|E/Z)\)-?|rac-"
    r"|(?P<unsupported>\((?:\d?[EZRS]\*?,?)+\)-?|cis-|trans-|endo-|exo-)"
)


class TypedGroup(NamedTuple):
    """A `group` with the CIP `descriptor` of its one stereo element, if that was typed.

    `is_uncertain` if a part of the text was ignored, or OCR errors can be corrected in several ways.
    """

    group: Group
    descriptor: str = ""
    is_uncertain: bool = False


def normalise_text(text: str) -> str:
    """Return `text` without footnote marks, and with plain scripts, dashes and primes."""
    text = _FOOTNOTE_MARK.sub("", text).translate(_PUNCTUATION)
    return " ".join(unicodedata.normalize("NFKC", text).translate(_PUNCTUATION).split())


@lru_cache(maxsize=4096)
def parse_typed_group(text: str, orders: tuple[int, ...], abbreviations: Abbreviations) -> TypedGroup | None:
    """Parse `text` as a group whose ports have the bond `orders`, from left to right; None if it is not one.

    With no `orders` it is a whole compound. `abbreviations` defines the named groups.
    """
    text = _to_formula(text).lstrip("=")
    text = _ALKENE_PREFIX.sub(lambda match: "(Z)-" if match[1] == "cis" else "(E)-", text)
    stereo = _STEREO_PREFIX.match(text)
    descriptor = (stereo["descriptor"] or stereo["geometry"] or "")[-1:] if stereo else ""
    text = text[stereo.end() :] if stereo else text
    # The text can end with a salt, or with a footnote's letter that OCR did not find to be raised.
    for candidate in dict.fromkeys([text, re.sub("(?<=..)[a-k]$|(?<=.)[·.].+", "", text)]):
        groups = []
        for readings in _iter_readings(candidate):
            groups += [g for reading in readings if (g := parse_formula(reading, orders, abbreviations))]
            if common := [group for group in groups if not orders or _is_common(group)]:
                groups = common
                break
        if groups:
            is_ambiguous = len({(g.atoms, g.bonds) for g in filter(_is_common, groups)}) > 1
            is_ambiguous |= bool(abbreviations.find_ambiguous_name(candidate))
            is_incomplete = candidate != text or bool(stereo and stereo["unsupported"])
            is_incomplete |= orders == (1,) and text in tuple("BCNOPS")
            return TypedGroup(groups[0], descriptor, is_ambiguous or is_incomplete)
    return None


@lru_cache(maxsize=4096)
def parse_located_groups(text: str, abbreviations: Abbreviations) -> tuple[Prefix, ...]:
    """Parse `text` as groups at ring positions, such as `3,5-Me2` or `(2) Cl, (4) F`; () if it is not."""
    parser: NameParser = make_name_parser(abbreviations)
    text = _to_formula(_BRACKETED_LOCANT.sub(r" \1-", normalise_text(text)))
    text = re.sub(r"(?<=\d)'+", "", text).replace("/", ",")
    if re.search(r"-[BCNP](?![A-Za-z\d(=≡])(?!-\D)", text):  # `4-N` is a ring atom, and no amino group
        return ()
    parses = (
        prefixes
        for reading in chain.from_iterable(_iter_readings(text))
        for prefixes in parser.list_prefixes(reading)
        if all(all(prefix.locants) and "N" not in prefix.locants for prefix in prefixes)
    )
    return next(parses, ())


def _to_formula(text: str) -> str:
    """Remove the spaces of `text`, and the dashes that stand for its open bonds."""
    text = re.sub(r"(?<=[A-Za-z\d)]) (?=\d[-,])", ",", normalise_text(text))
    return re.sub("-+", "-", text.replace(" ", "")).strip("-.,;:")


def _iter_readings(text: str) -> Iterator[list[str]]:
    """Yield `text`, then its readings with one homoglyph substituted, then with two, and so on."""
    indices, remaining_count = (
        [i for i, c in enumerate(text) if _is_confusable(text, i, c)],
        MAX_READING_COUNT,
    )
    for count in range(MAX_SUBSTITUTION_COUNT + 1 if 0 < len(text) <= MAX_LABEL_LENGTH else 0):
        readings = (
            "".join(dict(zip(chosen, characters, strict=True)).get(i, c) for i, c in enumerate(text))
            for chosen in combinations(indices, count)
            for characters in product(*(HOMOGLYPHS[text[index]] for index in chosen))
        )
        yield (batch := list(islice(readings, remaining_count)))
        remaining_count -= len(batch)


def _is_confusable(text: str, index: int, character: str) -> bool:
    """A lower-case letter within a word is not a misread capital or digit."""
    is_in_word = re.fullmatch("[a-z]{3}", text[max(index - 1, 0) : index + 2]) is not None
    return character in HOMOGLYPHS and not is_in_word


def _is_common(group: Group) -> bool:
    """Variables and transition metals are what misread text parses as: `Co2Me` is an ester."""
    return all(atom.symbol in MAIN_GROUP - {"Tl", "In", "Cs"} for atom in group.atoms)
