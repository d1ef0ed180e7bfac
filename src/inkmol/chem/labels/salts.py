"""Parses the text of counter-ions and solvates, and distinguishes it from captions."""

import re
from collections import Counter
from difflib import get_close_matches
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from inkmol.chem.elements import ATOMIC_NUMBERS, METALS
from inkmol.chem.labels.abbreviations import Abbreviations
from inkmol.chem.labels.grammar import LEFT, RIGHT, DrawnBond
from inkmol.chem.labels.groups import Atom, Group
from inkmol.chem.labels.parser import PUNCTUATION, parse_label
from inkmol.chem.labels.tokens import SUPER

DOTS = "·.*"
MIN_MULTIPLIER, MAX_MULTIPLIER = Fraction(1, 10), 16
MIN_NAME_SIMILARITY, MIN_ACID_NAME_SIMILARITY, MIN_UNCERTAIN_NAME_SIMILARITY = 0.82, 0.75, 0.65
MULTIPLIER = re.compile(r"\(?([0-9]/[1-9]|[0-9]?½|[0-9]{1,2}(?:\.[0-9]{1,2})?|[xnmyz])\)?x?")

_NUMBERING = re.compile(
    r"[(\[]?(?:[IVX]+[A-GI-Za-z]?['\"]*|[A-Z][a-z]?|[A-Z]+-[0-9]+[a-z]?|[A-Z][0-9]+)[)\]]?"
)
# Either bracket can be absent, because one that is taller than the text is detected as a pair of tips.
_COUNTED_FORMULA = re.compile(r"(?:[(\[]|(?=[^(\[]+$))(.+?)(?:[)\]]([-+⊕⊖]?)([0-9]{1,2}|[xnm])?([-⊖]?))?")
_VARIABLE_ION = re.compile(r"([AMQXYZ]|An|Hal)([-⊖])|([AMQXZ])([+⊕])")
_COMMON_SUBSTITUENT = re.compile(r"[HNOFD]|Cl|Br|Si|R[0-9]+[a-z]?|R['\"]+|X[0-9]?|.?[RXYZ][0-9a-z]{0,2}\).")
_SALT_PATTERN = re.compile(
    r"H[Cc][l1I]|C[l1I]H|HBr|BrH|H2[Oo0]|SO[34]|PO4|NO3|CO3|ClO4|F-?[46]$|COOH|CO2H|TFA"
    r"|^[·.](?:[0-9/½.]*|[xn])[A-Z][A-Za-z0-9()]"
    r"|^[0-9]?(?:Cl|Br|C[1I]|Na|Li|Ca|Mg|Zn|NH4)(?:$|[A-Z0-9(])"
    r"|^[0-9]?(?:C[HFIl]|C[I1l]{2}|[CO][I1l]H)[-+]?$"  # OCR errors for Cl- and ClH
    r"|^[·.][0-9/½.]*[A-Za-z]{3}|[Ss]alt$"
    r"|^[0-9]?(?:[A-Z][a-z]?[0-9]*)+[+⊕⊖]$"
)
_EQUALS = re.compile(r"(?<!CH)=|=(?!CH)")  # unlike the double bond of maleic acid
_HILL_FORMULA = re.compile(
    r"(?:.*(?::|ormula))?(C[0-9]{1,3}H[0-9]{0,3}(?:[A-Z][a-z]?[0-9]{0,3})*)[-+]?(?:[,;].*)?"
)
_HOMOGLYPHS = str.maketrans("l1e0t", "iicor")
_NORMALISED_SALT_NAMES = """
    hydrochloride hydrobromide hydroiodide hydrate maleate fumarate citrate tartrate succinate oxalate
    acetate mesylate tosylate besylate sulfate sulphate phosphate nitrate tartaricacid citricacid
    maleicacid fumaricacid oxalicacid succinicacid
""".translate(_HOMOGLYPHS).split()


class Salt(NamedTuple):
    """A molecule or ion at `text[start:stop]` of a label. `multiplier` is None for a letter, as in `xH2O`."""

    group: Group
    multiplier: Fraction | None
    start: int
    stop: int


def parse_multiplier(text: str) -> Fraction | None:
    """Return the value of `text`, or None if it is a letter or outside MIN_MULTIPLIER to MAX_MULTIPLIER."""
    if text.isalpha():
        return None
    value = int(text[:-1] or 0) + Fraction(1, 2) if text.endswith("½") else Fraction(text)
    return value.limit_denominator(10) if MIN_MULTIPLIER <= value <= MAX_MULTIPLIER else None


@lru_cache(maxsize=2048)
def parse_salts(text: str, scripts: str, charge: int, abbreviations: Abbreviations) -> tuple[Salt, ...]:
    """Parse `text` such as `·2HCl·H2O`. Return () unless every component is a complete molecule or ion.

    The separately drawn `charge` applies to the last component. `scripts` and `abbreviations` are as in
    `parse_label`.
    """
    text, salts, start = text.rstrip(PUNCTUATION + "·"), list[Salt](), 0
    while start < len(text):
        first = start + (text[start] in DOTS)
        prefix = MULTIPLIER.match(text, first) if scripts[first : first + 1] != SUPER else None
        dot = re.compile("[·.]").search(text, prefix.end() if prefix else first)
        stop, part_charge = (dot.start(), 0) if dot else (len(text), charge)

        component = None
        if prefix and (prefix[1].isalpha() or parse_multiplier(prefix[1])):
            formula = slice(prefix.end(), stop)
            group = _parse_molecule(text[formula], scripts[formula], part_charge, abbreviations)
            component = (group, parse_multiplier(prefix[1])) if group else None
        if component is None or component[1] is None:  # the n of `nBuOH` is not a multiplier
            unprefixed = _parse_component(text[first:stop], scripts[first:stop], part_charge, abbreviations)
            component = unprefixed or component
        if component is None:
            return ()
        salts.append(Salt(*component, start, stop))
        start = stop
    return tuple(salts)


def parse_molecular_formula(text: str) -> Counter[str] | None:
    """Return the atom counts of `text` such as `C10H8`, or None unless it has each element only once."""
    if (match := _HILL_FORMULA.fullmatch(text.rstrip(PUNCTUATION))) is None:
        return None
    terms = re.findall("([A-Z][a-z]?)([0-9]*)", match[1])
    counts = Counter({symbol: int(digits or 1) for symbol, digits in terms})
    return counts if len(counts) == len(terms) and counts.keys() <= ATOMIC_NUMBERS.keys() else None


@lru_cache(maxsize=2048)
def is_salt_text(text: str, is_uncertain: bool = False) -> bool:
    """Return whether `text` resembles the formula or name of a salt. A definition (`R=COOH`) does not.

    If `is_uncertain`, several characters may be misread, so a name need not match as closely.
    """
    text = text.rstrip(PUNCTUATION + "·")
    return not _EQUALS.search(text) and bool(
        _SALT_PATTERN.search(text) or _is_salt_name(text.lower(), is_uncertain)
    )


def _is_salt_name(word: str, is_uncertain: bool) -> bool:
    """Match `word` approximately and with homoglyphs merged, because small print is often misread."""
    word = re.sub(r"^(?:mono|di|tri|hemi|[0-9]+)", "", word)
    cutoff = MIN_ACID_NAME_SIMILARITY if word.endswith("acid") else MIN_NAME_SIMILARITY
    cutoff = MIN_UNCERTAIN_NAME_SIMILARITY if is_uncertain else cutoff
    normalised = word.translate(_HOMOGLYPHS)
    return 6 <= len(word) <= 16 and bool(get_close_matches(normalised, _NORMALISED_SALT_NAMES, 1, cutoff))


@lru_cache(maxsize=2048)
def is_substituent_text(text: str, scripts: str, abbreviations: Abbreviations) -> bool:
    """Return whether `text` is a label that would normally have one or two bonds.

    `scripts` and `abbreviations` are as in `parse_label`.
    """
    text = text.rstrip(PUNCTUATION)
    if _COMMON_SUBSTITUENT.fullmatch(text):
        return True
    if not text or "=" in text or (_is_numbering(text, scripts) and text not in abbreviations):
        return False
    left, right = DrawnBond(1, 0, LEFT), DrawnBond(1, len(text) - 1, RIGHT)
    for bonds in ((left,), (right,), (left, right)):
        parsed = parse_label(text, scripts[: len(text)], bonds, 0, abbreviations)
        has_dummy_atom = any(atom.symbol == "*" for atom in parsed.group.atoms)
        if parsed.is_valid and (not has_dummy_atom or re.search(r"R[0-9'\"]", text)):
            return True
    return False


def _is_numbering(text: str, scripts: str) -> bool:
    """Detect a compound number: otherwise `II` would parse as iodine, and `I-2` as an ion."""
    return _NUMBERING.fullmatch(text) is not None and not ("-" in text and scripts[text.index("-")] == SUPER)


def _parse_component(
    text: str, scripts: str, charge: int, abbreviations: Abbreviations
) -> tuple[Group, Fraction | None] | None:
    """Return the group and the multiplier of `text` such as `HCl`, `(HCl)2` or `[PF6]-2`, or None."""
    if group := _parse_molecule(text, scripts, charge, abbreviations):
        return group, Fraction(1)
    if (match := _COUNTED_FORMULA.fullmatch(text)) is None or match[1] == text:
        return None
    if sign := match[2] or match[4]:
        charge += 1 if sign in "+⊕" else -1
    group = _parse_molecule(match[1], scripts[match.start(1) : match.end(1)], charge, abbreviations)
    return group and (group, parse_multiplier(match[3] or "1"))


def _parse_molecule(text: str, scripts: str, charge: int, abbreviations: Abbreviations) -> Group | None:
    """Parse a complete molecule or ion. A neutral diatomic (`SO`, `IF`) is more likely a word or a label."""
    if not text or (not charge and text not in abbreviations and _is_numbering(text, scripts)):
        return None
    if ion := _VARIABLE_ION.fullmatch(text + {1: "+", -1: "-"}.get(charge, "")):
        return Group((Atom("*", charge=-1 if ion[2] else 1, name=ion[1] or ion[3]),))
    parsed = parse_label(text, scripts, (), charge, abbreviations)
    atoms = parsed.group.atoms
    if not parsed.is_valid or any(atom.symbol not in ATOMIC_NUMBERS for atom in atoms):
        return None
    is_polar = any(atom.charge or atom.hydrogen_count or atom.symbol in METALS | {"H"} for atom in atoms)
    return parsed.group if len(atoms) != 2 or is_polar else None
