"""Flags a plain polygon beside words, which is more often a logo than a cycloalkane."""

import re

from inkmol.chem import Structure
from inkmol.core.issues import IssueCode
from inkmol.detect.segmentation import count_components
from inkmol.extract.caption_matching import find_unbonded_text
from inkmol.extract.text import PageText
from inkmol.extract.thresholds import THRESHOLDS
from inkmol.load import Page

_RINGS_ONLY = re.compile(r"(?=.*\d)[C\d()]+")
_COMPOUND_NUMBER = re.compile(r"\d|^[(\[]?[IVX]+[)\]]?$")
_CHEMICAL_NAME = re.compile(r"(?i:cyc[lI1]o|deca[lI1]|adamant|norborn|cubane|spiro)|^C\d+H\d")


def flag_logo(structure: Structure, page: Page, text: PageText | None) -> Structure:
    """Mark `structure` as uncertain if it may be a logo.

    That is a polygon with words near it on `page`, which no line of `text` numbers or names.
    """
    if not (structure.box and _RINGS_ONLY.fullmatch(structure.smiles) and (mol := structure.mol)):
        return structure
    if not all(atom.IsInRing() for atom in mol.GetAtoms()) or _COMPOUND_NUMBER.search(structure.label):
        return structure
    drawing = structure.drawing
    bond_length = (drawing and drawing.compute_bond_length()) or min(structure.box[2:]) / 2
    window = structure.box.expand_by(THRESHOLDS.max_logo_text_bonds * bond_length)
    lines = [(line.box, line.text) for line in text.lines] if text else []
    lines += find_unbonded_text(drawing) if drawing else []
    is_named = any(_CHEMICAL_NAME.search(words) for box, words in lines if not box.compute_distance(window))
    has_words = count_components(page.ink[window.to_slices()]) > THRESHOLDS.min_logo_letter_count
    return structure.mark_uncertain(IssueCode.POSSIBLE_LOGO) if has_words and not is_named else structure
