"""Reads a crop that holds one molecule and its caption, without layout detection."""

from collections.abc import Sequence

import numpy as np

from inkmol.chem.labels.salts import is_salt_text
from inkmol.detect.layout import PageGraphics
from inkmol.detect.letters import LetterMap
from inkmol.extract.caption_assignment import assign_captions
from inkmol.extract.operands import BONDED_LABELS
from inkmol.extract.result import PageResult
from inkmol.extract.spans import add_spans, find_molecule_ink
from inkmol.extract.structures import WholePagePrediction, has_upright_letters
from inkmol.extract.text import PageText
from inkmol.extract.text_reader import PageTextReader
from inkmol.extract.thresholds import THRESHOLDS
from inkmol.recognise.text import TextRecogniser


def read_captioned_crop(whole: WholePagePrediction, recogniser: TextRecogniser) -> PageResult | None:
    """Return the molecule of `whole` with the caption that `recogniser` reads, or None if there is more."""
    structure = whole.molecule
    if not (structure and has_upright_letters(structure)):
        return None
    detections = [whole.make_detection()]
    reader, graphics = PageTextReader(whole.page, recogniser, None), PageGraphics(whole.page)
    molecule_ink = find_molecule_ink(reader, detections)
    if _has_outline(reader.letters, ~molecule_ink.is_molecule, detections[0].bond_length):
        return None
    text = add_spans(PageText((), reader), graphics, detections, molecule_ink)
    if len(text.spans) > THRESHOLDS.max_crop_span_count or _has_operand([s.text for s in text.spans]):
        return None
    return PageResult(assign_captions(detections, text, graphics), graphics, text)


def _has_operand(lines: Sequence[str]) -> bool:
    """Return whether `lines` have a plus sign or an arrow, and a counter-ion or a molecule to go with it."""
    if not any("+" in line or "→" in line for line in lines):
        return False
    return any(
        is_salt_text(line.lstrip("+ ").replace(" ", "")) or BONDED_LABELS.search(line) for line in lines
    )


def _has_outline(letters: LetterMap, is_included: np.ndarray, bond_length: float) -> bool:
    """Return whether a component where `is_included` is too sparse for a letter, a word or a ruling line."""
    widths, heights = (letters.boxes[:, 2:] - letters.boxes[:, :2]).T
    min_fractions = THRESHOLDS.min_word_fill_fraction * np.minimum(
        np.maximum(widths, heights) / bond_length, 1
    )
    return bool((is_included & (letters.pixel_counts < min_fractions * widths * heights)).any())
