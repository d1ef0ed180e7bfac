"""Interprets the text at an arrow: its yield, its compound labels, and whether it is chemical."""

import re
from collections.abc import Iterator, Sequence

from inkmol.chem import Abbreviations, Structure
from inkmol.chem.formulas import parse_formula
from inkmol.chem.labels.typed import normalise_text
from inkmol.chem.reagents import find_reagents
from inkmol.core.text import TextSpan
from inkmol.extract.reactions.footnotes import STEP_KEYS

_PERCENTAGE = r"(?:[<>~≥] ?)?\d{1,3}(?:\.\d)?(?: ?%? ?[-–−] ?\d{1,3})? ?%"
# A percentage in brackets is a concentration if it follows a catalyst's support, or more reagents follow it.
_YIELD_BRACKET = r"(?<!/C )(?<!/C)\((?![^()]*%\),? (?!over|for|yield)\w)"
_YIELD = re.compile(
    rf"(?:^|[,;:]|{_YIELD_BRACKET}|(?i:yield:?)|steps?) ?({_PERCENTAGE}|[Qq]uant(?:itative|\.)?)"
    r"(?= ?(?:$|[,;.)(]|(?i:yield|over|for|from|isolated|overall)))",
    re.MULTILINE,
)
_CHEMICAL_TEXT = re.compile(
    r"° ?C|℃|\d ?(?:h|min|nm|M|mA|K|bar|atm)\b|mol ?%|\beq|\br\.? ?t\b|\bh[vν]\b|Δ|\[[A-Z][a-z]?\]"
    r"|(?i:reflux|heat|\blight|\bLEDs?\b|\bcat|condition|solvent|base\b|acid|ligand|oxidant|reduct|\bsteps?\b)"
    r"|[A-Z][a-z]?\d?[A-Z][a-z]?\d|[A-Z][a-z]\([A-Za-z]"
)
_DESIGN_TEXT = re.compile(
    r"[IEGD][CI]50|\bK[dDi]\b|\bSAR\b|(?i:optimi[sz]ation|design|hopping|isoster|potency|retro-?synth"
    r"|hybridi[sz]|pharmacophor|ligand efficiency|(?:structure|fragment)-(?:based|guided)|\bhit\b|merging)"
)
_LABEL_WORD = re.compile(r"(?:\([RS,]+\)-)?(?<![\w.])[A-Z]{0,4}\d{1,3}[a-z]{0,2}'?(?![\w.%-])|\b[A-Z]\b")


def find_yield(lines: Sequence[str]) -> str:
    """Return the percentages in `lines` that are no amount or selectivity; only the last if it is overall."""
    yields = _YIELD.findall(text := "\n".join(lines))
    return ", ".join(yields[-1:] if re.search(r"(?i)overall|steps", text) else yields)


def get_yield_property(structure: Structure) -> str:
    """Return the yield in the caption or the table row of `structure`, as printed; "" if it has none."""
    return next((value for name, value in structure.properties.items() if "yield" in name.lower()), "")


def has_chemical_text(lines: Sequence[str]) -> bool:
    """Return whether `lines` have a temperature, an amount, a formula, a step's key or the like."""
    return any(_CHEMICAL_TEXT.search(line) or STEP_KEYS.fullmatch(line) for line in lines)


def has_design_text(text: str) -> bool:
    """Return whether `text` has an activity or a word of drug design, whose arrows are no reactions."""
    return _DESIGN_TEXT.search(normalise_text(text)) is not None


def iter_formulas(lines: Sequence[str], abbreviations: Abbreviations) -> Iterator[tuple[str, Structure]]:
    """Yield each word of `lines` that is a formula by `abbreviations`, and no common reagent, parsed."""
    for word in re.split(r"[\s,;]+", " ".join(lines)):
        if not find_reagents(word) and (structure := parse_formula(word, abbreviations)):
            yield word, structure


def iter_compound_labels(span: TextSpan) -> Iterator[str]:
    """Yield the words of `span` that may be compound labels. A bare number or letter is one only if bold."""
    for word in _LABEL_WORD.findall(span.text):
        is_distinctive = not (word.isdigit() or word.isalpha() or re.fullmatch(r"\d+[dghs]|[HINO]2", word))
        is_bold = word in re.findall(r"\w+", span.bold_text) and span.bold_text != span.text
        if is_distinctive or is_bold or (word == span.text and word.isdigit()):
            yield word
